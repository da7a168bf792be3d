"""The paper's sequential completion: each part is made on the furniture with the parts made before it."""

from dataclasses import replace
from typing import Any, cast

import numpy as np
from manifold3d import Manifold

from ..analysis.furniture import Furniture
from ..errors import PartError
from ..geometry.solids import box_of
from ..geometry.transforms import Array, transform
from ..model.answers import Completed, Completion
from ..model.asset import Asset, Part
from ..model.kinds import DRAWER, KINDS
from ..model.limits import LARGEST
from ..model.meshes import Meshes
from ..model.names import unique_name
from ..model.placement import Placement
from ..model.request import Mark, Request
from ..motion.check import check_motion
from ..networks.models import Models
from ..parts.kinds.sliding import track_part
from ..parts.looks import dressed
from ..parts.materials import under
from ..parts.setting import Setting
from ..parts.siblings.chosen import Chosen
from ..parts.siblings.match import Copy
from .directed import as_typed, directed, in_box, is_directed
from .grip_layout import floor_under, grip_spots
from .pipeline import Attempt, Progress, complete_part
from .task import Task, task_for


class Assembly:
    """An asset, and the parts that have been made for it so far."""

    def __init__(self, asset: Asset, models: Models, progress: Progress, largest: float = LARGEST) -> None:
        self.asset, self.models, self.progress = asset, models, progress
        self.furniture = Furniture.of(asset, largest)
        self.made: list[Completion] = []
        self.fronts: dict[str, Attempt] = {}
        self._chosen: Chosen | None = None
        self._styles: dict[str, str] = {}
        self._repeats: dict[str, tuple[str, Array]] = {}  # for a front: the one that it repeats, and the way from that

    def whole(self, with_solids: bool = False) -> Furniture:
        """As it is shown. A grip must also clear the solid of the copy that it stands on, so those can come last."""
        parts = [made.part for made in self.made]
        solids = [part.solid for part in parts if with_solids and part.solid and part.name in self.fronts]
        return self.furniture.with_parts([*(part.mesh for part in parts), *solids])

    def choose(self, request: Request) -> Request:
        """Takes the request's source. A chosen grip sets the kind of a grip, and is brought by a front."""
        if request.source is None:
            return request
        self._chosen, request = Chosen.of(request.source), replace(request, source=None)
        grip, is_grip = self._chosen.grip, KINDS[request.kind].is_grip
        if is_grip and not grip:
            raise PartError(f"The part to copy is too large for a {request.kind}. Choose a handle or a knob.")
        if not grip:
            return request
        return replace(request, kind=grip.name) if is_grip else replace(request, grip=cast(Any, grip.name))

    def _task(self, request: Request, room: Array | None) -> Task:
        is_grip = KINDS[request.kind].is_grip
        task = task_for(self.whole(with_solids=is_grip), request, self.models).with_setting(room=room)
        return replace(task, chosen=self._chosen if self._chosen and is_grip == bool(self._chosen.grip) else None)

    def attempt(self, request: Request, room: Array | None = None, like: Attempt | None = None) -> Attempt:
        """Where parts are not copied from one another, the style of the first of their kind is asked for again."""
        if not request.match_siblings and not KINDS[request.kind].faces:  # a drawer's style follows from its pocket
            request = replace(request, style=request.style or self._styles.get(request.kind))
        made = complete_part(self._task(request, room), self.progress, like.candidate if like else None)
        if made.part.made == "generated":
            self._styles.setdefault(request.kind, made.part.style)
        return made

    def _owner(self, triangle: int | None) -> str:
        """The asset's part that a triangle is of; the body, if there is no triangle."""
        ends = np.cumsum([len(part.mesh.triangle_corners) for part in self.asset.parts])
        return self.asset.parts[0 if triangle is None else np.searchsorted(ends, triangle, "right")].name

    def _shown(self, part: Part, copies: list[Copy], placement: Placement, setting: Setting) -> Part:
        """With its materials and a name of its own."""
        meshes = Meshes(one.mesh for one in (*self.asset.parts, *(made.part for made in self.made)))
        part = dressed(part, copies, placement, meshes, setting)
        return replace(part, name=unique_name(part.kind, {*self.asset.by_name, *(one.part.name for one in self.made)}))

    def _walls(self, setting: Setting) -> tuple[int, ...]:
        walls = setting.opening.walls if setting.opening and not setting.bow else ()
        return tuple(wall for wall in walls if wall < self.furniture.count)

    def add(self, attempt: Attempt, parent: str | None = None) -> None:
        """A grip with no `parent` hangs from the part that it stands on."""
        task, placement, setting = attempt.task, attempt.placement, attempt.task.setting
        part = self._shown(attempt.part, attempt.candidate.copies, placement, setting)
        host = under(placement, setting.furniture) if task.kind.is_grip and not parent else None
        host = host if host is not None and host < self.furniture.count else None
        part = replace(part, parent=parent or self._owner(host))
        hinge = placement.hinge if "hinge" in task.kind.options and part.joint.type == "hinge" else None
        box = setting.site.scene_box(placement.box)
        self.made.append(Completion(part, task.request, box, hinge, host, self._walls(setting), bool(task.chosen)))
        if not task.kind.is_grip:
            self.fronts[part.name] = attempt

    def _add_track(self, track: Manifold, task: Task) -> None:
        part, site = track_part(track, task.setting), task.setting.site
        assert part.placement
        part = replace(self._shown(part, [], part.placement, task.setting), parent=self.asset.body.name)
        box = site.scene_box(box_of(track))
        self.made.append(Completion(part, task.request, box, None, None, self._walls(task.setting)))

    def _fill_as_directed(self, request: Request, room: Array | None) -> None:
        task, tracks, requests = directed(self._task(request, room))
        for track in tracks:
            self._add_track(track, task)
        first: Attempt | None = None
        for one in requests:
            attempt = self.attempt(one, like=first if task.kind is DRAWER else None)
            self.add(replace(attempt, part=as_typed(attempt.part, request)))
            first = first or attempt

    def _fill_whole(self, request: Request, room: Array | None) -> None:
        whole = self.attempt(request, room)
        task, is_whole = whole.task, whole.candidate.is_twin or not request.fit
        leaves = [] if is_whole else task.rules.leaves(whole.placement, request, task.setting.clearance)
        if not leaves:
            self.add(whole)
        for leaf in leaves:
            self.add(self.attempt(in_box(task, leaf.box, hinge=leaf.hinge)))

    def fill(self, request: Request, room: Array | None = None) -> list[str]:
        """Adds the part that is asked for, or the several that share its opening. Returns the new fronts' names."""
        before = len(self.fronts)
        (self._fill_as_directed if is_directed(request) else self._fill_whole)(request, room)
        return list(self.fronts)[before:]

    def _again(self, model: Attempt, way: Array) -> Attempt:
        return self.attempt(model.task.request.shifted(way), model.task.setting.room, model)

    def repeat(self, name: str, way: Array) -> None:
        """Adds the like of a new front, in an equal opening that lies `way` from its own."""
        again = self._again(self.fronts[name], way)
        self.add(again)
        if again.candidate.source is self.fronts[name].candidate.source:
            self._repeats[self.made[-1].part.name] = name, way

    def add_grips(self, request: Request) -> None:
        """Gives each new front grips as the furniture's own are or, if it has none, as the first one made."""
        usual, grips = None, dict[str, list[Attempt]]()
        for name, front in self.fronts.items():
            setting, box = front.task.setting, front.placement.box
            model, way = self._repeats.get(name, ("", np.zeros(3)))
            for grip in grips.get(model, ()):
                self.add(self._again(grip, way), name)
            if front.part.faults or model in grips:
                continue
            own, spots = grip_spots(front.placement, setting.siblings.fronts(box), floor_under(box, setting.furniture))
            usual = usual or KINDS.get(request.grip or "", own).name
            for spot in spots:
                point = np.array([*spot, box[1, 2] + (setting.bow.curve(spot[0]) if setting.bow else 0)])
                mark = Mark(tuple(transform(setting.site.to_scene, point)), setting.site.normal)
                wanted = Request(usual, mark, request.seed, knob="pull", match_siblings=request.match_siblings)
                grips.setdefault(name, []).append(
                    self.attempt(replace(wanted, scale=request.scale, detail=request.detail))
                )
                self.add(grips[name][-1], name)

    def checked(self) -> Completed:
        """With every motion checked again that the new parts could hinder."""
        asset = self.asset.with_parts(made.part for made in self.made)
        if len(asset.parts) > 2:  # a body's only part has been checked against all that there is
            asset = check_motion(asset, [made.part.name for made in self.made])
        limits = {part.name: (asset.by_name[part.name].joint.limit, part.joint.limit) for part in self.asset.parts}
        return Completed(
            tuple(replace(made, part=asset.by_name[made.part.name]) for made in self.made),
            {name: now / before for name, (now, before) in limits.items() if now < before},
            asset.notes,
        )


def complete(asset: Asset, request: Request, models: Models, progress: Progress = lambda stage: None) -> Completed:
    """Complete Part: one part or a pair of doors, and then the grips that they were asked to bring."""
    assembly = Assembly(asset, models, progress)
    request = assembly.choose(request)
    assembly.fill(request)
    if request.grip not in (None, "none"):
        assembly.add_grips(request)
    return assembly.checked()

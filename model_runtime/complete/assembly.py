"""The paper's sequential completion: each part is made on the furniture with the parts made before it."""

from dataclasses import replace

import numpy as np

from ..analysis.furniture import Furniture
from ..geometry.transforms import Array, transform
from ..model.answers import Completed, Completion
from ..model.asset import Asset
from ..model.kinds import KINDS
from ..model.limits import LARGEST
from ..model.mesh import joined
from ..model.names import unique_name
from ..model.request import Mark, Request
from ..motion.check import check_motion
from ..networks.models import Models
from ..parts.kinds import rules_for
from ..parts.looks import dressed
from ..parts.materials import under
from .grip_layout import grip_spots
from .pipeline import Attempt, Progress, complete_part
from .task import task_for


class Assembly:
    """An asset, and the parts that have been made for it so far."""

    def __init__(self, asset: Asset, models: Models, progress: Progress, largest: float = LARGEST) -> None:
        self.asset, self.models, self.progress = asset, models, progress
        self.furniture = Furniture(asset.mesh.triangles, largest)
        self.made: list[Completion] = []
        self.fronts: dict[str, Attempt] = {}
        self._styles: dict[str, str] = {}
        self._repeats: dict[str, tuple[str, Array]] = {}  # for a front: the one that it repeats, and the way from that

    def whole(self, with_solids: bool = False) -> Furniture:
        """As it is shown. A grip must also clear the solid of the copy that it stands on, so those can come last."""
        parts = [made.part for made in self.made]
        solids = [part.solid.triangles for part in parts if with_solids and part.solid and part.name in self.fronts]
        return self.furniture.with_parts([*(part.triangles for part in parts), *solids])

    def attempt(self, request: Request, room: Array | None = None, like: Attempt | None = None) -> Attempt:
        """Where parts are not copied from one another, the style of the first of their kind is asked for again."""
        if not request.match_siblings and not KINDS[request.kind].faces:  # a drawer's style follows from its pocket
            request = replace(request, style=request.style or self._styles.get(request.kind))
        furniture = self.whole(with_solids=KINDS[request.kind].is_grip)
        task = task_for(furniture, request, self.models).with_setting(room=room)
        made = complete_part(task, self.progress, like.candidate if like else None)
        self._styles.setdefault(request.kind, made.part.style)
        return made

    def _owner(self, triangle: int | None) -> str:
        """The asset's part that a triangle is of; the body, if there is no triangle."""
        ends = np.cumsum([len(part.faces) for part in self.asset.parts])
        return self.asset.parts[0 if triangle is None else np.searchsorted(ends, triangle, "right")].name

    def add(self, attempt: Attempt, parent: str | None = None) -> None:
        """A grip with no `parent` hangs from the part that it stands on."""
        task, placement, setting = attempt.task, attempt.placement, attempt.task.setting
        shown = joined([self.asset.mesh, *(made.part.mesh for made in self.made)])
        part = dressed(attempt.part, attempt.candidate.copies, placement, shown, setting)
        name = unique_name(part.kind, {*self.asset.by_name, *(other.part.name for other in self.made)})
        host = under(placement, setting.furniture) if task.kind.is_grip and not parent else None
        host = host if host is not None and host < len(self.furniture.triangles) else None
        part = replace(part, name=name, parent=parent or self._owner(host))
        hinge = placement.hinge if "hinge" in task.kind.options else None
        walls = setting.opening.walls if setting.opening and not setting.bow else ()
        walls = tuple(wall for wall in walls if wall < len(self.furniture.triangles))
        self.made.append(Completion(part, task.request, setting.site.scene_box(placement.box), hinge, host, walls))
        if not attempt.task.kind.is_grip:
            self.fronts[name] = attempt

    def fill(self, request: Request, room: Array | None = None) -> list[str]:
        """Adds the part that is asked for or, if it is too wide for one, its leaves. Returns their names."""
        before, whole = len(self.made), self.attempt(request, room)
        setting, rules = whole.task.setting, rules_for(whole.task.kind)
        is_whole = whole.candidate.is_twin or not request.fit
        leaves = [] if is_whole else rules.leaves(whole.placement, request, setting.clearance)
        if not leaves:
            self.add(whole)
        for leaf in leaves:
            low, high = transform(setting.site.to_scene, leaf.box)
            mark, box = setting.site.mark_before(leaf.box), (tuple(low), tuple(high))
            self.add(self.attempt(replace(request, mark=mark, box=box, hinge=leaf.hinge, mount=None)))
        return [made.part.name for made in self.made[before:]]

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
            own, spots = grip_spots(front.placement, setting.siblings.fronts(box), setting.furniture.bounds[0, 1])
            usual = usual or KINDS.get(request.grip or "", own).name
            for spot in spots:
                point = np.array([*spot, box[1, 2] + (setting.bow.curve(spot[0]) if setting.bow else 0)])
                mark = Mark(tuple(transform(setting.site.to_scene, point)), setting.site.normal)
                wanted = Request(usual, mark, request.seed, knob="pull", match_siblings=request.match_siblings)
                grips.setdefault(name, []).append(self.attempt(replace(wanted, scale=request.scale)))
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
    assembly.fill(request)
    if request.grip not in (None, "none"):
        assembly.add_grips(request)
    return assembly.checked()

"""From a tree to an object: a hollowed body, and parts that Complete Part's fit and check have passed."""

from dataclasses import dataclass, replace

import numpy as np
from manifold3d import Manifold

from ..analysis.furniture import Site
from ..errors import PartError
from ..geometry.boxes import BOX_CORNERS, BOX_FACES, OUTWARD, bounds, overlapping, size
from ..geometry.solids import arrays_of, box_of, tidied
from ..geometry.surface import Surface
from ..geometry.thickness import MIN_WALL
from ..geometry.transforms import Array, frame_facing, transform
from ..model.asset import Asset, Part
from ..model.mesh import Mesh
from ..model.names import unique_name
from ..model.placement import Placement
from ..motion.check import check_motion
from ..motion.collision import crossing
from ..parts.build import build_part
from ..parts.check import is_one_solid
from ..parts.fit import socket
from ..parts.kinds import rules_for
from ..parts.kinds.grip import Grip
from ..parts.setting import Setting
from .boards import bevelled
from .body import Member, members_of, united
from .layout import Layout
from .shapes import Shaper
from .tree import children
from .vocabulary import GRIPS

CAP_WALL = 3 * MIN_WALL  # a rounded cap is thinnest at its shoulder
KEPT_MOTION = 0.9999  # a limit that has been through Blender is only single precision
AROUND_GRIP = 0.06  # nothing farther from a grip's box can touch it or its backplate
FINGER_PULL, PULL_INSET = np.array([0.018, 0.1, 0.012]), 0.028  # a recess in a sliding door; half of its depth is cut
ROOT = 0


def _shifted(offset: Array) -> Array:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


@dataclass
class Builder:
    """`parts` holds what is made so far by its node, and begins with the kept ones. All is in the object's frame."""

    layout: Layout
    shaper: Shaper
    parts: dict[int, Part]
    finger_pulls: bool = True  # in sliding doors that have no grips

    def __post_init__(self) -> None:
        self.kept = set(self.parts)
        self.members: list[Member] = []
        self.notes: tuple[str, ...] = ()

    def _around(self, *leaving_out: int) -> Surface:
        """The parts made so far, and the boxes of the fronts still to come."""
        coming = [n for n in self.layout.having("drawer", "door") if n not in self.parts and n not in leaving_out]
        boxes = (self.layout.front(n)[BOX_CORNERS, np.arange(3)][BOX_FACES] for n in coming)
        return Surface(np.concatenate([*(p.triangles for n, p in self.parts.items() if n not in leaving_out), *boxes]))

    def _add(self, number: int, placement: Placement, site: Site, hollow: Manifold | None = None) -> None:
        node = self.layout.tree[number]

        def shaper(fitted: Placement) -> Manifold:
            solid = self.shaper.solid(fitted, node)
            return solid if hollow is None else tidied(solid - hollow)

        part = build_part(shaper, placement, Setting(site, self.layout.clearance))
        name = unique_name(node.label.role, {other.name for other in self.parts.values()})
        parent = self.parts.get(node.parent, self.parts[ROOT]).name
        self.parts[number] = replace(part, name=name, kind=node.label.role, parent=parent)

    def _body(self) -> None:
        name, self.members = self.layout.tree[ROOT].label.name, members_of(self.layout, self.shaper)
        body = Part("body", "body", name, Mesh.of_faces(*arrays_of(united(self.members))))
        self.parts[ROOT] = (
            body if len(body.faces) and is_one_solid(body) else replace(body, faults=("is not one solid",))
        )

    def _front(self, number: int) -> None:
        placement, pull = self.layout.placement(number), None
        if placement.door == "sliding" and self.finger_pulls and not children(self.layout.tree, number):
            (left, bottom, _), (right, top, face) = placement.box
            x = right - PULL_INSET if placement.hinge == "left" else left + PULL_INSET
            pull = bevelled(np.array([x, (bottom + top) / 2, face]) + OUTWARD * FINGER_PULL / 2, FINGER_PULL[2] / 3)
        self._add(number, placement, Site(self._around(number), np.eye(4)), pull)
        if placement.joint.type == "hinge":
            wanted = max(self.layout.tree[number].joint_in(placement.box).limit, placement.joint.limit)
            self.parts[number] = self.parts[number].up_to(wanted)

    def _lid(self, number: int) -> None:
        around, node, box = self._around(number), self.layout.tree[number], self.layout.boxes[number].copy()
        box[0, 1] = around.bounds[1, 1] + self.layout.clearance
        if size(box)[1] < 2 * MIN_WALL:
            raise PartError("The lid has no room on its body.")
        placement = replace(self.layout.placement(number), box=box, motion=node.joint_in(box))
        self._add(number, placement, Site(around, np.eye(4)))

    def _cap(self, number: int) -> None:
        """Hollowed to slide over what it covers, and made larger if that would leave it no wall."""
        placement, clearance, body = self.layout.placement(number), self.layout.clearance, self.parts[ROOT]
        axis, node, box = placement.joint.axis, self.layout.tree[number], placement.box.copy()
        along = int(axis.argmax())
        box[0, along] += clearance
        frame = frame_facing(axis, axis * box[0, along])
        covered = transform(
            np.linalg.inv(frame), Surface(body.triangles).inside(box + OUTWARD * (1 - axis)).reshape(-1, 3)
        )
        if not len(covered) or axis.min() < 0:
            raise PartError("The cap covers nothing.")
        hollow = socket(covered, clearance).transform(np.array(frame[:3]))
        least = box_of(hollow) + OUTWARD * CAP_WALL
        least[0, along] = box[0, along]
        box = np.array([np.minimum(box[0], least[0]), np.maximum(box[1], least[1])])
        placement = replace(placement, box=box, motion=node.joint_in(box))
        self._add(number, placement, Site(self._around(number), np.eye(4)), hollow)

    def _grip(self, number: int) -> None:
        """Made in a frame that stands on the surface under it, as a marked one is."""
        node, placement = self.layout.tree[number], self.layout.placement(number)
        host = self.parts[node.parent if node.parent in self.parts else ROOT]
        face = Surface(host.triangles).near(np.column_stack([placement.box[:, :2], [-np.inf, np.inf]]))
        if not len(face):
            raise PartError(f"The {node.label.role} stands on nothing.")
        foot, rules = np.array([*placement.box.mean(axis=0)[:2], face[..., 2].max()]), rules_for(placement.kind)
        assert isinstance(rules, Grip)
        # A dial keeps its size, since a safe's is larger than any on furniture.
        box = rules.at_mark(placement, size(placement.box)[[0, 0, 2]] if placement.turns else None)
        near = self._around(number).near(foot + box + OUTWARD * AROUND_GRIP)
        self._add(number, replace(placement, box=box), Site(Surface(near - foot), _shifted(foot)))

    def _require_in_place(self, number: int) -> None:
        """A kept part may have been edited or moved since it was checked."""
        part, cell = self.parts[number], self.layout.boxes[number]
        if part.kind not in GRIPS and not overlapping(bounds(part.vertices), cell):
            raise PartError(f"The kept {part.kind} has been moved out of its place on the body.")
        if crossing(part.triangles, self._around(number)) is not None:
            self.parts[number] = replace(part, faults=("collides with the new parts",))

    def _check_motion(self, kept: set[int]) -> None:
        """A kept part must keep all of its motion."""
        asset = Asset(tuple(self.parts[number] for number in sorted(self.parts)))
        asset = check_motion(asset, asset.by_name)
        checked, self.notes = asset.by_name, asset.notes
        for number, before in self.parts.items():
            part = checked[before.name]
            if number in kept and part.joint.limit < before.joint.limit * KEPT_MOTION:
                part = replace(part, faults=("would lose some of its motion",))
            self.parts[number] = replace(before, faults=part.faults) if number in kept else part

    def build(self) -> None:
        """Stops at the first part that has a fault."""
        kept, makers = self.kept, {"lid": self._lid, "cap": self._cap, "drawer": self._front, "door": self._front}
        if ROOT not in kept:
            self._body()
        for role, make in (makers | dict.fromkeys(GRIPS, self._grip)).items():
            for number in self.layout.having(role):
                if any(part.faults for part in self.parts.values()):
                    return
                if number not in kept:
                    make(number)
        for number in kept - {ROOT}:
            self._require_in_place(number)
        self._check_motion(kept)

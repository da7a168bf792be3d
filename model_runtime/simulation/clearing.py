"""Checks the collision hulls over every joint's motion, and trims them until the parts pass.

A hull is fatter than the surface that it stands for, and many models have no gaps at all. Either jams a simulator.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ..geometry.boxes import OUTWARD, bounds, overlapping
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..model.asset import Asset, Part
from ..model.joint import Joint, fixed_joint
from ..motion.check import first_hit
from .convex import SHEET
from .hull import Hull, hull_of

GAP = 0.0028  # metres between hulls that pass each other: Bullet pads each by a millimetre
TOUCHING = 1e-4  # metres: primitives, which cannot be trimmed, rub when they are closer
SHALLOW = 0.004  # metres of overlap: less is pared off a hull's whole face, and more is cut out of it
GRAZE = 1.2 * SHEET  # hulls overlap by this much where two sheets only touch
SUNK = 0.02  # metres: a part that overlaps by less is badly fitted, and one that overlaps by more passes through
PARED = 1e-5  # metres more than is needed, so that rounding does not call for the same cut again
STEP = np.radians(3)  # between the poses at which a hinge is checked
MOST_CUTS = 40  # in one hull; past that, the pair is kept from colliding instead
MOST_CARRIERS = 3  # of the joints that move a link, the nearest: a knob on a door on a drawer

OVERLAP, CRUDE, BLOCKED = "overlap", "crude", "blocked"
Pair = tuple[str, str]


def _by_step(values: Array, axis: int) -> Array:
    """Each pose's values with the next one's, so that nothing thin slips between two poses."""
    return np.concatenate([values[:-1], values[1:]], axis) if len(values) > 1 else values


@dataclass(frozen=True, eq=False)
class _Sweep:
    """A link's hull over the motion of a joint that carries it: one longer hull for a slide, or many poses."""

    link: Part
    carrier: Part
    joint: Joint
    hull: Hull
    role: str  # it "opens", "overruns" past closed, "stands" while another passes it, or "holds" a grip

    @cached_property
    def _shape(self) -> tuple[Hull, Array]:
        joint, points = self.joint, self.hull.vertices
        if joint.type == "slide":
            return hull_of(np.concatenate([points, points + joint.limit * joint.axis])) or self.hull, np.eye(4)[None]
        turn = min(joint.limit, 2 * np.pi)
        return self.hull, joint.pose(np.linspace(0, turn, int(np.ceil(turn / STEP)) + 1))

    @cached_property
    def points(self) -> Array:
        """(steps, 3, vertices)"""
        hull, poses = self._shape
        return _by_step(poses[:, :3, :3] @ hull.vertices.T + poses[:, :3, 3:], axis=2)

    @cached_property
    def boxes(self) -> Array:
        return np.stack([self.points.min(axis=2), self.points.max(axis=2)], axis=1) + OUTWARD * GAP

    @cached_property
    def box(self) -> Array:
        return bounds(self.boxes)

    @cached_property
    def _planes(self) -> tuple[Array, Array]:
        hull, poses = self._shape
        normals = _by_step(hull.normals @ poses[:, :3, :3].transpose(0, 2, 1), axis=1)
        return normals, (normals @ self.points).max(axis=2)

    def meeting(self, other: Hull, gap: float) -> "_Meeting | None":
        """By separating axes: the faces of either hull."""
        near = np.flatnonzero(overlapping(self.boxes, other.box))
        if not len(near):
            return None
        their_levels = (-other.normals @ self.points[near]).max(axis=2)
        their_depths = their_levels + (other.normals @ other.vertices.T).max(axis=1)
        normals, levels = (values[near] for values in self._planes)
        depths = levels - (normals @ other.vertices.T).min(axis=2)
        overlaps = np.minimum(their_depths.min(axis=1), depths.min(axis=1))
        worst, met = overlaps.argmax(), overlaps > -gap
        if not met.any():
            return None
        # One of the other's own faces, set back, clears every pose at once.
        planes = np.concatenate([-other.normals, normals[worst]])
        return _Meeting(float(overlaps[worst]), planes, np.concatenate([their_levels[met].max(axis=0), levels[worst]]))


@dataclass(frozen=True)
class _Meeting:
    overlap: float
    normals: Array  # of planes with the moving hull wholly behind them
    levels: Array

    def pieces_of(self, hull: Hull, may_shift: bool) -> tuple[list[Hull], bool]:
        """What is left of the hull after the least cut, and whether it had to be shifted instead."""
        levels, heights = self.levels + GAP + PARED, self.normals @ hull.vertices.T
        depths, left = levels - heights.min(axis=1), heights.max(axis=1) - levels
        least = depths.argmin()
        if may_shift and depths[least] < SHALLOW + GAP and left[least] < SHEET:  # paring would leave nothing
            return [hull.shifted(depths[least] * self.normals[least])], True
        if left.max() < SHEET / 2:
            return [], False
        least = np.where(left >= SHEET / 2, depths, np.inf).argmin()
        normal, level = self.normals[least], levels[least]
        rest = hull.beyond(-normal, -level) if depths[least] > SHALLOW + GAP else None
        return [piece for piece in (hull.beyond(normal, level), rest) if piece], False


class Clearing:
    """`hulls` are each link's, by name, in the scene's frame. Those of the links in `rigid` are not changed.

    `backward` is how far a joint can also go the other way from closed. `verdicts` has the pairs that stay in contact:
    the source's own links OVERLAP, the collision shapes are too CRUDE, or a part that PhysPart made is BLOCKED.
    """

    def __init__(self, asset: Asset, hulls: dict[str, list[Hull]], rigid: set[str], backward: dict[str, float]) -> None:
        self.hulls, self.verdicts = dict(hulls), dict[Pair, str]()
        self._rigid, self._backward = rigid, backward
        self._carriers: dict[str | None, tuple[Part, ...]] = {None: ()}
        for part in asset.parts:
            self._carriers[part.name] = (part,) * (part.joint.type != "fixed") + self._carriers[part.parent]
        self._surface = cache(lambda part: Surface(part.triangles))
        self._crosses = cache(self._meshes_cross)
        self._solid = [part for part in asset.parts if hulls[part.name]]
        sweeps = {part: self._sweeps(part) for part in self._solid}
        # The links that cannot give way are judged last, and before them the fixed ones give way to all the rest.
        for part in sorted(self._solid, key=lambda part: (part.name in rigid, not self._carriers[part.name])):
            own = set(self._carriers[part.name])
            passing = [sweep for some in sweeps.values() for sweep in some if sweep.carrier not in own]
            self._clear(part, self._surroundings(part) + passing)
            sweeps[part] = self._sweeps(part) if self.hulls[part.name] != hulls[part.name] else sweeps[part]

    def _sweeps(self, link: Part) -> list[_Sweep]:
        sweeps = []
        for carrier in self._carriers[link.name][:MOST_CARRIERS]:
            joint, back = carrier.joint, self._backward.get(carrier.name, 0.0)
            ways = {"opens": joint} | ({"overruns": replace(joint, axis=-joint.axis, limit=back)} if back else {})
            sweeps += [_Sweep(link, carrier, ways[way], hull, way) for way in ways for hull in self.hulls[link.name]]
        return sweeps

    def _surroundings(self, link: Part) -> list[_Sweep]:
        """What a moving link gives way to, as the link sees it.

        That is primitives, which cannot give way, and the front that a grip is fixed to: in Bullet, contact between
        two links that move as one locks their joint.
        """
        if link.name in self._rigid or not self._carriers[link.name]:
            return []
        sweeps, carrier, is_earlier = [], self._carriers[link.name][0], True
        for other in self._solid:
            is_earlier &= other is not link
            if is_earlier and self._carriers[other.name][:1] == (carrier,):
                sweeps += [_Sweep(other, carrier, fixed_joint(), hull, "holds") for hull in self.hulls[other.name]]
            elif other.name in self._rigid and carrier not in self._carriers[other.name]:
                back = replace(carrier.joint, axis=-carrier.joint.axis)
                sweeps += [_Sweep(other, carrier, back, hull, "stands") for hull in self.hulls[other.name]]
        return sweeps

    def _meshes_cross(self, link: Part, carrier: Part, other: Part) -> bool:
        has_faces = len(link.faces) and len(other.faces)
        return bool(has_faces and first_hit(link.triangles, carrier.joint, self._surface(other)))

    def _verdict(self, sweep: _Sweep, link: Part, overlap: float) -> str | None:
        """None if trimming the link is the answer."""
        if sweep.role == "holds":
            return None
        if sweep.role == "overruns":
            return OVERLAP if overlap > GRAZE else None
        moving, still = (link, sweep.link) if sweep.role == "stands" else (sweep.link, link)
        if overlap > GRAZE and self._crosses(moving, sweep.carrier, still):
            return OVERLAP if moving.made == still.made == "imported" else BLOCKED
        if sweep.role == "stands" and overlap > SHALLOW:  # the fault is either the link's hull or the primitive
            primitive = Surface(sweep.hull.vertices[sweep.hull.faces])
            return CRUDE if len(link.faces) and first_hit(link.triangles, sweep.carrier.joint, primitive) else None
        return CRUDE if link.name in self._rigid else None

    def _gives_way(self, link: Part, sweep: _Sweep, verdict: str | None, overlap: float) -> bool:
        """Links that overlap are still trimmed where it does no harm, since URDF cannot keep them from colliding.

        A drawer that runs through a solid body gets room however deep that is, for what is put in it.
        """
        needs_room = sweep.joint.type == "slide" and not self._carriers[link.name]
        is_harmless = verdict == OVERLAP and (needs_room or overlap < SUNK)
        return sweep.role != "overruns" and (verdict is None or is_harmless)

    def _clear(self, link: Part, sweeps: list[_Sweep]) -> None:
        boxes = np.reshape([sweep.box for sweep in sweeps], (-1, 2, 3))
        self.hulls[link.name] = [
            piece for hull in self.hulls[link.name] for piece in self._cleared(link, hull, sweeps, boxes)
        ]

    def _cleared(self, link: Part, whole: Hull, sweeps: list[_Sweep], boxes: Array) -> list[Hull]:
        is_rigid, done, cuts, may_shift = link.name in self._rigid, [], 0, True
        waiting = [(whole, 0)]  # each with the first sweep that it has yet to pass
        while waiting:
            hull, start = waiting.pop()
            for number in start + np.flatnonzero(overlapping(boxes[start:], hull.box)):
                sweep = sweeps[number]
                pair = min(link.name, sweep.link.name), max(link.name, sweep.link.name)
                if self.verdicts.get(pair) in ((OVERLAP, CRUDE, BLOCKED) if is_rigid else (CRUDE, BLOCKED)):
                    continue
                if not (meeting := sweep.meeting(hull, TOUCHING if is_rigid else GAP)):
                    continue
                verdict = self._verdict(sweep, link, meeting.overlap) or (CRUDE if cuts >= MOST_CUTS else None)
                if verdict:
                    self.verdicts.setdefault(pair, verdict)
                if not is_rigid and cuts < MOST_CUTS and self._gives_way(link, sweep, verdict, meeting.overlap):
                    pieces, shifted = meeting.pieces_of(hull, may_shift)
                    waiting += [(piece, 0 if shifted else number) for piece in pieces]
                    cuts, may_shift = cuts + 1, may_shift and not shifted
                    break
            else:
                done.append(hull)
        return done

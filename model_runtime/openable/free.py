"""Builds the parts, and frees any that sticks by the gentlest remedy that lets it open."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial import ConvexHull

from ..geometry.boxes import OUTWARD, bounds
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..model.asset import Asset, Part, triangles_of
from ..model.kinds import SIDES
from ..model.mesh import Mesh
from ..model.proposed import ProposedPart
from ..motion.check import check_motion, first_hit, stopped_at
from ..motion.collision import easing
from ..motion.sweep import swept_bounds
from .clearance import PLAY, by_outline, unobstructed
from .construct import construct
from .layout import KNUCKLE

DENSE = 1000  # triangles: a part with more, as a scan's has, is checked by its hull


def _wrapped(part: Part, front: ProposedPart) -> Part:
    """With its convex hull in place of all that is before the front's back. Cutting left nothing else in there."""
    is_before = transform(np.linalg.inv(front.frame), part.vertices)[:, 2] >= front.back
    if len(part.faces) < DENSE or np.linalg.matrix_rank(part.vertices[is_before] - part.vertices[0], PLAY) < 3:
        return part
    hull = ConvexHull(part.vertices[is_before], qhull_options="Qt Q12")
    behind = part.triangles[~is_before[part.faces].all(axis=1)]
    return replace(part, mesh=Mesh.of_triangles(np.concatenate([hull.points[hull.simplices], behind])))


def _only_near(body: Part, box: Array) -> Part:
    """Without the triangles that lie wholly beyond one side of a box."""
    beyond = np.packbits(np.hstack([body.vertices < box[0], body.vertices > box[1]]), axis=1)[:, 0]
    a, b, c = beyond[body.faces].T
    return replace(body, mesh=Mesh.of_faces(body.vertices, body.faces[(a & b & c) == 0]))


class _Trial:
    """The parts as built. `outer` is what the check sees: where a part's hull is clear, so is all within it."""

    def __init__(self, asset: Asset, parts: list[ProposedPart], whole: Surface) -> None:
        self.built, self.names = construct(asset, parts, whole)
        self.new = set(self.built.by_name) - set(asset.by_name)
        families = [self.built.family(self.built.by_name[name]) for name in self.names]
        hulls = [
            _wrapped(one, part) for part, family in zip(parts, families, strict=True) if part.cut for one in family
        ]
        reach = bounds(np.array([swept_bounds(triangles_of(family), family[0].joint) for family in families]))
        self.outer = self.built.with_parts([_only_near(self.built.body, reach + OUTWARD * KNUCKLE[0]), *hulls])

    def checked(self) -> Asset:
        """The check lets an artist's part touch by easing it, so each is given eased: it then rubs on nothing."""
        outer = check_motion(self.outer, self.new)
        meshes = {part.name: part.mesh for part in self.built.parts}
        for family in (outer.family(outer.by_name[name]) for name in self.names):
            matrix = easing(triangles_of(family), family[0].joint)
            meshes |= {part.name: meshes[part.name].moved(matrix) for part in family}
        return outer.with_parts(replace(part, mesh=meshes[part.name]) for part in outer.parts)

    def within_reach(self, number: int) -> tuple[Array, Surface]:
        """The triangles that a part moves, and those of the others that it could reach."""
        family = self.outer.family(self.outer.by_name[self.names[number]])
        reach = swept_bounds(moving := triangles_of(family), family[0].joint)
        others = (Surface(part.triangles).near(reach) for part in self.outer.parts if part not in family)
        return moving, Surface(np.concatenate(list(others)))

    def sticks(self, number: int) -> bool:
        part, (moving, rest) = self.outer.by_name[self.names[number]], self.within_reach(number)
        return bool(stopped_at(part, first_hit(moving, part.joint, rest)).faults)


def _pivots(part: ProposedPart, moving: Array) -> list[float]:
    """Hinge lines other than the face's edge: before any knuckles or mouldings, at the back, and half way."""
    if part.joint.type != "hinge":
        return []
    points, (across, end) = transform(np.linalg.inv(part.frame), moving), divmod(SIDES.index(part.side), 2)
    at_hinge = np.abs(points[..., across] - part.box[end, across]) < KNUCKLE[0]
    proud, thickness = points[at_hinge, 2].max(initial=part.face) - part.face, part.face - part.back
    return [*[proud + PLAY] * int(proud > PLAY), -thickness, -thickness / 2]


def _remedies(part: ProposedPart, moving: Array, rest: Surface, body: Mesh) -> Iterator[ProposedPart]:
    """Another hinge line changes no face. Cutting free changes only those that are hidden."""
    pivots = _pivots(part, moving)
    yield from (replace(part, pivot=pivot) for pivot in pivots[:-1] if not part.cut)
    yield (part := replace(unobstructed(part, rest), cut=True))
    part = by_outline(part, body)
    yield from (replace(part, pivot=pivot) for pivot in dict.fromkeys([*pivots[:-2], 0.0, *pivots]))


def freed(asset: Asset, parts: list[ProposedPart], whole: Surface) -> Asset:
    """`whole` is the surface of the asset's body. A part that no remedy frees is left as it was asked for."""
    trial = _Trial(asset, parts, whole)
    checked, tried = trial.checked(), list(parts)
    stuck = {
        number: _remedies(part, *trial.within_reach(number), asset.body.mesh)
        for number, part in enumerate(parts)
        if checked.by_name[trial.names[number]].faults
    }
    if not stuck:
        return checked
    while stuck:
        for number, remedies in stuck.items():
            tried[number] = next(remedies, parts[number])
        del checked, trial  # a scan's are large
        trial, checked = _Trial(asset, tried, whole), asset
        stuck = {n: remedies for n, remedies in stuck.items() if tried[n] is not parts[n] and trial.sticks(n)}
    return trial.checked()

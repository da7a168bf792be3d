"""The paper's physical plausibility: Algorithm 1, with the constants of appendix A.1."""

from dataclasses import replace

import igl
import numpy as np
from manifold3d import Manifold

from ...model_runtime.geometry.boxes import OUTWARD, size
from ...model_runtime.geometry.solids import arrays_of, box_of
from ...model_runtime.geometry.surface import Surface
from ...model_runtime.geometry.transforms import Array, transform
from ...model_runtime.geometry.triangles import scatter
from ...model_runtime.model.joint import Joint

ALPHA, BETA, GRID = 0.005, 0.04, 0.005
LONGEST, PADDING = 1.6, 0.2  # in the cube from -1 to 1
CRUMB = 1e-7
CUBE, ARMS = 2, 10  # the search takes this many steps each way in a cube, and along the axes
POINTS, CLOSEST, STATES = 2048, 32, 5  # contact is sought among the closest points
ASKEW = np.array([2, 3, 6]) / 7
SIDEWAYS, INWARDS = np.array([[0.04, 0, 0], [-0.04, 0, 0]]), np.array([[0, 0, -0.02]])
_AROUND = np.indices(3 * [2 * ARMS + 1]).reshape(3, -1).T - ARMS
STEPS = GRID * _AROUND[(np.abs(_AROUND).max(axis=1) <= CUBE) | (np.count_nonzero(_AROUND, axis=1) == 1)]


class _Losses:
    """Eq. 5 and 6 for a part in the normalised frame, shifted together with its joint."""

    def __init__(self, solid: Manifold, joint: Joint, cloud: Array, reach: float) -> None:
        self.mesh, self.tree = arrays_of(solid), igl.AABB()
        self.tree.init(*self.mesh)
        self.surface, self.core = Surface(self.mesh[0][self.mesh[1]]), box_of(solid) - OUTWARD * ALPHA
        poses = joint.pose(-np.linspace(0, joint.limit, STATES if joint.limit else 1))
        self.turns, seen = poses[:, :3, :3], np.array([transform(pose, cloud) for pose in poses])
        distances = self._unsigned(seen)
        self.closest = np.take_along_axis(seen, distances.argsort(axis=1)[:, :CLOSEST, None], axis=1)
        # A distance changes no faster than the part moves, so the other points can never get inside.
        self.state, near = np.nonzero((distances < reach) | self._inside(seen.reshape(-1, 3)).reshape(len(seen), -1))
        self.points = seen[self.state, near]

    def _unsigned(self, points: Array) -> Array:
        squares = self.tree.squared_distance(*self.mesh, points.reshape(-1, 3))[0] if points.size else np.zeros(0)
        return np.sqrt(squares).reshape(points.shape[:-1])

    def _inside(self, points: Array) -> Array:
        inside = ((points > self.core[0]) & (points < self.core[1])).all(axis=1)
        if inside.any():
            hit = self.surface.cast(points[inside], ASKEW)[1]
            inside[inside] = (hit >= 0) & (self.surface.normals[hit] @ ASKEW > 0)
        return inside

    def least_within(self, shift: Array, radii: Array) -> Array:
        """The least that the greater loss can be at each of those distances from `shift`. At 0, the loss itself."""
        shifts = self.turns @ shift
        points = self.points - shifts[self.state]
        sunk = self._unsigned(points[inside := self._inside(points)])
        nearest = self._unsigned(self.closest - shifts[:, None]).min(axis=1)
        nearest[self.state[inside]] = 0
        collision = (sunk - ALPHA - radii[:, None]).clip(0).sum(axis=1) / len(shifts)
        return np.maximum(collision, (nearest - ALPHA - radii[:, None]).clip(0).mean(axis=1))


def _holds(losses: _Losses, nudges: Array) -> bool:
    """Whether some position on the grid is feasible, and is no longer so after a small move."""
    waiting = STEPS[np.linalg.norm(STEPS, axis=1).argsort(kind="stable")]
    while len(waiting):
        least = losses.least_within(here := waiting[0], np.linalg.norm(waiting - waiting[0], axis=1))
        if least[0] < BETA and any(losses.least_within(here + nudge, np.zeros(1))[0] >= BETA for nudge in nudges):
            return True
        waiting = waiting[1:][least[1:] < BETA]
    return False


def is_plausible(solid: Manifold, joint: Joint, furniture: Surface, true_centre: Array) -> bool:
    """All in the slot's frame. The search is about the removed part's centre, and about the part's own."""
    if solid.is_empty():
        return False
    box = box_of(solid)
    scale, centre = LONGEST / size(box).max(), box.mean(axis=0)
    bodies = [body for body in solid.translate(tuple(-centre)).scale(3 * (scale,)).decompose() if body.volume() > CRUMB]
    near = scatter(furniture.inside(box + OUTWARD * PADDING / scale), POINTS, np.random.default_rng(0))
    if len(bodies) != 1 or not len(near):
        return False
    to_unit = np.diag([scale, scale, scale, 1])
    joint = replace(joint, origin=joint.origin - centre).moved(to_unit)
    nudges = SIDEWAYS if joint.type == "slide" else INWARDS
    reach = GRID * ARMS + np.abs(nudges).max()
    return any(
        _holds(_Losses(bodies[0], joint, transform(to_unit, near - position), reach), nudges)
        for position in (centre, true_centre)
    )

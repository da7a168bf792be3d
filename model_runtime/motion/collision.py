"""Whether two surfaces that stand still cross, and how far apart they are."""

import fcl
import numpy as np

from ..geometry.boxes import OUTWARD, bounds
from ..geometry.surface import Surface
from ..geometry.transforms import Array


def _collider(triangles: Array) -> fcl.CollisionObject:
    corners, model = triangles.reshape(-1, 3), fcl.BVHModel()
    model.beginModel(len(corners), len(triangles))
    model.addSubModel(np.asarray(corners), np.arange(len(corners)).reshape(-1, 3))
    model.endModel()
    return fcl.CollisionObject(model)


def gap(part: Array, furniture: Surface, reach: float) -> float:
    """The least distance between some triangles and the furniture: 0 if they cross, inf if it is beyond `reach`."""
    near = furniture.near(bounds(part) + OUTWARD * reach)
    part = Surface(part).near(bounds(near) + OUTWARD * reach) if len(near) else near
    if not len(part):
        return np.inf
    pair = _collider(part), _collider(near)
    return 0.0 if fcl.collide(*pair) else fcl.distance(*pair)


def crossing(part: Array, furniture: Surface) -> Array | None:
    """A point at which some triangles cross the furniture."""
    near = furniture.near(bounds(part) + OUTWARD * 1e-9)
    result = fcl.CollisionResult()
    if len(near):
        fcl.collide(_collider(part), _collider(near), fcl.CollisionRequest(enable_contact=True), result)
    return np.array(result.contacts[0].pos) if result.contacts else None

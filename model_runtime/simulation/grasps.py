"""Where a gripper takes hold of each moving part: by a handle or knob that is a part, or one that is in its mesh."""

from typing import NamedTuple

import numpy as np

from ..analysis.facing import facing_of
from ..analysis.furniture import Furniture
from ..geometry.boxes import bounds, size
from ..geometry.components import Pieces
from ..geometry.surface import RAY_START, Surface
from ..geometry.transforms import Array, frame_facing, transform
from ..geometry.triangles import inner_side
from ..model.asset import Asset, Part, triangles_of

FINGERTIP_GAP = 0.003  # metres between the fingertips and the face that the grip stands on
UPRIGHT = 1.2  # times as tall as wide: the fingers then close sideways
LEAST_PROUD = 0.012  # metres: a moulding stands out less, and gives the fingers nothing to hold
WIDEST = 0.08  # metres, as far as a Panda hand opens
RAYS = 9  # each way across a front, to find its face
JOINED = 0.002  # metres: pieces of one handle are no further apart
MOST_PIECES = 200  # that are tried as a handle


class Grasp(NamedTuple):
    frame: Array  # the hand's, with its fingertips at the origin and closing along y
    half_width: float


def _grasp(frame: Array, box: Array) -> Grasp:
    """Of a box in a frame whose z points out of the furniture."""
    frame = frame.copy()
    frame[:3, 3] = transform(frame, np.array([*box.mean(axis=0)[:2], box[0, 2] + FINGERTIP_GAP]))
    if size(box)[1] > UPRIGHT * size(box)[0]:
        frame[:3, :2] = frame[:3, 1::-1] * [1, -1]
    return Grasp(frame, size(box)[:2].min() / 2)


def _standing_out(front: Surface) -> Array | None:
    """The box of the largest thing that stands well out of a front, from its face."""
    x, y = np.linspace(front.bounds[0, :2], front.bounds[1, :2], RAYS + 2)[1:-1].T
    heights, top = front.heights(x[None], y[:, None], front.bounds[1, 2] + RAY_START), front.bounds[1, 2]
    face = np.median(heights[np.isfinite(heights)]) if np.isfinite(heights).any() else top
    if top - face < LEAST_PROUD:
        return None
    pieces = Pieces(Surface(inner_side(front.triangles, front.triangles[..., 2] - (top + face) / 2)))
    members = pieces.sizes.max(axis=1).argsort()[::-1][:MOST_PIECES]
    boxes = [pieces.box_of(cluster) for cluster in pieces.clusters(members, JOINED)]
    box = max((box for box in boxes if size(box)[:2].min() < WIDEST), key=lambda box: size(box).max(), default=None)
    return None if box is None else np.array([[*box[0, :2], face], box[1]])


def _grasp_of(part: Part, asset: Asset, whole: Furniture) -> Grasp | None:
    children = [one for one in asset.parts if one.parent == part.name and one.joint.type == "fixed"]
    grip = part if part.kind == "knob" else next((one for one in children if one.kind in ("handle", "knob")), None)
    is_made = grip is not None and grip.made in ("generated", "sibling")  # its joint then says which way it faces
    frame = frame_facing(
        grip.joint.axis if grip and is_made else facing_of(part, list(asset.parts), whole), np.zeros(3)
    )
    if grip and (is_made or grip is part):
        return _grasp(frame, bounds(transform(np.linalg.inv(frame), grip.vertices)))
    box = _standing_out(Surface(transform(np.linalg.inv(frame), triangles_of([part, *children]))))
    return None if box is None else _grasp(frame, box)


def grasps(asset: Asset) -> dict[str, Grasp]:
    """For each moving part that has something to hold, by its name."""
    whole = Furniture(asset.mesh.triangles)
    moving = [part for part in asset.parts if part.joint.type != "fixed" and len(part.faces)]
    return {part.name: grasp for part in moving if (grasp := _grasp_of(part, asset, whole))}

"""What static furniture has and the generator does not draw. In the generator's frame: y is up and z is forward."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ...model_runtime.geometry.boxes import OUTWARD, bounds, size
from ...model_runtime.geometry.transforms import Array
from ...model_runtime.model.asset import Asset, Part
from ...model_runtime.model.mesh import Mesh, joined
from ..furniture.designs import APPLIANCES
from ..furniture.primitives import box_triangles

ON_TRACKS = ("wardrobe", "sideboard", "cabinet", "tv stand", "wall unit")
FORWARD = np.array([0.0, 0.0, 1.0])


def _doors(asset: Asset) -> list[Part]:
    return [part for part in asset.parts if part.kind == "door" and part.style != "round"]


def _stretched(asset: Asset, door: Part, box: Array) -> Asset:
    """With the door filling a box, and its grips on its new face."""
    was = bounds(door.vertices)
    matrix = np.diag([*size(box) / size(was), 1])
    matrix[:3, 3] = box[0] - matrix[:3, :3] @ was[0]
    grips = [replace(part, mesh=part.mesh.shifted(FORWARD * (box - was)[1])) for part in asset.family(door)[1:]]
    return asset.with_parts([replace(door, mesh=door.mesh.moved(matrix)), *grips])


def _sliding(asset: Asset, rng: Generator) -> Asset:
    """One door of each pair runs before the other, and overlaps it."""
    axis, gap, lap = rng.choice([-1, 1]), rng.uniform(0.001, 0.012), rng.uniform(0.005, 0.04)
    for door in (door for door in _doors(asset) if door.joint.axis[1] * axis > 0.5):
        box = bounds(door.vertices)
        box[int(axis < 0), 0] -= axis * lap
        asset = _stretched(asset, door, box + FORWARD * (size(box)[2] + gap))
    return asset


def _thick(asset: Asset, rng: Generator) -> Asset:
    more = rng.uniform(0.01, 0.08)
    for door in _doors(asset):
        asset = _stretched(asset, door, bounds(door.vertices) + np.outer([0, more], FORWARD))
    return asset


def _fitted_out(asset: Asset, rng: Generator) -> Asset:
    """Keypads, badges and displays stand on the doors, and knuckles on their hinged edges."""
    for door in _doors(asset):
        box, count = bounds(door.vertices), rng.integers(3)
        middles = box[0] + size(box) * rng.uniform((0.2, 0.2, 1), (0.8, 0.8, 1), (count, 3))
        halves = np.minimum(rng.uniform((0.01, 0.006, 0.001), (0.07, 0.07, 0.012), (count, 3)), size(box) / 6)
        boxes = list(middles[:, None] + OUTWARD * halves[:, None])
        if abs(door.joint.axis[1]) > 0.5 and rng.random() < 0.5:
            half = rng.uniform((0.005, 0.015, 0.005), (0.014, 0.05, 0.018))
            heights = box[0, 1] + size(box)[1] * (0.5 + OUTWARD[:, 0] * rng.uniform(0.25, 0.38))
            boxes += [np.array([door.joint.origin[0], y, box[1, 2]]) + OUTWARD * half for y in heights]
        if boxes:
            fittings = Mesh.of_triangles(box_triangles(np.array(boxes)))
            asset = asset.with_parts([replace(asset.body, mesh=joined([asset.body.mesh, fittings]))])
    return asset


def varied(asset: Asset, rng: Generator) -> Asset:
    name = asset.body.style
    if name in ON_TRACKS and len(_doors(asset)) > 1 and rng.random() < 0.2:
        return _sliding(asset, rng)
    if name in APPLIANCES and name != "fridge" and rng.random() < (0.4 if name == "safe" else 0.12):
        asset = _thick(asset, rng)
    return _fitted_out(asset, rng) if name in APPLIANCES and rng.random() < (0.7 if name == "safe" else 0.3) else asset

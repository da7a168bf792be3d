"""Guide: what the losses of `networks/steering.py` need to know of a part's place and motion."""

from collections.abc import Sequence

import numpy as np

from ..geometry.boxes import size
from ..geometry.transforms import Array, transform
from ..model.placement import Placement
from ..networks.lattice import lattice_for

POSES = np.array([0, 0.02, 0.06, 0.25, 0.6, 1])  # of the travel; a door passes closest to its rim as it starts
NEAR = 0.012  # metres: the farthest that steering moves a part towards the furniture
SHUFFLE = 0.004  # points whose gaps differ by less are chosen at random, so that they spread over the surface
SURFACE_POINTS, POINTS_PER_POSE = 12_000, 500
KEPT_CLEAR = 0.8  # of the clearance: a face that is snapped to exactly the clearance is then left alone
CONTACT = 0.0025  # beyond the clearance: the paper's alpha
# The least and the most that steering moves the left, bottom, right and top faces, and the whole box in z.
MOVES = np.array([[0, 0, -0.04, -0.04, -NEAR], [0.04, 0.04, 0, 0, 0.02]])
KNOTS = 9  # every ruler is padded to this many, so that parts can be batched


def _near_points(placement: Placement, seen: Array, rng: np.random.Generator) -> Array:
    """The points of `seen` closest to the part, so that a sliver of overlap is not outvoted by a nearby wall."""
    columns = np.ascontiguousarray(seen.T)
    gaps = np.min(
        [np.maximum(low[:, None] - columns, columns - high[:, None]).max(axis=0) for low, high in placement.solids],
        axis=0,
    )
    near = np.flatnonzero(gaps < 3 * NEAR)
    return seen[near[np.argsort(gaps[near] + rng.uniform(0, SHUFFLE, len(near)))[:POINTS_PER_POSE]]]


def guide_arrays(
    placement: Placement, surface: Array, clearance: float, rng: np.random.Generator, cutters: Sequence[Array] = ()
) -> dict[str, Array]:
    """The arrays that steer one part, given points on the furniture's `surface`.

    Points inside the boxes `cutters` are left out: the fit cuts a notch for them, which beats a narrower door.
    """
    joint, used = placement.joint, len(POSES) if placement.joint.limit else 1
    poses = joint.pose(POSES * joint.limit)
    for low, high in cutters:
        surface = surface[((surface < low) | (surface > high)).any(axis=1)]
    if placement.style == "round":  # it leaves its box's corners empty
        from_axis = np.linalg.norm(surface[:, :2] - placement.box.mean(axis=0)[:2], axis=1)
        surface = surface[from_axis < size(placement.box)[0] / 2]
    points = [_near_points(placement, transform(np.linalg.inv(pose), surface), rng) for pose in poses[:used]]
    pose_of = np.repeat(np.arange(used), list(map(len, points)))
    stretches = not placement.kind.is_grip and placement.style != "round"
    least, most = MOVES * [*4 * [stretches], True]
    rulers = lattice_for(placement)
    numbers = {
        "points": np.concatenate(points),
        "clearance": [0.0 if placement.kind.is_grip else KEPT_CLEAR * clearance],
        "pose_weights": (np.arange(len(POSES)) < used) / used + (POSES == 0),  # in motion, and at rest
        "unturn": poses[:, :3, :3].transpose(0, 2, 1),
        "pivot_share": (joint.origin - placement.box[0]) / size(placement.box),
        # An open door stands its own thickness away from the carcass.
        "slack": clearance + CONTACT + np.sqrt(1 - poses[:, 2, 2] ** 2) * size(placement.box)[2],
        "box": placement.box,
        "solids": [placement.solids[0], placement.solids[-1]],
        "to_shape": placement.shape_frame[:3, :3],
        "metres": [np.r_[ruler.metres, ruler.metres[-1] + 1 + np.arange(KNOTS)][:KNOTS] for ruler in rulers],
        "cells": [np.pad(ruler.cells, (0, KNOTS - len(ruler.cells)), "edge") for ruler in rulers],
        "least": least,
        "most": most,
    }
    arrays = {name: np.array(values, np.float32) for name, values in numbers.items()}
    return arrays | {"pose_of": pose_of.astype(np.int64), "real": np.ones(len(pose_of), bool)}

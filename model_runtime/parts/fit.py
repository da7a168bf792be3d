"""Fit: gives up whatever of a drawer or door would still come within the clearance of the furniture as it moves."""

from dataclasses import replace

import numpy as np
from manifold3d import JoinType, Manifold

from ..errors import PartError
from ..geometry.boxes import OUTWARD, boxes_of, size
from ..geometry.surface import Surface
from ..geometry.thickness import MIN_WALL
from ..geometry.transforms import Array
from ..model.placement import Placement
from ..motion.obstacles import clear_of, intruding, retreats, slide_obstacles, swing_obstacles

FORWARD_WORTH = 0.08  # standing this much farther out is as bad as losing the whole width
CLOSE = 0.002  # beyond the clearance, a front this near its furniture hangs on it
EASED = 0.002  # is off each edge of a front, so what is near only an edge does not touch it
SHALLOW = 0.004  # an intrusion no deeper than this moves the whole edge
DEEPEST_NOTCH = 0.04  # a hinge cup's depth: anything that reaches farther in moves the whole edge
MOST_NOTCHED = 0.35  # of an edge; with more gone, a narrower front looks better
LEAST_LEFT = 1.1 * MIN_WALL  # between a notch and the next face, with a margin for rounding
BEYOND = 0.01  # a cutter runs this far out of the front, so that it leaves no skin
WIDEST_GAP = 0.012  # a neighbour any farther away is not what the front hangs on
FARTHEST_BEHIND = 0.06  # nor is a rim any farther back
MOST_TRIMS = {"slide": 2, "hinge": 5}  # a door settles in one or two, except among rounded corners
CORE = np.array([0.1, 0.1, 0.2])  # of a front, left off each side: what is at its corners is not beside it


def _obstacles(placement: Placement, furniture: Surface, clearance: float) -> Array:
    if placement.joint.type == "hinge":
        return swing_obstacles(furniture, placement, clearance)
    return slide_obstacles(furniture, placement.box, placement.joint.limit, clearance)


def _worth(box: Array) -> Array:
    return np.array([*size(box)[:2], FORWARD_WORTH])


def _sort_notches(box: Array, obstacles: Array) -> tuple[list[Array], Array]:
    """Sorts obstacles into notches, for hinge pins, catches and the like, and the rest, which must move a face."""
    obstacles = intruding(box, obstacles)
    moves = retreats(box, obstacles)
    cheapest = (moves / _worth(box)).reshape(-1, 6).argmin(axis=1)
    notches, notched = [], np.zeros(len(obstacles), bool)
    for end, axis in np.ndindex(2, 2):
        along = 1 - axis
        here = np.flatnonzero((cheapest == 3 * end + axis) & (moves[:, end, axis] > SHALLOW))
        here = here[obstacles[here, 0, along].argsort()]
        apart = obstacles[here[1:], 0, along] > np.maximum.accumulate(obstacles[here[:-1], 1, along]) + 2 * MIN_WALL
        runs = [run for run in np.split(here, np.flatnonzero(apart) + 1) if len(run)]
        cuts = [np.array([obstacles[run, 0].min(axis=0), obstacles[run, 1].max(axis=0)]) for run in runs]
        if (
            sum(size(cut)[along] for cut in cuts) < MOST_NOTCHED * size(box)[along]
            and (moves[here, end, axis] < DEEPEST_NOTCH).all()
        ):
            # A notch runs out through any face that it would leave less than a wall from.
            notches += [np.where((box - cut) * OUTWARD < LEAST_LEFT, box + OUTWARD * BEYOND, cut) for cut in cuts]
            for notch in notches[len(notches) - len(cuts) :]:
                notch[end, axis] = box[end, axis] + (2 * end - 1) * BEYOND
            notched[here] = True
    return notches, obstacles[~notched]


def _trimmed(box: Array, obstacles: Array, thinnest: float) -> Array:
    obstacles, clear = _sort_notches(box, obstacles)[1], box.copy()
    clear[1, 2] = np.inf
    forward, clear = clear, clear_of(clear, obstacles, _worth(box))
    forward[0, 2] = obstacles[:, 1, 2].max(initial=box[0, 2])
    # Many small retreats, as from one shelf after another, can cost more than standing in front of them all.
    if (forward[0, 2] - clear[0, 2]) / FORWARD_WORTH < 1 - np.maximum(size(clear)[:2], 0).prod() / size(box)[:2].prod():
        clear = forward
    pushed = clear[0, 2] - box[0, 2]
    clear[1, 2] = max(box[1, 2] + (pushed if pushed > SHALLOW else 0), clear[0, 2] + thinnest)
    return clear


def reaching(box: Array, furniture: Surface, reach: float) -> Array:
    """A front grown until it touches each neighbour that is within `reach`."""
    box, core = box.copy(), box - OUTWARD * size(box) * CORE
    for end, axis in np.ndindex(2, 2):
        strip = core.copy()
        strip[:, axis] = np.sort(box[end, axis] + OUTWARD[end] * [0, reach])
        if len(beside := furniture.inside(strip)):
            box[end, axis] = beside[..., axis].min() if end else beside[..., axis].max()
    return box


def _in_contact(box: Array, furniture: Surface, clearance: float) -> Array:
    """A front that touches nothing closes its narrowest gap or, with no neighbour, moves back onto what is behind."""
    near = clearance + CLOSE
    if any(len(furniture.inside(box + OUTWARD * np.where(way, near, -EASED))) for way in np.eye(3)):
        return box
    gaps = np.abs(reaching(box, furniture, near + WIDEST_GAP) - box)
    if gaps.any():
        return box + OUTWARD * (gaps > 0) * max(gaps[gaps > 0].min() - near, 0)
    behind = boxes_of(furniture.inside(np.column_stack([box[:, :2], [box[0, 2] - FARTHEST_BEHIND, box[0, 2]]])))
    return box + np.array([0, 0, behind[:, 1, 2].max() + clearance - box[0, 2]]) if len(behind) else box


def fit_box(placement: Placement, furniture: Surface, clearance: float) -> Placement:
    """Moves the faces of a front so that the shape stays whole and needs little cutting."""
    kind, thinnest = placement.kind, placement.kind.smallest[2]
    box = _in_contact(placement.box, furniture, clearance)
    box = _trimmed(box, slide_obstacles(furniture, box, 0.0, clearance), thinnest)
    for _ in range(MOST_TRIMS[placement.joint.type]):  # each trim moves the hinge, and so what is in the way
        if (size(box)[:2] < kind.smallest[:2]).any():
            raise PartError(f"The furniture leaves too little room at the mark for a {kind.name} to move.")
        before, box = box, _trimmed(box, _obstacles(placement.stretched(box), furniture, clearance), thinnest)
        if np.allclose(before, box):
            break
    if placement.style == "round":
        box[:, :2] = box.mean(axis=0)[:2] + OUTWARD * size(box)[:2].min() / 2
    return replace(placement, box=box)


def notches(placement: Placement, furniture: Surface, clearance: float) -> list[Array]:
    """The boxes to cut from a front around small obstacles, such as hinge pins and catches."""
    return _sort_notches(placement.box, _obstacles(placement, furniture, clearance))[0]


def socket(covered: Array, clearance: float) -> Manifold:
    """The hollow that lets a cap slide along -z over some points, from its mouth at z = 0."""
    outline = Manifold.hull_points(covered).project().offset(clearance, JoinType.Miter)
    return Manifold.extrude(outline, covered[:, 2].max() + 2 * clearance).translate((0, 0, -clearance))

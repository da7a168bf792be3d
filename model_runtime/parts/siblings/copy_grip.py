"""Copies the existing handle or knob that suits a placement."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...analysis.grips import LEAST_AIR, Grip, finger_room, is_round
from ...analysis.snap import CLICK_DOUBT, onto_panel, snap_grip
from ...geometry.boxes import OUTWARD, size
from ...geometry.components import Pieces
from ...geometry.transforms import OUT, Array
from ...model.kinds import HANDLE
from ...model.placement import QUARTER_TURN, Placement
from .match import Copy, Match

SMALLEST_KNOB = 0.013  # metres across: anything smaller is a button
LOWEST_KNOB = 0.01  # and so is anything lower, which fingers cannot pinch,
FLAT_DIAL = 0.025  # unless it is round and this wide, and is turned by its rim
LEVER = 1.8  # lengths per width: a longer block is a lever or a rocker, unless it stands on a stem
SAME_SIZE = 0.06  # a share: grips from one mould measure alike to within this, however they are turned
STRAIGHT = 0.9999  # a cosine: a grip that leans under a degree is not turned to stand straight
SOLE = 0.0001  # is trimmed off a copy's feet, so that they are flat
MOST_TRIED = 3

# What each difference counts for, as metres of distance from the mark.
TURNED, OUT_OF_LINE, OTHER_SIZE, ONE_OF_A_KIND = 0.8, 0.4, 0.15, 0.15
SUNK = 40  # per metre that is cut off its feet
FARTHEST = 2.9


def _in_line(grip: Grip) -> Array:
    """Whether the mark is in the grip's column, and in its row."""
    return np.abs(grip.box.mean(axis=0)[:2]) < size(grip.box)[:2] / 2 + CLICK_DOUBT


def _must_turn(grip: Grip, placement: Placement) -> bool:
    """Whether a handle's copy lies the other way. One in line with the mark outweighs what was proposed."""
    is_centred = np.abs(grip.box.mean(axis=0)[:2]) < size(grip.box)[:2].min() / 2 + 2 * CLICK_DOUBT
    return grip.upright != placement.upright and not is_centred.any()


def _count_alike(grip: Grip, grips: list[Grip]) -> int:
    """How many of the grips are this one's size, itself included."""
    sizes = np.array([[size(one.box)[:2].max(), size(one.box)[2]] for one in (grip, *grips)])
    return int((np.abs(sizes[1:] - sizes[0]) < SAME_SIZE * sizes[0]).all(axis=1).sum())


def _is_switch(pieces: Pieces, grip: Grip, grips: list[Grip]) -> bool:
    """Whether something of a knob's size is a button or a lever."""
    (width, length), proud = np.sort(size(grip.box)[:2]), size(grip.box)[2]
    if grip.kind is HANDLE or length <= SMALLEST_KNOB:
        return grip.kind is not HANDLE
    if proud < LOWEST_KNOB:
        return not (length > FLAT_DIAL and is_round(pieces.surface_of(grip.members)))
    # A cooker's dials can be bare bars, but then the mark is in a row of them.
    if length < LEVER * width or (_in_line(grip)[1] and _count_alike(grip, grips) > 1):
        return False
    return finger_room(pieces.surface_of(grip.members), grip.box[0, 2]) < LEAST_AIR


def likest(pieces: Pieces, grips: list[Grip], placement: Placement) -> list[Grip]:
    """The grips that the placement's could be a copy of, the likeliest first."""
    grips = [grip for grip in grips if grip.kind is placement.kind and not _in_line(grip).all()]

    def unlikeness(grip: Grip) -> float:
        return float(
            np.linalg.norm(grip.box.mean(axis=0))
            + TURNED * _must_turn(grip, placement)
            + OUT_OF_LINE * (not _in_line(grip).any())
            + OTHER_SIZE * abs(np.log(size(grip.box)[:2].max() / size(placement.box)[:2].max()))
            + ONE_OF_A_KIND * (_count_alike(grip, grips) == 1)
            + SUNK * grip.sunk
        )

    ranked = sorted((unlikeness(grip), number) for number, grip in enumerate(grips))
    return [grips[n] for cost, n in ranked if cost < FARTHEST and not _is_switch(pieces, grips[n], grips)]


def _standing(pieces: Pieces, grip: Grip) -> Copy | None:
    """The grip's copy, turned to stand straight if its panel slopes, without what is sunk into that panel."""
    if not (copy := Copy.of(pieces, grip.members)):
        return None
    base = grip.box[0, 2]
    if grip.normal[2] < STRAIGHT:
        turn = np.eye(4)
        turn[:3, :3] = Rotation.align_vectors(OUT, grip.normal)[0].as_matrix()
        copy, base = copy.moved(turn), grip.normal @ [*grip.box.mean(axis=0)[:2], base]
    return replace(copy, solid=copy.solid.trim_by_plane((0, 0, 1), base + SOLE))


def copy_grips(pieces: Pieces, grips: list[Grip], placement: Placement, keep_box: bool) -> Iterator[Match]:
    """Copies of the likest grips, each at the mark, and in its original's row or column if the mark is."""
    for grip in likest(pieces, grips, placement)[:MOST_TRIED]:
        if not (copy := _standing(pieces, grip)) or copy.solid.is_empty():
            continue
        in_line = _in_line(grip)
        if grip.upright != placement.upright if keep_box else _must_turn(grip, placement):
            copy, in_line = copy.moved(QUARTER_TURN), np.zeros(2, bool)
        elif grip.upright and not in_line[0]:
            copy = copy.mirrored()
        if keep_box:
            yield Match(placement, copy)
            continue
        box = snap_grip(placement.box.mean(axis=0) + OUTWARD * size(copy.box) / 2, pieces.furniture)
        box[:, :2] = np.where(in_line, grip.box.mean(axis=0)[:2] + OUTWARD * size(copy.box)[:2] / 2, box[:, :2])
        yield Match(replace(placement, box=onto_panel(box, pieces.furniture) if grip.kind is HANDLE else box), copy)

"""Copies the existing handle or knob that suits a placement."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...analysis.grips import LEAST_AIR, TOUCHING, Grip, finger_room, ground, is_round
from ...analysis.snap import CLICK_DOUBT, SKIN, onto_panel, snap_grip
from ...geometry.boxes import OUTWARD, size
from ...geometry.components import Pieces
from ...geometry.surface import Surface
from ...geometry.transforms import OUT, Array
from ...model.kinds import HANDLE
from ...model.placement import QUARTER_TURN, Placement
from ..fit_grip import SOLE, flat_footed
from .match import Copy, Match

SMALLEST_KNOB = 0.013  # metres across: anything smaller is a button
LOWEST_KNOB = 0.01  # and so is anything lower, which fingers cannot pinch,
FLAT_DIAL = 0.025  # unless it is round and this wide, and is turned by its rim
LEVER = 1.8  # lengths per width: a longer block is a lever or a rocker, unless it stands on a stem
OTHER_LEVEL = 0.15  # a lone thing this far behind the mark is a tap or an ornament, and a row of them is grips
SAME_SIZE = 0.06  # a share: grips from one mould measure alike to within this, however they are turned
STRAIGHT = 0.9999  # a cosine: a grip that leans under a degree is not turned to stand straight
SAME_PIECE = 0.0005  # pieces whose boxes differ by less are duplicates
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
    grips = [grip for grip in grips if abs(grip.box[0, 2]) < OTHER_LEVEL or _count_alike(grip, grips) > 1]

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


def _left_behind(pieces: Pieces, grip: Grip) -> tuple[Array, Array]:
    """The grip's pieces of which the mark already has one, such as a printed ring or a rose, and those at the mark."""
    here = np.flatnonzero((OUTWARD * pieces.boxes[..., :2] > -CLICK_DOUBT).all(axis=(1, 2)))
    same = np.abs(pieces.sizes[grip.members, None] - pieces.sizes[here]).max(axis=2) < SAME_PIECE
    same &= np.abs(pieces.boxes[grip.members, None, 1, 2] - pieces.boxes[here, 1, 2]) < SAME_PIECE
    return (grip.members[same.any(axis=1)], here[same.any(axis=0)]) if not same.any(axis=1).all() else (here[:0],) * 2


def _standing(pieces: Pieces, grip: Grip) -> Copy | None:
    """The grip's copy, turned to stand straight if its panel slopes, without what is sunk into that panel."""
    left = _left_behind(pieces, grip)[0]
    if not (copy := Copy.of(pieces, np.setdiff1d(grip.members, left))):
        return None
    base = grip.box[0, 2]
    if grip.normal[2] < STRAIGHT:
        turn = np.eye(4)
        turn[:3, :3] = Rotation.align_vectors(OUT, grip.normal)[0].as_matrix()
        copy, base = copy.moved(turn), grip.normal @ [*grip.box.mean(axis=0)[:2], base]
    elif grip.sunk and 0 < (recess := _recess(pieces.furniture, size(grip.box))) < grip.sunk + TOUCHING:
        base -= recess
    solid = copy.solid.trim_by_plane((0, 0, 1), base + SOLE)
    return None if solid.is_empty() else replace(copy, solid=flat_footed(solid))


def _recess(furniture: Surface, sides: Array) -> float:
    """How far the mark lies below the panel around a grip of this size. Its twin stands in such a recess too."""
    return float(ground(furniture, np.column_stack([OUTWARD * sides[:2], [0, sides[2]]])[None])[0][0])


def _centre(pieces: Pieces, grip: Grip, sides: Array, is_turned: bool) -> Array:
    """Where the twin says that its copy goes, in x and y; NaN where it does not say.

    That is on the ring that the old one left, or in the twin's column or row, or as far from its panel's edge as the
    twin is from the opposite one, as on the other door of a pair. The copy must still cover the mark.
    """
    if len(rings := _left_behind(pieces, grip)[1]):
        return pieces.box_of(rings).mean(axis=0)[:2]
    if is_turned:
        return np.full(2, np.nan)
    centre, furniture = grip.box.mean(axis=0)[:2], pieces.furniture
    own, twins = (OUTWARD * furniture.walls_around(np.array([*at, -SKIN])) for at in ((0, 0), centre))
    with np.errstate(invalid="ignore"):
        places = np.vstack([centre, own + twins[::-1], own - twins])
    fits = np.abs(places) < sides[:2] / 2 + CLICK_DOUBT
    return np.where(fits.any(axis=0), places[fits.argmax(axis=0), [0, 1]], np.nan)


def copy_grips(pieces: Pieces, grips: list[Grip], placement: Placement, keep_box: bool) -> Iterator[Match]:
    """Copies of the likest grips, each at the mark, and placed on its panel as its original is."""
    for grip in likest(pieces, grips, placement)[:MOST_TRIED]:
        if not (copy := _standing(pieces, grip)):
            continue
        if is_turned := grip.upright != placement.upright if keep_box else _must_turn(grip, placement):
            copy = copy.moved(QUARTER_TURN)
        elif grip.upright and not _in_line(grip)[0]:
            copy = copy.mirrored()
        if keep_box:
            yield Match(placement, copy)
            continue
        sides, centre = size(copy.box), _centre(pieces, grip, size(copy.box), is_turned)
        box = snap_grip(placement.box.mean(axis=0) + OUTWARD * sides / 2, pieces.furniture)
        box[:, :2] = np.where(np.isnan(centre), box[:, :2], centre + OUTWARD * sides[:2] / 2)
        if grip.kind is HANDLE:
            held = onto_panel(box, pieces.furniture)
            if np.isnan(centre[sides[:2].argmax()]) or not np.allclose(size(held), sides):
                box = held
        yield Match(replace(placement, box=box), copy)

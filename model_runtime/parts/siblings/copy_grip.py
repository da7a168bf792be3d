"""Copies the existing handle or knob that suits a placement."""

from dataclasses import replace

import numpy as np

from ...analysis.grips import Grip
from ...analysis.snap import onto_panel, snap_grip
from ...geometry.boxes import OUTWARD, size
from ...geometry.components import Pieces
from ...geometry.repair import solidify
from ...geometry.transforms import Array
from ...model.kinds import HANDLE
from ...model.placement import QUARTER_TURN, Placement
from .match import Copy, Match

BUTTON = 0.013  # no wider than this, it is nothing to copy
FARTHEST = 2.5


def _in_line(grip: Grip) -> Array:
    """Whether the mark is in the grip's column, and in its row."""
    return np.abs(grip.box.mean(axis=0)[:2]) < size(grip.box)[:2] / 2 + 0.004


def _unlikeness(grip: Grip, placement: Placement) -> float:
    lengths = size(grip.box)[:2].max() / size(placement.box)[:2].max()
    distance = np.linalg.norm(grip.box.mean(axis=0))
    return float(
        distance
        + 0.8 * (grip.upright != placement.upright)
        - 0.4 * _in_line(grip).any()
        + 0.15 * abs(np.log(lengths))
        + 40 * grip.sunk
    )


def likest(grips: list[Grip], placement: Placement) -> Grip | None:
    alike = (grip for grip in grips if grip.kind is placement.kind and size(grip.box)[:2].max() > BUTTON)
    near = [grip for grip in alike if _unlikeness(grip, placement) < FARTHEST and not _in_line(grip).all()]
    return min(near, key=lambda grip: _unlikeness(grip, placement), default=None)


def copy_grip(pieces: Pieces, grips: list[Grip], placement: Placement, keep_box: bool) -> Match | None:
    grip = likest(grips, placement)
    if grip is None or not (solid := solidify(pieces, grip.members)):
        return None
    numbers = pieces.triangles_of(grip.members)
    copy = Copy(solid.trim_by_plane((0, 0, 1), grip.box[0, 2] + 0.0001), pieces.furniture.triangles[numbers], numbers)
    in_line = _in_line(grip)
    if grip.upright != placement.upright:
        copy, in_line = copy.moved(QUARTER_TURN), np.zeros(2, bool)
    elif grip.upright and not in_line[0]:
        copy = copy.mirrored()
    if keep_box:
        return Match(placement, copy)
    box = snap_grip(placement.box.mean(axis=0) + OUTWARD * size(copy.box) / 2, pieces.furniture)
    box[:, :2] = np.where(in_line, grip.box.mean(axis=0)[:2] + OUTWARD * size(copy.box)[:2] / 2, box[:, :2])
    return Match(replace(placement, box=onto_panel(box, pieces.furniture) if grip.kind is HANDLE else box), copy)

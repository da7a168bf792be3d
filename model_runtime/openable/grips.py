"""The handles, knobs and finger holes in a picture. They are the best sign of what opens, and of how."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from ..geometry.boxes import OUTWARD, overlapping, shared, size
from ..geometry.transforms import Array
from .pictures import Picture, borders, cells_of, window

# Metres.
SLIM, BROAD = 0.05, 0.15  # the widest bar or knob, and the widest dial or moulded handle
HEIGHTS = (0.004, 0.011, 0.022)  # tried in turn, since a low moulding may join a grip to the frame around it
FIRM = 0.009  # what stands out less may be a badge or a keyhole
TALLEST = 0.13
SHORTEST = 0.011  # anything shorter is a screw or a stud
FINGERS = np.array([0.025, 0.28])  # the least and the greatest length of a recess to pull by
FINGERTIP = 0.01
CONTROL_PITCH = 0.17  # dials in a row are closer than this, and the knobs of drawers are not

LONG = 2.0  # length over width, from which a grip is a bar
ALIKE = 0.3  # the share by which two grips of one design may seem to differ
ROUND = 0.87  # of its rectangle: a disc fills 0.79
CONTROL_GAPS = (4.5, 2.4)  # a row's and a column's spacing, in dials
MOST_BLOBS = 400  # of one picture: more is foliage or wickerwork


@dataclass(frozen=True, eq=False)
class Grip:
    box: Array  # from the surface that it stands on
    firm: bool  # it stands out enough to take hold of
    is_control: bool = False  # one of a row of dials, buttons or vents

    @property
    def middle(self) -> Array:
        return self.box[:, :2].mean(axis=0)

    @property
    def length(self) -> float:
        return float(size(self.box)[:2].max())

    def runs_along(self, axis: int) -> bool:
        return bool(size(self.box)[axis] > LONG * size(self.box)[1 - axis])

    def is_like(self, other: "Grip", pitch: float) -> bool:
        ours, theirs = size(self.box)[:2], size(other.box)[:2]
        return bool((np.abs(ours - theirs) <= ALIKE * np.maximum(ours, theirs) + 1.5 * pitch).all())


def _blobs(mask: Array) -> list[tuple[Array, Array]]:
    """Each connected blob's cells, and its mask within them."""
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    indices = ndimage.find_objects(labels) if count <= MOST_BLOBS else []
    return [(cells_of(index), labels[index] == number) for number, index in enumerate(indices, 1)]


def _has_gap(picture: Picture, box: Array, across: int) -> bool:
    """Whether fingers could pass behind a bar."""
    origin = box.mean(axis=0)
    origin[[across, 2]] = box[0, across] - picture.pitch, box[0, 2] + size(box)[2] / 4
    return bool(picture.cast(origin[None], np.eye(3)[across])[0][0] > size(box)[across] + 2 * picture.pitch)


def _standing(picture: Picture, cells: Array, mask: Array, raised: Array) -> Grip | None:
    """The blob as a grip, unless it is a rail, a moulding or a board's edge."""
    depths = picture.depth[window(cells)][mask]
    base = np.median(depths - raised[window(cells)][mask])
    box = np.column_stack([picture.metres(cells), [base, depths.max()]])
    along, height = int(size(box)[1] > size(box)[0]), size(box)[2]
    around = np.array([np.median(side) for side in borders(picture.depth, cells, 2)]).reshape(2, 2)
    falls_away, clear = around < base - TALLEST, around < base + height / 2
    if size(box)[along] < SHORTEST or not clear.all() or height > TALLEST:
        return None
    if falls_away.sum() > 1 and not (falls_away[1 - along].sum() == 0 and _has_gap(picture, box, 1 - along)):
        return None
    return Grip(box, height >= FIRM)


def _raised(picture: Picture, widest: float) -> list[tuple[Grip, float]]:
    """What stands out of the surface and is narrower than `widest`, with how much of its rectangle each fills."""
    raised = picture.depth - ndimage.grey_opening(picture.depth, int(widest / picture.pitch) + 2)
    raised[raised > TALLEST] = 0
    found, taken = [], np.zeros(raised.shape, bool)
    for height in HEIGHTS:
        for cells, mask in _blobs((raised > height) & ~taken):
            # A bowed bar or a wheel is wider than its stock.
            slim = size(cells).min() * picture.pitch <= 2 * widest
            if slim and (grip := _standing(picture, cells, mask, raised)):
                found.append((grip, float(mask.mean())))
                taken[window(cells)] = True
    return found


def _recesses(picture: Picture) -> list[Grip]:
    sunk = ndimage.grey_closing(picture.depth, int(1.5 * SLIM / picture.pitch) + 2) - picture.depth
    wide = ndimage.grey_opening(sunk, max(2, round(FINGERTIP / picture.pitch)))  # without the seams that run into it
    found = []
    for cells, mask in _blobs(wide > HEIGHTS[0]):
        if FINGERS[0] <= size(cells).max() * picture.pitch <= FINGERS[1]:
            level = np.median((picture.depth + sunk)[window(cells)][mask])
            found.append(Grip(np.column_stack([picture.metres(cells), [level, level]]), firm=False))
    return found


def _with_controls(grips: list[Grip], pitch: float) -> list[Grip]:
    """Marks each three or more that are alike and close together in a line."""
    middles, sizes = (
        np.reshape(each, (-1, 2)) for each in ([g.middle for g in grips], [size(g.box)[:2] for g in grips])
    )
    apart, larger = np.abs(middles[:, None] - middles), np.maximum(sizes[:, None], sizes)
    alike = (np.abs(sizes[:, None] - sizes) <= ALIKE * larger + 1.5 * pitch).all(axis=2)
    controls = np.zeros(len(grips), bool)
    for axis, gaps in enumerate(CONTROL_GAPS):
        reach = np.minimum(gaps * larger[..., axis], CONTROL_PITCH)
        close = alike & (apart[..., 1 - axis] < larger[..., 1 - axis] / 2) & (apart[..., axis] < reach)
        in_line = alike & (apart[..., 1 - axis] < larger[..., 1 - axis] / 2)
        controls |= in_line[:, close.sum(axis=1) > 2].any(axis=1)
    return [replace(grip, is_control=bool(control)) for grip, control in zip(grips, controls, strict=True)]


def find_grips(picture: Picture) -> list[Grip]:
    grips = [grip for grip, _ in _raised(picture, SLIM)]
    for grip, filled in _raised(picture, BROAD):
        (width, length), height = np.sort(size(grip.box)[:2]), size(grip.box)[2]
        held = [other for other in grips if overlapping(other.box[:, :2], grip.box[:, :2])]
        is_dial = length < LONG * width and filled < ROUND
        if grip.firm and (is_dial or (not held and height > width / 3)):
            grips = [other for other in grips if other not in held] + [grip]
    near = [grip.box[:, :2] + OUTWARD * FINGERTIP for grip in grips]
    grips += [one for one in _recesses(picture) if not any(overlapping(one.box[:, :2], box) for box in near)]
    return _with_controls(grips, picture.pitch)


def grips_on(rectangle: Array, level: float, grips: list[Grip]) -> list[Grip]:
    """Those that stand on a front. Two that touch across a seam look like one, so a third of one is enough."""
    return [
        grip
        for grip in grips
        if shared(grip.box[:, :2], rectangle).prod() > size(grip.box)[:2].prod() / 3
        and abs(grip.box[0, 2] - level) < SLIM
    ]

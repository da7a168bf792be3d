"""Make Openable: proposes the parts that open, and builds them. Polygons are numbered as in the body's mesh."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..analysis.furniture import Furniture
from ..analysis.grips import KNOB_WIDTH, SHORTEST_HANDLE
from ..errors import PartError
from ..geometry.boxes import size
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..model.asset import Asset
from ..model.proposed import ProposedPart
from ..model.request import Mark
from .free import freed
from .fronts import find_fronts, fronts_on, latch_of
from .joints import Front, motion_of, whole_leaves
from .marks import is_on_a_face
from .pictures import Subject
from .plates import SURE, Plate, Side
from .scans import surface_of
from .take import running_behind, take

NOTHING_OPENS = "No drawer, door or lid was found, so nothing opens. To open a front that was missed, mark it."
WIDEST_GRIP = 0.07  # metres
LEVEL_WITH = 0.0015  # metres: no front stands less far off the block that it is stuck on


def make_openable(asset: Asset, mark: Mark | None = None) -> Asset:
    """With every front opening, or only the marked one."""
    return opened(asset, mark)[0]


def opened(asset: Asset, mark: Mark | None) -> tuple[Asset, list[ProposedPart]]:
    """Also gives the proposal, in the order of the new parts, so that it can be corrected later."""
    sides = _sides(asset)
    parts = [_at_mark(sides, mark)] if mark else _proposed(sides)
    whole = sides[0].subject.surface
    del sides  # a scan's pictures are large
    return _built(asset, parts, whole), parts


def propose(asset: Asset) -> list[ProposedPart]:
    """The fronts that could open, each side's from the top left."""
    return _proposed(_sides(asset))


def propose_at(asset: Asset, mark: Mark) -> ProposedPart:
    """The front under a mark, however little it looks like one."""
    return _at_mark(_sides(asset), mark)


def _fits_a_hand(box: Array) -> bool:
    """A bare face may keep a hinge's bracket or a keypad, which stand out of it as a grip would."""
    width, length = np.sort(size(box)[:2])
    return bool(width < WIDEST_GRIP and (width > KNOB_WIDTH or length > SHORTEST_HANDLE))


def front_at(asset: Asset, mark: Mark) -> ProposedPart | None:
    """The front under a mark, if there surely is one. Only the marked side is looked at."""
    if not is_on_a_face(Furniture.of(asset), mark):
        return None
    side, point = _marked(sides := _sides(asset), mark)
    fronts = fronts_on(side)

    def is_front(plate: Plate) -> bool:
        """A plate with no grip may as well be the bare face of a block, unless it is level with another front."""
        is_level = any(other is not plate and other.level < plate.level + LEVEL_WITH for other in fronts)
        is_gripped = any(_fits_a_hand(pull.box) for pull in plate.pulls)
        return plate.likelihood > SURE and (is_gripped or plate.is_round or is_level)

    sure = (plate for plate in fronts if plate.covers(point) and is_front(plate))
    return next((_among(sides, side, plate) for plate in sure), None)


def propose_for(asset: Asset, polygons: Array) -> ProposedPart:
    """The front that these polygons are of, with any grips that stand on it."""
    if not len(polygons):
        raise PartError("No faces are selected. Select the faces of one drawer, door or lid.")
    sides, chosen = _sides(asset), np.isin(asset.body.mesh.triangle_polygons, polygons)
    side = max(sides, key=lambda side: side.shows(chosen))
    part = _among(sides, side, side.plate_of(chosen), np.bincount(side.subject.pieces, ~chosen) == 0)
    return replace(part, polygons=np.union1d(part.polygons, polygons))


def build(asset: Asset, parts: Sequence[ProposedPart]) -> Asset:
    """The asset with these parts taken out of its body, furnished and checked. One that cannot open has faults."""
    return _built(asset, list(parts), surface_of(asset.body.mesh))


def _built(asset: Asset, parts: list[ProposedPart], whole: Surface) -> Asset:
    return freed(asset, parts, whole) if parts else asset.with_notes(NOTHING_OPENS)


def _sides(asset: Asset) -> list[Side]:
    subject = Subject(asset.body.mesh)
    return [Side(subject, facing) for facing in subject.facings]


def _with_motions(
    sides: list[Side], side: Side, plates: list[Plate], chosen: Array | bool = False
) -> list[ProposedPart]:
    """The plates of one side as parts. The first has any `chosen` pieces."""
    taken = [
        take(side.picture, plate, running_behind(side.picture, plate, plates) | (plate is plates[0] and chosen))
        for plate in plates
    ]
    fronts = [Front(plate, part.box, has_box) for plate, (part, has_box) in zip(plates, taken, strict=True)]
    latch = latch_of(sides) if side.is_top else None
    motions = (motion_of(front, fronts, side.picture, latch) for front in fronts)
    return [replace(part, kind=kind, side=hinge) for (part, _), (kind, hinge) in zip(taken, motions, strict=True)]


def _proposed(sides: list[Side]) -> list[ProposedPart]:
    found: dict[Side, list[Plate]] = {}
    for side, plate in find_fronts(sides):
        found.setdefault(side, []).append(plate)
    parts: list[ProposedPart] = []
    for side, plates in found.items():
        # A drawer that runs right through a table shows a front on both sides, and belongs to the first.
        taken = np.concatenate([np.zeros(0, int), *(part.polygons for part in parts)])
        parts += [
            one for one in _with_motions(sides, side, plates) if one.cut or not np.isin(one.polygons, taken).any()
        ]
    return whole_leaves(parts)


def _marked(sides: list[Side], mark: Mark) -> tuple[Side, Array]:
    """The side that a mark is on, and where in its picture."""
    side = max(sides, key=lambda side: side.facing @ mark.normal)
    return side, transform(np.linalg.inv(side.picture.frame), np.array(mark.point))[:2]


def _among(sides: list[Side], side: Side, plate: Plate, chosen: Array | bool = False) -> ProposedPart:
    """One plate as a part, with the motion that suits it among the other fronts of its side."""
    return _with_motions(sides, side, side.apart([plate, *fronts_on(side)]), chosen)[0]


def _at_mark(sides: list[Side], mark: Mark) -> ProposedPart:
    side, point = _marked(sides, mark)
    plate = next((plate for plate in fronts_on(side) if plate.covers(point)), None) or side.plate_at(point)
    if plate is None:
        raise PartError("There is no flat front at the mark. Mark a drawer, door or lid, or select its faces.")
    return _among(sides, side, plate)

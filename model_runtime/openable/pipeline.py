"""Make Openable: proposes the parts that open, and builds them. Polygons are numbered as in the body's mesh."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import PartError
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..model.asset import Asset
from ..model.proposed import ProposedPart
from ..model.request import Mark
from ..motion.check import check_motion
from .construct import construct
from .fronts import Side, find_fronts
from .joints import Front, motion_of
from .marks import is_on_a_face
from .pictures import Subject
from .plates import Plate
from .take import take

NOTHING_OPENS = "No drawer, door or lid was found, so nothing opens. To open a front that was missed, mark it."


def make_openable(asset: Asset, mark: Mark | None = None) -> Asset:
    """With every front opening, or only the marked one."""
    return opened(asset, mark)[0]


def opened(asset: Asset, mark: Mark | None) -> tuple[Asset, list[ProposedPart]]:
    """Also gives the proposal, in the order of the new parts, so that it can be corrected later."""
    subject = Subject(asset.body.mesh)
    parts = [_at_mark(subject, mark)] if mark else _with_motions(find_fronts(subject))
    return _built(asset, parts, subject.surface), parts


def propose(asset: Asset) -> list[ProposedPart]:
    """The fronts that could open, each side's from the top left."""
    return _with_motions(find_fronts(Subject(asset.body.mesh)))


def propose_at(asset: Asset, mark: Mark) -> ProposedPart:
    """The front under a mark, however little it looks like one."""
    return _at_mark(Subject(asset.body.mesh), mark)


def front_at(asset: Asset, mark: Mark) -> ProposedPart | None:
    """The front under a mark, if there surely is one. Only the marked side is looked at."""
    if not is_on_a_face(asset.body.triangles, mark):
        return None
    side, point = _marked(Subject(asset.body.mesh), mark)
    return _among(side, side.gripped, _under(point, side.gripped))


def propose_for(asset: Asset, polygons: Array) -> ProposedPart:
    """The front that these polygons are of, with any grips that stand on it."""
    if not len(polygons):
        raise PartError("No faces are selected. Select the faces of one drawer, door or lid.")
    subject = Subject(asset.body.mesh)
    chosen = np.isin(subject.mesh.triangle_polygons, polygons)
    side = max((Side(subject, facing) for facing in subject.facings), key=lambda side: side.shows(chosen))
    plate = side.plate_of(chosen)
    part, has_box = take(side.picture, plate, np.bincount(subject.pieces, ~chosen) == 0)
    front = Front(part.box, plate.grips, has_box)
    others = [_front(side, other)[1] for other in side.apart([plate, *side.gripped])[1:]]
    kind, hinge = motion_of(front, [front, *others], side.picture)
    return replace(part, kind=kind, side=hinge, polygons=np.union1d(part.polygons, polygons))


def build(asset: Asset, parts: Sequence[ProposedPart]) -> Asset:
    """The asset with these parts taken out of its body, furnished and checked. One that cannot open has faults."""
    return _built(asset, list(parts), Surface(asset.body.triangles))


def _built(asset: Asset, parts: list[ProposedPart], whole: Surface) -> Asset:
    if not parts:
        return asset.with_notes(NOTHING_OPENS)
    while True:
        built, names = construct(asset, parts, whole)
        built = check_motion(built, set(built.by_name) - set(asset.by_name))
        # A loose part is first tried just as it was modelled. If it sticks, it is cut free.
        stuck = [bool(built.by_name[name].faults) and not part.cut for name, part in zip(names, parts, strict=True)]
        if not any(stuck):
            return built
        parts = [replace(part, cut=True) if sticks else part for part, sticks in zip(parts, stuck, strict=True)]


def _front(side: Side, plate: Plate) -> tuple[ProposedPart, Front]:
    part, has_box = take(side.picture, plate)
    return part, Front(part.box, plate.grips, has_box)


def _with_motions(fronts: list[tuple[Side, Plate]]) -> list[ProposedPart]:
    parts = []
    for side in dict.fromkeys(side for side, _ in fronts):
        taken = [_front(side, plate) for one, plate in fronts if one is side]
        for part, front in taken:
            kind, hinge = motion_of(front, [front for _, front in taken], side.picture)
            parts.append(replace(part, kind=kind, side=hinge))
    return parts


def _marked(subject: Subject, mark: Mark) -> tuple[Side, Array]:
    """The side that a mark is on, and where in its picture."""
    side = Side(subject, max(subject.facings, key=lambda facing: facing @ mark.normal))
    return side, transform(np.linalg.inv(side.picture.frame), np.array(mark.point))[:2]


def _under(point: Array, plates: list[Plate]) -> Plate | None:
    return next(
        (plate for plate in plates if ((plate.rectangle[0] <= point) & (point <= plate.rectangle[1])).all()), None
    )


def _among(side: Side, plates: list[Plate], plate: Plate | None) -> ProposedPart | None:
    """One plate as a part, with the motion that suits it among the others."""
    return _with_motions([(side, one) for one in side.apart([plate, *plates])])[0] if plate else None


def _at_mark(subject: Subject, mark: Mark) -> ProposedPart:
    side, point = _marked(subject, mark)
    plate = (
        _under(point, side.gripped)
        or _under(point, side.apart([*side.gripped, *side.plates]))
        or _under(point, side.plates)
    )
    part = _among(side, side.gripped or side.bare, plate)
    if part is None:
        raise PartError("There is no flat front at the mark. Mark a drawer, door or lid, or select its faces.")
    return part

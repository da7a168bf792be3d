"""Prepares a whole print: the cabinet made solid, each part fitted to it again, the hardware, and a report."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from manifold3d import Manifold, OpType

from ..analysis.furniture import Furniture
from ..errors import PartError
from ..geometry.boxes import size
from ..geometry.solid_pieces import points_within, solid_pieces
from ..geometry.solids import arrays_of, box_of, grown, tidied
from ..geometry.surface import Surface
from ..geometry.transforms import Array, frame_facing, transform
from ..model.asset import Asset, Part, descendants
from ..model.fixing import Fixing
from ..model.kinds import DRAWER
from ..model.mesh import Mesh
from ..model.print_settings import PrintSettings
from ..motion.check import stopped_at
from ..motion.collision import crossing, gap
from ..motion.sweep import first_contact
from . import hardware
from .drawer import furnish, refit_drawer
from .fronts import refit_cap, refit_door
from .grips import fasten, refit_grip
from .piece import FLOOR, HINGED, Piece, piece_of, surface_of
from .plates import plated, report, shortcomings

KNIT = 2e-5  # metres: boards that only touch are grown by this, so that they unite
LOOSE = 0.004  # a front this far off its carcass is joined to it
WIDEST_GAP = 20  # clearances: a part any farther from everything has no gap to report
CABINET = "cabinet"


@dataclass(frozen=True)
class Printed:
    fitted: Part  # in the scene, before any hardware
    vertices: Array  # millimetres on the print
    faces: Array
    report: dict[str, Any] = field(default_factory=dict)
    pieces: dict[str, tuple[Array, Array]] = field(default_factory=dict)  # on the bed, by name; "" is the whole
    notes: tuple[str, ...] = ()
    fixing: Fixing | None = None

    @classmethod
    def as_it_is(cls, part: Part) -> Self:
        return cls(part, 1000 * part.vertices, part.faces)


def _cabinet(body: Array, pieces: list[Piece], settings: PrintSettings) -> Piece:
    drawn = next((piece.frame[:3, 2] for piece in pieces if piece.part.kind in ("drawer", "door")), None)
    facing = Furniture(body).facings[0] if drawn is None or abs(drawn[2]) > 0.1 else drawn
    frame = frame_facing(facing, body.mean(axis=(0, 1)))
    to_own = np.linalg.inv(frame)
    keep_out = points_within([transform(to_own, piece.part.triangles) for piece in pieces])
    solids = solid_pieces(transform(to_own, body), keep_out, settings.wall)
    whole = Manifold.batch_boolean([grown(solid, KNIT) for solid in solids], OpType.Add)
    main, *loose = sorted((one for one in whole.decompose() if one.volume() > 0), key=Manifold.volume, reverse=True)
    whole = Manifold.batch_boolean([main, *loose, *(one.translate((0, 0, -LOOSE)) for one in loose)], OpType.Add)
    back = box_of(whole)[0, 2]  # it lies on this, so whatever ends within a wall of it is carried down to it
    whole += whole.slice(back + settings.wall / 2).extrude(settings.wall / 2).translate((0, 0, back))
    return Piece(Part(CABINET, "body", "", Mesh.of_faces(*arrays_of(whole))), frame, whole, None, settings)


def _refit(piece: Piece, furniture: Array, fixed: Array, has_host: bool, has_grip: bool) -> None:
    """`furniture` is all that the part must clear, and `fixed` the share of that which never moves."""
    if piece.placement is None or piece.part.kind == "lid":
        return
    if piece.part.kind == "cap":
        refit_cap(piece, piece.sees(furniture))
    elif piece.placement.kind.is_grip:
        refit_grip(piece, furniture, has_host)
    elif piece.placement.kind is not DRAWER:
        refit_door(piece, piece.sees(furniture))
    elif piece.placement.pocket is not None:  # an artist's drawer may be a bare front
        piece.down = FLOOR
        refit_drawer(piece, piece.sees(furniture), piece.sees(fixed), has_grip)


def _checked(piece: Piece, fitted: Part, own: Array, furniture: Surface, carried: list[Piece]) -> Part:
    """The part with the faults and the limit that it has as it is assembled, hardware and all."""
    fitted = replace(fitted, faults=())
    if piece.placement is None:
        return fitted
    if crossing(own, furniture) is not None:
        return replace(fitted, faults=("collides with the furniture when printed",))
    if piece.turns_its_shaft:  # and was checked with a round bore
        return fitted
    moving = np.concatenate([own, *(other.triangles for other in carried)])
    return stopped_at(fitted, first_contact(moving, furniture, fitted.joint))


def _printed(piece: Piece, fitted: Part, others: Array, carried: list[Piece]) -> Printed:
    piece.solid = tidied(piece.solid)
    settings, done = piece.settings, plated(piece)
    own, *catch = (
        transform(piece.frame, np.concatenate([surface_of(solid).triangles for solid in solids]))
        for solids in ([done.assembled, [piece.catch]] if piece.catch else [done.assembled])
    )
    furniture, millimetres = Surface(np.concatenate([others, *catch])), 1000 * settings.scale
    fitted, measured = _checked(piece, fitted, own, furniture, carried), report(done, np.array(settings.bed_mm))
    faults, notes = shortcomings(piece, done, measured)
    nearest = gap(own, furniture, WIDEST_GAP * settings.clearance * settings.unit) if piece.placement else np.inf
    whole = done.whole if settings.lay_flat else piece.in_scene.scale((millimetres,) * 3)
    pieces = {name: arrays_of(lying.solid) for name, lying in done.lying.items()}
    if settings.lay_flat and "" in pieces:  # it may have been turned to fit
        whole = done.lying[""].solid
    measured = {
        "size_mm": size(box_of(whole)).round(2).tolist(),
        "smallest_gap_mm": round(nearest * millimetres, 3) if np.isfinite(nearest) else None,
    } | measured
    fitted = replace(fitted, faults=(*fitted.faults, *piece.faults, *faults))
    return Printed(fitted, *arrays_of(whole), measured, pieces, (*piece.notes, *notes), piece.fixing)


def prepare(asset: Asset, settings: PrintSettings, only: Collection[str] = ()) -> list[Printed]:
    """The named parts, or all, and last the cabinet, if it was asked for or their hardware needs it."""
    body, parts = asset.body.triangles, [part.as_solid for part in asset.parts[1:]]
    wanted = [part for part in parts if len(part.faces) and (not only or part.name in only)]
    if not wanted and not settings.cabinet:
        raise PartError("There is no part to print.")
    pieces = {part.name: piece_of(part, settings) for part in wanted}
    body = np.concatenate(
        [body, *(part.triangles for part in parts if part.name not in pieces and part.parent not in pieces)]
    )
    needs_cabinet = settings.prints_hardware and any(
        part.kind in HINGED or part.parent not in pieces for part in wanted
    )
    cabinet = _cabinet(body, list(pieces.values()), settings) if settings.cabinet or needs_cabinet else None
    hardware_on, shown = cabinet if settings.prints_hardware else None, settings.cabinet
    hinged = [piece for piece in pieces.values() if piece.part.kind in HINGED]
    drawers = [piece for piece in pieces.values() if piece.part.kind == "drawer"]
    grips = [piece for piece in pieces.values() if piece.part.kind in ("handle", "knob")]
    hosts = {grip.part.name: pieces.get(grip.part.parent or "", hardware_on) for grip in grips}

    def fixed() -> Array:
        return cabinet.triangles if cabinet else body

    def carried_by(piece: Piece) -> list[Piece]:
        return [pieces[part.name] for part in descendants(piece.part, wanted)]

    def surroundings(piece: Piece) -> Array:
        family = {piece.part.name, *(part.name for part in descendants(piece.part, parts))}
        return np.concatenate([fixed(), *(other.triangles for name, other in pieces.items() if name not in family)])

    def refit(chosen: list[Piece]) -> None:
        for piece in sorted(chosen, key=lambda piece: piece.part.parent in pieces):
            has_grip = any(part.parent == piece.part.name for part in parts)
            _refit(piece, surroundings(piece), fixed(), bool(hosts.get(piece.part.name)), has_grip)

    # Hinges come first: a drawer beside one must be fitted to slide past its lugs.
    refit(hinged)
    fitted = {piece.part.name: _fitted_part(piece) for piece in hinged}
    for piece in hinged:
        if hardware_on:
            hardware.hinge(piece, hardware_on, [other for other in hinged if other is not piece])
            shown = True
    refit([piece for name, piece in pieces.items() if name not in fitted])
    for drawer in drawers:
        furnish(drawer, carried_by(drawer), drawer.sees(fixed()))
        shown |= bool(hardware_on and hardware.runners(drawer, hardware_on))
    fitted |= {name: _fitted_part(piece) for name, piece in pieces.items() if name not in fitted}
    for grip in grips:
        if host := hosts[grip.part.name]:
            fasten(grip, host)
            shown |= host is cabinet
    printed = [_printed(piece, fitted[name], surroundings(piece), carried_by(piece)) for name, piece in pieces.items()]
    return [*printed, _printed(cabinet, cabinet.part, body, [])] if cabinet and shown else printed


def _fitted_part(piece: Piece) -> Part:
    if piece.turns_its_shaft:
        return piece.part
    joint = piece.part.joint
    if piece.placement:
        joint = replace(joint, origin=transform(piece.frame, piece.placement.joint.origin))
    return replace(
        piece.part,
        mesh=Mesh.of_faces(*arrays_of(piece.in_scene)),
        joint=joint,
        placement=piece.placement,
        frame=piece.frame,
    )

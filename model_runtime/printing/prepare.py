"""Prepares a whole print: the cabinet made solid, each part fitted to it again, the hardware, and a report."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from manifold3d import Manifold, OpType

from ..analysis.furniture import Furniture
from ..errors import PartError
from ..geometry.boxes import size
from ..geometry.solid_pieces import points_within, solid_pieces
from ..geometry.solids import arrays_of, box_of, grown, tidied
from ..geometry.surface import Surface
from ..geometry.thickness import thinnest_wall
from ..geometry.transforms import Array, frame_facing, transform
from ..geometry.triangles import normals_and_areas
from ..model.asset import Asset, Part, descendants
from ..model.mesh import Mesh
from ..model.print_settings import PrintSettings
from ..motion.check import stopped_at
from ..motion.collision import crossing, gap
from ..motion.sweep import first_contact
from . import hardware
from .piece import HINGED, Piece, piece_of
from .refit import refit

KNIT = 2e-5
LOOSE = 0.004  # a front this far off its carcass is joined to it
CABINET = "cabinet"


@dataclass(frozen=True)
class Printed:
    fitted: Part  # in the scene, before any hardware
    vertices: Array  # millimetres on the print
    faces: Array
    report: dict[str, Any]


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
    return Piece(Part(CABINET, "body", "", Mesh.of_faces(*arrays_of(whole))), frame, whole, None)


def _laid_flat(piece: Piece) -> Manifold:
    """Stood on whichever of its six sides leaves the least hanging over the bed."""

    def overhang(solid: Manifold) -> float:
        vertices, faces = arrays_of(solid)
        normals, areas = normals_and_areas(vertices[faces])
        heights = vertices[faces][..., 2].mean(axis=1) - vertices[:, 2].min()
        return float((areas * heights)[normals[:, 2] < -0.75].sum() + 0.03 * areas.sum() * heights.max())

    turns = (90, 0, 0), (0, 0, 0), (180, 0, 0), (-90, 0, 0), (0, 90, 0), (0, -90, 0)
    best = min((piece.solid.rotate(turn) for turn in turns), key=overhang)
    return best.translate(tuple(-box_of(best)[0]))


def _printed(piece: Piece, fitted: Part, others: Array, carried: list[Piece], settings: PrintSettings) -> Printed:
    """Checks a finished piece against the others, hardware and all, and measures it."""
    piece.solid = tidied(piece.solid)
    own, furniture, faults = piece.triangles, Surface(others), []
    moving = np.concatenate([own, *(other.triangles for other in carried)])
    nearest = gap(own, furniture, 20 * settings.clearance) if piece.placement else np.inf
    if piece.placement and crossing(own, furniture) is not None:
        faults.append("collides with the furniture when printed")
    elif piece.placement:
        fitted = stopped_at(replace(fitted, faults=()), first_contact(moving, furniture, fitted.joint))
        faults = list(fitted.faults)
    millimetres = 1000 * settings.scale
    solid = (_laid_flat(piece) if settings.lay_flat else piece.in_scene).scale((millimetres,) * 3)
    extent = size(box_of(piece.solid)) * millimetres
    report = {
        "size_mm": size(box_of(solid)).round(2).tolist(),
        "thinnest_wall_mm": round(min(thinnest_wall(Surface(own)) * millimetres, extent.min()), 2),
        "smallest_gap_mm": round(nearest * millimetres, 3) if np.isfinite(nearest) else None,
        "fits_bed": bool((np.sort(extent) <= np.sort(settings.bed_mm)).all()),
    }
    return Printed(replace(fitted, faults=tuple(faults)), *arrays_of(solid), report)


def prepare(asset: Asset, settings: PrintSettings, only: Collection[str] = ()) -> list[Printed]:
    """The named parts, or all, and last the cabinet, if it was asked for or their hardware needs it."""
    body, parts = asset.body.triangles, [part.as_solid for part in asset.parts[1:]]
    wanted = [part for part in parts if len(part.faces) and (not only or part.name in only)]
    if not wanted and not settings.cabinet:
        raise PartError("There is no part to print.")
    pieces = {part.name: piece_of(part) for part in wanted}
    body = np.concatenate(
        [body, *(part.triangles for part in parts if part.name not in pieces and part.parent not in pieces)]
    )
    needs_cabinet = settings.prints_hardware and any(
        part.kind in HINGED or part.parent not in pieces for part in wanted
    )
    cabinet = _cabinet(body, list(pieces.values()), settings) if settings.cabinet or needs_cabinet else None

    def surroundings(piece: Piece) -> Array:
        family = {piece.part.name, *(part.name for part in descendants(piece.part, parts))}
        rest = (other.triangles for name, other in pieces.items() if name not in family)
        return np.concatenate([cabinet.triangles if cabinet else body, *rest])

    def refitted(chosen: list[Piece]) -> dict[str, Part]:
        for piece in sorted(chosen, key=lambda piece: piece.part.parent in pieces):
            refit(piece, surroundings(piece), cabinet.triangles if cabinet else body, settings)
        return {piece.part.name: _fitted_part(piece) for piece in chosen}

    # Hinges come first: a drawer beside one must be fitted to slide past its lugs.
    hinged = [piece for piece in pieces.values() if piece.part.kind in HINGED]
    fitted, shown = refitted(hinged), settings.cabinet
    hardware_on = cabinet if settings.prints_hardware else None
    for piece in hinged:
        if hardware_on:
            hardware.hinge(piece, hardware_on, [other for other in hinged if other is not piece], settings)
            shown = True
    fitted |= refitted([piece for piece in pieces.values() if piece.part.kind not in HINGED])
    for piece in pieces.values():
        if piece.part.kind == "drawer" and hardware_on:
            shown |= hardware.runners(piece, hardware_on, settings)
        elif piece.part.kind in ("handle", "knob"):
            hardware.fixings(piece, pieces.get(piece.part.parent or "", hardware_on), settings)
            shown |= bool(hardware_on) and piece.part.parent not in pieces
    printed = [
        _printed(
            piece,
            fitted[name],
            surroundings(piece),
            [pieces[p.name] for p in descendants(piece.part, wanted)],
            settings,
        )
        for name, piece in pieces.items()
    ]
    return [*printed, _printed(cabinet, cabinet.part, body, [], settings)] if cabinet and shown else printed


def _fitted_part(piece: Piece) -> Part:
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

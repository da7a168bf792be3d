"""Turns a finished piece into what goes on the bed: laid down, split if it must be, measured and checked."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from manifold3d import Manifold

from ..geometry.boxes import OUTWARD, size
from ..geometry.solids import block, box_of, tidied
from ..geometry.transforms import OUT, Array
from ..model.fixing import MM
from ..model.kinds import KINDS
from .bed import Lying, laid, lying_on, turn_to_fit
from .drawer_face import parted
from .piece import FLOOR, Piece, surface_of
from .split import Split, split

THIN = 0.9  # of the wall that was asked: a slicer lays the same lines in a wall that is this near it
SLIGHT = 0.002  # of what lies on the bed: so little overhang is the roof of a notch, which may droop unseen
TOO_THIN = 0.5  # of it: a copy with a thinner wall is no use, where a generated part would be


@dataclass
class Plated:
    """All that is printed for one piece."""

    whole: Manifold  # unsplit, as it would lie; in millimetres
    lying: dict[str, Lying] = field(default_factory=dict)  # by what their files' names end in; each on z = 0
    assembled: list[Manifold] = field(default_factory=list)  # the same, put together in the piece's frame
    plain_seams: int = 0

    def add(self, name: str, solid: Manifold, bed: Array) -> None:
        solid = tidied(solid.scale((MM,) * 3)).scale((1 / MM,) * 3).rotate((0, 0, turn_to_fit(solid, bed) or 0))
        self.lying[name] = lying_on(solid.translate(tuple(-box_of(solid)[0])), -OUT)


def _bodies(piece: Piece) -> dict[str, tuple[Manifold, Array]]:
    """What is printed apart whatever the bed, each with the side that it is meant to lie on."""
    if not (piece.interior and piece.interior.apart):
        return {"": (piece.solid, piece.down)}
    box, front = parted(piece.solid, piece.interior, surface_of(piece.solid), piece.settings)
    return {"box": (tidied(box), FLOOR), "front": (tidied(front), -OUT)}


def _room(piece: Piece, name: str) -> Manifold | None:
    """Where posts may be added: inside a drawer, or behind a handle."""
    if piece.part.kind == "handle":
        return block(box_of(piece.solid))
    if not piece.interior or piece.interior.inside is None or name == "front":
        return None
    room = piece.interior.box.copy()
    room[1, 2] = max(room[1, 2], piece.interior.inside[1, 2] + piece.settings.wall)
    room[:, 0] -= OUTWARD[:, 0] * (piece.interior.runner.reach if piece.interior.runner else 0)
    return block(room)


def _to_bed(piece: Piece, solid: Manifold, down: Array) -> Array:
    """The matrix from the piece's frame to millimetres on the bed."""
    lying = laid(piece.in_millimetres(solid), down, piece.settings.bed_mm[2])
    matrix = lying.frame @ np.diag([*3 * [1 / piece.settings.metres(1)], 1])
    matrix[:3, 3] = -box_of(solid.transform(matrix[:3]))[0]
    return matrix


def plated(piece: Piece) -> Plated:
    settings, bodies = piece.settings, _bodies(piece)
    bed, frames = np.array(settings.bed_mm), {name: _to_bed(piece, *body) for name, body in bodies.items()}
    whole = piece.solid.transform(next(iter(frames.values()))[:3])
    done = Plated(whole.translate(tuple(-box_of(whole)[0])))
    for name, to_bed in frames.items():
        solid, room = (one and one.transform(to_bed[:3]) for one in (bodies[name][0], _room(piece, name)))
        cut = split(solid, bed, settings.printed, room) if settings.split else Split([solid])
        for number, one in enumerate(cut.pieces, 1):
            done.add(f"{name}-{number}".lstrip("-") if len(cut.pieces) > 1 else name, one, bed)
        for number, pin in enumerate(cut.pins, 1):
            done.add(f"{name}-pin-{number}".lstrip("-"), pin.rotate((0, 90, 0)), bed)
        done.assembled += [one.transform(np.linalg.inv(to_bed)[:3]) for one in cut.pieces]
        done.plain_seams += cut.plain_seams
    if piece.catch:
        done.add("catch", piece.catch.transform(_to_bed(piece, piece.catch, FLOOR)[:3]), bed)
    return done


def report(done: Plated, bed: Array) -> dict[str, Any]:
    """Of all its pieces, the worst."""
    pieces = done.lying.values()
    return {
        "thinnest_wall_mm": round(min(one.thinnest_wall for one in pieces), 2),
        "fits_bed": all((size(one.surface.bounds) <= bed).all() for one in pieces),
        "bed_contact_mm2": round(min(one.contact for one in pieces), 1),
        "overhang_mm2": round(sum(one.overhang for one in pieces), 1),
        "needs_supports": any(one.needs_supports for one in pieces),
        "volume_cm3": round(sum(one.solid.volume() for one in pieces) / 1000, 2),
    }


def shortcomings(piece: Piece, done: Plated, measured: dict[str, Any]) -> tuple[list[str], list[str]]:
    """Its faults, and notes. A shape that PhysPart made must print as it lies; an artist's is not changed to."""
    settings, name, wall = piece.settings, piece.part.name, measured["thinnest_wall_mm"]
    least = min(settings.wall, piece.interior.wall if piece.interior else np.inf) / settings.metres(1)
    found, notes = list[str](), list[str]()
    if wall < THIN * least:
        found.append(f"has a wall only {wall:g} mm thick on the print, where `wall_mm` is {least:.3g}")
    if done.plain_seams:
        found.append(f"is too thin for dovetails or pins at {done.plain_seams} of the seams that `bed_mm` needs")
    if not settings.has_supports and not all(one.stands for one in done.lying.values()):
        found.append(f"rests on only {measured['bed_contact_mm2']:g} mm² of the bed, and so needs `supports`")
    elif not settings.has_supports and measured["needs_supports"]:
        hanging = f"has {measured['overhang_mm2']:.0f} mm² of overhang, and so needs `supports`"
        is_slight = measured["overhang_mm2"] < SLIGHT * sum(one.contact for one in done.lying.values())
        (found if piece.part.kind in ("drawer", "door") and not is_slight else notes).append(hanging)
    if piece.part.made != "generated" or piece.part.kind not in KINDS:
        is_lost = piece.part.made == "sibling" and wall < TOO_THIN * least
        found, notes = ([f"{found[0]}, as a copy. Turn `match_siblings` off"], []) if is_lost else ([], found + notes)
    if len(done.lying) > 1 + bool(piece.catch):
        notes.append(f"is printed in {len(done.lying) - bool(piece.catch)} pieces, to be glued together")
    return found, [f"{name} {note}." for note in notes]

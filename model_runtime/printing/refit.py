"""Fits a part again for its print: at the print's clearance, snug in its pocket, with walls that will print."""

from dataclasses import replace

import numpy as np
from manifold3d import Manifold

from ..analysis.pocket import with_pocket
from ..geometry.boxes import size
from ..geometry.solids import box_of, tidied
from ..geometry.stretch import stretched
from ..geometry.surface import Surface
from ..geometry.thickness import thickened
from ..geometry.transforms import Array
from ..model.kinds import DRAWER
from ..model.placement import Placement
from ..model.print_settings import PrintSettings
from ..parts.build import fit_part
from ..parts.drawer_front import with_front
from ..parts.fit import reaching, socket
from .piece import Piece

FRONT_GAP = 0.005  # a front closes a gap up to this wide to the clearance
SLIDE_GAP = 0.03  # and a drawer's box, one meant for metal slides
WALL_MARGIN = 1.1  # a front is made this much thicker than the thinnest wall, which the fit may shave
CLEAN_CUT = 1e-5  # a plane this far off a face leaves no sliver of it
BEHIND_PLATE = 0.001  # the box is cut off this far behind its front, past the tenon that joins them
HOLE_CENTRES = np.array([0.064, 0.076, 0.096, 0.128, *np.arange(0.16, 1.2, 0.032)])


def is_carried(body: Array, furniture: Surface, reach: float) -> bool:
    """Whether there is something under both sides of a drawer's box, at the front and far enough back."""
    spots = body[0] + size(body) * np.array([[x, 0, z] for x in (0.02, 0.98) for z in (0.25, 0.75)])
    return bool((furniture.cast(spots, np.array([0.0, -1.0, 0.0]))[0] < reach).all())


def _snug(box: Array, furniture: Surface, settings: PrintSettings) -> Array:
    """A front's box, grown to its neighbours and thick enough to print."""
    box = reaching(box, furniture, FRONT_GAP)
    box[1, 2] = max(box[1, 2], box[0, 2] + WALL_MARGIN * settings.wall + settings.clearance)
    return box


def _resized(solid: Manifold, box: Array, settings: PrintSettings) -> Manifold:
    return thickened(stretched(solid, box), settings.wall)


def _drawer(piece: Piece, furniture: Surface, fixed: Surface, settings: PrintSettings) -> None:
    assert piece.placement
    joint, clearance = piece.placement.box[0, 2], settings.clearance
    plate = piece.solid.trim_by_plane((0, 0, 1), joint + CLEAN_CUT)
    body = piece.solid.trim_by_plane((0, 0, -1), BEHIND_PLATE - joint)
    box = box_of(body)

    def shaper(placement: Placement) -> Manifold:
        """The box runs as close to its pocket's walls as the print allows."""
        nonlocal box
        pocket = with_pocket(placement, furniture, clearance, lip=CLEAN_CUT).pocket
        assert pocket is not None
        box = np.clip(box, *pocket)
        near = np.abs(box - pocket) < SLIDE_GAP
        near[:, 2] = False, True
        box = np.where(near, pocket, box)
        if settings.prints_hardware and not placement.runner and not is_carried(box, fixed, 2 * clearance):
            box[0, 1] = max(box[0, 1], pocket[0, 1] + settings.wall + clearance)  # room for runners
        return with_front(_resized(body, box, settings), _resized(plate, placement.box, settings), placement)

    wanted = replace(piece.placement, box=_snug(box_of(plate), furniture, settings), pocket=box)
    piece.solid, placement = fit_part(shaper, wanted, furniture, clearance)
    piece.placement = replace(placement, pocket=box)


def _door(piece: Piece, furniture: Surface, settings: PrintSettings) -> None:
    assert piece.placement
    wanted = replace(piece.placement, box=_snug(piece.placement.box, furniture, settings))
    piece.solid, piece.placement = fit_part(
        lambda fitted: tidied(_resized(piece.solid, fitted.box, settings)), wanted, furniture, settings.clearance
    )


def _cap(piece: Piece, furniture: Surface, settings: PrintSettings) -> None:
    box = box_of(piece.solid)
    mouth, covered = np.array([0, 0, box[0, 2]]), furniture.inside(box).reshape(-1, 3)
    if len(covered):
        piece.solid -= socket(covered - mouth, settings.clearance).translate(tuple(mouth))


def fixing_points(piece: Piece) -> Array:
    """The x and y of a grip's screws or pegs: a knob's axis, or the middle of a handle's two outer feet."""
    assert piece.placement
    box = box_of(piece.solid)
    if piece.part.kind == "knob":
        return box.mean(axis=0)[None, :2]
    along = int(piece.placement.upright)
    feet = [
        np.reshape(foot.bounds(), (2, 2)) for foot in piece.solid.slice(piece.placement.box[0, 2] + 0.0005).decompose()
    ]
    if len(feet) > 1:
        return np.array(sorted((foot.mean(axis=0) for foot in feet), key=lambda centre: centre[along]))[[0, -1]]
    inset = 0.15 * size(box)[1 - along]
    return np.array([box[0, :2] + inset, [box[1, 0] - inset, box[0, 1] + inset]])  # the ends of a cup's rim


def uses_screws(settings: PrintSettings) -> bool:
    return 0.9 < settings.scale < 1.1


def _grip(piece: Piece, furniture: Surface, settings: PrintSettings) -> None:
    assert piece.placement
    solid, points = piece.solid, fixing_points(piece)
    if uses_screws(settings) and len(points) == 2:
        along, apart = int(piece.placement.upright), np.linalg.norm(points[1] - points[0])
        centres = HOLE_CENTRES[np.abs(HOLE_CENTRES / settings.scale - apart).argmin()] / settings.scale
        solid = solid.warp_batch(lambda vertices: _spread(np.array(vertices), along, points[:, along], centres))
    solid = thickened(solid, settings.wall)
    wanted = replace(piece.placement, box=box_of(solid))
    piece.solid, piece.placement = fit_part(lambda _: solid, wanted, furniture, settings.clearance)


def _spread(vertices: Array, along: int, feet: Array, centres: float) -> Array:
    """Moves a handle's ends, whole, until its feet are `centres` apart."""
    middle, change = feet.mean(), (centres - np.ptp(feet)) / 2
    vertices[:, along] += np.clip((vertices[:, along] - middle) / (0.35 * np.ptp(feet)), -1, 1) * change
    return vertices


def refit(piece: Piece, furniture: Array, fixed: Array, settings: PrintSettings) -> None:
    """`furniture` is all that the part must clear, and `fixed` the share of that which never moves."""
    if piece.placement is None or piece.part.kind == "lid":
        return
    if piece.part.kind == "cap":
        _cap(piece, piece.sees(furniture), settings)
    elif piece.placement.kind.is_grip:
        _grip(piece, piece.sees(furniture), settings)
    elif piece.placement.kind is DRAWER:
        if piece.placement.pocket is not None:  # an artist's drawer may be a bare front
            _drawer(piece, piece.sees(furniture), piece.sees(fixed), settings)
    else:
        _door(piece, piece.sees(furniture), settings)

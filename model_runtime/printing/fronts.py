"""Fits a door, a drawer's front or a cap again for its print: at the print's clearance, and thick enough to print."""

from dataclasses import replace

import numpy as np
from manifold3d import JoinType, Manifold

from ..geometry.boxes import size
from ..geometry.solids import arrays_of, block, box_of, tidied
from ..geometry.stretch import stretched
from ..geometry.surface import Surface
from ..geometry.thickness import thickened
from ..geometry.transforms import OUT, Array
from ..model.placement import Placement
from ..model.print_settings import PrintSettings
from ..parts.build import fit_part
from ..parts.fit import notches, reaching, socket
from .piece import Piece, surface_of

FRONT_GAP = 0.005  # metres at full size: a front closes a gap up to this wide to the clearance
WALL_MARGIN = 1.1  # a front is made this much thicker than the thinnest wall, which the fit may shave
ON_FACE = 1e-4  # metres at full size: vertices this near a plane are on it
SPOTS = np.linspace(0.03, 0.97, 31)  # across a front: close enough to find the groove around a raised panel
EASED = 0.004  # metres at full size: an edge that is rounded off any farther in is a moulding
FLAT_BACK = 0.1  # of a door: with less of its back in one plane it is curved, and a fill would change its shape


def _spots(box: Array, across: Array | None = None) -> list[Array]:
    x, y = (box[0, axis] + size(box)[axis] * SPOTS for axis in range(2))
    return [grid.ravel() for grid in np.meshgrid(x if across is None else across, y)]


def face_levels(plate: Manifold, across: Array | None = None) -> Array:
    """The z of a front's face, all over it or up some lines of x."""
    box = box_of(plate)
    x, y = _spots(box, across)
    levels = surface_of(plate).heights(x, y, box[1, 2] + FRONT_GAP)
    return np.append(levels[np.isfinite(levels)], box[1, 2])


def snug(plate: Manifold, furniture: Surface, settings: PrintSettings, behind: float = 0) -> Array:
    """A front's box, grown to its neighbours, and with a wall to spare under its face's relief or over `behind`."""
    box = reaching(box_of(plate), furniture, FRONT_GAP)
    relief = max(np.ptp(face_levels(plate)), behind)
    box[1, 2] = max(box[1, 2], box[0, 2] + WALL_MARGIN * settings.wall + relief + settings.clearance)
    return box


def resized_plate(plate: Manifold, box: Array, settings: PrintSettings) -> Manifold:
    """It is thickened at the back, so that its frame and panel keep their relief."""
    own = box.copy()
    own[0, 2] = max(box[0, 2], box[1, 2] - size(box_of(plate))[2])
    deeper = np.array([0, 0, box[0, 2] - own[0, 2]])
    plate = stretched(plate, own).warp_batch(lambda points: points + (points[:, 2:] < own[0, 2] + ON_FACE) * deeper)
    return thickened(plate, settings.wall)


def with_flat_back(door: Manifold) -> Manifold:
    """A panel that is set in from the back would be printed in the air, so the recess is filled."""
    box = box_of(door)
    x, y = _spots(box)
    depths = surface_of(door).cast(np.column_stack([x, y, np.full(len(x), box[0, 2] - FRONT_GAP)]), OUT)[0] - FRONT_GAP
    depths = depths[np.isfinite(depths)]
    if not len(depths) or (depths.max() > FRONT_GAP and (depths < ON_FACE).mean() < FLAT_BACK):
        return door
    if depths.max() < ON_FACE:
        return door
    height = min(depths.max() + ON_FACE, face_levels(door).min() - box[0, 2] - ON_FACE)
    return tidied(door + door.project().extrude(height).translate((0, 0, box[0, 2])))


def with_square_edges(plate: Manifold) -> Manifold:
    """An eased edge is filled in, since a front that prints upright would start on air. A moulded one is kept."""
    box, vertices = box_of(plate), arrays_of(plate)[0]
    inward = np.array([EASED, 2 * EASED])[:, None, None] * np.vstack([np.eye(2), -np.eye(2)])
    middles = box[0, :2] + size(box)[:2] * np.array([[0, 0.5], [0.5, 0], [1, 0.5], [0.5, 1]])
    x, y = (middles + inward).T
    levels = surface_of(plate).heights(x, y, box[1, 2] + FRONT_GAP)
    if not np.isfinite(levels).all() or np.ptp(levels) > ON_FACE:
        return plate
    face = vertices[np.abs(vertices[:, 2] - levels.max()).argmin(), 2]
    outline, low = plate.project(), max(face - EASED, box[0, 2])
    return tidied(plate + (outline - outline.offset(-EASED, JoinType.Miter)).extrude(face - low).translate((0, 0, low)))


def without_skins(solid: Manifold, placement: Placement, furniture: Surface, settings: PrintSettings) -> Manifold:
    """A notch for a hinge or a catch runs out through the face, sooner than leave less than a wall over it."""
    for notch in notches(placement, furniture, settings.clearance):
        if 0 < placement.box[1, 2] - notch[1, 2] < settings.wall:
            solid -= block(notch + np.array([[0, 0, 0], [0, 0, 2 * settings.wall]]))
    return solid


def refit_door(piece: Piece, furniture: Surface) -> None:
    assert piece.placement
    settings = piece.settings
    door = piece.solid if settings.has_supports else with_flat_back(piece.solid)
    wanted = replace(piece.placement, box=snug(door, furniture, settings))
    piece.solid, piece.placement = fit_part(
        lambda fitted: tidied(resized_plate(door, fitted.box, settings)), wanted, furniture, settings.clearance
    )
    piece.solid = without_skins(piece.solid, piece.placement, furniture, settings)


def refit_cap(piece: Piece, furniture: Surface) -> None:
    box = box_of(piece.solid)
    mouth, covered = np.array([0, 0, box[0, 2]]), furniture.inside(box).reshape(-1, 3)
    if len(covered):
        piece.solid -= socket(covered - mouth, piece.settings.clearance).translate(tuple(mouth))

"""Fits a drawer again for its print: snug in its pocket, with a printer's walls, and able to lie on its floor."""

from dataclasses import replace

import numpy as np
from manifold3d import Manifold, OpType

from ..analysis.pocket import with_pocket
from ..errors import PartError
from ..geometry.boxes import OUTWARD, bounds, size
from ..geometry.solids import block, box_of, tidied
from ..geometry.stretch import stretched
from ..geometry.surface import Surface
from ..geometry.thickness import thickened
from ..geometry.transforms import Array, transform
from ..model.fixing import THREADS
from ..model.placement import Placement
from ..model.print_settings import PrintSettings
from ..parts.bores import prism
from ..parts.build import fit_part
from ..parts.drawer_front import with_front
from . import drawer_box, drawer_face
from .bed import LEDGE, laid
from .fronts import face_levels, resized_plate, snug, with_flat_back, with_square_edges, without_skins
from .grips import HEAD_ROOM
from .piece import FLOOR, Interior, Piece, surface_of

SLIDE_GAP = 0.03  # metres at full size: a box closes a gap up to this wide, which was meant for metal slides
CLEAN_CUT = 1e-5  # a plane this far off a face leaves no sliver of it
BEHIND_PLATE = 0.001  # the box is cut off this far behind its front, past the tenon that joins them
FRONT_SHARE = 0.01  # of its width: how thick a front must be not to flex
UNDER_GRIP = 3.0  # millimetres of front, which a screw's head would pull through if it were thinner
FLUSH = 0.05  # millimetres: a front that reaches no lower than this under its box lies on the bed with it


def is_carried(body: Array, furniture: Surface, reach: float) -> bool:
    """Whether there is something under both sides of a drawer's box, at the front and far enough back."""
    spots = body[0] + size(body) * np.array([[x, 0, z] for x in (0.02, 0.98) for z in (0.25, 0.75)])
    return bool((furniture.cast(spots, np.array([0.0, -1.0, 0.0]))[0] < reach).all())


def _snug_box(box: Array, placement: Placement, furniture: Surface, fixed: Surface, settings: PrintSettings) -> Array:
    """As close to its pocket's walls as the print allows."""
    clearance = settings.clearance
    pocket = with_pocket(placement, furniture, clearance, lip=CLEAN_CUT).pocket
    assert pocket is not None
    box = np.clip(box, *pocket)
    near = np.abs(box - pocket) < SLIDE_GAP
    near[:, 2] = False, True
    box = np.where(near, pocket, box)
    if abs(box[0, 1] - placement.box[0, 1]) < 2 * CLEAN_CUT:
        box[0, 1] = placement.box[0, 1]
    if settings.prints_hardware and not placement.runner and not is_carried(box, fixed, 2 * clearance):
        box[0, 1] = max(box[0, 1], pocket[0, 1] + settings.wall + clearance)  # room for runners
    if settings.stop:
        box[1, 1] = min(box[1, 1], pocket[1, 1] - drawer_box.catch_height(box, settings) - clearance)
    return box


def _inside(box: Array, front: Manifold, wall: float, apart: bool, has_grip: bool, settings: PrintSettings) -> Array:
    """What the walls leave. A flat front that prints as one with its box is thinned too, from behind."""
    inside, plate = box + np.array([[wall, wall, wall], [-wall, 0, -wall * apart]]), box_of(front)
    levels = face_levels(front)
    if not apart and np.ptp(levels) < settings.metres(LEDGE) and box[0, 1] - plate[0, 1] < settings.metres(FLUSH):
        least = max(settings.wall, wall, FRONT_SHARE * size(plate)[0], settings.metres(UNDER_GRIP) * has_grip)
        inside[1, 2] = max(levels.min() - least, inside[1, 2])
    return inside


def _without_tenon(plate: Manifold) -> Manifold:
    """The box's square corners reach into its front, and would be left as ears on a rounded one."""
    low, high = box_of(plate)[:, 2]
    outline = plate.trim_by_plane((0, 0, 1), low + 2 * BEHIND_PLATE).project().offset(CLEAN_CUT)
    return plate ^ prism(outline, low - CLEAN_CUT, high + CLEAN_CUT)


def _fitted(piece: Piece, furniture: Surface, fixed: Surface, has_grip: bool, apart: bool) -> Piece:
    assert piece.placement
    settings, joint = piece.settings, piece.placement.box[0, 2]
    plate = piece.solid.trim_by_plane((0, 0, 1), joint + CLEAN_CUT)
    plate = with_flat_back(_without_tenon(plate)) if apart else with_square_edges(plate)
    body = piece.solid.trim_by_plane((0, 0, -1), BEHIND_PLATE - joint)
    own, interior, corner = box_of(body), None, drawer_face.corner_of(plate)
    # Grooves that were asked for are for runners that the furniture does not show.
    asked = drawer_box.groove_in(body, own) if piece.part.style == "grooved" else None
    is_plain = drawer_box.is_plain(body, own, piece.placement.runner or asked)

    def shaper(placement: Placement) -> Manifold:
        nonlocal interior
        box, front = (
            _snug_box(own, placement, furniture, fixed, settings),
            resized_plate(plate, placement.box, settings),
        )
        wall = drawer_box.box_wall(box, settings) if is_plain else settings.wall
        walls = thickened(stretched(body, box), wall)
        if apart:  # the box needs a front wall of its own, and no tenon, which would be left on the front
            mouth = np.column_stack([box[:, :2], box[1, 2] + np.array([-wall, CLEAN_CUT / 10])])
            drawer, inside = tidied(front + walls + block(mouth)), None
        else:
            drawer, inside = with_front(walls, front, placement), None
        runner = placement.runner or asked
        if is_plain:
            inside = _inside(box, front, wall, apart, has_grip, settings)
            drawer = tidied(drawer_box.hollowed(drawer, box, inside, runner, wall))
        interior = Interior(box, inside, wall, apart, corner, runner)
        return drawer

    behind = 0.0
    if apart:
        # With a margin, since the box has yet to be fitted.
        strips = drawer_face.rail_strips(own, corner, settings) + OUTWARD.T * settings.wall
        across = np.linspace(strips[:, 0], strips[:, 1], 9).ravel()
        behind = drawer_face.rail_room(settings) + box_of(plate)[1, 2] - face_levels(plate, across).min()
    wanted = replace(piece.placement, box=snug(plate, furniture, settings, behind), pocket=own)
    solid, placement = fit_part(shaper, wanted, furniture, settings.clearance)
    solid = without_skins(solid, placement, furniture, settings)
    assert interior
    return replace(piece, solid=solid, placement=replace(placement, pocket=interior.box), interior=interior)


def refit_drawer(piece: Piece, furniture: Surface, fixed: Surface, has_grip: bool) -> None:
    """In one piece if that prints without supports, and otherwise with a front that comes off."""
    settings = piece.settings
    fitted = _fitted(piece, furniture, fixed, has_grip, apart=False)
    if settings.split and not settings.has_supports:
        lying = laid(fitted.in_millimetres(fitted.solid), FLOOR, settings.bed_mm[2])
        needs_floor = settings.label or settings.stop or any(settings.dividers)
        if lying.needs_supports or (needs_floor and (lying.down != FLOOR).any()):
            fitted = _fitted(piece, furniture, fixed, has_grip, apart=True)
    piece.solid, piece.placement, piece.interior = fitted.solid, fitted.placement, fitted.interior


def furnish(drawer: Piece, grips: list[Piece], fixed: Surface) -> None:
    """Adds the ribs, and whatever was asked for of dividers, a stop, a label holder and a finger pull."""
    settings, interior = drawer.settings, drawer.interior
    if not interior or interior.inside is None or not drawer.placement:
        if settings.label or settings.finger_pull or settings.stop or any(settings.dividers):
            raise PartError(
                f"{drawer.part.name} is not a plain, empty box, so it takes no dividers, label, finger pull or stop. "
                "Ask for the style `plain`."
            )
        return
    box, inside, wall, front = interior.box, interior.inside, interior.wall, drawer.placement.box
    to_own, cuts = np.linalg.inv(drawer.frame), []
    taken, behind = [bounds(transform(to_own, grip.triangles)) for grip in grips], []
    for grip, fixing in ((grip, grip.fixing) for grip in grips if grip.fixing):
        heads = transform(to_own @ grip.frame @ grip.at_sole, np.insert(grip.spots, 2, 0, axis=1))
        behind += list(heads[:, None] + OUTWARD * settings.metres(THREADS[fixing.thread].head / 2 + 2 * HEAD_ROOM))
    if settings.finger_pull:
        cuts.append(drawer_face.finger_pull(front, box, inside, taken, settings))
        taken, behind = [*taken, box_of(cuts[0])], [*behind, box_of(cuts[0])]
    within = [*drawer_box.ribs(inside, wall, settings), *drawer_box.dividers(inside, wall, behind, settings)]
    if interior.runner:
        within = [one - drawer_box.grooves(box, interior.runner, wall)[0] for one in within]
    if settings.stop:
        tab, drawer.catch = drawer_box.stop(box, inside, fixed, settings)
        within.append(tab)
        drawer.notes.append(
            f"Glue the catch of {drawer.part.name} above its opening, in the middle, just behind the front."
        )
    if settings.label:
        holder, card = drawer_face.label_holder(front, surface_of(drawer.solid), taken, settings)
        within.append(holder)
        drawer.notes.append(f"{drawer.part.name} takes a label of {card[0] - 1:.0f} x {card[1]:.0f} mm.")
    if within or cuts:
        whole = Manifold.batch_boolean([drawer.solid, *within], OpType.Add)
        drawer.solid = tidied(Manifold.batch_boolean([whole, *cuts], OpType.Subtract))

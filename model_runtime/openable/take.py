"""Which of the artist's polygons make up a front, and exactly where its edges and its back are."""

from dataclasses import replace

import numpy as np
from manifold3d import CrossSection

from ..geometry.boxes import OUTWARD, bounds, boxes_of, corners_of, overlapping, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..model.proposed import ProposedPart
from .grips import SLIM, TALLEST
from .interiors import holds_things
from .joints import TRACKS
from .outlines import NICHE, RELIEF
from .pictures import DEEP, Picture, borders, window
from .plates import Plate
from .seams import SMALLEST_FRONT, SPREAD, STEP
from .signs import SLACK, contained

# Metres.
THICKNESS = 0.018  # of a front that does not show its own
THINNEST = 0.002  # a thinner front is a sheet
HAIR = 2e-4
LAP = 0.12  # the most by which one sliding door lies over another
OUTLINE_ERROR = 0.001  # by which a curved outline is simplified
PROFILE = 48  # rays across an edge
OWN = 0.85  # of what is seen of a loose front, which is of its own pieces
LINING = 0.4  # of a door's width: a narrower piece behind it is a hinge or a catch
FACE = 97  # percentile of a front's depths, which leaves out studs and badges


def _inside(boxes: Array, box: Array) -> Array:
    axes = box.shape[1]
    return ((boxes[:, 0, :axes] >= box[0]) & (boxes[:, 1, :axes] <= box[1])).all(axis=1)


def _bare_pixels(picture: Picture, plate: Plate) -> Array:
    """A mask of the plate without its grips, and without what stands before it or shows through it."""
    mask = np.zeros(picture.depth.shape, bool)
    cells = picture.cells(plate.rectangle)
    mask[window(cells - OUTWARD.astype(int) * np.minimum(SPREAD, size(cells) // 4))] = True
    if plate.is_round:
        x, y = (np.indices(mask.shape).T + 0.5 - cells.mean(axis=0)).T / (size(cells)[:, None, None] / 2 - 1)
        mask &= np.hypot(x, y) < 1
    mask &= np.abs(picture.depth - plate.level) < (DEEP if plate.is_round else RELIEF + SLACK)
    bare = mask.copy()
    for grip in plate.grips:
        bare[window(picture.cells(grip.box) + OUTWARD.astype(int))] = False
    return bare if bare.any() else mask


def _edge(picture: Picture, rectangle: Array, axis: int, end: int) -> float:
    """An edge to well within a pixel: the foot of its step or groove, or else the nearest edge of the mesh."""
    reach = (SPREAD + 1) * picture.pitch
    across = rectangle[end, axis] + (2 * end - 1) * np.linspace(-reach, reach, PROFILE)
    along = np.linspace(rectangle[0, 1 - axis], rectangle[1, 1 - axis], 9)[1:-1, None] + HAIR
    depths, hit = picture.look(*((across, along) if axis == 0 else (along, across)))
    profile = np.median(depths, axis=0)
    fall, rise = np.maximum.accumulate(profile) - profile, profile - np.minimum.accumulate(profile)
    if fall.max() > STEP:
        at = across[np.argmax(fall > min(fall.max() - STEP / 3, NICHE))]
    elif rise.max() > STEP:
        at = across[np.argmax(rise > STEP / 3) - 1]
    else:
        at = rectangle[end, axis]
    if picture.subject.is_scan:
        return at
    edges = picture.triangle_boxes[hit[hit >= 0], :, axis].ravel()
    nearest = edges[np.abs(edges - at).argmin()] if len(edges) else at
    return (
        nearest if abs(nearest - at) < (reach if max(fall.max(), rise.max()) <= STEP else 3 * reach / PROFILE) else at
    )


def _cut_out(picture: Picture, plate: Plate, bare: Array) -> ProposedPart:
    """A front that is of one skin with the carcass."""
    rectangle = plate.rectangle
    if not plate.is_round:
        rectangle = np.array([[_edge(picture, rectangle, axis, end) for axis in range(2)] for end in range(2)])
    lowest, face = np.percentile(picture.depth[bare], [100 - FACE, FACE])
    around = np.array([np.median(side) for side in borders(picture.depth, picture.cells(rectangle), SPREAD)])
    carcass = around[(around < lowest - STEP) & (around > lowest - NICHE - THICKNESS)]
    back = min(face - THICKNESS, lowest - THICKNESS / 4)
    if len(carcass):
        back = carcass.max() + HAIR if carcass.max() < lowest - THICKNESS / 3 else back
    outline = corners_of(rectangle)
    if plate.is_round:
        turns = np.linspace(0, 2 * np.pi, 32, endpoint=False)
        outline = rectangle.mean(axis=0) + (size(rectangle) / 2 + picture.pitch) * np.column_stack(
            [np.cos(turns), np.sin(turns)]
        )
    room = np.column_stack([rectangle, [back, face + TALLEST]]) + OUTWARD * HAIR / 20
    faces = picture.subject.mesh.faces
    is_inside = overlapping(np.broadcast_to(picture.vertices[:, None], (len(picture.vertices), 2, 3)), room)
    if plate.is_round:
        offsets = (picture.vertices[is_inside, :2] - rectangle.mean(axis=0)) / size(rectangle)
        is_inside[is_inside.copy()] = np.linalg.norm(offsets, axis=1) < 1 / 2
    near = np.flatnonzero(is_inside[faces[:, 0]])
    near = near[is_inside[faces[near]].all(axis=1)]
    boxes, grips = boxes_of(picture.vertices[faces[near]]), []
    for grip in (grip for grip in plate.grips if grip.firm):
        standing = _inside(boxes, grip.box[:, :2] + OUTWARD * SPREAD * picture.pitch)
        grips.append(near[standing & (boxes[:, 1, 2] > grip.box[0, 2] + STEP)])
    polygons = [whole_polygons(picture, triangles) for triangles in (near, *grips)]
    return ProposedPart(
        "door", "left", picture.frame, outline, back, face, polygons[0], tuple(p for p in polygons[1:] if len(p)), True
    )


def whole_polygons(picture: Picture, triangles: Array) -> Array:
    """The polygons that have all their triangles among these."""
    mesh = picture.subject.mesh
    polygons, counts = np.unique(mesh.triangle_polygons[triangles], return_counts=True)
    return polygons[counts == mesh.sizes[polygons] - 2]


def _grip_pieces(picture: Picture, plate: Plate, body: Array, face: float) -> list[Array]:
    """For each grip that is loose, a mask of its pieces. `body` masks the pieces of the plate itself."""
    boxes, grips, taken = picture.piece_boxes, [], np.zeros(len(body), bool)
    free = ~body & ~picture.is_carcass & (boxes[:, 0, 2] > face - NICHE) & (boxes[:, 1, 2] < face + TALLEST)
    middles = boxes[:, :, :2].mean(axis=1)
    free &= ((middles > plate.rectangle[0] - picture.pitch) & (middles < plate.rectangle[1] + picture.pitch)).all(
        axis=1
    )
    for grip in (grip for grip in plate.grips if grip.firm):
        mine = (
            free
            & (boxes[:, 1, 2] > grip.box[0, 2])
            & overlapping(boxes[..., :2], grip.box[:, :2] + OUTWARD * picture.pitch)
        )
        mine &= _inside(boxes, plate.rectangle + OUTWARD * SLIM) & _inside(boxes, grip.box[:, :2] + OUTWARD * 2 * SLIM)
        if mine.any():
            before = ~body & (boxes[:, 0, 2] > face - SLACK) & _inside(boxes, bounds(boxes[mine]) + OUTWARD * SLIM)
            mine |= before & ~taken & overlapping(boxes, bounds(boxes[mine]) + OUTWARD * SLACK)  # its ends and caps
            taken |= mine
            grips.append(mine)
            free &= ~mine
    return grips


def of_pieces(picture: Picture, plate: Plate, shown: Array) -> tuple[ProposedPart, bool]:
    """The front that shows the masked pieces, with its trim and its grips, and whether it has a drawer's box."""
    subject, boxes = picture.subject, picture.piece_boxes
    bare = _bare_pixels(picture, plate) & np.append(shown, False)[picture.piece]
    face = float(np.percentile(picture.depth[bare], FACE)) if bare.any() else plate.level
    # A vertex just proud of the sampled face, as on a bowed front, is of the face too.
    points = picture.vertices[subject.mesh.faces[shown[subject.pieces]]].reshape(-1, 3)
    face = points[points[:, 2] < face + STEP, 2].max(initial=face)
    rectangle = bounds(points[(points[:, 2] > face - NICHE) & (points[:, 2] <= face)] if bare.any() else points)[:, :2]
    within = _inside(boxes, rectangle + OUTWARD * HAIR) & ~picture.is_carcass & (boxes[:, 1, 2] < face + TALLEST)
    thin = boxes[:, 1, 2] - boxes[:, 0, 2] < DEEP
    members = shown | (
        within
        & thin
        & (boxes[:, 1, 2] > plate.level - HAIR)
        & (boxes[:, 0, 2] < face)
        & (boxes[:, 0, 2] > face - NICHE)
    )
    points = picture.vertices[subject.mesh.faces[members[subject.pieces]]].reshape(-1, 3)
    on_rim = (np.abs(points[:, None, :2] - rectangle) < STEP).any(axis=(1, 2)) & (points[:, 2] > face - DEEP)
    back = points[on_rim, 2].min(initial=face)
    if back > face - THINNEST or back > plate.level - HAIR:
        back = min(face - THICKNESS, plate.level - THICKNESS / 4)
    if (deepest := points[:, 2].min()) > back - THICKNESS / 2:  # a gasket, or a panel that stands a little behind
        back = min(back, deepest)
    members |= within & (boxes[:, 0, 2] > back - HAIR) & (boxes[:, 1, 2] > back + HAIR)
    grips = _grip_pieces(picture, plate, shown, face)
    behind = _inside(boxes, rectangle - OUTWARD * HAIR) & ~picture.is_carcass & ~members & (boxes[:, 0, 2] < back)
    touching = behind & (boxes[:, 1, 2] > back - SLACK)
    drawer = members | touching
    drawer |= behind & _inside(boxes, bounds(boxes[drawer]) + OUTWARD * THICKNESS)
    triangles = picture.vertices[subject.mesh.faces[drawer[subject.pieces]]]
    has_box = holds_things(Surface(triangles), rectangle, back)
    lining = (
        touching
        & (boxes[:, 0, 2] > back - min(DEEP, size(picture.bounds)[2] / 4))
        & (boxes[:, 1, 0] - boxes[:, 0, 0] > LINING * size(rectangle)[0])
    )
    members = (drawer if has_box else members | lining) | np.any([members, *grips], axis=0)
    plate_points = points[(points[:, 2] >= back) & (points[:, 2] <= face), :2].clip(*rectangle)
    hull = CrossSection.hull_points(plate_points).simplify(OUTLINE_ERROR)
    is_oblong = not hull.area() or hull.area() > 0.97 * size(rectangle).prod()
    outline = corners_of(rectangle) if is_oblong else np.array(hull.to_polygons()[0])
    polygons = [subject.polygons_of(mask[subject.pieces]) for mask in (members, *grips)]
    return ProposedPart("door", "left", picture.frame, outline, back, face, polygons[0], tuple(polygons[1:])), has_box


def running_behind(picture: Picture, plate: Plate, others: list[Plate]) -> Array | bool:
    """A mask of the pieces that are within a plate but for an edge behind its neighbour, as a sliding door's are."""
    rectangle = plate.rectangle.copy()
    for other in others:
        is_beside = overlapping(other.rectangle, plate.rectangle + OUTWARD * [SLIM, -SMALLEST_FRONT[1] / 3])
        if is_beside and TRACKS[0] < other.level - plate.level < TRACKS[1]:
            end = int(other.rectangle[:, 0].mean() > plate.rectangle[:, 0].mean())
            rectangle[end, 0] = plate.rectangle[end, 0] + (2 * end - 1) * LAP
    if (rectangle == plate.rectangle).all():
        return False
    return contained(picture, rectangle[None])[0] & (np.ptp(picture.piece_boxes[..., 2], axis=1) < TRACKS[1])


def take(picture: Picture, plate: Plate, chosen: Array | bool = False) -> tuple[ProposedPart, bool]:
    """A plate as a part, still without its motion, and whether it has a drawer's box. It has any `chosen` pieces."""
    bare = _bare_pixels(picture, plate)
    counts = np.bincount(picture.piece[bare], minlength=len(picture.piece_boxes))
    sizes = picture.piece_boxes[:, 1] - picture.piece_boxes[:, 0]
    # The edge of a shelf or a divider may show within the outline; a deep piece that is a drawer fills it.
    is_board = (sizes[:, 2] > DEEP) & (sizes[:, :2] < size(plate.rectangle) / 2).any(axis=1)
    shown = ((contained(picture, plate.rectangle[None])[0] & ~is_board) | chosen) & (counts > 0)
    if counts[shown].sum() > OWN * counts.sum():
        stands_out = picture.piece_boxes[:, 1, 2] > np.percentile(picture.depth[bare], FACE) + STEP
        small = (sizes[:, :2].min(axis=1) < SLIM) & stands_out
        part, has_box = of_pieces(picture, plate, shown & ~small if (shown & ~small).any() else shown)
        if (size(part.box)[:2] > size(plate.rectangle) / 2).all():
            return part, has_box
    part = _cut_out(picture, plate, bare)
    if picture.subject.is_scan:
        return part, False
    grips = [
        picture.subject.polygons_of(mask[picture.subject.pieces])
        for mask in _grip_pieces(picture, plate, counts > counts.sum() / 10, part.face)
    ]
    return (
        replace(part, polygons=np.union1d(part.polygons, np.concatenate(grips)), grips=tuple(grips)) if grips else part
    ), False

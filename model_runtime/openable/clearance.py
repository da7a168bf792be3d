"""Makes room for a part that was modelled hard against its neighbours, by moving only what does not show."""

from dataclasses import replace
from functools import reduce

import numpy as np

from ..geometry.boxes import OUTWARD, bounds, boxes_of, corners_of, shared, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..geometry.triangles import clip, inner_side
from ..model.kinds import SIDES
from ..model.mesh import Mesh
from ..model.proposed import SAME_FACING, ProposedPart
from ..motion.obstacles import clear_of, retreats
from .grips import FINGERTIP, TALLEST
from .skin import Prism, hull_of

PLAY = 1e-4  # metres all round a part that was cut free: too little to see
OVERHANG = 0.04  # metres: the most of a front's edge that may be hidden
SLANT = 0.01  # the sine from which an edge is not square to a hinge
CROWDED = 0.25  # of a front: where two overlap by more, one is not merely modelled too wide


def parted(parts: list[ProposedPart]) -> list[ProposedPart]:
    """Fronts that are cut free and run into each other meet half way."""
    boxes = [part.box for part in parts]
    for one, part in enumerate(parts):
        for other in parts:
            if other is not part and part.cut and len(part.outline) == 4 and part.facing @ other.facing > SAME_FACING:
                theirs = transform(np.linalg.inv(part.frame) @ other.frame, other.box)
                common = shared(part.box, theirs)
                axis = int((common / size(part.box))[:2].argmin())
                if common.all() and common[axis] < CROWDED * size(part.box)[axis]:
                    end = int(theirs[:, axis].mean() > part.box[:, axis].mean())
                    at = theirs[1 - end, axis] + (2 * end - 1) * common[axis] / 2 * other.cut
                    boxes[one][end, axis] = (max, min)[end](boxes[one][end, axis], at)
    return [
        part if (box == part.box).all() else replace(part, outline=corners_of(box))
        for part, box in zip(parts, boxes, strict=True)
    ]


def unobstructed(part: ProposedPart, furniture: Surface) -> ProposedPart:
    """With its outline drawn in from under whatever overhangs its edges, such as a worktop or the other leaf."""
    if len(part.outline) > 4:
        return part
    box = part.box
    before = np.column_stack([box[:, :2] - OUTWARD * PLAY, [part.face + PLAY, part.face + size(box)[:2].max()]])
    obstacles = boxes_of(clip(transform(np.linalg.inv(part.frame), furniture.triangles), before))
    most = np.minimum(OVERHANG, CROWDED * size(box))
    at_edge = (retreats(box, obstacles)[..., :2] < most[:2]).any(axis=(1, 2))
    box[1, 2] = before[1, 2]
    clear = clear_of(box, obstacles[at_edge] + OUTWARD * PLAY, np.array([*most[:2], PLAY**2]))
    return replace(part, outline=corners_of(clear))


def by_outline(part: ProposedPart, mesh: Mesh) -> ProposedPart:
    """With every polygon that stands on it, but none that lies over its edge as a hinge does. `mesh` is the body's."""
    walls = Prism(part.frame, part.outline, part.back, part.face).planes[1:-1]
    points, starts = transform(np.linalg.inv(part.frame), mesh.vertices), mesh.sizes.cumsum() - mesh.sizes
    inside, height = reduce(np.minimum, (points @ wall[:3] + wall[3] for wall in walls)), points[:, 2] - part.face

    def any_corner(mask: Array) -> Array:
        return np.logical_or.reduceat(mask[mesh.corners], starts)

    over = any_corner((inside < -PLAY) & (height < FINGERTIP))  # what passes high over the edge meets nothing there
    proud, far = any_corner(height > PLAY), any_corner((inside < -OVERHANG) | (height > TALLEST) | (height < -TALLEST))
    standing = np.flatnonzero(proud & ~far & ~over & any_corner(inside > OVERHANG / 2))
    polygons = np.setdiff1d(np.union1d(part.polygons, standing), np.flatnonzero(over & proud))
    return replace(part, polygons=polygons, grips=tuple(grip for grip in part.grips if not over[grip].any()))


def with_play(mesh: Mesh, part: ProposedPart) -> Mesh:
    """The mesh drawn a hair inside its outline. A door's free edge is bevelled behind, as a joiner would, to swing."""
    points = transform(np.linalg.inv(part.frame), mesh.vertices)
    walls = Prism(part.frame, part.outline, part.back, part.face).planes[1:-1]
    for wall in walls:
        lacking = PLAY - points @ wall[:3] - wall[3]
        moves = (lacking > 0) & ((points[:, 2] <= part.face + PLAY) | (lacking < 2 * PLAY))
        points[moves] += lacking[moves, None] * wall[:3]
    behind = points[:, 2] < part.back - PLAY
    points[~behind, 2] = points[~behind, 2].clip(part.back + PLAY)
    joint = part.local_joint
    if joint.type == "hinge":
        across, end = divmod(SIDES.index(part.side), 2)
        inward, depth = 1 - 2 * end, (joint.origin[2] - points[:, 2]).clip(0)
        reach, far = (points[:, across] - joint.origin[across]) * inward, walls[walls[:, across] * inward < -SLANT]
        widest = reach + ((points @ far[:, :3].T + far[:, 3] - PLAY) / np.abs(far[:, across])).min(axis=1).clip(0)
        widest[behind] = np.minimum(widest[behind], reach[behind].max(initial=0))
        points[:, across] -= inward * (reach - np.sqrt((widest**2 - depth**2).clip(0))).clip(0)
    return replace(mesh, vertices=transform(part.frame, points))


def passage(triangles: Array, part: ProposedPart) -> Prism | None:
    """The space that is needed by what the artist modelled behind a front, if there is any. All is in its frame."""
    behind = inner_side(triangles, part.back - PLAY - triangles[..., 2])
    if not len(behind) or (box := bounds(behind))[0, 2] > part.back - 2 * PLAY:
        return None
    outline = corners_of(box + OUTWARD * PLAY / 2)
    if len(part.outline) > 4:
        outline = hull_of((behind.reshape(-1, 1, 3)[..., :2] + corners_of(OUTWARD * [PLAY, PLAY])).reshape(-1, 2))
    return Prism(part.frame, outline, box[0, 2] - PLAY / 2, part.back + PLAY)

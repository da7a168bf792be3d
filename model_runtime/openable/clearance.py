"""Makes room for a part that was modelled hard against its neighbours, by moving only what does not show."""

from dataclasses import replace

import numpy as np

from ..geometry.boxes import bounds, corners_of, shared, size
from ..geometry.transforms import transform
from ..model.kinds import SIDES
from ..model.mesh import Mesh
from ..model.proposed import SAME_FACING, ProposedPart
from .skin import Prism

PLAY = 1e-4  # metres all round a part that was cut free: too little to see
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


def with_play(mesh: Mesh, part: ProposedPart) -> Mesh:
    """The mesh drawn a hair inside its outline. A door's free edge is bevelled behind, as a joiner would, to swing."""
    points = transform(np.linalg.inv(part.frame), mesh.vertices)
    _, *walls, _ = Prism(part.frame, part.outline, part.back, part.face).planes
    for wall in walls:
        lacking = PLAY - points @ wall[:3] - wall[3]
        points += (
            np.where((points[:, 2] <= part.face + PLAY) | (lacking < 2 * PLAY), lacking.clip(0), 0)[:, None] * wall[:3]
        )
    behind = points[:, 2] < part.back - PLAY
    points[~behind, 2] = points[~behind, 2].clip(part.back + PLAY)
    joint = part.local_joint
    if joint.type == "hinge":
        across, end = divmod(SIDES.index(part.side), 2)
        reach, depth = (points[:, across] - joint.origin[across]) * (1 - 2 * end), (part.face - points[:, 2]).clip(0)
        widest = np.where(behind, reach[behind].max(initial=0), size(part.box)[across] - PLAY)
        if len(part.outline) > 4:  # a round door is narrower above and below its middle
            widest = np.minimum(widest, reach)
        limit = np.sqrt((widest**2 - depth**2).clip(0))
        points[:, across] -= (1 - 2 * end) * np.where(depth > 0, (reach - limit).clip(0), 0)
    return replace(mesh, vertices=transform(part.frame, points))


def passage(mesh: Mesh, part: ProposedPart) -> Prism | None:
    """The space that is needed by what the artist modelled behind a front, if there is any."""
    triangles = transform(np.linalg.inv(part.frame), mesh.triangles)
    behind = triangles[(triangles[..., 2] < part.back - PLAY).any(axis=1)]
    if not len(behind):
        return None
    box = bounds(behind) + np.array([[-PLAY], [PLAY]]) / 2
    return Prism(part.frame, corners_of(box), box[0, 2], part.back + PLAY)

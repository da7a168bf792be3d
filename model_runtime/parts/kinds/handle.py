"""A handle: it stands on both its ends, with room for fingers under it."""

import numpy as np
from manifold3d import Manifold

from ...analysis.grips import finger_room
from ...analysis.snap import onto_panel
from ...geometry.boxes import size
from ...geometry.solids import arrays_of
from ...geometry.surface import Surface
from ...geometry.transforms import Array
from ...model.kinds import FINGER_ROOM, FINGERTIP_ROOM
from ...model.placement import Placement
from ...model.proposal import Proposal
from ...model.request import Request
from ...model.survey import Survey
from ...motion.collision import gap
from ..setting import Setting
from .grip import SEATED, Grip

ROUND_SECTION = ("bar", "d", "bow")  # styles whose rod is as deep as it is wide
STOUTEST = np.array([1, 0.1, 0.23])  # of its length: a handle that is wider, or stands out farther, looks stubby
SPARE_ROOM = 0.002  # asked of the generator beyond FINGER_ROOM, since a rod comes out a little thicker or thinner
SPARE_LIFT = 0.0003  # lifted beyond FINGERTIP_ROOM, which a curved panel takes back
SOLE = 0.001  # faces that come this near the surface belong to a foot


class Handle(Grip):
    sizes = {
        "bar": ((0.09, 0.0095, 0.028), (1.0, 0.028, 0.065)),
        "d": ((0.08, 0.009, 0.028), (1.0, 0.028, 0.06)),
        "bow": ((0.08, 0.009, 0.028), (1.0, 0.028, 0.06)),
        "cup": ((0.08, 0.028, 0.028), (0.13, 0.04, 0.034)),
        "flat": ((0.08, 0.014, 0.028), (1.0, 0.028, 0.06)),
    }

    def offered_styles(self, proposal: Proposal) -> list[str]:
        width, height, _ = size(proposal.box)
        return [style for style in super().offered_styles(proposal) if style != "cup" or width > height]

    def size_alone(self, proposed: Placement) -> Array:
        sides = super().size_alone(proposed)
        return np.minimum(sides, sides[0] * STOUTEST)

    def suited_size(self, grip: Placement, wanted: Array) -> Array:
        length, width, proud = super().suited_size(grip, wanted)
        if grip.style in ROUND_SECTION:
            proud = max(proud, width + FINGER_ROOM + SPARE_ROOM)
        return np.array([width, length, proud] if grip.upright and grip.style != "cup" else [length, width, proud])

    def snapped(self, proposed: Placement, request: Request, view: Survey, setting: Setting) -> Array:
        return onto_panel(super().snapped(proposed, request, view, setting), setting.furniture)

    def lift(self, solid: Manifold) -> float:
        vertices, faces = arrays_of(solid)
        room = finger_room(Surface(vertices[faces]), vertices[:, 2].min()) if len(faces) else np.inf
        return max(FINGERTIP_ROOM + SPARE_LIFT - room, 0)

    def faults(self, part: Surface, placement: Placement, furniture: Surface) -> list[str]:
        along, centre, faults = int(placement.upright), placement.joint.origin, []
        beyond = part.triangles[:, :, along].mean(axis=1) > centre[along]
        soles = part.boxes[:, 0, 2] < centre[2] + SOLE
        feet = (part.triangles[soles & side] for side in (beyond, ~beyond))
        if any(not len(foot) or gap(foot, furniture, SEATED) > SEATED for foot in feet):
            faults.append("has a foot off the surface")
        if finger_room(part, centre[2]) < FINGERTIP_ROOM:
            faults.append("leaves no room for fingers")
        return faults

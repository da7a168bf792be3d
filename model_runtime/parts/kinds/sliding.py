"""A sliding door: one of a pair that pass each other, in two tracks along the top and the bottom of their opening."""

from dataclasses import replace

import numpy as np
from manifold3d import Manifold

from ...errors import PartError
from ...geometry.boxes import OUTWARD, boxes_of, size
from ...geometry.solids import arrays_of, block, box_of, tidied
from ...geometry.surface import Surface
from ...geometry.transforms import Array
from ...model.asset import Part
from ...model.joint import Joint, fixed_joint
from ...model.kinds import DOOR, TRACK
from ...model.mesh import Mesh
from ...model.opening import Opening
from ...model.placement import OVERLAP, Placement
from ...model.proposal import Proposal
from ...model.request import Request
from ...motion.collision import crossing
from ..setting import Setting
from .door import UPRIGHT, Door

# Metres, as on an extruded double track for 16 mm boards.
LEAF, RIB = 0.016, 0.003
TRACK_BASE, TRACK_HEIGHT = 0.003, 0.009
SEAT = 0.0001  # between a track and its board, so that the two do not count as crossing
BESIDE_WALLS = 0.02  # of the opening's size: shelves reach this far in, and a catch or a stop does not


def _channel(x: Array, y: float, up: float, back: float, groove: float) -> Manifold:
    """A track with two grooves, lying on the level `y` and open towards `up`."""
    ys = np.sort(y + up * np.array([[SEAT, TRACK_BASE], [SEAT, TRACK_HEIGHT]]))
    ribs = back + (groove + RIB) * np.arange(3)
    track = block(np.column_stack([x, ys[0], [back, ribs[-1] + RIB]]))
    for rib in ribs:
        track += block(np.column_stack([x, ys[1], [rib, rib + RIB]]))
    return tidied(track)


def on_tracks(opening: Opening | None, furniture: Surface, clearance: float) -> tuple[list[Manifold], list[Array]]:
    """The two tracks, and the boxes of the left and the right door. Shelves close to the rim push them all forward."""
    if opening is None or not np.isfinite(opening.outline).all():
        raise PartError("Sliding doors need an opening with a top, a bottom and two sides. Mark the middle of one.")
    (left, bottom), (right, top), groove = *opening.outline, LEAF + 2 * clearance
    back = opening.rim - 2 * groove - 3 * RIB
    within = np.column_stack([opening.outline - OUTWARD * BESIDE_WALLS * opening.size, [back, opening.rim + LEAF]])
    back = boxes_of(furniture.inside(within))[:, 1, 2].max(initial=back - clearance) + clearance
    x = np.array([left + SEAT, right - SEAT])
    tracks = [_channel(x, y, up, back, groove) for y, up in ((bottom, 1), (top, -1))]
    y, middle = opening.outline[:, 1] - OUTWARD[:, 0] * (TRACK_BASE + clearance), (left + right) / 2
    spans = (left + clearance, middle + OVERLAP / 2), (middle - OVERLAP / 2, right - clearance)
    rears = back + RIB + clearance + (groove + RIB) * np.arange(2)
    return tracks, [np.column_stack([span, y, [z, z + LEAF]]) for span, z in zip(spans, rears, strict=True)]


def track_part(track: Manifold, setting: Setting) -> Part:
    """A track as a fixed part in the scene's frame, checked against the furniture."""
    mesh, placement = Mesh.of_faces(*arrays_of(track)), Placement(DOOR, "slab", box_of(track))
    faults = () if crossing(mesh.triangles, setting.site.furniture) is None else ("collides with the furniture",)
    joint = replace(fixed_joint(), origin=placement.box.mean(axis=0))
    return Part(TRACK, TRACK, "double", mesh, joint, faults=faults, placement=placement).moved(setting.site.to_scene)


class Sliding(Door):
    def offered_styles(self, proposal: Proposal) -> list[str]:
        """A thick or a round door fits no track."""
        return [style for style in super().offered_styles(proposal) if style not in ("appliance", "round")] or ["slab"]

    def placements(self, placed: Placement, proposal: Proposal, request: Request, setting: Setting) -> list[Placement]:
        if request.hinge not in UPRIGHT or size(placed.box)[0] < 3 * OVERLAP:
            raise PartError("A sliding door goes to the left or to the right, and must be at least 6 cm wide.")
        return [replace(placed, hinge=request.hinge, door="sliding")]

    def fit_placement(self, placement: Placement, furniture: Surface, clearance: float) -> Placement:
        return placement

    def cutters(self, placement: Placement, furniture: Surface, clearance: float) -> list[Array]:
        return []

    def widest(self, joint: Joint) -> Joint:
        return joint

"""Use This One: a handle, knob or front that the user chose is copied in place of a twin."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...analysis.furniture import UP, Furniture
from ...analysis.grips import SLENDER, WIDEST_DIAL, WIDEST_HANDLE
from ...analysis.snap import onto_panel, snap_grip
from ...errors import PartError
from ...geometry.boxes import OUTWARD, bounds, size
from ...geometry.components import Pieces
from ...geometry.surface import RAY_START, Surface
from ...geometry.transforms import Array, frame_facing
from ...model.kinds import HANDLE, KNOB, Kind
from ...model.mesh import Mesh
from ...model.placement import QUARTER_TURN, Placement
from ...model.request import Source
from ..copies import own_layers
from ..drawer_front import plate_back
from .copy_front import BOX_ATTACHED, SHAVING
from .match import Copy, Match

BACKED_WITHIN = 0.8  # metres: the farthest that a back panel lies behind a front
CONVENTION = 0.1  # what facing -Y counts for, against 1 for a side that is clear with its opposite one blocked
LARGEST_SOURCE = 3.0  # metres: no door is taller
MOST_TRIANGLES = 200_000  # a heavier mesh is whole furniture, or a scan that wants decimating
SPREAD = np.linspace(0.05, 0.95, 7)


def _outwardness(mesh: Mesh, way: Array, around: Surface) -> float:
    """How surely the mesh faces that way: nothing stands before it, and something behind it."""
    frame = frame_facing(way, np.zeros(3))[:3, :3]
    box = bounds(mesh.vertices @ frame)
    spots = box[0] + size(box) * np.array([(x, y, 0.5) for x in SPREAD for y in SPREAD])
    reach = size(box)[2] / 2 + (RAY_START if size(box).max() < WIDEST_DIAL else BACKED_WITHIN)
    before, behind = ((around.cast(spots @ frame.T, sign * way)[0] < reach).mean() for sign in (1, -1))
    is_front = np.sort(size(box))[1] > WIDEST_HANDLE and size(box).max() > WIDEST_DIAL
    return float((behind - before + CONVENTION * -way[1]) * (size(box)[:2].prod() if is_front else 1))


@dataclass(frozen=True)
class Chosen:
    mesh: Mesh  # turned to face +z

    @classmethod
    def of(cls, source: Source) -> "Chosen":
        mesh, around = source.mesh, source.around
        if not 0 < len(mesh.faces) <= MOST_TRIANGLES or size(bounds(mesh.vertices)).max() > LARGEST_SOURCE:
            raise PartError("The part to copy must be one handle, knob or front, of up to 3 m and 200,000 triangles.")
        way = np.array([0.0, -1, 0])
        if len(around):
            surface, ways = Surface(around), [*Furniture(around, np.inf).facings, UP]
            way = max(ways, key=lambda way: _outwardness(mesh, way, surface))
        return cls(own_layers(mesh).moved(np.linalg.inv(frame_facing(way, mesh.vertices.mean(axis=0)))))

    @property
    def grip(self) -> Kind | None:
        """Its kind; None if it is a front."""
        width, length = np.sort(size(bounds(self.mesh.vertices))[:2])
        if length < SLENDER * width:
            return KNOB if length < WIDEST_DIAL else None
        return HANDLE if width < WIDEST_HANDLE else None

    @cached_property
    def _copy(self) -> Copy:
        pieces = Pieces(Surface(self.mesh.triangles))
        copy = Copy.of(pieces, np.arange(len(pieces.boxes)))
        if copy is None:
            raise PartError("The part to copy does not make one solid. Choose one whose pieces touch each other.")
        return replace(copy, numbers=np.zeros(0, int), original=self.mesh)

    def match(self, placement: Placement, furniture: Surface, scale: float, keep_box: bool) -> Match:
        """A front is stretched to the placement. A grip keeps its size, which is `scale` times that in the frame."""
        copy = self._copy.moved(np.diag([*3 * [1 / scale], 1]))
        if not placement.kind.is_grip:
            back = plate_back(copy.solid)
            if back > copy.box[0, 2] + BOX_ATTACHED:
                copy = replace(copy, solid=copy.solid.trim_by_plane((0, 0, 1), back + SHAVING))
            box = placement.box.copy()
            box[1, 2] = box[1, 2] if keep_box else box[0, 2] + size(copy.box)[2]
            return Match(replace(placement, box=box), copy)
        if placement.kind is HANDLE and placement.upright != (size(copy.box)[1] > size(copy.box)[0]):
            copy = copy.moved(QUARTER_TURN)
        if keep_box:
            return Match(placement, copy)
        box = snap_grip(placement.box.mean(axis=0) + OUTWARD * size(copy.box) / 2, furniture)
        return Match(replace(placement, box=onto_panel(box, furniture) if placement.kind is HANDLE else box), copy)

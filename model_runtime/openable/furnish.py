"""Decides what is missing behind a front, and what of the artist's is in the way there. All in the front's frame."""

from dataclasses import replace

import numpy as np

from ..geometry.boxes import OUTWARD, bounds, corners_of, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..model.mesh import Mesh
from ..model.proposed import ProposedPart
from . import interiors
from .clearance import PLAY, passage
from .finish import is_glass
from .interiors import HAIR, SKIN_DEEP, Polygons
from .joints import TRACKS
from .pictures import INTO, cast
from .skin import Prism, Skin, hull_of
from .take import THICKNESS, THINNEST

SURROUNDINGS = 0.1  # metres around a room, in which its walls are looked for


def mouth_of(part: ProposedPart, whole: Surface) -> ProposedPart:
    """Where the room behind a part begins: at its back or, for a sliding door, behind the one that it passes."""
    if part.kind != "sliding door":
        return part
    beside = interiors.grid(part.box, part.face) + part.local_joint.axis * size(part.box)
    level = part.face - float(np.median(cast(whole, part.frame, beside, INTO)[0]))
    if level < part.face - TRACKS[1]:
        return part
    beside[:, 2] = level - SKIN_DEEP
    back = level - SKIN_DEEP + float(np.median(cast(whole, part.frame, beside, -INTO)[0]))
    return replace(part, back=min(part.back, back if back < level - THINNEST else level - THICKNESS))


class Behind:
    """The space behind one part. `moving` is its meshes, the front's first, and `mouth` is from `mouth_of`."""

    def __init__(self, part: ProposedPart, moving: list[Mesh], mouth: ProposedPart, room: Array, skin: Skin) -> None:
        self.part, self.mesh, self.mouth, self.skin = part, moving[0], mouth, skin
        triangles = [transform(np.linalg.inv(part.frame), mesh.triangles) for mesh in moving]
        self.own, self.needed = Surface(triangles[0]), passage(np.concatenate(triangles), part)
        around = Prism(part.frame, corners_of(room + OUTWARD * SURROUNDINGS), room[0, 2] - SKIN_DEEP, part.face)
        self.carcass = Surface(np.concatenate([skin.near(around), np.zeros((1, 3, 3))]))
        self.is_walled = interiors.is_furnished(room, self.carcass)
        self.room = interiors.within_walls(room, self.carcass) if self.is_walled else room

    def furnish(self) -> tuple[Polygons, Polygons]:
        """Clears what is in the way. Returns the part's new polygons, and the body's."""
        return self._for_drawer() if self.part.kind == "drawer" else self._for_door()

    def _clear(self, outline: Array, back: float) -> None:
        self.skin.cut(Prism(self.part.frame, outline, back, self.mouth.back + PLAY))

    def _lining(self, opening: Array) -> Polygons:
        """It steps back from what is on the front's back."""
        steps = [(opening, self.room[0, 2])]
        if self.needed and (deepest := self.needed.back - HAIR) < self.mouth.back - 2 * HAIR:
            wider = hull_of(np.vstack([opening, self.needed.outline]))
            steps = [(wider, deepest), *steps] if deepest > self.room[0, 2] else [(wider, deepest)]
        return interiors.lining(self.mouth, *steps)

    def _for_drawer(self) -> tuple[Polygons, Polygons]:
        part, room, needed = self.part, self.room, self.needed
        is_bare = not self.is_walled and not interiors.is_in_sight(room, self.skin.whole, part.frame)
        if needed and (part.cut or not self.is_walled):
            self.skin.cut(needed)
        if needed and interiors.holds_things(self.own, part.box[:, :2], part.back):
            return [], interiors.lining(part, (needed.outline, needed.back)) if is_bare else []
        self._clear(corners_of(room), room[0, 2])
        added = [*interiors.back_of(part, self.own, False), *interiors.drawer_box(room, part.back + HAIR)]
        return added, self._lining(corners_of(room)) if is_bare else []

    def _for_door(self) -> tuple[Polygons, Polygons]:
        part, room, carcass, skin_ends = self.part, self.room, self.carcass, self.mouth.back - SKIN_DEEP
        opening = interiors.opening_of(part, room)
        is_solid = interiors.is_blocked(room, carcass, skin_ends, self.mouth.back - size(room)[2] / 2)
        is_kept = not is_solid and (self.is_walled or interiors.has_contents(room, carcass))
        if self.needed and (part.cut or not is_kept):
            self.skin.cut(self.needed)
        if part.kind == "sliding door" and part.cut:
            track = bounds(np.vstack([part.box, part.box + part.local_joint.axis * part.local_joint.limit]))
            self.skin.cut(Prism(part.frame, corners_of(track), part.back + PLAY / 2, part.face + PLAY))
        if not is_kept or interiors.is_blocked(room, carcass, part.back + PLAY, skin_ends):
            self._clear(opening, skin_ends if is_kept else room[0, 2])
        lined = [] if self.is_walled and is_kept else self._lining(opening)
        if not is_kept and part.kind != "lid" and part.side != "bottom" and len(opening) == 4:
            lined += interiors.shelves(room, min(self.mouth.back, self.needed.back if self.needed else part.back))
        slots = () if self.mesh.material_indices is None else np.unique(self.mesh.material_indices)
        return interiors.back_of(part, self.own, any(is_glass(self.mesh.materials[slot]) for slot in slots)), lined

"""A part on its way to the printer, in its own frame: x across, y up, z out, scene metres."""

from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold

from ..errors import PartError
from ..geometry.components import Pieces
from ..geometry.repair import solidify
from ..geometry.solids import arrays_of, box_of
from ..geometry.surface import Surface
from ..geometry.transforms import Array, frame_facing, transform
from ..geometry.triangles import normals_and_areas
from ..model.asset import Part
from ..model.kinds import KINDS, PIECE, SIDES
from ..model.placement import Placement

HINGED = ("door", "lid")


@dataclass
class Piece:
    part: Part
    frame: Array  # to the scene
    solid: Manifold
    placement: Placement | None  # None for anything but a drawer, door, lid, cap, handle or knob

    @property
    def in_scene(self) -> Manifold:
        return self.solid.transform(np.array(self.frame[:3]))

    @property
    def triangles(self) -> Array:
        """In the scene."""
        vertices, faces = arrays_of(self.in_scene)
        return vertices[faces]

    def sees(self, triangles: Array) -> Surface:
        return Surface(transform(np.linalg.inv(self.frame), triangles))

    def change(self, add: list[Manifold], remove: list[Manifold], frame: Array) -> None:
        """Adds solids and then cuts others away. Both are given in `frame`."""
        to_own = np.array((np.linalg.inv(self.frame) @ frame)[:3])
        for solid in add:
            self.solid += solid.transform(to_own)
        for solid in remove:
            self.solid -= solid.transform(to_own)


def _outward(part: Part) -> Array:
    if part.kind not in HINGED:
        return part.joint.axis
    normals, areas = normals_and_areas(part.triangles)
    broad = normals[areas.argmax()]
    broad = broad - part.joint.axis * (broad @ part.joint.axis)
    opening = np.cross(part.joint.axis, part.vertices.mean(axis=0) - part.joint.origin)
    out = broad * np.sign(broad @ opening) if abs(broad @ opening) > 0.5 * np.linalg.norm(opening) else opening
    return out / np.linalg.norm(out)


def piece_of(part: Part) -> Piece:
    frame = frame_facing(_outward(part), part.joint.origin)
    pieces = Pieces(Surface(transform(np.linalg.inv(frame), part.triangles)))
    solid = solidify(pieces, np.arange(len(pieces.boxes)))
    if solid is None:
        raise PartError(f"{part.name} cannot be made one solid. Join its loose pieces, or decimate it.")
    box = box_of(solid)
    across = int(abs(part.joint.axis @ frame[:3, 0]) > 0.7)
    hinge = SIDES[2 * across + int(box[:, across].mean() < 0)]
    turns = part.kind == "knob" and part.joint.type == "hinge"
    placement = Placement(KINDS[part.kind], "plain", box, hinge=hinge, turns=turns) if part.kind in KINDS else None
    if part.kind in ("lid", "cap"):
        placement = Placement(PIECE, "block", box, hinge=hinge, motion=part.joint.moved(np.linalg.inv(frame)))
    return Piece(part, frame, solid, placement)

"""A part on its way to the printer, in its own frame: x across, y up, z out, scene metres."""

from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold

from ..articulation import Array, Part, transform
from ..errors import PartError
from ..kinds import KINDS, PIECE, SIDES
from ..placement import Placement
from ..siblings.pieces import Pieces
from ..siblings.solidify import solidify
from ..solids import arrays_of, box_of
from ..soup import Soup, normals_and_areas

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

    def sees(self, triangles: Array) -> Soup:
        return Soup(transform(np.linalg.inv(self.frame), triangles))

    def change(self, add: list[Manifold], remove: list[Manifold], frame: Array) -> None:
        """Adds solids and then cuts others away. Both are given in `frame`."""
        to_own = np.array((np.linalg.inv(self.frame) @ frame)[:3])
        for solid in add:
            self.solid += solid.transform(to_own)
        for solid in remove:
            self.solid -= solid.transform(to_own)


def frame_facing(out: Array, origin: Array, across: Array | None = None) -> Array:
    across = np.cross([0, 0, 1] if abs(out[2]) < 0.9 else [0, 1, 0], out) if across is None else across
    across = across / np.linalg.norm(across)
    frame = np.eye(4)
    frame[:3] = np.column_stack([across, np.cross(out, across), out, origin])
    return frame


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
    pieces = Pieces(Soup(transform(np.linalg.inv(frame), part.triangles)))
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

"""A part on its way to the printer, in its own frame: x across, y up, z out, metres at full size."""

from dataclasses import dataclass, field, replace

import numpy as np
from manifold3d import Manifold

from ..errors import PartError
from ..geometry.boxes import size
from ..geometry.components import Pieces
from ..geometry.repair import solidify
from ..geometry.solids import arrays_of, box_of, solid_from, tidied
from ..geometry.surface import Surface
from ..geometry.transforms import OUT, Array, frame_facing, transform
from ..geometry.triangles import normals_and_areas
from ..model.asset import Part
from ..model.fixing import Fixing
from ..model.kinds import KINDS, PIECE, SIDES
from ..model.placement import Placement, Runner
from ..model.print_settings import PrintSettings
from ..parts.drawer_front import plate_back

HINGED = ("door", "lid")
THICKEST_FRONT = 0.05  # a drawer any deeper has a box behind its front
FLOOR = np.array([0.0, -1.0, 0.0])


def surface_of(solid: Manifold) -> Surface:
    vertices, faces = arrays_of(solid)
    return Surface(vertices[faces])


@dataclass(frozen=True)
class Interior:
    """A drawer's box, as it is printed."""

    box: Array
    inside: Array | None  # None for a box that an artist shaped, whose walls are left as they are
    wall: float
    apart: bool  # its front is printed on its own
    corner: float  # how far its front's rounded corners reach in from the sides
    runner: Runner | None  # that its sides are grooved for


@dataclass
class Piece:
    part: Part
    frame: Array  # to the scene
    solid: Manifold
    placement: Placement | None  # None for anything but a drawer, door, lid, cap, handle or knob
    settings: PrintSettings  # for its frame
    down: Array = field(default_factory=lambda: -OUT)  # the side that it is designed to lie on
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # A drawer's:
    interior: Interior | None = None
    catch: Manifold | None = None  # of its stop, where it is to be glued to the furniture
    # A grip's:
    fixing: Fixing | None = None
    at_sole: Array = field(default_factory=lambda: np.eye(4))  # from millimetres about its sole to its frame
    spots: Array = field(default_factory=lambda: np.zeros((0, 2)))  # of its screws or pegs, in those millimetres
    peg: float = 0.0  # how wide each is

    @property
    def turns_its_shaft(self) -> bool:
        """Whether it is a knob on a shaft that stands still in the mesh, and would turn with it."""
        return bool(self.fixing and self.fixing.is_shaft and self.fixing.is_modelled)

    def in_millimetres(self, solid: Manifold) -> Manifold:
        return solid.scale((1 / self.settings.metres(1),) * 3)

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


def _solid(part: Part, frame: Array) -> Manifold:
    as_it_is = solid_from(transform(np.linalg.inv(frame), part.vertices), part.faces)
    if as_it_is.volume() > 0 and len(as_it_is.decompose()) == 1:
        return tidied(as_it_is)
    pieces = Pieces(Surface(transform(np.linalg.inv(frame), part.triangles)))
    solid = solidify(pieces, np.arange(len(pieces.boxes)))
    if solid is None:
        raise PartError(f"{part.name} cannot be made one solid. Join its loose pieces, or decimate it.")
    return solid


def _measured(part: Part, settings: PrintSettings) -> Piece:
    """A part that PhysPart did not place: its frame and its hinge side follow from its joint."""
    frame = frame_facing(_outward(part), part.joint.origin)
    solid = _solid(part, frame)
    box, across = box_of(solid), int(abs(part.joint.axis @ frame[:3, 0]) > np.sqrt(0.5))
    hinge = SIDES[2 * across + int(box[:, across].mean() < 0)]
    if part.kind not in KINDS:
        motion = part.joint.moved(np.linalg.inv(frame))
        placement = Placement(PIECE, "block", box, hinge=hinge, motion=motion) if part.kind in ("lid", "cap") else None
        return Piece(part, frame, solid, placement, settings)
    turns = KINDS[part.kind].is_grip and part.joint.type == "hinge"
    placement = Placement(KINDS[part.kind], "plain", box, hinge=hinge, turns=turns)
    has_box = part.joint.type == "slide" and size(box)[2] > THICKEST_FRONT
    return Piece(part, frame, solid, _divided(placement, plate_back(solid)) if has_box else placement, settings)


def _divided(drawer: Placement, level: float) -> Placement:
    """A drawer's whole box, parted at a level into its front and its pocket."""
    front, pocket = drawer.box.copy(), drawer.box.copy()
    front[0, 2] = pocket[1, 2] = level
    return replace(drawer, box=front, pocket=pocket)


def piece_of(part: Part, settings: PrintSettings) -> Piece:
    """The part as one solid in its own frame. Its box is the mesh's, which the artist may have edited."""
    if part.placement is None or part.kind not in KINDS:
        return _measured(part, settings)
    solid, made = _solid(part, part.frame), part.placement
    placement = replace(made, style="plain", box=box_of(solid), pocket=None, face=None)
    placement = placement if made.pocket is None else _divided(placement, made.box[0, 2])
    return Piece(part, part.frame, solid, placement, replace(settings, unit=float(np.linalg.norm(part.frame[:3, 0]))))

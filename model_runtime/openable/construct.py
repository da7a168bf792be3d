"""Takes the proposed parts out of the body, and builds what is missing behind each."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import PartError
from ..geometry.boxes import BOX_CORNERS, bounds, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..model.asset import Asset, Part
from ..model.joint import Joint
from ..model.mesh import Mesh, joined
from ..model.names import unique_name
from ..model.placement import DRAWER_TRAVEL
from ..model.proposed import SAME_FACING, ProposedPart
from . import interiors
from .clearance import PLAY, parted, with_play
from .finish import finished, main_triangle
from .furnish import Behind, mouth_of
from .grips import LONG
from .skin import Prism, Skin

TRIM = 0.025  # metres: what lies this close before a front or its grips goes with it, as a lip or a hinge does


@dataclass
class _Leaf:
    """A part on its way: the artist's faces, and then the new ones too."""

    proposed: ProposedPart
    mesh: Mesh
    grips: list[Mesh]


def _taken(skin: Skin, parts: list[ProposedPart]) -> list[_Leaf]:
    """Whole polygons go first, so that no cut passes through another part's."""
    grips = [[skin.take(grip) for grip in part.grips] for part in parts]
    plates = [[skin.take(part.polygons)] for part in parts]
    leaves = []
    for part, plate, own in zip(parts, plates, grips, strict=True):
        if part.cut:
            proud = transform(np.linalg.inv(part.frame), skin.corners(*plate, *own))[:, 2].max(initial=part.face)
            plate.append(skin.cut(Prism(part.frame, part.outline, part.back + PLAY / 2, proud + TRIM)))
        meshes = [skin.mesh_of(*plate), *(skin.mesh_of(grip) for grip in own if len(grip.triangles))]
        if not len(meshes[0].faces):
            raise PartError(f"That {part.kind} has no faces of its own. They belong to another front, or to none.")
        mesh, *held = (with_play(one, part) for one in meshes) if part.cut else meshes
        leaves.append(_Leaf(part, mesh, held))
    return leaves


def _in_frame(box: Array, matrix: Array) -> Array:
    return bounds(transform(matrix, box[BOX_CORNERS, np.arange(3)]))


def _rooms(parts: list[ProposedPart], whole: Surface, vertices: Array) -> list[Array]:
    """The room behind each front. Fronts on opposite sides share the depth; at a corner, the first has its way."""
    rooms: list[Array] = []
    frames = {part.frame.tobytes(): part.frame for part in parts}
    extents = {key: bounds(transform(np.linalg.inv(frame), vertices)) for key, frame in frames.items()}
    for part in parts:
        others = []
        for number, other in enumerate(parts):
            into, turn = np.linalg.inv(part.frame) @ other.frame, part.facing @ other.facing
            if turn < -SAME_FACING:
                others.append(_in_frame(other.box, into))
                others[-1][1, 2] = (others[-1][1, 2] + part.back + interiors.WALL) / 2
            elif turn < SAME_FACING:
                others.append(_in_frame(rooms[number] if number < len(rooms) else other.box, into))
        rooms.append(interiors.room_behind(part, whole, extents[part.frame.tobytes()], others))
    return rooms


def joint_of(part: ProposedPart, mesh: Mesh) -> Joint:
    """The joint asked for. A drawer whose mesh has a box stops before that would fall out."""
    length = part.back - transform(np.linalg.inv(part.frame), mesh.vertices)[:, 2].min()
    if part.kind != "drawer" or length < interiors.BOARD:
        return part.joint
    travel = DRAWER_TRAVEL * length * np.linalg.norm(part.frame[:3, 0])
    return replace(part.joint, limit=min(travel, part.limit or np.inf))


def _parts_of(leaf: _Leaf, taken: set[str]) -> list[Part]:
    """The part that opens, and its grips."""
    part = leaf.proposed

    def named(kind: str) -> str:
        taken.add(name := unique_name(kind, taken))
        return name

    kind = part.kind.removeprefix("sliding ")
    parts = [
        Part(
            named(kind),
            kind,
            "sliding" * (kind != part.kind),
            leaf.mesh,
            joint_of(part, leaf.mesh),
            made="cut",
            frame=part.frame,
        )
    ]
    for grip in leaf.grips:
        width, length = np.sort(size(bounds(transform(np.linalg.inv(part.frame), grip.vertices)))[:2])
        kind = "handle" if length > LONG * width else "knob"
        parts.append(Part(named(kind), kind, "", grip, parent=parts[0].name, made="cut"))
    return parts


def construct(asset: Asset, parts: list[ProposedPart], whole: Surface) -> tuple[Asset, list[str]]:
    """The asset with these parts, not yet checked, and their names. `whole` is the surface of its body."""
    mesh, parts = asset.body.mesh, parted(parts)
    skin = Skin(mesh, whole)
    leaves, linings = _taken(skin, parts), []
    is_fixed = np.zeros(len(mesh.faces) + 1, bool)
    is_fixed[skin.rest.triangles] = is_fixed[skin.rest.scraps[:, 0, 3].astype(int)] = True
    carcass_look = main_triangle(mesh)
    mouths = [mouth_of(part, whole) for part in parts]
    for leaf, mouth, room in zip(leaves, mouths, _rooms(mouths, whole, mesh.vertices), strict=True):
        part = leaf.proposed
        added, lined = Behind(part, [leaf.mesh, *leaf.grips], mouth, room, skin).furnish()
        lined += interiors.reveal(part, whole, is_fixed) if part.cut else []
        new = finished(added, part.frame, leaf.mesh, main_triangle(leaf.mesh))
        leaf.mesh = joined([leaf.mesh, with_play(new, part) if part.kind != "drawer" and added else new])
        linings.append(finished(lined, part.frame, mesh, carcass_look))
    taken = set(asset.by_name)
    families = [_parts_of(leaf, taken) for leaf in leaves]
    body = replace(asset.body, mesh=joined([skin.mesh_of(skin.rest), *linings]))
    return asset.with_parts([body, *(part for family in families for part in family)]), [
        family[0].name for family in families
    ]

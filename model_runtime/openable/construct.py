"""Takes the proposed parts out of the body, and builds what is missing behind each."""

from dataclasses import dataclass, replace

import numpy as np

from ..geometry.boxes import BOX_CORNERS, bounds, corners_of, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..model.asset import Asset, Part
from ..model.joint import Joint
from ..model.mesh import Mesh, joined
from ..model.names import unique_name
from ..model.placement import DRAWER_TRAVEL
from ..model.proposed import SAME_FACING, ProposedPart
from . import interiors
from .clearance import PLAY, parted, passage, with_play
from .finish import finished, is_glass, main_triangle
from .grips import LONG
from .skin import Prism, Skin

TRIM = 0.025  # metres: what lies this close before a front's face goes with it, as a lip or a hinge does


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
            plate.append(skin.cut(Prism(part.frame, part.outline, part.back + PLAY / 2, part.face + TRIM)))
        meshes = [skin.mesh_of(*plate), *(skin.mesh_of(grip) for grip in own if len(grip.triangles))]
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


def _furnish(leaf: _Leaf, room: Array, skin: Skin) -> tuple[list[Array], list[Array]]:
    """Clears the room behind a part. Returns the new polygons of the part, and those of the body."""
    part = leaf.proposed
    own = Surface(transform(np.linalg.inv(part.frame), leaf.mesh.triangles))
    around = Prism(
        part.frame,
        corners_of(room + np.array([[-1], [1]]) * 6 * interiors.WALL),
        room[0, 2] - interiors.SKIN_DEEP,
        part.face,
    )
    carcass = Surface(np.concatenate([skin.near(around), np.zeros((1, 3, 3))]))
    furnished, is_drawer = interiors.is_furnished(room, carcass), part.kind == "drawer"
    room = interiors.within_walls(room, carcass) if furnished else room
    has_box = is_drawer and interiors.holds_things(own, part.box[:, :2], part.back)
    glazed = leaf.mesh.material_indices is not None and any(
        is_glass(leaf.mesh.materials[slot]) for slot in np.unique(leaf.mesh.material_indices)
    )
    added, lined = [] if has_box else interiors.back_of(part, own, glazed), []
    if (needed := passage(leaf.mesh, part)) and (part.cut or not furnished):
        skin.cut(needed)
    if has_box:
        assert needed
        room = np.column_stack([bounds(needed.outline), [needed.back, part.back]])
    opening = interiors.opening_of(part, room)
    if not furnished or (is_drawer and not has_box):
        skin.cut(Prism(part.frame, opening, room[0, 2], part.back + PLAY))
    elif not has_box and interiors.is_blocked(room, carcass, part.back + PLAY):
        skin.cut(Prism(part.frame, opening, part.back - interiors.SKIN_DEEP, part.back + PLAY))
    if not furnished and (has_box or not needed):
        lined = interiors.lining(part, opening, room[0, 2])
    elif not furnished and needed:
        lined = (
            interiors.lining(part, opening, room[0, 2])
            if (bounds(needed.outline)[0] > room[0, :2]).all() and (bounds(needed.outline)[1] < room[1, :2]).all()
            else []
        )
    if not furnished and part.kind in ("door", "sliding door") and part.side != "bottom" and len(opening) == 4:
        lined += interiors.shelves(room, min(part.back, own.bounds[0, 2]))
    if is_drawer and not has_box:
        added += interiors.drawer_box(room, part.back + interiors.HAIR)
    return added, lined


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
    skin = Skin(mesh, whole.boxes)
    leaves, linings = _taken(skin, parts), []
    is_fixed = np.zeros(len(mesh.faces) + 1, bool)
    is_fixed[skin.rest.triangles] = is_fixed[skin.rest.scraps[:, 0, 3].astype(int)] = True
    carcass_look = main_triangle(mesh)
    for leaf, room in zip(leaves, _rooms(parts, whole, mesh.vertices), strict=True):
        part = leaf.proposed
        added, lined = _furnish(leaf, room, skin)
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

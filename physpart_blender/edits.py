"""What the artist has changed in a mesh since PhysPart made it."""

import json
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import Attribute, Mesh, Object
from mathutils import Matrix

from ..model_runtime.errors import PartError
from ..model_runtime.geometry.transforms import Array, transform
from . import recipe, rig
from .meshes import values_of, vertices_and_corners

KEY = "physpart_made"
MATERIALS, SHARP = "material_index", "sharp_edge"
ROUNDING = 2e-6  # of a coordinate's size: what single precision loses in a transform or two
NOTICEABLE = 1e-4  # of the whole: a smaller difference in a UV map or a place is not an edit
FIELDS = {"FLOAT_VECTOR": "vector", "FLOAT2": "vector", "FLOAT_COLOR": "color", "BYTE_COLOR": "color"}
# Not the artist's: the shape itself, and normals, which only suit the shape that they were made for.
SHAPE = ("position", "custom_normal", MATERIALS)


class EditsError(PartError):
    """Going on would lose the artist's work."""


def refuse_loss(objects: Iterable[Object]) -> None:
    if names := sorted(obj.name for obj in objects):
        raise EditsError(f"Your changes to {', '.join(names)} would be lost.")


def attributes(mesh: Mesh) -> dict[str, Attribute]:
    """UV maps, colours and the like. Blender's own, whose names start with a dot, are left out, but for seams."""
    own = (one for one in mesh.attributes if one.name == ".uv_seam" or not one.name.startswith("."))
    return {one.name: one for one in own if one.name not in SHAPE and one.data_type != "STRING"}


def field_of(attribute: Attribute) -> str:
    return FIELDS.get(attribute.data_type, "value")


def values(attribute: Attribute) -> Array:
    field = attribute.data[0].bl_rna.properties[field_of(attribute)] if len(attribute.data) else None
    dtype = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool}[field.type if field else "FLOAT"]
    return values_of(attribute.data, field_of(attribute), dtype, max(field.array_length, 1) if field else 1)


def points(mesh: Mesh) -> Array:
    return vertices_and_corners(mesh)[0].astype(float) if mesh.polygons else values_of(mesh.vertices, "co", float, 3)


def topology(mesh: Mesh) -> list[int]:
    return [len(mesh.vertices), len(mesh.edges), zlib.crc32(vertices_and_corners(mesh)[1].data) if mesh.polygons else 0]


def _checksums(obj: Object) -> dict[str, Any]:
    slots = [(slot.link, slot.name) for slot in obj.material_slots]
    indices = obj.data.attributes.get(MATERIALS)
    faces = zlib.crc32((values(indices) if indices else np.zeros(len(obj.data.polygons), np.int32)).data)
    layers = {name: zlib.crc32(values(one).data) for name, one in attributes(obj.data).items()}
    return layers | {MATERIALS: f"{slots}{faces}"}


def _to_own(obj: Object) -> Array:
    """To the frame that the mesh was made in, which a body leaves when its transform is applied."""
    frame = rig.own_frame(obj)
    return np.eye(4) if frame == obj else np.array(frame.matrix_world.inverted_safe() @ obj.matrix_world)


def _signature(obj: Object) -> Array:
    """A few sums that any moved vertex changes. Unlike a checksum, they can be compared after Apply Transform."""
    corners = transform(_to_own(obj), points(obj.data))
    phases = np.arange(len(corners), dtype=float) ** 2
    return np.vstack([np.cos(phases) @ corners, np.sin(phases) @ corners, corners.min(axis=0), corners.max(axis=0)])


def _place(obj: Object) -> Array:
    """In the frame of what carries it."""
    carrier = obj.parent.parent if rig.is_part(obj) else None
    return np.linalg.pinv(rig.closed_matrix(carrier)) @ rig.closed_matrix(obj) if carrier else np.eye(4)


def record(obj: Object) -> None:
    """Notes how the object is as made."""
    shape = {"topology": topology(obj.data), "signature": _signature(obj).tolist(), "place": _place(obj).tolist()}
    obj[KEY] = json.dumps(shape | {"layers": _checksums(obj)})


def _looks_untouched(obj: Object) -> bool:
    """For 0.2.0, which kept no record. Its meshes were closed, with UVs that were two of each corner's coordinates."""
    mesh = obj.data
    sides = np.bincount(values_of(mesh.loops, "edge_index", np.int32), minlength=len(mesh.edges))
    if not mesh.uv_layers or (sides == 0).any() or (sides % 2).any():
        return False
    axes = np.array(json.loads(obj[recipe.KEY])["box"])[:3, :3] if recipe.KEY in obj else np.eye(3)
    axes, to_own = axes / np.linalg.norm(axes, axis=0), _to_own(obj)
    corners = np.abs(transform(to_own, points(mesh)) @ axes)[values_of(mesh.loops, "vertex_index", np.int32)]
    facing = np.abs(values_of(mesh.polygon_normals, "vector", np.float32, 3) @ np.linalg.pinv(to_own[:3, :3]) @ axes)
    dropped = np.repeat(facing.argmax(axis=1), values_of(mesh.polygons, "loop_total", np.int32))
    uv = np.abs(values_of(mesh.uv_layers[0].uv, "vector", np.float32, 2))
    projected = corners.sum(axis=1) - corners[np.arange(len(corners)), dropped]
    density = np.median(uv.sum(axis=1)[projected > 0] / projected[projected > 0])
    return bool(np.abs(uv[:, :, None] - density * corners[:, None]).min(axis=2).max() < NOTICEABLE * uv.max())


def is_reshaped(obj: Object) -> bool:
    """Whether vertices have been moved, added or removed, or a part moved off its joint. A new mesh loses that."""
    if obj.type != "MESH" or not obj.data.polygons:
        return True
    if KEY not in obj:
        return not _looks_untouched(obj)
    if rig.is_part(obj) and obj.matrix_basis != Matrix():
        return True
    made = json.loads(obj[KEY])
    noise = ROUNDING * np.abs(points(obj.data)).max() * np.sqrt(len(obj.data.vertices))
    return made["topology"] != topology(obj.data) or np.abs(_signature(obj) - made["signature"]).max() > noise


def is_moved(obj: Object) -> bool:
    """Whether it has been moved, turned or scaled on what carries it."""
    place = _place(obj)
    return KEY in obj and not np.allclose(place, json.loads(obj[KEY])["place"], atol=NOTICEABLE * np.abs(place).max())


def changed_layers(obj: Object) -> set[str]:
    """The attributes that the artist added or changed, and MATERIALS if those were. In doubt, they were."""
    now = _checksums(obj)
    if KEY not in obj:
        return set(now) - {SHARP} - ({obj.data.uv_layers[0].name} if not is_reshaped(obj) else set())
    made = json.loads(obj[KEY])
    changed = {name for name, checksum in now.items() if made["layers"].get(name) != checksum}
    return changed if made["topology"] == topology(obj.data) else changed - {SHARP}


def has_work(obj: Object) -> bool:
    """Whether deleting the object would lose anything that the artist did."""
    if is_reshaped(obj) or obj.modifiers or obj.vertex_groups or obj.data.shape_keys:
        return True
    keyed = obj.animation_data and (obj.animation_data.action or obj.animation_data.nla_tracks)
    noted = any(key != rig.OPEN and not key.startswith("physpart") for key in set(obj.keys()) - {"cycles"})
    stock = KEY not in obj and all(slot.name.startswith("PhysPart") for slot in obj.material_slots)
    return bool(keyed or noted or changed_layers(obj) - ({MATERIALS} if stock else set()))

"""Writes FBX: a node for each part at its joint, with its looks and its actions, in metres with Y up.

No library that writes FBX has wheels for every system, and Blender's exporter would serve only the sidebar.
"""

from collections import Counter
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ..geometry.transforms import Array
from ..model.asset import Asset, Part
from ..model.joint import Joint
from ..model.material import Material
from ..model.mesh import Mesh
from .actions import FRAME_RATE, Action, actions_of
from .fbx_records import CREATION_TIME, FILE_ID, VERSION, Record
from .mesh_files import Y_UP
from .pictures import WHITE, Pictures
from .surfaces import dressed, material_names, shared

TICKS_PER_SECOND = 46_186_158_000
FRAMES_24, LINEAR = 11, 4  # FBX's numbers for a frame rate and for a key's interpolation
ROOT = np.int64(0)
AXES = {"UpAxis": 1, "UpAxisSign": 1, "FrontAxis": 2, "FrontAxisSign": 1, "CoordAxis": 0, "CoordAxisSign": 1}
# FBX knows only Phong's terms. Roughness and metallic go where Blender puts them, and looks for them.
SLOTS = {
    "colour": "DiffuseColor",
    "emission": "EmissiveColor",
    "normal": "NormalMap",
    "roughness": "ShininessExponent",
    "alpha": "TransparencyFactor",
    "metallic": "ReflectionFactor",
}
PLACE, TURN, COMPONENTS = "Lcl Translation", "Lcl Rotation", ("d|X", "d|Y", "d|Z")
# Of the properties that cannot be animated, by their name or else by their value's type.
TYPES: dict[object, tuple[str, str]] = {
    **dict.fromkeys(("TimeMode", "InheritType"), ("enum", "")),
    **dict.fromkeys(("UnitScaleFactor", "CustomFrameRate"), ("double", "Number")),
    **dict.fromkeys(("Path", "RelPath"), ("KString", "XRefUrl")),
    int: ("int", "Integer"),
    np.int64: ("KTime", "Time"),
    str: ("KString", ""),
}
ALONG_AXIS = 1 - 1e-10  # a hinge's cosine with an axis, above which it is that axis


def _describe(record: Record, properties: dict[str, Any]) -> None:
    """A tuple is a colour, an array a node's place or turn, and a float a number that can be animated."""
    table = record.add("Properties70")
    for name, value in properties.items():
        if types := TYPES.get(name) or TYPES.get(type(value)):
            table.add("P", name, *types, "", value)
        else:
            kind = {tuple: "Color", np.ndarray: name}.get(type(value), "Number")
            table.add("P", name, kind, "", "A+" if kind == name else "A", *np.ravel(value).astype(float).tolist())


def _turning(joint: Joint) -> tuple[Array, Array]:
    """The Euler angles of its node when closed, and how they change as it opens.

    Only one of them ever changes, so that no engine has to blend across a gimbal lock. A hinge along none of the axes
    therefore gets a node whose X lies along it.
    """
    x, y, z = axis = joint.axis
    if joint.type != "hinge" or abs(axis).max() > ALONG_AXIS:
        return np.zeros(3), axis.round()
    return np.array([0, -np.arcsin(z), np.arctan2(y, x)]), np.array([1.0, 0, 0])


class _Scene:
    def __init__(self, asset: Asset, pictures: Pictures) -> None:
        self.objects, self.connections, self.takes = Record("Objects"), Record("Connections"), Record("Takes")
        self._pictures, self._picture = pictures, cache(self._add_picture)
        self._meshes = {part.name: dressed(part.mesh) for part in asset.parts}
        self._names = material_names(one for mesh in self._meshes.values() for one in mesh.materials)
        self._material = cache(self._add_material)
        self._ids: dict[str | None, np.int64] = {None: ROOT}
        self._frames: dict[str | None, Array] = {None: np.eye(4)}
        self._channels: dict[str, tuple[str, Array, Array]] = {}  # what a joint changes, from what, and at what rate
        self.takes.add("Current", "")

    def _add(self, record: str, kind: str, name: str, subtype: str = "", **fields: Any) -> Record:
        number = np.int64(1000 + len(self.objects.children))
        return self.objects.add(record, number, f"{name}\0\1{kind}", subtype, **fields)

    def _connect(self, child: Record, parent: np.int64, *slot: str) -> None:
        self.connections.add("C", "OP" if slot else "OO", child.values[0], parent, *slot)

    def _add_picture(self, file: str) -> Record:
        """Inside the FBX as well as beside it, since Unity by default looks only beside it."""
        video = self._add("Video", "Video", PurePosixPath(file).stem, "Clip", Type="Clip")
        _describe(video, {"Path": file, "RelPath": file})
        content = (self._pictures.folder / file).read_bytes()
        video.extend(UseMipMap=0, Filename=file, RelativeFilename=file, Content=content)
        return video

    def _texture(self, file: str, uv_map: str) -> Record:
        video = self._picture(file)
        texture = self._add("Texture", "Texture", PurePosixPath(file).stem, Type="TextureVideoClip", Version=202)
        texture.extend(TextureName=texture.values[1])
        _describe(texture, {"UVSet": uv_map or "default"})
        texture.extend(Media=video.values[1], FileName=file, RelativeFilename=file)
        self._connect(video, texture.values[0])
        return texture

    def _add_material(self, material: Material) -> Record:
        record = self._add("Material", "Material", self._names[material], Version=102, ShadingModel="Phong")
        alpha, shininess = material.colour[3], (10 * (1 - material.roughness)) ** 2
        _describe(
            record,
            {
                "DiffuseColor": WHITE if "colour" in material.textures else tuple(material.colour[:3]),
                "DiffuseFactor": 1.0,
                "EmissiveColor": WHITE if "emission" in material.textures else tuple(material.emission),
                "EmissiveFactor": 1.0,
                "TransparentColor": WHITE,
                "TransparencyFactor": 1.0 - alpha,
                "Opacity": float(alpha),
                "SpecularFactor": 0.25,
                "Shininess": float(shininess),
                "ShininessExponent": float(shininess),
                "ReflectionFactor": float(material.metallic),
            },
        )
        for role, picture in self._pictures.separate(material).items():
            self._connect(self._texture(*picture), record.values[0], SLOTS[role])
        return record

    def _geometry(self, name: str, mesh: Mesh) -> Record:
        corners = mesh.corners.astype(np.int32)
        corners[mesh.sizes.cumsum() - 1] ^= -1  # marks the last of each polygon
        shape = {"GeometryVersion": 124, "Vertices": mesh.vertices.astype(float), "PolygonVertexIndex": corners}
        record = self._add("Geometry", "Geometry", name, "Mesh", **shape)
        layers: dict[int, list[str]] = {}

        def element(kind: str, mapping: str, reference: str, number: int = 0, name: str = "", **arrays: Array) -> None:
            how = {"MappingInformationType": mapping, "ReferenceInformationType": reference}
            record.add(f"LayerElement{kind}", number, Version=101, Name=name, **how, **arrays)
            layers.setdefault(number, []).append(f"LayerElement{kind}")

        element("Normal", "ByPolygonVertex", "Direct", Normals=mesh.corner_normals.astype(float))
        element("Smoothing", "ByPolygon", "Direct", Smoothing=np.ones(len(mesh.sizes), np.int32))  # Unreal asks for it
        element("Material", "ByPolygon", "IndexToDirect", Materials=np.asarray(mesh.material_indices, np.int32))
        for number, (label, uv) in enumerate(mesh.uv_maps.items()):
            table, rows = shared(uv)
            arrays = {"UV": table.astype(float), "UVIndex": rows.astype(np.int32)}
            element("UV", "ByPolygonVertex", "IndexToDirect", number, label, **arrays)
        for number, kinds in layers.items():
            layer = record.add("Layer", number, Version=100)
            for kind in kinds:
                layer.add("LayerElement", Type=kind, TypedIndex=number)
        return record

    def add_part(self, part: Part) -> None:
        above, mesh = self._frames[part.parent], self._meshes[part.name]
        joint = part.joint.moved(np.linalg.inv(above))
        angles, rates = _turning(joint)
        own = np.eye(4)
        own[:3] = np.column_stack([Rotation.from_euler("xyz", angles).as_matrix(), joint.origin])
        self._frames[part.name] = frame = above @ own
        sliding, turning = (PLACE, joint.origin, joint.axis), (TURN, np.degrees(angles), np.degrees(rates))
        self._channels[part.name] = sliding if joint.type == "slide" else turning
        node = self._add("Model", "Model", part.name, "Mesh" if len(mesh.sizes) else "Null", Version=232)
        _describe(node, {"DefaultAttributeIndex": 0, "InheritType": 1, PLACE: joint.origin, TURN: np.degrees(angles)})
        self._ids[part.name] = node.values[0]
        self._connect(node, self._ids[part.parent])
        if len(mesh.sizes):
            self._connect(self._geometry(part.name, mesh.moved(np.linalg.inv(frame))), node.values[0])
        for material in mesh.materials:
            self._connect(self._material(material), node.values[0])

    def _curve(self, ticks: Array, values: Array) -> Record:
        keys: dict[str, Any] = {"KeyVer": 4008, "KeyTime": ticks, "KeyValueFloat": values.astype(np.float32)}
        keys |= {"KeyAttrFlags": np.array([LINEAR], np.int32), "KeyAttrDataFloat": np.zeros(4, np.float32)}
        keys |= {"KeyAttrRefCount": np.array([len(ticks)], np.int32)}
        return self._add("AnimationCurve", "AnimCurve", "", Default=float(values[0]), **keys)

    def add_action(self, action: Action) -> None:
        ticks = (action.times * TICKS_PER_SECOND).round().astype(np.int64)
        stack, layer = (self._add(f"Animation{kind}", f"Anim{kind}", action.name) for kind in ("Stack", "Layer"))
        _describe(stack, {"LocalStop": ticks[-1], "ReferenceStop": ticks[-1]})
        self._connect(layer, stack.values[0])
        take = self.takes.add("Take", action.name, FileName=f"{action.name}.tak")
        for span in ("LocalTime", "ReferenceTime"):
            take.add(span, ticks[0], ticks[-1])
        for name, amounts in action.amounts.items():
            changes, closed, rates = self._channels[name]
            curves = self._add("AnimationCurveNode", "AnimCurveNode", changes.removeprefix("Lcl ")[0])
            _describe(curves, dict(zip(COMPONENTS, closed.tolist(), strict=True)))
            self._connect(curves, layer.values[0])
            self._connect(curves, self._ids[name], changes)
            for component, values in zip(COMPONENTS, (closed + np.outer(amounts, rates)).T, strict=True):
                self._connect(self._curve(ticks, values), curves.values[0], component)

    def as_file(self) -> bytes:
        file = Record()
        file.add("FBXHeaderExtension", FBXHeaderVersion=1003, FBXVersion=VERSION, EncryptionType=0, Creator="PhysPart")
        for name, value in {"FileId": FILE_ID, "CreationTime": CREATION_TIME, "Creator": "PhysPart"}.items():
            file.add(name, value)
        timing = {"TimeMode": FRAMES_24, "CustomFrameRate": float(FRAME_RATE)}
        _describe(file.add("GlobalSettings", Version=1000), AXES | {"UnitScaleFactor": 100.0} | timing)  # in cm
        file.add("Documents", Count=1).add("Document", np.int64(1), "Scene", "Scene", RootNode=ROOT)
        file.add("References")
        counts = Counter(["GlobalSettings", *(record.name for record in self.objects.children)])
        definitions = file.add("Definitions", Version=100, Count=counts.total())
        for name, count in counts.items():
            definitions.add("ObjectType", name, Count=count)
        file.children += self.objects, self.connections, self.takes
        return file.as_file()


def write_fbx(asset: Asset, path: Path, pictures: Pictures) -> None:
    """`pictures` must write to the file's folder."""
    asset = asset.moved(Y_UP)
    scene = _Scene(asset, pictures)
    for part in asset.parts:
        scene.add_part(part)
    for action in actions_of(asset):
        scene.add_action(action)
    path.write_bytes(scene.as_file())

"""Writes meshes into a USD stage, with their polygons, normals and UV maps, and UsdPreviewSurface materials."""

from collections.abc import Container
from functools import cache
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Tf, Usd, UsdGeom, UsdShade, Vt

from ..geometry.boxes import bounds
from ..geometry.transforms import Array
from ..model.material import Material, TextureRole
from ..model.mesh import Mesh
from ..model.names import unique_name
from .pictures import Pictures
from .surfaces import dressed, shared, uv_number

Types = Sdf.ValueTypeNames
# What each picture feeds: an input of the shader, and the picture's output that it takes.
FEEDS: dict[TextureRole, dict[str, str]] = {
    "colour": {"diffuseColor": "rgb"},
    "emission": {"emissiveColor": "rgb"},
    "metallic_roughness": {"roughness": "g", "metallic": "b"},
    "normal": {"normal": "rgb"},
    "occlusion": {"occlusion": "r"},
}
INPUT_TYPES = {"diffuseColor": Types.Color3f, "emissiveColor": Types.Color3f, "normal": Types.Normal3f}


def prim_name(name: str, taken: Container[str] = ()) -> str:
    """In the ASCII letters, digits and underscores that every version of USD allows."""
    return unique_name(Tf.MakeValidIdentifier(f"_{name}" if name[:1].isdigit() else name), taken, "_")


def add_child(parent: Usd.Prim, schema: Any, name: str) -> Any:
    """A new prim of that schema. If its name had to change, it is still displayed as it was given."""
    own = prim_name(name, parent.GetAllChildrenNames())
    made = schema.Define(parent.GetStage(), parent.GetPath().AppendChild(own))
    if own != name:
        made.GetPrim().SetMetadata("displayName", name)
    return made


def label(prim: Usd.Prim, taxonomy: str, word: str) -> None:
    """For the segmentation pictures that a simulator renders."""
    prim.AddAppliedSchema(f"SemanticsLabelsAPI:{taxonomy}")
    prim.CreateAttribute(f"semantics:labels:{taxonomy}", Types.TokenArray, custom=False).Set([word])


def _vectors(rows: Array) -> Any:
    return (Vt.Vec3fArray if rows.shape[1] == 3 else Vt.Vec2fArray).FromNumpy(rows.astype(np.float32))


def _integers(values: Array) -> Any:
    return Vt.IntArray.FromNumpy(values.astype(np.int32).ravel())


def add_polygons(parent: Usd.Prim, name: str, mesh: Mesh) -> UsdGeom.Mesh:
    shape = add_child(parent, UsdGeom.Mesh, name)
    shape.CreatePointsAttr(_vectors(mesh.vertices))
    shape.CreateFaceVertexCountsAttr(_integers(mesh.sizes))
    shape.CreateFaceVertexIndicesAttr(_integers(mesh.corners))
    shape.CreateNormalsAttr(_vectors(mesh.corner_normals))
    shape.SetNormalsInterpolation(UsdGeom.Tokens.faceVarying)
    shape.CreateExtentAttr(_vectors(bounds(mesh.vertices)))
    shape.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    return shape


def _uv_name(number: int) -> str:
    return f"st{number or ''}"


def _shader(material: UsdShade.Material, name: str, kind: str, **inputs: tuple[Any, Any]) -> UsdShade.Shader:
    shader = add_child(material.GetPrim(), UsdShade.Shader, name)
    shader.CreateIdAttr(kind)
    for key, (type_name, value) in inputs.items():
        shader.CreateInput(key, type_name).Set(value)
    return shader


class Looks:
    """Makes each material once, under `scope`."""

    def __init__(self, scope: Usd.Prim, pictures: Pictures) -> None:
        self._scope, self._pictures, self._material = scope, pictures, cache(self._add_material)

    def _add_picture(
        self, made: UsdShade.Material, material: Material, role: TextureRole, uv: int, name: str
    ) -> UsdShade.Shader:
        factors = {
            "colour": material.colour,
            "emission": (*material.emission, 1),
            "metallic_roughness": (1, material.roughness, material.metallic, 1),
            "normal": (2, 2, 2, 1),
        }
        picture = _shader(
            made,
            name,
            "UsdUVTexture",
            file=(Types.Asset, f"./{self._pictures.file(material.textures[role])}"),
            sourceColorSpace=(Types.Token, "sRGB" if name in ("colour", "emission") else "raw"),
            wrapS=(Types.Token, "repeat"),
            wrapT=(Types.Token, "repeat"),
            scale=(Types.Float4, Gf.Vec4f(*factors.get(role, (1, 1, 1, 1)))),
            bias=(Types.Float4, Gf.Vec4f(-1, -1, -1, 0) if role == "normal" else Gf.Vec4f(0)),
        )
        reader = _shader(made, f"{name}_uv", "UsdPrimvarReader_float2", varname=(Types.String, _uv_name(uv)))
        picture.CreateInput("st", Types.Float2).ConnectToSource(reader.CreateOutput("result", Types.Float2))
        return picture

    def _add_material(self, material: Material, uv_numbers: tuple[int, ...]) -> UsdShade.Material:
        made = add_child(self._scope, UsdShade.Material, material.name)
        label(made.GetPrim(), "material", material.name or "unknown")
        surface = _shader(
            made,
            "surface",
            "UsdPreviewSurface",
            diffuseColor=(Types.Color3f, Gf.Vec3f(*material.colour[:3])),
            emissiveColor=(Types.Color3f, Gf.Vec3f(*material.emission)),
            metallic=(Types.Float, material.metallic),
            roughness=(Types.Float, material.roughness),
            opacity=(Types.Float, material.colour[3]),
            opacityThreshold=(Types.Float, material.alpha_cutoff or 0.0),
        )
        made.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", Types.Token))
        for role, uv in zip(material.textures, uv_numbers, strict=True):
            pictures = {str(role): FEEDS[role]}
            if role == "colour" and material.alpha_cutoff is not None:
                pictures["alpha"] = {"opacity": "a"}  # on its own, since SimReady wants opacity read as raw
            for picture_name, feeds in pictures.items():
                picture = self._add_picture(made, material, role, uv, picture_name)
                for name, channel in feeds.items():
                    output = picture.CreateOutput(channel, Types.Float3 if channel == "rgb" else Types.Float)
                    surface.CreateInput(name, INPUT_TYPES.get(name, Types.Float)).ConnectToSource(output)
        return made

    def add_mesh(self, parent: Usd.Prim, name: str, mesh: Mesh) -> None:
        mesh = dressed(mesh)
        shape = add_polygons(parent, name, mesh)
        shape.CreateDoubleSidedAttr(True)
        for number, uv in enumerate(mesh.uv_maps.values()):
            primvar = UsdGeom.PrimvarsAPI(shape).CreatePrimvar(_uv_name(number), Types.TexCoord2fArray, "faceVarying")
            table, rows = shared(uv)
            primvar.Set(_vectors(table))
            primvar.SetIndices(_integers(rows))
        binding = UsdShade.MaterialBindingAPI.Apply(shape.GetPrim())
        materials = [
            self._material(material, tuple(uv_number(mesh, texture) for texture in material.textures.values()))
            for material in filter(None, mesh.materials)
        ]
        binding.Bind(materials[0])
        for number, material in enumerate(materials if len(materials) > 1 else ()):
            polygons = _integers(np.flatnonzero(mesh.material_indices == number))
            subset = binding.CreateMaterialBindSubset(material.GetPrim().GetName(), polygons)
            UsdShade.MaterialBindingAPI.Apply(subset.GetPrim()).Bind(material)
            binding.SetMaterialBindSubsetsFamilyType(UsdGeom.Tokens.partition)

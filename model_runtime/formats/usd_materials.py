"""Reads a USD material: its UsdPreviewSurface or, failing that, Omniverse's OmniPBR."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from pxr import Ar, Sdf, UsdShade

from ..geometry.transforms import Array
from ..model.material import Material, Texture, TextureRole
from .pictures import METALLIC, ROUGHNESS, WHITE, metallic_roughness
from .sources import Sources

ROLES: dict[str, TextureRole] = {
    "diffuseColor": "colour",
    "emissiveColor": "emission",
    "normal": "normal",
    "occlusion": "occlusion",
}
GREYS = {"roughness": ROUGHNESS, "metallic": METALLIC}
DEFAULTS = {"diffuseColor": (0.18,) * 3, "emissiveColor": (0.0,) * 3, "roughness": 0.5, "metallic": 0.0, "opacity": 1.0}
# OmniPBR's names for a constant and for a picture, by UsdPreviewSurface's.
OMNI_PBR = {
    "diffuseColor": ("diffuse_color_constant", "diffuse_texture"),
    "roughness": ("reflection_roughness_constant", "reflectionroughness_texture"),
    "metallic": ("metallic_constant", "metallic_texture"),
    "normal": ("", "normalmap_texture"),
}


@dataclass(frozen=True)
class Feed:
    """What one input of a shader gets."""

    value: Any  # a constant, or what the picture is multiplied by
    texture: Texture | None = None  # whose `uv_map` is a primvar's name
    channel: str = "R"
    placing: Array = field(default_factory=lambda: np.eye(3, 2))  # takes a row of u, v and 1 to the picture


def _producer(shader: UsdShade.Shader, name: str) -> Any:
    """The attribute that an input's value comes from, through any connections."""
    socket = shader.GetInput(name) if name else None
    return next(iter(socket.GetValueProducingAttributes() if socket else ()), None)


def _value(shader: UsdShade.Shader, name: str, default: Any) -> Any:
    value = (producer := _producer(shader, name)) and producer.Get()
    return default if value is None else value


def _upstream(shader: UsdShade.Shader, name: str, kind: str) -> UsdShade.Shader | None:
    source = (producer := _producer(shader, name)) and UsdShade.Shader(producer.GetPrim())
    return source if source and source != shader and (source.GetShaderId() or "").startswith(kind) else None


def _texture(shader: UsdShade.Shader, name: str, sources: Sources) -> Texture | None:
    file: Sdf.AssetPath = _value(shader, name, None)
    if not file or not file.path:
        return None
    package, inner = Ar.SplitPackageRelativePathOuter(file.resolvedPath)
    if inner:
        with ZipFile(package, metadata_encoding="utf-8") as archive:
            return sources.texture_of(Path(inner).name, archive.read(inner))
    layer = _producer(shader, name).GetPropertyStack()[0].layer
    return sources.texture(file.path, Path(layer.realPath).parent)


def _preview_feed(surface: UsdShade.Shader, name: str, sources: Sources) -> Feed:
    picture = _upstream(surface, name, "UsdUVTexture")
    if not picture or not (texture := _texture(picture, "file", sources)):
        return Feed(DEFAULTS.get(name) if picture else _value(surface, name, DEFAULTS.get(name)))
    placing, transform = np.eye(3, 2), _upstream(picture, "st", "UsdTransform2d")
    if transform:
        angle = np.radians(_value(transform, "rotation", 0))
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        scale, offset = _value(transform, "scale", (1, 1)), _value(transform, "translation", (0, 0))
        placing = np.vstack([np.diag(scale) @ turn, offset])
    reader = _upstream(transform or picture, "in" if transform else "st", "UsdPrimvarReader")
    texture = replace(texture, uv_map=str(_value(reader, "varname", "")) if reader else "")
    scale, channel = tuple(_value(picture, "scale", (1.0,) * 4)), _producer(surface, name).GetBaseName().upper()[0]
    return Feed(scale["RGBA".index(channel)] if name in GREYS else scale[:3], texture, channel, placing)


def _omni_feed(surface: UsdShade.Shader, name: str, sources: Sources) -> Feed:
    constant, file = OMNI_PBR.get(name, ("", ""))
    if texture := _texture(surface, file, sources):
        placing = np.vstack([np.diag(_value(surface, "texture_scale", (1, 1))), (0, 0)])
        return Feed(1.0 if name in GREYS else _value(surface, "diffuse_tint", WHITE), texture, placing=placing)
    return Feed(_value(surface, constant, DEFAULTS.get(name)))


def read_material(bound: UsdShade.Material, sources: Sources) -> tuple[Material, Array]:
    """The material, and what its first picture does to the UVs."""
    name = bound.GetPrim().GetMetadata("displayName") or bound.GetPrim().GetName()
    surface, feed = bound.ComputeSurfaceSource()[0], _preview_feed
    if not surface or surface.GetShaderId() != "UsdPreviewSurface":
        surface, feed = bound.ComputeSurfaceSource("mdl")[0], _omni_feed
        if not surface or "OmniPBR" not in surface.GetSourceAssetSubIdentifier("mdl"):
            sources.note("Materials that are neither UsdPreviewSurface nor OmniPBR were made plain.")
            return Material(name), np.eye(3, 2)
    feeds = {key: feed(surface, key, sources) for key in (*ROLES, *GREYS)}
    textures = {role: texture for key, role in ROLES.items() if (texture := feeds[key].texture)}
    if greys := {GREYS[key]: (texture, feeds[key].channel) for key in GREYS if (texture := feeds[key].texture)}:
        textures["metallic_roughness"] = metallic_roughness(greys)
    red, green, blue = feeds["diffuseColor"].value
    numbers = (red, green, blue, _value(surface, "opacity", 1.0)), feeds["metallic"].value, feeds["roughness"].value
    has_holes = "colour" in textures and _upstream(surface, "opacity", "UsdUVTexture")
    cutoff = _value(surface, "opacityThreshold", 0.0) if has_holes else None
    material = Material(name, *numbers, textures, emission=tuple(feeds["emissiveColor"].value), alpha_cutoff=cutoff)
    return material, next((one.placing for one in feeds.values() if one.texture), np.eye(3, 2))

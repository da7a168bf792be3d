"""Turns a material's pictures into what a format can hold. One that needs no change keeps its very bytes."""

import zlib
from dataclasses import replace
from functools import cache
from io import BytesIO
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from ..geometry.transforms import Array
from ..model.material import Material, Texture
from ..model.names import file_stem, unique_name

PORTABLE = {"PNG": "png", "JPEG": "jpg"}  # the kinds that every format takes, and their suffixes
ROUGHNESS, METALLIC = "G", "B"  # their channels in a metallic-roughness picture
LEVELS = np.linspace(0, 1, 256)
WHITE = (1.0, 1.0, 1.0)


def to_linear(srgb: Array) -> Array:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Array) -> Array:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * np.maximum(linear, 0) ** (1 / 2.4) - 0.055)


def _opened(texture: Texture) -> Image.Image:
    return Image.open(BytesIO(texture.data.tobytes()))


def _coloured(texture: Texture) -> Image.Image:
    """With eight bits of red, green and blue, and of alpha if it has any."""
    image = _opened(texture)
    if image.mode.startswith("I"):  # sixteen bits of grey, which Pillow would clip
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return image.convert("RGBA" if image.has_transparency_data else "RGB")


def _encoded(image: Image.Image, like: Texture, ending: str = "") -> Texture:
    file = BytesIO()
    image.save(file, "PNG", compress_type=zlib.Z_RLE)  # twice as quick as the default, and hardly larger
    return replace(like, name=f"{PurePosixPath(like.name).stem}{ending}.png", data=np.frombuffer(file.getvalue(), "u1"))


def kind_of(texture: Texture) -> str:
    """As Pillow names it: PNG, JPEG and so on."""
    return _opened(texture).format or ""


def as_png(texture: Texture) -> Texture:
    return texture if kind_of(texture) == "PNG" else _encoded(_coloured(texture), texture)


def portable(texture: Texture) -> Texture:
    """As PNG or JPEG."""
    return texture if kind_of(texture) in PORTABLE else as_png(texture)


def tinted(texture: Texture, colour: tuple[float, ...]) -> Texture:
    """Multiplied by a linear colour, for formats whose readers disagree on whether a colour tints a picture."""
    if np.allclose(colour[:3], WHITE):
        return texture
    image = _coloured(texture)
    table = np.vstack([to_srgb(np.outer(colour[:3], to_linear(LEVELS))), LEVELS])[: len(image.mode)]
    return _encoded(image.point((255 * table.clip(0, 1)).round().astype(int).ravel().tolist()), texture, "-tinted")


def grey(texture: Texture, channel: str, factor: float) -> Texture:
    """One channel, multiplied."""
    image = _coloured(texture).convert("RGBA").getchannel(channel)
    return _encoded(image.point((255 * LEVELS * factor).round().tolist()), texture, f"-{channel}")


def metallic_roughness(maps: dict[str, tuple[Texture, str]]) -> Texture:
    """One picture, from a texture and its channel for ROUGHNESS, for METALLIC, or for both."""
    first = next(iter(maps.values()))[0]
    if sum(texture.data is first.data and channel == wanted for wanted, (texture, channel) in maps.items()) == 2:
        return first
    white = Image.new("L", _opened(first).size, 255)
    greys = {key: _coloured(one).convert("RGBA").getchannel(channel) for key, (one, channel) in maps.items()}
    packed = Image.merge("RGB", [greys[key].resize(white.size) if key in greys else white for key in "RGB"])
    return _encoded(packed, first, "-metallic-roughness")


class Pictures:
    """Writes each picture once, into a subfolder, under a plain name of its own."""

    def __init__(self, folder: Path, subfolder: str) -> None:
        self.folder, self._subfolder = folder, PurePosixPath(subfolder)
        self._names: dict[bytes, PurePosixPath] = {}
        self.file, self.separate = cache(self._file), cache(self._separate)

    @property
    def written(self) -> list[str]:
        return [str(name) for name in self._names.values()]

    def _file(self, texture: Texture, tint: tuple[float, ...] = WHITE, only_png: bool = False) -> str:
        """The name of its file, from the folder."""
        texture = (as_png if only_png else portable)(tinted(texture, tint))
        data = texture.data.tobytes()
        if data not in self._names:
            stem = unique_name(file_stem(PurePosixPath(texture.name).stem), {one.stem for one in self._names.values()})
            self._names[data] = name = self._subfolder / f"{stem}.{PORTABLE[kind_of(texture)]}"
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(data)
        return str(self._names[data])

    def _separate(self, material: Material) -> dict[str, tuple[str, str]]:
        """For OBJ and FBX: a file and a UV map for each value that has a picture, with its factor multiplied in."""
        tints = {"colour": material.colour[:3], "emission": material.emission, "normal": WHITE}
        found: dict[str, tuple[Texture, tuple[float, ...]]] = {
            role: (texture, tints[role]) for role, texture in material.textures.items() if role in tints
        }
        if "colour" in found and material.alpha_cutoff is not None:
            found["alpha"] = found["colour"]
        if packed := material.textures.get("metallic_roughness"):
            found["roughness"] = grey(packed, ROUGHNESS, material.roughness), WHITE
            found["metallic"] = grey(packed, METALLIC, material.metallic), WHITE
        return {role: (self.file(texture, tint), texture.uv_map) for role, (texture, tint) in found.items()}

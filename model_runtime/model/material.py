"""How a surface looks, in the metallic-roughness terms that Blender, glTF and USD share."""

from dataclasses import dataclass, field
from typing import Literal

from ..geometry.transforms import Array

TextureRole = Literal["colour", "metallic_roughness", "normal", "occlusion", "emission"]


@dataclass(frozen=True, eq=False)
class Texture:
    name: str  # a file name, with its suffix
    data: Array  # the bytes of the picture's file, never decoded on the way
    uv_map: str = ""  # by default, the mesh's first
    placing: Array | None = None  # (3, 2), from a row of u, v and 1 to the picture, where a Blender material maps them


@dataclass(frozen=True, eq=False)
class Material:
    name: str
    colour: tuple[float, float, float, float] = (0.8, 0.8, 0.8, 1.0)  # linear, with alpha; it tints a colour texture
    metallic: float = 0.0
    roughness: float = 0.5
    textures: dict[TextureRole, Texture] = field(default_factory=dict)
    scene_id: int | None = None  # the session_uid of the Blender material that it describes
    emission: tuple[float, float, float] = (0.0, 0.0, 0.0)  # linear; it tints an emission texture
    alpha_cutoff: float | None = None  # if the colour texture's alpha counts: less is a hole, and with 0 it is blended

    @property
    def is_glass(self) -> bool:
        return self.colour[3] < 1


STOCK = "PhysPart "  # begins the names of PhysPart's own materials, which a file needs only once


def stock(name: str, red: float, green: float, blue: float, metallic: float = 0.0) -> Material:
    return Material(STOCK + name, (red, green, blue, 1.0), metallic)


METAL = stock("Metal", 0.6, 0.6, 0.62, metallic=1.0)
BIRCH = stock("Birch", 0.68, 0.55, 0.38)
GLASS = Material(STOCK + "Glass", (0.75, 0.88, 0.92, 0.35), roughness=0.02)

"""Woods, stones, metals, paints and glass by name, as materials that every export can carry."""

import io
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np
from PIL import Image, ImageColor

from ..geometry.transforms import Array
from ..model.material import GLASS, STOCK, Material, Texture
from .patterns import grain, speckles, veins

Kind = Literal["wood", "stone", "metal", "paint", "glass"]


def _table(entries: str) -> dict[str, str]:
    return {name.replace("_", " "): f"#{colour}" for name, colour in (entry.split(":") for entry in entries.split())}


WOODS = _table(
    "oak:bf9a68 white_oak:cdb08a red_oak:bf8e63 walnut:66452f black_walnut:513626 pine:dfbd88 teak:a26f3c "
    "cherry:a35c37 birch:e0c9a0 maple:e3c697 ash:d5bd97 beech:d3a878 rosewood:5c2c22 ebony:2a221e wenge:3d2e26 "
    "espresso:38271f bamboo:d6b576 cedar:b97a4e elm:b08858 acacia:96683e alder:c69668 hickory:c09a6c mango:aa7c4c "
    "spruce:e2c99c larch:cfa06a chestnut:8f603a driftwood:a09483 plywood:dcc39a butcher_block:c99c64 "
    "mahogany:6f3222 wood:b58a58 wooden:b58a58 timber:b58a58 hardwood:96683e"
)
STONES = _table("marble:eceae6 quartz:e9e6e0 granite:56565a stone:b5b0a6 concrete:a09f9b slate:484d52 terrazzo:d9d3c8")
METALS = _table(
    "stainless_steel:c9cacc stainless:c9cacc steel:bfc1c4 chrome:e0e2e4 nickel:d2cdc2 silver:dedfe0 aluminium:dcdee0 "
    "aluminum:dcdee0 brass:e2c178 gold:f5d280 golden:f5d280 copper:e8a585 rose_gold:ecbca8 bronze:9a7850 iron:505052 "
    "pewter:9a9c9c gunmetal:62666b metal:bfc1c4 metallic:bfc1c4 mirror:f2f4f4 mirrored:f2f4f4"
)
# As furniture is painted. Any other name of CSS has its own value.
PAINTS = _table(
    "white:efeeea off_white:e9e5da cream:ece0c4 ivory:f0ead6 beige:d6c7ab taupe:94867a greige:b8b0a2 sand:d3c19e "
    "grey:8d8f91 dove_grey:b4b2ae charcoal:3a3d40 anthracite:34383c graphite:45484b black:1c1c1e navy:1f2c4d "
    "blue:35609c sky_blue:9cc4e2 baby_blue:b5d3e7 powder_blue:b3cddb royal_blue:27449c cobalt:1f48a0 petrol:1f5260 "
    "duck_egg:b2cdc8 teal:22707a turquoise:45b5b5 aqua:7ccfcb mint:b0dcc4 sage:9caa8e olive:6d7042 green:42754a "
    "forest_green:25452f emerald:1c7050 lime:9cc440 yellow:ecc83c mustard:cda030 ochre:c4902e orange:e27a28 "
    "terracotta:b96546 rust:a04c2a coral:e8806c peach:f2c2a2 red:b32626 burgundy:661f2e maroon:62202a oxblood:54191c "
    "pink:e9b0bb blush:e6c4be purple:62407f lilac:bfa8d0 lavender:b8aed6 plum:63364f mauve:a5849a brown:66462e"
)
SHADES = {
    "dark": 0.55,
    "deep": 0.65,
    "smoked": 0.55,
    "antique": 0.75,
    "aged": 0.75,
    "light": 1.4,
    "pale": 1.55,
    "bleached": 1.5,
}
SHEENS = {"high gloss": 0.08, "gloss": 0.12, "glossy": 0.12, "lacquered": 0.15, "polished": 0.12, "shiny": 0.12}
SHEENS |= {"satin": 0.38, "brushed": 0.4, "matt": 0.7, "matte": 0.7, "frosted": 0.4}
ROUGHNESS: dict[Kind, float] = {"wood": 0.48, "stone": 0.25, "metal": 0.3, "paint": 0.42, "glass": 0.02}
SMOOTH = {"chrome": 0.08, "mirror": 0.02, "mirrored": 0.02, "iron": 0.5, "concrete": 0.7}
_CSS = [name for name in ImageColor.colormap if name not in ("linen", "snow", "tomato", "wheat", "gold", "silver")]


def _any(*tables: dict[str, str] | dict[str, float]) -> str:
    return "|".join(sorted((name for table in tables for name in table), key=len, reverse=True))


_SPACED = "|".join(re.sub("(?<=.)(?=blue|green|red|grey|pink|white|brown)", " ?", name) for name in _CSS)
COLOUR = rf"(?:#[0-9a-f]{{6}}|{_any(PAINTS)}|{_SPACED})(?![a-z])"
SUBSTANCE = rf"(?:{_any(WOODS, STONES, METALS).replace('mirror|', '')}|mirror(?= door| front)|glass)(?![a-z])"
QUALITY = rf"(?:{_any(SHADES, SHEENS)}|natural|solid|stained|painted|wrought|cast)"
_AFTER = rf"{_any(SHEENS)}|stained|painted|plastic|veneer"
FINISH = rf"(?:{QUALITY} )*(?:{SUBSTANCE}|{COLOUR})(?: (?:{SUBSTANCE}|{COLOUR}|{_AFTER}))*"


@dataclass(frozen=True)
class Finish:
    name: str
    kind: Kind
    colour: tuple[float, ...]  # sRGB, from 0 to 1
    roughness: float


def _rgb(colour: str) -> Array:
    return np.array(ImageColor.getrgb(PAINTS.get(colour) or colour.replace(" ", ""))[:3]) / 255


def finish_named(name: str) -> Finish:
    """Of words that match FINISH. A colour stains a wood or a stone, and paints a metal."""
    substance = re.search(rf"\b(?:{SUBSTANCE}|mirror)", name)
    word, rest = (substance[0], name.replace(substance[0], "")) if substance else ("", name)
    colour, sheen, shade = (re.search(rf"(?<!\w)(?:{words})", rest) for words in (COLOUR, _any(SHEENS), _any(SHADES)))
    tables: dict[Kind, dict[str, str]] = {
        "wood": WOODS,
        "stone": STONES,
        "metal": METALS,
        "glass": {"glass": "#e1f1f6"},
    }
    kind: Kind = next((kind for kind, table in tables.items() if word in table), "paint")
    rgb = _rgb(colour[0] if colour else tables[kind][word])
    if colour and (kind == "metal" or "painted" in name):
        kind = "paint"
    if shade and not (colour and shade[0] in colour[0]) and (factor := SHADES[shade[0]]) != 1:
        rgb = rgb * factor if factor < 1 else 1 - (1 - rgb) / (factor if kind == "wood" else factor**2)
    return Finish(name, kind, tuple(rgb), SHEENS[sheen[0]] if sheen else SMOOTH.get(word, ROUGHNESS[kind]))


def _picture(finish: Finish) -> Texture:
    """Its pattern, about its colour. A dark stone's marks are light."""
    pattern = grain() if finish.kind == "wood" else veins() if "marble" in finish.name else speckles()
    rgb = np.array(finish.colour)
    levels = np.linspace(-1, 1, 256)[:, None]
    if finish.kind == "wood":  # latewood is darker and redder
        shades = rgb * (1 + levels * np.array([0.3, 0.36, 0.44]))
    else:
        shades = rgb + levels * (0.45 if rgb.mean() > 0.4 else -0.35)
    picture, file = Image.fromarray(pattern).convert("P"), io.BytesIO()
    picture.putpalette((255 * shades.clip(0, 1)).astype(np.uint8).tobytes())
    picture.convert("RGB").save(file, "JPEG", quality=88)
    return Texture(re.sub(r"\W+", "_", finish.name).strip("_") + ".jpg", np.frombuffer(file.getvalue(), np.uint8))


@lru_cache(64)
def material_named(name: str) -> Material:
    finish = finish_named(name)
    rgb = np.array(finish.colour)
    red, green, blue = np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4).tolist()
    material = Material(STOCK + name.title(), (red, green, blue, 1.0), float(finish.kind == "metal"), finish.roughness)
    if finish.kind == "glass":
        return GLASS if name == "glass" else replace(material, colour=(red, green, blue, GLASS.colour[3]))
    if finish.kind in ("wood", "stone"):
        return replace(material, colour=(1.0, 1.0, 1.0, 1.0), textures={"colour": _picture(finish)})
    return material

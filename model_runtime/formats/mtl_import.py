"""Reads the materials of an OBJ file, in the terms that Blender's importer gives them."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..model.material import Material, Texture, TextureRole
from .sources import Sources, text_of

ROLES: dict[str, TextureRole] = {"map_kd": "colour", "map_bump": "normal", "norm": "normal", "map_ke": "emission"}
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?!\S)"
OPTION = re.compile(rf"\s*-(\w+)((?:\s+{NUMBER}){{1,3}}|\s+\S+)(?=\s)")
SHINIEST = 1000  # the specular exponent that Blender takes for a mirror


@dataclass(frozen=True)
class Surface:
    material: Material
    uv_scale: tuple[float, ...] = (1, 1)  # its colour texture's, which the UVs take over
    uv_offset: tuple[float, ...] = (0, 0)


def _numbers(words: str, *defaults: float) -> tuple[float, ...]:
    given = [float(word) for word in re.findall(NUMBER, words.partition("#")[0].replace(",", "."))]
    return (*given, *defaults[len(given) :])[: len(defaults)]


def _surface(name: str, body: str, folder: Path, sources: Sources) -> Surface:
    given = {key.lower(): words for key, words in re.findall(r"(?m)^[ \t]*(\w+)[ \t]+(.*\S)", body)}

    def number(key: str, default: float) -> float:
        return _numbers(given.get(key, ""), default)[0]

    def colour(key: str, default: float) -> tuple[float, float, float]:
        red, green, blue = np.clip(_numbers(given.get(key, ""), *[number(key, default)] * 3), 0, 1).tolist()
        return red, green, blue

    textures: dict[TextureRole, Texture] = {}
    placing: dict[str, str] = {}
    for key, words in given.items():
        options = {}
        while option := OPTION.match(words):
            options[option[1]], words = option[2], words[option.end() :]
        if key in ROLES and (texture := sources.texture(words.strip(), folder)):
            textures[ROLES[key]] = texture
            placing = options if key == "map_kd" else placing
        elif key not in ROLES and (key.startswith("map_") or key in ("bump", "disp")) and words != given.get("map_kd"):
            sources.note(f"The {key} textures of the materials were left out.")
    gloss = np.sqrt(np.clip(number("ns", SHINIEST / 4) / SHINIEST, 0, 1))
    alpha, metallic, roughness = np.clip([number("d", 1), number("pm", 0), number("pr", 1 - gloss)], 0, 1).tolist()
    base = (1.0, 1.0, 1.0) if "colour" in textures else colour("kd", 0.8)
    emission = (1.0, 1.0, 1.0) if "emission" in textures else colour("ke", 0)
    material = Material(name, (*base, alpha), metallic, roughness, textures, emission=emission)
    return Surface(material, _numbers(placing.get("s", ""), 1, 1), _numbers(placing.get("o", ""), 0, 0))


def read_surfaces(names: list[str], libraries: list[str], obj: Path, sources: Sources) -> list[Surface]:
    """The materials of those names. Like Blender, it also looks in the MTL file that is named as the OBJ is."""
    paths = []
    for line in libraries:
        # One line may name one file with spaces in its name, or several.
        whole = sources.find(line, obj.parent)
        own = [whole] if whole else [path for name in line.split() if (path := sources.find(name, obj.parent))]
        if not own:
            sources.note(f"The material library {line} was not found.")
        paths += own
    paths += [obj.with_suffix(".mtl")] if names and sources.exists(obj.with_suffix(".mtl")) else []
    bodies: dict[str, tuple[str, Path]] = {}
    for path in dict.fromkeys(paths):
        for entry in re.split(r"(?m)^[ \t]*newmtl[ \t]+", text_of(path.read_bytes()))[1:]:
            name, _, body = entry.partition("\n")
            bodies.setdefault(name.strip(), (body, path.parent))
    return [_surface(name, *bodies.get(name, ("", obj.parent)), sources) for name in names]

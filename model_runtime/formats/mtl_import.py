"""Reads the materials of an OBJ file, in the terms that Blender's importer gives them."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..model.material import Material, TextureRole
from .pictures import METALLIC, ROUGHNESS, metallic_roughness
from .sources import Sources, text_of

ROLES: dict[str, TextureRole] = {"map_kd": "colour", "map_bump": "normal", "norm": "normal", "map_ke": "emission"}
GREYS = {"map_pr": ROUGHNESS, "map_pm": METALLIC}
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

    files, options = {}, {}
    for key, words in given.items():
        while option := OPTION.match(words):
            options[key, option[1]], words = option[2], words[option.end() :]
        files[key] = words.strip()
    pictures = {key: one for key in files if key in ROLES | GREYS and (one := sources.texture(files[key], folder))}
    for key in (key for key in files if key not in ROLES | GREYS):
        if (key.startswith("map_") or key in ("bump", "disp")) and files[key] != files.get("map_kd"):
            sources.note(f"The {key} textures of the materials were left out.")
    textures = {ROLES[key]: texture for key, texture in pictures.items() if key in ROLES}
    if greys := {GREYS[key]: (texture, "R") for key, texture in pictures.items() if key in GREYS}:
        textures["metallic_roughness"] = metallic_roughness(greys)
    gloss = np.sqrt(np.clip(number("ns", SHINIEST / 4) / SHINIEST, 0, 1))
    alpha, metallic, roughness = np.clip([number("d", 1), number("pm", 0), number("pr", 1 - gloss)], 0, 1).tolist()
    base = (1.0, 1.0, 1.0) if "colour" in textures else colour("kd", 0.8)
    emission = (1.0, 1.0, 1.0) if "emission" in textures else colour("ke", 0)
    metallic, roughness = 1.0 if METALLIC in greys else metallic, 1.0 if ROUGHNESS in greys else roughness
    cutoff = 0.0 if "colour" in textures and files.get("map_d") == files["map_kd"] else None
    material = Material(name, (*base, alpha), metallic, roughness, textures, emission=emission, alpha_cutoff=cutoff)
    scale, offset = (options.get(("map_kd", option), "") if "colour" in textures else "" for option in "so")
    return Surface(material, _numbers(scale, 1, 1), _numbers(offset, 0, 0))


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

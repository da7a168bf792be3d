"""What a prompt or a picture should give, and where a finished object falls short of that."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from ...model_runtime.describe.editing import Earlier
from ...model_runtime.describe.features import features_of
from ...model_runtime.describe.finishes import RAIL
from ...model_runtime.describe.layout import Layout
from ...model_runtime.describe.palette import material_named
from ...model_runtime.describe.vocabulary import FRONTS, GRIPS, LABELS, NUMBERS
from ...model_runtime.geometry.transforms import Array
from ...model_runtime.geometry.triangles import normals_and_areas
from ...model_runtime.model.answers import Described
from ...model_runtime.model.asset import Asset, Part

Sides = dict[Literal["width", "depth", "height"], float]
JOINTS = {"drawer": ("slide",), "door": ("hinge",), "lid": ("hinge",), "cap": ("slide", "hinge")}
WITHIN = 0.01  # of a stated size
AXES = {"width": 0, "depth": 1, "height": 2}
RIGHT, FRONT, UP = np.array([[1.0, 0, 0], [0, -1, 0], [0, 0, 1]])


class Asked(BaseModel):
    """What is left out may be anything. Lengths are metres, and a finish is a word of its material's name."""

    model_config = ConfigDict(extra="forbid")
    prompt: str = ""
    image: str = ""
    category: str | None = None
    drawers: int | None = None
    doors: int | None = None
    lids: int | None = None
    caps: int | None = None
    size: Sides = {}
    under: Sides = {}
    over: Sides = {}
    grip: str = ""  # "none", "knob", "handle" or a handle's style
    style: str = ""
    opening: str = ""
    base: str = ""
    open: bool = False
    rail: bool = False
    worktop: bool = False
    finishes: dict[Literal["body", "fronts", "top", "legs", "grips"], str] = {}
    noted: str = ""  # a word that cannot be used


def category_of(asset: Asset) -> str:
    return LABELS[NUMBERS[asset.body.style]].category


def _opening(door: Part) -> str:
    if door.joint.type == "slide":
        return "sliding"
    if abs(door.joint.axis @ UP) > 0.9:
        return "hinged"
    return "lift-up" if door.joint.origin @ UP > door.vertices.mean(axis=0) @ UP else "drop-down"


def _finish(part: Part, towards: Array, share: float) -> str:
    """The commonest opaque material that faces a way, within that share of the part's extent from its end there."""
    (normals, areas), levels, mesh = normals_and_areas(part.triangles), part.triangles.mean(axis=1) @ towards, part.mesh
    shown = (normals @ towards > 0.7) & (levels >= levels.max() - share * np.ptp(levels))
    opaque = np.array([1e-3 if one and one.is_glass else 1 for one in mesh.materials])
    material = mesh.materials[(np.bincount(mesh.triangle_slots, areas * shown, len(opaque)) * opaque).argmax()]
    return material.name.lower() if material else ""


def _finishes(asset: Asset) -> dict[str, list[str]]:
    body, is_table = asset.body, category_of(asset) == "table"
    return {
        "body": [_finish(body, RIGHT, 0.5)],
        "top": [_finish(body, UP, 0.02)],
        "legs": [_finish(body, -UP, 0.01 if is_table else 0.02)],
        "fronts": [_finish(part, FRONT, 0.1) for part in asset.parts if part.kind in FRONTS],
        "grips": [_finish(part, FRONT, 1) for part in asset.parts if part.kind in GRIPS],
    }


def _parts_missed(asked: Asked, asset: Asset) -> Iterator[str]:
    made, grips = Counter(part.kind for part in asset.parts), [part for part in asset.parts if part.kind in GRIPS]
    yield from (f"{kind}s" for kind in JOINTS if getattr(asked, f"{kind}s") not in (None, made[kind]))
    doors, fronts = ([part for part in asset.parts if part.kind in kinds] for kinds in (("door",), FRONTS))
    if asked.opening and {*map(_opening, doors)} != {asked.opening}:
        yield "opening"
    if any(p.joint.type not in JOINTS[p.kind] for p in asset.parts if p.kind in JOINTS and not asked.opening):
        yield "joints"
    has_grips = {part.name for part in fronts} == {grip.parent for grip in grips if grip.parent != asset.body.name}
    is_named = bool(grips) and has_grips and all(asked.grip in (grip.kind, grip.style) for grip in grips)
    if asked.grip and not (not grips if asked.grip == "none" else is_named):
        yield "grip"
    styled = {part.style.replace("plain", "slab") for part in (doors if asked.style == "glazed" else fronts)}
    if asked.style and styled != {asked.style}:
        yield "style"


def missed(asked: Asked, described: Described) -> list[str]:
    """All is measured on the meshes and joints, but for the base, the worktop and open shelves: those the tree has."""
    asset, earlier = described.asset, Earlier.of(described.recipe, [])
    sides = np.ptp(np.concatenate([part.vertices for part in asset.parts if part.kind not in GRIPS]), axis=0)
    found, finishes = features_of(Layout(earlier.tree, earlier.overall, 0.0)), _finishes(asset)
    right = {side: abs(sides[AXES[side]] / length - 1) <= WITHIN for side, length in asked.size.items()}
    right |= {side: sides[AXES[side]] < length for side, length in asked.under.items()}
    right |= {side: sides[AXES[side]] > length for side, length in asked.over.items()}
    checks = {
        "check": not any(part.faults for part in asset.parts),
        "base": not asked.base or any(name.startswith(asked.base) for name in found["base"]),
        "open": not asked.open or "some" in found["open"],
        "worktop": not asked.worktop or "worktop" in found["top"],
        "rail": not asked.rail or material_named(RAIL) in asset.body.mesh.materials,
        "noted": asked.noted in " ".join(asset.notes).lower(),
    }
    for part, word in asked.finishes.items():
        checks[f"finish of {part}"] = bool(finishes[part]) and all(word in name for name in finishes[part])
    return [*_parts_missed(asked, asset), *(name for name, holds in (*right.items(), *checks.items()) if not holds)]

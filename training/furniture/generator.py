"""Whole objects with labelled parts and joints, as untidy as the models that people really make."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ...model_runtime.geometry.boxes import OUTWARD, bounds, size
from ...model_runtime.geometry.transforms import Array, transform
from ...model_runtime.geometry.triangles import bisect
from ...model_runtime.model.asset import Part
from ...model_runtime.model.mesh import Mesh
from ...model_runtime.model.placement import Placement
from . import appliances, casework
from .draft import Draft, Fitting, pick, random_look
from .families import span, surround
from .primitives import Block, box_triangles

# Builder, how common it is, and whether it is an appliance.
CATEGORIES: dict[str, tuple[Callable[[Draft], None], float, bool]] = {
    "cabinet": (casework.cabinet, 48, False),
    "wall unit": (casework.wall_unit, 9, False),
    "desk": (casework.desk, 12, False),
    "table": (casework.table, 8, False),
    "oven": (appliances.oven, 7, True),
    "microwave": (appliances.microwave, 5, True),
    "fridge": (appliances.fridge, 6, True),
    "washer": (appliances.washer, 3, True),
    "safe": (appliances.safe, 2, True),
}


@dataclass(frozen=True)
class Labelled:
    part: Part
    placement: Placement
    bare: bool = False  # a drawer that is only a front


@dataclass(frozen=True)
class Furniture:
    category: str
    body: Array  # triangles
    parts: list[Labelled]
    niches: list[Array]

    def without(self, *names: str) -> Array:
        """All triangles but those of the named parts and of what they carry."""
        kept = (entry.part for entry in self.parts if entry.part.name not in names and entry.part.parent not in names)
        return np.concatenate([self.body, *(part.triangles for part in kept)])


@dataclass(frozen=True)
class Wear:
    """How a modeller, an exporter or a scanner left the object."""

    bevel: float = 0.0
    bow: float = 0.0  # how far the middle of the front stands out
    slop: float = 0.0  # how far boards miss or overlap each other
    noise: float = 0.0
    doubled: bool = False  # every face twice, wound both ways
    flipped: bool = False


def _random_wear(draft: Draft) -> Wear:
    def sometimes(probability: float, low: float, high: float) -> float:
        return draft.rng.uniform(low, high) if draft.chance(probability) else 0.0

    amounts = sometimes(0.3, 0.001, 0.008), sometimes(0.05, 0.01, 0.06), sometimes(0.35, 0, 0.0012)
    return Wear(*amounts, sometimes(0.05, 0, 0.0006), draft.chance(0.05), draft.chance(0.3))


def _triangles(fitting: Fitting, bevel: float, moulding: float) -> Array:
    shape = fitting.shape[:1] if fitting.bare else fitting.shape
    if moulding and fitting.placement.pocket is not None:  # a drawer's front, framed like its doors
        front = fitting.placement.box
        panel = span(front, 2, high=front[1, 2] - min(moulding, size(front)[2] / 2))
        frame = surround(front, front - OUTWARD * min(0.05, size(front)[:2].min() / 4))
        shape = [*map(Block, (panel, *frame)), *shape[1:]]
    meshes = [
        box_triangles(solid.box[None], bevel) if isinstance(solid, Block) else solid.triangles() for solid in shape
    ]
    return transform(fitting.placement.shape_frame, np.concatenate(meshes))


def generate(rng: Generator, category: str | None = None, tidy: bool = False) -> Furniture:
    """One random object. `tidy` leaves out the modelling faults."""
    category = category or pick(rng, list(CATEGORIES), [odds for _, odds, _ in CATEGORIES.values()])
    build, _, is_appliance = CATEGORIES[category]
    draft = Draft(rng, random_look(rng, is_appliance))
    build(draft)
    wear = Wear() if tidy else _random_wear(draft)

    boards = np.array(draft.boards)
    boards = np.sort(boards + rng.normal(0, wear.slop, boards.shape), axis=1)
    body = np.concatenate([box_triangles(boards, wear.bevel * draft.chance(0.5)), *draft.meshes])
    (left, _, back), (right, _, _) = bounds(body)

    def bow_at(x: Array) -> Array:
        return wear.bow * (1 - ((2 * x - left - right) / (right - left)) ** 2)

    def worn(triangles: Array) -> Array:
        if wear.bow:
            triangles = bisect(triangles, lambda extent: extent[:, 0] > (right - left) / 6, weights=(1, 0, 0))
            triangles[..., 2] += bow_at(triangles[..., 0]) * np.clip(1.3 - 1.3 * triangles[..., 2] / back, 0, 1)
        if wear.noise:
            triangles = triangles + rng.normal(0, wear.noise, triangles.shape)
        if wear.flipped:
            triangles = np.where(rng.random((len(triangles), 1, 1)) < 0.5, triangles, triangles[:, ::-1])
        return np.concatenate([triangles, triangles[:, ::-1]]) if wear.doubled else triangles

    names = [f"{fitting.placement.kind.name}-{index}" for index, fitting in enumerate(draft.fittings)]
    parts, moulding = (
        [],
        rng.uniform(0.002, 0.008) if draft.look.door in ("shaker", "raised") and draft.chance(0.6) else 0,
    )
    for name, fitting in zip(names, draft.fittings, strict=True):
        placement = fitting.placement
        corners = worn(_triangles(fitting, wear.bevel, moulding)).reshape(-1, 3)
        if wear.bow:
            placement = placement.stretched(placement.box + np.array([0, 0, bow_at(placement.box[:, 0].mean())]))
        parent = None if fitting.parent is None else names[fitting.parent]
        faces = np.arange(len(corners)).reshape(-1, 3)
        part = Part(name, placement.kind.name, placement.style, Mesh.of_faces(corners, faces), placement.joint, parent)
        parts.append(Labelled(part, placement, fitting.bare))
    return Furniture(category, worn(body), parts, draft.niches)

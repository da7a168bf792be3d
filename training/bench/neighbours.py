"""How far a generated part takes after its neighbour: with its own close-up, with another object's, and as a field."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, islice

import numpy as np
from numpy.random import Generator

from ...model_runtime.analysis.furniture import Furniture
from ...model_runtime.complete.pipeline import complete_part
from ...model_runtime.complete.task import task_for
from ...model_runtime.errors import PartError
from ...model_runtime.geometry.boxes import OUTWARD, size
from ...model_runtime.geometry.solids import arrays_of
from ...model_runtime.geometry.surface import Surface
from ...model_runtime.geometry.transforms import Array, transform
from ...model_runtime.geometry.triangles import clip
from ...model_runtime.model.asset import Part
from ...model_runtime.model.kinds import DOOR, DRAWER, KINDS, Kind
from ...model_runtime.model.mesh import Mesh
from ...model_runtime.model.placement import TO_SCENE, Placement
from ...model_runtime.model.request import Mark, Request
from ...model_runtime.networks.batching import Batch
from ...model_runtime.networks.models import Models
from ...model_runtime.parts.kinds.drawer import FRAMED_HEIGHT
from ...model_runtime.parts.kinds.front import PANELLED_THICKNESS
from ...model_runtime.parts.meshing import swept
from ..curve_examples import JOINERY
from ..examples import click_on, placed
from ..furniture.designs import sketch_of
from ..furniture.draft import pick
from ..furniture.generator import built, without
from ..furniture.house_style import curves_for
from ..unseen import Case
from .distances import compare, normalised_cloud

ROWS = ("Its neighbour's close-up", "Another object's close-up", "The field networks")
COMPARED = ("drawer", "door", "handle", "knob")
SPOTS = (np.arange(96) + 0.5) / 96  # across a front, where its relief is compared


@dataclass(frozen=True)
class Shown(Models):
    """Keeps the close-ups that it is given, and reads the `first` of them or else the last."""

    given: list[Batch]
    first: bool

    def read_close_ups(self, batch: Batch) -> Batch:
        self.given.append(batch)
        return super().read_close_ups(self.given[0 if self.first else -1])


def _restyled(part: Part, style: str, seed: int) -> Part:
    """A front in that style, or a grip in its own, with the curves of the house that has that seed."""
    placement = placed(part)
    if not placement.kind.is_grip:
        fits = size(placement.box)[1] > FRAMED_HEIGHT and (placement.kind is DOOR or style in DRAWER.faces)
        placement = Placement(DOOR, style if fits else "slab", placement.box)
    vertices, faces = arrays_of(swept(curves_for(placement, seed), placement, "medium"))
    triangles = vertices[faces]
    if part.kind == "drawer":
        behind = np.column_stack([OUTWARD * np.full(2, np.inf), [-np.inf, placement.box[0, 2]]])
        triangles = np.concatenate([triangles, clip(part.triangles, behind)])
    return replace(part, style=placement.style, mesh=Mesh.of_triangles(triangles))


def _case(kind: Kind, rng: Generator) -> Case | None:
    """Furniture of one house style that lacks a part, and has another of its kind."""
    sketch = sketch_of(rng, rng.random() < 0.5, free=True)
    style = pick(rng, ("slab", *DRAWER.faces) if kind is DRAWER else JOINERY)
    is_joinery = sketch.look.door in JOINERY and sketch.look.thickness > PANELLED_THICKNESS
    if sum(node.label.role == kind.name for node in sketch.tree) < 2 or not (kind.is_grip or is_joinery):
        return None
    asset = built(sketch, tidy=True)
    parts = [_restyled(part, style, sketch.look.seed) if part.kind in KINDS else part for part in asset.parts[1:]]
    alike = [part for part in parts if part.kind == kind.name and (kind.is_grip or part.style == style)]
    if len(alike) < 2:
        return None
    missing = pick(rng, alike)
    mark = Mark(tuple(transform(TO_SCENE, click_on(missing, rng))), tuple(TO_SCENE[:3, 2]))
    return transform(TO_SCENE, without(replace(asset, parts=(asset.body, *parts)), missing.name)), mark, missing


def styled_cases(kind: Kind) -> Iterator[Case]:
    """Without end. The missing part is in the generator's frame."""
    return filter(None, (_case(kind, np.random.default_rng(seed)) for seed in count()))


def relief(triangles: Array) -> Array:
    """How far a front's surface lies behind its highest point, on a grid over it."""
    front = Surface(triangles)
    x, y = (front.bounds[0, :2] + SPOTS[:, None] * size(front.bounds)[:2]).T
    return np.minimum(front.bounds[1, 2] - front.heights(x[None], y[:, None], front.bounds[1, 2] + 1), 0.03)


def _measured(case: Case, models: Models) -> dict[str, float]:
    triangles, mark, truth = case
    task = task_for(Furniture(triangles), Request(placed(truth).kind.name, mark, match_siblings=False), models)
    try:
        part = complete_part(task, lambda stage: None).part.moved(np.linalg.inv(TO_SCENE))
    except PartError:  # a drawer in a solid block
        return {}
    if task.kind.is_grip:
        likeness = compare(normalised_cloud(part.triangles), normalised_cloud(truth.triangles))[1]
    else:
        likeness = 1000 * np.abs(relief(part.triangles) - relief(truth.triangles)).mean()
    style = "slab" if part.kind == "drawer" and part.style not in DRAWER.faces else part.style
    return {"style": float(style == truth.style), "likeness": likeness, "passed": float(not part.faults)}


def neighbour_scores(kind: Kind, cases: int, models: Models) -> dict[str, dict[str, float]]:
    """For each of ROWS, the means of what was measured. Each case is shown the close-up of the one before it."""
    networks = models.pose, models.autoencoder, models.denoiser, models.device
    found: dict[str, list[dict[str, float]]] = defaultdict(list)
    before: list[Batch] = []
    for case in islice(styled_cases(kind), cases + 1):
        own = Shown(*networks, [], False, curves=models.curves)
        swapped = Shown(*networks, before[-1:], True, curves=models.curves)
        for row, used in zip(ROWS, (own, swapped, Models(*networks)), strict=True):
            found[row] += filter(None, [_measured(case, used)] if before else [])
        if not before:  # the first case only lends its close-up
            _measured(case, own)
        before = own.given or before
    return {row: {key: float(np.mean([one[key] for one in found[row]])) for key in found[row][0]} for row in ROWS}


def neighbour_table(cases: int, models: Models) -> str:
    """In Markdown."""
    scores = {kind.name: neighbour_scores(kind, cases, models) for kind in KINDS.values() if kind.name in COMPARED}
    lines = [f"| {cases} of each | {' | '.join(name.title() for name in scores)} |", "|---" * (len(scores) + 1) + "|"]
    for row in ROWS:
        cells = ("{style:.0%}; {likeness:.2f}; {passed:.0%}".format(**of_kind[row]) for of_kind in scores.values())
        lines.append(f"| {row} | {' | '.join(cells)} |")
    key = "The neighbour's style; the relief's error in mm, or a grip's F-score; the exact check."
    return "\n".join([*lines, "", key])

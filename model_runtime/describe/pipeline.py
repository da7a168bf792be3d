"""Describe Object: read, grow, rank and build."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..analysis.furniture import Site
from ..errors import PartError
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..model.answers import Completion, Described
from ..model.asset import Asset, Part
from ..model.kinds import CLEARANCE, DOOR, KINDS, KNOB
from ..model.limits import LARGEST, SMALLEST
from ..model.placement import TO_SCENE, Placement
from ..model.request import Mark, Request, Wish
from ..networks.autoencoder import Autoencoder
from ..networks.models import WEIGHTS
from ..networks.shape_prior import ShapePrior
from ..networks.weights import load_weights
from .build import Builder
from .editing import Earlier, recipe_of
from .finishes import finished
from .grow import FREE, Given, Growth, grow
from .layout import Layout
from .ranking import BROKEN, flaws
from .reading import Reading, read
from .shapes import Shaper
from .transformer import ArticulationTransformer
from .tree import BOX, PLAN, SLOTS, length_step, overall_size

DRAWS, TREES, BUILDS = 6, 8, 2  # each draw grows some trees, and builds the best of them
FULL_SIZE = 1.7  # asked to be this many times larger or smaller than usual, an object is a scale model


@dataclass(frozen=True)
class ObjectModels:
    transformer: ArticulationTransformer
    prior: ShapePrior
    autoencoder: Autoencoder


@cache
def object_models(device: torch.device, folder: Path = WEIGHTS) -> ObjectModels:
    """Other weights for Complete Part do not apply here: the prior only speaks the latents of its own autoencoder."""
    return ObjectModels(
        load_weights(ArticulationTransformer(), folder / "articulation.safetensors").to(device),
        load_weights(ShapePrior(), folder / "shape_prior.safetensors").to(device),
        load_weights(Autoencoder(), folder / "autoencoder.safetensors").to(device),
    )


@dataclass(frozen=True)
class Candidate:
    growth: Growth
    layout: Layout
    scale: float  # scene metres for each of the object's

    @property
    def to_scene(self) -> Array:
        return TO_SCENE @ np.diag([*3 * [self.scale], 1])


def _sized(root: Growth, wanted: Array) -> tuple[Array, float]:
    """The sides that are asked for, at the size that the object is made at, and the scale that gives them."""
    label, given = root.tree[0].label, wanted > 0
    if not given.any():
        return wanted, 1 / label.enlarged
    if wanted.max() > LARGEST or wanted[given].min() < SMALLEST / 10:
        raise PartError(f"Each side of the size must be from {SMALLEST / 10:g} to {LARGEST:g} m. Check `units`.")
    if label.category == "bottle":
        if given[::2].all() and not np.isclose(wanted[0], wanted[2], rtol=0.01):
            raise PartError("A bottle is round. Give it the same width and depth, or only one of them.")
        wanted = np.array([wanted[::2].max(), wanted[1], wanted[::2].max()])
    ratio = float(np.exp(np.log(wanted[given] * label.enlarged / overall_size(root.tree)[given]).mean()))
    scale = (1.0 if 1 / FULL_SIZE < ratio < FULL_SIZE and label.enlarged == 1 else ratio) / label.enlarged
    return wanted / scale, scale


def candidates(
    reading: Reading,
    wish: Wish,
    network: ArticulationTransformer,
    rng: np.random.Generator,
    earlier: Earlier | None = None,
) -> Iterator[Candidate]:
    """The counts are drawn once, so that ranking and failed builds cannot favour easier ones."""

    def roots(values: Array, count: int = 1, variety: float = wish.variety) -> list[Growth]:
        return grow(network, reading.memory, Given(tuple(values), closed=True), count, variety, rng)

    values = np.full(SLOTS, FREE)
    leeway = 0 if wish.image else wish.variety  # a picture leaves neither the kind nor the counts open
    drawn = [root.tree[0] for root in roots(values, 4 * TREES if earlier else 1, leeway)]
    first = earlier.agreeing(drawn) if earlier else drawn[0]
    values[: PLAN.stop] = first.values[: PLAN.stop]
    for _ in range(DRAWS):
        if earlier:
            given, sides, scale = earlier.given(), earlier.overall, earlier.scale
            given = replace(given, values=(given.values[0], *first.values[PLAN], *given.values[3:]))
        else:
            (root,) = roots(values)
            sides, scale = _sized(root, np.array(wish.size)[[0, 2, 1]])
            fixed = values.copy()
            fixed[BOX][:3] = [length_step(side) if side else FREE for side in sides]
            given = Given(tuple(fixed))
        found = [
            Candidate(
                growth, Layout(growth.tree, np.where(sides > 0, sides, overall_size(growth.tree)), CLEARANCE), scale
            )
            for growth in grow(network, reading.memory, given, TREES, wish.variety, rng)
        ]
        ranked = sorted(((flaws(one.layout), number) for number, one in enumerate(found)))
        yield from (found[number] for flaw, number in ranked[:BUILDS] if flaw < BROKEN)


def _remake(part: Part, placement: Placement, to_scene: Array) -> Completion:
    site, box = Site(Surface(part.triangles), to_scene @ part.frame), placement.box
    low, high = transform(site.to_scene, box)
    on_surface = Mark(tuple(transform(site.to_scene, placement.joint.origin)), site.normal)
    hinge = placement.hinge if placement.kind is DOOR else None
    request = Request(
        placement.kind.name,
        on_surface if placement.kind.is_grip else site.mark_before(box),
        hinge=hinge,
        knob=("dial" if placement.turns else "pull") if placement.kind is KNOB else None,
        style=part.style,
        box=None if placement.kind.is_grip else (tuple(low), tuple(high)),
        match_siblings=False,
    )
    return Completion(part.moved(to_scene), request, site.scene_box(box), hinge, None)


def _described(candidate: Candidate, builder: Builder, reading: Reading) -> Described:
    layout, to_scene = candidate.layout, candidate.to_scene
    parts = {
        number: part if number in builder.kept else finished(part, layout) for number, part in builder.parts.items()
    }
    names = {number: part.name for number, part in parts.items()}
    fronts_and_grips = {
        n: p.placement for n, p in parts.items() if p.placement and p.kind in KINDS and n not in builder.kept
    }
    return Described(
        Asset(tuple(parts[number] for number in sorted(parts))).moved(to_scene),
        {names[n]: _remake(parts[n], placement, to_scene) for n, placement in fronts_and_grips.items()},
        recipe_of(layout.tree, layout.overall, candidate.scale, names),
        {name: reading.shares(layout.tree[number].attention) for number, name in names.items() if reading.words},
    )


def describe(
    wish: Wish,
    models: ObjectModels,
    recipe: dict[str, Any] | None = None,
    kept: list[Part] | None = None,
    progress: Callable[[str], None] = lambda stage: None,
) -> Described:
    """The first object that passes the check or, failing that, the one that came nearest.

    The `kept` parts of the object that has that `recipe` stay, under their names.
    """
    progress("Reading")
    reading, rng = read(wish, models.transformer), np.random.default_rng(wish.seed)
    earlier = Earlier.of(recipe, kept) if recipe and kept else None
    failures, refusal = [], "No layout was found for that."
    progress("Generating")
    for candidate in candidates(reading, wish, models.transformer, rng, earlier):
        sources = {given.source: number for number, given in enumerate(candidate.growth.given)}
        to_object = np.linalg.inv(candidate.to_scene)
        held = {sources[number]: part.moved(to_object) for number, part in earlier.kept.items()} if earlier else {}
        builder = Builder(candidate.layout, Shaper(models.prior, models.autoencoder, rng), held)
        try:
            builder.build()
        except PartError as error:
            refusal = str(error)
            continue
        if not any(part.faults for part in builder.parts.values()):
            return _described(candidate, builder, reading)
        failures.append((candidate, builder))
    if not failures:
        raise PartError(f"{refusal} Try another seed, fewer parts or a larger size.")
    return _described(*max(failures, key=lambda failure: len(failure[1].parts)), reading)

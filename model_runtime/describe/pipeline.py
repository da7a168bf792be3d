"""Describe Object: read, grow, rank, build and finish."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..analysis.furniture import Site
from ..errors import PartError
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..model.answers import Completion, Described
from ..model.asset import Asset, Part
from ..model.kinds import DOOR, KINDS, KNOB
from ..model.placement import Placement
from ..model.request import Mark, Request, Wish
from .build import Builder
from .candidates import Candidate, Search
from .editing import Earlier, recipe_of
from .finishes import Finisher, chosen_finishes, unfinished
from .models import ObjectModels
from .reading import read
from .shapes import Shaper
from .tree import length_step

FINELY_MADE = 8  # fronts: with more, each is small in the picture, and they and their grips get fewer faces


def _remake(part: Part, placement: Placement, to_scene: Array) -> Completion:
    site, box = Site(Surface(part.triangles), to_scene @ part.frame), placement.box
    low, high = transform(site.to_scene, box)
    on_surface = Mark(tuple(transform(site.to_scene, placement.joint.origin)), site.normal)
    hinge = placement.hinge if placement.kind is DOOR else None
    request = Request(
        placement.kind.name,
        on_surface if placement.kind.is_grip else site.mark_before(box),
        door=placement.door,
        hinge=hinge,
        knob=("dial" if placement.turns else "pull") if placement.kind is KNOB else None,
        style=part.style,
        box=None if placement.kind.is_grip else (tuple(low), tuple(high)),
        match_siblings=False,
    )
    return Completion(part.moved(to_scene), request, site.scene_box(box), hinge, None)


def _described(candidate: Candidate, builder: Builder, search: Search) -> Described:
    layout, to_scene, reading, brief = candidate.layout, candidate.to_scene, search.reading, search.reading.brief
    rng = np.random.default_rng([search.wish.seed, length_step(layout.overall[0])])
    finishes = chosen_finishes(brief.finishes, search.earlier.finishes if search.earlier else {}, layout, rng)
    finisher = Finisher(layout, finishes, builder.members, rng)
    parts = {n: part if n in builder.kept else finisher.finished(part) for n, part in builder.parts.items()}
    unused = ", ".join(
        f'"{words}"' for words in (*brief.unused, *unfinished({} if search.wish.image else brief.finishes, layout))
    )
    notes = (*candidate.notes, *builder.notes, *[f"Not used: {unused}."] * bool(unused))
    names = {number: part.name for number, part in parts.items()}
    fronts_and_grips = {
        n: p.placement for n, p in parts.items() if p.placement and p.kind in KINDS and n not in builder.kept
    }
    return Described(
        Asset(tuple(parts[number] for number in sorted(parts))).with_notes(*notes).moved(to_scene),
        {names[n]: _remake(parts[n], placement, to_scene) for n, placement in fronts_and_grips.items()},
        recipe_of(layout, candidate.scale, names, finishes),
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
    search, wants_pulls = (
        Search(reading, wish, models.transformer, rng, earlier),
        "door grip" not in reading.brief.features,
    )
    for candidate in search.candidates():
        sources = {given.source: number for number, given in enumerate(candidate.growth.given)}
        to_object = np.linalg.inv(candidate.to_scene)
        held = {sources[number]: part.moved(to_object) for number, part in earlier.kept.items()} if earlier else {}
        shaper = Shaper(models, rng, "low" if sum(candidate.layout.tree[0].fronts) > FINELY_MADE else "medium")
        builder = Builder(candidate.layout, shaper, held, wants_pulls)
        try:
            builder.build()
        except PartError as error:
            refusal = str(error)
            continue
        if not any(part.faults for part in builder.parts.values()):
            return _described(candidate, builder, search)
        failures.append((candidate, builder))
    if not failures:
        raise PartError(f"{refusal} Try another seed, fewer parts or a larger size.")
    return _described(*max(failures, key=lambda failure: len(failure[1].parts)), search)

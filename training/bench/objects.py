"""Describe Object's measures: counts from prompts and from pictures, and ArtFormer's table with its ablations."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image
from pydantic import BaseModel
from tqdm import tqdm

from ...model_runtime.describe.candidates import Search
from ...model_runtime.describe.encoders import Source, picture_encoder
from ...model_runtime.describe.models import ObjectModels, object_models
from ...model_runtime.describe.pipeline import describe
from ...model_runtime.describe.ranking import BROKEN, flaws
from ...model_runtime.describe.reading import read
from ...model_runtime.describe.shapes import Shaper
from ...model_runtime.describe.vocabulary import FIXED
from ...model_runtime.errors import PartError
from ...model_runtime.geometry.transforms import Array
from ...model_runtime.model.asset import Asset
from ...model_runtime.model.placement import TO_SCENE
from ...model_runtime.model.request import Wish
from ...model_runtime.networks.models import best_device
from ..furniture.designs import sketch_of
from ..furniture.generator import built
from ..furniture.sketch import Sketch
from ..objects.captions import captioned
from ..objects.pictures import picture_of
from .ablations import ablated
from .asked import Asked, category_of, missed
from .overlap import clouds, overlap_ratio, set_measures
from .unfitted import unfitted

MEASURES = ("prompts", "features", "pictures", "sets")
PROMPTS, FEATURES = (Path(__file__).with_name(name) for name in ("prompts.json", "unseen_prompts.json"))
Score = dict[str, Any]


class _AskedFile(BaseModel):
    prompts: list[Asked] = []
    pictures: list[Asked] = []
    unknown: list[str] = []
    unknown_pictures: list[str] = []


def _reference(sketch: Sketch) -> Asset:
    """With each door opening as far as its tree says."""
    asset = built(sketch)
    doors = ((part, node) for part, node in zip(asset.parts, sketch.tree, strict=True) if node.label.role == "door")
    turns = ((part, node.joint_in(np.eye(2, 3)).limit) for part, node in doors if part.joint.type == "hinge")
    return asset.with_parts(replace(part, joint=replace(part.joint, limit=limit)) for part, limit in turns)


def _share(scores: list[Score], key: str) -> str:
    right = sum(score[key] for score in scores)
    return f"{right} of {len(scores)} ({right / len(scores):.1%})"


@dataclass(frozen=True)
class Bench:
    source: Source
    weights: Path
    count: int | None
    device: str = "auto"

    @property
    def models(self) -> ObjectModels:
        return object_models(best_device(self.device), self.weights)

    def _wish(self, prompt: str = "", image: str = "") -> Wish:
        return Wish(prompt, image, encoders=self.source.folder, allow_download=self.source.allow_download)

    def _trial(self, asked: Asked, base: Path = Path()) -> Score:
        """Right, if the finished object passes its check, and has all that was asked for."""
        try:
            described = describe(self._wish(asked.prompt, asked.image and str(base / asked.image)), self.models)
        except PartError as error:
            return asked.model_dump(exclude_defaults=True) | {
                "right": False,
                "category_right": False,
                "refusal": str(error),
            }
        short, category = missed(asked, described), category_of(described.asset)
        outcome = {"right": not short, "category_right": asked.category in (None, category), "missed": short}
        made = {"made": Counter(part.kind for part in described.asset.parts), "made_category": category}
        return asked.model_dump(exclude_defaults=True) | outcome | made | {"notes": described.asset.notes}

    def _counts(self, title: str, asked: list[Asked], base: Path = Path()) -> list[Score]:
        if any(one.image for one in asked):
            picture_encoder(self.source, best_device(self.device))  # a missing encoder is no wrong answer
        scores = [self._trial(one, base) for one in tqdm(asked, title)]
        print(f"{title}: right {_share(scores, 'right')}; category {_share(scores, 'category_right')}")
        return scores

    def _listed(self, path: Path) -> Iterator[Score]:
        try:
            listed = _AskedFile.model_validate_json(path.read_bytes().decode("utf-8-sig"))
        except (OSError, ValueError) as error:
            raise PartError(f"{path} cannot be read: {' '.join(str(error).split())}") from error
        for title, asked in (("Prompts", listed.prompts), ("Pictures", listed.pictures)):
            yield from self._counts(title, asked[: self.count], path.parent) if asked else ()
        others = [
            *(Asked(prompt=words) for words in listed.unknown),
            *(Asked(image=n) for n in listed.unknown_pictures),
        ]
        trials = (self._trial(other, path.parent) for other in others[: self.count])
        if unknown := [trial | {"right": "refusal" in trial} for trial in trials]:
            print(f"Unknown things refused: {_share(unknown, 'right')}")
        yield from unknown

    def _pictures(self) -> list[Score]:
        with TemporaryDirectory() as folder:
            asked = []
            for seed in range(self.count or 200):
                rng = np.random.default_rng(seed)
                sketch = sketch_of(rng, usual=rng.random() < 0.15)
                Image.fromarray(picture_of(sketch)[0]).save(Path(folder, f"{seed}.png"))
                (drawers, doors), category = sketch.tree[0].count.tolist(), sketch.tree[0].label.category
                asked.append(Asked(image=f"{seed}.png", category=category, drawers=drawers, doors=doors))
            return self._counts("Procedural pictures", asked, Path(folder))

    def _raw(self, wish: Wish, models: ObjectModels) -> tuple[Asset, bool]:
        """The networks' first draw, with no ranking, fit or check; and whether its tree could be built."""
        rng = np.random.default_rng(wish.seed)
        for first in next(Search(read(wish, models.transformer), wish, models.transformer, rng).draws(1)):
            if np.isfinite(flaw := flaws(first.layout)) and first.layout.having(*FIXED):
                return unfitted(first.layout, Shaper(models, rng)), flaw < BROKEN
        raise PartError("The tree has no body.")

    def _set(self, title: str, pairs: list[tuple[str, Array]], models: ObjectModels, fitted: bool) -> Score:
        overlaps, made, sound = [], [], 0
        for seed, (prompt, _) in enumerate(tqdm(pairs, title)):
            wish = replace(self._wish(prompt), seed=seed)  # with one seed, all would share their random choices
            try:
                if fitted:
                    asset = describe(wish, models).asset.moved(TO_SCENE.T)
                    is_sound = not any(part.faults for part in asset.parts)
                else:
                    asset, is_sound = self._raw(wish, models)
            except PartError:
                continue
            sound += is_sound
            overlaps.append(overlap_ratio(asset))
            made.append(clouds(asset, 2 * seed))
        score = {"POR": float(np.mean(overlaps))} | set_measures(made, [real for _, real in pairs])
        score["sound"] = sound / len(pairs)
        print(f"| {title} | {score['POR']:.5f} |", *(f"{score[key]:.3f} |" for key in list(score)[1:]), flush=True)
        return {"row": title} | score

    def _sets(self, ablations: Path | None) -> Iterator[Score]:
        drawn = (captioned(np.random.default_rng(seed), ["thing"]) for seed in range(10_000))
        known = ((caption, sketch) for caption, sketch in drawn if sketch.tree[0].label.role == "body")
        chosen = [next(known) for _ in range(self.count or 100)]
        # Clouds that shared a seed would lie closer together wherever their meshes are ordered alike.
        pairs = [(caption, clouds(_reference(sketch), 2 * n + 1)) for n, (caption, sketch) in enumerate(chosen)]
        print("| | POR | MMD | COV | 1-NNA | Sound |\n" + "|---" * 6 + "|")
        yield self._set("After the fit", pairs, self.models, True)
        yield self._set("Before the fit", pairs, self.models, False)
        for name, models in ablated(self.models, ablations, best_device(self.device)) if ablations else ():
            yield self._set(name.replace("_", " ").capitalize(), pairs, models, False)

    def measure(self, measures: list[str] | None, asked: Path | None, ablations: Path | None) -> list[Score]:
        read(self._wish("a cabinet"), self.models.transformer)  # fails here if the encoder is missing
        if asked:
            return list(self._listed(asked))
        ways = {
            "prompts": lambda: self._listed(PROMPTS),
            "features": lambda: self._listed(FEATURES),
            "pictures": self._pictures,
            "sets": lambda: self._sets(ablations),
        }
        return [score for name in measures or MEASURES for score in ways[name]()]

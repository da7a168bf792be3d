"""The recipes for Describe Object's networks."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.random import default_rng
from torch import Tensor
from tqdm import tqdm

from ...model_runtime.describe.encoders import PictureEncoder, Source, WordEncoder
from ...model_runtime.describe.transformer import LIKENESSES, ArticulationTransformer, PictureAdapter
from ...model_runtime.describe.tree import PLAN
from ...model_runtime.describe.vocabulary import LABELS
from ...model_runtime.geometry.transforms import Array
from ...model_runtime.model.kinds import SHAPES as SHAPE_STYLES
from ...model_runtime.networks.autoencoder import Autoencoder
from ...model_runtime.networks.shape_prior import ShapePrior, gumbel_softmax
from ...model_runtime.networks.weights import load_weights
from ..dataset import FIRST_SEED, Batch, cached, draw, joined
from ..examples import piece_example, shape_example
from ..furniture.designs import DESIGNS, FREE_ODDS, sketch_of
from ..muon import has_bfloat16, mixed_precision
from ..objectives import prior_losses
from ..stages import PIECES, SHAPES, Run, encoded
from .examples import caption_examples, free_picture_example, picture_example
from .jumble import jumble
from .objectives import map_losses, tree_loss
from .pictures import picture_of, picture_of_nothing, picture_of_solids
from .seats import seat

CAPTION_SHARD, PRIOR_STEPS, SHAPES_PER_LABEL = 2_000, 6_000, 256
CODED_SHAPES = 500  # of parts and again of pieces, where a trained prior only has to name their codes


@dataclass(frozen=True)
class Recipe:
    captions: int
    pictures: int  # of regular sketches, and again of free ones
    word_steps: int
    counting_steps: int
    joint_steps: int
    pace: float  # scales the learning rates


AFRESH = Recipe(120_000, 15_000, 12_000, 7_000, 2_500, 1.0)
CONTINUED = Recipe(16_000, 800, 1_250, 200, 300, 0.6)


def _quick(encoder: WordEncoder | PictureEncoder) -> None:
    if has_bfloat16(encoder.model.device):
        encoder.model.bfloat16()


class Captions:
    """Drawn in batches of trees and captions of about one length, which wastes little on padding."""

    def __init__(self, run: Run, source: Source, recipe: Recipe = AFRESH) -> None:
        encoder, count, self.device = WordEncoder(source, run.device), run.scaled(recipe.captions), run.device
        _quick(encoder)
        shards = []
        for start in tqdm(range(FIRST_SEED, FIRST_SEED + count, CAPTION_SHARD), desc="captions", unit="shard"):
            seeds = range(start, min(start + CAPTION_SHARD, FIRST_SEED + count))
            path = run.folder / "captions" / f"{seeds.start}-{seeds.stop}.safetensors"
            shards.append(cached(path, partial(caption_examples, encoder, seeds)))
        self.data = joined(*shards)
        self.words = self.data.pop("words")
        self.data["start"] = self.data["length"].cumsum(dim=0) - self.data["length"]
        order = (self.data["paths"].flatten(1).amax(dim=1).long() // 4 * 100 + self.data["length"]).argsort()
        is_mixed = self.data["values"][order, 1, PLAN].all(dim=1).long()
        self.order = order.repeat_interleave(1 + is_mixed)  # how drawers lie to doors is the slowest thing to learn

    def draw(self, count: int) -> Batch:
        places = (torch.rand(()) + 0.02 * torch.rand(count)) % 1 * (len(self.order) - 1)
        batch = {name: values[self.order[places.long()]] for name, values in self.data.items()}
        steps = torch.arange(int(batch["length"].max()))
        batch["present"] = steps < batch["length"][:, None]
        batch["words"] = self.words[(batch["start"][:, None] + steps).clamp(max=len(self.words) - 1)].float()
        return {name: values.to(self.device) for name, values in batch.items()}


def _latents(run: Run, autoencoder: Autoencoder, parts: int, pieces: int) -> Batch:
    def latents() -> Batch:
        sets = (shape_example, parts, "shapes"), (piece_example, pieces, "pieces")
        return joined(*(encoded(run.examples(*examples), autoencoder) for examples in sets))

    return cached(run.folder / "latents" / f"{parts}.safetensors", latents)


def train_prior(run: Run, autoencoder: Autoencoder, prior: ShapePrior, name: str) -> Tensor:
    """Returns the codes of some shapes of each label."""
    data = _latents(run, autoencoder, SHAPES, PIECES)
    run.train(name, prior, lambda: prior_losses(prior, draw(data, 64, run.device)), PRIOR_STEPS, 1e-3)
    run.save(name, prior)
    return _codes(run, prior, data)


def _codes(run: Run, prior: ShapePrior, data: Batch) -> Tensor:
    with torch.no_grad():
        torch.manual_seed(0)
        logits = prior.logits(*(data[key].to(run.device) for key in ("latent", "measures", "style")))
        codes = gumbel_softmax(logits).argmax(dim=-1)
    table, rng = codes.new_zeros(len(LABELS), SHAPES_PER_LABEL, len(prior.books)), default_rng(0)
    for number, label in enumerate(LABELS):
        if label.style and len(alike := np.flatnonzero(data["style"] == SHAPE_STYLES.index(label.style))):
            table[number] = codes[rng.choice(alike, SHAPES_PER_LABEL)]
    return table


def _word_loss(network: ArticulationTransformer, captions: Captions, codes: Tensor) -> Tensor:
    batch = captions.draw(20)
    with mixed_precision(codes.device):
        return tree_loss(network, batch, network.words(batch["words"], batch["present"]), batch["present"], codes)


def train_words(
    run: Run,
    network: ArticulationTransformer,
    captions: Captions,
    codes: Tensor,
    name: str,
    steps: int,
    pace: float = 1.0,
) -> None:
    def losses() -> dict[str, Tensor]:
        return {"tree": (_word_loss(network, captions, codes) + _word_loss(network, captions, codes)) / 2}

    run.train(name, network, losses, steps, 2e-3 * pace)


def picture_data(run: Run, source: Source, count: int) -> tuple[Batch, Batch]:
    """The regular sketches' examples; and the patches and maps of those and of the free ones."""
    encoder = PictureEncoder(source, run.device)
    _quick(encoder)
    regular = run.examples(partial(picture_example, encoder), count, "pictures")
    every = joined(regular, run.examples(partial(free_picture_example, encoder), count, "free pictures"))
    return regular | {name: values[: len(regular[name])] for name, values in every.items()}, every


def _counting_losses(run: Run, adapter: PictureAdapter, pictures: Batch, count: int) -> dict[str, Tensor]:
    batch = draw(pictures, count, run.device)
    with mixed_precision(run.device):
        drawn = adapter(batch["patches"].float())[1]
    return map_losses(drawn, batch["maps"])


def _known(seed: int) -> Array:
    """Every other one is a free sketch."""
    rng, names = default_rng(seed), [name for name in FREE_ODDS if name in DESIGNS] if seed % 2 else list(DESIGNS)
    return picture_of(sketch_of(rng, seed % 4 == 0, names[seed // 2 % len(names)], free=bool(seed % 2)))[0]


def _other(seed: int) -> Array:
    rng = default_rng(seed)
    return picture_of_solids((seat if seed % 2 else jumble)(rng), rng) if seed % 8 else picture_of_nothing(rng)


def learn_looks(run: Run, network: ArticulationTransformer, source: Source) -> None:
    """What the known objects look like and, by ridge regression, what tells them from other things."""
    seeds = range(FIRST_SEED, FIRST_SEED + min(run.scaled(LIKENESSES), LIKENESSES))

    def subjects() -> Batch:
        encoder = PictureEncoder(source, run.device)
        _quick(encoder)
        pictures = (draw_one(seed) for draw_one in (_known, _other) for seed in seeds)
        return {"subjects": torch.cat([encoder(picture[None])[1].float() for picture in pictures])}

    every = cached(run.folder / "looks" / f"{len(seeds)}.safetensors", subjects)["subjects"].to(run.device)
    known, others = every.chunk(2)
    network.likenesses[: len(known)] = known
    spread = every.T @ every + torch.eye(every.shape[1], device=run.device)
    network.familiar = torch.linalg.solve(spread, (known - others).sum(dim=0))


def _beginning(run: Run, start: Path | None) -> tuple[ArticulationTransformer, Tensor]:
    """The transformer to train, and the codes of shapes for it to learn."""
    autoencoder, network = run.trained("autoencoder", Autoencoder), run.new(ArticulationTransformer)
    if not start:
        return network, train_prior(run, autoencoder, run.new(ShapePrior), "shape_prior")
    load_weights(network, start / "articulation.safetensors")
    prior = load_weights(ShapePrior(), start / "shape_prior.safetensors").to(run.device)
    run.save("shape_prior", prior)
    return network, _codes(run, prior, _latents(run, autoencoder, CODED_SHAPES, CODED_SHAPES))


def train_objects(run: Run, source: Source, start: Path | None = None) -> None:
    """Words and the counting of fronts in pictures are learnt apart, and then together."""
    recipe, (network, codes) = CONTINUED if start else AFRESH, _beginning(run, start)
    captions = Captions(run, source, recipe)
    train_words(run, network, captions, codes, "words", recipe.word_steps, recipe.pace)
    regular, every = picture_data(run, source, recipe.pictures)
    counting = partial(_counting_losses, run, network.picture, every, 24)
    run.train("counting", network.picture, counting, recipe.counting_steps, 3e-3 * recipe.pace**3)

    def losses() -> dict[str, Tensor]:
        batch = draw(regular, 12, run.device)
        with mixed_precision(run.device):
            memory = network.picture(batch["patches"].float())[0]
            tree = tree_loss(network, batch, memory, memory.new_ones(memory.shape[:2], dtype=torch.bool), codes)
        maps = {name: 0.3 * loss for name, loss in _counting_losses(run, network.picture, every, 12).items()}
        return {"words": 2 * _word_loss(network, captions, codes), "pictures": tree} | maps

    run.train("articulation", network, losses, recipe.joint_steps, 8e-4 * recipe.pace)
    learn_looks(run, network, source)
    run.save("articulation", network)

"""The recipes for Describe Object's networks."""

from functools import partial

import numpy as np
import torch
from numpy.random import default_rng
from torch import Tensor
from tqdm import tqdm

from ...model_runtime.describe.encoders import PictureEncoder, Source, WordEncoder
from ...model_runtime.describe.transformer import LIKENESSES, ArticulationTransformer, PictureAdapter
from ...model_runtime.describe.tree import PLAN
from ...model_runtime.describe.vocabulary import LABELS
from ...model_runtime.model.kinds import SHAPES as SHAPE_STYLES
from ...model_runtime.networks.autoencoder import Autoencoder
from ...model_runtime.networks.shape_prior import ShapePrior, gumbel_softmax
from ..dataset import FIRST_SEED, Batch, cached, draw, joined
from ..examples import piece_example, shape_example
from ..furniture.designs import DESIGNS, sketch_of
from ..muon import has_bfloat16, mixed_precision
from ..objectives import prior_losses
from ..stages import PIECES, SHAPES, Run, encoded
from .examples import caption_examples, picture_example
from .objectives import map_losses, tree_loss
from .pictures import picture_of, picture_of_jumble, picture_of_nothing

CAPTIONS, CAPTION_SHARD, PICTURES = 120_000, 10_000, 30_000
PRIOR_STEPS, WORD_STEPS, COUNTING_STEPS, JOINT_STEPS = 6_000, 12_000, 7_000, 2_500
SHAPES_PER_LABEL = 256


def _quick(encoder: WordEncoder | PictureEncoder) -> None:
    if has_bfloat16(encoder.model.device):
        encoder.model.bfloat16()


class Captions:
    """Drawn in batches of trees and captions of about one length, which wastes little on padding."""

    def __init__(self, run: Run, source: Source) -> None:
        encoder, count, self.device = WordEncoder(source, run.device), run.scaled(CAPTIONS), run.device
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


def train_prior(run: Run, autoencoder: Autoencoder, prior: ShapePrior, name: str) -> Tensor:
    """Returns the codes of some shapes of each label."""

    def latents() -> Batch:
        sets = (shape_example, SHAPES, "shapes"), (piece_example, PIECES, "pieces")
        return joined(*(encoded(run.examples(*examples), autoencoder) for examples in sets))

    data = cached(run.folder / "latents" / "all.safetensors", latents)
    run.train(name, prior, lambda: prior_losses(prior, draw(data, 64, run.device)), PRIOR_STEPS, 1e-3)
    run.save(name, prior)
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
    run: Run, network: ArticulationTransformer, captions: Captions, codes: Tensor, name: str, steps: int
) -> None:
    def losses() -> dict[str, Tensor]:
        return {"tree": (_word_loss(network, captions, codes) + _word_loss(network, captions, codes)) / 2}

    run.train(name, network, losses, steps, 2e-3)


def picture_data(run: Run, source: Source) -> Batch:
    encoder = PictureEncoder(source, run.device)
    _quick(encoder)
    return run.examples(partial(picture_example, encoder), PICTURES, "pictures")


def train_counting(run: Run, pictures: Batch) -> PictureAdapter:
    adapter, maps = run.new(PictureAdapter), {name: pictures[name] for name in ("patches", "maps")}

    def losses() -> dict[str, Tensor]:
        batch = draw(maps, 24, run.device)
        with mixed_precision(run.device):
            drawn = adapter(batch["patches"].float())[1]
        return map_losses(drawn, batch["maps"])

    run.train("counting", adapter, losses, COUNTING_STEPS, 3e-3)
    return adapter


def learn_looks(run: Run, network: ArticulationTransformer, source: Source) -> None:
    """What the known objects look like and, by ridge regression, what tells them from other things."""
    encoder, names = PictureEncoder(source, run.device), list(DESIGNS)
    _quick(encoder)
    seeds = range(FIRST_SEED, FIRST_SEED + min(run.scaled(LIKENESSES), LIKENESSES))
    pictures = [picture_of(sketch_of(default_rng(n), n % 2 == 0, names[n % len(names)]))[0] for n in seeds]
    pictures += [(picture_of_jumble if n % 8 else picture_of_nothing)(default_rng(n)) for n in seeds]
    subjects = torch.cat([encoder(picture[None])[1].float() for picture in pictures])
    known, others = subjects.chunk(2)
    network.likenesses[: len(known)] = known
    spread = subjects.T @ subjects + torch.eye(subjects.shape[1], device=run.device)
    network.familiar = torch.linalg.solve(spread, (known - others).sum(dim=0))


def train_objects(run: Run, source: Source) -> None:
    """Words and the counting of fronts in pictures are learnt apart, and then together."""
    codes = train_prior(run, run.trained("autoencoder", Autoencoder), run.new(ShapePrior), "shape_prior")
    captions, pictures = Captions(run, source), picture_data(run, source)
    network = run.new(ArticulationTransformer)
    train_words(run, network, captions, codes, "words", WORD_STEPS)
    network.picture = train_counting(run, pictures)

    def losses() -> dict[str, Tensor]:
        batch = draw(pictures, 24, run.device)
        with mixed_precision(run.device):
            memory, maps = network.picture(batch["patches"].float())
            tree = tree_loss(network, batch, memory, memory.new_ones(memory.shape[:2], dtype=torch.bool), codes)
        maps_too = {name: 0.3 * loss for name, loss in map_losses(maps, batch["maps"]).items()}
        return {"words": _word_loss(network, captions, codes), "pictures": tree} | maps_too

    run.train("articulation", network, losses, JOINT_STEPS, 8e-4)
    learn_looks(run, network, source)
    run.save("articulation", network)

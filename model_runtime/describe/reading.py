"""What the transformer attends to: a prompt or a picture, once it is known to be of something that can be made."""

import re
import threading
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch

from ..errors import PartError
from ..geometry.transforms import Array
from ..model.request import Wish
from .colours import finishes_in
from .encoders import Source, picture_encoder, word_encoder
from .grow import root_odds
from .picture import framed, proportion_in, read_picture, square_around, square_over
from .prompt.brief import Brief, brief_of
from .transformer import COVER, DENSITY, WHOLE, ArticulationTransformer
from .vocabulary import CAN_MAKE, CASEWORK, FRONTS, LABELS, MOST_FRONTS, UNKNOWN

LONGEST_PROMPT = 2000
LEAST_LIKENESS = 0.35  # photographs of other things fall below this, but renders of them do not
LEAST_FAMILIAR = -0.15  # from -1 for other things to 1 for known ones
_ONE_AT_A_TIME = threading.Lock()  # jobs that run together share the tokenizer, which threads cannot


@dataclass(frozen=True)
class Reading:
    memory: torch.Tensor
    words: list[str]
    word_of: Array  # for each token of the memory, the word that it is in; -1 for none
    brief: Brief = field(default_factory=Brief)

    def shares(self, attention: tuple[float, ...]) -> list[tuple[str, float]]:
        totals = np.bincount(self.word_of + 1, attention, len(self.words) + 1)[1:]
        return list(zip(self.words, (totals / max(totals.sum(), 1e-9)).round(3).tolist(), strict=True))


def _of_prompt(prompt: str, network: ArticulationTransformer, source: Source) -> Reading:
    if len(prompt) > LONGEST_PROMPT:
        raise PartError(f"The prompt has {len(prompt):,} characters, and the limit is {LONGEST_PROMPT:,}.")
    words = prompt.split()
    if not re.search(r"\w", prompt):
        raise PartError(f"The prompt is empty. {CAN_MAKE}")
    encoder, brief = word_encoder(source, network.slots.device), brief_of(prompt)
    tokens = encoder.tokens([" ".join(words)])
    memory = network.words(*encoder(tokens))
    if not brief.is_subject and root_odds(network, memory)[UNKNOWN] > 0.5:
        raise PartError(f"The prompt does not name anything that PhysPart knows. {CAN_MAKE}")
    word_of = [-1 if word is None else min(word, len(words) - 1) for word in tokens.word_ids()]
    return Reading(memory, words, np.array(word_of), brief)


def _of_picture(path: Path, network: ArticulationTransformer, source: Source) -> Reading:
    """A first look finds the object, and a close one, also taken mirrored, counts its fronts."""
    picture, encoder = read_picture(path), picture_encoder(source, network.slots.device)
    square = square_around(picture)
    whole = network.picture(encoder.patches(framed(picture, square)[None]))[1][0, WHOLE].cpu().numpy()
    pixels = framed(picture, square_over(whole, square))
    patches, subject = encoder(pixels[None])
    is_alike = (network.likenesses @ subject[0]).max() >= LEAST_LIKENESS
    if not is_alike or network.familiar @ subject[0] < LEAST_FAMILIAR or np.ptp(pixels, axis=(0, 1)).max() < 8:
        raise PartError(f"The picture {path.name} does not show anything that PhysPart knows. {CAN_MAKE}")
    memory, maps = network.picture(torch.cat([patches, encoder.patches(pixels[None, :, ::-1].copy())]))
    memory, maps = memory[:1], maps.cpu().numpy()
    counts = maps[:, DENSITY].sum(axis=(2, 3)).mean(axis=0).round().clip(max=MOST_FRONTS // 2).astype(int).tolist()
    is_casework = LABELS[root_odds(network, memory).argmax()].category in CASEWORK
    brief = Brief(
        counts=dict(zip(FRONTS, counts, strict=True)) if is_casework else {},
        proportion=proportion_in(maps[0, COVER].sum(axis=0), maps[0, WHOLE]) * is_casework,
        finishes=finishes_in(pixels, maps[0, COVER].sum(axis=0), maps[0, WHOLE]),
    )
    return Reading(memory, [], np.full(memory.shape[1], -1), brief)


@torch.no_grad()
def read(wish: Wish, network: ArticulationTransformer) -> Reading:
    source = Source(wish.encoders, wish.allow_download)
    with _ONE_AT_A_TIME:
        if wish.image:
            return _of_picture(Path(wish.image), network, source)
        return _of_prompt(wish.prompt, network, source)

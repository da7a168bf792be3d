"""Sketched objects as training examples: a tree, with what a frozen encoder makes of its caption or its picture."""

from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator

from ...model_runtime.describe.encoders import PictureEncoder, WordEncoder
from ...model_runtime.describe.features import NOTHING_STATED, feature_rows, features_of
from ...model_runtime.describe.layout import Layout
from ...model_runtime.describe.questions import AFTER, ROUND, node_arrays, questions
from ...model_runtime.describe.sizes import SIDES
from ...model_runtime.describe.transformer import COUNTED
from ...model_runtime.describe.tree import MOST_NODES, Tree, rearranged
from ...model_runtime.describe.vocabulary import CELLS, MOST_FRONTS
from ...model_runtime.geometry.transforms import Array
from ..dataset import Batch, collected
from ..furniture.designs import UNNAMED, sketch_of
from ..furniture.draft import pick
from ..furniture.sketch import Sketch
from .captions import captioned, stray_words
from .pictures import picture_of

ROWS, QUESTIONS = MOST_NODES + 1, MOST_NODES + MOST_FRONTS + 8  # room for the largest tree
NO_ROUND = 255  # a question that only pads: it sees all, and none sees it


def _with_kept_cells(tree: Tree, rng: Generator) -> Tree:
    """Some cells are given, and come before their siblings: the network learns to fill the face around them."""
    cells = [number for number, node in enumerate(tree) if node.label.role in CELLS]
    kept = [number for number in cells if rng.random() < 0.35]
    if not kept:
        return tree
    first = [number for number in range(len(tree)) if tree[number].parent <= 0] + kept
    tree = [replace(node, kept=number in kept) for number, node in enumerate(tree)]
    return rearranged(tree, first + [number for number in range(len(tree)) if number not in first])


def _stated(sketch: Sketch, rng: Generator) -> Array:
    """All that the sketch was asked for, and some more that is true of it."""
    if sketch.tree[0].label.role != "body":
        return NOTHING_STATED
    odds, found = pick(rng, [0, 0.3, 0.7]), features_of(Layout(sketch.tree, sketch.size, 0.0))
    stated = {name: pick(rng, sorted(true)) for name, true in found.items() if true and rng.random() < odds}
    stated |= {name: value for name, value in sketch.asked.items() if name in found}
    return feature_rows(stated, sketch.size * [side in sketch.asked or rng.random() < odds / 2 for side in SIDES])


def _padded(rows: Array, count: int, value: int = 0) -> Array:
    return np.concatenate([rows, np.full((count - len(rows), *rows.shape[1:]), value, rows.dtype)])


def tree_arrays(tree: Tree, stated: Array = NOTHING_STATED) -> dict[str, Array]:
    asked = _padded(questions(tree), QUESTIONS)
    asked[1:, ROUND][asked[1:, AFTER] == 0] = NO_ROUND
    nodes = node_arrays(tree) | {"kept": np.array([False, *(node.kept for node in tree)])}
    return {name: _padded(rows, ROWS) for name, rows in nodes.items()} | {"questions": asked, "stated": stated}


def caption_examples(encoder: WordEncoder, seeds: range) -> Batch:
    """`words` holds every caption's tokens end to end, and `length` how many each has."""
    strays, made = stray_words(list(encoder.tokenizer.get_vocab())), []
    for rng in map(np.random.default_rng, seeds):
        caption, sketch = captioned(rng, strays)
        tree = _with_kept_cells(sketch.tree, rng) if rng.random() < 0.12 else sketch.tree
        made.append((caption, tree_arrays(tree, _stated(sketch, rng))))
    made.sort(key=lambda example: len(example[0]))
    words, lengths = [], []
    for start in range(0, len(made), 32):
        features, present = encoder(encoder.tokens([caption for caption, _ in made[start : start + 32]]))
        words.append(features[present].half().cpu())
        lengths.append(present.sum(dim=1).cpu())
    trees = collected([arrays for _, arrays in made])
    return trees | {"words": torch.cat(words), "length": torch.cat(lengths)}


def _seen(encoder: PictureEncoder, sketch: Sketch) -> dict[str, Array]:
    pixels, maps = picture_of(sketch)
    return {"patches": encoder.patches(pixels[None])[0].half().cpu().numpy(), "maps": maps}


def picture_example(encoder: PictureEncoder, rng: Generator) -> dict[str, Array]:
    while sum((sketch := sketch_of(rng, usual=rng.random() < 0.2, asking=True)).tree[0].fronts) >= COUNTED:
        continue
    return tree_arrays(sketch.tree) | _seen(encoder, sketch)


def free_picture_example(encoder: PictureEncoder, rng: Generator) -> dict[str, Array]:
    """Furniture as irregular as real models are. It has no tree to learn, and teaches only counting."""
    while (sketch := sketch_of(rng, free=True)).name in UNNAMED or sum(sketch.tree[0].fronts) >= COUNTED:
        continue
    return _seen(encoder, sketch)

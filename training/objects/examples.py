"""Sketched objects as training examples: a tree, with what a frozen encoder makes of its caption or its picture."""

from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator

from ...model_runtime.describe.encoders import PictureEncoder, WordEncoder
from ...model_runtime.describe.questions import AFTER, ROUND, node_arrays, questions
from ...model_runtime.describe.tree import Tree, rearranged
from ...model_runtime.describe.vocabulary import CELLS
from ...model_runtime.geometry.transforms import Array
from ..dataset import Batch, collected
from ..furniture.designs import sketch_of
from .captions import captioned, stray_words
from .pictures import picture_of

ROWS, QUESTIONS = 56, 76  # room for the largest tree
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


def _padded(rows: Array, count: int, value: int = 0) -> Array:
    return np.concatenate([rows, np.full((count - len(rows), *rows.shape[1:]), value, rows.dtype)])


def tree_arrays(tree: Tree) -> dict[str, Array]:
    asked = _padded(questions(tree), QUESTIONS)
    asked[1:, ROUND][asked[1:, AFTER] == 0] = NO_ROUND
    nodes = node_arrays(tree) | {"kept": np.array([False, *(node.kept for node in tree)])}
    return {name: _padded(rows, ROWS) for name, rows in nodes.items()} | {"questions": asked}


def caption_examples(encoder: WordEncoder, seeds: range) -> Batch:
    """`words` holds every caption's tokens end to end, and `length` how many each has."""
    strays, made = stray_words(list(encoder.tokenizer.get_vocab())), []
    for rng in map(np.random.default_rng, seeds):
        caption, sketch = captioned(rng, strays)
        tree = sketch.tree
        made.append((caption, tree_arrays(_with_kept_cells(tree, rng) if rng.random() < 0.2 else tree)))
    made.sort(key=lambda example: len(example[0]))
    words, lengths = [], []
    for start in range(0, len(made), 32):
        features, present = encoder(encoder.tokens([caption for caption, _ in made[start : start + 32]]))
        words.append(features[present].half().cpu())
        lengths.append(present.sum(dim=1).cpu())
    trees = collected([arrays for _, arrays in made])
    return trees | {"words": torch.cat(words), "length": torch.cat(lengths)}


def picture_example(encoder: PictureEncoder, rng: Generator) -> dict[str, Array]:
    sketch = sketch_of(rng, usual=rng.random() < 0.15)
    pixels, maps = picture_of(sketch)
    return tree_arrays(sketch.tree) | {"patches": encoder.patches(pixels[None])[0].half().cpu().numpy(), "maps": maps}

"""Make Openable's ranker can be rebuilt, and the shipped one knows furniture that it has not seen."""

import numpy as np
from physpart.model_runtime.openable.ranker import FILE, ranked
from physpart.model_runtime.openable.signs import relations_of
from physpart.training.fronts.examples import examples
from physpart.training.fronts.train import fitted
from safetensors.numpy import load_file


def test_the_ranker_trains_to_the_shipped_shapes_and_ranks_unseen_fronts_first():
    sides = [side for seed in range(6) for side in examples(seed)]
    shapes = [{name: array.shape for name, array in weights.items()} for weights in (fitted(sides, 2), load_file(FILE))]
    assert shapes[0] == shapes[1]
    likely = np.concatenate([ranked(side.signs, relations_of(side.rectangles))[1] for side in sides])
    overlaps = np.concatenate([side.overlaps for side in sides])
    assert likely[overlaps > 0.95].mean() > 0.6 > 0.05 > likely[overlaps < 0.5].mean()

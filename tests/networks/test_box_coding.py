"""Boxes, to and from the coordinates that the pose network works in."""

import numpy as np
import pytest
from physpart.model_runtime.analysis.survey import survey
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.model.kinds import KINDS
from physpart.model_runtime.networks.box_coding import decode_box, encode_box
from physpart.training.furniture.primitives import box_triangles


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_a_box_survives_the_diffusion_coordinates(kind):
    view = survey(Surface(box_triangles(np.array([[[-0.4, -0.5, -0.5], [0.3, 0.6, 0]]]))), kind)
    box = np.array([[-0.11, -0.07, 0.002], [0.13, 0.02, 0.031]])
    assert decode_box(encode_box(box, kind, view), kind, view) == pytest.approx(box, abs=1e-9)

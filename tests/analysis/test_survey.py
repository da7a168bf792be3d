"""The view of the furniture that the networks are given."""

import numpy as np
import pytest
from physpart.model_runtime.analysis.survey import survey
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.model.kinds import KINDS
from physpart.training.furniture.primitives import box_triangles


def test_the_survey_sees_a_wall_of_no_thickness():
    wall = box_triangles(np.array([[[0.1003, -0.3, -0.4], [0.1003, 0.3, 0]]]))
    view = survey(Surface(wall), KINDS["door"])
    assert view.depths[0, 32, np.searchsorted(view.columns, 0.1003) - 1] + view.level == pytest.approx(0)

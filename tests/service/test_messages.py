"""What passes between Blender and the worker."""

import io

import numpy as np
import pytest
from physpart.model_runtime.geometry.solids import arrays_of, block
from physpart.model_runtime.model.asset import Part
from physpart.model_runtime.model.joint import Joint
from physpart.model_runtime.model.mesh import Mesh
from physpart.model_runtime.service.messages import receive, send


def test_messages_carry_parts_whole_and_notice_a_cut():
    part = Part(
        "a",
        "door",
        "slab",
        Mesh.of_faces(*arrays_of(block(np.array([[0.0] * 3, [1, 2, 3]])))),
        Joint("hinge", np.zeros(3), np.eye(3)[2], 1.5),
        faults=("x",),
    )
    stream = io.BytesIO()
    send(stream, {"answer": [part, np.zeros((0, 3))]})
    back, empty = receive(io.BytesIO(stream.getvalue()))["answer"]
    assert back.as_json() == part.as_json()
    assert np.array_equal(back.triangles, part.triangles)
    assert empty.shape == (0, 3)
    with pytest.raises(EOFError):
        receive(io.BytesIO(stream.getvalue()[:-5]))

"""What passes between Blender and the worker."""

import io
from dataclasses import replace

import numpy as np
import pytest
from physpart.model_runtime.geometry.solids import arrays_of, block
from physpart.model_runtime.model.asset import Part
from physpart.model_runtime.model.joint import Joint
from physpart.model_runtime.model.material import Material
from physpart.model_runtime.model.mesh import HEAVY, Mesh
from physpart.model_runtime.service.messages import Kept, receive, send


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


def test_a_heavy_mesh_crosses_once_and_still_shares_its_material():
    wood, triangles = Material("Oak"), np.random.default_rng(0).random((HEAVY + 1, 3, 3))
    heavy, other, light = (
        replace(Mesh.of_triangles(some), materials=(wood,), material_indices=np.zeros(len(some), int))
        for some in (triangles, triangles + 1, triangles[:2])
    )
    ours, theirs = Kept(), Kept()

    def crossed(*meshes):
        stream = io.BytesIO()
        send(stream, meshes, ours)
        return receive(io.BytesIO(stream.getvalue()), theirs), stream.tell()

    (first,), whole = crossed(heavy)
    crossed(light)
    (again, small), less = crossed(heavy, light)
    assert again is first and less < whole / 100 and small.materials[0] is first.materials[0]
    assert np.array_equal(crossed(other)[0][0].triangles, triangles + 1)
    assert np.array_equal(crossed(heavy)[0][0].triangles, triangles) and len(theirs.before) == 2

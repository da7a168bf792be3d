"""Seeded properties of the geometry that everything else stands on."""

import io

import numpy as np
import pytest
from helpers import collides_in_motion, distance, mesh_of
from manifold3d import Manifold
from physpart.model_runtime.analysis.survey import survey
from physpart.model_runtime.geometry.solids import arrays_of, block
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.geometry.thickness import thickened, thinnest_wall
from physpart.model_runtime.geometry.transforms import transform
from physpart.model_runtime.geometry.triangles import bisect, clip, normals_and_areas, scatter
from physpart.model_runtime.model.asset import Part
from physpart.model_runtime.model.joint import Joint
from physpart.model_runtime.model.kinds import KINDS
from physpart.model_runtime.model.mesh import Mesh
from physpart.model_runtime.motion.obstacles import clear_of, intruding
from physpart.model_runtime.motion.sweep import first_contact
from physpart.model_runtime.networks.box_coding import decode_box, encode_box
from physpart.model_runtime.service.messages import receive, send
from physpart.training.furniture.primitives import box_triangles

SEEDS = range(25)


def area(triangles):
    return normals_and_areas(triangles)[1].sum()


def triangles_of(solid):
    vertices, faces = arrays_of(solid)
    return vertices[faces]


@pytest.mark.parametrize("kind", ["slide", "hinge"])
def test_first_contact_is_where_the_gap_closes_and_nothing_is_hit_before(kind):
    contacts = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        part = rng.normal(0, 0.25, (4, 3, 3))
        furniture = rng.normal(0, 0.6, (12, 1, 3)) + rng.normal(0, 0.15, (12, 3, 3))
        furniture = furniture[[distance(one[None], part) > 1e-3 for one in furniture]]
        axis = rng.normal(size=3)
        joint = Joint(kind, rng.normal(0, 0.3, 3), axis / np.linalg.norm(axis), 5.0 if kind == "hinge" else 1.5)
        contact = first_contact(part, Surface(furniture), joint)
        free = contact.amount - 1e-4 if contact else joint.limit
        assert not collides_in_motion(furniture, part, Joint(kind, joint.origin, joint.axis, free), poses=80)
        if contact:
            contacts += 1
            assert distance(furniture, transform(joint.pose(contact.amount), part)) < 1e-5
            assert distance(furniture, contact.point + np.eye(3)[None] * 1e-6) < 1e-5
    assert contacts > 20


def test_a_speck_between_any_two_sampled_poses_is_still_hit():
    door = box_triangles(np.array([[[0, -0.001, 0], [1, 0, 1.0]]]))
    angle = 0.7312
    speck = np.array([0.9 * np.cos(angle), 0.9 * np.sin(angle), 0.5]) + np.eye(3)[None] * 1e-5
    contact = first_contact(door, Surface(speck), Joint("hinge", np.zeros(3), np.array([0, 0, 1.0]), 1.5))
    assert contact.amount == pytest.approx(angle, abs=1e-4)


@pytest.mark.parametrize("seed", SEEDS)
def test_clipping_and_bisecting_keep_the_surface(seed):
    rng = np.random.default_rng(seed)
    triangles, box = rng.normal(size=(20, 3, 3)), np.array([-rng.uniform(0.3, 1, 3), rng.uniform(0.3, 1, 3)])
    inside, points = clip(triangles, box), scatter(triangles, 40_000, rng)
    assert (inside >= box[0] - 1e-7).all()
    assert (inside <= box[1] + 1e-7).all()
    share = ((points > box[0]) & (points < box[1])).all(axis=1).mean()
    assert area(inside) / area(triangles) == pytest.approx(share, abs=0.01)
    small = bisect(triangles, lambda extent: extent.max(axis=1) > 0.7)
    assert np.ptp(small, axis=1).max() <= 0.7
    assert area(small) == pytest.approx(area(triangles))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_cleared_box_is_clear_and_only_ever_smaller(seed):
    rng = np.random.default_rng(seed)
    box, corners = np.array([[0.0, 0, 0], [1, 1, 1]]), rng.uniform(-0.1, 1.1, (6, 1, 3))
    obstacles = corners + np.array([[-0.03], [0.03]])
    cleared = clear_of(box, obstacles)
    assert not len(intruding(cleared, obstacles))
    assert (cleared[0] >= box[0]).all()
    assert (cleared[1] <= box[1]).all()
    assert np.ptp(cleared, axis=0).prod() > 0.05


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_a_box_survives_the_diffusion_coordinates(kind):
    view = survey(Surface(box_triangles(np.array([[[-0.4, -0.5, -0.5], [0.3, 0.6, 0]]]))), kind)
    box = np.array([[-0.11, -0.07, 0.002], [0.13, 0.02, 0.031]])
    assert decode_box(encode_box(box, kind, view), kind, view) == pytest.approx(box, abs=1e-9)


def test_the_survey_sees_a_wall_of_no_thickness():
    wall = box_triangles(np.array([[[0.1003, -0.3, -0.4], [0.1003, 0.3, 0]]]))
    view = survey(Surface(wall), KINDS["door"])
    assert view.depths[0, 32, np.searchsorted(view.columns, 0.1003) - 1] + view.level == pytest.approx(0)


def test_a_thin_flange_is_measured_and_thickened_within_the_same_size():
    knob = Manifold.cylinder(0.0015, 0.02) + Manifold.cylinder(0.025, 0.006)
    assert thinnest_wall(Surface(triangles_of(knob))) == pytest.approx(0.0015, abs=1e-5)
    mended = thickened(knob)
    assert thinnest_wall(Surface(triangles_of(mended))) >= 0.003
    assert mended.bounding_box() == pytest.approx(knob.bounding_box())
    assert mesh_of(triangles_of(mended)).is_volume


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

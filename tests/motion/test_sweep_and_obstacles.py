"""Seeded properties of the swept collision test, and of clearing a box of obstacles."""

import numpy as np
import pytest
from helpers import collides_in_motion, distance
from physpart.model_runtime.geometry.grid import FEW
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.geometry.transforms import transform
from physpart.model_runtime.model.joint import Joint
from physpart.model_runtime.motion.obstacles import clear_of, intruding
from physpart.model_runtime.motion.sweep import first_contact
from physpart.tools import samples
from physpart.training.furniture.primitives import box_triangles

SEEDS = range(25)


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


@pytest.mark.parametrize("kind", ["slide", "hinge"])
@pytest.mark.parametrize("seed", range(4))
def test_a_part_cut_into_many_triangles_stops_where_the_plain_one_does(kind, seed):
    rng, part = np.random.default_rng(seed), box_triangles(np.array([[[0.1, 0, 0], [0.6, 0.1, 0.3]]]))
    furniture = Surface(rng.uniform([-0.5, 0.2, 0], [0.6, 0.6, 0.3], (40, 1, 3)) + rng.normal(0, 0.01, (40, 3, 3)))
    joint, dense = Joint(kind, np.zeros(3), np.eye(3)[1 + (kind == "hinge")], 2.0), samples.dense(part, 0.03)
    assert len(dense) > FEW
    assert first_contact(dense, furniture, joint).amount == pytest.approx(first_contact(part, furniture, joint).amount)


def test_a_speck_between_any_two_sampled_poses_is_still_hit():
    door = box_triangles(np.array([[[0, -0.001, 0], [1, 0, 1.0]]]))
    angle = 0.7312
    speck = np.array([0.9 * np.cos(angle), 0.9 * np.sin(angle), 0.5]) + np.eye(3)[None] * 1e-5
    contact = first_contact(door, Surface(speck), Joint("hinge", np.zeros(3), np.array([0, 0, 1.0]), 1.5))
    assert contact.amount == pytest.approx(angle, abs=1e-4)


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

"""The check must refuse bad parts, whatever made them."""

import numpy as np
import pytest
from physpart.model_runtime.analysis.furniture import Site
from physpart.model_runtime.geometry.solids import block
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.model.kinds import DOOR, DRAWER, HANDLE
from physpart.model_runtime.model.placement import Placement
from physpart.model_runtime.parts.check import check
from physpart.model_runtime.parts.setting import Setting
from physpart.tools.samples import carcass
from physpart.training.furniture.draft import box
from physpart.training.furniture.primitives import box_triangles

SLAB = box(0, 0.5, 0, 0.6, 0.001, 0.019)


def checked(solid, placement, *extras):
    furniture = Surface(box_triangles(np.array([*carcass(0.5, 0.6, 0.4), *extras])))
    return check(solid, placement, Setting(Site(furniture, np.eye(4)), 0.001))


def door(*extras, solid=None, at=SLAB):
    return checked(solid or block(at), Placement(DOOR, "slab", at), *extras)


def test_a_wall_beside_the_hinge_sets_the_limit():
    assert np.degrees(door().joint.limit) == pytest.approx(110)
    walled = door(box(-0.1, -0.05, 0, 0.6, 0, 1))
    assert walled.faults == ()
    assert np.degrees(walled.joint.limit) == pytest.approx(90 + np.degrees(np.arcsin(0.05 / 0.5)), abs=0.3)


@pytest.mark.parametrize(
    ("part", "fault"),
    [
        (lambda: door(at=SLAB - [0, 0, 0.0012]), "collides"),
        (lambda: door(box(0.2, 0.203, 0.2, 0.203, 0.008, 0.011)), "collides"),
        (lambda: door(box(0.25, 0.251, 0.3, 0.301, 0.27, 0.271)), "hits the furniture at 45°"),
        (lambda: door(at=SLAB + np.array([0, 0, 0.02])), "does not touch"),
        (lambda: door(solid=block(SLAB) - block(box(0.1, 0.4, 0.1, 0.5, 0.003, 1))), "2.0 mm"),
        (lambda: door(solid=block(SLAB) - block(box(0.2, 0.21, -1, 1, -1, 1))), "not one solid"),
        (lambda: door(solid=block(SLAB) - block(box(0.1, 0.2, 0.1, 0.2, 0.006, 0.012))), "not one solid"),
    ],
)
def test_a_bad_door_is_named_for_its_fault(part, fault):
    assert fault in " ".join(part().faults)


def test_a_drawer_needs_its_floor():
    pocket = box(0.02, 0.48, 0.02, 0.3, -0.35, 0.001)
    drawer, whole = Placement(DRAWER, "plain", SLAB, pocket), block(SLAB) + block(pocket)
    assert checked(whole - block(box(0.03, 0.47, 0.03, 1, -0.34, 0.001)), drawer).faults == ()
    assert "floor" in checked(whole - block(box(0.03, 0.47, -1, 1, -0.34, 0.001)), drawer).faults[0]


def test_a_handle_needs_both_feet_down_and_room_for_fingers():
    def faults(gap, lifted):
        outer = box(0.2, 0.33, 0.3, 0.31, 0.0191, 0.05)
        solid = (
            block(outer) - block(box(0.21, 0.32, 0, 1, 0, 0.019 + gap)) - block(box(0.3, 1, 0, 1, 0, 0.019 + lifted))
        )
        return checked(solid, Placement(HANDLE, "d", outer), SLAB).faults

    assert faults(0.02, 0) == ()
    assert faults(0.02, 0.0008) == ("has a foot off the surface",)
    assert faults(0.006, 0) == ("leaves no room for fingers",)

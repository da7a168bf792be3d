"""The motion check of a whole asset."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import collides_in_motion
from physpart.model_runtime.geometry.transforms import transform
from physpart.model_runtime.model.asset import Asset, Part, triangles_of
from physpart.model_runtime.model.joint import Joint
from physpart.model_runtime.model.mesh import Mesh
from physpart.model_runtime.motion.check import check_motion
from physpart.tools.samples import boards, box

WALL = Asset.of_mesh(Mesh.of_triangles(boards(box(-1, 1, 0, 1, -0.4, 0))))


def block(name, *sides, kind="handle", **keys):
    return Part(name, kind, "", Mesh.of_triangles(boards(box(*sides))), **keys)


def door(name, side):
    """Hinged by x = 0, and reaching to that side of it."""
    hinge = Joint("hinge", np.array([0.002 * side, -0.02, 0]), np.array([0.0, 0, -side]), np.radians(110))
    return block(name, *sorted([0.002 * side, 0.45 * side]), 0, 0.6, 0.002, 0.02, kind="door", joint=hinge)


def handle(name, side, proud):
    return block(f"{name} handle", *sorted([0.4 * side, 0.41 * side]), 0.3, 0.4, 0.0201, 0.02 + proud, parent=name)


def degrees(asset, name):
    return np.degrees(asset.by_name[name].joint.limit)


@pytest.mark.parametrize("proud", [0.01, 0.03, 0.06])
def test_two_doors_on_one_divider_stop_where_their_handles_would_meet(proud):
    parts = door("old", -1), handle("old", -1, proud), door("new", 1), handle("new", 1, proud)
    asset = check_motion(WALL.with_parts(parts), ["new", "new handle"])
    meeting = 90 - np.degrees(np.arctan((proud - 0.002) / 0.408))
    assert meeting - 0.6 < degrees(asset, "old") == degrees(asset, "new") < meeting + 0.01
    assert not any(part.faults for part in asset.parts)
    assert "old now stops at" in asset.notes[0]
    old, new = (triangles_of(asset.family(asset.by_name[name])) for name in ("old", "new"))
    for share in np.linspace(0, 1, 9):
        assert not collides_in_motion(transform(asset.poses(share)["old"], old), new, asset.by_name["new"].joint)


def test_a_new_part_shortens_an_old_one_or_takes_the_fault():
    def beside(x):
        return check_motion(WALL.with_parts([door("old", 1), block("post", x, x + 0.01, 0, 1, 0.3, 0.31)]), ["post"])

    assert degrees(beside(-0.04), "old") == pytest.approx(96, abs=0.5)
    blocked = beside(0.27)
    assert (blocked.by_name["old"].faults, blocked.by_name["post"].faults) == ((), ("would stop old at 45°",))


def test_a_flap_stops_under_the_open_drawer_above_it_which_keeps_its_travel():
    slide = Joint("slide", np.zeros(3), np.array([0, -1.0, 0]), 0.36)
    hinge = Joint("hinge", np.array([0, -0.02, 0.4]), np.array([-1.0, 0, 0]), np.radians(110))
    drawer = block("drawer", 0, 0.5, 0.403, 0.6, -0.38, 0.02, kind="drawer", joint=slide)
    flap = block("flap", 0, 0.5, 0, 0.4, 0.002, 0.02, kind="door", joint=hinge)
    frame = Asset.of_mesh(Mesh.of_triangles(boards(box(-0.1, -0.01, 0, 1, -0.4, 0))))
    asset = check_motion(frame.with_parts([drawer, flap]), ["flap"])
    assert (asset.by_name["drawer"].joint.limit, degrees(asset, "flap")) == pytest.approx((0.36, 90.3), abs=0.4)
    across = replace(
        drawer.moved(np.array([[0, 1, 0, 0.7], [-1, 0, 0, -0.05], [0, 0, 1, 0], [0, 0, 0, 1.0]])), name="b"
    )
    corner = check_motion(frame.with_parts([drawer, across]), ["b"])
    assert [part.joint.limit for part in corner.parts[1:]] == [0.36, 0.36]
    assert "one at a time" in corner.notes[0]

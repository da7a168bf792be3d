"""A file that is read the wrong way up, or in the wrong units, is refused rather than completed."""

import numpy as np
import pytest
import trimesh
from helpers import mesh_of
from physpart.model_runtime.complete.tape_measure import for_opening
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.formats.mesh_files import TO_Z_UP
from physpart.model_runtime.formats.reading import read_asset
from physpart.model_runtime.model.request import Request


def block(low, high):
    return trimesh.creation.box(bounds=[low, high]).triangles


def placed(triangles, shares):
    """With the origin at those shares of its bounds."""
    return triangles - triangles.min(axis=(0, 1)) - np.ptp(triangles, axis=(0, 1)) * shares


CUPBOARD = for_opening(Request("door"), (0.5, 0.7, 0.35))[0].body.triangles
FEET = [block((x, y, -0.1), (x + 0.04, y + 0.04, -0.018)) for x in (0, 0.46) for y in (0, 0.31)]
CHEST = placed(CUPBOARD @ TO_Z_UP["Y"], 0)  # it opens upward
ON_THE_FLOOR, CENTRED, AT_A_CORNER, AT_THE_BACK = (0.5, 0.5, 0), 0.5, 0, (0.5, 1, 0.5)
UPRIGHT = {
    "cupboard": (CUPBOARD, [ON_THE_FLOOR, CENTRED, AT_A_CORNER, AT_THE_BACK, (0, 1, 1), (0, 1, -2)]),
    "chest": (CHEST, [ON_THE_FLOOR, CENTRED, AT_A_CORNER, (0, 1, 0)]),
    "lidded box": (
        np.concatenate([CHEST, block((0, 0, 0.368), (0.536, 0.736, 0.39))]),
        [ON_THE_FLOOR, CENTRED, AT_A_CORNER, AT_THE_BACK],
    ),
}


def save(triangles, path, up):
    mesh_of(triangles @ TO_Z_UP[up]).export(path)
    return path


@pytest.mark.parametrize(("name", "up", "usual"), [("a.obj", "Z", "Y"), ("a.glb", "Z", "Y"), ("a.stl", "Y", "Z")])
def test_furniture_lying_down_is_refused_unless_up_is_given(tmp_path, sideboard, name, up, usual):
    footed = np.concatenate([CUPBOARD, *FEET])
    for triangles in (placed(sideboard, ON_THE_FLOOR), placed(CUPBOARD, ON_THE_FLOOR), placed(footed, CENTRED)):
        path = save(triangles, tmp_path / name, up)
        with pytest.raises(PartError, match=f"Set `up` to {up}"):
            read_asset(path)
        assert read_asset(path, up=up).asset.mesh.triangles == pytest.approx(triangles, abs=1e-6)
        assert read_asset(path, up=usual).up == usual


@pytest.mark.parametrize("thing", UPRIGHT)
@pytest.mark.parametrize(("name", "up"), [("a.obj", "Y"), ("a.stl", "Z")])
def test_what_stands_upright_is_read_wherever_its_origin_is(tmp_path, thing, name, up):
    triangles, origins = UPRIGHT[thing]
    for origin in origins:
        assert read_asset(save(placed(triangles, origin), tmp_path / name, up)).up == up


def test_a_part_of_a_size_that_none_has_names_the_units(batch, tmp_path):
    for kind, sides in [("drawer", (0.5, 2.1, 0.55)), ("drawer", (1.9, 0.2, 0.9)), ("door", (1.2, 2.6, 4))]:
        assert for_opening(Request(kind), sides)[1].kind == kind
    mesh_of(placed(CUPBOARD, ON_THE_FLOOR) * 10).export(tmp_path / "dm.ply")
    mesh_of(block((0, 0, 0), (3, 2, 3))).export(tmp_path / "feet.ply")
    door = {"kind": "door", "min": [0, -0.02, 0], "max": [3, -0.002, 3]}
    opening = {"opening": {"width": 10, "height": 4, "depth": 8}}
    results = batch(
        opening | {"name": "drawer", "kind": "drawer"},
        opening | {"name": "door", "kind": "door"},
        {"name": "giant", "input": "dm.ply", "kind": "door", "mark": {"point": [0, -2, 3], "normal": [0, -1, 0]}},
        {"name": "made", "input": "feet.ply", "kind": "all", "boxes": [door], "grip": "none"},
        {"name": "failed", "input": "feet.ply", "kind": "drawer", "mark": {"point": [1, 0, 1], "normal": [0, -1, 0]}},
    )[1]
    assert [(result["status"], "`units`" in result["message"]) for result in results.values()] == [("failed", True)] * 5
    assert "none is over 3 x 1.8 m" in results["made"]["message"]


def test_a_box_that_may_be_a_cupboard_on_its_back_is_read_with_a_note(tmp_path):
    (note,) = read_asset(save(placed(CHEST, CENTRED), tmp_path / "a.stl", "Z")).asset.notes
    assert "set `up` to Y" in note
    assert read_asset(save(placed(CHEST, ON_THE_FLOOR), tmp_path / "a.stl", "Z")).asset.notes == ()

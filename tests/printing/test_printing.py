import re
import shutil
import subprocess

import numpy as np
import pytest
from helpers import asset_of, collides_in_motion, distance, extent, job_for, mesh_of
from physpart.model_runtime.formats.export import export
from physpart.model_runtime.geometry.solids import solid_from
from physpart.model_runtime.model.print_settings import PrintSettings
from physpart.model_runtime.printing.prepare import prepare
from physpart.tools.samples import DOOR_MARK, boards, carcass, mark_at
from physpart.training.furniture.draft import box

POCKET = boards(*carcass(0.436, 0.186, 0.4))


def first_hits(mesh, origins, direction):
    points, rays, _ = mesh.ray.intersects_location(origins, np.tile(direction, (len(origins), 1)), multiple_hits=False)
    return np.linalg.norm(points - np.array(origins)[rays], axis=1)


def assert_works(printed, cabinet, settings, least=0.97):
    """The printed part moves in the printed cabinet, and keeps the clearance."""
    scale = 1000 * settings.scale
    own, fixed = printed.vertices[printed.faces] / scale, cabinet.vertices[cabinet.faces] / scale
    assert printed.fitted.faults == ()
    assert mesh_of(own * scale).is_volume
    assert mesh_of(own * scale).body_count == 1
    assert not collides_in_motion(fixed, own, printed.fitted.joint)
    assert distance(fixed, own) >= least * settings.clearance


@pytest.mark.parametrize("mount", ["inset", "overlay"])
def test_a_drawers_box_runs_at_the_asked_clearance_on_each_side(run, tmp_path, mount):
    mesh_of(POCKET).export(tmp_path / "pocket.ply")
    job = job_for("drawer", mark_at(0.2, 0.09), input="pocket.ply", mount=mount)
    for gap in (0.15, 0.25, 0.4):
        result, files = run(**job, print={"scale": 0.2, "clearance_mm": gap})
        (part,), drawer = result["parts"], files["drawer"]
        left, right = (first_hits(drawer, [[x, 40, 12]], [way, 0, 0]) for x, way in ((3.6, 1), (83.6, -1)))
        below = first_hits(drawer, [[40, 40, 3.6]], [0, 0, 1])
        assert [*left, *right, *below] == pytest.approx([gap] * 3, abs=0.03)
        assert part["print"]["smallest_gap_mm"] == pytest.approx(gap, abs=0.01)
        assert part["print"]["thinnest_wall_mm"] >= 1.6
        assert part["print"]["fits_bed"]


def test_walls_are_thickened_to_the_printers_minimum(make):
    drawer = make(POCKET, "drawer", mark_at(0.2, 0.09))
    for printer, wall in (("fdm", 1.6), ("resin", 1.0)):
        printed = prepare(asset_of(POCKET, [drawer]), PrintSettings(0.06, printer))[0]
        mesh = mesh_of(printed.vertices[printed.faces])
        across = np.sort(mesh.ray.intersects_location([[-5, 12, 5]], [[1, 0, 0]])[0][:, 0])
        assert wall <= across[1] - across[0] < 1.25 * wall


@pytest.mark.parametrize("clearance", [0.1, 0.3, 0.6])
@pytest.mark.parametrize(
    ("mount", "side"), [("inset", "left"), ("overlay", "right"), ("overlay", "bottom"), ("inset", "top")]
)
def test_a_door_always_gets_pins_that_hold_it_in_the_cabinet(make, mount, side, clearance):
    furniture, settings = boards(*carcass(0.4, 0.5, 0.3)), PrintSettings(0.2, clearance_mm=clearance)
    door, cabinet = prepare(
        asset_of(furniture, [make(furniture, "door", mark_at(0.2, 0.25), mount=mount, hinge=side)]), settings
    )
    assert_works(door, cabinet, settings)
    assert cabinet.vertices[:, 1].max() == pytest.approx(
        60 + 0.2, abs=0.1
    )  # its 6 mm back grows to a wall, and no more
    assert door.fitted.joint.limit > np.radians(85)
    assert mesh_of(cabinet.vertices[cabinet.faces]).body_count == 1
    fixed, hung = solid_from(cabinet.vertices, cabinet.faces), solid_from(door.vertices, door.faces)
    for way in np.vstack([np.eye(3), -np.eye(3)]):  # held in every direction, by the pins alone where it could leave
        assert (fixed ^ hung.translate(tuple(way * (clearance + 0.5)))).volume() > 0.1


def test_a_drawer_with_nothing_under_it_gets_runners(make):
    furniture, settings = boards(*carcass(0.44, 0.6, 0.4)), PrintSettings(0.2)
    drawer = make(furniture, "drawer", mark_at(0.2, 0.52), box=((0.02, 0, 0.44), (0.42, 0.018, 0.58)))
    printed, cabinet = prepare(asset_of(furniture, [drawer]), settings)
    assert_works(printed, cabinet, settings)
    dropped = solid_from(printed.vertices, printed.faces).translate((0, -20, -0.3))
    assert (solid_from(cabinet.vertices, cabinet.faces) ^ dropped).volume() > 5


def test_a_drawer_slides_past_the_hinge_of_the_door_beside_it(make):
    furniture, settings = (
        boards(*carcass(0.8, 0.35, 0.4), box(0.391, 0.409, 0.018, 0.332, -0.394, 0)),
        PrintSettings(0.2),
    )
    left, right = (((x, -0.02, 0), (x + 0.397, -0.002, 0.35)) for x in (0.0015, 0.4015))
    drawer = make(furniture, "drawer", mark_at(0.2, 0.2), box=left)
    door = make(furniture, "door", mark_at(0.6, 0.2), box=right, hinge="left")
    *fronts, cabinet = prepare(asset_of(furniture, [drawer, door]), settings)
    for front in fronts:
        assert_works(front, cabinet, settings)
    assert fronts[0].report["thinnest_wall_mm"] >= 1.6


def test_a_full_size_handle_has_m4_holes_at_standard_centres(make, sideboard):
    handle = make(sideboard, "handle", mark_at(0.2, 0.6, out=0.019), style="bar")
    (printed,) = prepare(asset_of(sideboard, [handle]), PrintSettings())
    section = solid_from(printed.vertices, printed.faces).rotate((-90, 0, 0)).slice(22).to_polygons()
    holes = [ring.mean(axis=0) for ring in section if np.ptp(ring, axis=0) == pytest.approx([3.8, 3.8], abs=0.05)]
    assert len(holes) == 2
    assert min(abs(np.linalg.norm(holes[0] - holes[1]) - centres) for centres in (64, 76, 96, 128, 160, 192, 224)) < 0.1


def test_a_models_handles_are_pegged_into_their_fronts(sideboard, furnished):
    printed = {one.fitted.name: one for one in prepare(asset_of(sideboard, furnished), PrintSettings(0.2))}
    for handle in (one for one in printed.values() if one.fitted.kind == "handle"):
        front = printed[handle.fitted.parent]
        assert (handle.fitted.faults, front.fitted.faults) == ((), ())
        peg, host = (solid_from(one.vertices, one.faces) for one in (handle, front))
        assert (peg ^ host).volume() == 0
        assert (peg.translate((0.6, 0, 0)) ^ host).volume() > 0.5


def test_a_carcass_of_single_planes_is_printed_solid_and_hollow(make):
    planes, settings = boards(*carcass(0.4, 0.2, 0.3, board=0)), PrintSettings(0.2, cabinet=True)
    drawer, cabinet = prepare(asset_of(planes, [make(planes, "drawer", mark_at(0.2, 0.1))]), settings)
    assert_works(drawer, cabinet, settings)
    assert mesh_of(cabinet.vertices[cabinet.faces]).is_volume
    assert cabinet.report["thinnest_wall_mm"] >= 1.59


def test_a_tape_measure_is_enough(run):
    job = {"name": "a", "opening": {"width": 300, "height": 120, "depth": 350}, "units": "mm", "kind": "drawer"}
    result, files = run(**job, print={"lay_flat": True, "test_piece": True, "split": False})
    drawer, gauge = files["drawer"], files["test-piece"]
    assert not result["parts"][0]["print"]["fits_bed"]
    assert drawer.bounds[0] == pytest.approx([0, 0, 0])
    assert drawer.extents[[0, 2]] == pytest.approx([299.5, 119.5], abs=0.03)
    assert 330 < drawer.extents[1] < 350
    widths = 2 * first_hits(gauge, [[7 + 14 * hole, 9.5, 2] for hole in range(6)], [1, 0, 0])
    assert np.sort(widths) == pytest.approx(6 + 0.2 * np.arange(1, 7), abs=1e-4)


def test_a_door_lies_flat(make, sideboard):
    door = make(sideboard, "door", DOOR_MARK)
    (printed,) = prepare(asset_of(sideboard, [door]), PrintSettings(lay_flat=True))
    assert extent(printed.vertices)[:, 2] == pytest.approx([0, 1000 * np.ptp(door.vertices[:, 1])], abs=0.1)


@pytest.mark.skipif(not shutil.which("prusa-slicer"), reason="needs PrusaSlicer")
def test_a_real_slicer_takes_the_files_at_their_size_with_nothing_to_repair(sideboard, furnished, tmp_path):
    settings = PrintSettings(0.1, cabinet=True, lay_flat=True, test_piece=True)
    done = export(asset_of(sideboard, furnished), ["stl", "3mf"], tmp_path, settings)
    entries = [done.entries[part.name] for part in furnished]
    sizes = [entry["print"]["size_mm"] for entry in entries] + [done.cabinet["size_mm"]]
    assert sorted(sizes[-1])[1] == pytest.approx(84.5, abs=0.1)
    files = [entry["stl"] for entry in entries] + [done.files["cabinet_stl"]]
    for names in (files, ["object.3mf"]):
        info = subprocess.run(["prusa-slicer", "--info", *names], cwd=tmp_path, capture_output=True, text=True).stdout
        assert re.findall(r"manifold = (\w+)", info) == ["yes"] * len(sizes)
        assert not re.search("fixed|removed|reversed|backwards|degenerate|open_edges", info)
        found = np.array(re.findall(r"size_. = (\S+)", info), float).reshape(-1, 3)
        assert np.sort(found, axis=0) == pytest.approx(np.sort(sizes, axis=0), abs=0.02)
    for name, height in (
        ("drawer.stl", done.entries["drawer"]["print"]["size_mm"][2]),
        ("test-piece.stl", 6),
        ("object.3mf", sizes[-1][2]),
    ):
        subprocess.run(
            ["prusa-slicer", "-g", "--layer-height", "0.3", "-o", "a.gcode", name],
            cwd=tmp_path,
            check=True,
            capture_output=True,
        )
        assert float(re.findall(r";Z:(\S+)", (tmp_path / "a.gcode").read_text())[-1]) == pytest.approx(height, abs=0.3)

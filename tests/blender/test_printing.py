import bpy
import numpy as np
import pytest
import trimesh
from helpers import world_points


def test_a_knob_for_a_measured_shaft_keeps_its_bore_through_a_variation_and_a_print(scene, tmp_path):
    scene.physpart.kind, scene.physpart.hardware.type, scene.physpart.hardware.size_mm = "KNOB", "d-shaft", (38, 0, 0)
    bpy.ops.physpart.from_measurements()
    bpy.ops.physpart.next_variation()
    assert np.ptp(world_points(bpy.context.object), axis=0)[0] == pytest.approx(0.038, abs=2e-4)
    scene.physpart.printing.clearance_mm = 0.1
    bpy.ops.physpart.export_print(filepath=str(tmp_path / "a.stl"), format="STL")
    loops = trimesh.load_mesh(tmp_path / "a.stl").section([0, 0, 1], [0, 0, 3]).discrete
    assert min(sorted(np.ptp(loop, axis=0)[:2]) for loop in loops) == pytest.approx([4.7, 6.2], abs=0.03)


def test_a_large_drawer_with_dividers_is_written_in_pieces(scene, tmp_path):
    scene.physpart.opening, scene.physpart.printing.dividers = (0.3, 0.06, 0.15), (1, 0)
    bpy.ops.physpart.from_measurements()
    bpy.ops.physpart.export_print(filepath=str(tmp_path / "a.stl"), format="STL")
    pieces = [trimesh.load_mesh(path) for path in tmp_path.glob("*.stl")]
    assert [piece.is_volume and piece.extents.max() < 220 for piece in pieces] == [True, True]

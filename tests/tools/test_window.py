"""The add-on in a real Blender window, used by mouse and keyboard."""

import os

import pytest
import trimesh
from physpart.tools import window


@pytest.mark.skipif(window.LAUNCHER not in os.environ, reason="needs a windowed Blender; .ci/run provides one")
def test_the_whole_job_by_mouse_in_a_real_window(scene, tmp_path):
    facts, _ = window.walk_through(tmp_path)
    assert "error" not in facts, facts["error"]
    assert (facts["marked after Esc"], facts["highlight"], facts["marked"]) == (False, "Door", True)
    assert facts["added"] == [
        f"Sideboard {name}" for name in ("Door", "Door Frame", "Door Joint", "Handle", "Handle Joint")
    ]
    assert facts["dragged open"] == pytest.approx(0.75, abs=0.05)
    assert trimesh.load_mesh(tmp_path / "door.stl").extents == pytest.approx([447, 17.5, 547], abs=1)
    assert facts["open after undo"] == 0
    assert facts["heights"][0] - facts["heights"][1] == pytest.approx(0.1, abs=0.01)
    assert facts["left after undo"] == []
    assert "removed" in facts["cabinet deleted"][0]
    assert facts["cabinet deleted"][1] == []
    assert facts["described"] == 2 * ["Sideboard Door"] + 2 * ["Sideboard Drawer"]
    assert facts["left after undoing it"] == 0
    assert (facts["running before load"], facts["after load"]) == ("Complete Part", ["", 0])

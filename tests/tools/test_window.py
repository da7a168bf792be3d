"""The add-on in a real Blender window, used by mouse and keyboard."""

import os

import pytest
import trimesh
from physpart.tools import window


@pytest.mark.skipif(window.LAUNCHER not in os.environ, reason="needs a windowed Blender; .ci/run provides one")
def test_the_whole_job_by_mouse_in_a_real_window(scene, tmp_path):
    facts, _ = window.walk_through(tmp_path)
    assert "error" not in facts, facts["error"]
    assert (facts["cabinet"], facts["ticked"]) == ("Sideboard", [False, True])
    assert (facts["marked after Esc"], facts["highlight"], facts["marked"]) == (False, "Door", True)
    assert facts["added"] == ["Sideboard Door", "Sideboard Handle"]
    assert facts["adjusted"] == [["Door", "generated"], ["Door", "copied"]]
    assert facts["dragged open"] == pytest.approx(0.75, abs=0.05)
    assert trimesh.load_mesh(tmp_path / "door.stl").extents == pytest.approx([447, 17.5, 547], abs=1)
    assert facts["open after undo"] == 0 and facts["edit kept while asking"]
    assert facts["heights"][0] - facts["heights"][1] == pytest.approx(0.1, abs=0.01)
    assert facts["style"] is not None
    assert facts["left after undo"] == []
    assert facts["fronts"] == facts["added again"] == ["drawer", "door left", "door right"]
    assert (facts["rehung"], facts["after drop"], facts["undone"]) == ("door top", 2, True)
    assert facts["described"] == 2 * ["Sideboard Door"] + 2 * ["Sideboard Drawer"]
    assert (facts["collections"], facts["left after undoing it"]) == (["Sideboard"], 0)
    assert "removed" in facts["cabinet deleted"][0]
    assert facts["cabinet deleted"][1] == []
    assert (facts["running before load"], facts["after load"]) == ("Complete Part", ["", 0])

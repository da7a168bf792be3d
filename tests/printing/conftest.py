import itertools

import pytest
import trimesh
from physpart.model_runtime.service.queued_job import QueuedJob
from physpart.model_runtime.service.runner import run_job


@pytest.fixture
def run(models, tmp_path):
    """Runs a job in this process. Gives its result, and each STL file that it wrote by its stem."""
    numbers = itertools.count()

    def run(expected="ok", **keys):
        folder = tmp_path / str(next(numbers))
        result = run_job(QueuedJob({"name": "a", "export": ["stl"]} | keys, tmp_path, folder), models, None)
        assert result["status"] == expected, result["message"]
        return result | {"folder": folder}, {path.stem: trimesh.load_mesh(path) for path in folder.glob("*.stl")}

    return run

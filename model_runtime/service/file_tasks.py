"""The worker's tasks that read or write files, simulate, or describe."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..describe.models import object_models
from ..describe.pipeline import describe
from ..formats.urdf_import import read_urdf
from ..networks.models import Models
from ..simulation.gripper import try_opening
from ..simulation.real_size import at_real_size
from .queued_job import QueuedJob
from .runner import run_job
from .sidebar_export import export_stl, export_test_piece, export_to


def tasks(models: Models, device: str, blender: Any) -> dict[str, Callable[..., Any]]:
    def together(jobs: list[QueuedJob]) -> list[Any]:
        with ThreadPoolExecutor(len(jobs)) as pool:
            return list(pool.map(lambda job: run_job(job, models, None), jobs))

    return {
        "export": lambda asset, target, *rest: export_to(asset, Path(target), *rest),
        "stl": lambda asset, target: export_stl(asset, Path(target)),
        "test piece": lambda target, fixing: export_test_piece(Path(target), fixing),
        "urdf": lambda path, settings: at_real_size(replace(read_urdf(Path(path)), simulation=settings))[0],
        "gripper": lambda asset: try_opening(at_real_size(asset)[0]),
        "describe": lambda wish, recipe=None, kept=None: describe(
            wish, object_models(models.device), recipe, kept, blender.progress
        ),
        "jobs": together,
        "job": lambda job, has_blender: run_job(job, models, blender if has_blender else None),
    }

"""Procedural furniture that no network was trained on, for tests and measurements."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import trimesh
from trimesh.exchange.ply import export_ply
from trimesh.transformations import rotation_matrix

from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.model.asset import Part
from ..model_runtime.model.kinds import DOOR, DRAWER, Kind
from ..model_runtime.model.placement import TO_SCENE
from ..model_runtime.model.request import Mark
from ..model_runtime.service.staging import recorded_files
from .examples import click_on, part_of, placed
from .furniture.generator import without

Case = tuple[Array, Mark, Part]


def _is_bare(drawer: Part) -> bool:
    """Whether it is only a front, which does not reach to the middle of its pocket."""
    return bool(drawer.vertices[:, 2].min() > placed(drawer).envelope[:, 2].mean())


def unseen_cases(kind: Kind, count: int, first_seed: int = 0) -> Iterator[Case]:
    """Furniture at a random turn, less one part, with a mark for it and the part itself."""
    for seed in range(first_seed, first_seed + count):
        rng = np.random.default_rng(seed)
        furniture, missing = part_of(kind, rng)
        while kind is DRAWER and _is_bare(missing):  # its carcass may be a solid block
            furniture, missing = part_of(kind, rng)
        to_scene = rotation_matrix(rng.uniform(0, 2 * np.pi), [0, 0, 1]) @ TO_SCENE
        mark = Mark(tuple(transform(to_scene, click_on(missing, rng))), tuple(to_scene[:3, 2]))
        yield transform(to_scene, without(furniture, missing.name)), mark, missing.moved(to_scene)


def write_jobs(count: int, folder: Path) -> Path:
    """Meshes and a job file: half of them lack a drawer, and half a door."""
    jobs = []
    cases = *unseen_cases(DRAWER, count // 2), *unseen_cases(DOOR, count - count // 2, count // 2)
    with recorded_files(folder, "jobs") as staging:
        for number, (triangles, mark, missing) in enumerate(cases):
            name = f"{missing.kind}-{number}"
            mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles))
            (staging / f"{name}.ply").write_bytes(export_ply(mesh))
            jobs.append({"name": name, "input": f"{name}.ply", "kind": missing.kind, "mark": vars(mark)})
        (staging / "jobs.json").write_text(json.dumps({"jobs": jobs}, indent=1))
    return folder / "jobs.json"

"""The cases to measure on: procedural, a folder of them, or the parts of a data set's objects."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np
from pydantic import BaseModel

from ...model_runtime.errors import PartError
from ...model_runtime.formats.mesh_files import read_mesh
from ...model_runtime.model.asset import Part
from ...model_runtime.model.joint import Joint
from ...model_runtime.model.kinds import KINDS, KindName
from ...model_runtime.model.mesh import Mesh
from ...model_runtime.model.request import Mark, Vector
from ..own_objects import cases_in, urdf_files
from ..unseen import Case, unseen_cases

Loader = Callable[[], Iterable[Case]]  # small enough to hand to another process
Item = TypeVar("Item")
EACH = 2  # parts of each kind from one object


class _Joint(BaseModel):
    type: Literal["slide", "hinge", "fixed"] = "fixed"
    origin: Vector = (0, 0, 0)
    axis: Vector = (0, 0, 1)
    range: tuple[float, float] = (0, 0)


class _Case(BaseModel):
    kind: KindName
    mark: Mark
    joint: _Joint | None = None


def read_case(path: Path) -> list[Case]:
    try:
        case = _Case.model_validate_json(path.read_bytes().decode("utf-8-sig"))
    except ValueError as error:
        raise PartError(f"{path} is not a valid case: {' '.join(str(error).split())}") from error
    furniture, truth = (read_mesh(path.with_name(name))[0] for name in ("base.ply", "truth.ply"))
    given = case.joint or _Joint()
    joint = Joint(given.type, np.array(given.origin), np.array(given.axis), given.range[1] - given.range[0])
    return [(furniture, case.mark, Part(path.parent.name, case.kind, "", Mesh.of_triangles(truth), joint))]


def _unseen(kind: str, seed: int) -> Iterable[Case]:
    return unseen_cases(KINDS[kind], 1, seed)


def _evenly(items: list[Item], most: int) -> list[Item]:
    return [items[n] for n in np.unique(np.linspace(0, len(items) - 1, most).round().astype(int))]


def _some_cases_in(path: Path, each: int) -> list[Case]:
    """An oven's eight knobs would take eight times as long as one, and count eight times."""
    cases = list(cases_in(path))
    kinds = [[case for case in cases if case[2].kind == kind] for kind in KINDS]
    return [case for alike in kinds if alike for case in _evenly(alike, each)]


def loaders(folder: Path | None, count: int | None, each: int = EACH) -> list[Loader]:
    """`count` is of each kind's procedural objects, or else the most cases or objects to take, evenly spread."""
    if folder is None:
        return [partial(_unseen, kind, seed) for kind in KINDS for seed in range(count or 20)]
    found: list[Loader] = [partial(read_case, path) for path in sorted(folder.rglob("case.json"))]
    found = found or [partial(_some_cases_in, path, each) for path in urdf_files(folder)]
    return _evenly(found, count or len(found))

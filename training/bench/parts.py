"""PhysPart's Tables 1 to 4, and the stages that this project adds to them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from manifold3d import Manifold
from trimesh.transformations import rotation_matrix

from ...model_runtime.analysis.furniture import Furniture
from ...model_runtime.analysis.survey import survey
from ...model_runtime.complete.candidates import generated
from ...model_runtime.complete.pipeline import complete_part
from ...model_runtime.complete.propose import propose
from ...model_runtime.complete.task import Task, task_for
from ...model_runtime.errors import PartError
from ...model_runtime.geometry.boxes import bounds, size
from ...model_runtime.geometry.solids import box_of, solid_from
from ...model_runtime.geometry.transforms import Array, transform
from ...model_runtime.model.asset import Part
from ...model_runtime.model.kinds import KINDS, SIDES
from ...model_runtime.model.placement import Placement
from ...model_runtime.model.request import Mark, Request
from ...model_runtime.networks.models import Models, best_device
from ...model_runtime.parts.build import build_part
from ...model_runtime.parts.kinds import rules_for
from ...model_runtime.parts.kinds.grip import Grip
from ..own_examples import hinge_of, in_slot, solid_of
from ..unseen import Case
from .baselines import baselines
from .cases import Loader
from .distances import compare, normalised_cloud
from .plausibility import is_plausible
from .progress import Progress, Score

ROTATIONS = 3  # of each case about the vertical
BARE_FRONT = 0.08  # metres: a drawer no deeper than this has no box to compare
SAME = 2e-5  # metres: meshes whose vertices differ by less are the same one, turned and turned back
TRUTH = "The removed parts"


@dataclass(frozen=True)
class Row:
    networks: str = "own"
    guidance: bool = True
    exact: bool = False
    siblings: bool = False


ROWS = {
    "3D-CVAE": Row("vae", guidance=False),
    "Diffusion, unguided": Row(guidance=False),
    "Diffusion, guided": Row(),
    "Guided, regressed pose": Row("regression"),
    "Guided, no box condition": Row("boxless"),
    "With the exact fit": Row("product", exact=True),
    "With the fit and siblings": Row("product", exact=True, siblings=True),
}


@cache
def _networks(weights: Path, others: Path | None, device: str) -> dict[str, Models]:
    own = Models.load(weights, best_device(device))
    return {"own": replace(own, curves=None), "product": own} | (baselines(own, others) if others else {})


class _Reference:
    """A case in its slot's frame, to measure parts against."""

    def __init__(self, case: Case) -> None:
        self.site, self.truth = in_slot(case)
        self.box, self.cloud = bounds(self.truth.vertices), normalised_cloud(self.truth.triangles)
        self.has_shape = self.truth.kind != "drawer" or size(self.box)[2] > BARE_FRONT
        self._measured: list[tuple[Array, Score]] = []

    def plausible(self, solid: Manifold) -> bool:
        """With the removed part's kind of motion, and its hinge's side, on this part's own box."""
        truth = self.truth
        if solid.is_empty():
            return False
        hinge, turns = SIDES[hinge_of(truth)], truth.joint.type == "hinge"
        joint = Placement(KINDS[truth.kind], "", box_of(solid), hinge=hinge, turns=turns).joint
        return is_plausible(solid, joint, self.site.furniture, self.box.mean(axis=0))

    def score(self, part: Part | None) -> Score:
        """Rows and rotations often make the very same mesh, which is measured once."""
        if part is None or not len(part.faces):
            return {"plausible": False} | ({"f_score": 0.0} if self.has_shape else {})
        corners = np.sort(part.vertices, axis=0)
        for known, score in self._measured:
            if known.shape == corners.shape and np.abs(known - corners).max() < SAME:
                return score
        score = {"plausible": self.plausible(solid_from(part.vertices, part.faces))}
        if self.has_shape:
            score["chamfer"], score["f_score"] = compare(normalised_cloud(part.triangles), self.cloud)
        self._measured.append((corners, score))
        return score


def _as_proposed(task: Task) -> Part:
    """The paper's pipeline: the likeliest box as the network gave it, with no snapping and no fit."""
    request, setting, rules = task.request, task.setting, rules_for(task.kind)
    proposal = propose(survey(setting.furniture, task.kind), task.kind, task.models)[0]
    placement = Placement(task.kind, rules.style(proposal, request), proposal.box)
    if isinstance(rules, Grip):
        placement = replace(placement, box=rules.at_mark(placement) + np.array([0, 0, proposal.box[0, 2]]))
    candidate = next(generated(task, rules.placements(placement, proposal, request, setting)))
    return build_part(candidate.solid, candidate.placement, setting, fit=False)


def _made(task: Task | None, row: Row, models: Models) -> Part | None:
    if task is None:
        return None
    request = replace(task.request, match_siblings=row.siblings, guidance=row.guidance, fit=row.exact)
    task = replace(task, request=request, models=models)
    try:
        return complete_part(task, lambda stage: None).part if row.exact else _as_proposed(task)
    except PartError:
        return None


def _scores(case: Case, networks: dict[str, Models]) -> Iterator[Score]:
    (triangles, mark, truth), reference = case, _Reference(case)
    if reference.has_shape:
        with suppress(PartError):  # no solid can be made of it
            yield {"row": TRUTH, "plausible": reference.plausible(solid_of(reference.truth))}
    for angle in np.random.default_rng(len(triangles)).uniform(0, 2 * np.pi, ROTATIONS):
        turn = rotation_matrix(angle, [0, 0, 1])
        furniture, to_slot = Furniture(transform(turn, triangles)), np.linalg.inv(turn @ reference.site.to_scene)
        turned = Mark(*map(tuple, transform(turn, np.array([mark.point, mark.normal]))))
        task = None
        with suppress(PartError):  # the rows share it, and with it the furniture's ray-casting scene
            task = task_for(furniture, Request(KINDS[truth.kind].name, turned), networks["own"])
        for name, row in ROWS.items():
            if row.networks in networks:
                part = _made(task, row, networks[row.networks])
                passed = part is not None and not part.faults
                yield {"row": name, "exact": passed} | reference.score(part and part.moved(to_slot))


def score_cases(load: Loader, weights: Path, others: Path | None, device: str, progress: Progress) -> list[Score]:
    def measure(case: Case) -> list[Score]:
        return list(_scores(case, _networks(weights, others, device)))

    return [
        {"case": case[2].name, "kind": case[2].kind} | one
        for case in load()
        for one in progress.scores(case, partial(measure, case))
    ]


def tables(scores: list[Score]) -> str:
    """In Markdown, one for each kind."""
    columns = {"chamfer": "{:.5f}", "f_score": "{:.3f}", "plausible": "{:.1%}", "exact": "{:.1%}"}
    values: dict[tuple[str, ...], list[float]] = defaultdict(list)
    for score in scores:
        for column in columns.keys() & score.keys():
            values[score["kind"], score["row"], column].append(score[column])
    lines = []
    for kind in KINDS:
        if trials := len(values[kind, "Diffusion, guided", "exact"]):
            title = f"{kind.title()}: {trials // ROTATIONS} cases x {ROTATIONS}"
            lines += ["", f"| {title} | Chamfer | F-score | Plausible | Exact check |", "|---" * 5 + "|"]
        for row in (row for row in (*ROWS, TRUTH) if values[kind, row, "plausible"]):
            cells = (form.format(np.mean(v)) if (v := values[kind, row, c]) else "" for c, form in columns.items())
            lines.append(f"| {row} | {' | '.join(cells)} |")
    return "\n".join(lines)

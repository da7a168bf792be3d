"""Complete Part: Figure 2 of the paper, a stage a line."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from manifold3d import Manifold

from .aim import likely_mark, site_for
from .answers import Completion
from .articulation import transform
from .bring import grip_spots
from .check import carrying, check
from .errors import PartError
from .fit import cut, fit_box
from .furniture import Furniture, Site
from .generate import generate
from .guide import Guide
from .kinds import CLEARANCE, DOOR, KINDS
from .looks import commonest_face, looks
from .meshing import mesh
from .networks.models import Models
from .place import placements
from .placement import Placement
from .propose import proposals, read
from .request import Mark, Request
from .seat import seat
from .siblings.finder import Siblings
from .siblings.match import Match
from .survey import point_cloud, survey

ATTEMPTS = 5
Progress = Callable[[str], None]


@dataclass
class _Job:
    """One part in the making."""

    site: Site
    request: Request
    models: Models
    rng: np.random.Generator
    siblings: Siblings

    @property
    def clearance(self) -> float:
        return CLEARANCE if self.request.clearance is None else self.request.clearance / self.site.scale

    def candidates(self) -> Iterator[tuple[Placement, Match | None]]:
        """Survey and propose. The likeliest placement is tried as a sibling's copy before it is generated."""
        site, request, kind = self.site, self.request, KINDS[self.request.kind]
        view = survey(site.furniture, kind)
        boxes = proposals(read(view, kind, self.models), view, kind, self.models, self.rng)[:ATTEMPTS]
        for number, placement in enumerate(islice(placements(boxes, request, site, view, self.clearance), ATTEMPTS)):
            if number == 0 and request.match_siblings and not request.style:
                for match in self.siblings.matches(placement, keep_box=bool(request.box or request.mount)):
                    yield match.placement, match
            yield placement, None

    def _drawer_box(self, placement: Placement) -> Manifold:
        return mesh(
            generate(placement, point_cloud(self.site.furniture, placement, self.rng), None, self.models, self.rng)
        )

    def make(self, placement: Placement, match: Match | None) -> tuple[Completion, Placement]:
        furniture, request, clearance, is_grip = (
            self.site.furniture,
            self.request,
            self.clearance,
            placement.kind.is_grip,
        )
        shape = None
        if match is None:
            guide = Guide(placement, furniture, clearance, self.models, self.rng) if request.guidance else None
            shape = generate(placement, point_cloud(furniture, placement, self.rng), guide, self.models, self.rng)
            placement = shape.placement
        if request.fit and not is_grip:
            placement = fit_box(placement, furniture, clearance)
        if shape:
            solid, copies = mesh(replace(shape, placement=placement)), []
        elif match:
            solid, copies = match.solid(placement, self._drawer_box)
        if request.fit and is_grip:
            solid, placement = seat(solid, placement, furniture)
        elif request.fit:
            solid = cut(solid, placement, furniture, clearance)
        part = check(solid, placement, self.site, clearance)

        assert request.mark
        if match:
            part = replace(part, made="sibling", style="as its sibling")
        beside = commonest_face(placement, furniture)
        other_grip = self.siblings.grip_look() if is_grip else None
        triangles = transform(np.linalg.inv(self.site.to_scene), part.triangles)
        look = looks(triangles, placement, copies, beside if other_grip is None else other_grip)
        hinge, host = placement.hinge if placement.kind is DOOR else None, beside if is_grip else None
        return Completion(part, request.mark, self.site.scene_box(placement.box), hinge, look, host), placement

    def best(self, progress: Progress) -> tuple[Completion, Placement]:
        """The first candidate that passes the check or, failing that, the one with the fewest faults."""
        failures, refusals = [], []
        progress("Finding the slot")
        for placement, match in self.candidates():
            progress("Copying a sibling" if match else "Generating")
            try:
                made = self.make(placement, match)
            except PartError as refusal:
                refusals.append(refusal)
                continue
            # Without the fit a run is an ablation, and trying again would hide what that stage leaves undone.
            if not made[0].part.faults or not self.request.fit:
                return made
            failures.append(made)
        if not failures:
            raise refusals[0]
        return min(failures, key=lambda made: len(made[0].part.faults))


def _start(furniture: Furniture, request: Request, models: Models) -> _Job:
    kind, rng = KINDS[request.kind], np.random.default_rng(request.seed)
    # The search has its own random numbers, so that its mark, given back, makes the same part.
    mark = request.mark or likely_mark(furniture, kind, models, np.random.default_rng(request.seed))
    site = site_for(furniture, kind, mark)
    return _Job(site, replace(request, mark=mark), models, rng, Siblings(site.furniture))


def _grips(
    furniture: Furniture, job: _Job, front: Completion, placement: Placement, progress: Progress
) -> list[Completion]:
    """The paper's sequential completion: the furniture with its new front is the next part's furniture."""
    site, request = job.site, job.request
    usual, spots = grip_spots(placement, job.siblings.fronts(placement.box), site.furniture.bounds[0, 1])
    kind = usual.name if request.grip == "auto" else request.grip
    assert kind
    assembly = Furniture(np.concatenate([furniture.triangles, front.part.triangles]))
    look_of = np.concatenate([np.arange(len(furniture.triangles)), front.looks_like])
    grips = []
    for number, spot in enumerate(spots, 1):
        mark = Mark(tuple(transform(site.to_scene, np.array([*spot, placement.box[1, 2]]))), site.normal)
        wanted = Request(kind, mark, request.seed, knob="pull", match_siblings=request.match_siblings)
        grip = _start(assembly, wanted, job.models).best(progress)[0]
        part = replace(grip.part, name=kind if number == 1 else f"{kind}-{number}", parent=front.part.name)
        grips.append(replace(grip, part=part, looks_like=look_of[grip.looks_like], host=None))
    return grips


def complete(
    furniture: Furniture, request: Request, models: Models, progress: Progress = lambda stage: None
) -> list[Completion]:
    """The part, and then the grips that it was asked to bring."""
    job = _start(furniture, request, models)
    first, placement = job.best(progress)
    if not request.grip or first.part.faults:
        return [first]
    grips = _grips(furniture, job, first, placement, progress)
    return [replace(first, part=carrying(first.part, [grip.part for grip in grips], placement, job.site)), *grips]

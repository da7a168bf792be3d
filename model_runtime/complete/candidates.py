"""The shapes that are tried for a part: a twin's copy, or a sample of the shape model guided by the furniture."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
from manifold3d import Manifold

from ..analysis.openings import walls_at
from ..analysis.survey import point_cloud
from ..geometry.boxes import OUTWARD, size
from ..geometry.transforms import Array
from ..geometry.triangles import scatter
from ..model.placement import Placement
from ..motion.sweep import swept_bounds
from ..networks.curve_coding import NUMBERS
from ..parts.generate import Drawing, Shape, ShapeInput, drawing_input, generate, shape_input
from ..parts.guide import NEAR, SURFACE_POINTS, guide_arrays
from ..parts.kinds import rules_for
from ..parts.kinds.drawer import with_face
from ..parts.meshing import mesh, swept
from ..parts.siblings.chosen import Chosen
from ..parts.siblings.match import Copy, Match
from ..parts.variations import variation
from .task import Task

SAME_WIDTH = 0.05  # the share by which the gaps around two equal fronts can make them differ
RETRY = 0.25  # of unit noise, added for a later candidate: enough to lose a flaw, and not the look
PLAIN_FACE = "slab"


@dataclass
class Candidate:
    task: Task
    placement: Placement  # before the fit
    source: Shape | Drawing | Match
    copies: list[Copy] = field(default_factory=list)  # of the twin's pieces, once they have been used
    found_in: Array | None = None  # from the frame that the twin was found in to the scene, if not the task's

    @property
    def is_twin(self) -> bool:
        """Whether it is a copy that is as wide as its original."""
        if not isinstance(self.source, Match):
            return False
        return bool(np.isclose(size(self.source.face.box)[0], size(self.placement.box)[0], rtol=SAME_WIDTH))

    def again(self, task: Task) -> "Candidate":
        """The same shape, for an equal place at another task's mark."""
        opening, bow = self.task.setting.opening, self.task.setting.bow
        opening = opening and replace(opening, walls=walls_at(task.setting.furniture, np.zeros(2), opening.rim))
        found_in = self.task.setting.site.to_scene if self.found_in is None else self.found_in
        return replace(self, task=task.with_setting(opening=opening, bow=bow), found_in=found_in)

    def solid(self, placement: Placement) -> Manifold:
        """Mesh: the shape as one solid that fills the fitted placement."""
        if isinstance(self.source, Match):
            solid, copies = self.source.solid(placement, self._unguided)
            self.copies = [replace(copy, found_in=self.found_in) for copy in copies]
            return solid
        solid, models = self._meshed(replace(self.source, placement=placement)), self.task.models
        if placement.pocket is not None and models.knows_curves(placement.style) and models.draws(PLAIN_FACE):
            placement = replace(placement, face=placement.face or PLAIN_FACE)
        return with_face(solid, placement, self._unguided)

    def _meshed(self, shape: Shape | Drawing) -> Manifold:
        if isinstance(shape, Shape):
            return mesh(shape)
        request, fixing, curves = self.task.request, self.task.setting.fixing, shape.curves
        if fixing and fixing.is_shaft:  # the bore needs the knob's whole height, and a groove shows the setting
            curves = curves | {"pointer": 0 * curves["pointer"]}
        return swept(curves, shape.placement, request.detail or ("high" if request.fixing else "medium"))

    def _unguided(self, placement: Placement) -> Manifold:
        return self._meshed(generate([_shape_input(self.task, placement, 0, guided=False)], self.task.models)[0])


def _drawing_input(task: Task, placement: Placement, number: int, guide: dict[str, Array]) -> ShapeInput:
    """Seed 0 takes after the neighbour or, with none, gives the most typical part. Other seeds are free draws."""
    request, neighbour = task.request, task.neighbour
    assert task.models.curves
    retry = np.random.default_rng([request.seed, number]).standard_normal(NUMBERS)
    noise = variation(placement, request.seed, task.models.curves) + RETRY * retry * bool(number)
    if request.seed or not neighbour:
        return drawing_input(placement, None, guide, noise)
    if not placement.kind.is_grip or placement.style == neighbour.style:  # any front can share an edge and a frame
        return drawing_input(placement, neighbour.seen, guide, noise)
    if request.style or request.knob or not rules_for(placement.kind).has_one_style:
        return drawing_input(placement, None, guide, noise)
    # Whether a knob turns is for the furniture to say. Either way, it looks like the one beside it.
    like = drawing_input(replace(placement, style=neighbour.style), neighbour.seen, guide, noise)
    return replace(like, placement=placement)


def _shape_input(task: Task, placement: Placement, number: int, guided: bool) -> ShapeInput:
    """Each candidate has its own random numbers, so that a batch makes what one at a time would."""
    furniture, clearance, rules = (
        task.setting.furniture,
        task.setting.clearance,
        rules_for(placement.kind, placement.door),
    )
    surface, cutters, rng = np.zeros((0, 3)), [], np.random.default_rng([task.request.seed, number])
    if guided:
        reach = swept_bounds(placement.envelope, placement.joint) + OUTWARD * NEAR
        surface = scatter(furniture.inside(reach), SURFACE_POINTS, np.random.default_rng(number))
        cutters = rules.cutters(placement, furniture, clearance) if task.request.fit else []
    guide = guide_arrays(placement, surface, clearance, np.random.default_rng(number), cutters)
    if task.models.draws(placement.style):
        return _drawing_input(task, placement, number, guide)
    # Seed 0 gives the likeliest style or, where there is only one, the most typical shape.
    is_typical = rules.has_one_style and not (task.request.seed or number)
    return shape_input(placement, point_cloud(furniture, placement, rng), guide, None if is_typical else rng)


def copied(task: Task, placement: Placement) -> Iterator[Candidate]:
    """Copies of the likest part that the furniture already has, unless a style was asked for."""
    request = task.request
    if request.match_siblings and not request.style:
        for match in task.setting.siblings.matches(placement, bool(request.box or request.mount), task.setting.opening):
            yield Candidate(task, match.placement, match)


def as_chosen(task: Task, chosen: Chosen, placements: Iterable[Placement]) -> Iterator[Candidate]:
    for placement in placements:
        match = chosen.match(placement, task.setting.furniture, task.setting.site.scale, bool(task.request.box))
        yield Candidate(task, match.placement, match)


def generated(task: Task, placements: Iterable[Placement]) -> Iterator[Candidate]:
    """The first mostly passes, so it goes alone. The rest go through the networks in batches."""
    numbered, count = enumerate(placements), 1
    while batch := list(islice(numbered, count)):
        inputs = [_shape_input(task, placement, number, task.request.guidance) for number, placement in batch]
        yield from (Candidate(task, shape.placement, shape) for shape in generate(inputs, task.models))
        count = task.models.at_once

"""Propose: boxes drawn by score-based diffusion, ranked by energy and mean-pooled (paper, section 3)."""

import numpy as np
import torch

from ..geometry.boxes import shared, size
from ..geometry.transforms import Array
from ..model.kinds import SIDES, STYLES, Kind
from ..model.proposal import Proposal
from ..model.survey import CELLS, Survey
from ..networks.box_coding import decode_box
from ..networks.models import Models
from ..networks.pose import Reading, survey_arrays

CANDIDATES, KEPT = 50, 30  # drawn, and kept by their energy, as in GenPose
OUTVOTED = 0.01  # the vote of a candidate that was not kept: it can still start a pool of its own
LAPPED = 0.8  # the share of an inset front's votes that count for the overlay front around it
LAPPING_AREA = 1.1, 1.6  # how many times the inset front's area the overlay one has
CONTAINED = 0.95  # the share of the inset front that lies behind it
CLICKED = 0.33  # of its height, from its middle: people click near the middle of the front that they mean,
OFF_CENTRE = 0.15  # so a box that has the mark near its top or bottom keeps only this share of its votes
SAME_BOX = np.array([3, 3, 3, 3, 5, 8]) * 2 / CELLS  # only candidates this close are averaged
SAME_GRIP = np.array([12, 9, 12, 9, 8, 8]) * 2 / CELLS


def read(survey: Survey, kind: Kind | None, models: Models) -> Reading:
    if kind:
        models.pose.require(kind.name)
    (reading,) = models.readings(survey_arrays(survey, kind))
    return Reading(**{name: values[None] for name, values in reading.items()})


def _pools(ranked: Array, same: Array) -> list[Array]:
    """Groups of candidates that describe one box. The mean of an inset and an overlay front would be neither."""
    close = (np.abs(ranked[:, None] - ranked[None]) < same).all(axis=2)
    votes = np.where(np.arange(len(ranked)) < KEPT, 1.0, OUTVOTED)
    free, pools = np.ones(len(ranked), bool), []
    while free.any():
        members = close[(close @ (votes * free) * free).argmax()] & free
        free &= ~members
        pools.append(np.flatnonzero(members & (votes == votes[members].max())))
    return pools


def _support(proposal: Proposal, others: list[Proposal]) -> float:
    """A front that laps a rim also closes the opening inside it, so most of an inset rival's votes count for it."""
    area = size(proposal.box)[:2].prod()
    votes = proposal.share + LAPPED * sum(
        other.share
        for other in others
        if LAPPING_AREA[0] < area / size(other.box)[:2].prod() < LAPPING_AREA[1]
        and shared(proposal.box, other.box)[:2].prod() > CONTAINED * size(other.box)[:2].prod()
    )
    return votes * (OFF_CENTRE if abs(proposal.box[:, 1].mean()) > CLICKED * size(proposal.box)[1] else 1)


@torch.no_grad()
def proposals(reading: Reading, survey: Survey, kind: Kind, models: Models, rng: np.random.Generator) -> list[Proposal]:
    """The different boxes that the part might fill, likeliest first."""
    noise = torch.as_tensor(rng.standard_normal((CANDIDATES, 6)), dtype=torch.float32)
    (drawn,) = models.boxes({name: values[0] for name, values in reading._asdict().items()} | {"noise": noise})
    ranked = drawn["boxes"].cpu().numpy()
    pools = _pools(ranked, SAME_GRIP if kind.is_grip else SAME_BOX)
    means = np.array([ranked[pool].mean(axis=0) for pool in pools])
    _, hinges, styles = models.pose.assess(reading, torch.as_tensor(means[None], device=models.device))
    known = [style for style in kind.styles if models.pose.knows(style)]
    odds = styles[0][:, [STYLES.index(style) for style in known]].softmax(dim=-1).tolist()
    found = [
        Proposal(
            decode_box(mean, kind, survey),
            len(pool) / KEPT,
            [SIDES[side] for side in sides],
            dict(zip(known, style_odds, strict=True)),
            tuple(filter(models.pose.knows, kind.faces)),
        )
        for mean, pool, sides, style_odds in zip(means, pools, (-hinges[0]).argsort().tolist(), odds, strict=True)
    ]
    return found if kind.is_grip else sorted(found, key=lambda proposal: -_support(proposal, found))


def propose(view: Survey, kind: Kind, models: Models, seed: int = 0) -> list[Proposal]:
    return proposals(read(view, kind, models), view, kind, models, np.random.default_rng(seed))

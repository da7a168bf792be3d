"""Where to hollow a solid block so that it can take a drawer."""

import numpy as np

from ..analysis.furniture import Furniture
from ..analysis.mark_frame import site_for
from ..analysis.pocket import DEEPEST
from ..analysis.snap import snap_front
from ..analysis.survey import survey
from ..geometry.boxes import OUTWARD, boxes_of, size
from ..geometry.transforms import Array
from ..model.kinds import CLEARANCE, DRAWER
from ..model.request import Mark
from ..networks.models import Models
from .propose import propose

WALL = 0.016  # left around the cavity: a board's thickness
MOST_WALL = 0.15  # of a small front's width or height
SHALLOWEST = 0.1  # the cavity's depth where the block has no back to measure to


def cavity_for(furniture: Furniture, mark: Mark, models: Models) -> tuple[Array, Array]:
    """The cutter, as a matrix from the unit cube, and the numbers of the triangles that are in its way."""
    site = site_for(furniture, DRAWER, mark)
    view = survey(site.furniture, DRAWER)
    proposal = propose(view, DRAWER, models)[0]
    front = snap_front(proposal.box, DRAWER, "plain", site.furniture, view, CLEARANCE)
    opening = front[:, :2] - OUTWARD * np.minimum(WALL, MOST_WALL * size(front)[:2])
    behind = site.furniture.near(np.column_stack([opening, [-np.inf, front[0, 2]]]))
    rear = boxes_of(behind)[:, 0, 2].min(initial=front[0, 2] - SHALLOWEST)
    cutter = np.column_stack([opening, [max(rear + WALL, front[0, 2] - DEEPEST), front[1, 2]]])
    return site.scene_box(cutter), site.furniture.numbers_near(cutter)

"""Complete Part as a user asks for it: a mark on a front that is already there is sent on to Make Openable."""

from ..complete.assembly import complete
from ..complete.pipeline import Progress
from ..errors import FrontExists
from ..model.answers import Completed
from ..model.asset import Asset
from ..model.kinds import KINDS
from ..model.request import Request
from ..networks.models import Models
from ..openable.pipeline import front_at


def complete_part(asset: Asset, request: Request, models: Models, progress: Progress = lambda stage: None) -> Completed:
    """A request with a box says where its part goes, and is never refused for what is there."""
    mark = None if request.box or KINDS[request.kind].is_grip else request.mark
    if mark and (front := front_at(asset, mark)):
        raise FrontExists(
            f"There is already a {front.kind} at the mark. "
            'To make it open, use Make Openable (in a job file, "kind": "openable").'
        )
    return complete(asset, request, models, progress)

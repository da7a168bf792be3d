"""Turns proposals into placements: a style, a box snapped to the furniture, a pocket or a hinge."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .articulation import Array, transform
from .errors import PartError
from .furniture import Site
from .kinds import DOOR, DRAWER, FINGER_ROOM, KINDS, KNOB, Kind
from .mount import remounted
from .placement import Placement
from .pocket import with_pocket
from .propose import Proposal
from .request import Request
from .snap import onto_panel, snap_front, snap_grip
from .soup import OUTWARD, bounds, size
from .survey import Survey

PANELLED = ("shaker", "raised", "glazed")
PANELLED_THICKNESS = 0.014  # a thinner frame leaves no panel worth the name
ON_EVIDENCE = ("round", "appliance", "grooved")  # never offered merely for variety

# The least and most length, width and projection that each style of grip looks right at.
GRIP_SIZES = {
    "bar": ((0.09, 0.0095, 0.028), (1.0, 0.028, 0.065)),
    "d": ((0.08, 0.009, 0.028), (1.0, 0.028, 0.06)),
    "bow": ((0.08, 0.009, 0.028), (1.0, 0.028, 0.06)),
    "cup": ((0.08, 0.028, 0.028), (0.13, 0.04, 0.034)),
    "flat": ((0.08, 0.014, 0.028), (1.0, 0.028, 0.06)),
    "turned": ((0.022, 0.022, 0.018), (0.045, 0.045, 0.042)),
    "dial": ((0.02, 0.02, 0.011), (0.06, 0.06, 0.04)),
}


def _style(proposal: Proposal, kind: Kind, request: Request) -> str:
    """The likeliest style for seed 0, the next likeliest for seed 1, and so on."""
    ranked = sorted(proposal.styles, key=lambda style: -proposal.styles[style])
    if request.style:
        return request.style
    if kind is KNOB:
        return {"pull": "turned", "dial": "dial", None: ranked[0]}[request.knob]
    width, height, _ = size(proposal.box)
    offered = [style for style in ranked if style not in ON_EVIDENCE or style == ranked[0]]
    offered = [style for style in offered if style != "cup" or width > height]
    return offered[0] if offered[0] == "round" else offered[request.seed % len(offered)]


def _grip_box(proposed: Array, style: str) -> Array:
    order = [1, 0, 2] if size(proposed)[1] > size(proposed)[0] and style != "cup" else [0, 1, 2]
    length, width, proud = np.clip([*np.sort(size(proposed)[:2])[::-1], size(proposed)[2]], *GRIP_SIZES[style])
    if style in KNOB.styles:
        length = width = (length + width) / 2
    elif style in ("bar", "d", "bow"):
        proud = max(proud, width + FINGER_ROOM + 0.002)
    return proposed.mean(axis=0) + OUTWARD * np.array([length, width, proud])[order] / 2


def _place(proposal: Proposal, request: Request, site: Site, survey: Survey, clearance: float) -> list[Placement]:
    kind, furniture = KINDS[request.kind], site.furniture
    style = _style(proposal, kind, request)
    if request.box:
        box = bounds(transform(np.linalg.inv(site.to_scene), np.array(request.box)))
    elif kind.is_grip:
        box = snap_grip(_grip_box(proposal.box, style), furniture)
        box = box if kind is KNOB else onto_panel(box, furniture)
    else:
        box = snap_front(proposal.box, kind, style == "round", furniture, survey, clearance)
        box = remounted(box, request.mount, furniture, clearance) if request.mount else box
    if kind.is_grip:
        turns = request.knob == "dial" if request.knob else style == "dial"
        return [Placement(kind, style, box, turns=kind is KNOB and turns)]
    if (size(box)[:2] < kind.smallest[:2]).any():
        raise PartError(f"The space at the mark is too small for a {kind.name}. Mark the middle of the opening.")
    if kind is DRAWER:
        drawer = with_pocket(Placement(kind, style, box), furniture, clearance)
        if not request.style and (drawer.runner or style == "grooved"):
            drawer = replace(drawer, style="grooved" if drawer.runner else "plain")
        return [drawer]
    assert kind is DOOR
    if style in PANELLED:
        box[1, 2] = max(box[1, 2], box[0, 2] + PANELLED_THICKNESS)
    return [
        Placement(kind, style, box, hinge=side) for side in ([request.hinge] if request.hinge else proposal.hinges[:2])
    ]


def placements(
    proposals: list[Proposal], request: Request, site: Site, survey: Survey, clearance: float
) -> Iterator[Placement]:
    """Placements to try, likeliest first. If no proposal leaves room for the part, raises the first one's reason."""
    refusals = []
    for proposal in proposals:
        try:
            yield from _place(proposal, request, site, survey, clearance)
        except PartError as refusal:
            refusals.append(refusal)
    if len(refusals) == len(proposals):
        raise refusals[0]

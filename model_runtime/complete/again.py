"""Takes a link out of an object, and completes it again."""

from dataclasses import replace

import numpy as np

from ..analysis.facing import box_of_part, mark_for
from ..analysis.furniture import Furniture
from ..errors import PartError
from ..model.answers import Completed
from ..model.asset import Asset, Part
from ..model.kinds import KINDS, SIDES, KindName, Side
from ..model.request import Request

MOST_NAMED = 20


def without_link(asset: Asset, name: str) -> Asset:
    """The asset less the link and all that it carries."""
    links = {part.name: part for part in asset.parts[1:]}
    if name not in links:
        known = ", ".join(list(links)[:MOST_NAMED]) or "none"
        raise PartError(f"`drop` is {name!r}, which is not a link on the body. The input has: {known}.")
    gone = asset.family(links[name])
    rest = replace(asset, parts=tuple(part for part in asset.parts if part not in gone))
    return rest.with_notes(f"Dropped {', '.join(part.name for part in gone)}.")


def _kind(link: Part) -> KindName:
    if link.kind not in KINDS and link.joint.type == "fixed":
        raise PartError(f"Nothing says what the link {link.name!r} is. Give the job a `kind`.")
    return KINDS[link.kind].name if link.kind in KINDS else "drawer" if link.joint.type == "slide" else "door"


def _hinge(link: Part, asset: Asset, whole: Furniture) -> Side:
    frame = box_of_part(link, list(asset.parts), whole)[0]
    toward_hinge = np.cross(link.joint.axis @ frame[:3, :3], [0, 0, 1])[:2]
    across = int(np.abs(toward_hinge).argmax())
    return SIDES[2 * across + int(toward_hinge[across] > 0)]


def request_like(link: Part, asset: Asset, asked: Request, has_kind: bool) -> Request:
    """What the user left open is as the link was: its kind, its place, its hinge, and whether it had a grip."""
    if not len(link.faces):
        raise PartError(f"The link {link.name!r} has no shape, so there is no telling where its part goes.")
    kind, whole = asked.kind if has_kind else _kind(link), Furniture(asset.mesh.triangles)
    link, turns = replace(link, kind=kind), link.joint.type == "hinge"
    request = replace(asked, kind=kind, mark=asked.mark or mark_for(link, list(asset.parts), whole))
    if kind == "door" and turns:
        request = replace(request, hinge=asked.hinge or _hinge(link, asset, whole))
    if kind == "knob":
        request = replace(request, knob=asked.knob or ("dial" if turns else "pull"))
    has_grip = any(part.kind in ("handle", "knob") for part in asset.family(link)[1:])
    return replace(request, grip=asked.grip or "auto") if has_grip and not KINDS[kind].is_grip else request


def in_place_of(link: Part, completed: Completed) -> Completed:
    """The first new part takes the link's name and its joint's."""
    first, *others = completed.made
    part = replace(first.part, name=link.name, joint_name=link.joint_name)
    carried = [
        replace(one, part=replace(one.part, parent=link.name)) if one.part.parent == first.part.name else one
        for one in others
    ]
    return replace(completed, made=(replace(first, part=part), *carried))

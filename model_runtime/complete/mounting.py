"""Decides what holds a new grip: the hardware that was asked for, or what the mesh shows at the mark."""

from dataclasses import replace

import numpy as np

from ..analysis.furniture import Furniture, Site
from ..analysis.mountings import SEARCHED, hole_at_mark, holes_about_mark, shaft_at_mark
from ..errors import PartError
from ..geometry.surface import Surface
from ..geometry.transforms import transform
from ..model.fixing import Fixing
from ..model.kinds import KNOB, Kind
from ..model.request import Request

SAME_CENTRES = 1.0  # millimetres: holes this near to the asked spacing are the ones that were measured


def _merged(asked: Fixing, found: Fixing) -> Fixing | None:
    """What was asked, in the place of what was found; None if they are not the same thing."""
    if asked.is_shaft != found.is_shaft or (
        asked.centres_mm and abs(asked.centres_mm - found.centres_mm) > SAME_CENTRES
    ):
        return None
    if asked.is_shaft:
        return replace(found, pointer_deg=asked.pointer_deg) if asked.type != found.type else _on(asked, found)
    return replace(asked, centres_mm=asked.centres_mm or found.centres_mm, bearing_deg=found.bearing_deg)


def _on(asked: Fixing, shaft: Fixing) -> Fixing:
    return replace(asked, is_modelled=True, bearing_deg=shaft.bearing_deg, collar_mm=shaft.collar_mm)


def mounted(furniture: Furniture, site: Site, kind: Kind, request: Request) -> tuple[Site, Fixing | None]:
    """A grip's site, moved onto its fixing if it has one. Hardware is of its true size, however small the furniture."""
    asked, found = request.fixing, None
    if asked:
        asked.check(kind.name)
    to_scene = site.to_scene @ np.diag([*3 * [1 / site.scale], 1])
    near = site.furniture.near(SEARCHED / site.scale) * site.scale
    if len(near) and not (request.box and kind is not KNOB and not asked):  # a handle that was resized keeps its size
        seen = Surface(near)
        found = (shaft_at_mark(seen) or hole_at_mark(seen)) if kind is KNOB else holes_about_mark(seen)
    fixing = found and (_merged(asked, found.fixing) if asked else found.fixing)
    if found and fixing:
        return furniture.at_scale(1).site(transform(to_scene, found.point), to_scene[:3, 2]), fixing
    if asked and kind is not KNOB and not asked.centres_mm:
        raise PartError("There is no pair of screw holes at the mark. Give their spacing as `fixing.centres_mm`.")
    return (furniture.at_scale(1).site(to_scene[:3, 3], to_scene[:3, 2]) if asked else site), asked

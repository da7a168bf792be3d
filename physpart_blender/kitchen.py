"""Which units of a kitchen the artist means, and which of them a new front belongs to."""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import Context, Object

from ..model_runtime.geometry.transforms import Array
from . import rig
from .cabinet import Cabinet, by_uid, family

HOLDS_FACES = ("MESH", "EMPTY", "CURVE")
BOARD_LIKE = 0.12  # of its longest side: an object that is thinner is one board of a unit, and no unit itself


def lineage(obj: Object | None) -> list[Object]:
    """The object and all above it, from the nearest that no joint of a part moves."""
    line: list[Object] = []
    while obj:
        line = [] if rig.JOINT in obj else [*line, obj]
        obj = obj.parent
    return line


def selected_units(context: Context, cabinet: Object) -> list[Object]:
    """The cabinet and, if it is one of several selected objects, the others; each without those that it holds."""
    selected = {line[0] for obj in context.selected_objects if obj.type in HOLDS_FACES and (line := lineage(obj))}
    if selected.isdisjoint({*family(cabinet), *lineage(cabinet)}) and len(selected) < 2:
        return [cabinet]
    units = selected | {cabinet} if cabinet in selected or len(selected) < 2 else selected
    return sorted((obj for obj in units if units.isdisjoint(lineage(obj.parent))), key=lambda obj: obj.name)


def unit_triangles(cabinet: Cabinet, units: Iterable[Object]) -> list[Array]:
    """The numbers of each unit's triangles. If they are only loose boards, all that was read is one unit."""
    found = [np.flatnonzero(np.isin(cabinet.owners, [obj.session_uid for obj in family(unit)])) for unit in units]
    found = [numbers for numbers in found if len(numbers)]
    corners = (cabinet.triangles[numbers].reshape(-1, 3) for numbers in found)
    spans = (np.ptp(points @ np.linalg.eigh(np.cov(points.T))[1], axis=0) for points in corners)
    bulky = [numbers for numbers, span in zip(found, spans, strict=True) if span.min() > BOARD_LIKE * span.max()]
    return bulky or [np.arange(len(cabinet.owners))]


def unit_around(cabinet: Cabinet, walls: tuple[int, ...]) -> Object | None:
    """The nearest object that holds both sides of an opening."""
    lines = [lineage(by_uid(bpy.data.objects, cabinet.owners[wall])) for wall in walls]
    return next((obj for obj in lines[0] if obj in lines[1]), None) if len(lines) == 2 else None

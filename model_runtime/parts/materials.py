"""Says which of the furniture's triangles each face of a part should look like."""

import numpy as np

from ..geometry.boxes import OUTWARD
from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..geometry.triangles import normals_and_areas
from ..model.answers import GLASS
from ..model.placement import Placement
from .siblings.match import Copy


def commonest_face(placement: Placement, furniture: Surface) -> int:
    """The triangle most seen around the part, counting those level with its face far above the rest."""
    is_grip = placement.kind.is_grip
    level = placement.box[0 if is_grip else 1, 2]
    around = placement.box + OUTWARD * (0.01 if is_grip else 0.12)
    origins = np.array(np.meshgrid(*np.linspace(around[0, :2], around[1, :2], 40).T, level + 0.02)).reshape(3, -1).T
    distances, hit = furniture.cast(origins, np.array([0.0, 0.0, -1.0]))
    if (hit < 0).all():
        return int(np.abs(furniture.boxes.mean(axis=1) - placement.box.mean(axis=0)).sum(axis=1).argmin())
    return int(np.bincount(hit[hit >= 0], 1 / (np.abs(distances[hit >= 0] - 0.02) + 0.003) ** 2).argmax())


def panes(triangles: Array, box: Array, axis: int = 2) -> Array:
    """The faces that look along an axis from within the box's thickness."""
    normals, levels = normals_and_areas(triangles)[0], triangles[..., axis].mean(axis=1)
    return (np.abs(normals[:, axis]) > 0.99) & (levels > box[0, axis] + 1e-4) & (levels < box[1, axis] - 1e-4)


def looks(triangles: Array, placement: Placement, copies: list[Copy], plain: int) -> Array:
    """A copied face looks like its original, a pane like glass, and anything else like the triangle `plain`."""
    if not copies:
        return np.where(panes(triangles, placement.box) & (placement.style == "glazed"), GLASS, plain)
    normals, centres = normals_and_areas(triangles)[0], triangles.mean(axis=1)
    original = Surface(np.concatenate([copy.triangles for copy in copies]))
    numbers = np.concatenate([copy.numbers for copy in copies])
    distances, hit = original.cast(centres + 0.0005 * normals, -normals)
    return numbers[np.where(distances < 0.004, hit, normals_and_areas(original.triangles)[1].argmax())]

"""A box as six numbers in -1..1, each counted in the survey's own cells: the space that pose diffusion works in."""

import numpy as np

from ..geometry.boxes import OUTWARD, size
from ..geometry.transforms import Array
from ..model.kinds import Kind
from ..model.survey import CELLS, Survey

COLUMNS, ROWS, DEPTHS, SIZES = range(4)
DEPTH_FOCUS, DEPTH_RANGE = 0.012, 0.35  # the depth scale is finest within DEPTH_FOCUS of the survey's level
STEPS = np.linspace(-1, 1, CELLS + 1)
DEPTH_EDGES = DEPTH_FOCUS * np.sinh(STEPS * np.arcsinh(DEPTH_RANGE / DEPTH_FOCUS))
SIZE_EDGES = np.geomspace(0.005, 1.2, CELLS + 1)

# The scale that each number is read on. A front: left, right, bottom, top, back, thickness.
# A grip: centre x, width, centre y, height, base, how far it stands out.
FRONT_SCALES = (COLUMNS, COLUMNS, ROWS, ROWS, DEPTHS, SIZES)
GRIP_SCALES = (COLUMNS, SIZES, ROWS, SIZES, DEPTHS, SIZES)


def _edges(kind: Kind, survey: Survey) -> list[Array]:
    scales = survey.columns, survey.rows, DEPTH_EDGES + survey.level, SIZE_EDGES
    return [scales[scale] for scale in (GRIP_SCALES if kind.is_grip else FRONT_SCALES)]


def encode_box(box: Array, kind: Kind, survey: Survey) -> Array:
    face = np.array([box.mean(axis=0), size(box)]) if kind.is_grip else box
    numbers = [*face.T[:2].ravel(), box[0, 2], size(box)[2]]
    return np.array(
        [np.interp(number, edges, STEPS) for number, edges in zip(numbers, _edges(kind, survey), strict=True)]
    )


def decode_box(code: Array, kind: Kind, survey: Survey) -> Array:
    numbers = np.array([np.interp(step, STEPS, edges) for step, edges in zip(code, _edges(kind, survey), strict=True)])
    face = numbers[:4].reshape(2, 2).T
    if kind.is_grip:
        face = face[0] + OUTWARD * face[1] / 2
    return np.column_stack([np.sort(face, axis=0), [numbers[4], numbers[4] + numbers[5]]])

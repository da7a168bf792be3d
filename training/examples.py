"""Turns procedural furniture into training examples, by the same survey that real furniture gets."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from ..model_runtime.analysis.survey import point_cloud, survey
from ..model_runtime.geometry.boxes import OUTWARD, bounds, size
from ..model_runtime.geometry.surface import Surface
from ..model_runtime.geometry.transforms import Array
from ..model_runtime.model.asset import Asset, Part
from ..model_runtime.model.kinds import DOOR, DRAWER, KINDS, PIECE, SIDES, STYLES, Kind
from ..model_runtime.model.placement import Placement
from ..model_runtime.networks.box_coding import encode_box
from ..model_runtime.networks.denoiser import box_arrays, condition_arrays
from ..model_runtime.networks.lattice import TRUNCATION, lattice_for
from ..model_runtime.networks.pose import survey_arrays
from .furniture.designs import sketch_of
from .furniture.draft import pick, weighted
from .furniture.families import FAMILIES
from .furniture.generator import built, without
from .furniture.pieces import PIECES, any_shape
from .furniture.primitives import field_of

FIELD_STEP = TRUNCATION / 127  # fields are stored as int8
TASK_ODDS = {"marked": 68, "unmarked": 15, "any front": 17}
KIND_ODDS = {"drawer": 3.2, "door": 4.6, "handle": 1.5, "knob": 0.8}  # the kinds that the generator places
STYLE_ODDS = {"bar": 2, "d": 2.5, "bow": 2, "turned": 1.5, "dial": 1.5, "slab": 0.3, "round": 0.5}
PART_STYLES = [style for name in KIND_ODDS for style in KINDS[name].styles if style in FAMILIES]
PIECE_STYLES = [style for style in PIECE.styles if style in PIECES]
PROCEDURAL = frozenset({*KIND_ODDS, *PART_STYLES, *PIECE_STYLES})  # all that these examples can teach


def part_of(kind: Kind, rng: Generator, style: str | None = None) -> tuple[Asset, Part]:
    """A freely sketched object and one of its parts of that kind, or of that style."""
    while True:
        sketch = sketch_of(rng, rng.random() < 0.5, "washer" if style == "round" else None, free=True)
        styles = {node.label.style for node in sketch.tree if node.label.role == kind.name}
        if styles and (style in (None, "round", *styles) or kind is DRAWER):  # the joinery settles a drawer's style
            asset = built(sketch)
            if parts := [part for part in asset.parts if part.kind == kind.name and style in (None, part.style)]:
                return asset, pick(rng, parts)


def placed(part: Part) -> Placement:
    assert part.placement, "a generated part has a placement"
    return part.placement


def click_on(part: Part, rng: Generator) -> Array:
    """Where someone might mark the missing part."""
    box = placed(part).box
    spread = 0.28 if rng.random() < 0.7 else 0.44
    point = box.mean(axis=0) + size(box) * rng.uniform(-spread, spread, 3)
    point[2] = box[0, 2] if placed(part).kind.is_grip else box[1, 2] + rng.uniform(0.01, 0.15)
    return point


def _idle_spot(furniture: Asset, triangles: Array, gone: list[str], rng: Generator) -> Array | None:
    """A point where no front belongs, by preference before a void such as a knee space."""
    soup = Surface(triangles)
    spots = rng.uniform(soup.bounds[0], soup.bounds[1], (12, 3))
    spots[:, 2] = soup.bounds[1, 2] + 0.03
    for box in (placed(part).box for part in furniture.parts if part.kind == "niche" or part.name in gone):
        spots = spots[(np.abs(spots - box.mean(axis=0)) > size(box) / 2 + 0.01)[:, :2].any(axis=1)]
    return spots[soup.heights(spots[:, 0], spots[:, 1], spots[0, 2]).argmin()] if len(spots) else None


def pose_example(rng: Generator) -> dict[str, Array]:
    task = weighted(rng, TASK_ODDS)
    kind = pick(rng, [DRAWER, DOOR]) if task == "any front" else KINDS[weighted(rng, KIND_ODDS)]
    return survey_example(task, *part_of(kind, rng), rng)


def survey_example(task: str, furniture: Asset, part: Part, rng: Generator) -> dict[str, Array]:
    kind = placed(part).kind
    share_gone = pick(rng, [0, 0.5, 1], [5, 2, 3] if task == "any front" else [90, 5, 5])
    gone = [part.name, *(other.name for other in furniture.parts if other.kind in KINDS and rng.random() < share_gone)]
    triangles = without(furniture, *(name for name in gone if name != part.parent))
    origin, lacks = click_on(part, rng), 1 + kind.index
    if task == "unmarked":
        if rng.random() < 0.3:  # a face that lacks nothing: a side, the back, or the whole front
            quarters = rng.integers(4)
            turn = Rotation.from_euler("y", quarters * 90, degrees=True).as_matrix().round()
            triangles, lacks = triangles @ turn if quarters else without(furniture), 0
        origin = bounds(triangles).mean(axis=0)
    elif (
        task == "any front"
        and rng.random() < 0.35
        and (spot := _idle_spot(furniture, triangles, gone, rng)) is not None
    ):
        origin, lacks = spot, 0
    scale = np.ones(3) if kind.is_grip else rng.uniform(0.85, 1.15, 3)
    view = survey(Surface((triangles - origin) * scale), DOOR if task == "any front" else kind, task != "unmarked")
    return survey_arrays(view, None if task == "any front" else kind) | {
        "box": encode_box((placed(part).box - origin) * scale, kind, view).astype(np.float32),
        "hinge": np.array(SIDES.index(placed(part).hinge) if kind is DOOR else -1),
        "style": np.array(STYLES.index(part.style)),
        "lacks": np.array(lacks),
    }


def stored_field(field: Array) -> dict[str, Array]:
    return {"field": np.round(field / FIELD_STEP).astype(np.int8)}


def piece_example(rng: Generator) -> dict[str, Array]:
    placement = Placement(PIECE, pick(rng, PIECE_STYLES), OUTWARD * np.full(3, 0.1))
    return box_arrays(placement) | stored_field(field_of(any_shape(placement, rng), lattice_for(placement)))


def shape_example(rng: Generator) -> dict[str, Array]:
    style = pick(rng, PART_STYLES, [STYLE_ODDS.get(style, 1) for style in PART_STYLES])
    kind = next(kind for kind in KINDS.values() if style in kind.styles)
    # Any style may be asked for in any slot, so most take their box from whatever part stood there.
    own_box = kind.is_grip or style == "round" or rng.random() < 0.3
    furniture, part = part_of(kind, rng, style if own_box else None)
    placement = replace(
        placed(part), face=None, style=style, runner=placed(part).runner if style == "grooved" else None
    )
    if kind.name == "handle":
        stretch = np.array([rng.uniform(0.9, 1.25), rng.uniform(0.9, 1.25), rng.uniform(1, 1.15)])
        placement = placement.stretched(placement.box + OUTWARD * size(placement.box) * (stretch - 1) / 2)
    field = field_of(any_shape(placement, rng), lattice_for(placement))
    cloud = point_cloud(Surface(without(furniture, part.name)), placement, rng)
    return condition_arrays(placement, cloud) | stored_field(field)

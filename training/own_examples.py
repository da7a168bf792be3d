"""Turns a user's parts, whose meshes may be open and double-sided, into the examples that procedural ones make."""

import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import igl
import numpy as np
from manifold3d import Manifold, OpType

from ..model_runtime.analysis.furniture import Furniture, Site
from ..model_runtime.analysis.pocket import SMALLEST
from ..model_runtime.analysis.survey import point_cloud
from ..model_runtime.errors import PartError
from ..model_runtime.geometry.boxes import OUTWARD, bounds, size
from ..model_runtime.geometry.solid_pieces import solid_pieces
from ..model_runtime.geometry.solids import arrays_of, box_of
from ..model_runtime.geometry.thickness import MIN_WALL
from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.geometry.triangles import clip
from ..model_runtime.model.asset import Asset, Part
from ..model_runtime.model.kinds import DOOR, DRAWER, KINDS, KNOB, SIDES
from ..model_runtime.model.mesh import Mesh
from ..model_runtime.model.placement import Placement
from ..model_runtime.networks.denoiser import condition_arrays
from ..model_runtime.networks.lattice import NODES, TRUNCATION, lattice_for
from ..model_runtime.parts.drawer_front import plate_back
from .dataset import Batch, collected
from .examples import PROCEDURAL, TASK_ODDS, stored_field, survey_example
from .furniture.draft import pick
from .furniture.house_style import DRAWN
from .own_objects import cases_in
from .unseen import Case

SHEET = 1.5 * MIN_WALL
SUNK = -4.0  # cells: a grip's feet run off the lattice
GRIP_SLOPE = 0.5  # as the procedural grips' fields have it


def in_slot(case: Case) -> tuple[Site, Part]:
    furniture, mark, part = case
    site = Furniture(furniture).site(np.array(mark.point), np.array(mark.normal))
    return site, part.moved(np.linalg.inv(site.to_scene))


def solid_of(part: Part) -> Manifold:
    """Open ends are capped, and sheets given a thickness."""
    inside = bounds(part.vertices).mean(axis=0, keepdims=True)
    return Manifold.batch_boolean(solid_pieces(part.triangles, [inside] * (part.kind == "drawer"), SHEET), OpType.Add)


def hinge_of(door: Part) -> int:
    """Its side's place in SIDES."""
    across = int(abs(door.joint.axis[0]) > abs(door.joint.axis[1]))
    return 2 * across + int(door.joint.origin[across] > bounds(door.vertices)[:, across].mean())


def _placement(part: Part, solid: Manifold) -> Placement:
    """A style that the generator cannot make is what the part teaches. Any other is renamed later, by its shape."""
    kind, box = KINDS[part.kind], box_of(solid)
    if kind is KNOB and part.joint.type == "hinge":
        return Placement(kind, "dial", box, turns=True)
    style = next((style for style in kind.styles if style not in {*PROCEDURAL, *DRAWN}), kind.styles[0])
    placement = Placement(kind, style, box, hinge=SIDES[hinge_of(part) if kind is DOOR else 0])
    if kind is not DRAWER:
        return placement
    back = plate_back(solid)
    behind = solid.trim_by_plane((0, 0, -1), 0.004 - back) if np.isfinite(back) else Manifold()
    if behind.is_empty() or (size(box_of(behind)) < SMALLEST).any():
        raise PartError("it is a bare front, with no box")
    pocket, box[0, 2] = box_of(behind), min(back, box[1, 2] - MIN_WALL)
    pocket[:, :2], pocket[1, 2] = pocket[:, :2].clip(*(box - OUTWARD * 5e-4)[:, :2]), box[0, 2]
    return replace(placement, box=box, pocket=pocket)


def field_of_solid(solid: Manifold, placement: Placement) -> Array:
    """The signed distance in the lattice's cells. The mesh is cut at the rulers' knots, so that it warps exactly."""
    (vertices, faces), lattice = arrays_of(solid), lattice_for(placement)
    triangles = transform(placement.shape_frame.T, vertices[faces])
    for axis, ruler in enumerate(lattice):
        slabs, slab = [], OUTWARD * np.full(3, 1e3)
        for slab[:, axis] in pairwise(ruler.metres + 1e-7):  # a face on a knot would fall in both slabs, or neither
            slabs.append(clip(triangles, slab))
        triangles = np.concatenate(slabs)
    corners = np.column_stack([ruler.to_cells(triangles[..., axis].ravel()) for axis, ruler in enumerate(lattice)])
    if placement.kind.is_grip:
        corners[corners[:, 2] < corners[:, 2].min() + 0.5, 2] = SUNK
    nodes = np.indices(3 * [NODES], float).reshape(3, -1).T
    distances = igl.signed_distance(
        nodes, corners, np.arange(len(corners)).reshape(-1, 3), igl.SIGNED_DISTANCE_TYPE_UNSIGNED
    )[0]
    metres = np.column_stack([ruler.to_metres(nodes[:, axis] + 1e-3) for axis, ruler in enumerate(lattice)])
    inside = np.array(solid.winding_number(transform(placement.shape_frame, metres))) != 0
    field = np.where(inside, -distances, distances) * (GRIP_SLOPE if placement.kind.is_grip else 1)
    return field.clip(-TRUNCATION, TRUNCATION).reshape(3 * [NODES])


def examples_of(path: Path, surveys: int) -> Batch:
    """For each part of one object a shape example, and that many pose examples under keys that begin `pose/`."""
    rng, made = np.random.default_rng(0), []
    for case in cases_in(path):
        try:
            site, part = in_slot(case)
            placement = _placement(part, solid := solid_of(part))
        except PartError as error:
            print(f"Left out {case[2].name} of {path}: {error}", file=sys.stderr)
            continue
        labelled = replace(part, name=part.kind, style=placement.style, parent=None, placement=placement)
        furniture = Asset.of_mesh(Mesh.of_triangles(site.furniture.triangles)).with_parts([labelled])
        tasks = list(TASK_ODDS)[: 2 if placement.kind.is_grip else 3]
        poses = [
            survey_example(pick(rng, tasks, [TASK_ODDS[task] for task in tasks]), furniture, labelled, rng)
            for _ in range(surveys)
        ]
        made.append(
            condition_arrays(placement, point_cloud(site.furniture, placement, rng))
            | stored_field(field_of_solid(solid, placement))
            | {f"pose/{name}": np.stack([pose[name] for pose in poses]) for name in poses[0]}
        )
    return collected(made)

"""Builds a sketch as an Asset: tidy, or with the faults of the models that people really make."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ...model_runtime.describe.layout import Layout
from ...model_runtime.describe.vocabulary import GRIPS
from ...model_runtime.geometry.boxes import bounds, size
from ...model_runtime.geometry.transforms import Array, transform
from ...model_runtime.geometry.triangles import bisect
from ...model_runtime.model.asset import BODY, Asset, Part, triangles_of
from ...model_runtime.model.joint import fixed_joint
from ...model_runtime.model.kinds import DOOR, KINDS
from ...model_runtime.model.mesh import Mesh
from ...model_runtime.model.placement import Placement
from .carcass import Carcass
from .pieces import any_shape
from .primitives import Block, box_triangles
from .sketch import Sketch

NO_TRIANGLES = np.zeros((0, 3, 3))
FORWARD = np.array([0.0, 0.0, 1.0])
BOW_FACETS = 6  # a bowed front is cut into at least this many across the furniture


@dataclass(frozen=True)
class Wear:
    """How a modeller, an exporter or a scanner left the object."""

    bevel: float = 0.0
    bow: float = 0.0  # how far the middle of the front stands out
    slop: float = 0.0  # how far boards miss or overlap each other
    noise: float = 0.0
    doubled: bool = False  # every face twice, wound both ways
    flipped: bool = False

    def bulge(self, points: Array, whole: Array) -> Array:
        """How far the bow moves points forward, in an object of those bounds."""
        across, _, forward = np.moveaxis((points - whole[0]) / size(whole), -1, 0)
        return self.bow * 4 * across * (1 - across) * np.clip(1.3 * forward, 0, 1)

    def applied(self, triangles: Array, whole: Array, rng: Generator) -> Array:
        if self.bow and len(triangles):
            triangles = bisect(triangles, lambda extent: extent[:, 0] > size(whole)[0] / BOW_FACETS, weights=(1, 0, 0))
            triangles[..., 2] += self.bulge(triangles, whole)
        if self.noise:
            triangles = triangles + rng.normal(0, self.noise, triangles.shape)
        if self.flipped:
            triangles = np.where(rng.random((len(triangles), 1, 1)) < 0.5, triangles, triangles[:, ::-1])
        return np.concatenate([triangles, triangles[:, ::-1]]) if self.doubled else triangles


def _random_wear(rng: Generator) -> Wear:
    amounts = rng.uniform((0.001, 0.01, 0, 0), (0.008, 0.06, 0.0012, 0.0006)) * (
        rng.random(4) < (0.3, 0.05, 0.35, 0.05)
    )
    return Wear(*amounts, *(rng.random(2) < (0.05, 0.3)))


def _triangles(placement: Placement, seed: int, bevel: float, bare: bool = False) -> Array:
    """One seed for all of an object's shapes makes siblings alike. A bare drawer is only its front."""
    solids = any_shape(placement, np.random.default_rng(seed))[: 1 if bare else None]
    if placement.face:
        solids[:1] = any_shape(Placement(DOOR, placement.face, placement.box), np.random.default_rng(seed))
    blocks = np.array([solid.box for solid in solids if isinstance(solid, Block)]).reshape(-1, 2, 3)
    others = (solid.triangles() for solid in solids if not isinstance(solid, Block))
    return transform(placement.shape_frame, np.concatenate([box_triangles(blocks, bevel), *others]))


def built(sketch: Sketch, tidy: bool = False) -> Asset:
    """A part for each node of the tree, in its order and its frame: y is up until the asset is moved by TO_SCENE.

    A part's kind is its node's role, and a niche has a placement but no mesh. Only a free sketch is left untidy.
    """
    tree, seed, rng = sketch.tree, sketch.look.seed, np.random.default_rng(sketch.look.seed + 3)
    layout, wear = Layout(tree, sketch.size, 0.0), _random_wear(rng) if sketch.free and not tidy else Wear()
    body_bevel = wear.bevel * (rng.random() < 0.5)
    carcasses = {number: Carcass(sketch, layout, number, rng) for number in layout.having("carcass")}
    placements = {cell: placement for one in carcasses.values() for cell, placement in one.placements.items()}
    meshes = [np.concatenate([NO_TRIANGLES, *sketch.extras])]
    for number, node in enumerate(tree[1:], 1):
        label = node.label
        if number in carcasses:
            boards = np.array(carcasses[number].boards)
            boards = np.sort(boards + rng.normal(0, wear.slop, boards.shape), axis=1)
            meshes.append(np.concatenate([box_triangles(boards, body_bevel), *carcasses[number].meshes]))
            continue
        if label.role in GRIPS:
            host = carcasses[node.parent].face if node.parent in carcasses else placements[node.parent].box
            placements[number] = Placement(
                KINDS[label.role], label.style, node.box_in(host), turns=label.name == "dial"
            )
        elif number not in placements:
            placements[number] = layout.placement(number)
        bare = label.role == "drawer" and carcasses[node.parent].joinery.bare
        bevel = body_bevel if label.role == "piece" else wear.bevel
        triangles = _triangles(placements[number], seed, bevel, bare) if label.style else NO_TRIANGLES
        meshes.append(np.concatenate([triangles + offset for offset in layout.offsets(number)]))

    whole, parts = bounds(np.concatenate(meshes)), list[Part]()
    for number, (node, triangles) in enumerate(zip(tree, meshes, strict=True)):
        corners, role = wear.applied(triangles, whole, rng).reshape(-1, 3), node.label.role
        mesh = Mesh.of_faces(corners, np.arange(len(corners)).reshape(-1, 3))
        part = Part(f"{role}-{number}", role, "", mesh, parent=parts[node.parent].name) if number else None
        if part and (placement := placements.get(number)):
            if wear.bow:
                placement = placement.stretched(placement.box + FORWARD * wear.bulge(placement.box.mean(axis=0), whole))
            joint = fixed_joint() if role in ("piece", "niche") else placement.joint
            part = replace(part, style=placement.style, joint=joint, placement=placement)
        parts.append(part or Part(BODY, BODY, sketch.name, mesh))
    return Asset(tuple(parts))


def without(asset: Asset, *names: str) -> Array:
    """All triangles but those of the named parts and of what they carry."""
    return triangles_of(part for part in asset.parts if part.name not in names and part.parent not in names)

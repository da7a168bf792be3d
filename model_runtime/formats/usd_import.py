"""Reads what a USD stage renders as one mesh, at its first frame."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import trimesh
from pxr import Ar, Sdf, Tf, Usd, UsdGeom, UsdPhysics, UsdShade

from ..errors import PartError
from ..geometry.transforms import Array
from ..model.limits import check_triangle_count
from ..model.material import Material
from ..model.mesh import FIRST_UV_MAP, Mesh
from .instances import Stored, flattened
from .polygon_lists import assembled
from .sources import Sources
from .usd_materials import read_material

START = Usd.TimeCode.EarliestTime()
UV_TYPES = Sdf.ValueTypeNames.TexCoord2fArray, Sdf.ValueTypeNames.Float2Array
# Each about its centre and along Z, from its prim's attributes.
PRIMITIVES = {
    "Cube": lambda size: trimesh.creation.box([size("size")] * 3),
    "Sphere": lambda size: trimesh.creation.icosphere(2, size("radius")),
    "Cylinder": lambda size: trimesh.creation.cylinder(size("radius"), size("height")),
    "Capsule": lambda size: trimesh.creation.capsule(size("height"), size("radius"), (16, 16)),
    "Cone": lambda size: trimesh.creation.cone(size("radius"), size("height")),
}


class _Node(NamedTuple):
    prim: Usd.Prim
    material: Sdf.Path  # what the instance around it binds, which a shared prototype cannot know


def _at_corners(values: Any, indices: Any, interpolation: str, corners: Array, sizes: Array) -> tuple[Array, Array]:
    rows = {
        "constant": np.zeros_like(corners),
        "uniform": np.arange(len(sizes)).repeat(sizes),
        "faceVarying": np.arange(len(corners)),
    }.get(interpolation, corners)
    return np.array(values, float), np.array(indices, int)[rows] if indices else rows


def _primitive(prim: Usd.Prim) -> Mesh:
    solid = PRIMITIVES[prim.GetTypeName()](lambda name: prim.GetAttribute(name).Get(START))
    axis = prim.GetAttribute("axis").Get() if prim.HasAttribute("axis") else "Z"
    vertices = np.roll(solid.vertices - solid.bounds.mean(axis=0), "ZXY".index(axis), axis=1)
    return Mesh.of_faces(vertices, np.array(solid.faces))


class _Stage:
    def __init__(self, path: Path, sources: Sources) -> None:
        self.name, self.sources, self.stage = path.name, sources, Usd.Stage.Open(str(path))
        for layer in filter(None, (layer.realPath for layer in self.stage.GetUsedLayers())):
            sources.exists(Path(Ar.SplitPackageRelativePathOuter(layer)[0]))
        for error in self.stage.GetCompositionErrors():
            raise PartError(f"The input {path.name} refers to something that is missing: {str(error).strip()}")
        self._read = cache(lambda path: read_material(UsdShade.Material.Get(self.stage, path), sources))
        self._coloured = cache(lambda red, green, blue: Material("Display Colour", (red, green, blue, 1.0)))
        self._material, self._matrices = cache(self._material_on), UsdGeom.XformCache(START)

    def _bound(self, prim: Usd.Prim, otherwise: Sdf.Path) -> Sdf.Path:
        material = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()[0]
        return material.GetPath() if material else otherwise

    def _is_shown(self, prim: Usd.Prim) -> bool:
        shape = UsdGeom.Imageable(prim)
        if prim.IsA(UsdPhysics.Joint):
            self.sources.note(f"The joints of {self.name} were left out, and it was read as one piece.")
        if shape.GetPurposeAttr() and shape.GetPurposeAttr().Get() in ("guide", "proxy"):
            return False
        if shape.GetVisibilityAttr() and shape.GetVisibilityAttr().Get(START) == "invisible":
            self.sources.note(f"The hidden prims of {self.name} were left out.")
            return False
        return not prim.IsA(UsdShade.NodeGraph)

    def children(self, node: _Node) -> list[tuple[_Node, Array]]:
        prim, material = node
        if instancer := UsdGeom.PointInstancer(prim):
            chosen = np.array(instancer.GetProtoIndicesAttr().Get(START) or (), int)
            check_triangle_count(len(chosen))
            kinds = [
                _Node(self.stage.GetPrimAtPath(one), material) for one in instancer.GetPrototypesRel().GetTargets()
            ]
            shown = np.array(instancer.ComputeMaskAtTime(START) or np.ones(len(chosen)), bool)
            matrices = instancer.ComputeInstanceTransformsAtTime(START, START)
            return [(kinds[one], np.array(matrix).T) for one, matrix in zip(chosen[shown], matrices, strict=True)]
        if prim.IsInstance():
            prim, material = prim.GetPrototype(), self._bound(prim, material)
        return [(_Node(child, material), self._matrix(child)) for child in filter(self._is_shown, prim.GetChildren())]

    def _matrix(self, prim: Usd.Prim) -> Array:
        matrix, from_world = self._matrices.GetLocalTransformation(prim)
        return np.array(
            matrix * self._matrices.GetParentToWorldTransform(prim).GetInverse() if from_world else matrix
        ).T

    def triangle_count(self, node: _Node) -> int:
        if shape := UsdGeom.Mesh(node.prim):
            return int((np.array(shape.GetFaceVertexCountsAttr().Get(START) or (), int) - 2).clip(0).sum())
        if node.prim.GetTypeName() in PRIMITIVES:
            return len(_primitive(node.prim).sizes)
        if node.prim.IsA(UsdGeom.Gprim):
            self.sources.note(f"The {node.prim.GetTypeName()} prims of {self.name} were left out.")
        return 0

    def _material_on(self, path: Sdf.Path, first_uv: str) -> Material:
        material = self._read(path)[0]
        own = {role: replace(one, uv_map="") for role, one in material.textures.items() if one.uv_map == first_uv}
        return replace(material, textures=material.textures | own)

    def _unbound(self, prim: Usd.Prim) -> Material | None:
        colours = UsdGeom.Gprim(prim).GetDisplayColorAttr().Get(START) or []
        if len(colours) > 1:
            self.sources.note(f"The vertex colours of {self.name} were left out.")
        return self._coloured(*colours[0]) if len(colours) == 1 else None

    def _materials(self, node: _Node, count: int, first_uv: str) -> tuple[tuple[Material | None, ...], Array, Array]:
        """The slots, the slot of each of `count` polygons, and what each slot does to the first UV map."""
        paths, indices = [self._bound(*node)], np.zeros(count, int)
        for subset in UsdShade.MaterialBindingAPI(node.prim).GetMaterialBindSubsets():
            indices[np.array(subset.GetIndicesAttr().Get(START) or (), int)] = len(paths)
            paths.append(self._bound(subset.GetPrim(), paths[0]))
        used, indices = np.unique(indices, return_inverse=True)
        paths = [paths[number] for number in used]
        slots = (self._unbound(node.prim) if path.isEmpty else self._material(path, first_uv) for path in paths)
        return tuple(slots), indices, np.array([np.eye(3, 2) if one.isEmpty else self._read(one)[1] for one in paths])

    def mesh(self, node: _Node) -> Mesh:
        if not (shape := UsdGeom.Mesh(node.prim)):
            mesh = _primitive(node.prim)
            slots, indices, _ = self._materials(node, len(mesh.sizes), "")
            return replace(mesh, materials=slots, material_indices=indices) if any(slots) else mesh
        corners = np.array(shape.GetFaceVertexIndicesAttr().Get(START), int)
        sizes = np.array(shape.GetFaceVertexCountsAttr().Get(START), int)
        if sizes.sum() != len(corners):
            raise ValueError(f"the faces of {node.prim.GetPath()} do not add up to its corners")

        def table(primvar: UsdGeom.Primvar) -> tuple[Array, Array]:
            return _at_corners(
                primvar.Get(START), primvar.GetIndices(START), primvar.GetInterpolation(), corners, sizes
            )

        primvars = {one.GetPrimvarName(): one for one in UsdGeom.PrimvarsAPI(shape).GetPrimvarsWithValues()}
        normals = table(primvars["normals"]) if "normals" in primvars else None
        if normals is None and (given := shape.GetNormalsAttr().Get(START)):
            normals = _at_corners(given, None, shape.GetNormalsInterpolation(), corners, sizes)
        names = [name for name, one in primvars.items() if one.GetTypeName() in UV_TYPES and one.Get(START)]
        first, *others = sorted(names, key=lambda name: name not in ("st", FIRST_UV_MAP)) or [""]
        slots, indices, placings = self._materials(node, len(sizes), first)
        uv_maps = {}
        if first:
            values, rows = table(primvars[first])
            placed = np.einsum("ni,nij->nj", np.insert(values[rows], 2, 1, axis=1), placings[indices.repeat(sizes)])
            uv_maps = {FIRST_UV_MAP: (placed, np.arange(len(corners)))} | {one: table(primvars[one]) for one in others}
        vertices = np.array(shape.GetPointsAttr().Get(START) or (), float).reshape(-1, 3)
        mesh = assembled(vertices, corners, sizes, normals, uv_maps, slots, indices, self.sources)
        return mesh.rewound() if shape.GetOrientationAttr().Get() == "leftHanded" else mesh


def read_usd(path: Path, sources: Sources) -> Stored:
    try:
        read = _Stage(path, sources)
        root = _Node(read.stage.GetPseudoRoot(), Sdf.Path())
        mesh = flattened(root, read.children, read.triangle_count, read.mesh)
    except Tf.ErrorException as error:
        raise ValueError(error.args[0].commentary.strip().replace(f"{path}:", "line ")) from error
    return Stored(mesh, UsdGeom.GetStageUpAxis(read.stage), UsdGeom.GetStageMetersPerUnit(read.stage))

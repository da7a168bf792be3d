"""What every writer of a mesh with its looks needs: a material and a normal for everything, and names that differ."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from ..geometry.transforms import Array
from ..model.asset import Asset
from ..model.material import Material, Texture
from ..model.mesh import FIRST_UV_MAP, Mesh
from ..model.names import unique_name

PLAIN = Material("Plain")  # for polygons with none, which each program would otherwise draw in its own way


def dressed(mesh: Mesh) -> Mesh:
    """With a unit normal at each corner, each material that is used in one slot, and a UV map if any has a picture."""
    slots = [material or PLAIN for material in mesh.materials or [None]]
    indices = np.zeros(len(mesh.sizes), int) if mesh.material_indices is None else mesh.material_indices
    used = list(dict.fromkeys(slots[number] for number in np.unique(indices)))
    numbers = {material: number for number, material in enumerate(used)}
    normals = mesh.corner_normals if len(mesh.sizes) else np.zeros((0, 3))
    needs_map = not mesh.uv_maps and any(material.textures for material in used)
    return replace(
        mesh,
        normals=np.where(np.einsum("ij,ij->i", normals, normals)[:, None] > 0.99, normals, (0, 0, 1)),
        uv_maps={FIRST_UV_MAP: np.zeros((len(mesh.corners), 2))}
        if needs_map
        else {name: np.nan_to_num(uv) for name, uv in mesh.uv_maps.items()},
        materials=tuple(used),
        material_indices=np.array([numbers.get(material, 0) for material in slots])[indices],
    )


def by_material(mesh: Mesh) -> list[tuple[Material, Mesh]]:
    """A dressed mesh for each material that is used, for formats in which a mesh has only one."""
    mesh = dressed(mesh)
    return [
        (material, mesh.subset(np.asarray(mesh.material_indices == number)) if len(mesh.materials) > 1 else mesh)
        for number, material in enumerate(mesh.materials)
        if material
    ]


def uv_number(mesh: Mesh, texture: Texture) -> int:
    """Which of the mesh's UV maps places a texture."""
    return list(mesh.uv_maps).index(texture.uv_map) if texture.uv_map in mesh.uv_maps else 0


def shared(rows: Array) -> tuple[Array, Array]:
    """The rows that differ in single precision, in the order in which they first come, and where each is among them."""
    rows = np.ascontiguousarray(rows + 0.0, np.float32)  # adding zero makes -0 the same as 0
    # One sort by a hash, rather than one for each column. Rows are still compared whole, so a clash merges nothing.
    weights = np.random.default_rng(0).integers(2**64, size=rows.shape[1], dtype=np.uint64) | np.uint64(1)
    order = np.argsort(rows.view(np.uint32) @ weights)
    starts = np.flatnonzero(np.diff(rows.take(order, axis=0), axis=0, prepend=np.float32("nan")).any(axis=1))
    firsts = np.empty(len(rows), int)
    firsts[order] = np.minimum.reduceat(order, starts).repeat(np.diff(starts, append=len(rows)))
    is_first = firsts == np.arange(len(rows))
    return rows[is_first], (is_first.cumsum() - 1)[firsts]


def material_names(materials: Iterable[Material | None], plain: Callable[[str], str] = str) -> dict[Material, str]:
    """A name of its own for each, once `plain` has made it one that the format allows."""
    names: dict[Material, str] = {}
    for material in filter(None, dict.fromkeys(materials)):
        names[material] = unique_name(plain(material.name), names.values(), "_")
    return names


def with_pictures_placed(asset: Asset) -> Asset:
    """With each picture's scale, rotation and offset taken into the UVs, where every format and engine honours them."""

    @cache
    def plain(material: Material | None) -> Material | None:
        if material is None or all(texture.placing is None for texture in material.textures.values()):
            return material
        return replace(material, textures={role: replace(one, placing=None) for role, one in material.textures.items()})

    def placed(mesh: Mesh) -> Mesh:
        maps = {name: uv.astype(float) for name, uv in mesh.uv_maps.items()}
        for number, material in enumerate(mesh.materials if maps else ()):
            # Pictures that share a UV map all take the first one's.
            placings = {uv_number(mesh, one): one.placing for one in reversed((material or PLAIN).textures.values())}
            for index, uv in enumerate(maps.values()):
                if (placing := placings.get(index)) is not None:
                    own = np.repeat(mesh.material_indices == number, mesh.sizes)
                    uv[own] = uv[own] @ placing[:2] + placing[2]
        return replace(mesh, uv_maps=maps, materials=tuple(map(plain, mesh.materials)))

    parts = [part for part in asset.parts if any(plain(one) is not one for one in part.mesh.materials)]
    return asset.with_parts(replace(part, mesh=placed(part.mesh)) for part in parts)

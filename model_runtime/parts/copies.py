"""A copy as it is shown: its twin's own polygons, normals, UV maps and materials, moved as its solid was.

Each function gives the ways to do that, the most faithful first. All is in the slot's frame.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..geometry.boxes import bounds
from ..geometry.transforms import Array, transform
from ..geometry.triangles import normals_and_areas
from ..model.mesh import Mesh, joined
from ..model.meshes import Meshes
from .fit_grip import GAP, LONGEST_FOOT
from .setting import Setting
from .siblings.match import Copy
from .swatches import maps_in_use, repeats

FLAT = 1e-4  # normals this near to their polygons' own say nothing more
NO_AREA = 1e-12  # square metres
STRETCHED = 0.1  # a picture that is drawn out or squeezed by a smaller share does not show it
BEHIND = 0.003  # a vertex this far behind a drawer's front is of its box
LEAST_GAP = GAP / 6  # under a foot: its twin stands in the surface, and its solid was trimmed to GAP above that


def _areas(mesh: Mesh) -> Array:
    return np.bincount(mesh.triangle_polygons, normals_and_areas(mesh.triangles)[1])


def _reshaped(mesh: Mesh, vertices: Array) -> Mesh:
    """With its vertices moved, and without the polygons that this flattens to nothing."""
    moved = replace(mesh, vertices=vertices)
    return moved.subset((_areas(moved) > NO_AREA) | (_areas(mesh) <= NO_AREA))


def _resized(mesh: Mesh, vertices: Array) -> Mesh:
    """With its vertices moved. A picture that repeats keeps its scale, and an atlas stretches with its faces."""
    if np.allclose(np.ptp(vertices, axis=0), np.ptp(mesh.vertices, axis=0), rtol=STRETCHED, atol=BEHIND):
        return _reshaped(mesh, vertices)
    largest = np.lexsort([normals_and_areas(mesh.triangles)[1], mesh.triangle_polygons])[(mesh.sizes - 2).cumsum() - 1]
    to_shares = np.linalg.pinv(mesh.triangles[largest, 1:] - mesh.triangles[largest, :1])
    moves = (vertices - vertices.mean(axis=0) - mesh.vertices + mesh.vertices.mean(axis=0))[mesh.corners]
    uv_maps = {}
    for name, uv in mesh.uv_maps.items():
        tiles = np.array([repeats(mesh, name, slot) for slot in range(max(len(mesh.materials), 1))])
        own = uv[mesh.triangle_corners[largest]]
        slopes = to_shares @ (own[:, 1:] - own[:, :1]) * tiles[mesh.triangle_slots[largest], None, None]
        uv_maps[name] = uv + np.einsum("ni,nij->nj", moves, np.repeat(slopes, mesh.sizes, axis=0))
    return _reshaped(replace(mesh, uv_maps=uv_maps), vertices)


def _touching(mesh: Mesh, vertices: Array) -> Array:
    """The polygons that have one of the vertices in a mask."""
    return np.logical_or.reduceat(vertices[mesh.corners], mesh.sizes.cumsum() - mesh.sizes)


def own_layers(mesh: Mesh) -> Mesh:
    """Without the materials, UV maps and normals that it has only from being joined to other meshes."""
    flat = replace(mesh, normals=None, uv_maps={name: mesh.uv_maps[name] for name in maps_in_use(mesh)})
    if mesh.normals is not None and not np.allclose(mesh.normals, flat.corner_normals, atol=FLAT):
        flat = replace(flat, normals=mesh.normals)
    if mesh.material_indices is None:
        return flat
    used, indices = np.unique(mesh.material_indices, return_inverse=True)
    materials = tuple(mesh.materials[slot] for slot in used)
    return replace(
        flat, materials=materials if any(materials) else (), material_indices=indices if any(materials) else None
    )


@dataclass(frozen=True)
class Twins:
    furniture: Meshes  # in the scene, triangle for triangle as the setting has it
    setting: Setting

    def _original(self, copy: Copy) -> Mesh:
        """Where it stands on the furniture, straightened if that is bowed."""
        if copy.original:
            return copy.original
        bow = self.setting.bow
        to_scene = self.setting.site.to_scene if copy.found_in is None else copy.found_in
        mesh = own_layers(self.furniture.polygons_of(copy.numbers)).moved(np.linalg.inv(to_scene))
        return replace(mesh, vertices=mesh.vertices - bow.offsets(mesh.vertices)) if bow else mesh

    def plain(self, copy: Copy) -> Mesh:
        mesh = self._original(copy).moved(copy.matrix)
        return _resized(mesh, copy.stretch(mesh.vertices)) if copy.stretch else mesh

    def grips(self, copy: Copy, solid: Mesh) -> Iterator[Mesh]:
        """Where the fit stood the solid. What was sunk in the panel is pressed flat, and feet follow the soles."""
        mesh, (low, top) = self.plain(copy), bounds(solid.vertices)[:, 2]
        vertices = mesh.vertices + np.array([0, 0, top - copy.box[1, 2]])
        sole = copy.box[0, 2] + top - copy.box[1, 2]
        feet = vertices[:, 2] < sole + GAP
        if feet.any() and low < sole - GAP:
            heights = self.setting.furniture.heights(vertices[feet, 0], vertices[feet, 1], sole)
            for soles in (np.where(heights > sole - LONGEST_FOOT, heights + GAP, low), heights.max() + GAP):
                lowered = vertices.copy()
                lowered[feet, 2] = np.clip(soles, low, sole)
                yield _reshaped(mesh, lowered)
        vertices[:, 2] = np.maximum(vertices[:, 2], sole - GAP + LEAST_GAP)
        yield _reshaped(mesh, vertices)

    def _whole_drawers(self, face: Copy, body: Copy) -> Iterator[Mesh]:
        original, back = self._original(body), face.box[0, 2]
        whole = original.moved(face.matrix)
        if not face.stretch:
            yield whole
        front = face.stretch(whole.vertices) if face.stretch else whole.vertices
        box = transform(body.matrix, original.vertices)
        box = body.stretch(box) if body.stretch else box
        of_box = np.zeros(len(box), bool)
        of_box[whole.corners[np.repeat(_touching(whole, box[:, 2] < back - BEHIND), whole.sizes)]] = True
        box[:, 2] = np.where(box[:, 2] < back - BEHIND / 2, box[:, 2], front[:, 2])
        yield _resized(whole, np.where(of_box[:, None], box, front))

    def drawers(self, face: Copy, body: Copy | None, new_box: Callable[[], Mesh]) -> Iterator[Mesh]:
        """With the twin's own box, as it is and then resized to the pocket; and last with the solid's box."""
        if body:
            yield from self._whole_drawers(face, body)
        plate, back = (
            self._original(face).moved(face.matrix),
            (face.box if face.unstretched is None else face.unstretched)[0, 2],
        )
        depths = back - plate.vertices[:, 2]
        plate = plate.subset(_touching(plate, depths < -BEHIND) | ~_touching(plate, depths > BEHIND))
        trimmed = np.maximum(plate.vertices, [-np.inf, -np.inf, back])
        yield joined([_resized(plate, face.stretch(trimmed) if face.stretch else trimmed), new_box()])

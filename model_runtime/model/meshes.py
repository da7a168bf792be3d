"""Several meshes with their triangles numbered right through. Joining heavy ones for each new part would be slow."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..geometry.transforms import Array
from .mesh import Mesh, joined


class Meshes:
    def __init__(self, meshes: Iterable[Mesh]) -> None:
        self._meshes = [mesh for mesh in meshes if len(mesh.sizes)]
        self._firsts = np.cumsum([0, *(len(mesh.triangle_corners) for mesh in self._meshes)])
        self.count = int(self._firsts[-1])
        self.materials = list(dict.fromkeys(one for mesh in self._meshes for one in mesh.materials or [None]))
        self.is_bare = not any(mesh.materials or mesh.uv_maps for mesh in self._meshes)

    def holding(self, triangle: int) -> tuple[Mesh, int]:
        """The mesh that a triangle is of, and the number of its first."""
        place = np.searchsorted(self._firsts, triangle, "right") - 1
        return self._meshes[place], int(self._firsts[place])

    def _shared_out(self, triangles: Array) -> Iterator[tuple[Mesh, Array, Array]]:
        """Each mesh that has some of the triangles, a mask of those, and their numbers in it."""
        places = np.searchsorted(self._firsts, triangles, "right") - 1
        for place in np.unique(places[places < len(self._meshes)]):
            yield self._meshes[place], places == place, triangles[places == place] - self._firsts[place]

    def slots(self, triangles: Array) -> Array:
        """Each triangle's place in `materials`."""
        slots = np.zeros(len(triangles), int)
        for mesh, chosen, own in self._shared_out(triangles):
            slots[chosen] = np.take([*map(self.materials.index, mesh.materials or [None])], mesh.triangle_slots[own])
        return slots

    def polygons_of(self, triangles: Array) -> Mesh:
        """The polygons that the triangles are of, as one mesh. Numbers past the last are ignored."""
        return joined(
            mesh.taken(np.unique(mesh.triangle_polygons[own])) for mesh, _, own in self._shared_out(triangles)
        )

"""The meshes and pictures that URDF and MJCF refer to. Each is written once, when it is first asked for."""

from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from ..geometry.transforms import Array
from ..geometry.triangles import normals_and_areas
from ..model.material import Material
from ..model.mesh import Mesh
from ..model.names import file_stem
from ..simulation.links import Link
from ..simulation.mjcf import Look
from .obj import ObjFiles
from .surfaces import by_material

LEAST_VERTICES = 4  # MuJoCo refuses a mesh with fewer
LEAST_AREA = 1e-10  # square metres: and one with less


class LinkFiles:
    """All names are from `folder`, and lead into `subfolder`."""

    def __init__(self, folder: Path, subfolder: str, links: list[Link]) -> None:
        self._folder, self._objs = folder, ObjFiles(folder, subfolder)
        self._stems = {link: f"{subfolder}/{number}-{file_stem(link.name)}" for number, link in enumerate(links)}
        self._names, self._counts = list[str](), Counter[str]()
        self.picture = self._objs.pictures.file
        self.visuals, self.hulls = cache(self._write_visuals), cache(self._write_hulls)

    @property
    def written(self) -> list[str]:
        return [*self._names, *self._objs.referred_to]

    def _name(self, link: Link, role: str, suffix: str = ".obj") -> str:
        self._counts[stem := self._stems[link] + role] += 1
        self._names.append(f"{stem}-{self._counts[stem]}{suffix}")
        return self._names[-1]

    def mesh(self, link: Link, role: str, mesh: Mesh) -> str:
        """As triangles, since simulators tear a concave polygon when they cut it up."""
        self._objs.write(replace(mesh, normals=mesh.corner_normals).as_triangles(), name := self._name(link, role))
        return name

    def copy(self, link: Link, role: str, suffix: str, data: Array | bytes) -> str:
        path = self._folder / (name := self._name(link, role, suffix))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(data))
        return name

    def _write_visuals(self, link: Link) -> list[tuple[str, Material]]:
        """In the link's frame, one for each material: MuJoCo and PyBullet give a mesh only one."""
        if not len(link.part.faces):
            return []
        found = []
        for material, mesh in by_material(link.part.mesh.shifted(-link.part.joint.origin)):
            spare = np.repeat(mesh.vertices[:1], max(LEAST_VERTICES - len(mesh.vertices), 0), axis=0)
            if normals_and_areas(mesh.triangles)[1].sum() > LEAST_AREA:
                found.append((self.mesh(link, "", replace(mesh, vertices=np.vstack([mesh.vertices, spare]))), material))
        return found

    def _write_hulls(self, link: Link) -> list[str]:
        texts = (
            "v %.7f %.7f %.7f\n" * len(hull.vertices) % tuple(hull.vertices.ravel().tolist())
            + "f %d %d %d\n" * len(hull.faces) % tuple((hull.faces + 1).ravel().tolist())
            for hull in link.hulls
        )
        return [self.copy(link, "-hull", ".obj", text.encode()) for text in texts]

    def looks(self, link: Link) -> list[Look]:
        """For MuJoCo, which reads only PNG."""
        looks = []
        for file, material in self.visuals(link):
            texture = material.textures.get("colour")
            picture = self.picture(texture, material.colour[:3], only_png=True) if texture else None
            looks.append(Look({"file": file}, material, picture))
        return looks

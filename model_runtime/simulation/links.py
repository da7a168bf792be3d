"""An object as a simulator wants it: links with a mass, an inertia and convex collision pieces."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh
from manifold3d import Manifold

from ..geometry.solid_pieces import points_within, solid_pieces
from ..geometry.solids import arrays_of
from ..geometry.transforms import Array
from ..model.asset import Asset, Part
from ..model.names import file_stem
from .convex import convex_pieces

WOOD, METAL = 600.0, 2700.0  # kilograms per cubic metre
SHEET = 0.001  # the thickness given to a surface that has none


@dataclass(frozen=True)
class Link:
    """Its frame stands at its joint's origin, with the scene's axes."""

    part: Part
    parent: "Link | None"
    hulls: list[trimesh.Trimesh]  # in its frame, as are the centre and the inertia
    mass: float
    centre: Array
    inertia: Array
    stem: str  # of its mesh files, with their folder

    @property
    def offset(self) -> Array:
        return self.part.joint.origin - (self.parent.part.joint.origin if self.parent else 0)

    @property
    def visual_file(self) -> str | None:
        return f"{self.stem}.obj" if len(self.part.faces) else None

    @property
    def hull_files(self) -> list[str]:
        return [f"{self.stem}-hull-{number}.obj" for number in range(len(self.hulls))]

    @property
    def holding_force(self) -> float:
        """Joint friction, in newtons or newton metres: enough that nothing falls open or shut by its own weight."""
        joint = self.part.joint
        lever = 1.0 if joint.type == "slide" else float(np.linalg.norm(np.cross(self.centre, joint.axis)))
        slope = abs(joint.axis[2]) if joint.type == "slide" else float(np.hypot(*joint.axis[:2]))
        return 9.81 * self.mass * lever * (0.03 + 1.3 * slope) + 1e-3


def _link(part: Part, parent: Link | None, keep_out: list[Array], stem: str) -> Link:
    origin = part.joint.origin
    solids: list[Manifold] = (
        solid_pieces(part.as_solid.triangles - origin, [points - origin for points in keep_out], SHEET)
        if len(part.faces)
        else []
    )
    most = 16 if part.kind in ("handle", "knob") else 48
    hulls = [
        trimesh.Trimesh(*arrays_of(hull), process=False) for solid in solids for hull in convex_pieces(solid, most)
    ]
    hulls = [hull for hull in hulls if len(hull.faces) and hull.volume > 1e-11]
    if not hulls:  # a link that only joins two joints
        return Link(part, parent, [], 1e-3, np.zeros(3), 1e-7 * np.eye(3), stem)
    density = METAL if part.kind in ("handle", "knob") else WOOD
    triangles = np.concatenate([vertices[faces] for vertices, faces in map(arrays_of, solids)])
    mass = trimesh.triangles.mass_properties(triangles, density=density)
    return Link(part, parent, hulls, float(mass.mass), mass.center_mass, np.array(mass.inertia), stem)


def links_of(asset: Asset, meshes: str = "meshes") -> list[Link]:
    """A link for each part, in the asset's order."""
    moving = points_within([part.triangles for part in asset.parts if part.joint.type != "fixed"])
    links: dict[str | None, Link] = {}
    for number, part in enumerate(asset.parts):
        keep_out = moving if part.joint.type == "fixed" and part.kind not in ("handle", "knob") else []
        stem = f"{file_stem(meshes)}/{number}-{file_stem(part.name)}"
        links[part.name] = _link(part, links.get(part.parent), keep_out, stem)
    return list(links.values())


def write_meshes(links: list[Link], folder: Path) -> list[str]:
    """Returns the files' names, relative to the folder."""
    (folder / links[0].stem).parent.mkdir(exist_ok=True)
    meshes = {name: hull for link in links for name, hull in zip(link.hull_files, link.hulls, strict=True)}
    for link in links:
        if link.visual_file:
            meshes[link.visual_file] = trimesh.Trimesh(link.part.vertices - link.part.joint.origin, link.part.faces)
    for name, mesh in meshes.items():
        mesh.export(folder / name, include_normals=False)
    return list(meshes)


def numbers(values: Array | list[float]) -> str:
    return " ".join(f"{value:.9g}" for value in np.ravel(values))

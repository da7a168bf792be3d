"""Reads the visuals and collisions of a URDF's links."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PureWindowsPath

import numpy as np
from lxml.etree import Element

from ..errors import PartError
from ..geometry.boxes import bounds
from ..geometry.transforms import Array, transform
from ..model.limits import check_triangle_count
from ..model.material import Material
from ..model.mesh import Mesh, joined
from ..model.original import Collision, Visual, colours_of
from ..simulation.links import PRIMITIVES
from .mesh_files import Y_UP, read_mesh_file
from .sources import Sources
from .urdf_xml import READ_BY_SIMULATORS, SIZES, defined_materials, origin_of, vector

PACKAGE_DEPTH = 4  # folders above the URDF in which its package, or one beside it, is looked for
QUARTER_TURN = 0.99  # the cosine within which an origin stands a Y-up mesh upright


def package_places(package: str, folder: Path) -> list[Path]:
    """Where a ROS package may be, given only a file that is in it or beside it. The likeliest comes first."""
    above = [folder.absolute(), *list(folder.absolute().parents)[:PACKAGE_DEPTH]]
    return [*(base for base in above if base.name == package), *(base / package for base in above), *above]


@dataclass(frozen=True)
class _Shape:
    element: Element
    tag: str
    mesh: Mesh
    matrix: Array  # to the link's frame
    path: Path | None = None
    is_y_up: bool = False


def _stood_up(shapes: list[_Shape]) -> list[_Shape]:
    """glTF and Collada say which way is up. Some simulators heed that and some do not, so authors differ.

    The link's other kind of shape shows what this one meant. Failing that, an origin that turns Y to Z does.
    """

    def box(chosen: list[_Shape], turn: Array) -> Array:
        return bounds(np.concatenate([transform(one.matrix @ turn, one.mesh.vertices) for one in chosen]))

    doubtful, up, none = [shape for shape in shapes if shape.is_y_up], Y_UP.T, np.eye(4)
    if not doubtful:
        return shapes
    if others := [shape for shape in shapes if shape.element.tag != doubtful[0].element.tag and not shape.is_y_up]:
        own = [shape for shape in doubtful if shape.element.tag == doubtful[0].element.tag]
        turn = min((up, none), key=lambda turn: np.abs(box(own, turn) - box(others, none)).sum())
    else:
        turn = none if all(origin_of(shape.element)[2, 1] > QUARTER_TURN for shape in doubtful) else up
    return [replace(shape, matrix=shape.matrix @ turn) if shape.is_y_up else shape for shape in shapes]


class Shapes:
    """A file is read once, and counts toward the limit each time that it is used.

    A shape whose file is missing is taken out of the robot, and its name put in `missing`.
    """

    def __init__(self, robot: Element, folder: Path, sources: Sources) -> None:
        self._folder, self._sources, self._named = folder, sources, defined_materials(robot)
        self._file, self._material = cache(self._read), cache(self._new_material)
        self._bytes = cache(lambda path: np.frombuffer(path.read_bytes(), np.uint8))
        self.missing: dict[str, None] = {}
        self._shapes: dict[Element, list[_Shape]] = {}
        counts = {"visual": 0, "collision": 0}
        for link in robot.findall("link"):
            self._shapes[link] = []
            for element in list(link.iterchildren(*counts)):
                if shape := self._shape(element):
                    counts[element.tag] += len(shape.mesh.triangle_corners)
                    check_triangle_count(counts[element.tag])
                    self._shapes[link].append(shape)
                else:
                    link.remove(element)

    def of_link(self, link: Element) -> tuple[Mesh, tuple[Visual, ...], tuple[Collision, ...]]:
        """Its mesh, in its own frame, which is of its collisions if it has no visuals."""
        shapes = _stood_up(self._shapes[link])
        seen, felt = ([shape for shape in shapes if shape.element.tag == tag] for tag in ("visual", "collision"))
        meshes = [self._painted(shape).moved(shape.matrix) for shape in seen or felt]
        visuals = tuple(
            Visual(len(mesh.vertices), colours_of(mesh), not shape.mesh.materials)
            for shape, mesh in zip(seen or felt, meshes, strict=True)
        )
        numbers = {(shape.path, shape.matrix.tobytes()): number for number, shape in enumerate(seen)}
        collisions = (self._collision(shape, numbers.get((shape.path, shape.matrix.tobytes()))) for shape in felt)
        return joined(meshes), visuals, tuple(collisions)

    def _collision(self, shape: _Shape, visual: int | None) -> Collision:
        if shape.path is None:
            return Collision(shape.tag, shape.matrix)  # type: ignore[arg-type]
        if visual is not None:
            return Collision("mesh", shape.matrix, visual=visual)
        data = self._bytes(shape.path) if shape.path.suffix.lower() in READ_BY_SIMULATORS else None
        return Collision("mesh", shape.matrix, Mesh.of_faces(shape.mesh.vertices, shape.mesh.faces), data=data)

    def _path(self, name: str) -> Path | None:
        scheme, _, rest = name.strip().rpartition("://")
        if scheme in ("package", "model"):
            package, *inside = PureWindowsPath(rest.lstrip("/\\")).parts or ("",)
            places = (base.joinpath(*inside) for base in package_places(package, self._folder))
            if found := next(filter(self._sources.exists, places), None):
                return found
        return self._sources.find(rest, self._folder)

    def _read(self, name: str) -> tuple[Mesh, Path, bool] | None:
        path = self._path(name)
        if path is None or not path.stat().st_size:
            return None
        mesh, up = read_mesh_file(path, self._sources)
        mesh = mesh.welded()
        # Blender would drop a polygon that has a vertex twice, and with it vertices by which visuals are told apart.
        uses = np.repeat(np.arange(len(mesh.sizes)), mesh.sizes) * len(mesh.vertices) + mesh.corners
        mesh = mesh if np.diff(np.sort(uses)).all() else mesh.as_triangles()
        proper = np.bincount(mesh.triangle_polygons, (mesh.faces != np.roll(mesh.faces, 1, axis=1)).all(axis=1)) > 0
        is_y_up = up == "Y" and path.suffix.lower() not in READ_BY_SIMULATORS
        return (mesh.subset(proper), path, is_y_up) if proper.any() else None

    def _new_material(self, name: str, colour: tuple[float, float, float, float], picture: str | None) -> Material:
        path = picture and self._path(picture)
        texture = picture and self._sources.texture(str(path.absolute()) if path else picture, self._folder)
        return Material(name, colour, textures={"colour": texture} if texture else {})

    def _painted(self, shape: _Shape) -> Mesh:
        """A mesh's own materials come before the URDF's, as in RViz."""
        mesh, element = shape.mesh, shape.element.find("material")
        if element is not None and not len(element):
            element = self._named.get(element.get("name"))
        if mesh.materials or element is None:
            return mesh
        colour = tuple(np.append(vector(element.find("color"), "rgba", "1 1 1", 3, 4), 1)[:4].clip(0, 1).tolist())
        picture = next((texture.get("filename") for texture in element.findall("texture")), None)
        material = self._material(element.get("name") or "Material", colour, picture)
        return replace(mesh, materials=(material,), material_indices=np.zeros(len(mesh.sizes), int))

    def _shape(self, element: Element) -> _Shape | None:
        (shape,) = element.findall("geometry/*")
        if shape.tag in SIZES:
            scale = np.concatenate([vector(shape, key, "", 3 if key == "size" else 1) for key in SIZES[shape.tag]])
            return _Shape(element, shape.tag, PRIMITIVES[shape.tag], origin_of(element) @ np.diag([*scale, 1]))
        if shape.tag != "mesh":
            raise PartError(
                f"The link {element.getparent().get('name')!r} has a {shape.tag} shape. "
                "Only meshes, boxes, cylinders and spheres can be read."
            )
        if not (file := self._file(shape.attrib["filename"])):
            self.missing[shape.attrib["filename"]] = None
            return None
        matrix = origin_of(element) @ np.diag([*np.ones(3) * vector(shape, "scale", "1", 1, 3), 1])
        return _Shape(element, "mesh", file[0], matrix, *file[1:])

"""The furniture as it looks from each side: how far out each pixel stands, and what it shows."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ..analysis.furniture import UP, Furniture
from ..geometry.boxes import bounds, boxes_of, size
from ..geometry.components import components, paired_edges, welded
from ..geometry.surface import Surface
from ..geometry.transforms import Array, transform
from ..geometry.triangles import normals_and_areas
from ..model.mesh import Mesh
from .scans import Thinned, surface_of

PIXELS = 70_000  # of a side: about 4 mm each on a square metre, which shows any grip
FINEST = 1 / 400  # of the longest side: a narrow side gains nothing from smaller pixels
BORDER = 4  # pixels of nothing all round, so that every outline has an outside
OFF_GRID = 0.4871  # of a pixel: keeps rays off the edges that a symmetric model has in its middle
CREASE = np.cos(np.radians(25))
GLANCE = 40  # rays each way in a quick look from another side
DEEP = 0.15  # metres: no front is thicker, so a deeper piece is a drawer's box or the carcass
EXPOSED = 0.25  # of a deep piece's flank: a drawer shows less of its sides than this
INTO = np.array([0.0, 0.0, -1.0])


class Subject:
    """The body's mesh, with its loose pieces and its smooth patches numbered."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh, self.surface = mesh, surface_of(mesh)
        self.is_scan = isinstance(self.surface, Thinned)
        self.furniture = Furniture((self.surface.rough if isinstance(self.surface, Thinned) else mesh).triangles)
        self.pieces = self.patches = np.zeros(len(mesh.faces), int)
        if not self.is_scan:
            vertices, faces, face_of = welded(mesh.triangles)
            pairs, normals = paired_edges(faces)[0] // 3, normals_and_areas(vertices[faces])[0]
            smooth = np.abs(np.einsum("ij,ij->i", normals[pairs[:, 0]], normals[pairs[:, 1]])) > CREASE
            self.patches = np.append(components(pairs[smooth], len(faces)), -1)[face_of]
            # A polygon is of one piece, and a collapsed one goes with whatever shares its first corner.
            numbers, of_polygon = components(pairs, len(faces)), np.full(len(mesh.sizes), -1)
            np.maximum.at(of_polygon, mesh.triangle_polygons, np.append(numbers, -1)[face_of])
            pieces, at_vertex = of_polygon[mesh.triangle_polygons], np.zeros(len(vertices), int)
            if (collapsed := pieces < 0).any():
                np.maximum.at(at_vertex, faces, numbers[:, None])
                pieces[collapsed] = at_vertex[KDTree(vertices).query(mesh.triangles[collapsed, 0])[1]]
            self.pieces = np.unique(pieces, return_inverse=True)[1]

    @cached_property
    def facings(self) -> list[Array]:
        """Every side that a front could be on, the top last."""
        return [*self.furniture.facings, *self.furniture.diagonals, UP]

    def frame(self, facing: Array) -> Array:
        """Into the scene from a side's frame: x across, y up and z out, in metres at full size."""
        return self.furniture.frame(self.furniture.bounds.mean(axis=0), facing)

    def polygons_of(self, triangles: Array) -> Array:
        """The polygons of the triangles that a mask, or their numbers, choose."""
        return np.unique(self.mesh.triangle_polygons[triangles])


def cast(surface: Surface, frame: Array, origins: Array, directions: Array) -> tuple[Array, Array]:
    """As Surface.cast, for rays and distances in a frame."""
    scale = np.linalg.norm(frame[:3, 0])
    distances, hit = surface.cast(transform(frame, origins), directions @ frame[:3, :3].T / scale)
    return distances / scale, hit


def glance(surface: Surface, frame: Array, box: Array, axis: int, end: int, start: float) -> tuple[Array, Array]:
    """The points, and their triangles, that are seen across a box from `start` on an axis, beyond that end of it."""
    steps = [
        np.linspace(box[0, other], box[1, other], 2 * GLANCE + 1)[1::2] if other != axis else [start]
        for other in range(3)
    ]
    origins, way = np.stack(np.meshgrid(*steps), axis=-1).reshape(-1, 3), np.eye(3)[axis] * (1 - 2 * end)
    distances, hit = cast(surface, frame, origins, way)
    return origins[hit >= 0] + distances[hit >= 0, None] * way, hit[hit >= 0]


class Picture:
    """Arrays are indexed [x, y]. A rectangle is (2, 2), its low and its high corner, in metres unless it is `cells`."""

    def __init__(self, subject: Subject, facing: Array) -> None:
        self.subject, self.facing = subject, facing
        self.frame = subject.frame(facing)
        self.bounds = bounds(transform(np.linalg.inv(self.frame), subject.mesh.vertices))
        self.pitch = max(np.sqrt(size(self.bounds)[:2].prod() / PIXELS), FINEST * size(self.bounds).max())
        self.corner = self.bounds[0, :2] - BORDER * self.pitch
        counts = np.ceil(size(self.bounds)[:2] / self.pitch).astype(int) + 2 * BORDER
        centres = (self.corner[axis] + (np.arange(counts[axis]) + OFF_GRID) * self.pitch for axis in range(2))
        self.depth, self.hit = self.look(*np.meshgrid(*centres, indexing="ij"))
        self.seen = self.hit >= 0
        self.piece = np.where(self.seen, subject.pieces[self.hit], -1)

    @cached_property
    def vertices(self) -> Array:
        """Only a side with fronts needs them, and a scan has millions."""
        return transform(np.linalg.inv(self.frame), self.subject.mesh.vertices)

    def look(self, x: Array, y: Array) -> tuple[Array, Array]:
        """The z and the triangle seen at each place. Where there is none, z is a metre behind everything."""
        x, y = np.broadcast_arrays(x, y)
        start = self.bounds[1, 2] + DEEP
        origins = np.column_stack([x.ravel(), y.ravel(), np.full(x.size, start)])
        distances, hit = self.cast(origins, INTO)
        return np.maximum(start - distances, self.bounds[0, 2] - 1).reshape(x.shape), hit.reshape(x.shape)

    def cast(self, origins: Array, directions: Array) -> tuple[Array, Array]:
        return cast(self.subject.surface, self.frame, origins, directions)

    def squareness(self, hit: Array) -> Array:
        """The cosine by which each of these triangles is square to the view."""
        return np.abs(self.subject.surface.normals[hit] @ self.facing)

    def metres(self, cells: Array) -> Array:
        return self.corner + cells * self.pitch

    def cells(self, rectangle: Array) -> Array:
        return np.round((rectangle[:, :2] - self.corner) / self.pitch).astype(int).clip(0, self.depth.shape)

    @cached_property
    def triangle_boxes(self) -> Array:
        return boxes_of(self.vertices.take(self.subject.mesh.faces, axis=0))

    @cached_property
    def piece_boxes(self) -> Array:
        if self.subject.is_scan:
            return self.bounds[None]
        order = self.subject.pieces.argsort()
        starts = np.flatnonzero(np.diff(self.subject.pieces[order], prepend=-1))
        low, high = self.triangle_boxes[order].transpose(1, 0, 2)
        return np.stack([np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)], axis=1)

    @cached_property
    def is_carcass(self) -> Array:
        """For each piece, whether it runs deep and shows from above or beside, as no front and no drawer does."""
        sizes = self.piece_boxes[:, 1] - self.piece_boxes[:, 0]
        exposed = np.zeros(len(sizes), bool)
        for axis, end in ((0, 0), (0, 1), (1, 1)):
            start = self.bounds[end, axis] + 2 * end - 1
            points, hit = glance(self.subject.surface, self.frame, self.bounds, axis, end, start)
            pieces = self.subject.pieces[hit]
            behind = pieces[points[:, 2] < self.piece_boxes[pieces, 1, 2] - DEEP / 2]
            shown = np.bincount(behind, minlength=len(sizes)) * size(self.bounds)[[1 - axis, 2]].prod() / GLANCE**2
            exposed |= shown > EXPOSED * sizes[:, 1 - axis] * sizes[:, 2]
        return exposed & (sizes[:, 2] > min(DEEP, size(self.bounds)[2] / 2))


def window(cells: Array) -> tuple[slice, slice]:
    """A rectangle of cells as an index into a picture."""
    return slice(max(cells[0, 0], 0), cells[1, 0]), slice(max(cells[0, 1], 0), cells[1, 1])


def cells_of(index: tuple[slice, ...]) -> Array:
    return np.array([[along.start for along in index], [along.stop for along in index]])


def borders(image: Array, cells: Array, outward: int) -> list[Array]:
    """The pixels along the left, right, bottom and top of a rectangle: its outermost at 0, and outside it from 1."""
    (x0, y0), (x1, y1) = cells
    left, right = np.clip([x0 - outward, x1 - 1 + outward], 0, image.shape[0] - 1)
    bottom, top = np.clip([y0 - outward, y1 - 1 + outward], 0, image.shape[1] - 1)
    return [image[left, y0:y1], image[right, y0:y1], image[x0:x1, bottom], image[x0:x1, top]]

"""Splits polygons into triangles that cover just what they do, concave or not."""

from bisect import bisect_left

import numpy as np
from mapbox_earcut import triangulate_float64

from .transforms import Array, cross


def _completed(triangles: Array, size: int) -> list[tuple[int, int, int]]:
    """Puts back the triangles of no area that earcut leaves out, so that no crack opens along a neighbour's edge."""
    later = [{corner + 1} for corner in range(size)]
    for a, b, c in np.sort(triangles, axis=1).tolist():
        later[a] |= {b, c}
        later[b].add(c)
    ends = [sorted(corners) for corners in later]
    whole, chords = [], [(0, size - 1)]
    for a, c in chords:
        if c - a > 1:
            b = ends[a][bisect_left(ends[a], c) - 1]
            whole.append((a, b, c))
            chords += [(a, b), (b, c)]
    return whole


def _by_ears(points: Array, normal: Array) -> Array:
    flat = np.ascontiguousarray(np.delete(points, abs(normal).argmax(), axis=1), float)
    triangles = triangulate_float64(flat, np.array([len(flat)], np.uint32)).reshape(-1, 3)
    # Corners in rising order wind as their polygon does.
    return np.sort(triangles, axis=1) if len(triangles) == len(flat) - 2 else np.array(_completed(triangles, len(flat)))


def triangulate(vertices: Array, corners: Array, sizes: Array) -> Array:
    """The corner numbers of each triangle, (triangles, 3): n - 2 for each polygon of n >= 3 corners, in their order."""
    if len(corners) == 3 * len(sizes):
        return np.arange(len(corners)).reshape(-1, 3)
    starts = sizes.cumsum() - sizes
    firsts = starts - 2 * np.arange(len(sizes))
    owners = np.repeat(np.arange(len(sizes)), sizes - 2)
    seconds = np.arange(len(owners)) + 2 * owners + 1
    fans = np.stack([starts[owners], seconds, seconds + 1], axis=1)

    a, b, c = (vertices.take(corners[column], axis=0) for column in fans.T)
    areas = cross(b - a, c - a)
    normals = np.add.reduceat(areas, firsts)
    # A fan is right where each of its triangles faces as the polygon does.
    folded = (np.minimum.reduceat(np.einsum("ij,ij->i", areas, normals[owners]), firsts) <= 0) & (sizes > 3)
    quads = np.flatnonzero(folded & (sizes == 4))
    fans[firsts[quads, None] + np.arange(2)] = starts[quads, None, None] + np.array([[0, 1, 3], [1, 2, 3]])
    for polygon in np.flatnonzero(folded & (sizes > 4)):
        start, first, size = starts[polygon], firsts[polygon], sizes[polygon]
        fans[first : first + size - 2] = start + _by_ears(vertices[corners[start : start + size]], normals[polygon])
    return fans


def strip_triangles(strip: Array) -> Array:
    """The (n, 3) vertices of a triangle strip, all wound as its first is, without those that only stitch it."""
    firsts = np.arange(len(strip) - 2)
    a, b, c = strip[firsts], strip[firsts + 1 + firsts % 2], strip[firsts + 2 - firsts % 2]
    return np.stack([a, b, c], axis=1)[(a != b) & (b != c) & (c != a)]

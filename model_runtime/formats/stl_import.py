"""Reads STL, binary or ASCII, as loose triangles."""

import re
from pathlib import Path

import numpy as np

from ..geometry.transforms import Array
from ..model.limits import check_triangle_count
from ..model.mesh import Mesh
from .sources import Sources, blocks_of, text_of

HEADER = 84
OPENING = 4096  # bytes that are sure to reach an ASCII file's first facet
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def _binary(path: Path, count: int) -> Array:
    check_triangle_count(count)
    with path.open("rb") as file:
        file.seek(HEADER)
        facets = np.frombuffer(file.read(count * FACET.itemsize), FACET)
        rest = file.read(FACET.itemsize)
    if rest.strip(b"\0") and (path.stat().st_size - HEADER) % FACET.itemsize == 0:
        raise ValueError(f"it holds more triangles than the {count:,} that its header states")
    return facets["corners"].astype(float)


def _ascii(path: Path) -> Array:
    count = 0
    for block in blocks_of(path):
        check_triangle_count(count := count + (block.count(b"endfacet") or block.count(b"ENDFACET")))
    text = text_of(path.read_bytes()).lower()
    if "endsolid" not in text.rstrip("\0\x1a \t\n").rpartition("\n")[2].replace(" ", ""):
        raise ValueError("its last solid has no end")
    text = re.sub(r"solid.*", "", text)  # a name may be any word
    rows = re.findall(r"vertex(.*)", text)
    if len(rows) != 3 * text.count("endfacet"):
        raise ValueError("a facet does not have three vertices")
    return np.loadtxt(rows, usecols=(0, 1, 2)) if rows else np.zeros((0, 3))


def read_stl(path: Path, sources: Sources) -> Mesh:
    with path.open("rb") as file:
        start = file.read(OPENING)
    # Binary files may begin with "solid" too, but text in the count's place would state a file of gigabytes.
    count = int.from_bytes(start[HEADER - 4 : HEADER], "little")
    if HEADER + count * FACET.itemsize <= path.stat().st_size:
        points = _binary(path, count)
    elif re.match(rb"(?is)\W*solid.*(facet|endsolid)", start.replace(b"\0", b"")):
        points = _ascii(path)
    else:
        raise ValueError(f"it is too short for the {count:,} triangles that its header states")
    return Mesh.of_faces(points.reshape(-1, 3), np.arange(points.size // 3).reshape(-1, 3))

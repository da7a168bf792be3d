"""Reads PLY, binary or ASCII, with its polygons, normals, UVs and texture."""

import re
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy.io import mmread

from ..geometry.polygons import strip_triangles
from ..geometry.transforms import Array
from ..model.limits import check_triangle_count
from ..model.material import Material
from ..model.mesh import EMPTY, FIRST_UV_MAP, Mesh
from .polygon_lists import assembled, runs
from .sources import BLOCK, Sources, text_of

TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}
UV_NAMES = ("s", "t"), ("u", "v"), ("texture_u", "texture_v"), ("texture_s", "texture_t")
Column = tuple[Array, Array]  # all the values of a property, and how many of them each row has


@dataclass
class Element:
    name: str
    count: int
    properties: dict[str, list[np.dtype]] = field(default_factory=dict)  # a list's first type is its length's


def _elements(lines: list[list[str]]) -> list[Element]:
    order = ">" if any("binary_big_endian" in words for words in lines) else "<"
    elements = []
    for keyword, *words in lines:
        if keyword == "element":
            elements.append(Element(words[0], int(words[1])))
        elif keyword == "property":
            types = [np.dtype(order + np.dtype(TYPES.get(word, word)).str[1:]) for word in words[:-1] if word != "list"]
            elements[-1].properties[words[-1]] = types
    return [element for element in elements if element.count > 0]


def _columns(element: Element, data: Array, at: int) -> tuple[dict[str, Column], int]:
    """An element's properties by name, and where it ends. `data` is a binary file's bytes or an ASCII one's numbers."""

    def anywhere(kind: np.dtype) -> tuple[Array, int]:
        """The value that would begin at each place, and how many places one takes."""
        if data.dtype != np.uint8:
            return data, 1
        return np.ndarray(max(0, len(data) - kind.itemsize + 1), kind, data, strides=(1,)), kind.itemsize

    # For each property: its lengths and their width, which is 0 if it is no list, then its values and theirs.
    layout = [
        (*(anywhere(types[0]) if types[1:] else (data, 0)), *anywhere(types[-1]))
        for types in element.properties.values()
    ]

    def walk(rows: int) -> tuple[Array, int]:
        starts, end = [], at
        for _ in range(rows):
            for lengths, head, _, width in layout:
                starts.append(end)
                end += head + width * (abs(int(lengths.item(end))) if head else 1)
        return np.reshape(starts, (rows, -1)).T, end

    try:
        # Most files have rows that are all alike, and need no walking.
        places, end = walk(1)
        stride, end = end - at, at + element.count * (end - at)
        alike = end <= len(data) and all(
            not head or (lengths[start:end:stride] == lengths[start]).all()
            for (lengths, head, _, _), (start,) in zip(layout, places, strict=True)
        )
        if not alike and any(head for _, head, _, _ in layout):
            places, end = walk(element.count)
        if end > len(data):
            raise IndexError
    except IndexError:
        raise ValueError(f"its {element.name} list ends early") from None
    columns = {}
    for name, (lengths, head, values, width), starts in zip(element.properties, layout, places, strict=True):
        sizes = np.broadcast_to(lengths[starts].astype(int) if head else 1, element.count)
        if alike:
            rows = as_strided(
                values[starts[0] + head :], (element.count, sizes[0]), data.itemsize * np.array([stride, width])
            )
            columns[name] = rows.reshape(-1), sizes
        else:
            columns[name] = values[runs(starts + head, sizes, width)], sizes
    return columns, end


def _numbers(text: bytes) -> Array:
    """Every word of the text. SciPy's Matrix Market reader parses them four times as fast as numpy."""
    lines = text.translate(bytes.maketrans(b" \t\r", b"\n\n\n"), b"+") + b"\n0\n"
    if stray := lines.translate(None, b"0123456789.-eE\nnaifNAIF"):
        raise ValueError(f"it has {stray.decode('latin-1')[0]!r} among its numbers")
    ends = np.frombuffer(lines, np.uint8) == ord("\n")
    header = b"%%%%MatrixMarket matrix array real general\n%d 1\n" % np.count_nonzero(ends[1:] > ends[:-1])
    return mmread(BytesIO(header + lines))[:-1, 0]


def read_ply(path: Path, sources: Sources) -> Mesh:
    with path.open("rb") as file:
        header = re.match(rb"(?s)\W*ply\s.*?[\r\n]end_header[ \t]*(\r\n|\n|\r)", file.read(BLOCK))
        if not header:
            raise ValueError("it has no whole PLY header")
        text = text_of(header[0])
        elements = _elements([line.split() for line in text.splitlines() if line.strip()])
        check_triangle_count(sum(element.count for element in elements if element.name == "face"))
        file.seek(header.end())
        data = _numbers(file.read()) if re.search(r"format\s+ascii", text) else np.frombuffer(file.read(), np.uint8)
    tables, at = {}, 0
    for element in elements:
        tables[element.name], at = _columns(element, data, at)
    vertex, face = tables.get("vertex", {}), tables.get("face") or tables.get("tristrips", {})
    if not face:
        return EMPTY

    def stacked(*names: str) -> Array:
        return np.stack([vertex[name][0] for name in names], axis=1, dtype=float)

    corners, sizes = (values.astype(int) for values in face.get("vertex_index") or face["vertex_indices"])
    if "face" not in tables:
        corners = np.insert(corners, sizes.cumsum(), -1)
        strips = np.split(corners, np.flatnonzero(corners < 0) + 1)
        corners = np.concatenate([strip_triangles(strip[:-1]) for strip in strips]).reshape(-1)
        sizes = np.full(len(corners) // 3, 3)
    normals = (stacked("nx", "ny", "nz"), corners) if "nx" in vertex else None
    uv = next(((stacked(*names), corners) for names in UV_NAMES if names[0] in vertex), None)
    if "texcoord" in face and np.array_equal(face["texcoord"][1], 2 * sizes):
        uv = face["texcoord"][0].reshape(-1, 2).astype(float), np.arange(len(corners))
    if {"red", "diffuse_red"} & {*vertex, *face}:
        sources.note(f"The vertex colours of {path.name} were left out.")
    materials: list[Material | None] = []
    for name in re.findall(r"(?im)^comment\s+TextureFile\s+(.*\S)", text):
        texture = sources.texture(name, path.parent)
        materials.append(Material(texture.name, (1, 1, 1, 1), textures={"colour": texture}) if texture else None)
    slots = face["texnumber"][0].astype(int).clip(0, len(materials) - 1) if "texnumber" in face else 0 * sizes
    uv_maps = {FIRST_UV_MAP: uv} if uv else {}
    return assembled(stacked("x", "y", "z"), corners, sizes, normals, uv_maps, tuple(materials), slots, sources)

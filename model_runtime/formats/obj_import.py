"""Reads OBJ, with its polygons, normals, UVs and materials."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import PartError
from ..geometry.transforms import Array
from ..model.limits import MOST_TRIANGLES, check_triangle_count
from ..model.mesh import EMPTY, FIRST_UV_MAP, Mesh
from .mtl_import import read_surfaces
from .polygon_lists import assembled
from .sources import Sources, blocks_of, text_of

# Lines that follow one another with the same keyword are parsed as one.
RUN = re.compile(r"\n[ \t]*(v[tn]?|f|s|l|p|curv|surf|usemtl|mtllib)[ \t].*(?:\n[ \t]*\1[ \t].*){0,4096}")
TABLES = "v", "vt", "vn"
SHORTEST_TRIANGLE = 8  # bytes: a file smaller than this times the limit needs no counting beforehand


def _refuse_if_too_many(path: Path) -> None:
    count = 0
    for block in blocks_of(path) if path.stat().st_size > SHORTEST_TRIANGLE * MOST_TRIANGLES else ():
        faces = re.findall(rb"\nf[ \t][^\n#]*(?:\nf[ \t][^\n#]*)*", block) if b"f" in block else []
        solid = np.frombuffer(joined := b"".join(faces), np.uint8) > ord(" ")
        check_triangle_count(count := count + np.count_nonzero(solid[1:] > solid[:-1]) - 3 * joined.count(b"f"))


def _table(text: str, width: int, padding: str = "") -> Array:
    rows = (text + "\n").replace("\n", padding + "\n").split("\n")[1:-1]
    return np.loadtxt(rows, usecols=range(1, width + 1), ndmin=2) if rows else np.zeros((0, width))


def _faces(text: str) -> tuple[Array, Array]:
    """The numbers of each corner's vertex, UV and normal as written, 0 for none, (3, corners); and each face's size."""
    text = text.replace("f", " ").replace("//", "/0/")
    if stray := text.encode().translate(None, b"0123456789-+/ \t\n"):
        raise ValueError(f"a face has {stray.decode()[0]!r} among its numbers")
    characters = np.frombuffer(text.encode(), np.uint8)
    in_number = (characters > ord(" ")) & (characters != ord("/"))
    before = np.flatnonzero(in_number[1:] > in_number[:-1])
    numbers = np.append(np.fromstring(text.replace("/", " "), int, sep=" "), 0)
    firsts = np.flatnonzero(characters[before] != ord("/"))
    fields = np.diff(firsts, append=len(before))
    sizes = np.diff(np.searchsorted(before[firsts], np.flatnonzero(characters == ord("\n"))), append=len(firsts))
    return np.array([numbers[np.where(fields > field, firsts + field, -1)] for field in range(3)]), sizes


def _is_cut_short(text: str, unused: bool) -> bool:
    """OBJ states no length. The sign of a cut is a last line left open, with corners or vertices left over."""
    keyword, *words = text[text.rfind("\n") :].partition("#")[0].split() or [""]
    if keyword == "f":
        return unused or len(words) < 3 or words[-1].count("/") < words[0].count("/")
    return keyword in TABLES and unused


def _smoothed(mesh: Mesh, groups: Array) -> Mesh:
    """With the normals of each smoothing group, by polygon, averaged where its polygons meet. Group 0 is flat."""
    flat, groups = mesh.corner_normals, np.repeat(groups, mesh.sizes)
    places = np.unique(groups * len(mesh.vertices) + mesh.corners, return_inverse=True)[1]
    sums = np.stack([np.bincount(places, column) for column in flat.T], axis=1)
    return mesh.with_normals(np.vstack([sums, np.zeros(3)]), np.where(groups > 0, places, -1))


def read_obj(path: Path, sources: Sources) -> Mesh:
    _refuse_if_too_many(path)
    text = re.sub(r"\\[ \t]*\n", " ", "\n" + text_of(path.read_bytes()))
    lines: dict[str, list[str]] = defaultdict(list)
    counts: Counter[str] = Counter()
    names: dict[str, int] = {}
    states, slot, group = [], -1, 0
    for run in RUN.finditer(text):
        keyword, count = run[1], run[0].count("\n")
        lines[keyword].append(run[0])
        counts[keyword] += count
        if keyword == "f":
            states.append((count, slot, group, counts["v"], counts["vt"], counts["vn"]))
        elif keyword in ("usemtl", "s"):
            word = run[0].rpartition("\n")[2].strip()[len(keyword) :].strip()
            if keyword == "usemtl":
                slot = names.setdefault(word, len(names))
            else:
                group = int(word) if word.isdigit() else int(word == "on")
    if counts["surf"]:
        raise PartError(f"The input {path.name} holds NURBS surfaces, which cannot be read. Export them as polygons.")
    if not states:
        if _is_cut_short(text, unused=True):
            raise ValueError("it ends in the middle of a line")
        return EMPTY
    edges = counts["l"] + counts["p"] + counts["curv"]
    if edges:
        sources.note(f"The loose edges, points and curves of {path.name} were left out.")

    def statements(keyword: str) -> str:
        return re.sub("#.*", "", "".join(lines[keyword]))

    numbers, sizes = _faces(statements("f"))
    run_lengths, slots, groups, *so_far = np.array(states).T
    if numbers.min(initial=0) < 0:  # counted back from the last one so far
        numbers += (numbers < 0) * np.repeat(np.repeat(np.add(so_far, 1), run_lengths, axis=1), sizes, axis=1)
    numbers -= 1
    open_ended = not text.endswith("\n")
    if open_ended and _is_cut_short(text, not edges and len(np.unique(numbers[0])) < counts["v"]):
        raise ValueError("it ends in the middle of a line")
    if len(lines["v"][0].split("\n")[1].partition("#")[0].split() if counts["v"] else ()) > len("vxyzw"):
        sources.note(f"The vertex colours of {path.name} were left out.")

    def attribute(keyword: str, width: int) -> tuple[Array, Array] | None:
        """Corners that name no row of the table get a row of zeros."""
        rows = numbers[TABLES.index(keyword)]
        named = (rows >= 0) & (rows < counts[keyword])
        table = _table(statements(keyword) + f"\n{keyword}", width, " 0" * width) if named.any() else None
        return None if table is None else (table, np.where(named, rows, -1))

    libraries = re.findall(r"mtllib\s+(.*\S)", "".join(lines["mtllib"]))
    surfaces = read_surfaces(list(names), list(dict.fromkeys(libraries)), path, sources)
    materials = (*(surface.material for surface in surfaces), *([None] if slots.min() < 0 else []))
    slots = np.repeat(slots % len(materials), run_lengths)
    vertices = _table(statements("v"), 3)
    uv_maps = {FIRST_UV_MAP: uv} if (uv := attribute("vt", 2)) else {}
    mesh = assembled(vertices, numbers[0], sizes, attribute("vn", 3), uv_maps, materials, slots, sources)
    if mesh.normals is None and groups.any():
        mesh = _smoothed(mesh, np.repeat(groups, run_lengths)[sizes > 2])
    placings = np.array([*((surface.uv_scale, surface.uv_offset) for surface in surfaces), ((1, 1), (0, 0))])
    if mesh.uv_maps and (placings != placings[-1]).any():
        scales, offsets = placings[np.repeat(slots[sizes > 2], mesh.sizes)].transpose(1, 0, 2)
        mesh = replace(mesh, uv_maps={FIRST_UV_MAP: mesh.uv_maps[FIRST_UV_MAP] * scales + offsets})
    return mesh

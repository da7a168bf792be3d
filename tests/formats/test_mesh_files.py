"""OBJ, PLY and STL as other programs save them, whole or damaged."""

import struct

import numpy as np
import pytest
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.formats import obj_import
from physpart.model_runtime.formats.reading import read_asset
from physpart.model_runtime.geometry.triangles import normals_and_areas
from physpart.model_runtime.model import limits
from PIL import Image

# Each sample is this U, of area 7, and a triangle of area 1.5 in its notch.
U = [(3, 3, 0), (2, 3, 0), (2, 1, 0), (1, 1, 0), (1, 3, 0), (0, 3, 0), (0, 0, 0), (3, 0, 0), (1, 4, 0)]
FACES = [list(range(8)), [2, 8, 3]]
POINTS = "".join(f"{x} {y} {z}\n" for x, y, z in U)
VERTICES = "".join(f"v {line}\n" for line in POINTS.splitlines())
OBJ = VERTICES + "f 1 2 3 4 5 6 7 8\nf 3 9 4\n"
PLY = "ply\nformat {} 1.0\nelement vertex 9\nproperty float x\nproperty float32 y\nproperty float z\nelement face 2\n"
PLY += "property uchar flags\nproperty list ushort int vertex_index\nend_header\n"
ASCII_PLY = PLY.format("ascii") + POINTS + "0 8 0 1 2 3 4 5 6 7\n0 3 2 8 3\n"
TRIANGLES = [[(0, 0, 0), (7, 0, 0), (0, 2, 0)], [U[2], U[8], U[3]]]
SOLIDS = [
    "solid vertex 1\nfacet normal 0 0 1\nouter loop\n"
    + "".join(f" vertex {x} {y} {z}\n" for x, y, z in triangle)
    + "endloop\nendfacet\nendsolid vertex 1\n"
    for triangle in TRIANGLES
]
STL = b"solid".ljust(80) + struct.pack("<I", 2) + b"".join(struct.pack("<12x9f2x", *np.ravel(t)) for t in TRIANGLES)


def binary_ply(order):
    header = PLY.format({"<": "binary_little_endian", ">": "binary_big_endian"}[order]).encode()
    faces = b"".join(struct.pack(f"{order}BH{len(face)}i", 0, len(face), *face) for face in FACES)
    return header + np.array(U, f"{order}f4").tobytes() + faces


WHOLE = {
    "plain.obj": OBJ,
    "no last line feed.obj": OBJ.strip(),
    "comments.obj": OBJ.replace("\n", " # f 1 2 3\n"),
    "two point face.obj": OBJ + "f 1 2\nf 1\nl 1 2\n",
    "tabs and old mac lines.obj": OBJ.replace(" ", "\t ").replace("\n", " \r  "),
    "continued.obj": OBJ.replace("4 5", "4 \\\r\n5"),
    "utf-16.obj": OBJ.encode("utf-16"),
    "latin-1.obj": ("o Küche\n" + OBJ).encode("latin-1"),
    "counted back.obj": VERTICES + "f -9 -8 -7 -6 -5 -4 -3 -2\nv 1 4 0 1 0 0\nf -8 -1 -7\nv 9 9 9\n",
    "mixed corners.obj": VERTICES + "vt 0.5\nvn 0 0 1\nf 1/1 2/1/1 3//1 4 5/ 6// 7/9 8\nf 3//1 9//1 4//1\n",
    "ascii.ply": ASCII_PLY,
    "windows.ply": "\ufeff" + ASCII_PLY.replace("\n", " \r\n").replace("0 3 2 8", "\r\n0 3 2 8"),
    "exponents.ply": ASCII_PLY.replace("3 3 0", "+3e+00 30E-1 -.0"),
    "little.ply": binary_ply("<"),
    "big.ply": binary_ply(">") + b"\n",
    "two solids.stl": "".join(SOLIDS),
    "capitals.stl": "\ufeff" + "".join(SOLIDS).upper().replace("\n", "\r\n"),
    "binary.stl": STL,
    "trailing bytes.stl": STL + b"\r\n",
}
DAMAGED = {
    "in a face.obj": (OBJ[:-3], "middle of a line"),
    "among the vertices.obj": (OBJ[:20], "middle of a line"),
    "missing vertex.obj": (OBJ + "f 1 2 10\n", "not among its 9"),
    "decimal comma.obj": (OBJ.replace("v 3 3", "v 3,0 3"), "3,0"),
    "nurbs.obj": (OBJ + "cstype bspline\nsurf 0 1 0 1 1 2 3 4\n", "NURBS"),
    "pointer.obj": ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    "ascii.ply": (ASCII_PLY[:-3], "face list ends early"),
    "binary.ply": (binary_ply("<")[:-1], "face list ends early"),
    "decimal comma.ply": (ASCII_PLY.replace("3 3 0", "3,5 3 0"), "',' among its numbers"),
    "in a number.ply": (ASCII_PLY[:-2] + "-", "cut short"),
    "no rows.ply": (PLY.format("ascii"), "vertex list ends early"),
    "header.ply": (ASCII_PLY[:60], "header"),
    "many.ply": (ASCII_PLY.replace("face 2", "face 12000000"), "12,000,000 triangles"),
    "second solid.stl": ("".join(SOLIDS)[:-30], "no end"),
    "at a facet's end.stl": ("".join(SOLIDS).removesuffix("endsolid vertex 1\n"), "no end"),
    "binary.stl": (STL[:-1], "too short for the 2 triangles"),
    "wrong count.stl": (STL[:80] + struct.pack("<I", 1) + STL[84:], "more triangles than the 1"),
}


def read(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_asset(path, up="Z").asset


@pytest.mark.parametrize("name", WHOLE)
def test_every_spelling_gives_the_same_surface(tmp_path, name):
    mesh = read(tmp_path / name, WHOLE[name]).mesh
    assert normals_and_areas(mesh.triangles)[1].sum() == pytest.approx(8.5)
    assert list(mesh.sizes) == ([3, 3] if name.endswith("stl") else [8, 3])
    assert abs(mesh.corner_normals[:, 2]) == pytest.approx(1)


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_refused_by_its_cause(tmp_path, name):
    with pytest.raises(PartError, match=DAMAGED[name][1]):
        read(tmp_path / name, DAMAGED[name][0])


def test_a_binary_stl_is_refused_from_its_header(tmp_path):
    with (tmp_path / "a.stl").open("wb") as file:
        file.write(bytes(80) + struct.pack("<I", 12_000_000))
        file.truncate(84 + 50 * 12_000_000)
    with pytest.raises(PartError, match="12,000,000 triangles"):
        read_asset(tmp_path / "a.stl")


def test_a_large_obj_is_refused_before_it_is_parsed(tmp_path, monkeypatch):
    for module in (limits, obj_import):
        monkeypatch.setattr(module, "MOST_TRIANGLES", 7)
    assert len(read(tmp_path / "a.obj", OBJ).mesh.faces) == 7
    with pytest.raises(PartError, match="has 9 triangles"):
        read(tmp_path / "a.obj", OBJ + "f 1/1  2/1 3/1 x # 5 6\n")


def test_materials_are_found_as_people_pass_them_on(tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / "oak 2.jpg")
    (tmp_path / "secret.txt").write_text("mine")
    oak = "newmtl Material #1\nKd 0.1 0.1 0.1\nmap_Kd -s 2 3 1 -clamp off C:\\Users\\me\\Oak 2.JPG\n"
    (tmp_path / "my wood.mtl").write_text(oak + "newmtl Glass\nd 0.25\nmap_Kd secret.txt\nmap_Bump gone.png\n")
    faces = "vt 1 1\nf 1 2 3\nusemtl Material #1\nf 1/1 2/1 3/1\nusemtl Glass\nf 1/1 2/1 3/1\n"
    asset = read(tmp_path / "a.obj", "mtllib my wood.mtl\n" + VERTICES + faces)
    bare, oak, glass = (asset.mesh.materials[index] for index in asset.mesh.material_indices)
    assert (bare, oak.name, oak.textures["colour"].name) == (None, "Material #1", "oak 2.jpg")
    assert (glass.colour[3], glass.textures) == (0.25, {})
    assert asset.mesh.uv_maps["UVMap"][::3].tolist() == [[0, 0], [2, 3], [1, 1]]
    assert [("secret.txt" in note, "gone.png" in note) for note in asset.notes] == [(True, False), (False, True)]
    assert {tmp_path / name for name in ("a.obj", "my wood.mtl", "oak 2.jpg", "gone.png")} <= set(asset.sources)


def test_a_smoothing_group_shares_its_normals(tmp_path):
    roof = "v 0 0 1\nv 0 1 1\nv -1 0 0\nv 1 0 0\ns 1\nf 1 2 3\nf 2 1 4\ns off\nf 1 3 4\n"
    normals = read(tmp_path / "a.obj", roof).mesh.normals
    assert normals[[0, 4, 6]] == pytest.approx(np.array([[0, 0, 1], [0, 0, 1], [0, -1, 0]]))


def test_a_scanned_ply_keeps_its_strips_and_its_texture(tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / "scan.png")
    header = PLY.format("ascii").partition("element face")[0] + "comment TextureFile scan.png\n"
    strips = "element tristrips 1\nproperty list int int vertex_indices\nend_header\n"
    mesh = read(tmp_path / "a.ply", header + strips + POINTS + "8 6 7 5 0 -1 2 8 3\n").mesh
    assert np.dot(*normals_and_areas(mesh.triangles)[::-1]) == pytest.approx([0, 0, 10.5])
    faces = "element face 1\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\nend_header\n"
    mesh = read(tmp_path / "a.ply", header + faces + POINTS + "3 2 8 3 6 0 0 0.5 1 1 0\n").mesh
    assert mesh.uv_maps["UVMap"].tolist() == [[0, 0], [0.5, 1], [1, 0]]
    assert mesh.materials[0].textures["colour"].name == "scan.png"

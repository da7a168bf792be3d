import mujoco
import pytest
import trimesh
from helpers import mesh_of
from physpart.model_runtime.errors import PartError
from physpart.model_runtime.formats.export import export
from physpart.model_runtime.formats.reading import read_asset
from physpart.model_runtime.model import limits
from physpart.physpart_blender.materials import BlenderMaterials
from physpart.physpart_blender.meshes import build_mesh

BOX = '<box size="0.1 0.1 0.1"/>'


def visual(shape, more=""):
    return f"<visual><geometry>{shape}</geometry>{more}</visual>"


def read(folder, text):
    (folder / "a.urdf").write_text(f'<robot name="a">{text}</robot>')
    return read_asset(folder / "a.urdf").asset


def chain(count):
    links = "".join(f'<link name="l{n}">{visual(BOX) if n % 333 == 0 else ""}</link>' for n in range(count))
    joint = '<joint name="j{0}" type="revolute"><parent link="l{0}"/><child link="l{1}"/><origin xyz="0.001 0 0"/>'
    return links + "".join(joint.format(n, n + 1) + '<limit upper="0.001"/></joint>' for n in range(count - 1))


def test_a_mirrored_mesh_faces_outward_and_each_file_is_a_source(tmp_path):
    trimesh.creation.box().export(tmp_path / "cube.stl")
    red = '<material name="red"><color rgba="1 0 0 1"/></material>'
    shapes = visual('<mesh filename="cube.stl" scale="-1 2 3"/>', '<material name="red"/>') + visual(BOX, red)
    asset = read(tmp_path, f'<link name="a">{shapes}</link>')
    assert mesh_of(asset.mesh.triangles).volume == pytest.approx(6.001)
    assert [material.colour for material in asset.mesh.materials] == [(1, 0, 0, 1)]
    names = "a.urdf", "cube.stl", "semantics.txt", "semantics_gapartnet.txt"
    assert set(asset.sources) == {tmp_path / name for name in names}


def test_a_mesh_counts_each_time_that_it_is_used(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_TRIANGLES", 30)
    trimesh.creation.box().export(tmp_path / "cube.stl")
    with pytest.raises(PartError, match="36 triangles"):
        read(tmp_path, '<link name="a">' + 3 * visual('<mesh filename="cube.stl"/>') + "</link>")


def test_what_cannot_be_read_is_named(tmp_path):
    with pytest.raises(PartError, match="capsule"):
        read(tmp_path, '<link name="a">' + visual('<capsule radius="1" length="2"/>') + "</link>")
    with pytest.raises(PartError, match="1,001 links"):
        read(tmp_path, chain(1001))


def test_the_longest_chain_goes_into_every_export(tmp_path):
    asset = read(tmp_path, chain(1000))
    done = export(asset, ["ply", "obj", "stl", "3mf", "glb", "urdf", "mjcf", "gapartnet"], tmp_path)
    for kind in ("glb", "urdf"):
        again = read_asset(tmp_path / done.files[kind]).asset.mesh.vertices
        assert again.max(axis=0) == pytest.approx([1.049, 0.05, 0.05], abs=1e-4)
    assert (tmp_path / done.files["mjcf"]).read_text().count("<body ") == 1000


def test_a_wrong_number_is_refused_with_its_link(tmp_path):
    for shape, said in (('<box size="1 1"/>', "`size` of <box> is '1 1'"), ('<sphere radius="1,5"/>', "1 number")):
        with pytest.raises(PartError, match=f"link 'a'.*{said}"):
            read(tmp_path, f'<link name="a">{visual(shape)}</link>')


def test_the_slips_in_pybullets_own_samples_are_read(tmp_path):
    text = f'<?xml version="0.0" ?><robot name="a"><link name="a">{visual(BOX)}</link></robot>\r\n\0'
    (tmp_path / "a.urdf").write_text(text)
    assert len(read_asset(tmp_path / "a.urdf").asset.mesh.faces) == 12


def test_a_concave_polygon_that_touches_itself_stays_whole_in_blender_and_mujoco(tmp_path):
    ring = [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)]
    text = "".join(f"v {x} {y} 0\n" for x, y in ring) + "f " + " ".join(map(str, range(1, 11)))
    (tmp_path / "ring.obj").write_text(text)
    asset = read(tmp_path, '<link name="a">' + visual('<mesh filename="ring.obj"/>') + "</link>")
    data = build_mesh("ring", asset.mesh, BlenderMaterials())
    assert sum(polygon.area for polygon in data.polygons) == pytest.approx(8)
    export(read_asset(tmp_path / "ring.obj", "m", "z", may_lie=True).asset, ["mjcf"], tmp_path)
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "object.xml"))
    faces = model.mesh_face[: model.mesh_facenum[0]]
    assert trimesh.triangles.area(model.mesh_vert[faces]).sum() == pytest.approx(8, abs=1e-4)

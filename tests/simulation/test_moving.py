"""What is called clear moves in a simulator, and so do a source's own links, however they touch."""

from dataclasses import replace
from importlib.util import find_spec

import mujoco
import numpy as np
import pytest
from helpers import asset_of
from physpart.model_runtime.formats.export import export
from physpart.model_runtime.formats.urdf_import import read_urdf
from physpart.model_runtime.geometry.surface import Surface
from physpart.model_runtime.model.asset import Asset, Part
from physpart.model_runtime.model.joint import Joint
from physpart.model_runtime.model.material import Material
from physpart.model_runtime.model.mesh import EMPTY, Mesh
from physpart.model_runtime.service.cli import main
from physpart.model_runtime.simulation.clearing import Clearing
from physpart.model_runtime.simulation.convex import convex_pieces
from physpart.model_runtime.simulation.hull import hull_of
from physpart.tools.push import FOLLOWED, in_mujoco, in_pybullet
from trimesh.transformations import random_rotation_matrix
from urdfs import BOARDS, DOOR, HINGE, boxes, joint, link, mesh_of_boxes, shape, tray, write

SLIDE = joint("slide", "prismatic", "body", "drawer", axis="0 -1 0", limits=(0, 0.3))


def cupboard(folder, grown, collisions, body=BOARDS):
    """A drawer and a door that overlap the body by `grown`."""

    def shapes(name, bounds):
        mesh_of_boxes(bounds).export(folder / f"{name}.obj")
        mesh = f'<mesh filename="{name}.obj"/>'
        felt = {"none": "", "mesh": shape(mesh, tag="collision"), "boxes": boxes(bounds, tag="collision")}
        return link(name, shape(mesh) + felt[collisions])

    hinge = joint("hinge", "revolute", "body", "door", f"-0.232 {grown - 0.2} 0", "0 0 -1", (0, 1.5))
    door = np.array([[(-0.01, -0.018, 0), (0.474, 0, 0.43)]])
    file = write(
        folder / "a.urdf", shapes("body", body), shapes("drawer", tray(grown)), shapes("door", door), SLIDE, hinge
    )
    (out := folder / "out").mkdir()
    return out, export(read_urdf(file), ["urdf", "mjcf"], out).asset.notes


def cube_height(out):
    """Of a 4 cm cube, dropped into the closed drawer."""
    spec = mujoco.MjSpec.from_file(str(out / "object.xml"))
    cube = spec.worldbody.add_body(name="cube", pos=[0, -0.1, 0.5])
    cube.add_freejoint()
    cube.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=[0.02] * 3)
    data = mujoco.MjData(model := spec.compile())
    mujoco.mj_step(model, data, 300)
    return data.body("cube").xpos[2]


@pytest.mark.parametrize("collisions", ["none", "mesh", "boxes"])
@pytest.mark.parametrize("grown", [0, 0.002, 0.012])
def test_links_that_touch_or_overlap_follow_a_push(tmp_path, grown, collisions):
    out, notes = cupboard(tmp_path, grown, collisions)
    assert min(in_mujoco(out / "object.xml").values()) >= FOLLOWED
    assert cube_height(out) == pytest.approx(0.466, abs=0.004)
    if grown or collisions == "none":
        assert any("overlap in the source" in note and "body with drawer" in note for note in notes) == bool(grown)
    if find_spec("pybullet"):  # a source's concave collision mesh is one hull there, as it was before
        assert min(in_pybullet(out / "object.urdf", collisions != "mesh").values()) >= FOLLOWED


def test_a_drawer_in_a_solid_body_gets_room_for_a_cube(tmp_path):
    out, _ = cupboard(tmp_path, 0, "none", np.array([[(-0.25, -0.2, 0), (0.25, 0.2, 0.6)]]))
    assert min(in_mujoco(out / "object.xml").values()) >= FOLLOWED
    assert cube_height(out) == pytest.approx(0.466, abs=0.004)


@pytest.mark.skipif(not find_spec("pybullet"), reason="PyBullet has wheels only for Python 3.11 on Linux")
def test_fronts_with_grips_move_in_pybullet(tmp_path, sideboard, furnished):
    export(asset_of(sideboard, furnished), ["urdf"], tmp_path)
    assert not (tmp_path / "object.srdf").exists()
    assert min(in_pybullet(tmp_path / "object.urdf").values()) >= FOLLOWED


@pytest.mark.parametrize(("file", "is_stated"), [("object.xml", False), ("object.urdf", False), ("object.xml", True)])
def test_a_heavy_flap_stays_where_it_is_left_and_moves_with_a_finger(tmp_path, file, is_stated):
    stated = '<inertial><origin xyz="0 0 0.3"/><mass value="40"/><inertia ixx="1" iyy="2" izz="1"/></inertial>'
    flap = link("flap", boxes(np.array([[(-0.25, -0.08, 0), (0.25, 0, 0.6)]])) + stated * is_stated)
    hinge = joint("hinge", "revolute", "body", "flap", "0 -0.21 0", "1 0 0", (0, 1.5))
    export(read_urdf(write(tmp_path / "a.urdf", link("body", boxes(BOARDS)), flap, hinge)), ["urdf", "mjcf"], tmp_path)
    data = mujoco.MjData(model := mujoco.MjModel.from_xml_path(str(tmp_path / file)))
    data.qpos = 1.2
    mujoco.mj_step(model, data, 500)
    assert data.qpos[0] == pytest.approx(1.2, abs=0.01)
    data.qfrc_applied = -5
    mujoco.mj_step(model, data, 1500)
    assert data.qpos[0] < 0.1


@pytest.mark.parametrize("seed", range(4))
def test_hulls_follow_a_cavity_whether_its_walls_are_solid_or_sheets(seed):
    rng = np.random.default_rng(seed)
    outer = np.array([[-0.3, -0.2, -0.25], [0.3, 0.2, 0.25]]) * rng.uniform(0.7, 1.5, 3)
    shell = mesh_of_boxes([outer])
    inner = mesh_of_boxes([outer + np.array([[0.02, -0.1, 0.02], [-0.02, -0.02, -0.02]])])
    triangles = shell.difference(inner).triangles if seed % 2 else shell.triangles[shell.face_normals[:, 1] > -0.5]
    turn = random_rotation_matrix(rng.random(3))[:3, :3]
    hulls = Surface(np.concatenate([h.vertices[h.faces] for h, *_ in convex_pieces(triangles @ turn.T, [], 48)]) @ turn)
    rays = rng.normal(size=(200, 3))
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    ours, true = (surface.cast(np.zeros(3), rays)[0].clip(0, 1) for surface in (hulls, Surface(triangles)))
    assert np.mean(np.abs(ours - true) < 0.01) > 0.97


def test_each_material_is_a_geom_even_if_it_has_one_triangle(tmp_path):
    body = mesh_of_boxes(BOARDS)
    paints = Material("Red", (1, 0, 0, 1)), Material("Red", (0, 0, 1, 0.5))
    mesh = replace(Mesh.of_triangles(body.triangles), materials=paints, material_indices=(np.arange(72) == 5) * 1)
    pane = Mesh.of_triangles(np.array([[[0, -0.3, 0], [0.2, -0.3, 0], [0, -0.3, 0.2]]]))
    asset = asset_of(body.triangles, [Part("pane", "door", "", pane, Joint("hinge", np.zeros(3), -np.eye(3)[2], 0.1))])
    export(asset.with_parts([replace(asset.body, mesh=mesh)]), ["mjcf", "urdf"], tmp_path)
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "object.xml"))
    assert model.mat_rgba[:2].tolist() == [[1, 0, 0, 1], [0, 0, 1, 0.5]]
    assert [one.colour for one in read_urdf(tmp_path / "object.urdf").body.mesh.materials] == [p.colour for p in paints]


def test_grasp_opens_a_urdfs_fronts_by_their_own_handles_and_counts_dials_apart(tmp_path, capsys):
    pull = np.array([[(0.4, -0.05, 0.15), (0.412, -0.038, 0.3)], [(0.4, -0.038, 0.22), (0.412, -0.018, 0.23)]])
    dial = link("door_knob", shape('<cylinder radius="0.02" length="0.025"/>', "0 0 0.014"))
    write(
        tmp_path / "a.urdf",
        *(link("body", boxes(BOARDS)), link("door", boxes(DOOR) + boxes(pull)), dial),
        *(link("drawer", boxes(tray(-0.002))), SLIDE),
        joint("hinge", "revolute", "body", "door", HINGE, "0 0 1", (-1.5, 0)),
        joint("spin", "continuous", "body", "door_knob", "0 0 0.6"),
    )
    assert main(["grasp", str(tmp_path / "a.urdf"), "--out", str(tmp_path / "out")]) == 0
    said = capsys.readouterr().err
    rates = {line.split()[0]: line.split()[-2] for line in said.splitlines() if line.endswith("%")}
    assert rates == {"door": "1/1", "knob": "1/1", "total": "2/2"}
    assert "nothing to hold on drawer" in said


def test_a_thin_hull_does_not_slip_between_two_poses_of_a_hinge():
    leaf, pin = (
        hull_of(mesh_of_boxes([np.array(box)]).vertices)
        for box in ([(0, -0.001, 0), (0.8, 0, 0.5)], [(0.78, 0.018, 0), (0.9, 0.02, 0.5)])
    )
    door = Part("door", "door", "", EMPTY, Joint("hinge", np.zeros(3), np.eye(3)[2], np.pi / 2))
    asset = Asset.of_mesh(EMPTY).with_parts([door])
    left = Clearing(asset, {"body": [pin], "door": [leaf]}, set(), {}).hulls["body"]
    assert min(hull.box[0, 0] for hull in left) > 0.8


def test_a_board_that_was_modelled_twice_is_one_hull():
    board = mesh_of_boxes(BOARDS[:1]).triangles
    assert len(convex_pieces(np.concatenate([board, board + 1e-5]), [], 4)) == 1

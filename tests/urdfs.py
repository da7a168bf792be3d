"""URDF text for the tests."""

import numpy as np
import trimesh
from lxml import etree
from PIL import Image

# 0.5 m wide, 0.4 deep and 0.6 tall, open to -Y: a drawer's slot over a door's.
BOARDS = np.array(
    [
        [(-0.25, -0.2, 0), (-0.232, 0.2, 0.6)],
        [(0.232, -0.2, 0), (0.25, 0.2, 0.6)],
        [(-0.232, -0.2, 0), (0.232, 0.2, 0.018)],
        [(-0.232, -0.2, 0.582), (0.232, 0.2, 0.6)],
        [(-0.232, -0.2, 0.42), (0.232, 0.19, 0.438)],
        [(-0.232, 0.19, 0.018), (0.232, 0.2, 0.582)],
    ]
)
DOOR = np.array([[(0.002, -0.018, 0.02), (0.46, 0, 0.418)]])
HINGE = "-0.232 -0.201 0"
SLOT = {"point": [0, -0.2, 0.51], "normal": [0, -1, 0]}


def words(values):
    return " ".join(f"{value:.6g}" for value in values)


def shape(geometry, xyz="0 0 0", rpy="0 0 0", more="", tag="visual"):
    return f'<{tag}><origin xyz="{xyz}" rpy="{rpy}"/><geometry>{geometry}</geometry>{more}</{tag}>'


def boxes(bounds, more="", tag="visual"):
    return "".join(shape(f'<box size="{words(b - a)}"/>', words((a + b) / 2), more=more, tag=tag) for a, b in bounds)


def mesh_of_boxes(bounds):
    return trimesh.util.concatenate([trimesh.creation.box(bounds=box) for box in bounds])


def tray(grown=0.0):
    """The boards of a drawer that fills the upper slot, and overlaps it by `grown` all round."""
    x, low, high = 0.232 + grown, 0.438 - grown, 0.582 + grown
    return np.array(
        [
            [(-x, -0.2, low), (x, -0.185, high)],
            [(-x, 0.17, low), (x, 0.18, high)],
            [(-x, -0.185, low), (0.01 - x, 0.17, high)],
            [(x - 0.01, -0.185, low), (x, 0.17, high)],
            [(0.01 - x, -0.185, low), (x - 0.01, 0.17, 0.446)],
        ]
    )


def link(name, inner=""):
    return f'<link name="{name}">{inner}</link>'


def joint(name, kind, parent, child, xyz="0 0 0", axis="0 0 1", limits=None, rpy="0 0 0", more=""):
    limit = '<limit lower="{}" upper="{}" effort="40" velocity="1"/>'.format(*limits) if limits else ""
    ends = f'<parent link="{parent}"/><child link="{child}"/><origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/>'
    return f'<joint name="{name}" type="{kind}">{ends}{limit}{more}</joint>'


def write(path, *elements):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'<robot name="unit" xmlns:drake="http://drake.mit.edu">{"".join(elements)}</robot>')
    return path


def elements(path):
    """Each child of <robot> as text, by its tag and name, with its files' names taken out."""
    robot = etree.parse(path, etree.XMLParser(remove_blank_text=True)).getroot()
    for named in robot.xpath("//*[@filename]"):
        named.set("filename", "")
    return {(one.tag, one.get("name")): etree.tostring(one, method="c14n", exclusive=True) for one in robot}


def everything(folder):
    """A URDF with one of each thing that can be said."""
    mesh_of_boxes(BOARDS).apply_scale(1000).export(folder / "body.stl")
    (folder / "two.obj").write_text("o part\n" + trimesh.creation.box().export(file_type="obj"))
    Image.new("RGB", (4, 4), "orange").save(folder / "oak.jpg")
    inertial = (
        '<inertial><origin xyz="0.1 0 0.2" rpy="0 0.3 0"/><mass value="1.25"/>'
        '<inertia ixx="0.02" ixy="0.001" ixz="0" iyy="0.04" iyz="0" izz="0.03"/></inertial>'
    )
    body = shape('<mesh filename="body.stl" scale="0.001 0.001 0.001"/>', more='<material name="oak"/>')
    door = boxes(DOOR, '<material name="red"><color rgba="0.9 0.1 0.1 0.5"/></material>') + boxes(DOOR, tag="collision")
    dial = shape('<cylinder radius="0.02" length="0.02"/>', "0 0 0.01") + inertial
    dial += shape('<sphere radius="0.008"/>', "0 0 0.012", tag="collision")
    key = shape('<box size="0.02 0.02 0.02"/>') + inertial
    key += shape('<mesh filename="two.obj" scale="0.02 0.02 0.02"/>', rpy="0 0 0.1", tag="collision")
    dynamics = '<dynamics damping="0.3" friction="0.2"/><safety_controller k_velocity="1"/>'
    return write(
        folder / "a.urdf",
        '<material name="oak"><color rgba="1 1 1 1"/><texture filename="oak.jpg"/></material>',
        link("world"),
        link("body", inertial + body + boxes(BOARDS, tag="collision") + "<drake:note/>"),
        link("door", inertial + door),
        link("dial", dial),
        link("key", key),
        link("camera"),
        joint("stand", "fixed", "world", "body", "1 2 0", rpy="0 0 0.5"),
        joint("hinge", "revolute", "body", "door", HINGE, "0 0 2", (-1.4, 0.05), more=dynamics),
        joint("spin", "continuous", "body", "dial", "0.26 0 0.3", rpy="0 1.5707963 0"),
        joint("pop", "prismatic", "body", "key", "0 0 0.6", limits=(0.02, 0.3), more=POP),
        joint("eye", "fixed", "world", "camera", "0 -2 1"),
        '<transmission name="motor"><joint name="hinge"/></transmission>',
    )


POP = '<mimic joint="hinge" multiplier="-0.1" offset="0.02"/>'

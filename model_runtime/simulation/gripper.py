"""A two-finger gripper opens a part by its handle or knob, in MuJoCo, by the paper's policy (appendix A.2).

It comes in along the face's normal, closes across the grip, and follows the path that the joint predicts. Only
contact holds the grip, and the part collides with its furniture throughout.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from lxml.etree import Element, SubElement, tostring
from PIL import Image
from trimesh.transformations import quaternion_from_matrix

from ..errors import PartError
from ..geometry.boxes import bounds, size
from ..geometry.transforms import Array, frame_facing, transform
from ..model.asset import Asset, Part
from .links import links_of, numbers, write_meshes
from .mjcf import mjcf

FINGER = np.array([0.009, 0.003, 0.045])  # half sizes: along the grip, across it, and out
SQUEEZE = 70.0  # newtons, a Panda hand's
OPENED = 0.8  # of the wanted motion
STAND_OFF = 0.08
HAND = "physpart hand"


def _grasp(grip: Part) -> tuple[Array, float]:
    """The hand's frame, with its fingertips at the origin and closing along y; and half the grip's width."""
    frame = frame_facing(grip.joint.axis, grip.joint.origin)
    box = bounds(transform(np.linalg.inv(frame), grip.vertices))
    frame[:3, 3] = transform(frame, np.array([*box.mean(axis=0)[:2], box[0, 2] + 0.003]))
    if size(box)[1] > 1.2 * size(box)[0]:
        frame[:3, :2] = frame[:3, 1::-1] * [1, -1]
    return frame, size(box)[:2].min() / 2


def _add_hand(model: Element, start: Array, half_width: float) -> None:
    world, (option,) = model.findall("worldbody")[0], model.findall("option")
    option.attrib.update({"cone": "elliptic", "impratio": "20"})
    place = {"pos": numbers(start[:3, 3]), "quat": numbers(quaternion_from_matrix(start))}
    SubElement(world, "light", directional="true", dir=numbers(-start[:3, 2] - [0, 0, 1]))
    SubElement(world, "body", place, name=f"{HAND} target", mocap="true")
    hand = SubElement(world, "body", place, name=HAND, gravcomp="1")
    SubElement(hand, "joint", type="free", armature="0.05")
    dark = {"type": "box", "rgba": "0.15 0.3 0.6 1", "contype": "0"}
    palm = np.array([0.012, half_width + 0.016, 0.01])
    SubElement(hand, "geom", dark, size=numbers(palm), pos=numbers([0, 0, 2 * FINGER[2] + 0.012]), mass="0.7")
    motors, links = SubElement(model, "actuator"), SubElement(model, "equality")
    for side in (-1, 1):
        name, travel = f"{HAND} finger {side}", half_width + 0.007
        finger = SubElement(hand, "body", pos=numbers([0, side * (travel + FINGER[1]), FINGER[2]]), gravcomp="1")
        SubElement(
            finger,
            "joint",
            name=name,
            type="slide",
            axis=f"0 {-side} 0",
            range=f"0 {travel}",
            damping="300",
            armature="2",
        )
        pad = {
            "friction": "1.5 0.02 0.001",
            "condim": "4",
            "priority": "1",
            "solref": "0.005 1",
            "solimp": "0.99 0.999 0.001",
        }
        SubElement(finger, "geom", dark | pad, size=numbers(FINGER), mass="0.05")
        SubElement(motors, "motor", joint=name)
    SubElement(links, "joint", joint1=f"{HAND} finger -1", joint2=f"{HAND} finger 1", solref="0.005 1")
    SubElement(links, "weld", body1=f"{HAND} target", body2=HAND, solref="0.02 1")


def _run(mujoco: Any, model: Any, part: Part, grasp: Array, squeeze: float, frames: list[Image.Image] | None) -> float:
    """Returns the share of the wanted motion that the part made."""
    data, joint = mujoco.MjData(model), part.joint
    wanted = min(joint.limit, np.pi / 2) if joint.type == "hinge" else joint.limit
    renderer = mujoco.Renderer(model, 360, 480) if frames is not None else None
    camera = mujoco.MjvCamera()
    camera.lookat, camera.distance, camera.elevation = grasp[:3, 3], 1.6, -25
    camera.azimuth = np.degrees(np.arctan2(-grasp[1, 2], -grasp[0, 2])) + 35
    for step, time in enumerate(np.arange(0, 3.2, model.opt.timestep)):
        if step % 5 == 0:
            approach, pull = (
                np.sin(np.pi / 2 * np.clip(share, 0, 1)) ** 2 for share in (time / 0.4, (time - 0.8) / 2.2)
            )
            pose = joint.pose(pull * wanted) @ grasp
            data.mocap_pos[0], data.mocap_quat[0] = (
                pose[:3, 3] + (1 - approach) * STAND_OFF * pose[:3, 2],
                quaternion_from_matrix(pose),
            )
            data.ctrl[:] = squeeze if time > 0.5 else -10
        mujoco.mj_step(model, data)
        if renderer and frames is not None and step % 40 == 0:
            renderer.update_scene(data, camera)
            frames.append(Image.fromarray(renderer.render()))
    if renderer:
        renderer.close()
    return float(data.joint(part.joint_name or f"{part.name}_joint").qpos[0] / wanted)


def try_opening(asset: Asset, clip: Path | None = None, squeeze: float = SQUEEZE) -> list[dict[str, Any]]:
    """One trial for each moving part that has a grip, and for each dial."""
    try:
        import mujoco
    except ImportError as error:
        raise PartError(
            "The gripper needs MuJoCo: pip install '.[simulate]', in the Python that runs PhysPart."
        ) from error
    grips = [part for part in asset.parts if part.kind in ("handle", "knob")]
    held = {(grip.name if grip.joint.type == "hinge" else grip.parent): grip for grip in grips}
    targets = [part for part in asset.parts if part.name in held and part.joint.type != "fixed"]
    if not targets:
        raise PartError("Nothing here can be opened by a gripper: give a drawer or door a handle or knob first.")
    links = links_of(asset)
    frames: list[Image.Image] | None = [] if clip else None
    trials = []
    with TemporaryDirectory() as folder:
        write_meshes(links, Path(folder))
        for part in targets:
            (grasp, half_width), model = _grasp(held[part.name]), mjcf(links)
            start = grasp.copy()
            start[:3, 3] += STAND_OFF * grasp[:3, 2]
            _add_hand(model, start, half_width)
            model.findall("compiler")[0].set("meshdir", folder)
            share = _run(
                mujoco,
                mujoco.MjModel.from_xml_string(tostring(model, encoding="unicode")),
                part,
                grasp,
                squeeze,
                frames,
            )
            trials.append({"part": part.name, "kind": part.kind, "share": round(share, 3), "opened": share >= OPENED})
    if clip and frames:
        frames[0].save(clip, save_all=True, append_images=frames[1:], duration=80, loop=0)
    return trials

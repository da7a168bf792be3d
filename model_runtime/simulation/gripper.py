"""A two-finger gripper opens a part by its handle or knob, in MuJoCo, by the paper's policy (appendix A.2).

It comes in along the face's normal, closes across the grip, and follows the path that the joint predicts. Only
contact holds the grip, and the part collides with its furniture throughout.
"""

from pathlib import Path
from typing import Any

import numpy as np
from lxml.etree import Element, SubElement, tostring
from PIL import Image
from trimesh.transformations import quaternion_from_matrix

from ..errors import PartError
from ..geometry.transforms import Array
from ..model.asset import Asset
from ..model.material import Material
from .grasps import Grasp, grasps
from .links import Link, links_of, listed, numbers
from .mjcf import Look, mjcf

FINGER = np.array([0.009, 0.003, 0.045])  # half sizes: along the grip, across it, and out
SQUEEZE = 70.0  # newtons, a Panda hand's
OPENED = 0.8  # of the wanted motion
STAND_OFF = 0.08  # metres from the grip at which the hand starts: more than any handle stands out
OPEN_BY = 0.007  # metres on each side of the grip, before the fingers close
LET_GO = -10.0  # newtons, which hold the fingers open
ARRIVED, CLOSING, PULLING, PULLED, OVER = 0.4, 0.5, 0.8, 3.0, 3.2  # seconds into a trial
STEPS_PER_AIM, STEPS_PER_FRAME = 5, 40  # of the simulation: a controller at 100 Hz, and a clip at 12.5
HAND = "physpart hand"
STILL, MOVING = Material("Still", (0.8, 0.78, 0.74, 1)), Material("Moving", (0.9, 0.55, 0.25, 1))


def _looks(link: Link) -> list[Look]:
    """For a clip, in which what moves stands out."""
    part = link.part
    shape = {"vertex": numbers(part.vertices - part.joint.origin), "face": numbers(part.faces)}
    return [Look(shape, MOVING if link.parent else STILL)] if len(part.vertices) > 3 else []


def _add_hand(model: Element, grasp: Grasp) -> None:
    start, half_width = grasp.frame.copy(), grasp.half_width
    start[:3, 3] += STAND_OFF * start[:3, 2]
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
        name, travel = f"{HAND} finger {side}", half_width + OPEN_BY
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


def _run(mujoco: Any, model: Any, link: Link, grasp: Array, squeeze: float, frames: list[Image.Image] | None) -> float:
    """Returns the share of the wanted motion that the part made."""
    data, joint = mujoco.MjData(model), link.part.joint
    wanted = min(joint.limit, np.pi / 2) if joint.type == "hinge" else joint.limit
    renderer = mujoco.Renderer(model, 360, 480) if frames is not None else None
    camera = mujoco.MjvCamera()
    camera.lookat, camera.distance, camera.elevation = grasp[:3, 3], 1.6, -25
    camera.azimuth = np.degrees(np.arctan2(-grasp[1, 2], -grasp[0, 2])) + 35
    for step, time in enumerate(np.arange(0, OVER, model.opt.timestep)):
        if step % STEPS_PER_AIM == 0:
            approach, pull = (
                np.sin(np.pi / 2 * np.clip(share, 0, 1)) ** 2
                for share in (time / ARRIVED, (time - PULLING) / (PULLED - PULLING))
            )
            pose = joint.pose(pull * wanted) @ grasp
            data.mocap_pos[0], data.mocap_quat[0] = (
                pose[:3, 3] + (1 - approach) * STAND_OFF * pose[:3, 2],
                quaternion_from_matrix(pose),
            )
            data.ctrl[:] = squeeze if time > CLOSING else LET_GO
        mujoco.mj_step(model, data)
        if renderer and frames is not None and step % STEPS_PER_FRAME == 0:
            renderer.update_scene(data, camera)
            frames.append(Image.fromarray(renderer.render()))
    if renderer:
        renderer.close()
    return float(link.motion.sign * (data.joint(link.joint_name).qpos[0] - link.motion.closed) / wanted)


def try_opening(asset: Asset, clip: Path | None = None, squeeze: float = SQUEEZE) -> list[dict[str, Any]]:
    """One trial for each moving part that has a grip, and for each dial."""
    try:
        import mujoco
    except ImportError as error:
        raise PartError(
            "The gripper needs MuJoCo: pip install '.[simulate]', in the Python that runs PhysPart."
        ) from error
    held = grasps(asset)
    if not held:
        raise PartError("Nothing here can be opened by a gripper: give a drawer or door a handle or knob first.")
    links = links_of(asset)
    frames: list[Image.Image] | None = [] if clip else None
    trials = []
    for link in links:
        if grasp := held.get(link.part.name):
            model = mjcf(links, _looks if clip else lambda link: [], asset.simulation.friction)
            _add_hand(model, grasp)
            compiled = mujoco.MjModel.from_xml_string(tostring(model, encoding="unicode"))
            share, part = _run(mujoco, compiled, link, grasp.frame, squeeze, frames), link.part
            trials.append({"part": part.name, "kind": part.kind, "share": round(share, 3), "opened": share >= OPENED})
    if clip and frames:
        frames[0].save(clip, save_all=True, append_images=frames[1:], duration=80, loop=0)
    return trials


def untried(asset: Asset, trials: list[dict[str, Any]]) -> list[str]:
    """A note on the moving parts that had no trial, if there are any."""
    tried = {trial["part"] for trial in trials}
    names = [part.name for part in asset.parts if part.joint.limit and len(part.faces) and part.name not in tried]
    return [f"The gripper found nothing to hold on {listed(names)}."] if names else []

"""Pushes each joint of the `ok` results open, in MuJoCo and in PyBullet, and counts those that follow.

python -m physpart.tools.push results
"""

import json
import sys
from functools import partial
from pathlib import Path

import mujoco
import numpy as np

FORCE, TORQUE = 50.0, 15.0  # newtons and newton metres: a firm push, by a hand 30 cm from a hinge
DIAL_TORQUE, DIAL_INERTIA = 0.5, 1e-3  # fingers turn a part with less inertia than this, in kilogram square metres
FASTEST = {"slide": 0.5, "hinge": 2.0}  # a hand pushes no faster, in metres or radians a second
SECONDS = 3.0
FOLLOWED = 0.8  # of the way to the far limit, or of a quarter turn
USUAL_REACH, SHORT_REACH = 0.02, 0.001  # of a link's size: how far Bullet lets a contact drift before it forgets it


def _wanted(lower: float, upper: float, start: float, kind: str) -> float:
    """The signed motion to the further limit."""
    way = upper - start if upper - start >= start - lower else lower - start
    return float(np.clip(way, -np.pi / 2, np.pi / 2)) if kind == "hinge" else way


def in_mujoco(path: Path) -> dict[str, float]:
    """The share of its motion that each joint makes, pushed alone from where the file puts it."""
    model, shares = mujoco.MjModel.from_xml_path(str(path)), {}
    for joint in map(model.joint, range(model.njnt)):
        data, kind = mujoco.MjData(model), "slide" if joint.type[0] == mujoco.mjtJoint.mjJNT_SLIDE else "hinge"
        state, start = data.joint(joint.id), float(joint.qpos0[0])
        lower, upper = joint.range if joint.limited[0] else (0, np.pi)
        wanted = _wanted(lower, upper, start, kind)
        push = FORCE if kind == "slide" else TORQUE if joint.M0[0] > DIAL_INERTIA else DIAL_TORQUE
        while data.time < SECONDS and (state.qpos[0] - start) / wanted < FOLLOWED:
            state.qfrc_applied = np.sign(wanted) * push * (state.qvel[0] * np.sign(wanted) < FASTEST[kind])
            mujoco.mj_step(model, data, 2)
        shares[joint.name] = float((state.qpos[0] - start) / wanted)
    return shares


def in_pybullet(path: Path, self_collision: bool = True, reach: float = USUAL_REACH) -> dict[str, float]:
    """With every link colliding with every other, its parent too, but for the pairs in an SRDF beside the file."""
    import pybullet
    from lxml.etree import parse
    from pybullet_utils.bullet_client import BulletClient

    world = BulletClient(pybullet.DIRECT)
    world.setGravity(0, 0, -9.81)
    world.setPhysicsEngineParameter(contactBreakingThreshold=reach)
    flags = pybullet.URDF_USE_SELF_COLLISION | pybullet.URDF_USE_SELF_COLLISION_INCLUDE_PARENT
    flags = flags * self_collision | pybullet.URDF_USE_INERTIA_FROM_FILE | pybullet.URDF_IGNORE_VISUAL_SHAPES
    body = world.loadURDF(str(path), useFixedBase=True, flags=flags)
    joints = [world.getJointInfo(body, number) for number in range(world.getNumJoints(body))]
    links = {info[12].decode(): info[0] for info in joints}
    for pair in parse(srdf).findall("*") if (srdf := path.with_suffix(".srdf")).exists() else ():
        world.setCollisionFilterPair(body, body, *(links.get(pair.get(end), -1) for end in ("link1", "link2")), 0)
    moving, shares = [info for info in joints if info[2] != pybullet.JOINT_FIXED], {}
    for number, name, type_, *_, lower, upper in (info[:10] for info in moving):
        for other in moving:  # each holds still by its own friction, which PyBullet leaves to a motor
            world.resetJointState(body, other[0], 0)
            world.setJointMotorControl2(body, other[0], pybullet.VELOCITY_CONTROL, force=other[7])
        kind = "slide" if type_ == pybullet.JOINT_PRISMATIC else "hinge"
        wanted = _wanted(lower, upper if upper > lower else np.pi, 0, kind)
        push = (FORCE if kind == "slide" else TORQUE) - joints[number][7]
        speed = np.sign(wanted) * FASTEST[kind]
        world.setJointMotorControl2(body, number, pybullet.VELOCITY_CONTROL, targetVelocity=speed, force=max(push, 0))
        for _ in range(int(240 * SECONDS)):
            world.stepSimulation()
            if (share := world.getJointState(body, number)[0] / wanted) >= FOLLOWED:
                break
        shares[name.decode()] = share
    world.disconnect()
    return shares


def main(folder: Path) -> None:
    results = [file.parent for file in sorted(folder.rglob("result.json"))]
    good = [result for result in results if json.loads((result / "result.json").read_text())["status"] == "ok"]
    for label, file, push in (
        ("MuJoCo", "object.xml", in_mujoco),
        ("PyBullet", "object.urdf", partial(in_pybullet, self_collision=False)),
        ("PyBullet, all links colliding", "object.urdf", in_pybullet),
        ("The same, with short-lived contacts", "object.urdf", partial(in_pybullet, reach=SHORT_REACH)),
    ):
        paths = [result / file for result in good if (result / file).exists()]
        shares = {(path, name): share for path in paths for name, share in push(path).items()}
        stuck = {joint: share for joint, share in shares.items() if share < FOLLOWED}
        for (path, name), share in stuck.items():
            print(f"{path}: {name} stopped at {share:.0%}")
        print(f"{label}: {len(shares) - len(stuck)} of {len(shares)} joints followed")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

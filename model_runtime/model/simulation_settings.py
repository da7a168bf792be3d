"""What the user says of an object for a simulator."""

from dataclasses import dataclass

DENSITIES = 10.0, 25_000.0  # kilograms per cubic metre, from foam to past any metal: less is likely in g/cm³
MOST_FRICTION = 10.0
ROS_NAME = "[a-z][a-z0-9_]{0,99}"  # what ROS allows a package to be called


@dataclass(frozen=True)
class SimulationSettings:
    density: float = 600.0  # kilograms per cubic metre, of all but handles and knobs: wood or particle board
    friction: float | None = None  # between surfaces; by default, the simulator's own
    joint_friction: float = 0.03  # of a part's weight, as on ball-bearing runners
    new_collisions: bool = False  # replaces a URDF's own collision shapes
    ros_package: str = ""  # the name of a package to write around the URDF
    real_size: tuple[str, float] | None = None  # "width", "depth" or "height", and its metres overall

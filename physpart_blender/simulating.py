"""The Simulate panel's settings, stored with the scene."""

import re

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty

from ..model_runtime.model.limits import LARGEST, SMALLEST
from ..model_runtime.model.simulation_settings import DENSITIES, MOST_FRICTION, ROS_NAME, SimulationSettings

SIDES = [("NONE", "As It Is", ""), *((side.upper(), side.title(), "") for side in ("width", "depth", "height"))]


def _package_changed(settings: "Simulating", context: bpy.types.Context) -> None:
    """Turns what was typed into a name that ROS allows."""
    allowed = re.search(ROS_NAME, re.sub(r"[^a-z0-9]", "_", settings.ros_package.strip().lower()))
    if settings.ros_package != (name := allowed[0] if allowed else ""):
        settings.ros_package = name


class Simulating(bpy.types.PropertyGroup):
    density: FloatProperty(
        name="Density",
        default=SimulationSettings.density,
        min=DENSITIES[0],
        max=DENSITIES[1],
        precision=0,
        step=1000,
        description="In kilograms per cubic metre. Handles, knobs and the masses that a URDF gave are not changed",
    )
    has_friction: BoolProperty(name="Set Friction", description="Otherwise the simulator uses its own")
    friction: FloatProperty(name="Friction", default=0.5, min=0, max=MOST_FRICTION, description="Between surfaces")
    joint_friction: FloatProperty(
        name="Joint Friction",
        default=SimulationSettings.joint_friction,
        min=0,
        max=1,
        description="What it takes to move a part, as a share of its weight",
    )
    real_side: EnumProperty(
        name="Real Size", items=SIDES, description="Scale the object evenly, in Import URDF and in simulators' files"
    )
    real_metres: FloatProperty(name="Metres", default=0.6, min=SMALLEST, max=LARGEST, precision=3)
    new_collisions: BoolProperty(name="New Collisions", description="Replace the collision shapes that a URDF gave")
    ros_package: StringProperty(
        name="ROS Package", description="Write a package of this name beside the URDF", update=_package_changed
    )

    def for_runtime(self) -> SimulationSettings:
        friction = self.friction if self.has_friction else None
        real_size = None if self.real_side == "NONE" else (self.real_side.lower(), self.real_metres)
        return SimulationSettings(
            self.density, friction, self.joint_friction, self.new_collisions, self.ros_package, real_size
        )

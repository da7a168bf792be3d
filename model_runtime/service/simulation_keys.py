"""A job's keys for simulators."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ..model.limits import LARGEST, SMALLEST
from ..model.simulation_settings import DENSITIES, MOST_FRICTION, ROS_NAME, SimulationSettings


class RealSize(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
    width: float | None = Field(default=None, ge=SMALLEST, le=LARGEST)
    height: float | None = Field(default=None, ge=SMALLEST, le=LARGEST)
    depth: float | None = Field(default=None, ge=SMALLEST, le=LARGEST)

    @model_validator(mode="after")
    def _has_one_side(self) -> Self:
        if len(self.model_dump(exclude_none=True)) != 1:
            raise ValueError("give one of `width`, `height` and `depth`, since the object is scaled evenly")
        return self

    @property
    def side(self) -> tuple[str, float]:
        return self.model_dump(exclude_none=True).popitem()


class SimulationKeys(BaseModel):
    density: float = Field(default=SimulationSettings.density, ge=DENSITIES[0], le=DENSITIES[1])
    friction: float | None = Field(default=None, ge=0, le=MOST_FRICTION)
    joint_friction: float = Field(default=SimulationSettings.joint_friction, ge=0, le=1)
    new_collisions: bool = False
    ros_package: str = Field(default="", pattern=f"^({ROS_NAME})?$")
    real_size: RealSize | None = None
    drop: str | None = None

    @property
    def simulation(self) -> SimulationSettings:
        keys = self.model_dump(include=set(SimulationKeys.model_fields) - {"real_size", "drop"})
        return SimulationSettings(**keys, real_size=self.real_size.side if self.real_size else None)

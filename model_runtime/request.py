"""What a user asks for. Lengths and points are in the scene's frame: metres, Z up."""

from dataclasses import dataclass
from typing import Literal

from .kinds import KindName, Side

Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Mark:
    point: Vector
    normal: Vector  # out of the furniture


@dataclass(frozen=True)
class Request:
    kind: KindName
    mark: Mark | None = None
    seed: int = 0
    clearance: float | None = None  # per side; by default what suits the furniture's size
    hinge: Side | None = None
    knob: Literal["pull", "dial"] | None = None
    style: str | None = None
    mount: Literal["inset", "overlay"] | None = None
    box: tuple[Vector, Vector] | None = None  # two opposite corners of the front or the grip, in place of a proposal
    grip: Literal["auto", "handle", "knob", "none"] | None = None  # what a new drawer or door brings with it
    match_siblings: bool = True
    guidance: bool = True
    fit: bool = True

"""What the pose model suggests for a part."""

from dataclasses import dataclass

from ..geometry.transforms import Array
from .kinds import Side


@dataclass(frozen=True)
class Proposal:
    box: Array
    share: float  # of the candidates that agreed on it
    hinges: list[Side]  # likeliest first
    styles: dict[str, float]  # probabilities
    faces: tuple[str, ...] = ()  # those of its kind's faces that the weights know
    beside: str | None = None  # the style of the front or grip that it should take after

"""What a print is made for."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


class Printer(NamedTuple):
    """In millimetres."""

    clearance: float  # per side, for parts that slide
    wall: float  # the thinnest
    pin: float  # the thinnest


PRINTERS = {"fdm": Printer(0.25, 1.6, 3.0), "resin": Printer(0.2, 1.0, 1.5)}
FULL_SIZE = (0.9, 1.1)  # a scale within these only makes up for shrinkage


@dataclass(frozen=True)
class PrintSettings:
    scale: float = 1.0
    printer: Literal["fdm", "resin"] = "fdm"
    clearance_mm: float | None = None
    wall_mm: float | None = None
    bed_mm: tuple[float, float, float] = (220.0, 220.0, 250.0)
    cabinet: bool = False
    hardware: bool | None = None
    lay_flat: bool = False
    test_piece: bool = False
    split: bool = True
    supports: bool = False
    dividers: tuple[int, int] = (0, 0)  # that run from front to back, and from side to side
    label: bool = False
    finger_pull: bool = False
    stop: bool = False
    unit: float = 1.0  # scene metres in a metre of the frame that is being worked in

    def metres(self, millimetres: float) -> float:
        """A length on the print as a length in that frame."""
        return millimetres / 1000 / self.scale / self.unit

    @property
    def printed(self) -> Printer:
        usual = PRINTERS[self.printer]
        return Printer(self.clearance_mm or usual.clearance, self.wall_mm or usual.wall, usual.pin)

    @property
    def clearance(self) -> float:
        return self.metres(self.printed.clearance)

    @property
    def wall(self) -> float:
        return self.metres(self.printed.wall)

    @property
    def pin(self) -> float:
        return self.metres(self.printed.pin)

    @property
    def is_full_size(self) -> bool:
        return FULL_SIZE[0] < self.scale < FULL_SIZE[1]

    @property
    def takes_screws(self) -> bool:
        """A scale model takes none, whether it is the print or the mesh that is small."""
        return FULL_SIZE[0] < self.scale * self.unit < FULL_SIZE[1]

    @property
    def has_supports(self) -> bool:
        """A resin print always hangs on them."""
        return self.supports or self.printer == "resin"

    @property
    def prints_hardware(self) -> bool:
        """A full-size replacement hangs on the real cabinet's own hinges and slides."""
        return (self.cabinet or self.scale < 1) if self.hardware is None else self.hardware

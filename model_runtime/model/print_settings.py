"""What a print is made for."""

from dataclasses import dataclass
from typing import Literal

# Sliding clearance per side, thinnest wall and thinnest pin.
PRINTERS = {"fdm": (0.25, 1.6, 3.0), "resin": (0.2, 1.0, 1.5)}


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

    def metres(self, millimetres: float) -> float:
        """A length on the print as a length in the scene."""
        return millimetres / 1000 / self.scale

    @property
    def clearance(self) -> float:
        return self.metres(self.clearance_mm or PRINTERS[self.printer][0])

    @property
    def wall(self) -> float:
        return self.metres(self.wall_mm or PRINTERS[self.printer][1])

    @property
    def pin(self) -> float:
        return self.metres(PRINTERS[self.printer][2])

    @property
    def prints_hardware(self) -> bool:
        """A full-size replacement hangs on the real cabinet's own hinges and slides."""
        return (self.cabinet or self.scale < 1) if self.hardware is None else self.hardware

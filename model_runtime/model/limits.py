"""What input is refused, so that both Blender and the runtime can refuse it before doing any work."""

from collections.abc import Iterable

from ..errors import PartError

METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
SMALLEST, LARGEST = 0.03, 12.0  # metres, the furniture's longest side
LARGEST_SCENE = 200.0  # metres across several units, each within those; single precision still holds 0.02 mm
USUAL_HEIGHT, USUAL_DEPTH = 2.8, 1.4  # metres: furniture over either is more likely in other units
TALLEST = 3.5  # metres: no room holds taller furniture, so a file of one must state its units
MOST_TRIANGLES = 5_000_000
# Metres, longest side first. They let through a bed's drawer, a pull-out larder and a sliding wardrobe's door.
LARGEST_PARTS = {"drawer": (2.5, 1.3, 1.0), "door": (3.0, 1.8)}


def check_triangle_count(count: int) -> None:
    if count > MOST_TRIANGLES:
        raise PartError(f"The mesh has {count:,} triangles or more; the limit is {MOST_TRIANGLES:,}. Decimate a copy.")


def check_part_size(kind: str, sides: Iterable[float]) -> None:
    """Refuses a part of a size that none has, which is the sign of forgotten units. `sides` are in metres."""
    sides = sorted(sides, reverse=True)
    if any(side > most for side, most in zip(sides, LARGEST_PARTS.get(kind, ()), strict=False)):
        given, most = (" x ".join(f"{side:.3g}" for side in row) for row in (sides, LARGEST_PARTS[kind]))
        raise PartError(f"The {kind} would be {given} m, and none is over {most} m. Check `units`.")

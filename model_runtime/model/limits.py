"""What input is refused, so that both Blender and the runtime can refuse it before doing any work."""

from ..errors import PartError

METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
SMALLEST, LARGEST = 0.03, 12.0  # metres, the furniture's longest side
MOST_TRIANGLES = 5_000_000


def check_triangle_count(count: int) -> None:
    if count > MOST_TRIANGLES:
        raise PartError(f"The mesh has {count:,} triangles or more; the limit is {MOST_TRIANGLES:,}. Decimate a copy.")

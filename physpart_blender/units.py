"""Between Blender's world, in the scene's units, and the runtime's metres."""

import bpy
import numpy as np

from ..model_runtime.geometry.transforms import Array, transform
from ..model_runtime.model.request import Mark


def metres_per_unit(scene: bpy.types.Scene) -> float:
    return 1.0 if scene.unit_settings.system == "NONE" else scene.unit_settings.scale_length


def scaling(factor: float) -> Array:
    return np.diag([factor, factor, factor, 1.0])


def moved_mark(mark: Mark, matrix: Array) -> Mark:
    normal = np.array(mark.normal) @ np.linalg.pinv(matrix[:3, :3])
    return Mark(
        tuple(transform(matrix, np.array(mark.point)).tolist()), tuple((normal / np.linalg.norm(normal)).tolist())
    )


def length_text(scene: bpy.types.Scene, units: float) -> str:
    return bpy.utils.units.to_string(scene.unit_settings.system, "LENGTH", units * metres_per_unit(scene), precision=3)


def size_text(scene: bpy.types.Scene, width: float, height: float) -> str:
    """As cabinetmakers give it: in whole millimetres, or in inches."""
    factor, unit = (1 / 0.0254, '"') if scene.unit_settings.system == "IMPERIAL" else (1000, "")
    return " x ".join(f"{side * metres_per_unit(scene) * factor:.0f}{unit}" for side in (width, height))

"""Writes triangles as binary STL. Blender's exporter would need the scene changed: the part closed, and selected."""

from pathlib import Path

import numpy as np

from ..model_runtime.geometry.transforms import Array
from ..model_runtime.geometry.triangles import normals_and_areas


def write_stl(triangles: Array, path: Path) -> None:
    records = np.zeros(len(triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["normal"], records["corners"] = normals_and_areas(triangles)[0], triangles
    unfinished = path.with_name(f".{path.name}.unfinished")
    try:
        unfinished.write_bytes(
            b"PhysPart, millimetres".ljust(80) + len(records).to_bytes(4, "little") + records.tobytes()
        )
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)

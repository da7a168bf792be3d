"""The one way in for a file: reads any format as an asset in metres with Z up."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..model.asset import Asset
from ..model.limits import METRES_PER_UNIT
from .mesh_files import TO_Z_UP, read_mesh_file
from .sources import Sources
from .urdf_import import read_urdf


@dataclass(frozen=True)
class Input:
    """An asset in the scene's frame, with the metres per unit and the up axis that it was read with."""

    asset: Asset
    unit: float = 1.0
    up: str = "Z"


def in_scene(asset: Asset, units: str | None, up: str | None, usual_unit: float = 1.0, usual_up: str = "Z") -> Input:
    """An asset as it stands in its file, scaled and turned as the user says, or else as is usual for the file."""
    unit, up = METRES_PER_UNIT[units] if units else usual_unit, (up or usual_up).upper()
    to_scene = np.eye(4)
    to_scene[:3, :3] = unit * TO_Z_UP[up]
    return Input(asset if (unit, up) == (1, "Z") else asset.moved(to_scene), unit, up)


def read_asset(path: Path, units: str | None = None, up: str | None = None) -> Input:
    if path.suffix.lower() == ".urdf":
        return in_scene(read_urdf(path), units, up)
    sources = Sources()
    mesh, usual_up = read_mesh_file(path, sources)
    return in_scene(sources.recorded(Asset.of_mesh(mesh)), units, up, usual_up=usual_up)

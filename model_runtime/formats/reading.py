"""The one way in for a file: reads any format as an asset in metres with Z up."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..analysis.upright import posture
from ..errors import PartError
from ..geometry.boxes import bounds, size
from ..model.asset import Asset
from ..model.limits import METRES_PER_UNIT, TALLEST, USUAL_DEPTH, USUAL_HEIGHT
from .mesh_files import TO_Z_UP, read_stored
from .sources import Sources
from .urdf_import import URDF_SUFFIXES, read_urdf


@dataclass(frozen=True)
class Input:
    """An asset in the scene's frame, with the metres per unit and the up axis that it was read with."""

    asset: Asset
    unit: float = 1.0
    up: str = "Z"
    doubts: tuple[str, ...] = ()  # those of its notes that may explain why a job on it fails


def in_scene(asset: Asset, units: str | None, up: str | None, usual_unit: float = 1.0, usual_up: str = "Z") -> Input:
    """An asset as it stands in its file, scaled and turned as the user says, or else as is usual for the file."""
    unit, up = METRES_PER_UNIT[units] if units else usual_unit, (up or usual_up).upper()
    to_scene = np.eye(4)
    to_scene[:3, :3] = unit * TO_Z_UP[up]
    return Input(asset if (unit, up) == (1, "Z") else asset.moved(to_scene), unit, up)


def _doubts_about_up(found: Input, path: Path, is_stated: bool) -> list[str]:
    other = "Y" if found.up == "Z" else "Z"
    stands = posture(found.asset.mesh, TO_Z_UP[found.up] @ TO_Z_UP[other][2])
    why = "as the file says" if is_stated else f"as is usual for {path.suffix} files"
    assumed = f"With {found.up} up, {why}, the furniture in {path.name}"
    if stands == "lying":
        raise PartError(f"{assumed} lies on its back or its face. Set `up` to {other}, or to {found.up} to keep it so.")
    unclear = f"{assumed} opens upward or downward. If it should open at the front, set `up` to {other}."
    return [unclear] if stands == "unclear" else []


def _doubts_about_units(found: Input) -> list[str]:
    width, depth, height = size(bounds(found.asset.mesh.vertices))
    units = "metres" if found.unit == 1 else "the units that its file states"
    assumed = f"Read in {units}, the furniture is {width:.4g} x {depth:.4g} x {height:.4g} m."
    if height > TALLEST:
        same = "m" if found.unit == 1 else "those"
        raise PartError(f"{assumed} Set `units` to the file's units, or to {same} if it is really so tall.")
    unusual = height > USUAL_HEIGHT or min(width, depth) > USUAL_DEPTH
    return [f"{assumed} If it is not, set `units`."] if unusual else []


def read_asset(path: Path, units: str | None = None, up: str | None = None, may_lie: bool = False) -> Input:
    """What the user states is believed. Otherwise a mesh file is refused if its furniture lies down or is a giant."""
    if path.suffix.lower() in URDF_SUFFIXES:  # which is in metres with Z up by definition
        return in_scene(read_urdf(path), units, up)
    sources = Sources()
    stored = read_stored(path, sources)
    found = in_scene(sources.recorded(Asset.of_mesh(stored.mesh)), units, up, stored.unit, stored.up)
    if not len(stored.mesh.sizes):
        return found
    about_up = [] if up or may_lie else _doubts_about_up(found, path, stored.is_stated)
    doubts = (*about_up, *([] if units else _doubts_about_units(found)))
    return replace(found, asset=found.asset.with_notes(*doubts), doubts=doubts)

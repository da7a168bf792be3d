"""Scales an object to the size that it really has. Data sets make every object about two metres across."""

import numpy as np

from ..analysis.facing import facing_of
from ..analysis.furniture import UP, Furniture
from ..errors import PartError
from ..model.asset import Asset
from ..model.original import UNCHANGED


def at_real_size(asset: Asset) -> tuple[Asset, float]:
    """Scaled about the origin until its width, depth or height is as its settings say; and the factor.

    Its front is the side that its largest drawer or door is on or, with none, the one nearest -Y.
    """
    if asset.simulation.real_size is None:
        return asset, 1.0
    side, metres = asset.simulation.real_size
    if not len(asset.mesh.sizes) or not (longest := np.ptp(asset.mesh.vertices, axis=0).max()):
        raise PartError("The mesh has no faces to scale to a real size.")
    model = asset.moved(np.diag([*3 * [1 / longest], 1]))  # Furniture takes only sizes that furniture has
    whole, parts = Furniture(model.mesh.triangles), list(model.parts)
    fronts = [part for part in parts if part.joint.type != "fixed" and len(part.faces)]
    largest = max(fronts, key=lambda part: np.ptp(part.vertices, axis=0).sum(), default=None)
    facing = facing_of(largest, parts, whole) if largest else whole.facings[0]
    out = max(whole.facings, key=lambda one: round(float(one @ facing), 1))  # a lid leaves it at the first
    extent = np.ptp(asset.mesh.vertices @ {"width": np.cross(UP, out), "depth": out, "height": UP}[side])
    if extent < UNCHANGED * longest:
        raise PartError(f"The object has no {side} to scale to a real size.")
    if abs((factor := float(metres / extent)) - 1) < UNCHANGED:
        return asset, 1.0
    note = f"The object was scaled by {factor:.4g}, to a {side} of {metres:.4g} m."
    return asset.moved(np.diag([factor, factor, factor, 1])).with_notes(note), factor

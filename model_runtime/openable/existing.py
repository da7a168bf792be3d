"""Rig Existing Part: a joint and an inside for a front that is an object of its own, and must stay as it is."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ..geometry.surface import Surface
from ..geometry.transforms import Array
from ..model.answers import Rigged
from ..model.asset import Asset, Part, triangles_of
from ..model.kinds import Side
from ..model.mesh import EMPTY, Mesh, joined
from ..model.proposed import OpeningKind
from ..motion.check import first_hit, stopped_at
from .clearance import PLAY
from .construct import joint_of
from .pipeline import build, propose_for

UNMOVED = 1e-7  # metres: building hands on the very coordinates of a polygon that it keeps


def _middles(mesh: Mesh) -> Array:
    return np.add.reduceat(mesh.vertices[mesh.corners], mesh.sizes.cumsum() - mesh.sizes) / mesh.sizes[:, None]


def _among(mesh: Mesh, other: Mesh, tolerance: float = UNMOVED) -> Array:
    """Which polygons of a mesh the other has too."""
    if not len(mesh.sizes) or not len(other.sizes):
        return np.zeros(len(mesh.sizes), bool)
    return KDTree(_middles(other)).query(_middles(mesh), distance_upper_bound=tolerance)[0] < np.inf


def _checked(rigged: Rigged, moving: Mesh, fixed: Array) -> Rigged:
    contact = first_hit(moving.triangles, rigged.joint, Surface(fixed))
    stopped = stopped_at(Part("", rigged.kind, "", moving, rigged.joint), contact)
    return replace(rigged, joint=stopped.joint, contact=contact if stopped.faults else None)


def rig_existing(asset: Asset, owners: Array, front: Mesh, kind: OpeningKind | None, hinge: Side | None) -> Rigged:
    """`owners` numbers the object that each polygon of the body is of. A part that sticks gets no inside."""
    body, others = asset.body.mesh, triangles_of(asset.parts[1:])
    whole = asset.with_parts([replace(asset.body, mesh=joined([body, front]))])
    # Fronts that are rigged already still tell how their neighbour opens.
    static, count = Asset.of_mesh(whole.mesh), len(whole.body.mesh.sizes)
    part = propose_for(static, np.arange(len(body.sizes), count))
    grips = tuple(grip for grip in part.grips if (grip < count).all())
    part = replace(part, polygons=part.polygons[part.polygons < count], grips=grips)
    is_hinged = part.kind in ("door", "lid")
    part = replace(part, kind=kind or ("door" if hinge and not is_hinged else part.kind), side=hinge or part.side)
    is_taken = np.isin(np.arange(len(body.sizes)), part.polygons)
    along = np.setdiff1d(owners[is_taken], owners[~is_taken])
    stays = ~np.isin(owners, along)
    moving, kind_name = joined([front, body.subset(~stays)]), part.kind.removeprefix("sliding ")

    built = build(whole, [part])
    new = [one for one in built.parts if one.name not in asset.by_name]
    if new and not any(one.faults for one in new):
        made = joined(one.mesh for one in new)
        added = made.subset(~_among(made, moving, 2 * PLAY))  # building may have eased the front's edges
        cut = np.unique(owners[stays & ~_among(body, built.body.mesh)])
        intact = body.subset(stays & ~np.isin(owners, cut))
        carcass = built.body.mesh.subset(~_among(built.body.mesh, intact))
        rigged = Rigged(kind_name, new[0].joint, along, added, cut, carcass)
        fixed = np.concatenate([intact.triangles, carcass.triangles, others])
        if not (rigged := _checked(rigged, joined([moving, added]), fixed)).contact:
            return rigged
    bare = Rigged(kind_name, joint_of(part, moving), along, EMPTY, along[:0], EMPTY)
    return _checked(bare, moving, np.concatenate([body.subset(stays).triangles, others]))

"""The first contact of a moving mesh with fixed triangles, solved in closed form rather than by trying poses.

Two surfaces that start apart first touch vertex to face or edge to edge. Either way four points become coplanar, which
is a linear equation in a slide's travel, and one in the cosine and sine of a hinge's angle.
"""

import numpy as np
from trimesh.geometry import align_vectors

from ..geometry.boxes import BOX_CORNERS, OUTWARD, bounds, boxes_of, overlapping
from ..geometry.grid import meeting
from ..geometry.surface import Surface
from ..geometry.transforms import Array, cross
from ..model.answers import Contact
from ..model.joint import Joint

PAIRS_AT_ONCE = 2_000  # their arrays stay in the processor's cache
GROUP = 64  # moving triangles that are culled together
ARC_STEPS = 48  # the box around a swing is then under a millimetre too large
EDGE = 1e-7  # a contact on the very edge of a face counts
ROUNDING = 1e-9  # metres: widens a range, so that one of no length still overlaps
NO_AREA, NO_VOLUME, NO_LENGTH = 1e-14, 1e-16, 1e-30  # under these, a product is only double precision's noise


def _tests() -> tuple[Array, Array]:
    """For a pair's six corners (three moving, three fixed): the ends of vectors d, e1, e2 with d = u e1 + v e2."""
    on_face = [[(a, p), (a, a + 1), (a, a + 2)] for a in (0, 3) for p in range(3 - a, 6 - a)]
    crossing = [[(p, 3 + q), (p, (p + 1) % 3), (3 + (q + 1) % 3, 3 + q)] for p in range(3) for q in range(3)]
    return np.array(on_face + crossing), np.array([1] * len(on_face) + [2] * len(crossing))


TESTS, MOST_U_PLUS_V = _tests()


def swept_bounds(points: Array, joint: Joint) -> Array:
    """A box around everywhere that the points go."""
    points = bounds(points)[BOX_CORNERS, np.arange(3)]
    steps = ARC_STEPS if joint.type == "hinge" else 1
    poses = joint.pose(np.linspace(0, joint.limit, steps + 1))
    box = bounds(points @ poses[:, :3, :3].transpose(0, 2, 1) + poses[:, None, :3, 3])
    radius = np.linalg.norm(points - joint.origin, axis=-1).max() if joint.type == "hinge" else 0.0
    return box + OUTWARD * (radius * (1 - np.cos(joint.limit / steps / 2)) + ROUNDING)


def radial_range(flat: Array) -> tuple[Array, Array]:
    """The least and the greatest distance from the origin of triangles in a plane, (n, 3, 2)."""
    edges = np.roll(flat, -1, axis=1) - flat
    along = np.clip(-(flat * edges).sum(axis=2) / np.maximum((edges**2).sum(axis=2), NO_LENGTH), 0, 1)
    nearest = np.linalg.norm(flat + along[..., None] * edges, axis=2).min(axis=1)
    sides = flat[..., 0] * edges[..., 1] - flat[..., 1] * edges[..., 0]
    surrounds = (sides > NO_AREA).all(axis=1) | (sides < -NO_AREA).all(axis=1)
    return np.where(surrounds, 0.0, nearest), np.linalg.norm(flat, axis=2).max(axis=1)


def _ranges(triangles: Array, turning: bool) -> Array:
    """Boxes in coordinates of which the motion changes only the last: x, y, z or radius, z, angle."""
    boxes = boxes_of(triangles)
    if not turning:
        return boxes
    nearest, farthest = radial_range(triangles[..., :2])
    around = triangles[..., 0] + 1j * triangles[..., 1]
    turns = np.angle(around * around[:, :1].conj())
    angles = np.angle(around[:, :1]) + np.column_stack([turns.min(axis=1), turns.max(axis=1)])
    angles[nearest < ROUNDING] = -np.pi, np.pi
    return np.stack([np.column_stack([nearest, farthest]), boxes[..., 2], angles], axis=2)


def _pairs(moving: Array, fixed: Array, joint: Joint) -> tuple[Array, Array, Array]:
    """The moving and the fixed triangle of each pair that might meet, and the soonest that it could, in that order."""
    turning = joint.type == "hinge"
    ours, theirs = _ranges(moving, turning) + OUTWARD * ROUNDING, _ranges(fixed, turning)
    own, in_reach = meeting(ours[..., :2], theirs[..., :2])
    found, soonest, reached = [np.zeros((0, 2), int)], [np.zeros(0)], np.asfortranarray(theirs[in_reach, :, :2])
    for start in range(0, len(own), GROUP):  # a mesh's triangles come in patches, each near few of the others
        group = ours[own[start : start + GROUP], :, :2]
        chunk = in_reach[overlapping(reached, bounds(group))]
        i, j = np.nonzero(overlapping(group[:, None], theirs[None, chunk, :, :2]))
        i, j = own[start + i], chunk[j]
        first, last = theirs[j, 0, 2] - ours[i, 1, 2], theirs[j, 1, 2] - ours[i, 0, 2]
        if turning:
            first, last = first - (last - last % (2 * np.pi)), last % (2 * np.pi)
        meet = (first <= joint.limit) & (last >= 0)
        found.append(np.column_stack([i, j])[meet])
        soonest.append(first[meet])
    order = np.argsort(np.concatenate(soonest))
    i, j = np.concatenate(found)[order].T
    return i, j, np.concatenate(soonest)[order]


def _advanced(corners: Array, amounts: Array, turning: bool) -> Array:
    """Pairs' corners with the moving three carried along or about z."""
    corners, amounts = corners.copy(), np.reshape(amounts, (-1, 1))
    if turning:
        turned = (corners[:, :3, 0] + 1j * corners[:, :3, 1]) * np.exp(1j * amounts)
        corners[:, :3, 0], corners[:, :3, 1] = turned.real, turned.imag
    else:
        corners[:, :3, 2] += amounts
    return corners


def _coplanar_at(corners: Array, turning: bool) -> Array:
    """The amounts, (roots, pairs, tests), at which each test's four points lie in a plane; NaN for none."""

    def volume(amount: float) -> Array:
        moved = _advanced(corners, np.array(amount), turning)
        d, e1, e2 = (moved[:, TESTS[:, vector, 1]] - moved[:, TESTS[:, vector, 0]] for vector in range(3))
        return np.einsum("ntk,ntk->nt", d, cross(e1, e2))

    start = volume(0)
    if not turning:
        slope = start - volume(1)
        return (start / np.where(np.abs(slope) > NO_VOLUME, slope, np.nan))[None]
    constant = (start + volume(np.pi)) / 2
    wave = start - constant + 1j * (volume(np.pi / 2) - constant)
    half = np.arccos(-constant / np.where(np.abs(wave) > NO_VOLUME, np.abs(wave), np.nan))
    return np.array([np.angle(wave) - half, np.angle(wave) + half]) % (2 * np.pi)


def _earliest(corners: Array, turning: bool, limit: float) -> Contact | None:
    with np.errstate(invalid="ignore", divide="ignore"):
        amounts = _coplanar_at(corners, turning)
        root, pair, test = np.nonzero((amounts >= 0) & (amounts <= limit))
        amounts = amounts[root, pair, test]
        ends = _advanced(corners[pair], amounts, turning)[np.arange(len(pair))[:, None, None], TESTS[test]]
        d, e1, e2 = (ends[:, :, 1] - ends[:, :, 0]).transpose(1, 0, 2)
        normal = cross(e1, e2)
        area = (normal**2).sum(axis=1)
        u, v = ((cross(*product) * normal).sum(axis=1) / area for product in ((d, e2), (e1, d)))
        touching = (np.minimum(u, v) >= -EDGE) & (np.maximum(u, v) <= 1 + EDGE) & (u + v <= MOST_U_PLUS_V[test] + EDGE)
    touching &= area > NO_AREA * (e1**2).sum(axis=1) * (e2**2).sum(axis=1)
    if not touching.any():
        return None
    first = np.where(touching, amounts, np.inf).argmin()
    point = ends[first, 0, 1] if MOST_U_PLUS_V[test[first]] == 1 else ends[first, 0, 0] + u[first] * e1[first]
    return Contact(float(amounts[first]), point)


def first_contact(part: Array, furniture: Surface, joint: Joint) -> Contact | None:
    """Where triangles that are clear of the furniture when closed first touch it, within the joint's limit."""
    obstacles = furniture.near(swept_bounds(part, joint))
    if joint.type == "fixed" or not len(obstacles):
        return None
    turn = align_vectors(joint.axis, [0, 0, 1])[:3, :3]
    moving, fixed = (part - joint.origin) @ turn.T, (obstacles - joint.origin) @ turn.T
    ours, theirs, soonest = _pairs(moving, fixed, joint)
    contact = None
    for start in range(0, len(soonest), PAIRS_AT_ONCE):
        limit, chunk = contact.amount if contact else joint.limit, slice(start, start + PAIRS_AT_ONCE)
        if soonest[start] > limit:
            break
        corners = np.concatenate([moving[ours[chunk]], fixed[theirs[chunk]]], axis=1)
        contact = _earliest(corners, joint.type == "hinge", limit) or contact
    return contact and Contact(contact.amount, contact.point @ turn + joint.origin)

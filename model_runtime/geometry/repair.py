"""Makes one solid of a modelled part: open ends capped, windings agreed, overlapping pieces united."""

from itertools import chain

import numpy as np
from manifold3d import Manifold, ManifoldError, OpType, triangulate
from scipy.spatial import KDTree

from .boxes import BOX_CORNERS, OUTWARD, bounds, size
from .components import WELD, Pieces, components, half_edges, paired_edges, welded
from .solids import arrays_of, box_of, main_body, scaled_to, solid_from, tidied
from .surface import RAY_START, Surface
from .thickness import MIN_WALL
from .transforms import Array, cross

KNIT = 0.0002  # pieces that only touch are grown by this much, so that they unite
WIDE_KNIT = 0.0012  # and by this much if that fails: artists leave gaps that nobody can see
MOST_TRIANGLES = 30_000  # booleans on more would take longer than generating the part
MOST_STITCHES, MOST_LOOSE_EDGES = 6, 6000  # bound the time: a round splits each face once, and may try every pair
PANE = 1.3 * MIN_WALL  # the thickness given to a sheet: enough to pass the check after it is stretched
NO_VOLUME = 1e-12  # cubic metres
WHOLE = 0.97  # of the volume: a body with this much has left only crumbs behind
MAIN_BODY = 0.8  # and one with this much only loose trim, which is dropped
SAME_DEPTH = 0.003  # a repair that moves the visible surface less than this has kept it
MOST_CHANGED = 0.15  # of the visible surface: outlines and dropped trim account for this much


def _wound_alike(faces: Array) -> Array:
    """The faces, some reversed, so that neighbours wind the same way."""
    # Node i is face i as it is, and node i + count is that face reversed. Nodes that agree are linked.
    pairs, count = paired_edges(faces)[0], len(faces)
    tails = half_edges(faces)[:, 0]
    a, b = (pairs // 3).T
    clash = count * (tails[pairs[:, 0]] == tails[pairs[:, 1]])
    sides = components(
        np.concatenate([np.column_stack([a, b + clash]), np.column_stack([a + count, b + count - clash])]), 2 * count
    )
    return np.where((sides[:count] < sides[count:])[:, None], faces, faces[:, ::-1])


def _stitched(vertices: Array, faces: Array) -> Array:
    """The faces, split wherever a vertex lies on an edge that no other face shares, which closes T-junctions."""
    for _ in range(MOST_STITCHES):
        loose = paired_edges(faces)[1]
        ends = half_edges(faces)[loose]
        if not 0 < len(loose) <= MOST_LOOSE_EDGES:
            break
        corners, (tails, heads) = np.unique(ends), vertices[ends.T]
        lengths = np.linalg.norm(heads - tails, axis=1)
        near = KDTree(vertices[corners]).query_ball_point((tails + heads) / 2, np.maximum(lengths / 2 - WELD, 0))
        edge, vertex = np.repeat(np.arange(len(near)), [len(one) for one in near]), corners[list(chain(*near))]
        is_on = (
            np.linalg.norm(cross(vertices[vertex] - tails[edge], (heads - tails)[edge]), axis=1) < WELD * lengths[edge]
        )
        is_on &= (faces[loose[edge] // 3] != vertex[:, None]).all(axis=1)
        split, first = np.unique(loose[edge[is_on]] // 3, return_index=True)
        if not len(split):
            break
        tail, head, apex = faces[split, (loose[edge[is_on]][first] + np.arange(3)[:, None]) % 3]
        middle = vertex[is_on][first]
        halves = np.column_stack([tail, middle, apex, middle, head, apex]).reshape(-1, 3)
        faces = np.concatenate([np.delete(faces, split, axis=0), halves])
    return faces


def _cut_apart(vertices: Array, faces: Array) -> tuple[Array, Array]:
    """Gives each fan of faces around a vertex its own, so that holes that touch there are separate loops."""
    a, b = paired_edges(faces)[0].T
    after = np.roll(np.arange(faces.size).reshape(-1, 3), -1, axis=1).ravel()
    fans = components(np.column_stack([a, after[b], after[a], b]).reshape(-1, 2), faces.size)
    return vertices[faces.ravel()[np.unique(fans, return_index=True)[1]]], fans.reshape(-1, 3)


def _caps(vertices: Array, faces: Array) -> list[Array]:
    """The faces that close each hole."""
    following = {head: tail for tail, head in half_edges(faces)[paired_edges(faces)[1]].tolist()}
    caps = []
    while following:
        loop = [next(iter(following))]
        while (vertex := following.pop(loop[-1], loop[0])) != loop[0]:
            loop.append(vertex)
        if len(loop) > 2:
            rim = vertices[loop] - vertices[loop].mean(axis=0)
            flat = rim @ np.linalg.svd(rim, full_matrices=False)[2][:2].T
            (x, y), (next_x, next_y) = flat.T, np.roll(flat, -1, axis=0).T
            caps.append(np.array(loop)[triangulate([flat * [1, np.sign(x @ next_y - y @ next_x) or 1]])])
    return caps


def solid_piece(triangles: Array) -> Manifold:
    """One connected piece as a solid. If closing its holes does not make one, this is its convex hull."""
    box = bounds(triangles)
    if size(box).min() < KNIT:  # a pane or a panel of no thickness
        offsets = (BOX_CORNERS - 0.5) * np.maximum(PANE - size(box), 0)
        return Manifold.hull_points((triangles.reshape(-1, 1, 3) + offsets).reshape(-1, 3))
    vertices, faces, _ = welded(triangles)
    vertices, faces = _cut_apart(vertices, _wound_alike(faces))
    try:
        faces = np.concatenate([faces, *_caps(vertices, faces)])
        inside_out = np.linalg.det(vertices[faces] - box.mean(axis=0)).sum() < 0
        return solid_from(vertices, faces[:, ::-1] if inside_out else faces)
    except ManifoldError:
        return Manifold.hull_points(vertices)


def _shells(triangles: Array) -> list[Array]:
    """The triangles of each connected piece, once the cracks between them are closed."""
    vertices, faces, _ = welded(triangles)
    faces = _stitched(vertices, faces)
    labels = components(paired_edges(faces)[0] // 3, len(faces))
    return [vertices[faces[labels == label]] for label in np.unique(labels)]


def _looks_whole(solid: Manifold, pieces: Pieces, members: Array) -> bool:
    """Whether the solid shows the same face as the pieces: no panel lost, no recess capped over."""
    box, (vertices, faces) = pieces.box_of(members), arrays_of(solid)
    x, y = np.linspace(box[0, :2], box[1, :2], 17)[1:-1].T + WELD / 2  # off the edges that run through the middle
    surfaces = Surface(vertices[faces]), pieces.surface_of(members)
    ours, theirs = (one.heights(x[None], y[:, None], box[1, 2] + RAY_START) for one in surfaces)
    changed = ~np.isclose(ours, theirs, rtol=0, atol=SAME_DEPTH)
    return bool(changed.sum() < MOST_CHANGED * np.isfinite(theirs).sum())


def _knitted(solids: list[Manifold], margin: float, within: Array) -> tuple[Manifold, float]:
    """The largest body that the solids make when each is grown by `margin` inside a box, and its share of them all."""
    if len(solids) > 1:
        solids = [scaled_to(solid, np.clip(box_of(solid) + OUTWARD * margin, *within)) for solid in solids]
    union = Manifold.batch_boolean(solids, OpType.Add)
    main = main_body(union)
    return main, main.volume() / max(union.volume(), NO_VOLUME)


def solidify(pieces: Pieces, members: Array) -> Manifold | None:
    """The pieces united, or None if they do not make one solid that looks like them."""
    if len(pieces.triangles_of(members)) > MOST_TRIANGLES:
        return None
    solids = [solid_piece(shell) for shell in _shells(pieces.surface_of(members).triangles)]
    if not (solids := [solid for solid in solids if solid.volume() > NO_VOLUME]):
        return None
    within = bounds(np.array([box_of(solid) for solid in solids]))
    main, share = _knitted(solids, KNIT, within)
    if share < WHOLE and (wider := _knitted(solids, WIDE_KNIT, within))[1] > WHOLE:
        main, share = wider
    return tidied(main) if share > MAIN_BODY and _looks_whole(main, pieces, members) else None

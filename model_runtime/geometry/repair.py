"""Makes one solid of a modelled part: open ends capped, windings agreed, overlapping pieces united."""

import numpy as np
from manifold3d import Manifold, ManifoldError, OpType, triangulate

from .boxes import OUTWARD, bounds, size
from .components import Pieces, components, half_edges, paired_edges, welded
from .solids import arrays_of, block, grown, solid_from, tidied
from .surface import Surface
from .thickness import MIN_WALL
from .transforms import Array

KNIT = 0.0002  # pieces that only touch are grown by this much, so that they unite
MOST_TRIANGLES = 30_000


def _wound_alike(faces: Array) -> Array:
    """Each face has two sides; neighbours' sides are linked where they agree, and one whole linked set is kept."""
    pairs, count = paired_edges(faces)[0], len(faces)
    tails = half_edges(faces)[:, 0]
    a, b = (pairs // 3).T
    clash = count * (tails[pairs[:, 0]] == tails[pairs[:, 1]])
    sides = components(
        np.concatenate([np.column_stack([a, b + clash]), np.column_stack([a + count, b + count - clash])]), 2 * count
    )
    return np.where((sides[:count] < sides[count:])[:, None], faces, faces[:, ::-1])


def _caps(vertices: Array, faces: Array) -> list[Array]:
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
    box = bounds(triangles)
    if size(box).min() < KNIT:  # a pane or a panel of no thickness
        return block(box.mean(axis=0) + OUTWARD * np.maximum(size(box), 1.3 * MIN_WALL) / 2)
    vertices, faces, _ = welded(triangles)
    faces = _wound_alike(faces)
    try:
        faces = np.concatenate([faces, *_caps(vertices, faces)])
        inside_out = np.linalg.det(vertices[faces] - box.mean(axis=0)).sum() < 0
        return solid_from(vertices, faces[:, ::-1] if inside_out else faces)
    except ManifoldError:
        return Manifold.hull_points(vertices)


def _looks_whole(solid: Manifold, pieces: Pieces, members: Array) -> bool:
    """Whether the solid shows the same face as the pieces: no panel lost, no recess capped over."""
    box, (vertices, faces) = pieces.box_of(members), arrays_of(solid)
    x, y = np.linspace(box[0, :2], box[1, :2], 17)[1:-1].T + 1e-5
    surfaces = vertices[faces], pieces.furniture.triangles[pieces.triangles_of(members)]
    ours, theirs = (np.maximum(Surface(one).heights(x[None], y[:, None], box[1, 2] + 0.01), -9) for one in surfaces)
    return bool((np.abs(ours - theirs) > 0.003).sum() < 0.15 * (theirs > -9).sum())


def solidify(pieces: Pieces, members: Array) -> Manifold | None:
    """None if the pieces do not make one solid."""
    if len(pieces.triangles_of(members)) > MOST_TRIANGLES:
        return None
    solids = [solid_piece(pieces.furniture.triangles[pieces.triangles_of(member)]) for member in members[:, None]]
    solids = [solid for solid in solids if solid.volume() > 1e-12]
    union = Manifold.batch_boolean([grown(solid, KNIT) for solid in solids] if len(solids) > 1 else solids, OpType.Add)
    main = max(union.decompose(), key=Manifold.volume, default=None)  # sealed voids have negative volume
    return (
        tidied(main) if main and main.volume() > 0.8 * union.volume() and _looks_whole(main, pieces, members) else None
    )

"""Pictures of sketched objects by ray casting, with varied views, materials, light and backgrounds."""

import colorsys

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageFilter

from ...model_runtime.describe.layout import Layout
from ...model_runtime.describe.picture import SIDE, cut_out, framed, square_around
from ...model_runtime.describe.transformer import PATCHES
from ...model_runtime.describe.tree import overall_size
from ...model_runtime.describe.vocabulary import CELLS, GRIPS
from ...model_runtime.geometry.boxes import bounds
from ...model_runtime.geometry.surface import Surface
from ...model_runtime.geometry.transforms import Array, transform
from ...model_runtime.model.asset import Asset
from ..furniture.draft import pick
from ..furniture.generator import built
from ..furniture.sketch import Sketch
from .rooms import room_around

IN_A_ROOM = 0.7
OPEN_ODDS = {"laptop": 0.9, "usb": 0.7, "box": 0.35, "bottle": 0.1}


def _opened(asset: Asset, category: str, rng: Generator) -> list[Array]:
    """Each part's triangles as things are photographed: laptops and USB sticks mostly open, furniture mostly shut."""
    odds = OPEN_ODDS.get(category, 0.25 * (rng.random() < 0.15))
    poses: dict[str | None, Array] = {None: np.eye(4)}
    travel = (0.7, 1) if category in ("laptop", "usb", "box") else (0.15, 0.6)
    for part in asset.parts:
        is_open = part.kind in ("drawer", "door", "lid", "cap") and rng.random() < odds
        poses[part.name] = part.joint.pose(part.joint.limit * rng.uniform(*travel)) if is_open else poses[part.parent]
    return [transform(poses[part.name], part.triangles) for part in asset.parts]


def _colour(rng: Generator, odds: list[float]) -> Array:
    """Wood, white, grey, black or paint."""
    hue, saturation, value = rng.uniform(
        *pick(
            rng,
            [
                ((0.04, 0.25, 0.25), (0.11, 0.75, 0.9)),
                ((0, 0, 0.82), (1, 0.08, 1)),
                ((0, 0, 0.35), (1, 0.1, 0.8)),
                ((0, 0, 0.08), (1, 0.2, 0.3)),
                ((0, 0.15, 0.3), (1, 0.8, 0.95)),
            ],
            odds,
        )
    )
    return np.array(colorsys.hsv_to_rgb(hue, saturation, value), np.float32)


def _colours(layout: Layout, rng: Generator) -> Array:
    wooden = layout.tree[0].label.category in ("storage", "table", "box")
    odds = [5, 2.5, 2, 0.7, 1.5] if wooden else [0.2, 3, 3, 1.5, 1.5]
    body = _colour(rng, odds)
    front, trim = (_colour(rng, odds) if rng.random() < share else body for share in (0.35, 0.3))
    grip = front if rng.random() < 0.25 else _colour(rng, [1.5, 1, 3, 3, 0.3])
    by_role = {"carcass": body, "piece": trim, "cap": _colour(rng, odds), "handle": grip, "knob": grip}
    shades = rng.normal(1, pick(rng, [0, 0.04]), (len(layout.tree), 1))
    return (np.array([by_role.get(node.label.role, front) for node in layout.tree]) * shades).astype(np.float32)


def _blotches(rng: Generator, rows: int, columns: int, side: int = SIDE) -> Array:
    noise = Image.fromarray(rng.standard_normal((rows, columns), np.float32))
    return np.asarray(noise.resize((side, side), Image.Resampling.BICUBIC))


def _background(rng: Generator) -> Array:
    """Plain, graded, or a wall and a floor with other things before them."""
    kind, pixels = pick(rng, ["plain", "graded", "room"], [5, 1.5, 3.5]), np.empty((SIDE, SIDE, 3), np.float32)
    pixels[:] = 1 if rng.random() < 0.25 else _colour(rng, [0.5, 3, 3, 1, 2])
    if kind == "room":
        rows, columns = np.ogrid[:SIDE, :SIDE]
        pixels[rows > SIDE * rng.uniform(0.3, 0.85) + rng.normal(0, 0.15) * (columns - SIDE / 2)] = _colour(
            rng, [4, 1, 2, 1, 1]
        )
        for top, left, height, width in rng.integers(0, (SIDE, SIDE, 90, 60), (rng.integers(6), 4)):
            pixels[top : top + height, left : left + width] = _colour(rng, [1, 1, 1, 1, 2])
        pixels *= 1 + rng.uniform(0, 0.08) * _blotches(rng, *rng.integers(4, 70, 2))[..., None]
    return pixels if kind == "plain" else pixels * (1 + 0.08 * _blotches(rng, 3, 3)[..., None])


def _rays(points: Array, rng: Generator, from_above: bool) -> tuple[Array, Array]:
    """A camera in front of the points that takes them all in: its place, and a direction for each pixel."""
    turn = np.radians(pick(rng, [rng.uniform(-48, 48), rng.normal(0, 4)], [6, 1]))
    tilt = np.radians(rng.uniform(12, 50) if from_above else rng.uniform(-2, 32))
    back = np.array([np.sin(turn) * np.cos(tilt), np.sin(tilt), np.cos(turn) * np.cos(tilt)])
    right = np.cross([rng.normal(0, 0.012), 1, 0], back)
    axes = np.array([right, np.cross(back, right), back * np.linalg.norm(right)]) / np.linalg.norm(right)
    eye = (points.min(axis=0) + points.max(axis=0)) / 2 + back * np.linalg.norm(np.ptp(points, axis=0)) * pick(
        rng, [1.2, 1.7, 2.5, 9]
    )
    seen = (points - eye) @ axes.T
    seen = seen[:, :2] / -seen[:, 2:]
    half = np.ptp(seen, axis=0).max() / 2 * pick(rng, [rng.uniform(1.03, 1.25), rng.uniform(1.25, 1.7)], [3, 1])
    centre = (seen.min(axis=0) + seen.max(axis=0)) / 2 + (half - np.ptp(seen, axis=0) / 2) * rng.uniform(-0.4, 0.4, 2)
    steps = np.linspace(-half, half, SIDE)
    rays = (centre[0] + steps)[None, :, None] * axes[0] + (centre[1] - steps)[:, None, None] * axes[1] - axes[2]
    rays = rays.reshape(-1, 3).astype(np.float32)
    return eye.astype(np.float32), rays / np.sqrt(np.einsum("ij,ij->i", rays, rays))[:, None]


def _seen(soup: Surface, eye: Array, rays: Array) -> tuple[Array, Array, Array, Array]:
    """The rays that hit something, and for each of those its triangle, its point and a normal that faces the eye."""
    distances, hit = soup.cast(eye, rays)
    seen = np.flatnonzero(hit >= 0)
    normals = soup.normals.astype(np.float32)[hit[seen]]
    normals *= -np.sign(np.einsum("ij,ij->i", normals, rays[seen]))[:, None]
    return seen, hit[seen], eye + distances[seen, None].astype(np.float32) * rays[seen], normals


def _grain(points: Array, owners: Array, rng: Generator) -> Array:
    """Streaks, which start afresh on each part."""
    texture = _blotches(rng, rng.integers(4, 24), 100, 128)
    u, v = (points[:, 0] + points[:, 2], points[:, 1] + points[:, 2])[:: pick(rng, [1, -1])]
    pitch, shift = rng.uniform(60, 220), owners * pick(rng, [0, 37])
    return (
        1
        + pick(rng, [0, rng.uniform(0.02, 0.16)], [1, 2])
        * texture[(u * pitch).astype(int) % 128, (v * pitch + shift).astype(int) % 128]
    )


def _light(soup: Surface, points: Array, normals: Array, rays: Array, rng: Generator) -> Array:
    lamp = np.array([rng.uniform(-1, 1), rng.uniform(0.1, 1.2), rng.uniform(0.15, 1.2)], np.float32)
    lamp /= np.linalg.norm(lamp)
    direct, ambient = (normals @ lamp).clip(0), rng.uniform(0.25, 0.75)
    if rng.random() < 0.5:
        direct *= 1 - rng.uniform(0.4, 1) * np.isfinite(soup.cast(points + 1e-3 * normals, lamp)[0])
    halfway = lamp - rays
    gloss = (np.einsum("ij,ij->i", normals, halfway) / np.linalg.norm(halfway, axis=1)).clip(0) ** 24
    sky = ambient * (1 + normals @ rng.uniform(-0.2, 0.25, 3).astype(np.float32))
    return (sky + (1.05 - ambient) * direct + rng.uniform(0, 0.4) * gloss) * rng.uniform(0.85, 1.15)


def _panes(layout: Layout, owners: Array, points: Array, normals: Array) -> Array:
    """The pixels that show a window or a screen."""
    panes = np.zeros(len(owners), bool)
    for number, node in enumerate(layout.tree):
        if node.label.style in ("glazed", "appliance"):
            panes |= (owners == number) & (normals[:, 2] > 0.99) & (points[:, 2] < layout.boxes[number][1, 2] - 0.002)
        elif node.label.style == "screen":
            panes |= (owners == number) & (normals[:, 2] > 0.5) & (np.abs(points[:, 0]) < 0.45 * layout.overall[0])
    return panes


def _maps(layout: Layout, nodes: Array) -> Array:
    """Each patch's share of a drawer and of a door, and how much of it each kind and the whole object cover."""
    fronts = [node.parent if node.label.role in GRIPS else number for number, node in enumerate(layout.tree)]
    patch = np.arange(len(nodes)) * PATCHES // len(nodes)
    places = np.array([*fronts, 0])[nodes] * PATCHES**2 + patch[:, None] * PATCHES + patch
    areas = np.bincount(places.ravel(), minlength=len(fronts) * PATCHES**2).reshape(-1, PATCHES, PATCHES)
    kinds = [areas[layout.having(role)] for role in ("drawer", "door")]
    density = [(kind / np.maximum(kind.sum(axis=(1, 2), keepdims=True), 1)).sum(axis=0) for kind in kinds]
    whole = np.bincount((places % PATCHES**2)[nodes >= 0], minlength=PATCHES**2).reshape(1, PATCHES, PATCHES)
    covers = (kind.sum(axis=0) * (PATCHES / len(nodes)) ** 2 for kind in (*kinds, whole))
    return np.array([*density, *covers], np.float16)


def _photographed(pixels: Array, rng: Generator) -> Array:
    picture = Image.fromarray((255 * pixels.clip(0, 1)).astype(np.uint8))
    blurred = np.asarray(picture.filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 0.7))))
    noise = pick(rng, [0, 2]) * rng.standard_normal((SIDE, SIDE, 1), np.float32)
    return (blurred + noise).clip(0, 255).astype(np.uint8)


def _staged(
    meshes: list[Array], colours: Array, from_above: bool, rng: Generator
) -> tuple[Surface, Array, Array, tuple[Array, Array, Array], Array]:
    """The subject, often in a room: all surfaces, the rays, each seen pixel's mesh, what is seen, and the colours."""
    corners = np.concatenate(meshes).reshape(-1, 3)
    room = room_around(bounds(corners), rng) if rng.random() < IN_A_ROOM else []
    soup, (eye, rays) = Surface(np.concatenate([*meshes, *room])), _rays(corners, rng, from_above)
    seen, hit, points, normals = _seen(soup, eye, rays)
    owners = np.repeat(range(len(meshes) + len(room)), [len(mesh) for mesh in (*meshes, *room)])[hit]
    palette = np.vstack([colours, *(_colour(rng, [3, 2, 3, 0.6, 2]) for _ in room)])
    return soup, rays, owners, (seen, points, normals), palette


def picture_of(sketch: Sketch) -> tuple[Array, Array]:
    """Its framed pixels, and their maps."""
    rng, layout = sketch.rng, Layout(sketch.tree, overall_size(sketch.tree), 0.0002)
    meshes = _opened(built(sketch), sketch.tree[0].label.category, rng)
    from_above = layout.tree[0].label.category in ("laptop", "usb", "box")
    soup, rays, owners, (seen, points, normals), palette = _staged(meshes, _colours(layout, rng), from_above, rng)
    colours = palette[owners] * _grain(points, owners, rng)[:, None]
    if rng.random() < 0.75:
        colours[_panes(layout, owners, points, normals)] = _colour(rng, [0, 0.5, 1.5, 3, 0.5])
    within = [layout.boxes[carcass] for carcass in layout.having("carcass")]
    depth = sum(((points > box[0] + 0.005) & (points < box[1] - [0.005, 0.005, 0.04])).all(axis=1) for box in within)
    light = _light(soup, points, normals, rays[seen], rng) * (1 - rng.uniform(0, 0.6) * np.minimum(depth, 1))
    pixels, nodes = _background(rng), np.full((SIDE, SIDE), -1)
    pixels.reshape(-1, 3)[seen], nodes.ravel()[seen] = (
        colours * light[:, None],
        np.where(owners < len(meshes), owners, -1),
    )
    if rng.random() < 0.3:  # a shadow on the floor
        shadow = Image.fromarray((255 * np.roll(nodes >= 0, rng.integers((2, -14), (9, 15)), (0, 1))).astype(np.uint8))
        pixels *= 1 - (nodes < 0)[..., None] * np.asarray(shadow.filter(ImageFilter.BoxBlur(5)))[..., None] / 700

    # A gap is narrower than a pixel, so it is drawn as a line of some darkness.
    fronts = np.array([node.parent if node.label.role in GRIPS else n for n, node in enumerate(layout.tree)] + [-1])[
        nodes
    ]
    fronts = np.where(np.isin(fronts, layout.having(*CELLS, "lid", "cap")), fronts, -1)
    gaps = (fronts != np.roll(fronts, 1, 0)) | (fronts != np.roll(fronts, 1, 1))
    pixels[gaps & (nodes >= 0)] *= rng.uniform(0.2, 1 if sketch.look.grip else 0.8)
    pixels = _photographed(pixels, rng)
    square = square_around(pixels)
    return framed(pixels, square), _maps(layout, cut_out(nodes, square))


def picture_of_nothing(rng: Generator) -> Array:
    """An empty background, or noise of any grain."""
    grains = round(SIDE ** rng.uniform(0.4, 1))
    noise = np.dstack([_blotches(rng, grains, grains) for _ in range(3)])
    return _photographed(pick(rng, [_background(rng), 0.5 + rng.uniform(0.1, 0.4) * noise]), rng)


def picture_of_solids(solids: list[Array], rng: Generator) -> Array:
    choice = np.array([_colour(rng, [3, 1, 2, 1, 3]) for _ in range(pick(rng, [1, 2, 3]))])
    soup, rays, owners, (seen, points, normals), palette = _staged(solids, rng.choice(choice, len(solids)), False, rng)
    pixels, colours = _background(rng), palette[owners] * _grain(points, owners, rng)[:, None]
    pixels.reshape(-1, 3)[seen] = colours * _light(soup, points, normals, rays[seen], rng)[:, None]
    return framed(_photographed(pixels, rng))

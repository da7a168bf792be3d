"""Small ray-cast pictures of a result: closed and open for contact sheets, and closed for a thumbnail."""

import numpy as np
from PIL import Image

from ..geometry.boxes import bounds, size
from ..geometry.surface import Surface
from ..geometry.transforms import Array, frame_facing, transform
from ..model.asset import Asset

SIDE = 200
BODY, MADE, FAILED = (205, 205, 205), (245, 150, 70), (235, 50, 50)
LIGHT = np.array([-0.3, 0.6, 0.74])


def _picture(groups: list[Array], colours: Array, frame: Array, side: int = SIDE) -> Array:
    """Of triangles in the camera's coordinates, with `frame` the box to take in."""
    surface, half = Surface(np.concatenate(groups)), 0.54 * size(frame)[:2].max()
    x, y = np.meshgrid(*(frame[:, axis].mean() + np.linspace(-half, half, side) for axis in range(2)))
    origins = np.column_stack([x.ravel(), y[::-1].ravel(), np.full(x.size, surface.bounds[1, 2] + 0.1)])
    depths, hit = surface.cast(origins, np.array([0.0, 0.0, -1.0]))
    normals = surface.normals[hit] * np.sign(surface.normals[hit, 2:])
    owners = np.repeat(np.arange(len(groups)), list(map(len, groups)))[hit]
    shaded = colours[owners] * (0.35 + 0.65 * (normals @ LIGHT).clip(0))[:, None]
    pixels = np.where(hit[:, None] < 0, 255, shaded).reshape(side, side, 3)
    depths = np.minimum(depths, 99).reshape(side, side)
    steps = sum(np.abs(np.diff(depths, 2, axis, 99, 99)) for axis in range(2)) > 0.015 * half
    seams = sum(np.diff(owners.reshape(side, side), 1, axis, 0) != 0 for axis in range(2)) > 0
    pixels[steps | (seams & (depths < 99))] *= 0.6
    return pixels


def _camera(out: Array) -> Array:
    """Its axes as columns. It looks from the side `out`, a little from the right and from above."""
    across = frame_facing(out, np.zeros(3))[:3, 0]
    towards = out + 0.5 * across + 0.4 * np.cross(out, across)
    right = np.cross([0, 0, 1], towards)
    camera = np.array([right, np.cross(towards, right), towards])
    return (camera / np.linalg.norm(camera, axis=1, keepdims=True)).T


def thumbnail(asset: Asset, out: Array, side: int) -> Image.Image:
    closed = [part.triangles @ _camera(out) for part in asset.parts]
    pixels = _picture(closed, np.array([BODY] * len(closed)), bounds(np.concatenate(closed)), side)
    return Image.fromarray(pixels.astype(np.uint8))


def preview(asset: Asset, out: Array) -> Image.Image:
    """From the side `out`. A grip on its own does not open, so it is shown close up instead."""
    parts, poses, camera = asset.parts[1:], asset.poses(0.7), _camera(out)
    colours = np.array(
        [BODY, *(FAILED if part.faults else BODY if part.made == "imported" else MADE for part in parts)]
    )
    closed = [part.triangles @ camera for part in asset.parts]
    opened = [transform(poses[part.name], part.triangles) @ camera for part in asset.parts]
    frames = [bounds(np.concatenate(groups)) for groups in (closed, opened)]
    if parts and all(part.kind in ("handle", "knob") for part in parts):
        frames[1] = bounds(np.concatenate(opened[1:])) + np.array([[-0.02], [0.02]])
    return Image.fromarray(
        np.hstack([_picture(closed, colours, frames[0]), _picture(opened, colours, frames[1])]).astype(np.uint8)
    )

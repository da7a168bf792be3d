"""Repeating grey pictures of wood and stone, about a middle grey. Wood's grain runs along their rows."""

from functools import cache

import numpy as np
from scipy import fft

from ..geometry.transforms import Array

TILE = np.array([1.4, 0.7])  # metres, along the grain and across it
ROWS, COLUMNS = 1024, 512
STAVES, RINGS = 5, 11  # boards are glued up from staves, each with about this many growth rings


def _noise(along: float, across: float, seed: int) -> Array:
    """Of unit spread, with blobs about that many metres long and wide."""
    rows, columns = (
        fft.fftfreq(ROWS, TILE[1] / ROWS)[:, None] * across,
        fft.rfftfreq(COLUMNS, TILE[0] / COLUMNS) * along,
    )
    waves = np.random.default_rng(seed).standard_normal((ROWS, len(columns), 2), np.float32).view(np.complex64)[..., 0]
    noise = fft.irfft2(waves / (1 + rows**2 + columns**2).astype(np.float32) ** 3)
    return (noise - noise.mean()) / noise.std()


def _grey(levels: Array) -> Array:
    return (127.5 * (1 + (levels - levels.mean()).clip(-1, 1))).astype(np.uint8)


@cache
def grain() -> Array:
    """Flat-sawn staves: each cuts the tree's rings at a wandering distance from its heart, which draws the arches."""
    rng = np.random.default_rng(0)
    stave, across = np.divmod(np.arange(ROWS, dtype=np.float32)[:, None] * STAVES / ROWS, 1)
    heart, depth, phase, tone = rng.uniform((-0.3, 0.25, 0, -1), (1.3, 0.7, 7, 1), (STAVES, 4))[
        stave[:, 0].astype(int)
    ].T[..., None]
    along = np.arange(COLUMNS) * 2 * np.pi / COLUMNS
    radius = np.hypot(across - heart, depth + 0.16 * np.sin(along + phase)) + 0.018 * _noise(0.5, 0.08, 1)
    ring = (1.6 * RINGS * radius + 0.5 * np.sin(17 * radius + phase)) % 1
    latewood = np.minimum(ring / 0.82, (1 - ring) / 0.18) ** 2.5
    return _grey(0.11 * tone - 0.36 * latewood + 0.11 * _noise(0.06, 0.0012, 2) + 0.09 * _noise(0.6, 0.02, 3))


@cache
def veins() -> Array:
    cloud = _noise(0.5, 0.3, 4) + 0.22 * _noise(0.06, 0.05, 5)
    return _grey(-0.55 * np.exp(-14 * np.abs(cloud)) * (0.6 + 0.3 * _noise(0.3, 0.3, 6)).clip(0) + 0.03 * cloud)


@cache
def speckles() -> Array:
    return _grey(0.12 * _noise(0.005, 0.005, 7) + 0.03 * _noise(0.1, 0.1, 8))

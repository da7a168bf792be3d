"""The curve model: diffusion over a front's or a grip's curves, conditioned on a close-up of its neighbour."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..geometry.boxes import size
from ..geometry.transforms import Array
from ..model.kinds import HANDLE, KNOB, STYLES, Kind
from ..model.survey import LINES, SAMPLES
from .autoencoder import mlp
from .curve_coding import NUMBERS
from .denoiser import MEASURES, WIDTH, LatentDiffusion, log_sizes, sinusoids
from .names import Names

CHANNELS = 64
VIEWS = 3  # the close-ups of a front, a handle and a knob are each taken along other lines


def close_up_arrays(lines: Array, kind: Kind, box: Array) -> dict[str, Array]:
    """A neighbour's close-up and its box, as the arguments of `CurveModel.read`, less their batch axis."""
    sides = size(box)[[1, 0, 2]] if kind is HANDLE and size(box)[1] > size(box)[0] else size(box)
    return {
        "lines": np.round(255 * lines).astype(np.uint8),
        "view": np.array((kind is HANDLE) + 2 * (kind is KNOB)),
        "sizes": np.array(log_sizes(sides), np.float32),
    }


class CurveModel(LatentDiffusion):
    def __init__(self) -> None:
        super().__init__("styles", STYLES, NUMBERS)
        self.along = nn.Sequential(
            *(nn.Conv1d(2 * LINES + VIEWS, CHANNELS, 4, 2, 1), nn.SiLU()),
            *(nn.Conv1d(CHANNELS, CHANNELS, 4, 2, 1), nn.SiLU()),
            *(nn.Conv1d(CHANNELS, CHANNELS, 4, 2, 1), nn.SiLU(), nn.Flatten()),
        )
        self.seen = mlp(CHANNELS * SAMPLES // 8 + 9 * (MEASURES - 1), WIDTH, WIDTH, WIDTH)
        self.kin = nn.Linear(WIDTH, len(STYLES))

    def rows(self, names: Names) -> dict[str, Sequence[object]]:
        return dict.fromkeys(("style.weight", "kin.weight", "kin.bias"), names["styles"])

    def read(self, lines: Tensor, view: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        """What a close-up adds to the free condition, and the log odds of the neighbour's style."""
        lines = lines / 127.5 - 1
        steps = (4 * lines.diff(prepend=lines[..., :1])).tanh()
        views = (view[:, None] == torch.arange(VIEWS, device=view.device))[..., None].expand(-1, -1, SAMPLES)
        seen = self.seen(torch.cat([self.along(torch.cat([lines, steps, views], dim=1)), sinusoids(sizes)], dim=1))
        return seen, self.kin(seen)

"""The pose proposal's networks (paper, section 3): a survey encoder, a score model and an energy model."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..model.kinds import KINDS, SIDES, STYLES, Kind
from ..model.survey import CELLS, NOTHING, Survey
from .autoencoder import mlp
from .box_coding import DEPTH_FOCUS, DEPTH_RANGE, FRONT_SCALES, GRIP_SCALES
from .names import NamedRows, Names

WIDTH, CONTEXT, KEY, PIXEL = 48, 128, 16, 16
NOISE_RANGE = (0.004, 2.0)
ANY_FRONT = 2 * len(KINDS)  # the task after each kind's marked and unmarked ones


def survey_arrays(survey: Survey, kind: Kind | None) -> dict[str, np.ndarray]:
    """One survey as the arguments of PoseModel.read, less their batch axis. No kind asks for any front."""
    return {
        "depths": survey.depths.astype(np.float16),
        "edges": np.array([survey.columns, survey.rows], np.float32),
        "height": np.array(survey.height, np.float32),
        "task": np.array(kind.index + len(KINDS) * (not survey.marked) if kind else ANY_FRONT),
    }


class Reading(NamedTuple):
    """What the encoder makes of a survey. Each of a box's six numbers has CELLS anchors, one per cell of its scale."""

    features: Tensor  # (batch, 6, CELLS, WIDTH)
    logits: Tensor  # (batch, 6, CELLS), as are centres and spreads
    centres: Tensor
    spreads: Tensor
    keys: Tensor  # (batch, 6, CELLS, KEY)
    context: Tensor  # (batch, CONTEXT)
    lacks: Tensor  # (batch, 1 + kinds) logits of what is missing here: nothing, or each kind


class Mixture(NamedTuple):
    """Gaussian mixtures over the last axis."""

    logits: Tensor
    centres: Tensor
    spreads: Tensor

    def joint_logits(self, values: Tensor) -> Tensor:
        return self.logits - 0.5 * ((values[..., None] - self.centres) / self.spreads) ** 2 - self.spreads.log()

    def log_density(self, values: Tensor) -> Tensor:
        return self.joint_logits(values).logsumexp(dim=-1) - self.logits.logsumexp(dim=-1)

    def mean(self) -> Tensor:
        return (self.logits.softmax(dim=-1) * self.centres).sum(dim=-1)


def marginals(reading: Reading) -> Mixture:
    """Each number's distribution on its own, with an axis for candidates after the batch."""
    return Mixture(reading.logits[:, None], reading.centres[:, None], reading.spreads[:, None])


def _crests(values: Tensor, dim: int) -> Tensor:
    """The highest value on the way from the mark to each cell."""
    before, after = values.chunk(2, dim)
    return torch.cat([before.flip(dim).cummax(dim).values.flip(dim), after.cummax(dim).values], dim)


def _picture(depths: Tensor, edges: Tensor, height: Tensor) -> Tensor:
    nearest, farthest, x_faces, y_faces = depths.unbind(dim=1)
    centres, widths = (edges[..., 1:] + edges[..., :-1]) / 2, edges.diff().log() / 2 + 2
    x, y = centres[:, 0, None, :], centres[:, 1, :, None]
    at_mark = nearest[:, CELLS // 2, CELLS // 2, None, None]
    steps = [nearest.diff(dim=dim, prepend=nearest.narrow(dim, 0, 1)) for dim in (1, 2)]
    reliefs = [nearest, farthest, nearest - at_mark, *steps, *(_crests(nearest, dim) - nearest for dim in (1, 2))]
    channels = [
        *(relief.sign() * (relief.abs() / 0.004 + 1).log() / 3 for relief in reliefs),
        (nearest > NOTHING).float(),
        (farthest > NOTHING).float(),
        (nearest / 0.025).tanh(),
        *((faces > NOTHING) / (1 + (nearest - faces) / 0.01) for faces in (x_faces, y_faces)),
        (x / 0.2).asinh(),
        (y / 0.2).asinh(),
        widths[:, 0, None, :] + widths[:, 1, :, None],
        y + height[:, None, None] - 0.6,
    ]
    return torch.stack(torch.broadcast_tensors(*channels), dim=1).contiguous(memory_format=torch.channels_last)


def _conv(before: int, after: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU(True))


class _Line(nn.Module):
    """Mixes features along a scale, near and far."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.across = nn.Linear(CELLS, CELLS)
        self.mix = mlp(4 * WIDTH, 2 * WIDTH, WIDTH)

    def forward(self, lines: Tensor) -> Tensor:
        normed = self.norm(lines)
        far = self.across(normed.transpose(-1, -2)).transpose(-1, -2)
        return lines + self.mix(torch.cat([normed, normed.roll(1, -2), normed.roll(-1, -2), far], dim=-1))


class PoseModel(NamedRows):
    scales: Tensor
    anchors: Tensor
    unlearnt_kinds: Tensor  # a mask over `lacks`

    def __init__(self) -> None:
        super().__init__(kinds=tuple(KINDS), styles=STYLES)
        tasks = ANY_FRONT + 1
        self.fine = _conv(16, PIXEL)
        self.down = nn.ModuleList(
            nn.Sequential(_conv(a, b, 2), _conv(b, b)) for a, b in ((PIXEL, 32), (32, 64), (64, 96))
        )
        self.task_biases = nn.ModuleList(nn.Embedding(tasks, width) for width in (PIXEL, 32, 64))
        self.squeeze = _conv(96, 48, 2)
        self.summarise = mlp(48 * 16 + 64, 256, CONTEXT)
        self.spread = nn.Linear(CONTEXT, 96)
        self.narrow = nn.ModuleList(nn.Conv2d(a, b, 1) for a, b in ((96, 64), (64, 32), (32, PIXEL)))
        self.up = nn.ModuleList([_conv(64, 64), _conv(32, 32), _conv(PIXEL, PIXEL)])
        self.attend = nn.Linear(PIXEL, 4)
        self.to_lines = nn.ModuleList(nn.Linear(width, WIDTH) for width in (2 * PIXEL + 2, 2 * PIXEL + 2, PIXEL))
        self.places = nn.Parameter(0.3 * torch.randn(4, CELLS, WIDTH))
        self.context_to_lines = nn.Linear(CONTEXT, 4 * WIDTH)
        self.lines = nn.Sequential(_Line(), _Line())
        self.roles = nn.Embedding(tasks, 6 * WIDTH)
        self.to_anchors = nn.Sequential(nn.LayerNorm(WIDTH), mlp(WIDTH, 64, 3 + KEY))
        self.lacks = nn.Linear(CONTEXT, 1 + len(KINDS))
        self.score = mlp(6 * WIDTH + 6 + 1 + CONTEXT, 256, 256, 6 * KEY)
        self.energy = mlp(6 * WIDTH + 6 + CONTEXT, 256, 128, 1 + len(SIDES) + len(STYLES))
        scales = [GRIP_SCALES if kind.is_grip else FRONT_SCALES for kind in KINDS.values()]
        self.register_buffer("scales", torch.tensor([*scales, *scales, FRONT_SCALES]), persistent=False)
        self.register_buffer("anchors", (2 * torch.arange(CELLS) + 1) / CELLS - 1, persistent=False)
        self.register_buffer("unlearnt_kinds", torch.zeros(1 + len(KINDS), dtype=torch.bool), persistent=False)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def rows(self, names: Names) -> dict[str, Sequence[object]]:
        tasks = [*((kind, marked) for marked in (True, False) for kind in names["kinds"]), "any front"]
        outputs = {"lacks": [None, *names["kinds"]], "energy.4": [*range(1 + len(SIDES)), *names["styles"]]}
        embeddings = ["roles", *(f"task_biases.{level}" for level in range(len(self.task_biases)))]
        return {f"{layer}.weight": tasks for layer in embeddings} | {
            f"{layer}.{parameter}": rows for layer, rows in outputs.items() for parameter in ("weight", "bias")
        }

    def mark_learnt(self, learnt: Collection[str]) -> None:
        super().mark_learnt(learnt)
        self.unlearnt_kinds.copy_(torch.tensor([False, *(kind not in learnt for kind in KINDS)]))

    @property
    def style_biases(self) -> Tensor:
        return self.energy[-1].get_parameter("bias").data[-len(STYLES) :]

    def _pixels(self, picture: Tensor, task: Tensor) -> tuple[Tensor, Tensor]:
        """A U-Net: features for each cell, (batch, rows, columns, PIXEL), and for the whole."""
        levels = [self.fine(picture)]
        for down, bias in zip(self.down, self.task_biases, strict=True):
            levels.append(down(levels[-1] + 0.3 * bias(task)[..., None, None].to(levels[-1].dtype)))
        at_mark = levels[2][..., 7:9, 7:9].mean(dim=(2, 3))
        context = self.summarise(torch.cat([self.squeeze(levels[-1]).flatten(1), at_mark], dim=1))
        pixels = levels.pop() + self.spread(context)[..., None, None]
        for narrow, up in zip(self.narrow, self.up, strict=True):
            pixels = up(levels.pop() + F.interpolate(narrow(pixels), scale_factor=2.0))
        return pixels.permute(0, 2, 3, 1), context

    def read(self, depths: Tensor, edges: Tensor, height: Tensor, task: Tensor) -> Reading:
        depths = depths.float()
        pixels, context = self._pixels(_picture(depths, edges, height), task)
        weights = self.attend(pixels)
        metres = torch.stack([(edges[..., 1:] / 0.2).asinh(), edges.diff().log() + 4], dim=-1)
        columns = torch.einsum("brcf,brch->bchf", pixels, weights[..., :2].softmax(dim=1)).flatten(2)
        rows = torch.einsum("brcf,brch->brhf", pixels, weights[..., 2:].softmax(dim=2)).flatten(2)
        layer = (depths[:, 0] / DEPTH_FOCUS).asinh() / math.asinh(DEPTH_RANGE / DEPTH_FOCUS)
        layer = ((layer + 1) * CELLS / 2).long().clamp(0, CELLS - 1).flatten(1)
        in_layer = F.embedding(layer, torch.eye(CELLS, dtype=pixels.dtype, device=pixels.device))
        layers = in_layer.transpose(1, 2) @ pixels.flatten(1, 2)
        pooled = torch.cat([columns, metres[:, 0]], -1), torch.cat([rows, metres[:, 1]], -1), (layers / 8).log1p()
        lines = [project(line) for project, line in zip(self.to_lines, pooled, strict=True)]
        stacked = torch.stack([*lines, torch.zeros_like(lines[0])], dim=1)
        stacked = self.lines(stacked + self.places + self.context_to_lines(context).view(-1, 4, 1, WIDTH))
        features = stacked[torch.arange(len(task), device=task.device)[:, None], self.scales[task]]
        features = features + self.roles(task).view(-1, 6, 1, WIDTH)
        anchors = self.to_anchors(features).float()
        centres = self.anchors + anchors[..., 1].tanh() * 2 / CELLS
        spreads = (0.12 + F.softplus(anchors[..., 2])) * 2 / CELLS
        lacks = self.lacks(context).float().masked_fill(self.unlearnt_kinds, -torch.inf)
        return Reading(
            features.float(), 3 * anchors[..., 0], centres, spreads, anchors[..., 3:], context.float(), lacks
        )

    def _seen_from(self, reading: Reading, weights: Tensor, boxes: Tensor) -> Tensor:
        """The features under each candidate's six numbers, with the numbers and the context."""
        under = torch.einsum("bnja,bjaf->bnjf", weights, reading.features).flatten(2)
        return torch.cat([under, 2 * boxes, reading.context[:, None].expand(-1, boxes.shape[1], -1)], dim=-1)

    def denoise(self, reading: Reading, noisy: Tensor, noise: Tensor) -> Mixture:
        """Where the clean boxes lie, given noisy ones (batch, n, 6) and their noise (batch, n, 1).

        By Tweedie's formula the score is (mean - noisy) / noise².
        """
        prior = marginals(reading)
        prior_variance, variance = prior.spreads**2, noise[..., None] ** 2
        total = prior_variance + variance
        logits = Mixture(prior.logits, prior.centres, total.sqrt()).joint_logits(noisy)
        seen = self._seen_from(reading, logits.softmax(dim=-1), noisy / (1 + noise**2).sqrt())
        queries = self.score(torch.cat([seen, noise.log() / 3], dim=-1)).unflatten(-1, (6, KEY))
        logits = logits + torch.einsum("bnjk,bjak->bnja", queries, reading.keys)
        centres = (prior.centres * variance + noisy[..., None] * prior_variance) / total
        return Mixture(logits, centres, (prior_variance * variance / total).sqrt())

    def assess(self, reading: Reading, boxes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For boxes (batch, n, 6): the energy beyond their marginals', and logits for hinge side and style."""
        weights = (1 - (boxes[..., None] - self.anchors).abs() * CELLS / 2).clamp(min=0)
        energy, hinge, style = self.energy(self._seen_from(reading, weights, boxes)).split(
            [1, len(SIDES), len(STYLES)], -1
        )
        return energy[..., 0], hinge, style

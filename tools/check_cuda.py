"""Checks the network stages on CUDA against the CPU, and times both.

It needs only torch, numpy and safetensors, and no install:

python tools/check_cuda.py
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np
import torch

if not __package__:  # run as a script, from a checkout whose folder may have any name
    sys.modules["physpart"] = module = ModuleType("physpart")
    module.__path__, __package__ = [str(Path(__file__).resolve().parent.parent)], "physpart.tools"

from ..model_runtime.analysis.survey import point_cloud
from ..model_runtime.geometry.boxes import BOX_CORNERS, BOX_FACES
from ..model_runtime.geometry.surface import Surface
from ..model_runtime.geometry.triangles import scatter
from ..model_runtime.model import kinds, placement, survey
from ..model_runtime.networks import batching, curve_coding, models, pose
from ..model_runtime.parts import generate, guide

BATCHES = (1, 8, 64)
STAGES = ("read_surveys", "draw_boxes", "read_close_ups", "draw_curves", "draw_shapes")
# Medians over a batch: a latent that is rounded to another level moves a few samples by more.
TOLERANCES = {"centres": 1e-3, "boxes": 1e-2, "profiles": 2e-2, "offsets": 5e-4, "seen": 1e-2, "numbers": 1e-2}


def _door_in_frame(seed: int) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """A survey of a plain frame, and the order for a door that is a little too large for it."""
    rng, edges = np.random.default_rng(seed), np.linspace(-0.4, 0.4, survey.CELLS + 1)
    x, y = rng.uniform(0.15, 0.3, 2)
    boards = np.array([[[x, -y, -0.4], [x + 0.02, y, 0]], [[-x, y, -0.4], [x, y + 0.02, 0]]])
    boards = np.concatenate([boards, np.sort(boards * [-1, -1, 1], axis=1)])
    frame = Surface(boards[:, BOX_CORNERS, np.arange(3)][:, BOX_FACES].reshape(-1, 3, 3))
    beyond = np.maximum(np.abs(edges[None, 1:]) - x, np.abs(edges[1:, None]) - y)
    depths = np.where((beyond > 0) & (beyond < 0.02), 0.0, survey.NOTHING)
    view = survey.Survey(edges, edges, np.stack(4 * [depths]), 0.0, y, True)
    door = placement.Placement(kinds.DOOR, "shaker", np.array([[-x - 0.002, -y, -0.019], [x, y + 0.002, 0]]))
    losses = guide.guide_arrays(door, scatter(frame.triangles, guide.SURFACE_POINTS, rng), kinds.CLEARANCE, rng)
    order = generate.shape_input(door, point_cloud(frame, door, rng), losses, rng).arrays
    return pose.survey_arrays(view, kinds.DOOR), order


def inputs(count: int, on_cpu: models.Models) -> dict[str, batching.Batch]:
    """A batch for each stage."""
    surveys, orders = (
        batching.collated(list(items), on_cpu.device) for items in zip(*map(_door_in_frame, range(count)), strict=True)
    )
    random = torch.Generator().manual_seed(0)
    readings = on_cpu.read_surveys(surveys) | {"noise": torch.randn(count, 50, 6, generator=random)}
    lines = 255 * torch.rand(count, survey.LINES, survey.SAMPLES, generator=random)
    close_ups = {"lines": lines, "view": torch.zeros(count, dtype=torch.int64), "sizes": orders["measures"][:, :-1]}
    noise = torch.randn(count, curve_coding.NUMBERS, generator=random)
    drawings = orders | on_cpu.read_close_ups(close_ups) | {"noise": noise}
    return dict(zip(STAGES, (surveys, readings, close_ups, drawings, orders), strict=True))


def _timed(
    stage: Callable[[batching.Batch], batching.Batch], batch: batching.Batch, cuda: bool
) -> tuple[batching.Batch, float]:
    """On CUDA, a stage that makes the host wait is an error."""
    stage(batch)
    if cuda:
        torch.cuda.synchronize()
        torch.cuda.set_sync_debug_mode("error")
    start = time.perf_counter()
    results = stage(batch)
    if cuda:
        torch.cuda.set_sync_debug_mode("default")
    return {name: values.cpu() for name, values in results.items()}, time.perf_counter() - start


@torch.no_grad()
def main() -> int:
    if fault := models.cuda_fault():
        sys.exit(fault)
    devices = ["cpu", *["cuda"] * torch.cuda.is_available()]
    loaded = {device: models.Models.load(device=torch.device(device)) for device in devices}
    agree = True
    for count in BATCHES[: 1 + len(devices)]:
        batches, results = inputs(count, loaded["cpu"]), dict[str, batching.Batch]()
        for device, networks in loaded.items():
            results[device], times = {}, []
            for name, batch in batches.items():
                on_device = {key: values.to(device) for key, values in batch.items()}
                made, spent = _timed(getattr(networks, name), on_device, device == "cuda")
                results[device] |= made
                times.append(spent)
            print(
                f"{networks.device_name}, batch of {count}: {sum(times):.3f} s for all stages, "
                f"{count / times[-1]:.0f} guided samples a second"
            )
        for key, tolerance in TOLERANCES.items() if "cuda" in results else ():
            difference = float((results["cuda"][key] - results["cpu"][key]).abs().flatten(1).mean(dim=1).median())
            print(f"  {key} differ by {difference:.1e}, of {tolerance:.0e} allowed")
            agree &= difference <= tolerance
    print(
        "No CUDA device: only the CPU was timed." if len(devices) == 1 else f"CUDA {'agrees' if agree else 'DIFFERS'}."
    )
    return int(not agree)


if __name__ == "__main__":
    sys.exit(main())

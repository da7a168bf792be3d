"""Trains Complete Part's networks on a user's objects. Procedural examples keep what those do not show."""

import hashlib
import json
import math
import shutil
import sys
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from tqdm import tqdm

from ..model_runtime.errors import PartError
from ..model_runtime.model.kinds import KINDS, KNOB, STYLES
from ..model_runtime.networks.autoencoder import Autoencoder
from ..model_runtime.networks.denoiser import Denoiser
from ..model_runtime.networks.models import WEIGHTS, Models
from ..model_runtime.networks.pose import PoseModel
from ..model_runtime.parts.kinds.front import ON_EVIDENCE
from ..model_runtime.service.fingerprint import stamps
from ..model_runtime.service.staging import RECORD, recorded_file
from . import stages
from .dataset import Batch, cached, draw, joined
from .examples import PROCEDURAL, pose_example, shape_example
from .objectives import autoencoder_losses, denoiser_losses, pose_losses
from .own_examples import examples_of
from .own_objects import urdf_files
from .stages import Run, encoded

# Procedural shapes and surveys, and then the steps of the autoencoder, the denoiser and the pose model.
TUNING = 3_000, 4_000, 3_000, 2_500, 800
FROM_SCRATCH = stages.SHAPES, stages.POSES, stages.AUTOENCODER_STEPS, stages.DENOISER_STEPS, stages.POSE_STEPS
LEAST_SHAPES = 150  # so that a short run still has some of each style
NEVER_CHOSEN = ("glazed", "grooved", "appliance")  # these would give a part glass, grooves, or no place in a cupboard
KIND_OF_STYLE = torch.tensor([kind.index for kind in KINDS.values() for _ in kind.styles])
HEAD_START = 6.0  # log odds against the styles that theirs displace: a short run could not learn as much
STRETCH = 0.2  # parts are also shown as if this much larger or smaller, since there may be few of them


def _nearest_styles(own: Batch, known: Batch) -> Tensor:
    """Each part takes the name of the style that its shape is nearest to. A dial, or a new style, keeps its own."""
    kinds = KIND_OF_STYLE[own["style"]]
    barred = torch.isin(known["style"], torch.tensor([STYLES.index(style) for style in NEVER_CHOSEN]))
    barred = barred | (kinds[:, None] != KIND_OF_STYLE[known["style"]])
    nearest = known["style"][torch.cdist(own["latent"], known["latent"]).masked_fill(barred, torch.inf).argmin(dim=1)]
    is_new = torch.tensor([style not in PROCEDURAL for style in STYLES])[own["style"]]
    return torch.where(is_new | (kinds == KNOB.index), own["style"], nearest)


def _restyled(procedural: Tensor, own: Tensor) -> Tensor:
    """Procedural furniture asks for the user's styles too, as often as they have each, unless it needs its own."""
    needed = torch.tensor([STYLES.index(style) for style in (*ON_EVIDENCE, *KNOB.styles)])
    restyled, own = procedural.clone(), own[~torch.isin(own, needed)]
    for kind in KIND_OF_STYLE[own].unique():
        theirs = own[KIND_OF_STYLE[own] == kind]
        free = ((KIND_OF_STYLE[procedural] == kind) & ~torch.isin(procedural, needed)).nonzero()[:, 0]
        restyled[free] = theirs[torch.arange(len(free)) % len(theirs)]
    return restyled


def _own_examples(run: Run, files: list[Path], surveys: int) -> Batch:
    each = min(math.ceil(surveys / len(files) / 3), 100)
    sets = [
        cached(run.folder / "objects" / f"{number}.safetensors", partial(examples_of, path, each))
        for number, path in enumerate(tqdm(files, "objects", unit="object"))
    ]
    if not any(sets):
        raise PartError("None of the objects has a drawer, door, handle or knob to learn from. Label their links.")
    return joined(*filter(None, sets))


def _mixed(own: Batch, replay: Batch, count: int, device: torch.device) -> Batch:
    mine = draw(own, count // 2, device)
    if "measures" in mine:
        stretch = STRETCH * torch.randn(count // 2, 2, device=device)
        mine["measures"][:, [0, 1, 3, 4]] += stretch.repeat(1, 2)
    return joined(mine, draw(replay, count // 2, device))


def _train(run: Run, files: list[Path], scratch: bool) -> None:
    shapes, surveys, *steps = FROM_SCRATCH if scratch else TUNING
    own, shipped = _own_examples(run, files, run.scaled(surveys)), Models.load(WEIGHTS, run.device)
    own_poses = {name[5:]: own.pop(name) for name in list(own) if name.startswith("pose/")}
    replay = run.examples(shape_example, max(shapes, math.ceil(LEAST_SHAPES / run.effort)), "shapes")
    own["style"] = _nearest_styles(encoded(own, shipped.autoencoder), encoded(replay, shipped.autoencoder))
    learnt = Counter(STYLES[style] for style in own["style"].tolist())
    print("Your parts replace these styles:", ", ".join(f"{s} ({n})" for s, n in learnt.items()), file=sys.stderr)
    replay = {name: values[~torch.isin(replay["style"], own["style"])] for name, values in replay.items()}

    own_poses["style"] = own["style"][:, None].expand_as(own_poses["style"])
    own_poses = {name: values.flatten(0, 1) for name, values in own_poses.items()}
    poses = run.examples(pose_example, surveys, "poses")
    before, poses["style"] = poses["style"], _restyled(poses["style"], own["style"])
    dropped = sorted(set(before.tolist()) - {*poses["style"].tolist(), *own["style"].tolist()})
    shipped.pose.style_biases[dropped] -= HEAD_START

    run = replace(run, taught=PROCEDURAL | {*learnt, *(kind for kind in KINDS if learnt.keys() & KINDS[kind].styles)})
    shipped.pose.mark_learnt(run.taught)
    autoencoder, denoiser, pose = shipped.autoencoder, shipped.denoiser, shipped.pose
    if scratch:
        autoencoder, denoiser, pose = run.new(Autoencoder), run.new(Denoiser), run.new(PoseModel)
    pace, device = 1 if scratch else 0.4, run.device
    run.train(
        "autoencoder",
        autoencoder,
        lambda: autoencoder_losses(autoencoder, _mixed(own, replay, 32, device)),
        steps[0],
        2e-3 * pace,
    )
    latents = encoded(own, autoencoder), encoded(replay, autoencoder)
    run.train("denoiser", denoiser, lambda: denoiser_losses(denoiser, _mixed(*latents, 64, device)), steps[1], 1e-3)
    run.train("pose", pose, lambda: pose_losses(pose, _mixed(own_poses, poses, 32, device)), steps[2], 3e-3 * pace**2)
    for name, network in (("autoencoder", autoencoder), ("denoiser", denoiser), ("pose", pose)):
        run.save(name, network)
    assert shipped.curves
    theirs = {style for kind in KINDS.values() if learnt.keys() & kind.styles for style in kind.styles}
    drawn = frozenset(filter(shipped.curves.knows, STYLES)) - theirs  # a kind that they have is made as a field
    replace(run, taught=drawn).save("curves", shipped.curves)


def train_on(run: Run, data: Path, scratch: bool) -> None:
    """Each set of objects and options has its own folder of checkpoints, so that only the same run is resumed."""
    files, out = urdf_files(data), run.folder.resolve()
    read = (path for path in data.resolve().rglob("*") if out == data.resolve() or not path.is_relative_to(out))
    inputs = stamps(path for path in read if path.suffix not in (".safetensors", ".checkpoint", ".partial", RECORD))
    recipe = json.dumps([inputs, stamps(WEIGHTS.iterdir()), run.effort, scratch, list(KINDS), STYLES])
    own = replace(run, folder=run.folder / f"run-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}")
    _train(own, files, scratch)
    for weights in own.folder.glob("*.safetensors"):
        with recorded_file(run.folder / weights.name) as staged:
            shutil.copy(weights, staged)
    print(f"Use the weights with --weights {run.folder}, or choose that folder in the preferences.", file=sys.stderr)

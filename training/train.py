"""Trains the networks, on procedural furniture or on your own objects. If stopped, the same command goes on."""

import argparse
import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..model_runtime.describe.encoders import Source
from ..model_runtime.describe.vocabulary import NUMBERS
from ..model_runtime.errors import PartError
from ..model_runtime.model.kinds import KINDS, SHAPES
from ..model_runtime.networks.models import best_device, device_note
from ..model_runtime.service.arguments import add_device_argument, add_encoder_arguments, positive
from ..model_runtime.service.staging import require_writable
from .bench.ablations import train_ablations
from .bench.baselines import train_baselines
from .objects.stages import train_objects
from .own_data import train_on
from .stages import Run, train_curves, train_pose, train_shapes

STAGES = ("shapes", "curves", "pose", "objects", "baselines", "ablations")


def _require_same_names(folder: Path) -> None:
    """Examples and checkpoints count kinds, styles and labels by position."""
    path, names = folder / "names.json", json.dumps([list(KINDS), SHAPES, list(NUMBERS)])
    if path.exists() and path.read_text() != names:
        raise PartError(f"The run in {folder} began with other kinds, styles or labels. Give another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(names)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="physpart train", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/training"), help="for data, checkpoints and weights")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--data", type=Path, metavar="FOLDER", help="of URDF objects, to fine-tune Complete Part on")
    what.add_argument("--only", choices=STAGES, help="one procedural stage; by default, shapes, curves and pose")
    parser.add_argument("--scratch", action="store_true", help="with --data, start from random weights")
    parser.add_argument("--start", type=Path, metavar="FOLDER", help="with --only objects, go on from its weights")
    parser.add_argument("--effort", type=positive, default=1.0, help="scales the amount of data and of steps")
    add_device_argument(parser)
    add_encoder_arguments(parser)
    options = parser.parse_args(arguments)
    if options.start and options.only != "objects":
        parser.error("--start goes with --only objects")
    require_writable(options.out)
    run = Run(options.out, options.effort, best_device(options.device))
    source = Source(options.encoders, options.allow_download)
    if note := device_note(options.device):
        print(note, file=sys.stderr)
    if options.data:
        return train_on(run, options.data, options.scratch)
    _require_same_names(run.folder)
    recipes: dict[str, Callable[[Run], None]] = {
        "shapes": train_shapes,
        "curves": train_curves,
        "pose": train_pose,
        "objects": partial(train_objects, source=source, start=options.start),
        "baselines": train_baselines,
        "ablations": partial(train_ablations, source=source),
    }
    for name in [options.only] if options.only else STAGES[:3]:
        recipes[name](run)


if __name__ == "__main__":
    main()

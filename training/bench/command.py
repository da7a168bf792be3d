"""Measures Complete Part as the PhysPart paper does or, with --objects, Describe Object as ArtFormer does."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import torch
from tqdm import tqdm

from ...model_runtime.describe.encoders import Source
from ...model_runtime.errors import PartError
from ...model_runtime.networks.models import WEIGHTS, Models, best_device
from ...model_runtime.service.arguments import add_device_argument, add_encoder_arguments, count, full_path
from ...model_runtime.service.staging import recorded_file, require_free
from . import neighbours, objects, parts
from .cases import EACH, Loader, loaders
from .progress import Progress


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="physpart bench", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="of cases, or of GAPartNet or PartNet-Mobility objects")
    parser.add_argument(
        "--count",
        type=partial(count, most=100_000),
        help="procedural objects of each kind (20), or the most from a folder",
    )
    parser.add_argument("--each", type=count, default=EACH, help=f"parts of each kind from one object ({EACH})")
    parser.add_argument("--out", type=full_path, default="out/bench", metavar="FOLDER", help="keeps what is measured")
    add_device_argument(parser)
    parser.add_argument("--weights", type=Path, default=WEIGHTS, metavar="FOLDER", help="that `physpart train` wrote")
    parser.add_argument("--baselines", type=Path, metavar="FOLDER", help="from `train --only baselines` or `ablations`")
    parser.add_argument("--workers", type=count, default=1, help="processes")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every trial's scores")
    parser.add_argument("--objects", nargs="*", choices=objects.MEASURES, help="measure these, or all of them")
    parser.add_argument("--neighbours", action="store_true", help="measure how far parts take after their neighbours")
    parser.add_argument("--asked", type=Path, metavar="FILE.json", help="your own prompts or pictures, with counts")
    add_encoder_arguments(parser)
    return parser


def _in_processes(
    score: Callable[[Loader], list[parts.Score]], cases: list[Loader], workers: int
) -> Iterator[list[parts.Score]]:
    if workers == 1:
        yield from map(score, cases)
        return
    with ProcessPoolExecutor(workers, get_context("spawn"), torch.set_num_threads, (1,)) as pool:
        yield from pool.map(score, cases)


def _measure_parts(options: argparse.Namespace) -> list[parts.Score]:
    cases, device = loaders(options.folder, options.count, options.each), best_device(options.device).type
    run = {"weights": options.weights, "others": options.baselines, "device": device}
    score = partial(parts.score_cases, progress=Progress.of_run(options.out, **run), **run)
    scores: list[parts.Score] = []
    try:
        for found in tqdm(_in_processes(score, cases, options.workers), total=len(cases)):
            scores += found
    except KeyboardInterrupt:
        print(parts.tables(scores))
        raise
    if not scores:
        raise PartError(f"Nothing in {options.folder} has a labelled drawer, door, handle or knob.")
    print(parts.tables(scores))
    if not options.baselines:
        print("\nFor the other rows: physpart train --only baselines, then --baselines out/training", file=sys.stderr)
    return scores


def main(arguments: list[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    if options.json:
        require_free(options.json)
    torch.set_num_threads(1)
    if options.neighbours:
        return print(
            neighbours.neighbour_table(options.count or 100, Models.load(options.weights, best_device(options.device)))
        )
    if options.objects is None and not options.asked:
        scores = _measure_parts(options)
    else:
        bench = objects.Bench(
            Source(options.encoders, options.allow_download), options.weights, options.count, options.device
        )
        scores = bench.measure(options.objects, options.asked, options.baselines)
    if options.json:
        with recorded_file(options.json) as staged:
            staged.write_text(json.dumps(scores, indent=1), encoding="utf-8")

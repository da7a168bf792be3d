"""The options that `physpart` and Blender's batch.py share."""

import argparse
import math
import os
from pathlib import Path


def full_path(text: str) -> Path:
    """A path as the user typed it, made absolute, with ~ and links followed."""
    return Path(os.path.realpath(os.path.expanduser(text)))  # noqa: PTH111 - pathlib raises on a loop or unknown user


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be more than 0")
    return float(text)


def count(text: str, most: int = 256) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= most:
        raise argparse.ArgumentTypeError(f"must be from 1 to {most}")
    return int(text)


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", default="results", help="gets a folder for each job")
    parser.add_argument("--workers", type=count, default=1, help="processes on this machine")
    parser.add_argument(
        "--scheduler", default=None, metavar="ADDRESS", help="run on a Dask cluster that sees the same files"
    )
    parser.add_argument("--sheet", default=None, metavar="FILE.png", help="write a contact sheet, closed and open")
    parser.add_argument(
        "--redo", action="store_true", default=False, help="run again even what is finished and unchanged"
    )
    parser.add_argument("--together", type=count, default=None, help="jobs at once in a worker; on a GPU, 8")
    parser.add_argument("--weights", default="", metavar="FOLDER", help="that `physpart train` wrote")
    add_device_argument(parser)
    add_encoder_arguments(parser)


def add_device_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--device", type=str.lower, choices=("auto", "cpu", "cuda"), default="auto", help="auto takes CUDA if it works"
    )


def add_encoder_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoders", default="", metavar="FOLDER", help="holds t5-small and dinov2-small")
    parser.add_argument("--allow-download", action="store_true", default=False, help="of those, from huggingface.co")


def add_batch_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("jobs", help="a job file")
    add_run_arguments(parser)

"""Runs a job file: on workers here or on a cluster, skipping what an earlier run finished. It never loads torch."""

import hashlib
import json
import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import nullcontext, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..errors import PartError, explain
from .client import Worker
from .jobs import folder_name
from .results import Result, failure, finished, input_path, publish, staging_for, stamps, weight_stamps
from .summary import Summary

Order = dict[str, Any]
HAS_COMPANIONS = (".gltf", ".urdf")
ON_A_GPU = 8  # jobs at once
_local = threading.local()


def _source_of(entry: Any, base: Path) -> Path | None:
    with suppress(AttributeError, TypeError, KeyError, ValueError, OSError, RuntimeError):
        return input_path(entry.get("input") or entry["image"], base).resolve()
    return None


def _orders(entries: list[Any], base: Path, out: Path, options: dict[str, Any], summary: Summary) -> Iterator[Order]:
    """A job's fingerprint changes with its entry, its input files and the program."""
    folders = {key: options[key] and str(Path(options[key]).expanduser().resolve()) for key in ("weights", "encoders")}
    program = stamps(path for path in Path(__file__).parents[1].rglob("*") if path.suffix in (".py", ".safetensors"))
    program, pictured = program + weight_stamps(folders["weights"]), bool(options["sheet"])
    sources = [_source_of(entry, base) for entry in entries]
    in_results = [source for source in sources if source and source.is_relative_to(out)]
    taken: set[str] = set()
    for number, (entry, source) in enumerate(zip(entries, sources, strict=True), 1):
        try:
            folder = out / folder_name(entry, taken)
        except PartError as error:
            summary.add(f"job {number}", entry, failure(str(error)))
            continue
        read = [source] if source else []
        if source and source.suffix.lower() in HAS_COMPANIONS:
            read += [
                p
                for depth in ("*", "*/*")
                for p in source.parent.glob(depth)
                if not p.is_relative_to(out) and p.suffix != ".json"
            ]
        fingerprint = hashlib.sha256(
            json.dumps([entry, stamps(read), program, pictured], sort_keys=True).encode()
        ).hexdigest()
        inputs = [str(path) for path in in_results if path.is_relative_to(folder)]
        yield {
            "entry": entry,
            "base": str(base),
            "folder": str(folder),
            "inputs": inputs,
            "pictured": pictured,
            "fingerprint": fingerprint,
            "allow_download": options["allow_download"],
            "device": options["device"],
        } | folders


def run_order(
    order: Order, threads: int | None = None, blender: Any = None, workers: list[Worker] | None = None
) -> Result:
    """Runs a job in this thread's own worker process, so that a crash fails that job alone."""
    if not hasattr(_local, "worker"):
        _local.worker = Worker(threads=threads)
        if workers is not None:
            workers.append(_local.worker)
    try:
        return _local.worker.call(
            "job", order, blender is not None, commands=blender, weights=order["weights"], device=order["device"]
        )
    except PartError as error:
        result = failure(str(error))
    with suppress(OSError), staging_for(Path(order["folder"])) as staging:
        publish(result, staging, set(map(Path, order["inputs"])))
    return result


def _together(orders: list[Order]) -> list[Result] | None:
    """Runs jobs side by side in this thread's worker, which batches their networks' work. None if it crashed."""
    with suppress(PartError):
        return _local.worker.call("jobs", orders, weights=orders[0]["weights"], device=orders[0]["device"])
    return None


def _here(orders: list[Order], count: int, together: int | None, blender: Any) -> Iterator[tuple[Order, Result]]:
    threads = max(1, (os.cpu_count() or 1) // count) if count > 1 else None
    one_file_at_a_time = threading.Lock()
    workers: list[Worker] = []
    waiting = iter(orders)

    def needs_blender(order: Order) -> bool:
        return bool(blender) and "blend" in json.dumps(order["entry"]).lower()

    def alone(order: Order) -> Result:
        with one_file_at_a_time if needs_blender(order) else nullcontext():
            result = run_order(order, threads, blender, workers)
        _local.at_once = together or (ON_A_GPU if result.get("device") == "cuda" else getattr(_local, "at_once", 1))
        return result

    def run_next() -> list[tuple[Order, Result]]:
        """A worker's first job goes alone, and tells which device it has."""
        group = list(islice(waiting, getattr(_local, "at_once", 1)))
        results = _together(group) if len(group) > 1 and not any(map(needs_blender, group)) else None
        return list(zip(group, results or map(alone, group), strict=True))

    pool = ThreadPoolExecutor(count)
    try:
        yield from (done for group in as_completed(pool.submit(run_next) for _ in orders) for done in group.result())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.stop()


def _on_cluster(orders: list[Order], address: str) -> Iterator[tuple[Order, Result]]:
    try:
        import distributed

        client = distributed.Client(address, timeout=15)
    except ImportError as error:
        raise PartError("--scheduler needs Dask: pip install '.[cluster]'.") from error
    except (OSError, ValueError) as error:
        raise PartError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        jobs = dict(zip(client.map(run_order, orders, pure=False, threads=1), orders, strict=True))
        for job in distributed.as_completed(list(jobs)):
            yield jobs.pop(job), failure(explain(job.exception())) if job.exception() else job.result()


def run_batch(entries: list[Any], base: Path, options: dict[str, Any], blender: Any = None) -> int:
    """Runs a job file's entries, whose inputs are relative to `base`. Returns how many failed."""
    out, summary, waiting = Path(options["out"]).resolve(), Summary(), []
    for order in _orders(entries, base.resolve(), out, options, summary):
        folder = Path(order["folder"])
        if not options["redo"] and (result := finished(folder, order["fingerprint"])):
            summary.add(folder.name, order["entry"], result, resumed=True)
        else:
            waiting.append(order)
    results = (
        _on_cluster(waiting, options["scheduler"])
        if options["scheduler"]
        else _here(waiting, options["workers"], options["together"], blender)
    )
    for order, result in tqdm(results, total=len(entries), initial=len(entries) - len(waiting), unit="job"):
        summary.add(Path(order["folder"]).name, order["entry"], result)
    print(summary.table(), file=sys.stderr)
    if options["sheet"]:
        summary.write_sheet(out, Path(options["sheet"]))
    return summary.failed

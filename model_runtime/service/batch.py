"""Runs a job file: on workers here or on a cluster, skipping what an earlier run finished. It never loads torch."""

import json
import os
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..errors import PartError, explain
from .arguments import full_path
from .client import Worker
from .fingerprint import checksum, program_stamps
from .jobs import folder_name
from .queued_job import QueuedJob
from .results import Result, failure, finished, main_input, origin_of, publish_failure, read_result
from .staging import digest, recorded_file, require_free, require_writable
from .summary import Summary

ON_A_GPU = 8  # jobs at once
_local = threading.local()


def _queue(entries: list[Any], base: Path, out: Path, options: dict[str, Any], summary: Summary) -> Iterator[QueuedJob]:
    """A job for each entry. One without a usable `name` fails here."""
    weights, encoders = (options[key] and str(full_path(options[key])) for key in ("weights", "encoders"))
    program = checksum(program_stamps(weights, encoders))
    taken: set[str] = set()
    for number, entry in enumerate(entries, 1):
        try:
            folder = out / folder_name(entry, taken)
        except PartError as error:
            summary.add(f"job {number}", entry, failure(str(error)))
            continue
        origin = origin_of(entry, base, folder)
        yield QueuedJob(
            entry,
            base,
            folder,
            fingerprint=checksum([entry, origin, program]),
            origin=origin,
            auto_named=options.get("auto_named", False),
            preview=bool(options["sheet"]),
            weights=weights,
            encoders=encoders,
            allow_download=options["allow_download"],
            device=options["device"],
        )


def _protecting(jobs: list[QueuedJob], inputs: list[Path]) -> list[QueuedJob]:
    """The jobs, each told which of the inputs lie in its result folder."""
    within = defaultdict(list)
    for path in {path.resolve() for path in inputs}:
        for parent in path.parents:
            within[str(parent).casefold()].append(path)
    return [replace(job, protected=tuple(within[str(job.folder.resolve()).casefold()])) for job in jobs]


def run_in_worker(
    job: QueuedJob, threads: int | None = None, blender: Any = None, workers: list[Worker] | None = None
) -> Result:
    """Runs a job in this thread's own worker process, so that a crash fails that job alone."""
    if not hasattr(_local, "worker"):
        _local.worker = Worker(threads=threads)
        if workers is not None:
            workers.append(_local.worker)
    try:
        return _local.worker.call(
            "job", job, blender is not None, commands=blender, weights=job.weights, device=job.device
        )
    except PartError as error:
        return publish_failure(job, str(error))


def _together(jobs: list[QueuedJob]) -> list[Result] | None:
    """Runs jobs side by side in this thread's worker, which batches their networks' work. None if it crashed."""
    with suppress(PartError):
        return _local.worker.call("jobs", jobs, weights=jobs[0].weights, device=jobs[0].device)
    return None


def _here(jobs: list[QueuedJob], count: int, together: int | None, blender: Any) -> Iterator[tuple[QueuedJob, Result]]:
    """Runs the jobs in `count` workers on this machine, and yields each with its result as it ends."""
    threads = max(1, (os.cpu_count() or 1) // count) if count > 1 else None
    one_file_at_a_time = threading.Lock()
    workers: list[Worker] = []
    waiting = iter(jobs)

    def needs_blender(job: QueuedJob) -> bool:
        return bool(blender) and "blend" in json.dumps(job.entry).lower()

    def alone(job: QueuedJob) -> Result:
        with one_file_at_a_time if needs_blender(job) else nullcontext():
            result = run_in_worker(job, threads, blender, workers)
        _local.at_once = together or (ON_A_GPU if result.get("device") == "cuda" else getattr(_local, "at_once", 1))
        return result

    def run_next() -> list[tuple[QueuedJob, Result]]:
        """Runs the next few jobs. A worker's first runs alone, because its result tells whether there is a GPU."""
        group = list(islice(waiting, getattr(_local, "at_once", 1)))
        results = _together(group) if len(group) > 1 and not any(map(needs_blender, group)) else None
        return list(zip(group, results or map(alone, group), strict=True))

    pool = ThreadPoolExecutor(count)
    try:
        yield from (done for group in as_completed(pool.submit(run_next) for _ in jobs) for done in group.result())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.stop()


def _on_cluster(jobs: list[QueuedJob], address: str) -> Iterator[tuple[QueuedJob, Result]]:
    """Runs the jobs on a Dask cluster, and yields each with its result as it ends."""
    try:
        import distributed

        client = distributed.Client(address, timeout=15)
    except ImportError as error:
        raise PartError("--scheduler needs Dask: pip install '.[cluster]'.") from error
    except (OSError, ValueError) as error:
        raise PartError(f"No Dask scheduler answers at {address}: {error}") from error

    # Dask sends a nested function whole. It would send a module's function or class by the module's name, and under
    # Blender that is not the name by which the cluster has PhysPart installed.
    def run_remotely(fields: dict[str, Any]) -> Result:
        installed = import_module("physpart.model_runtime.service.batch")
        return installed.run_in_worker(installed.QueuedJob(**fields), threads=1)

    with client:
        futures = {client.submit(partial(run_remotely, vars(job)), pure=False): job for job in jobs}
        for future in distributed.as_completed(list(futures)):
            crash = future.exception()
            yield futures.pop(future), failure(explain(crash)) if crash else future.result()


def run_batch(entries: list[Any], base: Path, options: dict[str, Any], blender: Any = None) -> int:
    """Runs a job file's entries, whose inputs are relative to `base`. Returns how many failed."""
    base, out, summary = base.resolve(), full_path(options["out"]), Summary()
    require_writable(out)
    jobs = list(_queue(entries, base, out, options, summary))
    earlier = [read_result(job.folder) for job in jobs]
    inputs = [path for entry in entries for path in main_input(entry, base)]
    inputs += [base / name for result in earlier for name in result.get("sources", ())]
    sheet = options["sheet"] and full_path(options["sheet"])
    if sheet:
        if sheet.suffix.lower() != ".png":
            raise PartError(f"--sheet must name a .png file, not a folder or another kind of file: {sheet}")
        require_free(sheet, inputs)
    waiting, digest_once = [], cache(digest)
    for job, before in zip(_protecting(jobs, inputs), earlier, strict=True):
        if not options["redo"] and (result := finished(job, before, digest_once)):
            summary.add(job.folder.name, job.entry, result, resumed=True)
        else:
            waiting.append(job)
    results = (
        _on_cluster(waiting, options["scheduler"])
        if options["scheduler"]
        else _here(waiting, options["workers"], options["together"], blender)
    )
    for job, result in tqdm(results, total=len(entries), initial=len(entries) - len(waiting), unit="job"):
        summary.add(job.folder.name, job.entry, result)
    print(summary.table(), file=sys.stderr)
    if sheet:
        with recorded_file(sheet, inputs) as staged:
            summary.write_sheet(out, staged)
    return summary.failed

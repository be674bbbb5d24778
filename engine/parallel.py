"""Runs seeded replicates, on all cores when there are enough of them to pay for starting processes."""

import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import cache
from multiprocessing import connection
from typing import Any, TypeVar

import numpy as np

from engine.progress import Progress
from engine.stats.threads import one_thread

TRIAL_SECONDS = 0.25  # of replicates in this process, to learn what one costs
SECONDS_PER_WORKER = 2.0  # less work than this does not pay for a worker's start
BATCH_SECONDS = 0.2
MOST_WORKERS = 61  # Windows allows no more

T = TypeVar("T")
Replicate = Callable[[int, np.random.Generator, Progress], T]
"""Takes its number, its own generator and a progress to check. It must pickle, and keep nothing between calls."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_replicates(
    replicate: Replicate[T], count: int, seed: int, progress: Progress, label: str, workers: int | None = None
) -> list[T]:
    """The results in order, which depend on `seed` and not on `workers`. By default that is chosen from the cost."""
    results: dict[int, T] = {}

    def report() -> None:
        progress.report(f"{label}: {len(results):,} of {count:,}", len(results) / count)

    def run_here(index: int) -> None:
        report()
        results[index] = _run_batch(replicate, range(index, index + 1), seed, progress.quiet())[0]

    started = time.monotonic()
    while workers is None and len(results) < count and time.monotonic() - started < TRIAL_SECONDS:
        run_here(len(results))
    left = range(len(results), count)
    cost = (time.monotonic() - started) / len(results) if results else BATCH_SECONDS
    if workers is None:
        workers = min(usable_cores(), MOST_WORKERS, len(left), int(cost * len(left) / SECONDS_PER_WORKER))
    if workers > 1:
        size = max(1, int(BATCH_SECONDS / cost))
        batches = [left[start : start + size] for start in range(0, len(left), size)]
        with suppress(BrokenProcessPool):  # the system ended a worker, usually for memory; the rest is done here
            _run_in_workers(replicate, batches, seed, workers, results, report)
    for index in left:
        if index not in results:
            run_here(index)
    return [results[index] for index in range(count)]


def _run_batch(replicate: Replicate[T], batch: range, seed: int, progress: Progress) -> list[T]:
    results = []
    with one_thread():
        for index in batch:
            progress.check()
            results.append(replicate(index, np.random.default_rng([seed, index]), progress))
    return results


def _run_in_workers(
    replicate: Replicate[T],
    batches: list[range],
    seed: int,
    workers: int,
    results: dict[int, T],
    report: Callable[[], None],
) -> None:
    context = multiprocessing.get_context("spawn")  # a fork of a process with Qt's threads is unsafe
    listening, lifeline = context.Pipe(duplex=False)
    executor = ProcessPoolExecutor(workers, context, _start_worker, (listening, pickle.dumps(replicate)))
    waiting = batches[::-1]
    running: dict[Future[list[T]], range] = {}
    try:
        while waiting or running:
            report()
            if waiting and len(running) < 3 * workers:
                batch = waiting.pop()
                running[executor.submit(_serve, batch, seed)] = batch
                continue
            for future in wait(running, 0.05, FIRST_COMPLETED).done:
                results.update(zip(running.pop(future), future.result(), strict=True))
    finally:
        lifeline.close()
        executor.shutdown(cancel_futures=True)
        listening.close()


# In a worker

_progress = Progress()
_pickled = b""


def _start_worker(listening: Any, pickled: bytes) -> None:
    global _pickled
    _pickled = pickled
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the parent too, which then cancels
    threading.Thread(target=_watch_parent, args=(listening,), daemon=True).start()


def _watch_parent(listening: Any) -> None:
    """The lifeline closes when the parent wants no more, or has died. Only then is nobody left to end this worker."""
    connection.wait([listening])
    _progress.cancel()
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@cache
def _replicate() -> Any:
    return pickle.loads(_pickled)


def _serve(batch: range, seed: int) -> list[Any]:
    _progress.check()  # before the slow imports that unpickling brings
    return _run_batch(_replicate(), batch, seed, _progress)

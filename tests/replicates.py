"""Replicates for the tests of engine.parallel. Workers import them by name, so they cannot live in a test."""

import multiprocessing
import os
import sys
import time
from pathlib import Path

from threadpoolctl import threadpool_info

from engine.errors import InputError


def workers_left():
    """The process that reads statistical files is a daemon, and stays for the next file."""
    return [child for child in multiprocessing.active_children() if not child.daemon]


def draw(index, rng, progress):
    return index, rng.random(), os.getpid(), max(pool["num_threads"] for pool in threadpool_info())


def endless(folder, index, rng, progress):
    (Path(folder) / str(os.getpid())).touch()
    while True:
        progress.check()
        time.sleep(0.01)


def refuse(index, rng, progress):
    raise InputError("Not these data.")


def die_in_a_worker(index, rng, progress):
    if multiprocessing.parent_process():
        os._exit(1)
    return rng.random()


if __name__ == "__main__":
    from functools import partial

    from engine.parallel import run_replicates
    from engine.progress import Progress

    run_replicates(partial(endless, sys.argv[1]), 4, 1, Progress(), "Waiting", workers=2)

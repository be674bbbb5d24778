"""A second process for libraries that can crash on a damaged file, or that would freeze the window while they work."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any, TypeVar

from engine.progress import Progress

T = TypeVar("T")

_turn = threading.Lock()
_idle: dict[int, tuple[Any, Any]] = {}  # a process and its pipe, kept for the next call; by owner, in case of a fork


def run_apart(work: Callable[[], T], progress: Progress) -> T:
    """Return or raise what `work` does; it must pickle. A crash raises ChildProcessError, and cancelling ends it."""
    if multiprocessing.current_process().daemon:  # which may start no other
        return work()
    with _turn:
        process, pipe = _idle.pop(os.getpid(), (None, None))
        if process is None or not process.is_alive():
            process, pipe = _start()
        try:
            pipe.send(work)
            while not pipe.poll(0.05):
                progress.check()
            value, error = pipe.recv()
        except BaseException as problem:
            process.kill()
            process.join()
            if isinstance(problem, EOFError | OSError):
                raise ChildProcessError("the library that handles this format crashed") from problem
            raise
        _idle[os.getpid()] = process, pipe
    if error:
        raise error
    result: T = value
    return result


def _start() -> tuple[Any, Any]:
    context = multiprocessing.get_context("spawn")  # a fork of a process with Qt's threads is unsafe
    near, far = context.Pipe()
    process = context.Process(target=_serve, args=(far,), daemon=True)
    # A spawned process runs the main module again, and a user's script that calls `read` must not run twice.
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        process.start()
    finally:
        sys.modules["__main__"] = main
        far.close()
    return process, near


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the parent too
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            pipe.send(_outcome(pipe.recv()))


def _outcome(work: Callable[[], Any]) -> tuple[Any, Exception | None]:
    try:
        return work(), None
    except Exception as error:
        return None, error

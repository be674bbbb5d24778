"""The parts of the self-test that need no window. They reach what freezing breaks: libraries, files and processes."""

import math
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import engine
import resources
from engine.data.simulated import simulated_trials
from engine.data.writers import WRITERS, write_table
from engine.parallel import run_replicates
from engine.progress import Progress

Checks = Iterator[tuple[str, Callable[[], None]]]

SAMPLES = resources.ROOT / "samples"
SHAPES = {
    "excel_european.csv": (20, 6),
    "eprime.txt": (24, 11),
    "workbook_title.xlsx": (18, 5),
    **{f"counts.{suffix}": (12, 5) for suffix in ("json", "ods", "xls", "zsav", "por", "xpt")},
    "spss.sav": (24, 5),
    "stata.dta": (22, 5),
    "sas.sas7bdat": (20, 5),
    "r_frame.rds": (20, 5),
    "r_workspace.RData": (18, 5),
    "jamovi.omv": (16, 5),
}


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise RuntimeError(otherwise)


def engine_checks(folder: Path) -> Checks:
    yield "A fit with a known answer", _known_fit
    for name, shape in SHAPES.items():
        yield f"Reading {name}", partial(_read, SAMPLES / name, shape)
    yield "Reading a folder", partial(_read_folder, folder / "participants")
    for suffix in WRITERS:
        yield f"Saving data as {suffix}", partial(_write, folder / f"trials{suffix}")
    yield "A parallel job", _parallel


def _known_fit() -> None:
    """The slope of a logit model of a 2 x 2 table is its log odds ratio."""
    table = pd.DataFrame({"x": [0, 0, 1, 1], "y": [1, 0, 1, 0], "n": [31, 109, 17, 122]})
    slope = engine.fit(table, "y ~ x", counts="n").coefficients["estimate"].iloc[1]
    require(math.isclose(slope, math.log(17 * 109 / (122 * 31)), abs_tol=1e-6), f"the slope was {slope}")


def _read(path: Path, shape: tuple[int, int]) -> None:
    found = engine.read(path).shape
    require(found == shape, f"it gave {found} rows and columns, not {shape}")


def _read_folder(folder: Path) -> None:
    folder.mkdir()
    table = simulated_trials(2, 4)
    for subject, trials in table.groupby("subject"):
        write_table(trials, folder / f"{subject}.csv")
    _read(folder, (len(table), len(table.columns) + 1))  # with a column that names the file


def _write(path: Path) -> None:
    table = simulated_trials(4, 4)
    write_table(table, path)
    require(engine.read(path).astype(str).equals(table.astype(str)), "the table read back differs")


def _replicate(index: int, rng: np.random.Generator, progress: Progress) -> tuple[int, float]:
    fit = engine.fit(simulated_trials(8, 8, int(rng.integers(1000))), "correct ~ clause + (1 | subject)")
    return os.getpid(), fit.log_likelihood


def _parallel() -> None:
    here, there = (run_replicates(_replicate, 4, 1, Progress(), "Testing", workers) for workers in (1, 2))
    # If its workers die, a job is quietly finished in this process.
    require(all(process != os.getpid() for process, _ in there), "the worker processes did not run")
    require(np.allclose([value for _, value in here], [value for _, value in there]), "the workers' fits differ")

"""The longest that Cancel could have to wait: the longest gap between two checks, over a model's whole page."""

import time

import numpy as np

from engine.analyses.model.analysis import ModelAnalysis
from engine.data.columns import as_factor
from engine.design.terms import Formula
from engine.models.spec import ModelSpec
from engine.progress import Progress
from tests.benchmarks.datasets import TUNED, formula_of


class Stopwatch(Progress):
    def __init__(self):
        super().__init__()
        self.times = []

    def check(self):
        self.times.append(time.perf_counter())


if __name__ == "__main__":
    print("| Data | Whole page (s) | Longest wait for Cancel (s) |\n|---|---|---|")
    for name, (make, *_) in TUNED.items():
        data = make()
        data = data.assign(**{column: as_factor(data[column]) for column in data.select_dtypes(exclude="number")})
        watch = Stopwatch()
        watch.check()
        ModelAnalysis(ModelSpec(Formula.parse(formula_of(name)))).run(data, watch)
        watch.check()
        print(f"| `{name}` | {watch.times[-1] - watch.times[0]:.2f} | {np.diff(watch.times).max():.3f} |", flush=True)

"""Tabulating, exact tests and the table editor, on simulated data: `python -m tests.benchmarks.tables`."""

import os
import tempfile
import time
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from engine.analyses.tables.crosstab import SHORT, CrosstabAnalysis
from engine.analyses.tables.tabulation import tabulate
from engine.progress import Progress
from engine.stats.tables.chi_square import independence, occupied
from engine.stats.tables.exact import fisher_test, multinomial_test
from engine.stats.tables.hypergeometric import conditional_odds_ratio
from engine.stats.tables.strata import exact_stratified_p


def seconds(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def report(task, ours, target="", peer=None):
    compared = f"{1000 * peer:.2f} | {peer / ours:.1f}x" if peer else " | "
    print(f"| {task} | {1000 * ours:.2f} | {target} | {compared} |", flush=True)


def tabulating(rng):
    codes = rng.integers(0, (4, 5), (1_000_000, 2)).T
    data = pd.DataFrame(
        {name: pd.Categorical.from_codes(each, list("abcde")) for name, each in zip("xy", codes, strict=True)}
    )
    ours = seconds(lambda: independence(tabulate(data, "", "x", "y", "").table.counts[0]).pearson.p)
    peer = seconds(lambda: stats.chi2_contingency(stats.contingency.crosstab(*codes).count))
    report("Tabulate and test 1,000,000 rows", ours, 200, peer)
    analysis = CrosstabAnalysis(row="x", column="y", output=SHORT)
    report("The same, to the finished page", seconds(lambda: analysis.run(data, Progress())), 200)


def exact_tests(rng):
    for name, counts in {"279": [[31, 109], [17, 122]], "4,000": [[1020, 980], [990, 1010]]}.items():
        table = np.array(counts, float)
        ours, peer = (
            seconds(partial(fisher_test, table, Progress()), 21),
            seconds(partial(stats.fisher_exact, counts), 21),
        )
        report(f"Fisher, 2 x 2, N = {name}", ours, 2000, peer)
        ours = seconds(partial(conditional_odds_ratio, table))
        peer = seconds(lambda counts=counts: stats.contingency.odds_ratio(counts).confidence_interval(), 1)
        report(f"Exact odds ratio and interval, N = {name}", ours, 2000, peer)
    for shape, mean in (
        ((2, 3), 14),
        ((4, 4), 4),
        ((5, 5), 2),
        ((2, 20), 4),
        ((4, 4), 40),
        ((10, 10), 5),
        ((100, 100), 4),
    ):
        table = occupied(1.0 * rng.poisson(mean, shape))
        test = fisher_test(table, Progress())
        # SciPy has no exact test beyond 2 x 2. It is given as many draws as ours takes when it simulates.
        method = stats.MonteCarloMethod(test.draws or 100_000, rng=rng)
        peer = seconds(partial(stats.fisher_exact, table.astype(int), method=method), 1)
        how = f"{test.draws:,} draws" if test.draws else "exact; SciPy 100,000 draws"
        ours = seconds(partial(fisher_test, table, Progress()))
        report(f"Fisher, {shape[0]} x {shape[1]}, N = {table.sum():,.0f} ({how})", ours, 2000, peer)
    for size in 6, 60:
        counts = 1.0 * rng.poisson(20, size)
        ours = seconds(partial(multinomial_test, counts, np.ones(size) / size, Progress()))
        report(f"Exact multinomial, {size} categories", ours, 2000)
    report("Exact test in 1,000 layers", seconds(partial(exact_stratified_p, 1.0 * rng.poisson(9, (1000, 2, 2)))), 2000)


def editing(folder):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ |= {"XDG_CONFIG_HOME": folder, "XDG_DATA_HOME": folder}
    from gui.application import application
    from gui.commands.table_editor import TableEditorCommands
    from gui.self_test import settle
    from gui.window import MainWindow

    application()
    window = MainWindow()
    window.show()
    editor = window.commands(TableEditorCommands).editor
    editor.start_blank()
    editor.apply(lambda table: table.with_counts(0, 0, 0, np.array([[31, 109], [17, 122]])))
    settle(window)
    counts = iter(range(32, 100))

    def edit():
        editor.grid.counts.setData(editor.grid.counts.index(1, 1), str(next(counts)))
        settle(window)

    report("From an edit to the conclusion and both plots", seconds(edit, 15), 100)
    window.session.history.setClean()
    window.close()


if __name__ == "__main__":
    print("| Task | LogitLab (ms) | Target (ms) | SciPy (ms) | Speed-up |\n|---|---|---|---|---|")
    tabulating(np.random.default_rng(1))
    exact_tests(np.random.default_rng(2))
    with tempfile.TemporaryDirectory() as scratch:
        editing(scratch)

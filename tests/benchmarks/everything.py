"""Times every analysis, plot, step, reader and exporter, through the window and the command line, on simulated data.

    python -m tests.benchmarks.everything [--rows SMALL LARGE] [--only WORD] [--no-command-line]

Times include drawing the result. The command line's include starting Python. The resampling analyses make the few
replicates of their demonstrations. After the table comes every figure that misses a target. Linux only.
"""

import argparse
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pyreadstat
import rdata

from engine.analyses import registry
from engine.analyses.model.analysis import Inference, ModelAnalysis
from engine.analyses.model.extras import Extras
from engine.analyses.model.random_blocks import RandomOutput
from engine.data import steps
from engine.data.dataset import Dataset
from engine.data.simulated import simulated_trials
from engine.data.steps.join import Join
from engine.data.writers import WRITERS, write_table
from engine.design.terms import Formula
from engine.models.spec import ModelSpec
from engine.progress import Progress
from engine.project.archive import save_project
from engine.project.snapshot import Entry, Project
from engine.project.variables import with_steps
from engine.self_checks import SAMPLES
from gui import theme
from gui.commands.export import KINDS, ExportCommands
from gui.commands.files import FileCommands
from gui.commands.project import ProjectCommands
from tests.benchmarks.mixed import peak_megabytes
from tests.benchmarks.watching import scratch_window, watch

MAIN = Path(__file__).parents[2] / "main.py"
TICK = 0.01  # seconds; the watch cannot tell shorter work from none


def model(formula, everything=False, **options):
    analysis = ModelAnalysis(ModelSpec(Formula.parse(formula), **options))
    if not everything:
        return analysis

    def ticked(spec):
        return spec.but(**{name: True for name in spec.__struct_fields__ if getattr(spec, name) is False})

    extras = ticked(Extras(means=("clause",)))
    return analysis.but(extras=extras, inference=ticked(Inference()), random_output=ticked(RandomOutput()))


CROSSED = "clause * phrase + age + (1 + clause | subject) + (1 | item)"
MODELS = {
    "Logistic regression": model("correct ~ clause * phrase + age"),
    "Logistic regression, every option": model("correct ~ clause * phrase + age", True),
    "Firth": model("correct ~ clause * phrase + age", method="penalized"),
    "Ordinal regression": model("rating ~ clause * phrase + age"),
    "Multinomial regression": model("rating ~ clause * phrase + age", family="multinomial"),
    "Negative binomial regression": model("looks ~ clause * phrase + age", family="negative_binomial"),
    "Matched sets": model("correct ~ clause * phrase + strata(subject)"),
    "Mixed, quadrature": model("correct ~ clause * phrase + age + (1 | subject)"),
    "Mixed, maximal": model("correct ~ clause * phrase + (clause * phrase | subject) + (clause * phrase | item)"),
    "Mixed, every option": model(f"correct ~ {CROSSED}", True),
    "Mixed, ordinal": model(f"rating ~ {CROSSED}"),
    "Mixed, multinomial": model(f"rating ~ {CROSSED}", family="multinomial"),
    "Mixed, Poisson": model(f"looks ~ {CROSSED}"),
    "Mixed, 1,200 words by 1,200 speakers": model("correct ~ clause + (1 | word) + (1 | speaker)"),
}


def enlarged(table, trials):
    """A demonstration's data at the size of `trials`."""
    if set(table) <= set(trials):
        return trials
    return table.sample(len(trials), replace=True, random_state=1).reset_index(drop=True)


def with_large_groups(trials):
    """The trials dealt at random to many words and speakers, which leaves a large dense matrix to factorise."""
    rng = np.random.default_rng(1)
    words, speakers = rng.integers(1200, size=(2, len(trials)))
    eta = rng.normal(0, 0.7, 1200)[words] + rng.normal(0, 0.7, 1200)[speakers] + 0.5 * trials.clause.cat.codes
    columns = {"word": words, "speaker": speakers, "correct": rng.logistic(size=len(eta)) < eta}
    return trials.assign(**{name: pd.Categorical(values.astype(str)) for name, values in columns.items()})


def data_files(trials, folder):
    plain = trials.astype(dict.fromkeys(trials.select_dtypes("category"), str))
    for suffix in WRITERS:
        write_table(trials, folder / f"trials{suffix}")
    plain.to_csv(folder / "trials.txt", sep=";", decimal=",", encoding="utf-16", index=False)
    plain.to_json(folder / "trials.json", orient="records")
    trials.to_stata(folder / "trials.dta", write_index=False)
    pyreadstat.write_xport(plain, str(folder / "trials.xpt"))
    rdata.write_rds(folder / "trials.rds", trials)
    rdata.write_rda(folder / "trials.RData", {"trials": trials})
    (folder / "trials.folder").mkdir()
    for part, rows in plain.groupby(plain.index * 50 // len(plain)):
        rows.to_csv(folder / "trials.folder" / f"{part}.csv", index=False)
    return sorted(folder.glob("trials.*"))


def redraw(view, plot):
    view.plot = None  # or the one that is on show would cost nothing
    view.show_plot(plot)


def tasks(window, rows, folder):
    """Each is a name, an action in the window, and the words of a command, if there is one."""
    session, trials = window.session, simulated_trials(rows // 50, 50, seed=rows)
    project_file, table_analysis = folder / "task.logitlab", registry()["goodness_of_fit"](column="clause")

    def start(table, analysis=None):
        datasets = {
            "first": Dataset("first", "Trials", table),
            "second": Dataset("second", "Words", Join.second_table()),
        }
        watch(window, lambda: session.load(Project(datasets), {}))
        project = session.project.with_entry(Entry("entry", "first", analysis or table_analysis))
        save_project(project, {}, project_file, Progress())
        return project

    analyses = {kind.title: kind.demonstration() for kind in registry().values()}
    for name, (table, analysis) in (analyses | {name: (trials, one) for name, one in MODELS.items()}).items():
        start(with_large_groups(trials) if "speakers" in name else enlarged(table, trials), analysis)
        yield name, partial(session.add_analysis, analysis, run=True), ["run", project_file]
        result = window.results.page.result
        assert all(notice.severity != "error" for notice in result.notices), (name, result.notices)
        for plot in result.plots if session.entry else ():
            yield f"Plot: {plot.title} ({name})", partial(redraw, window.plot_docks[0].view, plot), None
    for kind in steps.registry().values():
        project = with_steps(start(trials), "first", (kind.demonstration()[1],))
        save_project(project, {}, project_file, Progress())
        yield (
            f"Step: {kind.title}",
            partial(session.commit, "step", project.without_entry("entry")),
            ["run", project_file],
        )
    files = window.commands(FileCommands)
    for path in data_files(trials, folder):
        start(trials)
        yield f"Open {path.suffix}", partial(files.open, path), ["table", path, "clause", "correct"]
    for path in (path for path in SAMPLES.iterdir() if path.suffix in (".xls", ".ods", ".sas7bdat", ".omv")):
        yield f"Open {path.suffix} (a bundled sample, at both sizes)", partial(files.open, path), None
    start(trials, MODELS["Mixed, every option"])
    watch(window, partial(session.add_analysis, MODELS["Mixed, every option"], run=True))
    saves = {
        f"Export {suffix}": (suffix, partial(window.commands(ExportCommands).export, suffix, False)) for suffix in KINDS
    }
    saves |= {f"Save the table as {suffix}": (suffix, files.save_table) for suffix in WRITERS}
    saves["Save the project"] = (".logitlab", window.commands(ProjectCommands).save_as)
    for name, (suffix, action) in saves.items():
        out = folder / f"out{suffix}"
        with mock.patch("PySide6.QtWidgets.QFileDialog.getSaveFileName", return_value=(str(out), "")):
            yield name, action, ["run", project_file, "--out", out] if name.startswith("Export") else None
    yield "Open the project", partial(files.open, out), None
    for name in "dark", "light":
        yield f"Change to the {name} theme", partial(theme.choose, name), None


def command(words):
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, MAIN, *words], stdout=subprocess.DEVNULL) as process:
        peak = 0.0
        while process.poll() is None:
            peak = max(peak, peak_megabytes(process.pid))
            time.sleep(0.01)
    assert process.returncode == 0, words
    return time.perf_counter() - start, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs=2, default=[5000, 50_000])
    parser.add_argument("--only", default="", help="tasks whose name has this in it")
    parser.add_argument("--no-command-line", action="store_true")
    options = parser.parse_args()
    found = {}
    with scratch_window() as (window, scratch):
        for size, rows in zip(("small", "large"), options.rows, strict=True):
            (scratch / size).mkdir()
            for name, action, words in tasks(window, rows, scratch / size):
                if options.only not in name:
                    continue
                seen = watch(window, action)
                row = {"s": seen.seconds, "stall ms": 1000 * seen.stall, "+MB": seen.megabytes}
                if words and not options.no_command_line:
                    row["command s"], row["command MB"] = command(words)
                found.setdefault(name, {}).update({f"{size} {key}": value for key, value in row.items()})
                print(size, name, *(f"{value:.3g}" for value in row.values()), file=sys.stderr)
    table = pd.DataFrame.from_dict(found, orient="index").sort_values("small s", ascending=False)
    table["time ratio"] = table["large s"] / table["small s"].clip(lower=TICK)
    if "small command MB" in table:
        table["memory ratio"] = table["large command MB"] / table["small command MB"]
    print("| Task |", " | ".join(table.columns), "|\n" + "|---" * (len(table.columns) + 1) + "|")
    for name, row in table.iterrows():
        print(f"| {name} |", " | ".join("" if pd.isna(v) else f"{v:.2f}" if v < 10 else f"{v:.0f}" for v in row), "|")
    growth = 1.2 * options.rows[1] / options.rows[0]
    targets = {"small s": 1, "small stall ms": 100, "large stall ms": 100, "time ratio": growth, "memory ratio": growth}
    print()
    for heading in table.columns.intersection(list(targets)):
        for name, value in table[heading][table[heading] > targets[heading]].items():
            print(f"- {name}: {heading} is {value:.3g}, against {targets[heading]:.3g}")


if __name__ == "__main__":
    main()

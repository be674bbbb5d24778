"""Mixed models beside their peers: CPU seconds on one core, from formula to standard errors.

    python -m tests.benchmarks.mixed [--python PYTHON] [--rscript RSCRIPT] [--peers ...] [DATA ...]

PYTHON has `glmm` and `gpboost`, and RSCRIPT has lme4 and glmmTMB. Each program repeats its fit for a second and its
best time counts. A peer is stopped, and reported as "over", once it has taken longer than the target needs. Linux only.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.datasets import MODELS, formula_of

EXACT = ("glmer", "glmmTMB", "glmm")
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid):
    """So far. What `wait4` reports would include the parent's size at the fork."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM")), 0.0)


def measure(command, patience):
    """The best (seconds, log-likelihood), or None if `patience` ran out first; and the peak memory in MB."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | ONE_THREAD) as process:
        while (line := process.stdout.readline()).strip() != "ready":
            assert line, f"{command} failed"
        began, stopped, peak = cpu_seconds(process.pid), False, 0.0
        while process.poll() is None:
            peak = max(peak, peak_megabytes(process.pid))
            if cpu_seconds(process.pid) - began > patience:
                process.kill()
                stopped = True
            time.sleep(0.05)
        runs = [tuple(map(float, line.split())) for line in process.stdout if line[0].isdigit()]
    assert runs or stopped, f"{command} failed"
    return min(runs, default=None), peak


def target(name, peer):
    if peer == "glmer" and name in ("small", "verbagg", "maximal_2x2", "maximal_2x2x2"):
        return 100
    return 20 if name.startswith("maximal") else 3


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(MODELS))
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--peers", nargs="*", default=[*EXACT, "gpboost"])
    options = parser.parse_args()
    module = ["-m", "tests.benchmarks.mixed_peers"]
    print("| Data | Rows | LogitLab | MB |", " | ".join(options.peers), "| Our log-likelihood less the best peer's |")
    print("|---" * (5 + len(options.peers)) + "|")
    for name in options.names:
        with tempfile.TemporaryDirectory() as folder:
            data, path = MODELS[name][0](), f"{folder}/data.csv"
            data.to_csv(path, index=False)
            (ours, log_likelihood), memory = measure([sys.executable, *module, "logitlab", path, formula_of(name)], 1e9)
            cells, best = [], []
            for peer in options.peers:
                if peer == "gpboost" and name not in ("verbagg", "ratings"):
                    cells.append("")
                    continue
                script = [options.rscript, str(Path(__file__).with_name("mixed_peers.R"))]
                program = script if peer in ("glmer", "glmmTMB") else [options.python, *module]
                patience = max(1.1 * target(name, peer) * ours, 6)
                run, _ = measure([*program, peer, path, formula_of(name)], patience)
                cells.append(
                    f"{run[0]:.3g} ({run[0] / ours:.1f}x)" if run else f"over {patience:.0f} ({patience / ours:.1f}x)"
                )
                best += [run[1]] if run and peer in EXACT else []
        gap = f"{log_likelihood - max(best):+.5f}" if best else ""
        print(f"| `{name}` | {len(data):,} | {ours:.3g} | {memory:.0f} |", " | ".join(cells), f"| {gap} |", flush=True)


if __name__ == "__main__":
    main()

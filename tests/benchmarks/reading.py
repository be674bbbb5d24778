"""Opening a CSV of simulated trials, against pandas.read_csv. Run as `python -m tests.benchmarks.reading [ROWS...]`."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

BLOCK_ROWS = 250_000  # larger files repeat this block


def write_trials(path, rows):
    rng, size = np.random.default_rng(1), min(rows, BLOCK_ROWS)
    table = pd.DataFrame(
        {
            "subject": np.char.add("s", (np.arange(size) // 250).astype(str)),
            "item": np.char.add("item", rng.integers(1, 500, size).astype(str)),
            "condition": rng.choice(["related", "unrelated", "neutral"], size),
            "response": rng.choice(["f", "j", "None", ""], size, p=[0.48, 0.48, 0.02, 0.02]),
            "correct": rng.integers(0, 2, size),
            "trial": np.arange(size) % 250,
            "rating": rng.integers(1, 8, size),
            "rt": np.where(rng.random(size) < 0.02, np.nan, rng.lognormal(6.4, 0.3, size).round(3)),
            "frequency": rng.normal(size=size).round(6),
            "onset": 1_700_000_000_000 + rng.integers(0, 10**9, size),
        }
    )
    block = table.to_csv(index=False, header=False, lineterminator="\n").encode()
    with path.open("wb") as stream:
        stream.write(",".join(table.columns).encode() + b"\n")
        for _ in range(rows // size):
            stream.write(block)


def measure(reader, path):
    """In a process of its own, so that the peak of memory is that of one reading."""
    from engine.data.readers import read

    start = time.process_time()
    table = (read if reader == "engine" else pd.read_csv)(path)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), len(table))


def main(sizes):
    print("| Rows × 10 columns | File (MB) | pandas (CPU s) | engine.read (CPU s) | Ratio | Peak memory (MB) |")
    print("|---:|---:|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "trials.csv"
        for rows in sizes:
            write_trials(path, rows)
            command = [sys.executable, "-m", "tests.benchmarks.reading", "--measure"]
            (plain, _, _), (own, peak, found) = (
                map(float, subprocess.check_output([*command, reader, path]).split()) for reader in ("pandas", "engine")
            )
            size = path.stat().st_size / 1e6
            print(f"| {found:,.0f} | {size:.0f} | {plain:.2f} | {own:.2f} | {own / plain:.1f} | {peak:,.0f} |")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(*sys.argv[2:])
    else:
        main([int(word) for word in sys.argv[1:]] or [1_000_000, 10_000_000])

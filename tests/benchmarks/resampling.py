"""Wall time of the adviser, the bootstrap and a power curve: python -m tests.benchmarks.resampling [SHARE]

SHARE scales the numbers of replicates, and is 1 by default.
"""

import sys
import time

from engine.analyses.resampling.adviser import AdviserAnalysis
from engine.analyses.resampling.bootstrap import FEWEST_REPLICATES, BootstrapAnalysis
from engine.analyses.resampling.power import PowerAnalysis
from engine.analyses.resampling.power_page import Simulation
from engine.design.terms import Formula
from engine.models.spec import ModelSpec
from engine.parallel import usable_cores
from engine.progress import Progress
from tests.benchmarks.datasets import MODELS, formula_of

if __name__ == "__main__":
    share = float(sys.argv[1]) if len(sys.argv) > 1 else 1.0
    replicates, studies = max(FEWEST_REPLICATES, round(1000 * share)), max(1, round(200 * share))
    small, maximal = (ModelSpec(Formula.parse(formula_of(name))) for name in ("small", "maximal_2x2"))
    curve = Simulation((12, 18, 24, 36, 48), studies=studies)
    jobs = [
        ("Adviser", "maximal_2x2", AdviserAnalysis(maximal), 10),
        (f"Bootstrap, {replicates:,} replicates", "small", BootstrapAnalysis(small, replicates=replicates), 20),
        (f"Power, 5 sizes by {studies} studies", "small", PowerAnalysis(small, simulation=curve), 60),
    ]
    print(f"| On {usable_cores()} cores | Data | Seconds | Target at full size |\n|---|---|---|---|")
    for label, name, analysis, target in jobs:
        data, started = MODELS[name][0](), time.perf_counter()
        analysis.run(data, Progress())
        print(f"| {label} | `{name}` | {time.perf_counter() - started:.1f} | {target} |", flush=True)

"""Near ceiling, ANOVA finds interactions that are not there in log-odds: python -m tests.benchmarks.anova_claim [N]"""

import sys

import pandas as pd
from scipy import special

from engine.analyses.resampling.plan import PlanAnalysis
from engine.analyses.resampling.power_page import Simulation
from engine.models.study_plan import Plan, Spread
from engine.progress import Progress


def rates(interaction, studies):
    """24 subjects meet 8 items in all four conditions. Without the interaction the log-odds are additive."""
    log_odds = [0.85, 0.85 + 1.0, 0.85 + 1.5, 0.85 + 2.5 + interaction]
    plan = Plan(
        probabilities=tuple(special.expit(log_odds).tolist()), by_subject=Spread(0.7), by_item=Spread(0.3), meetings=4
    )
    analysis = PlanAnalysis(plan, simulation=Simulation((24,), (8,), studies, anova=True))
    return analysis.run(pd.DataFrame(), Progress()).table("Power").rows


if __name__ == "__main__":
    studies = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    print(
        f"| Method, {studies:,} studies | False positives | Power, interaction +1.5 | Power, interaction "
        "-1.0 | Failed |"
    )
    print("|---|---|---|---|---|")
    for rows in zip(*(rates(interaction, studies) for interaction in (0, 1.5, -1.0)), strict=True):
        cells = " | ".join(f"{rate:.1%} ({lower:.1%} to {upper:.1%})" for _, _, rate, lower, upper, _ in rows)
        print(f"| {rows[0][0]} | {cells} | {sum(row[-1] for row in rows)} |")

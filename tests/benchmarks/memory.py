"""The window's memory over 500 fits, each of another model, drawn with its plots."""

from functools import partial

from engine.analyses.model.analysis import ModelAnalysis
from engine.design.terms import Variable
from tests.benchmarks.watching import resident_megabytes, scratch_window, watch


def refit(session, number):
    knots = (50, 55 + number / 100, 70)
    formula = session.entry.analysis.model.formula
    terms = ((Variable("age", "rcs", knots),), *(term for term in formula.terms if term[0].column != "age"))
    session.change_analysis(session.entry.analysis.with_value("model.formula.terms", terms))
    session.run_current()


if __name__ == "__main__":
    table, analysis = ModelAnalysis.demonstration()
    with scratch_window() as (window, _):
        watch(window, partial(window.session.add_dataset, "Trials", table, [analysis]))
        print("| Fits | Memory (MB) |\n|---|---|")
        for number in range(1, 501):
            watch(window, partial(refit, window.session, number))
            assert window.results.page.tables and window.session.status(window.session.entry) == "fresh"
            if number in (20, 100, 200, 300, 400, 500):
                print(f"| {number} | {resident_megabytes():.0f} |", flush=True)

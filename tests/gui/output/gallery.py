"""Plots that use every mark, and a result whose labels look like markup, formulas and code."""

import numpy as np

from engine.results.blocks import Axis, Notice, Panel, Plot, Result, Text, make_series, make_table

LABELS = ("<b>x</b>", "=1+1", "50% & up_", 'a"); stop("', "שלום עולם", "中文标签", "a|b\\c {$#^~}", "bell\x07")


def plots():
    random, x = np.random.default_rng(1), np.linspace(0, 10, 50)
    long = tuple(f"A rather long name of a category, number {i}" for i in range(7))
    ratios = np.array([0.2, 0.8, 1.5, 3, 12, 1, 2])
    bars = [
        make_series("bars", np.arange(8) + 0.28 * (j - 1), random.random(8), width=[0.26] * 8, name=LABELS[j], colour=j)
        for j in range(3)
    ]
    curves = [
        make_series(
            "line",
            x,
            np.sin(x / 3 + j),
            lower=np.sin(x / 3 + j) - 0.2,
            upper=np.sin(x / 3 + j) + 0.2,
            name=f"level {j}",
            colour=j,
        )
        for j in range(3)
    ]
    centres = [0.2, 0.2, 0.71, 0.71], [0.3, 0.81, 0.1, 0.61]
    tiles = make_series(
        "tiles",
        *centres,
        width=[0.4, 0.4, 0.58, 0.58],
        height=[0.6, 0.38, 0.2, 0.78],
        shading=[1, -0.5, -1, 0.3],
        texts=list("abcd"),
    )
    forest = make_series(
        "points",
        ratios,
        range(7),
        lower=ratios / 2,
        upper=[*ratios[:6] * 2, np.inf],
        horizontal=True,
        rows=range(10, 17),
        texts=long,
    )
    cloud = make_series("dots", random.normal(size=20_000), random.normal(size=20_000) * 1e6)
    density = [make_series("area", x, np.exp(-((x - 4 - 2 * j) ** 2)), name=LABELS[4 + j], colour=j) for j in range(2)]
    broken = make_series("points", [np.nan, 1, np.inf], [1, np.nan, 2], lower=[np.nan] * 3, upper=[np.nan] * 3)
    sideways = make_series("bars", ratios, range(7), horizontal=True, lower=ratios * 0.8, upper=ratios * 1.2)
    return [
        Plot("Bars", Axis(LABELS[0], LABELS), Axis("Share"), (Panel(tuple(bars)),), "group", "A caption."),
        Plot(
            "Mosaic",
            Axis("treatment", ("placebo", "vitamin C"), (0.2, 0.71), (0, 1)),
            Axis("cold", ("yes", "no"), (0.3, 0.81), (0, 1)),
            (Panel((tiles, make_series("labels", *centres, texts=["31", "109", "17", "122"]))),),
        ),
        Plot("Forest", Axis("Odds ratio", log=True), Axis("", long, reversed=True), (Panel((forest,), x_guides=(1,)),)),
        Plot(
            "Panels",
            Axis("dose"),
            Axis("Probability of a rather long outcome = yes, at the average"),
            tuple(Panel(tuple(curves), f"site = {i}") for i in range(5)),
            "group",
        ),
        Plot(
            "Cloud",
            Axis("x"),
            Axis("y"),
            (Panel((cloud, make_series("dashes", [-3, 3], [-3e6, 3e6], colour=None)), y_guides=(0,)),),
        ),
        Plot(
            "Areas",
            Axis("x"),
            Axis("Density"),
            (
                Panel(
                    (
                        *density,
                        make_series("crosses", [2, 8], [0.5, 0.6]),
                        make_series("labels", [2], [0.5], texts=["row 7"]),
                    )
                ),
            ),
        ),
        Plot("Sideways", Axis("Count"), Axis("", tuple("abcdefg")), (Panel((sideways,)),)),
        Plot("Nothing", Axis("x", long), Axis("y", log=True), (Panel((broken,)), Panel(()))),
    ]


def awkward_result():
    table = make_table(
        f"Levels of {LABELS[0]}",
        {"Level": "text", LABELS[1]: "integer", "Estimate": "number", "p": "p"},
        [(label, 1000 * i, -1.23456789 * i, (0.0001, 0.0312, np.nan)[i % 3]) for i, label in enumerate(LABELS)],
        note=f"Compared with {LABELS[2]}.",
    )
    blocks = (
        Text(f"For {LABELS[4]} 3 of 4 agreed, z = 2.10, p = .036.", "finding"),
        Notice(LABELS[3], "warning"),
        table,
        plots()[0],
        Text("y ~ `a b`", "code"),
    )
    return Result(f"About {LABELS[0]}", "28 rows", blocks, "We counted.", "It differed, t(27) = 2.10, p = .045.")

"""How well a model fits: deviance and R², concordance, classification and calibration."""

import numpy as np

from engine.analyses.model.vocabulary import scale_of
from engine.analyses.phrases import limit_headings, limits_note
from engine.arrays import Floats
from engine.models.fitted import FittedModel
from engine.models.goodness import Goodness, Split, classification, fitted_values, splits
from engine.models.predictions import why_no_predictions
from engine.results.blocks import Axis, Block, Format, Panel, Plot, Series, Table, Text, make_series, make_table
from engine.results.formats import counted, format_cell
from engine.stats.discrimination import hosmer_lemeshow, quantile_groups
from engine.stats.dispersion import pearson_chi_square
from engine.stats.intervals import wilson
from engine.stats.residuals import has_categories

ROC_POINTS = 400

Figures = dict[str, tuple[float, Format]]


def figure_table(title: str, figures: Figures, note: str = "", guide: str = "") -> Table:
    """One row, with a column for each figure."""
    headings = {name: kind for name, (_, kind) in figures.items()}
    return make_table(title, headings, [[value for value, _ in figures.values()]], note=note, guide=guide)


def fit_table(goodness: Goodness) -> Table:
    fit = goodness.fit
    figures: Figures = {
        "N": (fit.n_obs, "integer"),
        "Parameters": (fit.n_params, "integer"),
        "Log-likelihood": (fit.log_likelihood, "statistic"),
        "AIC": (fit.aic, "statistic"),
        "BIC": (fit.bic, "statistic"),
    }
    guide = (
        "The log-likelihood, AIC and BIC compare models of the same rows. A higher log-likelihood fits better; AIC and "
        "BIC charge for each parameter, and lower is better."
    )
    if fit.family.name == "negative_binomial":
        figures["θ"] = (float(np.exp(fit.estimate.extra[0])), "ratio")
        guide += " The smaller θ is, the more the counts vary beyond a Poisson model's."
    if not fit.is_mixed and not why_no_predictions(fit):
        if fit.family.name == "gaussian":
            figures |= {"Residual SD": (fit.sigma, "number"), "R²": (goodness.explained, "proportion")}
        elif fit.family.link_name == "log":
            figures["Deviance"] = (goodness.deviance, "statistic")
        else:
            figures["Nagelkerke R²"] = (goodness.r_squared["Nagelkerke R²"], "proportion")
            guide += " R² runs from 0, for no better than guessing, to 1."
        if fit.family.name == "binomial":
            figures["c"] = (splits(fit)[0].ranking.concordance().c, "proportion")
            guide += " c is how often an event was given a higher probability than a non-event; 0.5 is chance."
    return figure_table("Fit", figures, guide=guide)


def fit_measures(goodness: Goodness) -> list[Block]:
    fit = goodness.fit
    if fit.is_mixed:
        return [Text("Deviance and pseudo-R² are for models without random effects.", "note")]
    deviances: Figures = {
        "Null deviance": (goodness.null_deviance, "statistic"),
        "Deviance": (goodness.deviance, "statistic"),
        "Residual df": (fit.df_residual, "integer"),
    }
    if fit.family.name != "gaussian":
        pearson = pearson_chi_square(fit.family, fit.linear_predictor, fit.estimate.extra)
        deviances["Pearson X²"] = (pearson, "statistic")
    shares = dict(goodness.r_squared)
    if fit.family.name == "binomial":
        shares["Tjur R²"] = splits(fit)[0].tjur
        deviances["Trials"] = (fit.family.sizes.sum(), "integer")
    elif fit.family.link_name == "log":
        shares["Deviance explained"] = goodness.explained
    return [
        figure_table(
            "Deviance",
            deviances,
            guide="The deviance is how far the model falls short of fitting every observation exactly; in a linear "
            "model it is the residual sum of squares. The null deviance is that of a model without predictors.",
        ),
        figure_table(
            "R²",
            {name: (value, "proportion") for name, value in shares.items()},
            guide="Each measures the gain over a model without predictors, from 0 for none. Outside linear models they "
            "are not shares of variance and do not agree with one another, so say which one you report.",
        ),
    ]


def _needs_categories(what: str) -> list[Block]:
    return [Text(f"{what} for outcomes that are categories, and not for counts or measurements.", "note")]


def concordance_blocks(fit: FittedModel) -> list[Block]:
    found = splits(fit)
    if not found:
        return _needs_categories("Concordance and the ROC curve are")
    named = {split.name: split for split in found}
    if fit.is_mixed:
        kinds = {"Own groups": found, "New groups": splits(fit, own_groups=False)}
        named = {
            kind if len(found) == 1 else f"{split.name}, {kind.lower()}": split
            for kind, own in kinds.items()
            for split in own
        }
    each = {name: split.ranking.concordance() for name, split in named.items()}
    label = "Predicting" if fit.is_mixed else "Event"
    note = limits_note("DeLong", "c")
    if fit.is_mixed:
        note = "Own groups uses each group's estimated effects, which flatters the model; new groups uses none."
    limits = {} if fit.is_mixed else limit_headings("proportion")
    return [
        make_table(
            "Concordance",
            {
                label: "text",
                "c": "proportion",
                **limits,
                "Somers' D": "proportion",
                "Gamma": "proportion",
                "Tau-a": "proportion",
            },
            ((name, c.c, *c.c_interval[: len(limits)], c.somers_d, c.gamma, c.tau_a) for name, c in each.items()),
            note=note,
            guide="c is the share of concordant pairs, with ties as half, and is the area under the ROC curve: 0.5 is "
            "chance and 1 is perfect. The others are concordant less discordant pairs, as a share of all such pairs "
            "(D), of the untied ones (gamma), or of all pairs of observations (tau-a).",
        ),
        make_table(
            "Pairs",
            {label: "text", "Pairs": "integer", "Concordant": "integer", "Discordant": "integer", "Tied": "integer"},
            ((name, c.pairs, c.concordant, c.discordant, c.tied) for name, c in each.items()),
            guide="Every event is paired with every non-event. A pair is concordant if the model gave the event the "
            "higher probability, discordant if the lower, and tied if the same.",
        ),
        Plot(
            "ROC curve",
            Axis("1 − specificity", limits=(0, 1)),
            Axis("Sensitivity", limits=(0, 1)),
            (Panel((_diagonal(0, 1), *(_roc(s, n * (len(named) > 1), i) for i, (n, s) in enumerate(named.items())))),),
            caption=f"Area under the curve: {format_cell(next(iter(each.values())).c, 'proportion')}."
            if len(each) == 1
            else "The dashed line is chance.",
        ),
    ]


def _diagonal(low: float, high: float) -> Series:
    return make_series("dashes", [low, high], [low, high], colour=None)


def _roc(split: Split, name: str, colour: int) -> Series:
    false, true = split.ranking.roc()
    cutoffs = np.append(1, split.p[split.ranking.rows][::-1])
    shown = np.unique(np.minimum(np.searchsorted(false + true, np.linspace(0, 2, ROC_POINTS)), len(true) - 1))
    tips = [f"From {cutoffs[i]:.3f} up: sensitivity {true[i]:.3f}, specificity {1 - false[i]:.3f}" for i in shown]
    return make_series("line", false[shown], true[shown], texts=tips, name=name, colour=colour)


def classification_blocks(fit: FittedModel, cutoff: float) -> list[Block]:
    if fit.family.name != "binomial" and not has_categories(fit.family):
        return _needs_categories("The classification table is")
    counts, levels = classification(fit, cutoff), fit.model.outcome.levels or ("failure", "success")
    totals, right = counts.sum(axis=1), counts.diagonal()
    rows = [[level, *row, hits / total] for level, row, hits, total in zip(levels, counts, right, totals, strict=True)]
    rule = "The likeliest category is predicted."
    if fit.family.name == "binomial":
        rule = (
            f'"{levels[1]}" is predicted from a probability of {cutoff:g} up. Sensitivity '
            f"{format_cell(rows[1][-1], 'percent')}, specificity {format_cell(rows[0][-1], 'percent')}."
        )
    guess = format_cell(totals.max() / totals.sum(), "percent")
    predicted: dict[str, Format] = {f"Predicted {level}": "integer" for level in levels}
    return [
        make_table(
            "Classification",
            {"Observed": "text", **predicted, "Correct": "percent"},
            [*rows, ["All", *counts.sum(axis=0), right.sum() / totals.sum()]],
            note=f"{rule} Always guessing the commonest outcome gets {guess} right."
            + " Predictions use each group's estimated effects." * fit.is_mixed,
            guide="These are the observations that the model was fitted to, so it will do less well on new ones.",
        )
    ]


def calibration_blocks(fit: FittedModel) -> list[Block]:
    family, found = fit.family, splits(fit, own_groups=False)
    series = [
        _calibration(split.p, split.events, family.sizes, split.name * (len(found) > 1), index, not fit.is_mixed)
        for index, split in enumerate(found)
    ] or [_calibration(fitted_values(fit, own_groups=False)[0], family.y * family.counts, family.counts, "", 0, False)]
    values = [value for one in series for value in (*one.x, *one.y)]
    what = scale_of(fit).response.lower()
    plot = Plot(
        "Calibration",
        Axis(f"Fitted {what}"),
        Axis("Observed proportion" if found else "Observed mean"),
        (Panel((_diagonal(min(values), max(values)), *series)),),
        caption="Tenths of the data, by fitted value" + ", averaged over groups" * fit.is_mixed + ".",
    )
    if family.name != "binomial" or fit.is_mixed:
        return [Text("The Hosmer-Lemeshow test is for binomial models without random effects.", "note"), plot]
    return [_hosmer_lemeshow(found[0]), plot]


def _calibration(fitted: Floats, totals: Floats, sizes: Floats, name: str, colour: int, bars: bool) -> Series:
    group = quantile_groups(fitted, sizes, 10)
    n = np.bincount(group, sizes)
    x, y = np.bincount(group, fitted * sizes) / n, np.bincount(group, totals) / n
    tips = [
        f"Fitted {format_cell(a)}, observed {format_cell(b)} in {counted(size, 'observation')}"
        for a, b, size in zip(x, y, n, strict=True)
    ]
    limits = dict(zip(("lower", "upper"), wilson(np.bincount(group, totals), n), strict=True)) if bars else {}
    return make_series("points", x, y, texts=tips, name=name, colour=colour, **limits)


def _hosmer_lemeshow(split: Split) -> Table:
    found = hosmer_lemeshow(split.p, split.events, split.others)
    test = found.test
    return make_table(
        "Hosmer-Lemeshow test",
        {
            "Group": "text",
            "N": "integer",
            "Observed events": "integer",
            "Expected events": "statistic",
            "χ²": "statistic",
            "df": "integer",
            "p": "p",
        },
        [
            *(
                [str(index), *row, None, None, None]
                for index, row in enumerate(zip(found.sizes, found.observed, found.expected, strict=True), 1)
            ),
            [
                *("All", found.sizes.sum(), found.observed.sum(), found.expected.sum()),
                *((test.statistic, test.df, test.p) if test.df else (None,) * 3),
            ],
        ],
        note="" if test.df else "The test needs at least three groups of fitted probabilities.",
        guide="The observations are cut into tenths by fitted probability. A small p says that observed and expected "
        "events differ by more than chance. A large one does not show that the model is right, and with very many "
        "observations a trivial difference gives a small p, so look at the calibration plot too.",
    )

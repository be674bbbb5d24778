"""A model's rows, outcome, codings and formula in R."""

from collections.abc import Iterable

from engine.analyses.r_code.syntax import comment, complete_rows, expanded, number, string, vector
from engine.design.codings import SCHEMES_WITH_REFERENCE, reference_level
from engine.design.frame import Factor
from engine.design.matrices import FactorEncoder
from engine.design.terms import Formula, RandomTerm, Term, Variable
from engine.design.transforms import spline_knots
from engine.models.fitted import FittedModel
from engine.models.groupings import Grouping

HELPERS = {
    "center": "center <- function(x) x - mean(x)",
    "rcs": """rcs <- function(x, knots) {  # a restricted cubic spline, in the basis of rms::rcs
  k <- length(knots)
  cube <- function(knot) pmax(x - knot, 0)^3
  cbind(x, sapply(knots[1:(k - 2)], function(knot) {
    tail <- cube(knots[k]) * (knots[k - 1] - knot) - cube(knots[k - 1]) * (knots[k] - knot)
    (cube(knot) + tail / (knots[k] - knots[k - 1])) / (knots[k] - knots[1])^2
  }))
}""",
}


class Setup:
    """`lines` prepare `d`. `formula` then spells the model, or one with other fixed terms."""

    def __init__(self, fit: FittedModel) -> None:
        self.fit, self.model, self.spec = fit, fit.model, fit.model.spec
        self.family = fit.family.name
        formula, counts = self.spec.formula, self.spec.counts
        self._variables = [*self.model.encoders, *formula.offsets]
        self.lines = complete_rows(self.model.frame.columns, counts)
        learnt = any(variable.transform in ("center", "scale", "poly") for variable in self._variables)
        # Only in these models does R take weights as frequencies.
        takes_counts = self.family not in ("gaussian", "conditional") and not (fit.is_robust or fit.is_mixed or learnt)
        self.weights = self.spec.weights or (counts if takes_counts else "")
        self.lines += [expanded(counts)] if counts and not takes_counts else []
        self.lines += [f"d <- droplevels(d[d${self.spec.weights} > 0, ])"] if self.spec.weights else []
        self._outcome = self._prepare_outcome()
        self.lines += [text for name, text in HELPERS.items() if any(v.transform == name for v in self._variables)]
        self.spelled = {variable: self._prepare(variable) for variable in self._variables}
        self._random = [term for grouping in self.model.groupings for term in self._random_terms(grouping)]

    def _prepare_outcome(self) -> str:
        formula, levels = self.spec.formula, self.model.outcome.levels
        name, is_factor = formula.outcome, isinstance(self.model.frame.columns[formula.outcome], Factor)
        if formula.is_aggregated:
            if formula.trials:
                self.lines.append(f"if (any(d${name} %% 1 != 0) && max(d${name}) <= 1)  # proportions")
                self.lines.append(f"  d${name} <- round(d${name} * d${formula.trials})")
            trials = f"d${formula.trials}" if formula.trials else f"d${name} + d${formula.failures}"
            self.lines += [f"d$.trials <- {trials}", "d <- droplevels(d[d$.trials > 0, ])"]
            if self.family != "conditional":
                return f"cbind({name}, .trials - {name})"
            self.lines += ["trial <- sequence(d$.trials)", expanded(".trials")]
            self.lines.append(f"d$.event <- as.numeric(trial <= d${name})")
            return ".event"
        if self.family in ("binomial", "conditional"):
            event = string(levels[1]) if is_factor else number(float(levels[1]))
            self.lines.append(f"d${name} <- as.numeric(d${name} == {event})  # 1 is the event")
        elif levels:
            values: list[str | float] = [level if is_factor else float(level) for level in levels]
            ordered = ", ordered = TRUE" * (self.family == "ordinal")
            self.lines.append(f"d${name} <- factor(d${name}, levels = {vector(values)}{ordered})")
        return name

    def _as_factor(self, name: str) -> str:
        """The column itself, unless the model also uses it as a number."""
        if isinstance(self.model.frame.columns[name], Factor):
            return name
        is_number = any(v.column == name and v.transform != "factor" for v in self._variables)
        own = f".{name}.factor" if is_number or name in (self.spec.counts, self.spec.weights) else name
        if (line := f"d${own} <- factor(d${name})") not in self.lines:
            self.lines.append(line)
        return own

    def _prepare(self, variable: Variable) -> Variable:
        encoder, frame = self.model.encoders.get(variable), self.model.frame
        if isinstance(encoder, FactorEncoder):
            name = self._as_factor(variable.column)
            if matrix := _contrasts(encoder, name):
                self.lines.append(f"contrasts(d${name}) <- {matrix}")
            return Variable(name)
        if variable.transform == "rcs":
            knots = spline_knots(variable, frame.numbers(variable.column), frame.counts)
            return variable.but(arguments=tuple(knots.tolist()))
        return variable.but(arguments=variable.arguments or (2,)) if variable.transform == "poly" else variable

    def terms(self, terms: Iterable[Term]) -> tuple[Term, ...]:
        return tuple(tuple(self.spelled[variable] for variable in term) for term in terms)

    def right_side(self, terms: Iterable[Term], intercept: bool) -> str:
        return str(Formula("y", self.terms(terms), intercept=intercept)).partition(" ~ ")[2]

    def _random_terms(self, grouping: Grouping) -> Iterable[str]:
        group, start = tuple(map(self._as_factor, grouping.terms[0].group)), 0
        for term, design in zip(grouping.terms, grouping.designs, strict=True):
            kept = grouping.kept[start : start + len(design.names)]
            if kept.all() and (term.correlated or len(kept) == 1):
                yield str(RandomTerm(group, self.terms(term.slopes), term.intercept))
            else:
                self.lines.append(
                    comment("Each effect gets a column of its own, since lme4's || leaves factors whole.")
                )
                self.lines.append(f"z <- model.matrix(~ {self.right_side(term.slopes, term.intercept)}, d)")
                names = {j: f".{'.'.join(group)}.{start + j + 1}" for j in range(len(kept)) if kept[j]}
                self.lines += [f"d${name} <- z[, {j + 1}]" for j, name in names.items()]
                sums = [" + ".join(names.values())] if term.correlated else names.values()
                yield from (f"(0 + {effects} | {':'.join(group)})" for effects in sums)
            start += len(kept)

    def formula(self, fixed: Iterable[Term] | str | None = None) -> str:
        formula = self.spec.formula
        if not isinstance(fixed, str):
            fixed = self.right_side(formula.terms if fixed is None else fixed, formula.intercept)
        rest = [f"offset({self.spelled[variable]})" for variable in formula.offsets]
        rest += [f"strata({formula.strata})"] if formula.strata else []
        rest += self._random if self.family != "multinomial" else []
        return f"{self._outcome} ~ {' + '.join([fixed, *rest])}"


def _contrasts(encoder: FactorEncoder, name: str) -> str:
    """Nothing for R's default."""
    coding, k = encoder.coding, len(encoder.levels)
    base = (
        encoder.levels.index(reference_level(coding, encoder.levels)) + 1
        if coding.scheme in SCHEMES_WITH_REFERENCE
        else 0
    )
    treatment = f"contr.treatment(levels(d${name}), base = {base})"
    known = {
        "treatment": treatment if base > 1 else "",
        "half": f"{treatment} - 1 / {k}",
        "helmert": f"contr.helmert({k})",
        "difference": f"MASS::contr.sdif({k})",
        "polynomial": f"contr.poly({k})",
    } | ({"sum": f"contr.sum({k})"} if base == k else {})
    if coding.scheme in known:
        return known[coding.scheme]
    return f"matrix({vector(encoder.coded.matrix.T.ravel().tolist())}, nrow = {k})"

"""R's ``step``: choosing a model by AIC, one term at a time."""

from __future__ import annotations

import copy
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Vector
from hdda.conditions import quoted
from hdda.formulas.frame import ModelFrame
from hdda.formulas.marginality import addable, droppable, lacking
from hdda.formulas.syntax import Node
from hdda.formulas.terms import Terms
from hdda.formulas.wrapping import wrap_formula
from hdda.inputs.arguments import check_count, check_number, match_arg
from hdda.printing.coefficients import format_anova
from hdda.printing.numbers import format_number
from hdda.r.generics import generic_for
from hdda.r.stats.anova_table import column_kinds, prepend_nan
from hdda.r.stats.drop1_add1 import Criterion, check_upper, scope_terms
from hdda.r.stats.nested_fits import HeadedFrame
from hdda.r.stats.regression_fit import AnyFit, RegressionFit
from hdda.r.stats.single_term_changes import (
    DevianceBounds,
    add_each,
    drop1_pruned,
    drop_each,
    fit_on_same_rows,
    fit_terms,
    frame_for_terms,
    refit,
    without_term,
)
from hdda.r.stats.term_fit import LikelihoodFit


class StepPath(HeadedFrame):
    """The steps that led to a model, as R's ``fit$anova``. Calling it is the fit's ``anova`` method."""

    _metadata: ClassVar[list[str]] = ["_fit"]

    def __call__(self, *others: Any, **options: Any) -> Any:
        return self._fit.anova(*others, **options)


class StepOptions(NamedTuple):
    """The arguments of `step`, unchecked. ``as_mass`` asks for the tables of ``stepAIC``."""

    scope: Any
    scale: float
    direction: str | None
    trace: float
    steps: int
    k: float
    test: str
    as_mass: bool = False


class _StepRecord(NamedTuple):
    change: str
    df_residual: float
    deviance: float
    criterion: float


@dataclass(frozen=True, eq=False)
class _Search:
    """The rules of a search.

    ``source`` has every variable of the scope, on rows that all the models share. It is None if missing
    values could give the models different rows; each model is then fitted from the data. If
    ``by_refit``, so is every candidate; otherwise the candidates are fitted from the model's design.
    """

    start: LikelihoodFit[Any]
    backward: bool
    lower: Terms | None
    upper: Terms | None
    source: ModelFrame | None
    criterion: Criterion
    trace: bool
    by_refit: bool
    headings: Mapping[str, str]
    deviance_bounds: DevianceBounds = field(default_factory=dict)

    def record(self, fit: Any, change: str) -> _StepRecord:
        """Score a model."""
        df, value = fit.extractAIC(self.criterion.scale, self.criterion.k).tolist()
        if self.trace:
            title = "\nStep" if change else "Start"
            print(f"{title}:  AIC={format_number(round(value, 2))}\n{wrap_formula(fit.formula)}\n")
        return _StepRecord(change, self.start.nobs() - df, fit.deviance(), value)

    def choose(self, fit: Any) -> tuple[str, Terms] | None:
        """Find the best change, if any beats the model. A term that is wholly aliased goes first."""
        terms = fit._terms
        drops = droppable(terms, self.lower) if self.backward else []
        labels, tables = ["<none>", *(f"- {terms.labels[j]}" for j in drops)], []
        if drops:
            tables.append(self._deletions(fit, drops))
            if len(aliased := np.flatnonzero(tables[0]["Df"] == 0)):
                return labels[aliased[-1]], without_term(terms, drops[aliased[-1] - 1])
        additions = []
        if self.upper is not None and (adds := addable(terms, self.upper)):
            labels += [f"+ {self.upper.labels[j]}" for j in adds]
            additions = [self.upper.nodes(j) for j in adds]
            tables.append(self._additions(fit, additions))
        best = self._best_row(labels, tables) if tables else 0
        if not best:
            return None
        if best <= len(drops):
            return labels[best], without_term(terms, drops[best - 1])
        return labels[best], terms.revised(add=[additions[best - len(drops) - 1]])

    def _deletions(self, fit: Any, drops: list[int]) -> dict[str, Vector]:
        criterion = self.criterion
        if self.by_refit:
            return criterion.refitted_columns(fit, [without_term(fit._terms, j) for j in drops], adding=False)
        if self.trace or not fit.family._core.is_convex or np.isnan(fit._linear.coefficients).any():
            models = drop_each(fit, drops, rao=criterion.test == "Rao", warm=True)
        else:
            models = drop1_pruned(fit, drops, self.deviance_bounds, criterion.k * (criterion.scale or 1))
        return criterion.columns(fit, models, adding=False)

    def _additions(self, fit: Any, additions: list[tuple[Node, ...]]) -> dict[str, Vector]:
        if self.by_refit:
            larger = [fit._terms.revised(add=[term]) for term in additions]
            return self.criterion.refitted_columns(fit, larger, adding=True)
        rao = self.criterion.test == "Rao"
        models = add_each(fit, additions, self.source, rao=rao, warm=not rao)
        return self.criterion.columns(fit, models, adding=True)

    def _best_row(self, labels: list[str], tables: list[dict[str, Vector]]) -> int:
        columns = tables[0]
        if len(tables) > 1:
            columns = {
                name: np.concatenate([column, tables[1][name][1:]]) for name, column in columns.items()
            }
        rows = np.flatnonzero(columns["Df"] != 0)
        rows = rows[np.argsort(columns["Cp" if "Cp" in columns else "AIC"][rows], kind="stable")]
        if self.trace:
            values = np.column_stack(list(columns.values()))[rows]
            names = [self.headings.get(name, name) for name in columns]
            print(format_anova(values, [labels[row] for row in rows], names, column_kinds(names)))
        return int(rows[0])

    def move(self, fit: Any, terms: Terms) -> Any:
        """Fit the next model."""
        if self.source is not None:
            frame = self.source.with_terms(terms)
            return fit._with_estimate(frame, refit(fit, frame.design(), self.criterion.test != "Rao"))
        return fit_on_same_rows(self.start, terms)


def _read_scope(fit: LikelihoodFit[Any], scope: Any) -> tuple[Terms | None, Terms | None]:
    bounds = scope if isinstance(scope, Mapping) else {"upper": scope}
    if unknown := set(bounds) - {"lower", "upper"}:
        raise ValueError(f"scope takes 'lower' and 'upper', not {quoted(unknown)}")
    lower, upper = (
        None if bounds.get(end) is None else scope_terms(fit, bounds[end]) for end in ("lower", "upper")
    )
    terms = fit._terms
    if lower is not None and (absent := lacking(terms, lower)):
        raise ValueError(f"lower scope has term {quoted(absent)} not included in model")
    if upper is not None:
        check_upper(terms, upper)
    return lower, upper


def _shared_frame(fit: AnyFit, upper: Terms | None) -> ModelFrame | None:
    """Evaluate every variable of the scope, unless some model could have more or fewer rows than the fit."""
    frame, terms = fit._kept.frame, fit._terms
    if len(frame.omitted) and frame_for_terms(fit, terms.revised(keep=())).n_rows != frame.n_rows:
        return None
    wanted = [] if upper is None else [upper.variables[i] for i in upper.predictors]
    if any(node.text not in frame.variables for node in wanted):
        frame = frame_for_terms(fit, terms.revised(keep=(), add=[(node,) for node in wanted]))
    return frame if frame.n_rows == fit._linear.n_rows else None


def _path(records: list[_StepRecord], name: str, fit: Any) -> StepPath:
    changes, df, deviances, criteria = zip(*records, strict=True)
    columns = {
        "Step": changes,
        "Df": prepend_nan(np.diff(df)),
        "Deviance": prepend_nan(np.abs(np.diff(deviances))),
        "Resid. Df": np.array(df),
        "Resid. Dev": np.array(deviances),
        name: np.array(criteria),
    }
    path = StepPath(columns, copy=False)
    path._fit = fit
    return path


def _search(fit: LikelihoodFit[Any], options: StepOptions) -> _Search:
    scope, trace = options.scope, options.trace
    direction = options.direction or ("backward" if scope is None else "both")
    direction = match_arg(direction, ("both", "backward", "forward"), "direction")
    lower, upper = (None, fit._terms) if scope is None else _read_scope(fit, scope)
    upper = None if direction == "backward" else upper
    criterion = Criterion.read(fit, options.scale, options.k, options.test)
    source, by_refit, headings = None, True, {"Pr(>Chi)": "Pr(Chi)", "Pr(>F)": "Pr(F)"}
    if isinstance(fit, RegressionFit):
        if fit._is_glm and not criterion.scale and math.isnan(fit._dispersion):
            raise ValueError("a saturated model has no estimate of the dispersion, so 'step' cannot proceed")
        source = None if fit._has_own_parameter else _shared_frame(fit, upper)
        by_refit = fit._has_own_parameter and options.as_mass
        headings |= {} if fit._is_glm else {"F value": "F Value"}
    return _Search(
        start=fit,
        backward=direction != "forward",
        lower=lower,
        upper=upper,
        source=source,
        criterion=criterion,
        trace=trace if isinstance(trace, bool) else check_number(trace, "trace") > 0,
        by_refit=by_refit,
        headings=headings if options.as_mass else {},
    )


@single_blas_thread()
def stepwise(fit: LikelihoodFit[Any], options: StepOptions) -> tuple[Any, StepPath]:
    """Search from a fit. Gives the last model, and the steps that led to it."""
    search = _search(fit, options)
    current, records = fit, [search.record(fit, "")]
    if not records[0].criterion > -math.inf:
        fault = "not defined" if math.isnan(records[0].criterion) else "-infinity"
        raise ValueError(f"AIC is {fault} for this model, so 'step' cannot proceed")
    for _ in range(check_count(options.steps, "steps", 0)):
        if (choice := search.choose(current)) is None:
            break
        following = search.move(current, choice[1])
        record = search.record(following, choice[0])
        if record.criterion >= records[-1].criterion + 1e-7:
            break
        if not set(following._encoding.column_names) <= set(current._encoding.column_names):
            search.deviance_bounds.clear()
        current = following
        records.append(record)
    final = current if current is fit or search.source is None else fit_terms(fit, current._terms)
    final = copy.copy(final)
    vars(final).pop("anova", None)
    uses_cp = search.criterion.scale and isinstance(fit, RegressionFit) and not fit._is_glm
    return final, _path(records, "Cp" if uses_cp else "AIC", final)


def with_path(fit: Any, path: StepPath) -> Any:
    """A copy of a fit, whose ``anova`` field is the path."""
    result = copy.copy(fit)
    vars(result)["anova"] = path
    return result


@generic_for(LikelihoodFit)
def step(
    object: LikelihoodFit[Any],
    scope: Any = None,
    scale: float = 0,
    direction: str | None = None,
    trace: float = 0,
    *,
    steps: int = 1000,
    k: float = 2,
    test: str = "none",
) -> Any:
    """Drop or add the term that lowers the AIC most, until none lowers it.

    Parameters
    ----------
    object : a fit from lm, glm, glm_nb, polr or multinom
        The first model.
    scope : str or dict, optional
        The largest model, or ``{"lower": ..., "upper": ...}``. Each is a formula, whose dot is the
        fit's right side, or a fit.
    scale : float
        For ``lm``, a known variance, which turns the AIC into Mallows's Cp.
    direction : {"both", "backward", "forward"}, optional
        By default both ways if there is a scope, and backward if not.
    trace : int or bool
        If positive, print each step as R does.
    steps : int
        The most steps to take.
    k : float
        The penalty for each coefficient: 2 for the AIC, ``log(n)`` for the BIC.
    test : str
        A test to show in the trace, as in `drop1`.

    Returns
    -------
    a fit of the same kind
        The last model, with the steps in its ``anova`` field.

    Examples
    --------
    >>> from hdda import lm
    >>> data = {"y": [1, 2, 4, 4, 5, 7], "x": [1, 2, 3, 4, 5, 6], "z": [0, 1, 1, 0, 1, 0]}
    >>> best = step(lm("y ~ x + z", data))
    >>> best.formula, best.anova["Step"].tolist()
    ('y ~ x', ['', '- z'])
    """
    return with_path(*stepwise(object, StepOptions(scope, scale, direction, trace, steps, k, test)))

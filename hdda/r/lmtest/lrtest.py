"""lmtest's ``lrtest``."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hdda.conditions import quoted, warn
from hdda.formulas.frame import ModelFrame
from hdda.formulas.terms import Terms, expand_formula, update_formula
from hdda.formulas.wrapping import wrap_formula
from hdda.frames.columns import Factor
from hdda.frames.rows import RowPositions
from hdda.model import NOT_KEPT, Call
from hdda.r.car.submodels import Submodels
from hdda.r.stats.anova_table import AnovaTable, anova_table, chi_square_tail, prepend_nan
from hdda.r.stats.coefficient_sets import TermColumns
from hdda.r.stats.intervals import choose
from hdda.r.stats.likelihood import LogLik
from hdda.r.stats.single_term_changes import fit_terms
from hdda.r.stats.term_fit import LikelihoodFit


@dataclass(frozen=True, eq=False)
class _ArrayModel:
    """A fit from ``(x, y)``, less some features. It has no formula to revise."""

    submodels: Submodels
    dropped: frozenset[int] = frozenset()

    @property
    def formula(self) -> str:
        labels = self.submodels.terms.labels
        return f"y ~ {' + '.join(label for j, label in enumerate(labels) if j not in self.dropped) or 1}"

    def logLik(self) -> LogLik:
        found = self.submodels.without(self.dropped)
        return LogLik(-found.deviance / 2, found.size, self.submodels.fit.logLik().nobs)


def lrtest(object: Any, *others: Any, name: Callable[[Any], str] | None = None) -> AnovaTable:
    """Compare nested models by their likelihood ratio, each with the one before it.

    Parameters
    ----------
    object : a fit from lm, glm, glm_nb, multinom or polr
    *others : fit, str or list of str
        Each is a fit; a formula that revises the model before it, such as ``". ~ . - x"``; or the labels of
        terms to drop from that model. With none, the fit is compared with its intercept and offset alone.
        A later model that has more rows, because it needs fewer variables, is refitted on the first one's.
    name : callable, optional
        Gives a fit's line in the heading, in place of its formula.

    Returns
    -------
    AnovaTable

    Examples
    --------
    >>> from hdda import lm
    >>> fit = lm("y ~ x + z", {"y": [1, 3, 2, 6, 4], "x": [1, 2, 3, 4, 5], "z": [0, 1, 0, 1, 0]})
    >>> lrtest(fit, "z")["Chisq"].round(2).tolist()
    [nan, 9.19]
    """
    if not isinstance(object, LikelihoodFit):
        raise TypeError(
            f"lrtest() takes fits from lm, glm, glm_nb, multinom or polr, not {type(object).__name__}"
        )
    models = [_as_model(object)]
    for other in others or [None]:
        is_fit = isinstance(other, LikelihoodFit)
        models.append(_as_model(_on_rows_of(object, other)) if is_fit else _revised(models[-1], other))
    values = [model.logLik() for model in models]
    sizes = np.array([value.df for value in values], dtype=float)
    df, statistics = prepend_nan(np.diff(sizes)), prepend_nan(2 * np.abs(np.diff(values)))
    # Models of one size are nested only if they are the same model.
    same = (df == 0) & (statistics <= 1e-9 * np.abs(values))
    p_values = np.where(same, 1.0, chi_square_tail(statistics, np.abs(df)))
    columns = {
        "#Df": sizes,
        "LogLik": np.array(values),
        "Df": df,
        "Chisq": statistics,
        "Pr(>Chisq)": p_values,
    }
    width = len(str(len(models)))
    lines = [f"Model {k:{width}}: {_title(model, name)}" for k, model in enumerate(models, 1)]
    return anova_table(columns, range(1, len(models) + 1), ["Likelihood ratio test\n", "\n".join(lines)])


def _title(model: Any, name: Callable[[Any], str] | None) -> str:
    if isinstance(model, _ArrayModel):
        return model.formula if name is None or model.dropped else name(model.submodels.fit)
    return wrap_formula(model.formula) if name is None else name(model)


def _as_model(fit: LikelihoodFit[Any]) -> Any:
    """The fit, in a form that can lose terms."""
    if fit._blueprint.encoding is None:
        return _ArrayModel(Submodels(fit, TermColumns.of(fit._blueprint)))
    call = fit._call
    if not isinstance(call, Call) or not any(value is NOT_KEPT for value in call.arguments.values()):
        return fit
    # glm_nb fits arrays through a formula and a table of its own.
    own = {"formula": fit.formula, "data": fit._frame.table, "weights": fit._frame.weights, "subset": None}
    return replace(fit, _call=Call(call.function, call.arguments | own))


def _revised(model: Any, change: Any) -> Any:
    """The model that a formula or some labels describe; for None, the null model."""
    is_formula = isinstance(change, str) and "~" in change
    if isinstance(model, _ArrayModel):
        if is_formula:
            raise TypeError("a fit from x and y has no formula to revise: name the features to drop")
        dropped = choose(model.submodels.terms.labels, change, "lrtest()").tolist()
        return replace(model, dropped=model.dropped.union(dropped))
    terms: Terms = model._terms
    if is_formula:
        terms = expand_formula(update_formula(model.formula, change))
    elif change is None:
        terms = replace(terms.revised(keep=[]), intercept=True)
    else:
        dropped = choose(terms.labels, change, "lrtest()").tolist()
        terms = terms.revised(keep=[j for j in range(len(terms.labels)) if j not in dropped])
    return _on_rows_of(model, fit_terms(model, terms))


def _on_rows_of(first: Any, other: Any) -> Any:
    """The other fit, refitted if it only adds rows that the first one lacks for a missing value."""
    own, theirs = (getattr(fit._training, "frame", None) for fit in (first, other))
    if own is not None and theirs is not None:
        if own.response_name != theirs.response_name:
            warn(f"the models' responses differ: {quoted([own.response_name, theirs.response_name])}")
        if own.data.index.equals(theirs.data.index) and not np.array_equal(own.omitted, theirs.omitted):
            rows, available = (np.arange(len(own.data))[frame.kept] for frame in (own, theirs))
            if not np.isin(rows, available).all():
                raise ValueError("models were not all fitted to the same rows: remove missing values first")
            other = other.update(data=theirs.table, subset=RowPositions(rows, len(own.data)))
    if other.nobs() != first.nobs():
        raise ValueError("models were not all fitted to the same size of dataset")
    if own is not None and theirs is not None and not _may_share_rows(own, other._training.frame):
        raise ValueError("models were not all fitted to the same rows: their responses differ")
    return other


def _may_share_rows(first: ModelFrame, second: ModelFrame) -> bool:
    """Whether two responses of one name and length hold the same values, in any order."""
    if first.response_name != second.response_name or first.n_rows != second.n_rows:
        return True
    values = [frame.response for frame in (first, second)]
    if isinstance(values[0], Factor) and isinstance(values[1], Factor):
        return sorted(values[0].drop_unused().counts) == sorted(values[1].drop_unused().counts)
    arrays = [np.sort(each, axis=0) for each in values if isinstance(each, np.ndarray)]
    return len(arrays) < 2 or np.array_equal(arrays[0], arrays[1])

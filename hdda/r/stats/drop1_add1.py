"""R's ``drop1`` and ``add1`` for any fit that has a likelihood."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from hdda._typing import Vector
from hdda.conditions import quoted, warn
from hdda.formulas.marginality import addable, droppable, lacking
from hdda.formulas.terms import Terms, expand_formula, update_formula
from hdda.formulas.wrapping import wrap_formula
from hdda.inputs.arguments import check_number, match_arg
from hdda.printing.numbers import format_number
from hdda.r.generics import generic_for
from hdda.r.stats.anova_table import AnovaTable, anova_table, chi_square_tail, f_tail, prepend_nan
from hdda.r.stats.regression_fit import AnyFit, RegressionFit
from hdda.r.stats.single_term_changes import TermChanges, add_each, drop_each, fit_on_same_rows, without_term
from hdda.r.stats.term_fit import FormulaFit, LikelihoodFit
from hdda.regression.submodels import sequential_sums_of_squares


@dataclass(frozen=True)
class Criterion:
    """How models are compared: a known variance or 0, the penalty per coefficient, and a test."""

    scale: float
    k: float
    test: str

    @classmethod
    def read(cls, fit: LikelihoodFit[Any], scale: Any, k: Any, test: Any) -> Criterion:
        """Check the arguments."""
        if not isinstance(fit, RegressionFit):
            test = match_arg("none" if test is None else test, ("none", "Chisq", "LRT"), "test")
            return cls(check_number(scale, "scale", 0), check_number(k, "k"), test)
        tests = ("none", "Rao", "LRT", "Chisq", "F") if fit._is_glm else ("none", "Chisq", "F")
        test = match_arg("none" if test is None else test, tests, "test")
        if test == "F" and not fit.family._estimates_dispersion:
            warn(f"F test assumes 'quasi{fit.family.family}' family")
        if not fit._is_glm and fit.deviance() < 1e-10 * sequential_sums_of_squares(fit._kept.estimate).sum():
            warn("attempting model selection on an essentially perfect fit is nonsense")
        return cls(check_number(scale, "scale", 0), check_number(k, "k"), test)

    def columns(self, fit: AnyFit, models: TermChanges, adding: bool) -> dict[str, Vector]:
        """Compute the columns of the table; the first row is the fit's own."""
        sign = 1 if adding else -1
        df = sign * (models.ranks - models.ranks[0]) + 0.0
        change = sign * (models.deviances[0] - models.deviances)
        df[0] = change[0] = np.nan
        dispersion = self.scale or fit._dispersion
        with np.errstate(all="ignore"):
            lack_of_fit = self._minus_two_log_likelihood(fit, models, dispersion)
            criterion = lack_of_fit + self.k * models.ranks
            if fit._is_glm:
                criterion += fit.extractAIC(k=self.k)[1] - criterion[0]
                columns = {"Df": df, "Deviance": models.deviances}
                columns |= {} if np.isnan(criterion).all() else {"AIC": criterion}
            else:
                columns = {"Df": df, "Sum of Sq": change, "RSS": models.deviances}
                columns["Cp" if self.scale else "AIC"] = criterion
            if self.test == "F":
                df_residual = fit.df_residual - (df if adding else 0)
                variance = (models.deviances if adding else models.deviances[0]) / df_residual
                ratio = np.maximum(change, 0) / np.where(df > 0, df, np.nan) / variance
                return columns | {"F value": ratio, "Pr(>F)": f_tail(ratio, df, df_residual)}
            if self.test == "none":
                return columns
            gain = models.scores / dispersion if self.test == "Rao" else sign * (lack_of_fit[0] - lack_of_fit)
        statistic = np.where(np.isnan(df), np.nan, np.maximum(gain, 0))
        if fit._is_glm:
            names = ("Rao score", "scaled Rao sc.") if self.test == "Rao" else ("LRT", "scaled dev.")
            columns[names[dispersion != 1]] = statistic
        return columns | {"Pr(>Chi)": chi_square_tail(statistic, df)}

    def refitted_columns(
        self, fit: LikelihoodFit[Any], others: Sequence[Terms], adding: bool
    ) -> dict[str, Vector]:
        """The columns of the table, from a whole new fit of each of the other models."""
        models = chain([fit], (fit_on_same_rows(fit, terms) for terms in others))
        ranks, criteria = np.transpose([model.extractAIC(self.scale, self.k) for model in models])
        sign = 1 if adding else -1
        df = prepend_nan(sign * (ranks[1:] - ranks[0]) + 0.0)
        if self.test == "none":
            return {"Df": df, "AIC": criteria}
        deviances = criteria - self.k * ranks
        statistic = prepend_nan(np.maximum(sign * (deviances[0] - deviances[1:]), 0))
        return {"Df": df, "AIC": criteria, "LRT": statistic, "Pr(>Chi)": chi_square_tail(statistic, df)}

    def _minus_two_log_likelihood(self, fit: AnyFit, models: TermChanges, dispersion: float) -> Vector:
        """Minus twice each log-likelihood, up to a constant."""
        n = models.n_rows
        if fit.family.family != "gaussian":
            return models.deviances / dispersion
        return models.deviances / self.scale - n if self.scale else n * np.log(models.deviances / n)


def scope_terms(fit: FormulaFit[Any], scope: Any) -> Terms:
    """Read a scope: a formula, whose dot is the fit's right side; another fit; or labels of terms."""
    if isinstance(scope, FormulaFit):
        scope = scope.formula
    elif not _is_formula(scope):
        labels = [scope] if isinstance(scope, str) else scope
        if not hasattr(labels, "__iter__") or not all(isinstance(label, str) for label in labels):
            raise TypeError("scope must be a formula, a fit or a list of term labels")
        return expand_formula(f"~ {' + '.join(f'({label})' for label in labels) or 1}")
    return expand_formula(update_formula(fit.formula, scope))


def _is_formula(scope: Any) -> bool:
    return isinstance(scope, FormulaFit) or (isinstance(scope, str) and "~" in scope)


def check_upper(model: Terms, upper: Terms) -> None:
    """Refuse an upper scope that does not hold the model."""
    if absent := lacking(upper, model):
        raise ValueError(f"upper scope does not include model term {quoted(absent)}")


def terms_to_add(fit: FormulaFit[Any], scope: Any) -> tuple[Terms, list[int]]:
    """Read the scope of ``add1``, and find the positions in it of the terms to try."""
    if scope is None:
        raise ValueError("no terms in scope")
    terms, upper = fit._terms, scope_terms(fit, scope)
    if _is_formula(scope):
        check_upper(terms, upper)
        chosen = addable(terms, upper)
    else:
        present = set(terms.keys)
        chosen = [j for j, key in enumerate(upper.keys) if key not in present]
    if not chosen:
        raise ValueError("no terms in scope for adding to object")
    return upper, chosen


def _table(
    title: str, fit: LikelihoodFit[Any], labels: list[str], columns: dict[str, Vector], scale: float
) -> AnovaTable:
    heading = [f"Single term {title}", "\nModel:", wrap_formula(fit.formula)]
    if scale:
        heading.append(f"\nscale:  {format_number(scale)} \n")
    undefined = dict.fromkeys(("F value", "Pr(>F)"), columns["Df"] > 0) if "F value" in columns else None
    return anova_table(columns, ["<none>", *labels], heading, undefined)


@generic_for(LikelihoodFit)
def drop1(
    object: LikelihoodFit[Any], scope: Any = None, scale: float = 0, test: str = "none", k: float = 2
) -> AnovaTable:
    """Compare a fit with each model that lacks one of its terms.

    Parameters
    ----------
    object : a fit from lm, glm, glm_nb, polr or multinom
        For `logistf`, see ``help(fit.drop1)`` and ``help(fit.add1)``.
    scope : str or list of str, optional
        The terms to try, as a formula or by label. By default, those that no other term contains.
    scale : float
        A known variance or dispersion; 0 estimates it. For ``lm`` it turns the AIC into Mallows's Cp.
    test : {"none", "F", "Chisq", "LRT", "Rao"}
        The last two are for ``glm``.
    k : float
        The penalty for each coefficient: 2 for the AIC, ``log(n)`` for the BIC.

    Returns
    -------
    AnovaTable

    Examples
    --------
    >>> from hdda import lm
    >>> fit = lm("y ~ x + z", {"y": [1, 3, 2, 6, 4], "x": [1, 2, 3, 4, 5], "z": [0, 1, 0, 1, 0]})
    >>> drop1(fit)["RSS"].round(2).to_dict()
    {'<none>': 1.07, 'x': 9.17, 'z': 6.7}
    """
    fit = object
    criterion, terms = Criterion.read(fit, scale, k, test), fit._terms
    if scope is None:
        chosen = droppable(terms)
    else:
        wanted = scope_terms(fit, scope)
        if absent := lacking(terms, wanted):
            raise ValueError(f"scope is not a subset of term labels: the model has no {quoted(absent)}")
        position = {key: j for j, key in enumerate(terms.keys)}
        chosen = [position[key] for key in wanted.keys]
    if isinstance(fit, RegressionFit):
        columns = criterion.columns(fit, drop_each(fit, chosen, rao=criterion.test == "Rao"), adding=False)
    else:
        columns = criterion.refitted_columns(fit, [without_term(terms, j) for j in chosen], adding=False)
    return _table("deletions", fit, [terms.labels[j] for j in chosen], columns, criterion.scale)


@generic_for(LikelihoodFit)
def add1(
    object: LikelihoodFit[Any], scope: Any = None, scale: float = 0, test: str = "none", *, k: float = 2
) -> AnovaTable:
    """Compare a fit with each model that has one more term.

    Parameters
    ----------
    object : a fit from lm, glm, glm_nb, polr or multinom
        For `logistf`, see ``help(fit.drop1)`` and ``help(fit.add1)``.
    scope : str or list of str
        A formula that holds the model, such as ``"~ . + z"`` or ``"~ .^2"``: its other terms are
        tried if the model has their margins. Or the labels of the terms to try.
    scale, test, k
        As in `drop1`.

    Returns
    -------
    AnovaTable

    Examples
    --------
    >>> from hdda import lm
    >>> fit = lm("y ~ x", {"y": [1, 3, 2, 6, 4], "x": [1, 2, 3, 4, 5], "z": [0, 1, 0, 1, 0]})
    >>> add1(fit, "~ . * z")["RSS"].round(2).to_dict()
    {'<none>': 6.7, 'z': 1.07}
    """
    fit = object
    criterion = Criterion.read(fit, scale, k, test)
    upper, chosen = terms_to_add(fit, scope)
    additions = [upper.nodes(j) for j in chosen]
    if isinstance(fit, RegressionFit):
        columns = criterion.columns(fit, add_each(fit, additions, rao=criterion.test == "Rao"), adding=True)
    else:
        larger = [fit._terms.revised(add=[term]) for term in additions]
        columns = criterion.refitted_columns(fit, larger, adding=True)
    return _table("additions", fit, [upper.labels[j] for j in chosen], columns, criterion.scale)

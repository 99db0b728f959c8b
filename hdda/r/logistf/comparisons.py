"""Penalised likelihood-ratio tests of the terms of a `logistf` fit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hdda._core.threads import single_blas_thread
from hdda._typing import Positions
from hdda.conditions import quoted
from hdda.formulas.marginality import lacking
from hdda.formulas.terms import Terms
from hdda.inputs.arguments import match_arg
from hdda.printing.numbers import format_number
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedMatrix, PrintedFrame
from hdda.r.logistf.printouts import likelihood_ratio
from hdda.r.stats.drop1_add1 import scope_terms, terms_to_add


@dataclass(frozen=True, eq=False, repr=False)
class LogistfAnova(Printable):
    """A comparison of two models, with R's fields. ``PLR1`` and ``PLR2`` test each against the null model."""

    chisq: float
    df: int
    pval: float
    method: str
    model1: str
    model2: str
    PLR1: float
    PLR2: float

    def __str__(self) -> str:
        frame = PrintedFrame({"Formula": [self.model1, self.model2], "ChiSquared": [self.PLR1, self.PLR2]})
        table = "\n".join(f"{line} " for line in str(frame).split("\n"))
        return (
            f"Comparison of logistf models:\n{table}\n\nMethod:  {self.method} \n"
            f"Chi-Squared:  {format_number(self.chisq)}   df= {self.df}   P= {format_number(self.pval)} "
        )


def _columns(fit: Any, keys: Any) -> Positions:
    """The columns of the terms that have these keys."""
    numbers = [j for j, key in enumerate(fit._terms.keys, 1) if key in keys]
    return np.flatnonzero(np.isin(fit._encoding.assign, numbers))


def _own_terms(fit: Any, terms: Terms) -> Terms:
    if absent := lacking(fit._terms, terms):
        raise ValueError(f"the model has no term {quoted(absent)}")
    return terms


def _table(tests: list[tuple[Any, Positions]], labels: Any) -> pd.DataFrame:
    rows = np.reshape([(fit._kept.problem.test(columns), len(columns)) for fit, columns in tests], (-1, 2))
    values = np.column_stack([rows, special.chdtrc(rows[:, 1], rows[:, 0])])
    return NamedMatrix(values, list(labels), ["ChiSq", "df", "P-value"])


@single_blas_thread()
def drop1(fit: Any, scope: Any = None, *, test: str = "PLR") -> pd.DataFrame:
    """Test that the coefficients of each term in ``scope``, by default each of all, are zero."""
    match_arg(test, ("PLR",), "test")
    terms = fit._terms if scope is None else _own_terms(fit, scope_terms(fit, scope))
    return _table([(fit, _columns(fit, [key])) for key in terms.keys], terms.labels)


@single_blas_thread()
def add1(fit: Any, scope: Any = None, data: Any = None, test: str = "PLR") -> pd.DataFrame:
    """Test each term of ``scope`` in the model that has it too, fitted to the fit's data or to ``data``."""
    match_arg(test, ("PLR",), "test")
    upper, chosen = terms_to_add(fit, scope)
    changes = {"pl": False, "init": None, "plconf": None} | ({} if data is None else {"data": data})
    larger = [fit.update(fit._terms.revised(add=[upper.nodes(j)]).written_out(), **changes) for j in chosen]
    tests = [(model, _columns(model, [upper.keys[j]])) for model, j in zip(larger, chosen, strict=True)]
    return _table(tests, (upper.labels[j] for j in chosen))


@single_blas_thread()
def anova(fit: Any, fit2: Any = None, formula: str | None = None, method: str = "nested") -> LogistfAnova:
    """Compare two fits, or test the terms in ``formula``.

    ``"nested"`` holds terms at zero under the larger model's penalty. ``"PLR"`` takes the difference of the
    two fits' own likelihood-ratio statistics.
    """
    method = match_arg(method, ("nested", "PLR"), "method")
    if (fit2 is None) == (formula is None) or (formula is not None and method == "PLR"):
        raise TypeError('anova needs a second logistf fit; or, with method="nested", a formula of terms')
    if formula is not None:
        other, columns = formula, _columns(fit, _own_terms(fit, scope_terms(fit, formula)).keys)
    else:
        if not hasattr(fit2, "firth") or not np.array_equal(fit.y, fit2.y):
            raise ValueError("anova compares logistf fits of the same response and rows")
        fit, fit2 = (fit, fit2) if fit.df >= fit2.df else (fit2, fit)
        if method == "nested" and not set(fit2._names) <= set(fit._names):
            raise ValueError('the models are not nested: use method="PLR"')
        other, columns = fit2.formula, np.flatnonzero(np.isin(fit._names, fit2._names, invert=True))
    whole, df = likelihood_ratio(fit), len(columns) if method == "nested" else fit.df - fit2.df
    gain = fit._kept.problem.test(columns) if method == "nested" else whole - likelihood_ratio(fit2)
    return LogistfAnova(
        chisq=gain,
        df=df,
        pval=float(special.chdtrc(df, max(gain, 0))),
        method=method,
        model1=fit.formula,
        model2=other,
        PLR1=whole,
        PLR2=whole - gain,
    )

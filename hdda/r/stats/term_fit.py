"""What R's regressions share, whatever their likelihood: the fields of a formula, and the criteria."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.conditions import warn
from hdda.formulas.encoding import Encoding
from hdda.formulas.frame import ModelFrame
from hdda.formulas.terms import Terms
from hdda.inputs.arguments import check_number
from hdda.inputs.blueprint import Rows
from hdda.model import Kept, Model
from hdda.printing.printable import Printable
from hdda.r.stats.likelihood import Deviance, LogLik, information_criterion
from hdda.regression.design import Design


@dataclass(frozen=True, repr=False)
class ModelTerms(Printable):
    """R's ``terms`` of a fit. It prints as the formula.

    Attributes
    ----------
    formula : str
        With a dot written out.
    labels : tuple of str
        R's ``term.labels``.
    order : tuple of int
        The number of variables in each term.
    variables : tuple of str
        The response first.
    intercept : bool
    """

    formula: str
    labels: tuple[str, ...]
    order: tuple[int, ...]
    variables: tuple[str, ...]
    intercept: bool

    def __str__(self) -> str:
        return self.formula


def design_of(rows: Rows, intercept: bool, copy: bool = False) -> Design:
    """The design of encoded rows. With ``copy``, later edits to a user's array cannot reach it."""
    if rows.frame is not None:
        return replace(rows.frame.design(), intercept=intercept)
    return Design.from_matrix(np.array(rows.x, order="F") if copy else rows.x, intercept=intercept)


class FormulaFit(Model[Kept]):
    """A fit with R's fields for its formula. Its training part has a ``frame``, which is None for arrays."""

    @property
    def _encoding(self) -> Encoding:
        if self._blueprint.encoding is None:
            raise _NoFormula("this needs a fit that was given a formula")
        return self._blueprint.encoding

    @property
    def _terms(self) -> Terms:
        return self._encoding.terms

    @property
    def _frame(self) -> ModelFrame:
        kept: Any = self._kept
        frame: ModelFrame | None = kept.frame
        if frame is None:
            raise _NoFormula("this needs a fit that was given a formula")
        return frame

    @property
    def formula(self) -> str:
        """The formula, with a dot written out."""
        return self._terms.formula

    @property
    def terms(self) -> ModelTerms:
        """The formula's terms; their ``labels`` are R's ``term.labels``."""
        terms = self._terms
        order = tuple(map(len, terms.members))
        return ModelTerms(terms.formula, terms.labels, order, terms.texts, terms.intercept)

    @property
    def na_action(self) -> pd.Series | None:
        """The positions, from 0, of the rows of the data that were dropped for a missing value."""
        omitted = self._frame.omitted
        return pd.Series(omitted, self._frame.data.index[omitted], copy=True) if len(omitted) else None

    @property
    def xlevels(self) -> Any:
        """The levels of each factor."""
        return self._encoding.xlevels

    @property
    def contrasts(self) -> Any:
        """The contrasts of each factor."""
        return self._encoding.contrasts

    @property
    def model(self) -> pd.DataFrame:
        """The model frame."""
        return self._frame.to_pandas()


class _NoFormula(TypeError, AttributeError):
    """Also an AttributeError, so that ``hasattr`` finds that a fit to arrays lacks a formula's fields."""


class LikelihoodFit(FormulaFit[Kept], ABC):
    """A fit whose terms `drop1`, `add1` and `step` can compare by AIC."""

    @abstractmethod
    def logLik(self) -> LogLik:
        """The log-likelihood."""

    @property
    @abstractmethod
    def deviance(self) -> Deviance:
        """The residual deviance."""

    @abstractmethod
    def nobs(self) -> float:
        """The number of observations."""

    def extractAIC(self, scale: float = 0, k: float = 2) -> Vector:
        """The degrees of freedom, and the AIC that `step` compares. As in R, ``scale`` plays no part."""
        check_number(scale, "scale", 0)
        return np.array([self.logLik().df, self.AIC(k=k)])

    def AIC(self, *others: Any, k: float = 2) -> Any:
        """``-2 logLik + k df``; for several fits, a table."""
        return information_criterion((self, *others), check_number(k, "k"))

    def BIC(self, *others: Any) -> Any:
        """``-2 logLik + log(n) df``; for several fits, a table."""
        return information_criterion((self, *others), None)


def warn_of_separation(response: str) -> None:
    """The warning for a fit whose likelihood has no finite maximum."""
    warn(
        f"{response} has separated classes: some coefficients are infinite, and their size here is arbitrary"
    )

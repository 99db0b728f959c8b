"""The fit that `regsubsets` returns, and its summary."""

import string
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Mask, Matrix, Positions, Vector
from hdda.inputs.arguments import check_count, check_flag, check_number, match_arg
from hdda.inputs.blueprint import Blueprint
from hdda.model import Model
from hdda.printing.layout import format_matrix
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedMatrix, NamedVector, PrintedFrame
from hdda.regression.subsets import LeastSquaresSummary


class Stars(PrintedFrame):
    """A DataFrame that prints as R's matrix of text does."""

    def _layout(self) -> str:
        return format_matrix(self.to_numpy().astype(str), self.index, self.columns, right=False, quote=True)


@dataclass(frozen=True, eq=False, repr=False)
class SubsetsSummary(Printable):
    """The models that `regsubsets` found, by size and then from the best.

    Attributes
    ----------
    which : DataFrame of truth values, models by coefficients, indexed by the models' sizes.
    rsq, rss, adjr2, cp, bic : arrays, with an entry for each model. Position i has ``id=i + 1``.
    outmat : the table that is printed.
    obj : the fit.
    """

    which: pd.DataFrame
    rsq: Vector
    rss: Vector
    adjr2: Vector
    cp: Vector
    bic: Vector
    outmat: pd.DataFrame | None
    obj: "Subsets"

    def __str__(self) -> str:
        return str(self.obj) if self.outmat is None else f"{self.obj}\n{self.outmat}"


@dataclass(frozen=True, eq=False, repr=False)
class Subsets(Model[None]):
    """The result of `regsubsets`.

    Attributes
    ----------
    xnames : the coefficients' names: those forced in, the candidates, and then those forced out.
    force_in, force_out : Series of truth values, by those names.
    nullrss, sserr : the residual sums of squares with no column, and with all.
    nn : the number of rows that have weight.
    """

    _problem: LeastSquaresSummary
    _order: Positions
    _members: Mask
    _rss: Vector
    _forced: tuple[int, int]
    _rank: int
    sserr: float
    nn: int
    nbest: int
    method: str
    intercept: bool

    @property
    def xnames(self) -> list[str]:
        return ["(Intercept)", *self._names] if self.intercept else list(self._names)

    @property
    def nullrss(self) -> float:
        return float(self._problem.lengths[-1] ** 2)

    @property
    def force_in(self) -> pd.Series:
        return NamedVector(np.arange(len(self.xnames)) < self._forced[0] + self.intercept, self.xnames)

    @property
    def force_out(self) -> pd.Series:
        return NamedVector(np.arange(len(self.xnames))[::-1] < self._forced[1], self.xnames)

    def summary(
        self,
        all_best: bool = True,
        matrix: bool = True,
        matrix_logical: bool = False,
        df: float | None = None,
    ) -> SubsetsSummary:
        """The columns and the measures of fit of each model.

        Parameters
        ----------
        all_best : bool
            False keeps only the best model of each size.
        matrix : bool
            Make ``outmat``.
        matrix_logical : bool
            Fill it with truth values in place of stars.
        df : float, optional
            The degrees of freedom of the model with no column, in place of the number of rows less one.
        """
        sizes = self._members.sum(axis=1)
        places = np.arange(len(sizes)) - np.searchsorted(sizes, sizes) + 1
        shown = (places == 1) | check_flag(all_best, "all_best")
        members, sizes, places, rss = self._members[shown], sizes[shown], places[shown], self._rss[shown]
        n = self.nn if df is None else check_number(df, "df", 0, strict=True) + self.intercept
        counts, left = sizes + self.intercept, n - self._rank - self.intercept
        unexplained = rss / self.nullrss
        with np.errstate(divide="ignore", invalid="ignore"):
            adjr2 = 1 - unexplained * (n - self.intercept) / np.where(n > counts, n - counts, np.nan)
            cp = rss / (self.sserr / left if left > 0 else np.nan) - n + 2 * counts
            bic = n * np.log(unexplained) + counts * np.log(n)
        which = np.column_stack([np.ones((len(sizes), int(self.intercept)), bool), members])
        labels = [f"{size}  ( {place} )" for size, place in zip(sizes, places, strict=True)]
        outmat: pd.DataFrame | None = None
        if check_flag(matrix, "matrix") and check_flag(matrix_logical, "matrix_logical"):
            outmat = NamedMatrix(members, labels, self._names)
        elif matrix:
            outmat = Stars(np.where(members, "*", " "), labels, self._names, dtype=object)
        table = NamedMatrix(which, sizes, self.xnames)
        return SubsetsSummary(table, 1 - unexplained, rss, adjr2, cp, bic, outmat, self)

    def coef(self, id: Any, vcov: bool = False) -> Any:
        """The least squares coefficients of some of the models.

        Parameters
        ----------
        id : int or list of int
            Rows of the summary, from 1: with ``nbest=1`` and nothing forced in, the models' sizes.
        vcov : bool
            Put their covariance in ``attrs["vcov"]``, as nested lists.

        Returns
        -------
        Series, or a list of them
        """
        if np.ndim(id):
            return [self.coef(each, vcov) for each in id]
        names, values, covariance = self._estimates(id)
        result = NamedVector(values, names)
        if check_flag(vcov, "vcov"):
            result.attrs["vcov"] = covariance.tolist()
        return result

    def vcov(self, id: Any) -> Any:
        """The covariance of ``coef(id)``, as if that model had not been chosen by looking at the data."""
        if np.ndim(id):
            return [self.vcov(each) for each in id]
        names, _, covariance = self._estimates(id)
        return NamedMatrix(covariance, names, names)

    def predict(self, newdata: Any, id: int) -> pd.Series:
        """Predict new rows by one of the models.

        Parameters
        ----------
        newdata : table or matrix
        id : int
            As in ``coef``.
        """
        columns, rows = self._order[self._members[self._row(id)]], self._blueprint.encode(newdata)
        slopes, means = self._problem.fit(columns)[0][1:], self._problem.means
        return pd.Series((rows.x[:, columns] - means[columns]) @ slopes + means[-1], rows.index)

    def plot(self, labels: Any = None, main: str | None = None, scale: str = "bic", ax: Any = None) -> Any:
        """Draw the columns of each model, with the best model at the top.

        Parameters
        ----------
        labels : list of str, optional
            In place of ``xnames``.
        main : str, optional
        scale : {"bic", "Cp", "adjr2", "r2"}
            The measure that ranks the models.
        ax : Axes, optional
        """
        from hdda.plots.components import plot_subsets

        scale, found = match_arg(scale, ("bic", "Cp", "adjr2", "r2"), "scale"), self.summary(matrix=False)
        values = {"bic": found.bic, "Cp": found.cp, "adjr2": found.adjr2, "r2": found.rsq}[scale]
        names, finite = self.xnames if labels is None else list(labels), np.isfinite(values)
        if len(names) != len(self.xnames):
            raise ValueError(f"labels must name {len(self.xnames)} coefficients, not {len(names)}")
        if not finite.any():
            raise ValueError(f"no model has a finite {scale}: choose another scale")
        merits = values if scale.endswith("r2") else -values
        ax = plot_subsets(found.which.to_numpy()[finite], merits[finite], values[finite], names, ax)
        ax.set(ylabel=scale, title=main or "")
        return ax

    def __str__(self) -> str:
        flags = np.column_stack([self.force_in, self.force_out])[int(self.intercept) :]
        return "\n".join(
            [
                "Subset selection object",
                f"Call: {self.call}",
                f"{len(self._names)} Variables {' (and intercept)' if self.intercept else ''}",
                format_matrix(flags, self._names, ["Forced in", "Forced out"]),
                f"{self.nbest} subsets of each size up to {self._members[-1].sum()}",
                f"Selection Algorithm: {self.method}",
            ]
        )

    @cached_property
    def _names(self) -> list[str]:
        names = column_names(self._blueprint)
        return [names[j] for j in self._order]

    def _row(self, id: Any) -> int:
        return check_count(id, "id, which counts from 1,", 1, len(self._rss)) - 1

    def _estimates(self, id: Any) -> tuple[list[str], Vector, Matrix]:
        row, skip = self._row(id), int(not self.intercept)
        chosen = np.flatnonzero(self._members[row])
        values, covariance = self._problem.fit(self._order[chosen])
        left = self.nn - len(chosen) - self.intercept
        covariance *= self._rss[row] / left if left > 0 else np.nan
        names = ["(Intercept)", *(self._names[j] for j in chosen)]
        return names[skip:], values[skip:], covariance[skip:, skip:]


def column_names(blueprint: Blueprint) -> list[str]:
    """The columns' names. A bare array's are letters while those suffice, as in R, and otherwise numbers."""
    if blueprint.names is None and blueprint.width <= len(string.ascii_lowercase):
        return list(string.ascii_lowercase[: blueprint.width])
    return blueprint.names_or("")

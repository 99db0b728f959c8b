"""What `glmnet` returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import expit

from hdda._typing import Matrix, Positions, Vector
from hdda.conditions import warn
from hdda.inputs.arguments import check_flag, check_number, match_arg
from hdda.inputs.blueprint import Blueprint
from hdda.inputs.labels import Labels
from hdda.printing.coefficients import format_anova
from hdda.printing.numbers import format_numbers, round_decimals, signif
from hdda.printing.printable import Printable
from hdda.r.glmnet.sample import Sample, read_sample
from hdda.r.glmnet.settings import read_lambdas
from hdda.regression.lasso.fit import fit_path
from hdda.regression.lasso.path import Path, Solutions
from hdda.regression.lasso.problem import Settings
from hdda.regression.lasso.validation import HeldOut

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TYPES = ("link", "response", "coefficients", "nonzero", "class")


@dataclass(frozen=True, repr=False, eq=False)
class GlmnetFit(Printable):
    """A path of penalised fits.

    Attributes
    ----------
    lambda_, dev_ratio, df : array
        Each fit's penalty, share of the null deviance explained, and number of coefficients other than zero.
    a0 : Series
        The intercepts.
    beta : DataFrame
        A row for each feature and a column for each penalty.
    nulldev : float
    npasses : int
        The solver's steps, which are not comparable with R's.
    jerr : int
        0; or -k if the k-th penalty reached ``maxit``, and -10000 - k if it passed ``pmax``.
    nobs : int
    offset : bool
        Whether the fit had one.
    classnames : list of str or None
    """

    path: Path
    settings: Settings
    blueprint: Blueprint
    labels: Labels | None
    nobs: int
    intercept: bool
    offset: bool
    weighted: bool
    call: str

    @classmethod
    def of(cls, path: Path, sample: Sample, settings: Settings, call: str) -> GlmnetFit:
        """Keep what prediction needs of the sample."""
        report_shortfall(path, settings)
        flags = sample.intercept, sample.offset is not None, bool((sample.weights != 1).any())
        return cls(path, settings, sample.blueprint, sample.labels, len(sample.x), *flags, call)

    @property
    def lambda_(self) -> Vector:
        return self.path.lambdas.copy()

    @property
    def dev_ratio(self) -> Vector:
        return self.path.explained.copy()

    @property
    def df(self) -> Positions:
        counts: Positions = np.count_nonzero(self.path.solutions.coefficients, axis=0)
        return counts

    @property
    def nulldev(self) -> float:
        return self.path.null_deviance

    @property
    def npasses(self) -> int:
        return self.path.passes

    @property
    def jerr(self) -> int:
        place = len(self.path.lambdas) + 1
        return {None: 0, "max_passes": -place, "max_used": -10000 - place}[self.path.cut_short]

    @property
    def dim(self) -> tuple[int, int]:
        return self.blueprint.width, len(self.path.lambdas)

    @property
    def classnames(self) -> list[str] | None:
        return None if self.labels is None else list(self.labels.levels)

    @property
    def a0(self) -> pd.Series:
        return pd.Series(self.path.solutions.intercepts, self.steps, copy=True)

    @cached_property
    def beta(self) -> pd.DataFrame:
        return self.coef().iloc[1:]

    @cached_property
    def steps(self) -> pd.Index:
        """R's labels for the fits along the path."""
        return pd.Index([f"s{k}" for k in range(len(self.path.lambdas))])

    @cached_property
    def _terms(self) -> pd.Index:
        return pd.Index(
            ["(Intercept)", *(self.blueprint.names or (f"V{j + 1}" for j in range(self.blueprint.width)))]
        )

    def deviance(self) -> Vector:
        """The deviance of each fit."""
        return (1 - self.path.explained) * self.nulldev

    def coef(self, s: Any = None, exact: bool = False, **data: Any) -> pd.DataFrame:
        """The intercept and coefficients, a column for each ``s``. The arguments are those of `predict`."""
        return self.predict(None, s, "coefficients", exact, **data)

    def predict(
        self,
        newx: Any = None,
        s: Any = None,
        type: str = "link",
        exact: bool = False,
        newoffset: Any = None,
        *,
        x: Any = None,
        y: Any = None,
        weights: Any = None,
        offset: Any = None,
    ) -> Any:
        """Predict at any penalties.

        Parameters
        ----------
        newx : DataFrame or array
            Not needed for ``"coefficients"`` and ``"nonzero"``.
        s : float, sequence or dict, optional
            Penalties, by default those of the path. Between two of those the fits are interpolated.
        type : {"link", "response", "coefficients", "nonzero", "class"}
        exact : bool
            Refit at ``s`` in place of interpolating.
        newoffset : array
            Needed if the fit was given an array as its offset.
        x, y, weights, offset
            For ``exact``, the data of the fit again; for a formula, ``x`` is the formula and ``y`` the table.

        Returns
        -------
        DataFrame
            A column for each ``s``. pandas does not subtract a vector from a column as R does, so write
            ``predict(fit, x, s=0.1).squeeze(axis=1) - y``. For ``"nonzero"``, a dict of positions, from 0.
        """
        kind = match_arg(type, _TYPES, "type")
        refit = check_flag(exact, "exact")
        if not refit and any(given is not None for given in (x, y, weights, offset)):
            raise TypeError("x, y, weights and offset are for exact=True; new rows go in newx")
        solutions, names = self.path.solutions, self.steps
        if s is not None:
            lambdas, names = _read_s(s)
            is_new = refit and not np.isin(lambdas, self.path.lambdas).all()
            solutions = (self._refit(lambdas, x, y, weights, offset) if is_new else self.path).at(lambdas)
        if kind == "coefficients":
            return pd.DataFrame(solutions.table(self.blueprint.width), self._terms, names, copy=False)
        if kind == "nonzero":
            columns = zip(names, solutions.coefficients.T, strict=True)
            return {name: np.sort(solutions.features[column != 0]) for name, column in columns}
        return self._predict_rows(newx, newoffset, solutions, names, kind)

    def _predict_rows(
        self, newx: Any, newoffset: Any, solutions: Solutions, names: pd.Index, kind: str
    ) -> pd.DataFrame:
        if newx is None:
            raise TypeError("You need to supply a value for 'newx'")
        if newoffset is not None and not self.offset:
            raise TypeError("newoffset was given, but the fit has no offset")
        rows = self.blueprint.encode(newx, "newx", newoffset)
        link = solutions.link(rows.x)
        if rows.offset is not None:
            link += rows.offset[:, None]
        elif self.offset:
            raise TypeError("No newoffset provided for prediction, yet offset used in fit of glmnet")
        if kind == "class":
            return self._classes(link, rows.index, names)
        is_probability = kind == "response" and self.settings.logistic
        return pd.DataFrame(expit(link) if is_probability else link, rows.index, names, copy=False)

    def _classes(self, link: Matrix, index: pd.Index | None, names: pd.Index) -> pd.DataFrame:
        if self.labels is None:
            raise ValueError('type="class" needs family="binomial"')
        codes = np.where(np.isnan(link.T), np.int8(-1), link.T > 0)
        columns = {k: self.labels.decode(column).array for k, column in enumerate(codes)}
        return pd.DataFrame(columns, index, copy=False).set_axis(names, axis=1)

    def _refit(self, lambdas: Vector, x: Any, y: Any, weights: Any, offset: Any) -> Path:
        if x is None or y is None:
            raise TypeError("exact=True needs x and y again, and any weights and offset")
        sample = read_sample(x, y, self.settings.logistic, self.intercept, weights=weights, offset=offset)
        if (sample.weights != 1).any() != self.weighted or (sample.offset is not None) != self.offset:
            raise TypeError("exact=True needs the weights and offset of the fit")
        if (
            sample.x.shape != (self.nobs, self.blueprint.width)
            or sample.blueprint.names != self.blueprint.names
        ):
            raise ValueError("exact=True needs the x of the fit, with its columns in the same order")
        settings = replace(self.settings, lambdas=np.union1d(self.path.lambdas, lambdas)[::-1])
        path = fit_path(sample.problem(), settings)
        report_shortfall(path, settings)
        return path

    def plot(
        self, xvar: str = "lambda", label: bool = False, sign_lambda: int = -1, ax: Axes | None = None
    ) -> Axes:
        """Draw the coefficients along the path.

        Parameters
        ----------
        xvar : {"lambda", "norm", "dev"}
            Against the logarithm of the penalty, the L1 norm, or the share of deviance explained.
        label : bool
            Name each curve.
        sign_lambda : {-1, 1}
            The sign of the logarithm.
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from hdda.plots.paths import plot_coefficient_paths

        solutions = self.path.solutions
        grid, xlabel = {
            "lambda": log_axis(self.path.lambdas, sign_lambda),
            "norm": (np.abs(solutions.coefficients).sum(axis=0), "L1 Norm"),
            "dev": (self.path.explained, "Fraction Deviance Explained"),
        }[match_arg(xvar, ("lambda", "norm", "dev"), "xvar")]
        shown = np.isfinite(grid)
        if not shown.any():
            raise ValueError('a path with only lambda = 0 has no logarithm to plot; use xvar="norm"')
        drawn = solutions.coefficients.any(axis=1)
        labels = self._terms[solutions.features[drawn] + 1].tolist() if check_flag(label, "label") else None
        coefficients = solutions.coefficients[drawn][:, shown]
        return plot_coefficient_paths(grid[shown], coefficients, xlabel=xlabel, labels=labels, ax=ax)

    def __str__(self) -> str:
        columns = [self.df, round_decimals(100 * self.path.explained, 2), signif(self.path.lambdas, 4)]
        table = format_anova(
            np.transpose(columns),
            range(1, len(self.df) + 1),
            ["Df", "%Dev", "Lambda"],
            ["count", "measure", "measure"],
        )
        return f"\nCall:  {self.call} \n\n{table}"


def report_shortfall(path: Path | HeldOut, settings: Settings) -> None:
    """Warn of a path that a limit cut short, and refuse one that it left empty."""
    if path.cut_short is None:
        return
    place = f"{len(path.lambdas) + 1}th lambda value"
    reason = {
        "max_used": "Number of nonzero coefficients along the path exceeds "
        f"pmax={settings.max_used:g} at {place}",
        "max_passes": f"Convergence for {place} not reached after maxit={settings.max_passes} iterations",
    }[path.cut_short]
    if not len(path.lambdas):
        raise ValueError(reason)
    warn(f"{reason}; solutions for larger lambdas returned")


def log_axis(lambdas: Vector, sign: Any) -> tuple[Vector, str]:
    """The signed logarithms of penalties, and their label."""
    is_negative = check_number(sign, "sign_lambda") < 0
    with np.errstate(divide="ignore"):
        return (-np.log(lambdas), "−Log(λ)") if is_negative else (np.log(lambdas), "Log(λ)")


def _read_s(s: Any) -> tuple[Vector, pd.Index]:
    if isinstance(s, Mapping):
        return read_lambdas(list(s.values()), "s"), pd.Index(list(s))
    lambdas = read_lambdas(s, "s")
    return lambdas, pd.Index([f"s={text}" for text in format_numbers(lambdas)])

"""R's locfdr package: Efron's local false discovery rates for z-scores."""

import contextlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.conditions import warn
from hdda.frames.tables import index_of
from hdda.inputs.arguments import check_count, check_number
from hdda.inputs.features import LARGEST_VALUE
from hdda.inputs.vectors import labelled, read_numbers
from hdda.printing.calls import format_call
from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.lists import format_list
from hdda.printing.numbers import as_character
from hdda.printing.printable import Printable
from hdda.selection.efron_nulls import (
    BinnedNull,
    Shares,
    fit_central_null,
    fit_theoretical_null,
    fit_truncated_normal,
)
from hdda.selection.efron_rates import BinnedRates
from hdda.selection.empirical_null import NullFitError
from hdda.selection.histogram import N_BREAKS, Histogram, fit_histogram
from hdda.selection.order_statistics import sorted_quantile

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_BREAKS = 100_000
MAX_DF = 100
_PANELS = {1: ["fit"], 2: ["fit", "rates"], 3: ["fit", "power"], 4: ["fit", "rates", "power"]}


@dataclass(frozen=True, eq=False, repr=False)
class Locfdr(Printable):
    """The result of `locfdr`.

    Attributes
    ----------
    fdr : array or Series
        The local false discovery rate of each score.
    fp0 : DataFrame
        ``delta``, ``sigma`` and ``p0`` of the theoretical, maximum likelihood and central matching
        nulls, each above its standard errors. A null that could not be fitted is NaN.
    Efdr : Series
        The mean fdr of the non-null scores, under the empirical and the theoretical null.
    cdf1 : DataFrame
        The distribution of the fdr among the non-null scores.
    mat : DataFrame
        Counts, densities and rates at the midpoint of each bin.
    z_2 : (2,) array
        Beyond these the fdr is under 0.2.
    mult : Series or None
        ``Efdr`` in larger or smaller studies, relative to this one.
    call : str
    """

    call: str
    _z: Vector
    _index: pd.Index | None
    _nulltype: int
    _nulls: dict[str, BinnedNull]
    _empirical: BinnedRates
    _theoretical: BinnedRates
    _multiples: Vector | None

    @property
    def _rates(self) -> BinnedRates:
        return self._empirical if self._nulltype else self._theoretical

    @cached_property
    def fdr(self) -> Vector | pd.Series:
        return labelled(np.interp(self._z, self._rates.histogram.x, self._rates.fdr), self._index)

    @cached_property
    def fp0(self) -> pd.DataFrame:
        columns = ["delta", "sigleft", "p0", "sigright"] if self._nulltype == 3 else ["delta", "sigma", "p0"]
        table = np.full((3, 2, len(columns)), np.nan)
        for rows, name in zip(table, ("thest", "mlest", "cmest"), strict=True):
            if null := self._nulls.get(name):
                rows[:, : len(null.estimates)] = null.estimates, null.errors
        index = ["thest", "theSD", "mlest", "mleSD", "cmest", "cmeSD"]
        return pd.DataFrame(table.reshape(6, -1), index, columns)

    @cached_property
    def Efdr(self) -> pd.Series:
        values = self._empirical.expected_fdr(self._empirical.center) + self._theoretical.expected_fdr(0)
        return pd.Series(values, ["Efdr", "Eleft", "Eright", "Efdrtheo", "Eleft0", "Eright0"])

    @cached_property
    def cdf1(self) -> pd.DataFrame:
        levels = np.arange(1, 100) / 100
        return pd.DataFrame({"p1": levels, "": self._rates.fdr_distribution(levels)})

    @cached_property
    def mat(self) -> pd.DataFrame:
        rates, histogram = self._rates, self._rates.histogram
        if self._nulltype:
            left, right, error = "Fdrleft", "Fdrright", "lfdrse"
        else:
            left, right, error = "Fdrltheo", "Fdrrtheo", "lfdrsetheo"
        return pd.DataFrame(
            {
                "x": histogram.x,
                "fdr": self._empirical.fdr,
                left: rates.left,
                right: rates.right,
                "f": histogram.f,
                "f0": self._empirical.null.f0,
                "f0theo": self._theoretical.null.f0,
                "fdrtheo": self._theoretical.fdr,
                "counts": histogram.counts,
                error: rates.log_fdr_errors,
                "p1f1": rates.non_null,
            }
        )

    @cached_property
    def z_2(self) -> Vector:
        return self._rates.crossings(0.2)

    @cached_property
    def mult(self) -> pd.Series | None:
        if self._multiples is None:
            return None
        multiples = np.append(1, self._multiples)
        return pd.Series(self._rates.power_gains(multiples), [as_character(c) for c in multiples])

    def plot(self, which: int = 1, main: str = "", *, ax: Any = None) -> list["Axes"]:
        """Draw the histogram with its fitted densities.

        Parameters
        ----------
        which : {1, 2, 3, 4}
            2 adds the rates, 3 the distribution of the non-null scores' fdr, and 4 both.
        main : str
            The title.
        ax : Axes or sequence of Axes, optional

        Returns
        -------
        list of Axes
        """
        from hdda.plots.false_discovery import plot_binned_rates

        return plot_binned_rates(self._rates, _PANELS[check_count(which, "which", 1, 4)], main, ax)

    def __str__(self) -> str:
        parts = {
            "fdr": format_vector(self.fdr, None if self._index is None else list(self._index)),
            "fp0": format_matrix(self.fp0, list(self.fp0.index), list(self.fp0.columns)),
            "Efdr": format_vector(self.Efdr, list(self.Efdr.index)),
            "cdf1": format_matrix(self.cdf1, None, list(self.cdf1.columns)),
            "mat": format_matrix(self.mat, None, list(self.mat.columns)),
            "z.2": format_vector(self.z_2),
        }
        if self.mult is not None:
            parts["mult"] = format_vector(self.mult, list(self.mult.index))
        return format_list(parts | {"call": self.call})


def locfdr(
    zz: Any,
    bre: Any = N_BREAKS,
    df: int = 7,
    pct: Any = 0,
    pct0: Any = 0.25,
    nulltype: int = 1,
    type: int = 0,
    plot: int = 0,
    mult: Any = None,
    mlests: Any = None,
    main: str = "",
) -> Locfdr:
    """Estimate local false discovery rates from a smooth fit to a histogram (Efron 2004, 2007).

    Parameters
    ----------
    zz : vector
        Scores that are in theory N(0, 1) under the null; preferably more than 200.
    bre : int or vector
        The number of equally spaced breaks, or the breaks.
    df : int
        The degrees of freedom of the density.
    pct : float or pair
        The share of each tail to leave out of the density's fit, or the two quantiles to fit between.
    pct0 : float or pair
        The same for central matching.
    nulltype : {0, 1, 2, 3}
        N(0, 1), maximum likelihood, central matching, or central matching by a split normal.
    type : {0, 1}
        A natural spline or a polynomial for the log density.
    plot : {0, 1, 2, 3, 4}
        What to draw, as in `Locfdr.plot`; 0 for nothing.
    mult : vector, optional
        Multiples of the sample size at which to project ``Efdr``.
    mlests : pair, optional
        The delta and sigma that place the window of the maximum likelihood fit.
    main : str
        The title of the plot.

    Returns
    -------
    Locfdr

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(1)
    >>> z = np.concatenate([rng.normal(1, 2, 5000), rng.normal(11, 2, 250)])
    >>> locfdr(z).fp0.loc["mlest"].round().tolist()
    [1.0, 2.0, 1.0]
    """
    z = read_numbers(zz, "zz", -LARGEST_VALUE, LARGEST_VALUE)
    nulltype, which = check_count(nulltype, "nulltype", 0, 3), check_count(plot, "plot", 0, 4)
    ascending = np.sort(z)
    histogram = _histogram(
        ascending, bre, df, _read_shares(pct, "pct"), bool(check_count(type, "type", 0, 1))
    )
    nulls = _fit_nulls(histogram, ascending, _read_shares(pct0, "pct0"), _read_mlests(mlests), nulltype)
    _warn_of_poor_fit(histogram, nulls, nulltype)

    null = nulls["cmest" if nulltype > 1 or "mlest" not in nulls else "mlest"]
    center = histogram.mode if nulltype > 1 else null.estimates[0]
    margin = null.estimates[1] if nulltype == 1 else 0.0
    empirical = BinnedRates(histogram, null, center, margin)
    theoretical = BinnedRates(histogram, nulls["thest"], center, margin)
    multiples = None if mult is None else read_numbers(mult, "mult", 1e-12, 1e12)
    call = format_call("locfdr", zz=z, df=df, nulltype=nulltype)
    result = Locfdr(
        call=call,
        _z=z,
        _index=index_of(zz),
        _nulltype=nulltype,
        _nulls=nulls,
        _empirical=empirical,
        _theoretical=theoretical,
        _multiples=multiples,
    )
    if which:
        result.plot(which, main)
    return result


def _read_shares(value: Any, name: str) -> Shares:
    shares = read_numbers(value, name, 0, 1).tolist()
    shares = [*shares, 1 - shares[0]] if len(shares) == 1 else shares
    if len(shares) != 2 or shares[0] >= shares[1]:
        raise ValueError(f"{name} must be a share below 0.5, or two increasing shares, not {value!r}")
    return shares[0], shares[1]


def _read_mlests(mlests: Any) -> tuple[float, float] | None:
    if mlests is None:
        return None
    start = read_numbers(mlests, "mlests", -LARGEST_VALUE, LARGEST_VALUE)
    if len(start) != 2:
        raise ValueError(f"mlests must be a delta and a sigma, not {mlests!r}")
    return start[0], check_number(start[1], "the sigma in mlests", 0, strict=True)


def _histogram(ascending: Vector, bre: Any, df: int, shares: Shares, polynomial: bool) -> Histogram:
    df = check_count(df, "df", 1, MAX_DF)
    breaks = read_numbers(bre, "bre", -LARGEST_VALUE, LARGEST_VALUE)
    n_breaks = check_count(breaks[0] if len(breaks) == 1 else len(breaks), "bre", df + 4, MAX_BREAKS)
    if len(breaks) == 1:
        lower, upper = (sorted_quantile(ascending, share) for share in shares)
        breaks = np.linspace(lower, upper, n_breaks)
    elif len(np.unique(breaks)) < n_breaks:
        raise ValueError("bre must not repeat a break")
    return fit_histogram(ascending, np.sort(breaks), df, polynomial=polynomial, trimmed=shares != (0, 1))


def _fit_nulls(
    histogram: Histogram, ascending: Vector, shares: Shares, start: tuple[float, float] | None, nulltype: int
) -> dict[str, BinnedNull]:
    """Fit each null that can be fitted, and raise if the one that ``nulltype`` needs cannot."""
    nulls = {"thest": fit_theoretical_null(histogram, ascending, shares)}
    with contextlib.suppress(NullFitError):
        nulls["mlest"] = fit_truncated_normal(ascending, start).on_bins(histogram)
    with contextlib.suppress(NullFitError):
        nulls["cmest"] = fit_central_null(histogram, ascending, shares, split=nulltype == 3)
    if len(nulls) == 1:
        raise NullFitError("CM and ML estimation failed, middle of histogram non-normal: no null fits zz")
    if nulltype == 1 and "mlest" not in nulls:
        raise NullFitError("ML estimation failed.  Rerun with nulltype = 2.")
    if nulltype > 1 and "cmest" not in nulls:
        raise NullFitError("CM estimation failed.  Rerun with nulltype = 1.")
    if nulltype == 0 and not np.isfinite(nulls["thest"].estimates).all():
        raise NullFitError(
            "N(0, 1) has no weight in the middle of zz: rerun with nulltype = 1 or a larger bre"
        )
    return nulls


def _warn_of_poor_fit(histogram: Histogram, nulls: dict[str, BinnedNull], nulltype: int) -> None:
    if histogram.misfit > 1.5:
        warn(f"f(z) misfit = {as_character(round(histogram.misfit, 1))}.  Rerun with increased df")
    if "cmest" not in nulls:
        warn("CM estimation failed, middle of histogram non-normal")
    elif "mlest" not in nulls:
        warn("ML estimation failed, middle of histogram non-normal")
    elif nulltype > 1:
        central, mle = nulls["cmest"].estimates, nulls["mlest"].estimates
        if max(abs(central[0] - mle[0]), abs(np.log(central[1] / mle[1]))) > 0.05:
            warn(
                "Discrepancy between central matching and maximum likelihood estimates.\n"
                "Consider rerunning with nulltype = 1"
            )

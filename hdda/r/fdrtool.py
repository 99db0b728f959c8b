"""R's fdrtool package: false discovery rates under an empirical null, and Higher Criticism."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.conditions import warn
from hdda.frames.tables import index_of
from hdda.inputs.arguments import check_flag, check_number, match_arg
from hdda.inputs.features import LARGEST_VALUE
from hdda.inputs.vectors import labelled, read_numbers
from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.lists import format_list
from hdda.printing.printable import Printable
from hdda.selection.empirical_null import RELIABLE_COUNT, CutoffRule
from hdda.selection.grenander import TwoGroups, fit_pvalue_groups, fit_two_groups
from hdda.selection.null_families import CorrelationNull, NormalNull, NullFamily
from hdda.selection.order_statistics import unsort
from hdda.selection.thresholds import absolute_higher_criticism

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RANGES = {"normal": (-np.inf, np.inf), "correlation": (-1, 1), "pvalue": (0, 1)}
_FAMILIES: dict[str, NullFamily] = {"normal": NormalNull(), "correlation": CorrelationNull()}
_SCALE_NAMES = {"normal": "sd", "correlation": "kappa"}


@dataclass(frozen=True, eq=False, repr=False)
class Fdrtool(Printable):
    """The result of `fdrtool`. Its vectors follow the input, and keep a Series' index.

    Attributes
    ----------
    pval, qval, lfdr : array or Series
        P-values, tail-area false discovery rates and local ones.
    statistic : str
    param : DataFrame
        The cutoff, how many statistics lie inside it, the share of nulls ``eta0`` and the
        null's ``sd`` or ``kappa``, with their standard errors.
    """

    statistic: str
    _x: Vector
    _groups: TwoGroups
    _index: pd.Index | None

    @cached_property
    def pval(self) -> Vector | pd.Series:
        return labelled(self._groups.pvalues, self._index)

    @cached_property
    def qval(self) -> Vector | pd.Series:
        return labelled(self._groups.qvalues, self._index)

    @cached_property
    def lfdr(self) -> Vector | pd.Series:
        return labelled(self._groups.lfdr, self._index)

    @cached_property
    def param(self) -> pd.DataFrame:
        null = self._groups.null
        fields = {"cutoff": null.cutoff, "N.cens": null.n_inside, "eta0": null.eta0, "eta0.SE": null.eta0_se}
        if scale := _SCALE_NAMES.get(self.statistic):
            fields |= {scale: null.scale, f"{scale}.SE": null.scale_se}
        return pd.DataFrame([list(fields.values())], columns=list(fields))

    def plot(self, color_figure: bool = True, *, ax: Any = None) -> list["Axes"]:
        """Draw the mixture, the distribution of the p-values, and both false discovery rates.

        Parameters
        ----------
        color_figure : bool
            False draws in shades of grey.
        ax : three Axes, optional

        Returns
        -------
        list of Axes
        """
        from hdda.plots.false_discovery import plot_two_groups

        label = {"normal": "|z|", "correlation": "|r|", "pvalue": "1 - p"}[self.statistic]
        family = _FAMILIES.get(self.statistic)
        u = 1 - self._x if family is None else np.abs(self._x)
        return plot_two_groups(u, self._groups, family, label, colour=color_figure, ax=ax)

    def __str__(self) -> str:
        names = None if self._index is None else list(self._index)
        parts = {name: format_vector(getattr(self, name), names) for name in ("pval", "qval", "lfdr")}
        parts["statistic"] = format_vector([self.statistic], quote=True)
        return format_list(parts | {"param": format_matrix(self.param, None, list(self.param.columns))})


def fdrtool(
    x: Any,
    statistic: str = "normal",
    plot: bool = False,
    color_figure: bool = True,
    verbose: bool = False,
    cutoff_method: str = "fndr",
    pct0: float = 0.75,
) -> Fdrtool:
    """Estimate local and tail-area false discovery rates (Strimmer 2008).

    Parameters
    ----------
    x : vector
        The test statistics, preferably 200 or more.
    statistic : {"normal", "correlation", "pvalue"}
        What they are. The scale of a normal or correlation null is estimated from them.
    plot, color_figure : bool
        Whether to draw the fit, and whether in colour.
    verbose : bool
        Whether to print the null's parameters.
    cutoff_method : {"fndr", "pct0", "locfdr"}
        How to choose the statistics to which the null is fitted.
    pct0 : float
        Their share, for ``cutoff_method="pct0"``.

    Returns
    -------
    Fdrtool

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(1)
    >>> z = np.concatenate([rng.normal(0, 2, 2000), rng.normal(8, 3, 200)])
    >>> out = fdrtool(z)
    >>> round(out.param["sd"].item()), int(np.sum(out.lfdr < 0.2))
    (2, 119)
    """
    statistic = match_arg(statistic, list(_RANGES), "statistic")
    method = match_arg(cutoff_method, ["fndr", "pct0", "locfdr"], "cutoff_method")
    share = check_number(pct0, "pct0", 0, 1)
    values = _read_statistics(x, statistic)
    rules: dict[str, CutoffRule] = {"fndr": "fndr", "pct0": share, "locfdr": "locfdr"}
    groups = _fit(values, statistic, rules[method])
    warn_of_few_statistics(groups)
    result = Fdrtool(statistic, values, groups, index_of(x))
    if check_flag(verbose, "verbose"):
        print(format_matrix(result.param, None, list(result.param.columns)))
    if check_flag(plot, "plot"):
        result.plot(check_flag(color_figure, "color_figure"))
    return result


def fndr_cutoff(x: Any, statistic: str = "normal") -> float:
    """Find the cutoff inside which nearly all statistics are null.

    Parameters
    ----------
    x : vector
        The test statistics.
    statistic : {"normal", "correlation", "pvalue"}

    Returns
    -------
    float
        An upper bound on ``abs(x)``, or a lower bound on p-values.

    Examples
    --------
    >>> import numpy as np
    >>> round(fndr_cutoff(np.linspace(0, 1, 1001) ** 2, "pvalue"), 1)
    0.8
    """
    statistic = match_arg(statistic, list(_RANGES), "statistic")
    return _fit(_read_statistics(x, statistic), statistic, "fndr").null.cutoff


def hc_score(pval: Any) -> Vector | pd.Series:
    """Compute the Higher Criticism score of each p-value (Donoho and Jin 2008).

    The score is an absolute value, so p-values that are too large score as well.

    Parameters
    ----------
    pval : vector

    Returns
    -------
    array or Series
        In the order of ``pval``.

    Examples
    --------
    >>> hc_score([0.1, 0.5, 0.5, 0.02]).round(2).tolist()
    [1.6, 2.31, 2.31, 1.06]
    """
    p = read_numbers(pval, "pval", 0, 1)
    order = np.argsort(p)
    return labelled(unsort(absolute_higher_criticism(p[order]), order), index_of(pval))


def hc_thresh(pval: Any, alpha0: float = 1, plot: bool = False) -> float:
    """Find the p-value with the greatest Higher Criticism score.

    Parameters
    ----------
    pval : vector
    alpha0 : float
        The share of the p-values to search, from the smallest. For selecting features, 0.1 is usual.
    plot : bool
        Whether to draw the scores.

    Returns
    -------
    float

    Examples
    --------
    >>> hc_thresh([0.001, 0.002, 0.003, 0.5, 0.6, 0.7, 0.8, 0.9], alpha0=0.5)
    0.003
    """
    ascending = np.sort(read_numbers(pval, "pval", 0, 1))
    n_searched = max(math.ceil(check_number(alpha0, "alpha0", 0, 1) * len(ascending)), 1)
    scores = absolute_higher_criticism(ascending)[:n_searched]
    if check_flag(plot, "plot"):
        from hdda.plots.false_discovery import plot_higher_criticism

        plot_higher_criticism(ascending[:n_searched], scores)
    return float(ascending[scores.argmax()])


def warn_of_few_statistics(groups: TwoGroups) -> None:
    """Warn, in R's words, that a null was fitted to few statistics."""
    if groups.null.n < RELIABLE_COUNT:
        warn("There may be too few input test statistics for reliable FDR calculations!")
    if groups.null.n_inside < 10:
        warn(f"Censored sample for null model estimation has only size {groups.null.n_inside} !")


def _read_statistics(x: Any, statistic: str) -> Vector:
    """Check the range of the statistics, and clip infinite ones so that the fit stays finite."""
    values = read_numbers(x, "x", *_RANGES[statistic])
    return values.clip(-LARGEST_VALUE, LARGEST_VALUE, out=values)


def _fit(x: Vector, statistic: str, rule: CutoffRule) -> TwoGroups:
    if statistic != "pvalue":
        return fit_two_groups(x, _FAMILIES[statistic], rule)
    if rule == "locfdr":
        warn('cutoff_method="locfdr" is only available for normal and correlation statistics: using "fndr"')
        return fit_pvalue_groups(x)
    return fit_pvalue_groups(x, rule)

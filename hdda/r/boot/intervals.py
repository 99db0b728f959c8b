"""``boot.ci``."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hdda._typing import Matrix, Vector
from hdda.conditions import warn
from hdda.evaluation import bootstrap
from hdda.folds import training_rows
from hdda.inputs.arguments import check_number, match_arg
from hdda.inputs.vectors import read_numbers
from hdda.parallel import run_tasks
from hdda.printing.calls import format_call
from hdda.printing.numbers import as_character, format_numbers, round_decimals
from hdda.printing.printable import Printable
from hdda.r.boot.boot import Boot, Statistic

Transform = Callable[[Any], Any]

# By type: the result's field, the heading, and the name in notes.
_TYPES = {
    "norm": ("normal", "      Normal        ", "normal"),
    "basic": ("basic", "      Basic         ", "basic"),
    "stud": ("student", "    Studentized     ", "studentized"),
    "perc": ("percent", "     Percentile     ", "percentile"),
    "bca": ("bca", "       BCa          ", "BCa"),
}
_FEW_REPLICATES = 10  # a limit this near to the end of the replicates is called unstable
_NO_VARIANCES = "bootstrap variances needed for studentized intervals"


@dataclass(frozen=True, eq=False, repr=False)
class BootCi(Printable):
    """The result of `boot_ci`.

    Attributes
    ----------
    R : int
        The number of finite replicates.
    t0 : float
    call : str
    normal : ndarray or None
        A row for each level: the level and the two limits.
    basic, student, percent, bca : ndarray or None
        A row for each level: the level, the ranks of the two replicates used, and the two limits.
    """

    R: int
    t0: float
    call: str
    _scale: str
    normal: Matrix | None = None
    basic: Matrix | None = None
    student: Matrix | None = None
    percent: Matrix | None = None
    bca: Matrix | None = None

    def __str__(self) -> str:
        shown = [(getattr(self, field), heading, name) for field, heading, name in _TYPES.values()]
        tables, headings, names = zip(*(each for each in shown if each[0] is not None), strict=True)
        percentages = 100 * tables[0][:, 0]
        magnitude = math.ceil(math.log10(abs(self.t0))) if self.t0 else 0
        numbers = np.column_stack([percentages, *(table[:, -2:] for table in tables)])
        cells = np.reshape(
            format_numbers(round_decimals(numbers, min(max(4 - magnitude, 0), 4))), numbers.shape
        )
        per_line, blocks = 2 if len(tables) == 4 else 3, []
        for first in range(0, len(tables), per_line):
            kinds = range(first, min(first + per_line, len(tables)))
            rows = [
                f"{as_character(percentage)}%"
                + "".join(f"   ({row[2 * j + 1]}, {row[2 * j + 2]} )" for j in kinds)
                for percentage, row in zip(percentages, cells, strict=True)
            ]
            blocks.append(f"Level{''.join(headings[j] for j in kinds)}\n" + "   \n".join(rows) + "  ")
        lines = [
            f"BOOTSTRAP CONFIDENCE INTERVAL CALCULATIONS\nBased on {self.R} bootstrap replicates\n",
            f"CALL : \n{self.call}\n\nIntervals : ",
            "\n\n".join(blocks),
            self._scale,
        ]
        for table, name in zip(tables, names, strict=True):
            nearest_end = _distance_to_end(table, self.R)
            if nearest_end <= 1:
                lines.append(f"Warning : {name[0].upper()}{name[1:]} Intervals used Extreme Quantiles")
            if nearest_end <= _FEW_REPLICATES:
                lines.append(f"Some {name} intervals may be unstable")
        return "\n".join(lines)


def boot_ci(
    boot_out: Boot,
    conf: Any = 0.95,
    type: Any = "all",
    index: Any = None,
    var_t0: float | None = None,
    var_t: Any = None,
    t0: float | None = None,
    t: Any = None,
    L: Any = None,
    h: Transform | None = None,
    hdot: Transform | None = None,
    hinv: Transform | None = None,
) -> BootCi:
    """Bootstrap confidence intervals (Davison and Hinkley 1997, chapter 5).

    Parameters
    ----------
    boot_out : Boot
    conf : float or list
        The levels.
    type : str or list
        Of ``"norm"``, ``"basic"``, ``"stud"``, ``"perc"`` and ``"bca"``. ``"all"`` leaves out, with a
        warning, those that cannot be computed.
    index : int, str or two of them
        The statistic's position from 0, or its name; then that of its variance, for studentized limits.
        By default the first two, as in R; but ``"all"`` takes the second for a variance only if it is
        within a factor of 4 of the variance between the replicates.
    var_t0, var_t : float and vector, optional
        The variance of the statistic, and of each replicate.
    t0, t : float and vector, optional
        Another statistic, and its replicates.
    L : vector, optional
        The rows' influence values, for BCa. By default they come from a regression of the replicates, or
        from the jackknife if there are fewer replicates than rows.
    h, hdot, hinv : callable, optional
        A transformation to compute on, its derivative, and its inverse, which is applied to the limits.

    Returns
    -------
    BootCi

    Examples
    --------
    >>> from hdda import boot, set_seed
    >>> set_seed(1)
    >>> means = boot([3, 1, 4, 15, 9], lambda x, rows: x[rows].mean(), R=999)
    >>> boot_ci(means, type="perc").percent[0, 3:]
    array([ 2.4, 11.4])
    """
    call = format_call("boot_ci", boot_out=boot_out, conf=conf, type=type, index=index)
    if not isinstance(boot_out, Boot):
        raise TypeError(f"boot_out must come from boot(), not be a {boot_out.__class__.__name__}")
    levels = np.array(
        [check_number(level, "conf", 0, 1, strict=True) for level in read_numbers(conf, "conf")]
    )
    asked = {match_arg(kind, [*_TYPES, "all"], "type") for kind in np.ravel(type).tolist() or [None]}
    target = _read_target(boot_out, index, t0, t, var_t0, var_t)
    if index is None and var_t is None and "stud" not in asked and not target.has_likely_variance():
        target = replace(target, var_t=None)
    target = target if h is None else target.transformed(h, hdot)
    if np.ptp(target.finite) <= 8 * np.finfo(float).eps * np.abs(target.finite).max():
        raise ValueError(f"all values of t are equal to {target.finite[0]:g}, so there is no interval")
    tables = {}
    for kind in (kind for kind in _TYPES if asked & {kind, "all"}):
        try:
            found = _limits(kind, target, levels, var_t0 is not None, L, boot_out)
        except ValueError as error:
            if kind in asked and (kind != "stud" or len(asked) == 1):
                raise
            warn(str(error))
            continue
        ranks = [] if found.ranks is None else [round_decimals(found.ranks, 2)]
        tables[_TYPES[kind][0]] = np.column_stack([levels, *ranks, (hinv or np.asarray)(found.limits)])
    n_finite = len(target.finite)
    if any(_distance_to_end(table, n_finite) <= 1 for table in tables.values()):
        warn("extreme order statistics used as endpoints")
    if hinv is not None:
        scale = "Calculations on Transformed Scale;  Intervals on Original Scale"
    else:
        scale = f"Calculations and Intervals on {'Original' if h is None else ' Transformed'} Scale"
    return BootCi(n_finite, float((hinv or float)(target.t0)), call, scale, **tables)


@dataclass(frozen=True, eq=False)
class _Target:
    """A statistic and its replicates, with their variances. ``column`` is None if the user gave them."""

    t0: float
    t: Vector
    var_t0: float | None
    var_t: Vector | None
    column: int | None
    untransformed: Vector

    @property
    def finite(self) -> Vector:
        return self.t[np.isfinite(self.t)]

    def has_likely_variance(self) -> bool:
        """Whether the variances of the replicates are, on average, near the variance between them."""
        variances = np.empty(0) if self.var_t is None else self.var_t[np.isfinite(self.var_t)]
        return len(variances) > 0 and bool(0.25 * variances.mean() < self.finite.var() < 4 * variances.mean())

    def transformed(self, h: Transform, hdot: Transform | None) -> "_Target":
        """By the delta method. Without the derivative, the variances are unknown."""
        var_t0 = None if hdot is None or self.var_t0 is None else self.var_t0 * hdot(self.t0) ** 2
        var_t = None if hdot is None or self.var_t is None else self.var_t * hdot(self.t) ** 2
        return _Target(float(h(self.t0)), np.asarray(h(self.t), float), var_t0, var_t, self.column, self.t)

    def __post_init__(self) -> None:
        if not math.isfinite(self.t0) or len(self.finite) < 2:
            raise ValueError("the statistic, and at least two of its replicates, must be finite")


def _read_target(out: Boot, index: Any, t0: Any, t: Any, var_t0: Any, var_t: Any) -> _Target:
    if (t0 is None) != (t is None):
        raise ValueError("t0 and t must be given together")
    var_t0 = None if var_t0 is None else check_number(var_t0, "var_t0", 0)
    var_t = None if var_t is None else _by_replicate(var_t, "var_t", out)
    if t is not None:
        t = _by_replicate(t, "t", out)
        return _Target(check_number(t0, "t0"), t, var_t0, var_t, None, t)
    wanted = range(min(2, len(out.t0))) if index is None else np.ravel(np.array(index, dtype=object))
    if not 1 <= len(wanted) <= 2:
        raise ValueError("index must name one statistic, or a statistic and its variance")
    (column, *variance), originals = map(out._position, wanted), np.asarray(out.t0)
    if variance:
        var_t0 = originals[variance[0]] if var_t0 is None else var_t0
        var_t = out.t[:, variance[0]] if var_t is None else var_t
    return _Target(originals[column], out.t[:, column], var_t0, var_t, column, out.t[:, column])


def _by_replicate(values: Any, name: str, out: Boot) -> Vector:
    numbers = np.array(values, dtype=float).ravel()
    if len(numbers) != out.R:
        raise ValueError(f"{name} must have one value for each of the {out.R} replicates, not {len(numbers)}")
    return numbers


def _limits(
    kind: str, target: _Target, levels: Vector, variance_given: bool, influence: Any, out: Boot
) -> bootstrap.Limits:
    t0, t = target.t0, target.finite
    if kind == "norm":
        return bootstrap.normal_limits(t0, t, levels, target.var_t0 if variance_given else None)
    if kind == "basic":
        return bootstrap.studentized_limits(t0, t, levels)
    if kind == "perc":
        return bootstrap.percentile_limits(t, levels)
    if kind == "bca":
        values = _influence(target, out) if influence is None else read_numbers(influence, "L")
        return bootstrap.bca_limits(t0, t, levels, values)
    if target.var_t0 is None or target.var_t is None:
        raise ValueError(_NO_VARIANCES)
    if target.var_t0 < 0 or (target.var_t < 0).any():
        raise ValueError(f"{_NO_VARIANCES}, but the second statistic has negative values")
    return bootstrap.studentized_limits(t0, target.t, levels, target.var_t0, target.var_t)


def _influence(target: _Target, out: Boot) -> Vector:
    statistic, column = out._statistic, target.column
    strata, n = statistic.strata, len(statistic.strata)
    if out.sim in ("parametric", "permutation"):
        raise ValueError(
            f"BCa limits need influence values, which a {out.sim} bootstrap lacks: give them as L"
        )
    if column is not None and out.stype == "w":
        return bootstrap.infinitesimal_influence(lambda w: np.asarray(statistic.given(w))[column], strata)
    finite = np.isfinite(target.untransformed)
    if out._draws is not None and np.count_nonzero(finite) >= n:
        influence = bootstrap.regression_influence(out._draws[finite], target.untransformed[finite], strata)
        if influence is not None:
            return influence
    if column is None:
        raise ValueError("BCa limits for a given t need as many replicates as rows, or influence values as L")
    without = run_tasks(_without_row, statistic, range(n), unit="row")
    return bootstrap.jackknife_influence(np.array(without)[:, column], np.asarray(out.t0)[column], strata)


def _without_row(statistic: Statistic, row: int) -> Vector:
    return np.asarray(statistic.of_rows(training_rows(np.array([row]), len(statistic.strata))))


def _distance_to_end(table: Matrix, n_replicates: int) -> float:
    """The least rank of a limit, counted from either end."""
    ranks = table[:, 1:-2]
    return float(np.minimum(ranks, n_replicates + 1 - ranks).min(initial=np.inf))

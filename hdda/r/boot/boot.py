"""``boot``, and the result that it returns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Positions
from hdda.conditions import warn
from hdda.evaluation.bootstrap import Draws, draw_replicates, stratum_sizes
from hdda.evaluation.user_tasks import Failure, run_user_tasks
from hdda.frames.columns import factorize
from hdda.frames.positional import by_position
from hdda.frames.rows import RowPositions
from hdda.frames.tables import as_frame, index_of, snapshot
from hdda.inputs.arguments import check_count, check_flag, check_number, match_arg, refuse_arguments
from hdda.inputs.features import check_paired
from hdda.inputs.memory import free_bytes_if_short
from hdda.inputs.workers import read_workers
from hdda.printing.calls import format_call
from hdda.printing.layout import format_matrix
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedVector

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TITLES = {
    "ordinary": "ORDINARY NONPARAMETRIC BOOTSTRAP",
    "parametric": "PARAMETRIC BOOTSTRAP",
    "balanced": "BALANCED BOOTSTRAP",
    "permutation": "DATA PERMUTATION",
}
_UNSUPPORTED = {
    "weights": "importance resampling is not supported",
    "m": "draw the prediction errors inside the statistic",
    "L": "antithetic resampling is not supported; boot_ci takes influence values",
    "parallel": "write n_jobs=",
    "ncpus": "write n_jobs=",
    "cl": "write scheduler=",
}
_SAMPLES_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Statistic:
    """The user's function with its data and further arguments. It never sees data that it could change."""

    function: Callable[..., Any]
    data: Any
    options: dict[str, Any]
    stype: str
    strata: Positions

    def of_sample(self, sample: Any) -> Any:
        """Its value for a parametric sample."""
        return _read_value(self.function(_protected(sample), **self.options))

    def of_rows(self, rows: Any) -> Any:
        """Its value for some rows, which it gets as positions, frequencies or weights."""
        n = len(self.strata)
        if self.stype == "i":
            return self.given(RowPositions(np.array(rows), n))
        counts = np.bincount(rows, minlength=n)
        return self.given(counts if self.stype == "f" else counts / stratum_sizes(self.strata))

    def given(self, second: Any) -> Any:
        """Its value for this second argument: an array, or a Series if it has names."""
        return _read_value(self.function(_protected(self.data), second, **self.options))


@dataclass(frozen=True, eq=False, repr=False)
class Boot(Printable):
    """The result of `boot`.

    Attributes
    ----------
    t0 : ndarray or Series
        The statistics of the data.
    t : ndarray
        Those of each replicate, in its rows.
    R, sim, stype, data, statistic, strata, ran_gen, mle, call
        As given.
    failures : dict
        The reason why the statistic failed, by the replicate's position. Its row of ``t`` is NaN.
    """

    t0: Any
    t: Matrix
    sim: str
    strata: Any
    ran_gen: Callable[[Any, Any], Any] | None
    mle: Any
    call: str
    failures: dict[int, str]
    _statistic: Statistic
    _draws: Draws | None  # kept only if they are enough for a regression on the rows' frequencies

    R = property(lambda out: len(out.t))
    data = property(lambda out: out._statistic.data)
    statistic = property(lambda out: out._statistic.function)
    stype = property(lambda out: out._statistic.stype)

    def plot(
        self,
        index: int | str = 0,
        t0: float | None = None,
        t: Any = None,
        qdist: str = "norm",
        nclass: int | None = None,
        df: float | None = None,
        ax: Any = None,
    ) -> list[Axes]:
        """Draw a histogram of one statistic's replicates, and their quantiles against a distribution's.

        Parameters
        ----------
        index : int or str
            The statistic's position, from 0, or its name.
        t0, t : float and vector, optional
            Another statistic, and its replicates.
        qdist : {"norm", "chisq"}
        nclass : int, optional
            The number of bars.
        df : float
            The degrees of freedom, for ``"chisq"``.
        ax : two Axes, optional

        Returns
        -------
        list of Axes
        """
        from hdda.plots.bootstrap import plot_replicates

        position, label = self._position(index), "t*"
        if t is None:
            t, t0 = self.t[:, position], np.asarray(self.t0)[position] if t0 is None else t0
            label = f"t* of {self.t0.index[position]}" if isinstance(self.t0, pd.Series) else label
        t = np.asarray(t, dtype=float)
        if not np.isfinite(t).any():
            raise ValueError("no replicate of this statistic is finite")
        if match_arg(qdist, ("norm", "chisq"), "qdist") == "chisq":
            df = check_number(df, "df", 0, strict=True)
        elif df is not None:
            raise ValueError('df goes with qdist="chisq"')
        bars = None if nclass is None else check_count(nclass, "nclass")
        return plot_replicates(t[np.isfinite(t)], t0, label, bars, df, ax)

    def _position(self, index: Any) -> int:
        if isinstance(index, str) and isinstance(self.t0, pd.Series) and index in self.t0.index:
            return list(self.t0.index).index(index)
        return check_count(index, "index, which counts from 0,", 0, self.t.shape[1] - 1)

    def __str__(self) -> str:
        title = _TITLES[self.sim]
        if self._statistic.strata.any():
            title = "STRATIFIED BOOTSTRAP" if self.sim == "ordinary" else f"STRATIFIED {title}"
        lines = [f"\n{title}\n\n\nCall:\n{self.call}\n\n\nBootstrap Statistics :"]
        names, known = np.array([f"t{j + 1}*" for j in range(self.t.shape[1])]), ~np.isnan(self.t).all(axis=0)
        if known.any():
            t0, t = np.asarray(self.t0)[known], pd.DataFrame(self.t[:, known].astype(np.longdouble))
            with np.errstate(invalid="ignore"):
                spread = (t - t.min()).std()  # exactly 0 for equal replicates
                table = np.column_stack([t0, t.mean().astype(float) - t0, spread.astype(float)])
            lines.append(format_matrix(table, list(names[known]), ["original", " bias  ", " std. error"]))
        return "\n".join([*lines, *(f"WARNING: All values of {name} are NA" for name in names[~known])])


def boot(
    data: Any,
    statistic: Callable[..., Any],
    R: int,
    sim: str = "ordinary",
    stype: str = "i",
    strata: Any = None,
    *,
    ran_gen: Callable[[Any, Any], Any] | None = None,
    mle: Any = None,
    simple: bool = False,
    n_jobs: int | None = None,
    scheduler: Any = None,
    progress: bool | None = None,
    **options: Any,
) -> Boot:
    """Compute a statistic on resamples of the data, which are R's after the same seed.

    Parameters
    ----------
    data : DataFrame, array or vector
        Its rows are resampled.
    statistic : callable
        ``statistic(data, rows)`` returns one or more numbers; ``rows`` are positions from 0, for ``iloc``
        or ``subset=``. In ``data`` and further arguments, ``x[rows]`` and ``loc[rows]`` also go by position,
        whatever numbers the index holds. A parametric bootstrap calls ``statistic(sample)``. A replicate for
        which it raises an error is reported and left as NaN.
    R : int
        The number of replicates.
    sim : {"ordinary", "parametric", "balanced", "permutation"}
    stype : {"i", "f", "w"}
        Whether the statistic takes positions, each row's frequency, or weights that sum to 1 in a stratum.
    strata : vector, optional
        Rows are drawn within these groups.
    ran_gen, mle
        For a parametric bootstrap: ``ran_gen(data, mle)`` simulates a sample.
    simple : bool
        Draw each ordinary replicate when it is needed. It saves memory, and gives other draws.
    n_jobs, scheduler, progress
        As in `compare`. They never change the result: a statistic that draws random numbers runs in order,
        without the workers.
    **options
        Further arguments of the statistic.

    Returns
    -------
    Boot

    Examples
    --------
    >>> from hdda import set_seed
    >>> set_seed(1)
    >>> boot([3, 1, 4, 15, 9], lambda x, rows: x[rows].mean(), R=3).t.ravel()
    array([1.8, 7.6, 4.6])
    """
    refuse_arguments("boot", options.keys() & _UNSUPPORTED.keys(), _UNSUPPORTED)
    if not callable(statistic):
        raise TypeError(f"statistic must be a function, not {type(statistic).__name__}")
    sim, stype = match_arg(sim, list(_TITLES), "sim"), match_arg(stype, ("i", "f", "w"), "stype")
    R, simple, parametric = check_count(R, "R"), check_flag(simple, "simple"), sim == "parametric"
    _check_scheme(sim, stype, strata, ran_gen, simple)
    workers, data = read_workers(n_jobs, scheduler, progress), _read_data(data)
    groups = np.zeros(1, np.intp) if parametric else _read_strata(strata, data)
    further = {
        name: by_position(value) if isinstance(value, pd.DataFrame | pd.Series) else value
        for name, value in options.items()
    }
    function, n = Statistic(statistic, data, further, stype, groups), len(groups)
    draws = None
    if not (parametric or simple):
        if free_bytes_if_short(size := R * n * np.min_scalar_type(n).itemsize) is not None:
            raise ValueError(f"the draws need {size / 1e9:,.1f} GB, which is not free: give simple=True")
        draws = draw_replicates(groups, R, sim)

    def sample(number: int) -> Any:
        if ran_gen is not None:
            return ran_gen(_protected(data), mle)
        return draw_replicates(groups, 1, sim)[0] if draws is None else draws[number]

    evaluate = function.of_sample if parametric else function.of_rows
    t0 = evaluate(data if parametric else np.arange(n))
    if not len(t0):
        raise ValueError("the statistic returned no numbers")
    values = run_user_tasks(
        evaluate,
        sample,
        R,
        workers,
        "replicate",
        user_objects=[statistic, ran_gen, mle, options],
        at_once=_SAMPLES_AT_ONCE if draws is None else None,
    )
    t, failures = _gather(values, t0)
    changed = {"sim": None if sim == "ordinary" else sim, "stype": None if stype == "i" else stype}
    call = format_call("boot", data=data, statistic=statistic, R=R, **changed, strata=strata, **options)
    t0 = NamedVector(t0) if isinstance(t0, pd.Series) else t0
    return Boot(t0, t, sim, strata, ran_gen, mle, call, failures, function, draws if n <= R else None)


def _check_scheme(sim: str, stype: str, strata: Any, ran_gen: Any, simple: bool) -> None:
    if (sim == "parametric") != (ran_gen is not None):
        raise ValueError('sim="parametric" and ran_gen, which simulates a sample, go together')
    if sim == "parametric" and strata is not None:
        raise ValueError("a parametric bootstrap has no strata: let ran_gen respect them")
    if simple and (sim, stype) != ("ordinary", "i"):
        raise ValueError('simple=True needs sim="ordinary" and stype="i"')


def _read_data(data: Any) -> Any:
    """Data that later edits cannot reach, and that positions can index."""
    if isinstance(data, Mapping):
        data = as_frame(data)
    if isinstance(data, pd.DataFrame | pd.Series):
        return by_position(snapshot(data))
    return np.array(data) if isinstance(data, np.ndarray | list | tuple | range) else data


def _protected(data: Any) -> Any:
    if isinstance(data, pd.DataFrame | pd.Series):
        return snapshot(data)
    return data.copy() if isinstance(data, np.ndarray) else data


def _read_strata(strata: Any, data: Any) -> Positions:
    if isinstance(data, str) or not hasattr(data, "__len__") or not len(data):
        raise ValueError("data must be a table, an array or a vector, with at least one row")
    if strata is None:
        return np.zeros(len(data), np.intp)
    check_paired((len(data), 1), index_of(data), strata, ("data", "strata"))
    codes = factorize(strata, "strata").drop_unused().codes.astype(np.intp)
    if missing := np.count_nonzero(codes < 0):
        raise ValueError(f"strata has {missing} missing values")
    return codes


def _read_value(value: Any) -> Any:
    """What the statistic returned, as numbers in R's order: a Series if they have names."""
    if isinstance(value, float):
        return np.array([value])
    if isinstance(value, Mapping):
        value = pd.Series(value)
    if isinstance(value, pd.Series) and value.dtype == np.float64:
        return value
    if isinstance(value, list | tuple) and not all(map(np.isscalar, value)):
        value = np.concatenate([np.ravel(part, order="F") for part in value])
    try:
        if value is None:
            raise TypeError
        numbers = np.array(value, dtype=np.float64).ravel(order="F")
    except (TypeError, ValueError):
        raise TypeError(f"the statistic must return numbers, not {type(value).__name__}") from None
    return pd.Series(numbers, value.index) if isinstance(value, pd.Series) else numbers


def _gather(values: list[Any], t0: Any) -> tuple[Matrix, dict[int, str]]:
    t, failures = np.full((len(values), len(t0)), np.nan), {}
    for number, value in enumerate(values):
        if isinstance(value, Failure):
            failures[number] = value.reason
        elif len(value) != len(t0):
            failures[number] = f"it returned {len(value)} numbers, but {len(t0)} for the data"
        else:
            t[number] = value.to_numpy() if isinstance(value, pd.Series) else value
    if failures:
        reason = Counter(failures.values()).most_common(1)[0][0]
        if len(failures) == len(values):
            raise ValueError(f"the statistic failed in every replicate: {reason}")
        warn(f"the statistic failed in {len(failures)} of {len(values)} replicates, which are NaN: {reason}")
    return t, failures

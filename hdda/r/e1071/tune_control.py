"""``tune.control``: how `tune` resamples the rows and sums up the errors."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._typing import Positions, Vector
from hdda.folds import Resample, sliced_permutation
from hdda.inputs.arguments import check_count, check_flag, check_number, match_arg
from hdda.rng import sample_positions

Aggregate = Callable[[Vector], float]


def _mean(errors: Vector) -> float:
    """Rounded once, so that settings with the same errors in another order stay tied."""
    return statistics.mean(errors.tolist())


def _deviation(errors: Vector) -> float:
    return float(errors.std(ddof=1)) if len(errors) > 1 else np.nan


@dataclass(frozen=True)
class TuneControl:
    """The arguments of `tune_control`, checked."""

    random: int
    nrepeat: int
    repeat_aggregate: Aggregate
    sampling: str
    sampling_aggregate: Aggregate
    sampling_dispersion: Aggregate
    cross: int
    fix: float
    nboot: int
    boot_size: float
    best_model: bool
    performances: bool
    error_fun: Callable[[Any, Any], float] | None


def tune_control(
    random: int = False,
    nrepeat: int = 1,
    repeat_aggregate: Aggregate | None = None,
    sampling: str = "cross",
    sampling_aggregate: Aggregate | None = None,
    sampling_dispersion: Aggregate | None = None,
    cross: int = 10,
    fix: float = 2 / 3,
    nboot: int = 10,
    boot_size: float = 9 / 10,
    best_model: bool = True,
    performances: bool = True,
    error_fun: Callable[[Any, Any], float] | None = None,
) -> TuneControl:
    """Set how `tune` estimates each setting's error.

    Parameters
    ----------
    random : int
        Try only this many settings, drawn from the grid.
    nrepeat, repeat_aggregate : int and callable
        The number of fits to each training set, and what sums up their errors: by default the mean.
    sampling : {"cross", "fix", "bootstrap"}
    sampling_aggregate, sampling_dispersion : callable
        Of the training sets' errors: by default their mean and standard deviation.
    cross : int
        The number of folds.
    fix : float
        The share of the rows in a fixed training set.
    nboot, boot_size : int and float
        The number of bootstrap samples, and their size as a share of the rows.
    best_model, performances : bool
        Whether to fit the best setting to all rows, and to keep every setting's error.
    error_fun : callable, optional
        ``error_fun(truth, predictions)``. By default the error rate, or the mean squared error.

    Returns
    -------
    TuneControl

    Examples
    --------
    >>> tune_control(sampling="boot", nboot=25).sampling
    'bootstrap'
    """
    functions = {
        "repeat_aggregate": repeat_aggregate,
        "sampling_aggregate": sampling_aggregate,
        "sampling_dispersion": sampling_dispersion,
        "error_fun": error_fun,
    }
    for name, function in functions.items():
        if function is not None and not callable(function):
            raise TypeError(f"{name} must be a function, not {function!r}")
    return TuneControl(
        random=int(random) if isinstance(random, bool) else check_count(random, "random", 0),
        nrepeat=check_count(nrepeat, "nrepeat"),
        repeat_aggregate=repeat_aggregate or _mean,
        sampling=match_arg(sampling, ("cross", "fix", "bootstrap"), "sampling"),
        sampling_aggregate=sampling_aggregate or _mean,
        sampling_dispersion=sampling_dispersion or _deviation,
        cross=check_count(cross, "cross", 2),
        fix=check_number(fix, "fix", 0, 1, strict=True),
        nboot=check_count(nboot, "nboot"),
        boot_size=check_number(boot_size, "boot_size", 0, 10, strict=True),
        best_model=check_flag(best_model, "best_model"),
        performances=check_flag(performances, "performances"),
        error_fun=error_fun,
    )


def draw_resamples(control: TuneControl, n: int, has_validation: bool) -> list[Resample]:
    """R's resamples. It shuffles the rows first, even for a bootstrap."""
    if control.sampling == "cross":
        if control.cross > n:
            raise ValueError(f"cross asks for {control.cross} folds, but there are only {n} rows")
        return sliced_permutation(n, control.cross)
    order = sample_positions(n)
    if control.sampling == "fix":
        samples: list[Positions] = [order if has_validation else order[: int(n * control.fix)]]
    else:
        samples = [sample_positions(n, int(n * control.boot_size), True) for _ in range(control.nboot)]
    return [Resample.from_training(rows, n) for rows in samples]


def describe_sampling(control: TuneControl, n: int) -> str:
    """R's words for the resampling."""
    if control.sampling == "cross":
        return "leave-one-out" if control.cross == n else f"{control.cross}-fold cross validation"
    return "bootstrapping" if control.sampling == "bootstrap" else "fixed training/validation set"

"""caret's ``trainControl``, and the resamples that it asks for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._typing import Positions
from hdda.conditions import warn
from hdda.folds import Resample
from hdda.frames.columns import Column
from hdda.inputs.arguments import check_count, check_flag, check_number, match_arg
from hdda.r.caret.measures import defaultSummary
from hdda.r.caret.splits import (
    createDataPartition,
    createFolds,
    createMultiFolds,
    createResample,
    numbered_names,
)

_METHODS = ("boot", "cv", "repeatedcv", "LOOCV", "LGOCV", "none")
_KEPT = ("all", "final", "none")


@dataclass(frozen=True, eq=False)
class TrainControl:
    """The checked arguments of `trainControl`. In a fit's ``control``, the rows and seeds are filled in."""

    method: str
    number: int
    repeats: int | None
    p: float
    verboseIter: bool
    returnData: bool
    returnResamp: str
    savePredictions: str
    classProbs: bool
    summaryFunction: Callable[..., Any]
    selectionFunction: str | Callable[..., Any]
    preProcOptions: dict[str, Any]
    sampling: str | None
    index: Mapping[str, Positions] | None
    indexOut: Mapping[str, Positions] | None
    indexFinal: Positions | None
    seeds: list[Any] | None
    allowParallel: bool


def trainControl(
    method: str = "boot",
    number: int | None = None,
    repeats: int | None = None,
    p: float = 0.75,
    search: str = "grid",
    *,
    verboseIter: bool = False,
    returnData: bool = True,
    returnResamp: str = "final",
    savePredictions: bool | str = False,
    classProbs: bool = False,
    summaryFunction: Callable[..., Any] = defaultSummary,
    selectionFunction: str | Callable[..., Any] = "best",
    preProcOptions: Mapping[str, Any] | None = None,
    sampling: str | None = None,
    index: Any = None,
    indexOut: Any = None,
    indexFinal: Any = None,
    seeds: Any = None,
    allowParallel: bool = True,
) -> TrainControl:
    """Say how `train` resamples, what it measures, and how it chooses.

    Parameters
    ----------
    method : {"boot", "cv", "repeatedcv", "LOOCV", "LGOCV", "none"}
        The bootstrap; cross-validation, once or repeated; leaving one row out; random splits; or one fit.
    number : int, optional
        The number of folds, by default 10; or of bootstrap samples or splits, by default 25.
    repeats : int, optional
        For ``"repeatedcv"``.
    p : float
        The share of the rows that ``"LGOCV"`` trains on.
    search : {"grid"}
    verboseIter : bool
        Whether to print a log of the fits.
    returnData : bool
        Whether the fit shows its ``trainingData``.
    returnResamp : {"final", "all", "none"}
        Whose measures the fit's ``resample`` holds: the chosen setting's, or every setting's.
    savePredictions : bool or {"final", "all", "none"}
        Likewise for the held-out predictions in ``pred``. True is ``"all"``.
    classProbs : bool
        Whether to compute the held-out rows' probabilities.
    summaryFunction : callable
        ``f(data, lev, model)`` gives measures by name, from a DataFrame with ``pred``, ``obs``, each class's
        probability, any ``weights`` and ``rowIndex``. See `twoClassSummary`.
    selectionFunction : {"best", "oneSE", "tolerance"} or callable
        The best setting; or the simplest within one standard error, or within 1.5 percent, of it. A function
        gets the results from simplest to most complex, the metric and ``maximize``, and gives a position.
    preProcOptions : dict, optional
        Arguments of `preProcess`.
    sampling : {"up", "down"}, optional
        Balance the classes of each fit's training rows, before any preprocessing.
    index, indexOut : dict or list of arrays, optional
        Each resample's training rows, and its test rows if they are not all the others; from 0.
    indexFinal : array, optional
        The rows of the final fit.
    seeds : list, optional
        For each resample a seed for each fit, and then one seed for the final fit.
    allowParallel : bool
        If False, `train` does not use its ``n_jobs`` or ``scheduler``.

    Returns
    -------
    TrainControl

    Examples
    --------
    >>> trainControl("repeatedcv", repeats=3).number
    10
    """
    method = "LOOCV" if method == "loocv" else method
    if method not in _METHODS:
        raise ValueError(
            f"method must be one of {', '.join(_METHODS)}, not {method!r}; "
            "for any other scheme, give its rows as index and indexOut"
        )
    if search != "grid":
        raise ValueError(f"search={search!r} is not supported: give train a tuneGrid of random settings")
    if repeats is not None and method != "repeatedcv":
        warn('`repeats` has no meaning for this resampling method: did you mean method="repeatedcv"?')
    if not callable(summaryFunction):
        raise TypeError(f"summaryFunction must be a function, such as twoClassSummary: {summaryFunction!r}")
    if not callable(selectionFunction):
        selectionFunction = match_arg(selectionFunction, ("best", "oneSE", "tolerance"), "selectionFunction")
    if not isinstance(savePredictions, str):
        savePredictions = "all" if check_flag(savePredictions, "savePredictions") else "none"
    has_folds = method in ("cv", "repeatedcv")
    if number is None:
        number = 10 if has_folds else 25
    training, tests = _read_index(index, "index"), _read_index(indexOut, "indexOut")
    if tests is not None and len(tests) != len(training or ()):
        raise ValueError("indexOut must go with an index of the same length")
    if training is not None and tests is not None:
        for (name, rows), test in zip(training.items(), tests.values(), strict=True):
            # Testing on exactly the training rows is deliberate: it gives the apparent error.
            if len(shared := np.intersect1d(rows, test)) and len(np.setxor1d(rows, test)):
                raise ValueError(
                    f"index and indexOut share {len(shared):,} rows in {name}: test on other rows"
                )
    return TrainControl(
        method=method,
        number=check_count(number, "number", 2 if has_folds and training is None else 1),
        repeats=check_count(1 if repeats is None else repeats, "repeats") if method == "repeatedcv" else None,
        p=check_number(p, "p", 0, 1, strict=True),
        verboseIter=check_flag(verboseIter, "verboseIter"),
        returnData=check_flag(returnData, "returnData"),
        returnResamp=match_arg(returnResamp, _KEPT, "returnResamp"),
        savePredictions=match_arg(savePredictions, _KEPT, "savePredictions"),
        classProbs=check_flag(classProbs, "classProbs"),
        summaryFunction=summaryFunction,
        selectionFunction=selectionFunction,
        preProcOptions=dict(preProcOptions or {}),
        sampling=None if sampling is None else match_arg(sampling, ("up", "down"), "sampling"),
        index=training,
        indexOut=tests,
        indexFinal=None if indexFinal is None else _read_rows(indexFinal, "indexFinal"),
        seeds=None if seeds is None else [np.ravel(each).tolist() for each in seeds],
        allowParallel=check_flag(allowParallel, "allowParallel"),
    )


def draw_resamples(control: TrainControl, y: Column) -> dict[str, Resample]:
    """The resamples by name, drawn from R's stream unless the control lists them."""
    n, method, index = len(y), control.method, control.index
    for name in ("index", "indexOut", "indexFinal"):
        listed = getattr(control, name)
        for rows in listed.values() if isinstance(listed, dict) else () if listed is None else [listed]:
            if rows.max() >= n or getattr(rows, "n_rows", n) != n:
                raise ValueError(f"{name} must hold positions from 0 among the {n} rows that train uses")
    if method == "none":
        return {}
    if index is None and method == "LOOCV":
        return {name: Resample(np.array([row])) for row, name in enumerate(numbered_names("Fold", n))}
    if index is None:
        index = {
            "cv": lambda: createFolds(y, control.number, returnTrain=True),
            "repeatedcv": lambda: createMultiFolds(y, control.number, control.repeats or 1),
            "LGOCV": lambda: createDataPartition(y, control.number, control.p),
            "boot": lambda: createResample(y, control.number),
        }[method]()
    if control.indexOut is None:
        return {name: Resample.from_training(np.asarray(rows), n) for name, rows in index.items()}
    pairs = zip(index.items(), control.indexOut.values(), strict=True)
    return {name: Resample(np.asarray(test), np.asarray(rows)) for (name, rows), test in pairs}


def describe_resampling(control: TrainControl, n_resamples: int) -> str:
    """The scheme's name in a printout."""
    folds = n_resamples if control.method == "cv" and control.index else control.number
    return {
        "boot": f"Bootstrapped ({n_resamples} reps)",
        "cv": f"Cross-Validated ({folds} fold)",
        "repeatedcv": f"Cross-Validated ({folds} fold, repeated {control.repeats} times)",
        "LOOCV": "Leave-One-Out Cross-Validation",
        "LGOCV": f"Repeated Train/Test Splits Estimated ({n_resamples} reps, {round(100 * control.p, 1):g}%)",
        "none": "None",
    }[control.method]


def _read_index(index: Any, name: str) -> dict[str, Positions] | None:
    if index is None:
        return None
    if not isinstance(index, Mapping):
        listed = list(index)
        index = dict(zip(numbered_names("Resample", len(listed)), listed, strict=True))
    if not index:
        raise ValueError(f"{name} is empty")
    return {str(key): _read_rows(rows, f"each element of {name}") for key, rows in index.items()}


def _read_rows(rows: Any, name: str) -> Positions:
    positions = np.array(rows, subok=True)
    if positions.ndim != 1 or positions.dtype.kind not in "iu" or not len(positions) or positions.min() < 0:
        raise ValueError(f"{name} must be a vector of row positions, counted from 0")
    return positions

"""e1071's ``tune``, ``tune.svm`` and ``tune.knn``."""

# ruff: noqa: E741  (R names an argument l)

import inspect
import itertools
import keyword
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from hdda._core.threads import thread_count
from hdda.conditions import quoted, warn
from hdda.evaluation.user_tasks import Failure, run_user_tasks
from hdda.frames.rows import RowPositions
from hdda.inputs.model_data import is_formula
from hdda.inputs.workers import read_workers
from hdda.printing.tables import PrintedFrame
from hdda.r.class_ import knn
from hdda.r.e1071.svm import svm
from hdda.r.e1071.tune_control import TuneControl, describe_sampling, draw_resamples, tune_control
from hdda.r.e1071.tune_result import Tune
from hdda.r.e1071.tune_subjects import find_subjects, take_subjects
from hdda.r.e1071.tune_trials import Sample, Trials, check_resamples
from hdda.r.generics import predict
from hdda.rng import sample_positions

MAX_SETTINGS = 1_000_000


def tune(
    METHOD: Callable[..., Any],
    train_x: Any,
    train_y: Any = None,
    data: Any = None,
    validation_x: Any = None,
    validation_y: Any = None,
    ranges: Mapping[str, Any] | None = None,
    predict_func: Callable[[Any, Any], Any] = predict,
    tunecontrol: TuneControl | None = None,
    *,
    groups: Any = None,
    n_jobs: int | None = None,
    scheduler: Any = None,
    progress: bool | None = None,
    **options: Any,
) -> Tune:
    """Estimate the error of each setting on a grid, with R's resamples, and fit the best.

    Parameters
    ----------
    METHOD : callable
        A fitter such as `svm`. It is called as ``METHOD(formula, data=..., **setting)`` or as
        ``METHOD(x, y, **setting)``. A setting that fails is reported, and the others stand.
    train_x, train_y, data
        A formula and its table, or the features and the response.
    validation_x, validation_y : optional
        The rows to test on, if the sampling is ``"fix"``. With a formula, one table.
    ranges : dict, optional
        The values of each parameter. The first varies fastest.
    predict_func : callable
        ``predict_func(fit, newdata)`` gives classes or numbers. By default, a `glm` gives its means.
    tunecontrol : TuneControl, optional
        From `tune_control`. By default, ten-fold cross-validation.
    groups : vector, str or False, optional
        Each row's subject, or the name of its column, which is then no feature. The resamples are drawn
        by subject. By default, copies of a row are one subject, and a column that names repeated subjects
        is an error. False says that the rows are independent.
    n_jobs, scheduler, progress
        As in `compare`. They never change the result: a fitter that draws random numbers runs in order,
        without the workers.
    **options
        Further arguments of the fitter.

    Returns
    -------
    Tune

    Examples
    --------
    >>> from hdda import datasets, set_seed, svm
    >>> x, y = datasets.alon()
    >>> set_seed(1)
    >>> tune(svm, x, y, kernel="linear", ranges={"cost": [1e-5, 1e-3]}).best_model.cost
    0.001
    """
    if not callable(METHOD):
        raise TypeError(f"METHOD must be a function, such as svm, not {METHOD!r}")
    control = tune_control() if tunecontrol is None else tunecontrol
    if not isinstance(control, TuneControl):
        raise TypeError(f"tunecontrol must come from tune_control(), not be a {type(control).__name__}")
    workers, grid = read_workers(n_jobs, scheduler, progress), _read_ranges(ranges)
    _check_arguments(METHOD, [*map(_argument, grid), *options])
    if isinstance(groups, str):
        train_x, train_y, data, groups = take_subjects(train_x, train_y, data, groups)
    sample, validation = _read_samples(train_x, train_y, data, validation_x, validation_y, control)
    n = len(sample.truth)
    subjects = None if validation is not None else find_subjects(sample, groups)
    if subjects is None:
        n_units, resamples = n, draw_resamples(control, n, validation is not None)
    else:
        n_units = int(subjects.max()) + 1
        resamples = [each.of_subjects(subjects) for each in draw_resamples(control, n_units, False)]
    check_resamples(sample, resamples, validation is not None)
    labels, settings = _settings(grid, control.random)
    predictor = _predict_response if predict_func is predict else predict_func
    final = trials = Trials(METHOD, sample, validation, options, predictor, control.error_fun)
    if METHOD is svm and predict_func is predict:
        # libsvm releases the GIL, and a trial has no use for its fitted values.
        trials = replace(trials, options=options | {"fitted": False})
        workers = replace(workers, threads=thread_count(n * n * len(settings)))
    shape = (len(settings), len(resamples), control.nrepeat)

    def trial(number: int) -> Any:
        setting, resample, _ = np.unravel_index(number, shape)
        return settings[setting], resamples[resample]

    user_objects = [METHOD, predict_func, control.error_fun, options, grid]
    outcomes = run_user_tasks(
        trials.error, trial, math.prod(shape), workers, "fit", user_objects=user_objects
    )
    errors, failures = _sum_up(np.array(outcomes, dtype=object).reshape(shape), labels, settings, control)
    best = int(np.nanargmin(errors[:, 0]))
    columns = {name: [setting[_argument(name)] for setting in settings] for name in grid}
    table = pd.DataFrame(columns or {"dummyparameter": [0]}, labels)
    performances = pd.concat([table, pd.DataFrame(errors, labels, ["error", "dispersion"])], axis=1)
    return Tune(
        best_parameters=PrintedFrame(table.iloc[best : best + 1]),
        best_performance=float(errors[best, 0]),
        performances=PrintedFrame(performances) if control.performances else None,
        best_model=final.fit(settings[best]) if control.best_model else None,
        method=getattr(METHOD, "__name__", type(METHOD).__name__),
        sampling=describe_sampling(control, n_units),
        nparcomb=len(settings),
        train_ind=[RowPositions(resample.training_rows(n), n) for resample in resamples],
        failures=failures,
    )


def tune_svm(
    x: Any,
    y: Any = None,
    data: Any = None,
    degree: Any = None,
    gamma: Any = None,
    coef0: Any = None,
    cost: Any = None,
    nu: Any = None,
    class_weights: Any = None,
    epsilon: Any = None,
    **options: Any,
) -> Tune:
    """`tune` a support vector machine.

    Parameters
    ----------
    x, y, data
        A formula and its table, or the features and the response.
    degree, gamma, coef0, cost, nu, class_weights, epsilon : optional
        A value, or a list of values to try. The earlier in this list varies faster.
    **options
        Further arguments of `tune` and of `svm`.

    Returns
    -------
    Tune

    Examples
    --------
    >>> from hdda import datasets
    >>> tune_svm(*datasets.alon(), gamma=[1e-4, 1e-3], cost=[1, 10]).nparcomb
    4
    """
    ranges = {"degree": degree, "gamma": gamma, "coef0": coef0, "cost": cost, "nu": nu}
    weights = [class_weights] if isinstance(class_weights, pd.Series) else class_weights
    ranges |= {"class.weights": weights, "epsilon": epsilon}
    return tune(svm, x, y, data, ranges={k: v for k, v in ranges.items() if v is not None}, **options)


@dataclass(frozen=True, eq=False)
class KnnModel:
    """The arguments of `knn` other than its test rows, which is all that it has for a fit."""

    train: Any = field(repr=False)
    cl: Any = field(repr=False)
    k: int = 1
    l: int = 0
    use_all: bool = True

    def predict(self, newdata: Any, prob: bool = False) -> pd.Series:
        """The classes that `knn` gives ``newdata``."""
        return knn(self.train, newdata, self.cl, self.k, self.l, prob, self.use_all)


def tune_knn(x: Any, y: Any, k: Any = None, l: Any = None, **options: Any) -> Tune:
    """`tune` the nearest-neighbour rule.

    Parameters
    ----------
    x, y
        The features and the classes.
    k, l : optional
        A value, or a list of values to try, as in `knn`.
    **options
        Further arguments of `tune`, and ``use_all``.

    Returns
    -------
    Tune

    Examples
    --------
    >>> from hdda import datasets
    >>> tune_knn(*datasets.alon(), k=[1, 3, 5]).performances["k"].tolist()
    [1, 3, 5]
    """
    ranges = {name: values for name, values in (("k", k), ("l", l)) if values is not None}
    return replace(tune(KnnModel, x, y, ranges=ranges, **options), method="knn.wrapper")


def _predict_response(fit: Any, newdata: Any) -> Any:
    """Predictions that can be compared with the response, as a glm's linear predictor cannot."""
    return predict(fit, newdata, **getattr(fit, "_on_response_scale", {}))


def _argument(name: str) -> str:
    """A parameter as Python spells it."""
    return f"{name}_" if keyword.iskeyword(name) else name.replace(".", "_")


def _read_ranges(ranges: Any) -> dict[str, list[Any]]:
    if ranges is not None and not (isinstance(ranges, Mapping) and all(isinstance(k, str) for k in ranges)):
        raise TypeError("ranges must be a dict, from each parameter's name to its values")
    grid = {}
    for name, values in (ranges or {}).items():
        several = pd.api.types.is_list_like(values) and not isinstance(values, Mapping)
        grid[name] = (values.tolist() if hasattr(values, "tolist") else list(values)) if several else [values]
        if not grid[name]:
            raise ValueError(f"ranges gives no value for {name}")
    if (size := math.prod(map(len, grid.values()))) > MAX_SETTINGS:
        raise ValueError(f"ranges make {size:,} settings, but the limit is {MAX_SETTINGS:,}")
    return grid


def _check_arguments(fitter: Callable[..., Any], names: list[str]) -> None:
    """Refuse at once what would make every fit fail."""
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise TypeError(f"{quoted(twice)} is both in ranges and a fixed argument")
    if "subset" in names:
        raise TypeError("tune chooses each fit's rows itself: give it only the rows to use, not subset")
    parameters = inspect.signature(fitter).parameters
    unknown = [name for name in names if name not in parameters]
    if unknown and not any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        raise TypeError(f"{getattr(fitter, '__name__', 'METHOD')}() has no argument {quoted(unknown)}")


def _read_samples(
    x: Any, y: Any, data: Any, validation_x: Any, validation_y: Any, control: TuneControl
) -> tuple[Sample, Sample | None]:
    if validation_x is not None and control.sampling != "fix":
        raise ValueError('validation_x is used only with tunecontrol=tune_control(sampling="fix")')
    if validation_x is None and validation_y is not None:
        raise TypeError("validation_y needs validation_x")
    if not is_formula(x):
        if data is not None:
            raise TypeError("data goes with a formula, but train_x is not one")
        sample, names = Sample.of_arrays(x, y, ("train_x", "train_y")), ("validation_x", "validation_y")
        return sample, None if validation_x is None else Sample.of_arrays(validation_x, validation_y, names)
    if (y is None) == (data is None):
        raise TypeError("a formula takes its table once, as the next argument or as data=")
    sample = Sample.of_formula(x, data if y is None else y)
    if validation_y is not None:
        return sample, Sample.of_arrays(validation_x, validation_y, ("validation_x", "validation_y"))
    return sample, None if validation_x is None else Sample.of_formula(x, validation_x)


def _settings(grid: dict[str, list[Any]], n_drawn: int) -> tuple[pd.Index, list[dict[str, Any]]]:
    """The settings to try, and their positions on the whole grid."""
    names = list(map(_argument, grid))
    every = [
        dict(zip(names, values[::-1], strict=True)) for values in itertools.product(*reversed(grid.values()))
    ]
    if not n_drawn:
        return pd.RangeIndex(len(every)), every
    drawn = sample_positions(len(every), min(n_drawn, len(every)))
    return pd.Index(drawn), [every[position] for position in drawn]


def _sum_up(
    outcomes: np.ndarray, labels: pd.Index, settings: list[dict[str, Any]], control: TuneControl
) -> tuple[np.ndarray, dict[int, str]]:
    """Each setting's error and dispersion, from its (resamples, repeats) outcomes; and why any failed."""
    errors, failures, notes = np.full((len(settings), 2), np.nan), {}, []
    for row, (label, setting, results) in enumerate(zip(labels, settings, outcomes, strict=True)):
        results = results[pd.notna(results).all(axis=1)]
        failed = [result for result in results.flat if isinstance(result, Failure)]
        if failed or not len(results):
            failures[label] = reason = failed[0].reason if failed else "no test row is complete"
            written = ", ".join(f"{name}={value!r}" for name, value in setting.items())
            notes.append(f"{written}: {reason}" if written else reason)
            continue
        by_resample = np.array([control.repeat_aggregate(repeats) for repeats in results.astype(float)])
        errors[row] = control.sampling_aggregate(by_resample), control.sampling_dispersion(by_resample)
    if len(failures) == len(settings):
        raise ValueError(f"every setting failed. {notes[0]}")
    if failures:
        warn(f"{len(failures)} of the {len(settings)} settings failed. {'; '.join(notes[:3])}")
    return errors, failures

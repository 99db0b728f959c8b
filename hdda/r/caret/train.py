"""caret's ``train``."""

from dataclasses import replace
from typing import Any

import numpy as np

from hdda import rng
from hdda.conditions import quoted
from hdda.folds import Resample
from hdda.frames.tables import is_table
from hdda.inputs.arguments import check_count, check_flag
from hdda.inputs.blueprint import FormulaBlueprint
from hdda.inputs.labels import Labels
from hdda.inputs.leakage import check_no_class_lost, check_response_unused
from hdda.inputs.model_data import ModelData, Takes, model_data
from hdda.inputs.subjects import REPEATED_MEASURES, subjects_in
from hdda.inputs.workers import read_workers
from hdda.model import Call
from hdda.parallel import Workers
from hdda.r.caret import train_checks
from hdda.r.caret.control import TrainControl, describe_resampling, draw_resamples, trainControl
from hdda.r.caret.methods.base import TrainMethod
from hdda.r.caret.methods.lookup import find_method
from hdda.r.caret.performance import Performance, summarise
from hdda.r.caret.preprocess import read_recipe
from hdda.r.caret.sample import Features, Sample, predictor_names
from hdda.r.caret.settings import choose, default_settings, read_settings
from hdda.r.caret.summaries import Judge
from hdda.r.caret.train_fit import TrainFit, TrainRows
from hdda.r.caret.train_printout import MAX_SIZES_SHOWN, Outline
from hdda.r.caret.trials import Plan, run_trials

_LARGEST_SEED = 2**31 - 1
_LARGEST_FIT_SEED = 10**6
_ASK_FOR_INDEX = (
    "pass trainControl(index=groupKFold(subject, k)), so that its rows are held out together, or any index, "
    "such as createFolds(y, returnTrain=True), if the rows are independent"
)


def train(
    x: Any = None,
    y: Any = None,
    method: Any = "rf",
    preProcess: Any = None,
    *,
    form: str | None = None,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str = "na.fail",
    contrasts: Any = None,
    metric: str | None = None,
    maximize: bool | None = None,
    trControl: TrainControl | None = None,
    tuneGrid: Any = None,
    tuneLength: int | None = None,
    n_jobs: int | None = None,
    scheduler: Any = None,
    progress: bool | None = None,
    **options: Any,
) -> TrainFit:
    """Measure a method's settings by resampling, and fit the best to all the rows.

    After the same ``set_seed``, the resamples and the state of the stream afterwards are R's. But copies of
    a row are held out together, and a column of repeated subjects is an error that asks for ``index``.

    Parameters
    ----------
    x, y : features and response, or a formula and its table
        A factor, text or logical response is classified, and numbers are regressed.
    method : str or scikit-learn estimator
        ``glm``, ``lm``, ``glmnet``, ``multinom``, ``lda``, ``qda``, ``sda``, ``pam``, ``naive_bayes``,
        ``knn``, ``pls``, ``svmLinear``, ``svmLinear2``, ``svmRadial``; or any other rule of `compare`.
    preProcess : str or list of str, optional
        Steps of `preProcess`, which are learnt afresh within each resample.
    form, data, weights, subset, contrasts
        As ``formula`` and the others in `glm`.
    na_action : {"na.fail", "na.omit", "na.pass"}
        For a formula. Pass missing values on if ``preProcess`` imputes them.
    metric : str, optional
        The measure to choose by: by default ``"Accuracy"`` or ``"RMSE"``.
    maximize : bool, optional
        By default true, except for ``RMSE``, ``MAE`` and ``logLoss``.
    trControl : TrainControl, optional
        From `trainControl`: by default, 25 bootstrap samples.
    tuneGrid : DataFrame, optional
        The settings, with a column for each parameter; see `expand_grid`.
    tuneLength : int, optional
        Without a grid, the number of values of each parameter: by default 3.
    n_jobs, scheduler, progress
        As in `compare`. The result does not depend on them.
    **options
        Passed to the method's fitting function, or to an estimator's ``set_params``.

    Returns
    -------
    TrainFit

    Examples
    --------
    >>> from hdda import set_seed, trainControl
    >>> rows = {"dose": [1, 2, 3, 4, 6, 7, 8, 9], "y": ["a", "a", "a", "a", "b", "b", "b", "b"]}
    >>> set_seed(1)
    >>> fit = train("y ~ dose", rows, "knn", tuneGrid={"k": [1, 7]}, trControl=trainControl("LOOCV"))
    >>> fit.results
      k Accuracy Kappa
    1 1        1     1
    2 7        0    -1
    >>> fit.predict({"dose": [2.5, 10]}).tolist()
    ['a', 'b']
    """
    arguments = dict(locals())
    learner, name = find_method(method), method if isinstance(method, str) else type(method).__name__
    train_checks.check_options(options, learner, name)
    control = trainControl() if trControl is None else trControl
    if not isinstance(control, TrainControl):
        raise TypeError(f"trControl must come from trainControl(), not be a {type(control).__name__}")
    workers = read_workers(n_jobs, scheduler, progress)
    maximize = None if maximize is None else check_flag(maximize, "maximize")
    length = (
        (1 if control.method == "none" else 3)
        if tuneLength is None
        else check_count(tuneLength, "tuneLength")
    )
    recipe = None if preProcess is None else read_recipe(preProcess, control.preProcOptions, "preProcess")
    takes = Takes(
        factors=True, missing=learner.takes_missing or bool(recipe and recipe.imputes), unused_levels=True
    )
    rows = {"weights": weights, "subset": subset, "na_action": na_action, "contrasts": contrasts}
    read = model_data(x, y, formula=form, data=data, takes=takes, **rows)
    sample = _read_sample(read, learner, name, None if isinstance(method, str) else x)
    train_checks.check_task(sample, learner, name, control)
    train_checks.check_metric(metric, sample, control)
    settings = None if tuneGrid is None else read_settings(tuneGrid, learner)

    resampling_seed = int(rng.sample_positions(_LARGEST_SEED, 1)[0]) + 1
    with rng.side_stream(resampling_seed, rng.uses_rounding()):
        resamples = _draw_by_subject(control, sample, read, x)
    if settings is None:
        settings = default_settings(learner.grid(sample.prepared(None, recipe, 0), length), learner)
    if control.method == "none" and len(settings) > 1:
        raise ValueError(
            f'method="none" fits one setting, but tuneGrid or the default grid has {len(settings)}'
        )
    judge = Judge(control.summaryFunction, sample.response, sample.classes, sample.weights, name)
    plan = Plan(sample, learner, settings, options, recipe, control, judge, rng.uses_rounding())

    performance, trials, seeds = Performance(settings, judge.names or ()), [], None
    if resamples:
        fit_seeds, last_seed = _fit_seeds(control, len(resamples), len(plan.seeded_fits))
        trials = run_trials(
            plan, resamples, fit_seeds, workers if control.allowParallel else Workers(progress=progress)
        )
        performance, seeds = summarise(plan, resamples, trials), [*fit_seeds.tolist(), [last_seed]]
        rng.seed_stream(last_seed)
    else:
        _skip_trial_summary(plan)
    usual = "RMSE" if sample.classes is None else "Accuracy"
    metric, maximize = train_checks.read_metric(metric, maximize, performance.names, usual)
    best = _best_setting(plan, performance, metric, maximize, len(resamples))
    final = _final_sample(plan, resampling_seed)
    if control.verboseIter:
        _log_choice(plan, best)
    blueprint = read.blueprint
    return TrainFit(
        _call=Call.of(train, arguments | {"x": x if form is None else form, "form": None}, read),
        _blueprint=replace(blueprint, lenient=False)
        if isinstance(blueprint, FormulaBlueprint)
        else blueprint,
        _training=TrainRows(read, plan, resamples, trials, seeds),
        method=name,
        metric=metric,
        maximize=maximize,
        preProcess=final.steps,
        _model=learner.fit(final, plan.request([best])),
        _classes=sample.classes,
        _performance=performance,
        _best=best,
        _outline=_outline(plan, read, resamples),
        _returned_resamples=control.returnResamp,
    )


def _read_sample(read: ModelData, method: TrainMethod, name: str, own_table: Any) -> Sample:
    """The rows, safe from later edits of the user's arrays. An estimator gets its ``own_table``."""
    features, rows = Features.of(read, own_table), np.arange(len(read))
    given = features.given
    if given is not None and read.kept is not None and is_table(given):
        features = replace(features, given=given.iloc[read.kept])
    response = train_checks.read_response(read, method, name, own_table is not None)
    if isinstance(response, Labels):
        return Sample(features, response.codes, response.without_rows(), read.weights, rows).take(rows)
    return Sample(features, response, None, read.weights, rows).take(rows)


def _draw_by_subject(control: TrainControl, sample: Sample, read: ModelData, x: Any) -> dict[str, Resample]:
    """R's resamples, of the original rows if some are copies. A column of subjects asks for ``index``."""
    y = sample.response if sample.classes is None else read.labels.factor
    if control.method != "none" and read.frame is not None:
        check_response_unused(read.frame.encoding.terms)
        if sample.classes is not None:
            check_no_class_lost(read.frame)
    if control.method == "none" or control.index is not None:
        return draw_resamples(control, y)
    labels = None if sample.classes is None else read.labels.codes
    if (copies := subjects_in(read, x, labels, _ASK_FOR_INDEX, REPEATED_MEASURES)) is None:
        return draw_resamples(control, y)
    drawn = draw_resamples(replace(control, indexFinal=None), y[np.unique(copies, return_index=True)[1]])
    return {name: resample.of_subjects(copies) for name, resample in drawn.items()}


def _fit_seeds(control: TrainControl, n_resamples: int, n_fits: int) -> tuple[np.ndarray, int]:
    """A seed for each resample and fit, and one for the final fit."""
    if control.seeds is None:
        drawn = rng.sample_positions(_LARGEST_FIT_SEED, n_resamples * n_fits + 1) + 1
        return drawn[:-1].reshape(n_resamples, n_fits), int(drawn[-1])
    given = control.seeds
    if len(given) <= n_resamples or any(len(row) < n_fits for row in given[:n_resamples]) or not given[-1]:
        raise ValueError(
            f"seeds must be {n_resamples} vectors of {n_fits} integers, and then one more integer"
        )
    return np.array([row[:n_fits] for row in given[:n_resamples]], dtype=int), int(given[-1][0])


def _skip_trial_summary(plan: Plan) -> None:
    """Make the draws with which R tries its summary function on ten made-up rows. Only "none" shows them."""
    sample, n = plan.sample, len(plan.sample.rows)
    for _ in range(2):
        rng.sample_positions(n if sample.classes is None else min(n, 10), min(n, 10))
    if sample.classes is not None and plan.control.classProbs:
        rng.uniform(min(n, 10) * sample.classes.n_classes)
    for _ in range(1 if sample.weights is None else 2):
        rng.sample_positions(n, min(n, 10))


def _best_setting(plan: Plan, performance: Performance, metric: str, maximize: bool, n_resamples: int) -> int:
    if performance.means is None or len(plan.settings) == 1:
        return 0
    column, order = performance.names.index(metric), plan.settings.simplest_first(plan.method.simplest)
    values, rule = performance.means[order, column], plan.control.selectionFunction
    if np.isnan(values).all():
        raise ValueError(f"{metric} is missing for every setting, so none can be chosen")
    if callable(rule):
        results = performance.results().iloc[order].reset_index(drop=True)
        return order[
            check_count(rule(results, metric, maximize), "selectionFunction's result", 0, len(order) - 1)
        ]
    if rule == "oneSE" and performance.deviations is None:
        raise ValueError('selectionFunction="oneSE" needs a standard error, which LOOCV does not give')
    deviations = None if performance.deviations is None else performance.deviations[order, column]
    return order[choose(rule, values, deviations, n_resamples, maximize)]


def _final_sample(plan: Plan, seed: int) -> Sample:
    sample, rows = plan.sample, plan.control.indexFinal
    if rows is not None:
        sample = sample.take(np.asarray(rows))
        if sample.classes is not None and len(sample.split.present) < sample.classes.n_classes:
            raise ValueError(
                f"indexFinal lacks {quoted(np.delete(sample.classes.levels, sample.split.present))}"
            )
    return sample.prepared(plan.control.sampling, plan.recipe, seed, quiet=False)


def _log_choice(plan: Plan, best: int) -> None:
    if plan.control.method != "none":
        print("Aggregating results")
    if len(plan.settings) > 1:
        print("Selecting tuning parameters")
    print(f"Fitting {', '.join(plan.settings.describe(best, 3)) or 'final model'} on full training set")


def _outline(plan: Plan, read: ModelData, resamples: dict[str, Resample]) -> Outline:
    control, first = plan.control, list(resamples.values())[:MAX_SIZES_SHOWN]
    return Outline(
        label=plan.method.label,
        n_samples=len(read),
        n_final=None if control.indexFinal is None else len(control.indexFinal),
        n_predictors=len(predictor_names(read)),
        resampling=describe_resampling(control, len(resamples)),
        sizes=tuple(len(resample.training_rows(len(read))) for resample in first),
        sampling=control.sampling,
        selection="custom" if callable(control.selectionFunction) else control.selectionFunction,
    )

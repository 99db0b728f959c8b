"""``compare``: the errors of several rules, estimated on the same rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hdda.api.comparison import Comparison
from hdda.api.resampling import DEFAULT_FOLDS, cross_validation, holdout, separate_test
from hdda.api.study_data import check_complete, read_for_rules, study_data
from hdda.conditions import quoted, warn
from hdda.evaluation.estimators import EstimatorRule
from hdda.evaluation.measures import METRICS
from hdda.evaluation.rules import NamedRule, default_rules, parse_rule
from hdda.evaluation.study import run_study
from hdda.inputs.arguments import check_count, match_arg
from hdda.inputs.model_data import ModelData
from hdda.inputs.workers import read_workers
from hdda.rng import uniform


def compare(
    x: Any,
    y: Any = None,
    rules: Any = None,
    folds: int = DEFAULT_FOLDS,
    repeats: int | None = None,
    seed: int | None = None,
    *,
    metric: str = "error",
    prior: Any = None,
    test: Any = None,
    groups: Any = None,
    data: Any = None,
    n_jobs: int | None = None,
    scheduler: Any = None,
    progress: bool | None = None,
) -> Comparison:
    """Estimate how well classification rules predict, each with an interval.

    Every rule meets the same folds, and does all its selection and tuning inside them. The intervals
    reflect the number of samples: more repeats steady an estimate but do not narrow its interval.

    Parameters
    ----------
    x : array or data frame of shape (n, p), or str
        The features, or a formula. Text, logical and categorical columns are factors.
    y : array_like of shape (n,)
        The classes, or the table of a formula.
    rules : list or dict, optional
        Names of the form ``method`` or ``method+score+select``, and scikit-learn classifiers; a dict
        gives them names of your own. The methods are ``logistic``, ``linear``, ``lasso``, ``naive_bayes``,
        ``lda``, ``qda``, ``dlda``, ``fisher``, ``thomaz``, ``rda``, ``ledoit_wolf``, ``sda``, ``factor1``,
        ``factor2``, ..., ``pam``, ``knn``, ``svm``, ``svm_radial``, ``sparse``, ``auto`` and the others that
        ``hdda compare --help`` lists. The score is ``t`` or ``cat``; select is ``hc``, ``fndr``, ``fdr`` or
        a number of features. By default, several that suit the shape of ``x``.
    folds : int
        The number of stratified folds; n or more leaves one row out at a time.
    repeats : int, optional
        How often the rows are dealt afresh. By default up to 5 times, enough for 500 predictions; with
        ``test``, once.
    seed : int, optional
        Fixes the result, whatever ``n_jobs`` is. By default it is drawn from `set_seed`'s stream.
    metric : {"error", "balanced_error", "auc", "log_loss"}
        The measure that ranks the rules, and gets the intervals and differences. All four are reported.
    prior : sequence, dict or Series, optional
        The classes' probabilities, for every rule; by default their proportions in the training rows. Equal
        ones make a rule look for a rare class. The measures still describe the rows as they were sampled.
    test : float or (x, y), optional
        In place of folds: a share of the rows to hold out, or separate test rows.
    groups : array_like of shape (n,), str or False, optional
        The subject of each row, or the column that holds it. A subject's rows are held out together, in the
        folds that tune a rule too, and count as one in the intervals. By default, a column that may be the
        subject is an error; False says that the rows are independent.
    data : data frame, optional
        The table of a formula.
    n_jobs : int, optional
        Processes for joblib to run the folds on; -1 is one for each core.
    scheduler : str or distributed.Client, optional
        A Dask cluster to run the folds on.
    progress : bool, optional
        Show a progress bar on standard error. By default, only for long work in a terminal or notebook.

    Returns
    -------
    Comparison
        With ``table``, ``differences``, ``best``, ``baseline``, ``by_class``, ``predictions`` and
        ``failures``. A rule that fails gets a warning and NaN, and the other results are kept.

    Examples
    --------
    >>> from hdda import datasets
    >>> result = compare(*datasets.singh2002(), rules=["sda+cat+hc", "fisher+t+hc"], seed=1)
    >>> result.best
    'sda+cat+hc'
    """
    metric, named = match_arg(metric, METRICS, "metric"), None if rules is None else _read_rules(rules)
    workers = read_workers(n_jobs, scheduler, progress)
    if test is not None and folds != DEFAULT_FOLDS:
        raise ValueError("give either folds or test")
    read = read_for_rules(x, y, data, groups)
    named = named or _read_rules(default_rules(*read.x.shape))
    if metric == "log_loss" and not any(rule.gives_posteriors for rule in named.values()):
        raise ValueError(f"metric='log_loss' needs probabilities, which {quoted(named)} cannot give")
    complete = not all(rule.takes_missing for rule in named.values())
    if complete:
        check_complete(read)
    needs_table = any(isinstance(rule, EstimatorRule) for rule in named.values())
    rows = study_data(read, x if needs_table else None, prior)
    seed = int(uniform(1)[0] * 2**31) if seed is None else check_count(seed, "seed", 0, 2**53)
    if test is None:
        plan = cross_validation(rows, read, folds, repeats, np.random.default_rng(seed))
    elif not isinstance(test, tuple | list):
        plan = holdout(rows, read, test, repeats, np.random.default_rng(seed))
    elif repeats in (None, 1):
        plan = separate_test(rows, read, x, groups, test, complete)
    else:
        raise ValueError("repeats has no meaning when the test rows are given")

    outcomes = run_study(plan.data, named, plan.resamples, seed, workers)
    result = Comparison.of(outcomes, plan, read.labels.without_rows(), metric, _describe(read), seed)
    for name, reason in result.failures.items():
        warn(f"the rule {name} failed: {reason}")
    return result


def _read_rules(rules: Any) -> dict[str, NamedRule | EstimatorRule]:
    if isinstance(rules, str) or hasattr(rules, "fit"):
        rules = [rules]
    if not isinstance(rules, Mapping):
        rules = _named(list(rules))
    if not rules:
        raise ValueError("rules is empty")
    return {str(name): _read_rule(rule) for name, rule in rules.items()}


def _read_rule(rule: Any) -> NamedRule | EstimatorRule:
    if isinstance(rule, str):
        return parse_rule(rule)
    if isinstance(rule, type) or not all(hasattr(rule, method) for method in ("fit", "predict")):
        raise TypeError(f"rules must be names or scikit-learn classifiers (instances), not {rule!r}")
    return EstimatorRule(rule)


def _named(rules: list[Any]) -> dict[str, Any]:
    """An estimator goes by its class, numbered from the second of a kind."""
    named: dict[str, Any] = {}
    for rule in rules:
        name = stem = rule if isinstance(rule, str) else type(rule).__name__
        for number in range(2, len(named) + 2):
            name = f"{stem}_{number}" if name in named and not isinstance(rule, str) else name
        named[name] = rule
    return named


def _describe(read: ModelData) -> str:
    n, p = read.x.shape
    sizes = [
        f"{level}: {count:,}" for level, count in zip(read.labels.levels, read.labels.counts, strict=True)
    ]
    classes = ", ".join(sizes) if len(sizes) <= 6 else f"{len(sizes)} classes"
    n_omitted = 0 if read.frame is None else len(read.frame.omitted)
    omitted = f"; {n_omitted:,} incomplete rows left out" if n_omitted else ""
    return f"{n:,} samples ({classes}), {p:,} features{omitted}"

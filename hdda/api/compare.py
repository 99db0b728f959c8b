"""``compare``: the errors of several rules, estimated on the same rows."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Positions
from hdda.api.comparison import Comparison
from hdda.conditions import quoted, warn
from hdda.evaluation.estimators import EstimatorRule
from hdda.evaluation.folds import Folds, stratified_folds, stratified_holdout
from hdda.evaluation.intervals import effective_size, independent_size
from hdda.evaluation.rules import Rule, default_rules, parse_rule
from hdda.evaluation.sample import Sample
from hdda.evaluation.study import run_study
from hdda.frames.columns import factorize
from hdda.frames.tables import index_of
from hdda.inputs.arguments import check_count, check_flag, check_number
from hdda.inputs.study import StudyData, read_study, stack_rows
from hdda.inputs.training import check_paired
from hdda.rng import uniform

MOST_REPEATS = 1000


def compare(
    x: Any,
    y: Any = None,
    rules: Any = None,
    folds: int = 10,
    repeats: int | None = None,
    seed: int | None = None,
    *,
    test: Any = None,
    groups: Any = None,
    data: Any = None,
    n_jobs: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> Comparison:
    """Estimate the error rates of classification rules, each with an interval.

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
        ``dlda``, ``fisher``, ``thomaz``, ``rda``, ``ledoit_wolf``, ``sda``, ``factor1``, ``factor2``, ...,
        ``pam``, ``svm``, ``sparse`` and ``auto``. The score is ``t`` or ``cat``; select is ``hc``,
        ``fndr``, ``fdr`` or a number of features. By default, several that suit the shape of ``x``.
    folds : int
        The number of stratified folds; n or more leaves one row out at a time.
    repeats : int, optional
        How often the rows are dealt afresh. By default up to 5 times, enough for 500 predictions; with
        ``test``, once.
    seed : int, optional
        Fixes the result, whatever ``n_jobs`` is. By default it is drawn from `set_seed`'s stream.
    test : float or (x, y), optional
        In place of folds: a share of the rows to hold out, or separate test rows.
    groups : array_like of shape (n,), optional
        The subject of each row. A subject's rows are held out together, and count as one in the intervals.
    data : data frame, optional
        The table of a formula.
    n_jobs : int, optional
        Processes for joblib to run the folds on; -1 is one for each core.
    scheduler : str or distributed.Client, optional
        A Dask cluster to run the folds on.
    progress : bool
        Show a progress bar on standard error.

    Returns
    -------
    Comparison
        With ``table``, ``differences``, ``best`` and ``failures``. A rule that fails gets a warning and
        NaN, and the other results are kept.

    Examples
    --------
    >>> from hdda import datasets
    >>> result = compare(*datasets.singh2002(), rules=["sda+cat+hc", "fisher+t+hc"], seed=1)
    >>> result.best
    'sda+cat+hc'
    """
    named = None if rules is None else _read_rules(rules)
    read = read_study(x, y, data)
    _refuse_giveaways(read, x, y)
    named = named or _read_rules(default_rules(*read.rows.x.shape))
    seed = int(uniform(1)[0] * 2**31) if seed is None else check_count(seed, "seed", 0, 2**53)
    repeats = None if repeats is None else check_count(repeats, "repeats", 1, MOST_REPEATS)

    sample = Sample(read.rows, read.labels.codes, read.labels.classes.to_numpy())
    rng = np.random.default_rng(seed)
    if test is not None and folds != 10:
        raise ValueError("give either folds or test")
    subjects = np.arange(len(sample.labels)) if groups is None else _read_groups(groups, read, x)
    classes = sample.labels[np.unique(subjects, return_index=True)[1]]  # that of each subject's first row
    if isinstance(test, tuple | list):
        if repeats not in (None, 1) or groups is not None:
            raise ValueError("repeats and groups have no meaning when the test rows are given")
        sample = _with_test_rows(sample, read, test)
        dealt = [np.arange(len(read.rows.x), len(sample.labels))]
        design, size = f"Tested on {len(dealt[0]):,} separate rows", float(len(dealt[0]))
    else:
        if test is None:
            dealt, design = _cross_validation(classes, check_count(folds, "folds", 2), repeats, rng)
        else:
            share = check_number(test, "test", 0, 1, strict=True)
            dealt, design = _holdout(classes, share, repeats, rng, "rows" if groups is None else "groups")
        if groups is not None:
            dealt = [np.flatnonzero(np.isin(subjects, fold)) for fold in dealt]
            design += f", keeping each of {len(classes):,} groups whole"
        size = independent_size(subjects if test is None else subjects[dealt[0]])
    if not all(rule.takes_missing for rule in named.values()):
        read.encoder.check_complete(sample.rows, "x" if test is None else "x or test")
    if not any(isinstance(rule, EstimatorRule) for rule in named.values()):
        sample = replace(sample, rows=replace(sample.rows, table=None))

    progress = check_flag(progress, "progress")
    outcomes = run_study(sample, named, dealt, seed, n_jobs=n_jobs, scheduler=scheduler, progress=progress)
    sizes = {}
    for name, outcome in outcomes.items():
        if outcome.failure:
            warn(f"the rule {name} failed: {outcome.failure}")
        elif test is None:
            shares = read.labels.counts / len(sample.labels)
            sizes[name] = effective_size(size, float(outcome.wrong.mean()), shares)
        else:
            sizes[name] = size
    return Comparison(outcomes, sizes, _describe(read), design, seed)


def _refuse_giveaways(read: StudyData, x: Any, y: Any) -> None:
    """Refuse the classes themselves as a feature, and the row numbers that a saved table brings along."""
    name = y.name if isinstance(y, pd.Series) else None
    if isinstance(x, pd.DataFrame) and name in x and np.array_equal(x[name].astype(str), y.astype(str)):
        raise ValueError(f"x holds the classes themselves, in column '{name}': drop it")
    table = read.rows.table
    if isinstance(table, pd.DataFrame) and (first := table.columns[0]) in ("X", "Unnamed: 0"):
        values = table.iloc[:, 0]
        if values.dtype.kind in "iuf" and np.array_equal(
            np.sort(values), values.min() + np.arange(len(values))
        ):
            raise ValueError(
                f"column '{first}' only numbers the rows: drop it, or rename it if it is a feature"
            )


def _read_groups(groups: Any, read: StudyData, x: Any) -> Positions:
    """Each row's subject, from 0. A row that has none is its own."""
    if read.omitted:
        raise ValueError(
            f"groups cannot be paired with the rows: drop the {read.omitted} incomplete ones first"
        )
    check_paired(read.rows.x.shape, index_of(x), groups, ("x", "groups"))
    codes = factorize(groups, "groups").codes
    subjects = pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]
    if not subjects.any():
        raise ValueError("groups has only one value")
    return np.asarray(subjects)


def _read_rules(rules: Any) -> dict[str, Rule]:
    if isinstance(rules, str) or hasattr(rules, "fit"):
        rules = [rules]
    if not isinstance(rules, Mapping):
        rules = _named(list(rules))
    if not rules:
        raise ValueError("rules is empty")
    return {str(name): _read_rule(rule) for name, rule in rules.items()}


def _read_rule(rule: Any) -> Rule:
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


def _cross_validation(
    labels: Positions, folds: int, repeats: int | None, rng: np.random.Generator
) -> tuple[Folds, str]:
    if folds >= len(labels):
        return stratified_folds(labels, folds, rng), "Leave-one-out cross-validation"
    repeats = repeats or min(math.ceil(500 / len(labels)), 5)
    dealt = [fold for _ in range(repeats) for fold in stratified_folds(labels, folds, rng)]
    return dealt, f"Stratified {folds}-fold cross-validation{_times(repeats)}"


def _holdout(
    labels: Positions, share: float, repeats: int | None, rng: np.random.Generator, units: str
) -> tuple[Folds, str]:
    dealt = [stratified_holdout(labels, share, rng) for _ in range(repeats or 1)]
    if len(dealt[0]) == 0:
        raise ValueError(f"test={share:g} holds out none of the {len(labels)} {units}")
    return dealt, f"Tested on {len(dealt[0]):,} held-out {units}{_times(len(dealt))}"


def _with_test_rows(sample: Sample, read: StudyData, test: Any) -> Sample:
    """The training rows, then the test rows. A class that only these have is numbered last."""
    if len(test) != 2:
        raise ValueError("test must be a share of the rows or a pair (x, y)")
    rows, _ = read.encoder.encode(test[0], "test[0]")
    check_paired(rows.x.shape, index_of(test[0]), test[1], ("test[0]", "test[1]"))
    truth = factorize(test[1], "test[1]").drop_unused()
    if len(truth) == 0 or (truth.codes < 0).any():
        raise ValueError("test[1] is empty or has missing labels")
    unseen = truth.recode(read.labels.levels)[1]
    if len(unseen) == len(truth.levels):
        raise ValueError(f"test[1] has {quoted(unseen)}, but the classes are {quoted(read.labels.levels)}")
    if unseen:
        warn(f"test[1] has the classes {quoted(unseen)}, which no rule can predict")
    codes = truth.recode((*read.labels.levels, *unseen))[0]
    return Sample(stack_rows(sample.rows, rows), np.concatenate([sample.labels, codes]), sample.classes)


def _times(repeats: int) -> str:
    return f", {repeats} repeats" if repeats > 1 else ""


def _describe(read: StudyData) -> str:
    n, p = read.rows.x.shape
    sizes = [
        f"{level} {count:,}" for level, count in zip(read.labels.levels, read.labels.counts, strict=True)
    ]
    classes = ", ".join(sizes) if len(sizes) <= 6 else f"{len(sizes)} classes"
    omitted = f"; {read.omitted:,} incomplete rows left out" if read.omitted else ""
    return f"{n:,} samples ({classes}), {p:,} features{omitted}"

"""``DACrossVal``: repeated cross-validation of any training function."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Array, Positions
from hdda.folds import sliced_folds, training_rows
from hdda.frames.columns import factorize
from hdda.inputs.arguments import check_count, check_flag
from hdda.inputs.labels import Labels
from hdda.metrics import confusion_counts
from hdda.r.generics import predict
from hdda.r.hidimda.pipeline import read_group_prior
from hdda.r.hidimda.select import read_samples


def DACrossVal(
    x: Any = None,
    grouping: Any = None,
    TrainAlg: Callable[..., Any] | None = None,
    EvalAlg: Callable[..., Mapping[str, Any]] | None = None,
    Strfolds: bool = True,
    kfold: int = 10,
    CVrep: int = 20,
    prior: Any = "proportions",
    *,
    data: Any = None,
    **options: Any,
) -> Array:
    """Estimate each class's error rate by repeated cross-validation, on folds from R's random stream.

    All that ``TrainAlg`` does, selection included, is redone in every fold.

    Parameters
    ----------
    x, grouping : matrix and vector
        Samples in rows, and their classes. Or a formula and its table.
    TrainAlg : function
        Such as `RFlda` or `lda`. It gets the training rows, their classes and ``prior``.
    EvalAlg : function, optional
        Takes the fit, the test rows and their classes, and returns a dict of each class's count
        ``"Ng"`` and error rate ``"err"``. By default the classes come from `predict`.
    Strfolds : bool
        Whether to stratify the folds.
    kfold, CVrep : int
        The numbers of folds and of repetitions.
    prior : "proportions", vector or dict
        The same for every fold; the proportions are those of all the data.
    data : matrix or DataFrame, optional
        R's name for ``x``, or the table of a formula.
    **options
        Further arguments of ``TrainAlg``.

    Returns
    -------
    (CVrep * kfold, classes, 2) array
        ``[:, :, 0]`` is R's ``Ng``, the number of samples tested, and ``[:, :, 1]`` is ``Clerr``,
        their error rate (0 if there are none).

    Examples
    --------
    >>> from hdda import Dlda, datasets, set_seed
    >>> set_seed(1)
    >>> result = DACrossVal(*datasets.alon(), TrainAlg=Dlda, kfold=4, CVrep=2)
    >>> result.shape, result[:4, :, 0].sum().item()
    ((8, 2, 2), 62.0)
    """
    if not callable(TrainAlg):
        raise TypeError(f"TrainAlg must be a training function such as RFlda, not {TrainAlg!r}")
    given = read_samples(x, grouping, data)
    labels, n = given.labels, len(given.x)
    n_folds, stratified = check_count(kfold, "kfold", 2, n), check_flag(Strfolds, "Strfolds")
    weights = labels.by_class(read_group_prior(prior, labels))
    wants_prior = not isinstance(prior, str) or _takes_prior(TrainAlg)

    def features(rows: Positions) -> Any:
        columns = given.blueprint.columns
        return given.x[rows] if columns is None else pd.DataFrame(given.x[rows], columns=columns, copy=False)

    def evaluate(fold: Positions) -> Array:
        rest = training_rows(fold, n)
        present = np.bincount(labels.codes[rest], minlength=labels.n_classes) > 0
        classes, known = labels.decode(labels.codes[rest]), weights
        if not present.all():
            classes, known = classes.cat.remove_unused_categories(), weights[present] / weights[present].sum()
        fit = TrainAlg(features(rest), classes, **({"prior": known} if wants_prior else {}), **options)
        if EvalAlg is None:
            return _class_errors(predict(fit, features(fold)), labels.codes[fold], labels)
        outcome = EvalAlg(fit, features(fold), labels.decode(labels.codes[fold]))
        return np.column_stack((outcome["Ng"], outcome["err"])).astype(float)

    folds = (
        f for _ in range(check_count(CVrep, "CVrep")) for f in sliced_folds(labels.codes, n_folds, stratified)
    )
    return np.array([evaluate(fold) if len(fold) else np.zeros((labels.n_classes, 2)) for fold in folds])


def _takes_prior(function: Callable[..., Any]) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(each.name == "prior" or each.kind is each.VAR_KEYWORD for each in parameters)


def _class_errors(prediction: Any, truth: Positions, labels: Labels) -> Array:
    predicted = factorize(getattr(prediction, "class_", prediction), "the predicted classes").recode(
        labels.levels
    )[0]
    # A prediction that is missing, or is no class, counts in one class more.
    table = confusion_counts(
        truth, np.where(predicted < 0, labels.n_classes, predicted), labels.n_classes + 1
    )
    return np.column_stack((table.true_totals, np.nan_to_num(table.class_errors)))[:-1]

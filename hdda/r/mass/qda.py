"""MASS's ``qda``: quadratic discriminant analysis."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._typing import Array, Matrix, Vector
from hdda.classification.quadratic import Quadratic, SingularClassError, fit_quadratic
from hdda.conditions import quoted
from hdda.inputs.arguments import check_flag, match_arg
from hdda.inputs.blueprint import Rows
from hdda.inputs.features import describe_columns
from hdda.inputs.labels import Labels, read_prior
from hdda.inputs.model_data import ModelData, model_data
from hdda.model import Call, TrainingRows
from hdda.r.mass.groups import GroupFit, Prediction, is_unbiased


@dataclass(frozen=True, repr=False, eq=False)
class QdaFit(GroupFit[Quadratic]):
    """Normal classes, each with its own covariance.

    Attributes
    ----------
    prior, counts : Series by class
    means : DataFrame of shape (classes, features)
    scaling : (features, features, classes) array
        Upper triangular matrices that make each class spherical. Their columns' signs may not be R's.
    ldet : (classes,) array
        The log determinants of the covariances.
    lev : list of str
    N : int
    call : str
    """

    @property
    def scaling(self) -> Array:
        """For each class, the matrix that makes it spherical."""
        return np.moveaxis(self._rule.spherings, 0, 2).copy()

    @property
    def ldet(self) -> Vector:
        """The log determinant of each class's covariance."""
        return self._rule.log_determinants.copy()

    def predict(self, newdata: Any = None, prior: Any = None, method: str = "plug-in") -> Prediction:
        """Classify rows.

        Parameters
        ----------
        newdata : data frame or array, optional
            By default the training rows. Named columns are matched by name.
        prior : array-like or dict by class, optional
            The fit's by default.
        method : {"plug-in", "predictive", "debiased", "looCV"}
            Take the estimates as exact, average over their uncertainty, correct their bias, or leave each
            training row out.

        Returns
        -------
        Prediction
        """
        method = match_arg(method, ("plug-in", "predictive", "debiased", "looCV"), "method")
        weights, rule = read_prior(prior, self._classes, self._prior), self._rule
        if method == "looCV":
            if newdata is not None:
                raise ValueError('method="looCV" is for the training rows, and takes no newdata')
            return _leave_one_out(rule, self._kept, weights)
        if newdata is None:
            x, index = self._kept.values, self._kept.rows.index
        else:
            rows = self._blueprint.encode(newdata)
            x, index = rows.x, rows.index
        score = {
            "plug-in": rule.plug_in_scores,
            "predictive": rule.predictive_scores,
            "debiased": rule.debiased_scores,
        }[method]
        return Prediction(score(rule.distances(x), weights), self._classes, index)

    def _scores(self, rows: Rows) -> Matrix:
        return self._rule.plug_in_scores(self._rule.distances(rows.x), self._prior)


def qda(
    x: Any = None,
    grouping: Any = None,
    prior: Any = None,
    method: str = "moment",
    CV: bool = False,
    *,
    formula: str | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
) -> QdaFit | Prediction:
    """Fit normal classes that each have their own covariance, as MASS's ``qda`` does.

    Parameters
    ----------
    x : data frame or array of shape (n, p), or str
        The features, or a formula. Every class needs more than p rows.
    grouping : array-like of shape (n,)
        The classes, or the table of a formula.
    prior : array-like or dict by class, optional
        The class proportions by default.
    method : {"moment", "mle"}
        Divide a class's sums of squares by ``n_k - 1``, or by ``n_k``.
    CV : bool
        Return each row's prediction from the fit to the others, with the same prior.
    formula : str, optional
        Another name for ``x``.
    data : data frame, optional
        The table of a formula.
    subset : str or logical array, optional
        The rows to use.
    na_action : {"na.omit", "na.exclude", "na.fail"}
        With a formula, what to do about incomplete rows.

    Returns
    -------
    QdaFit, or Prediction with ``CV``

    Examples
    --------
    >>> fit = qda([-1, 0, 1, -9, 0, 9], ["narrow"] * 3 + ["wide"] * 3)
    >>> fit.predict([-5, 1, 5]).class_.tolist()
    ['wide', 'narrow', 'wide']
    """
    unbiased = is_unbiased(method)
    given = model_data(
        x, grouping, formula=formula, data=data, subset=subset, na_action=na_action, names=("x", "grouping")
    )
    weights = read_prior(prior, given.labels)
    rule = _fit(given, unbiased)
    if check_flag(CV, "CV"):
        return _leave_one_out(rule, TrainingRows.of(given, given.x), weights)
    return QdaFit(
        Call.of(qda, locals(), given),
        given.blueprint,
        TrainingRows.of(given, given.x.copy(order="K")),
        given.labels.without_rows(),
        rule,
        _prior=weights,
        _means=rule.means,
    )


def _fit(given: ModelData, unbiased: bool) -> Quadratic:
    labels = given.labels
    _check_sizes(labels, given.x.shape[1] + 1)
    try:
        return fit_quadratic(given.class_statistics(pooled=False), unbiased)
    except SingularClassError as error:
        k, feature = error.args
        column = describe_columns(np.array([feature]), given.blueprint.columns)
        raise ValueError(
            f"rank deficiency in group {labels.levels[k]}: {column} is constant there, or depends on others"
        ) from None


def _leave_one_out(rule: Quadratic, training: TrainingRows, prior: Vector) -> Prediction:
    x, labels = training.values, training.labels
    _check_sizes(labels, x.shape[1] + 2)
    scores = rule.leave_one_out_scores(rule.distances(x), labels.codes, prior)
    return Prediction(scores, labels, training.rows.index)


def _check_sizes(labels: Labels, least: int) -> None:
    small = [labels.levels[k] for k in np.flatnonzero(labels.counts < least)]
    if small:
        raise ValueError(f"some group is too small for qda: {quoted(small)} must have at least {least} rows")

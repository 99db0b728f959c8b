"""Classifiers that regress the class on the features: logistic and linear regression."""

import numpy as np

from hdda._core.design_columns import DesignColumns
from hdda._typing import Matrix, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.linear import LinearRule
from hdda.regression.design import Design
from hdda.regression.families import GAUSSIAN, LOGISTIC
from hdda.regression.irls import fit_glm
from hdda.regression.least_squares import fit_least_squares, fit_response
from hdda.regression.problem import GlmProblem


def fit_logistic(training: ClassStatistics) -> LinearRule:
    """Fit logistic regression to two classes, by maximum likelihood.

    Separated classes have no maximum, and give a separating rule.
    """
    if training.n_classes != 2:
        raise ValueError(f"binary logistic regression needs 2 classes, not {training.n_classes}")
    columns = _columns(training, "logistic")
    problem = GlmProblem(columns, training.labels.astype(float), LOGISTIC)
    scaled_coef = fit_glm(problem).scaled_coef
    return _rule(columns, np.array([np.zeros_like(scaled_coef), scaled_coef]))


def fit_indicators(training: ClassStatistics, prior: Vector | None = None) -> LinearRule:
    """Regress each class's 0/1 indicator by least squares, and choose the largest fitted value.

    The fitted values sum to 1, so for two classes this cuts at one half. They are not posteriors.
    A ``prior`` weights each class's rows by its ratio to their share.
    """
    columns = _columns(training, "linear")
    indicators = ((training.labels == k) * 1.0 for k in range(1, training.n_classes))
    weights = None if prior is None else (prior / training.proportions)[training.labels]
    second = fit_least_squares(GlmProblem(columns, next(indicators), GAUSSIAN, weights))
    rest = np.array([second.scaled_coef, *(fit_response(second, y).scaled_coef for y in indicators)])
    first = -rest.sum(axis=0)
    first[0] += 1
    return _rule(columns, np.vstack([first, rest]))


def _columns(training: ClassStatistics, name: str) -> DesignColumns:
    if training.n_features >= training.n_samples:
        raise ValueError(
            f"{name} regression needs more rows than features, but has {training.n_samples} rows "
            f"and {training.n_features} features; select features first, or use lasso"
        )
    return DesignColumns(Design.from_matrix(training.x, intercept=True))


def _rule(columns: DesignColumns, scaled_coef: Matrix) -> LinearRule:
    return LinearRule(columns.centre[1:], scaled_coef[:, 1:] * columns.inverse_scale[1:], scaled_coef[:, 0])

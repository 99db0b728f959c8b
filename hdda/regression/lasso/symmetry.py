"""Choose among multinomial solutions that have the same probabilities and the same penalty.

Adding a constant to a feature's coefficients for all the classes changes no probability. A penalty with a
ridge part or a norm fixes that constant. The lasso's leaves it anywhere between the two middle coefficients,
and no penalty leaves it free. As in glmnet, the median is then made zero, or if unpenalised the mean.
"""

import numpy as np

from hdda._typing import Matrix, Positions, Vector
from hdda.regression.lasso.loss import Penalty
from hdda.regression.lasso.problem import PathOptions


def centre_across_classes(
    classes: list[tuple[Positions, Matrix]], penalty: Penalty, options: PathOptions, lambdas: Vector
) -> list[tuple[Positions, Matrix]]:
    """Each class's columns and their coefficients in each solution, centred as far as the limits allow."""
    is_lasso = options.alpha == 1 and not options.grouped
    counts = np.bincount(np.concatenate([used for used, _ in classes]), minlength=len(penalty.lower))[:-1]
    unpenalised = penalty.lasso_weight[:-1] == 0
    has_median = (2 * counts >= len(classes)) & (is_lasso or lambdas[-1] == 0)
    columns = np.flatnonzero(has_median | (unpenalised & (counts > 0)))
    values = np.zeros((len(classes), len(columns), classes[0][1].shape[1]))
    for own, (used, coefficients) in zip(values, classes, strict=True):
        shared = np.isin(used, columns)
        own[np.searchsorted(columns, used[shared])] = coefficients[shared]
    by_mean = unpenalised[columns, None] | options.grouped | (options.alpha == 0)
    centre = np.where(by_mean, values.mean(axis=0), np.median(values, axis=0))
    centre *= unpenalised[columns, None] | is_lasso | (lambdas[: values.shape[2]] == 0)
    lowest, highest = (
        values.max(axis=0) - penalty.upper[columns, None],
        values.min(axis=0) - penalty.lower[columns, None],
    )
    values -= centre.clip(lowest, highest)
    centred = []
    for own, (used, coefficients) in zip(values, classes, strict=True):
        others = ~np.isin(used, columns)
        centred.append((np.concatenate([used[others], columns]), np.vstack([coefficients[others], own])))
    return centred

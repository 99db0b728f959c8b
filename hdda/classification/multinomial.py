"""Multinomial logistic regression as a classifier."""

import numpy as np

from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.linear import LinearRule
from hdda.classification.scaling import standardized
from hdda.regression.multinomial import fit_multinomial


def fit_multinomial_rule(training: ClassStatistics) -> LinearRule:
    """The maximum-likelihood rule.

    Separated classes, as with more features than samples, have none. Newton's method then stops once the
    likelihood no longer rises, with the minimum-norm standardised coefficients that give its scores.
    """
    scaled, centre, inverse_scale = standardized(training.x)
    design = np.column_stack([np.ones(len(scaled)), scaled])
    indicators = np.eye(training.n_classes)[training.labels]
    fit = fit_multinomial(design, indicators, np.ones(len(design)), intercept=True, relative_tolerance=1e-8)
    coefficients = np.pad(fit.coefficients.T, ((1, 0), (0, 0)))
    return LinearRule(centre, coefficients[:, 1:] * inverse_scale, coefficients[:, 0])

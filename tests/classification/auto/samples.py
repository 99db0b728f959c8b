"""Small data sets for the tests of the automatic rule."""

import numpy as np

from hdda.classification.auto.view import standardized_view
from hdda.classification.class_statistics import ClassStatistics


def chained(n, p, n_classes=2, rho=0.9, shift=0.7, seed=0):
    """An autoregression in which every fifteenth feature marks one of the classes."""
    rng = np.random.default_rng(seed)
    x, y = rng.standard_normal((n, p)), np.arange(n) % n_classes
    for j in range(1, p):
        x[:, j] = rho * x[:, j - 1] + np.sqrt(1 - rho**2) * x[:, j]
    x[:, ::15] += shift * (y[:, None] == np.arange(0, p, 15) // 15 % n_classes)
    return x, y


def training_of(x, y):
    return ClassStatistics(x, y, int(y.max()) + 1)


def view_of(x, y):
    """The standardised view, holding out the training samples themselves."""
    return standardized_view(training_of(x, y), None, x)


def error_of(fit, x, y):
    return np.mean(fit.scores(x).argmax(axis=1) != y)


def counted(n, seed, p=200):
    """Overdispersed counts, in libraries whose sizes differ a hundredfold."""
    rng, y = np.random.default_rng(seed), np.arange(n) % 2
    log_means = np.linspace(-1, 4, p) + 0.6 * np.outer(y, np.arange(p) % 10 == 0) + rng.normal(0, 0.6, (n, p))
    return rng.poisson(np.exp(log_means + rng.normal(0, 1.2, (n, 1)))).astype(float), y

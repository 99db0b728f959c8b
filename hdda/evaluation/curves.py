"""The curves of a rule's held-out scores."""

import numpy as np

from hdda._typing import Matrix, Positions, Vector
from hdda.evaluation.measures import TestRows
from hdda.metrics import balancing_weights, class_contrasts, roc_curve

_ROC_POINTS = 1001
_ROWS_PER_BIN = 15
MAX_BINS = 10


def mean_roc(tests: TestRows, scores: Matrix) -> tuple[Vector, Vector]:
    """False and true positive rates, averaged vertically over the repeats and classes (Fawcett 2006).

    The area under it is the study's AUC, to the accuracy of the grid.
    """
    grid, heights = np.linspace(0, 1, _ROC_POINTS), []
    for rows in tests.repeats:
        truth = tests.truth[rows]
        for positive, values in class_contrasts(truth, scores[rows]):
            curve = roc_curve(positive, values, balancing_weights(truth))
            heights.append(np.interp(grid, 1 - curve.specificity[::-1], curve.sensitivity[::-1]))
    return np.append(0, grid), np.append(0, np.mean(heights, axis=0))


def calibration(tests: TestRows, log_posteriors: Matrix) -> tuple[Vector, Vector]:
    """The mean probability claimed, and how often it came true, in bins of equally many predictions.

    The claim is for the second of two classes, and otherwise for the most probable class.
    """
    probabilities = np.exp(log_posteriors)
    n, n_classes = probabilities.shape
    claimed: Positions = np.ones(n, dtype=np.intp) if n_classes == 2 else probabilities.argmax(axis=1)
    claims = probabilities[np.arange(n), claimed]
    n_bins = int(np.clip(n // (len(tests.repeats) * _ROWS_PER_BIN), 3, MAX_BINS))
    bins = np.searchsorted(np.quantile(claims, np.arange(1, n_bins) / n_bins), claims)
    sizes = np.bincount(bins)
    used = sizes > 0
    return np.bincount(bins, claims)[used] / sizes[used], np.bincount(bins, tests.truth == claimed)[
        used
    ] / sizes[used]

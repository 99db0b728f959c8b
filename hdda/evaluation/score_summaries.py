"""What is read from a whole ROC curve besides its area, and the calibration of probabilities."""

import numpy as np
from scipy.optimize import isotonic_regression

from hdda._typing import Mask, Positions, Vector
from hdda.metrics import RocCurve


def convex_hull(curve: RocCurve) -> Positions:
    """The cuts at the corners of the curve's upper convex hull, from the one that calls no row positive.

    Its sides are the blocks of the isotonic regression of the class on the score (Fawcett and
    Niculescu-Mizil 2007).
    """
    totals = curve.positives + curve.negatives
    cuts = isotonic_regression(curve.positives / totals, weights=totals).blocks[::-1]
    # Rounding can leave two blocks of one slope apart.
    up, across = np.diff(curve.true_positives[cuts]), np.diff(curve.false_positives[cuts])
    return np.asarray(cuts[np.r_[True, up[:-1] * across[1:] != up[1:] * across[:-1], True]])


def cost_curve(curve: RocCurve) -> tuple[Vector, Vector]:
    """The corners of the least expected cost against the probability cost (Drummond and Holte 2006)."""
    cuts = convex_hull(curve)
    alarms, misses = 1 - curve.specificity[cuts], 1 - curve.sensitivity[cuts]
    crossings = np.diff(alarms) / (np.diff(alarms) - np.diff(misses))
    costs = alarms[1:] + (misses[1:] - alarms[1:]) * crossings
    inside = (crossings > 0) & (crossings < 1)
    return np.r_[0, crossings[inside], 1], np.r_[0, costs[inside], 0]


def precision_recall_area(curve: RocCurve) -> float:
    """The trapezoids through the best precision at each recall, starting from a precision of 1.

    Where more than two positives tie, the false positives are shared out evenly among them (Davis and
    Goadrich 2006). ROCR's output shows no such point between two.
    """
    cuts = np.flatnonzero(curve.positives)[::-1]
    hits, alarms = curve.true_positives[cuts], curve.false_positives[cuts]
    steps = np.delete(np.arange(1, hits[-1] + 1), hits[curve.positives[cuts] == 2] - 2)
    precision = steps / (steps + np.interp(steps, np.append(0, hits), np.append(0, alarms)))
    return float(np.diff(steps, prepend=0) @ (precision + np.append(1, precision[:-1])) / (2 * hits[-1]))


def break_even_points(curve: RocCurve) -> tuple[Vector, Vector]:
    """The cutoffs, falling, at which precision equals recall, and their value; interpolated between cuts."""
    cutoffs, counts = curve.scores[::-1], curve.confusion
    recall = counts.sensitivity[-2::-1, 0]
    gaps = counts.precision[-2::-1, 0] - recall
    crossed = np.flatnonzero(gaps[:-1] * gaps[1:] < 0)
    between = crossed + gaps[crossed] / (gaps[crossed] - gaps[crossed + 1])
    places, steps = np.sort(np.append(np.flatnonzero(gaps == 0), between)), np.arange(len(gaps))
    return np.interp(places, steps, cutoffs), np.interp(places, steps, recall)


def windowed_calibration(positive: Mask, probabilities: Vector, size: int) -> tuple[Vector, Vector]:
    """For each window of rows from the highest probability down: its median, and the error of its mean."""
    order = np.argsort(probabilities, kind="stable")[::-1]
    ordered, n_windows = probabilities[order], len(order) - size + 1
    sums = np.append(0, np.cumsum(positive[order] - ordered))
    medians = (ordered[(size - 1) // 2 :][:n_windows] + ordered[size // 2 :][:n_windows]) / 2
    return medians, np.abs(sums[size:] - sums[:n_windows]) / size

"""Cross-validation of a support vector machine, and the class probabilities that are fitted to it."""

import numpy as np
from scipy.special import expit

from hdda._typing import Matrix, Positions, Vector
from hdda.classification.svm import Machine, SvmParameters, fit_machine
from hdda.folds import swapped_folds, training_rows
from hdda.regression.multinomial import fit_multinomial

_PLATT_FOLDS = 5
_MIN_PROBABILITY = 1e-7


def held_out_predictions(
    x: Matrix, y: Vector | Positions, parameters: SvmParameters, folds: list[Positions]
) -> Vector:
    """Each row's class or value from the machine fitted without its fold."""
    out = np.empty(len(x))
    for fold in folds:
        rows = training_rows(fold, len(x))
        if parameters.has_classes and np.ptp(y[rows]) == 0:
            out[fold] = y[rows[0]]
            continue
        machine = fit_machine(x[rows], y[rows], parameters)
        decisions = machine.decisions(x[fold])
        out[fold] = machine.classify(decisions) if parameters.has_classes else decisions[:, 0]
    return out


def fit_sigmoids(x: Matrix, y: Positions, parameters: SvmParameters, machine: Machine) -> Matrix:
    """For each pair of classes, A and B in P(first) = 1 / (1 + exp(A f + B)), after Platt (1999).

    The decisions f are cross-validated, and the 0/1 targets are smoothed by Laplace's rule of succession.
    """
    sigmoids = []
    for pair in machine.classes[machine.pairs]:
        first, second = (np.flatnonzero(y == k) for k in pair)
        rows = np.concatenate([first, second])
        decisions = _held_out_decisions(x[rows], y[rows], parameters)
        target = np.where(y[rows] == pair[0], (len(first) + 1) / (len(first) + 2), 1 / (len(second) + 2))
        design, shares = (
            np.column_stack([np.ones(len(rows)), decisions]),
            np.column_stack([target, 1 - target]),
        )
        sigmoids.append(
            fit_multinomial(design, shares, np.ones(len(rows)), intercept=True).coefficients[::-1, 0]
        )
    return np.transpose(sigmoids)


def _held_out_decisions(x: Matrix, y: Positions, parameters: SvmParameters) -> Vector:
    """Positive for the class of the first row."""
    out = np.empty(len(x))
    for fold in swapped_folds(len(x), _PLATT_FOLDS):
        rows = training_rows(fold, len(x))
        if np.ptp(y[rows]) == 0:
            out[fold] = 1 if y[rows[0]] == y[0] else -1
            continue
        machine = fit_machine(x[rows], y[rows], parameters)
        out[fold] = machine.decisions(x[fold])[:, 0] * (1 if machine.classes[0] == y[0] else -1)
    return out


def class_probabilities(machine: Machine, sigmoids: Matrix, decisions: Matrix) -> Matrix:
    """Couple the pairwise probabilities r by the second method of Wu, Lin and Weng (2004).

    It minimises sum_kl (r_lk p_k - r_kl p_l)^2 over p that sum to 1. Columns follow ``machine.classes``.
    """
    n, size = len(decisions), len(machine.classes)
    wins = expit(-(sigmoids[0] * decisions + sigmoids[1])).clip(_MIN_PROBABILITY, 1 - _MIN_PROBABILITY)
    if size == 2:
        return np.hstack([wins, 1 - wins])
    first, second = np.transpose(machine.pairs)
    r = np.zeros((n, size, size))
    r[:, first, second], r[:, second, first] = wins, 1 - wins
    # Adding 1 to every entry leaves the constrained minimum where it is, and makes the form definite.
    form = 1 - r * r.transpose(0, 2, 1)
    form[:, range(size), range(size)] += np.sum(r * r, axis=1)
    p = np.linalg.solve(form, np.ones((n, size, 1)))[..., 0]
    probabilities: Matrix = p / p.sum(axis=1, keepdims=True)
    return probabilities

"""The block-correlated simulation of Guo, Hastie and Tibshirani (2007)."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import ndtr

from hdda._typing import Matrix, Vector
from hdda.inputs.arguments import check_count, check_number, match_arg

Layout = Literal["scattered", "first"]

_SHIFT = 0.5
_N_SHIFTED = 200


def simulate_guo(
    n_per_class: int = 100,
    p: int = 10_000,
    blocks: int = 100,
    rho: float = 0.9,
    layout: Layout = "scattered",
    seed: int | None = None,
) -> tuple[Matrix, pd.Categorical]:
    """Draw two Gaussian classes whose features are correlated in blocks.

    The blocks are independent. Each is a first-order autoregression with unit
    variances, whose coefficient is ``rho`` and ``-rho`` in turn. The second class is
    shifted by 0.5 in 200 features, or in all if there are fewer. Time and memory are
    O(np).

    Parameters
    ----------
    n_per_class : int
        Samples in each class.
    p : int
        Number of features.
    blocks : int
        Number of blocks, as nearly equal in size as ``p`` allows.
    rho : float
        Correlation of adjacent features in the first block, between -1 and 1.
    layout : {"scattered", "first"}
        Whether the shifted features are evenly spaced (every fiftieth of 10,000) or
        are the first ones.
    seed : int, optional
        Fixes the sample. The population depends on the other arguments alone, so two
        seeds give a training set and a test set.

    Returns
    -------
    x : ndarray of shape (2 * n_per_class, p)
    y : Categorical
        ``"control"`` or ``"shifted"``.

    Examples
    --------
    >>> x, y = simulate_guo(20, p=1000, blocks=10, seed=1)
    >>> x.shape
    (40, 1000)
    """
    n = check_count(n_per_class, "n_per_class")
    lag_correlation, shift = _population(p, blocks, rho, layout)
    features = np.random.default_rng(seed).standard_normal((len(shift), 2 * n))
    # The AR(1) recursion, with innovations scaled so that every feature has unit variance.
    features *= np.sqrt(1 - lag_correlation**2)[:, None]
    for j in np.flatnonzero(lag_correlation):
        features[j] += lag_correlation[j] * features[j - 1]
    features[:, n:] += shift[:, None]
    return features.T, pd.Categorical(np.repeat(["control", "shifted"], n))


def guo_bayes_error(
    p: int = 10_000, blocks: int = 100, rho: float = 0.9, layout: Layout = "scattered"
) -> float:
    """Give the least error that any rule can have on `simulate_guo`'s population.

    It is Φ(-Δ/2), where Δ is the Mahalanobis distance between the class means.

    Parameters
    ----------
    p, blocks, rho, layout
        As in `simulate_guo`.

    Returns
    -------
    float
        The exact Bayes error, for equal priors.

    Examples
    --------
    >>> round(guo_bayes_error(blocks=10, rho=0.9, layout="first"), 3)
    0.161
    """
    lag_correlation, shift = _population(p, blocks, rho, layout)
    # The Prais-Winsten transform whitens an AR(1) series, so this vector's length is Δ.
    whitened = (shift - lag_correlation * np.roll(shift, 1)) / np.sqrt(1 - lag_correlation**2)
    return float(ndtr(-np.linalg.norm(whitened) / 2))


def _population(p: int, blocks: int, rho: float, layout: str) -> tuple[Vector, Vector]:
    """Give each feature's correlation with the one before it, and its shift."""
    p = check_count(p, "p")
    blocks = check_count(blocks, "blocks", high=p)
    rho = check_number(rho, "rho", -1, 1, strict=True)
    layout = match_arg(layout, ("scattered", "first"), "layout")
    block = np.arange(p) * blocks // p
    lag_correlation = np.where(block % 2 == 0, rho, -rho)
    lag_correlation[np.diff(block, prepend=-1) > 0] = 0
    count = min(p, _N_SHIFTED)
    shift = np.zeros(p)
    shift[np.arange(count) * (p if layout == "scattered" else count) // count] = _SHIFT
    return lag_correlation, shift

"""Empirical Bayes shrinkage of standardised effects."""

import numpy as np

from hdda._typing import Matrix

_BIN_WIDTH = 1 / 8
_MIDPOINTS = np.arange(_BIN_WIDTH / 2, 12, _BIN_WIDTH)
_PRIOR_VARIANCES = np.append(0, 2.0 ** np.arange(-2, 10))
_DENSITIES = np.exp(-(_MIDPOINTS[:, None] ** 2) / (2 + 2 * _PRIOR_VARIANCES)) / np.sqrt(1 + _PRIOR_VARIANCES)
_NULL_SHARES = _DENSITIES[:, 0] / _DENSITIES[:, 0].sum()
# EM starts from nine tenths null, with large effects rarer than small ones. It stops early, which
# leaves the effects sparse where the histogram cannot tell.
_START = np.append(0.9, 0.04 * 0.6 ** np.arange(len(_PRIOR_VARIANCES) - 1))
_EM_STEPS = 50


def shrinkage_factors(z: Matrix, n_source: int) -> Matrix:
    """Return ``E[effect | z] / z`` for scores ``z = effect + N(0, 1)``, a column for each class.

    A class's effects are drawn from a mixture of centred normals (Stephens 2017). Its shares are
    fitted by EM to the histogram of ``|z|``, half from that class and half from all classes.
    If ``z`` holds the survivors of ``n_source`` features, the rest are put back where the
    histogram falls short of the null's.
    """
    m, n_classes = z.shape
    size = np.abs(z)
    bins = np.minimum(size / _BIN_WIDTH, len(_MIDPOINTS) - 1).astype(np.intp)
    counts = np.array([np.bincount(column, minlength=len(_MIDPOINTS)) for column in bins.T], dtype=float)
    if n_source > m:
        shortfall = np.maximum(n_source * _NULL_SHARES - counts, 0)
        counts += (n_source - m) * shortfall / shortfall.sum(axis=1, keepdims=True)
    histograms = (counts + counts.mean(axis=0)) / (2 * n_source)
    shares = np.tile(_START, (n_classes, 1))
    for _ in range(_EM_STEPS):
        shares *= (histograms / (shares @ _DENSITIES.T)) @ _DENSITIES
    factors = (shares * _PRIOR_VARIANCES / (1 + _PRIOR_VARIANCES)) @ _DENSITIES.T / (shares @ _DENSITIES.T)
    return factors[np.arange(n_classes), bins]

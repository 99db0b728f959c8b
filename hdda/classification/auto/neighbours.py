"""The search for each feature's most correlated neighbours."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hdda._core.neighbours import keep_strongest
from hdda._typing import Positions
from hdda.classification.auto.factors import count_factors
from hdda.classification.auto.view import NEGLIGIBLE
from hdda.classification.class_statistics import ClassStatistics

N_NEIGHBOURS = 12
_TILE_ROWS = 512
_TILE_COLUMNS = 1024


class Neighbours:
    """Each feature's strongest correlations within classes, once common factors are taken out.

    A feature's list is found when first asked for, by single-precision products in tiles:
    O(np) time for each feature, and half the data's size in memory. The class means play no part,
    so the folds of a cross-validation can share the lists without learning which features
    separate the classes.
    """

    def __init__(self, training: ClassStatistics) -> None:
        p = training.n_features
        self._training = training
        self._strength = np.zeros((p, N_NEIGHBOURS), dtype=np.float32)
        self._index = np.full((p, N_NEIGHBOURS), -1)
        self._found = np.zeros(p, dtype=bool)
        # No regression would admit a correlation whose likelihood ratio is under 1.5 log p.
        weakest = np.sqrt(1 - p ** (-1.5 / training.degrees_of_freedom))
        self._bar = np.full(p, weakest, dtype=np.float32)

    def of(self, features: Positions) -> Positions:
        """Return a row of neighbours for each feature, strongest first and padded with -1."""
        self._search(features[~self._found[features]])
        return self._index[features]

    def _search(self, features: Positions) -> None:
        p = len(self._found)
        mutual = len(features) == p
        features = np.sort(features)
        for start in range(0, len(features), _TILE_ROWS):
            rows = features[start : start + _TILE_ROWS]
            left = self._directions[rows]
            for first in range(start if mutual else 0, p, _TILE_COLUMNS):
                tile = left @ self._directions[first : first + _TILE_COLUMNS].T
                keep_strongest(tile, rows, first, mutual, self._strength, self._index, self._bar)
        self._found[features] = True

    @cached_property
    def _directions(self) -> NDArray[np.float32]:
        """The residuals less their factors, a feature in each row, of length 1 or 0."""
        residuals = self._training.residuals()
        n, p = residuals.shape
        spectrum = residuals.spectrum
        q = count_factors(spectrum.values, p, self._training.degrees_of_freedom)
        axes = spectrum.combine(np.eye(q, len(spectrum.values)))
        factors = residuals.project(axes)
        out = np.empty((p, n), dtype=np.float32)
        for samples, features, block in residuals.blocks():
            out[features, samples] = block.T - axes[:, features].T @ factors[:, samples]
        squares = np.einsum("ji,ji->j", out, out)
        out *= ((squares > NEGLIGIBLE) / np.sqrt(np.maximum(squares, NEGLIGIBLE)))[:, None]
        return out

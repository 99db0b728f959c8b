"""Features that count: Poisson, Bernoulli and word counts. Their log densities are linear in the values.

``x`` may be a SciPy sparse array, which is never made dense. NaN is missing.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from hdda._typing import Matrix, Positions
from hdda.classification.bayes.floors import DEFAULT_FLOORS, Floors
from hdda.classification.bayes.products import thin_product

Distribution = Literal["poisson", "bernoulli", "multinomial"]


@dataclass(frozen=True, eq=False)
class CountFeatures:
    """Estimates for p features in K classes.

    Attributes
    ----------
    rates : (p, K) array
        The mean count, the probability of a 1, or the share of all the class's words.
    totals : (p, K) or (1, K) array
        The number of rows, or of words, from which each was estimated.
    """

    distribution: Distribution
    rates: Matrix
    totals: Matrix

    def add_scores(self, x: Any, out: Matrix, floors: Floors = DEFAULT_FLOORS) -> None:
        """Add each row's log probability in each class to ``out``, less what all classes share."""
        slopes, at_zero = self._default_terms if floors == DEFAULT_FLOORS else self._terms(floors)
        linear, gaps = thin_product(x, slopes), None
        if np.isnan(linear).any():
            values, gaps = _split_missing(x)
            linear = thin_product(values, slopes)
        out += linear
        if at_zero is not None:
            out += at_zero.sum(axis=0) - (0 if gaps is None else gaps @ at_zero)

    @cached_property
    def _default_terms(self) -> tuple[Matrix, Matrix | None]:
        return self._terms(DEFAULT_FLOORS)

    def _terms(self, floors: Floors) -> tuple[Matrix, Matrix | None]:
        """The slope of each log density, and its value at 0."""
        logs = floors.log_probabilities(self.rates, self.totals)
        if self.distribution == "bernoulli":
            absent = floors.log_probabilities(1 - self.rates, self.totals)
            return np.subtract(logs, absent, order="C"), absent
        return np.ascontiguousarray(logs), -self.rates if self.distribution == "poisson" else None


def fit_counts(
    x: Any, labels: Positions, n_classes: int, distribution: Distribution, laplace: float = 0.0
) -> CountFeatures:
    """Estimate the rates, with ``laplace`` added to each count. A label of -1 leaves its row out.

    A class without data on a feature takes the rate of all classes.
    """
    from scipy.sparse import csr_array

    rows = np.flatnonzero(labels >= 0)
    members = csr_array((np.ones(len(rows)), (rows, labels[rows])), shape=(len(labels), n_classes))
    sums, gaps = _class_sums(x, members), None
    if np.isnan(sums).any():
        values, gaps = _split_missing(x)
        sums = _class_sums(values, members)
    sums += laplace
    if distribution == "multinomial":
        totals = sums.sum(axis=0, keepdims=True)
    else:
        totals = members.sum(axis=0)[None] - (0 if gaps is None else _class_sums(gaps, members))
        totals = totals + 2 * laplace if distribution == "bernoulli" else totals
    if totals.all():
        return CountFeatures(distribution, sums / totals, totals)
    overall = sums.sum(axis=1, keepdims=True) / np.maximum(totals.sum(axis=1, keepdims=True), 1)
    rates = np.repeat(overall, n_classes, axis=1)
    return CountFeatures(distribution, np.divide(sums, totals, out=rates, where=totals > 0), totals)


def _class_sums(values: Any, members: Any) -> Matrix:
    """The (p, K) sums of each column within each class, column-major, in which NumPy reduces them quickly."""
    # Against a few classes a dense indicator is quicker; against many it would outgrow the data.
    sums = thin_product(values.T, members.toarray()) if members.shape[1] <= 16 else values.T @ members
    return np.asfortranarray(sums if isinstance(sums, np.ndarray) else sums.toarray())


def _split_missing(x: Any) -> tuple[Any, Any]:
    """The values with 0 for NaN, and 1 where those were."""
    stored = x if isinstance(x, np.ndarray) else x.data
    parts = np.nan_to_num(stored), np.isnan(stored).astype(float)
    if stored is x:
        return parts
    values, gaps = (type(x)((part, x.indices, x.indptr), shape=x.shape) for part in parts)
    return values, gaps

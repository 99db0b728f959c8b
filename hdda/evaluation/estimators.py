"""Any scikit-learn classifier as a rule."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._typing import Matrix
from hdda.evaluation.sample import Rows, Split


@dataclass(frozen=True)
class EstimatorRule:
    """Fits a clone of ``estimator`` to the user's own table and labels."""

    estimator: Any
    takes_missing = True

    def fit(self, split: Split) -> "FittedEstimator":
        """Train a clone. A ``random_state`` that the user left open is set from the split's seed."""
        from sklearn.base import clone

        estimator = clone(self.estimator)
        settings = estimator.get_params()
        seeds = [key for key in settings if key.split("__")[-1] == "random_state" and settings[key] is None]
        estimator.set_params(**dict.fromkeys(seeds, int(split.generator().integers(2**31))))
        sample = split.sample
        labels = sample.classes[split.present][split.labels[split.kept]]
        estimator.fit(sample.rows.table.take(split.kept, axis=0), labels)
        return FittedEstimator(estimator, sample.classes[split.present], sample.rows.table.shape[1])


@dataclass(frozen=True)
class FittedEstimator:
    """A trained estimator, scoring 1 for the class it predicts and 0 for the others."""

    estimator: Any
    classes: np.ndarray
    n_features: int

    def scores(self, rows: Rows) -> Matrix:
        predicted = np.ravel(self.estimator.predict(rows.table))
        hits = predicted[:, None] == self.classes
        if not hits.any(axis=1).all():
            raise ValueError(f"it predicted {predicted[hits.any(axis=1).argmin()]}, which is not a class")
        return hits.astype(np.float64)

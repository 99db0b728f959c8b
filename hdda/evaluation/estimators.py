"""Any scikit-learn estimator as a rule."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._typing import Matrix, Vector
from hdda.classification.posterior import best_class, log_prior
from hdda.evaluation.split import Predictions, Predictors, Split


@dataclass(frozen=True)
class EstimatorRule:
    """Fits a clone of ``estimator`` to the user's own table and labels."""

    estimator: Any
    takes_missing = True

    @property
    def gives_posteriors(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    @property
    def _takes_groups(self) -> bool:
        """Whether its own tuning can keep subjects whole: by its ``fit``, or by a splitter of groups."""
        from sklearn.utils.validation import has_fit_parameter

        splitter = type(getattr(self.estimator, "cv", None)).__name__
        return has_fit_parameter(self.estimator, "groups") or "Group" in splitter

    def fit(self, split: Split) -> "FittedEstimator":
        """Train a clone. A ``random_state`` that the user left open is set from the split's seed."""
        from sklearn.base import clone

        estimator, data = clone(self.estimator), split.data
        settings = estimator.get_params()
        seeds = [key for key in settings if key.split("__")[-1] == "random_state" and settings[key] is None]
        estimator.set_params(**dict.fromkeys(seeds, int(split.generator().integers(2**31))))
        table, response = data.predictors.table.take(split.rows, axis=0), split.response
        by_row = {"groups": data.groups if self._takes_groups else None, "sample_weight": data.weights}
        given = {name: values[split.rows] for name, values in by_row.items() if values is not None}
        if data.classes is None:
            estimator.fit(table, response, **given)
            return FittedEstimator(estimator, table.shape[1])
        estimator.fit(table, data.classes[response], **given)
        if split.prior is not None and not hasattr(estimator, "predict_proba"):
            raise ValueError("it has no predict_proba, so it cannot take a prior")
        ratios = None if split.prior is None else split.prior / split.proportions
        return FittedEstimator(estimator, table.shape[1], data.classes[split.present], ratios)


@dataclass(frozen=True, eq=False)
class FittedEstimator:
    """A trained estimator. Its own ``predict`` names the class, unless ``prior_ratios`` reweight it."""

    estimator: Any
    n_features: int
    classes: np.ndarray | None = None
    prior_ratios: Vector | None = None

    def predict(self, predictors: Predictors) -> Predictions:
        estimator, table = self.estimator, predictors.table
        predicted = np.ravel(estimator.predict(table))
        if self.classes is None:
            return Predictions(predicted.astype(np.float64))
        hits = predicted[:, None] == self.classes
        if not hits.any(axis=1).all():
            raise ValueError(f"it predicted {predicted[hits.any(axis=1).argmin()]}, which is not a class")
        if not hasattr(estimator, "predict_proba"):
            return Predictions(hits.argmax(axis=1), self._decisions(table))
        probabilities = self._in_class_order(estimator.predict_proba(table))
        if self.prior_ratios is None:
            return Predictions(hits.argmax(axis=1), log_prior(probabilities), are_posteriors=True)
        weighted = probabilities * self.prior_ratios
        scores = log_prior(weighted / weighted.sum(axis=1, keepdims=True))
        return Predictions(best_class(scores), scores, are_posteriors=True)

    def _decisions(self, table: Any) -> Matrix | None:
        """A score for each class. An estimator that scores each pair of classes has none."""
        pairwise = any(
            name.endswith("decision_function_shape") and value == "ovo"
            for name, value in self.estimator.get_params().items()
        )
        if not hasattr(self.estimator, "decision_function"):
            return None
        decisions = np.asarray(self.estimator.decision_function(table))
        if decisions.ndim == 1:
            return self._in_class_order(np.column_stack([-decisions, decisions]))
        return None if pairwise else self._in_class_order(decisions)

    def _in_class_order(self, columns: Any) -> Matrix:
        """An estimator's columns follow its sorted labels, whatever the order of the levels."""
        assert self.classes is not None
        own = getattr(self.estimator, "classes_", None)
        own = np.sort(self.classes) if own is None else np.asarray(own)
        return np.asarray(columns, dtype=np.float64)[:, (self.classes[:, None] == own).argmax(axis=1)]

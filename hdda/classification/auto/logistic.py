"""Ridge logistic regression: the member for classes that are far from normal."""

from functools import cached_property

import numpy as np

from hdda._typing import Matrix, Vector
from hdda.classification.auto.view import View
from hdda.classification.posterior import softmax

# A typical value of P(1 - P) at the optimum. It affects only the speed of the search.
_CURVATURE = 0.05
_OPTIONS = {"ftol": 1e-5, "maxiter": 100}


class RidgeLogistic:
    """Multinomial logistic models of one view.

    L-BFGS works on the principal components, scaled to equal curvature, so that correlated
    features do not slow it. Each step costs O(nmK).
    """

    def __init__(self, view: View) -> None:
        self._view = view

    def fit(self, penalty: float) -> tuple[Matrix, Vector]:
        """Minimise the negative log likelihood plus ``penalty / 2`` times the squared weights.

        Returns the (m, K) weights, and the intercepts less the log class proportions.
        """
        from scipy.optimize import minimize

        x, squares, axes = self._components
        labels, counts = self._view.labels, self._view.counts
        observed = np.arange(len(labels)) * len(counts) + labels
        steps = axes / np.sqrt(_CURVATURE * squares + penalty)

        def unpack(point: Vector) -> tuple[Matrix, Vector]:
            rows = point.reshape(-1, len(counts))
            return steps @ rows[1:], rows[0] / np.sqrt(_CURVATURE * len(labels))

        def objective(point: Vector) -> tuple[float, Vector]:
            weights, intercepts = unpack(point)
            misses = softmax(x.T @ weights + (intercepts + np.log(counts)))
            loss = -np.log(misses.take(observed) + np.finfo(float).tiny).sum()
            misses.ravel()[observed] -= 1
            by_intercept = np.einsum("ik->k", misses) / np.sqrt(_CURVATURE * len(labels))
            by_weight = steps.T @ (x @ misses + penalty * weights)
            return loss + penalty / 2 * np.vdot(weights, weights), np.append(by_intercept, by_weight)

        start = np.zeros((len(x) + 1) * len(counts))
        return unpack(minimize(objective, start, jac=True, method="L-BFGS-B", options=_OPTIONS).x)

    @cached_property
    def _components(self) -> tuple[Matrix, Vector, Matrix]:
        """The centred features, and the eigenvalues and eigenvectors of their cross-products."""
        view = self._view
        x = view.contrasts.take(view.labels, axis=1)
        for feature, residuals in zip(x, view.residuals, strict=True):
            feature += np.sqrt(view.degrees_of_freedom) * residuals
        squares, axes = np.linalg.eigh(x @ x.T)
        return x, np.maximum(squares, 0), axes

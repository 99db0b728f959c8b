"""The linear rules that are fitted to one ranked view."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from hdda._typing import Matrix, Vector
from hdda.classification.auto.bands import SIZES, Bands
from hdda.classification.auto.view import View
from hdda.classification.posterior import softmax

Features = int | Literal["all", "graded", "bayes"]
EVERY_FEATURE: tuple[Features, ...] = ("all", "graded", "bayes")

# Empirical Bayes: bins of |z|, and the variances of the normal components of the effects.
_BIN_WIDTH = 1 / 8
_MIDPOINTS = np.arange(_BIN_WIDTH / 2, 12, _BIN_WIDTH)
_PRIOR_VARIANCES = np.append(0, 2.0 ** np.arange(-2, 10))
_DENSITIES = np.exp(-(_MIDPOINTS[:, None] ** 2) / (2 + 2 * _PRIOR_VARIANCES)) / np.sqrt(1 + _PRIOR_VARIANCES)
_NULL_SHARES = _DENSITIES[:, 0] / _DENSITIES[:, 0].sum()
# EM starts from 90% null effects, large ones rarer than small. Early stopping keeps the mixture
# near that sparse start where the likelihood is flat.
_INITIAL_SHARES = np.append(0.9, 0.04 * 0.6 ** np.arange(len(_PRIOR_VARIANCES) - 1))
_EM_STEPS = 50

# A typical value of P(1 - P) at the optimum. It affects only the speed of the search.
_CURVATURE = 0.05
_LBFGS_OPTIONS = {"ftol": 1e-5, "maxiter": 100}


class Member(NamedTuple):
    """One rule of an ensemble.

    Attributes
    ----------
    view : str
        The name of the view that it is fitted to.
    model : {"diagonal", "shrinkage", "logistic"}
    features : int, "all", "graded" or "bayes"
        So many of the best features, from `SIZES`; all alike; each in proportion to its F
        statistic; or each with its effects shrunk by empirical Bayes.
    penalty : float
        The ridge of a logistic model.
    """

    view: str
    model: Literal["diagonal", "shrinkage", "logistic"]
    features: Features
    penalty: float = 0.0


class Fit(NamedTuple):
    """Scores ``features[:len(weights)].T @ weights + intercepts``, without the log priors."""

    weights: Matrix
    intercepts: Vector


def feature_choices(p: int) -> list[Features]:
    """Return the ways of using p ranked features; a size close to p is left to ``"all"``."""
    return [*(size for size in SIZES if 1.5 * size < p), *EVERY_FEATURE]


def fit_members(view: View, members: Sequence[Member]) -> Iterator[Fit]:
    """Fit each member to a view whose features are ranked, best first."""
    bands, logistic = Bands(view), RidgeLogistic(view)
    for member in members:
        if member.model == "logistic":
            yield Fit(*logistic.fit(member.penalty))
        else:
            yield _discriminant(view, bands, member)


def _discriminant(view: View, bands: Bands, member: Member) -> Fit:
    """Fit ``b_k = (lambda I + (1 - lambda) G YY')^-1 e_k``, for effects e and relevances G.

    The effects are the centred means d times the relevances, so for relevances of 0 and 1 this is
    shrinkage LDA on the chosen features. The plug-in intercept ``-b_k'd_k / 2`` is biased against
    small classes, because the noise of ``d_k`` adds ``tr(B Sigma) / n_k`` to the distance, B being the
    map from d to b; that bias is subtracted. Posterior means have none, and take ``-b_k'e_k / 2``.
    """
    effects, relevances = _effects(view, member.features)
    if member.model == "diagonal":
        weights, bias = effects, float(relevances @ view.variances[: len(relevances)])
    else:
        weights, bias = bands.solve(effects, relevances)
    if member.features == "bayes":
        return Fit(weights, -np.einsum("jk,jk->k", weights, effects) / 2)
    distances = np.einsum("jk,jk->k", weights, view.centred_means[: len(weights)])
    return Fit(weights, (bias / view.counts - distances) / 2)


def _effects(view: View, features: Features) -> tuple[Matrix, Vector]:
    """Return the shrunken centred means of the features in use, and those features' relevances."""
    if not isinstance(features, str) or features == "all":
        effects = view.centred_means if isinstance(features, str) else view.centred_means[:features]
        return effects, np.ones(len(effects))
    if features == "graded":
        relevances = _rescaled(view.between_ss)
        return view.centred_means * relevances[:, None], relevances
    n, df = len(view.labels), view.degrees_of_freedom
    errors = np.sqrt((1 / view.counts - 1 / n) * df / max(df - 2, 1))
    effects = view.centred_means * shrinkage_factors(view.centred_means / errors, view.n_original)
    kept = (effects * view.centred_means) @ view.counts
    return effects, _rescaled(np.divide(kept, view.between_ss, out=np.zeros_like(kept), where=kept > 0))


def _rescaled(relevances: Vector) -> Vector:
    """Scale relevances so that their mean, weighted by themselves, is 1."""
    total = relevances.sum()
    return relevances / (relevances @ (relevances / total)) if total > 0 else relevances


def shrinkage_factors(z: Matrix, n_original: int) -> Matrix:
    """Return ``E[effect | z] / z`` for scores ``z = effect + N(0, 1)``, a column for each class.

    A class's effects are drawn from a mixture of centred normals (Stephens 2017). Its shares are
    fitted by EM to the histogram of ``|z|``, half from that class and half from all classes.
    If ``z`` holds the best of ``n_original`` features, the others are imputed to the bins that hold
    fewer than the null distribution expects.
    """
    m, n_classes = z.shape
    size = np.abs(z)
    bins = np.minimum(size / _BIN_WIDTH, len(_MIDPOINTS) - 1).astype(np.intp)
    counts = np.array([np.bincount(column, minlength=len(_MIDPOINTS)) for column in bins.T], dtype=float)
    if n_original > m:
        shortfall = np.maximum(n_original * _NULL_SHARES - counts, 0)
        counts += (n_original - m) * shortfall / shortfall.sum(axis=1, keepdims=True)
    histograms = (counts + counts.mean(axis=0)) / (2 * n_original)
    shares = np.tile(_INITIAL_SHARES, (n_classes, 1))
    for _ in range(_EM_STEPS):
        shares *= (histograms / (shares @ _DENSITIES.T)) @ _DENSITIES
    factors = (shares * _PRIOR_VARIANCES / (1 + _PRIOR_VARIANCES)) @ _DENSITIES.T / (shares @ _DENSITIES.T)
    return factors[np.arange(n_classes), bins]


class RidgeLogistic:
    """Ridge multinomial logistic models of one view, for classes that are far from normal.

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
            errors = softmax(x.T @ weights + (intercepts + np.log(counts)))
            loss = -np.log(errors.take(observed) + np.finfo(float).tiny).sum()
            errors.ravel()[observed] -= 1
            by_intercept = np.einsum("ik->k", errors) / np.sqrt(_CURVATURE * len(labels))
            by_weight = steps.T @ (x @ errors + penalty * weights)
            return loss + penalty / 2 * np.vdot(weights, weights), np.append(by_intercept, by_weight)

        start = np.zeros((len(x) + 1) * len(counts))
        return unpack(minimize(objective, start, jac=True, method="L-BFGS-B", options=_LBFGS_OPTIONS).x)

    @cached_property
    def _components(self) -> tuple[Matrix, Vector, Matrix]:
        """The centred features, and the eigenvalues and eigenvectors of their cross-products."""
        view = self._view
        x = view.centred_means.take(view.labels, axis=1)
        for feature, residuals in zip(x, view.residuals, strict=True):
            feature += np.sqrt(view.degrees_of_freedom) * residuals
        squares, axes = np.linalg.eigh(x @ x.T)
        return x, np.maximum(squares, 0), axes

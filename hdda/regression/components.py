"""Regression on a few linear combinations of the features: partial least squares, or principal components.

Responses are (n, m) matrices. A path of predictions is (n, k, m), for 1 to k components.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Array, Mask, Matrix, Positions, Vector
from hdda.regression.principal import in_row_space, principal_components

# Scores shorter than this fraction of the features' norm are rounding error: the rank is used up.
_EXHAUSTED = 1e-11
_BATCH_ENTRIES = 2**21


@dataclass(frozen=True, eq=False)
class ComponentModel:
    """Predicts ``y_centre + (x - centre) * inverse_scale @ projection @ y_loadings.T``.

    Attributes
    ----------
    inverse_scale : (p,) multipliers of the features, 0 for a constant; None if they are not scaled.
    projection : (p, k), from scaled features to scores.
    y_loadings : (m, k), zero for a component beyond the rank of the features.
    """

    centre: Vector
    inverse_scale: Vector | None
    projection: Matrix
    y_centre: Vector
    y_loadings: Matrix

    @property
    def n_components(self) -> int:
        return int(self.projection.shape[1])

    def project(self, x: Matrix) -> Matrix:
        """The (n, k) scores of some rows."""
        scale = 1 if self.inverse_scale is None else self.inverse_scale[:, None]
        with single_blas_thread(x.size * self.n_components):
            return (x - self.centre) @ (self.projection * scale)

    def path(self, scores: Matrix) -> Array:
        """The (n, k, m) predictions from the first 1, 2, ..., k columns of ``scores``."""
        return self.y_centre + np.cumsum(scores[:, :, None] * self.y_loadings.T, axis=1)

    def predict(self, x: Matrix) -> Array:
        """The (n, k, m) predictions of some rows."""
        return self.path(self.project(x))


@dataclass(frozen=True, eq=False)
class ComponentFit:
    """A model, and how it describes its training rows.

    Attributes
    ----------
    scores : (n, k), with orthogonal columns.
    loadings : (p, k), the regression of the scaled features on the scores.
    weights : (p, k), partial least squares' unit vectors; None for principal components.
    total_ss : the sum of squares of the scaled features.
    """

    model: ComponentModel
    scores: Matrix
    loadings: Matrix
    weights: Matrix | None
    total_ss: float


def fit_pls(
    x: Matrix, y: Matrix, n_components: int, *, scale: bool | Vector = False, center: bool = True
) -> ComponentFit:
    """Partial least squares (Wold's PLS2). ``scale`` is True for standard deviations, or else divisors."""
    z, centre, inverse_scale = prepared(x, scale, center)
    with single_blas_thread(4.0 * z.size):
        steps = list(_pls_steps(z, y, np.ones((1, len(z)), bool), None, n_components, center))
    scores = np.column_stack([step.scores[0] for step in steps])
    weights = np.column_stack([step.weights[0] for step in steps])
    y_loadings = np.column_stack([step.y_loadings[0] for step in steps])
    # z @ weights = scores @ triangle, so the projection is weights @ inverse(triangle).
    triangle = np.eye(n_components)
    for a, step in enumerate(steps):
        triangle[:a, a] = step.overlaps[0]
    squares = np.einsum("ia,ia->a", scores, scores)
    with single_blas_thread(z.size * n_components):
        projection = weights @ np.linalg.inv(triangle) * (squares > 0)
        loadings = z.T @ (scores * _reciprocal(squares))
    model = ComponentModel(centre, inverse_scale, projection, y.mean(axis=0) * center, y_loadings)
    return ComponentFit(model, scores, loadings, weights, _sum_of_squares(z))


def fit_pcr(
    x: Matrix, y: Matrix, n_components: int, *, scale: bool | Vector = False, center: bool = True
) -> ComponentFit:
    """Least squares on the leading principal components. The arguments are those of `fit_pls`."""
    z, centre, inverse_scale = prepared(x, scale, center)
    found, y_centre = principal_components(z, n_components, centred=center), y.mean(axis=0) * center
    values = found.singular_values[:n_components]
    inverse_squares = _reciprocal(values**2 * (values > _EXHAUSTED * values[0]))
    y_loadings = (y - y_centre).T @ found.scores * inverse_squares
    model = ComponentModel(centre, inverse_scale, found.axes, y_centre, y_loadings)
    return ComponentFit(model, found.scores, found.axes, None, _sum_of_squares(found.singular_values))


def fold_predictions(
    x: Matrix,
    y: Matrix,
    n_components: int,
    folds: Sequence[Positions],
    *,
    scale: bool | Vector = False,
    center: bool = True,
    principal: bool = False,
) -> Iterator[Array]:
    """Yield, for each fold, the (n, k, m) predictions of every row by a fit to the rows outside it.

    Each fit takes its centre, and with ``scale=True`` its scale, from its own rows. It is by partial least
    squares, or by ``principal`` components. The caller holds BLAS to one thread.
    """
    z, rescale = prepared(x, scale, center)[0], scale is True
    if center and not rescale:
        z = in_row_space(z)  # both methods are unchanged by a rotation of the features
    (n, p), m = z.shape, y.shape[1]
    size = max(_BATCH_ENTRIES // (m * (p + 2 * n * n_components)), 1)
    for start in range(0, len(folds), size):
        batch = folds[start : start + size]
        training = np.ones((len(batch), n), bool)
        for rows, fold in zip(training, batch, strict=True):
            rows[fold] = False
        if principal:
            count = min(n_components, p)
            for rows in training:
                path = fit_pcr(z[rows], y[rows], count, scale=rescale, center=center).model.predict(z)
                yield path[:, np.minimum(np.arange(n_components), count - 1)]
            continue
        scales = _inverse_deviations(z, training) if rescale else None
        steps = _pls_steps(z, y, training, scales, n_components, center)
        terms = np.stack([step.scores[:, :, None] * step.y_loadings[:, None] for step in steps], axis=2)
        yield from np.cumsum(terms, axis=2) + (_means(training, y) * center)[:, None, None]


def prepared(x: Matrix, scale: bool | Vector, center: bool) -> tuple[Matrix, Vector, Vector | None]:
    """``(x - centre) * inverse_scale``, and those two vectors. A centred constant is exactly 0."""
    z = x - x[0]
    shift = np.einsum("ij->j", z) / len(z)
    z -= shift
    inverse_scale = None if scale is False else _reciprocal(root_mean_squares(z) if scale is True else scale)
    if not center:
        z[:] = x
    if inverse_scale is not None:
        z *= inverse_scale
    return z, x[0] + shift if center else np.zeros(len(shift)), inverse_scale


@dataclass(frozen=True, eq=False)
class _Step:
    """One component of F fits. ``overlaps`` are the earlier scores' parts in ``z @ weights``."""

    weights: Matrix
    scores: Matrix
    y_loadings: Matrix
    overlaps: Matrix


def _pls_steps(
    z: Matrix, y: Matrix, training: Mask, scales: Matrix | None, n_components: int, center: bool
) -> Iterator[_Step]:
    """Fit to each of F sets of ``training`` rows at once, so that every pass over ``z`` serves them all.

    Deflating the features is the same as orthogonalising each new score against the earlier ones, so ``z``
    is never changed. The other rows undergo the same operations, which gives their scores.
    """
    n_fits, n = training.shape
    mask = training.astype(float)
    residuals = (y.T - (_means(training, y) * center)[:, :, None]) * mask[:, None]
    # The constant is the first direction to be removed, which centres the scores.
    basis, inverse_squares = np.empty((n_fits, n_components + 1, n)), np.zeros((n_fits, n_components + 1))
    basis[:, 0], inverse_squares[:, 0] = 1, center / mask.sum(axis=1)
    floor = _EXHAUSTED**2 * _sum_of_squares(z)
    for a in range(1, n_components + 1):
        covariances = (residuals.reshape(-1, n) @ z).reshape(n_fits, y.shape[1], -1)
        if scales is not None:
            covariances *= scales[:, None]
        weights = _dominant_directions(covariances)
        scores = (weights if scales is None else weights * scales) @ z.T
        overlaps = np.zeros((n_fits, a))
        for _ in range(2):  # Gram-Schmidt twice keeps the scores orthogonal to rounding error
            found = (basis[:, :a] @ (scores * mask)[:, :, None])[:, :, 0] * inverse_squares[:, :a]
            scores -= (found[:, None] @ basis[:, :a])[:, 0]
            overlaps += found
        squares = np.einsum("fi,fi,fi->f", scores, scores, mask)
        scores[squares <= floor] = 0
        basis[:, a], inverse_squares[:, a] = scores, _reciprocal(squares * (squares > floor))
        y_loadings = (residuals @ scores[:, :, None])[:, :, 0] * inverse_squares[:, a, None]
        residuals -= y_loadings[:, :, None] * (scores * mask)[:, None]
        yield _Step(weights, scores, y_loadings, overlaps[:, 1:])


def _dominant_directions(covariances: Array) -> Matrix:
    """The first right singular vector of each of F (m, p) matrices, which are overwritten; or zero."""
    largest = np.maximum(covariances.max(axis=(1, 2)), -covariances.min(axis=(1, 2)))
    covariances *= _reciprocal(largest)[:, None, None]  # so that their squares cannot overflow
    directions = covariances[:, 0]
    if covariances.shape[1] > 1:
        mixtures = np.linalg.eigh(covariances @ covariances.transpose(0, 2, 1))[1][:, :, -1]
        directions = (mixtures[:, None] @ covariances)[:, 0]
    return directions * _reciprocal(np.sqrt(np.einsum("fj,fj->f", directions, directions)))[:, None]


def _inverse_deviations(z: Matrix, training: Mask) -> Matrix:
    """For each set of training rows, 1 over each column's standard deviation; 0 for a constant."""
    counts, squares = training.sum(axis=1, keepdims=True), _means(training, z * z)
    variances = squares - _means(training, z) ** 2
    inverse = _reciprocal(np.sqrt(variances.clip(0) * (counts / np.maximum(counts - 1, 1))))
    cancelled = (variances < 1e-4 * squares) & (squares > 0)
    for f in np.flatnonzero(cancelled.any(axis=1)):
        inverse[f, cancelled[f]] = prepared(z[np.ix_(training[f], cancelled[f])], True, True)[2]
    return inverse


def _means(training: Mask, values: Matrix) -> Matrix:
    return (training / training.sum(axis=1, keepdims=True)) @ values


def root_mean_squares(centred: Matrix) -> Vector:
    """Of each column, with the divisor n - 1."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->j", centred, centred) / max(len(centred) - 1, 1)))


def _sum_of_squares(values: Array) -> float:
    flat = values.ravel(order="K")
    return float(np.einsum("i,i->", flat, flat))


def _reciprocal(values: Array) -> Array:
    return np.divide(1, values, out=np.zeros(values.shape), where=values > 0)

"""Choosing subsets of the columns of a least squares problem (Miller 2002).

Every search takes ``z``: any matrix with the Gram matrix of the candidate columns and, last, the response,
from which the columns that every model has are projected out. The candidates had length 1 before that.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.linalg

from hdda._core.best_subsets import search_subsets
from hdda._typing import Matrix, Positions, Vector
from hdda.regression.components import root_mean_squares
from hdda.regression.principal import gram_root, qr_triangle

# A column this close to the span of others, for its length, is aliased.
ALIASED = 1e-7
# Subsets that span the same space differ in RSS by rounding error. This much tips it to earlier columns.
_TIE = 1e-12


@dataclass(frozen=True, eq=False)
class LeastSquaresSummary:
    """All that a regression on any subset needs: the columns and, last, the response, in a few rows.

    Attributes
    ----------
    root : has the weighted Gram matrix of ``(columns - means) / lengths``.
    means : zero without an intercept.
    lengths : 1 for a constant.
    """

    root: Matrix
    means: Vector
    lengths: Vector
    total_weight: float

    @classmethod
    def of(cls, x: Matrix, y: Vector, weights: Vector | None, intercept: bool) -> "LeastSquaresSummary":
        """Summarise the regression of ``y`` on ``x``."""
        n, p = x.shape
        # Measured from a row that counts, a constant is exactly 0.
        first = 0 if weights is None else int(weights.argmax())
        origin = np.append(x[first], y[first]) * intercept
        z, total = np.empty((n, p + 1), order="F"), float(n if weights is None else weights.sum())
        np.subtract(x, origin[:p], out=z[:, :p])
        z[:, p] = y - origin[p]
        shift = (z.sum(axis=0) if weights is None else weights @ z) * (intercept / total)
        z -= shift
        if weights is not None:
            z *= np.sqrt(weights)[:, None]
        lengths = root_mean_squares(z) * np.sqrt(max(n - 1, 1))
        lengths[lengths == 0] = 1
        z /= lengths
        return cls(gram_root(z), origin + shift, lengths, total)

    def fit(self, columns: Positions) -> tuple[Vector, Matrix]:
        """The intercept and slopes on some independent columns, and their covariance for unit variance."""
        triangle = _square_triangle(self.root[:, np.append(columns, -1)])
        inverse = scipy.linalg.solve_triangular(triangle[:-1, :-1], np.eye(len(columns)))
        inverse /= self.lengths[columns, None]
        slopes, means = inverse @ triangle[:-1, -1] * self.lengths[-1], self.means[columns]
        spread = np.vstack([-means @ inverse, inverse])
        covariance = spread @ spread.T
        covariance[0, 0] += 1 / self.total_weight
        return np.append(self.means[-1] - means @ slopes, slopes), covariance


class Leaders:
    """The ``n_best`` subsets of each size up to ``largest`` that have the least RSS among those offered."""

    def __init__(self, largest: int, n_best: int) -> None:
        self.largest, self.n_best = largest, n_best
        self._offered: dict[tuple[int, ...], float] = {}

    def offer(self, columns: Iterable[int], rss: float) -> None:
        """Consider one subset."""
        self._offered.setdefault(tuple(sorted(map(int, columns))), float(rss))

    def offer_additions(self, columns: Sequence[int], rss: Vector) -> int:
        """Consider ``columns`` with each other one, given the RSS of each. Return the best to add."""
        best = np.argsort(rss * (1 + _TIE * np.arange(len(rss))), kind="stable")[: self.n_best]
        for j in best[np.isfinite(rss[best])]:
            self.offer([*columns, j], rss[j])
        return int(best[0])

    def offer_runs(self, columns: Sequence[int], triangle: Matrix) -> None:
        """Consider each leading run of independent ``columns``, given their triangle."""
        tails = np.cumsum(triangle[::-1, -1] ** 2)[::-1]
        for size in range(1, min(len(columns), self.largest) + 1):
            self.offer(columns[:size], tails[size])

    def ranked(self) -> list[tuple[tuple[int, ...], float]]:
        """Each leader and its RSS, by size and then from the best."""
        by_size: dict[int, list[tuple[tuple[int, ...], float]]] = {}
        for pair in sorted(self._offered.items(), key=lambda pair: pair[1] * (1 + _TIE * sum(pair[0]))):
            by_size.setdefault(len(pair[0]), []).append(pair)
        return [pair for size in sorted(by_size) for pair in by_size[size][: self.n_best]]


def independent_columns(z: Matrix) -> list[int]:
    """The candidates that are not aliased with earlier ones."""
    pivots = np.abs(np.diag(qr_triangle(z[:, :-1])))
    if len(pivots) == z.shape[1] - 1 and (pivots > ALIASED).all():
        return list(range(len(pivots)))
    basis, kept = np.empty((len(z), len(z))), list[int]()
    for j in range(z.shape[1] - 1):
        residual, earlier = z[:, j], basis[: len(kept)]
        for _ in range(2):  # Gram-Schmidt twice
            residual = residual - earlier @ residual @ earlier
        if (length := np.linalg.norm(residual)) > ALIASED:
            basis[len(kept)] = residual / length
            kept.append(j)
    return kept


def project_out(z: Matrix, columns: Sequence[int]) -> Matrix:
    """The residuals of every column of ``z`` on some independent ones."""
    if not len(columns):
        return z
    basis = np.linalg.qr(z[:, columns])[0]
    return np.asarray(z - basis @ (basis.T @ z))


def search_exhaustive(z: Matrix, leaders: Leaders, poll: Callable[[], None]) -> None:
    """Find the best of all subsets. ``poll`` is called often, and may raise an error to end the search."""
    rss = np.empty((leaders.largest, leaders.n_best))
    members = np.zeros((*rss.shape, leaders.largest), np.intp)
    search_subsets(_square_triangle(z), ALIASED, _TIE, rss, members, poll)
    for row, place in np.argwhere(np.isfinite(rss)):
        leaders.offer(members[row, place, : row + 1], rss[row, place])


def search_forward(z: Matrix, leaders: Leaders, independent: list[int], nested: bool) -> None:
    """Add the best column at each step. Unless ``nested``, runs of the columns in their order compete too."""
    chosen, residuals = list[int](), z
    for _ in range(leaders.largest):
        if not nested and len(independent) == z.shape[1] - 1:
            order = [*chosen, *(j for j in independent if j not in chosen)][: leaders.largest]
            leaders.offer_runs(order, _square_triangle(z[:, [*order, -1]]))
        rss = _rss_with_each(residuals)
        if np.isinf(rss).all():
            return
        chosen.append(leaders.offer_additions(chosen, rss))
        residuals = project_out(residuals, chosen[-1:])


def search_backward(z: Matrix, leaders: Leaders, independent: list[int], nested: bool) -> None:
    """From all the ``independent`` columns, drop the least useful at each step.

    Unless ``nested``, the leading runs of each step's columns compete too.
    """
    columns = list(independent)
    triangle = _square_triangle(z[:, [*columns, -1]])
    # The coefficients are inverse @ effects, and their covariance is proportional to inverse @ inverse.T.
    inverse = np.ascontiguousarray(scipy.linalg.lapack.dtrtri(triangle[:-1, :-1])[0])
    effects, rss = triangle[:-1, -1], triangle[-1, -1] ** 2
    while columns:
        if not nested:
            leading = columns[: leaders.largest]
            leaders.offer_runs(leading, _square_triangle(z[:, [*leading, -1]]))
        elif len(columns) <= leaders.largest:
            leaders.offer(columns, rss)
        variances = np.einsum("ij,ij->i", inverse, inverse)
        costs = (inverse @ effects) ** 2 / variances
        weakest = int(costs.argmin())
        # Dropping a column projects out the direction that it alone adds to the span.
        own = inverse[weakest] / np.sqrt(variances[weakest])
        inverse = np.delete(inverse, weakest, axis=0)
        inverse -= (inverse @ own)[:, None] * own
        rss += costs[weakest]
        del columns[weakest]


def search_replacing(z: Matrix, leaders: Leaders) -> None:
    """Sequential replacement: after each forward step, make the best exchange while one lowers the RSS."""
    chosen, residuals = list[int](), z
    for size in range(1, leaders.largest + 1):
        rss = _rss_with_each(residuals)
        if np.isinf(rss).all():
            return
        chosen.append(leaders.offer_additions(chosen, rss))
        least, residuals = rss[chosen[-1]], project_out(residuals, chosen[-1:])
        while size > 1:
            lowest, exchanged = _best_exchange(z, residuals, chosen, leaders)
            if lowest >= least * (1 - 1e-10) - 1e-24:
                break
            least, chosen, residuals = lowest, exchanged, project_out(z, exchanged)


def _best_exchange(
    z: Matrix, residuals: Matrix, chosen: list[int], leaders: Leaders
) -> tuple[float, list[int]]:
    """The least RSS with one of the ``chosen`` replaced, and that subset. The best few are offered."""
    basis, triangle = np.linalg.qr(z[:, chosen])
    # A row of the pseudo-inverse is the direction that its column alone adds to the span.
    own = np.linalg.solve(triangle, basis.T)
    own /= np.linalg.norm(own, axis=1, keepdims=True)
    parts = own @ z
    squares = np.einsum("ij,ij->j", residuals, residuals) + parts**2
    products = residuals[:, -1] @ residuals + parts * parts[:, -1:]
    squares[:, chosen] = np.inf
    gains = products[:, :-1] ** 2 / np.where(squares > ALIASED**2, squares, np.inf)[:, :-1]
    exchanges = []
    for i in np.argsort(squares[:, -1] - gains.max(axis=1), kind="stable")[: leaders.n_best]:
        rest, rss = chosen[:i] + chosen[i + 1 :], _rss_with_each(residuals + np.outer(own[i], parts[i]))
        best = leaders.offer_additions(rest, rss)
        exchanges.append((rss[best], [*rest, best]))
    return min(exchanges)


def _rss_with_each(residuals: Matrix) -> Vector:
    """The RSS after adding each candidate; infinite if it is aliased with those projected out."""
    x, y = residuals[:, :-1], residuals[:, -1]
    squares = np.einsum("ij,ij->j", x, x)
    usable = squares > ALIASED**2
    products = y @ x
    slopes = products / np.where(usable, squares, np.inf)
    rss = y @ y - slopes * products
    if len(cancelled := np.flatnonzero(rss < 1e-3 * (y @ y))):
        rss[cancelled] = np.sum((y[:, None] - x[:, cancelled] * slopes[cancelled]) ** 2, axis=0)
    return np.where(usable, rss, np.inf)


def _square_triangle(z: Matrix) -> Matrix:
    """The R of the QR decomposition, with rows of zeros if ``z`` is wide."""
    triangle = np.zeros((z.shape[1], z.shape[1]))
    triangle[: len(z)] = qr_triangle(z)
    return triangle

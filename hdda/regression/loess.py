"""Local quadratic regression on one feature (Cleveland and Grosse 1991).

As in their paper, it is fitted at the cuts of a k-d tree, and interpolated between them by cubics.
"""

import numpy as np

from hdda._typing import Vector

_SPAN = 0.75
_CELL = 0.2  # a leaf holds at most this share of a neighbourhood
_MARGIN = 0.005


def loess_fitted(x: Vector, y: Vector) -> Vector:
    """The smooth of ``y`` at each ``x``, which must not be constant."""
    ordered, n = np.sort(x), len(x)
    margin = _MARGIN * (ordered[-1] - ordered[0])
    cuts = _cuts(ordered, max(int(n * _SPAN * _CELL), 1))
    vertices = np.unique([ordered[0] - margin, *cuts, ordered[-1] + margin])
    values, slopes = _local_fits(x, y, vertices)
    left = np.searchsorted(vertices, x) - 1
    width = np.diff(vertices)[left]
    t = (x - vertices[left]) / width
    from_left = (1 - t) ** 2 * ((1 + 2 * t) * values[left] + t * width * slopes[left])
    fitted: Vector = from_left + t**2 * ((3 - 2 * t) * values[left + 1] - (1 - t) * width * slopes[left + 1])
    return fitted


def _cuts(ordered: Vector, leaf_size: int) -> list[float]:
    """Halve the values until few are left, at the step between two of them that is nearest the middle."""
    if len(ordered) <= leaf_size or ordered[0] == ordered[-1]:
        return []
    steps = np.flatnonzero(np.diff(ordered))
    middle = (len(ordered) - 1) // 2 + 0.25  # of two equally near, the later
    last = steps[np.abs(steps - middle).argmin()]
    return [*_cuts(ordered[: last + 1], leaf_size), ordered[last], *_cuts(ordered[last + 1 :], leaf_size)]


def _local_fits(x: Vector, y: Vector, vertices: Vector) -> tuple[Vector, Vector]:
    """The value and slope at each vertex of a parabola, fitted with tricube weights."""
    offsets, count = x - vertices[:, None], max(int(len(x) * _SPAN), 1)
    radii = np.partition(np.abs(offsets), count - 1, axis=1)[:, count - 1]
    radii = np.where(radii > 0, radii, np.finfo(float).eps * np.ptp(x))
    u = np.clip(offsets / radii[:, None], -1, 1)
    powers = np.stack([np.ones_like(u), u, u * u], axis=1)
    closeness = 1 - np.abs(u * u * u)
    weighted = powers * (closeness * closeness * closeness)[:, None]
    coefficients = (
        np.linalg.pinv(weighted @ powers.swapaxes(1, 2), hermitian=True) @ (weighted @ y)[..., None]
    )
    return coefficients[:, 0, 0], coefficients[:, 1, 0] / radii

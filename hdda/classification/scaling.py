"""Features with mean 0 and variance 1, whatever their class."""

import numpy as np

from hdda._typing import Matrix, Vector
from hdda.classification.moments import class_moments


def means_and_deviations(x: Matrix) -> tuple[Vector, Vector]:
    """Each column's mean and sample standard deviation, skipping NaN. A constant's is exactly 0."""
    moments = class_moments(x, np.zeros(len(x), np.intp), 1)
    return moments.means[0], np.sqrt(moments.squares[0] / np.maximum(moments.counts[0] - 1, 1))


def standardized(x: Matrix) -> tuple[Matrix, Vector, Vector]:
    """Return ``(x - centre) * inverse_scale``, the centre and the inverse scale. A constant becomes 0."""
    centre, deviations = means_and_deviations(x)
    inverse_scale = np.divide(1, deviations, out=np.zeros(len(centre)), where=deviations > 0)
    scaled = x - centre
    scaled *= inverse_scale
    return scaled, centre, inverse_scale

"""A training set less some rows, when a whole class may go with them."""

import numpy as np

from hdda._typing import Matrix, Positions
from hdda.classification.training import Training


def hold_out(x: Matrix, labels: Positions, rows: Positions) -> tuple[Training, Positions]:
    """Return the training set without ``rows``, and the number in ``labels`` of each class that it has."""
    kept = labels.copy()
    kept[rows] = -1
    present = np.flatnonzero(np.bincount(kept + 1)[1:])
    renumbered = np.full(labels.max() + 2, -1)
    renumbered[present] = np.arange(len(present))
    return Training(x, renumbered[kept], len(present)), present

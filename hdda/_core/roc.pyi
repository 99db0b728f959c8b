import numpy as np
from numpy.typing import NDArray

from hdda._typing import Positions, Vector

def merge_classes(
    first: Vector,
    second: Vector,
    scores: Vector,
    first_counts: NDArray[np.int64],
    second_counts: NDArray[np.int64],
) -> int: ...
def tally_draws(cells: Positions, draws: Positions, counts: NDArray[np.int64]) -> None: ...

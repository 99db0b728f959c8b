import numpy as np
from numpy.typing import NDArray

from hdda._typing import Matrix, Positions, Vector

def keep_strongest(
    tile: NDArray[np.float32],
    rows: Positions,
    first: int,
    symmetric: bool,
    strength: NDArray[np.float32],
    index: Positions,
    threshold: NDArray[np.float32],
) -> None: ...
def regress_forwards(
    w: Matrix,
    squares: Vector,
    candidates: Positions,
    max_parents: int,
    min_r_squared: float,
    tolerance: float,
    slopes: Matrix,
    n_threads: int,
) -> None: ...

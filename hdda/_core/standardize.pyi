import numpy as np
from numpy.typing import NDArray

from hdda._typing import Matrix, Vector

ROW_MULTIPLE: int

def standardize(
    x: Matrix, w: Vector, weighted_row: int, centre: bool, z: Matrix, mean: Vector, sd: Vector, n_threads: int
) -> None: ...
def deviations(z: Matrix, w: Vector, weighted_row: int, sd: Vector) -> None: ...
def sketch_rows(z: Matrix, norm: Vector, out: NDArray[np.int16], n_threads: int) -> None: ...

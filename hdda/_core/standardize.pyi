import numpy as np
from numpy.typing import NDArray

from hdda._typing import Codes, Matrix, Positions, Vector

ROW_MULTIPLE: int

def standardize(
    x: Matrix,
    w: Vector,
    weighted_row: int,
    centre: bool,
    z: Matrix,
    sketch: NDArray[np.int16] | None,
    mean: Vector,
    sd: Vector,
    norm: Vector,
    n_threads: int,
) -> None: ...
def deviations(z: Matrix, w: Vector, weighted_row: int, sd: Vector) -> None: ...
def sparse_moments(
    values: Vector, rows: Codes, starts: Positions, w: Vector, n_weighted: int, mean: Vector, sd: Vector
) -> None: ...
def rescale_sparse(values: Vector, starts: Positions, centre: Vector, sd: Vector, norm: Vector) -> None: ...

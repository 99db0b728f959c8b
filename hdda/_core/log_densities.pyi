import numpy as np
from numpy.typing import NDArray

from hdda._typing import Array, Matrix, Positions

CLASS_GROUP: int

def add_normal(x: Matrix, densities: Array, floor: float, out: Matrix, n_threads: int) -> None: ...
def add_categorical(
    codes: NDArray[np.signedinteger],
    starts: Positions,
    tables: Array,
    first_row: int,
    out: Matrix,
    n_threads: int,
) -> None: ...
def count_levels(
    codes: NDArray[np.signedinteger], starts: Positions, label: Positions, out: Positions, n_threads: int
) -> None: ...

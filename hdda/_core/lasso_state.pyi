import numpy as np
from numpy.typing import NDArray

from hdda._typing import Matrix, Positions, Vector

def aligned_rows(rows: int, length: int) -> Matrix: ...

class State:
    loss: float
    beta: Vector
    residual: Vector
    n_used: int
    used: Positions
    def __init__(
        self,
        z: Matrix,
        norm: Vector,
        sketch: NDArray[np.int16] | None,
        y: Vector,
        w: Vector,
        offset: Vector,
        logistic: bool,
        lasso_weight: Vector,
        ridge_weight: Vector,
        lower: Vector,
        upper: Vector,
    ) -> None: ...
    def record(self) -> Vector: ...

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
        y: Vector,
        w: Vector,
        offset: Vector,
        logistic: bool,
        lasso_weight: Vector,
        ridge_weight: Vector,
        lower: Vector,
        upper: Vector,
    ) -> None: ...
    def coefficients(self) -> Vector: ...

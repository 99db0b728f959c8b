from hdda._core.lasso_columns import Columns
from hdda._core.lasso_loss import Loss
from hdda._typing import Matrix, Positions, Vector

class State:
    loss: float
    beta: Vector
    residual: Matrix
    n_used: int
    used: Positions
    def __init__(
        self,
        z: Columns,
        function: Loss,
        offset: Matrix,
        lasso_weight: Vector,
        ridge_weight: Vector,
        lower: Vector,
        upper: Vector,
        intercept: bool,
        grouped: bool,
        n_threads: int,
    ) -> None: ...
    def record(self) -> Vector: ...

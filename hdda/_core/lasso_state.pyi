from hdda._core.lasso_columns import Columns
from hdda._core.lasso_loss import Loss
from hdda._typing import Matrix, Vector

class State:
    loss: float
    beta: Vector
    residual: Matrix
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

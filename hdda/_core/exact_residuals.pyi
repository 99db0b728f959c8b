from hdda._core.design_columns import DesignColumns
from hdda._typing import Vector

def residual_score(
    columns: DesignColumns, y: Vector, weights: Vector | None, coefficients: Vector
) -> tuple[Vector, float]: ...

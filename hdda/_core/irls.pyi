from hdda._core.design_columns import DesignColumns
from hdda._core.links import Distribution, Link
from hdda._typing import Matrix, Vector

def sweep(
    columns: DesignColumns,
    y: Vector,
    weights: Vector | None,
    offset: Vector | None,
    link: Link,
    distribution: Distribution,
    coefficients: Vector,
    eta: Vector | None,
    products: bool,
    roots: Vector | None = None,
    residuals: Vector | None = None,
) -> tuple[float, bool, bool, Matrix | None]: ...

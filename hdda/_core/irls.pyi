from typing import Protocol

from hdda._core.design_columns import DesignColumns
from hdda._core.links import Distribution, Link
from hdda._typing import Matrix, Vector

class _Family(Protocol):
    @property
    def distribution(self) -> Distribution: ...
    @property
    def link(self) -> Link: ...
    @property
    def theta(self) -> float | None: ...

def irls_pass(
    columns: DesignColumns,
    y: Vector,
    weights: Vector | None,
    offset: Vector | None,
    family: _Family,
    coefficients: Vector,
    eta: Vector | None,
    xtwx: bool,
    sqrt_weights: Vector | None = None,
    residuals: Vector | None = None,
) -> tuple[float, bool, bool, Matrix | None]: ...

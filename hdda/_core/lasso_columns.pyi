import numpy as np
from numpy.typing import NDArray

from hdda._typing import Matrix, Positions, Vector

def aligned_rows(rows: int, length: int) -> Matrix: ...

class Columns:
    n: int
    p: int
    @staticmethod
    def from_dense(z: Matrix, norm: Vector, sketch: NDArray[np.int16] | None) -> Columns: ...
    @staticmethod
    def from_sparse(
        values: Vector, rows: NDArray[np.int32], starts: Positions, n: int, norm: Vector
    ) -> Columns: ...
    def gradient(self, residual: Matrix, n_threads: int) -> Matrix: ...

from hdda._typing import Array, Matrix

GRID_SIZE: int

def smooth_features(x: Matrix, grids: Matrix, kernels: Matrix, out: Matrix, n_threads: int) -> None: ...
def add_densities(
    x: Matrix, grids: Array, tables: Array, cutoff: float, floor: float, out: Matrix, n_threads: int
) -> None: ...

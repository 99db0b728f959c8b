import numpy as np
from numpy.typing import NDArray

from hdda._typing import Matrix, Vector

def draw_tables(
    state: NDArray[np.uint32],
    rows: NDArray[np.int64],
    columns: NDArray[np.int64],
    log_factorial: Vector,
    tables: NDArray[np.int64],
) -> None: ...
def advance_network(
    nodes: NDArray[np.int64],
    costs: Vector,
    masses: Vector,
    radix: NDArray[np.int64],
    columns: NDArray[np.int64],
    logs: Matrix,
    threshold: float,
    steps: int,
    mass_from: Vector,
    slots: NDArray[np.void],
) -> tuple[float, int, bool]: ...

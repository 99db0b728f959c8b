from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hdda._typing import Codes, Matrix, Positions, Vector

_Singles: TypeAlias = NDArray[np.float32]

def narrow(x: Matrix, centre: Vector, scale: float, out: _Singles, half_norms: Vector) -> None: ...
def screen(
    tile: _Singles,
    first: int,
    shifts: Vector,
    query_errors: Vector,
    row_errors: Vector,
    own_rows: Positions,
    heaps: Matrix,
    candidates: Codes,
    bounds: _Singles,
    counts: Positions,
    limits: _Singles,
) -> None: ...
def select(
    train: Matrix,
    queries: Matrix,
    candidates: Codes,
    bounds: _Singles,
    counts: Positions,
    limits: _Singles,
    distances: Matrix,
    k: int,
    nearest: Vector,
    rows: Codes,
    starts: Positions,
    n_closer: Positions,
) -> None: ...
def elect(
    state: NDArray[np.uint32],
    rows: Codes,
    starts: Positions,
    n_closer: Positions,
    labels: Positions,
    k: int,
    quorum: int,
    use_all: bool,
    votes: Positions,
    winners: Positions,
    shares: Vector,
) -> None: ...

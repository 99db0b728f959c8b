from hdda._typing import Array, Codes, Matrix, Positions, Vector

ROWS_AT_ONCE: int

def tally_depths(
    contrasts: Matrix, thresholds: Vector, depths: Codes, power_sums: Array, features: Positions
) -> None: ...
def path_scores(
    x: Matrix,
    center: Vector,
    deviations: Vector,
    contrasts: Matrix,
    depths: Codes,
    thresholds: Vector,
    scales: Vector,
    intercepts: Matrix,
    scratch: Matrix,
    out: Array,
) -> None: ...

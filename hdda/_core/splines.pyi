from hdda._typing import Matrix, Vector

def evaluate(
    knots: Vector,
    degree: int,
    combinations: Matrix,
    x: Vector,
    derivative: int = 0,
    linear_tails: bool = False,
) -> Matrix: ...

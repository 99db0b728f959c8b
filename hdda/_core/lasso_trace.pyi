from typing import Any

from hdda._core.lasso_state import State
from hdda._typing import Positions, Vector

class Trace:
    length: int
    ended: bool
    too_many_passes: bool
    too_many_used: bool
    solutions: list[Vector]
    explained: Vector
    def __init__(
        self, state: State, null: float, saturated: float, n_lambdas: int, options: Any, gain: Any
    ) -> None: ...
    def in_use(self) -> Positions: ...

from hdda._core.lasso_state import State

class Hessian:
    def __init__(self, state: State, capacity: int) -> None: ...

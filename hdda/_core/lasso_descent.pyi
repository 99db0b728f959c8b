from hdda._core.lasso_state import State

class Descent:
    def __init__(self, state: State) -> None: ...

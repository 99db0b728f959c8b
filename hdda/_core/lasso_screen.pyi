from hdda._core.lasso_state import State

class Screen:
    def __init__(self, state: State) -> None: ...

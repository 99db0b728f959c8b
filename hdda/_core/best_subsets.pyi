from collections.abc import Callable

from hdda._typing import Matrix, Positions

def search_subsets(
    triangle: Matrix, tolerance: float, tie: float, rss: Matrix, members: Positions, poll: Callable[[], None]
) -> None: ...

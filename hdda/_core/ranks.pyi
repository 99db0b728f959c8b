import numpy as np
from numpy.typing import NDArray

from hdda._typing import Codes, Matrix

def count_inversions(ranks: NDArray[np.int64], tree: Codes) -> int: ...
def count_partitions(largest: int, counts: Matrix) -> None: ...

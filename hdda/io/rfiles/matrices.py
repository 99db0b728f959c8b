"""The matrices of R's Matrix package, from their slots."""

import re
from typing import Any

import numpy as np

from hdda._typing import Array, Positions
from hdda.inputs.memory import check_fits

# Numbers, logical values or a pattern; then general, symmetric, triangular or diagonal; then the storage.
_SPARSE = re.compile(r"[dln](?P<shape>[gst](?=[CRT])|d(?=i))(?P<storage>[CRTi])Matrix")
_DENSE = re.compile(r"[dln](?P<shape>g(?=e)|s(?=[yp])|p(?=[op])|t(?=[rp]))(?P<storage>[eyorp])Matrix")


def is_matrix_class(name: str) -> bool:
    """Whether `matrix_from_slots` reads this class."""
    return bool(_SPARSE.fullmatch(name) or _DENSE.fullmatch(name))


def matrix_from_slots(name: str, slots: dict[str, Any]) -> Any:
    """A SciPy ``csc_array`` of a sparse class, an ndarray of a dense one; of floats, with both triangles."""
    n, p = map(int, slots["Dim"])
    unit_diagonal = list(slots.get("diag", ())) == ["U"]
    if dense := _DENSE.fullmatch(name):
        return _dense(
            np.asarray(slots["x"], float), (n, p), dense, list(slots.get("uplo", ())), unit_diagonal
        )
    from scipy import sparse

    found = _SPARSE.fullmatch(name)
    assert found is not None
    check_fits(3, max(n, p), "the index of a sparse matrix", "its dimensions may be damaged")
    if found["storage"] == "i":
        diagonal = np.ones(n) if unit_diagonal else np.asarray(slots["x"], float)
        return sparse.diags_array(diagonal, shape=(n, p), format="csc")
    rows = _expanded(slots["p"], n, len(slots["j"])) if found["storage"] == "R" else slots["i"]
    columns = _expanded(slots["p"], p, len(slots["i"])) if found["storage"] == "C" else slots["j"]
    values = np.asarray(slots["x"], float) if "x" in slots else np.ones(len(rows))
    # SciPy checks each index of a triplet, whereas it trusts the pointers of a compressed matrix.
    matrix = sparse.coo_array((values, (rows, columns)), shape=(n, p)).tocsc()
    if not name.startswith("d"):
        matrix.data = np.sign(matrix.data)  # Repeated triplets were summed.
    if found["shape"] == "s":
        matrix = matrix + sparse.triu(matrix, 1).T + sparse.tril(matrix, -1).T
    return sparse.csc_array(matrix + sparse.eye_array(n) if unit_diagonal else matrix)


def _expanded(pointers: Positions, extent: int, count: int) -> Positions:
    """The row or column of each stored value."""
    if len(pointers) != extent + 1 or pointers[0] != 0 or pointers[-1] != count:
        raise ValueError("its pointers do not match its values")
    return np.repeat(np.arange(extent), np.diff(pointers))


def _dense(
    x: Array, shape: tuple[int, int], kind: re.Match[str], uplo: list[str], unit_diagonal: bool
) -> Array:
    if kind["shape"] == "g":
        return x.reshape(shape, order="F")
    n, packed = shape[0], kind["storage"] == "p"
    if len(x) != (n * (n + 1) // 2 if packed else n * n):
        raise ValueError("its dimensions do not match its values")
    # R stores by columns, so this is the transpose.
    stored = np.tri(n, dtype=bool) if uplo == ["U"] else np.tri(n, dtype=bool).T
    transposed = np.zeros((n, n))
    transposed[stored] = x if packed else x.reshape(n, n)[stored]
    if unit_diagonal:
        np.fill_diagonal(transposed, 1)
    return transposed.T if kind["shape"] == "t" else np.where(stored, transposed, transposed.T)

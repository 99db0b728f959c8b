"""Small tiles of a matrix of any memory order, laid out so that a loop over their rows vectorises."""

from hdda._core.simd cimport inline_void, out_ptr

cdef enum:
    TILE_ROWS = 32
    TILE_COLUMNS = 64
    TILE_SIZE = TILE_ROWS * TILE_COLUMNS


cdef inline inline_void load_tile(
    const double* x, Py_ssize_t row_step, Py_ssize_t column_step, Py_ssize_t height, Py_ssize_t width,
    out_ptr tile,
) noexcept nogil:
    """Copy the top left corner of ``x``: column j goes to ``tile[j * TILE_ROWS:]``, padded by 0."""
    cdef Py_ssize_t i, j
    if height < TILE_ROWS:
        for j in range(width * TILE_ROWS):
            tile[j] = 0.0
    if row_step == 1 and height == TILE_ROWS:
        for j in range(width):
            for i in range(TILE_ROWS):
                tile[j * TILE_ROWS + i] = x[j * column_step + i]
    else:
        for i in range(height):
            for j in range(width):
                tile[j * TILE_ROWS + i] = x[i * row_step + j * column_step]

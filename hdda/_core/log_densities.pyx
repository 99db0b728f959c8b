"""Sums of log densities over features, normal and categorical, with missing values skipped.

A row's sum belongs to one task, so the thread count cannot alter it.
"""

from cython.parallel cimport prange
from libc.stdint cimport int8_t, int16_t, int32_t

from hdda._core.simd cimport out_ptr, simd_void
from hdda._core.tiles cimport TILE_COLUMNS, TILE_ROWS, TILE_SIZE, load_tile

ctypedef fused code_t:
    int8_t
    int16_t
    int32_t

cdef enum:
    CODE_ROWS = 512
    GROUP = 4

CLASS_GROUP = GROUP


cdef simd_void add_normal_rows(
    const double* x, Py_ssize_t row_step, Py_ssize_t column_step, Py_ssize_t height, Py_ssize_t p,
    const double* densities, Py_ssize_t n_classes, double floor, out_ptr out,
) noexcept nogil:
    cdef double tile[TILE_SIZE]
    cdef double totals[TILE_ROWS]
    cdef const double* density
    cdef double z, term
    cdef Py_ssize_t block, start, width, i, j, k
    for block in range((p + TILE_COLUMNS - 1) // TILE_COLUMNS):
        start = block * TILE_COLUMNS
        width = min(<Py_ssize_t>TILE_COLUMNS, p - start)
        load_tile(x + start * column_step, row_step, column_step, height, width, tile)
        for k in range(n_classes):
            for i in range(TILE_ROWS):
                totals[i] = 0.0
            for j in range(width):
                density = densities + 4 * (k * p + start + j)
                for i in range(TILE_ROWS):
                    z = (tile[j * TILE_ROWS + i] - density[0]) * density[1]
                    z = z * z
                    term = density[2] - z
                    term = term if z < density[3] else floor
                    totals[i] += term if z == z else 0.0
            for i in range(height):
                out[i * n_classes + k] += totals[i]


def add_normal(
    const double[:, :] x,  # (n, p), any strides that are multiples of 8
    const double[:, :, ::1] densities,  # (k, p, 4): centre, inverse_width, log_peak, max_distance
    double floor,
    double[:, ::1] out,  # (n, k), added to
    int n_threads,
):
    """Add ``log_peak - u`` for each value, with ``u = ((x - centre) * inverse_width)^2``.

    Where ``u`` is ``max_distance`` or more, ``floor`` is added instead; where it is NaN, nothing is.
    """
    cdef Py_ssize_t i, n = x.shape[0], p = x.shape[1]
    if p == 0:
        return
    for i in prange(0, n, TILE_ROWS, nogil=True, schedule="static", num_threads=n_threads):
        add_normal_rows(
            &x[i, 0], x.strides[0] // 8, x.strides[1] // 8, min(<Py_ssize_t>TILE_ROWS, n - i), p,
            &densities[0, 0, 0], densities.shape[0], floor, &out[i, 0],
        )


cdef inline size_t slot_of(code_t code, size_t n_levels) noexcept nogil:
    """The code itself, or the slot after the last level for a code that is missing or out of range."""
    return min(<size_t>code, n_levels)


cdef simd_void add_table_entries(
    const code_t* codes, Py_ssize_t height, const double* table, size_t n_levels, out_ptr totals
) noexcept nogil:
    cdef Py_ssize_t i, k
    cdef const double* entry
    for i in range(height):
        entry = table + GROUP * slot_of(codes[i], n_levels)
        for k in range(GROUP):
            totals[GROUP * i + k] += entry[k]


cdef void add_categorical_rows(
    const code_t* codes, Py_ssize_t column_step, Py_ssize_t height, const Py_ssize_t* starts, Py_ssize_t q,
    const double* tables, Py_ssize_t n_classes, double* out,
) noexcept nogil:
    cdef double totals[GROUP * CODE_ROWS]
    cdef Py_ssize_t group, i, j, k
    for group in range((n_classes + GROUP - 1) // GROUP):
        for i in range(GROUP * height):
            totals[i] = 0.0
        for j in range(q):
            add_table_entries(
                codes + j * column_step, height, tables + GROUP * (group * starts[q] + starts[j]),
                starts[j + 1] - starts[j] - 1, totals,
            )
        for k in range(min(<Py_ssize_t>GROUP, n_classes - group * GROUP)):
            for i in range(height):
                out[i * n_classes + group * GROUP + k] += totals[GROUP * i + k]


def add_categorical(
    const code_t[:, ::1] codes,  # (q, n)
    const Py_ssize_t[::1] starts,  # (q + 1,), each feature's first slot; its last is for missing values
    const double[:, :, ::1] tables,  # (groups, slots, CLASS_GROUP): class k is at [k // 4, :, k % 4]
    Py_ssize_t first_row,
    double[:, ::1] out,  # (rows, k), added to
    int n_threads,
):
    """Add the table entry of each value, for the rows from ``first_row`` on."""
    cdef Py_ssize_t i, n = out.shape[0], q = codes.shape[0]
    if q == 0:
        return
    for i in prange(0, n, CODE_ROWS, nogil=True, schedule="static", num_threads=n_threads):
        add_categorical_rows(
            &codes[0, first_row + i], codes.shape[1], min(<Py_ssize_t>CODE_ROWS, n - i), &starts[0], q,
            &tables[0, 0, 0], out.shape[1], &out[i, 0],
        )


cdef void count_column(
    const code_t* codes, const Py_ssize_t* label, Py_ssize_t n, size_t n_levels, Py_ssize_t n_classes,
    Py_ssize_t* out,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        if <size_t>label[i] < <size_t>n_classes:
            out[slot_of(codes[i], n_levels) * n_classes + label[i]] += 1


def count_levels(
    const code_t[:, ::1] codes,  # (q, n)
    const Py_ssize_t[::1] starts,  # (q + 1,), as for add_categorical
    const Py_ssize_t[::1] label,  # (n,); a row is left out unless its label is in 0..k-1
    Py_ssize_t[:, ::1] out,  # (slots, k), added to
    int n_threads,
):
    """Count the rows of each class in each slot."""
    cdef Py_ssize_t j, n = codes.shape[1]
    if n == 0:
        return
    for j in prange(codes.shape[0], nogil=True, schedule="static", num_threads=n_threads):
        count_column(
            &codes[j, 0], &label[0], n, starts[j + 1] - starts[j] - 1, out.shape[1], &out[starts[j], 0]
        )

"""A design matrix as the regression kernels read it, one tile of rows at a time."""

from hdda._core.simd cimport LANES, inline_double, inline_void, out_ptr

cdef enum:
    ROWS = 256  # in a tile
    STEP = 264  # between a tile's columns; not a power of two, or they would share cache sets
    # Work is divided by this when threads are counted. A pass of a tenth of a millisecond gains little
    # from them, and can stall for several milliseconds if a BLAS thread is still spinning.
    THREAD_OVERHEAD = 5


cdef struct Column:
    const double* values  # by row, or by level if there are codes
    const int* codes
    Py_ssize_t step
    Py_ssize_t position  # in the design
    double centre
    double inverse_scale


cdef struct Factor:
    const int* codes
    Py_ssize_t n_levels
    Py_ssize_t first  # its first place among the levels of all factors


cdef struct Layout:
    Column* dense
    Factor* factors  # those with so many indicator columns that summing by level is quicker
    Py_ssize_t* level_position  # each level's column in the design, or -1
    Py_ssize_t n_rows
    Py_ssize_t n_columns
    Py_ssize_t n_dense
    Py_ssize_t n_factors
    Py_ssize_t n_levels


cdef class DesignColumns:
    cdef Layout layout
    cdef list owners
    cdef double row_work
    cdef readonly object design, centre, inverse_scale

    cdef Column* add_dense(self, const double[:] values, Py_ssize_t position) except NULL
    cdef add_factor(self, block, Py_ssize_t position, Py_ssize_t width)
    cdef double[::1] effects(self, const double[::1] coefficients)


cdef inline inline_void load_column(
    const Column* column, Py_ssize_t start, Py_ssize_t n, out_ptr out,
) noexcept nogil:
    """Write n rows of a column, centred and scaled."""
    cdef Py_ssize_t i, step = column.step
    cdef double centre = column.centre, inverse_scale = column.inverse_scale
    cdef const double* values = column.values
    if column.codes != NULL:
        for i in range(n):
            out[i] = values[column.codes[start + i]]
    elif step == 0:
        for i in range(n):
            out[i] = (values[0] - centre) * inverse_scale
    elif step == 1:
        for i in range(n):
            out[i] = (values[start + i] - centre) * inverse_scale
    else:
        for i in range(n):
            out[i] = (values[(start + i) * step] - centre) * inverse_scale


cdef inline inline_void add_multiple(
    const double* x, double factor, Py_ssize_t n, out_ptr out,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] += factor * x[i]


cdef inline inline_void add_levels(
    const int* codes, const double* effects, Py_ssize_t n, out_ptr out,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] += effects[codes[i]]


cdef inline inline_void load_tile(
    const Layout* layout, const double* effects, Py_ssize_t start, Py_ssize_t n,
    double* tile, Py_ssize_t step, double* eta,
) noexcept nogil:
    """Load the dense columns into ``tile``, and add the design's product with ``effects`` to ``eta``."""
    cdef Py_ssize_t j
    cdef const Factor* factor
    for j in range(layout.n_dense):
        load_column(&layout.dense[j], start, n, tile + j * step)
        if effects[j] == effects[j]:
            add_multiple(tile + j * step, effects[j], n, eta)
    for j in range(layout.n_factors):
        factor = &layout.factors[j]
        add_levels(factor.codes + start, effects + layout.n_dense + factor.first, n, eta)


cdef inline inline_double dot(const double* x, const double* y, Py_ssize_t n) noexcept nogil:
    cdef double[LANES] totals
    cdef double total = 0.0
    cdef Py_ssize_t i, lane, whole = n - n % LANES
    for lane in range(LANES):
        totals[lane] = 0.0
    for i in range(whole // LANES):
        for lane in range(LANES):
            totals[lane] += x[i * LANES + lane] * y[i * LANES + lane]
    for lane in range(LANES):
        total += totals[lane]
    for i in range(whole, n):
        total += x[i] * y[i]
    return total


cdef inline Py_ssize_t count_parts(Py_ssize_t n_rows, double max_parts) noexcept nogil:
    """Into how many parts the rows are cut. It depends on the shape alone, so threads cannot alter a sum."""
    cdef Py_ssize_t parts = 1
    while parts < 64 and 2 * parts <= max_parts and 2 * parts * 2 * ROWS <= n_rows:
        parts *= 2
    return parts


cdef inline const double* row_pointer(const double[::1] values, Py_ssize_t n_rows) except? NULL:
    """The address of one value per row, or NULL for None."""
    if values is None:
        return NULL
    if values.shape[0] != n_rows or n_rows == 0:
        raise ValueError("expected one value for each row of the design")
    return &values[0]

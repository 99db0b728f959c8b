"""A design matrix, centred and scaled on the fly and never multiplied out."""

import numpy as np

from hdda._core.threads import thread_count

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cython.parallel cimport prange
from libc.math cimport NAN, fabs, frexp, isfinite, ldexp

from hdda._core.simd cimport simd_void

cdef enum:
    SAMPLE_ROWS = 31  # rows from which a column's centre and scale are taken
    MAX_DENSE_WIDTH = 4  # a factor with no more columns than this is quicker treated as dense

cdef double ONE = 1.0


cdef void choose_scaling(Column* column, Py_ssize_t n_rows, bint centred) noexcept nogil:
    """Take the median of evenly spaced rows as the centre, and a power of two as the scale.

    Both are exact on whole numbers, and an approximate choice conditions the problem as well as the best one.
    """
    cdef double[SAMPLE_ROWS] ordered
    cdef Py_ssize_t i, at, size = min(n_rows, SAMPLE_ROWS)
    cdef double value, spread
    cdef int exponent = 0
    if size == 0:
        return
    for i in range(size):
        value = column.values[i * n_rows // size * column.step]
        value = value if isfinite(value) else 0.0
        at = i
        while at > 0 and ordered[at - 1] > value:
            ordered[at] = ordered[at - 1]
            at -= 1
        ordered[at] = value
    column.centre = ordered[size // 2] if centred else 0.0
    spread = max(fabs(ordered[0] - column.centre), fabs(ordered[size - 1] - column.centre))
    frexp(spread if spread > 0.0 else column.centre, &exponent)
    column.inverse_scale = ldexp(1.0, -max(-1000, min(exponent, 1000)))


cdef simd_void multiply_rows(
    const Layout* layout, const double* effects, Py_ssize_t start, Py_ssize_t n, double* out,
) noexcept nogil:
    cdef double[4 * ROWS] column
    load_tile(layout, effects, start, n, column, 0, out)


cdef class DesignColumns:
    """A design whose numeric columns are read as ``(x - centre) * inverse_scale``.

    The centres are zero without an intercept. Pass ``centre`` and ``inverse_scale`` to read new rows as the
    training rows were read.
    """

    def __cinit__(self, design, centre=None, inverse_scale=None):
        cdef Py_ssize_t position, p = design.n_columns, n_levels = 0
        cdef Column* column
        cdef bint learn = centre is None, intercept = design.intercept
        self.design, self.owners = design, []
        self.centre = np.zeros(p) if learn else np.array(centre)
        self.inverse_scale = np.ones(p) if learn else np.array(inverse_scale)
        cdef double[::1] centres = self.centre, inverse_scales = self.inverse_scale
        if centres.shape[0] != p or inverse_scales.shape[0] != p:
            raise ValueError("expected a centre and a scale for each column")
        for block in design.blocks:
            n_levels += 0 if isinstance(block, np.ndarray) else block.n_levels + 1
        self.layout.n_rows, self.layout.n_columns = design.n_rows, p
        self.layout.dense = <Column*>PyMem_Calloc(p + 1, sizeof(Column))
        self.layout.factors = <Factor*>PyMem_Calloc(len(design.blocks) + 1, sizeof(Factor))
        self.layout.level_position = <Py_ssize_t*>PyMem_Calloc(n_levels + 1, sizeof(Py_ssize_t))
        if not (self.layout.dense and self.layout.factors and self.layout.level_position):
            raise MemoryError
        if intercept:
            self.layout.dense[0].values, self.layout.dense[0].inverse_scale = &ONE, 1.0
            self.layout.n_dense = 1
        for block, position in zip(design.blocks, design.starts):
            if not isinstance(block, np.ndarray):
                self.add_factor(block, position, block.n_columns)
                continue
            if len(block) != self.layout.n_rows:
                raise ValueError("the columns of the design differ in length")
            block = block if block.flags.aligned else block.copy()
            column = self.add_dense(block, position)
            if learn:
                choose_scaling(column, self.layout.n_rows, intercept)
                centres[position], inverse_scales[position] = column.centre, column.inverse_scale
            column.centre, column.inverse_scale = centres[position], inverse_scales[position]
        self.row_work = self.layout.n_dense + 2 * self.layout.n_factors

    def __dealloc__(self):
        PyMem_Free(self.layout.dense)
        PyMem_Free(self.layout.factors)
        PyMem_Free(self.layout.level_position)

    def __reduce__(self):
        return DesignColumns, (self.design, self.centre, self.inverse_scale)

    cdef Column* add_dense(self, const double[:] values, Py_ssize_t position) except NULL:
        cdef Column* column = &self.layout.dense[self.layout.n_dense]
        self.layout.n_dense += 1
        self.owners.append(values)
        column.values = &values[0] if values.shape[0] else &ONE
        column.step, column.position, column.inverse_scale = values.strides[0] // 8, position, 1.0
        return column

    cdef add_factor(self, block, Py_ssize_t position, Py_ssize_t width):
        cdef const int[::1] codes = np.ascontiguousarray(block.codes, dtype=np.int32)
        cdef Py_ssize_t i, j, n_levels = block.n_levels
        cdef const int* first_code = &codes[0] if codes.shape[0] else NULL
        cdef unsigned int highest = 0
        cdef const int[::1] level_column
        cdef double[:, ::1] table
        cdef Column* column
        for i in range(codes.shape[0]):
            highest = max(highest, <unsigned int>first_code[i] + 1)
        if codes.shape[0] != self.layout.n_rows or highest > n_levels:
            raise ValueError("a factor's codes do not fit the design")
        self.owners.append(codes)
        # Every table by level has a place before its first for the code -1, which means missing.
        coding = block.coding
        if coding.ndim == 2 or width <= MAX_DENSE_WIDTH:
            by_level = np.empty((width, n_levels + 1))
            by_level[:, 1:] = coding.T if coding.ndim == 2 else coding == np.arange(width)[:, None]
            table = by_level
            for j in range(width):
                table[j, 0] = NAN
                column = self.add_dense(table[j], position + j)
                column.values += 1
                column.codes = first_code
            return
        level_column = np.ascontiguousarray(coding, dtype=np.int32)
        self.layout.factors[self.layout.n_factors] = Factor(first_code, n_levels, self.layout.n_levels + 1)
        self.layout.level_position[self.layout.n_levels] = -1
        for j in range(n_levels):
            i = self.layout.n_levels + 1 + j
            self.layout.level_position[i] = position + level_column[j] if level_column[j] >= 0 else -1
        self.layout.n_factors += 1
        self.layout.n_levels += n_levels + 1

    cdef double[::1] effects(self, const double[::1] coefficients):
        """Rearrange coefficients into one for each dense column, then one for each level."""
        cdef Py_ssize_t j, position, n_dense = self.layout.n_dense
        cdef double[::1] out = np.zeros(n_dense + self.layout.n_levels + 1)
        if coefficients.shape[0] != self.layout.n_columns:
            raise ValueError("expected a coefficient for each column")
        for j in range(n_dense):
            out[j] = coefficients[self.layout.dense[j].position]
        for j in range(self.layout.n_levels):
            position = self.layout.level_position[j]
            if position >= 0 and coefficients[position] == coefficients[position]:
                out[n_dense + j] = coefficients[position]
        for j in range(self.layout.n_factors):
            out[n_dense + self.layout.factors[j].first - 1] = NAN
        return out

    def times(self, const double[::1] coefficients not None):
        """Multiply by a vector. A column whose coefficient is NaN is left out."""
        cdef double[::1] effects = self.effects(coefficients)
        cdef Py_ssize_t tile, start, n = self.layout.n_rows
        cdef int n_threads = thread_count(n * self.row_work / THREAD_OVERHEAD)
        product = np.zeros(n)
        cdef double[::1] out = product
        cdef Py_ssize_t n_tiles = (n + 4 * ROWS - 1) // (4 * ROWS)
        for tile in prange(n_tiles, nogil=True, schedule="static", num_threads=n_threads):
            start = tile * 4 * ROWS
            multiply_rows(&self.layout, &effects[0], start, min(4 * ROWS, n - start), &out[start])
        return product

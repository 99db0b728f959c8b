"""Products with the scaled within-class residuals Y, which are made tile by tile and never stored.

Write T for Y if Y is wide and for Y' if it is tall, so that T is short by long. A tile is RUN columns of
T. The tiles are dealt into a fixed number of chunks, each summed apart, so that the thread count cannot
alter a result. BLAS must be held to one thread meanwhile.
"""

import numpy as np

from cython.parallel cimport prange, threadid
from scipy.linalg.cython_blas cimport dgemm

from hdda._core.simd cimport LANES, inline_void, out_ptr, simd_void


cdef extern from "products.h" nogil:
    void hdda_add_products(
        const double* x, Py_ssize_t step, Py_ssize_t n, Py_ssize_t p, double* out,
        const double** upcoming, Py_ssize_t n_upcoming,
    )

cdef enum:
    RUN = 256
    STEP = RUN + 8  # between the rows of a tile; a power of two would crowd them into few cache sets

cdef enum Task:
    GRAM
    REDUCE
    EXPAND

ctypedef struct Source:
    const double* x
    Py_ssize_t row_step, column_step
    const Py_ssize_t* rows
    const Py_ssize_t* label
    const double* means
    const double* multipliers
    Py_ssize_t n, p, n_short, n_long


cdef inline inline_void center_sample(
    const double* values, Py_ssize_t step, const double* means, const double* multipliers,
    Py_ssize_t width, out_ptr out,
) noexcept nogil:
    cdef Py_ssize_t j
    for j in range(width):
        out[j] = (values[j * step] - means[j]) * multipliers[j]


cdef inline inline_void center_feature(
    const Source* s, Py_ssize_t j, Py_ssize_t start, Py_ssize_t width, out_ptr out
) noexcept nogil:
    cdef const double* values = s.x + j * s.column_step
    cdef const double* means = s.means + j
    cdef double multiplier = s.multipliers[j]
    cdef Py_ssize_t i
    for i in range(width):
        out[i] = (values[s.rows[start + i] * s.row_step] - means[s.label[start + i] * s.p]) * multiplier


cdef simd_void fill_tile(
    const Source* s, Py_ssize_t start, Py_ssize_t width, int squarings, double* out, Py_ssize_t step
) noexcept nogil:
    """Write ``T[:, start:start + width]``, its entries squared so many times."""
    cdef Py_ssize_t i, j, _
    cdef const double* values
    cdef const double* means
    cdef double* line
    for i in range(s.n_short):
        line = out + i * step
        if s.p > s.n:
            values = s.x + s.rows[i] * s.row_step + start * s.column_step
            means = s.means + s.label[i] * s.p + start
            if s.column_step == 1:  # the same call twice, so that this one is compiled for its constant
                center_sample(values, 1, means, s.multipliers + start, width, line)
            else:
                center_sample(values, s.column_step, means, s.multipliers + start, width, line)
        else:
            center_feature(s, i, start, width, line)
        for _ in range(squarings):
            for j in range(width):
                line[j] *= line[j]


cdef void run_tile(
    const Source* s, Task task, Py_ssize_t start, int squarings, double* tile,
    double* vectors, int count, double* out,
) noexcept nogil:
    cdef int width = min(RUN, s.n_long - start), n_short = s.n_short, n_long = s.n_long, step = STEP
    cdef Py_ssize_t i, j, padded = (width + 7) // 8 * 8
    cdef double zero = 0.0, one = 1.0
    fill_tile(s, start, width, squarings, tile, STEP)
    if task == REDUCE:
        dgemm(
            "T", "N", &n_short, &count, &width,
            &one, tile, &step, vectors + start, &n_long, &one, out, &n_short,
        )
    elif task == EXPAND:
        dgemm(
            "N", "N", &width, &count, &n_short,
            &one, tile, &step, vectors, &n_short, &zero, out + start, &n_long,
        )
    else:
        for i in range(n_short):
            for j in range(width, padded):
                tile[i * STEP + j] = 0.0
        hdda_add_products(tile, STEP, padded, (n_short + 3) // 4 * 4, out, NULL, 0)


cdef class Tiles:
    """T, from ``y_ij = (x[rows[i], j] - means[label[i], j]) * multipliers[j]``.

    The caller vouches that ``rows`` and ``label`` are in range.
    """

    cdef Source source
    cdef object arrays

    def __init__(
        self,
        const double[:, :] x not None,  # (any, p)
        const Py_ssize_t[::1] rows not None,  # (n,)
        const Py_ssize_t[::1] label not None,  # (n,)
        const double[:, ::1] means not None,  # (k, p)
        const double[::1] multipliers not None,  # (p,)
    ):
        cdef Py_ssize_t n = rows.shape[0], p = x.shape[1]
        if min(n, p) == 0 or label.shape[0] != n or means.shape[1] != p or multipliers.shape[0] != p:
            raise ValueError("the residuals are empty, or their parts differ in size")
        if max(n, p) >= 2**31:
            raise ValueError("BLAS cannot index 2^31 rows or columns")
        self.arrays = (x, rows, label, means, multipliers)
        self.source = Source(
            &x[0, 0], x.strides[0] // 8, x.strides[1] // 8, &rows[0], &label[0], &means[0, 0],
            &multipliers[0], n, p, min(n, p), max(n, p),
        )

    def fill(self, Py_ssize_t start, double[:, ::1] out not None):
        """Overwrite ``out`` with as many columns of T, from ``start`` on."""
        cdef Py_ssize_t at = 0, width = out.shape[1]
        if out.shape[0] != self.source.n_short or not 0 <= start <= self.source.n_long - width:
            raise ValueError("the block lies outside the residuals")
        with nogil:
            while at < width:
                fill_tile(&self.source, start + at, min(RUN, width - at), 0, &out[0, at], width)
                at += RUN

    def gram(self, int n_threads):
        """Return ``T T'``."""
        cdef Py_ssize_t n_short = self.source.n_short, padded = (n_short + 3) // 4 * 4
        sums = np.zeros((self.chunks(padded), padded, padded))
        self.run_tiles(GRAM, 0, np.empty((1, 1)), sums, n_threads)
        lower = np.tril(sums.sum(axis=0)[:n_short, :n_short])
        return lower + np.tril(lower, -1).T

    def reduce(self, const double[:, ::1] vectors not None, int squarings, int n_threads):
        """Return ``vectors @ T'``, the entries of T being squared so many times."""
        if vectors.shape[1] != self.source.n_long:
            raise ValueError("the vectors do not fit the residuals")
        sums = np.zeros((self.chunks(vectors.shape[0]), vectors.shape[0], self.source.n_short))
        self.run_tiles(REDUCE, squarings, vectors, sums, n_threads)
        return sums.sum(axis=0)

    def expand(self, const double[:, ::1] vectors not None, int squarings, int n_threads):
        """Return ``vectors @ T``, the entries of T being squared so many times."""
        if vectors.shape[1] != self.source.n_short:
            raise ValueError("the vectors do not fit the residuals")
        out = np.empty((1, vectors.shape[0], self.source.n_long))
        self.run_tiles(EXPAND, squarings, vectors, out, n_threads)
        return out[0]

    cdef Py_ssize_t chunks(self, Py_ssize_t count) noexcept:
        """A power of two, few enough that the chunks' sums stay small beside the data."""
        cdef Py_ssize_t chunks = 1
        while chunks < 16 and 2 * chunks * max(8 * count, 2 * RUN) <= self.source.n_long:
            chunks *= 2
        return chunks

    cdef run_tiles(
        self, Task task, int squarings, const double[:, ::1] vectors, double[:, :, ::1] out, int n_threads
    ):
        cdef Py_ssize_t tiles = (self.source.n_long + RUN - 1) // RUN
        cdef Py_ssize_t chunks = tiles if task == EXPAND else out.shape[0], chunk, tile
        if vectors.shape[0] == 0:
            return
        n_threads = max(min(n_threads, chunks), 1)
        cdef Py_ssize_t size = (self.source.n_short + 3) // 4 * 4 * STEP
        cdef double[:, ::1] buffers = np.empty((n_threads, size + 8))
        buffers[:, self.source.n_short * STEP:] = 0.0
        cdef double* aligned
        for chunk in prange(chunks, nogil=True, schedule="static", num_threads=n_threads):
            aligned = <double*>((<size_t>&buffers[threadid(), 0] + 63) // 64 * 64)
            for tile in range(chunk * tiles // chunks, (chunk + 1) * tiles // chunks):
                run_tile(
                    &self.source, task, tile * RUN, squarings, aligned,
                    <double*>&vectors[0, 0], vectors.shape[0], &out[0 if task == EXPAND else chunk, 0, 0],
                )


cdef simd_void add_column(
    const double* values, const double* weights, Py_ssize_t n, out_ptr out
) noexcept nogil:
    cdef double totals[LANES]
    cdef double square, total = 0.0
    cdef Py_ssize_t i, lane, whole = n // LANES
    for lane in range(LANES):
        totals[lane] = 0.0
    for i in range(whole):
        for lane in range(LANES):
            square = values[i * LANES + lane] * values[i * LANES + lane]
            totals[lane] += weights[i * LANES + lane] * (square * square)
    for i in range(whole * LANES, n):
        square = values[i] * values[i]
        total += weights[i] * (square * square)
    for lane in range(LANES):
        total += totals[lane]
    out[0] += total


def add_fourth_powers_by_column(const double[:, ::1] columns, const double[::1] weights, double[::1] out):
    """Add ``sum_i weights[i] * columns[j, i]^4`` to ``out[j]``."""
    cdef Py_ssize_t j
    with nogil:
        for j in range(columns.shape[0]):
            add_column(&columns[j, 0], &weights[0], columns.shape[1], &out[j])

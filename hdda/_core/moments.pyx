"""Per-class counts, sums and sums of squares, in one pass over the data."""

from cython.parallel cimport prange

from hdda._core.simd cimport inline_void, out_ptr, simd_void

cdef enum:
    # Columns in one task: long runs where a row is contiguous, few streams where a column is.
    ROW_MAJOR_TILE = 512
    STRIDED_TILE = 16


cdef inline inline_void add_row(
    const double* row, Py_ssize_t step, Py_ssize_t width, const double* origin,
    out_ptr count, out_ptr total, out_ptr squares,
) noexcept nogil:
    cdef Py_ssize_t j
    cdef double distance
    cdef bint present
    for j in range(width):
        distance = row[j * step] - origin[j]
        present = distance == distance
        distance = distance if present else 0.0
        count[j] += 1.0 if present else 0.0
        total[j] += distance
        squares[j] += distance * distance


cdef simd_void add_tile(
    const double* x, Py_ssize_t row_step, Py_ssize_t column_step, const Py_ssize_t* label,
    Py_ssize_t n_rows, Py_ssize_t width, const double* origin, Py_ssize_t p,
    double* count, double* total, double* squares,
) noexcept nogil:
    cdef Py_ssize_t i, at
    cdef const double* row
    for i in range(n_rows):
        if label[i] < 0:
            continue
        row = x + i * row_step
        at = label[i] * p
        # The same call three times, so that each is compiled for its constant.
        if column_step == 1:
            add_row(row, 1, width, origin + at, count + at, total + at, squares + at)
        elif width == STRIDED_TILE:
            add_row(row, column_step, STRIDED_TILE, origin + at, count + at, total + at, squares + at)
        else:
            add_row(row, column_step, width, origin + at, count + at, total + at, squares + at)


def class_sums(
    const double[:, :] x,  # (n, p), any strides that are multiples of 8
    const Py_ssize_t[::1] label,  # (n,), values in -1..k-1; -1 leaves the row out
    const double[:, ::1] origin,  # (k, p)
    double[:, :, :, ::1] out,  # (blocks, 3, k, p), added to
    int n_threads,
):
    """Count each class's values, and sum their distances from ``origin`` and the squares of those.

    NaN is skipped. The rows are cut into ``len(out)`` blocks, and each sum belongs to one task, so the
    thread count cannot alter it.
    """
    cdef Py_ssize_t n = x.shape[0], p = x.shape[1], blocks = out.shape[0]
    cdef Py_ssize_t row_step = x.strides[0] // 8, column_step = x.strides[1] // 8
    cdef Py_ssize_t tile = ROW_MAJOR_TILE if column_step == 1 else STRIDED_TILE
    cdef Py_ssize_t tiles = (p + tile - 1) // tile
    cdef Py_ssize_t task, block, i, j
    if n == 0:
        return
    for task in prange(blocks * tiles, nogil=True, schedule="static", num_threads=n_threads):
        block = task // tiles
        i = block * n // blocks
        j = task % tiles * tile
        add_tile(
            &x[i, j], row_step, column_step, &label[i], (block + 1) * n // blocks - i, min(tile, p - j),
            &origin[0, j], p, &out[block, 0, 0, j], &out[block, 1, 0, j], &out[block, 2, 0, j],
        )


cdef simd_void finish_class(
    const double* blocks, Py_ssize_t n_blocks, Py_ssize_t block_step, Py_ssize_t plane, Py_ssize_t width,
    out_ptr count, out_ptr total, out_ptr squares, out_ptr mean,
) noexcept nogil:
    cdef Py_ssize_t block, j
    cdef double shift, spread
    for block in range(1, n_blocks):
        for j in range(width):
            count[j] += blocks[block * block_step + j]
            total[j] += blocks[block * block_step + plane + j]
            squares[j] += blocks[block * block_step + 2 * plane + j]
    for j in range(width):
        shift = total[j] / count[j]
        spread = squares[j] - total[j] * shift
        mean[j] += shift
        squares[j] = 0.0 if (count[j] == 0) | (spread < 0.0) else spread


def centre_sums(
    double[:, :, :, ::1] sums,  # (blocks, 3, k, p) from class_sums; block 0 is overwritten
    double[:, ::1] origin,  # (k, p), overwritten by the class means
):
    """Add the blocks into the first, and move the origin of its squares to the class means."""
    cdef Py_ssize_t plane = origin.shape[0] * origin.shape[1]
    if plane == 0:
        return
    with nogil:
        finish_class(
            &sums[0, 0, 0, 0], sums.shape[0], 3 * plane, plane, plane,
            &sums[0, 0, 0, 0], &sums[0, 1, 0, 0], &sums[0, 2, 0, 0], &origin[0, 0],
        )


def first_values(
    const double[:, :] x,  # (n, p)
    const Py_ssize_t[::1] label,  # (n,), values in -1..k-1
    Py_ssize_t[::1] unfilled,  # (k,), p for each class that has rows and 0 for the others; overwritten
    double[:, ::1] out,  # (k, p), NaN on entry
):
    """Find each class's first value in each column that is not NaN."""
    cdef Py_ssize_t i, j, k, waiting = 0
    for k in range(unfilled.shape[0]):
        waiting += unfilled[k] > 0
    with nogil:
        for i in range(x.shape[0]):
            if waiting == 0:
                break
            k = label[i]
            if k < 0 or unfilled[k] == 0:
                continue
            unfilled[k] = 0
            for j in range(x.shape[1]):
                if out[k, j] != out[k, j]:
                    out[k, j] = x[i, j]
                    unfilled[k] += x[i, j] != x[i, j]
            waiting -= unfilled[k] == 0


def count_labels(const Py_ssize_t[::1] label, Py_ssize_t[::1] out):
    """Add each class's number of rows to ``out``. False if a label lies outside -1..len(out)-1."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(label.shape[0]):
            if label[i] < -1 or label[i] >= out.shape[0]:
                with gil:
                    return False
            if label[i] >= 0:
                out[label[i]] += 1
    return True

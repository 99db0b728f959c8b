"""Each feature's most correlated neighbours, and its forward regression on them."""

from cython.parallel cimport prange
from libc.math cimport fabsf, sqrt

from hdda._core.simd cimport LANES, inline_double, inline_void, out_ptr, simd_void

cdef enum:
    RUN = 64  # correlations tested at once for any that could enter a list
    MAX_CANDIDATES = 32


cdef inline inline_void insert(
    float value, Py_ssize_t other, float* strength, Py_ssize_t* index, Py_ssize_t k, float* threshold
) noexcept nogil:
    """Put a value in a list kept in decreasing order, and raise the threshold to the list's last."""
    cdef Py_ssize_t at = k - 1
    while at > 0 and strength[at - 1] < value:
        strength[at] = strength[at - 1]
        index[at] = index[at - 1]
        at -= 1
    strength[at] = value
    index[at] = other
    threshold[0] = max(threshold[0], strength[k - 1])


cdef simd_void scan_row(
    const float* row, Py_ssize_t i, Py_ssize_t first, Py_ssize_t stop, bint symmetric,
    float* strength, Py_ssize_t* index, Py_ssize_t k, float* threshold,
) noexcept nogil:
    cdef Py_ssize_t j, end, start = max(first, i + 1) if symmetric else first
    cdef float value, own
    cdef int hits
    while start < stop:
        end = min(start + RUN, stop)
        own = threshold[i]
        hits = 0
        for j in range(start, end):
            value = fabsf(row[j - first])
            hits |= (value > own) | (symmetric & (value > threshold[j]))
        if hits:
            for j in range(start, end):
                value = fabsf(row[j - first])
                if value > threshold[i] and j != i:
                    insert(value, j, strength + i * k, index + i * k, k, threshold + i)
                if symmetric and value > threshold[j]:
                    insert(value, i, strength + j * k, index + j * k, k, threshold + j)
        start = end


def keep_strongest(
    const float[:, ::1] tile,  # correlations of the features in rows with those from first on
    const Py_ssize_t[::1] rows,
    Py_ssize_t first,
    bint symmetric,  # read only above the diagonal, and offer each value to both its features
    float[:, ::1] strength,  # (p, k), absolute correlations in decreasing order; updated
    Py_ssize_t[:, ::1] index,  # (p, k), whose they are; updated
    float[::1] threshold,  # (p,), what a correlation must exceed to enter; updated
):
    """Offer a tile of correlations to each feature's list of its k strongest."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(tile.shape[0]):
            scan_row(
                &tile[i, 0], rows[i], first, first + tile.shape[1], symmetric,
                &strength[0, 0], &index[0, 0], index.shape[1], &threshold[0],
            )


cdef inline inline_double dot(const double* a, const double* b, Py_ssize_t n) noexcept nogil:
    cdef double lanes[LANES]
    cdef double total = 0.0
    cdef Py_ssize_t block, i, whole = n // LANES
    for i in range(LANES):
        lanes[i] = 0.0
    for block in range(whole):
        for i in range(LANES):
            lanes[i] += a[block * LANES + i] * b[block * LANES + i]
    for i in range(whole * LANES, n):
        total += a[i] * b[i]
    for i in range(LANES // 2):
        lanes[i] += lanes[i + LANES // 2]
    for i in range(LANES // 2):
        total += lanes[i]
    return total


cdef simd_void regress_one(
    const double* w, Py_ssize_t n, const double* squares, Py_ssize_t target,
    const Py_ssize_t* candidates, Py_ssize_t k, Py_ssize_t max_parents, double min_r_squared,
    double tolerance, out_ptr slopes,
) noexcept nogil:
    """Forward selection as a pivoted Cholesky factorisation of the candidates' cross-products."""
    cdef double factor[MAX_CANDIDATES][MAX_CANDIDATES]
    cdef double cross[MAX_CANDIDATES]  # with the target, given those admitted
    cdef double remaining_ss[MAX_CANDIDATES]  # given those admitted; 0 once admitted or absent
    cdef double effect[MAX_CANDIDATES]
    cdef Py_ssize_t admitted[MAX_CANDIDATES]
    cdef Py_ssize_t c, s, best, steps = 0
    cdef double gain, best_gain, value, root, residual = squares[target]
    for c in range(k):
        slopes[c] = remaining_ss[c] = cross[c] = 0.0
        if candidates[c] >= 0:
            remaining_ss[c] = squares[candidates[c]]
            cross[c] = dot(w + target * n, w + candidates[c] * n, n)
    while steps < max_parents:
        best = -1
        best_gain = min_r_squared * residual
        for c in range(k):
            if remaining_ss[c] > 0 and remaining_ss[c] > tolerance * squares[candidates[c]]:
                gain = cross[c] * cross[c] / remaining_ss[c]
                if gain > best_gain and residual - gain > tolerance * squares[target]:
                    best = c
                    best_gain = gain
        if best < 0:
            break
        root = sqrt(remaining_ss[best])
        remaining_ss[best] = 0.0
        factor[best][steps] = root
        effect[steps] = cross[best] / root
        admitted[steps] = best
        residual -= best_gain
        for c in range(k):
            if remaining_ss[c] > 0:
                value = dot(w + candidates[best] * n, w + candidates[c] * n, n)
                for s in range(steps):
                    value -= factor[best][s] * factor[c][s]
                value /= root
                factor[c][steps] = value
                cross[c] -= value * effect[steps]
                remaining_ss[c] -= value * value
        steps += 1
    for s in range(steps - 1, -1, -1):
        value = effect[s]
        for c in range(s + 1, steps):
            value -= factor[admitted[c]][s] * slopes[admitted[c]]
        slopes[admitted[s]] = value / factor[admitted[s]][s]


def regress_forwards(
    const double[:, ::1] w,  # (p, n), a feature in each row
    const double[::1] squares,  # (p,), the rows' sums of squares
    const Py_ssize_t[:, ::1] candidates,  # (p, k), the rows on which each may be regressed, or -1
    Py_ssize_t max_parents,  # candidates admitted, at most
    double min_r_squared,  # the partial R^2 that a candidate must exceed
    double tolerance,  # a row left with less than this fraction of its sum of squares is a duplicate
    double[:, ::1] slopes,  # (p, k), overwritten; 0 for candidates not admitted
    int n_threads,
):
    """Regress each row of ``w`` on its candidates, admitting the best in turn."""
    cdef Py_ssize_t j, k = candidates.shape[1]
    if k > MAX_CANDIDATES:
        raise ValueError(f"at most {MAX_CANDIDATES} candidates are supported, not {k}")
    for j in prange(candidates.shape[0], nogil=True, schedule="static", num_threads=n_threads):
        regress_one(
            &w[0, 0], w.shape[1], &squares[0], j, &candidates[j, 0], k, max_parents, min_r_squared,
            tolerance, &slopes[j, 0],
        )

"""Products with chosen columns of a column-major matrix whose height ``n`` is a multiple of LANES."""

from hdda._core.simd cimport LANES, inline_double, out_ptr, simd_void

cdef enum:
    SKETCH_UNITS = 32000  # the length of a column in its 16-bit sketch
    WIDE = 4 * LANES  # totals for a short loop, which over LANES GCC would unroll and vectorise badly


cdef inline inline_double lane_sum(double* lanes) noexcept nogil:
    cdef Py_ssize_t lane
    cdef double folded[4]
    for lane in range(4):
        folded[lane] = (lanes[lane] + lanes[lane + 8]) + (lanes[lane + 4] + lanes[lane + 12])
    return (folded[0] + folded[2]) + (folded[1] + folded[3])


cdef inline inline_double wide_sum(double* lanes) noexcept nogil:
    cdef Py_ssize_t lane
    for lane in range(LANES):
        lanes[lane] += lanes[lane + LANES] + (lanes[lane + 2 * LANES] + lanes[lane + 3 * LANES])
    return lane_sum(lanes)


cdef inline simd_void column_dots(
    const double* z, Py_ssize_t n, const Py_ssize_t* chosen, Py_ssize_t count, const double* vector,
    double* out,
) noexcept nogil:
    """out[a] = z[:, chosen[a]] . vector, four columns at a time."""
    cdef double totals[4][LANES]
    cdef const double* column[4]
    cdef Py_ssize_t group, member, block, lane, i
    for group in range((count + 3) // 4):
        for member in range(4):
            column[member] = z + n * chosen[min(4 * group + member, count - 1)]
            for lane in range(LANES):
                totals[member][lane] = 0.0
        for block in range(n // LANES):
            for lane in range(LANES):
                i = block * LANES + lane
                totals[0][lane] += column[0][i] * vector[i]
                totals[1][lane] += column[1][i] * vector[i]
                totals[2][lane] += column[2][i] * vector[i]
                totals[3][lane] += column[3][i] * vector[i]
        for member in range(min(4, count - 4 * group)):
            out[4 * group + member] = lane_sum(totals[member])


cdef inline simd_void sketch_dots(
    const short* sketch, Py_ssize_t n, const Py_ssize_t* chosen, Py_ssize_t count, const short* vector,
    double* out,
) noexcept nogil:
    """``column_dots`` in 16-bit integers. With lengths near SKETCH_UNITS, no sum can pass 2^31."""
    cdef const short* column[4]
    cdef int totals[4]
    cdef Py_ssize_t group, member, i
    for group in range((count + 3) // 4):
        for member in range(4):
            column[member], totals[member] = sketch + n * chosen[min(4 * group + member, count - 1)], 0
        for i in range(n):
            totals[0] += column[0][i] * vector[i]
            totals[1] += column[1][i] * vector[i]
            totals[2] += column[2][i] * vector[i]
            totals[3] += column[3][i] * vector[i]
        for member in range(min(4, count - 4 * group)):
            out[4 * group + member] = totals[member]


cdef inline simd_void combine_columns(
    const double* z, Py_ssize_t stride, Py_ssize_t n, const Py_ssize_t* chosen, Py_ssize_t count,
    const double* weight, out_ptr out,
) noexcept nogil:
    """out = z[:n, chosen] @ weight, last column first, because ``column_dots`` left those in the cache."""
    cdef const double* column[4]
    cdef double by[4]
    cdef Py_ssize_t group, member, i
    for i in range(n):
        out[i] = 0.0
    for group in range((count + 3) // 4 - 1, -1, -1):
        for member in range(4):
            column[member] = z + stride * chosen[min(4 * group + member, count - 1)]
            by[member] = weight[4 * group + member] if 4 * group + member < count else 0.0
        for i in range(n):
            out[i] += (
                (by[0] * column[0][i] + by[1] * column[1][i]) + (by[2] * column[2][i] + by[3] * column[3][i])
            )


cdef inline simd_void weighted_sums(
    const double* values, double origin, const double* weight, Py_ssize_t n, double* first, double* second,
) noexcept nogil:
    """The weighted sums of ``values - origin`` and of its squares."""
    cdef double totals[WIDE]
    cdef double squares[WIDE]
    cdef Py_ssize_t block, lane, i
    for lane in range(WIDE):
        totals[lane] = squares[lane] = 0.0
    for block in range((n + WIDE - 1) // WIDE):
        for lane in range(min(<Py_ssize_t>WIDE, n - block * WIDE)):
            i = block * WIDE + lane
            totals[lane] += weight[i] * (values[i] - origin)
            squares[lane] += weight[i] * (values[i] - origin) * (values[i] - origin)
    first[0] = wide_sum(totals)
    second[0] = wide_sum(squares)


cdef inline simd_void total(const double* values, Py_ssize_t n, double* out) noexcept nogil:
    cdef double lanes[WIDE]
    cdef Py_ssize_t block, lane
    for lane in range(WIDE):
        lanes[lane] = 0.0
    for block in range((n + WIDE - 1) // WIDE):
        for lane in range(min(<Py_ssize_t>WIDE, n - block * WIDE)):
            lanes[lane] += values[block * WIDE + lane]
    out[0] = wide_sum(lanes)


cdef inline simd_void to_sketch(const double* values, Py_ssize_t n, double length, short* out) noexcept nogil:
    """Round to 16-bit integers, in units of ``length`` over SKETCH_UNITS."""
    cdef Py_ssize_t i
    cdef double by = SKETCH_UNITS / length if length > 0.0 else 0.0
    for i in range(n):
        out[i] = <short>(<int>(values[i] * by + 32768.5) - 32768)


cdef inline simd_void multiply(const double* a, const double* b, Py_ssize_t n, out_ptr out) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] = a[i] * b[i]


cdef inline simd_void add_multiple(double by, const double* values, Py_ssize_t n, out_ptr out) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] += by * values[i]


cdef inline simd_void add_product(const double* a, const double* b, Py_ssize_t n, out_ptr out) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] += a[i] * b[i]

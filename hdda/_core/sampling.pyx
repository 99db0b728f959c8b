"""Draws from a finite population, using up the stream exactly as R's ``sample`` does."""

from libc.math cimport ceil, floor, log2
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from hdda._core.twister cimport Twister, next_uniform, next_word


cdef inline int bits_needed(int64_t n) noexcept nogil:
    return <int> ceil(log2(<double> n))


cdef inline int64_t next_bits(Twister* stream, int bits) noexcept nogil:
    """The low bits of the concatenated top halves of bits // 16 + 1 words."""
    cdef uint64_t value = next_word(stream) >> 16
    cdef int _
    for _ in range(bits >> 4):
        value = (value << 16) | (next_word(stream) >> 16)
    return value & ((1ULL << bits) - 1)


cdef inline int64_t next_rounded(Twister* stream, int64_t n) noexcept nogil:
    """floor(n u), as before R 3.6. A population past 2^31 takes a finer u, made of two draws."""
    cdef double u = next_uniform(stream)
    if n > 2147483647:
        u = (floor(33554432.0 * u) + next_uniform(stream)) / 33554432.0
    return <int64_t> (n * u)


cdef inline void draw_positions(
    Twister* stream, int64_t n, bint shrink, bint rounding, int64_t* out, Py_ssize_t size
) noexcept nogil:
    cdef Py_ssize_t i = 0
    cdef int bits = bits_needed(n)
    cdef int64_t position, accepted
    while i < size:
        position = next_rounded(stream, n) if rounding else next_bits(stream, bits)
        # A rejected draw is overwritten, which spares a branch that cannot be predicted.
        out[i] = position
        accepted = position < n
        i += accepted
        n -= accepted & shrink
        if shrink and bits > 0 and n <= 1LL << (bits - 1):
            bits -= 1


def fill_positions(uint32_t[::1] state, int64_t n, bint shrink, bint rounding, int64_t[::1] out):
    """Draw uniform positions below n, or with ``shrink`` below n, n - 1, n - 2 and so on."""
    with nogil:
        if out.shape[0]:
            draw_positions(<Twister*> &state[0], n, shrink, rounding, &out[0], out.shape[0])


def fill_strata(uint32_t[::1] state, const int64_t[::1] sizes, bint rounding, int64_t[:, ::1] out):
    """Fill each row with n positions below n, for each of the positive ``sizes`` n in turn."""
    cdef Py_ssize_t row, k, start
    with nogil:
        for row in range(out.shape[0]):
            start = 0
            for k in range(sizes.shape[0]):
                draw_positions(<Twister*> &state[0], sizes[k], False, rounding, &out[row, start], sizes[k])
                start += sizes[k]


def take_from_pool(int64_t[::1] shift, int64_t n, int64_t[::1] positions):
    """Turn positions in a shrinking pool into its items; the last item fills each gap.

    Place j holds item j + shift[j], so a fresh pool is all zeros and costs nothing to lay out.
    """
    cdef Py_ssize_t i
    cdef int64_t j
    with nogil:
        for i in range(positions.shape[0]):
            j = positions[i]
            n -= 1
            positions[i] = j + shift[j]
            shift[j] = n + shift[n] - j


def keep_unseen(int64_t[::1] seen, int64_t[::1] positions):
    """Move the positions that are new to the front, and count them.

    ``seen`` is a hash set of position + 1, of a size that is a power of two and is never reached.
    """
    cdef uint64_t slot, mask = seen.shape[0] - 1
    cdef Py_ssize_t i, kept = 0
    with nogil:
        for i in range(positions.shape[0]):
            slot = (<uint64_t> positions[i] * 0x9E3779B97F4A7C15ULL >> 24) & mask
            while seen[slot] != 0 and seen[slot] != positions[i] + 1:
                slot = (slot + 1) & mask
            if seen[slot] == 0:
                seen[slot] = positions[i] + 1
                positions[kept] = positions[i]
                kept += 1
    return kept


def heapsort_descending(double[::1] keys, int64_t[::1] items):
    """Sort both by falling key. The order in which heapsort (Williams 1964) leaves ties decides R's draws."""
    cdef Py_ssize_t n = keys.shape[0], i
    with nogil:
        for i in range(n // 2 - 1, -1, -1):
            sift_down(&keys[0], &items[0], i, n)
        for i in range(n - 1, 0, -1):
            keys[0], keys[i] = keys[i], keys[0]
            items[0], items[i] = items[i], items[0]
            sift_down(&keys[0], &items[0], 0, i)


cdef inline void sift_down(double* keys, int64_t* items, Py_ssize_t node, Py_ssize_t n) noexcept nogil:
    cdef double key = keys[node]
    cdef int64_t item = items[node]
    cdef Py_ssize_t child = 2 * node + 1
    while child < n:
        child += keys[child] > keys[min(child + 1, n - 1)]
        if key <= keys[child]:
            break
        keys[node], items[node] = keys[child], items[child]
        node, child = child, 2 * child + 1
    keys[node], items[node] = key, item


def fill_by_inversion(uint32_t[::1] state, const double[::1] cumulative, int64_t[::1] out):
    """Draw the first position whose cumulative probability reaches a uniform, or else the last."""
    cdef Twister* stream = <Twister*> &state[0]
    cdef Py_ssize_t i, low, span, half
    cdef double u
    with nogil:
        for i in range(out.shape[0]):
            u, low, span = next_uniform(stream), 0, cumulative.shape[0]
            while span > 1:
                half = span >> 1
                low += half * (cumulative[low + half - 1] < u)
                span -= half
            out[i] = low


def build_aliases(double[::1] cutoff, int32_t[::1] order, Py_ssize_t n_short, int32_t[::1] alias):
    """Build Walker's (1977) alias table: each cell below 1 borrows from one above, which may fall below.

    ``cutoff`` enters as n p, and ``order`` lists the ``n_short`` cells below 1 ahead of the others.
    """
    cdef Py_ssize_t n = cutoff.shape[0], k = 0, tall = n_short
    with nogil:
        while 0 < tall < n and k < n - 1:
            alias[order[k]] = order[tall]
            cutoff[order[tall]] += cutoff[order[k]] - 1.0
            tall += cutoff[order[tall]] < 1.0
            k += 1


def fill_by_alias(
    uint32_t[::1] state, const double[::1] cutoff, const int32_t[::1] alias, bint rounding, int64_t[::1] out
):
    """Draw a cell of Walker's table, and then the cell itself or its alias."""
    cdef Twister* stream = <Twister*> &state[0]
    cdef Py_ssize_t i, n = cutoff.shape[0]
    cdef int bits = bits_needed(n)
    cdef int64_t cell
    cdef bint stays
    cdef double u
    with nogil:
        for i in range(out.shape[0]):
            if rounding:
                u = next_uniform(stream) * n
                cell = <int64_t> u
                stays = u < cutoff[cell] + cell
            else:
                cell = n
                while cell >= n:
                    cell = next_bits(stream, bits)
                stays = next_uniform(stream) < cutoff[cell]
            out[i] = alias[cell] + stays * (cell - alias[cell])


def fill_without_replacement(uint32_t[::1] state, double[::1] tree, double remaining, int64_t[::1] out):
    """Draw by inversion, removing each item drawn; return the probability that remains.

    ``tree`` is a binary heap of sums whose second half holds the probabilities, with -1 for an item that is
    gone or was never there. It finds an item in O(log n). R adds in sequence instead, so when rounding
    could tell the two apart the sum is taken again in R's order.
    """
    cdef Twister* stream = <Twister*> &state[0]
    cdef Py_ssize_t n = tree.shape[0] // 2, i, node
    cdef double target, rest, margin, first
    cdef bint second
    with nogil:
        for i in range(out.shape[0]):
            target = remaining * next_uniform(stream)
            rest, node = target, 1
            while node < n:
                first = max(tree[2 * node], 0.0)
                second = rest > first
                rest -= second * first
                node = 2 * node + second
            margin = (n + 64) * 2.3e-16 * tree[1]
            if not margin < rest < tree[node] - margin:
                node = n + first_reaching(&tree[n], n, target)
            out[i] = node - n
            remaining -= tree[node]
            tree[node] = -1.0
            while node > 1:
                node >>= 1
                tree[node] = max(tree[2 * node], 0.0) + max(tree[2 * node + 1], 0.0)
    return remaining


cdef Py_ssize_t first_reaching(const double* p, Py_ssize_t n, double target) noexcept nogil:
    cdef Py_ssize_t j, last = 0
    cdef double mass = 0.0
    for j in range(n):
        if p[j] >= 0.0:
            last = j
            mass += p[j]
            if target <= mass:
                break
    return last

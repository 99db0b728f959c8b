"""Nearest neighbours: screen rows by bounds on their distances, measure the few that remain, and vote."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint32_t

from hdda._core.simd cimport LANES, simd_void
from hdda._core.twister cimport Twister, next_uniform

cdef enum:
    RUN = 64  # rows tested at once for any that could be a neighbour
    GROUP = 4  # distances summed side by side, since each addition must wait for the one before

# Squared distances within this relative distance of the k-th count as tied with it, as in R.
cdef double TIED = 1e-4


cdef simd_void narrow_row(
    const double* row, const double* centre, double scale, Py_ssize_t p, float* out, double* half_norm
) noexcept nogil:
    cdef Py_ssize_t j, lane, whole = p - p % LANES
    cdef double sums[LANES]
    cdef double total = 0
    for j in range(p):
        out[j] = <float>((row[j] - centre[j]) * scale)
    for lane in range(LANES):
        sums[lane] = 0
    for j in range(p // LANES):
        for lane in range(LANES):
            sums[lane] += <double>out[j * LANES + lane] * out[j * LANES + lane]
    for j in range(whole, p):
        total += <double>out[j] * out[j]
    for lane in range(LANES):
        total += sums[lane]
    half_norm[0] = total / 2


def narrow(
    const double[:, ::1] x,
    const double[::1] centre,
    double scale,
    float[:, ::1] out,  # (n, p + 1); the last column is left alone
    double[::1] half_norms,
):
    """Write (x - centre) * scale in single precision, and half of each row's squared length."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(x.shape[0]):
            narrow_row(&x[i, 0], &centre[0], scale, x.shape[1], &out[i, 0], &half_norms[i])


cdef simd_void skip_far(const float* values, Py_ssize_t n, float limit, Py_ssize_t* start) noexcept nogil:
    """Move ``start`` past the whole runs that have no value up to ``limit``."""
    cdef Py_ssize_t j, at = start[0]
    cdef int hits
    while at + RUN <= n:
        hits = 0
        for j in range(RUN):
            hits |= values[at + j] <= limit
        if hits:
            break
        at += RUN
    start[0] = at


cdef inline void replace_greatest(double* heap, Py_ssize_t k, double value) noexcept nogil:
    cdef Py_ssize_t at = 0, child = 1
    while child < k:
        if child + 1 < k and heap[child + 1] > heap[child]:
            child += 1
        if heap[child] <= value:
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = value


def screen(
    const float[:, ::1] tile,  # queries by training rows; plus a query's shift, a lower bound on a distance
    Py_ssize_t first,  # the training row of the tile's first column
    const double[::1] shifts,
    const double[::1] query_errors,  # a lower bound plus its query's and its row's errors is an upper bound
    const double[::1] row_errors,
    const Py_ssize_t[::1] own_rows,  # the training row that each query is, or -1
    double[:, ::1] heaps,  # (queries, k), max-heaps of the least upper bounds so far; updated
    int32_t[:, ::1] candidates,  # (n, queries); each column is appended to
    float[:, ::1] bounds,  # their entries in the tile
    Py_ssize_t[::1] counts,  # updated
    float[::1] limits,  # overwritten: the greatest entry that can still be a neighbour's
):
    """Keep each row that may be as near, or tied, as the k-th nearest of those before it."""
    cdef Py_ssize_t i, j, start, own, width = tile.shape[1], k = heaps.shape[1]
    cdef double upper
    cdef float limit
    with nogil:
        for i in range(tile.shape[0]):
            own = own_rows[i] - first
            limit = <float>(heaps[i, 0] * (1 + TIED) - shifts[i])
            start = 0
            while start < width:
                skip_far(&tile[i, 0], width, limit, &start)
                for j in range(start, min(start + RUN, width)):
                    if tile[i, j] > limit or j == own:
                        continue
                    candidates[counts[i], i], bounds[counts[i], i] = first + j, tile[i, j]
                    counts[i] += 1
                    upper = tile[i, j] + shifts[i] + query_errors[i] + row_errors[first + j]
                    if upper < heaps[i, 0]:
                        replace_greatest(&heaps[i, 0], k, upper)
                        limit = <float>(heaps[i, 0] * (1 + TIED) - shifts[i])
                start += RUN
            limits[i] = limit


cdef struct Search:
    const double* query
    const double* train
    Py_ssize_t p
    const int32_t* candidates
    const float* bounds
    Py_ssize_t step  # between one query's candidates, and their bounds
    Py_ssize_t count
    double* distances  # of each candidate; negative until it is measured


cdef void measure_from(Search* search, Py_ssize_t first, float limit) noexcept nogil:
    """Measure candidate ``first``, and the next few that are up to ``limit`` and not yet measured.

    Squares are added from the left, since the rounding decides which distances R finds equal.
    """
    cdef Py_ssize_t chosen[GROUP]
    cdef const double* rows[GROUP]
    cdef double totals[GROUP]
    cdef Py_ssize_t member, j, c = first
    for member in range(GROUP):
        while c < search.count and (search.bounds[c * search.step] > limit or search.distances[c] >= 0):
            c += 1
        chosen[member], totals[member] = c if c < search.count else first, 0
        rows[member] = search.train + search.candidates[chosen[member] * search.step] * search.p
        c += 1
    for j in range(search.p):
        for member in range(GROUP):
            totals[member] += (search.query[j] - rows[member][j]) * (search.query[j] - rows[member][j])
    for member in range(GROUP):
        search.distances[chosen[member]] = totals[member]


cdef Py_ssize_t rank(
    Search* search, float limit, Py_ssize_t k, Py_ssize_t room, int32_t* rows, double* nearest
) noexcept nogil:
    """Sort the candidates up to ``limit`` into a list of the k nearest and their ties, and give its length.

    A list that outgrows its ``room`` loses its last row. If that is exactly as near as the k-th, the room
    grows instead. So R's neighbours, when many are nearly tied, depend on the order of the rows.
    """
    cdef Py_ssize_t c, at, length = 0
    cdef double value
    for c in range(search.count):
        if search.bounds[c * search.step] > limit:
            continue
        if search.distances[c] < 0:
            measure_from(search, c, limit)
        value = search.distances[c]
        if length >= k and value > nearest[k - 1] * (1 + TIED):
            continue
        at = length
        while at > 0 and nearest[at - 1] > value:
            nearest[at], rows[at] = nearest[at - 1], rows[at - 1]
            at -= 1
        nearest[at], rows[at] = value, search.candidates[c * search.step]
        length += 1
        if length > room:
            if nearest[room] == nearest[k - 1]:
                room += 1
            length = room
        while length > k and nearest[length - 1] > nearest[k - 1] * (1 + TIED):
            length -= 1
    return length


def select(
    const double[:, ::1] train,
    const double[:, ::1] queries,
    const int32_t[:, ::1] candidates,
    const float[:, ::1] bounds,
    const Py_ssize_t[::1] counts,
    const float[::1] limits,  # a candidate whose bound is above its query's limit is no neighbour
    double[:, ::1] distances,  # (queries, most candidates), negative until measured; updated
    Py_ssize_t k,
    double[::1] nearest,  # (most candidates,), work space
    int32_t[::1] rows,  # (all candidates,), overwritten: each query's neighbours in turn, nearest first
    Py_ssize_t[::1] starts,  # (queries + 1,), overwritten
    Py_ssize_t[::1] n_closer,  # (queries,), overwritten: how many are nearer than the k-th and its ties
):
    """Choose each query's neighbours among the candidates that `screen` kept for this or a larger k."""
    cdef Py_ssize_t i, length, closer
    cdef Search search
    search.train, search.p, search.step = &train[0, 0], train.shape[1], queries.shape[0]
    starts[0] = 0
    with nogil:
        for i in range(queries.shape[0]):
            search.query, search.distances, search.count = &queries[i, 0], &distances[i, 0], counts[i]
            search.candidates, search.bounds = &candidates[0, i], &bounds[0, i]
            length = rank(&search, limits[i], k, counts[i], &rows[starts[i]], &nearest[0])
            # R always has room for 2k - 1. Beyond that, the rows that it met on the way matter too.
            if length > 2 * k - 1:
                length = rank(&search, INFINITY, k, 2 * k - 1, &rows[starts[i]], &nearest[0])
            closer = 0
            while nearest[closer] < nearest[k - 1] * (1 - TIED):
                closer += 1
            starts[i + 1], n_closer[i] = starts[i] + length, closer


cdef void draw_among_ties(
    Twister* stream, int32_t* rows, Py_ssize_t length, Py_ssize_t k, Py_ssize_t closer
) noexcept nogil:
    """Reservoir sampling of the tied rows into the first k places, with R's draws.

    R draws nothing for a single place, and counts the closer rows twice in finding the place to fill.
    """
    cdef Py_ssize_t j, place, wanted = k - closer
    if wanted < 2:
        return
    for j in range(k, length):
        if (j - closer + 1) * next_uniform(stream) < wanted:
            place = 2 * closer + <Py_ssize_t>(next_uniform(stream) * wanted)
            if place < k:
                rows[place] = rows[j]


def elect(
    uint32_t[::1] state,  # of R's stream; updated
    int32_t[::1] rows,  # as from `select`; reordered unless use_all
    const Py_ssize_t[::1] starts,
    const Py_ssize_t[::1] n_closer,
    const Py_ssize_t[::1] labels,
    Py_ssize_t k,
    Py_ssize_t quorum,  # the fewest votes of k that decide; each further voter raises it by one
    bint use_all,
    Py_ssize_t[::1] votes,  # (classes,), work space
    Py_ssize_t[::1] winners,  # overwritten; -1 without a quorum
    double[::1] shares,  # overwritten
):
    """Find each query's class. One that equals the best so far takes the lead by a draw, as in R."""
    cdef Twister* stream = <Twister*>&state[0]
    cdef Py_ssize_t i, j, voters, best, tied
    with nogil:
        for i in range(winners.shape[0]):
            voters = starts[i + 1] - starts[i]
            if not use_all:
                draw_among_ties(stream, &rows[starts[i]], voters, k, n_closer[i])
                voters = k
            votes[:] = 0
            for j in range(starts[i], starts[i] + voters):
                votes[labels[rows[j]]] += 1
            winners[i], tied = -1, 1
            best = quorum - 1 + voters - k if quorum else 0
            for j in range(votes.shape[0]):
                if votes[j] > best:
                    winners[i], best, tied = j, votes[j], 1
                elif votes[j] == best and best >= quorum:
                    tied += 1
                    if tied * next_uniform(stream) < 1:
                        winners[i] = j
            shares[i] = <double>best / voters

"""The counts behind rank tests."""

from libc.stdint cimport int32_t, int64_t


def count_inversions(
    const int64_t[::1] ranks,  # (n,), values in 0..k-1
    int32_t[::1] tree,  # (k + 1,), zeros; used as Fenwick's tree of the ranks seen so far
):
    """The number of pairs in which the earlier rank is the greater."""
    cdef Py_ssize_t i, node
    cdef int64_t inversions = 0
    with nogil:
        for i in range(ranks.shape[0]):
            inversions += i
            node = ranks[i] + 1
            while node > 0:
                inversions -= tree[node]
                node &= node - 1
            node = ranks[i] + 1
            while node < tree.shape[0]:
                tree[node] += 1
                node += node & -node
    return inversions


def count_partitions(
    Py_ssize_t largest,
    double[:, ::1] counts,  # (m + 1, k), zeros
):
    """Set ``counts[i, u]`` to the number of multisets of i numbers from 0 to ``largest`` that sum to u."""
    cdef Py_ssize_t part, i, u
    counts[0, 0] = 1
    with nogil:
        for part in range(largest + 1):
            for i in range(1, counts.shape[0]):
                for u in range(part, min(counts.shape[1], i * part + 1)):
                    counts[i, u] += counts[i - 1, u - part]

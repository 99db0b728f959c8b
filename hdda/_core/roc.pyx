"""The sweep of a ROC curve."""

from libc.stdint cimport int64_t


def merge_classes(
    const double[::1] first,  # (m,), increasing
    const double[::1] second,  # (n,), increasing
    double[::1] scores,  # (m + n,), overwritten
    int64_t[::1] first_counts,  # (m + n,), overwritten
    int64_t[::1] second_counts,  # (m + n,), overwritten
):
    """Write the distinct scores in order, and how often each class has them. Return how many there are."""
    cdef Py_ssize_t i = 0, j = 0, k = -1, m = first.shape[0], n = second.shape[0]
    cdef int64_t from_first, same, in_first = 0, in_second = 0
    cdef double score, previous = 0
    with nogil:
        while i < m or j < n:
            # Arithmetic stands in for branches, which the mixing of the classes would make unpredictable.
            if i < m and j < n:
                from_first = first[i] <= second[j]
                score = min(first[i], second[j])
            else:
                from_first = i < m
                score = first[i] if from_first else second[j]
            i += from_first
            j += 1 - from_first
            same = (score == previous) & (k >= 0)
            k += 1 - same
            in_first = in_first * same + from_first
            in_second = in_second * same + 1 - from_first
            scores[k], first_counts[k], second_counts[k] = score, in_first, in_second
            previous = score
    return k + 1


def tally_draws(
    const Py_ssize_t[::1] cells,  # (n,), values in 0..k-1
    const Py_ssize_t[:, :] draws,  # (replicates, size), values in 0..n-1
    int64_t[:, ::1] counts,  # (replicates, k), added to
):
    """Count, for each replicate, the cells of the rows that it drew."""
    cdef Py_ssize_t replicate, i
    with nogil:
        for replicate in range(draws.shape[0]):
            for i in range(draws.shape[1]):
                counts[replicate, cells[draws[replicate, i]]] += 1

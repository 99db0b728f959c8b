"""The best subsets of each size, by branch and bound on the dropping tree (Gatu and Kontoghiorghes 2006).

A node is a list of m free columns, with the triangle of the QR decomposition of those and the response
after the fixed columns are projected out. It evaluates the fixed columns with each leading run of the
free ones. Its child j fixes the first j and drops the next. No subset below a node fits better than all of
its columns together, which is the bound.
"""

from libc.math cimport INFINITY, fabs, sqrt
from libc.string cimport memcpy

from hdda._core.simd cimport inline_void, out_ptr, simd_void

import numpy as np

cdef enum:
    WORK_BETWEEN_POLLS = 20_000_000
    MIN_SORTED_WIDTH = 10


cdef inline inline_void rotate(out_ptr upper, out_ptr lower, Py_ssize_t count) noexcept nogil:
    """The Givens rotation of two rows that clears the first entry of the lower."""
    cdef Py_ssize_t k
    cdef double c, s, a, b, length = sqrt(upper[0] * upper[0] + lower[0] * lower[0])
    if lower[0] == 0 or length == 0:
        return
    c, s = upper[0] / length, lower[0] / length
    for k in range(count):
        a, b = upper[k], lower[k]
        upper[k], lower[k] = c * a + s * b, c * b - s * a
    lower[0] = 0


cdef simd_void drop_first(double* r, Py_ssize_t m, Py_ssize_t stride) noexcept nogil:
    """Make a triangle at r + 1 of the (m + 1)-square triangle at r, less its first column."""
    cdef Py_ssize_t i
    for i in range(m):
        rotate(r + i * stride + i + 1, r + (i + 1) * stride + i + 1, m - i)


cdef simd_void swap_columns(double* r, Py_ssize_t j, Py_ssize_t m, Py_ssize_t stride) noexcept nogil:
    """Exchange columns j and j + 1 of an (m + 1)-square triangle."""
    cdef Py_ssize_t i
    r[(j + 1) * stride + j] = 0
    for i in range(j + 2):
        r[i * stride + j], r[i * stride + j + 1] = r[i * stride + j + 1], r[i * stride + j]
    rotate(r + j * stride + j, r + (j + 1) * stride + j, m + 1 - j)


cdef simd_void drop_costs(
    const double* r, Py_ssize_t m, Py_ssize_t stride, double tolerance, out_ptr row, out_ptr costs
) noexcept nogil:
    """The rise in RSS on dropping each column, from the rows of the inverse. Aliased pivots are floored."""
    cdef Py_ssize_t i, j, k
    cdef double entry, pivot, coefficient, variance
    for j in range(m):
        for k in range(j, m + 1):
            row[k] = 0
        row[j], variance = 1, 0
        for i in range(j, m):
            pivot = r[i * stride + i]
            entry = row[i] / (pivot if fabs(pivot) > tolerance else tolerance)
            variance += entry * entry
            for k in range(i + 1, m + 1):
                row[k] -= entry * r[i * stride + k]
        coefficient = row[m]
        costs[j] = coefficient * coefficient / variance


cdef class _Search:
    cdef double[:, :, ::1] triangles
    cdef Py_ssize_t[:, ::1] orders
    cdef double[:, ::1] tails, keys, rss, scratch
    cdef Py_ssize_t[:, :, ::1] members
    cdef Py_ssize_t[::1] chosen
    cdef Py_ssize_t stride, largest, n_best
    cdef double tolerance, tie, work
    cdef object poll

    cdef inline void offer(self, Py_ssize_t size, double rss) noexcept nogil:
        """Put the first ``size`` of the chosen columns among the best of their size, if they belong."""
        cdef Py_ssize_t i, total = 0, row = size - 1, place = self.n_best - 1
        if rss >= self.keys[row, place]:
            return
        for i in range(size):
            total += self.chosen[i]
        cdef double key = rss * (1 + self.tie * total)
        if key >= self.keys[row, place]:
            return
        while place > 0 and key < self.keys[row, place - 1]:
            self.keys[row, place], self.rss[row, place] = self.keys[row, place - 1], self.rss[row, place - 1]
            memcpy(&self.members[row, place, 0], &self.members[row, place - 1, 0], size * sizeof(Py_ssize_t))
            place -= 1
        self.keys[row, place], self.rss[row, place] = key, rss
        memcpy(&self.members[row, place, 0], &self.chosen[0], size * sizeof(Py_ssize_t))

    cdef inline bint can_improve(self, double bound, Py_ssize_t fixed, Py_ssize_t m) noexcept nogil:
        cdef Py_ssize_t row
        for row in range(fixed, min(fixed + m, self.largest)):
            if bound < self.keys[row, self.n_best - 1]:
                return True
        return False

    cdef void sort(self, double* r, Py_ssize_t* order, Py_ssize_t m) noexcept nogil:
        """Put the columns that are costliest to drop first, so that the largest subtrees are cut."""
        cdef Py_ssize_t i, j
        cdef double* costs = &self.scratch[0, 0]
        drop_costs(r, m, self.stride, self.tolerance, &self.scratch[1, 0], costs)
        for i in range(1, m):
            j = i - 1
            while j >= 0 and costs[j] < costs[j + 1]:
                swap_columns(r, j, m, self.stride)
                costs[j], costs[j + 1] = costs[j + 1], costs[j]
                order[j], order[j + 1] = order[j + 1], order[j]
                j -= 1
        self.work += m * m * m / 3

    cdef void add_each(
        self, double* r, Py_ssize_t* order, Py_ssize_t fixed, Py_ssize_t m, Py_ssize_t first
    ) noexcept nogil:
        """The last level: offer the fixed columns with each free one in turn, from the ``first``."""
        cdef Py_ssize_t i, j, stride = self.stride
        cdef double rss, slope, total = 0
        cdef double* squares = &self.scratch[0, 0]
        cdef double* products = &self.scratch[1, 0]
        cdef double* row
        for j in range(m):
            squares[j] = products[j] = 0
        for i in range(m + 1):
            row = r + i * stride
            total += row[m] * row[m]
            for j in range(i, m):
                squares[j] += row[j] * row[j]
                products[j] += row[j] * row[m]
        self.work += m * m
        for j in range(first, m):
            if squares[j] <= self.tolerance * self.tolerance:
                continue
            slope = products[j] / squares[j]
            if total * (1 - 1e-12) - slope * products[j] < self.keys[fixed, self.n_best - 1]:
                rss = 0  # summed afresh, since that difference cancels when the fit is close
                for i in range(m + 1):
                    rss += (r[i * stride + m] - (slope * r[i * stride + j] if i <= j else 0)) ** 2
                self.chosen[fixed] = order[j]
                self.offer(fixed + 1, rss)

    cdef int visit(self, double* r, Py_ssize_t* order, Py_ssize_t fixed, Py_ssize_t m) except -1 nogil:
        """Search below a node, whose arrays are overwritten. Child 0 is the next turn of the loop."""
        cdef Py_ssize_t i, j, runs, width, count, stride = self.stride
        cdef double* tails = &self.tails[fixed, 0]
        cdef double* child
        while m > 0 and self.can_improve(r[m * stride + m] ** 2, fixed, m):
            self.work += m * m + 50
            if self.work > WORK_BETWEEN_POLLS:
                self.work = 0
                with gil:
                    self.poll()
            if fixed + 1 == self.largest:
                self.add_each(r, order, fixed, m, 0)
                return 0
            if m >= MIN_SORTED_WIDTH and self.largest - fixed > 3:
                self.sort(r, order, m)
            tails[m] = r[m * stride + m] ** 2
            for i in range(m - 1, 0, -1):
                tails[i] = tails[i + 1] + r[i * stride + m] ** 2
            runs = 0
            while runs < min(m, self.largest - fixed) and fabs(r[runs * stride + runs]) > self.tolerance:
                self.chosen[fixed + runs] = order[runs]
                runs += 1
                self.offer(fixed + runs, tails[runs])
            for j in range(min(runs, m - 2, self.largest - fixed - 1), 0, -1):
                width = m - j
                if not self.can_improve(tails[m], fixed + j, width - 1):
                    continue
                if fixed + j + 1 == self.largest:
                    self.add_each(r + j * stride + j, order + j, fixed + j, width, 1)
                    continue
                child = &self.triangles[fixed + j, 0, 0]
                for i in range(width + 1):
                    count = (width + 1 - i) * sizeof(double)
                    memcpy(child + i * (stride + 1), r + (j + i) * (stride + 1), count)
                memcpy(&self.orders[fixed + j, 0], order + j + 1, (width - 1) * sizeof(Py_ssize_t))
                drop_first(child, width, stride)
                self.visit(child + 1, &self.orders[fixed + j, 0], fixed + j, width - 1)
            drop_first(r, m, stride)
            r, order, m = r + 1, order + 1, m - 1
        return 0


def search_subsets(
    const double[:, ::1] triangle,  # (p + 1, p + 1): columns of length at most 1, then the response
    double tolerance,  # a column this close to the span of others is aliased
    double tie,  # the RSS is ranked after multiplying it by 1 + tie * the sum of the columns' positions
    double[:, ::1] rss,  # (largest size, n_best), overwritten; infinite where there are too few subsets
    Py_ssize_t[:, :, ::1] members,  # (largest size, n_best, largest size), overwritten
    poll,  # called every few milliseconds; whatever it raises, Ctrl-C included, ends the search
):
    """Find the subsets of each size with the least RSS, best first."""
    cdef Py_ssize_t p = triangle.shape[0] - 1, largest = rss.shape[0]
    cdef _Search search = _Search()
    search.triangles, search.orders = np.zeros((largest, p + 1, p + 1)), np.zeros((largest, p), np.intp)
    search.tails, search.scratch = np.empty((largest, p + 1)), np.empty((2, p + 1))
    search.keys, search.chosen = np.full((largest, rss.shape[1]), np.inf), np.empty(largest, np.intp)
    search.rss, search.members, search.poll = rss, members, poll
    search.stride, search.largest, search.n_best = p + 1, largest, rss.shape[1]
    search.tolerance, search.tie = tolerance, tie
    search.triangles[0, :, :] = triangle
    np.asarray(search.orders)[0] = np.arange(p)
    rss[:, :] = INFINITY
    with nogil:
        search.visit(&search.triangles[0, 0, 0], &search.orders[0, 0], 0, p)

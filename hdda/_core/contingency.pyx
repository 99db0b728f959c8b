"""Two-way tables with fixed margins: random ones, and a stage of the network that sums over all of them.

A table's cost is the sum of the log factorials of its cells. The higher the cost, the less probable it is.
"""

from libc.math cimport exp, llround
from libc.stdint cimport int64_t, uint32_t, uint64_t

from hdda._core.twister cimport Twister, next_uniform

cdef enum:
    MAX_ROWS = 64


cdef inline double log_choose(const double* log_factorial, int64_t n, int64_t k) noexcept nogil:
    return log_factorial[n] - log_factorial[k] - log_factorial[n - k]


cdef int64_t draw_cell(
    double u, int64_t row, int64_t column, int64_t total, const double* log_factorial
) noexcept nogil:
    """Invert the hypergeometric distribution, visiting the values above and below its mean in turn."""
    cdef int64_t rest = total - row - column, lowest = max(-rest, 0), highest = min(row, column)
    cdef int64_t up = <int64_t>(row * (column / <double>total) + 0.5)
    cdef int64_t down = up
    cdef double above = exp(
        log_choose(log_factorial, column, up) + log_choose(log_factorial, total - column, row - up)
        - log_choose(log_factorial, total, row)
    )
    cdef double below = above, reached = above
    while reached < u and (up < highest or down > lowest):
        if up < highest:
            above *= <double>(row - up) * (column - up) / (<double>(up + 1) * (rest + up + 1))
            up += 1
            reached += above
            if reached >= u:
                return up
        if down > lowest:
            below *= <double>down * (rest + down) / (<double>(row - down + 1) * (column - down + 1))
            down -= 1
            reached += below
    return down


def draw_tables(
    uint32_t[::1] state,  # the stream
    const int64_t[::1] rows,  # (r,)
    const int64_t[::1] columns,  # (c,)
    const double[::1] log_factorial,  # (total + 1,)
    int64_t[:, :, ::1] tables,  # (replicates, r, c), zeros
):
    """Draw tables cell by cell, each given those before it (Patefield 1981)."""
    cdef Py_ssize_t k, i, j, last_row = rows.shape[0] - 1, last_column = columns.shape[0] - 1
    cdef int64_t total, unassigned, left, cell
    cdef int64_t* remaining
    with nogil:
        for k in range(tables.shape[0]):
            remaining = &tables[k, last_row, 0]
            for j in range(last_column + 1):
                remaining[j] = columns[j]
            unassigned = log_factorial.shape[0] - 1
            for i in range(last_row):
                left, total = rows[i], unassigned
                for j in range(last_column):
                    if total == 0:
                        break
                    cell = draw_cell(
                        next_uniform(<Twister*>&state[0]), left, remaining[j], total, &log_factorial[0]
                    )
                    tables[k, i, j] = cell
                    total -= remaining[j]
                    remaining[j] -= cell
                    left -= cell
                tables[k, i, last_column] = left
                remaining[last_column] -= left
                unassigned -= rows[i]


cdef struct Path:
    int64_t node
    double cost
    double mass

cdef struct Stage:
    const double* log_factorial
    const double* log
    const int64_t* columns  # the totals of this column and of the later ones, increasing
    const int64_t* radix
    Py_ssize_t n_rows, n_columns
    double threshold
    # The node in hand, and the paths that reach it, by increasing cost.
    int64_t rows[MAX_ROWS]
    int64_t rows_from[MAX_ROWS + 1]
    int64_t rest[MAX_ROWS]
    const double* costs
    const double* masses
    double* mass_from
    Py_ssize_t n_paths
    # The results.
    Path* slots
    int64_t n_slots, free_slots, steps_left
    double p_value


cdef double least_cost(
    Stage* s, const int64_t* rows, Py_ssize_t n_rows, const int64_t* columns, Py_ssize_t n_columns,
    int64_t total,
) noexcept nogil:
    """Lagrange's lower bound: with the log expected counts as multipliers, each cell is minimised alone."""
    cdef Py_ssize_t i, j
    cdef int64_t cell
    cdef double share, cost = -total * s.log[total]
    for j in range(n_columns):
        cost += columns[j] * s.log[columns[j]]
    for i in range(n_rows):
        if rows[i]:
            cost += rows[i] * s.log[rows[i]]
            share = rows[i] / <double>total
            for j in range(n_columns):
                cell = <int64_t>(share * columns[j])
                cost += s.log_factorial[cell] - cell * (s.log[rows[i]] + s.log[columns[j]] - s.log[total])
    return cost


cdef double greedy_cost(
    Stage* s, const int64_t* totals, Py_ssize_t n_totals, const int64_t* caps, Py_ssize_t n_caps
) noexcept nogil:
    """An upper bound: each total fills the largest of the increasing ``caps`` first, ignoring the others."""
    cdef Py_ssize_t i, j
    cdef int64_t left
    cdef double cost = 0
    for i in range(n_totals):
        left, j = totals[i], n_caps - 1
        while left > caps[j]:
            cost += s.log_factorial[caps[j]]
            left -= caps[j]
            j -= 1
        cost += s.log_factorial[left]
    return cost


cdef inline Py_ssize_t first_reaching(Stage* s, double cost) noexcept nogil:
    """The first path that reaches the threshold when ``cost`` is added to it."""
    cdef Py_ssize_t low = 0, size = s.n_paths, half
    cdef double needed = s.threshold - cost
    while size > 1:
        half = size >> 1
        low += half * (s.costs[low + half - 1] < needed)
        size -= half
    return low + (s.costs[low] < needed)


cdef inline void keep_path(Stage* s, int64_t node, double cost, double mass) noexcept nogil:
    """Add a path to the hash table, merged with any other of the same node and cost."""
    cdef int64_t rounded = llround(cost * 1e9)
    cdef uint64_t mixer = 0x9E3779B97F4A7C15ULL
    cdef uint64_t slot = (((<uint64_t>node * mixer + rounded) * mixer) >> 32) & (s.n_slots - 1)
    while s.slots[slot].node and (s.slots[slot].node != node or abs(s.slots[slot].cost - cost) > 1e-9):
        slot = (slot + 1) & (s.n_slots - 1)
    if not s.slots[slot].node:
        s.slots[slot].node, s.slots[slot].cost = node, cost
        s.free_slots -= 1
    s.slots[slot].mass += mass


cdef void follow_edge(Stage* s, double cost, double chance) noexcept nogil:
    """Extend the paths by a whole column: count them, drop them, or keep those that are still undecided."""
    cdef int64_t rest[MAX_ROWS]
    cdef int64_t node = 0, total = s.rows_from[0] - s.columns[0]
    cdef Py_ssize_t i, j, counted, later = s.n_columns - 1
    cdef double most
    s.steps_left -= s.n_rows * later
    counted = first_reaching(s, cost + least_cost(s, s.rest, s.n_rows, s.columns + 1, later, total))
    s.p_value += chance * s.mass_from[counted]
    if counted == 0:
        return
    for i in range(s.n_rows):
        j = i
        while j and rest[j - 1] > s.rest[i]:
            rest[j] = rest[j - 1]
            j -= 1
        rest[j] = s.rest[i]
    for i in range(s.n_rows):
        node += rest[i] * s.radix[i]
    most = min(
        greedy_cost(s, rest, s.n_rows, s.columns + 1, later),
        greedy_cost(s, s.columns + 1, later, rest, s.n_rows),
    )
    for i in range(first_reaching(s, cost + most), counted):
        if s.free_slots > 0:
            keep_path(s, node, s.costs[i] + cost, s.masses[i] * chance)
            s.steps_left -= 4


cdef void fill_column(
    Stage* s, Py_ssize_t i, int64_t left, double cost, double log_chance, int equal_rows, int equal_cells
) noexcept nogil:
    """Try every way to share ``left`` among the rows from ``i`` on.

    Rows of equal total are exchangeable, so their cells only descend, and count for all their orders.
    ``equal_rows`` and ``equal_cells`` are the lengths of the runs that end at the row before.
    """
    cdef int64_t cell, row = s.rows[i], highest = min(left, row), previous = -1
    cdef double added, chance
    cdef int run
    if s.steps_left < 0 or s.free_slots <= 0:
        return
    s.steps_left -= 2
    if i and row == s.rows[i - 1]:
        previous = row - s.rest[i - 1]
        highest = min(highest, previous)
    else:
        equal_rows = 0
    for cell in range(max(left - s.rows_from[i + 1], 0), highest + 1):
        s.rest[i] = row - cell
        run = equal_cells + 1 if cell == previous else 1
        added = cost + s.log_factorial[cell]
        chance = log_chance + log_choose(s.log_factorial, row, cell) + (s.log[equal_rows + 1] - s.log[run])
        if i == s.n_rows - 1:
            follow_edge(s, added, exp(chance))
        else:
            fill_column(s, i + 1, left - cell, added, chance, equal_rows + 1, run)


cdef void fill_last_two(Stage* s, Py_ssize_t i, int64_t left, double cost, double log_scale) noexcept nogil:
    """As `fill_column`, where the column decides the last one too. A filling has chance scale / exp(cost)."""
    cdef const double* log_factorial = s.log_factorial
    cdef int64_t cell, row = s.rows[i], total = s.rows_from[i], others = s.rows_from[i + 1]
    cdef int64_t both[2]
    cdef double whole, mass
    if s.steps_left < 0:
        return
    both[0], both[1] = left, total - left
    s.steps_left -= 2 * (s.n_rows - i) + 4
    if s.costs[0] + cost + least_cost(s, s.rows + i, s.n_rows - i, both, 2, total) >= s.threshold:
        s.p_value += s.mass_from[0] * exp(log_scale - cost + log_choose(log_factorial, total, left))
        return
    log_scale += log_factorial[row]
    for cell in range(max(left - others, 0), min(left, row) + 1):
        whole = cost + log_factorial[cell] + log_factorial[row - cell]
        if i < s.n_rows - 2:
            fill_last_two(s, i + 1, left - cell, whole, log_scale)
            continue
        whole += log_factorial[left - cell] + log_factorial[others - left + cell]
        mass = s.mass_from[first_reaching(s, whole)]
        s.steps_left -= 2
        if mass > 0:
            s.p_value += mass * exp(log_scale + log_factorial[others] - whole)


def advance_network(
    const int64_t[::1] nodes,  # (n,), increasing: each path's remaining row totals, as digits
    const double[::1] costs,  # (n,), increasing within a node
    const double[::1] masses,  # (n,), each path's probability
    const int64_t[::1] radix,  # (r,), the place value of each digit; r is at most 64
    const int64_t[::1] columns,  # the totals of the columns that remain, at least two, increasing
    const double[:, ::1] logs,  # (2, total + 1): log k!, and log k with 0 for log 0
    double threshold,
    int64_t steps,
    double[::1] mass_from,  # (n + 1,), scratch
    Path[::1] slots,  # zeros, a power of two of them; receives the undecided paths
):
    """Fill one column (Mehta and Patel 1983).

    Return the probability of the tables now known to cost ``threshold`` or more, the steps that are left
    (negative if they ran out), and whether the slots sufficed.
    """
    cdef Stage s
    cdef Py_ssize_t start = 0, end, i
    cdef int64_t digits
    cdef double log_scale
    s.log_factorial, s.log, s.columns, s.radix = &logs[0, 0], &logs[1, 0], &columns[0], &radix[0]
    s.n_rows, s.n_columns, s.threshold = radix.shape[0], columns.shape[0], threshold
    s.slots, s.n_slots, s.free_slots = &slots[0], slots.shape[0], slots.shape[0] // 2
    s.steps_left, s.p_value, s.mass_from = steps, 0, &mass_from[0]
    with nogil:
        while start < nodes.shape[0]:
            end = start
            while end < nodes.shape[0] and nodes[end] == nodes[start]:
                end += 1
            s.costs, s.masses, s.n_paths = &costs[start], &masses[start], end - start
            s.mass_from[s.n_paths] = 0
            for i in range(s.n_paths - 1, -1, -1):
                s.mass_from[i] = s.mass_from[i + 1] + s.masses[i]
            digits, s.rows_from[s.n_rows] = nodes[start], 0
            for i in range(s.n_rows - 1, -1, -1):
                s.rows[i], digits = digits // radix[i], digits % radix[i]
                s.rows_from[i] = s.rows_from[i + 1] + s.rows[i]
            log_scale = -log_choose(s.log_factorial, s.rows_from[0], columns[0])
            if s.n_columns == 2:
                fill_last_two(&s, 0, columns[0], 0, log_scale)
            else:
                fill_column(&s, 0, columns[0], 0, log_scale, 0, 0)
            start = end
    return s.p_value, s.steps_left, s.free_slots > 0

"""Uniform, normal and binomial draws, using up the stream exactly as R does."""

from libc.math cimport fabs, log, sqrt
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memset

from hdda._core.twister cimport WORDS, Twister, next_uniform

cdef enum:
    BINS = 1024
    NEAR = 20


def seed_state(uint32_t[::1] state, uint32_t seed):
    """Fill the state from the congruential generator x -> 69069 x + 1, after 51 steps of it."""
    cdef int i
    for i in range(-50, WORDS + 1):
        seed = 69069U * seed + 1U
        state[max(i, 0)] = seed
    state[0] = WORDS


def fill_uniform(uint32_t[::1] state, double[::1] out):
    """Draw from the uniform distribution on (0, 1)."""
    cdef Twister* stream = <Twister*> &state[0]
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.shape[0]):
            out[i] = next_uniform(stream)


def fill_normal(uint32_t[::1] state, double[::1] out):
    """Draw standard normals by inverting a uniform of 59 bits, made of two draws."""
    cdef Twister* stream = <Twister*> &state[0]
    cdef Py_ssize_t i
    cdef double p
    with nogil:
        for i in range(out.shape[0]):
            p = <int> (134217728.0 * next_uniform(stream))  # the leading 27 bits
            p = (p + next_uniform(stream)) / 134217728.0
            out[i] = central_quantile(p - 0.5) if fabs(p - 0.5) <= 0.425 else tail_quantile(p)


# The normal quantile function is algorithm AS 241 (Wichura 1988): three ratios of polynomials.
cdef inline double horner(
    double r, double c7, double c6, double c5, double c4, double c3, double c2, double c1, double c0
) noexcept nogil:
    return ((((((r * c7 + c6) * r + c5) * r + c4) * r + c3) * r + c2) * r + c1) * r + c0


cdef inline double central_quantile(double q) noexcept nogil:
    cdef double r = 0.180625 - q * q
    return q * horner(
        r, 2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457,
        13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.387132872796366608,
    ) / horner(
        r, 5226.495278852854561, 28729.085735721942674, 39307.89580009271061, 21213.794301586595867,
        5394.1960214247511077, 687.1870074920579083, 42.313330701600911252, 1.0,
    )


cdef inline double tail_quantile(double p) noexcept nogil:
    cdef double r = sqrt(-log(min(p, 1.0 - p)))
    cdef double size
    if r <= 5.0:
        r -= 1.6
        size = horner(
            r, 7.7454501427834140764e-4, 0.0227238449892691845833, 0.24178072517745061177,
            1.27045825245236838258, 3.64784832476320460504, 5.7694972214606914055, 4.6303378461565452959,
            1.42343711074968357734,
        ) / horner(
            r, 1.05075007164441684324e-9, 5.475938084995344946e-4, 0.0151986665636164571966,
            0.14810397642748007459, 0.68976733498510000455, 1.6763848301838038494, 2.05319162663775882187,
            1.0,
        )
    else:
        r -= 5.0
        size = horner(
            r, 2.01033439929228813265e-7, 2.71155556874348757815e-5, 0.0012426609473880784386,
            0.026532189526576123093, 0.29656057182850489123, 1.7848265399172913358, 5.4637849111641143699,
            6.6579046435011037772,
        ) / horner(
            r, 2.04426310338993978564e-15, 1.4215117583164458887e-7, 1.8463183175100546818e-5,
            7.868691311456132591e-4, 0.0148753612908506148525, 0.13692988092273580531,
            0.59983220655588793769, 1.0,
        )
    return size * (1.0 - 2.0 * (p < 0.5))


# Binomial draws follow Kachitvichyanukul and Schmeiser (1988): inversion for a mean below 30, else
# rejection under a hat of a triangle, two parallelograms and two exponential tails (BTPE).
cdef struct Binomial:
    int64_t n
    double p, q, odds, scaled_odds  # f(k) / f(k - 1) = scaled_odds / k - odds, with p <= 1/2
    double at_zero
    int64_t uses  # draws by inversion; the table below is built once it has been wanted BINS times
    signed char outcome[BINS]  # lookup table: the count for each bin of u, or -1 if the bin spans several
    int64_t mode
    double variance, middle, left, right, height, left_rate, right_rate
    double area[4]  # cumulative: triangle, parallelograms, left tail, right tail
    double ratio[2 * NEAR + 1]  # f(k) / f(mode) near the mode; 0 until it is first needed


def fill_binomial(uint32_t[::1] state, const int64_t[:] size, const double[:] prob, int64_t[::1] out):
    """Draw binomial counts. A count that is certain uses no draw."""
    cdef Twister* stream = <Twister*> &state[0]
    cdef Binomial law
    cdef Py_ssize_t i
    cdef int64_t count
    cdef double p
    memset(&law, 0, sizeof(law))
    with nogil:
        for i in range(out.shape[0]):
            p = min(prob[i], 1.0 - prob[i])
            count = 0
            if size[i] > 0 and p > 0.0:
                if size[i] != law.n or p != law.p:
                    prepare(&law, size[i], p)
                count = by_inversion(&law, stream) if law.n * p < 30.0 else by_rejection(&law, stream)
            out[i] = count + (prob[i] > 0.5) * (size[i] - 2 * count)


cdef inline void prepare(Binomial* law, int64_t n, double p) noexcept nogil:
    law.n, law.p, law.q = n, p, 1.0 - p
    law.uses = 0
    law.odds = p / law.q
    law.scaled_odds = law.odds * (n + 1)
    if n * p < 30.0:
        law.at_zero = power(law.q, n)
    else:
        prepare_hat(law)


cdef inline double power(double base, int64_t exponent) noexcept nogil:
    cdef double result = 1.0
    while exponent:
        if exponent & 1:
            result *= base
        base *= base
        exponent >>= 1
    return result


cdef void prepare_hat(Binomial* law) noexcept nogil:
    cdef double peak = law.n * law.p + law.p
    memset(law.ratio, 0, sizeof(law.ratio))
    law.mode = <int64_t> peak
    law.variance = law.n * law.p * law.q
    law.area[0] = <int64_t> (2.195 * sqrt(law.variance) - 4.6 * law.q) + 0.5
    law.middle = law.mode + 0.5
    law.left, law.right = law.middle - law.area[0], law.middle + law.area[0]
    law.height = 0.134 + 20.5 / (15.3 + law.mode)
    cdef double slope = (peak - law.left) / (peak - law.left * law.p)
    law.left_rate = slope * (1.0 + 0.5 * slope)
    slope = (law.right - peak) / (law.right * law.q)
    law.right_rate = slope * (1.0 + 0.5 * slope)
    law.area[1] = law.area[0] * (1.0 + law.height + law.height)
    law.area[2] = law.area[1] + law.height / law.left_rate
    law.area[3] = law.area[2] + law.height / law.right_rate


cdef inline int64_t by_inversion(Binomial* law, Twister* stream) noexcept nogil:
    cdef int k = -1
    cdef double u
    if law.n == 1:
        return next_uniform(stream) >= law.at_zero
    law.uses += 1
    if law.uses == BINS:
        tabulate_outcomes(law)
    while k < 0:
        u = next_uniform(stream)
        k = law.outcome[<int> (u * BINS)] if law.uses >= BINS else -1
        if k < 0:
            k = invert(law, u)
    return k


cdef void tabulate_outcomes(Binomial* law) noexcept nogil:
    """Inversion is monotone, so a bin whose two ends give one count gives it throughout."""
    cdef int j, low, high = 0
    for j in range(BINS):
        low, high = high, invert(law, (j + 1.0) / BINS)
        law.outcome[j] = low if low == high else -1


cdef inline int invert(const Binomial* law, double u) noexcept nogil:
    """The quantile of u, or -1 if rounding has left it beyond every count that is tried."""
    cdef double mass = law.at_zero
    cdef int k
    for k in range(112):
        if u < mass:
            return k
        u -= mass
        mass *= law.scaled_odds / (k + 1) - law.odds
    return -1


cdef int64_t by_rejection(Binomial* law, Twister* stream) noexcept nogil:
    cdef double u, v, x
    while True:
        u = next_uniform(stream) * law.area[3]
        v = next_uniform(stream)
        if u <= law.area[0]:
            return <int64_t> (law.middle - law.area[0] * v + u)
        if u <= law.area[1]:
            x = law.left + (u - law.area[0]) / law.height
            v = v * law.height + 1.0 - fabs(law.middle - x) / law.area[0]
            if v > 1.0 or v <= 0.0:
                continue
        elif u <= law.area[2]:
            x = law.left + log(v) / law.left_rate
            v = v * (u - law.area[1]) * law.left_rate
        else:
            x = law.right - log(v) / law.right_rate
            v = v * (u - law.area[2]) * law.right_rate
        if 0 <= <int64_t> x <= law.n and accepts(law, <int64_t> x, v):
            return <int64_t> x


cdef inline bint accepts(Binomial* law, int64_t k, double v) noexcept nogil:
    """Whether v <= f(k) / f(mode): by recurrence near the mode, else by a squeeze and Stirling's series."""
    cdef double distance = fabs(<double> (k - law.mode))
    if distance <= NEAR:
        if law.ratio[k - law.mode + NEAR] == 0.0:
            law.ratio[k - law.mode + NEAR] = ratio_to_mode(law, k)
        return v <= law.ratio[k - law.mode + NEAR]
    if distance >= law.variance / 2 - 1:
        return v <= ratio_to_mode(law, k)
    cdef double log_v = log(v), normal = -distance * distance / (2.0 * law.variance)
    cdef double slack = distance / law.variance * (
        (distance * (distance / 3.0 + 0.625) + 0.1666666666666) / law.variance + 0.5
    )
    if log_v < normal - slack or log_v > normal + slack:
        return log_v < normal
    cdef double x = k + 1, f = law.mode + 1, z = law.n + 1 - law.mode, w = law.n - k + 1.0
    return log_v <= (
        law.middle * log(f / x) + (law.n - law.mode + 0.5) * log(z / w)
        + (k - law.mode) * log(w * law.p / (x * law.q))
        + stirling(f) + stirling(z) + stirling(x) + stirling(w)
    )


cdef double ratio_to_mode(const Binomial* law, int64_t k) noexcept nogil:
    cdef double ratio = 1.0
    cdef int64_t i
    for i in range(law.mode + 1, k + 1):
        ratio *= law.scaled_odds / i - law.odds
    for i in range(k + 1, law.mode + 1):
        ratio /= law.scaled_odds / i - law.odds
    return ratio


cdef inline double stirling(double x) noexcept nogil:
    cdef double square = x * x
    return (13860.0 - (462.0 - (132.0 - (99.0 - 140.0 / square) / square) / square) / square) / x / 166320.0

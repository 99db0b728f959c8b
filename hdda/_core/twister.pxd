"""The Mersenne Twister (Matsumoto and Nishimura 1998), on a state of 625 words owned by the caller."""

from libc.stdint cimport uint32_t

cdef enum:
    WORDS = 624
    LAG = 397

cdef struct Twister:
    uint32_t used
    uint32_t words[WORDS]


cdef inline uint32_t twist(uint32_t word, uint32_t following, uint32_t lagged) noexcept nogil:
    cdef uint32_t y = (word & 0x80000000U) | (following & 0x7FFFFFFFU)
    return lagged ^ (y >> 1) ^ (-(y & 1U) & 0x9908B0DFU)


cdef inline void refill(Twister* state) noexcept nogil:
    cdef int i
    for i in range(WORDS - LAG):
        state.words[i] = twist(state.words[i], state.words[i + 1], state.words[i + LAG])
    for i in range(WORDS - LAG, WORDS - 1):
        state.words[i] = twist(state.words[i], state.words[i + 1], state.words[i + LAG - WORDS])
    state.words[WORDS - 1] = twist(state.words[WORDS - 1], state.words[0], state.words[LAG - 1])
    state.used = 0


cdef inline uint32_t next_word(Twister* state) noexcept nogil:
    if state.used >= WORDS:
        refill(state)
    cdef uint32_t y = state.words[state.used]
    state.used += 1
    y ^= y >> 11
    y ^= (y << 7) & 0x9D2C5680U
    y ^= (y << 15) & 0xEFC60000U
    return y ^ (y >> 18)


cdef inline double next_uniform(Twister* state) noexcept nogil:
    """A multiple of 2^-32 in (0, 1): R puts half a step in the place of zero."""
    cdef uint32_t word = next_word(state)
    return word * 2.3283064365386963e-10 if word else 0.5 * 2.328306437080797e-10

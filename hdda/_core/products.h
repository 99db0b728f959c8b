/* Cross-products of the columns of a small matrix that is already in cache.
 *
 * BLAS cannot be called from our threads without fighting its own, and is slow at these sizes.
 * Each instruction set gets the patch of sums that fills its registers.
 */
#ifndef HDDA_PRODUCTS_H
#define HDDA_PRODUCTS_H

#include <stddef.h>
#include "simd.h"

/* Columns that stay in the first-level cache while the others stream past them. */
#define HDDA_PANEL 12

#define HDDA_DEFINE_PRODUCTS(NAME, TARGET, VECTOR, WIDE, MULTIPLY_ADD, TOTAL)                      \
    TARGET static void NAME(                                                                       \
        const double *x, ptrdiff_t step, ptrdiff_t n, ptrdiff_t p, double *out,                    \
        const double *const *next, ptrdiff_t n_next)                                               \
    {                                                                                              \
        const ptrdiff_t lanes = sizeof(VECTOR) / sizeof(double);                                   \
        for (ptrdiff_t panel = 0; panel < p; panel += HDDA_PANEL)                                  \
            for (ptrdiff_t j = panel; j < p; j += WIDE)                                            \
                for (ptrdiff_t k = panel; k <= j && k < panel + HDDA_PANEL; k += 4) {              \
                    VECTOR sums[WIDE][4], left[WIDE], right, zero = {0};                           \
                    const double *fetch = n_next > 0 ? next[--n_next] : x;                         \
                    for (int a = 0; a < WIDE; a++)                                                 \
                        for (int b = 0; b < 4; b++)                                                \
                            sums[a][b] = zero;                                                     \
                    for (ptrdiff_t i = 0; i < n; i += lanes) {                                     \
                        HDDA_FETCH(fetch + i);                                                     \
                        for (int a = 0; a < WIDE; a++)                                             \
                            left[a] = *(const VECTOR *)(x + (j + a) * step + i);                   \
                        for (int b = 0; b < 4; b++) {                                              \
                            right = *(const VECTOR *)(x + (k + b) * step + i);                     \
                            for (int a = 0; a < WIDE; a++)                                         \
                                sums[a][b] = MULTIPLY_ADD(left[a], right, sums[a][b]);             \
                        }                                                                          \
                    }                                                                              \
                    for (int a = 0; a < WIDE; a++)                                                 \
                        TOTAL(sums[a][0], sums[a][1], sums[a][2], sums[a][3], out + (j + a) * p + k); \
                }                                                                                  \
    }

#define HDDA_PLAIN_MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))

#if defined(__GNUC__)
typedef double hdda_narrow __attribute__((vector_size(16), may_alias));
#  define HDDA_LANE_SUM(v) ((v)[0] + (v)[1])
#  define HDDA_FETCH(address) __builtin_prefetch(address, 0, 2)
#else
typedef double hdda_narrow;
#  define HDDA_LANE_SUM(v) (v)
#  define HDDA_FETCH(address) ((void)(address))
#endif

static inline void hdda_total_narrow(hdda_narrow a, hdda_narrow b, hdda_narrow c, hdda_narrow d, double *out)
{
    out[0] += HDDA_LANE_SUM(a);
    out[1] += HDDA_LANE_SUM(b);
    out[2] += HDDA_LANE_SUM(c);
    out[3] += HDDA_LANE_SUM(d);
}

HDDA_DEFINE_PRODUCTS(hdda_products_narrow, , hdda_narrow, 2, HDDA_PLAIN_MULTIPLY_ADD, hdda_total_narrow)

#if defined(__x86_64__) && defined(__GNUC__)
#  include <immintrin.h>
#  define HDDA_AVX2 __attribute__((target("avx2,fma")))
#  define HDDA_AVX512 __attribute__((target("avx512f,avx2,fma")))

HDDA_AVX2 static inline void hdda_total_256(__m256d a, __m256d b, __m256d c, __m256d d, double *out)
{
    __m256d ab = _mm256_unpacklo_pd(a, b) + _mm256_unpackhi_pd(a, b);
    __m256d cd = _mm256_unpacklo_pd(c, d) + _mm256_unpackhi_pd(c, d);
    __m256d sums = _mm256_permute2f128_pd(ab, cd, 0x20) + _mm256_permute2f128_pd(ab, cd, 0x31);
    _mm256_storeu_pd(out, _mm256_loadu_pd(out) + sums);
}

HDDA_AVX512 static inline __m256d hdda_fold(__m512d v)
{
    return _mm512_castpd512_pd256(v) + _mm512_extractf64x4_pd(v, 1);
}

HDDA_AVX512 static inline void hdda_total_512(__m512d a, __m512d b, __m512d c, __m512d d, double *out)
{
    hdda_total_256(hdda_fold(a), hdda_fold(b), hdda_fold(c), hdda_fold(d), out);
}

HDDA_DEFINE_PRODUCTS(hdda_products_256, HDDA_AVX2, __m256d, 2, _mm256_fmadd_pd, hdda_total_256)
HDDA_DEFINE_PRODUCTS(hdda_products_512, HDDA_AVX512, __m512d, 4, _mm512_fmadd_pd, hdda_total_512)
#endif

/* Add x'x to the lower triangle of the row-major (p, p) matrix out; entries above it are spoilt.
 * Column j of x starts at x + j * step, on a 64-byte boundary. n is a multiple of 8, and p of 4.
 * Meanwhile memory is idle, so n numbers from each address in next are fetched into the cache. */
static inline void hdda_add_products(
    const double *x, ptrdiff_t step, ptrdiff_t n, ptrdiff_t p, double *out,
    const double *const *next, ptrdiff_t n_next)
{
#if defined(__x86_64__) && defined(__GNUC__)
    if (__builtin_cpu_supports("avx512f"))
        hdda_products_512(x, step, n, p, out, next, n_next);
    else if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        hdda_products_256(x, step, n, p, out, next, n_next);
    else
#endif
        hdda_products_narrow(x, step, n, p, out, next, n_next);
}

#endif

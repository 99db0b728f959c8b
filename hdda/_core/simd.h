/* What Cython cannot spell: run-time choice of vector instructions, and optional OpenMP. */
#ifndef HDDA_SIMD_H
#define HDDA_SIMD_H

#include <stdint.h>
#include <string.h>

/* Clones are resolved by the loader, which only glibc can do. */
#if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__)
#  if __GNUC__ >= 12
#    define HDDA_SIMD __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#  else
#    define HDDA_SIMD __attribute__((target_clones("avx512f", "avx2", "default")))
#  endif
#  define HDDA_VECTOR_BITS (__builtin_cpu_supports("avx512f") ? 512 : __builtin_cpu_supports("avx2") ? 256 : 128)
#else
#  define HDDA_SIMD
#  define HDDA_VECTOR_BITS 128
#endif

#if defined(__GNUC__)
#  define HDDA_INLINE __attribute__((always_inline))
/* Cython repeats a function's return type, attribute included, on its result variable. */
#  pragma GCC diagnostic ignored "-Wattributes"
#else
#  define HDDA_INLINE
#endif

#ifdef _OPENMP
#  include <omp.h>
#  define HDDA_HAS_OPENMP 1
#  define hdda_max_threads omp_get_max_threads
#else
#  define HDDA_HAS_OPENMP 0
#  define hdda_max_threads() 1
#endif

static inline HDDA_INLINE uint64_t hdda_bits(double value) { uint64_t bits; memcpy(&bits, &value, 8); return bits; }
static inline HDDA_INLINE double hdda_double(uint64_t bits) { double value; memcpy(&value, &bits, 8); return value; }

#endif

"""What the kernels were built with, and what they find on this processor."""

cdef extern from "simd.h" nogil:
    bint HDDA_HAS_OPENMP
    int HDDA_VECTOR_BITS
    int hdda_max_threads()


def has_openmp():
    """Whether the kernels can use threads at all."""
    return HDDA_HAS_OPENMP


def max_threads():
    """OpenMP's limit, which OMP_NUM_THREADS and threadpoolctl set."""
    return hdda_max_threads()


def vector_bits():
    """The width of the vector registers that the kernels use here."""
    return HDDA_VECTOR_BITS

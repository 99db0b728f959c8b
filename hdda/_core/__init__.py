"""Cython kernels. Their Python callers check shapes and own the buffers."""

"""Cython kernels. Their Python callers check shapes and own the buffers."""

import importlib
import os


def _load_openmp() -> None:
    """Load OpenMP with a short spin, unless the user has set its waiting policy.

    GCC's idle threads otherwise spin for milliseconds, and hold the core that BLAS or another process
    needs. It reads the setting once, on loading, so the environment is left as it was.
    """
    ours = not {"GOMP_SPINCOUNT", "OMP_WAIT_POLICY"} & os.environ.keys()
    if ours:
        os.environ["GOMP_SPINCOUNT"] = "2000"
    try:
        importlib.import_module("hdda._core.runtime")
    finally:
        if ours:
            del os.environ["GOMP_SPINCOUNT"]


_load_openmp()

"""Build the Cython kernels. Metadata is in pyproject.toml.

HDDA_BOUNDSCHECK=1 compiles with index checks on; HDDA_OPENMP=0 forces a serial build.
"""

import os
import sys
import tempfile
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, LinkError

CORE = Path("hdda/_core")
CHECKED = os.environ.get("HDDA_BOUNDSCHECK") == "1"

# The two -fno flags let loops with comparisons and square roots vectorise; neither changes a result.
UNIX_FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]


class BuildKernels(build_ext):
    """Add the compiler's flags, and OpenMP's where a test program builds with them."""

    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or os.cpu_count()

    def build_extensions(self) -> None:
        flags = [] if self.compiler.compiler_type == "msvc" else UNIX_FLAGS
        compile_flags, link_flags = self.openmp_flags()
        for extension in self.extensions:
            extension.extra_compile_args += flags + compile_flags
            extension.extra_link_args += link_flags
        super().build_extensions()

    def openmp_flags(self) -> tuple[list[str], list[str]]:
        if os.environ.get("HDDA_OPENMP") == "0":
            return [], []
        if self.compiler.compiler_type == "msvc":
            return ["/openmp"], []
        apple = sys.platform == "darwin"
        flags = (["-Xpreprocessor", "-fopenmp"], ["-lomp"]) if apple else (["-fopenmp"], ["-fopenmp"])
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "probe.c")
            source.write_text("#include <omp.h>\nint main(void) { return omp_get_max_threads() < 1; }\n")
            try:
                objects = self.compiler.compile([str(source)], output_dir=folder, extra_postargs=flags[0])
                self.compiler.link_executable(objects, "probe", output_dir=folder, extra_postargs=flags[1])
            except (CompileError, LinkError):
                self.warn("OpenMP is not available: the kernels will run on one thread")
                return [], []
        return flags


extensions = [
    Extension(
        f"hdda._core.{source.stem}",
        [source.as_posix()],
        include_dirs=[CORE.as_posix()],
        depends=[header.as_posix() for header in CORE.glob("*.h")],
    )
    for source in sorted(CORE.glob("*.pyx"))
]
directives = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
}
setup(
    ext_modules=cythonize(
        extensions, compiler_directives=directives, build_dir="build/checked" if CHECKED else "build/c"
    ),
    cmdclass={"build_ext": BuildKernels},
)

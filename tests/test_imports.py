"""The heavy libraries load only when they are used."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize("statement", ["import hdda", "from hdda import *"])
def test_importing_leaves_the_heavy_libraries_alone(statement):
    code = f"{statement}\nimport sys\nprint(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"statsmodels", "sklearn", "matplotlib", "scipy.stats", "rdata"}.isdisjoint(loaded.split())

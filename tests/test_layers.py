"""Imports point one way, and the heavy libraries load only when they are used."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import hdda

PACKAGE = Path(hdda.__file__).parent
# Each may import those before it.
STATISTICS = [
    "_typing",
    "conditions",
    "_core",
    "rng",
    "folds",
    "metrics",
    "parallel",
    "regression",
    "selection",
    "classification",
    "evaluation",
]
LAYERS = [
    *STATISTICS,
    "printing",
    "frames",
    "formulas",
    "inputs",
    "io",
    "plots",
    "datasets",
    "r",
    "api",
    "sklearn",
    "cli",
    "__main__",
]


def layer(module):
    matches = [name for name in LAYERS if f"{module}.".startswith(f"hdda.{name}.")]
    return max(matches, key=len, default=None)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_down():
    upward = []
    for path in PACKAGE.rglob("*.py"):
        own = layer(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
        for module in imports(path) if own else ():
            above = layer(module) and LAYERS.index(layer(module)) > LAYERS.index(own)
            if above or (own in STATISTICS and module.startswith(("pandas", "matplotlib"))):
                upward.append(f"{path.name} imports {module}")
    assert upward == []


@pytest.mark.parametrize("statement", ["import hdda", "from hdda import *"])
def test_importing_leaves_the_heavy_libraries_alone(statement):
    code = f"{statement}\nimport sys\nprint(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"statsmodels", "sklearn", "matplotlib", "scipy.stats", "rdata"}.isdisjoint(loaded.split())

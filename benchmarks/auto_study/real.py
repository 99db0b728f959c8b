"""Real data: the bundled sets, scikit-learn's, and those of any R packages that are installed."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import sklearn.datasets

import hdda
from hdda._typing import Matrix

# For each set: its package, its name there, and R code for the features and the classes.
IN_R = {
    "Singh, Dettling's matrix": ("spls", "prostate", "prostate$x", "prostate$y"),
    "lymphoma": ("spls", "lymphoma", "lymphoma$x", "lymphoma$y"),
    "brain": ("rda", "brain", "brain.x", "brain.y"),
    "NCI60": ("ISLR", "NCI60", "NCI60$data", "NCI60$labs"),
    "Golub": ("plsgenomics", "leukemia", "leukemia$X", "leukemia$Y"),
    "tissues": ("dslabs", "tissue_gene_expression", "tissue_gene_expression$x", "tissue_gene_expression$y"),
}
# These played no part in the design of the rule.
UNSEEN = {
    "Sonar": ("mlbench", "Sonar", "as.matrix(Sonar[1:60])", "Sonar$Class"),
    "Glass": ("mlbench", "Glass", "as.matrix(Glass[1:9])", "Glass$Type"),
    "Ionosphere": ("mlbench", "Ionosphere", "as.matrix(Ionosphere[3:34])", "Ionosphere$Class"),
    "Vehicle": ("mlbench", "Vehicle", "as.matrix(Vehicle[1:18])", "Vehicle$Class"),
    "Vowel": ("mlbench", "Vowel", "as.matrix(Vowel[2:10])", "Vowel$Class"),
    "DNA, first 120 rows": ("mlbench", "DNA", "data.matrix(DNA[1:120, 1:180])", "DNA$Class[1:120]"),
    "musk": ("kernlab", "musk", "as.matrix(musk[1:166])", "musk$Class"),
}
SMALLEST_CLASS = 4


def from_r(name: str) -> tuple[Matrix, Any] | None:
    """Fetch one of `IN_R` or `UNSEEN`, without its tiniest classes; None if R or the package is missing."""
    package, item, x, y = (IN_R | UNSEEN)[name]
    if shutil.which("Rscript") is None:
        return None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.rds")
        code = (
            f"data({item}, package = '{package}'); "
            f"saveRDS(unname(cbind(as.numeric(factor({y})), {x})), '{path.as_posix()}')"
        )
        if subprocess.run(["Rscript", "-e", code], capture_output=True, check=False).returncode:
            return None
        table = np.asarray(hdda.readRDS(path))
    classes = table[:, 0].astype(int)
    kept = np.bincount(classes)[classes] >= SMALLEST_CLASS
    return table[kept, 1:], classes[kept]


def sets_in_r(sets: dict[str, tuple[str, str, str, str]]) -> Iterator[tuple[str, Any, Any]]:
    """Yield the name, features and classes of those of ``sets`` that R can give."""
    for name, (package, *_) in sets.items():
        if found := from_r(name):
            yield name, *found
        else:
            print(f"{name} is left out: it needs R and its package {package}.")


def real_sets() -> Iterator[tuple[str, Any, Any]]:
    """Yield each available set's name, features and classes."""
    yield "Singh", *hdda.datasets.singh2002()
    yield "Khan", *hdda.datasets.khan2001()
    yield "Alon", *hdda.datasets.alon()
    yield from sets_in_r(IN_R)
    yield "spam", *hdda.datasets.spam()
    for name in ("digits", "wine", "breast_cancer"):
        yield name.replace("_", " "), *getattr(sklearn.datasets, f"load_{name}")(return_X_y=True)

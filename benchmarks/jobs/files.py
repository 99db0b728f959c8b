"""Reading R's files and other packages' files. R writes them, so these jobs need it."""

import subprocess
import tempfile
from pathlib import Path

import hdda
from benchmarks.harness import Data, Job, R

BUNDLED = Path(__file__).parents[2] / "tests" / "parity" / "data"
WITH_TEXT = """{n <- 2e5; data.frame(id = sprintf("P%07d", sample(n)), city = sample(state.name, n, TRUE),
    x = rnorm(n), k = sample(100L, n, TRUE), f = factor(sample(letters, n, TRUE)))}"""
SURVEY = """list2DF(setNames(replicate(100, haven::labelled(sample(3, 2e4, TRUE), c(a = 1L, b = 2L, c = 3L)),
    FALSE), paste0("q", 1:100)))"""


def written(code: str, writer: str, name: str) -> Data:
    folder = tempfile.TemporaryDirectory()
    path = Path(folder.name, name).as_posix()
    subprocess.run(["Rscript", "-"], input=f"set.seed(1); {writer}({code}, '{path}')", text=True, check=True)
    return {"path": path, "_folder": folder}


def read_rds(d: Data) -> object:
    return hdda.readRDS(d["path"])


def rds(name: str, code: str, target: float | None = None) -> Job:
    return Job(
        f"readRDS, {name}",
        lambda: written(code, "saveRDS", "a.rds"),
        read_rds,
        {"R": R("readRDS(path)")},
        target,
    )


def bundled(name: str) -> Job:
    return Job(
        f"readRDS, {name}",
        lambda: {"path": str(BUNDLED / f"{name}.rds")},
        read_rds,
        {"R": R("readRDS(path)")},
        1,
    )


def survey(kind: str) -> Job:
    return Job(
        f"read_data, .{kind}, 20000 x 100 with labels",
        lambda: written(SURVEY, f"haven::write_{kind}", f"a.{kind}"),
        lambda d: hdda.read_data(d["path"]),
        {"haven": R(f"haven::as_factor(haven::read_{kind}(path))")},
    )


JOBS = [
    rds("200000 rows with two text columns", WITH_TEXT, 1),
    bundled("spam"),
    bundled("singh2002"),
    rds("200 x 10000 matrix", "matrix(rnorm(2e6), 200)"),
    rds("100 x 10000 frame", "as.data.frame(matrix(rnorm(1e6), 100))"),
    rds("20000 small lists", "lapply(1:2e4, function(i) list(a = i, b = 'x', c = runif(3)))"),
    survey("sav"),
    survey("dta"),
]

"""Random numbers, tables, adjusted p-values, readers and printing, each beside R's own."""

import functools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import hdda
from benchmarks.harness import Call, Data, Job, R
from hdda.printing.layout import format_matrix


@functools.cache
def vectors() -> Data:
    rng = np.random.default_rng(1)
    n = 1_000_000
    return {
        "p": rng.random(n),
        "few": rng.random(3000),
        "w": rng.random(20_000),
        "f": pd.Categorical.from_codes(rng.integers(0, 5, n), list("abcde")),
        "g": pd.Categorical.from_codes(rng.integers(0, 3, n), list("xyz")),
        "k": rng.integers(0, 20, n),
        "wide": rng.normal(size=(2, 2000)),
        "m": rng.normal(size=(2000, 10)),
    }


def saved(rows: int, columns: int, text: bool) -> Data:
    rng = np.random.default_rng(2)
    cells = (
        rng.choice(["AA", "AB", "BB"], (rows, columns)) if text else rng.normal(size=(rows, columns)).round(6)
    )
    frame = pd.DataFrame(cells).add_prefix("x").assign(group=rng.choice(["case", "control"], rows))
    folder = tempfile.TemporaryDirectory()
    path = Path(folder.name, "table.csv")
    frame.to_csv(path, index=False)
    return {"path": str(path), "_folder": folder}


def beside(code: str, call: Call, *names: str) -> Job:
    return Job(code, lambda: {name: vectors()[name] for name in names}, call, {"R": R(code)})


def reading(rows: int, columns: int, text: bool = False) -> Job:
    return Job(
        f"read_csv, {rows} x {columns}{' of text' * text}",
        lambda: saved(rows, columns, text),
        lambda d: hdda.read_csv(d["path"]),
        {"R": R("read.csv(path)")},
    )


JOBS = [
    beside("runif(1e6)", lambda d: hdda.runif(1e6)),
    beside("rnorm(1e6)", lambda d: hdda.rnorm(1e6)),
    beside("rnorm(100)", lambda d: hdda.rnorm(100)),
    beside("runif(100)", lambda d: hdda.runif(100)),
    beside("rbinom(100, 1, 0.5)", lambda d: hdda.rbinom(100, 1, 0.5)),
    beside("rbinom(1e6, 1, p)", lambda d: hdda.rbinom(1e6, 1, d["p"]), "p"),
    beside("rbinom(1e6, 20, 0.3)", lambda d: hdda.rbinom(1e6, 20, 0.3)),
    beside("rbinom(1e6, 400, 0.45)", lambda d: hdda.rbinom(1e6, 400, 0.45)),
    beside("sample(1e6)", lambda d: hdda.sample(1e6)),
    beside("sample(400, 200)", lambda d: hdda.sample(400, 200)),
    beside("sample(1e9, 1e6)", lambda d: hdda.sample(1e9, 1e6)),
    beside("sample(1e3, 1e6, TRUE)", lambda d: hdda.sample(1e3, 1e6, True)),
    beside("sample(3, 1e6, TRUE, 1:3)", lambda d: hdda.sample(3, 1e6, True, [1, 2, 3])),
    beside("sample(2e4, 1e6, TRUE, w)", lambda d: hdda.sample(2e4, 1e6, True, d["w"]), "w"),
    beside("sample(2e4, 1e4, FALSE, w)", lambda d: hdda.sample(2e4, 1e4, False, d["w"]), "w"),
    beside("table(f, g)", lambda d: hdda.table(d["f"], d["g"]), "f", "g"),
    beside("table(k)", lambda d: hdda.table(d["k"]), "k"),
    beside("p.adjust(p, 'BH')", lambda d: hdda.p_adjust(d["p"], "BH"), "p"),
    beside("p.adjust(few, 'hommel')", lambda d: hdda.p_adjust(d["few"], "hommel"), "few"),
    beside("print(m)", lambda d: format_matrix(d["m"]), "m"),
    beside("print(wide)", lambda d: format_matrix(d["wide"]), "wide"),
    reading(200, 10),
    reading(50_000, 10),
    reading(100, 3000),
    reading(100, 5000, text=True),
]

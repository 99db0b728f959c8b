"""Looking at data and shaping it: summaries, factors, grids, dates and variables outside a table."""

import functools

import numpy as np
import pandas as pd

import hdda
from benchmarks.harness import Call, Data, Job, R


@functools.cache
def sample(n: int, p: int) -> Data:
    rng = np.random.default_rng(1)
    x = rng.normal(size=(n, p))
    g = pd.Categorical.from_codes(rng.integers(0, 5, n), list("abcde"))
    d = pd.DataFrame(x).add_prefix("x").assign(g=g)
    return {"X": x, "y": x[:, 0] + rng.normal(size=n), "g": g, "d": d, "k": rng.integers(18_000, 19_000, n)}


def beside(code: str, call: Call, n: int, p: int) -> Job:
    return Job(f"{code}, {n:,} x {p:,}", lambda: sample(n, p), call, {"R": R(code)})


CALLS: dict[str, Call] = {
    "summary(d)": lambda v: hdda.summary(v["d"]),
    "summary(y)": lambda v: hdda.summary(v["y"]),
    "factor(k)": lambda v: hdda.factor(v["k"]),
    "cut(y, 4)": lambda v: hdda.cut(v["y"], 4),
    "scale(X)": lambda v: hdda.scale(v["X"]),
    "contrasts(g)": lambda v: hdda.contrasts(v["g"]),
    "model.frame(x0 ~ x1 + g, d)": lambda v: hdda.model_frame("x0 ~ x1 + g", v["d"]),
    "lm(y ~ X + d$g)": lambda v: hdda.lm("y ~ X + d$g", v),
    "lm(y ~ months(as.Date(k)) + as.Date(k))": lambda v: hdda.lm("y ~ months(as.Date(k)) + as.Date(k)", v),
}
JOBS = [
    *(beside(code, call, n, 10) for code, call in CALLS.items() for n in (100, 100_000)),
    beside("summary(d)", CALLS["summary(d)"], 100, 2000),
    beside("factor(k)", CALLS["factor(k)"], 2_000_000, 1),
    beside("lm(y ~ X + d$g)", CALLS["lm(y ~ X + d$g)"], 2000, 300),
    *(
        Job(
            f"expand.grid, {n**3:,} rows",
            lambda n=n: {"a": np.linspace(0, 1, n)},  # type: ignore[misc]
            lambda v: hdda.expand_grid(v["a"], v["a"], v["a"]),
            {"R": R("expand.grid(a, a, a)")},
        )
        for n in (3, 100)
    ),
]

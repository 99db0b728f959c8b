"""Distribution functions and the classical tests."""

from functools import partial

import numpy as np

import hdda
from benchmarks.harness import Call, Data, Job, R


def samples(n: int) -> Data:
    rng = np.random.default_rng(0)
    x, noise = rng.standard_normal((2, n))
    counts = {name: rng.binomial(size, 0.3, n) for name, size in (("k", 100), ("a", 3), ("b", 3))}
    return {"x": x, "y": 0.01 * x + noise, "s": 3 * x**2, "p": rng.random(n), **counts}


def counts(shape: tuple[int, int], mean: float) -> Data:
    return {"m": np.random.default_rng(0).poisson(mean, shape).astype(float)}


def sweep(code: str, call: Call, *sizes: int) -> list[Job]:
    return [Job(f"{code}, {n:,} values", partial(samples, n), call, {"R": R(code)}) for n in sizes]


def on_table(code: str, call: Call, shape: tuple[int, int], mean: float) -> Job:
    name = f"{code}, {shape[0]} x {shape[1]} cells of about {mean:,}"
    return Job(name, partial(counts, shape, mean), call, {"R": R(code)})


MILLION = 10**6
JOBS = [
    *sweep("dnorm(x)", lambda d: hdda.dnorm(d["x"]), MILLION),
    *sweep("pnorm(x)", lambda d: hdda.pnorm(d["x"]), 100, MILLION),
    *sweep("qnorm(p)", lambda d: hdda.qnorm(d["p"]), MILLION),
    *sweep("plogis(x)", lambda d: hdda.plogis(d["x"]), MILLION),
    *sweep("qlogis(p)", lambda d: hdda.qlogis(d["p"]), MILLION),
    *sweep("pchisq(s, 3)", lambda d: hdda.pchisq(d["s"], 3), 100, MILLION),
    *sweep("qchisq(p, 3)", lambda d: hdda.qchisq(d["p"], 3), 100_000),
    *sweep("pt(x, 10)", lambda d: hdda.pt(d["x"], 10), MILLION),
    *sweep("pt(x, k)", lambda d: hdda.pt(d["x"], d["k"]), MILLION),
    *sweep("qt(p, 10)", lambda d: hdda.qt(d["p"], 10), 100_000),
    *sweep("pf(s, 3, 20)", lambda d: hdda.pf(d["s"], 3, 20), MILLION),
    *sweep("qf(p, 3, 20)", lambda d: hdda.qf(d["p"], 3, 20), 100_000),
    *sweep("dbinom(k, 100, 0.3)", lambda d: hdda.dbinom(d["k"], 100, 0.3), MILLION),
    *sweep("dbinom(a, 3, p)", lambda d: hdda.dbinom(d["a"], 3, d["p"]), MILLION),
    *sweep("pbinom(k, 100, 0.3)", lambda d: hdda.pbinom(d["k"], 100, 0.3), MILLION),
    *sweep("t.test(x, y)", lambda d: hdda.t_test(d["x"], d["y"]), 100, MILLION),
    *sweep("shapiro.test(x)", lambda d: hdda.shapiro_test(d["x"]), 5000),
    *sweep("wilcox.test(x, y)", lambda d: hdda.wilcox_test(d["x"], d["y"]), 49, 100_000),
    *sweep("wilcox.test(x, conf.int = TRUE)", lambda d: hdda.wilcox_test(d["x"], conf_int=True), 49, 1000),
    *sweep("cor.test(x, y)", lambda d: hdda.cor_test(d["x"], d["y"]), 100, MILLION),
    *sweep("cor.test(x, y, method = 'k')", lambda d: hdda.cor_test(d["x"], d["y"], method="k"), 49, 3000),
    *sweep("cor.test(x, y, method = 's')", lambda d: hdda.cor_test(d["x"], d["y"], method="s"), 9, 100_000),
    *sweep("chisq.test(a, b)", lambda d: hdda.chisq_test(d["a"], d["b"]), 100_000),
    *sweep("mcnemar.test(a, b)", lambda d: hdda.mcnemar_test(d["a"], d["b"]), 100_000),
    *sweep(
        "binom.test(sum(a), 3 * length(a))", lambda d: hdda.binom_test(d["a"].sum(), 3 * len(d["a"])), 100_000
    ),
    on_table("fisher.test(m)", lambda d: hdda.fisher_test(d["m"]), (2, 2), 10_000),
    on_table("fisher.test(m)", lambda d: hdda.fisher_test(d["m"]), (4, 4), 4),
    on_table(
        "chisq.test(m, simulate.p.value = TRUE, B = 1e5)",
        lambda d: hdda.chisq_test(d["m"], simulate_p_value=True, B=10**5),
        (4, 4),
        20,
    ),
    on_table(
        "chisq.test(m, simulate.p.value = TRUE)",
        lambda d: hdda.chisq_test(d["m"], simulate_p_value=True),
        (1, 6),
        200,
    ),
]

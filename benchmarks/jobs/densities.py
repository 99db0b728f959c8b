"""Naive Bayes with kernel, Poisson, Bernoulli and word-count densities."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

import hdda
from benchmarks.harness import Data, Job, R
from benchmarks.jobs.bayes import as_table, normal

NAMED = "library(naivebayes); colnames(x) <- paste0('V', seq_len(ncol(x)))"


def counts(n: int, p: int, filled: float | None = None) -> Data:
    """Counts that are dense, or sparse with this share of entries."""
    rng, y = np.random.default_rng(0), np.resize(["ham", "spam"], n)
    if filled is None:
        x: Any = rng.poisson(0.7, (n, p))
        return {"x": x, "seen": np.sign(x).astype(float), "y": y}
    places = rng.integers([[n], [p]], size=(2, int(n * p * filled)))
    x = sparse.csr_array((np.ones(places.shape[1]), tuple(places)), shape=(n, p))
    return {"x": x, "seen": x.sign(), "y": y}


def general(name: str, data: Any, option: str, target: float | None = None) -> Job:
    peer = R(f"predict(naive_bayes(x, y, {option} = TRUE), x)", NAMED)
    return Job(
        name,
        data,
        lambda d: hdda.naive_bayes(d["x"], d["y"], **{option: True}).predict(d["x"]),
        {"naivebayes": peer},
        target,
    )


def spam_filter(kind: str, n: int, p: int, filled: float | None = None) -> Job:
    x, estimator = ("x", MultinomialNB) if kind == "multinomial" else ("seen", BernoulliNB)
    peers: dict[str, Any] = {"scikit-learn": lambda d: estimator().fit(d[x], d["y"]).predict(d[x])}
    if filled is None:
        peers["naivebayes"] = R(f"predict({kind}_naive_bayes(x, y), x)", f"x <- {x}; {NAMED}")
    fit = getattr(hdda, f"{kind}_naive_bayes")
    name = f"{kind}_naive_bayes, {n:,} x {p:,}{'' if filled is None else ', sparse'}"
    return Job(name, partial(counts, n, p, filled), lambda d: fit(d[x], d["y"]).predict(d[x]), peers)


JOBS = [
    general("Kernel naive Bayes, 20,000 x 150", partial(normal, 20_000, 150, 2), "usekernel", 5),
    general("Kernel naive Bayes, 150 x 4", partial(normal, 150, 4, 3), "usekernel"),
    general("Kernel naive Bayes, 100 x 3,000", partial(normal, 100, 3000, 4), "usekernel"),
    general("Poisson naive Bayes, 30,000 x 60", partial(counts, 30_000, 60), "usepoisson"),
    Job(
        "naive_bayes, formula, 50,000 x 20",
        partial(as_table, partial(normal, 50_000, 20, 3)),
        lambda d: hdda.naive_bayes("y ~ .", d["d"]).predict(type="prob"),
        {"naivebayes": R("predict(naive_bayes(y ~ ., d), type = 'prob')", "library(naivebayes)")},
    ),
    *(
        spam_filter(kind, *shape)
        for kind in ("multinomial", "bernoulli")
        for shape in ((300, 40), (5000, 2000), (100_000, 1_000_000, 1e-4))
    ),
]

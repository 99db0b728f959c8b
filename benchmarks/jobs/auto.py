"""The automatic and the sparse discriminant, beside R's nearest shrunken centroids with its tuning."""

import numpy as np

import hdda
from benchmarks.harness import Data, Job, R

PAMR = {
    "pamr": R(
        "pamr.cv(pamr.train(genes), genes)",
        setup="library(pamr); genes <- list(x = t(x), y = factor(y))",
    )
}


def guo() -> Data:
    x, y = hdda.datasets.simulate_guo(100, 10_000, blocks=10, rho=0.99, seed=1)
    return {"x": x, "y": y}


def prostate() -> Data:
    return dict(zip("xy", hdda.datasets.prostate(), strict=True))


def word_counts(n: int, p: int) -> Data:
    rng, y = np.random.default_rng(1), np.arange(n) % 2
    log_rates = rng.normal(-3.5, 1.3, p) + np.outer(y, rng.normal(0, 0.15, p)) + rng.normal(0, 0.7, (n, 1))
    return {"x": rng.poisson(np.exp(log_rates)).astype(float), "y": y}


def classes(n: int, p: int, n_classes: int) -> Data:
    rng = np.random.default_rng(1)
    x, y = rng.standard_normal((n, p)), np.arange(n) % n_classes
    x[:, :20] += rng.standard_normal((n_classes, 20))[y] / 2
    return {"x": x, "y": y}


def auto(data: Data) -> object:
    return hdda.discriminant(data["x"], data["y"])


def sparse(data: Data) -> object:
    return hdda.discriminant(data["x"], data["y"], covariance="sparse")


JOBS = [
    Job("discriminant, auto, 200 × 10,000", guo, auto, PAMR, target=0.5),
    Job("discriminant, sparse, 200 × 10,000", guo, sparse, PAMR),
    Job("discriminant, auto, prostate", prostate, auto, PAMR),
    Job("discriminant, auto, 100 × 5,000, 14 classes", lambda: classes(100, 5000, 14), auto, PAMR),
    Job("discriminant, auto, 2,000 × 5,000", lambda: classes(2000, 5000, 2), auto, PAMR, target=1),
    Job("discriminant, auto, 2,000 × 5,000 counts", lambda: word_counts(2000, 5000), auto, PAMR),
    Job("discriminant, auto, 200 × 5,000 counts", lambda: word_counts(200, 5000), auto, PAMR),
    Job("discriminant, auto, 100,000 × 25", lambda: classes(100_000, 25, 2), auto),
    Job("discriminant, auto, 200 × 500,000", lambda: classes(200, 500_000, 2), auto),
]

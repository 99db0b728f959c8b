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


def singh() -> Data:
    return dict(zip("xy", hdda.datasets.singh2002(), strict=True))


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
    Job("discriminant, auto, Singh", singh, auto, PAMR),
    Job("discriminant, auto, 100 × 5,000, 14 classes", lambda: classes(100, 5000, 14), auto, PAMR),
    Job("discriminant, auto, 100,000 × 25", lambda: classes(100_000, 25, 2), auto),
    Job("discriminant, auto, 200 × 500,000", lambda: classes(200, 500_000, 2), auto),
]

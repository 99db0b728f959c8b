"""prcomp, plsr, pcr and regsubsets."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import hdda
from benchmarks.harness import Data, Job, R

PLS, LEAPS = "library(pls)", "library(leaps)"


def sample(n: int, p: int) -> Data:
    """Columns that share three factors, and a response that depends weakly on every fifth."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n, p)) + rng.normal(size=(n, 3)) @ rng.normal(size=(3, p)) / 2
    y = x[:, ::5].sum(axis=1) / np.sqrt(p) + rng.normal(size=n)
    return {"x": x, "y": y} | ({"d": pd.DataFrame(x).add_prefix("x").assign(y=y)} if p < 100 else {})


def job(
    name: str, shape: tuple[int, int], call: Callable[[Data], Any], peers: Any, target: Any = None
) -> Job:
    return Job(f"{name}, {shape[0]:,} x {shape[1]:,}", lambda: sample(*shape), call, peers, target)


def scikit_learn_pca(data: Data) -> Any:
    from sklearn.decomposition import PCA

    return PCA().fit_transform(data["x"])


def prcomp(n: int, p: int, target: float | None = None) -> Job:
    peers = {"R": R("prcomp(x)"), "scikit-learn": scikit_learn_pca}
    return job("prcomp", (n, p), lambda data: hdda.prcomp(data["x"]), peers, target)


def validated(name: str, n: int, p: int, scale: bool, how: str = "CV", target: float | None = None) -> Job:
    code = f'{name}(y ~ x, ncomp = 10, scale = {str(scale).upper()}, validation = "{how}")'
    return job(
        f"{name} with {how}, 10 components{', scaled' if scale else ''}",
        (n, p),
        lambda data: getattr(hdda, name)(data["x"], data["y"], ncomp=10, scale=scale, validation=how),
        {"R": R(code, PLS)},
        target,
    )


def subsets(method: str, n: int, p: int, nvmax: int, target: float | None = None) -> Job:
    return job(
        f"regsubsets, {method}, up to {nvmax}",
        (n, p),
        lambda data: hdda.regsubsets(data["x"], data["y"], nvmax=nvmax, method=method),
        {"R": R(f'regsubsets(x, y, nvmax = {nvmax}, method = "{method}")', LEAPS)},
        target,
    )


JOBS = [
    prcomp(200, 20_000, 3),
    validated("plsr", 200, 4000, scale=False, target=10),
    subsets("exhaustive", 500, 34, 34, 2),
    prcomp(20_000, 50),
    prcomp(400, 400),
    validated("plsr", 200, 4000, scale=True),
    validated("plsr", 20_000, 40, scale=True),
    validated("plsr", 100, 400, scale=False, how="LOO"),
    validated("pcr", 100, 2000, scale=False),
    validated("pcr", 100, 2000, scale=True),
    job(
        "pcr with CV, from a formula",
        (263, 19),
        lambda data: hdda.pcr("y ~ .", data["d"], scale=True, validation="CV"),
        {"R": R('pcr(y ~ ., data = d, scale = TRUE, validation = "CV")', PLS)},
    ),
    subsets("exhaustive", 500, 40, 8),
    subsets("exhaustive", 50_000, 15, 8),
    *(subsets(method, 1000, 150, 40) for method in ("forward", "backward", "seqrep")),
]

"""How near the kernels come to the machine's limits, and how fits grow: ``python -m benchmarks.kernels``."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

import hdda
from benchmarks.harness import Cost, python_cost
from hdda._core import runtime
from hdda.classification.bayes.rule import fit_naive_bayes
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.moments import class_moments
from hdda.classification.shrunken_centroids import fit_centroids


def cost(call: Callable[[], object]) -> Cost:
    return python_cost(lambda _: call(), {})


def normal(n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    y = np.arange(n) % 2
    x = np.random.default_rng(0).normal(size=(n, p))
    x[:, :20] += 0.3 * y[:, None]
    return x, y


def bandwidth() -> None:
    """Kernels that read 400 MB once, against NumPy finding its maximum on every core."""
    x, y = normal(1_000_000, 50)
    wide, labels, by_column = x.reshape(200, -1), y[:200], np.asfortranarray(x)
    bayes, centroids = (
        fit_naive_bayes(ClassStatistics(x, y, 2)),
        fit_centroids(ClassStatistics(wide, labels, 2)),
    )
    with ThreadPoolExecutor() as pool:
        limit = cost(lambda: list(pool.map(np.max, np.array_split(x, runtime.max_threads())))).seconds
    kernels = {
        "Class moments, tall": lambda: class_moments(x, y, 2),
        "Class moments, tall, by column": lambda: class_moments(by_column, y, 2),
        "Class moments, wide": lambda: class_moments(wide, labels, 2),
        "Normal log densities, 2 classes": lambda: bayes.scores(x),
        "A path of 30 thresholds": lambda: centroids.path_scores(
            wide, centroids.default_path(), np.full(2, 0.5)
        ),
    }
    print(f"\n| Kernel | GB/s | Share of reading at {x.nbytes / limit / 1e9:.0f} GB/s |\n|---|--:|--:|")
    for name, call in kernels.items():
        seconds = cost(call).seconds
        print(f"| {name} | {x.nbytes / seconds / 1e9:.0f} | {limit / seconds:.0%} |")


def arithmetic() -> None:
    """Kernels that form a cross-product, against NumPy's BLAS forming the bare product."""
    wide, labels = normal(200, 100_000)
    tall, y = normal(200_000, 100)
    frame = pd.DataFrame(tall).add_prefix("x").assign(y=y)
    steps = hdda.glm("y ~ .", hdda.binomial, frame).iter
    pairs = {
        "Moments and Gram matrix of the residuals, 200 × 100,000": (
            cost(lambda: ClassStatistics(wide, labels, 2).residuals().gram).seconds,
            cost(lambda: wide @ wide.T).seconds,
        ),
        "A logistic fit, for each of its steps, 200,000 × 100": (
            cost(lambda: hdda.glm("y ~ .", hdda.binomial, frame)).seconds / steps,
            cost(lambda: tall.T @ tall).seconds,
        ),
    }
    print("\n| Kernel | ms | BLAS alone, ms | Share of its rate |\n|---|--:|--:|--:|")
    for name, (own, blas) in pairs.items():
        print(f"| {name} | {own * 1e3:.1f} | {blas * 1e3:.1f} | {blas / own:.0%} |")


def growth() -> None:
    """Ten times the features, on 200 rows."""
    small, large = normal(200, 60_000), normal(200, 600_000)
    print("\n| Fit | p = 60,000, ms | 600,000, ms | Growth | Extra memory / data |\n|---|--:|--:|--:|--:|")
    for fit in (hdda.pamr_train, hdda.sda, hdda.sda_ranking, hdda.Mlda, hdda.discriminant):
        before, after = (cost(lambda fit=fit, data=data: fit(*data)) for data in (small, large))
        times = f"{before.seconds * 1e3:,.0f} | {after.seconds * 1e3:,.0f}"
        memory = after.megabytes * 1e6 / large[0].nbytes
        print(f"| `{fit.__name__}` | {times} | {after.seconds / before.seconds:.1f}× | {memory:.2f} |")


if __name__ == "__main__":
    print(f"{runtime.max_threads()} threads, {runtime.vector_bits()}-bit vectors")
    bandwidth()
    arithmetic()
    growth()

"""Rerun a published table of error rates, and set the two side by side."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from tqdm.auto import tqdm

from hdda import datasets
from hdda.api.compare import compare
from hdda.api.comparison import aligned
from hdda.api.published import PUBLISHED, SIMULATIONS
from hdda.evaluation.intervals import wilson_interval
from hdda.inputs.arguments import match_arg
from hdda.parallel import connect
from hdda.printing.printable import Printable

TABLES = tuple(PUBLISHED)
RUNS, TRAINING_PER_CLASS, TEST_PER_CLASS = 10, 100, 500


@dataclass(frozen=True, repr=False, eq=False)
class Reproduction(Printable):
    """A table by rule of ``published``, ``error``, ``lower`` and ``upper``, under a ``title``."""

    title: str
    table: pd.DataFrame

    def __str__(self) -> str:
        rows = [["rule", "published", "measured", "95% interval", ""]]
        for rule, (published, error, lower, upper) in self.table.iterrows():
            differs = abs(error - published) > max(0.025, published / 5)
            figures = ["" if math.isnan(published) else f"{published:.4f}", f"{error:.4f}"]
            rows.append([str(rule), *figures, f"{lower:.4f} to {upper:.4f}", "*" if differs else ""])
        key = "* Differs from the published figure by more than 0.025 and by more than a fifth of it."
        return "\n".join([self.title, "", *aligned(rows), *[key] * any(row[-1] for row in rows)])


def reproduce(
    table: str, *, n_jobs: int | None = None, scheduler: Any = None, progress: bool = False
) -> Reproduction:
    """Rerun one of `TABLES`, with hdda's own ``auto`` rule added. The options are `compare`'s."""
    table = match_arg(table, TABLES, "table")
    with connect(scheduler) as client:
        options = {"rules": [*PUBLISHED[table], "auto"], "n_jobs": n_jobs, "scheduler": client}
        if table in SIMULATIONS:
            title, measured = _simulation(*SIMULATIONS[table], progress, options)
        else:
            title, measured = _real_data(table, progress, options)
    published = pd.Series(PUBLISHED[table]).reindex(measured.index)
    return Reproduction(title, measured.assign(published=published)[["published", "error", "lower", "upper"]])


def _real_data(table: str, progress: bool, options: dict[str, Any]) -> tuple[str, pd.DataFrame]:
    if table == "spam":
        source = "Spam (Izbicki, Mineração de Dados, lecture 6)"
        result = compare(*datasets.spam(), test=0.3, repeats=30, seed=1, progress=progress, **options)
    else:
        source = "Singh's prostate data (Duarte Silva 2009)"
        result = compare(*datasets.singh2002(), folds=10, repeats=20, seed=1, progress=progress, **options)
    return f"{source}\n{result.design}", result.table


def _simulation(blocks: int, rho: float, progress: bool, options: dict[str, Any]) -> tuple[str, pd.DataFrame]:
    """Each rule's mean error over fresh training and test samples."""
    runs = []
    for run in tqdm(range(RUNS), unit="run", leave=False, disable=not progress):
        training = datasets.simulate_guo(TRAINING_PER_CLASS, blocks=blocks, rho=rho, seed=2 * run)
        test = datasets.simulate_guo(TEST_PER_CLASS, blocks=blocks, rho=rho, seed=2 * run + 1)
        runs.append(compare(*training, test=test, seed=run, **options).table["error"])
    errors = pd.concat(runs, axis=1)
    mean = errors.mean(axis=1, skipna=False)
    # Student's interval over the runs collapses when none errs, so it is widened to hold Wilson's.
    half = stdtrit(RUNS - 1, 0.975) * errors.sem(axis=1)
    pooled = [wilson_interval(error, RUNS * 2 * TEST_PER_CLASS) for error in mean]
    lower = np.minimum(mean - half, [interval.lower for interval in pooled]).clip(0)
    upper = np.maximum(mean + half, [interval.upper for interval in pooled])
    title = (
        f"Simulation with {blocks} blocks and correlation {rho:.2f} (Duarte Silva 2009)\n"
        f"{RUNS} runs of {2 * TRAINING_PER_CLASS} training and {2 * TEST_PER_CLASS:,} test rows; "
        f"Bayes error {datasets.guo_bayes_error(blocks=blocks, rho=rho):.4f}"
    )
    return title, pd.DataFrame({"error": mean, "lower": lower, "upper": upper})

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
_MEASURED = ["error", "lower", "upper"]


@dataclass(frozen=True, repr=False, eq=False)
class Reproduction(Printable):
    """A table by rule of ``published``, ``error``, ``lower`` and ``upper``, under a ``title``.

    Singh's also has ``prostate``, each rule's error on the study's real matrix.
    """

    title: str
    table: pd.DataFrame

    def __str__(self) -> str:
        beside = [name for name in self.table if name == "prostate"]
        rows = [["rule", "published", "measured", "95% interval", "", *beside]]
        for rule, row in self.table.iterrows():
            published, error = row["published"], row["error"]
            differs = abs(error - published) > max(0.025, published / 5)
            figures = ["" if math.isnan(published) else f"{published:.4f}", f"{error:.4f}"]
            interval = f"{row['lower']:.4f} to {row['upper']:.4f}"
            others = [f"{row[name]:.4f}" for name in beside]
            rows.append([str(rule), *figures, interval, "*" if differs else "", *others])
        lines = [self.title, "", *aligned(rows)]
        if any("*" in row for row in rows):
            lines.append(
                "* Differs from the published figure by more than 0.025 and by more than a fifth of it."
            )
        return "\n".join(lines)


def reproduce(
    table: str, *, n_jobs: int | None = None, scheduler: Any = None, progress: bool = False
) -> Reproduction:
    """Rerun one of `TABLES`. All but Singh's gain hdda's own ``auto`` rule. The options are `compare`'s."""
    table = match_arg(table, TABLES, "table")
    with connect(scheduler) as client:
        rules = list(PUBLISHED[table]) if table == "singh" else [*PUBLISHED[table], "auto"]
        options = {"rules": rules, "n_jobs": n_jobs, "scheduler": client}
        if table in SIMULATIONS:
            title, measured = _simulation(*SIMULATIONS[table], progress, options)
        else:
            title, measured = (_spam if table == "spam" else _singh)(progress, options)
    measured.insert(0, "published", pd.Series(PUBLISHED[table]).reindex(measured.index))
    return Reproduction(title, measured)


def _spam(progress: bool, options: dict[str, Any]) -> tuple[str, pd.DataFrame]:
    result = compare(*datasets.spam(), test=0.3, repeats=30, seed=1, progress=progress, **options)
    return f"Spam (Izbicki, Mineração de Dados, lecture 6)\n{result.design}", result.table[_MEASURED].copy()


def _singh(progress: bool, options: dict[str, Any]) -> tuple[str, pd.DataFrame]:
    garbled, real = (
        compare(*load(), folds=10, repeats=20, seed=1, progress=progress, **options)
        for load in (datasets.singh2002, datasets.prostate)
    )
    title = (
        f"Singh's prostate data (Duarte Silva 2009)\n{garbled.design}\n"
        "The table is of the garbled matrix singh2002. The last column is the error on the real one."
    )
    return title, garbled.table[_MEASURED].assign(prostate=real.table["error"])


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

"""How often `compare`'s intervals hold the truth: ``python -m benchmarks.coverage [RUNS]``.

The truth is a rule's mean measure on new rows, over training samples of the design's size. Each design is run
on noise and on classes that differ, and the table gives the mean and the least coverage over those and the
rules.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import hdda
from hdda.evaluation.measures import METRICS

RULES = ["dlda", "sda+t+10", "logistic+t+2", "svm", "pam", "lasso"]
N_FEATURES, N_SHIFTED, NEW_ROWS_PER_ROW = 60, 6, 25
SHIFTS = (0.0, 0.9)


@dataclass(frozen=True)
class Design:
    """``counts`` subjects in each class, with 1 to ``most_rows`` rows each."""

    counts: tuple[int, ...]
    folds: int
    most_rows: int = 1
    with_auto: bool = False

    def draw(self, rng: np.random.Generator, shift: float, times: int = 1) -> tuple[Any, Any, Any]:
        classes = np.repeat(np.arange(len(self.counts)), np.multiply(self.counts, times))
        subjects = np.repeat(np.arange(len(classes)), rng.integers(1, self.most_rows + 1, len(classes)))
        x = rng.normal(size=(len(classes), N_FEATURES))[subjects]
        if self.most_rows > 1:
            x = 0.9 * x + np.sqrt(1 - 0.9**2) * rng.normal(size=x.shape)
        y = classes[subjects]
        x += shift * (np.arange(N_FEATURES) // N_SHIFTED + 1 == y[:, None])
        return x, y, subjects if self.most_rows > 1 else None


DESIGNS = {
    "10 + 10 rows, 10 folds": Design((10, 10), 10),
    "6 + 6 rows, leave-one-out": Design((6, 6), 12, with_auto=True),
    "20 + 10 rows, leave-one-out": Design((20, 10), 30),
    "144 + 6 rows, 10 folds": Design((144, 6), 10),
    "10 + 10 subjects of 1 to 6 rows, 10 folds": Design((10, 10), 10, most_rows=6),
    "12 + 12 + 6 rows, 5 folds": Design((12, 12, 6), 5),
}


def simulate(design: Design, shift: float, runs: int) -> tuple[list[Any], pd.DataFrame]:
    """Each run's cross-validation, and the true measures by rule."""
    rng, rules = np.random.default_rng(1), [*RULES, "auto"] if design.with_auto else RULES
    results, on_new_rows = [], []
    for run in range(runs):
        x, y, groups = design.draw(rng, shift)
        new = design.draw(rng, shift, NEW_ROWS_PER_ROW)[:2]
        results.append(hdda.compare(x, y, rules, design.folds, 1, seed=run, groups=groups))
        on_new_rows.append(hdda.compare(x, y, rules, seed=run, groups=groups, test=new).table[list(METRICS)])
    return results, sum(on_new_rows) / runs


def covered(results: list[Any], truth: pd.DataFrame) -> Iterator[tuple[str, str, bool]]:
    """For each interval: its kind, its rule, and whether it holds the truth."""
    for metric in METRICS:
        true = truth[metric].dropna()
        for result in (replace(each, metric=metric) for each in results):
            gaps = true.drop(result.best) - true[result.best]
            for kind, table, values in [
                (metric, result.table, true),
                ("differences", result.differences, gaps),
            ]:
                for rule, value in values.items():
                    yield kind, rule, table.at[rule, "lower"] <= value <= table.at[rule, "upper"]


def report(studies: dict[tuple[str, float], tuple[list[Any], pd.DataFrame]]) -> str:
    """A Markdown table of designs by kinds of interval."""
    rows = [(*key, *found) for key, study in studies.items() for found in covered(*study)]
    frame = pd.DataFrame(rows, columns=["design", "shift", "kind", "rule", "held"])
    rates = frame.groupby(["design", "kind", "shift", "rule"])["held"].mean().groupby(["design", "kind"])
    cells = rates.agg(lambda rate: f"{rate.mean():.0%} ({rate.min():.0%})")
    kinds = [*METRICS, "differences"]
    lines = [["Design", *kinds], ["---"] * (len(kinds) + 1)]
    lines += [[name, *cells[name][kinds]] for name in frame["design"].unique()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 150
    print(report({(name, s): simulate(design, s, runs) for name, design in DESIGNS.items() for s in SHIFTS}))

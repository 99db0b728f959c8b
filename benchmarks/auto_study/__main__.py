"""Measure the automatic rule: ``python -m benchmarks.auto_study [targets|structures|real|unseen|singh]``."""

import argparse
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

import hdda
from benchmarks.auto_study import singh
from benchmarks.auto_study.real import UNSEEN, from_r, real_sets, sets_in_r
from benchmarks.auto_study.structures import SETTINGS, simulate
from hdda.datasets.simulation import guo_bayes_error, simulate_guo

OWN = ["auto", "sparse"]
PUBLISHED = ["dlda+t+hc", "pam", "sda+cat+hc", "factor1+t+hc", "thomaz+t+hc", "svm+t+hc"]
FIXED = [*PUBLISHED, "dlda", "sda", "thomaz", "rda", "svm", "lasso"]
# Layout, blocks, correlation, and the most that the automatic rule may err.
GUO_TARGETS = [
    *(("scattered", blocks, rho, 0.001) for blocks in (100, 10) for rho in (0.9, 0.99)),
    ("first", 10, 0.99, 0.17),
    ("first", 10, 0.9, 0.25),
]
GUO_RUNS = 5
NOISE_RUNS = 20
SHUFFLES = 8
# The constants of the rule were chosen on the populations of seeds 0 to 2.
FRESH_SEEDS = (100, 101)


def errors(x: Any, y: Any, rules: list[str], **design: Any) -> pd.Series:
    """Each rule's error rate."""
    return hdda.compare(x, y, rules, seed=1, **design).table["error"][rules]


def show(name: str, rates: pd.Series, *more: str) -> None:
    """Print a row: hdda's own rules, then the best of the others in hindsight."""
    others = rates.drop(OWN)
    cells = [name, *(f"{rates[rule]:.4f}" for rule in OWN), f"{others.min():.4f}", f"`{others.idxmin()}`"]
    print(f"| {' | '.join([*cells, *more])} |", flush=True)


def header(*more: str) -> None:
    """Print the head of a table of such rows."""
    print(f"| {' | '.join(['Data', '`auto`', '`sparse`', 'Best fixed', 'Which', *more])} |")
    print("|---|--:|--:|--:|---|" + "--:|" * len(more))


def guo_errors(layout: Any, blocks: int, rho: float, run: int) -> pd.Series:
    """Train on 100 + 100 samples with shuffled columns, and test on 500 + 500 fresh ones."""
    order = np.random.default_rng(run).permutation(10_000)
    x, y = simulate_guo(100, 10_000, blocks, rho, layout, seed=100 + run)
    new, truth = simulate_guo(500, 10_000, blocks, rho, layout, seed=200 + run)
    return errors(x[:, order], y, OWN + PUBLISHED, test=(new[:, order], truth))


def targets() -> None:
    """Guo's simulations, Singh's data and pure noise."""
    header("Bayes", "Target")
    for layout, blocks, rho, most in GUO_TARGETS:
        rates = pd.DataFrame(guo_errors(layout, blocks, rho, run) for run in range(GUO_RUNS)).mean()
        bayes = guo_bayes_error(blocks=blocks, rho=rho, layout=layout)
        show(f"{layout}, {blocks} blocks, ρ = {rho}", rates, f"{bayes:.3f}", f"{most}")
    show("Singh", errors(*hdda.datasets.singh2002(), OWN + PUBLISHED, repeats=20), "", "0.035")
    samples = (np.random.default_rng(run).standard_normal((60, 1000)) for run in range(NOISE_RUNS))
    noise = pd.DataFrame(errors(x, np.arange(60) % 2, OWN + PUBLISHED, folds=5, repeats=1) for x in samples)
    show("pure noise", noise.mean(), "0.500", "0.5")


def structures() -> None:
    """Every simulated structure, signal and design."""
    rates = {}
    for setting in SETTINGS:
        splits = (simulate(*setting, seed) for seed in FRESH_SEEDS)
        runs = [errors(s.x, s.y, OWN + FIXED, test=(s.x_test, s.y_test)) for s in splits]
        rates[setting] = pd.DataFrame(runs).mean()
    table = pd.DataFrame(rates).T
    header()
    for level in range(table.index.nlevels):
        for name, group in table.groupby(level=level, sort=False):
            show(str(name), group.mean())
    show("all", table.mean())
    excess = (table["auto"] - table[FIXED].min(axis=1)).sort_values(ascending=False)
    print(f"\nauto is at or below the best fixed rule in {np.sum(excess <= 0)} of {len(excess)} settings.")
    print(f"Its greatest excesses:\n{excess.head(5).round(3).to_string()}")


def real(sets: Iterable[tuple[str, Any, Any]]) -> None:
    """Real data, by 10-fold cross-validation repeated for at least 300 predictions."""
    header("n × p", "Classes")
    rates = []
    for name, x, y in sets:
        n, p = x.shape
        rules = OWN + FIXED + ["logistic"] * (n > p)
        rates.append(errors(x, y, rules, repeats=-(-300 // n)))
        show(name, rates[-1], f"{n} × {p}", str(len(set(y))))
    means = pd.DataFrame(rates)[OWN + FIXED].mean()
    show("mean", means, "", "")
    print(f"\n{means.sort_values().round(4).to_string()}")


def origin_of_singh() -> None:
    """Rebuild the bundled Singh matrix from Dettling's, and see what the rules then learn."""
    found = from_r("Singh, Dettling's matrix")
    if found is None:
        raise SystemExit("This part needs R and its package spls.")
    (original, _), (bundled, y) = found, hdda.datasets.singh2002()
    widths = singh.panel_widths(bundled, original)
    print(f"Widths of the {len(widths)} panels: {widths}")
    print(f"Greatest difference when rebuilt: {np.abs(singh.garble(original, widths) - bundled).max():.1e}\n")
    header()
    rules, middle = OWN + PUBLISHED, np.abs(np.arange(len(y)) - 50.5) < 25.5
    show("Bundled", errors(bundled, y, rules, repeats=3))
    show("Dettling's", errors(original, y, rules, repeats=3))
    show("Bundled, middle rows against outer rows", errors(bundled, middle, rules, repeats=3))
    shuffles = [np.random.default_rng(run).permutation(len(y)) for run in range(SHUFFLES)]
    for name, shuffled in [
        ("Bundled, rows shuffled", lambda order: bundled[order]),
        ("Dettling's, rows shuffled, then garbled", lambda order: singh.garble(original[order], widths)),
    ]:
        show(name, pd.DataFrame(errors(shuffled(order), y, rules, repeats=1) for order in shuffles).mean())


PARTS = {
    "targets": targets,
    "structures": structures,
    "real": lambda: real(real_sets()),
    "unseen": lambda: real(sets_in_r(UNSEEN)),
    "singh": origin_of_singh,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS, default="targets")
    warnings.simplefilter("ignore", hdda.HddaWarning)
    PARTS[parser.parse_args().part]()

"""Measure the automatic rule: ``python -m benchmarks.auto_study [simulations | real FOLDER]``."""

import argparse
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import hdda
from benchmarks.auto_study.structures import SETTINGS, simulate
from hdda.datasets.simulation import guo_bayes_error, simulate_guo

OWN = ["auto", "sparse"]
PUBLISHED = ["dlda+t+hc", "pam", "sda+cat+hc", "factor1+t+hc", "thomaz+t+hc", "svm+t+hc"]
FIXED = [*PUBLISHED, "dlda", "sda", "thomaz", "rda", "svm", "lasso"]
ON_REAL_DATA = ["auto", "sda", "pam", "svm", "lasso"]
# Layout, blocks, correlation, and the most that the automatic rule may err.
GUO_TARGETS = [
    *(("scattered", blocks, rho, 0.001) for blocks in (100, 10) for rho in (0.9, 0.99)),
    ("first", 10, 0.99, 0.17),
    ("first", 10, 0.9, 0.25),
]
GUO_RUNS = 5
NOISE_RUNS = 200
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


def simulations() -> None:
    """Guo's simulations, every structure of correlation and signal, and pure noise."""
    header("Bayes", "Target")
    for layout, blocks, rho, most in GUO_TARGETS:
        rates = pd.DataFrame(guo_errors(layout, blocks, rho, run) for run in range(GUO_RUNS)).mean()
        bayes = guo_bayes_error(blocks=blocks, rho=rho, layout=layout)
        show(f"{layout}, {blocks} blocks, ρ = {rho}", rates, f"{bayes:.3f}", f"{most}")
    by_setting = {}
    for setting in SETTINGS:
        splits = (simulate(*setting, seed) for seed in FRESH_SEEDS)
        runs = [errors(s.x, s.y, OWN + FIXED, test=(s.x_test, s.y_test)) for s in splits]
        by_setting[setting] = pd.DataFrame(runs).mean()
    table = pd.DataFrame(by_setting).T
    for level in range(table.index.nlevels):
        for name, group in table.groupby(level=level, sort=False):
            show(str(name), group.mean(), "", "")
    show("all", table.mean(), "", "")
    excess = (table["auto"] - table[FIXED].min(axis=1)).sort_values(ascending=False)
    print(f"\nauto is at or below the best fixed rule in {np.sum(excess <= 0)} of {len(excess)} settings.")
    print(f"Its greatest excesses:\n{excess.head(5).round(3).to_string()}")
    print(f"On 20 samples of noise, {share_sure_of_noise():.1%} of new rows get a posterior over 0.9.")


def share_sure_of_noise() -> float:
    """Fit 20 samples of 2,000 features without signal, many times."""
    rng, shares = np.random.default_rng(1), []
    for _ in range(NOISE_RUNS):
        fit = hdda.discriminant(rng.standard_normal((20, 2000)), np.arange(20) % 2)
        posterior = fit.predict(rng.standard_normal((100, 2000)), type="posterior").to_numpy()
        shares.append(np.mean(posterior.max(axis=1) > 0.9))
    return float(np.mean(shares))


def real(folder: Path) -> None:
    """Cross-validate on each ``.npz`` file: ``x``, ``y``, and perhaps ``raw`` values and ``groups``."""
    rows, shapes = {}, {}
    for path in sorted(folder.glob("*.npz")):
        data = np.load(path)
        design = {"folds": 5, "repeats": 2, "seed": 1, "groups": data.get("groups")}
        table = hdda.compare(data["x"], data["y"], ON_REAL_DATA, **design).table
        row = {f"`{rule}`": table["error"][rule] for rule in ON_REAL_DATA}
        row |= {f"Log loss, `{rule}`": table["log_loss"][rule] for rule in ("auto", "sda")}
        if "raw" in data:
            row["`auto`, raw"] = hdda.compare(data["raw"], data["y"], ["auto"], **design).table["error"][
                "auto"
            ]
        rows[path.stem], shapes[path.stem] = row, "{} × {:,}".format(*data["x"].shape)
    if not rows:
        raise SystemExit(f"{folder} holds no .npz file")
    results = pd.DataFrame(rows).T
    results.loc["mean"] = results.mean(skipna=False)
    print(f"| Data | n × p | {' | '.join(results.columns)} |\n|---|{'--:|' * (1 + results.shape[1])}")
    for name, values in results.iterrows():
        cells = ("" if np.isnan(value) else f"{value:.3f}" for value in values)
        print(f"| {name} | {shapes.get(str(name), '')} | {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["simulations", "real"], default="simulations")
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="for real: the .npz files")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", hdda.HddaWarning)
    if arguments.part == "real":
        real(arguments.folder)
    else:
        simulations()

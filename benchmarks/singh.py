"""How ``singh2002`` arises from ``prostate``, and what a rule then learns: ``python -m benchmarks.singh``."""

import numpy as np

import hdda
from hdda._typing import Matrix

WIDEST_PANEL = 120
SHUFFLES = 8


def panel_widths(bundled: Matrix, original: Matrix) -> list[int]:
    """Cut the original into panels of genes that, each read by rows, follow the bundled columns."""
    (n, p), stream = original.shape, bundled.ravel(order="F")
    widths: list[int] = []
    while (start := sum(widths)) < p:
        stops = range(start + 1, min(start + WIDEST_PANEL, p) + 1)
        fits = [np.corrcoef(stream[n * start : n * s], original[:, start:s].ravel())[0, 1] for s in stops]
        widths.append(int(np.argmax(fits)) + 1)
    return widths


def garble(original: Matrix, widths: list[int]) -> Matrix:
    """Read each panel by rows, refill the matrix by columns, and standardise its rows."""
    panels = np.split(original, np.cumsum(widths)[:-1], axis=1)
    out = np.concatenate([panel.ravel() for panel in panels]).reshape(original.shape, order="F")
    return (out - out.mean(axis=1, keepdims=True)) / out.std(axis=1, ddof=1, keepdims=True)


def error(x: Matrix, y: object, repeats: int) -> float:
    """That of the best published rule, by 10-fold cross-validation."""
    return float(hdda.compare(x, y, ["sda+cat+hc"], repeats=repeats, seed=1).table["error"].iloc[0])


def main() -> None:
    (original, _), (bundled, y) = hdda.datasets.prostate(), hdda.datasets.singh2002()
    widths = panel_widths(bundled, original)
    print(f"Widths of the {len(widths)} panels: {widths}")
    print(f"Greatest difference when rebuilt: {np.abs(garble(original, widths) - bundled).max():.1e}\n")
    orders = [np.random.default_rng(run).permutation(len(y)) for run in range(SHUFFLES)]
    errors = {
        "`singh2002`": error(bundled, y, 3),
        "`singh2002`, middle rows against outer rows": error(
            bundled, np.abs(np.arange(102) - 50.5) < 25.5, 3
        ),
        "`singh2002`, rows shuffled": np.mean([error(bundled[order], y, 1) for order in orders]),
        "`prostate`, rows shuffled, then garbled": np.mean(
            [error(garble(original[order], widths), y, 1) for order in orders]
        ),
    }
    for name, value in errors.items():
        print(f"| {name} | {value:.3f} |")


if __name__ == "__main__":
    main()

"""``rda_cv``: the cross-validated errors of an `rda` fit's rules."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hdda._core.threads import single_blas_thread
from hdda._typing import Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.conditions import quoted
from hdda.folds import Folds, dealt_folds, lost_classes
from hdda.frames.rows import RowPositions
from hdda.frames.tables import index_of
from hdda.inputs.arguments import check_count, check_flag, match_arg
from hdda.inputs.copies import folds_of_originals
from hdda.inputs.labels import Classes, read_prior
from hdda.inputs.vectors import read_folds
from hdda.printing.calls import format_call
from hdda.printing.printable import Printable
from hdda.r.rda.fit import Rda
from hdda.r.rda.grids import decode_array, format_grids

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class RdaCv(Printable):
    """The result of `rda_cv`. Its tables have a row for each alpha and a column for each delta.

    Attributes
    ----------
    alpha, delta : array
    prior : Series
    nfold, n : int
    folds : list of arrays
        The positions that each fold tests.
    cv_err, err : DataFrame
        The numbers of test and training errors, summed over the folds.
    ngene : DataFrame
        The mean number of features used, rounded.
    yhat_new : array
        The class that each sample got when it was tested, over alpha, delta and samples.
    reg, call : str
    """

    call: str
    reg: str
    alpha: Vector
    delta: Vector
    prior: pd.Series
    folds: Folds
    cv_err: pd.DataFrame
    err: pd.DataFrame
    ngene: pd.DataFrame
    _classes: Positions
    _labels: Classes

    @property
    def nfold(self) -> int:
        return len(self.folds)

    @property
    def n(self) -> int:
        return self._classes.shape[2]

    @cached_property
    def yhat_new(self) -> NDArray[Any]:
        return decode_array(self._classes, self._labels)

    def plot(self, type: str = "both", *, ax: Any = None) -> list["Axes"]:
        """Draw the errors and the numbers of features against delta, a curve for each alpha.

        With a single delta, they are drawn against alpha.

        Parameters
        ----------
        type : {"both", "error", "gene"}
        ax : Axes or pair of Axes, optional

        Returns
        -------
        list of Axes
        """
        from hdda.plots.axes import panels
        from hdda.plots.curves import plot_cv_curves

        kind = match_arg(type, ["both", "error", "gene"], "type")
        tables = {
            "error": ("Cross-validated errors", self.cv_err),
            "gene": ("Number of features", self.ngene),
        }
        shown = [table for name, table in tables.items() if kind in (name, "both")]
        axes = panels(ax, 1, len(shown), (5.5 * len(shown), 4.4))
        for (ylabel, frame), each in zip(shown, axes, strict=True):
            rows = (frame if len(self.delta) > 1 else frame.T).sort_index(axis=1)
            curves = {f"{rows.index.name} = {value:g}": row.to_numpy() for value, row in rows.iterrows()}
            plot_cv_curves(
                rows.columns.to_numpy(), curves, xlabel=str(rows.columns.name), ylabel=ylabel, ax=each
            )
        if len(axes) == 2 and (legend := axes[0].get_legend()):
            legend.remove()
        return axes

    def __str__(self) -> str:
        return format_grids(self.call, {"nonzero": self.ngene, "cv.err": self.cv_err})


def rda_cv(
    fit: Rda,
    x: Any,
    y: Any = None,
    prior: Any = None,
    alpha: Any = None,
    delta: Any = None,
    nfold: int | None = None,
    folds: Any = None,
    trace: bool = False,
) -> RdaCv:
    """Cross-validate the rules of an `rda` fit.

    Every fold uses the same priors. The least error over the grid is an optimistic estimate of
    that rule's risk; `compare` tunes inside the folds.

    Parameters
    ----------
    fit : Rda
    x, y : matrix and vector
        The training data, with samples in rows; after a formula, its table as ``x``.
    prior, alpha, delta : optional
        The fit's by default.
    nfold : int, optional
        By default 10, or the size of the smallest class if less. The folds ignore the classes.
    folds : list of arrays, optional
        The positions, from 0, that each fold tests. They override ``nfold``.
    trace : bool
        Whether to print each fold's number as it starts.

    Returns
    -------
    RdaCv

    Examples
    --------
    >>> from hdda import datasets, rda, set_seed
    >>> x, y = datasets.alon()
    >>> set_seed(1)
    >>> rda_cv(rda(x, y, alpha=[0.1, 0.5], delta=[0, 0.3, 0.6]), x, y, nfold=5).cv_err.shape
    (2, 3)
    """
    if not isinstance(fit, Rda):
        raise TypeError(f"fit must be the result of rda(), not {type(fit).__name__}")
    grid, labels = fit._grid.changed(alpha, delta), fit._classes
    weights = read_prior(prior, labels, fit._prior)
    training = fit._reread(x, y)
    n = training.n_samples
    if folds is None:
        usual = int(np.clip(training.counts.min(), 2, 10))
        count = usual if nfold is None else check_count(nfold, "nfold", 2, n)
        folds = folds_of_originals(
            lambda rows: dealt_folds(len(rows), min(count, len(rows))),
            training.x,
            index_of(x),
            training.labels,
        )
    folds = [RowPositions(fold, n) for fold in read_folds(folds, n)]
    _check_classes(folds, training, labels)

    classes = np.full((len(grid.alpha), len(grid.delta), n), -1)
    test_errors, errors, sizes = np.zeros((3, *classes.shape[:2]), dtype=np.intp)
    with single_blas_thread(n * training.n_features * min(n, training.n_features)):
        for number, fold in enumerate(folds, 1):
            if check_flag(trace, "trace"):
                print(f"Fold {number} :")
            rest = training.without(fold)
            rules = fit._refit(rest, grid, weights)
            classes[:, :, fold] = rules.classify(training.copy_rows(fold), weights)
            test_errors += np.count_nonzero(classes[:, :, fold] != training.labels[fold], axis=2)
            errors += np.count_nonzero(rules.fitted != rest.labels, axis=2)
            sizes += rules.path.sizes
    mean_sizes = np.rint(sizes / len(folds)).astype(np.intp)
    tables = grid.frame(test_errors), grid.frame(errors), grid.frame(mean_sizes)
    call = format_call("rda.cv", fit=fit, x=x, y=y, prior=prior, alpha=alpha, delta=delta, nfold=nfold)
    values = grid.alpha.copy(), grid.delta.copy()
    return RdaCv(call, fit.reg, *values, labels.by_class(weights), folds, *tables, classes, labels)


def _check_classes(folds: Folds, training: ClassStatistics, labels: Classes) -> None:
    for number, fold in enumerate(folds, 1):
        if lacking := [labels.levels[k] for k in lost_classes(fold, training.labels)]:
            raise ValueError(
                f"fold {number} tests every sample of class {quoted(lacking)}, leaving none to train on: "
                "use more folds, or pass folds that split the class"
            )

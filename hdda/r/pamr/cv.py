"""``pamr_cv``: cross-validation of nearest shrunken centroids."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import log_softmax

from hdda._typing import Matrix, Positions, Vector
from hdda.classification.class_statistics import hold_out
from hdda.classification.shrunken_centroids import Centroids
from hdda.conditions import quoted, warn
from hdda.folds import Folds, balanced_folds, lost_classes
from hdda.frames.rows import RowPositions
from hdda.inputs.arguments import check_count, check_flag
from hdda.inputs.copies import folds_of_originals
from hdda.inputs.labels import Labels
from hdda.inputs.vectors import read_partition
from hdda.printing.calls import format_call
from hdda.r.pamr.fit import PamrFit, check_fit
from hdda.r.pamr.path import PathPredictions, PathResult, ScoreBlocks, predict_path
from hdda.r.pamr.settings import PamrOptions, distances_from

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_DEFAULT_FOLDS = 10


@dataclass(frozen=True, repr=False, eq=False)
class PamrCv(PathResult):
    """Cross-validated predictions along a fit's path of thresholds.

    Attributes
    ----------
    threshold, size : (thresholds,) arrays
        The path, and the number of genes that the full fit keeps along it.
    error, errors, loglik : (thresholds,) arrays
        The rate and the number of errors, and the mean log posterior of the true class.
    y : Series
    yhat : DataFrame of shape (samples, thresholds)
    prob : (samples, classes, thresholds) array
    folds : list of arrays
        The positions, from 0, that each fold tests.
    call : str
    """

    threshold: Vector
    errors: Positions
    folds: Folds
    call: str
    _sizes: Positions
    _held_out: PathPredictions

    @property
    def size(self) -> Positions:
        """The number of genes that the full fit keeps at each threshold."""
        return self._sizes

    @property
    def error(self) -> Vector:
        """The share of the samples that is misclassified at each threshold."""
        return self.errors / len(self._scored.predicted)

    @cached_property
    def loglik(self) -> Vector:
        """The mean log posterior of the true class at each threshold."""
        codes, logs = self._scored.labels.codes, np.empty(self._scored.predicted.shape)
        for block, scores in self._scored.score_blocks():
            logs[block] = log_softmax(scores, axis=2)[np.arange(len(scores)), :, codes[block]]
        return logs.mean(axis=0)

    def plot(self, by_class: bool = False, ax: "Axes | None" = None) -> "Axes":
        """Draw the error along the path, with its standard error over the folds.

        Parameters
        ----------
        by_class : bool
            Add each class's error.
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from hdda.plots.curves import plot_cv_curves

        misses = self._scored.misses
        rates = np.array([misses[fold].mean(axis=0) for fold in self.folds])
        return plot_cv_curves(
            self.threshold,
            self._error_curves(check_flag(by_class, "by_class")),
            xlabel="Threshold",
            ylabel="Cross-validated error",
            se=rates.std(axis=0, ddof=1) / np.sqrt(len(rates)),
            sizes=self.size,
            ax=ax,
        )

    def __str__(self) -> str:
        return self._format(self.call)

    @property
    def _scored(self) -> PathPredictions:
        return self._held_out


def pamr_cv(
    fit: PamrFit, x: Any = None, y: Any = None, nfold: int | None = None, folds: Any = None
) -> PamrCv:
    """Cross-validate a fit along its path, as R's ``pamr.cv`` does, and on R's folds after `set_seed`.

    Each fold estimates the centroids, standard deviations and offset again. It keeps the fit's thresholds,
    scales, prior and options. The least error along the path is optimistic: `compare` gives an honest one.

    Parameters
    ----------
    fit : PamrFit
    x, y : optional
        The data that the fit was given, which are the default.
    nfold : int, optional
        By default 10, or the size of the smallest class if that is less. At most the size of the largest.
    folds : list of arrays, optional
        The positions, from 0, that each fold tests; together they hold each sample once.

    Returns
    -------
    PamrCv

    Examples
    --------
    >>> from hdda import datasets, pamr_train, set_seed
    >>> x, y = datasets.khan2001()
    >>> set_seed(1)
    >>> pamr_cv(pamr_train(x, y, n_threshold=4), x, y).errors.tolist()
    [6, 4, 6, 55]
    """
    values, labels = check_fit(fit)._data(x, y)
    if folds is None:
        default = min(MAX_DEFAULT_FOLDS, labels.counts.min())
        draw = partial(balanced_folds, n_folds=default if nfold is None else check_count(nfold, "nfold", 2))
        tested = folds_of_originals(draw, values, fit._scored.rows.index, labels.codes)
    else:
        tested = _read_folds(folds, len(values), nfold)
    _warn_of_lost_classes(tested, labels)
    score = partial(_held_out_scores, fit._options, fit.threshold.copy(), labels, tested)
    held_out = predict_path(score, values, fit._scored.rows, labels, len(fit.threshold))
    return PamrCv(
        threshold=fit.threshold.copy(),
        errors=held_out.misses.sum(axis=0),
        folds=[RowPositions(fold.copy(), len(values)) for fold in tested],
        call=format_call("pamr_cv", fit=fit, x=x, y=y, nfold=nfold),
        _sizes=fit.nonzero.copy(),
        _held_out=held_out,
    )


def _held_out_scores(
    settings: PamrOptions, thresholds: Vector, labels: Labels, folds: Folds, x: Matrix
) -> ScoreBlocks:
    for fold, (centroids, rows) in zip(folds, fold_fits(settings, x, labels, folds), strict=True):
        for block, scores in centroids.path_blocks(rows, thresholds, settings.prior):
            yield fold[block], scores


def fold_fits(
    settings: PamrOptions, x: Matrix, labels: Labels, folds: Folds
) -> Iterator[tuple[Centroids, Matrix]]:
    """Yield the centroids of the samples outside each fold, and the fold's own rows."""
    for fold in folds:
        outside = labels.codes.copy()
        outside[fold] = -1
        values = distances_from(settings.origin(x, outside), x)
        yield settings.centroids(*hold_out(values, labels.codes, fold)), values[fold]


def _read_folds(folds: Any, n: int, nfold: int | None) -> Folds:
    tested = read_partition(folds, n, "folds")
    if nfold not in (None, len(tested)):
        raise ValueError(f"nfold is {nfold}, but there are {len(tested)} folds")
    return tested


def _warn_of_lost_classes(folds: Folds, labels: Labels) -> None:
    lost = [
        labels.levels[k]
        for k in np.unique(np.concatenate([lost_classes(fold, labels.codes) for fold in folds]))
    ]
    if lost:
        warn(f"one fold holds every sample of {quoted(lost)}, whose centroid there is the overall one")

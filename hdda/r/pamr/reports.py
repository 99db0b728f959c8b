"""``pamr_confusion`` and ``pamr_listgenes``: tables for one threshold."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Positions, Vector
from hdda.inputs.arguments import check_flag, check_number
from hdda.inputs.labels import Labels
from hdda.metrics import confusion_counts
from hdda.printing.layout import format_matrix
from hdda.printing.numbers import as_character, format_number, round_decimals
from hdda.printing.printable import Printable
from hdda.printing.tables import PrintedFrame
from hdda.r.base.table import make_table
from hdda.r.pamr.cv import PamrCv, fold_fits
from hdda.r.pamr.fit import PamrFit, check_fit


@dataclass(frozen=True, repr=False, eq=False)
class Confusion(Printable):
    """A confusion table with its error rates.

    Attributes
    ----------
    table : DataFrame
        True classes in rows, predicted ones in columns.
    class_error : Series
    error : float
    """

    table: pd.DataFrame
    class_error: pd.Series
    error: float

    def __str__(self) -> str:
        cells = np.column_stack([self.table, self.class_error])
        table = format_matrix(cells, self.table.index, [*self.table.columns, "Class Error rate"])
        return f"{table}\nOverall error rate= {format_number(float(round_decimals(self.error, 3)))}"


def pamr_confusion(fit: PamrFit | PamrCv, threshold: float, extra: bool = True) -> Confusion | pd.DataFrame:
    """Tabulate true against predicted classes, as R's ``pamr.confusion`` does.

    Parameters
    ----------
    fit : PamrFit or PamrCv
        For the training errors, or the cross-validated ones.
    threshold : float
        The least threshold of the path that is at least this one is used.
    extra : bool
        Add the error rates.

    Returns
    -------
    Confusion, or DataFrame without ``extra``

    Examples
    --------
    >>> from hdda import datasets, pamr_train
    >>> pamr_confusion(pamr_train(*datasets.alon()), 2)
       1  2 Class Error rate
    1 20  2       0.09090909
    2  5 35       0.12500000
    Overall error rate= 0.113
    """
    if not isinstance(fit, PamrFit | PamrCv):
        raise TypeError(f"fit must come from pamr_train or pamr_cv, not be a {type(fit).__name__}")
    threshold = check_number(threshold, "threshold", 0, fit.threshold.max())
    column = np.where(fit.threshold >= threshold, fit.threshold, np.inf).argmin()
    labels, n_classes = fit._scored.labels, fit._scored.labels.n_classes
    counts = confusion_counts(labels.codes, fit._scored.predicted[:, column], n_classes).counts.T
    table = make_table(counts, [labels.levels] * 2, ["true", "predicted"])
    if not check_flag(extra, "extra"):
        return table
    wrong = labels.counts - counts.diagonal()
    return Confusion(table, labels.by_class(wrong / labels.counts), float(wrong.sum() / counts.sum()))


class GeneList(PrintedFrame):
    """The data frame that `pamr_listgenes` returns. It prints as R's table does, on lines of 500."""

    def _layout(self) -> str:
        cells = np.array([as_character(cell) for cell in self.to_numpy(object).flat], dtype=str)
        return format_matrix(cells.reshape(self.shape), None, self.columns, right=False, line_width=500)


def pamr_listgenes(
    fit: PamrFit,
    x: Any = None,
    y: Any = None,
    threshold: float | None = None,
    fitcv: PamrCv | None = None,
    genenames: Any = False,
) -> GeneList:
    """List the genes that survive a threshold, strongest first, as R's ``pamr.listgenes`` does.

    Parameters
    ----------
    fit : PamrFit
    x, y : optional
        The data that the fit was given, which are the default.
    threshold : float
        It may follow ``x`` directly, with ``fitcv`` next, as they follow R's data.
    fitcv : PamrCv, optional
        Adds each gene's mean rank over the folds, and the share of the folds that keep it.
    genenames : array-like, optional
        A name for each column of ``x``, to be listed beside its id.

    Returns
    -------
    DataFrame
        Each gene's ``id`` (its column name, or its position from 0 if there are no names) and its
        shrunken, standardised contrast in each class.

    Examples
    --------
    >>> from hdda import datasets, pamr_train
    >>> x, y = datasets.alon()
    >>> pamr_listgenes(pamr_train(x, y), x, y, threshold=3.5).head(2)
        id  1-score  2-score
    0  248   0.1708  -0.0940
    1  492   0.1498  -0.0824
    """
    if isinstance(y, Real):
        y, threshold, fitcv = None, float(y), threshold if isinstance(threshold, PamrCv) else fitcv
    if threshold is None:
        raise TypeError("pamr_listgenes() needs a threshold")
    genes, shrunk = check_fit(fit)._ranked_genes(threshold)
    given = None if x is None and y is None and fitcv is None else fit._data(x, y)
    columns = {"id": fit._gene_ids(genes)}
    if fit._genes.columns is None and isinstance(x, pd.DataFrame) and x.shape[1] == fit._blueprint.width:
        columns["id"] = x.columns[columns["id"]]
    if genenames is not False:
        if np.shape(genenames) != (fit._blueprint.width,):
            raise ValueError(f"genenames must hold a name for each of the {fit._blueprint.width} genes")
        columns["name"] = np.asarray(genenames)[fit.gene_subset[genes]]
    for level, scores in zip(fit._classes.levels, round_decimals(shrunk, 4), strict=True):
        columns[f"{level}-score"] = scores + 0.0
    if given is not None and fitcv is not None:
        columns["av-rank-in-CV"], columns["prop-selected-in-CV"] = _stability(
            fit, *given, fitcv, genes, threshold
        )
    return GeneList(columns)


def _stability(
    fit: PamrFit, x: Matrix, labels: Labels, fitcv: PamrCv, genes: Positions, threshold: float
) -> tuple[Vector, Vector]:
    """Each gene's mean rank over the folds, and the share of the folds in which it survives."""
    if not isinstance(fitcv, PamrCv) or len(fitcv.y) != len(x):
        raise TypeError("fitcv must come from pamr_cv of this fit")
    ranks, kept = [], []
    for centroids, _ in fold_fits(fit._options, x, labels, fitcv.folds):
        sizes = np.abs(centroids.shrunk(0)).max(axis=0)
        ascending = np.sort(sizes)
        below, up_to = (np.searchsorted(ascending, sizes[genes], side) for side in ("left", "right"))
        ranks.append(len(sizes) - (below + up_to - 1) / 2)
        kept.append(centroids.shrunk(threshold, genes).any(axis=0))
    return round_decimals(np.mean(ranks, axis=0), 2), np.mean(kept, axis=0)

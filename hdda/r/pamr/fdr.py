"""``pamr_fdr``: the false discovery rate of the surviving genes, by permutation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda.classification.class_statistics import ClassStatistics
from hdda.inputs.arguments import check_count
from hdda.inputs.memory import check_fits
from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.lists import format_list
from hdda.printing.printable import Printable
from hdda.r.pamr.fit import PamrFit, check_fit
from hdda.r.pamr.settings import distances_from
from hdda.rng import sample_positions
from hdda.selection.order_statistics import StreamedRanks


@dataclass(frozen=True, repr=False, eq=False)
class PamrFdr(Printable):
    """False discovery rates along a path.

    Attributes
    ----------
    results : DataFrame
        For each threshold, the numbers of surviving and of null genes, and the median and 90th percentile
        of the false discovery rate.
    pi0 : float
        The estimated share of null genes.
    """

    results: pd.DataFrame
    pi0: float

    def __str__(self) -> str:
        results = format_matrix(self.results, None, self.results.columns)
        return format_list({"results": results, "pi0": format_vector([self.pi0])})


def pamr_fdr(trained_obj: PamrFit, x: Any = None, y: Any = None, nperms: int = 100) -> PamrFdr:
    """Estimate the false discovery rate at each threshold, as R's ``pamr.fdr`` does.

    The classes are permuted by R's generator, and the genes that then survive are counted as false.

    Parameters
    ----------
    trained_obj : PamrFit
    x, y : optional
        The data that the fit was given, which are the default.
    nperms : int

    Returns
    -------
    PamrFdr

    Examples
    --------
    >>> from hdda import datasets, pamr_train, set_seed
    >>> x, y = datasets.alon()
    >>> set_seed(1)
    >>> pamr_fdr(pamr_train(x, y, threshold=[1, 2]), x, y).results["Median FDR"].round(2).tolist()
    [0.08, 0.0]
    """
    fit = check_fit(trained_obj)
    values, labels = fit._data(x, y)
    nperms = check_count(nperms, "nperms")
    check_fits(nperms, len(fit.threshold), "the permuted counts", "lower nperms")
    contrasts = np.sort(fit._rule.contrasts, axis=None)
    from_below, from_above = StreamedRanks(contrasts), StreamedRanks(-contrasts[::-1])
    null_sizes = np.empty((nperms, len(fit.threshold)))
    for row in range(nperms):
        codes = labels.codes[sample_positions(len(values))]
        training = ClassStatistics(
            distances_from(fit._options.origin(values, codes), values), codes, labels.n_classes
        )
        centroids = fit._options.centroids(training, offset=fit.offset)
        null_sizes[row] = centroids.path_sizes(fit.threshold)
        null = np.sort(centroids.contrasts, axis=None)
        from_below.add(null)
        from_above.add(-null[::-1])
    central = from_below.exceed_quantile(0.25) & from_above.exceed_quantile(0.25)[::-1]
    pi0 = min(1.0, 2 * float(central.mean()))
    with np.errstate(divide="ignore", invalid="ignore"):
        median, upper = np.minimum(pi0 * np.quantile(null_sizes, [0.5, 0.9], axis=0) / fit.nonzero, 1)
    results = pd.DataFrame(
        {
            "Threshold": fit.threshold,
            "Number of significant genes": fit.nonzero,
            "Median number of null genes": median * fit.nonzero,
            "Median FDR": median,
            "90th percentile of FDR": upper,
        }
    )
    return PamrFdr(results.dropna(ignore_index=True), pi0)

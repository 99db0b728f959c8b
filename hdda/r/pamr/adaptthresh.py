"""``pamr_adaptthresh``: a threshold scale for each class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Positions, Vector
from hdda.inputs.arguments import check_count, check_flag, check_number
from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.lists import format_list
from hdda.printing.printable import Printable
from hdda.r.pamr.fit import PamrFit, check_fit
from hdda.r.pamr.settings import distances_from


@dataclass(frozen=True, repr=False, eq=False)
class ScaleSearch(Printable):
    """Every candidate of `pamr_adaptthresh`, the fit's own first.

    Attributes
    ----------
    errors : DataFrame of shape (candidates, classes)
        Each class's training errors, averaged over the path.
    scales : DataFrame of shape (candidates, classes)
    rocs : (candidates,) array
        The area under the errors against the fourth root of the number of genes.
    opt_scale : Series
        The scales of least area.
    """

    errors: pd.DataFrame
    scales: pd.DataFrame
    rocs: Vector
    opt_scale: pd.Series

    def __str__(self) -> str:
        return format_list(
            {
                "errors": format_matrix(self.errors),
                "scales": format_matrix(self.scales),
                "rocs": format_vector(self.rocs),
                "opt.scale": format_vector(self.opt_scale),
            }
        )


def pamr_adaptthresh(
    object: PamrFit, ntries: int = 10, reduction_factor: float = 0.9, full_out: bool = False
) -> pd.Series | ScaleSearch:
    """Search for the ``threshold_scale`` that needs fewest genes, as R's ``pamr.adaptthresh`` does.

    Each try lowers the scale of the class with most training errors. Every candidate is judged on the
    fit's thresholds from the first that makes an error.

    Parameters
    ----------
    object : PamrFit
        Training data of over 8 MB are not copied by the fit, and must not have been edited since.
    ntries : int
    reduction_factor : float
        What a scale is multiplied by in each try.
    full_out : bool
        Return every candidate.

    Returns
    -------
    Series or ScaleSearch

    Examples
    --------
    >>> from hdda import datasets, pamr_train
    >>> x, y = datasets.khan2001()
    >>> pamr_adaptthresh(pamr_train(x[:, :60], y)).round(2).tolist()
    [1.11, 1.11, 1.11, 1.11, 1.0]
    """
    fit = check_fit(object)
    ntries = check_count(ntries, "ntries", 0)
    factor = check_number(reduction_factor, "reduction_factor", 0, 1, strict=True)
    x, labels = fit._data()
    x = distances_from(fit._origin, x)
    thresholds = fit.threshold[np.argmax(fit.errors > 0) :]
    scale = fit._options.threshold_scale.copy()
    scales, errors, areas = [], [], []
    for attempt in range(ntries + 1):
        scales.append(scale / scale.min() if attempt else scale.copy())
        by_class, area = _judge(fit, x, scales[-1], thresholds)
        errors.append(by_class)
        areas.append(area)
        scale[np.flatnonzero(by_class == by_class.max())[-1]] *= factor
    best = labels.by_class(scales[np.argmin(areas)])
    if not check_flag(full_out, "full_out"):
        return best
    table = labels.columns_by_class
    return ScaleSearch(table(np.array(errors)), table(np.array(scales)), np.array(areas), best)


def _judge(fit: PamrFit, x: Matrix, scale: Vector, thresholds: Vector) -> tuple[Vector, float]:
    """Each class's mean number of errors along the path under ``scale``, and the area under all errors."""
    codes = fit._scored.labels.codes
    centroids = fit._rule.rescaled(scale * fit._options.se_scale)
    misses = centroids.path_classes(x, thresholds, fit._options.prior) != codes[:, None]
    area = _area(centroids.path_sizes(thresholds), misses.sum(axis=0))
    return np.bincount(codes, misses.sum(axis=1)) / len(thresholds), area


def _area(sizes: Positions, errors: Positions) -> float:
    roots = sizes**0.25
    if not np.ptp(roots):
        return float(roots[0] * errors.mean())
    strips = (roots[1:] + roots[:-1]) * (errors[1:] + errors[:-1]) / 4 * np.abs(np.diff(roots))
    return float(strips.sum() / np.ptp(roots))

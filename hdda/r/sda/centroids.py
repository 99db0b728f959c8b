"""``centroids``: class means with shrunken frequencies and variances."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.covariance.shrinkage import Shrunk, shrink_frequencies, shrink_variances
from hdda.inputs.arguments import check_flag
from hdda.inputs.model_data import ModelData, model_data
from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.lists import format_list, with_attributes
from hdda.printing.printable import Printable
from hdda.r.intensities import Intensity

_POOLED = "(pooled)"


@dataclass(frozen=True, repr=False, eq=False)
class Centroids(Printable):
    """What `centroids` returns.

    Attributes
    ----------
    samples : Series
        The rows in each class.
    freqs : Series
        The shrunken frequencies, with the intensity in ``attrs``.
    means : DataFrame
        A column for each class, and their mean weighted by ``freqs``.
    variances : DataFrame
        The shrunken variances, with the intensities in ``attrs``.
    centered_data : DataFrame or None
        The rows less their class means.
    """

    samples: pd.Series
    freqs: pd.Series
    means: pd.DataFrame
    variances: pd.DataFrame
    centered_data: pd.DataFrame | None

    def __str__(self) -> str:
        fields = {
            "samples": format_vector(self.samples, self.samples.index),
            "freqs": with_attributes(format_vector(self.freqs, self.freqs.index), self.freqs.attrs),
            "means": _matrix_text(self.means),
            "variances": with_attributes(_matrix_text(self.variances), self.variances.attrs),
            "centered.data": "NULL" if self.centered_data is None else _matrix_text(self.centered_data),
        }
        return format_list(fields)


def centroids(
    x: Any,
    L: Any = None,
    lambda_var: Any = None,
    lambda_freqs: float | None = None,
    var_groups: bool = False,
    centered_data: bool = False,
    verbose: bool = False,
    *,
    data: Any = None,
) -> Centroids:
    """Compute class means and shrunken frequencies and variances, as R's ``centroids`` does.

    Parameters
    ----------
    x : array or data frame of shape (n, p), or str
        The features, or a formula.
    L : array-like of shape (n,)
        The classes, or the table of a formula.
    lambda_var : float or sequence of float, optional
        The intensity for the variances, or one for each of their columns; estimated by default.
    lambda_freqs : float, optional
        The intensity for the frequencies; estimated by default.
    var_groups : bool
        Give each class's own variances too.
    centered_data : bool
        Give the rows less their class means.
    verbose : bool
        Print the intensities.
    data : data frame, optional
        The table of a formula.

    Returns
    -------
    Centroids

    Examples
    --------
    >>> centroids([[1], [3], [6], [10]], ["a", "a", "b", "b"]).means
         a    b  (pooled)
    0  2.0  8.0       5.0
    """
    var_groups, centered_data = (
        check_flag(var_groups, "var_groups"),
        check_flag(centered_data, "centered_data"),
    )
    frequencies = Intensity.read("lambda.freqs", lambda_freqs, verbose)
    read = model_data(x, L, data=data, names=("x", "L"))
    training, labels, columns = read.class_statistics(), read.labels, read.blueprint.columns

    prior = shrink_frequencies(training.counts, frequencies.given)
    freqs = labels.by_class(prior.values)
    freqs.attrs = frequencies.report(prior.intensity)
    pooled_mean, _ = training.centred_means(prior.values)
    means = pd.DataFrame(np.vstack([training.means, pooled_mean]).T, columns, [*labels.classes, _POOLED])
    variances = _variances(read, training, lambda_var, var_groups, verbose)
    centered = None
    if centered_data:
        centered = pd.DataFrame(read.x - training.means[labels.codes], read.index, columns, copy=False)
    return Centroids(labels.by_class(training.counts), freqs, means, variances, centered)


def _variances(
    read: ModelData, training: ClassStatistics, given: Any, by_class: bool, verbose: Any
) -> pd.DataFrame:
    names = [*read.labels.classes, _POOLED] if by_class else [_POOLED]
    listed = [given] * len(names) if np.ndim(given) == 0 else list(given)
    if len(listed) not in (1, len(names)):
        raise ValueError(f"lambda_var must be one number, or one for each of {len(names)} columns")
    estimates: list[Shrunk] = []
    for k, name in enumerate(names):
        own = k < len(names) - 1
        part = ClassStatistics(read.x, np.where(training.labels == k, 0, -1), 1) if own else training
        intensity = Intensity.read("lambda.var", listed[k % len(listed)], verbose)
        intensity.check_size(part.n_samples, f"class '{name}'" if own else "x")
        if part.n_samples < 2:
            raise ValueError(f"class '{name}' has one row, and so no variance of its own")
        estimates.append(shrink_variances(part.residuals(), part.variances, intensity.given))
        attributes = intensity.report(estimates[-1].intensity)
    out = pd.DataFrame(np.array([each.values for each in estimates]).T, read.blueprint.columns, names)
    out.attrs = attributes | ({"lambda.var": [each.intensity for each in estimates]} if by_class else {})
    return out


def _matrix_text(frame: pd.DataFrame) -> str:
    rows, columns = (None if isinstance(axis, pd.RangeIndex) else axis for axis in frame.axes)
    return format_matrix(frame.to_numpy(), rows, columns)

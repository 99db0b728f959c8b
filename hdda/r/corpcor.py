"""corpcor: shrinkage estimates of variances, correlations, covariances and their inverse."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.covariance.shrinkage import (
    correlation_intensity,
    shrink_variances,
    shrunken_covariance,
)
from hdda.classification.residuals import Residuals
from hdda.inputs.features import Features, check_paired, describe_columns, read_features
from hdda.inputs.memory import check_fits
from hdda.r.intensities import Intensity, warn_if_singular, warn_of_zero_scales


def var_shrink(x: Any, lambda_var: float | None = None, w: Any = None, verbose: bool = False) -> pd.Series:
    """Shrink the variances of the columns towards their median, as R's ``var.shrink`` does.

    Parameters
    ----------
    x : array or data frame of shape (n, p)
    lambda_var : float, optional
        The intensity, from 0 to 1; estimated by default.
    w : array of shape (n,), optional
        The rows' weights.
    verbose : bool
        Print the intensity.

    Returns
    -------
    Series
        With ``"lambda.var"`` in its ``attrs``.

    Examples
    --------
    >>> var_shrink([[1, 0, 0], [2, 2, 4], [3, 4, 8]], lambda_var=0.5).tolist()
    [2.5, 4.0, 10.0]
    """
    data = _read_data(x, w, square_result=False)
    values, attributes = data.shrunken_variances(lambda_var, verbose)
    out = pd.Series(values, index=data.columns)
    out.attrs = attributes
    return out


def cor_shrink(x: Any, lambda_: float | None = None, w: Any = None, verbose: bool = False) -> pd.DataFrame:
    """Shrink the correlation matrix towards the identity, as R's ``cor.shrink`` does.

    Parameters
    ----------
    x : array or data frame of shape (n, p)
    lambda_ : float, optional
        The intensity, from 0 to 1; estimated by default.
    w : array of shape (n,), optional
        The rows' weights.
    verbose : bool
        Print the intensity.

    Returns
    -------
    DataFrame of shape (p, p)
        With ``"lambda"`` in its ``attrs``. One too large for the free memory is refused.

    Examples
    --------
    >>> cor_shrink([[1, 2], [2, 4], [3, 6]], lambda_=0.25).round(4)
          0     1
    0  1.00  0.75
    1  0.75  1.00
    """
    data = _read_data(x, w)
    intensity, attributes = data.correlation_intensity(lambda_, verbose)
    return data.frame(data.covariances(np.ones_like(data.variances), intensity), attributes)


def cov_shrink(
    x: Any,
    lambda_: float | None = None,
    lambda_var: float | None = None,
    w: Any = None,
    verbose: bool = False,
) -> pd.DataFrame:
    """Join `var_shrink` and `cor_shrink` into a covariance matrix, as R's ``cov.shrink`` does.

    Parameters
    ----------
    x : array or data frame of shape (n, p)
    lambda_, lambda_var : float, optional
        The intensities for the correlations and the variances; estimated by default.
    w : array of shape (n,), optional
        The rows' weights.
    verbose : bool
        Print the intensities.

    Returns
    -------
    DataFrame of shape (p, p)
        With both intensities in its ``attrs``. One too large for the free memory is refused.

    Examples
    --------
    >>> cov_shrink([[1, 2], [2, 4], [3, 6]], lambda_=0.25, lambda_var=0).round(4)
         0    1
    0  1.0  1.5
    1  1.5  4.0
    """
    data = _read_data(x, w)
    variances, variance_attrs = data.shrunken_variances(lambda_var, verbose)
    intensity, correlation_attrs = data.correlation_intensity(lambda_, verbose)
    return data.frame(data.covariances(variances, intensity), correlation_attrs | variance_attrs)


def invcov_shrink(
    x: Any,
    lambda_: float | None = None,
    lambda_var: float | None = None,
    w: Any = None,
    verbose: bool = False,
) -> pd.DataFrame:
    """Invert `cov_shrink` in O(np^2) time, as R's ``invcov.shrink`` does.

    Parameters
    ----------
    x : array or data frame of shape (n, p)
    lambda_, lambda_var : float, optional
        The intensities for the correlations and the variances; estimated by default.
    w : array of shape (n,), optional
        The rows' weights.
    verbose : bool
        Print the intensities.

    Returns
    -------
    DataFrame of shape (p, p)
        With both intensities in its ``attrs``. One too large for the free memory is refused.

    Examples
    --------
    >>> invcov_shrink([[1, 2], [2, 4], [3, 6]], lambda_=0.5, lambda_var=0).round(4)
            0       1
    0  1.3333 -0.3333
    1 -0.3333  0.3333
    """
    data = _read_data(x, w)
    variances, variance_attrs = data.shrunken_variances(lambda_var, verbose)
    if not variances.all():
        constant = describe_columns(np.flatnonzero(variances == 0), data.columns)
        raise ValueError(f"the covariance has no inverse, for the shrunken variance is zero in {constant}")
    intensity, correlation_attrs = data.correlation_intensity(lambda_, verbose)
    covariance = shrunken_covariance(data.residuals, variances, intensity)
    warn_if_singular(covariance)
    return data.frame(covariance.inverse(), correlation_attrs | variance_attrs)


@dataclass(frozen=True)
class _StandardisedData:
    """The standardised columns of the data, with their variances and labels."""

    residuals: Residuals
    variances: Vector
    columns: pd.Index | None

    def shrunken_variances(self, given: Any, verbose: Any) -> tuple[Vector, dict[str, Any]]:
        intensity = Intensity.read("lambda.var", given, verbose)
        intensity.check_size(self.residuals.shape[0], "x")
        shrunk = shrink_variances(self.residuals, self.variances, intensity.given)
        return shrunk.values, intensity.report(shrunk.intensity)

    def correlation_intensity(self, given: Any, verbose: Any) -> tuple[float, dict[str, Any]]:
        intensity = Intensity.read("lambda", given, verbose)
        intensity.check_size(self.residuals.shape[0], "x")
        warn_of_zero_scales(len(self.residuals.flat))
        value = correlation_intensity(self.residuals) if intensity.given is None else intensity.given
        return value, intensity.report(value)

    def covariances(self, variances: Vector, intensity: float) -> Matrix:
        out = self.residuals.cross_product(np.sqrt((1 - intensity) * variances))
        np.fill_diagonal(out, variances)
        return out

    def frame(self, values: Matrix, attributes: dict[str, Any]) -> pd.DataFrame:
        out = pd.DataFrame(values, index=self.columns, columns=self.columns, copy=False)
        out.attrs = attributes
        return out


def _read_data(x: Any, w: Any, square_result: bool = True) -> _StandardisedData:
    features = read_features(x)
    n, p = features.values.shape
    if n < 2:
        raise ValueError("x needs at least two rows")
    if square_result:
        check_fits(
            p, p, "the result", "select fewer columns, or use sda or discriminant, which never form it"
        )
    if w is not None:
        return _weighted_data(features, w)
    statistics = ClassStatistics(features.values, np.zeros(n, np.intp), 1)
    return _StandardisedData(statistics.residuals(), statistics.variances, features.columns)


def _weighted_data(features: Features, w: Any) -> _StandardisedData:
    """Multiply the centred rows by sqrt(weight), so that their cross-product is the weighted covariance."""
    check_paired(features.values.shape, features.index, w, ("x", "w"))
    weights = read_features(w, "w").values.ravel()
    if weights.min() < 0 or np.count_nonzero(weights) < 2 or len(weights) != len(features.values):
        raise ValueError("w must be one weight for each row: none negative, and at least two positive")
    rows = features.values[weights > 0]
    weights = weights[weights > 0] / weights.sum()
    rows -= rows[0].copy()  # Shifting first makes a constant column exactly zero, with no rounding.
    rows -= weights @ rows
    rows *= np.sqrt(weights)[:, None]
    squares = np.einsum("ij,ij->j", rows, rows)
    norms = np.sqrt(np.where(squares > 0, squares, 1))
    n, p = rows.shape
    residuals = Residuals(
        x=rows,
        rows=np.arange(n),
        labels=np.zeros(n, np.intp),
        means=np.zeros((1, p)),
        scale=norms,
        multipliers=np.where(squares > 0, 1 / norms, 0),
        weights=weights,
    )
    return _StandardisedData(residuals, squares / (1 - weights @ weights), features.columns)

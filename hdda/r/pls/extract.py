"""The errors and the components of a `plsr` or `pcr` fit."""

from typing import Any

import pandas as pd

from hdda.inputs.arguments import match_arg
from hdda.printing.tables import NamedVector
from hdda.r.pls.fit import ComponentRegression
from hdda.r.pls.results import ComponentErrors
from hdda.r.stats.prcomp import PrincipalComponentsFit


def MSEP(
    object: Any,
    estimate: Any = None,
    newdata: Any = None,
    ncomp: Any = None,
    intercept: bool = True,
    *,
    newy: Any = None,
) -> ComponentErrors:
    """The mean squared error of prediction of each model, as pls' ``MSEP``.

    Parameters
    ----------
    object : a `plsr` or `pcr` fit
    estimate : str or list of str, optional
        Of ``"train"``, ``"CV"``, ``"adjCV"``, ``"test"`` and ``"all"``. By default ``"test"`` with
        ``newdata``, otherwise the cross-validated ones, and failing those ``"train"``.
    newdata : table, optional
        Test rows, with their response. Incomplete ones are dropped.
    ncomp : int or list of int, optional
        The models' numbers of components; by default every model.
    intercept : bool
        Start with the model that has no component.
    newy : array-like, optional
        The test rows' response, for a fit without a formula.

    Returns
    -------
    ComponentErrors
        It prints and plots; ``val`` is an array by estimate, response and model.

    Examples
    --------
    >>> from hdda import plsr
    >>> fit = plsr("y ~ a + b", {"y": [1, 3, 2, 6], "a": [1, 2, 3, 4], "b": [2, 5, 1, 6]})
    >>> MSEP(fit, ncomp=2).comps.tolist()
    [0, 2]
    """
    return _regression(object, "MSEP")._errors("MSEP", estimate, newdata, ncomp, intercept, newy)


def RMSEP(
    object: Any,
    estimate: Any = None,
    newdata: Any = None,
    ncomp: Any = None,
    intercept: bool = True,
    *,
    newy: Any = None,
) -> ComponentErrors:
    """The root of `MSEP`, as pls' ``RMSEP``.

    Parameters
    ----------
    object, estimate, newdata, ncomp, intercept, newy : as in `MSEP`

    Returns
    -------
    ComponentErrors
        It prints and plots; ``val`` is an array by estimate, response and model.

    Examples
    --------
    >>> from hdda import plsr
    >>> fit = plsr("y ~ a + b", {"y": [1, 3, 2, 6], "a": [1, 2, 3, 4], "b": [2, 5, 1, 6]})
    >>> RMSEP(fit).val.shape
    (1, 1, 3)
    """
    return _regression(object, "RMSEP")._errors("RMSEP", estimate, newdata, ncomp, intercept, newy)


def R2(
    object: Any,
    estimate: Any = None,
    newdata: Any = None,
    ncomp: Any = None,
    intercept: bool = True,
    *,
    newy: Any = None,
) -> ComponentErrors:
    """One minus `MSEP` over the variance of the same rows' response."""
    if pd.api.types.is_list_like(object):
        raise TypeError("R2() needs a fit from plsr or pcr, or both pred and obs")
    return _regression(object, "R2")._errors("R2", estimate, newdata, ncomp, intercept, newy)


def validationplot(
    object: Any,
    val_type: str = "RMSEP",
    estimate: Any = None,
    newdata: Any = None,
    ncomp: Any = None,
    intercept: bool = True,
    *,
    newy: Any = None,
    **options: Any,
) -> Any:
    """Draw each model's error against its number of components.

    Parameters
    ----------
    object, estimate, newdata, ncomp, intercept, newy : as in `MSEP`
    val_type : {"RMSEP", "MSEP", "R2"}
    **options
        ``main``, ``legendpos`` and ``ax``.

    Returns
    -------
    Axes, or an array of them for several responses

    Examples
    --------
    >>> from hdda import plsr
    >>> fit = plsr("y ~ a + b", {"y": [1, 3, 2, 6], "a": [1, 2, 3, 4], "b": [2, 5, 1, 6]})
    >>> validationplot(fit, val_type="MSEP").get_ylabel()
    'MSEP'
    """
    kind = match_arg(val_type, ("RMSEP", "MSEP", "R2"), "val_type")
    errors = _regression(object, "validationplot")._errors(kind, estimate, newdata, ncomp, intercept, newy)
    return errors.plot(**options)


def explvar(object: Any) -> pd.Series:
    """The percentage of the features' variance that each component explains.

    Parameters
    ----------
    object : a `plsr`, `pcr` or `prcomp` fit

    Returns
    -------
    Series

    Examples
    --------
    >>> from hdda import plsr
    >>> fit = plsr("y ~ a + b", {"y": [1, 3, 2, 6], "a": [1, 2, 3, 4], "b": [2, 5, 1, 6]})
    >>> round(float(explvar(fit).sum()))
    100
    """
    if isinstance(object, PrincipalComponentsFit):
        shares = 100 * (object.sdev**2 / (object.sdev**2).sum())
        return NamedVector(shares[: object.rotation.shape[1]], object.rotation.columns)
    fit = _regression(object, "explvar")
    return 100 * (fit.Xvar / fit.Xtotvar)


def scores(object: Any) -> pd.DataFrame:
    """The training rows' value on each component.

    Parameters
    ----------
    object : a `plsr`, `pcr` or `prcomp` fit

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> from hdda import plsr
    >>> fit = plsr("y ~ a + b", {"y": [1, 3, 2, 6], "a": [1, 2, 3, 4], "b": [2, 5, 1, 6]})
    >>> scores(fit).shape
    (4, 2)
    """
    return (
        object.predict()
        if isinstance(object, PrincipalComponentsFit)
        else _regression(object, "scores").scores
    )


def loadings(object: Any) -> pd.DataFrame:
    """Each feature's loading on each component.

    Parameters
    ----------
    object : a `plsr`, `pcr` or `prcomp` fit

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> from hdda import plsr
    >>> fit = plsr("y ~ a + b", {"y": [1, 3, 2, 6], "a": [1, 2, 3, 4], "b": [2, 5, 1, 6]})
    >>> loadings(fit).index.tolist()
    ['a', 'b']
    """
    return (
        object.rotation
        if isinstance(object, PrincipalComponentsFit)
        else _regression(object, "loadings").loadings
    )


def _regression(fit: Any, function: str) -> ComponentRegression:
    if not isinstance(fit, ComponentRegression):
        raise TypeError(f"{function}() needs a fit from plsr or pcr, not a {type(fit).__name__}")
    return fit

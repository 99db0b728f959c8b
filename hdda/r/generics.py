"""R's generic functions. Each calls the function registered for its argument's class, or else its method.

A generic whose arguments depend on the fit is one line of `generic` here. One with arguments of its own, such
as ``step``, is an ordinary function under `generic_for`. A class gains a generic by defining the method, or
from outside, by a function under ``@summary.register(cls)``.
"""

import functools
import inspect
from collections.abc import Callable
from types import MethodType
from typing import Any, TypeVar

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_DOCSTRING = """{purpose}

    Parameters
    ----------
    {first} : object
        A result of hdda.
    *args, **options
        R's arguments for that kind of result, which ``help({first}.{name})`` lists.

    Returns
    -------
    {returns}
    """


def _dispatcher(name: str, first: str, otherwise: Callable[..., Any] | None = None) -> Any:
    @functools.singledispatch
    def dispatch(fit: Any, /, *args: Any, **options: Any) -> Any:
        # getattr would take a table's column of this name for a method.
        if otherwise is not None and inspect.getattr_static(fit, name, None) is None:
            return otherwise(fit, *args, **options)
        member = getattr(fit, name, None)
        if member is None:
            raise TypeError(f"{name}() has no method for an object of type {type(fit).__name__}")
        if callable(member):
            return member(*args, **options)
        if args or options:
            raise TypeError(f"{name}() of this fit takes no further arguments, but got {[*args, *options]}")
        return member

    def function(*args: Any, **options: Any) -> Any:
        if not args and first not in options:
            raise TypeError(f"{name}() needs its first argument, {first}")
        return dispatch(*(args or [options.pop(first)]), **options)

    vars(function).update(register=dispatch.register, registry=dispatch.registry)
    return function


def generic(name: str, purpose: str, returns: str, first: str = "object") -> Any:
    """Make one of this module's generics. ``first`` is R's name for its first argument."""
    function, parameter = _dispatcher(name, first), inspect.Parameter
    function.__name__ = function.__qualname__ = name
    function.__doc__ = _DOCSTRING.format(name=name, purpose=purpose, returns=returns, first=first)
    function.__signature__ = inspect.Signature(
        [
            parameter(first, parameter.POSITIONAL_OR_KEYWORD),
            parameter("args", parameter.VAR_POSITIONAL),
            parameter("options", parameter.VAR_KEYWORD),
        ]
    )
    return function


def generic_for(kind: type) -> Callable[[Function], Function]:
    """Make a generic that shows a function's signature and docstring, and calls it for ``kind``."""

    def decorate(method: Function) -> Any:
        function = _dispatcher(method.__name__, next(iter(inspect.signature(method).parameters)))
        function.register(kind, method)
        return functools.update_wrapper(function, method)

    return decorate


def _summarise_data(object: Any, *args: Any, **options: Any) -> Any:
    """Summarise a fit; or a vector, factor, matrix or table.

    Parameters
    ----------
    object : fit, array-like or DataFrame
        Numbers and dates give their quartiles and mean, factors and logicals their counts.
    *args, **options
        For a fit, R's arguments, which ``help(object.summary)`` lists. For data: ``maxsum``, the most
        levels to show of a factor (100, or 7 in a table); ``digits``; and ``quantile_type``, from 1 to 9.

    Returns
    -------
    object that prints as in R
        A fit's holds R's fields. A vector's is a Series, and a table's is a DataFrame of text.

    Examples
    --------
    >>> summary([1, 2, 4, None])  # doctest: +NORMALIZE_WHITESPACE
       Min. 1st Qu.  Median    Mean 3rd Qu.    Max.    NA's
      1.000   1.500   2.000   2.333   3.000   4.000       1
    """
    from hdda.r.base.summary import summarise_data

    return summarise_data(object, *args, **options)


summary: Any = functools.update_wrapper(_dispatcher("summary", "object", _summarise_data), _summarise_data)
summary.__name__ = summary.__qualname__ = "summary"

_draw = _dispatcher("plot", "x")
_AXES_SETTINGS = {"main": "title", "xlab": "xlabel", "ylab": "ylabel", "xlim": "xlim", "ylim": "ylim"}


def _plot(x: Any, *args: Any, **options: Any) -> Any:
    """Draw a result with matplotlib, without showing it.

    Parameters
    ----------
    x : object
        A result of hdda.
    *args, **options
        R's arguments for that kind of result, which ``help(x.plot)`` lists. Every plot also takes ``main``,
        ``xlab``, ``ylab``, ``xlim`` and ``ylim``.

    Returns
    -------
    Axes or array of Axes
        Change colours, symbols and fonts on these.
    """
    registered = _draw.registry.get(type(x))
    method = getattr(x, "plot", None) if registered is None else MethodType(registered, x)
    if not inspect.ismethod(method):
        return _draw(x, *args, **options)
    parameters = inspect.signature(method).parameters
    passes_on = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    settings = {
        setting: options.pop(name)
        for name, setting in _AXES_SETTINGS.items()
        if name in options and name not in parameters
    }
    if not passes_on and (unknown := [name for name in options if name not in parameters]):
        raise TypeError(
            f"this plot has no argument {', '.join(unknown)}: it takes "
            f"{', '.join({**parameters, **_AXES_SETTINGS})}. Set any style on the axes it returns"
        )
    drawn = _draw(x, *args, **options)
    panels = np.ravel(drawn)
    if len(panels) > 1 and "title" in settings:
        panels[0].figure.suptitle(settings.pop("title"))
    for ax in panels if settings else ():
        ax.set(**settings)
    return drawn


plot: Any = _plot
plot.__name__ = plot.__qualname__ = "plot"
plot.register = _draw.register

_BY_ROW = "Series, indexed as the data"
_CRITERION = "float, or a DataFrame if several fits are given"
_INTERVALS = "DataFrame, with a row for each coefficient in ``parm``"

predict = generic("predict", "Predict new rows, or the training rows.", "one result for each row")
update = generic("update", 'Refit with a changed formula (``". ~ . + z"``) or arguments.', "a new fit")
coef = generic("coef", "The coefficients, NaN where aliased; or a summary's table.", "Series or DataFrame")
vcov = generic("vcov", "The covariance matrix of the coefficients.", "DataFrame")
confint = generic("confint", "Intervals: from t for ``lm``, by profile likelihood for ``glm``.", _INTERVALS)
confint_default = generic("confint_default", "Wald intervals, from the normal distribution.", _INTERVALS)
fitted = generic("fitted", "The fitted values, on the scale of the response.", _BY_ROW)
residuals = generic("residuals", "The residuals, of R's default ``type`` unless another is given.", _BY_ROW)
hatvalues = generic("hatvalues", "The leverage of each row.", _BY_ROW, "model")
cooks_distance = generic("cooks_distance", "Cook's distance of each row.", _BY_ROW, "model")
rstandard = generic("rstandard", "Standardised residuals.", _BY_ROW, "model")
rstudent = generic("rstudent", "Studentised residuals, each scaled without its own row.", _BY_ROW, "model")
deviance = generic("deviance", "The deviance; for ``lm``, the residual sum of squares.", "float")
df_residual = generic("df_residual", "The residual degrees of freedom.", "int")
nobs = generic("nobs", "The number of rows used in the fit.", "int")
logLik = generic("logLik", "The log-likelihood at the fit.", "float that prints as in R, and carries ``df``")
AIC = generic("AIC", "Akaike's information criterion, with penalty ``k``.", _CRITERION)
BIC = generic("BIC", "Schwarz's Bayesian information criterion.", _CRITERION)
extractAIC = generic("extractAIC", "The degrees of freedom and the AIC that `step` compares.", "array", "fit")

# R's other names for three of these.
coefficients, resid, fitted_values = coef, residuals, fitted

"""``R2``, a name that pls and caret both use."""

from typing import Any

from hdda.r.caret import measures
from hdda.r.pls import extract
from hdda.r.pls.fit import ComponentRegression


def R2(*args: Any, **options: Any) -> Any:
    """pls' ``R2`` of a fit from `plsr` or `pcr`, or caret's of predicted and observed numbers.

    Parameters
    ----------
    *args, **options
        For a fit: ``object, estimate, newdata, ncomp, intercept, newy``, as in `MSEP` but with no
        ``"adjCV"``. For numbers: ``pred, obs, formula="corr", na_rm=False``. That formula is the squared
        correlation, and ``"traditional"`` is one minus the squared error over the variance.

    Returns
    -------
    ComponentErrors or float
        A fit's prints and plots; its ``val`` is an array by estimate, response and model.

    Examples
    --------
    >>> from hdda import plsr
    >>> fit = plsr("y ~ a + b", {"y": [1, 3, 2, 6], "a": [1, 2, 3, 4], "b": [2, 5, 1, 6]})
    >>> float(R2(fit).val[0, 0, 0])
    0.0
    >>> R2([1, 2, 4], [1, 2, 3], "traditional")
    0.5
    """
    is_fit = isinstance(args[0], ComponentRegression) if args else "object" in options
    if is_fit or (len(args) == 1 and "obs" not in options):
        return extract.R2(*args, **options)
    return measures.R2(*args, **options)

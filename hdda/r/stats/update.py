"""R's ``update`` for the fits of ``lm`` and ``glm``."""

from __future__ import annotations

from typing import Any

from hdda.formulas.terms import update_formula
from hdda.r.stats.glm import glm
from hdda.r.stats.glm_fit import GlmFit
from hdda.r.stats.lm import lm
from hdda.r.stats.regression_fit import AnyFit


def update(fit: AnyFit, formula_: str | None = None, **changes: Any) -> Any:
    """Fit again, with a revised formula or other arguments.

    Parameters
    ----------
    fit : LmFit or GlmFit
    formula_ : str, optional
        On each side of its ``~``, a dot stands for that side of the fit's formula.
    **changes
        Arguments of `lm` or `glm`. None removes one.

    Returns
    -------
    LmFit or GlmFit

    Examples
    --------
    >>> fit = lm("y ~ x", {"y": [1, 3, 2, 6], "x": [1, 2, 3, 4], "z": [0, 1, 0, 1]})
    >>> update(fit, "log(.) ~ . + z").formula
    'log(y) ~ x + z'
    """
    revision = changes.pop("formula", None) if formula_ is None else formula_
    if "formula" in changes:
        raise TypeError("update() got the formula twice")
    if revision is not None:
        changes["formula"] = update_formula(fit.formula, revision)
    arguments = {name: value for name, value in (fit.arguments | changes).items() if value is not None}
    return glm(**arguments) if isinstance(fit, GlmFit) else lm(**arguments)

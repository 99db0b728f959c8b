"""MASS's ``stepAIC``."""

from __future__ import annotations

from typing import Any

from hdda.formulas.wrapping import wrap_formula
from hdda.inputs.arguments import check_flag
from hdda.r.stats.step import StepOptions, stepwise, with_path
from hdda.r.stats.term_fit import LikelihoodFit


def stepAIC(
    object: Any,
    scope: Any = None,
    scale: float = 0,
    direction: str | None = None,
    trace: float = 0,
    *,
    steps: int = 1000,
    use_start: bool = False,
    k: float = 2,
    test: str = "none",
) -> Any:
    """Choose a model by AIC, as `step` does, with MASS's tables.

    For `glm_nb`, it estimates theta again for every model that it tries.

    Parameters
    ----------
    object : a fit from lm, glm, glm_nb, polr or multinom
        The first model.
    scope, scale, direction, trace, steps, k, test
        As in `step`.
    use_start : bool
        Has no bearing on the result: refits start from the last fit wherever that is safe.

    Returns
    -------
    a fit of the same kind
        The last model, with the steps in its ``anova`` field.

    Examples
    --------
    >>> from hdda import lm
    >>> data = {"y": [1, 2, 4, 4, 5, 7], "x": [1, 2, 3, 4, 5, 6], "z": [0, 1, 1, 0, 1, 0]}
    >>> stepAIC(lm("y ~ x + z", data)).formula
    'y ~ x'
    """
    if not isinstance(object, LikelihoodFit):
        raise TypeError(f"stepAIC() has no method for an object of type {type(object).__name__}")
    check_flag(use_start, "use_start")
    final, path = stepwise(object, StepOptions(scope, scale, direction, trace, steps, k, test, as_mass=True))
    path["Df"] = path["Df"].abs()
    path.attrs["heading"] = (
        "Stepwise Model Path \nAnalysis of Deviance Table",
        f"\nInitial Model:\n{wrap_formula(object.formula)}",
        f"\nFinal Model:\n{wrap_formula(final.formula)}\n\n",
    )
    return with_path(final, path)

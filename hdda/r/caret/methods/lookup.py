"""From the ``method`` argument of `train` to a method."""

from typing import Any

from hdda.conditions import nearest_name
from hdda.porting.table import TRAIN_METHODS
from hdda.r.caret.methods import components, discriminants, machines, neighbours, regressions
from hdda.r.caret.methods.base import TrainMethod
from hdda.r.caret.methods.rules import estimator_method, rule_method

METHODS = (
    regressions.METHODS | discriminants.METHODS | neighbours.METHODS | components.METHODS | machines.METHODS
)


def find_method(method: Any) -> TrainMethod:
    """One of caret's methods by name, else a rule of `hdda.compare`, or a scikit-learn estimator."""
    if not isinstance(method, str):
        if isinstance(method, type) or not (hasattr(method, "fit") and hasattr(method, "get_params")):
            raise TypeError(
                f"method must be a name or an instance of a scikit-learn estimator, not {method!r}"
            )
        return estimator_method(method)
    if method in METHODS:
        return METHODS[method]
    if method in TRAIN_METHODS:
        raise ValueError(f"hdda has no method '{method}': give as method {TRAIN_METHODS[method]}")
    try:
        return rule_method(method)
    except ValueError:
        if "+" in method:
            raise
        raise ValueError(
            f"hdda has no method '{method}': it takes {', '.join(METHODS)}, a rule of compare, "
            f"or a scikit-learn estimator{nearest_name(method, METHODS)}"
        ) from None

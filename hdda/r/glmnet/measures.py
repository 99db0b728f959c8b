"""The measures that glmnet offers for each family, under R's names."""

from typing import Any

from hdda.conditions import warn
from hdda.inputs.arguments import match_arg
from hdda.regression.lasso.families import Family

_ERRORS = {"mse": "Mean-Squared Error", "mae": "Mean Absolute Error"}
_CLASS = {"class": "Misclassification Error"}
# The first of each is the family's default.
MEASURES = {
    "gaussian": {"mse": _ERRORS["mse"], "deviance": "Mean-squared Error", "mae": _ERRORS["mae"]},
    "binomial": {"deviance": "Binomial Deviance", **_CLASS, "auc": "AUC", **_ERRORS},
    "poisson": {"deviance": "Poisson Deviance", **_ERRORS},
    "multinomial": {"deviance": "Multinomial Deviance", **_CLASS, **_ERRORS},
}


def read_measure(given: Any, family: Family, rows_per_fold: float) -> str:
    """The measure asked for; or, with R's warning, the default if that one cannot be had."""
    available = list(MEASURES[family.name])
    measure = match_arg(given, ("default", "mse", "deviance", "class", "auc", "mae", "C"), "type_measure")
    if measure not in ("default", *available):
        warn(
            f"Only {', '.join(available)} available as type.measure for {family.name.title()} models; "
            f"{available[0]} used instead"
        )
    elif measure == "auc" and rows_per_fold < 10:
        warn(
            "Too few (< 10) observations per fold for type.measure='auc' in cv.lognet; changed to "
            "type.measure='deviance'. Alternatively, use smaller value for nfolds"
        )
    elif measure != "default":
        return measure
    return available[0]

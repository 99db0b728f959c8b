"""R's ``assess.glmnet``."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Array, Matrix, Vector
from hdda.conditions import quoted
from hdda.inputs.features import read_features
from hdda.inputs.model_data import ModelData, model_data
from hdda.printing.layout import format_vector
from hdda.printing.lists import format_list, with_attributes
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedVector
from hdda.r.glmnet.cv import CvGlmnet
from hdda.r.glmnet.fit import GlmnetFit
from hdda.r.glmnet.measures import MEASURES
from hdda.r.glmnet.sample import check_response, in_class_order, read_family
from hdda.regression.lasso.families import Binomial, Categorical, Family, Gaussian, Multinomial
from hdda.regression.lasso.validation import path_scores


@dataclass(frozen=True, repr=False, eq=False)
class GlmnetAssessment(Printable):
    """Measures of predictions: each a number at a single penalty, and otherwise a Series by penalty.

    Attributes
    ----------
    deviance, class_, auc, mse, mae
        None for a measure that the family lacks. For classes, ``mse`` and ``mae`` add over the classes'
        probabilities, so the binomial ``mse`` is twice Brier's score.
    """

    _scores: dict[str, Vector]
    _names: pd.Index | None
    _family: Family

    def _measure(self, name: str) -> Any:
        values = self._scores.get(name)
        if values is None:
            return None
        return float(values[0]) if len(values) == 1 else NamedVector(values, self._names, copy=True)

    deviance = property(lambda self: self._measure("deviance"))
    class_ = property(lambda self: self._measure("class"))
    auc = property(lambda self: self._measure("auc"))
    mse = property(lambda self: self._measure("mse"))
    mae = property(lambda self: self._measure("mae"))

    def __str__(self) -> str:
        unnamed = "class" if isinstance(self._family, Multinomial) else "auc"
        return format_list(
            {
                measure: with_attributes(
                    format_vector(values, None if measure == unnamed else self._names),
                    {"measure": MEASURES[self._family.name][measure]},
                )
                for measure, values in self._scores.items()
            }
        )


def assess_glmnet(
    object: Any,
    newx: Any = None,
    newy: Any = None,
    weights: Any = None,
    family: str | None = None,
    *,
    s: Any = None,
    newoffset: Any = None,
) -> GlmnetAssessment:
    """Score a lasso fit, or its predictions, by every measure that `cv_glmnet` has for the family.

    Parameters
    ----------
    object : GlmnetFit, CvGlmnet, or linear predictors
        The predictors are those of ``predict(type="link")`` or ``fit_preval``.
    newx : DataFrame, array or SciPy sparse matrix
        The rows for a fit to predict.
    newy : vector, or a column of counts for each class
        Their responses. Classes are matched to the fit's by name.
    weights : vector, optional
    family : {"gaussian", "binomial", "poisson", "multinomial"}
        That of the predictors, by default Gaussian. A fit knows its own.
    s, newoffset : optional
        As for ``predict``: by default the whole path, or ``"lambda.1se"`` after cross-validation.

    Returns
    -------
    GlmnetAssessment

    Examples
    --------
    >>> from hdda import datasets, glmnet
    >>> x, y = datasets.spam()
    >>> fit = glmnet(x[::2], y[::2], family="binomial", nlambda=20)
    >>> round(assess_glmnet(fit, x[1::2], y[1::2], s=0.01).auc, 2)
    0.96
    """
    if newy is None:
        raise TypeError("assess_glmnet() needs the responses, as newy")
    if isinstance(object, CvGlmnet):
        object, s = object.glmnet_fit, object._penalties("lambda.1se" if s is None else s)
    if isinstance(object, GlmnetFit):
        chosen, levels = object._family, object.classnames
        if family is not None and read_family(family) != chosen:
            raise ValueError(f'family is "{family}", but the fit is {chosen.name}')
        solutions, names = object._solutions_at(s)
        link, index = object._link(solutions, newx, newoffset)
        if np.isnan(link).any():
            raise ValueError(f"newx has {np.isnan(link[:, 0, 0]).sum()} incomplete rows: drop them first")
    elif any(given is not None for given in (newx, s, newoffset)):
        raise TypeError("newx, s and newoffset go with a fit; with predictions, give newy by name")
    else:
        chosen = read_family(family or "gaussian")
        link, index, names, levels = _read_predictions(object, chosen)
    rows = np.zeros(len(link)) if index is None else pd.Series(0.0, index)
    data = model_data(rows, newy, weights=weights, names=("object" if newx is None else "newx", "newy"))
    y, row_weights = _read_response(data, chosen, levels, link.shape[2])
    measures = [name for name in MEASURES[chosen.name] if name != "deviance" or chosen != Gaussian()]
    return GlmnetAssessment(
        {measure: path_scores(measure, chosen, y, link, row_weights) for measure in measures}, names, chosen
    )


def _read_predictions(values: Any, family: Family) -> tuple[Array, pd.Index | None, Any, list[str] | None]:
    """The predictors as (rows, solutions, responses), with any labels of the rows, solutions and classes."""
    if isinstance(family, Multinomial) and np.ndim(values) == 3:
        flat = read_features(np.reshape(values, (len(values), -1)), "object").values
        return flat.reshape(np.shape(values)).transpose(0, 2, 1), None, None, None
    table = read_features(values, "object")
    if isinstance(family, Multinomial):
        levels = None if table.columns is None else [str(name) for name in table.columns]
        return table.values[:, None], table.index, None, levels
    is_named = isinstance(values, pd.Series) and isinstance(values.name, str)
    return table.values[..., None], table.index, pd.Index([values.name]) if is_named else table.columns, None


def _read_response(
    data: ModelData, family: Family, levels: list[str] | None, n_responses: int
) -> tuple[Matrix, Vector]:
    """A column for each response, and the rows' weights."""
    weights = np.ones(len(data)) if data.weights is None else data.weights
    if not isinstance(family, Categorical):
        return check_response(data.numbers(), family, "newy")[:, None], weights
    n_classes = max(n_responses, 2)
    if isinstance(data.response, pd.DataFrame):
        proportions, totals, labels = data.counts()
        y, weights = in_class_order(proportions, labels.levels, levels or ()), weights * totals
    else:
        factor = data.as_factor()
        if (factor.codes < 0).any():
            raise ValueError("newy has missing labels: drop those rows")
        known, present = levels or list(factor.levels), factor.drop_unused()
        if unknown := [level for level in present.levels if level not in known]:
            raise ValueError(f"newy has the classes {quoted(unknown)}, but the fit has {quoted(known)}")
        y = np.eye(len(known))[[known.index(level) for level in present.levels]][present.codes]
    if y.shape[1] != n_classes:
        raise ValueError(f"newy has {y.shape[1]} classes, but the predictions are for {n_classes}")
    return y[:, 1:] if isinstance(family, Binomial) else y, weights

"""caret's ``varImp``."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda.evaluation.estimators import FittedEstimator
from hdda.evaluation.relevance import class_areas, explained_variance
from hdda.frames.columns import Factor, read_column
from hdda.inputs.arguments import check_count, check_flag, check_number
from hdda.printing.layout import format_frame
from hdda.printing.printable import Printable
from hdda.printing.tables import PrintedFrame
from hdda.r.caret.filters import numeric_codes
from hdda.r.caret.methods.components import pls_importance
from hdda.r.caret.sample import predictor_table
from hdda.r.caret.train_fit import TrainFit
from hdda.r.glmnet.fit import GlmnetFit
from hdda.r.nnet.fit import Multinom
from hdda.r.stats.regression_fit import RegressionFit

_USUAL_TOP = 20
_INTERCEPT = "(Intercept)"


@dataclass(frozen=True, eq=False, repr=False)
class Importance(Printable):
    """The result of `varImp` for a result of `train`.

    Attributes
    ----------
    importance : DataFrame
        A row for each feature, in their order, and the column ``Overall`` or one for each class.
    model : str
        The method, or the measure that stood in for it.
    """

    importance: pd.DataFrame
    model: str

    def _ranked(self, top: int) -> pd.DataFrame:
        """The leading features. Of two classes' columns, one says everything."""
        table = self.importance
        if table.shape[1] == 2:
            table = table.iloc[:, :1].set_axis(["Importance"], axis=1)
        return table.iloc[np.argsort(-np.abs(table.to_numpy()).max(axis=1), kind="stable")[:top]]

    def _format(self, top: int) -> str:
        shown, notes = self._ranked(top), []
        if shown.shape[1] > 1:
            notes.append("  variables are sorted by maximum importance across the classes")
        if len(shown) < len(self.importance):
            notes += [f"  only {top} most important variables shown (out of {len(self.importance)})", ""]
        return "\n".join([f"{self.model} variable importance", "", *notes, format_frame(shown, digits=4)])

    def __str__(self) -> str:
        return self._format(_USUAL_TOP)

    def print(self, top: int = _USUAL_TOP) -> None:
        """Print the ``top`` features."""
        print(self._format(check_count(top, "top")))

    def plot(self, top: int = 50, *, ax: Any = None) -> Any:
        """Draw the ``top`` features, with a panel for each of several classes."""
        from hdda.plots.performance import plot_importance

        shown = self._ranked(check_count(top, "top"))
        axes = plot_importance(shown.to_numpy(), shown.index.tolist(), list(map(str, shown.columns)), ax)
        return axes[0] if len(axes) == 1 else axes


def varImp(
    object: Any,
    useModel: bool = True,
    nonpara: bool = True,
    scale: bool = True,
    *,
    lambda_: float | None = None,
) -> Importance | pd.DataFrame:
    """The importance of each feature, as caret measures it.

    That is the size of its t or z statistic in ``lm`` and ``glm``; of its coefficients in ``glmnet``,
    ``multinom`` and ``pls``, and so depends on its units; its shrunken contrast in ``pam``; and an
    estimator's ``feature_importances_`` or ``coef_``. Any other method has no measure of its own, so each
    variable is judged alone: by its area under the ROC curve, or the R squared of a smooth.

    Parameters
    ----------
    object : result of `train`, `lm`, `glm`, `multinom` or `glmnet`
    useModel : bool
        If False, each variable is judged alone whatever the method.
    nonpara : bool
        If False, a regression's variable is judged alone by the t statistic of a line.
    scale : bool
        Whether the values of a result of `train` are stretched to run from 0 to 100.
    lambda_ : float
        The penalty, for a result of `glmnet`.

    Returns
    -------
    Importance for a result of `train`, and otherwise a DataFrame

    Examples
    --------
    >>> from hdda import lm
    >>> varImp(lm("y ~ dose", {"dose": [1, 2, 3, 4], "y": [1, 3, 2, 5]}))
          Overall
    dose 2.116951
    """
    if not isinstance(object, TrainFit):
        found = _of_model(object, lambda_)
        if found is None:
            raise TypeError(f"varImp() has no method for an object of type {type(object).__name__}")
        return found
    if lambda_ is not None:
        raise TypeError("lambda_ is for a result of glmnet: that of train has its own, in bestTune")
    table, model = _of_final_model(object) if check_flag(useModel, "useModel") else None, object.method
    if table is None:
        table, model = _of_each_variable(object, check_flag(nonpara, "nonpara"))
    if check_flag(scale, "scale") and table.size:
        sizes = np.abs(table.to_numpy())
        sizes -= np.nanmin(sizes)
        largest = np.nanmax(sizes)
        table = PrintedFrame(
            100 * (sizes / largest) if largest else 100.0 * (table != 0), table.index, table.columns
        )
    return Importance(table, model)


def _overall(values: Any, names: Any) -> pd.DataFrame:
    return PrintedFrame({"Overall": np.abs(np.asarray(values))}, pd.Index(list(names)))


def _of_model(model: Any, penalty: float | None) -> pd.DataFrame | None:
    if isinstance(model, RegressionFit):
        statistics = (model.coefficients / np.sqrt(np.diag(model.vcov()))).dropna()
        statistics = statistics.drop(_INTERCEPT, errors="ignore")
        return _overall(statistics, statistics.index)
    if isinstance(model, Multinom):
        sizes = np.abs(model._rule.coefficients[int(model._blueprint.intercept) :]).sum(axis=1)
        return _overall(sizes, model._blueprint.names_or("V"))
    if not isinstance(model, GlmnetFit):
        return None
    if penalty is None:
        raise TypeError("varImp() of a glmnet fit needs lambda_")
    found = model.coef(s=check_number(penalty, "lambda_", 0))
    if isinstance(found, dict):
        return PrintedFrame(pd.DataFrame(found).iloc[1:].abs())
    return _overall(found.iloc[1:], found.index[1:])


def _of_final_model(fit: TrainFit) -> pd.DataFrame | None:
    model, setting = fit._model, fit._performance.settings.rows[fit._best]
    if isinstance(model, FittedEstimator):
        return _of_estimator(fit)
    if fit.method == "pam":
        return PrintedFrame(model._rule.shrunk(setting["threshold"]).T, model._genes.columns, fit.levels)
    if fit.method == "pls":
        sizes = pls_importance(model)
        if sizes.shape[1] > 2:
            return PrintedFrame(sizes, fit._feature_names, fit.levels)
        return _overall(sizes[:, 0], fit._feature_names)
    return _of_model(model, setting.get("lambda"))


def _of_estimator(fit: TrainFit) -> pd.DataFrame | None:
    """A pipeline's last step is asked, if the others can name what they hand to it."""
    estimator = fit.finalModel
    last = estimator[-1] if hasattr(estimator, "steps") else estimator
    values = getattr(last, "feature_importances_", getattr(last, "coef_", None))
    if values is None:
        return None
    names = getattr(estimator, "feature_names_in_", fit._feature_names)
    if last is not estimator and len(estimator) > 1:
        if not all(hasattr(step, "get_feature_names_out") for _, step in estimator.steps[:-1]):
            return None
        names = estimator[:-1].get_feature_names_out(names)
    return _overall(np.abs(np.atleast_2d(values)).sum(axis=0), names)


def _of_each_variable(fit: TrainFit, smooth: bool) -> tuple[pd.DataFrame, str]:
    sample = fit._kept.plan.sample
    table = predictor_table(fit._kept.data, sample.features)
    x = numeric_codes(table)
    if sample.classes is not None:
        areas = class_areas(x, sample.response, sample.classes.n_classes)
        return PrintedFrame(areas, table.columns, fit.levels), "ROC curve"
    kinds = [isinstance(read_column(column, str(name)), Factor) for name, column in table.items()]
    shares, statistics = np.transpose(
        [
            explained_variance(column, sample.response, kind, smooth)
            for column, kind in zip(x.T, kinds, strict=True)
        ]
    )
    if smooth:
        return _overall(shares, table.columns), "loess r-squared"
    return _overall(statistics, table.columns), "Linear model"

"""What `train` returns."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda.evaluation.estimators import FittedEstimator
from hdda.evaluation.split import Predictions
from hdda.folds import Resample
from hdda.frames.rows import RowPositions
from hdda.frames.tables import as_frame, is_table
from hdda.inputs.arguments import check_count, check_flag, match_arg
from hdda.inputs.features import find_columns
from hdda.inputs.labels import Classes
from hdda.inputs.model_data import ModelData
from hdda.model import Model
from hdda.printing.tables import PrintedFrame
from hdda.r.caret.control import TrainControl
from hdda.r.caret.methods.base import Request, TrainMethod
from hdda.r.caret.methods.lookup import find_method
from hdda.r.caret.methods.regressions import OUTCOME
from hdda.r.caret.performance import Performance, held_out_table
from hdda.r.caret.preprocess import PreProcess, transformed_variables
from hdda.r.caret.resampled_confusion import ResampledConfusion
from hdda.r.caret.sample import Features, predictor_table
from hdda.r.caret.settings import UNTUNED
from hdda.r.caret.splits import numbered_names
from hdda.r.caret.train_printout import Outline, format_choice, format_heading, format_results
from hdda.r.caret.trials import Plan, Trial
from hdda.r.generics import summary


@dataclass(frozen=True, eq=False)
class TrainRows:
    """The part of a fit that has an entry for each training row."""

    data: ModelData
    plan: Plan
    resamples: dict[str, Resample]
    trials: list[Trial]
    seeds: list[Any] | None


@dataclass(frozen=True, eq=False, repr=False)
class TrainFit(Model[TrainRows]):
    """A tuned model.

    Attributes
    ----------
    results : DataFrame
        Each setting's measures: their means and standard deviations over the resamples.
    bestTune : DataFrame
        The chosen setting.
    finalModel : fit
        That setting, fitted to all the rows after their ``preProcess``.
    preProcess : PreProcess or None
    resample, pred : DataFrame or None
        The measures of each resample, and the held-out predictions, as far as the control asked for them.
    failures : DataFrame
        Each setting and resample in which the fit failed, with the reason.
    control : TrainControl
        With the ``index``, ``indexOut`` and ``seeds`` that were used.
    method, modelType, metric : str
    maximize : bool
    perfNames, levels, coefnames : list of str
    trainingData : DataFrame or None
    """

    method: str
    metric: str
    maximize: bool
    preProcess: PreProcess | None
    _model: Any
    _classes: Classes | None
    _performance: Performance
    _best: int
    _outline: Outline
    _returned_resamples: str

    @property
    def modelType(self) -> str:
        return "Regression" if self._classes is None else "Classification"

    @property
    def levels(self) -> list[str] | None:
        return None if self._classes is None else list(self._classes.levels)

    @property
    def perfNames(self) -> list[str]:
        return list(self._performance.names)

    @property
    def coefnames(self) -> list[str]:
        return list(self._blueprint.names_or("V"))

    @property
    def finalModel(self) -> Any:
        return self._model.estimator if isinstance(self._model, FittedEstimator) else self._model

    @cached_property
    def results(self) -> pd.DataFrame:
        return self._performance.results()

    @cached_property
    def bestTune(self) -> pd.DataFrame:
        settings = self._performance.settings
        columns = settings.columns([self._best])
        chosen = {name: columns[name] for name in settings.parameters or UNTUNED}
        return PrintedFrame(chosen, pd.RangeIndex(self._best, self._best + 1))

    @cached_property
    def resample(self) -> pd.DataFrame | None:
        if self._returned_resamples == "none":
            return None
        return self._performance.by_resample(self._best if self._returned_resamples == "final" else None)

    @cached_property
    def failures(self) -> pd.DataFrame:
        found = self._performance.failures
        columns = self._performance.settings.columns([position for position, _, _ in found])
        return PrintedFrame(columns | {"Resample": [f[1] for f in found], "reason": [f[2] for f in found]})

    @cached_property
    def pred(self) -> pd.DataFrame | None:
        kept = self._kept
        control = kept.plan.control
        if not kept.trials or (control.savePredictions == "none" and control.method != "LOOCV"):
            return None
        positions = [self._best] if control.savePredictions == "final" else range(len(kept.plan.settings))
        return held_out_table(kept.plan, kept.resamples, kept.trials, list(positions))

    @cached_property
    def control(self) -> TrainControl:
        kept, n = self._kept, self._outline.n_samples
        index = {name: RowPositions(each.training_rows(n), n) for name, each in kept.resamples.items()}
        tests = [RowPositions(each.test, n) for each in kept.resamples.values()]
        held_out = dict(zip(numbered_names("Resample", len(tests)), tests, strict=True))
        return replace(kept.plan.control, index=index or None, indexOut=held_out or None, seeds=kept.seeds)

    @cached_property
    def trainingData(self) -> pd.DataFrame | None:
        data, sample = self._kept.data, self._kept.plan.sample
        if not self._kept.plan.control.returnData:
            return None
        table = predictor_table(data, sample.features).copy()
        table.insert(0 if data.frame else table.shape[1], OUTCOME, sample.y)
        return table

    @property
    def _feature_names(self) -> list[str]:
        """Those of the final model's columns."""
        if self.preProcess is None:
            return self._blueprint.names_or("V")
        return transformed_variables(self.preProcess).indicator_names

    @property
    def _method(self) -> TrainMethod:
        return find_method(self.finalModel if isinstance(self._model, FittedEstimator) else self.method)

    def predict(self, newdata: Any = None, type: str = "raw", na_action: str = "na.pass") -> Any:
        """Preprocess rows, and predict them with the final model.

        Parameters
        ----------
        newdata : DataFrame or array, optional
            By default the training rows.
        type : {"raw", "prob"}
            Classes or numbers; or each class's probability.
        na_action : {"na.pass", "na.omit"}
            A row whose missing values can be neither imputed nor used is predicted as missing. With
            ``"na.omit"``, which is R's default, every incomplete row is left out instead.

        Returns
        -------
        Series, or a DataFrame of probabilities
        """
        method, classes = self._method, self._classes
        wants_probabilities = match_arg(type, ("raw", "prob"), "type") == "prob"
        if wants_probabilities and (classes is None or not method.gives_probabilities):
            raise ValueError(
                f'type="prob" needs a classifier with probabilities, which this {self.method} is not'
            )
        features, index = self._read_rows(newdata)
        if match_arg(na_action, ("na.pass", "na.omit"), "na_action") == "na.omit":
            complete = features.complete_rows()
            features, index = features.take(complete), complete if index is None else index[complete]
        found = self._predict_usable(method, features.preprocessed(self.preProcess), wants_probabilities)
        if classes is None:
            return pd.Series(found.values, index)
        if wants_probabilities and found.scores is not None:
            return classes.columns_by_class(found.scores, index)
        return classes.decode(found.values, index)

    def _prediction_table(self, newdata: Any) -> pd.DataFrame:
        table = self.predict(newdata).to_frame("predicted")
        if self._classes is None:
            return table
        # A support vector machine has probabilities only if it was trained with them.
        if self._method.gives_probabilities and getattr(self._model, "compprob", True):
            return table.astype(object).join(self.predict(newdata, "prob").add_prefix("p_"))
        return table.astype(object)

    def _read_rows(self, newdata: Any) -> tuple[Features, Any]:
        if newdata is None:
            return self._kept.plan.sample.features, self._kept.data.index
        blueprint = self._blueprint
        if blueprint.encoding is None and is_table(newdata):  # an absent column is not to be imputed
            find_columns(blueprint.variables.labels, as_frame(newdata, "newdata"), "newdata")
        rows = blueprint.encode(newdata)
        return Features.of(rows, newdata if isinstance(self._model, FittedEstimator) else None), rows.index

    def _predict_usable(self, method: TrainMethod, features: Features, probabilities: bool) -> Predictions:
        n, classes = len(features), self._classes
        values = np.full(n, np.nan if classes is None else -1)
        scores = np.full((n, classes.n_classes), np.nan) if classes and probabilities else None
        usable = np.arange(n) if method.takes_missing else features.complete_rows()
        if len(usable):
            request = Request([self._performance.settings.rows[self._best]], {}, bool(classes), probabilities)
            found = method.predict(
                self._model, features if len(usable) == n else features.take(usable), request
            )
            values[usable] = found.values[:, 0]
            if method.elect is not None and found.scores is not None:
                values[usable] = method.elect(found.scores[:, 0])
            if scores is not None and found.scores is not None:
                scores[usable] = found.scores[:, 0]
        return Predictions(values, scores)

    def fitted(self) -> pd.Series:
        """The predictions of the training rows; for ``glm``, as in R, the second class's probability."""
        if self._classes is not None and self.method == "glm":
            return self.predict(type="prob").iloc[:, 1].rename(None)
        return self.predict()

    def residuals(self) -> pd.Series:
        """The response less its prediction, in a regression."""
        if self._classes is not None:
            raise ValueError("residuals() needs a regression: for a classifier, ask its finalModel")
        return self._kept.plan.sample.response - self.fitted()

    def summary(self, **options: Any) -> Any:
        """The summary of the final model."""
        return summary(self.finalModel, **options)

    def plot(self, metric: str | None = None, *, ax: Any = None) -> Any:
        """Draw a measure, by default the one chosen by, against the parameters, and mark the choice.

        The parameter with most values is on the x axis. The next has a line for each value, and any others
        a panel for each combination.
        """
        from hdda.plots.profiles import Axis, plot_profiles

        performance, settings = check_resampled(self, "the fit")._performance, self._performance.settings
        name = match_arg(metric or self.metric, performance.names, "metric")
        columns = settings.columns(slice(None))
        varying = sorted(filter(settings.varies, settings.parameters), key=settings.n_values, reverse=True)
        if not varying:
            raise ValueError("no tuning parameter has more than one value, so there is no profile to draw")
        axes = [Axis.of(each, columns[each], None) for each in varying]
        label = f"{name} ({self._outline.resampling.partition(' (')[0]})"
        drawn = plot_profiles(axes, self.results[name].to_numpy(), self._best, label, ax)
        return drawn[0] if len(drawn) == 1 else drawn

    def _confusion(self, norm: Any, dnn: Any) -> ResampledConfusion:
        counts = check_resampled(self, "the fit")._performance.counts
        if self.levels is None:
            raise ValueError("a regression has no confusion matrix")
        if counts is None:
            raise ValueError('LOOCV pools its rows: use confusionMatrix(fit.pred["pred"], fit.pred["obs"])')
        return ResampledConfusion._of(counts[:, self._best], self.levels, self._outline.resampling, norm, dnn)

    def print(self, showSD: bool = False, digits: int = 7) -> None:
        """Print the fit to fewer ``digits``, or with the standard deviations."""
        print(self._format(check_flag(showSD, "showSD"), check_count(digits, "digits", 1, 22)))

    def __str__(self) -> str:
        return self._format(False, 7)

    def _format(self, with_deviations: bool, digits: int) -> str:
        outline, performance = self._outline, self._performance
        lines = format_heading(outline, self.levels, self.preProcess)
        if performance.means is not None:
            lines += format_results(performance, digits, with_deviations)
        if len(performance.settings) > 1:
            lines += format_choice(
                outline, self.metric, self.maximize, performance.settings.describe(self._best, digits)
            )
        return "\n".join(lines)


def getTrainPerf(x: TrainFit) -> pd.DataFrame:
    """The chosen setting's resampled measures.

    Parameters
    ----------
    x : result of `train`

    Returns
    -------
    DataFrame
        One row, with the method's name last.

    Examples
    --------
    >>> from hdda import train, trainControl
    >>> rows = {"dose": [1, 2, 3, 7, 8, 9], "y": ["a", "a", "a", "b", "b", "b"]}
    >>> getTrainPerf(train("y ~ dose", rows, "lda", trControl=trainControl("LOOCV")))
      TrainAccuracy TrainKappa method
    1             1          1    lda
    """
    performance = check_resampled(x, "x")._performance
    assert performance.means is not None
    measures = zip(performance.names, performance.means[x._best], strict=True)
    return PrintedFrame({f"Train{name}": [value] for name, value in measures} | {"method": [x.method]})


def check_resampled(fit: Any, name: str) -> TrainFit:
    """Refuse anything but a result of `train` that has measures."""
    if not isinstance(fit, TrainFit):
        raise TypeError(f"{name} must come from train, not be a {type(fit).__name__}")
    if fit._performance.means is None:
        raise ValueError(f'{name} has no resampled measures, because its trainControl had method="none"')
    return fit

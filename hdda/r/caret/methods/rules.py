"""A rule of `hdda.compare`, or a scikit-learn estimator, as a method."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from hdda.evaluation.estimators import EstimatorRule, FittedEstimator
from hdda.evaluation.rules import FittedMethod, NamedRule, parse_rule
from hdda.evaluation.split import Predictions
from hdda.inputs.blueprint import ColumnBlueprint
from hdda.printing.printable import Printable
from hdda.r.caret.methods.base import Grid, Request, TrainMethod, from_rule
from hdda.r.caret.sample import Features, Sample

_SET_BY_THE_STUDY = ("rng", "prior", "score", "select", "covariance")


@dataclass(frozen=True, eq=False, repr=False)
class RuleModel(Printable):
    """The final model of a rule: its ``rule``'s name, and the number of features that it uses."""

    rule: str
    _blueprint: ColumnBlueprint
    _fitted: FittedMethod

    @property
    def n_features(self) -> int:
        return int(self._fitted.n_features)

    def __str__(self) -> str:
        return f"The rule {self.rule}\nFeatures used: {self.n_features:,}"


def rule_method(name: str) -> TrainMethod:
    """Its parameters are those of the registry's ``fit``, and by default it tunes those that have a grid."""
    rule = parse_rule(name)
    free = [each for each in rule.method.parameters if each not in (*_SET_BY_THE_STUDY, *rule.parameters)]
    return TrainMethod(
        f"The rule {name}",
        partial(_fit_rule, name),
        _predict_rule,
        parameters=tuple(free),
        grid=partial(_rule_grid, rule),
        path=next(iter(rule.method.grids)) if rule.method.fit_path else None,
        options=free,
        open_grid=True,
        gives_probabilities=rule.gives_posteriors,
        takes_missing=rule.takes_missing,
    )


def _rule_grid(rule: NamedRule, sample: Sample, length: int) -> Grid:
    grids = {name: grid for name, grid in rule.method.grids.items() if name not in rule.parameters}
    return {name: grid(sample.split.training, length) for name, grid in grids.items()}


def _fit_rule(name: str, sample: Sample, request: Request) -> RuleModel:
    rule = parse_rule(name)
    settings = [{**rule.parameters, **setting, **request.options} for setting in request.settings]
    rule = replace(rule, parameters=settings[0], path=settings if len(settings) > 1 else None)
    return RuleModel(name, ColumnBlueprint(sample.features.variables), rule.fit(sample.split))


def _predict_rule(model: RuleModel, features: Features, request: Request) -> Predictions:
    return from_rule(model._fitted.predict(features.predictors()), request)


def estimator_method(estimator: Any) -> TrainMethod:
    """Its parameters are those of ``set_params``, and by default it tunes none."""
    from sklearn.base import is_classifier

    parameters = tuple(estimator.get_params())
    return TrainMethod(
        type(estimator).__name__,
        partial(_fit_estimator, estimator),
        _predict_estimator,
        parameters=parameters,
        options=parameters,
        open_grid=True,
        classifies=is_classifier(estimator),
        regresses=not is_classifier(estimator),
        gives_probabilities=hasattr(estimator, "predict_proba"),
        takes_weights=True,
        takes_missing=True,
    )


def _fit_estimator(estimator: Any, sample: Sample, request: Request) -> FittedEstimator:
    from sklearn.base import clone

    chosen = clone(estimator).set_params(**request.settings[0], **request.options)
    data = replace(sample.split.data, predictors=sample.features.predictors(with_table=True))
    return EstimatorRule(chosen).fit(replace(sample.split, data=data))


def _predict_estimator(model: FittedEstimator, features: Features, request: Request) -> Predictions:
    return from_rule(model.predict(features.predictors(with_table=True)), request)

"""The steps that HiDimDA's classifiers share: check the arguments, select, and report the rule."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from hdda._core.threads import single_blas_thread
from hdda._typing import Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.covariance.woodbury import Covariance
from hdda.classification.linear import fit_linear
from hdda.conditions import quoted
from hdda.inputs.arguments import match_arg
from hdda.inputs.labels import Labels, read_prior
from hdda.inputs.model_data import ModelData
from hdda.inputs.vectors import read_positions
from hdda.model import Call
from hdda.r.hidimda.forms import CanonicalFit, ClassificationFit
from hdda.r.hidimda.select import SelectV, read_samples

Fit = CanonicalFit | ClassificationFit
Selector = Callable[..., Any] | str
Estimate = tuple[Covariance, dict[str, Any]]
"""A covariance, and the fields in which the result describes it."""


def read_group_prior(prior: Any, labels: Labels) -> Vector:
    """Check class probabilities, where ``"proportions"`` means the sample's."""
    return read_prior(None if isinstance(prior, str) and prior == "proportions" else prior, labels)


@dataclass(frozen=True, eq=False)
class Pipeline:
    """The checked arguments that the four classifiers share."""

    call: Call
    given: ModelData
    training: ClassStatistics
    prior: Vector
    selector: Callable[..., Any] | None
    options: Mapping[str, Any]
    form: type[Fit]

    @classmethod
    def read(cls, classifier: Callable[..., Any], arguments: Mapping[str, Any]) -> "Pipeline":
        """Check the ``arguments`` that a ``classifier`` shares with the others."""
        selector, options = arguments["VSelfunct"], arguments["selection"]
        if isinstance(selector, str) and selector == "none":
            if options:
                raise TypeError(
                    f'{classifier.__name__}() with VSelfunct="none" has no use for {quoted(options)}'
                )
        elif not callable(selector):
            raise TypeError(f'VSelfunct must be a function or "none", not {selector!r}')
        canonical = match_arg(arguments["ldafun"], ["canonical", "classification"], "ldafun") == "canonical"
        given = read_samples(
            **{name: arguments[name] for name in ("x", "grouping", "data", "subset", "na_action")}
        )
        return cls(
            Call.of(classifier, arguments, given),
            given,
            given.class_statistics(pooled=False),
            read_group_prior(arguments["prior"], given.labels),
            selector if callable(selector) else None,
            options,
            CanonicalFit if canonical else ClassificationFit,
        )

    def select(self, training: ClassStatistics) -> tuple[Positions | None, ClassStatistics]:
        """Return the positions that the selector keeps, and the training set on them."""
        if self.selector is None:
            return None, training
        if self.selector is SelectV:
            kept = SelectV(training, **self.options).vkptInd
        else:
            features = pd.DataFrame(training.x, columns=self.given.blueprint.columns)
            rows = features.to_numpy() if self.given.blueprint.columns is None else features
            chosen = self.selector(rows, self.given.labels.decode(training.labels), **self.options)
            positions = (
                chosen.get("vkptInd") if isinstance(chosen, Mapping) else getattr(chosen, "vkptInd", [])
            )
            kept = read_positions(positions, "the vkptInd that VSelfunct returns", training.n_features)
        return kept, training.take_columns(kept)

    def fit(self, estimate: Callable[[ClassStatistics], Estimate]) -> Fit:
        """Select features, estimate their covariance, and report the rule in the chosen form."""
        kept, part = self.select(self.training)
        with single_blas_thread(part.n_samples * part.n_features * min(part.n_samples, part.n_features)):
            covariance, fields = estimate(part)
            rule = fit_linear(part, covariance).on_features(kept)
        blueprint, classes = self.given.blueprint, self.given.labels.without_rows()
        return self.form(self.call, blueprint, None, classes, rule, part.means, self.prior, **fields)

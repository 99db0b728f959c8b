"""The logistic lasso as a classifier, tuned within its training data."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_expit

from hdda._typing import Matrix
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.tuning import deal_folds
from hdda.regression.lasso.path import Solutions, interpolate, locate
from hdda.regression.lasso.problem import Settings, make_problem
from hdda.regression.lasso.validation import fit_folds, losses

_N_FOLDS = 5
_N_LAMBDAS = 30


@dataclass(frozen=True)
class LassoRule:
    """The log odds of the second of two classes, or of each class against the rest."""

    log_odds: list[Solutions]

    @property
    def n_features(self) -> int:
        """How many features have a coefficient other than zero."""
        used = [odds.features[odds.coefficients[:, 0] != 0] for odds in self.log_odds]
        return len(np.unique(np.concatenate(used)))

    def scores(self, x: Matrix) -> Matrix:
        """Log probabilities, which for more than two classes do not sum to 1 until normalised."""
        link = np.hstack([odds.link(x) for odds in self.log_odds])
        scores: Matrix = log_expit(link * [-1, 1] if len(self.log_odds) == 1 else link)
        return scores


def fit_lasso(training: ClassStatistics, rng: np.random.Generator) -> LassoRule:
    """Choose the step along the classes' paths that has the least cross-validated deviance."""
    labels, n_classes = training.labels, training.n_classes
    targets = [(labels == k).astype(float) for k in ([1] if n_classes == 2 else range(n_classes))]
    problem = make_problem(training.x, targets[0])
    folds = deal_folds(training, rng, _N_FOLDS)
    settings = Settings(logistic=True, n_lambdas=_N_LAMBDAS)
    paths, deviance = [], np.zeros(_N_LAMBDAS)
    for y in targets:
        path, held_out = fit_folds(training.x, problem.with_response(y), settings, folds)
        lambdas = path.lambdas[np.arange(_N_LAMBDAS).clip(max=len(path.lambdas) - 1)]
        for fold in held_out:
            link = interpolate(fold.link, locate(lambdas, fold.lambdas))
            deviance += losses("deviance", True, y[fold.rows], link).sum(axis=0)
        paths.append(path)
    best = int(deviance.argmin()) if folds else _N_LAMBDAS // 2
    return LassoRule([path.solutions.between(np.array([min(best, len(path.lambdas) - 1)])) for path in paths])

"""The binomial or multinomial lasso as a classifier, tuned within its training data."""

from dataclasses import dataclass

import numpy as np

from hdda._typing import Matrix
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.tuning import deal_folds
from hdda.regression.lasso.families import Binomial, Multinomial
from hdda.regression.lasso.path import Solutions
from hdda.regression.lasso.problem import PathOptions, make_problem
from hdda.regression.lasso.validation import fit_folds

_N_LAMBDAS = 30


@dataclass(frozen=True)
class LassoRule:
    """One solution: the log odds of the second of two classes, or a linear predictor for each class."""

    solution: Solutions

    @property
    def n_features(self) -> int:
        """How many features have a coefficient other than zero."""
        return int(self.solution.sizes()[0])

    def scores(self, x: Matrix) -> Matrix:
        """Log probabilities, up to a constant in each row."""
        link = self.solution.link(x)[:, 0]
        return np.hstack([-link / 2, link / 2]) if link.shape[1] == 1 else np.ascontiguousarray(link)


def fit_lasso(training: ClassStatistics, rng: np.random.Generator) -> LassoRule:
    """Choose the penalty that has the least cross-validated deviance."""
    indicators = np.eye(training.n_classes)[training.labels]
    family, y = (Binomial(), indicators[:, 1:]) if training.n_classes == 2 else (Multinomial(), indicators)
    problem, options = make_problem(training.x, y), PathOptions(n_lambdas=_N_LAMBDAS)
    path, held_out = fit_folds(training.x, problem, family, options, deal_folds(training, rng))
    deviances = [family.deviances(y[fold.rows], fold.link_at(path.lambdas)) for fold in held_out]
    best = np.vstack(deviances).sum(axis=0).argmin() if held_out else _N_LAMBDAS // 2
    return LassoRule(path.solutions.between(np.array([min(best, len(path.lambdas) - 1)])))

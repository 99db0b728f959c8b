"""The verdict on separation, against a linear programme."""

import numpy as np
import pytest
from scipy.optimize import linprog

from hdda._core.links import Distribution, Link
from hdda.regression.design import Design
from hdda.regression.estimate import IrlsControl
from hdda.regression.families import LOGISTIC, Family
from hdda.regression.irls import fit_glm
from hdda.regression.problem import GlmProblem
from hdda.regression.separation import diverging_columns


def diverging(x, y, family=LOGISTIC, weights=None, iterations=25):
    problem = GlmProblem.of(Design.from_matrix(x, intercept=True), y, family, weights)
    return diverging_columns(fit_glm(problem, IrlsControl(max_iterations=iterations))).tolist()


def is_separated(x, y):
    rows = np.column_stack([np.ones(len(y)), x]) * (2 * y - 1)[:, None]
    return linprog(-rows.sum(axis=0), A_ub=-rows, b_ub=np.zeros(len(y)), bounds=(-1, 1)).fun < -1e-7


@pytest.mark.parametrize("link", [Link.LOGIT, Link.PROBIT, Link.CLOGLOG])
@pytest.mark.parametrize("iterations", [2, 25])
def test_the_verdict_is_that_of_linear_programming(link, iterations):
    rng, verdicts = np.random.default_rng(5), []
    for _ in range(60):
        n, p = rng.integers(12, 60), rng.integers(1, 6)
        x = np.column_stack([rng.normal(size=(n, p)), rng.random(n) < 0.15])
        y = (2 * x[:, 0] + rng.logistic(size=n) > 0) * 1.0
        verdicts.append(is_separated(x, y))
        found = diverging(x, y, Family(Distribution.BINOMIAL, link), iterations=iterations)
        assert bool(found) == verdicts[-1]
    assert 10 < sum(verdicts) < 50


def test_a_few_rows_among_very_many():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(200_000, 2)), rng.integers(2, size=200_000) * 1.0
    x[:, 1], y[:4] = np.arange(len(y)) < 4, 1.0
    assert diverging(x, y) == [2]
    y[0] = 0.0
    assert diverging(x, y) == []


def test_an_outlier_on_its_own_side_is_not_separation():
    x = np.array([[-2.0], [-1], [0], [1], [2], [1e6]])
    assert diverging(x, np.array([0.0, 1, 0, 1, 1, 1])) == []


def test_rows_without_weight_do_not_count():
    x, y = np.arange(6.0)[:, None], np.array([0.0, 0, 0, 1, 1, 0])
    assert diverging(x, y) == []
    assert diverging(x, y, weights=np.array([1.0, 1, 1, 1, 1, 0])) == [1]


def test_a_response_of_one_value_sends_the_intercept_away():
    assert diverging(np.random.default_rng(0).normal(size=(20, 1)), np.ones(20)) == [0]

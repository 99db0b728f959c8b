"""Aliasing, conditioning and the choice between Cholesky and QR."""

import numpy as np
import pytest

from hdda.regression import solver
from hdda.regression.design import Design, FactorBlock
from hdda.regression.families import GAUSSIAN, LOGISTIC
from hdda.regression.irls import fit_glm
from hdda.regression.least_squares import fit_least_squares, fit_response
from hdda.regression.problem import GlmProblem


def sample(n=200, p=4):
    rng = np.random.default_rng(1)
    x = rng.integers(-50, 50, size=(n, p)).astype(float)
    return x, (x[:, 0] + 30 * rng.logistic(size=n) > 0).astype(float)


def fit(x, y, family):
    problem = GlmProblem.of(Design.from_matrix(x, intercept=True), y, family)
    return fit_least_squares(problem) if family == GAUSSIAN else fit_glm(problem)


both = pytest.mark.parametrize("family", [GAUSSIAN, LOGISTIC], ids=["lm", "glm"])


@both
@pytest.mark.parametrize(("shift", "factor"), [(1e9, 1), (1e12, 1), (0, 1e150), (0, 1e-150), (0, 1e-250)])
def test_slopes_and_errors_follow_the_units(family, shift, factor):
    x, y = sample()
    plain, moved = fit(x, y, family), fit(x * factor + shift, y, family)
    np.testing.assert_allclose(moved.coefficients[1:] * factor, plain.coefficients[1:], rtol=1e-10)
    errors = moved.factorization.standard_errors()[1:] * factor
    np.testing.assert_allclose(errors, plain.factorization.standard_errors()[1:], rtol=1e-10)
    np.testing.assert_allclose(moved.fitted, plain.fitted, atol=1e-11)


@both
@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_an_extreme_column_that_is_zero_in_most_rows(family, size):
    x, y = sample(3000)
    rare = np.zeros(len(y))
    rare[1:20] = 1.0
    plain, scaled = (fit(np.column_stack([x, rare * factor]), y, family) for factor in (1, size))
    assert scaled.coefficients[-1] * size == pytest.approx(plain.coefficients[-1], rel=1e-9)


@both
def test_the_later_of_dependent_columns_is_aliased(family):
    x, y = sample()
    noisy_constant = np.where(x[:, 0] > 0, 0.3, 0.1 + 0.2)
    extra = [x[:, 0] - 0.3 * x[:, 1] + 7, np.zeros(len(y)), noisy_constant]
    estimate = fit(np.column_stack([x[:, :2], *extra, x[:, 2:]]), y, family)
    assert estimate.factorization.kept.tolist() == [0, 1, 2, 6, 7]
    np.testing.assert_allclose(estimate.coefficients[[0, 1, 2, 6, 7]], fit(x, y, family).coefficients)


@both
def test_a_nearly_dependent_column_is_kept(family):
    x, y = sample()
    near = fit(np.column_stack([x[:, :3], x[:, 0] + x[:, 3] / 2**20]), y, family)
    plain = fit(x, y, family)
    assert near.coefficients[-1] / 2**20 == pytest.approx(plain.coefficients[-1], rel=1e-8)
    errors = near.factorization.standard_errors()[-1] / 2**20
    assert errors == pytest.approx(plain.factorization.standard_errors()[-1], rel=1e-8)


def test_nested_factors_are_never_multiplied_out(monkeypatch):
    monkeypatch.setattr(solver, "_triangularize", None)
    rng = np.random.default_rng(0)
    schools = rng.integers(60, size=4000, dtype=np.int32)
    blocks = [FactorBlock(schools // k, np.arange(-1, 60 // k - 1, dtype=np.int32)) for k in (6, 1)]
    y = rng.integers(2, size=4000)
    estimate = fit_glm(GlmProblem.of(Design(4000, True, tuple(blocks)), y, LOGISTIC))
    assert estimate.rank == 60
    np.testing.assert_allclose(estimate.fitted, (np.bincount(schools, y) / np.bincount(schools))[schools])


def test_qr_in_chunks_agrees_with_cholesky():
    x, y = sample(70_000)
    problem = GlmProblem.of(Design.from_matrix(x, intercept=True), y, LOGISTIC)
    point = problem.evaluate(np.full(5, 0.1))
    (one, step), (other, same) = (solver.solve_first(problem, point, 1e-7, limit) for limit in (1e7, 0))
    np.testing.assert_allclose(step, same, rtol=1e-10)
    np.testing.assert_allclose(one.covariance(), other.covariance(), rtol=1e-9)


def test_a_wide_design_keeps_its_first_independent_columns():
    x, y = sample(20, 3000)
    x[:, 2] = x[:, 1]
    estimate = fit(x, y, GAUSSIAN)
    assert estimate.factorization.kept.tolist() == [0, 1, 2, *range(4, 21)]
    np.testing.assert_allclose(estimate.fitted, y, atol=1e-12)


def test_another_response_reuses_the_factor():
    x, y = sample()
    other = x[:, 1] ** 2
    again = fit_response(fit(x, y, GAUSSIAN), other)
    np.testing.assert_allclose(again.coefficients, fit(x, other, GAUSSIAN).coefficients, rtol=1e-13)

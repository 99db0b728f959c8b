import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import BSpline

from hdda._core.splines import evaluate


def spline(degree, interior=(1.0, 2.5, 2.5, 4.0)):
    knots = np.r_[np.zeros(degree + 1), interior, np.full(degree + 1, 5.0)]
    return knots, np.random.default_rng(0).normal(size=(len(knots) - degree - 1, 3))


@pytest.mark.parametrize(("degree", "derivative"), [(1, 0), (2, 1), (3, 0), (3, 2), (7, 0)])
def test_values_and_derivatives_equal_scipys(degree, derivative):
    knots, combinations = spline(degree)
    x = np.r_[np.linspace(-1, 6, 29), np.nan][::-1]
    expected = BSpline(knots, combinations, degree)(x, nu=derivative)
    assert_allclose(evaluate(knots, degree, combinations, x, derivative), expected, rtol=1e-10)


def test_straight_ends_follow_the_tangents():
    knots, combinations = spline(3)
    curve, ends, beyond = BSpline(knots, combinations, 3), np.array([0.0, 5.0]), np.array([-2.0, 3.0])
    expected = curve(ends) + beyond[:, None] * curve(ends, nu=1)
    assert_allclose(evaluate(knots, 3, combinations, ends + beyond, linear_tails=True), expected)


def test_shapes_that_do_not_fit_are_refused():
    knots, combinations = spline(3)
    with pytest.raises(ValueError, match="do not fit"):
        evaluate(knots[1:], 3, combinations, knots)

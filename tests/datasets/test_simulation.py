import numpy as np
import pytest
from scipy.linalg import block_diag, toeplitz
from scipy.special import ndtr

from hdda.datasets.simulation import guo_bayes_error, simulate_guo


def covariance(size, blocks, rho):
    return block_diag(*(toeplitz((rho * (-1) ** b) ** np.arange(size)) for b in range(blocks)))


@pytest.mark.parametrize(("layout", "shifted"), [("first", slice(0, 200)), ("scattered", slice(0, 400, 2))])
def test_sample_and_bayes_error_follow_the_stated_population(layout, shifted):
    x, y = simulate_guo(4000, p=400, blocks=4, rho=0.9, layout=layout, seed=1)
    control, other = x[y == "control"], x[y == "shifted"]
    shift, sigma = np.zeros(400), covariance(100, 4, 0.9)
    shift[shifted] = 0.5
    np.testing.assert_allclose(other.mean(axis=0) - control.mean(axis=0), shift, atol=0.1)
    np.testing.assert_allclose(np.cov(control.T), sigma, atol=0.1)
    distance = np.sqrt(shift @ np.linalg.solve(sigma, shift))
    assert guo_bayes_error(400, 4, 0.9, layout) == pytest.approx(ndtr(-distance / 2), rel=1e-6, abs=0)


def test_bayes_errors_of_the_hard_settings():
    errors = [guo_bayes_error(blocks=10, rho=rho, layout="first") for rho in (0.9, 0.99)]
    assert errors == pytest.approx([0.161, 0.037], abs=5e-4)


def test_seed_fixes_the_sample():
    first, again, other = (simulate_guo(3, p=7, blocks=2, seed=seed)[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("bad", [{"rho": 1}, {"blocks": 101}, {"layout": "last"}, {"n_per_class": 0}])
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        simulate_guo(p=100, **bad)

import numpy as np
import pytest

from hdda.classification.auto.weighing import calibrate, weigh

LABELS = np.arange(4000) % 2
EVEN = np.array([0.5, 0.5])


def log_odds(distance, seed=0):
    """Exact scores for two normal classes so far apart."""
    noise = np.random.default_rng(seed).standard_normal(len(LABELS))
    odds = distance * (noise + distance * (LABELS - 0.5))
    return np.column_stack([np.zeros_like(odds), odds])


def test_calibration_undoes_any_overconfidence():
    factors = np.array([0.3, 1, 50, 1e6])
    slopes, _ = calibrate(factors[:, None, None] * log_odds(2), LABELS, np.log(EVEN))
    np.testing.assert_allclose(slopes * factors, 1, rtol=0.06)


def test_one_gross_outlier_does_not_flatten_the_posteriors():
    scores = log_odds(2)
    scores[0, 1] = 1e9
    slopes, _ = calibrate(scores[None], LABELS, np.log(EVEN))
    assert slopes[0] == pytest.approx(1, rel=0.06)


@pytest.mark.parametrize(("copies", "worth"), [(1, 4000), (4, 1000)])
def test_a_subjects_rows_count_once_only_if_they_are_alike(copies, worth):
    rows = np.repeat(np.argsort(LABELS, kind="stable")[::copies], copies)
    weighing = weigh(log_odds(2)[None, rows], LABELS[rows], EVEN, np.ones(1), np.arange(4000) // 4)
    assert weighing.n_independent == pytest.approx(worth, rel=0.1)


def test_weight_goes_to_the_better_members_by_their_prior_weights():
    scores = np.array([log_odds(2), 7 * log_odds(2), log_odds(1, seed=1), np.zeros((4000, 2))])
    weighing = weigh(scores, LABELS, EVEN, np.array([1.0, 3, 10, 10]))
    np.testing.assert_allclose(weighing.shares, [0.25, 0.75, 0, 0], atol=0.01)
    assert weighing.error == pytest.approx(0.159, abs=0.015)

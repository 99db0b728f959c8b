import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays

from hdda.selection.order_statistics import StreamedRanks, sorted_quantile, stable_order
from hdda.selection.selectors import rank_features
from hdda.selection.thresholds import benjamini_hochberg_count, higher_criticism, higher_criticism_count

SELECTORS = ["hc", "fndr", "fdr"]


def rank_statistics(z):
    return rank_features(np.array([z, -z]), np.array([0.5, 0.5]))


def scores_with_signal(p, strong, scale=1.0):
    z = np.random.default_rng(0).normal(0, scale, p)
    z[:strong] += 8 * scale
    return z


@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize("scale", [1e-6, 1, 3])
def test_empirical_null_finds_the_signal_at_any_scale(selector, scale):
    selection = rank_statistics(scores_with_signal(5000, 60, scale)).select(selector)
    # Grenander's right-hand slope gives the last of a run of signals the rate of the gap after it.
    assert np.count_nonzero(selection.kept < 60) >= 59
    assert len(selection.kept) < 120
    assert selection.note is None


@pytest.mark.parametrize("selector", SELECTORS)
def test_few_features_use_the_theoretical_null(selector):
    selection = rank_statistics(np.array([9.0, -12, 0.01, 7])).select(selector)
    assert selection.kept.tolist() == [1, 0, 3]
    assert "theoretical" in selection.note


def test_empty_selection_keeps_the_best_feature():
    z = np.linspace(-1, 1.01, 50)
    selection = rank_statistics(z).select("fdr")
    assert selection.kept.tolist() == [49]
    assert "No feature passed" in selection.note


def test_many_constant_features_do_not_narrow_the_null():
    z = scores_with_signal(2000, 30)
    alone, padded = rank_statistics(z), rank_statistics(np.concatenate([z, np.zeros(3000)]))
    np.testing.assert_array_equal(padded.lfdr, np.concatenate([alone.lfdr, np.ones(3000)]))
    np.testing.assert_array_equal(padded.select("hc").kept, alone.select("hc").kept)


def test_count_is_capped_by_the_features():
    assert rank_statistics(np.array([1.0, -3, 2])).select(10).kept.tolist() == [1, 2, 0]


@given(
    arrays(float, st.tuples(st.integers(2, 4), st.sampled_from([1, 3, 250])), elements=st.floats(-1e6, 1e6)),
    st.sampled_from(SELECTORS),
)
def test_any_scores_give_a_leading_selection(scores, selector):
    ranking = rank_features(scores, np.full(len(scores), 1 / len(scores)))
    kept = ranking.select(selector).kept
    assert len(kept) >= 1
    np.testing.assert_array_equal(kept, ranking.order[: len(kept)])


@given(arrays(float, st.integers(1, 200), elements=st.integers(-5, 5).map(float)), st.floats(0, 1))
def test_order_statistics_agree_with_numpy(values, probability):
    np.testing.assert_array_equal(stable_order(values), np.argsort(values, kind="stable"))
    assert sorted_quantile(np.sort(values), probability) == pytest.approx(np.quantile(values, probability))


def test_higher_criticism_by_hand():
    p = np.array([0.01, 0.02, 0.9, 0.95])
    edge, middle = np.sqrt(0.25 * 0.75 / 4), 0.25
    np.testing.assert_allclose(higher_criticism(p), [0.24 / edge, 0.48 / middle, -0.15 / edge, 0.05 / edge])
    assert higher_criticism_count(p, 1, 4) == 2
    assert higher_criticism_count(p, 3, 3) == higher_criticism_count(p, 3, 2) == 3


def test_selectors_ignore_p_values_that_are_too_large():
    z = np.concatenate([scores_with_signal(2000, 10), np.full(190, 1e-6)])
    ranking = rank_statistics(z)
    assert ranking.hc.argmax() > 1000
    assert len(ranking.select("hc").kept) <= len(z) // 10


def test_benjamini_hochberg_takes_all_ties():
    assert benjamini_hochberg_count(np.array([1e-12, 1e-12, 1e-12, 0.9]), 0.05) == 3
    assert benjamini_hochberg_count(np.array([0.5, 0.9]), 0.05) == 0


@given(
    arrays(float, st.tuples(st.integers(1, 4), st.integers(2, 9)), elements=st.integers(-6, 6).map(float)),
    st.sampled_from([0.25, 0.5, 0.75]),
)
def test_ranks_place_values_as_the_whole_sample_would(parts, probability):
    values = np.arange(-28, 29) / 4
    ranks = StreamedRanks(values)
    for part in parts:
        ranks.add(np.sort(part))
    np.testing.assert_array_equal(
        ranks.exceed_quantile(probability), values > np.quantile(parts, probability)
    )

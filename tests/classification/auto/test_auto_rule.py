import pickle

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from hypothesis.extra.numpy import arrays

from hdda.classification.auto.rule import fit_auto, fit_sparse
from hdda.classification.posterior import softmax
from hdda.classification.ranking import select_features
from hdda.datasets.simulation import simulate_guo
from tests.classification.auto.samples import chained, counted, error_of, training_of, view_of

both_rules = pytest.mark.parametrize("fit_rule", [fit_auto, fit_sparse])


def guo(n_per_class, rho, layout, seed):
    x, y = simulate_guo(n_per_class, 4000, 4, rho, layout, seed)
    return x[:, np.random.default_rng(0).permutation(4000)], y.codes


@pytest.mark.parametrize(
    ("rho", "layout", "most"), [(0.99, "scattered", 0.001), (0.99, "first", 0.1), (0.9, "first", 0.25)]
)
def test_errors_on_guos_simulation(rho, layout, most):
    fit = fit_auto(training_of(*guo(100, rho, layout, 1)))
    assert error_of(fit, *guo(500, rho, layout, 2)) <= most


def test_posteriors_are_calibrated():
    new, truth = chained(3000, 300, shift=0.25, seed=99)
    fits = [fit_auto(training_of(*chained(100, 300, shift=0.25, seed=seed))) for seed in range(5)]
    confidence = np.mean([softmax(fit.scores(new)).max(axis=1) for fit in fits])
    accuracy = 1 - np.mean([error_of(fit, new, truth) for fit in fits])
    assert 0.65 < accuracy < 0.97
    assert confidence == pytest.approx(accuracy, abs=0.04)


def test_on_correlated_noise_it_claims_nothing():
    new, _ = chained(200, 600, shift=0, seed=99)
    fits = [fit_auto(training_of(*chained(60, 600, shift=0, seed=seed))) for seed in range(8)]
    assert np.mean([softmax(fit.scores(new)).max(axis=1) for fit in fits]) < 0.62


@both_rules
@pytest.mark.parametrize("shape", [(60, 300), (150, 20)])
def test_column_order_units_and_origin_do_not_matter(fit_rule, shape):
    rng = np.random.default_rng(0)
    x, y = chained(*shape, n_classes=3)
    p = shape[1]
    units = rng.choice([-1, 1], p) * 10.0 ** rng.uniform(-8, 8, p)
    other = np.asfortranarray(((x + 1e4) * units)[:, rng.permutation(p)])
    first, second = (softmax(fit_rule(training_of(each, y)).scores(each)) for each in (x, other))
    np.testing.assert_allclose(first, second, atol=1e-6)


@both_rules
def test_fits_repeat_pickle_and_follow_the_prior(fit_rule):
    x, y = chained(40, 100)
    fit, again = fit_rule(training_of(x, y)), fit_rule(training_of(x, y), prior=np.array([0.9, 0.1]))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fit)).scores(x), fit.scores(x))
    np.testing.assert_allclose(again.scores(x), fit.scores(x) + np.log([1.8, 0.2]), atol=1e-12)


@both_rules
def test_copies_near_copies_and_constants_do_little_harm(fit_rule):
    def spoil(x):
        jitter = np.random.default_rng(len(x)).standard_normal(x.shape)
        return np.hstack([x, -x, x + 1e-9 * jitter, x + 1e-2 * jitter[::-1], np.ones((len(x), 50))])

    (x, y), (new, truth) = chained(80, 200, shift=1.0), chained(400, 200, shift=1.0, seed=1)
    fit = fit_rule(training_of(spoil(x), y))
    assert error_of(fit, spoil(new), truth) < 0.03
    assert fit.selected.max() < 800


@both_rules
@pytest.mark.parametrize("noise", [0, 1e-12, 1e-3])
def test_a_distant_class_does_not_drown_the_others(fit_rule, noise):
    def sample(seed):
        rng = np.random.default_rng(seed)
        y = np.repeat([0, 1, 2], [50, 50, 20])
        x = rng.standard_normal((120, 200))
        x[:, 0] = (y == 0) + noise * x[:, 0]
        x[:, 1:9] += 1.5 * (y == 2)[:, None]
        return x, y

    assert error_of(fit_rule(training_of(*sample(0))), *sample(1)) < 0.05


@both_rules
@pytest.mark.parametrize("counts", [(1, 1), (1, 2), (2, 2), (1, 1, 1), (1, 2, 12)])
@pytest.mark.parametrize("p", [1, 2, 300])
def test_tiny_classes_far_apart_are_told_apart(fit_rule, counts, p):
    y = np.repeat(np.arange(len(counts)), counts)
    x = 100.0 * y[:, None] + np.random.default_rng(0).standard_normal((len(y), p))
    assert error_of(fit_rule(training_of(x, y)), x, y) == 0


@both_rules
@settings(max_examples=40, deadline=None)
@given(
    arrays(
        float, st.tuples(st.integers(3, 14), st.integers(1, 20)), elements=st.sampled_from([0, 1, -1, 1e6])
    ),
    st.sampled_from([2, 3]),
    st.sampled_from(["auto", "hc", None, 2]),
)
def test_degenerate_data_give_finite_scores(fit_rule, x, n_classes, select):
    fit = fit_rule(training_of(x, np.arange(len(x)) % n_classes), select=select)
    assert np.isfinite(fit.scores(x)).all()


@pytest.mark.parametrize(("fit_rule", "score"), [(fit_auto, "t"), (fit_auto, "cat"), (fit_sparse, "t")])
@pytest.mark.parametrize("select", ["hc", "fndr", 7])
def test_a_given_score_and_selector_are_obeyed(fit_rule, score, select):
    training = training_of(*chained(60, 300, shift=1.2))
    fit = fit_rule(training, score=score, select=select)
    np.testing.assert_array_equal(fit.selected, select_features(training, score, select).kept)
    np.testing.assert_array_equal(fit.rule.features, fit.selected)


def test_screening_keeps_the_neighbours_that_cancel_noise(monkeypatch):
    for name, value in {"MAX_FEATURES": 100, "MAX_PAIRS": 0, "MIN_SEARCHED": 20}.items():
        monkeypatch.setattr(f"hdda.classification.auto.views.{name}", value)

    def sample(n):
        rng = np.random.default_rng(n)
        x, y = np.repeat(rng.standard_normal((n, 1000)), 2, axis=1), np.arange(n) % 2
        x += 0.1 * rng.standard_normal(x.shape)
        x[:, :10:2] += 0.6 * y[:, None]
        return x, y

    x, y = sample(150)
    assert not {1, 3, 5, 7, 9} <= set(np.argsort(-view_of(x, y).between_ss)[:100])
    assert error_of(fit_auto(training_of(x, y)), *sample(400)) < 0.02  # 0.25 at best without the neighbours


def test_skewed_tall_data_get_a_logistic_rule_and_the_notes_say_so():
    rng = np.random.default_rng(0)
    x = rng.lognormal(0, 1.5, (30_000, 4))
    y = (x @ [1, -1, 1, -1] + rng.logistic(size=len(x)) > 0).astype(int)
    fit = fit_auto(training_of(x, y))
    assert {member.model for member in fit.shares} == {"logistic"}
    assert "logistic 100%" in " ".join(fit.notes)
    assert error_of(fit, x, y) < np.mean((x @ [1, -1, 1, -1] > 0) != y) + 0.005


def test_a_rare_class_in_tall_data_gets_its_true_log_odds():
    y = (np.arange(200_000) < 400).astype(int)
    x = np.random.default_rng(0).standard_normal((len(y), 2)) + np.outer(y, [2, 0])
    scores = fit_auto(training_of(x, y)).scores(np.array([[0.0, 0], [3, 0]]))
    np.testing.assert_allclose(
        scores[:, 1] - scores[:, 0], np.log(400 / 199_600) + np.array([-2, 4]), atol=0.4
    )


def test_raw_counts_do_as_well_as_prepared_ones():
    def prepared(x, y):
        return np.log1p(1e4 * x / x.sum(axis=1, keepdims=True)), y

    sample, new = counted(100, 0), counted(1000, 1)
    fit = fit_auto(training_of(*sample))
    assert fit.transform.name == "counts"
    assert error_of(fit, *new) < error_of(fit_auto(training_of(*prepared(*sample))), *prepared(*new)) + 0.02
    assert error_of(fit, *new) < error_of(fit_auto(training_of(*sample), transform=None), *new) - 0.05


@pytest.mark.parametrize("n", [100, 700])
def test_spectra_whose_signal_is_an_exact_difference_stay_raw(n, monkeypatch):
    monkeypatch.setattr("hdda.classification.auto.ensemble.MAX_WORK_PER_TRANSFORM", 0)

    def sample(seed):
        rng, y = np.random.default_rng(seed), np.arange(n) % 2
        bands = np.cos(np.outer(np.arange(4), np.linspace(0, 3, 120)))
        x = rng.lognormal(0, 1, (n, 4)) @ bands + rng.normal(0, 0.02, (n, 120))
        x[:, 50:55] += 0.06 * y[:, None]
        return x, y

    fit = fit_auto(training_of(*sample(0)))
    assert fit.transform is None
    assert "not normal" in fit.notes[0]
    assert error_of(fit, *sample(1)) < 0.02


def test_twenty_samples_of_noise_give_few_sure_answers_but_a_clear_signal_does():
    rng, y = np.random.default_rng(0), np.arange(20) % 2

    def share_sure(shift):
        x, new = rng.standard_normal((2, 20, 100)) + shift * np.outer(y, np.arange(100) < 50)
        return np.mean(softmax(fit_auto(training_of(x, y)).scores(new)).max(axis=1) > 0.9)

    assert np.mean([share_sure(0) for _ in range(50)]) < 0.03
    assert np.mean([share_sure(2) for _ in range(5)]) > 0.8


def test_the_number_of_threads_does_not_change_the_fit(monkeypatch):
    x, y = chained(40, 700)
    x = np.exp(np.hstack([x, x[:, :50]]))
    fits = []
    for threads in (1, 3):
        for module in ("validation", "whitening"):
            monkeypatch.setattr(f"hdda.classification.auto.{module}.thread_count", lambda _, n=threads: n)
        fits.append(fit_auto(training_of(x, y)).scores(x))
    np.testing.assert_array_equal(*fits)

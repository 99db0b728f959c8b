"""``discriminant`` with the fixed covariances."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist

from hdda import coef, datasets, discriminant, lda, plot, predict, sda
from hdda.classification.discriminant import COVARIANCES
from hdda.sklearn import Discriminant
from tests.classification.auto.samples import counted


def sample(n=60, p=300, seed=0):
    """Three classes that differ in the first 12 features; whole numbers, so that offsets are exact."""
    y = np.arange(n) % 3
    x = np.random.default_rng(seed).normal(size=(n, p))
    x[:, :12] += 2 * (y[:, None] == np.arange(12) % 3)
    return np.round(100 * x), y


@pytest.mark.parametrize(
    ("score", "counts"),
    [("t", {"fndr": 166, "fdr": 53, "hc": 129}), ("cat", {"fndr": 131, "fdr": 62, "hc": 116})],
)
def test_the_gene_counts_published_for_singh(score, counts):
    """From the Singh example of Ahdesmäki and Strimmer's sda package."""
    x, y = datasets.singh2002()
    assert {s: len(discriminant(x, y, "shrinkage", score, s).selected) for s in counts} == counts


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize(("score", "select"), [("t", "fdr"), ("cat", "hc"), ("cat", 12), ("auto", "auto")])
def test_any_covariance_goes_with_any_selection(covariance, score, select):
    (x, y), (new, truth) = sample(), sample(300, seed=1)
    fit = discriminant(x, y, covariance, score, select)
    if covariance != "ridge":  # whose tuning redoes the selection
        kept = discriminant(x[:, fit.selected], y, covariance, select=None)
        assert_allclose(
            predict(fit, new, "posterior"), predict(kept, new[:, fit.selected], "posterior"), atol=1e-6
        )
    assert np.mean(predict(fit, new) != truth) < 1 / 3  # half the error of guessing
    assert fit.selected[0] < 12


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize(("scale", "offset"), [(1, 1e9), (1e-140, 0), (1e140, 0)])
def test_origin_and_common_unit_do_not_matter(covariance, scale, offset):
    (x, y), new = sample(30, 50), sample(20, 50, seed=1)[0]
    expected = predict(discriminant(x, y, covariance, select=None), new, type="posterior")
    moved = discriminant(x * scale + offset, y, covariance, select=None)
    assert_allclose(predict(moved, new * scale + offset, type="posterior"), expected, atol=1e-6)


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_constants_are_harmless_and_a_perfect_separator_is_used(covariance):
    y = np.arange(12) % 2
    x = np.column_stack([np.full(12, 0.1), 5.0 * y])
    assert predict(discriminant(x, y, covariance, select=None), [[7, 5], [-7, 0]]).tolist() == [1, 0]
    nothing = discriminant(x[:, :1], y, covariance, prior=[0.3, 0.7])
    assert_allclose(predict(nothing, [[9.0]], type="posterior"), [[0.3, 0.7]])


def test_the_full_covariance_is_lda_in_any_units(dataset):
    iris = dataset("iris")
    x, y = iris.iloc[:, :4], iris["Species"]
    prior = {"virginica": 0.5, "setosa": 0.2, "versicolor": 0.3}
    fit = discriminant(x * [1e9, 1, 1, 1e-9], y, "full", select=None, prior=prior)
    assert_allclose(predict(fit, type="posterior"), predict(lda(x, y, prior=prior), x).posterior, atol=1e-10)


def test_shrinkage_is_sda_given_its_priors():
    x, y = sample(50)
    reference = sda(x, y)
    fit = discriminant(x, y, "shrinkage", select=None, prior=reference.freqs)
    assert_allclose(coef(fit).iloc[1:].T, reference.beta)
    assert_allclose(coef(fit).iloc[0], reference.alpha)


def test_coefficients_give_the_scores():
    x, y = sample()
    fit = discriminant(x, y, "thomaz", "t", 5)
    table = coef(fit)
    assert table.index[1:].tolist() == fit.selected.tolist()
    assert_allclose(
        x[:, fit.selected] @ table.iloc[1:].to_numpy() + table.iloc[0].to_numpy(), predict(fit, x, "scores")
    )


def test_cross_validation_sees_when_correlations_matter():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    x = rng.normal(size=(200, 6)) + 5 * rng.normal(size=(200, 2)) @ rng.normal(size=(2, 6))
    x[:, 0] += 4 * y
    assert float(discriminant(x, y, "ridge", select=None).notes[0].split()[-1].rstrip(".")) >= 0.9
    assert "q = 1" not in discriminant(x, y, "factor", select=None, q="auto").notes[0]


def test_tuning_copes_with_a_class_of_one():
    x, y = sample(31)
    y[-1] = 3
    assert predict(discriminant(x, y, "ridge"), x).iloc[-1] == 3


def test_a_formula_keeps_incomplete_rows_in_the_prediction(dataset):
    iris = dataset("iris")
    iris.iloc[4, 0] = np.nan
    fit = discriminant("Species ~ log(Sepal.Length) + Petal.Width", iris, "shrinkage", select=None)
    classes = predict(fit, iris)
    assert classes.index.equals(iris.index)
    assert np.flatnonzero(classes.isna()).tolist() == [4]
    assert len(predict(fit)) == 149


def test_a_fit_is_independent_of_its_data_and_pickles():
    x, y = sample()
    fit = discriminant(x, y, "factor", "cat", "hc", q=2)
    new, expected = x.copy(), predict(fit, x, "scores")
    x[:] = 0
    fit.selected[:] = 0
    assert_array_equal(predict(pickle.loads(pickle.dumps(fit)), new, "scores"), expected)


def test_the_printout_says_what_was_chosen():
    x, y = sample()
    text = str(discriminant(pd.DataFrame(x).add_prefix("g"), y, "ridge", "t", 12))
    assert "Covariance: ridge" in text
    assert "12 of 300; leading: g" in text
    assert "cross-validation: alpha = " in text


def test_plots(dataset):
    iris = dataset("iris")
    fit = discriminant("Species ~ .", iris, "full", select=None)
    points = np.vstack([dots.get_offsets() for dots in plot(fit).collections])
    assert_allclose(pdist(points), pdist(predict(lda("Species ~ .", iris), iris).x), atol=1e-9)
    panels = plot(fit, "ranking", top=2)
    assert [panel.get_title() for panel in panels] == ["setosa", "versicolor", "virginica"]
    assert [label.get_text() for label in panels[0].get_yticklabels()] == ["Petal.Length", "Petal.Width"]


@pytest.mark.parametrize(
    "options",
    [
        {"covariance": "banded"},
        {"score": "z"},
        {"select": 0},
        {"select": 2.5},
        {"select": True},
        {"q": 2},
        {"prior": [1, 1, 1]},
    ],
    ids=str,
)
def test_a_bad_option_is_named(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        discriminant(*sample(), **options)


@pytest.mark.parametrize(
    "options", [{}, {"select": 20}, {"covariance": "shrinkage", "select": None, "transform": "counts"}]
)
def test_coefficients_refer_to_the_transformed_features(options):
    x, y = counted(60, 0)
    x = pd.DataFrame(x, index=np.arange(60) + 5).add_prefix("g")
    fit = discriminant(x, y, **options)
    coef, features = fit.coef(), fit.transform(x[x.columns[::-1]])
    scores = features[coef.index[1:]] @ coef.iloc[1:] + coef.iloc[0]
    np.testing.assert_allclose(scores, fit.predict(x, type="scores"), atol=1e-9)
    np.testing.assert_allclose(scores, fit.predict(type="scores"), atol=1e-9)
    assert features.index.equals(x.index)
    assert "Transform:  normal scores" in str(fit)


@pytest.mark.parametrize("options", [{"transform": None}, {"covariance": "shrinkage"}])
def test_without_a_transform_the_rule_is_linear_in_the_raw_features(options):
    x, y = counted(60, 0)
    fit = discriminant(x, y, **options)
    coef = fit.coef()
    scores = x[:, list(coef.index[1:])] @ coef.to_numpy()[1:] + coef.to_numpy()[0]
    np.testing.assert_allclose(scores, fit.predict(x, type="scores"), atol=1e-9)
    np.testing.assert_array_equal(fit.transform(x), x)
    assert "Transform" not in str(fit)
    with pytest.raises(ValueError, match="transform"):
        discriminant(x, y, transform="log")


@pytest.mark.parametrize("transform", ["auto", None, "normal"])
def test_the_estimator_has_the_same_transforms(transform):
    x, y = counted(60, 0)
    expected = discriminant(x, y, transform=transform).predict(x, type="posterior")
    np.testing.assert_allclose(Discriminant(feature_transform=transform).fit(x, y).predict_proba(x), expected)


def test_the_copies_of_a_row_in_a_bootstrap_draw_stay_together():
    rng = np.random.default_rng(0)
    x, y, rows = pd.DataFrame(rng.standard_normal((60, 200))), np.arange(60) % 2, rng.integers(60, size=60)
    expected = discriminant(x.iloc[rows], y[rows], groups=pd.factorize(rows)[0]).coef()
    assert_array_equal(discriminant(x.iloc[rows], y[rows]).coef(), expected)
    assert not np.allclose(discriminant(x.iloc[rows], y[rows], groups=False).coef(), expected)


def test_update_takes_none_for_no_transform_and_remembers_it():
    x, y = counted(40, 0, p=60)
    fit = discriminant("y ~ .", pd.DataFrame(x).add_prefix("g").assign(y=y)).update(transform=None)
    assert fit.settings.transform is None
    assert fit.update(seed=1).settings.transform is None


def test_a_coin_toss_for_each_subject_gives_no_sure_answers():
    rng, patient = np.random.default_rng(0), np.repeat(np.arange(40), 4)
    x = pd.DataFrame(rng.standard_normal((40, 80))[patient] + rng.normal(0, 0.2, (160, 80))).add_prefix("g")
    y, new = rng.permutation(np.arange(40) % 2)[patient], rng.standard_normal((300, 80))

    def share_sure(fit):
        return np.mean(fit.predict(pd.DataFrame(new).add_prefix("g"), type="posterior").max(axis=1) > 0.9)

    table = x.assign(patient=patient, y=y.astype(str))
    assert share_sure(discriminant(x, y)) > 0.3
    assert share_sure(discriminant(x, y, groups=patient)) < 0.03
    assert share_sure(discriminant("y ~ .", table, groups="patient")) < 0.03
    with pytest.raises(ValueError, match=r"'patient'.*groups="):
        discriminant("y ~ .", table)
    assert len(discriminant("y ~ g0 + g1", table, "full", select=None).selected) == 2

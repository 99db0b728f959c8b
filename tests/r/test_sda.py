"""sda and corpcor, where R gives no answer or a wrong one."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hdda
from hdda import HddaWarning, catscore, cov_shrink, plot, predict, sda, sda_ranking, var_shrink


@pytest.fixture
def genes():
    y = np.arange(24) % 2
    x = np.random.default_rng(0).normal(size=(24, 250))
    x[:, :5] += 3 * y[:, None]
    return np.round(50 * x * np.linspace(1, 3, 250)), y


def test_an_offset_changes_no_estimate(genes):
    x, y = genes
    assert_allclose(var_shrink(x + 1e9), var_shrink(x), rtol=1e-9)
    assert_allclose(catscore(x + 1e9, y), catscore(x, y), atol=1e-6)


def test_mostly_constant_features_leave_a_usable_rule(genes):
    x, y = genes
    x[:, 100:] = 0
    with pytest.warns(HddaWarning, match="150 instances"):
        fit = sda(x, y)
    assert predict(fit, x).class_.tolist() == y.tolist()
    assert not fit.beta.iloc[:, 100:].to_numpy().any()


def test_few_features_are_ranked_against_the_theoretical_null(dataset):
    iris = dataset("iris")
    with pytest.warns(HddaWarning, match="theoretical"):
        ranking = sda_ranking("Species ~ .", iris)
    assert ranking.index[0] == "Petal.Length"
    assert (ranking["lfdr"].iloc[:3] < 0.01).all()


def test_the_ranking_is_plotted_after_pickling(genes):
    ranking = sda_ranking(*genes, diagonal=True)
    panels = plot(pickle.loads(pickle.dumps(ranking)), top=5)
    assert [int(label.get_text()) for label in panels[0].get_yticklabels()] == ranking["idx"].head().tolist()
    assert_allclose(panels[1].lines[1].get_xdata(), ranking["t.1"].head())


@pytest.mark.parametrize("name", ["cor_shrink", "cov_shrink", "invcov_shrink"])
def test_a_matrix_that_cannot_fit_is_refused_with_its_size(name):
    with pytest.raises(ValueError, match=r"2,000,000 x 2,000,000 matrix of 32,000\.0 GB"):
        getattr(hdda, name)(np.zeros((3, 2_000_000)))


def test_nothing_is_printed_unless_asked(genes, capsys):
    sda(*genes)
    assert capsys.readouterr().out == ""
    sda(*genes, lambda_=0.25, verbose=True)
    assert "Specified shrinkage intensity lambda (correlation matrix): 0.25" in capsys.readouterr().out


def test_bad_arguments_are_named(genes):
    x, y = genes
    with pytest.raises(ValueError, match="lambda_var"):
        sda(x, y, lambda_var=2)
    with pytest.raises(ValueError, match="class of its own"):
        sda(x[:2], y[:2])
    with pytest.raises(ValueError, match="w must"):
        cov_shrink(x, w=-np.ones(len(x)))


def test_a_null_from_a_handful_of_features_warns_as_fdrtool_does(genes):
    x, y = genes
    with pytest.warns(HddaWarning, match="too few input"), pytest.warns(HddaWarning, match="Censored sample"):
        sda_ranking(x[:, 3:12], y)

import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

from hdda import fdrtool, hc_score, hc_thresh, locfdr, plot


@pytest.fixture
def z():
    rng = np.random.default_rng(1)
    return np.concatenate([rng.normal(0, 1.2, 3000), rng.normal(4, 1, 150)])


def test_results_keep_the_index_and_outlive_the_input(z):
    scores = pd.Series(z.copy(), [f"g{j}" for j in range(len(z))])
    first, second = fdrtool(scores), locfdr(scores)
    scores[:] = 0
    first, second = pickle.loads(pickle.dumps((first, second)))
    pd.testing.assert_series_equal(first.lfdr, pd.Series(fdrtool(z).lfdr, scores.index))
    pd.testing.assert_series_equal(second.fdr, pd.Series(locfdr(z).fdr, scores.index))
    assert hc_score(first.pval).index.equals(scores.index)


@pytest.mark.parametrize("scale", [1e-200, 1e-5, 1e100])
def test_fdrtool_ignores_the_units(z, scale):
    np.testing.assert_allclose(fdrtool(z * scale).lfdr, fdrtool(z).lfdr, rtol=1e-6)


def test_infinite_scores_and_perfect_correlations_are_discoveries(z):
    assert fdrtool(np.append(z, -np.inf)).lfdr[-1] < 1e-3
    assert fdrtool(np.append(np.tanh(z / 8), 1), "correlation").lfdr[-1] < 1e-3


def test_locfdr_errors_ignore_a_shift(z):
    base, moved = locfdr(z), locfdr(z + 3)
    np.testing.assert_allclose(moved.mat["lfdrse"], base.mat["lfdrse"], rtol=1e-5)
    np.testing.assert_allclose(moved.fp0.loc[["mleSD", "cmeSD"]], base.fp0.loc[["mleSD", "cmeSD"]], rtol=1e-5)


@pytest.mark.filterwarnings("ignore::hdda.conditions.HddaWarning")
def test_locfdr_errors_match_the_bootstrap(z):
    rng, breaks = np.random.default_rng(2), np.linspace(-4, 6, 60)
    fits = [locfdr(rng.choice(z, len(z)), breaks) for _ in range(150)]
    fit = locfdr(z, breaks)
    spread = np.std([each.fp0.loc[["mlest", "cmest"]] for each in fits], axis=0)
    np.testing.assert_allclose(fit.fp0.loc[["mleSD", "cmeSD"]], spread, rtol=0.3)
    tail = np.std([np.log(each.mat["fdr"][45]) for each in fits])
    assert fit.mat["lfdrse"][45] == pytest.approx(tail, rel=0.3)


def test_hc_thresh_searches_large_p_values_by_default():
    p = np.linspace(0.9, 1, 100)
    assert hc_thresh(p) == 0.9
    assert hc_score(p)[0] > 80


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda z: fdrtool(np.append(z, np.nan)), "x has missing"),
        (lambda z: fdrtool([]), "x is empty"),
        (lambda z: fdrtool(z.astype(str)), "x must be numbers"),
        (lambda z: fdrtool(z, "correlation"), "range -1 to 1"),
        (lambda z: fdrtool(z, "studentt"), "statistic"),
        (lambda z: fdrtool(np.zeros(300)), "no null distribution"),
        (lambda z: hc_thresh([0.1], alpha0=2), "alpha0"),
        (lambda z: locfdr(z, bre=5), "bre"),
        (lambda z: locfdr(z, bre=1e9), "bre"),
        (lambda z: locfdr(z, pct=0.6), "pct"),
        (lambda z: locfdr(z, sw=2), "sw"),
        (lambda z: locfdr(np.ones(300)), "hardly vary"),
        (lambda z: locfdr(np.append(z - 4, z + 4), nulltype=2), "CM estimation failed"),
    ],
)
def test_bad_input_is_named(z, call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(z)


def test_plots_show_the_fit_only_when_asked(z):
    out = fdrtool(z)
    assert not pyplot.get_fignums()
    grid, drawn = plot(out)[2].lines[0].get_data()
    assert drawn[np.abs(grid - abs(z[0])).argmin()] == pytest.approx(out.lfdr[0])
    np.testing.assert_array_equal(plot(locfdr(z), 4)[1].lines[0].get_ydata(), locfdr(z).mat["fdr"])
    hc_thresh(out.pval, 0.1, plot=True)
    assert len(pyplot.gca().lines[0].get_xdata()) == 315

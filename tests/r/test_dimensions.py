"""prcomp, plsr, pcr and regsubsets where R is no guide: by identities, by brute force and on bad input."""

import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose

import hdda
from hdda.regression.subsets import Leaders, search_exhaustive


def sample(n, p, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p)) + rng.normal(size=(n, 1))
    return x, x[:, :3].sum(axis=1) + rng.normal(size=n)


@pytest.mark.parametrize("shape", [(30, 400), (400, 30)])
@pytest.mark.parametrize("decades", [1, 2.9, 5, 9])
def test_small_components_keep_their_accuracy(shape, decades):
    rng = np.random.default_rng(0)
    left, right = (np.linalg.qr(rng.normal(size=(side, 30)))[0] for side in shape)
    values = np.logspace(0, -decades, 30)
    fit = hdda.prcomp(left * values @ right.T, center=False)
    assert_allclose(fit.sdev * np.sqrt(shape[0] - 1), values, rtol=1e-9, atol=1e-15)


@pytest.mark.parametrize("repeats", [0, 3])
def test_the_axes_of_wide_data_are_orthonormal(repeats):
    x = sample(20, 500)[0]
    x = np.vstack([x, x[:repeats]])
    fit = hdda.prcomp(x)
    assert_allclose(fit.rotation.T @ fit.rotation, np.eye(len(x)), atol=1e-12)
    assert_allclose(fit.predict(x), fit.x, atol=1e-11)


@pytest.mark.parametrize("door", [hdda.plsr, hdda.pcr])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("p", [6, 90])
def test_a_segment_is_predicted_by_a_fit_without_it(door, scale, p):
    x, y = sample(24, p)
    x[:, 0] = np.arange(24) == 2  # constant without the first segment
    x[3, 1] = 1e5
    fit = door(x, y, ncomp=3, scale=scale, validation="CV", segments=4, segment_type="consecutive")
    expected = door(x[6:, 1:], y[6:], ncomp=3, scale=scale).predict(x[:6, 1:])
    assert_allclose(fit.validation.pred[:6, 0], expected, rtol=1e-7)


@pytest.mark.parametrize("door", [hdda.plsr, hdda.pcr])
def test_components_beyond_the_rank_change_nothing(door):
    x, y = sample(40, 4)
    x = np.column_stack([x, x[:, 0] - x[:, 1], np.full(40, 0.1)])
    with pytest.warns(hdda.HddaWarning, match="constant.*X6"):
        fit = door(x, y, scale=True, validation="LOO")
    design = np.column_stack([np.ones(40), x[:, :4]])
    least_squares = design @ np.linalg.lstsq(design, y, rcond=None)[0]
    assert_allclose(fit.predict(x, ncomp=[4, 5, 6]), np.tile(least_squares, (3, 1)).T, atol=1e-9)
    assert_allclose(fit.validation.PRESS[0, 3:], fit.validation.PRESS[0, 3])


def test_test_errors_skip_incomplete_rows_and_take_arrays():
    x, y = sample(40, 4)
    d = pd.DataFrame(x, columns=list("abce")).assign(y=y)
    gappy = d.assign(y=d["y"].mask(d.index == 0), a=d["a"].mask(d.index == 1))
    expected = hdda.RMSEP(hdda.plsr(x, y), newdata=x[2:], newy=y[2:]).val
    assert_allclose(hdda.RMSEP(hdda.plsr("y ~ .", d), newdata=gappy).val, expected)


def test_the_rule_finds_a_direction_that_one_component_misses():
    rng = np.random.default_rng(0)
    y = np.arange(120) % 2
    x = rng.normal(size=(120, 60)) + 6 * rng.normal(size=(120, 1)) + np.outer(y, np.arange(60) < 20) * 1.5
    errors = hdda.compare(x, y, rules=["pls", "dlda"], seed=1).table["error"]
    assert errors["pls"] < 0.1 < 0.3 < errors["dlda"]


@pytest.mark.filterwarnings("ignore::hdda.HddaWarning")
@pytest.mark.parametrize(
    ("n", "nvmax", "aliased"), [(40, 11, False), (40, 11, True), (7, 5, False), (40, 2, True)]
)
def test_the_exhaustive_search_agrees_with_brute_force(n, nvmax, aliased):
    x, y = sample(n, 11, seed=n + nvmax)
    if aliased:
        x[:, 4], x[:, 6] = x[:, 0] + x[:, 1], 3.0
    found = hdda.regsubsets(x, y, nvmax=nvmax, nbest=4).summary()
    centred, expected = x - x.mean(axis=0), []
    for size in range(1, nvmax + 1):
        subsets = itertools.combinations(range(11), size)
        fits = [np.linalg.lstsq(centred[:, subset], y - y.mean(), rcond=1e-9) for subset in subsets]
        expected += sorted(rss[0] for _, rss, rank, _ in fits if rank == size)[:4]
    assert_allclose(found.rss, expected, rtol=1e-8)


@pytest.mark.parametrize("method", ["exhaustive", "forward", "backward", "seqrep"])
def test_coefficients_belong_to_the_summary_s_model_despite_aliasing(method):
    x, y = sample(40, 6)
    x[:, 2] = x[:, 0] + x[:, 1]
    with pytest.warns(hdda.HddaWarning, match="1 linear dependencies found: 'c'"):
        fit = hdda.regsubsets(x, y, method=method, force_out=[5])
    found = fit.summary()
    assert found.which.index.tolist() == [1, 2, 3, 4] and not found.which["f"].any()
    for id, rss in enumerate(found.rss, 1):
        assert fit.coef(id).index.tolist() == found.which.columns[found.which.iloc[id - 1]].tolist()
        assert_allclose(np.sum((y - fit.predict(x, id)) ** 2), rss)


def test_no_exchange_improves_on_sequential_replacement():
    x, y = sample(25, 12)
    found = hdda.regsubsets(x, y, method="seqrep", intercept=False, nvmax=5).summary()
    chosen = set(np.flatnonzero(found.which.iloc[-1]))
    for old, new in itertools.product(chosen, set(range(12)) - chosen):
        assert np.linalg.lstsq(x[:, list(chosen - {old} | {new})], y, rcond=None)[1][0] > found.rss[-1]


def test_a_search_too_large_is_refused_with_its_size():
    with pytest.raises(ValueError, match=r"3\.0e9 subsets.*really_big"):
        hdda.regsubsets(*sample(100, 60))
    with pytest.raises(ValueError, match=r"2\.4e19 subsets, and could not finish"):
        hdda.regsubsets(*sample(100, 1000), really_big=True)


def test_a_running_search_can_be_interrupted():
    def interrupt():
        raise KeyboardInterrupt

    z = np.random.default_rng(0).normal(size=(120, 101)) / 12
    with pytest.raises(KeyboardInterrupt):
        search_exhaustive(z, Leaders(30, 1), interrupt)


X, Y = sample(30, 4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hdda.plsr(X, Y, ncomp=5), "ncomp"),
        (lambda: hdda.plsr(X, Y).predict(X, ncomp=0), "ncomp"),
        (lambda: hdda.plsr(X, ["a", "b"] * 15), "must be numbers"),
        (lambda: hdda.plsr(X * 0, Y), "constant"),
        (lambda: hdda.plsr(X, Y, scale=[1, 2]), "scale"),
        (lambda: hdda.plsr(X, Y, validation="CV", segments=[[0, 1], [2]]), "segments"),
        (lambda: hdda.RMSEP(hdda.pcr(X, Y), "CV"), "validation"),
        (lambda: hdda.RMSEP(hdda.pcr(X, Y), newdata=X), "newy"),
        (lambda: hdda.prcomp("a ~ b", {"a": Y, "b": Y}), "no response"),
        (lambda: hdda.prcomp("~ .", {"a": Y, "g": ["u", "v"] * 15}), "'g'"),
        (lambda: hdda.regsubsets(X, Y * 0), "constant"),
        (lambda: hdda.regsubsets(X, X[:, :2]), "y"),
        (lambda: hdda.regsubsets(X, Y, force_in="z"), "'z'"),
        (lambda: hdda.regsubsets(X, Y, force_in=0, force_out="a"), "both"),
        (lambda: hdda.regsubsets(X, Y).coef(0), "counts from 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_plots_show_the_fits_numbers():
    fit, components, subsets = hdda.plsr(X, Y, validation="LOO"), hdda.prcomp(X), hdda.regsubsets(X, Y)
    assert_allclose(hdda.validationplot(fit).lines[0].get_ydata(), hdda.RMSEP(fit).val[0, 0])
    assert_allclose(hdda.plot(fit).collections[0].get_offsets()[:, 1], fit.validation.pred[:, 0, -1])
    assert_allclose([bar.get_height() for bar in hdda.plot(components).patches], components.sdev**2)
    assert_allclose(hdda.biplot(components, scale=0).collections[0].get_offsets(), components.x.iloc[:, :2])
    top = hdda.plot(subsets).images[0].get_array()[-1]
    assert (top == 0).tolist() == subsets.summary().which.iloc[subsets.summary().bic.argmin()].tolist()
    pyplot.close("all")

"""What R's answers cannot show: labels, long vectors and refusals."""

import pickle

import numpy as np
import pandas as pd
import pytest

import hdda

RNG = np.random.default_rng(0)
EDGES = [0, 0.5, 1, np.nan, 1e-310]
UNIT = np.concatenate([RNG.random(30_000), RNG.random(10_000) ** 20, np.repeat(EDGES, 50)])
LINE = np.concatenate([RNG.normal(0, 8, 40_000), np.repeat([*EDGES, np.inf, -np.inf, -0.0], 50)])


@pytest.mark.parametrize("lower_tail", [True, False])
@pytest.mark.parametrize(
    ("name", "parameters"),
    [("norm", ()), ("logis", ()), ("t", (4.5,)), ("chisq", (3,)), ("f", (3, 20))],
)
def test_long_vectors_agree_with_short_ones(name, parameters, lower_tail):
    for kind, values, log_p in (("p", LINE, False), ("p", LINE, True), ("q", UNIT, False)):
        function, options = getattr(hdda, kind + name), {"lower_tail": lower_tail, "log_p": log_p}
        in_parts = [function(part, *parameters, **options) for part in np.array_split(values, 10)]
        np.testing.assert_allclose(function(values, *parameters, **options), np.concatenate(in_parts), 1e-13)


def test_repeated_counts_agree_with_single_ones():
    counts = RNG.integers(-2, 14, 40_000)
    for function in (hdda.dbinom, hdda.pbinom):
        np.testing.assert_array_equal(function(counts, 10, 0.3), function(counts, np.full(40_000, 10), 0.3))


def test_labels_are_kept_and_inputs_left_alone():
    z = pd.Series([1.0, None], ["a", "b"], name="z", dtype="Float64")
    pd.testing.assert_series_equal(hdda.pnorm(z, 1), pd.Series([0.5, np.nan], z.index, name="z"))
    frame = pd.DataFrame([[1.0, 1.0], [2.0, 2.0]], z.index, ["u", "v"])
    pd.testing.assert_frame_equal(hdda.pnorm(frame, frame["u"]), frame * 0 + 0.5)
    assert hdda.pchisq(3, frame["u"]).index.equals(z.index)
    assert hdda.pbinom(np.inf, 3, 0.5) == 1
    assert type(hdda.qnorm(0.5)) is float
    assert hdda.pnorm([]).shape == hdda.dbinom([], 1, 0.5).shape == (0,)
    p = np.array([0.0, 0.2, 1.0])
    hdda.qnorm(p, 1, 2), hdda.dnorm(p)
    assert p.tolist() == [0, 0.2, 1]


def test_labelled_counts_are_matched_by_name():
    counts = pd.Series({"b": 30, "a": 10})
    assert hdda.chisq_test(counts, p={"a": 0.25, "b": 0.75}).statistic == 0
    crossed = pd.DataFrame([[50, 12], [3, 35]], ["no", "yes"], ["no", "yes"])
    assert hdda.mcnemar_test(crossed[["yes", "no"]]).p_value == hdda.mcnemar_test(crossed).p_value


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_units_do_not_matter(unit):
    x, y = np.random.default_rng(1).normal(size=(2, 61))
    for test in (hdda.t_test, hdda.cor_test, lambda x, _: hdda.shapiro_test(x)):
        assert test(x * unit, y * unit).p_value == pytest.approx(test(x, y).p_value)
    limits = [hdda.wilcox_test(x * k, y * k, conf_int=True).conf_int / k for k in (1, unit)]
    np.testing.assert_allclose(*limits, atol=1e-3)


def test_a_result_pickles():
    test = hdda.chisq_test(hdda.table(["a", "b"] * 20, ["u", "u", "v", "v"] * 10))
    assert str(pickle.loads(pickle.dumps(test))) == str(test)


WITH_MARGINS = pd.DataFrame([[1, 2], [3, 4], [4, 6]], ["a", "b", "All"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hdda.pnorm([1, 2, 3], [1, 2]), "shapes"),
        (lambda: hdda.pnorm("1"), "q must be numbers"),
        (lambda: hdda.pnorm(pd.Series([1, 2]), pd.Series([1, 2], [1, 0])), "indexes"),
        (lambda: hdda.pt(1, 2, lower_tail="FALSE"), "lower_tail"),
        (lambda: hdda.t_test([1, 2, np.inf]), "infinite"),
        (lambda: hdda.t_test([1, 2, 3], ["a", "b", "a"]), "y must be numeric"),
        (lambda: hdda.t_test([1, 2, 3], [1]), "not enough 'y'"),
        (lambda: hdda.t_test("x ~ g", {"x": [1], "g": [1]}, paired=True), "Pair"),
        (lambda: hdda.cor_test("y ~ x", {"x": [1, 2, 3], "y": [1, 2, 4]}), "~ x \\+ y"),
        (lambda: hdda.wilcox_test(np.arange(300), np.arange(300) + 0.5, exact=True), "exact=False"),
        (lambda: hdda.chisq_test(WITH_MARGINS), "margin 'All'"),
        (lambda: hdda.chisq_test(["a", "b"]), "table\\(x\\)"),
        (lambda: hdda.chisq_test(["1", "2"]), "table\\(x\\)"),
        (lambda: hdda.chisq_test(pd.Categorical([1, 2])), "table\\(x\\)"),
        (lambda: hdda.chisq_test([[1, 2], [3, 4]], False), "y is not used"),
        (lambda: hdda.fisher_test([[1, 2, 3], [3, 4, 5]], alternative="less"), "two-by-two"),
        (lambda: hdda.fisher_test([[1, -2], [3, 4]]), "nonnegative"),
        (lambda: hdda.mcnemar_test([1, 2, 1], [2, 3, 3]), "same levels"),
        (lambda: hdda.binom_test(5, 3), "n must be at least 5"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()

"""pROC and ROCR: definitions, awkward input and plots. R's own numbers are in the parity cases."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, strategies as st
from matplotlib import pyplot

import hdda

Y = pd.Series([0, 0, 1, 0, 1, 0, 1, 1, 0, 1, 0, 0])
P = pd.Series([1, 2, 2, 3, 4, 4, 5, 6, 7, 8, 0, 2.5]) / 10
tied_scores = st.lists(st.integers(-3, 3).map(float), min_size=1, max_size=12).map(np.array)


def pairwise_area(controls, cases):
    return np.mean((np.sign(cases[:, None] - controls) + 1) / 2)


@given(tied_scores, tied_scores)
def test_the_curve_follows_its_definition(controls, cases):
    curve = hdda.roc(controls=controls, cases=cases)
    sign = 1 if np.median(controls) <= np.median(cases) else -1
    assert curve.direction == {1: "<", -1: ">"}[sign]
    assert curve.auc == pytest.approx(pairwise_area(sign * controls, sign * cases))
    assert curve.sensitivities.tolist() == [np.mean(sign * cases > sign * t) for t in curve.thresholds]
    for focus in ("specificity", "sensitivity"):
        parts = [hdda.auc(curve, partial_auc=ends, partial_auc_focus=focus) for ends in ([0, 0.3], [0.3, 1])]
        assert sum(parts) == pytest.approx(curve.auc)


@pytest.mark.filterwarnings("ignore:the area is 1")
@given(tied_scores, tied_scores)
def test_the_bootstrap_is_that_of_resampled_rows(controls, cases):
    hdda.set_seed(1)
    interval = hdda.ci_auc(controls=controls, cases=cases, direction="<", method="bootstrap", boot_n=5)
    hdda.set_seed(1)
    areas = [
        pairwise_area(*(v[hdda.sample_rows(len(v), replace=True)] for v in (controls, cases)))
        for _ in range(5)
    ]
    assert list(interval) == pytest.approx(np.quantile(areas, [0.025, 0.5, 0.975]))


def test_every_form_gives_the_same_area():
    d = pd.DataFrame({"y": Y, "p": P})
    areas = [
        hdda.auc(Y == 1, P.astype("float32")),
        hdda.auc(list(Y - 0.5), d[["p"]]),
        hdda.auc(pl.Series(Y.to_numpy()), pl.Series(P.to_numpy())),
        hdda.auc(pd.Categorical(Y, [-1, 0, 1]), pd.Categorical(P, ordered=True)),
        hdda.auc("y ~ I(-p)", d),
        hdda.auc(formula="y ~ p", data=d),
        hdda.auc(d, "y", "p"),
        pickle.loads(pickle.dumps(hdda.roc(Y, P).auc)),
    ]
    assert areas == pytest.approx([27 / 35] * len(areas))


def test_results_do_not_change_with_the_users_arrays():
    y, p = Y.to_numpy().copy(), P.to_numpy().copy()
    curve, counted = hdda.roc(y, p), hdda.prediction(p, y)
    assert p.tolist() == P.tolist()
    y[:], p[:] = 0, 0
    assert curve.cases.tolist() == P[Y == 1].tolist()
    assert counted.predictions[0].tolist() == P.tolist()


def test_a_threshold_parts_neighbouring_floats():
    curve = hdda.roc([0, 1], [1, np.nextafter(1, 2)])
    assert hdda.coords(curve, curve.thresholds[1], ret=["tp", "fp"]).to_numpy().tolist() == [[1, 0]]


def test_equivalent_inputs_give_the_same_point():
    curve = hdda.roc(Y, P)
    points = [
        hdda.coords(curve, *x) for x in ((6 / 7, "sp"), (1 / 7, "fpr"), (1, "fp"), (3, "tp"), (0.4, "fnr"))
    ]
    assert pd.concat(points).to_numpy() == pytest.approx(np.tile([0.45, 6 / 7, 0.6], (5, 1)))


def test_replicates_without_a_class_are_left_out():
    hdda.set_seed(1)
    with pytest.warns(hdda.HddaWarning, match="lack a class"):
        interval = hdda.ci_auc([0, 1, 0, 1], [1, 2, 3, 4], method="bootstrap", boot_stratified=False)
    assert np.isfinite(interval).all()


def test_rocr_measures_where_r_is_wrong():
    counted = hdda.prediction([4, 3, 2, 1], [1, 0, 1, 0])
    assert hdda.performance(counted, "prbe").y_values[0].tolist() == [0.5]
    rmse = [hdda.performance(hdda.prediction(P, labels), "rmse").y_values for labels in (Y, Y + 1)]
    assert rmse[0] == rmse[1]
    assert hdda.performance(hdda.prediction([-np.inf, 0, np.inf], [0, 1, 1]), "auc").y_values == [1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hdda.roc(P, Y), "classes come first"),
        (lambda: hdda.roc(Y * 0, P), "two classes"),
        (lambda: hdda.roc(Y, P.where(Y == 0)), "no case"),
        (lambda: hdda.roc(Y, P[::-1]), "indexes"),
        (lambda: hdda.roc(Y, P[1:]), "12 and 11"),
        (lambda: hdda.roc(Y, Y.astype("category")), "numeric or ordered"),
        (lambda: hdda.roc(Y, np.c_[P, P]), "2 columns"),
        (lambda: hdda.roc(Y, P.replace(0.3, np.inf)), "position 3"),
        (lambda: hdda.roc(Y, P.replace(0.3, np.nan), na_rm=False), "position 3"),
        (lambda: hdda.roc(Y, P, levels=["no", "yes"]), "'0', '1'"),
        (lambda: hdda.roc(Y, P, print_auc=True), "plot=True"),
        (lambda: hdda.auc(hdda.roc(Y, P), direction=">"), "already built"),
        (lambda: hdda.ci(Y, P, partial_auc=[1, 0.8], method="delong"), "partial"),
        (lambda: hdda.ci(Y, P, smooth=True), "smoothed"),
        (lambda: hdda.coords(hdda.roc(Y, P), 2, "sensitivity"), "range 0 to 1"),
        (lambda: hdda.roc_test(hdda.roc(Y, P), hdda.roc(Y[1:], P[1:]), paired=True), "different responses"),
        (lambda: hdda.roc_test(hdda.roc(Y, P), hdda.roc(Y, P, partial_auc=[1, 0.5])), "different partial"),
        (lambda: hdda.multiclass_roc(Y, pd.DataFrame({"a": P, "b": P})), "no columns"),
        (lambda: hdda.prediction(np.c_[P, P], Y), "positive class's column"),
        (lambda: hdda.prediction(P.replace(0.3, np.nan), Y), "position 3"),
        (lambda: hdda.performance(hdda.prediction(P, Y), "auc", alpha=1), "'alpha'"),
        (lambda: hdda.plot(hdda.performance(hdda.prediction(P, Y), "auc")), "single number"),
        (lambda: hdda.plot(hdda.roc(Y, P), add=True), "open plot"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_memory_is_a_few_numbers_for_each_row():
    rng = np.random.default_rng(0)
    y, p = rng.integers(2, size=100_000), rng.random(100_000)
    hdda.ci_auc(Y, P)
    tracemalloc.start()
    hdda.ci_auc(y, p, method="bootstrap", boot_n=30)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * p.nbytes


@pytest.mark.parametrize("options", [{}, {"legacy_axes": True}, {"percent": True}])
def test_overlaid_curves_follow_the_first_ones_axes(options):
    hdda.roc(Y, P, plot=True, **options)
    hdda.plot(hdda.roc(Y, P), add=True, print_auc=True, label="again", col=2, lty=2)
    ax = hdda.plot(hdda.performance(hdda.prediction(P, Y), "tpr", "fpr"), add=True, col="grey40")
    _, first, second, third = (line.get_xydata() for line in ax.lines)
    assert second == pytest.approx(first)
    assert third[::-1] == pytest.approx(first)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["again, AUC: 0.771"]
    assert len(pyplot.get_fignums()) == 1


def test_the_shaded_area_is_the_partial_area():
    curve = hdda.roc(Y, P, partial_auc=[0.9, 0.5], partial_auc_focus="se")
    ax = curve.plot(auc_polygon=True, band=True, print_thres=True)
    x, y = ax.patches[0].get_xy().T
    assert abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2 == pytest.approx(curve.auc)
    assert len(ax.patches) == 2
    assert ax.texts[0].get_text() == "0.350 (0.714, 0.800)"


@pytest.mark.parametrize("avg", ["vertical", "horizontal", "threshold"])
def test_the_mean_of_equal_runs_is_their_curve(avg):
    runs = hdda.performance(hdda.prediction([P, P], [Y, Y]), "tpr", "fpr")
    x, y = hdda.plot(runs, avg=avg, spread_estimate="stderror").lines[0].get_xydata().T
    assert np.diff(x) @ (y[1:] + y[:-1]) / 2 == pytest.approx(27 / 35, abs=0.005)


def test_cutoffs_are_coloured_and_marked():
    curve = hdda.performance(hdda.prediction(P, Y), "tpr", "fpr")
    ax = hdda.plot(curve, colorize=True, print_cutoffs_at=[0.45])
    assert ax.texts[0].xy == pytest.approx((1 / 7, 0.6))
    assert ax.figure.axes[1].get_ylabel() == "Cutoff"

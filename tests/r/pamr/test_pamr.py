import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hdda
from hdda import (
    HddaWarning,
    pamr_adaptthresh,
    pamr_confusion,
    pamr_cv,
    pamr_fdr,
    pamr_listgenes,
    pamr_predict,
    pamr_train,
    set_seed,
)


@pytest.fixture(scope="module")
def khan(dataset):
    return dataset("khan2001")


@pytest.fixture(scope="module")
def fit(khan):
    return pamr_train(*khan)


def test_the_overall_error_rate_is_errors_over_samples(fit):
    confusion = pamr_confusion(fit, 6)
    assert confusion.error == 23 / 88
    assert str(confusion).endswith("Overall error rate= 0.261")


def test_the_start_of_the_search_is_judged_on_the_same_path_as_its_rivals(fit):
    assert pamr_adaptthresh(fit, ntries=1, full_out=True).rocs[0] == pytest.approx(26.1, abs=0.01)


def test_folds_keep_the_options_of_the_fit(khan):
    x, y = khan
    options = {"scale_sd": False, "sign_contrast": "positive", "threshold": 1.5}
    fit, test = pamr_train(x, y, **options), np.arange(88) % 2 == 0
    cv = pamr_cv(fit, x, y, folds=[np.flatnonzero(test), np.flatnonzero(~test)])
    half = pamr_train(x[~test], y[~test], prior=fit.prior, se_scale=fit.se_scale, **options)
    assert_allclose(cv.prob[test, :, 0], pamr_predict(half, x[test], 1.5, "posterior"), atol=1e-12)


def test_a_fold_that_holds_a_whole_class_is_reported(khan, fit):
    x, y = khan
    rare = np.asarray(y == "non-SRBCT") | (np.arange(88) % 3 == 0)
    with pytest.warns(HddaWarning, match="non-SRBCT"):
        cv = pamr_cv(fit, x, y, folds=[np.flatnonzero(rare), np.flatnonzero(~rare)])
    assert np.isfinite(cv.loglik).all()


def test_a_formula_drops_incomplete_rows_in_every_later_step(dataset):
    d = dataset("iris")
    d.iloc[[3, 70], 1] = np.nan
    whole = d.dropna()
    by_formula, by_arrays = pamr_train("Species ~ .", d), pamr_train(whole.iloc[:, :4], whole["Species"])
    logliks = []
    for arguments in ((by_formula, d), (by_formula,), (by_arrays, whole, whole["Species"])):
        set_seed(1)
        logliks.append(pamr_cv(*arguments).loglik)
    assert_allclose(logliks[:2], [logliks[2]] * 2)
    assert np.flatnonzero(pamr_predict(by_formula, d, 12).isna()).tolist() == [3, 70]


def test_a_subset_of_genes_in_another_order_is_still_found(dataset):
    d = dataset("iris")
    x, y = d.iloc[:, :4].to_numpy(), d["Species"].array
    expected = pamr_predict(pamr_train(x, y), x, 1, "posterior")
    assert_allclose(pamr_predict(pamr_train(x, y, gene_subset=[3, 2, 1, 0]), x, 1, "posterior"), expected)


def test_edits_to_large_data_change_no_prediction_and_stop_a_refit(khan, monkeypatch):
    monkeypatch.setattr("hdda.r.pamr.train.MAX_BYTES_COPIED", 0)
    x, y = khan[0].copy(), khan[1]
    fit = pamr_train(x, y)
    x[:, 5] += 1
    assert_array_equal(fit.prob, pamr_train(*khan).prob)
    with pytest.raises(ValueError, match="x has been changed"):
        pamr_adaptthresh(fit)


def test_edits_to_small_data_do_not_reach_the_fit(khan):
    x, y = pd.DataFrame(khan[0][:, :60]), khan[1]
    fit = pamr_train(x, y)
    before = pamr_adaptthresh(fit)
    x.iloc[:, :] = 0.0
    assert_array_equal(pamr_adaptthresh(fit), before)


def test_results_pickle(fit):
    set_seed(1)
    for result in (fit, pamr_cv(fit), pamr_fdr(fit, nperms=3), pamr_confusion(fit, 2)):
        assert str(pickle.loads(pickle.dumps(result))) == str(result)


@pytest.mark.parametrize("order", "CF")
def test_training_makes_no_copy_of_large_data(order):
    x = np.asarray(np.random.default_rng(0).normal(size=(200, 6000)), order=order)
    pamr_train(x[:20, :9], np.arange(20) % 2)
    tracemalloc.start()
    pamr_cv(pamr_train(x, np.arange(200) % 2))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.6 * x.nbytes


def test_a_threshold_that_leaves_no_gene_lists_none(khan, fit):
    assert pamr_listgenes(fit, *khan, threshold=100).shape == (0, 6)


def test_gene_names_are_listed_beside_their_positions(fit):
    genes = pamr_listgenes(fit, threshold=6, genenames=[f"gene {j}" for j in range(2308)])
    assert genes["name"].tolist() == [f"gene {j}" for j in genes["id"]]


@pytest.mark.parametrize(
    "options",
    [
        {"threshold": [1, -1]},
        {"threshold": [np.inf]},
        {"n_threshold": 0},
        {"offset_percent": 101},
        {"threshold_scale": [1, 1, 0, 1, 1]},
        {"se_scale": [1, 1]},
        {"prior": [-1, 1, 1, 0, 0]},
        {"sign_contrast": "up"},
        {"hetero": "normal"},
        {"gene_subset": [0, 2308]},
        {"gene_subset": np.zeros(2308, dtype=bool)},
        {"sample_subset": [0.5, 3]},
        {"ngroup_survival": 2},
    ],
)
def test_bad_options_are_named(khan, options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        pamr_train(*khan, **options)


def test_bad_arguments_of_later_steps_are_named(khan, fit):
    x, y = khan
    with pytest.raises(ValueError, match="folds"):
        pamr_cv(fit, x, y, folds=[np.arange(40), np.arange(50, 88)])
    with pytest.raises(ValueError, match="x has 80 rows"):
        pamr_cv(fit, x[:80], y[:80])
    with pytest.raises(ValueError, match="y must hold the classes"):
        pamr_fdr(fit, x, np.arange(88) % 5)
    with pytest.raises(ValueError, match="threshold"):
        pamr_confusion(fit, 100)
    with pytest.raises(TypeError, match="pamr_train"):
        pamr_predict(x, x, 1)


def test_plots_show_the_curve_and_the_surviving_genes(fit):
    set_seed(1)
    cv = pamr_cv(fit)
    assert_array_equal(hdda.plot(cv).lines[0].get_ydata(), cv.error)
    assert len(hdda.plot(cv, by_class=True).containers) == 6
    assert_array_equal(hdda.plot(fit).lines[0].get_ydata(), fit.errors / 88)
    panels, genes = hdda.plot(fit, threshold=5), pamr_listgenes(fit, threshold=5)
    assert [label.get_text() for label in panels[0].get_yticklabels()] == genes["id"].astype(str).tolist()
    bars = [len(panel.collections[0].get_segments()) for panel in panels]
    assert bars == (genes.iloc[:, 1:] != 0).sum().tolist()


def test_a_gene_list_takes_its_threshold_where_r_does_and_prints_every_column(khan, fit):
    genes = pamr_listgenes(fit, khan[0], 6)
    pd.testing.assert_frame_equal(genes, pamr_listgenes(fit, *khan, threshold=6))
    assert "av-rank-in-CV" in pamr_listgenes(fit, khan[0], 6, pamr_cv(fit))
    header, first, *_ = str(genes).splitlines()
    assert header.split() == list(genes.columns)
    assert [float(cell) for cell in first.split()[2:]] == genes.iloc[0, 1:].tolist()
    assert str(pamr_listgenes(fit, threshold=100)).split() == list(genes.columns)


def test_permutations_are_not_kept(khan, fit):
    pamr_fdr(fit, nperms=1)
    tracemalloc.start()
    pamr_fdr(fit, nperms=100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * fit.centroids.to_numpy().nbytes


def test_the_legend_of_many_classes_leaves_the_curves_in_view(fit):
    ax = pamr_cv(fit).plot(by_class=True)
    ax.figure.canvas.draw()
    assert ax.get_window_extent().x1 <= ax.get_legend().get_window_extent().x0


def test_the_gene_list_does_not_wrap():
    x, y = hdda.datasets.khan2001()
    fit = hdda.pamr_train(x, y)
    header = str(hdda.pamr_listgenes(fit, x, y, 7, fitcv=hdda.pamr_cv(fit))).splitlines()[0]
    assert len(header) > 80 and header.split()[-1] == "prop-selected-in-CV"


def test_many_classes_are_fitted_and_cross_validated_without_holding_every_score():
    x, y = np.random.default_rng(0).normal(size=(3000, 20)), np.arange(3000) % 200
    tracemalloc.start()
    fit = pamr_train(x, y, remove_zeros=False)
    cv = pamr_cv(fit, nfold=3)
    assert np.isfinite(cv.loglik).all()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 3000 * 200 * 30 / 4
    for step in (0, 9):
        assert fit.errors[step] == np.sum(pamr_predict(fit, x, fit.threshold[step]).to_numpy() != y)


@pytest.mark.parametrize("p", [10, 100], ids=["scores on demand", "scores kept"])
def test_posteriors_along_the_path_survive_edits_of_the_data_and_pickling(p, monkeypatch):
    monkeypatch.setattr("hdda.r.pamr.train.MAX_BYTES_COPIED", 0)
    monkeypatch.setattr("hdda.classification.shrunken_centroids.SCORES_PER_BLOCK", 1)
    x, y = np.random.default_rng(0).normal(size=(150, p)), np.arange(150) % 3
    fit = pamr_train(x, y)
    cv = pamr_cv(fit, nfold=2)
    expected = pamr_predict(fit, x, fit.threshold[3], type="posterior")
    x[:] = 0
    fit, cv = pickle.loads(pickle.dumps((fit, cv)))
    assert_allclose(fit.prob[:, :, 3], expected)
    assert_array_equal((cv.prob.argmax(axis=1) != y[:, None]).sum(axis=0), cv.errors)
    assert_allclose(cv.loglik, np.log(cv.prob[np.arange(150), y]).mean(axis=0))

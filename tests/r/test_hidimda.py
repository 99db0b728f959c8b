import pickle

import numpy as np
import pandas as pd
import pytest

import hdda
from hdda import DACrossVal, Dlda, Mlda, RFlda, SelectV, Slda, coef, lda, predict, runif, set_seed

CLASSIFIERS = [Dlda, Mlda, Slda, RFlda]


def classes_apart(n=45, p=300, n_classes=3, seed=0):
    codes = np.arange(n) % n_classes
    x = np.random.default_rng(seed).normal(size=(n, p))
    x[:, :6] += 3 * np.cos(np.outer(codes, np.arange(1, 7)))
    return x, np.array(list("abcde"))[codes]


@pytest.mark.parametrize("train", CLASSIFIERS)
def test_forms_classify_alike_with_the_given_labels(train):
    x, y = classes_apart()
    new, prior = np.random.default_rng(1).normal(size=(200, 300)), {"c": 0.7, "a": 0.2, "b": 0.1}
    canonical, direct = (train(x, y, prior=prior, ldafun=form) for form in ("canonical", "classification"))
    pd.testing.assert_series_equal(predict(canonical, new).class_, predict(direct, new).class_)
    assert predict(canonical, x).class_.tolist() == y.tolist()
    assert canonical.prior.tolist() == [0.2, 0.1, 0.7]
    assert coef(canonical) is canonical.scaling


@pytest.mark.parametrize("train", CLASSIFIERS)
@pytest.mark.parametrize("selector", [SelectV, "none"])
def test_fit_outlives_its_data_and_ignores_an_offset(train, selector):
    x, y = classes_apart()
    expected = predict(train(x, y, VSelfunct=selector), x).ZsqDistances
    far = x + 1e8
    fit = train(far, y, VSelfunct=selector)
    far[:] = 0
    assert len(pickle.dumps(fit)) < x.nbytes / 2
    found = predict(pickle.loads(pickle.dumps(fit)), x + 1e8).ZsqDistances
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)


def test_formula_matches_columns_by_name_and_keeps_missing_rows(dataset):
    iris = dataset("iris")
    fit, new = Mlda("Species ~ .", data=iris), iris.iloc[[0, 60, 120], ::-1].copy()
    new.iloc[1, 1] = np.nan
    found = predict(fit, new).class_
    assert found.index.equals(new.index)
    assert found.isna().tolist() == [False, True, False]
    pd.testing.assert_frame_equal(fit.scaling, Mlda(data=iris.iloc[:, :4], grouping=iris["Species"]).scaling)


def test_one_feature_still_gives_every_class(dataset):
    iris = dataset("iris")
    found = predict(Dlda("Species ~ Petal.Width", iris), iris, grpcodes=[3, 2, 1])
    assert found.class_.iloc[[0, 60, 149]].tolist() == [3, 2, 1]
    assert found.Z.shape == (150, 1)


def test_unshrunken_rule_is_fishers(dataset):
    iris = dataset("iris")
    fit = Slda("Species ~ .", iris, ldafun="classification")
    posterior = np.asarray(predict(lda("Species ~ .", iris), iris).posterior)
    np.testing.assert_allclose(predict(fit, iris).x, np.log(posterior[:, 1:] / posterior[:, :1]), rtol=1e-8)
    assert fit.SSig.Intst == 0


def test_own_selector_gets_its_arguments():
    x, y = classes_apart()
    fit = Dlda(x, y, VSelfunct=lambda data, grouping, last: {"vkptInd": [last, 0]}, last=7)
    assert fit.vkpt.tolist() == [7, 0]
    assert fit.means.columns.tolist() == ["X8", "X1"]


@pytest.mark.parametrize("method", ["ExpHC", "HC", "Fdr", "Fair", "fixedp"])
def test_constant_columns_shift_nothing_and_maxp_holds(method):
    x, y = classes_apart(n_classes=2)
    kept = SelectV(np.column_stack([np.ones((45, 2)), x]), y, method, maxp=3).vkptInd
    assert sorted(kept) == sorted(SelectV(x, y, method, maxp=3).vkptInd + 2)
    assert 1 <= len(kept) <= 3


def test_factor_count_is_chosen_on_held_out_rows():
    rng = np.random.default_rng(2)
    y = np.arange(120) % 2
    x = rng.normal(size=(120, 2)) @ rng.normal(0, 4, (2, 30)) + rng.normal(size=(120, 30)) + 0.7 * y[:, None]
    seen = []

    def everything(data, grouping):
        seen.append(len(data))
        return {"vkptInd": range(30)}

    set_seed(1)
    assert RFlda(x, y, q="CVq", CVqtrials=[0, 1, 2], VSelfunct=everything).q == 2
    assert seen == [80, 80, 80, 120]


def test_factor_fit_draws_no_random_numbers_and_is_triangular():
    set_seed(1)
    expected = runif(1)
    set_seed(1)
    loadings = RFlda(*classes_apart(), q=3, VSelfunct="none").SigFq.B
    assert runif(1) == expected
    assert not np.triu(loadings, 1).any()


def test_no_factors_is_the_diagonal_rule():
    x, y = classes_apart()
    pd.testing.assert_frame_equal(RFlda(x, y, q=0).scaling, Dlda(x, y).scaling)


def test_cross_validation_tests_each_sample_once(dataset):
    x, y = dataset("khan2001")
    set_seed(1)
    result = DACrossVal(x[:, :100], y, Dlda, CVrep=2, prior=[0.2] * 5)
    np.testing.assert_array_equal(result[:, :, 0].reshape(2, 10, 5).sum(axis=1), [np.bincount(y.codes)] * 2)


def test_cross_validation_is_honest_on_noise():
    x = np.random.default_rng(3).normal(size=(60, 2000))
    set_seed(1)
    result = DACrossVal(x, np.arange(60) % 2, Dlda, kfold=5, CVrep=3, Selmethod="fixedp", maxp=30)
    assert 0.35 < result[:, :, 1].mean() < 0.65


def test_cross_validation_counts_a_lone_sample_as_missed():
    x, y = classes_apart()
    y[0] = "z"
    totals = DACrossVal(x, y, Dlda, kfold=3, CVrep=1).sum(axis=0)
    assert totals[-1].tolist() == [1, 1]


def test_cross_validation_takes_other_algorithms(dataset):
    iris = dataset("iris")
    assert DACrossVal(iris.iloc[:, :4], iris["Species"], lda, CVrep=1)[:, :, 1].mean() < 0.05

    def evaluate(fit, data, grouping):
        return {"Ng": [len(data)] * 3, "err": fit.prior}

    result = DACrossVal("Species ~ .", iris, Dlda, evaluate, kfold=2, CVrep=1)
    np.testing.assert_allclose(result, np.broadcast_to([75, 1 / 3], (2, 3, 2)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x, y: Dlda(x.T, y), "transposed"),
        (lambda x, y: Dlda(x, y, Selmetod="HC"), "Selmetod"),
        (lambda x, y: Dlda(x, y, VSelfunct="none", maxp=3), "maxp"),
        (lambda x, y: Dlda(x, y, VSelfunct=lambda *_: {"vkptInd": [300]}), "vkptInd"),
        (lambda x, y: Dlda(x, y, prior=[1, 1, 1]), "prior"),
        (lambda x, y: Mlda(x, y, PCAstep=True), "PCAstep"),
        (lambda x, y: RFlda(x, y, nstarts=2), "nstarts"),
        (lambda x, y: RFlda(x, y, q=6), "maxq"),
        (lambda x, y: SelectV(x, y, maxp=0), "maxp"),
        (lambda x, y: DACrossVal(x, y), "TrainAlg"),
        (lambda x, y: predict(Dlda(x, y), x, grpcodes=[1, 1, 2]), "grpcodes"),
        (lambda x, y: predict(Dlda(x, y), x, nbvrs=3), "nbvrs"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(*classes_apart())


def test_the_classification_form_lists_named_columns_even_if_all_are_kept():
    x = pd.DataFrame({"a": [1, 2, 3, 4, 5, 6, 7, 9], "b": [2, 1, 4, 3, 7, 5, 9, 8]})
    fit = hdda.Mlda(x, list("uuuuvvvv"), VSelfunct="none", ldafun="classification")
    assert '[1] "a" "b"\nNumber of variables kept: 2' in str(fit)

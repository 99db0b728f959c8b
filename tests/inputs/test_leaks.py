"""No door lets a fit see what it is tested on."""

import numpy as np
import pandas as pd
import pytest

import hdda
from hdda.inputs.copies import check_new_rows, find_copies
from hdda.sklearn import Discriminant, HigherCriticismSelector, NearestShrunkenCentroids
from tests.parity.answers import dataset


def noise(sizes=(60, 20), p=4):
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(sum(sizes), p))).add_prefix("g")
    return x, pd.Series(pd.Categorical(np.repeat(["a", "b"], sizes)), name="y")


def upsampled(p=4):
    hdda.set_seed(1)
    d = hdda.upSample(*noise(p=p))
    return d.drop(columns="Class"), d["Class"]


def mice():
    """Four near copies of each of 30 mice, whose classes have nothing to do with their features."""
    x, y = noise((15, 15))
    rows = np.random.default_rng(1).permutation(np.repeat(np.arange(30), 4))
    jitter = np.random.default_rng(2).normal(scale=0.01, size=(120, 4))
    return (
        (x.iloc[rows] + jitter).assign(y=y.array[rows], mouse=[f"m{i}" for i in rows]).reset_index(drop=True)
    )


def test_upsampled_copies_are_held_out_together():
    x, y = upsampled()
    assert hdda.compare(x, y, ["knn"], seed=1, groups=False).table.loc["knn", "error"] < 0.25
    assert hdda.compare(x, y, ["knn"], seed=1).table.loc["knn", "error"] > 0.4
    assert hdda.tune(hdda.svm, x, y, gamma=5, groups=False).best_performance < 0.15
    assert hdda.tune(hdda.svm, x, y, gamma=5).best_performance > 0.35


def test_an_estimator_tunes_on_whole_copies():
    x, y = upsampled(p=30)
    new = pd.DataFrame(np.random.default_rng(1).normal(size=(50, 30)), columns=x.columns)
    by_copy = Discriminant().fit(x, y, groups=pd.factorize(x["g0"])[0])
    np.testing.assert_allclose(Discriminant().fit(x, y).predict_proba(new), by_copy.predict_proba(new))


def test_copies_are_found_after_a_split():
    x, y = upsampled()
    train = np.arange(120) % 11 < 8
    assert y[train].value_counts().nunique() == 2
    assert hdda.compare(x[train], y[train], ["knn"], seed=1).table.loc["knn", "error"] > 0.4
    with pytest.raises(ValueError, match="are training rows too"):
        hdda.compare(x[train], y[train], ["knn"], test=(x[~train], y[~train]))


def test_default_folds_keep_copies_together():
    x, y = upsampled(p=20)
    ids = hdda.cv_glmnet(x, y, family="binomial").foldid
    assert pd.Series(ids).groupby(x["g0"]).nunique().max() == 1
    for cv in hdda.pamr_cv(hdda.pamr_train(x, y), x, y), hdda.rda_cv(hdda.rda(x, y), x, y):
        assert sorted(np.concatenate(cv.folds)) == list(range(120))
        assert not any(x["g0"].iloc[fold].isin(x["g0"].iloc[-fold]).any() for fold in cv.folds)


def test_coarse_features_repeat_without_being_copies():
    rng = np.random.default_rng(0)
    for p in (2, 5, 8, 12):
        for _ in range(25):
            x, labels = rng.integers(0, 2, (100, p)).astype(float), np.tile([0, 1], 50)
            assert find_copies(x, None, labels) is None
            check_new_rows(x, labels, 70, "")


@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray, lambda x: (3 * x).round()])
def test_test_rows_must_not_be_training_rows(form):
    x, y = noise((40, 40))
    train, test = np.arange(80) % 4 > 0, np.arange(80) % 4 < 2
    arguments = {"rules": ["lda"], "test": (form(x[test]), y[test])}
    with pytest.raises(ValueError, match="of the 40 test rows are training rows too"):
        hdda.compare(form(x[train]), y[train], **arguments)
    assert len(hdda.compare(form(x[train]), y[train], groups=False, **arguments).predictions) == 40


def test_tune_holds_out_subjects():
    d = mice()
    hdda.set_seed(1)
    with pytest.raises(ValueError, match=r"same 'mouse'.*groups="):
        hdda.tune(hdda.svm, "y ~ . - mouse", data=d)
    assert hdda.tune(hdda.svm, "y ~ . - mouse", data=d, gamma=5, groups=False).best_performance < 0.05
    assert hdda.tune(hdda.svm, "y ~ .", data=d, gamma=5, groups="mouse").best_performance > 0.35
    for sampling in ("cross", "fix", "bootstrap"):
        control = hdda.tune_control(sampling=sampling)
        tuned = hdda.tune_knn(d.iloc[:, :4], d["y"], k=1, groups=d["mouse"], tunecontrol=control)
        assert not any(d["mouse"].iloc[rows].isin(d["mouse"].iloc[-rows]).any() for rows in tuned.train_ind)


def test_train_holds_out_subjects_and_copies():
    d, grid = mice(), {"k": [1]}
    with pytest.raises(ValueError, match=r"same 'mouse'.*groupKFold"):
        hdda.train("y ~ . - mouse", d, "knn")
    hdda.set_seed(1)
    control = hdda.trainControl(index=hdda.groupKFold(d["mouse"], 5))
    assert (
        hdda.train("y ~ . - mouse", d, "knn", tuneGrid=grid, trControl=control).results["Accuracy"].max()
        < 0.65
    )
    for method in ("boot", "cv", "LOOCV"):
        fit = hdda.train(*upsampled(), "knn", tuneGrid=grid, trControl=hdda.trainControl(method))
        assert fit.results["Accuracy"].max() < 0.65


def test_group_folds_are_those_of_r():
    group = np.repeat(list("mbzcakd"), [2, 1, 3, 2, 1, 2, 1])
    hdda.set_seed(1)
    held_out = {name: "".join(pd.unique(group[-rows])) for name, rows in hdda.groupKFold(group).items()}
    assert held_out == {"Fold1": "mc", "Fold2": "a", "Fold3": "b", "Fold4": "k", "Fold5": "zd"}


def test_cv_glmnet_asks_for_the_folds_of_subjects():
    d = mice()
    with pytest.raises(ValueError, match=r"same 'mouse'.*foldid"):
        hdda.cv_glmnet("y ~ .", d, family="binomial")
    foldid = pd.factorize(d["mouse"])[0] % 10 + 1
    assert hdda.cv_glmnet("y ~ .", d, family="binomial", type_measure="class", foldid=foldid).cvm.min() > 0.3


@pytest.mark.parametrize(
    "fit",
    [
        lambda formula, d: hdda.tune(hdda.svm, formula, data=d),
        lambda formula, d: hdda.cv_glmnet(formula, d, family="binomial"),
        lambda formula, d: hdda.train(formula, d, "lda"),
        hdda.discriminant,
    ],
)
def test_the_response_is_refused_inside_a_term(fit):
    x, y = noise()
    with pytest.raises(ValueError, match="response 'y' is used in"):
        fit("y ~ g0 + I(g1 + as.numeric(y))", x.assign(y=y))


@pytest.mark.parametrize(
    "fit",
    [hdda.discriminant, hdda.naiveBayes, hdda.svm, hdda.glmnet, hdda.sda, hdda.knn_cv, Discriminant().fit],
)
def test_the_response_is_refused_among_the_features(fit):
    x, y = noise()
    d = x.assign(ill=y.cat.codes)
    with pytest.raises(ValueError, match="response itself, in column 'ill'"):
        fit(d, d["ill"])
    with pytest.raises(ValueError, match="response itself, in column 'ill'"):
        fit(d, d["ill"].map({0: "well", 1: "ill"}))


def test_cross_validated_components_refuse_the_response_inside_a_term():
    with pytest.raises(ValueError, match="response 'g0' is used in"):
        hdda.plsr("g0 ~ g1 + I(g0 + g2)", noise()[0], validation="CV")


def losing_a_class():
    x, _ = noise()
    y = np.repeat(["u", "v", "w", "w"], 20)
    return x.assign(y=y, g1=x["g1"].mask(y == "u"))


@pytest.mark.filterwarnings("ignore::hdda.HddaWarning")
@pytest.mark.parametrize(
    "fit",
    [
        lambda formula, d: hdda.tune(hdda.svm, formula, data=d),
        lambda formula, d: hdda.cv_glmnet(formula, d, family="binomial"),
        lambda formula, d: hdda.train(formula, d, "lda", na_action="na.omit"),
        hdda.discriminant,
    ],
)
def test_no_estimate_is_made_without_a_class(fit):
    with pytest.raises(ValueError, match="class 'u' has a missing value, in 'g1'"):
        fit("y ~ .", losing_a_class())


@pytest.mark.parametrize("fit", [hdda.lda, hdda.multinom, hdda.svm])
def test_a_lost_class_of_text_is_named_like_an_empty_level(fit):
    with pytest.warns(hdda.HddaWarning, match="class 'u'"):
        fit("y ~ .", losing_a_class())


def test_given_resamples_must_not_overlap():
    with pytest.raises(ValueError, match="share 20 rows in Resample1"):
        hdda.trainControl(index=[np.arange(60)], indexOut=[np.arange(40, 80)])


def test_likelihoods_of_other_rows_are_not_compared():
    x, y = noise()
    d = x.assign(y=y)
    with pytest.raises(ValueError, match="same rows"):
        hdda.lrtest(hdda.lm("g0 ~ g1", d[:40]), hdda.lm("g0 ~ g1 + g2", d[40:]))
    assert hdda.lrtest(hdda.lm("g0 ~ g1", d), hdda.lm("g0 ~ g1 + g2", d[::-1]))["Df"].iloc[1] == 1


def test_an_estimator_is_not_scored_against_other_rows():
    x, y = noise()
    with pytest.raises(ValueError, match="indexes"):
        Discriminant("diagonal").fit(x, y).score(x, y[::-1])


@pytest.mark.parametrize(
    ("positions", "n"),
    [
        (lambda x, y: hdda.sample(range(80), 50), 80),
        (lambda x, y: hdda.sample(list(range(80)), 50), 80),
        (lambda x, y: hdda.sample(np.arange(80), 80, replace=True), 80),
        (lambda x, y: hdda.svm(x, y, kernel="linear", fitted=False).index, 80),
        (lambda x, y: hdda.discriminant(x, y, select=5).selected, 300),
        (lambda x, y: Discriminant(select=5).fit(x, y).selected_, 300),
        (lambda x, y: NearestShrunkenCentroids(threshold=1).fit(x, y).selected_, 300),
        (lambda x, y: HigherCriticismSelector().fit(x, y).selected_, 300),
        (lambda x, y: hdda.sda_ranking(x, y)["idx"][:5], 300),
        (lambda x, y: hdda.sda_ranking(x, y).head()["idx"].to_numpy(), 300),
        (lambda x, y: hdda.sda_ranking(x, y).query("score > 2").loc[:, "idx"], 300),
        (
            lambda x, y: next(iter(hdda.glmnet(x, y, "binomial").predict(s=0.05, type="nonzero").values())),
            300,
        ),
        (lambda x, y: hdda.pamr_train(x, y, gene_subset=[3, 7, 9]).gene_subset, 300),
        (lambda x, y: hdda.pamr_train(x, y, sample_subset=np.arange(0, 80, 2)).sample_subset, 80),
    ],
)
def test_positions_take_the_minus_sign(positions, n):
    found = positions(*noise(p=300))
    assert 0 < len(set(found)) < n
    assert (-found).tolist() == (~found.to_numpy() if isinstance(found, pd.Series) else ~found).tolist()
    assert (-found).tolist() == sorted(set(range(n)) - set(found))


def _held_out(formula, data):
    hdda.set_seed(1)
    fit = hdda.train(formula, data=data, method="lda", trControl=hdda.trainControl(method="cv", number=5))
    return [list(rows) for rows in fit.control.index.values()]


def _plain_folds(y):
    hdda.set_seed(1)
    fit = hdda.train(
        np.random.default_rng(0).normal(size=(len(y), 1)),
        y.array,
        method="lda",
        trControl=hdda.trainControl(method="cv", number=5),
    )
    return [list(rows) for rows in fit.control.index.values()]


def test_ties_of_rounded_features_are_no_copies():
    iris, auto = dataset("iris"), dataset("Auto")
    assert find_copies(iris[["Petal.Length", "Petal.Width"]], None, pd.factorize(iris.Species)[0]) is None
    auto = auto.assign(high=pd.Categorical(auto.mpg > auto.mpg.median()))
    assert _held_out("high ~ cylinders + weight", auto) == _plain_folds(auto.high)
    assert find_copies(auto[["cylinders", "weight"]], None, auto.high.cat.codes.to_numpy()) is None


def test_an_expanded_table_of_counts_has_no_copies():
    cells = hdda.expand_grid(a=list("pqr"), b=list("uv"), y=["no", "yes"])
    cells["Freq"] = [90, 4, 30, 11, 55, 2, 7, 60, 21, 3, 40, 9]
    rows = cells.loc[cells.index.repeat(cells.Freq)]
    assert _held_out("y ~ a + b", rows) == _plain_folds(rows.y)


def test_stacked_tables_of_coarse_features_have_no_copies():
    draw = np.random.default_rng(0)
    first, second = (pd.DataFrame(draw.integers(2, size=(100, 3))) for _ in range(2))
    stacked = pd.concat([first, second])
    assert find_copies(stacked, stacked.index, None) is None
    for table in (first, stacked):
        resample = table.sample(frac=1, replace=True, random_state=0)
        assert find_copies(resample, resample.index, None) is not None


def test_a_name_that_recurs_now_and_then_is_held_out_together():
    with pytest.warns(hdda.HddaWarning, match="'name'.*held out together"):
        result = hdda.compare("factor(origin) ~ mpg + weight", data=dataset("Auto"), rules=["dlda"], seed=1)
    assert "each of 301 groups whole" in str(result)

"""What R cannot judge of `train`: estimators, rules, workers, failures, leaks and bad input."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import hdda
from hdda import set_seed, train, trainControl
from hdda.conditions import HddaWarning

FOLDS = trainControl("cv", 3)
ROC = {"classProbs": True, "summaryFunction": hdda.twoClassSummary}


@pytest.fixture
def d():
    rng = np.random.default_rng(0)
    y = np.resize(["no", "yes"], 60)
    table = pd.DataFrame(rng.normal(size=(60, 3)) + np.outer(y == "yes", [2, 0, 0]), columns=["a", "b", "c"])
    set_seed(1)
    return table.assign(y=y).set_axis(range(100, 160))


def test_an_estimator_is_tuned_on_the_folds_that_the_fit_reports(d):
    from sklearn.model_selection import cross_val_score
    from sklearn.tree import DecisionTreeClassifier

    tree, x = DecisionTreeClassifier(random_state=0), d[["a", "b", "c"]]
    fit = train(x, d["y"], tree, tuneGrid=pd.DataFrame({"max_depth": [1, None]}), trControl=FOLDS)
    splits = [(np.asarray(rows), np.asarray(-rows)) for rows in fit.control.index.values()]
    assert fit.results["Accuracy"][1] == pytest.approx(cross_val_score(tree, x, d["y"], cv=splits).mean())
    assert fit.predict(d).tolist() == fit.finalModel.predict(x).tolist()
    assert hdda.varImp(fit).importance["Overall"].idxmax() == "a"
    assert not hasattr(tree, "tree_")


def test_a_regressor_with_weights_agrees_with_lm(d):
    from sklearn.linear_model import LinearRegression

    results = []
    for method in (LinearRegression(), "lm"):
        set_seed(2)
        results.append(train("a ~ b + y", d, method, weights="abs(c)", trControl=FOLDS).results["RMSE"][0])
    assert results[0] == pytest.approx(results[1])


@pytest.mark.parametrize("rule", ["dlda", "sda+cat+2", "pam+t+2", "svm", "factor1"])
def test_a_rule_of_compare_is_a_method(d, rule):
    fit = train("y ~ .", d, rule, trControl=FOLDS)
    assert fit.results["Accuracy"].max() > 0.7
    assert (fit.predict(d) == d["y"]).mean() > 0.7


def test_workers_change_neither_the_result_nor_the_stream(d):
    from distributed import Client

    def run(**where):
        set_seed(3)
        control = trainControl("boot", 6, sampling="up", savePredictions=True)
        return train("y ~ .", d, "knn", tuneGrid={"k": [2, 4]}, trControl=control, **where).pred, hdda.runif(
            1
        )

    here = run()
    with Client(processes=False, n_workers=1, threads_per_worker=2, dashboard_address=None) as client:
        for pred, draw in (run(n_jobs=2), run(scheduler=client)):
            pd.testing.assert_frame_equal(pred, here[0])
            assert draw == here[1]


def test_a_failed_setting_is_reported_and_the_rest_of_its_path_stands(d):
    with pytest.warns(HddaWarning, match="k = 0 in 3 of 3 resamples: k must be at least 1"):
        fit = train("y ~ .", d, "knn", tuneGrid={"k": [0, 5]}, trControl=FOLDS)
    assert fit.results["Accuracy"].isna().tolist() == [True, False]
    assert fit.bestTune["k"].item() == 5
    assert fit.failures["Resample"].tolist() == ["Fold1", "Fold2", "Fold3"]


def test_a_test_row_does_not_shape_the_preprocessing_of_the_others(d):
    control = trainControl(index=[range(40)], savePredictions=True)
    edited = d.assign(b=d["b"].where(d.index < 159, 1e6))
    one, other = (train("a ~ b + c", rows, "knn", "pca", trControl=control).pred for rows in (d, edited))
    pd.testing.assert_frame_equal(one[one["rowIndex"] < 59], other[other["rowIndex"] < 59])


def test_neighbours_fill_gaps_and_the_fit_predicts_without_its_rows(d):
    gappy = d.assign(b=d["b"].mask(d.index == 100))
    fit = train("y ~ .", gappy, "lda", "knnImpute", na_action="na.pass", trControl=FOLDS)
    z = ((gappy.iloc[:, :3] - fit.preProcess.mean) / fit.preProcess.std).to_numpy()
    nearest = 1 + np.argsort(((z[1:] - z[0])[:, [0, 2]] ** 2).sum(axis=1))[:5]
    assert fit.preProcess.predict(gappy)["b"][100] == pytest.approx(z[nearest, 1].mean())
    bare = pickle.loads(pickle.dumps(replace(fit, _training=None)))
    pd.testing.assert_frame_equal(bare.predict(gappy, "prob"), fit.predict(type="prob"))
    assert str(bare) == str(fit)


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"y": "no"}, {}, "at least two classes"),
        ({"y": ["rare"] + ["no"] * 59}, {}, "'rare' has only 1 row"),
        ({"y": ["rare"] * 4 + ["no"] * 56}, {"trControl": trainControl("cv", **ROC)}, "too few for 10 folds"),
        ({"b": [np.nan] + [1.0] * 59}, {}, r"missing.*\bb\b|\bb\b.*missing"),
        ({"y": np.arange(60) % 2}, {}, "make it a factor"),
        ({"b": 1.0}, {}, "every fit failed.*no variation"),
        ({}, {"method": "gbm"}, "HistGradientBoostingClassifier"),
        ({}, {"preProc": "center"}, "write preProcess in full"),
        ({}, {"method": "knn", "k": 3}, "give it in tuneGrid"),
        ({}, {"weights": "abs(a)"}, "cannot use weights"),
        ({}, {"metric": "ROC"}, "classProbs"),
        ({}, {"trControl": trainControl(index=[range(1, 61)])}, "from 0"),
    ],
)
def test_bad_input_is_refused_with_its_cause(d, changes, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        train("y ~ .", d.assign(**changes), **{"method": "lda", **options})


def test_the_plots_show_the_results(d):
    from matplotlib.figure import Figure

    fit, axes = train("y ~ .", d, "knn", trControl=FOLDS), Figure().subplots(3)
    np.testing.assert_allclose(fit.plot(ax=axes[0]).lines[0].get_ydata(), fit.results["Accuracy"])
    assert hdda.varImp(fit).plot(ax=axes[1]).get_yticklabels()[0].get_text() == "a"
    both = hdda.resamples({"knn": fit, "lda": train("y ~ .", d, "lda", trControl=FOLDS)})
    assert both.plot(metric="Kappa", ax=axes[2]).lines[0].get_xdata() == [fit.resample["Kappa"].median()]
    with pytest.warns(HddaWarning, match="different resamples"):
        both.diff()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_glmnets_short_paths_predict_as_the_whole_path_does(n_classes):
    generator = np.random.default_rng(0)
    y = np.arange(90) % n_classes
    x, labels = generator.normal(size=(90, 6)) + y[:, None] / 2, np.array(list("abc"))[y]
    grid = {"alpha": [0.0, 0.0, 1.0, 1.0], "lambda": [0.05, 0.2, 0.05, 0.2]}
    control = trainControl("cv", index={"first": np.arange(60)}, classProbs=True, savePredictions="all")
    held_out = train(x, labels, "glmnet", tuneGrid=grid, trControl=control).pred
    for (alpha, penalty), rows in held_out.groupby(["alpha", "lambda"]):
        setting = {"alpha": [alpha], "lambda": [penalty]}
        whole = train(x[:60], labels[:60], "glmnet", tuneGrid=setting, trControl=trainControl("none"))
        np.testing.assert_allclose(rows["a"], whole.predict(x[60:], type="prob")["a"], rtol=1e-10)

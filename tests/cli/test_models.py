"""``hdda fit``, and ``hdda predict`` with a saved model."""

import io

import numpy as np
import pandas as pd
import pytest

import hdda


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    y = np.resize(["ill", "well"], 60)
    table = pd.DataFrame(rng.normal(size=(60, 3)).round(3) + (y == "ill")[:, None], columns=["a", "b c", "d"])
    table = table.assign(ward=np.resize(["01", "02", "1"], 60), tube=rng.permutation(900)[:60], status=y)
    table.to_csv("known.csv", index=False)
    table.iloc[:9, -2::-1].to_csv("new.csv", index=False, sep=";", decimal=",")
    return table


@pytest.mark.parametrize("rule", ["auto", "svm", "naive_bayes", "lasso"])
def test_a_saved_rule_predicts_as_the_training_file_does(run, table, rule):
    options = "--target", "status", "--rule", rule, "--id", "tube"
    fitted = run("fit", "known.csv", *options, "--out", "model.hdda")
    assert fitted.code == 0 and fitted.out == f"{hdda.load_model('model.hdda')}\n"
    direct, saved = run("predict", "known.csv", "new.csv", *options), run("predict", "model.hdda", "new.csv")
    assert saved.out == direct.out and saved.out.startswith("tube,predicted")


def test_a_linear_rule_gives_its_coefficients(run, table):
    run(
        "fit",
        "known.csv",
        "--target",
        "status",
        "--rule",
        "dlda+t+2",
        "--drop",
        "tube,ward",
        "--out",
        "m.hdda",
    )
    fit = hdda.load_model("m.hdda")
    b = hdda.coef(fit)
    scores = table[b.index[1:]] @ b.iloc[1:] + b.iloc[0]
    np.testing.assert_allclose(
        hdda.logit(fit.predict(table, "posterior")["ill"]), scores["ill"] - scores["well"]
    )


MADE_IN_PYTHON = {
    "glm": (lambda d: hdda.glm("status ~ a + ward + offset(d)", "binomial", d), "predicted", "response"),
    "lm": (lambda d: hdda.lm("d ~ poly(a, 2) + `b c`", d), "predicted", "response"),
    "cv_glmnet": (lambda d: hdda.cv_glmnet("status ~ a + d", d, family="binomial"), "predicted", "response"),
    "multinom": (lambda d: hdda.multinom("status ~ a + ward", d), "p_well", "probs"),
    "svm": (lambda d: hdda.svm(d[["a", "d"]], d["status"]), "predicted", None),
}


@pytest.mark.parametrize(("make", "column", "type"), MADE_IN_PYTHON.values(), ids=MADE_IN_PYTHON)
def test_a_model_saved_in_python_predicts_too(run, table, make, column, type):
    hdda.save_model(fit := make(table), "model.hdda")
    found = pd.read_csv(io.StringIO(run("predict", "model.hdda", "new.csv").out))[column]
    expected = fit.predict(table[:9], **({"type": type} if type else {}))
    assert found.tolist() == (pytest.approx(expected.tolist()) if type else expected.tolist())


def test_mistakes_are_named(run, table):
    x, y = table[["a", "d"]], table["status"]
    hdda.save_model(hdda.pamr_train(x, y), "pam.hdda")
    hdda.save_model(hdda.lda(x.rename(columns={"d": "dose"}), y), "lda.hdda")
    table.to_csv("broken.hdda")
    for command, words in {
        "predict pam.hdda new.csv": "load_model",
        "predict lda.hdda new.csv": "dose",
        "predict lda.hdda new.csv --rule pam": "--rule",
        "predict broken.hdda new.csv": "not a saved model",
        "predict absent.hdda new.csv": "absent.hdda",
        "fit known.csv --target status --out model.pkl": ".hdda",
    }.items():
        failed = run(*command.split())
        assert failed.code == 1 and words in failed.err, command

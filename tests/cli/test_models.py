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
    "train": (lambda d: hdda.train("status ~ a + ward", d, method="lda"), "predicted", None),
    "train svm": (lambda d: hdda.train(d[["a", "d"]], d["status"], method="svmLinear"), "predicted", None),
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


@pytest.mark.parametrize("penalty", [None, 0.05])
def test_a_multinomial_lasso_on_probes_with_awkward_ids(run, penalty):
    rng = np.random.default_rng(0)
    y = np.resize(["a", "b", "c"], 60)
    ids = ["101", "", "205", "101", "333", "404", "570", "618"]
    x = pd.DataFrame(rng.normal(size=(60, 8)) + 2 * np.eye(8)[np.arange(60) % 3], columns=ids)
    x.index = [f"s{i}" for i in range(60)]
    if penalty:
        fit = hdda.glmnet(x, y, family="multinomial", lambda_=penalty)
    else:
        fit = hdda.cv_glmnet(x, y, family="multinomial", nlambda=10)
    hdda.save_model(fit, "model.hdda")
    x.to_csv("new.csv")
    found = pd.read_csv(io.StringIO(run("predict", "model.hdda", "new.csv").out), index_col=0)
    assert found["predicted"].to_dict() == fit.predict(x, type="class").to_dict()
    np.testing.assert_allclose(found[["p_a", "p_b", "p_c"]], fit.predict(x, type="response"))

    x.T.to_csv("turned.csv")
    assert "--transpose" in run("predict", "model.hdda", "turned.csv").err
    assert run("predict", "model.hdda", "turned.csv", "--transpose").out.count("\n") == 61
    x.iloc[:, ::-1].to_csv("reversed.csv")
    assert "in the model's order" in run("predict", "model.hdda", "reversed.csv").err

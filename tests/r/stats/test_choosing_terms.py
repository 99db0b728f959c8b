import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from hdda import HddaWarning, add1, anova, drop1, glm, lm, step, update


def simulated(seed, n=120, p=8):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, p)) + rng.normal(size=(n, 1))).add_prefix("x")
    signal = frame["x0"] - frame["x1"] + frame["x2"] / 3 + rng.logistic(size=n)
    return frame.assign(g=rng.choice(list("abc"), n), h=rng.choice(list("uv"), n), y=(signal > 0) * 1.0)


@pytest.mark.parametrize("shift", [0, 1e6])
def test_linear_shortcuts_equal_refitting(shift):
    data = simulated(0)
    data = data.assign(x1=data["x1"] + shift, near=data["x0"] + 1e-5 * data["x3"], twin=2 * data["x0"])
    fit = lm("y ~ x0 + x1 + g", data, weights="x4^2")
    dropped, added = drop1(fit), add1(fit, ["x2", "h", "near", "twin", "poly(x5, 2)"])
    for sign, table in (("-", dropped), ("+", added)):
        refits = [update(fit, f"~ . {sign} {label}") for label in table.index[1:]]
        assert_allclose(table["RSS"][1:], [other.deviance() for other in refits], rtol=1e-9)
        assert table["Df"][1:].tolist() == [abs(other.rank - fit.rank) for other in refits]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("formula", "direction"), [("y ~ .", "both"), ("y ~ 0 + . + g:h", "backward")])
def test_skipping_hopeless_deletions_leaves_the_path_alone(seed, formula, direction, capsys):
    fit = glm(formula, "binomial", simulated(seed))
    silent = step(fit, direction=direction)
    assert capsys.readouterr().out == ""
    traced = step(fit, direction=direction, trace=1)
    assert silent.anova["Step"].tolist() == traced.anova["Step"].tolist()
    assert silent.anova["AIC"].iloc[-1] == pytest.approx(silent.aic, rel=1e-9)


def test_forward_selection_among_more_columns_than_rows():
    data = simulated(1, n=30, p=600)
    data["y"] = 3 * data["x400"] - 2 * data["x7"] + data["y"] / 10
    best = step(lm("y ~ 1", data), "~ " + " + ".join(data.columns[:-1]), direction="forward", steps=2)
    assert best.formula == "y ~ x400 + x7"


def test_the_chosen_fit_is_an_ordinary_one_with_its_path():
    data = simulated(2)
    fit = lm("y ~ .", data, contrasts={"g": "contr.sum"})
    best = pickle.loads(pickle.dumps(step(fit)))
    plain = lm(best.formula, data)
    assert_allclose(best.predict(data[list(plain.model)]), plain.predict(data))
    assert str(anova(best)) == str(anova(plain))
    assert len(best.anova) > 1
    assert "anova" not in vars(fit)


def test_a_table_is_a_data_frame_that_prints_as_in_r():
    table = pickle.loads(pickle.dumps(anova(lm("y ~ g", simulated(0)))))
    assert repr(table).startswith("Analysis of Variance Table")
    assert "<pre>" in table._repr_html_()
    assert type(table[["Df"]]) is pd.DataFrame
    assert table.loc["g", "Df"] == 2


def test_update_changes_and_removes_arguments():
    data = simulated(0)
    fit = lm("y ~ x0", data, subset="x1 > 0")
    assert update(fit, subset=None).nobs() == len(data)
    assert update(fit, formula="~ . + x2").formula == "y ~ x0 + x2"
    with pytest.raises(TypeError, match="famly"):
        update(fit, famly="binomial")


def test_fits_that_cannot_be_compared():
    data = simulated(0)
    fit = lm("y ~ x0", data)
    with pytest.raises(ValueError, match="same size of dataset"):
        anova(fit, lm("y ~ x0 + x1", data[1:]))
    with pytest.raises(ValueError, match="same rows"):
        anova(fit, lm("y ~ x0 + x1", simulated(1)))
    with pytest.raises(ValueError, match="cannot be compared"):
        anova(fit, glm("y ~ x0", "binomial", data))
    with pytest.warns(HddaWarning, match="response 'x1' removed"):
        assert str(anova(fit, lm("x1 ~ x0", data))) == str(anova(fit))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: drop1(fit, "~ x5"), "not a subset"),
        (lambda fit: drop1(fit, test="Wald"), "test should be one of"),
        (lambda fit: add1(fit), "no terms in scope"),
        (lambda fit: add1(fit, "~ ."), "no terms in scope"),
        (lambda fit: add1(fit, "~ . + x55"), "did you mean 'x5'"),
        (lambda fit: step(fit, {"lower": "~ x5"}), "lower scope has term 'x5'"),
        (lambda fit: step(fit, {"uper": "~ ."}), "'uper'"),
        (lambda fit: step(fit, "~ x5"), "does not include model term 'x0'"),
        (lambda fit: step(update(fit, family="quasibinomial")), "AIC is not defined"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(glm("y ~ x0", "binomial", simulated(0)))

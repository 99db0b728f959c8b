"""Variables outside one table. R's own numbers for them are in parity/cases/formula_variables.toml."""

import gc
import pickle
import weakref
from collections import ChainMap
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hdda
from hdda import cv_glm, glm, lm, predict, step, update
from hdda.formulas.mappings import formula_table
from tests.doors import DOORS, by_formula, doors, numbers


@pytest.fixture
def v():
    rng = np.random.default_rng(0)
    X, w = rng.normal(size=(40, 3)), rng.normal(size=40)
    y = X[:, 0] + w + rng.normal(size=40)
    d = pd.DataFrame({"y": y, "a": X[:, 0], "b": X[:, 1], "g": list("uv") * 20})
    return {"X": X, "w": w, "y": y, "d": d, "Z": d[["a", "b"]], "np": np, "short": [1, 2], "k": 2}


@pytest.mark.parametrize("name", doors(takes_rows=True))
def test_every_model_fits_and_predicts_from_a_mapping(name, v):
    v["y"] = np.where(v["y"] > 0, "yes", "no")
    table = v["Z"].assign(w=v["w"], y=v["y"])
    hdda.set_seed(1)
    expected = numbers(name, by_formula(name, table), table)
    hdda.set_seed(1)
    fit = DOORS[name].fit(f"{DOORS[name].response} ~ d$a + X[, 2] + w", data=v)
    assert_allclose(numbers(name, fit, v), expected, atol=1e-8)


def test_compare_takes_a_mapping_with_its_groups(v):
    v |= {"y": v["y"] > 0, "patient": np.arange(40) // 2}
    table = pd.DataFrame(v["X"]).add_prefix("X").assign(y=v["y"], patient=v["patient"])
    ours = hdda.compare("y ~ X", v, rules=["dlda"], groups="patient", seed=1)
    theirs = hdda.compare("y ~ .", table, rules=["dlda"], groups="patient", seed=1)
    assert ours.table["error"].equals(theirs.table["error"])


def test_tune_takes_a_mapping(v):
    v["y"] = np.where(v["y"] > 0, "yes", "no")
    errors = []
    for formula, data in (("y ~ Z", v), ("y ~ a + b", v["Z"].assign(y=v["y"]))):
        hdda.set_seed(1)
        errors.append(hdda.tune_svm(formula, data=data, cost=[0.1, 1]).performances["error"])
    assert_allclose(*errors)


def test_only_the_names_in_the_formula_are_read(v):
    read = []

    class Watched(Mapping):
        def __getitem__(self, key):
            read.append(key)
            return v[key]

        def __iter__(self):
            return iter(v)

        def __len__(self):
            return len(v)

    predict(lm("y ~ w + d$a", Watched()), Watched())
    assert set(read) == {"y", "w", "d"}


def test_a_fit_keeps_nothing_else_and_ignores_later_edits(v):
    v["d"]["secret"] = "a patient's name"
    fit = lm("y ~ X + d$g + poly(w, k)", v)
    before, unused = fit.model.copy(), weakref.ref(v["Z"])
    v["X"][:], v["w"][:] = 0, 0
    v.clear()
    gc.collect()
    assert unused() is None and b"patient" not in pickle.dumps(fit)
    assert update(pickle.loads(pickle.dumps(fit))).model.equals(before)


def test_update_needs_the_mapping_again_only_for_a_new_name(v):
    fit = lm("y ~ X + w", v)
    assert list(update(fit, ". ~ . - X + I(w^2)").coef().index) == ["(Intercept)", "w", "I(w^2)"]
    with pytest.raises(ValueError, match="needs data again"):
        update(fit, ". ~ . + d$g")
    assert "d$gv" in update(fit, ". ~ . + d$g", data=v).coef()


def test_repeated_row_labels_are_kept(v):
    v["Z"].index = np.arange(40) // 2
    assert lm("y ~ Z + X + Z$a", v).fitted_values.index.equals(v["Z"].index)


def test_a_dict_of_columns_is_a_table(v):
    columns = dict(v["d"].items())
    assert "gv" in update(lm("y ~ a", columns), ". ~ . + g").coef()
    assert step(lm("y ~ 1", columns), scope="~ a").formula == "y ~ a"
    assert list(lm("y ~ .", {key: v[key] for key in "yXw"}).terms.labels) == ["X", "w"]
    with pytest.raises(ValueError, match="do not make a table"):
        lm("y ~ .", v)


def test_a_constant_beside_a_table_keeps_its_training_value(v):
    fit = glm("y ~ poly(a, k, raw = TRUE)", data=ChainMap({"k": 3}, dict(v["d"].items())))
    written = glm("y ~ poly(a, 3, raw = TRUE)", data=v["d"])
    assert_allclose(predict(fit, v["d"].assign(k=1)), predict(written))


def test_cross_validation_learns_transforms_again_from_a_mapping(v):
    ours = cv_glm(v, lm("y ~ ns(w, k) + Z", v)).delta
    table = v["d"].assign(w=v["w"])
    assert_allclose(ours, cv_glm(table, lm("y ~ ns(w, 2) + a + b", table)).delta)


def test_rows_of_the_gathered_frame_refit_and_predict(v):
    formula = "y ~ X + poly(w, k) + d$g"
    table = formula_table(formula, v)
    part = {"y": v["y"][:30], "X": v["X"][:30], "w": v["w"][:30], "d": v["d"][:30], "k": 2}
    assert_allclose(predict(lm(formula, table.iloc[:30]), table), predict(lm(formula, part), v))


def test_a_new_matrix_is_matched_by_name_or_else_by_position(v):
    fit = lm("y ~ Z", v)
    for new in (v["d"][["g", "b", "a"]], v["Z"].to_numpy(), v["Z"].to_numpy().tolist()):
        assert_allclose(predict(fit, {"Z": new}), fit.fitted_values)
    assert_allclose(predict(fit, {"Z": v["Z"][:1]}), fit.fitted_values[:1])


@pytest.mark.parametrize(
    ("formula", "new", "message"),
    [
        ("y ~ X", lambda v: {"X": v["X"][:, :2]}, "X in newdata has 2 columns, but the fit has 3"),
        ("y ~ Z", lambda v: {"Z": v["d"][["a", "g"]]}, "lacks the columns 'b'"),
        ("y ~ d$a", lambda v: v["d"], r"pass newdata as a mapping such as \{'d'"),
        ("y ~ X + w", lambda v: {"X": v["X"], "w": [1, 2]}, "lengths differ: w"),
    ],
)
def test_wrong_new_rows_are_named(v, formula, new, message):
    with pytest.raises(ValueError, match=message):
        predict(lm(formula, v), new(v))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ short", "short has 2 values for 40 rows"),
        ("y ~ np", "np is a module"),
        ("y ~ shrot", "did you mean 'short'"),
        ("y ~ d$A", "'A' is not a column of d; did you mean 'a'"),
        ("y ~ d", r"d\$g does not hold numbers"),
        ("y ~ w$a", "needs w to be a table"),
        ("y ~ X[, 0]", "count from 1 to 3"),
        ("y ~ X[, short]", "could count from 0 or from 1"),
    ],
)
def test_mistakes_are_named(v, formula, message):
    with pytest.raises((ValueError, TypeError), match=message):
        lm(formula, v)


def test_rows_keep_their_labels_which_must_agree(v):
    v["d"].index += 100
    assert lm("y ~ d$a", v).fitted_values.index.equals(v["d"].index)
    with pytest.raises(ValueError, match=r"indexes of .* disagree"):
        lm("d$y ~ Z", v)

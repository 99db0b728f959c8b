import pickle

import numpy as np
import pytest
from sklearn.svm import SVC

from hdda import fitted, predict, set_seed, summary, svm
from hdda.classification import svm as machines


@pytest.mark.parametrize("kernel", ["linear", "polynomial", "radial", "sigmoid"])
@pytest.mark.parametrize("gram_rows", [0, 1000])
def test_decisions_equal_libsvms_own(monkeypatch, kernel, gram_rows):
    monkeypatch.setattr(machines, "_MAX_PRECOMPUTED_ROWS", gram_rows)
    rng = np.random.default_rng(0)
    y = np.arange(320) % 4
    x = rng.standard_normal((320, 5)) + np.eye(5)[y]
    fit = svm(x, y.astype(str), scale=False, kernel=kernel, gamma=0.05, coef0=0.1, tolerance=1e-8)
    name = {"polynomial": "poly", "radial": "rbf"}.get(kernel, kernel)
    peer = SVC(kernel=name, gamma=0.05, coef0=0.1, tol=1e-8, decision_function_shape="ovo").fit(x, y)
    np.testing.assert_allclose(fit.decision_values, peer.decision_function(x), atol=1e-3)
    assert predict(fit, x).astype(int).tolist() == peer.predict(x).tolist()


@pytest.mark.parametrize("kernel", ["linear", "radial"])
def test_a_huge_offset_does_not_matter_even_unscaled(dataset, kernel):
    data = dataset("iris")
    x, y = (10 * data.iloc[:, :4]).round(), data["Species"]
    plain, moved = (svm(x + shift, y, scale=False, kernel=kernel, tolerance=1e-7) for shift in (0, 1e9))
    np.testing.assert_allclose(moved.decision_values, plain.decision_values, atol=1e-2)


def test_an_incomplete_row_keeps_its_place(dataset):
    data = dataset("airquality").assign(hot=lambda d: d["Temp"] > 80)
    set_seed(1)
    fits = [svm(formula, data) for formula in ("hot ~ Ozone", "Wind ~ Ozone", "~ Ozone")]
    for fit in fits:
        assert predict(fit, data).isna().tolist() == data["Ozone"].isna().tolist()
    probable = predict(svm("hot ~ Ozone + Wind", data, probability=True), data, probability=True)
    assert probable.attrs["probabilities"].iloc[:, 0].isna().tolist() == data["Ozone"].isna().tolist()


def test_a_summary_pickles_and_has_the_fields_of_the_fit(dataset):
    fit = svm("Species ~ .", dataset("iris"))
    revived = pickle.loads(pickle.dumps(summary(fit)))
    assert (str(revived), revived.tot_nSV) == (str(summary(fit)), 51)
    assert fitted(revived).equals(fitted(fit))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cost": 0}, "cost"),
        ({"kernel": "laplace"}, "kernel"),
        ({"type": "nu-classification", "nu": 1}, "nu"),
        ({"type": "eps-regression"}, "Species"),
        ({"class_weights": {"rose": 2}}, "rose"),
        ({"scale": [True, False]}, "scale"),
        ({"cross": 1000}, "cross"),
        ({"kernel": "polynomial", "degree": 500}, "overflows"),
    ],
)
def test_bad_arguments_are_refused_by_name(dataset, options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        svm("Species ~ .", dataset("iris").iloc[:140], **options)


def test_a_formula_can_go_by_name_and_the_call_shows_each_choice(dataset):
    fit = svm(formula="Species ~ .", data=dataset("iris"), kernel="polynomial", degree=2, scale=False)
    assert fit.tot_nSV == svm("Species ~ .", dataset("iris"), False, None, "polynomial", 2).tot_nSV
    assert (
        fit.call
        == 'svm(formula = Species ~ ., data = data, scale = False, kernel = "polynomial", degree = 2)'
    )
    with pytest.raises(TypeError, match="either"):
        svm(dataset("iris"), formula="Species ~ .")


def test_probabilities_are_headed_by_the_classes_as_they_print(dataset):
    cars = dataset("mtcars")
    fit = svm(cars[["wt", "hp"]], cars["am"] > 0, probability=True)
    assert predict(fit, probability=True).attrs["probabilities"].columns.tolist() == ["TRUE", "FALSE"]


def test_a_machine_is_the_same_in_a_process_of_its_own(monkeypatch, dataset):
    x = dataset("iris").iloc[:, :4]
    monkeypatch.setattr(machines, "_MAX_PRECOMPUTED_ROWS", 0)
    expected = svm(x).decision_values
    monkeypatch.setattr(machines, "_WORK_FOR_SUBPROCESS", 0)
    np.testing.assert_array_equal(svm(x).decision_values, expected)

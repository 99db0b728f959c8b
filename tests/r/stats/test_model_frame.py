import pytest

from hdda import formula, lda, lm, model_frame, model_matrix, naiveBayes

MEASURES = "Sepal.Length + Sepal.Width + Petal.Length + Petal.Width"


@pytest.mark.parametrize("classifier", [lda, naiveBayes])
def test_a_classifier_gives_its_formula_and_codes_rows(classifier, dataset):
    iris = dataset("iris")
    fit = classifier("Species ~ .", iris)
    assert repr(formula(fit)) == f"Species ~ {MEASURES}"
    assert model_matrix(fit, iris.head(2)).shape == (2, 5)
    assert model_frame(fit, iris).shape == iris.shape


def test_a_regression_gives_the_rows_it_used(dataset):
    air = dataset("airquality")
    fit = lm("Ozone ~ poly(Temp, 2)", air, weights="Wind")
    frame = model_frame(fit)
    assert list(frame) == ["Ozone", "poly(Temp, 2).1", "poly(Temp, 2).2", "(weights)"]
    assert frame.index.equals(air.dropna(subset="Ozone").index)
    assert (model_matrix(fit) @ fit.coefficients).tolist() == pytest.approx(fit.fitted_values.tolist())


def test_a_fit_without_a_formula_is_refused(dataset):
    iris = dataset("iris")
    with pytest.raises(TypeError, match="fitted from one"):
        formula(lda(iris.iloc[:, :4], iris["Species"]))

"""After a call, the stream stands where R's does. The counts are those of R 4.5."""

import numpy as np
import pandas as pd
import pytest

import hdda
from hdda.r.prediction import pass_tie_draws
from tests.parity.answers import dataset


def draws_used(call):
    hdda.set_seed(1)
    stream = hdda.runif(1000)
    hdda.set_seed(1)
    call()
    return int(np.flatnonzero(stream == hdda.runif(1)[0])[0])


@pytest.mark.parametrize(
    ("call", "count"),
    [
        (lambda d: hdda.lda("Species ~ .", d), 0),
        (lambda d: hdda.lda("Species ~ .", d).predict(d), 15),
        (lambda d: hdda.lda("Species ~ .", d).predict(method="predictive"), 14),
        (lambda d: hdda.lda("Species ~ .", d, CV=True), 15),
        (lambda d: hdda.qda("Species ~ .", d).predict(d), 20),
        (lambda d: hdda.qda("Species ~ .", d, CV=True), 20),
        (lambda d: hdda.sda(d.iloc[:, :4], d["Species"]).predict(d.iloc[:, :4]), 12),
        (lambda d: hdda.naiveBayes("Species ~ .", d).predict(d), 0),
    ],
)
def test_predictions_use_up_the_draws_of_r(call, count):
    iris = dataset("iris")
    assert draws_used(lambda: call(iris)) == count


def graded():
    hdda.set_seed(3)
    x, u = hdda.rnorm(300), hdda.runif(300)
    grades = np.searchsorted([-0.7, 0, 0.7], x + np.log(u / (1 - u)) / 8)
    return pd.DataFrame({"x": x, "y": pd.Categorical(grades)})


@pytest.mark.parametrize(("fitter", "count"), [(hdda.polr, 25), (hdda.multinom, 33)])
def test_classes_draw_and_probabilities_do_not(fitter, count):
    d = graded()
    fit = fitter("y ~ x", data=d)
    assert draws_used(lambda: fit.predict(d)) == draws_used(fit.predict) == count
    assert draws_used(lambda: fit.predict(d, type="probs")) == 0


@pytest.mark.parametrize(
    ("row", "count"),
    [
        ([1, 1, 2], 1),
        ([1, 0, 0], 0),
        ([1, 1, 1], 2),
        ([0, 0.9e-5, 1], 1),
        ([0, 1.1e-5, 1], 0),
        ([0, 0.6e-5, 1.2e-5, 1], 1),
        ([0, 0.6e-5, 1.2e-5, 1.8e-5, 1], 2),
        ([0, 0, 0.5, 0.5, 1], 2),
        ([np.nan, 1, 1], 0),
    ],
)
def test_near_ties_are_those_of_max_col(row, count):
    with np.errstate(divide="ignore"):
        scores = np.log([row])
    assert draws_used(lambda: pass_tie_draws(scores)) == count

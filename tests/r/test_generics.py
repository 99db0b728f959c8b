import inspect
import pickle

import pandas as pd
import pytest

import hdda
from hdda.r.generics import generic


@pytest.fixture
def fit(dataset):
    return hdda.lm("mpg ~ wt + drat", dataset("mtcars"))


def test_help_shows_the_real_signature(fit):
    assert list(inspect.signature(hdda.step).parameters)[:4] == ["object", "scope", "scale", "direction"]
    assert list(inspect.signature(fit.drop1).parameters) == ["scope", "scale", "test", "k"]
    assert list(inspect.signature(hdda.hatvalues).parameters) == ["model", "args", "options"]


@pytest.mark.parametrize("name", ["anova", "drop1", "step", "summary", "coef", "update"])
def test_a_generic_is_a_method_takes_rs_first_name_and_pickles(fit, name):
    function = getattr(hdda, name)
    assert str(function(fit)) == str(function(object=fit)) == str(getattr(fit, name)())
    assert pickle.loads(pickle.dumps(function)) is function


def test_a_class_joins_by_a_method_or_by_registering():
    class Ordinal:
        def step(self, k):
            return k

    assert hdda.step(Ordinal(), k=3) == 3
    size = generic("size", "Count the rows.", "int")
    size.register(pd.DataFrame, len)
    assert size(pd.DataFrame({"size": [1, 2], "other": [3, 4]})) == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: hdda.step("y ~ x"), "step.. has no method for an object of type str"),
        (lambda fit: hdda.coef(), "first argument, object"),
        (lambda fit: hdda.df_residual(fit, 1), "no further arguments"),
    ],
)
def test_a_mistake_is_named(fit, call, message):
    with pytest.raises(TypeError, match=message):
        call(fit)

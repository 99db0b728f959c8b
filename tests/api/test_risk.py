import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from statsmodels.stats.proportion import proportion_confint

from hdda import risk


@pytest.mark.parametrize("errors", [0, 1, 17, 50])
def test_wilson_interval_equals_statsmodels(errors):
    found = risk([0] * 50, [1] * errors + [0] * (50 - errors))
    assert found.estimate == errors / 50
    assert found.interval == pytest.approx(proportion_confint(errors, 50, 2 * norm.sf(2), "wilson"))


def test_normal_interval_is_two_standard_errors():
    found = risk(list("aabb"), list("abbb"), method="normal")
    se = np.sqrt(0.25 * 0.75 / 4)
    assert (found.se, *found.interval) == pytest.approx((se, 0.25 - 2 * se, 0.25 + 2 * se))


def test_squared_loss():
    found = risk([1, 2, 3], [1, 3, 6], loss="squared")
    assert (found.estimate, found.se) == pytest.approx((10 / 3, np.sqrt(np.var([0, 1, 9]) / 3)))
    assert found.interval[1] == pytest.approx(found.estimate + 2 * found.se)


def test_classes_are_matched_by_name():
    assert risk(pd.Categorical(["a", "b"], ["b", "a"]), ["a", "b"]).estimate == 0
    assert risk([1, 0, 1], [True, False, False]).estimate == pytest.approx(1 / 3)
    assert risk([100000, 2], [100000.0, 2.0]).estimate == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], []), "empty"),
        (([1, 2], [1]), "2 rows"),
        ((["a", "b"], [0, 1]), "no class in common"),
        (([0, 1], [0.2, 0.9]), "fractions"),
        (([0, 1], [0, None]), "y_pred has 1 missing"),
        ((pd.Series([0, 1]), pd.Series([0, 1], index=[1, 0])), "indexes"),
        (([0, 1], [0, 1], "squared", "wilson"), "method"),
        (([0, 1], [0, 1], "hinge"), "loss"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        risk(*arguments)


def test_logical_values_match_their_text():
    assert risk([True, False], ["TRUE", "TRUE"]).estimate == 0.5


def test_classes_numbered_from_another_origin_are_pointed_out():
    with pytest.warns(UserWarning, match="only y_pred has '2' and only y_true has '0'"):
        risk([0, 1, 1], [1, 2, 2])

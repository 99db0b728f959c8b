import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from hdda import cut, droplevels, factor, relevel, scale

X = pd.Series([3.0, 1.0, 2.0], index=list("abc"), name="dose")


@pytest.mark.parametrize("function", [factor, lambda x: cut(x, 2), lambda x: relevel(factor(x), "3"), scale])
def test_a_series_keeps_its_index_and_name(function):
    result = function(X)
    assert (list(result.index), result.name) == (["a", "b", "c"], "dose")


def test_levels_keep_their_own_type_and_match_by_value():
    assert list(factor([2, 1]).categories) == [1, 2]
    assert list(factor(["n", "y"], labels=[0, 1])) == [0, 1]
    assert factor([1e5, 2e5], levels=[200_000, 100_000]).codes.tolist() == [1, 0]


def test_missing_values_can_be_a_level():
    assert list(factor(["a", None], exclude=None)) == ["a", "NA"]
    assert factor(["a", None, "b"], levels=[None, "a"], exclude=None).codes.tolist() == [1, 0, -1]


def test_droplevels_treats_a_copy_of_every_factor():
    frame = pd.DataFrame({"f": factor(["a"], levels=["a", "b"]), "text": ["c"]})
    assert list(droplevels(frame)["f"].cat.categories) == ["a"]
    assert list(frame["f"].cat.categories) == ["a", "b"]


def test_a_scaling_is_passed_back_by_name():
    frame = pd.DataFrame({"u": [1, 2, 6], "v": pd.array([10, None, 30], dtype="Int64")})
    z = scale(frame)
    again = scale(frame[["v", "u"]], z.attrs["scaled:center"], z.attrs["scaled:scale"])
    assert_allclose(again[["u", "v"]], z)
    assert pd.concat([z, again, scale(frame[["u"]])]).shape == (9, 2)


def test_scale_is_accurate_far_from_zero():
    assert_allclose(scale(np.array([[1.0], [2.0], [3.0]]) + 1e12)[0], [-1, 0, 1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: factor([1], levels=[1, 1]), "'1' is duplicated"),
        (lambda: factor([1, 2, 3], labels=["a", "b"]), "should be 1 or 3"),
        (lambda: relevel(factor([1], ordered=True), 1), "unordered"),
        (lambda: cut(X, [1, 1, 2]), "not unique"),
        (lambda: cut(X, 1), "'breaks' must be from 2"),
        (lambda: cut(X, 2, labels=["a"]), "'labels' differ"),
        (lambda: cut(["a"], 2), "must be numeric"),
        (lambda: scale({"u": [1], "name": ["a"]}), "'name'"),
        (lambda: scale(X, center=[1, 2]), "length of 'center'"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.parametrize(
    "x",
    [
        np.array([3, 0, 3, 1]),
        np.array([-5, 10**16, 100_000]),
        np.array([0.1 + 0.2, 0.3, np.nan, 10, np.inf]),
        np.array([0.3, 2], dtype=np.float32),
        np.array([], dtype=int),
        pd.Series([2, None, 1], dtype="Int64", index=list("abc"), name="dose"),
    ],
    ids=str,
)
def test_the_factor_of_plain_numbers_is_the_one_that_relabelling_gives(x):
    pd.testing.assert_series_equal(pd.Series(factor(x)), pd.Series(factor(x, ordered=False)))

import numpy as np
import pandas as pd
import pytest

from hdda import rbinom, rnorm, runif, sample, sample_rows, set_seed


def test_a_vector_of_one_number_is_not_a_range():
    assert sample([7]).tolist() == [7]


def test_a_series_keeps_its_labels():
    drawn = sample(pd.Series([10, 20, 30], ["a", "b", "c"]))
    assert drawn.to_dict() == {"a": 10, "b": 20, "c": 30}


def test_no_seed_starts_afresh():
    set_seed(None)
    first = runif(4)
    set_seed(None)
    assert not np.array_equal(first, runif(4))


def test_no_draws():
    assert [len(drawn) for drawn in (runif(0), rnorm([]), rbinom(0, 1, 0.5), sample([]), sample(0))] == [
        0
    ] * 5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: set_seed(2**31), "seed"),
        (lambda: set_seed(1, kind="Wichmann-Hill"), "kind"),
        (lambda: set_seed(1, normal_kind="Box-Muller"), "normal_kind"),
        (lambda: sample(3, prob=[1, 2]), "incorrect number"),
        (lambda: sample(2, prob=[1, np.nan]), "NA in probability"),
        (lambda: sample(2, prob=[1, -1]), "negative"),
        (lambda: sample(2, prob=[1, 0]), "too few positive"),
        (lambda: sample(2, prob=[1e308, 1e308]), "overflows"),
        (lambda: sample([], 1, replace=True), "population of 0"),
        (lambda: sample(1e16, 1), "population of"),
        (lambda: sample(pd.DataFrame({"a": [1]})), "sample_rows"),
        (lambda: sample(pd.Series([1, 2]), prob=pd.Series([1, 2], [1, 0])), "disagree"),
        (lambda: sample_rows(3, -1), "size"),
        (lambda: runif(-1), "n must"),
        (lambda: rnorm(2, mean="a"), "mean"),
        (lambda: rnorm(2, sd=[]), "sd"),
        (lambda: rbinom(1, 2**31, 0.5), "size"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()

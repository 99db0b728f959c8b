"""Row positions take R's minus sign."""

import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import hdda
from hdda.frames.rows import RowPositions

OTHERS = [1, 2, 4, 5, 7, 9]


@pytest.fixture
def train():
    hdda.set_seed(1)
    return hdda.sample_rows(10, 4)  # In R, 9 4 7 1


def test_the_negative_is_the_other_rows_whatever_the_index(train):
    table = pd.DataFrame({"x": range(10)}, index=[4, 7, 0, 9, 2, 5, 1, 8, 3, 6])
    assert table.iloc[train]["x"].tolist() == [8, 3, 6, 0]
    assert table.iloc[-train]["x"].tolist() == table["x"].iloc[-train].tolist() == OTHERS
    assert np.arange(10)[-train].tolist() == pl.Series(range(10))[-train].to_list() == OTHERS
    assert (-(-train)).tolist() == [0, 3, 6, 8]  # noqa: B002


@pytest.mark.parametrize(
    "same_rows",
    [
        np.sort,
        np.unique,
        np.ravel,
        copy.deepcopy,
        hdda.sample,
        lambda rows: rows[::-1],
        lambda rows: rows[rows >= 0],
        lambda rows: np.concatenate([rows[:1], rows[1:], rows]),
        lambda rows: np.append(rows[:3], 0),
        lambda rows: np.setdiff1d(rows, [1]),
        lambda rows: pickle.loads(pickle.dumps(rows)),
    ],
)
def test_rearranged_positions_are_still_positions(train, same_rows):
    assert (-same_rows(train)).tolist() == OTHERS


def test_arithmetic_gives_plain_numbers(train):
    for numbers in (train + 1, 2 * train, np.argsort(train), np.cumsum(train), np.append(train, 10)):
        assert type(numbers) is np.ndarray
    assert type(train.max()) is np.intp
    train += 1
    assert (-train).tolist() == [-9, -4, -7, -1]


def test_the_negative_of_no_rows_is_every_row():
    assert (-RowPositions([], 3)).tolist() == [0, 1, 2]


def test_folds_and_chosen_genes_take_the_minus_sign_too():
    x, y = hdda.datasets.alon()
    centroids = hdda.pamr_train(x, y, n_threshold=3)
    folds = hdda.pamr_cv(centroids).folds[0], hdda.rda_cv(hdda.rda(x, y, alpha=0.5, delta=0), x, y).folds[0]
    genes = (
        hdda.pamr_predict(centroids, x, 2, "nonzero"),
        hdda.SelectV(x, y, Selmethod="fixedp", maxp=5).vkptInd,
        hdda.Dlda(x, y, Selmethod="fixedp", maxp=5).vkpt,
    )
    for found, n in ((folds, 62), (genes, 2000)):
        for positions in found:
            assert sorted([*positions, *-positions]) == list(range(n))

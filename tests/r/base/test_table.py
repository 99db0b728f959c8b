import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from hdda import prop_table, table


def test_a_table_is_a_data_frame():
    counts = table(said=[True, False, True], was=["a", "b", "a"])
    assert pd.DataFrame(counts).to_dict() == {"a": {"FALSE": 0, "TRUE": 2}, "b": {"FALSE": 1, "TRUE": 0}}
    assert counts.sum().tolist() == [2, 1]
    assert "said" in str(counts.reset_index())


@pytest.mark.parametrize("ways", [1, 2, 3])
def test_tables_pickle_and_show_as_they_print(ways):
    counts = table(*[["<a>", "b"]] * ways)
    assert repr(pickle.loads(pickle.dumps(counts))) == str(counts)
    assert "&lt;a&gt;" in counts._repr_html_()


def test_other_libraries_columns_are_counted_alike():
    columns = {"a": ["x", None, "y"], "b": [1, 2, 2]}
    assert str(table(pl.DataFrame(columns))) == str(table(**columns))


def test_proportions_of_plain_arrays_and_frames():
    counts = np.array([[1, 3], [0, 0]])
    np.testing.assert_array_equal(prop_table(counts, 1), [[0.25, 0.75], [np.nan, np.nan]])
    assert type(prop_table(pd.DataFrame(counts))) is pd.DataFrame


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (table, "nothing to tabulate"),
        (lambda: table([1], [1, 2]), "same length"),
        (lambda: table(pd.Series([1, 2]), pd.Series([1, 2], [1, 0])), "disagree"),
        (lambda: table([1], dnn=["a", "b"]), "dnn"),
        (lambda: table([1], deparse_level=2), "deparse_level"),
        (lambda: table(*[np.arange(2000)] * 3), "2\\^31"),
        (lambda: prop_table(table([1], [1]), 0), "margin"),
        (lambda: prop_table(table(a=[1]), "b"), "margin 'b'"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_dates_matrices_and_a_set_to_exclude():
    assert table(pd.to_datetime(["2020-01-02", None, "2020-01-02"])).to_dict() == {"2020-01-02": 2}
    assert table(np.array([[1, 2], [2, 3]]), exclude={3}).to_dict() == {"1": 1, "2": 2}

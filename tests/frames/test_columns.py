from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from hdda.frames.collation import sort_text
from hdda.frames.columns import factorize, read_column
from hdda.frames.tables import as_frame, column_arrays, snapshot


def test_text_sorts_as_in_an_english_locale():
    # The order of R's sort() under en_US.
    ordered = [
        "_a",
        "-1",
        "(x)",
        "<5",
        "1",
        "10",
        "2",
        "a",
        "A",
        "á",
        "a b",
        "a_b",
        "a.b",
        "ab",
        "B",
        "é",
        "Z",
    ]
    assert sort_text(reversed(ordered)) == ordered


@pytest.mark.parametrize(
    "values",
    [
        [1, None, 3],
        np.array([1, None, Decimal(3)], dtype=object),
        np.ma.array([1, 2, 3], mask=[0, 1, 0]),
        pd.array([1, None, 3], dtype="Int8"),
        pd.Series([1, None, 3], dtype="float32[pyarrow]"),
        pd.Series([1, np.nan, 3], dtype="Sparse[float]"),
        pl.Series([1, None, 3]),
        pa.array([1, None, 3]),
    ],
)
def test_numbers_of_any_type(values):
    np.testing.assert_array_equal(read_column(values, "v"), [1, np.nan, 3])


@pytest.mark.parametrize(
    "values",
    [
        ["b", None, "007"],
        ["b", np.nan, "007"],
        pd.array(["b", None, "007"], dtype="string[pyarrow]"),
        pd.Categorical(["b", None, "007"]),
        pd.Series(pd.arrays.ArrowExtensionArray(pa.DictionaryArray.from_arrays([1, None, 0], ["007", "b"]))),
    ],
)
def test_text_stays_text(values):
    column = read_column(values, "v")
    assert (column.levels, column.codes.tolist()) == (("007", "b"), [1, -1, 0])


@pytest.mark.parametrize("values", [[True, None, True], pd.array([True, None, True], dtype="boolean")])
def test_logicals_always_have_both_levels(values):
    column = read_column(values, "v")
    assert (column.kind, column.levels, column.codes.tolist()) == ("logical", ("FALSE", "TRUE"), [1, -1, 1])


@pytest.mark.parametrize("values", [[1, "a"], [[1], [2, 3]], pd.to_datetime(["2020-01-01"]), np.array([1j])])
def test_other_values_are_refused_by_name(values):
    with pytest.raises(TypeError, match="dose"):
        read_column(values, "dose")


def test_numbers_become_levels_as_in_r():
    assert factorize([10.0, 9.0, 1e5, 0.1 + 0.2, 0.3], "v").levels == ("0.3", "9", "10", "1e+05")
    assert factorize([2**60 + 1, 2**60], "v").codes.tolist() == [1, 0]


def test_recoding_reports_only_unseen_levels_in_use():
    codes, unseen = read_column(pd.Categorical(["b", "c"], ["d", "c", "b"]), "v").recode(("a", "b"))
    assert (codes.tolist(), unseen) == ([1, -1], ["c"])


def test_a_dict_of_series_is_never_aligned_silently():
    with pytest.raises(ValueError, match="indexes of a and b"):
        as_frame({"a": pd.Series([1, 2]), "b": pd.Series([1, 2], index=[1, 0])})


def test_a_snapshot_survives_edits():
    frame = pd.DataFrame({"a": [1.0, 2.0]})
    kept = snapshot(frame)
    (view,) = column_arrays(kept, [0])
    frame.iloc[0, 0] = 9
    assert view.tolist() == [1, 2]

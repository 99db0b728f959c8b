"""The pandas results that print as R's do."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest

from hdda import scale
from hdda.printing.tables import NamedMatrix, NamedVector, PrintedFrame

VECTOR = NamedVector([0.15, -2.0], ["a", "b"], name="estimate")
MATRIX = NamedMatrix([[0.15, 1.0], [-2.0, 30.0]], ["a", "b"], ["low", "high"])
FRAME = PrintedFrame({"term": ["a", "b"], "estimate": [0.15, -2.0]})


@pytest.mark.parametrize(
    ("result", "lines"),
    [
        (np.exp(VECTOR), ["        a         b ", "1.1618342 0.1353353 "]),
        (2 * VECTOR[1:], [" b ", "-4 "]),
        (VECTOR > 0, ["    a     b ", " TRUE FALSE "]),
        (round(VECTOR, 1), ["   a    b ", " 0.1 -2.0 "]),
        (MATRIX["high"], [" a  b ", " 1 30 "]),
        (MATRIX.round(1).T, ["       a  b", "low  0.1 -2", "high 1.0 30"]),
        (
            pd.concat([VECTOR, MATRIX], axis=1),
            ["  estimate   low high", "a     0.15  0.15    1", "b    -2.00 -2.00   30"],
        ),
        (NamedVector([1.5, 2.0]), ["[1] 1.5 2.0"]),
        (NamedMatrix([[1, 2]]), ["     [,1] [,2]", "[1,]    1    2"]),
        (FRAME, ["  term estimate", "1    a     0.15", "2    b    -2.00"]),
    ],
)
def test_results_print_as_in_r(result, lines):
    assert repr(result).split("\n") == lines


def test_rounding_keeps_the_name_and_the_original():
    assert VECTOR.round(1).name == "estimate"
    assert VECTOR["a"] == 0.15


@pytest.mark.parametrize("result", [MATRIX.reset_index(), MATRIX.stack(), VECTOR.astype(str), MATRIX.dtypes])
def test_text_and_nested_labels_print_as_in_pandas(result):
    assert repr(result) == repr(pd.Series(result) if result.ndim == 1 else pd.DataFrame(result))


@pytest.mark.parametrize("result", [VECTOR, MATRIX, FRAME])
def test_copies_print_alike(result):
    for copied in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
        assert type(copied) is type(result)
        assert str(copied) == str(result)


def test_a_huge_matrix_is_cut_short():
    assert str(NamedMatrix(np.zeros((200_000, 10), dtype=int))).endswith("omitted 190001 rows ]")


def test_parts_of_a_scaled_frame_can_be_joined():
    z = scale({"a": [1, 2, 3], "b": [10, 30, 50]})
    joined = pd.concat([z.iloc[:1], z.iloc[1:]])
    assert str(joined.attrs["scaled:center"]) == " a  b \n 2 30 "

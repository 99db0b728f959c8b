"""Each kind of awkward input, at every door."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from tests.doors import DOORS, answer

pytestmark = [pytest.mark.parametrize("door", DOORS), pytest.mark.filterwarnings("ignore::hdda.HddaWarning")]


@pytest.fixture
def data():
    rng = np.random.default_rng(7)
    y = pd.Series(np.resize(["yes", "no"], 80), name="class")
    x = rng.integers(20, 60, (80, 4)) + np.outer(y == "yes", [12, 0, -9, 5])
    return pd.DataFrame(x, columns=["age", "dose", "mass", "size"], dtype=float), y


SAME_FEATURES = {
    "c-order": lambda x: np.ascontiguousarray(x),
    "strided": lambda x: np.repeat(x.to_numpy()[::-1], 2, axis=1)[::-1, ::2],
    "big-endian": lambda x: x.to_numpy().astype(">f8"),
    "lists": lambda x: x.to_numpy().tolist(),
    "int8": lambda x: x.astype("int8"),
    "float32": lambda x: x.to_numpy("float32"),
    "objects": lambda x: x.astype(object),
    "nullable": lambda x: x.astype("Int64"),
    "arrow": lambda x: x.astype("float64[pyarrow]"),
    "polars": pl.from_pandas,
    "pyarrow": pa.Table.from_pandas,
    "repeated-names": lambda x: x.set_axis(["probe", "probe", "a", "b"], axis=1),
}


def test_the_container_does_not_matter(door, data):
    x, y = data
    expected = answer(door, x, y)
    for name, convert in SAME_FEATURES.items():
        np.testing.assert_allclose(answer(door, convert(x), y), expected, rtol=1e-6, atol=1e-9, err_msg=name)
    padded = pd.Categorical(y, ["maybe", "no", "yes"])
    for labels in (list(y), y.astype("string[pyarrow]"), pl.Series(y), y.to_frame(), padded):
        np.testing.assert_allclose(answer(door, x, labels), expected, rtol=1e-6, atol=1e-9)
    unindexed = answer(door, pl.from_pandas(x), y.set_axis(range(100, 180)))
    np.testing.assert_allclose(unindexed, expected, rtol=1e-6, atol=1e-9)


def test_a_formula_gives_the_same(door, data):
    x, y = data
    found = answer(door, "y ~ .", pl.from_pandas(x.assign(y=y)), x)
    np.testing.assert_allclose(found, answer(door, x, y), rtol=1e-6, atol=1e-9)


def test_columns_are_matched_by_name(door, data):
    x, y = data
    np.testing.assert_allclose(
        answer(door, x, y, x.assign(extra="a").iloc[:, ::-1]), answer(door, x, y), atol=1e-12
    )


@pytest.mark.parametrize(
    "change", [lambda x: x + 1e9, lambda x: x * 1e-150, lambda x: x * 1e150], ids=["1e9", "tiny", "huge"]
)
def test_offsets_and_scales_do_not_matter(door, data, change):
    x, y = data
    np.testing.assert_allclose(answer(door, change(x), y), answer(door, x, y), rtol=1e-4, atol=1e-5)


def test_bad_columns_are_named(door, data):
    x, y = data
    text, infinite = x.assign(dose="1,5"), x.assign(dose=x["dose"].where(x.index > 0, np.inf))
    for new in (text, infinite, *[x.drop(columns="dose")] * (door != "naiveBayes")):
        with pytest.raises((ValueError, TypeError), match="dose"):
            answer(door, x, y, new)
    gap = x.assign(dose=[None, *x["dose"][1:].astype(object)])
    for training in (infinite, *[gap] * (door not in ("naiveBayes", "svm"))):
        with pytest.raises(ValueError, match="dose"):
            answer(door, training, y, x)


def test_impossible_input_is_refused(door, data):
    x, y = data
    refusals = {
        "index": (x, y[::-1]),
        "transposed": (x.to_numpy().T, y.to_numpy()),
        "sparse": (sparse.csr_array(x.to_numpy()), y),
        "empty|no rows": (x[:0], y[:0]),
        "two classes": (x, ["yes"] * 80),
    }
    for message, arguments in refusals.items():
        with pytest.raises((ValueError, TypeError), match=message):
            answer(door, *arguments)


def test_a_constant_column_or_tiny_class_gives_numbers_or_its_name(door, data):
    x, y = data
    for arguments, name in (((x.assign(batch=0.1), y), "batch"), ((x, ["rare"] + ["common"] * 79), "rare")):
        try:
            assert np.isfinite(answer(door, *arguments)).all()
        except ValueError as error:
            assert name in str(error)


def test_no_rows_and_one_row(door, data):
    x, y = data
    assert len(answer(door, x, y, x[:0])) == 0
    np.testing.assert_allclose(answer(door, x, y, x[3:4]).ravel(), answer(door, x, y)[3].ravel(), atol=1e-9)


def test_a_fit_and_its_data_are_independent(door, data):
    x, y = data
    train, predict = DOORS[door]
    array = np.array(x)
    fit = train(array, y)
    np.testing.assert_array_equal(array, x)
    array[:] = 0
    revived = pickle.loads(pickle.dumps(fit))
    np.testing.assert_allclose(
        np.asarray(predict(revived, x.to_numpy()), dtype=float), answer(door, x, y), atol=1e-7
    )

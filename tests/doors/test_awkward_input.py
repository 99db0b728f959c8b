"""Each kind of awkward input, at every door."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from tests.doors import DOORS, answer, by_formula, doors, numbers

pytestmark = pytest.mark.filterwarnings("ignore::hdda.HddaWarning")
every_door = pytest.mark.parametrize("door", DOORS)
with_arrays = pytest.mark.parametrize("door", doors(takes_arrays=True))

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


@with_arrays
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


@every_door
def test_a_formula_gives_the_same(door, data):
    x, y = data
    found = numbers(door, by_formula(door, pl.from_pandas(x.assign(y=y))), x)
    np.testing.assert_allclose(found, answer(door, x, y), rtol=1e-6, atol=1e-9)


@every_door
def test_columns_are_matched_by_name(door, data):
    x, y = data
    np.testing.assert_allclose(
        answer(door, x, y, x.assign(extra="a").iloc[:, ::-1]), answer(door, x, y), atol=1e-12
    )


@pytest.mark.parametrize(
    "change", [lambda x: x + 1e9, lambda x: x * 1e-150, lambda x: x * 1e150], ids=["1e9", "tiny", "huge"]
)
@every_door
def test_offsets_and_scales_do_not_matter(door, data, change):
    x, y = data
    np.testing.assert_allclose(answer(door, change(x), y), answer(door, x, y), rtol=1e-4, atol=1e-5)


@every_door
def test_bad_columns_are_named(door, data):
    x, y = data
    text, infinite = x.assign(dose="1,5"), x.assign(dose=x["dose"].where(x.index > 0, np.inf))
    lenient = DOORS[door].takes_missing
    for new in [text] if lenient else [text, x.drop(columns="dose")]:
        with pytest.raises((ValueError, TypeError), match="dose"):
            answer(door, x, y, new)
    with pytest.raises(ValueError, match="dose"):
        answer(door, infinite, y, x)
    if not DOORS[door].takes_arrays:
        return
    with pytest.raises(ValueError, match="dose"):
        answer(door, x, y, infinite)
    gap = x.assign(dose=[None, *x["dose"][1:].astype(object)])
    if lenient:
        assert np.isfinite(answer(door, gap, y, x)).all()
    else:
        with pytest.raises(ValueError, match="dose"):
            answer(door, gap, y, x)


@with_arrays
def test_impossible_input_is_refused(door, data):
    x, y = data
    refusals = {
        "index": (x, y[::-1]),
        "transposed": (x.to_numpy().T, y.to_numpy()),
        "empty|no rows": (x[:0], y[:0]),
        "two classes": (x, ["yes"] * 80),
    }
    for message, arguments in refusals.items():
        with pytest.raises((ValueError, TypeError), match=message):
            answer(door, *arguments)


@with_arrays
def test_a_sparse_matrix(door, data):
    x, y = data
    thin = sparse.csr_array(x.to_numpy())
    if DOORS[door].takes_sparse:
        np.testing.assert_allclose(answer(door, thin, y), answer(door, x, y), rtol=1e-6, atol=1e-9)
    else:
        with pytest.raises(TypeError, match="sparse"):
            answer(door, thin, y)


@every_door
def test_a_constant_column(door, data):
    x, y = data
    if DOORS[door].refuses_constant:
        with pytest.raises(ValueError, match="batch"):
            answer(door, x.assign(batch=0.1), y)
    else:
        assert np.isfinite(answer(door, x.assign(batch=0.1), y)).all()


@every_door
def test_a_class_of_one_row(door, data):
    x, y = data[0], ["yes"] + ["no"] * 79
    if DOORS[door].refuses_single_row_class:
        with pytest.raises(ValueError, match="'yes'"):
            answer(door, x, y)
    else:
        assert np.isfinite(answer(door, x, y)).all()


@every_door
def test_no_rows_and_one_row(door, data):
    x, y = data
    assert len(answer(door, x, y, x[:0])) == 0
    np.testing.assert_allclose(answer(door, x, y, x[3:4]).ravel(), answer(door, x, y)[3].ravel(), atol=1e-9)


@with_arrays
def test_a_fit_and_its_data_are_independent(door, data):
    x, y = data
    train, predict = DOORS[door].fit, DOORS[door].predict
    array = np.array(x)
    fit = train(array, y)
    np.testing.assert_array_equal(array, x)
    array[:] = 0
    revived = pickle.loads(pickle.dumps(fit))
    np.testing.assert_allclose(
        np.asarray(predict(revived, x.to_numpy()), dtype=float), answer(door, x, y), atol=1e-7
    )

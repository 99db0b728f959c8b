"""``subset``, ``weights``, ``na_action`` and ``update`` mean the same at every door."""

import numpy as np
import pytest

import hdda
from hdda.frames.rows import RowPositions
from tests.doors import DOORS, answer, by_formula, doors, numbers

pytestmark = pytest.mark.filterwarnings("ignore::hdda.HddaWarning")
with_rows = pytest.mark.parametrize("door", doors(takes_rows=True))


@pytest.fixture
def table(data):
    x, y = data
    return x.assign(y=y).set_axis(np.arange(80)[::-1] * 3)


def with_gaps(table):
    return table.assign(dose=table["dose"].mask(np.arange(80) % 9 == 4))


def assert_same(door, fit, other, table):
    new = table.drop(columns="y")
    np.testing.assert_allclose(numbers(door, fit, new), numbers(door, other, new), rtol=1e-5, atol=1e-7)


@with_rows
def test_subset_is_the_same_as_taking_the_rows(door, table):
    chosen = table["age"] > 27
    expected = by_formula(door, table[chosen])
    for subset in ("age > 27", chosen, chosen.to_numpy()):
        assert_same(door, by_formula(door, table, subset=subset), expected, table)
    if DOORS[door].takes_arrays:
        x = table.drop(columns="y")
        hidden = x.assign(dose=x["dose"].where(chosen))
        assert_same(door, DOORS[door].fit(hidden, table["y"], subset=chosen), expected, table)


@with_rows
def test_subset_takes_positions_with_their_order_and_repeats(door, table):
    hdda.set_seed(1)
    drawn, gappy = hdda.sample_rows(80, 70, replace=True), with_gaps(table)
    for rows in (drawn, -drawn[:20]):
        fit = by_formula(door, gappy, subset=rows, na_action="na.exclude")
        assert_same(door, fit, by_formula(door, gappy.iloc[rows].dropna()), table)
        if DOORS[door].training_rows:
            found = DOORS[door].training_rows(fit)
            np.testing.assert_array_equal(found.isna(), gappy["dose"].iloc[rows].isna())
            assert found.index.equals(gappy.index[rows])
        if DOORS[door].takes_arrays:
            fit = DOORS[door].fit(table.drop(columns="y"), table["y"], subset=rows)
            assert_same(door, fit, by_formula(door, table.iloc[rows]), table)


@with_rows
@pytest.mark.parametrize(
    "subset", [np.arange(40), np.zeros(80, bool), np.ones(79, bool), RowPositions([1, 2], 79)]
)
def test_a_subset_that_is_ambiguous_empty_or_short_is_refused(door, table, subset):
    with pytest.raises((ValueError, TypeError), match="subset"):
        by_formula(door, table, subset=subset)
    if DOORS[door].takes_arrays:
        with pytest.raises((ValueError, TypeError), match="subset"):
            DOORS[door].fit(table.drop(columns="y"), table["y"], subset=subset)


@pytest.mark.parametrize("door", sorted(set(doors(takes_weights=True)) - {"cv_glmnet"}))
def test_whole_weights_are_repeated_rows(door, table):
    weights = np.resize([1, 2, 0, 3, 1], 80)
    expected = by_formula(door, table.iloc[np.repeat(np.arange(80), weights)])
    assert_same(door, by_formula(door, table, weights=weights), expected, table)
    if DOORS[door].takes_arrays:
        fit = DOORS[door].fit(table.drop(columns="y"), table["y"], weights=weights)
        assert_same(door, fit, expected, table)


@pytest.mark.parametrize("door", doors(takes_weights=True))
def test_weights_follow_their_rows_and_are_checked(door, table):
    gappy = with_gaps(table)
    expected = by_formula(door, gappy.dropna(), weights=gappy.dropna()["age"])
    assert_same(door, by_formula(door, gappy, weights="age"), expected, table)
    for weights in (np.full(80, -1), np.zeros(80), np.ones(79), np.full(80, np.inf), ["a"] * 80):
        with pytest.raises((ValueError, TypeError), match="weight"):
            by_formula(door, table, weights=weights)


@pytest.mark.parametrize("door", doors(takes_weights=False))
def test_weights_are_never_ignored(door, table):
    with pytest.raises(TypeError, match="weights"):
        by_formula(door, table, weights=np.ones(80))


@with_rows
@pytest.mark.parametrize("na_action", ["na.omit", "na.exclude"])
def test_incomplete_rows_are_dropped(door, table, na_action):
    gappy = with_gaps(table)
    fit = by_formula(door, gappy, na_action=na_action)
    assert_same(door, fit, by_formula(door, gappy.dropna()), table)
    if DOORS[door].training_rows:
        found = DOORS[door].training_rows(fit)
        assert found.index.equals((gappy if na_action == "na.exclude" else gappy.dropna()).index)
        assert found.dropna().index.equals(gappy.dropna().index)


@with_rows
@pytest.mark.parametrize("na_action", ["na.fail", "na.pass", "na.drop"])
def test_incomplete_rows_are_refused_by_name(door, table, na_action):
    gappy = with_gaps(table)
    if na_action == "na.pass" and DOORS[door].takes_missing:
        found = numbers(door, by_formula(door, gappy, na_action=na_action), table)
        np.testing.assert_allclose(found, answer(door, gappy.drop(columns="y"), gappy["y"], table))
        return
    with pytest.raises(ValueError, match="na_action" if na_action == "na.drop" else "missing.*dose"):
        by_formula(door, gappy, na_action=na_action)


@pytest.mark.parametrize("door", doors(takes_missing=False))
def test_an_incomplete_new_row_gets_a_missing_value(door, table):
    gappy = with_gaps(table)
    found = numbers(door, by_formula(door, table), gappy).reshape(80, -1)
    np.testing.assert_array_equal(np.isnan(found).all(axis=1), gappy["dose"].isna())


@with_rows
def test_update_refits_from_the_data_as_they_were(door, table):
    edited = table.copy()
    fit = by_formula(door, edited, subset="age > 27")
    edited.loc[:, "mass"] = 0.0
    revised = hdda.update(fit, ". ~ . - dose" if DOORS[door].response else "~ . - dose")
    assert_same(door, revised, by_formula(door, table.drop(columns="dose"), subset="age > 27"), table)
    assert str(hdda.formula(revised)).replace(" ", "").endswith("~age+mass+size")
    assert "age > 27" in revised.call

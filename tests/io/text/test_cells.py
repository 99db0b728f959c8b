"""One column, spelt as people spell it."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hdda import HddaWarning, read_csv, read_data

pytestmark = pytest.mark.filterwarnings("error::hdda.HddaWarning")


def read(values, name="v", reader=read_data, **options):
    with Path("a.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([(name, "k"), *((value, "u") for value in values)])
    return [None if pd.isna(cell) else cell for cell in reader("a.csv", **options).iloc[:, 0]]


DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%y", "%d-%b-%y", "%B %d, %Y", "%d%b%Y"]
TIMES = ["%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p"]


@pytest.mark.parametrize("form", DAYS + TIMES)
def test_dates(form):
    days = pd.to_datetime(["2023-01-29", "1999-02-03"]) + pd.Timedelta(hours=15 if ":" in form else 0)
    assert read([*days.strftime(form), "", "NA"]) == [*days, None, None]


def test_times_with_offsets_are_instants():
    assert read(["2020-01-01T01:00+01:00", "2020-01-01T00:00Z"]) == [pd.Timestamp("2020-01-01", tz="UTC")] * 2


@pytest.mark.parametrize(
    ("cell", "order", "day"),
    [
        ("01/02/2024", "dmy", "2024-02-01"),
        ("01/02/2024", "mdy", "2024-01-02"),
        ("23-01-05", "ymd", "2023-01-05"),
    ],
)
def test_a_date_that_reads_two_ways_needs_its_order(cell, order, day):
    with pytest.raises(ValueError, match=f"'{cell}'.*dates='{order}'"):
        read([cell, cell])
    assert read([cell, cell], dates=order)[0] == pd.Timestamp(day)
    assert read([cell, cell], text="v")[0] == cell


@pytest.mark.parametrize("stray", ["30.02.2023", "soon"])
def test_a_cell_that_is_no_date_is_named(stray):
    with pytest.raises(ValueError, match=f"holds dates, but data row 3 has '{stray}'"):
        read(["29.01.2023", "30.01.2023", stray])


@pytest.mark.parametrize("form", ["{} kg", "{}kg", "{} mg/dL", "{}%", "${}", "{} €"])
def test_numbers_with_one_unit(form):
    numbers = np.arange(12) + 60.5
    with pytest.warns(HddaWarning, match="60.5.*read as numbers"):
        assert read([*map(form.format, numbers), "NA"]) == [*numbers, None]


@pytest.mark.parametrize(("form", "stray"), [("{} kg", "154 lb"), ("{}", "154 lb"), ("{}%", "0.5")])
def test_units_that_differ_are_refused(form, stray):
    with pytest.raises(ValueError, match=f"row 13 has '{stray}'"):
        read([*map(form.format, range(12)), stray])


def test_a_few_doses_are_categories():
    with pytest.warns(HddaWarning, match="'10 mg'.*categories"):
        assert read(["10 mg", "20 mg"] * 9) == ["10 mg", "20 mg"] * 9
    assert read(["10 mg", "20 mg"] * 9, reader=read_csv) == ["10 mg", "20 mg"] * 9


@pytest.mark.parametrize("form", ["−{}.5", "{} kg"])
def test_rs_reader_keeps_such_numbers_as_text_and_names_a_cell(form):
    with pytest.warns(HddaWarning, match=form.format(0)):
        assert read(map(form.format, range(12)), reader=read_csv)[1] == form.format(1)


@pytest.mark.parametrize("error", ["#REF!", "#NAME?", "#N/A", "#WERT!", "#¡DIV/0!", "Err:502"])
def test_an_error_value_is_missing(error):
    assert (read([1.5, error, 2]), read(["a", error, "#1!"])) == ([1.5, None, 2], ["a", None, "#1!"])


@pytest.mark.parametrize("reader", [read_data, read_csv])
def test_leading_zeros_cost_no_digits(reader):
    assert read(["0.000000000000000012345678", "0.5"], reader=reader) == [1.2345678e-17, 0.5]


def test_long_integers_stay_exact():
    assert read([2**60 + 1, "", 2**60 + 2]) == [2**60 + 1, None, 2**60 + 2]
    assert read([2**70 + 1, 2**70 + 2]) == [str(2**70 + 1), str(2**70 + 2)]


def test_a_first_column_without_a_heading():
    with pytest.warns(HddaWarning, match="first column.*measurement 'V1'"):
        assert read([0.25, 1.5, 0.75], name="") == [0.25, 1.5, 0.75]
    with pytest.warns(HddaWarning, match="first column.*row names"):
        assert read([61, 45, 61], name="") == ["u"] * 3
    for row_names in ([3, 1, 2], ["ann", "bob", "cy"], [7, 7.1, 7.2]):
        assert read(row_names, name="") == ["u"] * 3


@pytest.mark.parametrize("cell", ["(1,200.5)", "1200.5-"])
def test_an_accountants_negative_numbers(cell):
    with pytest.warns(HddaWarning, match="read as negative"):
        assert read([2.5, cell]) == [2.5, -1200.5]


@pytest.mark.parametrize("slip", ["ILL", "ill.", "ｉｌｌ"])
def test_a_label_that_is_probably_mistyped_is_named(slip):
    with pytest.warns(HddaWarning, match=f"'ill' and, in 1 of its rows, '{slip}'"):
        assert read(["ill"] * 3 + [slip])[-1] == slip
    assert read(["Aa"] * 3 + ["aa"])[-1] == "aa"


def test_a_first_row_of_missing_values_is_no_row_of_units():
    Path("a.csv").write_text("a,b\nNA,?\n1,2\n3,4\n")
    assert len(read_data("a.csv")) == 3

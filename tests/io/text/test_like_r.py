"""Files, encodings and mistakes. R's reading of clean text is compared in the parity cases."""

import gzip
import io

import pandas as pd
import pytest

from hdda import HddaWarning, read_csv, read_csv2, read_table

TEXT = "dose,city\n1.5,Belém\n2,NA\n"


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.csv", TEXT.encode("utf-8-sig"), {}),
        ("a.csv", TEXT.encode("utf-8-sig"), {"fileEncoding": "UTF-8-BOM"}),
        ("a.csv", TEXT.replace("\n", "\r\n").encode(), {}),
        ("a.csv", TEXT.replace("\n", "\r").encode(), {}),
        ("a.csv", TEXT.encode("latin1"), {"fileEncoding": "latin1"}),
        ("a.csv", TEXT.encode("utf-16"), {"fileEncoding": "UTF-16"}),
        ("a.csv.gz", gzip.compress(TEXT.encode()), {}),
        ("a.csv", gzip.compress(TEXT.encode()), {}),
    ],
    ids=["BOM", "named BOM", "CRLF", "CR", "latin1", "UTF-16", "gzip", "gzip under a plain name"],
)
def test_saved_forms_give_the_same_frame(tmp_path, name, content, options):
    (tmp_path / name).write_bytes(content)
    pd.testing.assert_frame_equal(read_csv(tmp_path / name, **options), read_csv(io.StringIO(TEXT)))


def test_an_inch_mark_does_not_swallow_the_next_lines():
    assert read_csv(text='size,n\n5" nail,1\n6" nail,2')["size"].tolist() == ['5" nail', '6" nail']


def test_dates_by_class():
    assert read_csv(text="day\n2020-01-02", colClasses="Date")["day"][0] == pd.Timestamp(2020, 1, 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: read_csv(text="a;b\n1,5;2\n2,5;3"), "read_csv2"),
        (lambda: read_csv(text="a\tb\n1\t2"), "sep="),
        (lambda: read_csv2(text="a,b\n1,2"), "read_csv or"),
        (lambda: read_table(text="a,b\n1,2"), "read_csv or"),
        (lambda: read_csv(text="Trial,,\n\na,b,c\n1,2,3"), "skip=2"),
        (lambda: read_csv(text="sep=,\na,b\n1,2"), "skip=1"),
        (lambda: read_csv(text="a,b\n" + "1,2\n" * 6 + "1,2,3"), "line 8 has 3 fields"),
        (lambda: read_csv(text='a,b\n1,"x\n2,y'), "never closed"),
        (lambda: read_table(text="1 2\n3 4\n5"), "line 3 did not have 2"),
        (lambda: read_csv(text="a,b\nx,1\nx,2", row_names=1), "duplicate row_names"),
        (lambda: read_csv(text="a,b\nx,1", row_names="c"), "row_names 'c'"),
        (lambda: read_csv(text="a\nx", colClasses="numeric"), "'a' should be numeric, but holds 'x'"),
        (lambda: read_csv(text="a\n1", colClasses={"b": "numeric"}), "'b'"),
        (lambda: read_csv(io.BytesIO(TEXT.encode("latin1"))), "fileEncoding"),
        (lambda: read_csv(text=""), "no lines"),
        (lambda: read_csv(text=TEXT, sep=", "), "sep"),
        (lambda: read_csv(text=TEXT, allowEscapes=True), "allowEscapes"),
    ],
)
def test_the_cause_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.parametrize(
    ("text", "message"),
    [("a\n1\n?\n2", "because of '\\?'"), ('a\n"1,5"\n2', "dec=','"), ("a,b\n1, x", "strip_white")],
)
def test_text_that_is_probably_not_meant_is_kept_with_a_warning(text, message):
    with pytest.warns(HddaWarning, match=message):
        assert read_csv(text=text).dtypes.iloc[-1].kind == "O"


def test_a_closing_separator_does_not_shift_the_names():
    with pytest.raises(ValueError, match="every row ends in ','"):
        read_csv(text="a,b\n1,2,\n3,4,\n")

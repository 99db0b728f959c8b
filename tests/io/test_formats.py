"""Other packages' files, through ``read_data`` and the command."""

import gzip
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from pyarrow import parquet

from hdda import HddaWarning, read_data
from hdda.io import readstat_worker, statistical
from hdda.io.options import ReadOptions
from hdda.io.samples import read_training

pytestmark = pytest.mark.filterwarnings("error::hdda.HddaWarning")
SURVEY = pd.DataFrame({"arm": [2.0, 1, 9, 1], "age": [30.0, 99, 41, 52], "city": ["Köln", "", "Rio", "Rio"]})
ARMS = {1: "placebo", 2: "drug", 9: "refused"}


def cells(column):
    return [None if pd.isna(cell) else cell for cell in column]


def write(name, rows):
    Path(name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")


@pytest.mark.parametrize("name", ["a.sav", "a.zsav", "a.dta"])
def test_value_labels_are_levels_in_the_order_of_their_codes(name):
    extra = {"compress": True} if name == "a.zsav" else {}
    writer = pyreadstat.write_dta if name == "a.dta" else pyreadstat.write_sav
    survey = SURVEY.assign(seen=pd.date_range("2020-01-30", periods=4))
    writer(survey, name, variable_value_labels={"arm": ARMS}, **extra)
    found = read_data(name)
    assert found["arm"].cat.categories.tolist() == ["placebo", "drug", "refused"]
    assert cells(found["arm"]) == ["drug", "placebo", "refused", "placebo"]
    assert cells(found["city"]) == ["Köln", None, "Rio", "Rio"]
    assert found["seen"].tolist() == survey["seen"].tolist()
    for missing in (9, "refused"):
        assert cells(read_data(name, na=missing)["arm"]) == ["drug", "placebo", None, "placebo"]


def test_a_measurement_with_a_labelled_code_stays_numbers():
    pyreadstat.write_sav(SURVEY, "a.sav", variable_value_labels={"age": {99: "unknown"}})
    with pytest.warns(HddaWarning, match="'age' keeps its codes.*99 has 'unknown'"):
        assert read_data("a.sav")["age"].tolist() == [30, 99, 41, 52]
    assert cells(read_data("a.sav", na="unknown")["age"]) == [30, None, 41, 52]


def test_codes_that_spss_declares_missing():
    missing = {"arm": [9], "age": [{"lo": 90, "hi": 100}], "city": ["Rio"]}
    pyreadstat.write_sav(SURVEY, "a.sav", variable_value_labels={"arm": ARMS}, missing_ranges=missing)
    found = read_data("a.sav")
    assert found["arm"].cat.categories.tolist() == ["placebo", "drug"]
    assert found.isna().sum().tolist() == [1, 1, 3]


def test_two_codes_with_one_label_stay_apart():
    pyreadstat.write_sav(SURVEY, "a.sav", variable_value_labels={"arm": ARMS | {9: "drug"}})
    assert read_data("a.sav")["arm"].cat.categories.tolist() == ["placebo", "drug (2)", "drug (9)"]


@pytest.mark.parametrize(
    ("name", "writer"), [("a.xpt", pyreadstat.write_xport), ("a.por", pyreadstat.write_por)]
)
def test_transport_files(name, writer):
    writer(SURVEY[["arm", "age"]], name)
    np.testing.assert_array_equal(read_data(name), SURVEY[["arm", "age"]])


def test_sas():
    found = read_data(Path(__file__).with_name("trial.sas7bdat"))  # From rfiles/data/write.R.
    assert [cells(found[name]) for name in found] == [
        [1.5, None],
        ["low", "é"],
        [pd.Timestamp("2020-01-02")] * 2,
    ]


@pytest.mark.parametrize(
    ("code", "message"), [("import os; os._exit(3)", "crashed"), ("while True: pass", "seconds")]
)
def test_a_reader_that_crashes_or_hangs_is_an_error(monkeypatch, code, message):
    Path("worker.py").write_text(code)
    Path("a.sav").write_bytes(b"damaged")
    monkeypatch.setattr(readstat_worker, "__file__", "worker.py")
    monkeypatch.setattr(statistical, "_SECONDS", 0.2 if message == "seconds" else 30)
    with pytest.raises(ValueError, match=message):
        read_data("a.sav")


def test_a_compressed_file_is_read_as_what_it_holds():
    pyreadstat.write_xport(SURVEY[["age"]], "a.xpt")
    Path("a.xpt.gz").write_bytes(gzip.compress(Path("a.xpt").read_bytes()))
    with zipfile.ZipFile("b.zip", "w") as archive:
        archive.write("a.xpt")
        archive.writestr("__MACOSX/._a.xpt", "")
    assert read_data("a.xpt.gz")["age"].tolist() == read_data("b.zip")["age"].tolist() == [30, 99, 41, 52]


@pytest.mark.parametrize("suffix", ["sav", "sas7bdat", "arff", "zip"])
def test_a_damaged_file_is_named(suffix):
    Path(f"a.{suffix}").write_bytes(b"not that format\n" * 9)
    with pytest.raises(ValueError, match=f"a.{suffix}: it (is not|cannot)"):
        read_data(f"a.{suffix}")


ARFF = """\
% A comment
@RELATION two words
@ATTRIBUTE\t'body mass'\tINTEGER [0, 200]
@attribute who string
@attribute seen date "dd/MM/yyyy"
@attribute class{well, 'très, ill'}

@DATA
70.5,'O\\'Neil',01/02/2020,'très, ill'
% Another
?,?,?,well
"""


def test_arff():
    Path("a.txt").write_text(ARFF, encoding="utf-8")
    found = read_data("a.txt")
    assert list(found) == ["body mass", "who", "seen", "class"]
    assert found.iloc[0].tolist() == [70.5, "O'Neil", pd.Timestamp("2020-02-01"), "très, ill"]
    assert cells(found.iloc[1]) == [None, None, None, "well"]
    assert found["class"].cat.categories.tolist() == ["well", "très, ill"]


def test_sparse_arff_and_a_bad_line():
    header = "@relation r\n@attribute a real\n@attribute y {no,yes}\n@data\n"
    Path("a.arff").write_text(header + "{0 2.5}\n{1 yes}\n")
    assert read_data("a.arff").to_dict("list") == {"a": [2.5, 0], "y": ["no", "yes"]}
    Path("a.arff").write_text(header + "1,no\n2,50%\n")
    with pytest.raises(ValueError, match="line 6"):
        read_data("a.arff")


GENES = [["TP53", "a gene", 1.5, 2, 3, 4], ["007", "na", 5, "", 7, 8.5]]
GCT = [["#1.2"], [2, 4], ["Name", "Description", "s1", "s2", "s3", "s4"], *GENES]


@pytest.mark.parametrize("labels", ["0 1 1 0", "ALL AML AML ALL", "z y\ny z"])
def test_gct_with_its_classes_beside_it(labels):
    write("a.gct", GCT)
    Path("a.cls").write_text(f"4 2 1\n# ALL AML\n{labels}\n")
    found = read_data("a.gct")
    assert (list(found), found.index.tolist()) == (["class", "TP53", "007"], ["s1", "s2", "s3", "s4"])
    assert (found["class"].tolist(), cells(found["007"])) == (["ALL", "AML", "AML", "ALL"], [5, None, 7, 8.5])


def test_classes_that_may_not_belong():
    write("a.gct", GCT)
    Path("b.cls").write_text("4 2 1\n# ALL AML\n1 1 0 0\n")
    with pytest.warns(HddaWarning, match="0 is read as 'ALL'"):
        assert read_data("a.gct", cls="b.cls")["class"].tolist() == ["AML", "AML", "ALL", "ALL"]
    Path("b.cls").write_text("3 2 1\n# ALL AML\n0 1 0\n")
    with pytest.raises(ValueError, match="3 samples, but there are 4"):
        read_data("a.gct", cls="b.cls")
    write("a.gct", GCT[:-1])
    with pytest.raises(ValueError, match="promises 2 genes"):
        read_data("a.gct")


def test_gct_with_annotations():
    annotations = [["kind", "na", "u", "v", "u", "v"], ["batch", "na", 1, 1, 2, 2]]
    write("a.gct", [["#1.3"], [2, 4, 1, 2], GCT[2], *annotations, *GENES])
    samples = read_training("a.gct", ReadOptions(target="kind"))
    assert (list(samples.x), samples.y.tolist()) == (["TP53", "007"], ["u", "v", "u", "v"])
    assert read_data("a.gct", keep="batch")["batch"].tolist() == [1, 1, 2, 2]


SERIES = [
    ["!Series_summary", '"A 5" wide array"'],
    [],
    ["!Sample_source_name_ch1", '"tumour"', '"normal"', '"tumour"', '"normal"'],
    ["!Sample_characteristics_ch1", '"age: 61"', '"stage: II"', '"age: 47"', '"age: 70"'],
    ["!Sample_characteristics_ch1", '"stage: I"', '""', '"stage: I"', '"stage: II"'],
    ["!series_matrix_table_begin"],
    ['"ID_REF"', '"GSM1"', '"GSM2"', '"GSM3"', '"GSM4"'],
    ['"1007_s_at"', 1.5, 2.5, "null", 0.5],
    ["1053", 3.5, 1.5, 2, 2.5],
    ["!series_matrix_table_end"],
]


def test_a_series_annotations_are_offered_and_are_never_features():
    write("GSE1.txt", SERIES)
    with pytest.raises(ValueError, match="annotations are 'age', 'stage', 'source_name_ch1'"):
        read_training("GSE1.txt", ReadOptions())
    with pytest.warns(HddaWarning, match="left out the annotations 'age'"):
        assert list(read_data("GSE1.txt")) == ["1007_s_at", "1053"]
    for target in ("!Sample_source_name_ch1", "source_name_ch1", "stage"):
        assert list(read_training("GSE1.txt", ReadOptions(target=target)).x) == ["1007_s_at", "1053"]
    found = read_data("GSE1.txt", target="stage", keep="age")
    assert (found["stage"].tolist(), cells(found["age"])) == (["I", "II", "I", "II"], [61, None, 47, 70])
    assert (found.index[0], cells(found["1007_s_at"])) == ("GSM1", [1.5, 2.5, None, 0.5])


@pytest.mark.parametrize(
    ("rows", "message"), [(SERIES[:-1], "cut short"), (SERIES[:7] + SERIES[-1:], "no expression")]
)
def test_a_series_without_its_values(rows, message):
    write("GSE1.txt", rows)
    with pytest.raises(ValueError, match=message):
        read_data("GSE1.txt")


def test_parquet_keeps_long_integers_and_dates():
    ids = [None, 1234567890123456789, 1234567890123456790]
    days = pa.array([0, 1, None], pa.date32())
    parquet.write_table(pa.table({"id": ids, "n": [1, None, 2], "day": days}), "a.parquet")
    found = read_data("a.parquet")
    assert (cells(found["id"]), found["n"].dtype, found["day"].dtype.kind) == (ids, float, "M")


def test_a_hidden_sheet_is_read_only_by_name():
    with pd.ExcelWriter("a.xlsx", engine="openpyxl") as book:
        SURVEY[:2].to_excel(book, sheet_name="current", index=False)
        SURVEY.to_excel(book, sheet_name="draft", index=False)
        book.sheets["draft"].sheet_state = "hidden"
    assert (len(read_data("a.xlsx")), len(read_data("a.xlsx", sheet="draft"))) == (2, 4)


def test_columns_by_role():
    Path("a.csv").write_text("who,dose,site,junk,y\n007,1.5,1,?,0\n012,-99,2,x,1\n")
    found = read_data("a.csv", id="who", drop=["junk"], text="site", target="Y", na=-99)
    assert found.index.tolist() == ["007", "012"]
    assert [cells(found[name]) for name in found] == [[1.5, None], ["1", "2"], ["0", "1"]]
    with pytest.raises(ValueError, match="did you mean 'dose'"):
        read_data("a.csv", drop="dosee")

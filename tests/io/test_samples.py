"""A table as people save it gives the clean table, or an error that names the cause."""

import csv
import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hdda.cli.options import build_parser
from hdda.cli.reading import read_options
from hdda.io.options import ReadOptions
from hdda.io.samples import Roles, read_new, read_training

R_FILES = Path(__file__).parent / "rfiles" / "data"


def read(name, *options, target="status"):
    arguments = build_parser().parse_args(["compare", str(name), "--target", target, *options])
    return read_training(arguments.file, read_options(arguments))


def read_text(text, *options, **named):
    Path("t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read("t.csv", *options, **named)


def assert_same(samples, frame):
    assert samples.x.assign(status=samples.y).to_dict("list") == frame.to_dict("list")


def plain(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def grouped(frame):
    income = [f"{value:,.2f}".translate(str.maketrans(",.", ".,")) for value in frame["income"]]
    return plain(frame.assign(income=income), sep=";", decimal=",")


FORMS = {
    "clean": plain,
    "semicolons and decimal commas": lambda t: plain(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: plain(t, decimal=","),
    "thousands points": grouped,
    "tabs": lambda t: plain(t, sep="\t"),
    "white space": lambda t: plain(t, sep=" "),
    "byte-order mark": lambda t: plain(t).encode("utf-8-sig"),
    "row of totals": lambda t: plain(t) + "Total,120000.5,,\n",
    "Windows line ends": lambda t: plain(t, lineterminator="\r\n"),
    "old Mac line ends": lambda t: plain(t, lineterminator="\r"),
    "write.csv": lambda t: plain(t, index=True, quoting=csv.QUOTE_NONNUMERIC),
    "write.table": lambda t: plain(t, index=True, index_label=False, sep=" ", quoting=csv.QUOTE_NONNUMERIC),
    "spaces after separators": lambda t: plain(t, sep="|", quoting=csv.QUOTE_NONNUMERIC).replace("|", ", "),
    "empty rows": lambda t: plain(t).replace("\n", "\n,,,\n \n", 3),
    "empty last column": lambda t: plain(t).replace("\n", ",\n"),
    "title": lambda t: "Trial 7, second wave\n\n" + plain(t),
    "padded title": lambda t: "Trial 7,,,\nExported,2020,,\n,,,\n" + plain(t),
    "Markdown fence": lambda t: f"```csv\n{plain(t)}```\n",
    "row of units": lambda t: plain(t).replace("\n", "\nmg/dL,$,,-\n", 1),
    "separator hint": lambda t: "sep=;\n" + plain(t, sep=";"),
    "typographic minus": lambda t: plain(t).replace("-", "−"),
    "decomposed accents": lambda t: plain(t).replace("ã", "a\u0303", 2),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_as_people_save_it(patients, form):
    assert_same(read_text(FORMS[form](patients)), patients)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_must_be_named(patients, encoding):
    content = plain(patients).encode(encoding)
    with pytest.raises(ValueError, match=f"--encoding.*{encoding}"):
        read_text(content)
    assert_same(read_text(content, "--encoding", encoding), patients)


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx", "t.parquet"])
def test_samples_in_columns(patients, name):
    turned = patients.T.add_prefix("S").astype(str)
    {"t.csv": turned.to_csv, "t.xlsx": turned.to_excel, "t.parquet": turned.to_parquet}[name](name)
    with pytest.raises(ValueError, match="--transpose"):
        read(name)
    samples = read(name, "--transpose")
    assert_same(samples, patients)
    assert samples.x.index.equals(turned.columns)


def test_a_sheet_keeps_its_numbers_and_logical_labels():
    pd.DataFrame({"a": [1.234, 2.5, 3], "status": [True, False, True]}).to_excel("t.xlsx", index=False)
    for options in ([], ["--decimal", ","]):
        samples = read("t.xlsx", *options)
        assert (samples.x["a"].tolist(), samples.y.tolist()) == ([1.234, 2.5, 3], ["TRUE", "FALSE", "TRUE"])


def test_other_formats(patients):
    patients.to_parquet("t.parquet")
    Path("t.csv.gz").write_bytes(gzip.compress(plain(patients).encode()))
    with Path("t.XLSX").open("wb") as stream, pd.ExcelWriter(stream, engine="openpyxl") as book:
        pd.DataFrame({"note": ["see the next sheet"]}).to_excel(book, sheet_name="notes")
        patients.to_excel(book, sheet_name="data", startrow=2, startcol=1)
    for name in ("t.parquet", "t.csv.gz", "t.XLSX"):
        assert_same(read(name), patients)
    with pytest.raises(ValueError, match="no sheet 'x' among 'notes', 'data'"):
        read("t.XLSX", "--sheet", "x")


def test_a_workspace_gives_its_largest_table():
    samples = read(R_FILES / "objects.RData", target="Species")
    assert samples.x.shape == (150, 4)


@pytest.mark.parametrize(
    "labels", [["007", "7"], ["NA", "EU"], ["None", "null"], ["1.0", "1.50"], ["T", "F"], ["007", "NA"]]
)
def test_labels_stay_as_they_are_written(patients, labels):
    patients["status"] = labels * 20
    assert read_text(plain(patients)).y.tolist() == labels * 20


def test_na_is_missing_unless_it_stands_among_codes(patients):
    patients.loc[0, ["level", "status"]] = np.nan
    bare = plain(patients, na_rep="NA")
    assert read_text(bare).x["level"].isna().sum() == read_text(bare).y.isna().sum() == 1
    assert not read_text(bare, "--text", "status").y.hasnans
    patients["status"] = patients["status"].str.upper()
    assert not read_text(plain(patients, na_rep="NA")).y.hasnans
    assert read_text(plain(patients, na_rep="NA"), "--na", "NA").y.hasnans
    assert read_text(plain(patients, quoting=csv.QUOTE_NONNUMERIC).replace('""', "NA")).y.hasnans


def test_one_number_spelt_two_ways_is_one_class(patients):
    assert (
        read_text(plain(patients.assign(status=["0", "1", "0.0", "1.0"] * 10))).y.tolist() == ["0", "1"] * 20
    )


def test_t_and_f_are_logical(patients):
    assert read_text(plain(patients.assign(ok=["T", "F"] * 20))).x["ok"].tolist() == [True, False] * 20


def test_a_typed_file_has_missing_codes_and_dates_too(patients):
    patients.assign(age=[-99, 30] * 20, seen=pd.date_range("2020", periods=40)).to_parquet("t.parquet")
    samples = read("t.parquet", "--na", "-99")
    assert (samples.x["age"].isna().sum(), list(samples.ids)) == (20, ["seen"])


def test_codes_with_leading_zeros_are_categories(patients):
    patients["site"] = ["007", "012"] * 20
    assert read_text(plain(patients)).x["site"].tolist() == ["007", "012"] * 20


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("patient_id", np.arange(40) * 7 % 13),
        ("X", np.arange(1, 41)),
        ("X", np.arange(40) * 7 % 40 * 3),
        ("Unnamed: 0.1", np.arange(40)),
        ("accession", np.arange(40) * 3 + 1000),
        ("sample", np.arange(40) * 7 % 40 * 11),
        ("who", [f"P{k * 7 % 40}" for k in range(40)]),
    ],
)
def test_an_identifier_is_left_out_aloud_unless_kept(patients, capsys, name, values):
    text = plain(patients.assign(**{name: values}))
    assert_same(read_text(text), patients)
    assert f"identifiers: '{name}'" in capsys.readouterr().err
    assert name in read_text(text, "--keep", name).x


def test_measurements_are_not_taken_for_identifiers(patients):
    patients = patients.sort_values("level").assign(ID=lambda t: t["income"], lipid=np.arange(40) * 7 % 40)
    assert list(read_text(plain(patients)).x) == ["level", "income", "city", "ID", "lipid"]


@pytest.mark.parametrize(
    "columns",
    [
        {"year": np.arange(1981, 2021), "dose_mg": np.arange(40) ** 2, "Age": np.arange(20, 60)},
        {"treatment_id": [1, 2] * 20, "index": [0, 1, 2, 3] * 10},
        {"X": np.arange(40) * 7 % 40 * 3, "Y": np.arange(40) * 9 % 40 * 5},
    ],
)
def test_whole_numbers_that_describe_the_rows_are_features(patients, capsys, columns):
    patients = patients.assign(**columns)
    assert_same(read_text(plain(patients)), patients)
    assert capsys.readouterr().err == ""


def test_the_user_says_whether_a_rising_column_is_a_feature(patients):
    text = plain(patients.assign(lfd=np.arange(40) * 3))
    with pytest.raises(ValueError, match=r"--id 'lfd'.*--keep 'lfd'"):
        read_text(text)
    assert_same(read_text(text, "--id", "lfd"), patients)
    assert "lfd" in read_text(text, "--keep", "lfd").x


def test_semicolons_inside_text_are_not_separators(patients):
    patients["city"] = ["a;b", "c;d"] * 20
    assert_same(read_text(plain(patients)), patients)


def test_numbers_may_name_the_columns():
    rows = "".join(f"{k}.5,3.25,1.5,8.5,0.5,a\n" for k in range(5))
    assert list(read_text("400,402,404,406,408,status\n" + rows).x) == ["400", "402", "404", "406", "408"]
    assert read_text(rows, "--no-header", target="V6").x.shape == (5, 5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;status\n1,234;x\n2,345;y\n", "--decimal"),
        ("a;status\n1.234;x\n987;y\n", "--decimal"),
        ('a,status\n"1,234",x\n987,y\n', "--decimal"),
        ("a,status\n1.5,x\nabout 2,y\n3,x\n", "row 2 has 'about 2'"),
        ("a,status\n1,ill\n2,ill\n3,Ill\n", "'ill' and, in 1 of its rows, 'Ill'"),
        ("a,status\n1,x\n2,y\n3,x,7\n", "line 4 has 3 fields"),
        ("1.5,2.5,x\n3.5,0.5,y\n", "--no-header"),
        ("a,stats\n1,x\n", "did you mean 'stats'"),
        ('a,b,status\n1,"u,x\n2,v,y\n3,"u,x\n4,v,y\n', "line 2 has a stray quote"),
        ("a,status\nu,x\na,status\nv,y\n", "header is repeated"),
        ("a,status\n" + "<20,x\n" * 20 + "".join(f"{k},y\n" for k in range(20, 35)), "has '<20'"),
        ("a,status\n", "no rows"),
        ("", "empty"),
        ("status\nx\ny\n", "no column is left"),
    ],
)
def test_the_cause_is_named(text, message):
    with pytest.raises(ValueError, match=message):
        read_text(text)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.rds", "t.csv.gz"])
def test_a_damaged_file_is_named(name):
    Path(name).write_bytes(b"\x81\x8d not that format")
    with pytest.raises(ValueError, match=name):
        read(name)


def test_a_few_new_rows_with_units_are_numbers_as_in_training(patients):
    patients["income"] = patients["income"].map("{} EUR".format)
    training = read_text(plain(patients))
    Path("new.csv").write_text(plain(patients[:2]), encoding="utf-8")
    new = read_new("new.csv", Roles.of(training), ReadOptions(note=print), scored=False)
    assert new.x["income"].tolist() == training.x["income"][:2].tolist()

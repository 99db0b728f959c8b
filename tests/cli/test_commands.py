import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import hdda
from hdda.evaluation.registry import METHODS
from hdda.io import output


@pytest.fixture(autouse=True)
def saved(patients, in_scratch_folder):
    patients.to_csv("p.csv", index=False)


def test_compare_saves_what_the_library_gives(run, patients):
    done = run(
        "compare", "p.csv", "--target", "status", "--rules", "dlda,pam", "--repeats", 2, "--out", "o.csv"
    )
    expected = hdda.compare(patients.iloc[:, :3], patients["status"], ["dlda", "pam"], repeats=2, seed=1)
    assert (done.code, done.err) == (0, "")
    assert "dlda" in done.out
    columns = ["error", "lower", "upper"]
    pd.testing.assert_frame_equal(pd.read_csv("o.csv", index_col=0)[columns], expected.table[columns])


def test_compare_on_bundled_data_with_a_picture(run):
    assert run("compare", "alon", "--rules", "dlda", "--test", 0.3, "--plot", "e.svg").code == 0
    assert "dlda" in Path("e.svg").read_text()


def test_compare_scores_on_a_second_file(run, patients):
    patients.assign(status=patients["status"].to_numpy()[::-1]).to_csv("swapped.csv", index=False)
    run(
        "compare", "p.csv", "--target", "status", "--rules", "dlda", "--test", "swapped.csv", "--out", "o.tsv"
    )
    assert pd.read_csv("o.tsv", sep="\t")["error"].tolist() == [1]


def test_a_patient_is_never_on_both_sides_of_a_fold(run):
    rng = np.random.default_rng(1)
    patient = np.arange(120) // 4
    visits = pd.DataFrame(rng.normal(size=(30, 50))[patient] + 0.1 * rng.normal(size=(120, 50))).add_prefix(
        "g"
    )
    visits.assign(patient_id=patient, status=patient % 2).to_csv("v.csv", index=False)
    errors = []
    for options in ([], ["--drop", "patient_id"]):
        run("compare", "v.csv", "--target", "status", "--rules", "sda", "--out", "o.csv", *options)
        errors.append(pd.read_csv("o.csv").iloc[0])
    assert errors[0].lower < 0.5 < errors[0].upper
    assert errors[1].upper < 0.1


def test_incomplete_rows_are_left_out_aloud(run, patients):
    patients.loc[:2, "income"] = np.nan
    patients.to_csv("p.csv", index=False)
    assert "3 of 40 rows" in run("compare", "p.csv", "--target", "status", "--rules", "dlda").err
    assert run("compare", "p.csv", "--target", "status", "--rules", "naive_bayes").err == ""


def test_predict_gives_one_row_for_each_new_row(run, patients):
    new = patients.iloc[:4, [2, 1, 0]].assign(id=["007", "008", "009", "010"])
    new.loc[1, "level"] = np.nan
    new.to_csv("new.csv", index=False)
    done = run("predict", "p.csv", "new.csv", "--target", "status", "--rule", "dlda")
    table = pd.read_csv(io.StringIO(done.out), dtype=str, keep_default_na=False)
    assert list(table) == ["id", "predicted", "p_ill", "p_well"]
    assert table["id"].tolist() == new["id"].tolist()
    assert table["predicted"].tolist() == ["ill", "", "ill", "well"]
    assert "lack 'level'" in done.err


def test_a_label_is_never_written_as_a_formula(run, patients):
    patients.assign(status=["=1+1", "-1"] * 20).to_csv("p.csv", index=False)
    for name in ("o.xlsx", "o.csv", "o.parquet"):
        run("predict", "p.csv", "p.csv", "--target", "status", "--rule", "dlda", "--out", name)
    cell = openpyxl.load_workbook("o.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert pd.read_csv("o.csv")["predicted"][:2].tolist() == ["'=1+1", "-1"]
    assert pd.read_parquet("o.parquet")["predicted"][0] == "=1+1"


def test_glm_prints_the_librarys_summary(run, dataset):
    births = dataset("birthwt")[["low", "age", "lwt"]]
    births.rename(columns={"lwt": "last weight"}).to_csv("b.csv", sep=";")
    done = run("glm", "low ~ . + log(last.weight)", "b.csv", "--family", "binomial", "--link", "probit")
    data = births.rename(columns={"lwt": "last.weight"})
    fit = hdda.glm("low ~ . + log(last.weight)", family=hdda.binomial("probit"), data=data)
    assert done == (0, f"{fit.summary()}\n", "")


def test_a_dot_takes_in_a_sorted_predictor(run):
    pd.DataFrame({"height": range(58, 73), "weight": np.arange(15) ** 2}).to_csv("w.csv", index=False)
    done = run("glm", "weight ~ .", "w.csv")
    assert (done.err, "height" in done.out) == ("", True)


def test_glm_ignores_columns_that_it_does_not_use(run, patients):
    patients.assign(dirty=["<5", 1, 2, 3] * 10).to_csv("p.csv", index=False)
    assert run("glm", "income ~ level", "p.csv", "--subset", "level > 0", "--out", "o.csv").code == 0
    assert pd.read_csv("o.csv")["term"].tolist() == ["(Intercept)", "level"]


def test_reproduce_lists_its_tables(run):
    assert "spam" in run("reproduce", "--list").out.split()


def test_help_names_every_method(run):
    text = run("compare", "--help").out
    assert [name for name in METHODS if name not in text] == []


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("", 2, "COMMAND"),
        ("compare p.csv --folds many", 2, "--folds"),
        ("compare p.csv", 1, "--target"),
        ("compare absent.csv --target a", 1, "absent.csv: No such file"),
        ("compare singh", 1, "singh2002"),
        ("compare p.csv --target status --rules dlad", 1, "dlad"),
        ("compare p.csv --target income --rules dlda", 1, "not classes"),
        ("compare p.csv --target status --test ./p.csv", 1, "training file"),
        ("compare p.csv --target status --out p.csv", 1, "input"),
        ("compare p.csv --target status --out no/o.csv", 1, "folder"),
        ("compare p.csv --target status --out o.doc", 1, ".xlsx"),
        ("predict p.csv spam --target status", 1, "no column 'level'"),
        ("glm income~levle p.csv", 1, "level"),
        ("glm income~( p.csv", 1, "income~(<HERE>"),
        ("glm income~level p.csv --family binomal", 1, "binomial"),
        ("reproduce nothing", 1, "spam"),
    ],
)
def test_a_mistake_gets_one_line_and_an_exit_code(run, arguments, code, message):
    done = run(*arguments.split())
    assert (done.code, done.out, done.err.count("\n")) == (code, "", 1)
    assert message in done.err


def test_an_interrupted_write_leaves_the_old_file(run, monkeypatch):
    def interrupted(table, stream, sep):
        stream.write(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(output, "write_text", interrupted)
    Path("o.csv").write_text("old")
    assert run("glm", "income ~ level", "p.csv", "--out", "o.csv").code == 130
    assert Path("o.csv").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["o.csv", "p.csv"]


def test_the_module_runs_as_a_program_on_standard_input():
    command = [sys.executable, "-m", "hdda", "glm", "income ~ level", "-"]
    done = subprocess.run(command, input=Path("p.csv").read_bytes(), capture_output=True, check=True)
    assert b"Coefficients:" in done.stdout

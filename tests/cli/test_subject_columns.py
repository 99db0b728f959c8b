import numpy as np
import pandas as pd
import pytest

RNG = np.random.default_rng(1)
WHO = np.arange(120) // 4
VISITS = pd.DataFrame(RNG.normal(size=(30, 50))[WHO] + 0.2 * RNG.normal(size=(120, 50))).add_prefix("g")
VISITS = VISITS.assign(y=RNG.permutation(["case", "control"] * 15)[WHO])
COMPARE = ["compare", "a.csv", "--target", "y", "--rules", "sda", "--repeats", 1, "--out", "o.csv"]
PREDICT = ["predict", "a.csv", "b.csv", "--target", "y", "--rule", "lasso", "--out", "o.csv"]
DATES = pd.to_datetime(RNG.integers(18_000, 19_200, 120), unit="D")


def holds_a_half():
    row = pd.read_csv("o.csv").iloc[0]
    return row.lower < 0.5 < row.upper


@pytest.mark.parametrize("columns", [{"animal": WHO}, {"visit_date": DATES, "patient_id": WHO}])
def test_the_command_asks_which_column_is_the_subject(run, columns):
    VISITS.assign(**columns).to_csv("a.csv", index=False)
    pd.DataFrame(RNG.normal(size=(100, 50))).add_prefix("g").assign(animal=0).to_csv("b.csv", index=False)
    subject = list(columns)[-1]
    for command in (COMPARE, PREDICT):
        done = run(*command)
        assert done.code == 1
        assert f"'{subject}' may name subjects" in done.err
    assert run(*COMPARE, "--group", subject.upper()).code == 0
    assert holds_a_half()
    assert run(*PREDICT, "--group", subject).code == 0
    assert (pd.read_csv("o.csv")["p_case"].between(0.01, 0.99)).mean() > 0.95


def test_two_names_for_one_subject_need_no_question(run):
    VISITS.assign(patient_id=WHO, subject_name=[f"p{k}" for k in WHO]).to_csv("a.csv", index=False)
    assert "held out together" in run(*COMPARE).err
    assert holds_a_half()


def test_keep_vouches_for_a_feature(run):
    VISITS.assign(animal=WHO).to_csv("a.csv", index=False)
    assert run(*COMPARE, "--keep", "animal").code == 0


@pytest.mark.parametrize("step", [2, 4], ids=["repeats in training", "once in each file"])
def test_a_test_file_that_shares_subjects_is_refused(run, step):
    visits = VISITS.assign(patient_id=WHO * 3 + 100)
    visits[::step].to_csv("a.csv", index=False)
    visits[1::4].to_csv("b.csv", index=False)
    assert "shares 30 values of 'patient_id'" in run(*COMPARE, "--test", "b.csv").err
    assert run(*COMPARE, "--test", "b.csv", "--group", "patient_id").code == 1
    visits[:80].to_csv("a.csv", index=False)
    visits[80:].to_csv("b.csv", index=False)
    assert "40 separate rows, from 10 groups" in run(*COMPARE, "--test", "b.csv").out


def test_a_class_lost_to_missing_values_is_named(run):
    VISITS.assign(g3=VISITS["g3"].mask(VISITS["y"] == "case")).to_csv("a.csv", index=False)
    VISITS.to_csv("b.csv", index=False)
    for command in (COMPARE, PREDICT):
        assert "class 'case' lacks a value, in 'g3'" in run(*command).err


@pytest.mark.parametrize("prior", ["equal", "case=0.5,control=0.5"])
def test_the_metric_the_prior_and_the_plot_reach_compare(run, prior, tmp_path):
    VISITS[::4][5:].to_csv("a.csv", index=False)
    done = run(*COMPARE, "--metric", "auc", "--prior", prior, "--plot", "r.svg", "--plot-type", "roc")
    table = pd.read_csv("o.csv")
    assert (done.code, table.columns[1], table.columns[-1]) == (0, "auc", "error_control")
    assert "False positive rate" in (tmp_path / "r.svg").read_text()


def noisy_rows():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 4))).add_prefix("g")
    return x.assign(y=np.tile(["a", "a", "a", "b"], 20))


def test_upsampled_copies_are_held_out_together(run):
    d = noisy_rows()
    pd.concat([d, d[d["y"] == "b"], d[d["y"] == "b"]]).to_csv("up.csv", index=False)
    done = run("compare", "up.csv", "--target", "y", "--rules", "knn", "--out", "table.csv")
    assert "upsampling" in done.err
    assert pd.read_csv("table.csv")["error"][0] > 0.35


def test_a_test_file_must_not_repeat_training_rows(run):
    noisy_rows()[:60].to_csv("train.csv", index=False)
    noisy_rows()[50:].to_csv("test.csv", index=False)
    done = run("compare", "train.csv", "--target", "y", "--test", "test.csv")
    assert done.code == 1
    assert "10 of the 30 test rows are training rows too" in done.err

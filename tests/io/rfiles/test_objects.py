from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hdda import HddaWarning, coef, lm, load, read_data, readRDS, table
from hdda.io.content import read_bytes

DATA = Path(__file__).parent / "data"


def test_a_data_frame_keeps_every_column_and_type():
    trial = readRDS(DATA / "trial.rds")
    assert list(trial) == ["count", "name", "arm", "grade", "ok", "day", "when", "dose", "dose", "m.1", "m.2"]
    day, when = pd.Timestamp("2020-01-02"), pd.Timestamp("2020-01-02 03:00", tz="UTC")
    assert trial.loc["ann"].tolist() == [1, "é", "b", "1", True, day, when, 1.5, 3, 1, 3]
    assert trial.loc["bob"].isna().tolist()[:8] == [True, True, True, False, True, True, False, True]
    assert trial["arm"].cat.categories.tolist() == ["b", "a"]
    assert trial["grade"].cat.ordered


def test_a_workspace_gives_each_object_its_python_kind():
    scope = {}
    with pytest.warns(HddaWarning, match="'model': code"):
        objects = load(DATA / "objects.RData", scope)
    assert scope.keys() == objects.keys()
    assert objects["named"].to_dict() == {"a": 1, "b": 2}
    assert objects["genes"].to_dict("list") == {"g1": [1, 2], "g2": [3, 4]}
    assert objects["words"].tolist() == [["a", "c"], ["b", "d"]]
    assert str(objects["counts"]) == str(table(a=[1, 2], b=[1, 2]))
    assert np.ravel(objects["repeated"]).tolist() == [1, 2]
    assert objects["latin"].tolist() == ["é"]
    assert objects["flowers"].index.equals(pd.RangeIndex(150))
    assert objects["model"] is None


def test_the_wrong_reader_names_the_right_one():
    with pytest.raises(ValueError, match="with load"):
        readRDS(DATA / "objects.RData")
    with pytest.raises(ValueError, match="with readRDS"):
        load(DATA / "trial.rds")


@pytest.fixture(scope="module")
def awkward():
    with pytest.warns(HddaWarning) as said:
        objects = load(DATA / "awkward.RData")
    return objects | {"said": [str(warning.message).partition(", in ")[2] for warning in said]}


def test_compact_vectors(awkward):
    assert awkward["falling"].tolist() == [5, 4, 3, 2, 1]
    assert [text.tolist() for text in awkward["as_text"]] == [["1", None, "NaN", "1e+05"], ["100000", None]]
    assert awkward["with_options"].tolist() == ["100000", "1,5"]


def test_values_that_are_easily_changed(awkward):
    assert awkward["windows"].tolist() == ["€ “q”"]
    assert awkward["long"].tolist() == [-1, pd.NA, 9218868437227407266]
    assert awkward["na_level"].tolist() == ["u", "<NA>", "NA"]


def test_odd_times(awkward):
    assert awkward["zone"][0].timestamp() == 1.6e9
    assert list(awkward["endless"]) == [pd.NaT, pd.Timestamp("2019-04-14")]
    assert list(map(str, awkward["unbalanced"])) == ["2020-01-31 12:00:00+01:00", "2020-02-01 12:00:00+01:00"]


def test_odd_frames(awkward):
    assert awkward["unnamed"].to_dict("list") == {"V1": [1, 2], "V2": [3, 4]}
    assert list(awkward["nested"]) == ["k", "inner.a", "inner.b", "items"]
    assert awkward["nested"]["items"][1].tolist() == [2, 3]


def test_what_is_left_out_is_named_with_its_reason(awkward):
    assert awkward["long_formula"] is awkward["deep"] is awkward["ragged"] is None
    deep, endless, formula, ragged = sorted(awkward["said"])
    assert deep.startswith("'deep'") and "more than 200 deep" in deep
    assert endless.startswith("'endless': infinite dates")
    assert formula.startswith("'long_formula': code")
    assert ragged.startswith("'ragged'") and "'b' has 2 values for 3 rows" in ragged


def test_a_sparse_matrix_stays_sparse_until_a_table_is_asked_for(awkward):
    assert awkward["counts"]["x"].dimnames[1].tolist() == ["g1", "g2"]
    found = read_data(DATA / "awkward.RData", sheet="counts")
    assert found.to_dict("list") == {"g1": [1.5, -2, 0], "g2": [0, 0, 4], "y": ["u", "v", "u"]}


def test_a_labelled_column_is_codes_as_in_r_and_levels_in_read_data(awkward):
    np.testing.assert_array_equal(awkward["survey"]["arm"], [2, 1, np.nan])
    arm = read_data(DATA / "awkward.RData", sheet="survey")["arm"]
    assert (arm.cat.categories.tolist(), arm.cat.codes.tolist()) == (["control", "treated"], [1, 0, -1])


def test_a_workspace_of_many_objects():
    assert [value[0] for value in load(DATA / "many.RData").values()] == list(range(1, 1501))


def test_a_workspace_is_known_by_its_content(tmp_path):
    (tmp_path / ".RData").write_bytes((DATA / "objects.RData").read_bytes())
    assert read_data(tmp_path / ".RData", sheet="flowers").shape == (150, 5)


def test_the_text_format_with_windows_line_ends(tmp_path):
    (tmp_path / "a.RData").write_bytes((DATA / "text.RData").read_bytes().replace(b"\n", b"\r\n"))
    objects = load(tmp_path / "a.RData")
    assert (objects["named"].to_dict(), objects["latin"].tolist()) == ({"a": 1, "b": 2}, ["é"])


def test_text_in_an_unknown_encoding_must_be_given_one():
    with pytest.raises(ValueError, match="encoding="):
        readRDS(DATA / "unmarked.rds")
    with pytest.raises(ValueError, match="'klingon' is not known"):
        readRDS(DATA / "unmarked.rds", encoding="klingon")
    assert readRDS(DATA / "unmarked.rds", encoding="latin1").tolist() == ["grün", "grön"]


def test_a_factor_keeps_its_contrasts_while_it_keeps_its_levels():
    data, with_all, with_some = readRDS(DATA / "contrasts.rds").values()
    fit = lm("y ~ f + g", data.iloc[::-1])
    assert coef(fit).to_dict() == pytest.approx(with_all.to_dict())
    assert fit.predict(data.iloc[::-1]).tolist() == pytest.approx(fit.fitted_values.tolist())
    with pytest.warns(HddaWarning, match="contrasts of 'f'"):
        assert coef(lm("y ~ f", data.iloc[:6])).to_dict() == pytest.approx(with_some.to_dict())
    reordered = data.assign(f=data["f"].cat.reorder_categories(["c", "a", "b"]))
    assert list(coef(lm("y ~ f", reordered)).index) == ["(Intercept)", "fa", "fb"]
    assert "fb" in coef(lm("y ~ f", data, contrasts={"f": "contr.treatment"})).index


def test_a_packages_compact_vectors(tmp_path):
    frame = readRDS(DATA / "arrow.rds")
    assert (frame.iloc[0].tolist(), frame.iloc[1].isna().sum()) == ([1.5, 1, "u", "x"], 3)
    (tmp_path / "a.rds").write_bytes(
        read_bytes(DATA / "arrow.rds").replace(b"arrow::array_dbl", b"other::array_dbl")
    )
    with pytest.warns(HddaWarning, match="column 'a' is left out"):
        assert list(read_data(tmp_path / "a.rds")) == ["b", "s", "f"]

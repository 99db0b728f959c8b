from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hdda import load, readRDS, table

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


@pytest.mark.filterwarnings("ignore:Wrong extension", "ignore:Unknown file type")
def test_the_wrong_reader_names_the_right_one():
    with pytest.raises(ValueError, match="with load"):
        readRDS(DATA / "objects.RData")
    with pytest.raises(ValueError, match="with readRDS"):
        load(DATA / "trial.rds")


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "cut.rds").write_bytes((DATA / "trial.rds").read_bytes()[:100])
    with pytest.raises(ValueError, match=r"cut\.rds"):
        readRDS(tmp_path / "cut.rds")

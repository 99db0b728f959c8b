from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from hdda.io.output import save_table


def test_a_workbook_holds_each_value_as_it_is():
    labels = ["s_x0041_", "_x005F_x0041_", "a\rb", "=1+1", "#N/A"]
    ids = pd.array([1234567890123456789, 7, None, -(10**15), 0], dtype="Int64")
    save_table(pd.DataFrame({"_x0042_": labels, "id": ids, "p": [0.25, np.nan, np.inf, 1, 0]}), "a.xlsx")
    rows = CalamineWorkbook.from_path("a.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [list(column) for column in zip(*rows, strict=True)] == [
        ["_x0042_", *labels],
        ["id", "1234567890123456789", 7, "", "-1000000000000000", 0],
        ["p", 0.25, "", "inf", 1, 0],
    ]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.zeros((2**20, 1)), "1,048,575 rows"),
        (np.zeros((1, 2**14 + 1)), "16,384 columns"),
        (["s\ufffe"], r"U\+FFFE"),
        (["s\x01"], r"U\+0001"),
        (["s" * 2**15], "32,768 characters"),
    ],
)
def test_what_a_workbook_cannot_hold_is_refused(values, message):
    with pytest.raises(ValueError, match=f"{message}.*use .csv"):
        save_table(pd.DataFrame(values), "a.xlsx")
    assert not list(Path().iterdir())

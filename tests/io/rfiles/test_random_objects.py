"""Objects that R made at random, against R's own account of them.

data/write_random.R writes them. HDDA_RANDOM_OBJECTS may name a folder in which it has written more.
"""

import json
import lzma
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hdda import load, readRDS

FOLDER = Path(os.environ.get("HDDA_RANDOM_OBJECTS", Path(__file__).parent / "data"))
READ_AS = {"character": str, "complex": complex, "integer": int, "raw": int, "logical": int}


def check_vector(found, right):
    if "sparse" in right:
        assert sparse.issparse(found) == right["sparse"]
        found = found.toarray() if right["sparse"] else found
    assert list(found.shape) == (right["dim"] or [len(right["cells"])])
    if any(right["labels"] or ()):
        for axis, names in zip(found.axes, right["labels"], strict=True):
            assert axis.tolist() == (names or list(range(len(axis))))
    cells = np.asarray(found, dtype=object).ravel(order="F") if right["dim"] else list(found)
    cells = [None if pd.isna(cell) else cell for cell in cells]
    read = READ_AS.get(right["type"], float)
    if right["levels"] or isinstance(getattr(found, "dtype", None), pd.CategoricalDtype):
        assert (found.dtype.categories.tolist(), found.dtype.ordered) == (right["levels"], right["ordered"])
        read = str
    elif right["type"] == "time":
        assert str(getattr(found.dtype, "tz", None)) == str(right["zone"])
        cells = [cell and cell.timestamp() for cell in cells]
    elif right["type"] in ("logical", "integer") and None not in cells:
        assert np.asarray(found).dtype.kind == ("b" if right["type"] == "logical" else "i") or not cells
    assert cells == [None if cell is None else read(cell) for cell in right["cells"]]


def check(found, right):
    if right is None:
        assert found is None
    elif "columns" in right:
        assert found.columns.tolist() == right["names"]
        assert list(map(str, found.index)) == right["rows"]
        for (_, column), described in zip(found.items(), right["columns"], strict=True):
            check_vector(column, described)
    elif "items" in right:
        assert (list(found) if isinstance(found, dict) else None) == (right["keys"] or None)
        for item, described in zip(found.values() if right["keys"] else found, right["items"], strict=True):
            check(item, described)
    else:
        check_vector(found, right)


@pytest.mark.filterwarnings("ignore:.*are not read")
@pytest.mark.parametrize("name", ["_3.rds", "_2.rds", "_native.rds", "_text.rds", ".RData"])
def test_every_object_has_rs_values(name):
    path = FOLDER / f"random{name}"
    objects = load(path)["objects"] if name == ".RData" else readRDS(path)
    described = json.loads(lzma.decompress((FOLDER / "random.json.xz").read_bytes()))
    for found, right in zip(objects, described, strict=True):
        check(found, right)

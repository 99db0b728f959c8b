"""The files of SPSS, Stata and SAS, read by pyreadstat, with value labels as levels."""

import pickle
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from hdda.io import readstat_worker
from hdda.io.labels import declared_missing, with_labels
from hdda.io.options import ReadOptions

# By a name's ending: the package, and pyreadstat's name for the format.
PACKAGES = {
    ".sav": ("SPSS", "sav"),
    ".zsav": ("SPSS", "sav"),
    ".por": ("SPSS", "por"),
    ".dta": ("Stata", "dta"),
    ".sas7bdat": ("SAS", "sas7bdat"),
    ".xpt": ("SAS", "xport"),
}
_SECONDS, _SECONDS_PER_BYTE = 30, 10 / 2**20


def read_statistical(content: bytes, suffix: str, path: Path, options: ReadOptions) -> pd.DataFrame:
    """The table in ``content``. SAS keeps its value labels in a catalogue, sought beside ``path``."""
    package, kind = PACKAGES[suffix]
    result = _run_worker(content, kind, options.encoding, _catalogue(path) if package == "SAS" else None)
    if isinstance(result, str):
        advice = (
            f"; give {options.spell('encoding')}, such as 'latin1'"
            if re.search("encod|decod", result)
            else ""
        )
        raise ValueError(f"it is not a file of {package} that can be read ({result}){advice}")
    columns, labels, ranges = result
    for name, cells in columns.items():
        # These packages write missing text as a blank.
        column = pd.Series(
            [None if cell == "" else cell for cell in cells] if type(cells) is list else cells, name=name
        )
        if name in labels and column.dtype.kind != "M":
            column = with_labels(column, labels[name], ranges.get(name, ()), options)
        elif name in ranges and column.dtype.kind != "M":
            column = column.mask(declared_missing(column, ranges[name]))
        columns[name] = column
    return pd.DataFrame(columns)


def _run_worker(content: bytes, *arguments: str | None) -> Any:
    """What `readstat_worker.read` returns, or the reason why it did not."""
    seconds = _SECONDS + _SECONDS_PER_BYTE * len(content)
    try:
        done = subprocess.run(
            [sys.executable, "-P", readstat_worker.__file__],
            input=pickle.dumps([sys.path, content, *arguments]),
            capture_output=True,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        return f"it was not read in {seconds:.0f} seconds, so it may be damaged"
    return "the reader crashed, so it may be damaged" if done.returncode else pickle.loads(done.stdout)


def _catalogue(path: Path) -> str | None:
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    return next((str(candidate) for candidate in beside if candidate.is_file()), None)

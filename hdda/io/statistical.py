"""The files of SPSS, Stata and SAS, read by pyreadstat, with value labels as levels."""

import io
from pathlib import Path
from typing import Any

import pandas as pd

from hdda.io.labels import declared_missing, with_labels
from hdda.io.options import ReadOptions

PACKAGES = {
    ".sav": "SPSS",
    ".zsav": "SPSS",
    ".por": "SPSS",
    ".dta": "Stata",
    ".sas7bdat": "SAS",
    ".xpt": "SAS",
}
_READERS = {".zsav": "sav", ".xpt": "xport"}


def read_statistical(content: bytes, suffix: str, path: Path, options: ReadOptions) -> pd.DataFrame:
    """The table in ``content``. SAS keeps its value labels in a catalogue, sought beside ``path``."""
    import pyreadstat

    keywords: dict[str, Any] = {"dates_as_pandas_datetime": True}
    if options.encoding and suffix != ".por":
        keywords["encoding"] = options.encoding
    if suffix in (".sav", ".zsav"):
        keywords["user_missing"] = True  # Only then does pyreadstat say which codes those are.
    read = getattr(pyreadstat, f"read_{_READERS.get(suffix, suffix[1:])}")
    try:
        frame, about = read(io.BytesIO(content), **keywords)
        labels = about.variable_value_labels
        if PACKAGES[suffix] == "SAS" and (catalogue := _catalogue(path)):
            formats = pyreadstat.read_sas7bcat(catalogue, encoding=options.encoding)[1].value_labels
            used = {
                name: (kind or "").rstrip(".0123456789")
                for name, kind in about.original_variable_types.items()
            }
            labels = {name: formats[kind] for name, kind in used.items() if kind in formats}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        about_text = isinstance(error, UnicodeError) or "encod" in str(error)
        advice = f"; give {options.spell('encoding')}, such as 'latin1'" if about_text else ""
        raise ValueError(f"it is not a {PACKAGES[suffix]} file that can be read ({error}){advice}") from None
    for name, dtype in frame.dtypes.items():
        ranges = [(bounds["lo"], bounds["hi"]) for bounds in about.missing_ranges.get(name, ())]
        if dtype.kind == "O":  # These packages write missing text as a blank.
            frame[name] = frame[name].mask(frame[name] == "").infer_objects()
        if name in labels and dtype.kind != "M":
            frame[name] = with_labels(frame[name], labels[name], ranges, options)
        elif ranges and dtype.kind != "M":
            frame[name] = frame[name].mask(declared_missing(frame[name], ranges))
    return frame.copy()  # One block for each type, not for each column.


def _catalogue(path: Path) -> str | None:
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    return next((str(candidate) for candidate in beside if candidate.is_file()), None)

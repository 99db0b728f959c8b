"""A user's file, of any supported format, handed to its reader."""

import re
import sys
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import pandas as pd

from hdda.frames.foreign import to_pandas
from hdda.io.arff import read_arff
from hdda.io.content import decode, expansion_limit, read_stored, unpack
from hdda.io.expression import GCT, SERIES_MATRIX, read_gct, read_series_matrix
from hdda.io.options import ReadOptions
from hdda.io.rfiles.stream import is_r_file
from hdda.io.rfiles.tables import read_r_table
from hdda.io.sheets import sheet_text
from hdda.io.source import Source, from_pair, tidy
from hdda.io.statistical import PACKAGES, read_statistical
from hdda.io.text_detected import read_text

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# The first bytes of a binary format outrank the file's name.
_SIGNATURES = {
    ".parquet": re.compile(rb"PAR1[\0-\x1f]"),
    ".sav": re.compile(rb"\$FL[23]@"),
    ".dta": re.compile(rb"<stata_dta>"),
    ".xlsx": re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
}
_ARFF = re.compile(r"(?i)\ufeff?(?:\s++|%[^\r\n]*+)*+@relation\s")


def read_source(name: str, options: ReadOptions, labels: Collection[str]) -> Source:
    """Read a file, ``-`` for standard input, or a bundled data set. The columns in ``labels`` stay text."""
    if name in options.bundled and not Path(name).is_file():
        return from_pair(*options.bundled[name](), options)
    if re.fullmatch(r"\w+", name) and not Path(name).exists():
        raise ValueError(f"'{name}' is neither a file nor a bundled data set ({', '.join(options.bundled)})")
    try:
        return _read(sys.stdin.buffer.read() if name == "-" else read_stored(name), name, options, labels)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _read(stored: bytes, name: str, options: ReadOptions, labels: Collection[str]) -> Source:
    content, inner_name = unpack(stored, name)
    if not content or content.isspace():
        raise ValueError("the file is empty")
    path = Path(name).expanduser().parent / Path(inner_name).name
    suffix = next((kind for kind, start in _SIGNATURES.items() if start.match(content)), path.suffix.lower())
    if is_r_file(content) or suffix in (".rds", ".rda", ".rdata"):
        source = read_r_table(content, expansion_limit(stored), options)
    elif suffix in (".parquet", ".pq"):
        source = Source(tidy(_read_parquet(content), options))
    elif suffix in PACKAGES:
        source = Source(tidy(read_statistical(content, suffix, path, options), options))
    elif suffix in _WORKBOOKS:
        return read_text(sheet_text(content, options), replace(options, sep="\t"), labels)
    else:
        text = decode(content, options.encoding or "utf-8", options.spell("encoding"))
        if GCT.match(text):
            return read_gct(text, path, options)
        if SERIES_MATRIX.match(text):
            return read_series_matrix(text, options)
        if suffix != ".arff" and not _ARFF.match(text):
            return read_text(text, options, labels)
        source = Source(tidy(read_arff(text), options))
    if options.transpose:  # Only as text can a row of classes stand among rows of numbers.
        text = source.frame.to_csv(index=any(source.frame.index.names), decimal=options.decimal or ".")
        return read_text(text, replace(options, sep=","), labels)
    return source


def _read_parquet(content: bytes) -> pd.DataFrame:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        # A thread of Arrow's that still holds Python's bytes when the interpreter exits aborts the process.
        table = parquet.ParquetFile(pa.BufferReader(content), pre_buffer=False).read(use_threads=False)
        return to_pandas(table, use_threads=False, date_as_object=False)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"it is not a Parquet file that can be read: {error}") from None

"""Delimited text read with the layout that the detector finds."""

import csv
import io
import itertools
import re
from collections.abc import Collection, Iterable
from dataclasses import replace

import pandas as pd

from hdda.io.names import match_names
from hdda.io.options import ReadOptions
from hdda.io.source import Source, tidy
from hdda.io.text.layout import Layout, find_layout
from hdda.io.text.records import parse_rows, plain_lines, records
from hdda.io.text.spelling import clean

_SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|mean|average):?")


def read_text(text: str, options: ReadOptions, labels: Collection[str]) -> Source:
    """The table in ``text``. The columns in ``labels`` stay text."""
    text = plain_lines(text)
    if text.startswith("```"):  # Copied with its Markdown fence, whose first line is left blank.
        text = text[text.find("\n") :].rstrip().removesuffix("```")
    layout = find_layout(text, options)
    if text.startswith('"') and "NA" in text:
        text = _blank_bare_na(text, layout.sep)
    if options.transpose:
        text = _transposed(text, layout)
        layout = find_layout(text, replace(options, sep="\t", decimal=layout.decimal, skip=0, header=True))
    names = [clean(name) for name in layout.names]
    found = set(match_names(labels, names).values())
    textual = {*layout.coded, *layout.long, *(j for j, name in enumerate(names) if name in found)}
    numeric, missing = set(layout.numeric) - textual, ["", *options.na]
    frame = parse_rows(
        text,
        layout.sep,
        len(names),
        layout.first_line,
        textual,
        na_values={j: [*missing, "NA", "NaN"] if j in numeric else missing for j in range(len(names))},
        decimal=layout.decimal or ".",
        skipinitialspace=True,
    )
    if (empty := frame.isna().to_numpy().all(axis=1)).any():
        frame = frame[~empty].reset_index(drop=True)
    frame = tidy(_without_summary(frame, options).set_axis(names, axis=1), options)
    coded = [names[j] for j in layout.coded if names[j] in frame and names[j] not in found]
    frame = frame.astype(dict.fromkeys(coded, "category")) if coded else frame
    return Source(frame, typed=False, decimal=layout.decimal, coded=coded)


def tab_separated(rows: Iterable[Iterable[str]]) -> str:
    """Rows of cells as text."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def _transposed(text: str, layout: Layout) -> str:
    """The table with its first column as the header, and its header as row names."""
    lines = records(text, layout.sep, strip=True)
    rows = [fields for line, fields in lines if line >= layout.first_line and any(fields)]
    return tab_separated(itertools.zip_longest(["", *layout.names[1:]], *rows, fillvalue=""))


def _without_summary(frame: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """Drop the last rows if they begin with a word such as Total, which no other row does."""
    first = frame.iloc[:, 0]
    end = len(frame)
    while end and _SUMMARY.fullmatch(str(word := first.iloc[end - 1]).strip()) and (first == word).sum() == 1:
        options.note(f"left out the row '{word}' at the foot of the table")
        end -= 1
    return frame if end == len(frame) else frame.iloc[:end]


def _blank_bare_na(text: str, sep: str) -> str:
    """In a file that quotes its text, as R's do, NA without quotes is a missing value."""
    ends = re.escape(sep or " ") + r"\n"
    pieces = text.split('"')  # Every other piece is outside quotes. The text holds no NUL.
    unquoted = re.sub(f"NA(?<=[{ends}]NA)(?![^{ends}])", '""', "\0".join(pieces[::2]))
    pieces[::2] = unquoted.split("\0")
    return '"'.join(pieces)

"""Expression matrices, with genes in rows and annotated samples: GCT with CLS, and GEO's series matrix."""

import itertools
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from hdda.io.content import decode, read_bytes
from hdda.io.names import make_unique
from hdda.io.options import ReadOptions
from hdda.io.source import Source, number_repeats
from hdda.io.text.records import parse_rows, plain_lines, records
from hdda.io.text.spelling import clean

GCT = re.compile(r"\ufeff?#1\.([23])[ \t]*[\r\n]")
SERIES_MATRIX = re.compile(r'\ufeff?"?!(Series|Sample)_')
_TABLE = re.compile(r'"?!series_matrix_table_(?:begin|end).*\n?')
_MISSING = ["", "NA", "na", "NaN", "nan", "null", "NULL"]

Annotation = tuple[str, list[Any]]


def read_gct(text: str, path: Path, options: ReadOptions) -> Source:
    """Versions 1.2 and 1.3. The classes come from ``options.cls``, or from a .cls of the same name."""
    text = plain_lines(text)
    head = [fields for _, fields in itertools.islice(records(text, "\t"), 3)]
    counts = " ".join(head[1]).split() if len(head) == 3 else []
    if len(counts) not in (2, 4) or not all(map(str.isdecimal, counts)):
        raise ValueError("line 2 of a GCT file must count the genes and the samples")
    # Version 1.2 describes each gene in one column, and annotates no sample.
    n_genes, n_samples, n_descriptions, n_annotations = [*map(int, counts), 1, 0][:4]
    first = 1 + n_descriptions
    samples = [name for name in head[2][first:] if name.strip()]
    rows = list(itertools.islice(records(text, "\t"), 3, 3 + min(n_annotations, len(text))))
    annotations = [(fields[0], fields[first : first + len(samples)]) for _, fields in rows if fields]
    genes = _genes(text, 4 + len(rows), len(head[2]), first, samples, options)
    if genes.shape != (n_samples, n_genes):
        raise ValueError(
            f"line 2 promises {n_genes} genes and {n_samples} samples, "
            f"but there are {genes.shape[1]} and {len(genes)}"
        )
    beside = path.with_suffix(".cls")
    cls = options.cls or (str(beside) if beside.is_file() else None)
    classes = _read_cls(cls, n_samples, options) if cls else []
    return _annotated(genes, [*classes, *annotations], options, classes[0][0] if classes else None)


def read_series_matrix(text: str, options: ReadOptions) -> Source:
    """Each ``!Sample_`` line is an annotation, and so is each characteristic, such as ``tissue: liver``."""
    above, table, *below = [*_TABLE.split(plain_lines(text)), ""]
    if len(below) < 2:
        raise ValueError("the series matrix is cut short: it lacks !series_matrix_table_end")
    # Only these lines are split, since a series' summary may hold stray quotes.
    lines = [line.split("\t") for line in above.split("\n") if line.lstrip('"').startswith("!Sample_")]
    header = next(records(table, "\t"), (0, []))[1]
    samples = [name for name in header[1:] if name.strip()]
    annotations = [
        (name.strip('"').removeprefix("!Sample_"), [_unquoted(cell) for cell in cells[: len(samples)]])
        for name, *cells in lines
    ]
    start = above.count("\n") + 1
    genes = _genes("\n" * start + table, start + 2, len(header), 1, samples, options)
    return _annotated(genes, [*_characteristics(annotations, len(samples)), *annotations], options, None)


def _unquoted(cell: str) -> str:
    return cell.removeprefix('"').removesuffix('"')


def _genes(
    text: str, first_line: int, width: int, first: int, samples: list[str], options: ReadOptions
) -> pd.DataFrame:
    """The matrix with samples in rows. Their values begin in column ``first``."""
    if not samples or not plain_lines(text, first_line - 1).strip():
        raise ValueError(
            "it holds no expression values; for sequencing, GEO keeps them in supplementary files"
        )
    missing = {j: [*_MISSING, *options.na] if j >= first else [""] for j in range(width)}
    rows = parse_rows(
        text, "\t", width, first_line, range(first), na_values=missing, decimal=options.decimal or "."
    )
    rows = rows.dropna(how="all")
    names = [clean(name) or f"V{j + 1}" for j, name in enumerate(rows[0].fillna("").tolist())]
    values = rows.iloc[:, first : first + len(samples)].to_numpy().T
    return pd.DataFrame(
        values, pd.Index(list(map(clean, samples)), name="sample"), number_repeats(names, options)
    )


def _characteristics(annotations: Iterable[Annotation], n_samples: int) -> list[Annotation]:
    """By key, not by line: where one sample lacks a characteristic, its later ones move up."""
    found: dict[str, list[Any]] = {}
    for name, cells in annotations:
        for i, cell in enumerate(cells if name.startswith("characteristics") else ()):
            key, colon, value = cell.partition(": ")
            if colon:
                key = (
                    clean(key)
                    if name.endswith("ch1")
                    else f"{clean(key)}{name.removeprefix('characteristics')}"
                )
                column = found.setdefault(key, [None] * n_samples)
                column[i] = value if column[i] is None else f"{column[i]}; {value}"
    return list(found.items())


def _annotated(
    genes: pd.DataFrame, annotations: list[Annotation], options: ReadOptions, target: str | None
) -> Source:
    for name, cells in annotations:
        if len(cells) != len(genes):
            raise ValueError(f"the annotation '{name}' has {len(cells)} values for {len(genes)} samples")
    names = make_unique([*(clean(name) for name, _ in annotations), *genes.columns.tolist()])
    about = pd.DataFrame({j: cells for j, (_, cells) in enumerate(annotations)}, genes.index)
    frame = pd.concat([about, genes], axis=1).set_axis(names, axis=1)
    return Source(
        frame, typed=False, decimal=options.decimal, target=target, annotations=names[: len(annotations)]
    )


def _read_cls(name: str, n_samples: int, options: ReadOptions) -> list[Annotation]:
    """A file of classes: the counts, the classes' names after a #, and each sample's class."""
    text = plain_lines(decode(read_bytes(name), options.encoding or "utf-8", options.spell("encoding")))
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if len(lines) < 3 or not lines[1].startswith("#"):
        raise ValueError(
            f"{name} must hold the counts, then # and the classes' names, then each sample's class"
        )
    if lines[0].lower() == "#numeric":
        return [(title[1:], values.split()) for title, values in zip(lines[1::2], lines[2::2], strict=False)]
    classes, labels = lines[1][1:].split(), " ".join(lines[2:]).split()
    if len(labels) != n_samples:
        raise ValueError(f"{name} gives the classes of {len(labels)} samples, but there are {n_samples}")
    seen, numbers = list(dict.fromkeys(labels)), [str(k) for k in range(len(classes))]
    if set(seen) <= set(classes):
        return [("class", labels)]
    if set(seen) <= set(numbers):
        if seen != sorted(seen, key=int):
            options.note(
                f"in {name}, 0 is read as '{classes[0]}'; "
                f"GSEA would give that name to the first sample's {seen[0]}"
            )
        seen = numbers
    if len(seen) != len(classes):
        raise ValueError(f"{name} names {len(classes)} classes, but its samples have {len(seen)}")
    named = dict(zip(seen, classes, strict=True))
    return [("class", [named[label] for label in labels])]

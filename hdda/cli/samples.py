"""A file's table split by role: the classes, the features, and the columns that name the rows."""

import argparse
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdda.cli.cells import read_cells, read_labels
from hdda.cli.columns import find_columns, match_names
from hdda.cli.files import Source, read_source
from hdda.cli.identifiers import find_counters, find_identifiers
from hdda.cli.notes import note
from hdda.conditions import quoted
from hdda.frames.columns import factorize
from hdda.r.utils.convert import read_number

_RARE = 3


@dataclass(frozen=True)
class Samples:
    """Features, classes (None if the file has none) and identifiers, on one index."""

    x: pd.DataFrame
    y: pd.Series | None
    ids: pd.DataFrame


def read_training(options: argparse.Namespace) -> Samples:
    """The table to learn from. Every column is a feature unless it is the target or an identifier."""
    source = read_source(options.file, options, [*filter(None, [options.target]), *options.id, *options.text])
    names = source.frame.columns.tolist()
    if not (wanted := options.target or source.target):
        raise ValueError(
            f"pass --target COLUMN to say which holds the classes: the columns are {quoted(names)}"
        )
    if wanted not in names and (wanted in source.frame.index or (source.frame.iloc[:, 0] == wanted).any()):
        raise ValueError(f"--target: '{wanted}' is in a row: if the samples are in columns, pass --transpose")
    [target] = find_columns([wanted], names, "--target")
    x, ids = split_features(source, options, [target])
    if x.columns.empty:
        raise ValueError("no column is left to serve as a feature")
    y = _classes(source, target, options)
    if y.nunique() > max(y.count() / 2, _RARE):
        raise ValueError(
            f"column '{target}' has {y.nunique()} different values in {y.count()} rows, so they are "
            "not classes: for a measured response, use 'hdda glm'"
        )
    return Samples(x, y, source.frame[ids])


def read_new(name: str, training: Samples, options: argparse.Namespace, scored: bool) -> Samples:
    """Another table, with the training table's features in their order and of their kinds.

    Its classes are read only if it is to be ``scored``.
    """
    assert training.y is not None
    features, target = training.x.columns.tolist(), str(training.y.name)
    text = [name for name, dtype in training.x.dtypes.items() if dtype.kind == "O"]
    source = read_source(name, options, [target, *training.ids, *text])
    names = source.frame.columns.tolist()
    x = source.frame[find_columns(features, names, name)].set_axis(features, axis=1)
    found = match_names([target], names)
    y = _classes(source, find_columns([target], names, name)[0], options) if scored else None
    others = source.frame.drop(columns=[*match_names(features, names).values(), *found.values()])
    ids = {*match_names(training.ids, names).values(), *find_identifiers(others)}
    return Samples(_typed(x, source, text, options), y, others[[name for name in others if name in ids]])


def split_features(
    source: Source,
    options: argparse.Namespace,
    aside: Collection[str],
    named: Collection[str] = (),
) -> tuple[pd.DataFrame, list[str]]:
    """The typed features and the identifiers' names. Those ``aside`` are neither; ``named`` are features."""
    names = source.frame.columns.tolist()
    ids, drop, keep, text = (
        find_columns(getattr(options, role), names, f"--{role}") for role in ("id", "drop", "keep", "text")
    )
    x = source.frame.drop(columns=[*aside, *ids, *drop])
    wanted = {*keep, *text, *named}
    if found := [name for name in find_identifiers(x) if name not in wanted]:
        note(f"left out as identifiers: {quoted(found)}; --keep makes one a feature")
    x = _typed(x.drop(columns=found), source, [*text, *source.coded], options)
    # A formula's dot is held to R's meaning as far as it can be.
    if doubtful := ",".join(name for name in find_counters(x, any_start=not named) if name not in wanted):
        raise ValueError(
            f"column '{doubtful}' may only number the rows, which gives away any order in the file: "
            f"pass --id '{doubtful}' if so, or --keep '{doubtful}' if it is a feature"
        )
    if padded := [name for name in source.coded if name in x and name not in text]:
        note(f"taken as categories for their leading zeros: {quoted(padded)}")
    if empty := [name for name in x.columns[x.isna().all()] if name not in named]:
        note(f"left out as empty: {quoted(empty)}")
    return x.drop(columns=empty), [*ids, *found]


def complete_rows(samples: Samples, gaps_allowed: bool) -> Samples:
    """Those that have a class and, unless gaps are allowed, every feature."""
    assert samples.y is not None
    x, y = samples.x, samples.y
    gaps = x.iloc[:, :0].isna() if gaps_allowed else x.isna()
    lost = gaps.any(axis=1).to_numpy() | y.isna().to_numpy()
    if not lost.any():
        return samples
    causes = quoted([*[y.name] * int(y.hasnans), *gaps.sum().loc[lambda n: n > 0].nlargest(x.shape[1]).index])
    if 2 * lost.sum() > len(y):
        raise ValueError(
            f"{lost.sum()} of {len(y)} rows have missing values, in {causes}: "
            "--drop the worst columns, or use the rule naive_bayes, which skips a missing feature"
        )
    note(f"left out {lost.sum()} of {len(y)} rows for missing values in {causes}")
    return Samples(x[~lost], y[~lost], samples.ids[~lost])


def subjects(samples: Samples) -> pd.Series | None:
    """The first identifier that repeats, if any does."""
    for name, column in samples.ids.items():
        if 1 < column.nunique() < column.count():
            note(f"rows with the same '{name}' are tested together; --drop '{name}' if they are independent")
            return column
    return None


def _typed(
    x: pd.DataFrame, source: Source, text: Collection[str], options: argparse.Namespace
) -> pd.DataFrame:
    x, text = x.copy(deep=False), set(text)
    codes = [number for number in map(read_number, options.na) if number is not None]
    if codes and source.typed:
        x = x.mask(x.isin(codes) & [dtype.kind in "iuf" for dtype in x.dtypes.tolist()])
    for name in x.columns[[dtype.kind == "O" for dtype in x.dtypes.tolist()]].union(list(text), sort=False):
        if name in x and (name in text or (source.typed and options.na)):
            x[name] = _labels(x[name], source, options)
        elif name in x and not source.typed:
            x[name] = read_cells(x[name], source.decimal, options.na)
    return x


def _labels(column: pd.Series, source: Source, options: argparse.Namespace) -> pd.Series:
    if not source.typed:
        return read_labels(column, options.na, literal=column.name in options.text)
    labels = factorize(column, str(column.name))
    kept = [k for k, level in enumerate(labels.levels) if level not in options.na]
    labels = labels.with_levels(np.array(kept, dtype=np.intp))
    return pd.Series(pd.Categorical.from_codes(labels.codes, labels.levels), column.index, name=column.name)


def _classes(source: Source, target: str, options: argparse.Namespace) -> pd.Series:
    """The target as labels. A rare one that differs from another only in case or a full stop is a slip."""
    y = _labels(source.frame[target], source, options)
    commonest: dict[str, str] = {}
    for label, count in y.value_counts().items():
        if label == target and count < _RARE:
            raise ValueError(f"the header is repeated among the rows: column '{target}' holds its own name")
        usual = commonest.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label)
        if usual != label and count:
            message = f"column '{target}' has both '{usual}' and, in {count} of its rows, '{label}'"
            if count < _RARE:
                raise ValueError(f"{message}: correct the spelling, or pass --na '{label}'")
            note(f"{message}; they are different classes")
    return y

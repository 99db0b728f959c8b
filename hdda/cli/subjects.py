"""Which column of a file names the subjects, whose rows must be held out together."""

import argparse

import numpy as np
import pandas as pd

from hdda._typing import Positions
from hdda.cli.notes import note
from hdda.conditions import quoted
from hdda.inputs.copies import check_new_rows, find_copies
from hdda.inputs.subjects import shared_subject_columns, shared_subjects, subject_columns
from hdda.io.names import find_columns, match_names
from hdda.io.samples import Samples

_COPIES = "(original row)"


def find_subjects(samples: Samples, options: argparse.Namespace) -> pd.Series | None:
    """The column of ``--group``, or else the one identifier that repeats. If in doubt, stop and ask."""
    ids = _identifiers(samples)
    if options.group:
        return ids[find_columns([options.group], ids.columns.tolist(), "--group")[0]]
    repeated = [name for name, column in samples.ids.items() if 1 < column.nunique() < column.count()]
    others = pd.concat([ids.drop(columns=samples.ids.columns), _unvouched(samples, options)], axis=1)
    classes = _class_codes(samples)[0]
    copies = find_copies(samples.x, None, classes)
    if copies is not None:
        originals = np.unique(copies, return_index=True)[1]
        others, classes = others.iloc[originals], classes[originals]
    candidates = [*repeated, *subject_columns(others, classes)]
    if not candidates and copies is not None:
        note("copies of rows fill up the classes, as after upsampling: each is held out with its original")
        return pd.Series(copies, samples.x.index, name=_COPIES)
    if not candidates:
        return None
    both = pd.concat([ids, samples.x], axis=1)
    for name in repeated:
        if all(_lies_within(both[other], ids[name]) for other in candidates):
            note(
                f"rows with the same '{name}' are held out together; --drop '{name}' if they are independent"
            )
            return ids[name]
    raise ValueError(
        f"{quoted(candidates)} may name subjects that have several rows each: pass --group COLUMN to hold "
        "their rows out together; if the rows are independent, --keep a feature and --drop an identifier"
    )


def find_test_subjects(
    training: Samples, test: Samples, subjects: pd.Series | None, options: argparse.Namespace
) -> pd.Series | None:
    """The subjects of a test file's rows. It is refused if any of them is a training subject too."""
    tables = [pd.concat([_identifiers(rows), _unvouched(rows, options)], axis=1) for rows in (training, test)]
    if subjects is None or subjects.name == _COPIES:
        first, second = _class_codes(training, test)
        for name in shared_subject_columns(tables[0], first, tables[1], second):
            advice = f"--keep '{name}'" if name in training.x else f"--drop '{name}'"
            raise ValueError(_overlap(name, tables[0][name], tables[1][name], advice))
        both = pd.concat([training.x, test.x], ignore_index=True)
        check_new_rows(both, np.concatenate([first, second]), len(first), "put each row in one file only")
        return None
    name = str(subjects.name)
    if not (found := match_names([name], tables[1].columns.tolist())):
        note(f"the test file has no column '{name}', so its rows are taken to be of new subjects")
        return None
    column = tables[1][found[name]]
    if shared_subjects(subjects, column):
        raise ValueError(_overlap(name, subjects, column, f"--drop '{name}'"))
    return column.rename(name)


def _overlap(name: str, training: pd.Series, test: pd.Series, advice: str) -> str:
    shared = shared_subjects(training, test)
    return (
        f"the test file shares {len(shared):,} values of '{name}' with the training file "
        f"({quoted(shared, most=3)}), which would flatter every rule: put each subject in one file only, "
        f"or pass {advice} if they are not the same subjects"
    )


def _identifiers(samples: Samples) -> pd.DataFrame:
    """They include the row names."""
    ids = samples.ids
    if not any(ids.index.names):
        return ids
    return pd.concat([ids.index.to_frame(), ids], axis=1).loc[:, lambda frame: ~frame.columns.duplicated()]


def _unvouched(samples: Samples, options: argparse.Namespace) -> pd.DataFrame:
    """The features that ``--keep`` does not vouch for."""
    return samples.x.drop(columns=list(match_names(options.keep, samples.x.columns.tolist()).values()))


def _class_codes(*samples: Samples) -> list[Positions]:
    labels = [pd.Series(rows.y).astype(str) for rows in samples]
    classes = pd.Index(pd.concat(labels).unique())
    return [classes.get_indexer(column) for column in labels]


def _lies_within(inner: pd.Series, outer: pd.Series) -> bool:
    """Whether keeping the values of ``outer`` whole keeps those of ``inner`` whole too."""
    pairs = pd.DataFrame({"inner": inner.array, "outer": outer.array}).dropna(subset="inner")
    repeats = pairs[pairs["inner"].duplicated(keep=False)]
    return not repeats["outer"].hasnans and repeats.drop_duplicates()["inner"].is_unique

"""A file's table split by role: the classes, the features, and the columns that name the rows."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from hdda.conditions import quoted
from hdda.io.files import read_source
from hdda.io.identifiers import find_counters, find_identifiers
from hdda.io.names import find_columns, make_unique, match_names
from hdda.io.options import ReadOptions
from hdda.io.source import Source, as_labels, with_types
from hdda.io.text.spelling import comparable

_RARE = 3


@dataclass(frozen=True)
class Samples:
    """Features, classes (None if the file has none) and identifiers, on one index."""

    x: pd.DataFrame
    y: pd.Series | None
    ids: pd.DataFrame


@dataclass(frozen=True)
class Roles:
    """The names of a model's ``features``, of the ``text`` among them, of identifiers, and of the target.

    Without names for the features, every column that is no identifier is one.
    """

    features: list[str] | None
    text: list[str]
    ids: list[str]
    target: str = ""

    @classmethod
    def of(cls, training: Samples) -> "Roles":
        """Those of a training table."""
        assert training.y is not None
        text = [name for name, dtype in training.x.dtypes.items() if dtype.kind == "O"]
        return cls(training.x.columns.tolist(), text, training.ids.columns.tolist(), str(training.y.name))


def read_training(name: str, options: ReadOptions) -> Samples:
    """The table to learn from. Every column is a feature unless it is the target or an identifier."""
    source = read_source(name, options, [*filter(None, [options.target]), *options.id, *options.text])
    names = source.frame.columns.tolist()
    if not (wanted := options.target or source.target):
        offered = quoted(source.annotations, 30) if source.annotations else quoted(names)
        kind = "annotations" if source.annotations else "columns"
        raise ValueError(f"pass --target COLUMN to say which holds the classes: the {kind} are {offered}")
    if (
        wanted not in names
        and not source.annotations
        and (wanted in source.frame.index or (source.frame.iloc[:, 0] == wanted).any())
    ):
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


def read_new(name: str, roles: Roles, options: ReadOptions, scored: bool) -> Samples:
    """Another table, with the training table's features in their order and of their kinds.

    Its classes are read only if it is to be ``scored``.
    """
    features, text, target = roles.features, roles.text, roles.target
    source = read_source(name, options, [*filter(None, [target]), *roles.ids, *text])
    if features is None:
        x, named = split_features(source, options, [])
        return Samples(x, None, source.frame[named])
    names = source.frame.columns.tolist()
    if not options.transpose and _names_rows(source.frame, features):
        raise ValueError(f"{name} has the features in rows: pass {options.spell('transpose')}")
    if not all(features) or len(set(features)) < len(features):
        features = _block_of(features, names, name)
    x = source.frame[find_columns(features, names, name)].set_axis(features, axis=1)
    found = match_names([target], names)
    y = _classes(source, find_columns([target], names, name)[0], options) if scored else None
    others = source.frame.drop(columns=[*match_names(features, names).values(), *found.values()])
    ids = {
        *match_names(roles.ids, names).values(),
        *(set(find_identifiers(others)) - set(source.annotations)),
    }
    return Samples(
        with_types(x, source, text, options, settled=True),
        y,
        others[[name for name in others if name in ids]],
    )


def _names_rows(frame: pd.DataFrame, features: Sequence[str]) -> bool:
    """Whether most features are found down the row names or the first column, and none across the header."""
    wanted = set(features)
    if match_names(wanted, frame.columns):
        return False
    # Ids that are whole numbers are read as floats if one is blank.
    columns = ({str(v).removesuffix(".0") for v in labels} for labels in (frame.index, frame.iloc[:, 0]))
    return any(2 * len(wanted & labels) > len(wanted) for labels in columns)


def _block_of(features: Sequence[str], names: list[str], file: str) -> list[str]:
    """The columns for features of which some lack a name or share one, and so are known only by position."""
    numbered = make_unique(features)
    named = [j for j, feature in enumerate(features) if feature]
    if named and numbered[named[0]] in names:
        start = names.index(numbered[named[0]]) - named[0]
        block = names[max(start, 0) : start + len(features)]
        if len(block) == len(features) and all(block[j] == numbered[j] for j in named):
            return block
    unclear = [feature for feature, count in Counter(features).items() if count > 1 or not feature]
    raise ValueError(
        f"the model's features {quoted(unclear)} are unnamed or share a name, so {file} must hold all the "
        "features side by side, in the model's order. Or give each its own name, and fit again"
    )


def split_features(
    source: Source,
    options: ReadOptions,
    aside: Collection[str],
    named: Collection[str] = (),
) -> tuple[pd.DataFrame, list[str]]:
    """The typed features and the identifiers' names. Those ``aside`` are neither; ``named`` are features."""
    names = source.frame.columns.tolist()
    ids, drop, keep, text = (
        find_columns(getattr(options, role), names, f"--{role}") for role in ("id", "drop", "keep", "text")
    )
    wanted = {*keep, *text, *named}
    x = source.frame.drop(columns=[*aside, *ids, *drop, *(set(source.annotations) - wanted)])
    if found := [name for name in find_identifiers(x) if name not in wanted]:
        options.note(f"left out as identifiers: {quoted(found)}; --keep makes one a feature")
    x = with_types(x.drop(columns=found), source, [*text, *source.coded], options)
    # A formula's dot means every column, as in R, so there only a count from 0 or 1 is questioned.
    if doubtful := ",".join(name for name in find_counters(x, any_start=not named) if name not in wanted):
        raise ValueError(
            f"column '{doubtful}' may only number the rows, which gives away any order in the file: "
            f"pass --id '{doubtful}' if so, or --keep '{doubtful}' if it is a feature"
        )
    if padded := [name for name in source.coded if name in x and name not in text]:
        options.note(f"taken as categories for their leading zeros: {quoted(padded)}")
    if empty := [name for name in x.columns[x.isna().all()] if name not in named]:
        options.note(f"left out as empty: {quoted(empty)}")
    return x.drop(columns=empty), [*ids, *found]


def complete_rows(samples: Samples, gaps_allowed: bool, options: ReadOptions) -> Samples:
    """Those that have a class and, unless gaps are allowed, every feature."""
    assert samples.y is not None
    x, y = samples.x, samples.y
    gaps = x.iloc[:, :0].isna() if gaps_allowed else x.isna()
    lost = gaps.any(axis=1).to_numpy() | y.isna().to_numpy()
    if not lost.any():
        return samples
    counts = gaps.sum()
    worst = counts[counts > 0].sort_values(ascending=False, kind="stable").index.tolist()
    causes = quoted([y.name, *worst] if y.hasnans else worst)
    if vanished := sorted(set(y[lost].dropna()) - set(y[~lost])):
        own = gaps[y.isin(vanished).to_numpy()].sum().sort_values(ascending=False, kind="stable")
        raise ValueError(
            f"every row of the class {quoted(vanished)} lacks a value, in {quoted(own.index[own > 0])}: "
            "--drop those columns, or use the rule naive_bayes, which skips a missing feature"
        )
    if 2 * lost.sum() > len(y):
        raise ValueError(
            f"{lost.sum()} of {len(y)} rows have missing values, in {causes}: "
            "--drop the worst columns, or use the rule naive_bayes, which skips a missing feature"
        )
    options.note(f"left out {lost.sum()} of {len(y)} rows for missing values in {causes}")
    return Samples(x[~lost], y[~lost], samples.ids[~lost])


def _classes(source: Source, target: str, options: ReadOptions) -> pd.Series:
    """The target as labels. A rare one that differs from another only in case or a full stop is a typo."""
    y = as_labels(source.frame[target], source, options)
    commonest: dict[str, str] = {}
    for label, count in y.value_counts().items():
        if label == target and count < _RARE:
            raise ValueError(f"the header is repeated among the rows: column '{target}' holds its own name")
        usual = commonest.setdefault(comparable(label), label)
        if usual != label and count:
            message = f"column '{target}' has both '{usual}' and, in {count} of its rows, '{label}'"
            if count < _RARE:
                raise ValueError(f"{message}: correct the spelling, or pass --na '{label}'")
            options.note(f"{message}; they are different classes")
    return y

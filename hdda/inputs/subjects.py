"""Rows that come from the same subject, and so must never be on both sides of a fold."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, xlogy

from hdda._typing import Mask, Matrix, Positions
from hdda.conditions import quoted, warn
from hdda.formulas.mappings import formula_table
from hdda.formulas.parser import parse_formula
from hdda.formulas.syntax import names_in
from hdda.formulas.table import Table
from hdda.frames.tables import as_frame, column_names, index_of, is_table, snapshot
from hdda.inputs.copies import MIN_EXCESS, differ_elsewhere, find_copies
from hdda.inputs.leakage import check_no_class_lost, check_response_unused
from hdda.inputs.model_data import ModelData, is_formula, model_data

MIN_SUBJECTS = 6
MAX_MIXED_SHARE = 0.1  # of the levels that chance would give several classes
FALSE_ALARM_RATE = 1e-3  # for a whole table
SHIFT_LEVEL = 0.01
MIN_COUNT_CORRELATION = 0.8
# Resampling stops only for repeated measures, and not for a name that recurs now and then.
REPEATED_MEASURES = 0.75  # the share of the subjects that have several rows
ASK_FOR_GROUPS = (
    "pass groups= with the subject's column, so that its rows are held out together, or groups=False "
    "if the rows are independent"
)
_ROWS_TO_SCREEN = 1000


def read_by_subject(
    x: Any, y: Any = None, *, data: Any = None, groups: Any = None, **options: Any
) -> ModelData:
    """`model_data` for a classifier that is cross-validated.

    ``groups`` gives each row's subject, or names the column that does, which is then no feature. False says
    that the rows are independent. With None, a column that may be the subject is an error that asks,
    and the copies of a row, from a bootstrap draw or upsampling, are one subject.
    """
    read = _read_by_subject(x, y, data, groups, options)
    if read.frame is not None:
        check_response_unused(read.frame.encoding.terms)
        check_no_class_lost(read.frame)
    return read


def _read_by_subject(x: Any, y: Any, data: Any, groups: Any, options: dict[str, Any]) -> ModelData:
    if groups is False:
        return model_data(x, y, data=data, **options)
    if groups is None:
        read = model_data(x, y, data=data, **options)
        copies = subjects_in(read, x, read.as_factor().codes.astype(np.intp), ASK_FOR_GROUPS, least=0)
        return read if copies is None else replace(read, groups=copies)
    if groups is True:
        raise TypeError("groups must be each row's subject, the name of their column, or False")
    index = index_of(x if not is_formula(x) else data if y is None else y)
    if isinstance(groups, str) and index is not None and groups in index.names:
        groups = index.get_level_values(groups)
    if not isinstance(groups, str):
        return model_data(x, y, data=data, groups=groups, **options)
    if not is_formula(x):
        features, column = split_off_column(x, groups, "x")
        return model_data(features, y, data=data, groups=column, **options)
    if (y is None) == (data is None):
        return model_data(x, y, data=data, groups=groups, **options)
    table = formula_table(
        x, data if y is None else y, groups, *map(options.get, ("subset", "weights", "offset"))
    )
    named = {name for side in parse_formula(x) if side is not None for name in names_in(side)}
    if groups in named or groups not in column_names(table):
        return model_data(x, table, groups=groups, **options)
    # The formula's dot must not take the subject for a feature, but a refit needs the whole table.
    features, column = split_off_column(table, groups, "data")
    read = model_data(x, features, groups=column, **options)
    assert read.frame is not None
    return replace(read, source=replace(read.frame, table=Table(snapshot(table))))


def split_off_column(table: Any, column: str, name: str) -> tuple[pd.DataFrame, pd.Series]:
    """A table without the column of subjects, and that column."""
    frame = as_frame(table, name) if is_table(table) else pd.DataFrame()
    if column not in (names := column_names(frame)):
        raise ValueError(f"groups is '{column}', but {name} has no such column")
    position = names.index(column)
    return frame.drop(columns=frame.columns[position]), frame.iloc[:, position]


def subject_columns(table: pd.DataFrame, labels: Positions, least: float = 0) -> list[str]:
    """The columns of text, dates or whole numbers whose many repeated values each go with one class.

    A subject keeps its class from row to row, so these may name the subjects, whatever they are called.
    A share ``least`` of the values must repeat.
    """
    kinds = np.array([dtype.kind for dtype in table.dtypes.tolist()])
    numeric = np.flatnonzero(np.isin(kinds, list("iuf")))
    whole = numeric[_are_whole(_numbers(table.iloc[:8], numeric))]
    candidates = np.flatnonzero(np.isin(kinds, list("OM"))).tolist()
    if len(whole):
        step = -(-len(table) // _ROWS_TO_SCREEN)
        candidates += whole[_may_be_nested(_numbers(table.iloc[::step], whole), labels[::step])].tolist()
    log_level = np.log(FALSE_ALARM_RATE / max(len(candidates), len(whole), 1))
    found = []
    for j in sorted(candidates):
        is_numeric = kinds[j] in "iuf"
        try:
            codes = pd.factorize(table.iloc[:, j], sort=is_numeric)[0]
        except TypeError:  # cells that hold lists or the like, in a column that the model does not use
            continue
        codes, classes = codes[codes >= 0], labels[codes >= 0]
        sizes = np.bincount(codes)
        if np.count_nonzero(sizes > 1) < least * len(sizes):
            continue
        if not _is_nested(codes, classes, log_level):
            continue
        if not (is_numeric and (_is_measurement(codes, classes) or _is_count(table.iloc[:, j], sizes))):
            found.append(str(table.columns[j]))
    return found


def shared_subjects(first: pd.Series, second: pd.Series) -> list[Any]:
    """The values that two columns of subjects have in common."""
    first, second = _alike(first, second)
    return list(second[second.isin(first.dropna())].unique())


def shared_subject_columns(
    first: pd.DataFrame, first_labels: Positions, second: pd.DataFrame, second_labels: Positions
) -> list[str]:
    """The `subject_columns` of two tables together that have values in both."""
    common = [name for name in first.columns.drop_duplicates(keep=False) if name in second.columns]
    first, second = first[common], second.loc[:, ~second.columns.duplicated()][common]
    first, second = first.copy(deep=False), second.copy(deep=False)
    for name in first.columns[first.dtypes != second.dtypes]:
        first[name], second[name] = _alike(first[name], second[name])
    both = pd.concat([first, second], ignore_index=True)
    found = subject_columns(both, np.concatenate([first_labels, second_labels]))
    pairs = {str(name): (first[name], second[name]) for name in common if str(name) in found}
    return [name for name, pair in pairs.items() if shared_subjects(*pair) and not _number_the_rows(*pair)]


def given_table(read: ModelData, x: Any) -> pd.DataFrame | None:
    """Every column that came with the rows, used or not, but for the response."""
    if read.frame is not None:
        response = set(names_in(read.frame.encoding.terms.variables[0]))
        table = read.frame.data.loc[:, [name not in response for name in column_names(read.frame.data)]]
    elif is_table(x):
        table = as_frame(x, "x")
    else:
        return None
    return with_named_index(table if read.kept is None else table.iloc[read.kept])


def with_named_index(table: pd.DataFrame) -> pd.DataFrame:
    """The table with each named level of its index as a column, since that is where subjects often go."""
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    if not levels:
        return table
    return pd.concat([table.index.to_frame(index=False)[levels], table.reset_index(drop=True)], axis=1)


def undeclared_subjects(
    x: Any,
    index: pd.Index | None,
    table: pd.DataFrame | None,
    labels: Positions | None,
    remedy: str,
    least: float,
) -> Positions | None:
    """Number the rows of ``x`` so that copies agree, if any are copies. Refuse a column of subjects.

    ``table`` is every column that came with the rows; it is searched if there are classes. ``least`` is as
    for `subject_columns`. ``remedy`` ends the message. A lone column whose values recur only now and then
    numbers the rows instead, since holding those out together costs nothing if they are no subjects.
    """
    copies = find_copies(x, index, labels)
    if (
        copies is not None
        and table is not None
        and (index is None or index.is_unique)
        and differ_elsewhere(table, copies)
    ):
        copies = None
    if table is None or labels is None or labels.min() < 0:
        return copies
    if copies is not None:
        originals = np.unique(copies, return_index=True)[1]
        table, labels = table.iloc[originals], labels[originals]
    if found := subject_columns(table, labels, least):
        sign = (
            f"rows with the same {quoted(found)} have the same class, as repeated samples of one subject do"
        )
        column = table.iloc[:, column_names(table).index(found[0])]
        codes = pd.factorize(column)[0]
        repeated = np.mean(np.bincount(codes[codes >= 0]) > 1)
        if len(found) > 1 or copies is not None or repeated >= REPEATED_MEASURES:
            raise ValueError(f"{sign}: {remedy}")
        warn(f"{sign}, so they are held out together; groups=False says that the rows are independent")
        return np.asarray(pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0])
    return copies


def subjects_in(
    read: ModelData, x: Any, labels: Positions | None, remedy: str, least: float
) -> Positions | None:
    """`undeclared_subjects` of the rows that a model uses."""
    index = read.index if read.index is not None or read.kept is None else pd.Index(read.kept)
    table = None if labels is None else given_table(read, x)
    return undeclared_subjects(read.x, index, table, labels, remedy, least)


def _numbers(table: pd.DataFrame, columns: Positions) -> Matrix:
    chosen = table if len(columns) == table.shape[1] else table.iloc[:, columns]
    return np.asarray(chosen.to_numpy(float, na_value=np.nan))


def _are_whole(values: Matrix) -> Mask:
    return np.asarray((values == np.floor(values)).all(axis=0, where=~np.isnan(values)))


def _may_be_nested(values: Matrix, labels: Positions) -> Mask:
    """A screen of many columns by one sort: few of the values that repeat may do so in several classes."""
    n_classes = labels.max() + 1
    with np.errstate(invalid="ignore", over="ignore"):
        keys = np.sort(np.ascontiguousarray(values.T) * n_classes + labels, axis=1)
        same_value = np.diff(np.floor(keys / n_classes), axis=1) == 0
        mixed = np.count_nonzero(same_value & (np.diff(keys, axis=1) != 0), axis=1)
    repeated = same_value[:, :1].sum(axis=1) + np.count_nonzero(
        same_value[:, 1:] & ~same_value[:, :-1], axis=1
    )
    many = np.count_nonzero(~same_value, axis=1) + 1 >= MIN_SUBJECTS
    rounded = (np.abs(keys) > 2.0**53).any(axis=1)
    return np.asarray(_are_whole(values) & (rounded | (many & (3 * mixed <= (n_classes - 1) * repeated))))


def _is_nested(codes: Positions, labels: Positions, log_level: float) -> bool:
    """Whether far fewer levels hold several classes than if the rows' classes were independent."""
    sizes, shares = np.bincount(codes), np.bincount(labels) / max(len(labels), 1)
    if np.count_nonzero(sizes > 1) < max(MIN_SUBJECTS, len(shares) + 1):
        return False
    mixed = len(np.unique(codes[labels != _one_class_of_each(codes, labels)[codes]]))
    chances = np.sum(shares[:, None] ** sizes[sizes > 1], axis=0)  # that a level holds one class
    expected = np.sum(1 - chances)
    if expected == 0 or mixed > MAX_MIXED_SHARE * expected:
        return False
    # Chernoff's bound on the chance of so few. With none, it is the exact chance.
    ratio = mixed / expected
    return bool(
        np.sum(np.log(np.maximum(chances + (1 - chances) * ratio, 1e-300))) - xlogy(mixed, ratio) < log_level
    )


def _is_measurement(ranks: Positions, labels: Positions) -> bool:
    """Whether numbers that fix the class look like a feature that separates it, and not like a numbering.

    A feature's classes lie in a few runs of its values, or differ in their mean rank. So do those of subjects
    numbered class by class, but these have equally many rows each, or lie together in the table.
    """
    by_value, sizes = _one_class_of_each(ranks, labels), np.bincount(ranks)
    shares = np.bincount(by_value) / len(by_value)
    runs_by_chance = len(by_value) * (1 - float(shares @ shares))
    few_runs = np.count_nonzero(np.diff(by_value)) < max(runs_by_chance / 3, float(len(shares)))
    lie_together = np.count_nonzero(np.diff(ranks)) < len(sizes)
    shifted = _kruskal_wallis_p(by_value) < SHIFT_LEVEL
    return bool((few_runs or shifted) and np.ptp(sizes) > 0 and not lie_together)


def _is_count(column: pd.Series, sizes: Positions) -> bool:
    """Whether the values grow with their very unequal numbers of rows, as an expanded table's counts do."""
    values = np.unique(column.dropna().to_numpy(float))
    if len(values) != len(sizes) or sizes.var() <= MIN_EXCESS * sizes.mean():
        return False
    return bool(np.corrcoef(values, sizes)[0, 1] > MIN_COUNT_CORRELATION)


def _kruskal_wallis_p(classes: Positions) -> float:
    """The p-value for equal mean ranks, from the class of each distinct value in increasing order."""
    ranks, sizes = np.arange(len(classes)) - (len(classes) - 1) / 2, np.bincount(classes)
    between = np.sum(np.bincount(classes, ranks) ** 2 / np.maximum(sizes, 1))
    return float(chdtrc(np.count_nonzero(sizes) - 1, (len(classes) - 1) * between / (ranks @ ranks)))


def _number_the_rows(first: pd.Series, second: pd.Series) -> bool:
    """Whether both count up from the same number, as each file's own row numbers do."""
    counts = [
        pd.to_numeric(column.astype(object), errors="coerce").to_numpy(float) for column in (first, second)
    ]
    return all(np.array_equal(count, counts[0][0] + np.arange(len(count))) for count in counts)


def _one_class_of_each(codes: Positions, labels: Positions) -> Positions:
    classes = np.empty(codes.max() + 1, dtype=np.intp)
    classes[codes] = labels
    return classes


def _alike(first: pd.Series, second: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Two columns in one type, where one file gave numbers or dates and the other text."""
    kinds = {first.dtype.kind, second.dtype.kind}
    if kinds <= set("iuf"):
        return first, second
    if kinds & set("iuf"):
        return pd.to_numeric(first.astype(object), errors="coerce"), pd.to_numeric(
            second.astype(object), errors="coerce"
        )
    return first.astype("string"), second.astype("string")

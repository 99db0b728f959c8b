"""The one way in: ``(formula, data)`` or ``(x, y)`` to checked rows, with a blueprint for new ones."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.mixed import MixedFeatures
from hdda.conditions import quoted, warn
from hdda.formulas.frame import ModelFrame, build_frame, read_na_action
from hdda.formulas.syntax import Name
from hdda.frames.columns import Factor, factorize, read_column
from hdda.frames.foreign import to_pandas
from hdda.frames.rows import RowLabels, subset_positions
from hdda.frames.tables import as_frame, as_vector, column_names, index_of, is_table
from hdda.inputs.blueprint import ColumnBlueprint, FormulaBlueprint, Rows
from hdda.inputs.features import check_paired, check_values, read_features
from hdda.inputs.labels import Labels, read_labels
from hdda.inputs.leakage import lost_classes
from hdda.inputs.variables import Variables, as_table, holds_only_numbers, read_columns
from hdda.inputs.vectors import read_finite


@dataclass(frozen=True)
class Takes:
    """What a kind of model can use, beyond complete numeric features and a response.

    Attributes
    ----------
    factors : ``x`` may hold text, factors and logical columns, which are then factors.
    missing : features may be missing, and ``na.pass`` passes them. New rows are read leniently.
    sparse : ``x`` may be a SciPy sparse matrix.
    offset : a formula may have ``offset()`` terms.
    no_response, no_features : the model may lack these.
    unused_levels : a factor's level without rows keeps its column, as in R's ``model.matrix``.
    every_level : a formula loses its intercept, so that its first factor has a column for each level.
    """

    factors: bool = False
    missing: bool = False
    sparse: bool = False
    offset: bool = False
    no_response: bool = False
    no_features: bool = False
    unused_levels: bool = False
    every_level: bool = False


NUMBERS_ONLY = Takes()


@dataclass(frozen=True, eq=False)
class ModelData(Rows):
    """The training rows, with a response that the model reads as `labels`, `numbers` or `counts`.

    Attributes
    ----------
    response : a vector or `Factor`; a DataFrame exactly if it has several columns; None if there is none.
    response_name : what to call it in errors.
    weights : finite, not negative, and not all zero.
    groups : each row's subject, from 0. A row that has none is its own.
    kept : the positions of these rows among those given, or None for all.
    """

    response: Any
    response_name: str
    weights: Vector | None
    groups: Positions | None
    kept: Positions | None

    @property
    def row_labels(self) -> RowLabels:
        """What labels one result for each row."""
        return RowLabels(self.index) if self.frame is None else self.frame.row_labels

    @cached_property
    def labels(self) -> Labels:
        """The response as two or more classes. A level with no rows is dropped with a warning."""
        factor = self.as_factor()
        labels = read_labels(factor, self.response_name)
        self.warn_of_lost_classes(factor.levels)
        return labels

    def warn_of_lost_classes(self, known: Collection[str] = ()) -> None:
        """Name the classes whose rows were all incomplete, but for those ``known`` to be empty."""
        if lost := [level for level in lost_classes(self.frame) if level not in known]:
            warn(f"every row of the class {quoted(lost)} has a missing value, so the fit lacks that class")

    def as_factor(self) -> Factor:
        """The response as a factor, unchecked."""
        response, frame = self.response, self.frame
        if frame is not None and isinstance(response, np.ndarray):
            # A formula computes in floating point, where large integer labels would merge.
            node = frame.encoding.terms.variables[0]
            response = frame.original(node.name, node.name) if isinstance(node, Name) else response
        return factorize(response, self.response_name)

    def numbers(self) -> Vector:
        """A copy of the response as finite numbers."""
        return read_finite(self.response, self.response_name)

    def counts(self) -> tuple[Matrix, Vector, Labels]:
        """From a column of counts for each class: each row's proportions and total, and the classes."""
        table, name = self.response, self.response_name
        counts = read_features(table, name).values
        if counts.min() < 0 or not counts.any() or table.columns.has_duplicates:
            raise ValueError(f"{name} must hold counts, in columns with different names")
        totals = counts.sum(axis=1)
        columns = table.columns.tolist()  # a categorical index would bring an order of its own
        classes = factorize(pd.Categorical(columns, categories=columns), name)
        return counts / np.where(totals > 0, totals, 1)[:, None], totals, Labels(classes)

    def class_statistics(self, *, pooled: bool = True) -> ClassStatistics:
        """The rows by class. If ``pooled``, there must be enough of them to pool a variance."""
        if pooled:
            check_poolable(self.labels)
        return ClassStatistics(self.x, self.labels.codes, self.labels.n_classes, self.groups)


def model_data(
    x: Any = None,
    y: Any = None,
    *,
    formula: Any = None,
    data: Any = None,
    subset: Any = None,
    weights: Any = None,
    offset: Any = None,
    groups: Any = None,
    na_action: str | None = "na.omit",
    contrasts: Any = None,
    takes: Takes = NUMBERS_ONLY,
    names: tuple[str, str] = ("x", "y"),
) -> ModelData:
    """Check ``(x, y)``, or a formula (as ``x`` or by name) with its table (as ``y`` or ``data``).

    A formula treats incomplete rows as ``na_action`` says; ``(x, y)`` refuses them, unless the model
    ``takes`` them. With a formula, the arguments that have a value for each row may be R expressions.
    ``names`` are those of the first two arguments, for errors.
    """
    if (x is None) == (formula is None):
        raise TypeError(f"give either the features as {names[0]}, or a formula")
    na_action = read_na_action(na_action)
    columns = {"weights": weights, "offset": offset, "groups": groups}
    if formula is not None or is_formula(x):
        if (y is None) == (data is None):
            raise TypeError("a formula takes its table once, as the second argument or as data=")
        table = data if y is None else y
        return _from_formula(formula if x is None else x, table, columns, subset, na_action, contrasts, takes)
    if data is not None or contrasts is not None:
        raise TypeError(
            f"{'contrasts' if data is None else 'data'} goes with a formula, but {names[0]} is not one"
        )
    return _from_arrays(x, y, columns, subset, takes, names)


def is_formula(x: Any) -> bool:
    """Whether a model's first argument is a formula."""
    return isinstance(x, str)


def check_poolable(labels: Labels) -> None:
    """Refuse classes from which no variance can be pooled."""
    if labels.counts.max() < 2:
        n = labels.counts.sum()
        raise ValueError(f"each of the {n} rows is a class of its own, so no variance can be estimated")


def check_not_a_feature(x: Any, y: Any, x_name: str) -> None:
    """Refuse a table that still has the column which was taken from it as the response."""
    name = getattr(y, "name", None)
    if name is None or not is_table(x) or name not in (table := as_frame(x, x_name)).columns:
        return
    column, response = np.asarray(table[name]).ravel(), np.asarray(y).ravel()
    codes, distinct = pd.factorize(response)
    # Classes may have been relabelled since, but any two measurements match one to one.
    is_relabelled = 1 < len(distinct) <= len(codes) / 4 and np.array_equal(codes, pd.factorize(column)[0])
    if is_relabelled or np.array_equal(column.astype(str), response.astype(str)):
        raise ValueError(f"{x_name} holds the response itself, in column '{name}': drop it")


def _from_formula(
    formula: str,
    table: Any,
    columns: dict[str, Any],
    subset: Any,
    na_action: str,
    contrasts: Any,
    takes: Takes,
) -> ModelData:
    frame = build_frame(
        formula,
        table,
        subset=subset,
        weights=columns["weights"],
        offset=columns["offset"],
        groups=columns["groups"],
        na_action="na.fail" if na_action == "na.pass" and not takes.missing else na_action,
        contrasts=contrasts,
        drop_unused_levels=not takes.unused_levels,
        drop_unused_classes=False,
    )
    terms, response = frame.encoding.terms, frame.response
    if response is None and not takes.no_response:
        raise ValueError(f"the formula {formula} needs a response to the left of ~")
    if not terms.members and not takes.no_features:
        raise ValueError(f"the formula {formula} has no features")
    if terms.offsets and not takes.offset:
        raise ValueError(f"the formula {formula} has an offset, which this model cannot use")
    if takes.every_level:
        frame = frame.with_terms(replace(terms, intercept=False))
    if isinstance(response, np.ndarray) and response.ndim == 2:
        labels = [name or str(k + 1) for k, name in enumerate(frame.response_columns)]
        response = pd.DataFrame(response, columns=labels)
    empty = _empty_levels(frame) if takes.unused_levels and not takes.missing else {}
    return ModelData(
        FormulaBlueprint(frame.encoding, takes.missing, empty),
        frame,
        frame.index,
        frame.offset,
        "data",
        response=response,
        response_name=f"the response {frame.response_name}",
        weights=_checked_weights(frame.weights),
        groups=None
        if columns["groups"] is None
        else read_subjects(frame.original(columns["groups"], "groups")),
        kept=frame.rows,
    )


def _empty_levels(frame: ModelFrame) -> dict[str, Positions]:
    factors = {text: frame.variables[text] for text in frame.encoding.factors}
    return {
        text: np.flatnonzero(factor.counts == 0)
        for text, factor in factors.items()
        if isinstance(factor, Factor) and not factor.counts.all()
    }


def _from_arrays(
    x: Any, y: Any, columns: dict[str, Any], subset: Any, takes: Takes, names: tuple[str, str]
) -> ModelData:
    x_name, y_name = names
    features, variables = _read_x(x, x_name, takes, allow_missing=takes.missing or subset is not None)
    shape, index = (features.numbers.shape[0], variables.count), index_of(x)
    given = {name: column for name, column in columns.items() if column is not None}
    if y is not None or not takes.no_response:
        given = {y_name: y} | given
    for name, column in given.items():
        check_paired(shape, index, column, (x_name, name))
        index = index_of(column) if index is None else index
    given = {name: _vector_or_table(column, name) for name, column in given.items()}
    check_not_a_feature(x, given.get(y_name), x_name)
    kept = None if subset is None else _read_subset(subset, shape, index, x_name)
    if kept is not None:
        features, index = features.take(kept), None if index is None else index[kept]
        given = {name: column.take(kept) for name, column in given.items()}
        if not takes.missing:
            check_values(features.with_indicators(), ColumnBlueprint(variables).columns, x_name)
    return ModelData(
        ColumnBlueprint(variables, takes.missing, takes.sparse),
        features,
        index,
        read_finite(given["offset"], "offset") if "offset" in given else None,
        x_name,
        response=given.get(y_name),
        response_name=y_name,
        weights=_checked_weights(read_finite(given["weights"], "weights") if "weights" in given else None),
        groups=read_subjects(given["groups"]) if "groups" in given else None,
        kept=kept,
    )


def _read_x(x: Any, name: str, takes: Takes, allow_missing: bool) -> tuple[MixedFeatures, Variables]:
    x = as_frame(x, name) if is_table(x) else to_pandas(x) if hasattr(type(x), "to_pandas") else x
    if not takes.factors or holds_only_numbers(x):
        read = read_features(x, name, allow_nan=allow_missing, sparse=takes.sparse)
        return MixedFeatures.of_numbers(read.values), Variables(
            read.values.shape[1], read.columns, clocks=read.clocks
        )
    table = as_table(x)
    if table.empty:
        raise ValueError(f"{name} is empty")
    columns = read_columns(table, column_names(table))
    variables = Variables.of(columns, table.columns if is_table(x) else None)
    return variables.gather(columns, len(table), name, allow_missing), variables


def _read_subset(subset: Any, shape: tuple[int, int], index: pd.Index | None, x_name: str) -> Positions:
    if (positions := subset_positions(subset, shape[0])) is not None:
        return positions
    check_paired(shape, index, subset, (x_name, "subset"))
    chosen = read_column(subset, "subset")
    if not isinstance(chosen, Factor) or chosen.kind != "logical" or not chosen.counts[1]:
        raise ValueError("subset must be logical, and keep at least one row")
    return np.flatnonzero(chosen.codes == 1)


def _vector_or_table(values: Any, name: str) -> Any:
    """Something with a ``take`` for rows, whose labels are left as the user gave them."""
    if is_table(values):
        table = as_frame(values, name)
    elif isinstance(values, list | tuple) and not any(map(np.ndim, values[:1])):
        return pd.Series(as_vector(values))
    elif hasattr(type(values), "to_pandas"):
        return to_pandas(values)
    elif np.ndim(values) == 2:
        table = pd.DataFrame(values).rename(columns=lambda k: k + 1)
    else:
        return values if hasattr(values, "take") else pd.Series(values)
    return table if table.shape[1] > 1 else table.iloc[:, 0]


def _checked_weights(weights: Vector | None) -> Vector | None:
    if weights is not None and weights.min() < 0:
        raise ValueError("negative weights not allowed")
    if weights is not None and not weights.any():
        raise ValueError("the weights are all zero: no row has a positive weight")
    return weights


def read_subjects(groups: Any, least: int = 2) -> Positions:
    """Each row's subject, from 0. A row that has none is its own."""
    codes = factorize(groups, "groups").codes
    subjects = pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]
    if subjects.max() + 1 < least:
        raise ValueError("groups has only one value")
    return np.asarray(subjects, dtype=np.intp)

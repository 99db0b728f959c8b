"""Where ``(formula, data)`` and ``(x, y)`` meet: checked arrays for a classifier."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

from hdda._typing import Mask, Matrix
from hdda.classification.class_statistics import ClassStatistics
from hdda.formulas.encoding import Encoding
from hdda.formulas.frame import ModelFrame, build_frame
from hdda.frames.columns import factorize
from hdda.frames.tables import check_same_index, index_of
from hdda.inputs.features import TRANSPOSED, ColumnEncoder, Features, check_values, read_features
from hdda.inputs.labels import Labels, read_labels


class Encoder(Protocol):
    """Turns new rows into the columns that a classifier was trained on."""

    @property
    def width(self) -> int: ...

    @property
    def names(self) -> list[str] | None:
        """The columns' names, or None for a bare array."""

    @property
    def columns(self) -> pd.Index | None:
        """The columns' labels, to put on results; None for a bare array."""

    def encode(self, newdata: Any, name: str = "newdata") -> Features:
        """One row for each input row. Under a formula, a row with a missing value holds NaN."""


@dataclass(frozen=True)
class FormulaEncoder:
    """A formula's model matrix, less its intercept."""

    encoding: Encoding

    @property
    def names(self) -> list[str]:
        return [
            name for name, term in zip(self.encoding.column_names, self.encoding.assign, strict=True) if term
        ]

    @property
    def columns(self) -> pd.Index:
        return pd.Index(self.names)

    @property
    def width(self) -> int:
        return int(np.count_nonzero(self.encoding.assign))

    def encode(self, newdata: Any, name: str = "newdata") -> Features:
        return self.features(self.encoding.replay(newdata), name)

    def features(self, frame: ModelFrame, name: str) -> Features:
        """The columns of a frame that has this encoding."""
        values = frame.matrix()[:, int(self.encoding.terms.intercept) :]
        values = values if values.flags.forc else np.asfortranarray(values)
        check_values(values, self.names, name, allow_nan=True)
        return Features(values, None, frame.index)


@dataclass(frozen=True)
class TrainingData:
    """A classifier's input.

    Attributes
    ----------
    x : (n, p) finite float64, C- or Fortran-contiguous. It may be the user's own memory.
    labels : the class of each row.
    encoder : prepares new rows in the same way.
    index : the user's row labels, or None.
    frame : the model frame, if a formula was given.
    """

    x: Matrix
    labels: Labels
    encoder: Encoder
    index: pd.Index | None
    frame: ModelFrame | None = None


def read_training(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
    weights: Any = None,
    names: tuple[str, str] = ("x", "y"),
) -> TrainingData:
    """Check ``(x, y)``, or a formula in ``x`` with its table in ``data`` or ``y``.

    ``names`` are the two arguments' names, for errors. ``weights`` is evaluated with a formula and left in
    ``frame.weights``. A formula drops incomplete rows as ``na_action`` says; ``(x, y)`` refuses them.
    """
    if not is_formula(x):
        return _read_arrays(x, y, data, subset, names)
    frame = read_formula(x, y, data, subset=subset, na_action=na_action, weights=weights)
    encoder = FormulaEncoder(frame.encoding)
    if encoder.width == 0:
        raise ValueError(f"the formula {x} has no features")
    labels = read_labels(frame.response, f"the response {frame.response_name}")
    return TrainingData(encoder.features(frame, "data").values, labels, encoder, frame.index, frame)


def pooled_training(data: TrainingData) -> ClassStatistics:
    """Return the training set, refusing one from which no variance can be pooled."""
    n, n_classes = len(data.x), data.labels.n_classes
    if n <= n_classes:
        raise ValueError(f"each of the {n} rows is a class of its own, so no variance can be estimated")
    return ClassStatistics(data.x, data.labels.codes, n_classes)


def is_formula(x: Any) -> bool:
    """Whether a classifier's first argument is a formula."""
    return isinstance(x, str)


def formula_table(second: Any, data: Any) -> Any:
    """The table that follows a formula, as the second argument or as ``data``."""
    if (second is None) == (data is None):
        raise TypeError("a formula takes its table once, as the second argument or as data=")
    return data if second is None else second


def read_formula(formula: str, second: Any, data: Any, **options: Any) -> ModelFrame:
    """The model frame of a classifier, whose table comes as ``data`` or as its second argument."""
    frame = build_frame(formula, formula_table(second, data), drop_unused_classes=False, **options)
    if frame.response is None:
        raise ValueError(f"the formula {formula} needs the classes to the left of ~")
    if frame.offset is not None:
        raise ValueError(f"the formula {formula} has an offset, which this classifier cannot use")
    return frame


def check_paired(shape: tuple[int, ...], index: pd.Index | None, y: Any, names: tuple[str, str]) -> None:
    """Refuse a ``y`` that is not one value for each row of a matrix of this ``shape`` and ``index``."""
    if y is None or isinstance(y, str) or not hasattr(y, "__len__"):
        raise TypeError(f"{names[1]} must hold one value for each row of {names[0]}, not {y!r}")
    if len(y) != shape[0]:
        hint = f": {TRANSPOSED}" if len(y) == shape[-1] else ""
        raise ValueError(f"{names[0]} has {shape[0]} rows but {names[1]} has {len(y)} values{hint}")
    check_same_index(index, y, *names)


def read_rows(x: Any, name: str, columns: dict[str, Any], subset: Any) -> tuple[Features, Mask | None]:
    """The rows of ``x`` in a logical ``subset``, and that as a mask for the ``columns`` that go with them.

    If ``x`` has no index, the rows take the first that a column has.
    """
    features = read_features(x, name, allow_nan=subset is not None)
    values, index = features.values, index_of(x)
    for other, column in columns.items():
        check_paired(values.shape, index, column, (name, other))
        index = index_of(column) if index is None else index
    if subset is None:
        return Features(values, features.columns, index), None
    check_paired(values.shape, index, subset, (name, "subset"))
    kept = np.asarray(subset)
    if kept.dtype != bool or not kept.any():
        raise ValueError("subset must be logical, and keep at least one row")
    values = values[kept]
    check_values(values, features.columns, name)
    return Features(values, features.columns, None if index is None else index[kept]), kept


def _read_arrays(x: Any, y: Any, data: Any, subset: Any, names: tuple[str, str]) -> TrainingData:
    if data is not None:
        raise TypeError(f"data goes with a formula, but {names[0]} is not one")
    rows, kept = read_rows(x, names[0], {names[1]: y}, subset)
    labels = read_labels(y if kept is None else factorize(y, names[1])[kept], names[1])
    return TrainingData(rows.values, labels, ColumnEncoder(rows.values.shape[1], rows.columns), rows.index)

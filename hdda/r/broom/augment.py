"""broom's ``augment``."""

from __future__ import annotations

import inspect
import string
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.formulas.environment import Environment
from hdda.formulas.frame import ModelFrame
from hdda.formulas.row_arguments import numeric_argument
from hdda.formulas.syntax import names_in
from hdda.formulas.table import Table
from hdda.frames.rows import RowLabels
from hdda.frames.tables import as_frame, check_same_index, is_table
from hdda.inputs.arguments import check_flag, check_number, match_arg
from hdda.printing.tibbles import Tibble, shown_as
from hdda.r.broom.dispatch import register
from hdda.r.generics import generic_for
from hdda.r.mass.polr_fit import PolrFit
from hdda.r.stats.glm_fit import GlmFit
from hdda.r.stats.htests.counts import ChisqTest
from hdda.r.stats.lm_fit import LmFit
from hdda.r.stats.prcomp import PrincipalComponentsFit
from hdda.r.stats.regression_fit import AnyFit


@generic_for(LmFit)
def augment(
    x: LmFit,
    data: Any = None,
    newdata: Any = None,
    se_fit: bool = False,
    interval: str = "none",
    conf_level: float = 0.95,
) -> pd.DataFrame:
    """A table with broom's columns for each of its rows: fitted values and, for a fit's own rows, influence.

    Parameters
    ----------
    x : result
        From lm, glm, glm_nb, polr, prcomp or chisq_test.
    data : DataFrame, optional
        The table to add to, by default the model frame. It must hold the rows that were used; or all the
        rows, if the fit has ``na_action="na.exclude"``.
    newdata : DataFrame, optional
        New rows to predict instead. For ``lm`` they also get ``.resid``, if they hold the response.
    se_fit : bool
        Add ``.se.fit``.
    interval : {"none", "confidence", "prediction"}
        For ``lm``, add ``.lower`` and ``.upper``.
    conf_level : float

    Returns
    -------
    DataFrame
        A new table with the same index, which is also its column ``.rownames`` unless it numbers the rows.

    Notes
    -----
    In place of ``interval``, a ``glm`` takes ``type_predict`` (``"link"``, ``"response"`` or ``"terms"``) and
    ``type_residuals`` (``"deviance"`` or ``"pearson"``). For ``polr``, ``.fitted`` is the class.

    Examples
    --------
    >>> from hdda import lm
    >>> list(augment(lm("y ~ x", {"y": [1, 3, 2, 6, 4], "x": [1, 2, 3, 4, 5]})).columns)
    ['y', 'x', '.fitted', '.resid', '.hat', '.sigma', '.cooksd', '.std.resid']
    """
    level = check_number(conf_level, "conf_level", 0, 1, strict=True)
    columns = _prediction_columns(x.predict(newdata, se_fit=se_fit, interval=interval, level=level), se_fit)
    if newdata is None:
        return _with_own_rows(x, data, columns | _influence(x, "response", "deviance"))
    table = _new_table(newdata, columns)
    response = x._terms.variables[0]
    if all(name in table.columns for name in names_in(response)):
        observed = numeric_argument(
            Environment(Table(table), x._encoding.memory), response.text, "the response"
        )
        columns[".resid"] = observed - columns[".fitted"]
    return _joined(table, columns)


def _augment_glm(
    x: GlmFit,
    data: Any = None,
    newdata: Any = None,
    type_predict: str = "link",
    type_residuals: str = "deviance",
    se_fit: bool = False,
) -> pd.DataFrame:
    kind = match_arg(type_predict, ("link", "response", "terms"), "type_predict")
    residuals = match_arg(type_residuals, ("deviance", "pearson"), "type_residuals")
    predicted = x.predict(newdata, kind, se_fit)
    if kind == "terms":
        tables = {".fitted": predicted.fit, ".se.fit": predicted.se_fit} if se_fit else {".fitted": predicted}
        columns = {f"{name}.{term}": table[term] for name, table in tables.items() for term in table}
    else:
        columns = _prediction_columns(predicted, se_fit)
    if newdata is None:
        return _with_own_rows(x, data, columns | _influence(x, residuals, residuals))
    return _joined(_new_table(newdata, columns), columns)


def _augment_polr(
    x: PolrFit, data: Any = None, newdata: Any = None, type_predict: str = "class"
) -> pd.DataFrame:
    columns = {".fitted": x.predict(newdata, match_arg(type_predict, ("class",), "type_predict"))}
    return (
        _with_own_rows(x, data, columns)
        if newdata is None
        else _joined(_new_table(newdata, columns), columns)
    )


def _augment_components(x: PrincipalComponentsFit, data: Any = None, newdata: Any = None) -> pd.DataFrame:
    scores = x.predict(newdata)
    columns = {f".fitted{name}": values for name, values in scores.items()}
    if newdata is not None:
        table = _new_table(newdata, columns)
    elif data is not None:
        table, columns = _paired(_new_table(data, columns), data, x._rows.labels, columns)
    else:
        table = pd.DataFrame(index=scores.index)
    return _joined(table, columns, always_labelled=True)


def _prediction_columns(predicted: Any, se_fit: bool) -> dict[str, Any]:
    values = predicted.fit if check_flag(se_fit, "se_fit") else predicted
    columns = {".fitted": values}
    if values.ndim == 2:
        columns = {".fitted": values["fit"], ".lower": values["lwr"], ".upper": values["upr"]}
    return columns | {".se.fit": predicted.se_fit} if se_fit else columns


def _influence(fit: AnyFit, residuals: str, standardised: str) -> dict[str, Vector]:
    """The columns of the fit's own rows. A row that is excluded, or has no weight, has no influence."""
    rows, frame = fit._kept.diagnostics, fit._kept.frame
    weighted = rows.prior_weights > 0
    scale = np.sqrt(fit.deviance() / (fit.df_residual or np.nan))

    def padded(values: Vector, excluded: float = np.nan) -> Vector:
        return np.where(frame.pad(np.ones(len(values)))[0] == 1, frame.pad(values)[0], excluded)

    return {
        ".resid": padded(rows.residuals(residuals)),
        ".hat": padded(rows.leverages, 0.0),
        ".sigma": padded(np.where(weighted, rows.deleted_scales(), scale), scale),
        ".cooksd": padded(rows.cooks_distances(fit._dispersion)),
        ".std.resid": padded(np.where(weighted, rows.standardised(standardised, fit._dispersion), np.nan)),
    }


def _with_own_rows(fit: Any, data: Any, columns: dict[str, Any]) -> pd.DataFrame:
    """Add columns, which are padded under ``na.exclude``, to the model frame or to ``data``."""
    frame = fit._kept.frame
    labels = fit._kept.rows if frame is None else frame.row_labels
    if data is not None:
        table = _new_table(data, columns)
    else:
        table = pd.DataFrame(index=columns[".fitted"].index) if frame is None else _model_frame(frame)
    return _joined(*_paired(table, data, labels, columns))


def _paired(
    table: pd.DataFrame, data: Any, labels: RowLabels, columns: dict[str, Any]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Check that a table has the fit's rows. If it lacks the excluded ones, so will the columns."""
    n_padded = len(next(iter(columns.values())))
    index = labels.index if labels.padded is None else labels.padded
    if labels.places is not None and len(table) == len(labels.places):
        columns, index = {name: _values(each)[labels.places] for name, each in columns.items()}, labels.index
    elif len(table) != n_padded:
        raise ValueError(
            f"data has {len(table)} rows, but the fit has {n_padded}: give those rows, give newdata instead, "
            'or keep the places of incomplete rows with na_action="na.exclude"'
        )
    check_same_index(index, data, "the fit's rows", "data")
    return table, columns


def _model_frame(frame: ModelFrame) -> pd.DataFrame:
    """The model frame, in which a column of whole numbers has its own type again."""
    table, positions = frame.to_pandas(), frame.table.positions
    own = {name: frame.table.array(positions[name]) for name in table.columns if name in positions}
    return table.astype({name: values.dtype for name, values in own.items() if values.dtype.kind in "iu"})


def _augment_counts(x: ChisqTest) -> pd.DataFrame:
    """A row for each cell, down the columns of the table."""
    counts = np.asarray(x.observed)
    axes = getattr(x.observed, "axes", [pd.RangeIndex(size) for size in counts.shape])
    columns: dict[str, Any] = {}
    for k, (axis, codes) in enumerate(zip(axes, np.indices(counts.shape), strict=True), 1):
        levels = [_letter(j) for j in axis] if isinstance(axis, pd.RangeIndex) else axis
        name = str(axis.name) if axis.name and axis.name not in columns else f"Var{k}"
        columns[name] = pd.Categorical(levels, pd.unique(pd.Series(levels)))[codes.ravel("F")]
    cells = {".observed": counts, ".prop": counts / counts.sum()}
    if counts.ndim == 2:
        with np.errstate(invalid="ignore"):
            cells[".row.prop"], cells[".col.prop"] = (
                counts / counts.sum(1, keepdims=True),
                counts / counts.sum(0),
            )
    cells |= {".expected": x.expected, ".resid": x.residuals, ".std.resid": x.stdres}
    return Tibble(columns | {name: np.asarray(values).ravel("F") for name, values in cells.items()})


def _letter(position: int) -> str:
    """R's name for a level that has none: A to Z, then A1 to Z1, and so on."""
    return f"{string.ascii_uppercase[position % 26]}{position // 26 or ''}"


def _new_table(given: Any, columns: dict[str, Any]) -> pd.DataFrame:
    """The user's rows as a table. Of a mapping that holds other things too, it takes the vectors alone."""
    first = next(iter(columns.values()))
    if isinstance(given, dict):
        vectors = (list, tuple, np.ndarray, pd.Series, pd.Categorical)
        kept = {k: v for k, v in given.items() if isinstance(v, vectors) and np.shape(v) == (len(first),)}
        if all(name in kept or np.isscalar(value) for name, value in given.items()):
            kept = given
        return pd.DataFrame({name: _values(each) for name, each in kept.items()}, first.index)
    return as_frame(given) if is_table(given) else pd.DataFrame(np.atleast_2d(given)).rename(columns=_x_name)


def _x_name(position: int) -> str:
    return f"x{position + 1}"


def _values(column: Any) -> Any:
    """A column without its labels, which may repeat and so cannot be aligned on."""
    return column.array if isinstance(column, pd.Series) else column


def _joined(table: pd.DataFrame, columns: dict[str, Any], always_labelled: bool = False) -> pd.DataFrame:
    """A copy of a table with more columns, and first its row labels if they say anything."""
    result = Tibble(table.assign(**{name: _values(each) for name, each in columns.items()}))
    numbered = (pd.RangeIndex(first, first + len(result)) for first in (0, 1))
    labelled = always_labelled or not any(map(result.index.equals, numbered))
    if labelled and ".rownames" not in result.columns:
        result.insert(0, ".rownames", result.index.to_flat_index())
    return shown_as(result, "chr", ".rownames")


_METHODS: dict[type, Callable[..., pd.DataFrame]] = {
    LmFit: inspect.unwrap(augment),
    GlmFit: _augment_glm,
    PolrFit: _augment_polr,
    ChisqTest: _augment_counts,
    PrincipalComponentsFit: _augment_components,
}
register(augment, _METHODS)

"""R's ``formula`` and its makers, ``model.frame`` and ``model.matrix``."""

from __future__ import annotations

from typing import Any

import pandas as pd

from hdda.formulas.encoding import Encoding
from hdda.formulas.frame import ModelFrame, build_frame, replay_frame
from hdda.formulas.parser import formula_text, parse, parse_formula
from hdda.formulas.syntax import FormulaError, quote_name
from hdda.formulas.terms import update_formula
from hdda.inputs.arguments import check_flag


class Formula(str):
    """The text of a formula. It shows without quotation marks, and `update` revises it."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)

    def update(self, new: str) -> Formula:
        """Revise the formula: on each side of ``new``, a dot stands for that side of this one."""
        return Formula(update_formula(self, new))


def _encoding_of(fit: Any, function: str) -> Encoding:
    for holder in ("_blueprint", "blueprint", "frame"):
        if isinstance(encoding := getattr(getattr(fit, holder, None), "encoding", None), Encoding):
            return encoding
    raise TypeError(f"{function}() takes a formula or a model fitted from one, not {type(fit).__name__}")


def _frame_of(fit: Any, function: str) -> ModelFrame:
    _encoding_of(fit, function)
    if not isinstance(frame := getattr(getattr(fit, "_training", fit), "frame", None), ModelFrame):
        raise TypeError(f"{function}() needs data, for this fit does not keep its training rows")
    return frame


def formula(x: Any) -> Formula:
    """The formula of a fit, with its dot written out; or a formula's text, checked and respaced.

    Parameters
    ----------
    x : fit or str
        A model fitted from a formula, or a formula.

    Returns
    -------
    str
        Accepted wherever a formula is, and by `update`.

    Examples
    --------
    >>> formula("y~a*b").update(". ~ . - a:b + c")
    y ~ a + b + c
    """
    if isinstance(x, str):
        return Formula(formula_text(*parse_formula(x)))
    return Formula(_encoding_of(x, "formula").terms.formula)


def as_formula(object: Any) -> Formula:
    """A formula from text, checked and respaced, as R's ``as.formula``.

    Parameters
    ----------
    object : str or fit
        A formula, or a model fitted from one.

    Returns
    -------
    str

    Examples
    --------
    >>> as_formula("y~" + "+".join(["a", "b"]))
    y ~ a + b
    """
    return formula(object)


def reformulate(termlabels: Any, response: str | None = None, intercept: bool = True) -> Formula:
    """A formula from its terms.

    Parameters
    ----------
    termlabels : str or iterable of str
        Each is an R expression, so a name with spaces or symbols goes in backticks.
    response : str, optional
        The left side. Text that is no expression, such as ``"body mass"``, is a column's name.
    intercept : bool
        False adds ``- 1``.

    Returns
    -------
    str

    Examples
    --------
    >>> reformulate(["age", "factor(race)"], "low")
    low ~ age + factor(race)
    """
    labels = list(termlabels) if pd.api.types.is_list_like(termlabels) else [termlabels]
    if not all(isinstance(label, str) for label in labels):
        raise TypeError(f"termlabels must be text, not {termlabels!r}")
    if response is not None and not isinstance(response, str):
        raise TypeError(f"response must be one string, not {type(response).__name__}")
    try:
        left = "" if response is None else parse(response).text
    except FormulaError:
        left = quote_name(str(response))
    right = " + ".join(labels) + ("" if check_flag(intercept, "intercept") else " - 1")
    return formula(f"{left} ~ {right or 1}")


def model_frame(
    formula: Any,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = "na.omit",
    drop_unused_levels: bool = False,
    *,
    weights: Any = None,
    offset: Any = None,
) -> pd.DataFrame:
    """A formula's variables on the rows that a model would use, as R's ``model.frame``.

    Parameters
    ----------
    formula : str or fit
        A formula, or a model fitted from one. With ``data``, a fit's formula is evaluated there.
    data : DataFrame
        The columns that the formula names.
    subset : str or array of bool, optional
        The rows to use.
    na_action : {"na.omit", "na.exclude", "na.fail", "na.pass"}
        What to do with rows that have a missing value.
    drop_unused_levels : bool
        Whether factors lose the levels that no kept row has.
    weights, offset : str or array, optional
        These become the columns ``(weights)`` and ``(offset)``.

    Returns
    -------
    DataFrame
        The response first. A matrix such as ``poly(x, 2)`` gives the columns ``poly(x, 2).1``, ...

    Examples
    --------
    >>> model_frame("y ~ sqrt(x)", {"y": [1, 2, None], "x": [4, 9, 16]})
         y  sqrt(x)
    0  1.0      2.0
    1  2.0      3.0
    """
    if not isinstance(formula, str):
        if data is None:
            if not (subset is None and weights is None and offset is None):
                raise TypeError(
                    "subset, weights and offset need data; a fit's own frame is returned as it is"
                )
            return _frame_of(formula, "model_frame").to_pandas()
        formula = _encoding_of(formula, "model_frame").terms.formula
    return build_frame(
        formula,
        data,
        subset=subset,
        weights=weights,
        offset=offset,
        na_action=na_action,
        drop_unused_levels=check_flag(drop_unused_levels, "drop_unused_levels"),
    ).to_pandas()


def model_matrix(object: Any, data: Any = None, contrasts_arg: Any = None) -> pd.DataFrame:
    """The design matrix of a formula or a fit, as R's ``model.matrix``.

    Parameters
    ----------
    object : str or fit
        A formula, or a model fitted from one.
    data : DataFrame
        For a formula, its table; incomplete rows are dropped. For a fit, optional new rows, coded
        with the fit's levels and transforms; an incomplete row then holds NaN.
    contrasts_arg : dict, optional
        For each factor named, ``"contr.treatment"``, ``"contr.sum"``, ``"contr.helmert"``,
        ``"contr.poly"``, ``"contr.SAS"`` or a matrix with a row for each level.

    Returns
    -------
    DataFrame
        R's columns under R's names. ``attrs`` holds ``assign`` and ``contrasts``.

    Examples
    --------
    >>> model_matrix("~ g * x", {"g": ["a", "b", "b"], "x": [1, 2, 3]})
       (Intercept)   gb    x  gb:x
    0          1.0  0.0  1.0   0.0
    1          1.0  1.0  2.0   2.0
    2          1.0  1.0  3.0   3.0
    """
    if isinstance(object, str):
        frame = build_frame(object, data, contrasts=contrasts_arg, drop_unused_levels=False)
    elif contrasts_arg is not None:
        raise TypeError("contrasts_arg goes with a formula; a fit keeps its own contrasts")
    elif data is None:
        frame = _frame_of(object, "model_matrix")
    else:
        frame = replay_frame(_encoding_of(object, "model_matrix"), data)
    encoding = frame.encoding
    matrix = pd.DataFrame(frame.matrix(), frame.index, encoding.column_names, copy=False)
    contrasts = {name: c if isinstance(c, str) else c.tolist() for name, c in encoding.contrasts.items()}
    matrix.attrs = {"assign": tuple(encoding.assign.tolist()), "contrasts": contrasts}
    return matrix

"""Data that would flatter every estimate of risk: features that give the classes away, and lost classes."""

import numpy as np

from hdda.conditions import quoted
from hdda.formulas.frame import build_frame
from hdda.formulas.syntax import names_in
from hdda.formulas.terms import Terms
from hdda.frames.columns import factorize
from hdda.inputs.model_data import ModelData

_NAMES_OF_ROW_NUMBERS = ("X", "Unnamed: 0")  # what R and pandas call the first column of a saved table


def check_response_unused(terms: Terms) -> None:
    """Refuse a term that is computed from the response, which would show every fold its test rows'."""
    response = set(names_in(terms.variables[0]))
    using = [i for i in terms.predictors if not response.isdisjoint(names_in(terms.variables[i]))]
    # Part of a response may be a feature, as in I(after > before) ~ before, but not all of it.
    if response and response <= {name for i in using for name in names_in(terms.variables[i])}:
        raise ValueError(
            f"the response {quoted(sorted(response))} is used in {quoted(terms.texts[i] for i in using)}"
            ", which gives the held-out rows' classes away: leave it out of the right side"
        )


def check_no_row_numbers(read: ModelData) -> None:
    """Refuse the row numbers that a saved table brings along."""
    columns = read.blueprint.columns
    if columns is not None and columns[0] in _NAMES_OF_ROW_NUMBERS:
        values = np.sort(read.x[:, 0])
        if np.array_equal(values, values[0] + np.arange(len(values))):
            raise ValueError(
                f"column '{columns[0]}' only numbers the rows: drop it, or rename it if it is a feature"
            )


def check_no_class_lost(read: ModelData) -> None:
    """Refuse a formula whose incomplete rows include every row of some class."""
    frame = read.frame
    if frame is None or not len(frame.omitted):
        return
    response = frame.encoding.terms.texts[0]
    classes = factorize(build_frame(f"{response} ~ 1", frame.data, na_action="na.pass").response, response)
    lost = np.setdiff1d(classes.codes[frame.omitted], [-1, *np.unique(classes.codes[frame.kept])])
    if len(lost):
        terms = frame.encoding.terms
        used = {name for variable in terms.variables for name in names_in(variable)}
        gaps = frame.data[np.isin(classes.codes, lost)].isna().any()
        columns = [name for name in gaps.index[gaps] if str(name) in used]
        raise ValueError(
            f"every row of the class {quoted(classes.levels[k] for k in lost)} has a missing value"
            f"{f', in {quoted(columns)}' if columns else ''}: leave out those features, or that class"
        )

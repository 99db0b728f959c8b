"""Data that would flatter every estimate of risk: features that give the classes away, and lost classes."""

from typing import Any

import numpy as np

from hdda.conditions import quoted
from hdda.formulas.frame import ModelFrame, build_frame
from hdda.formulas.syntax import names_in
from hdda.formulas.terms import Terms
from hdda.frames.columns import factorize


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


def lost_classes(frame: ModelFrame | None) -> dict[str, list[Any]]:
    """Each class of which a formula drops every row as incomplete, with the columns that have the gaps."""
    if frame is None or not len(frame.omitted):
        return {}
    terms = frame.encoding.terms
    response = build_frame(f"{terms.texts[0]} ~ 1", frame.data, na_action="na.pass").response
    classes = factorize(response, terms.texts[0])
    used = {name for variable in terms.variables for name in names_in(variable)}
    found = {}
    for code in np.setdiff1d(classes.codes[frame.omitted], [-1, *np.unique(classes.codes[frame.kept])]):
        gaps = frame.data[classes.codes == code].isna().any()
        found[classes.levels[code]] = [name for name in gaps.index[gaps] if str(name) in used]
    return found


def check_no_class_lost(frame: ModelFrame | None) -> None:
    """Refuse a formula whose incomplete rows include every row of some class."""
    if lost := lost_classes(frame):
        columns = list(dict.fromkeys(name for names in lost.values() for name in names))
        raise ValueError(
            f"every row of the class {quoted(lost)} has a missing value"
            f"{f', in {quoted(columns)}' if columns else ''}: leave out those features, or that class"
        )

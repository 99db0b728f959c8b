"""Names of columns: made syntactic and unique as in R, and matched to what the user typed."""

import difflib
import re
from collections.abc import Collection, Iterable, Sequence

from hdda.conditions import quoted
from hdda.io.text.spelling import clean, mostly_numeric

_RESERVED = re.compile(
    r"if|else|repeat|while|function|for|next|break|in|TRUE|FALSE|"
    r"NULL|Inf|NaN|NA(_(integer|real|character|complex)_)?"
)
_GOOD_START = re.compile(r"[^\W\d_]|\.(?!\d)")
_BAD_CHARACTER = re.compile(r"[^\w.]")


def make_name(name: str) -> str:
    """R's ``make.names`` of one name.

    Examples
    --------
    >>> [make_name(name) for name in ("body mass (kg)", "2nd", "if", "")]
    ['body.mass..kg.', 'X2nd', 'if.', 'X']
    """
    if not (name.isalnum() and name[0].isalpha()):
        name = _BAD_CHARACTER.sub(".", name if _GOOD_START.match(name) else "X" + name)
    return name + "." if _RESERVED.fullmatch(name) else name


def make_names(names: Sequence[str]) -> list[str]:
    """R's ``make.names(names, unique=TRUE)``. A name that needed no change has first claim to itself."""
    valid = [make_name(name) for name in names]
    if len(set(valid)) == len(valid):
        return valid
    order = sorted(range(len(names)), key=lambda j: valid[j] != names[j])
    for j, name in zip(order, make_unique([valid[j] for j in order]), strict=True):
        valid[j] = name
    return valid


def make_unique(names: Sequence[str]) -> list[str]:
    """R's ``make.unique``: each repeat gets the first of .1, .2, ... that is free."""
    taken, unique = set(names), []
    suffix: dict[str, int] = {}
    for name in names:
        free = name
        while name in suffix and free in taken:
            suffix[name] += 1
            free = f"{name}.{suffix[name]}"
        suffix.setdefault(name, 0)
        taken.add(free)
        unique.append(free)
    return unique


def match_names(wanted: Iterable[str], names: Collection[str]) -> dict[str, str]:
    """Each wanted name's column, if it has one: the same name, or the only one that differs from it just in
    letter case or as R's ``make.names`` would change it."""
    exact, asked = set(names), list(wanted)
    found = {name: name for name in asked if name in exact}
    if len(found) < len(asked):
        alike: dict[str, list[str]] = {}
        for name in exact.difference(found):
            alike.setdefault(_loose(name), []).append(name)
        for name in asked:
            if name not in found and len(options := alike.get(_loose(name), [])) == 1:
                found[name] = options[0]
    return found


def find_columns(wanted: Collection[str], names: Collection[str], purpose: str) -> list[str]:
    """The columns with these names; an error, with the nearest name, if one is absent."""
    found = match_names(wanted, names)
    if absent := [name for name in wanted if name not in found]:
        nearest = difflib.get_close_matches(absent[0], list(names), 1)
        hint = f"did you mean '{nearest[0]}'?" if nearest else f"the columns are {quoted(names)}"
        if not nearest and mostly_numeric(names):
            hint += ". If the file has no header, pass --no-header"
        raise ValueError(f"{purpose}: there is no column {quoted(absent)}; {hint}")
    return [found[name] for name in wanted]


def _loose(name: str) -> str:
    # GEO's annotations are known with or without the prefix that their lines have.
    return make_name(clean(name).removeprefix("!Sample_")).casefold()

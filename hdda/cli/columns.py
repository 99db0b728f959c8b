"""The columns that the user names, allowing for letter case and R's respelling."""

import difflib
from collections.abc import Collection, Iterable

from hdda.cli.cells import clean, mostly_numeric
from hdda.conditions import quoted
from hdda.r.utils.names import make_name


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
    return make_name(clean(name)).casefold()

"""R's syntactic names."""

import re
from collections.abc import Sequence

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

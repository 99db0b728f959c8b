"""Which terms can leave or join a model without breaking the principle of marginality."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from operator import gt, lt

from hdda.formulas.terms import Terms

_Key = frozenset[str]


def _unblocked(terms: Terms, other: Terms | None, blocked_by: Callable[[_Key, _Key], bool]) -> list[int]:
    """Among the terms that ``other`` lacks, find those that no other such term blocks."""
    shared = set() if other is None else set(other.keys)
    free = {position: key for position, key in enumerate(terms.keys) if key not in shared}
    if all(len(key) == 1 for key in free.values()):
        return list(free)
    with_variable = defaultdict(list)
    for key in free.values():
        for variable in key:
            with_variable[variable].append(key)
    return [
        position
        for position, key in free.items()
        if not any(blocked_by(key, rival) for variable in key for rival in with_variable[variable])
    ]


def droppable(model: Terms, lower: Terms | None = None) -> list[int]:
    """Find the model's terms that are not in ``lower``, nor a margin of another that could go."""
    return _unblocked(model, lower, lt)


def addable(model: Terms, upper: Terms) -> list[int]:
    """Find the terms of ``upper`` that the model lacks, and none of whose margins there it lacks."""
    return _unblocked(upper, model, gt)


def lacking(terms: Terms, wanted: Terms) -> list[str]:
    """List the labels of the ``wanted`` terms that are absent."""
    present = set(terms.keys)
    return [label for label, key in zip(wanted.labels, wanted.keys, strict=True) if key not in present]

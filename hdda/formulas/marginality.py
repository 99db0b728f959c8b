"""Which terms can leave or join a model without breaking the principle of marginality."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from operator import gt, lt

from hdda.formulas.terms import Terms

_Key = frozenset[str]


def _unblocked(terms: Terms, other: Terms | None, blocked_by: Callable[[_Key, _Key], bool]) -> list[int]:
    """Find the terms that ``other`` lacks and that are not ``blocked_by`` another term that it lacks."""
    shared = set() if other is None else set(other.keys)
    candidates = {position: key for position, key in enumerate(terms.keys) if key not in shared}
    if all(len(key) == 1 for key in candidates.values()):
        return list(candidates)
    by_variable = defaultdict(list)
    for key in candidates.values():
        for variable in key:
            by_variable[variable].append(key)
    return [
        position
        for position, key in candidates.items()
        if not any(blocked_by(key, neighbour) for variable in key for neighbour in by_variable[variable])
    ]


def droppable(model: Terms, lower: Terms | None = None) -> list[int]:
    """Find the terms outside ``lower`` that are not contained in another term outside it."""
    return _unblocked(model, lower, lt)


def addable(model: Terms, upper: Terms) -> list[int]:
    """Find the terms of ``upper`` that the model lacks and that contain no other such term."""
    return _unblocked(upper, model, gt)


def lacking(terms: Terms, wanted: Terms) -> list[str]:
    """List the labels of the ``wanted`` terms that are absent."""
    present = set(terms.keys)
    return [label for label, key in zip(wanted.labels, wanted.keys, strict=True) if key not in present]

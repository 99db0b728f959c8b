"""Frozen dataclasses to a tree of plain data and back, by layouts that state each field's kind and shape.

A layout lists ``name kind`` for each field, separated by semicolons. The kinds are:

=================== =========================================================================================
``f[a,b]``          an array of floats; ``i`` has integers from 0, ``c`` codes from -1, ``b`` truth values
``i[a]<b``          the same with an upper bound; ``int<b`` is one such number
``str int num bool`` one value; ``label`` is any plain value, and ``index[a]`` a pandas index
``Name|Other``      a part that has a layout, or one of a group of those
``(kind)[a]``       a tuple, perhaps of a stated length
``{kind}``          a dict from plain keys
``?kind``           that kind, or None
=================== =========================================================================================

A size is a number, ``_`` for any, or a letter with perhaps a number added or subtracted. A letter takes its
value where it first stands, or anew after ``=``. Capitals pass down into the parts, and small letters do not.
"""

import dataclasses
import importlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from hdda.io.models.archive import Archive
from hdda.io.models.labels import from_json, index_from_json, index_to_json, to_json

Sizes = dict[str, int]

_ARRAY = re.compile(r"([ficb])\[([^]]*)\](?:<(.+))?")
_TUPLE = re.compile(r"\((.+)\)(?:\[(.+)\])?")
_SIZE = re.compile(r"(=?)([A-Za-z]?)([-+]?\d*)")
_DTYPES = {"f": np.float64, "i": np.intp, "c": np.int32, "b": np.bool_}
_SCALARS: dict[str, Any] = {"str": str, "int": int, "num": int | float, "bool": bool, "label": object}


@dataclass(frozen=True)
class Layout:
    """How one class is stored.

    Attributes
    ----------
    home : the class, as ``module:name`` within hdda.
    fields : as in the module's docstring. A name that is not a field of the class is a cached property.
    check : what else must hold of the object, given the sizes.
    gives : the sizes that the object settles for the fields after it.
    unsaved : the values that the fields left out come back with.
    """

    home: str
    fields: str
    check: Callable[[Any, Sizes], Any] | None = None
    gives: Callable[[Any], Sizes] | None = None
    unsaved: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def kinds(self) -> dict[str, str]:
        """Each stored name's kind, in order."""
        return dict(entry.split() for entry in self.fields.split(";") if entry.strip())

    def load_class(self) -> Any:
        """Import the class."""
        module, name = self.home.split(":")
        return getattr(importlib.import_module(f"hdda.{module}"), name)


@dataclass
class Writer:
    """Builds the tree, and collects its ``arrays``. ``prepare`` may swap a part for what is stored of it."""

    layouts: Mapping[str, Layout]
    prepare: Callable[[Any], Any]
    arrays: list[np.ndarray] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._names = {layout.home: name for name, layout in self.layouts.items()}

    def write(self, value: Any, kind: str) -> Any:
        """The node for a value of this kind."""
        kind = kind.removeprefix("?")
        if value is None or kind.partition("<")[0] in _SCALARS:
            return to_json(value)
        if match := _TUPLE.fullmatch(kind):
            return [self.write(each, match[1]) for each in value]
        if kind.startswith("{"):
            return [[to_json(key), self.write(each, kind[1:-1])] for key, each in value.items()]
        if kind.startswith("index["):
            return index_to_json(value)
        if isinstance(value, np.ndarray):
            self.arrays.append(np.asarray(value) if value.flags.forc else np.array(value, order="K"))
            return {"array": len(self.arrays) - 1}
        return to_json(value) if isinstance(value, str) else self._write_part(self.prepare(value))

    def _write_part(self, part: Any) -> Any:
        module, own_name = type(part).__module__, type(part).__name__
        name = self._names.get(f"{module.removeprefix('hdda.')}:{own_name}")
        if name is None:
            library = "scikit-learn's " if hasattr(part, "get_params") else ""
            raise TypeError(
                f"{library}{own_name} cannot be saved: a saved model holds only hdda's own plain data"
            )
        kinds = self.layouts[name].kinds
        return {"part": name, **{key: self.write(getattr(part, key), kind) for key, kind in kinds.items()}}


@dataclass
class Reader:
    """Rebuilds a tree, checking each node against its kind. ``groups`` name unions of kinds."""

    layouts: Mapping[str, Layout]
    groups: Mapping[str, str]
    archive: Archive

    def read(self, node: Any, kind: str, sizes: Sizes) -> Any:
        """The value of a node. It adds to ``sizes``, and raises a ValueError unless it is of this kind."""
        if node is None and kind.startswith("?"):
            return None
        kind = kind.removeprefix("?")
        if match := _TUPLE.fullmatch(kind):
            _require(isinstance(node, list), "is not a list")
            _bind(match[2] or "_", len(node), sizes)
            return tuple(self.read(each, match[1], sizes) for each in node)
        if kind.startswith("{"):
            return {from_json(key): self.read(each, kind[1:-1], dict(sizes)) for key, each in node}
        if kind.startswith("index["):
            index = index_from_json(node)
            _bind(kind[6:-1], len(index), sizes)
            return index
        choices = [each for name in kind.split("|") for each in self.groups.get(name, name).split("|")]
        if isinstance(node, dict) and "part" in node:
            _require(node["part"] in choices and node["part"] in self.layouts, f"holds a {node['part']}")
            return self._read_part(node, sizes)
        if isinstance(node, dict) and "array" in node:
            return self._read_array(node["array"], choices, sizes)
        name, _, bound = choices[0].partition("<")
        value = from_json(node)
        _require(name in _SCALARS and isinstance(value, _SCALARS[name]), f"is not of the kind {kind}")
        if name == "int":
            _require(0 <= value < _limit(bound, sizes), "is out of range")
        return value

    def _read_array(self, number: Any, choices: list[str], sizes: Sizes) -> np.ndarray:
        values = self.archive.array(number)
        stored = "ic" if values.dtype.kind in "iu" else values.dtype.kind
        matches = [m for m in map(_ARRAY.fullmatch, choices) if m and m[1] in stored]
        match = next((m for m in matches if m[2].count(",") + 1 == values.ndim), None)
        if match is None:
            raise ValueError(f" is an array of {values.dtype} with shape {values.shape}")
        if match[1] in "ic" and values.size:
            least, limit = -1 if match[1] == "c" else 0, _limit(match[3], sizes)
            _require(least <= values.min() and values.max() < limit, "has an index out of range")
        for size, length in zip(match[2].split(","), values.shape, strict=True):
            _bind(size, length, sizes)
        return values.astype(_DTYPES[match[1]], copy=False)

    def _read_part(self, node: dict[str, Any], outer: Sizes) -> Any:
        layout, values = self.layouts[node["part"]], {}
        sizes = {letter: size for letter, size in outer.items() if letter.isupper()}
        for name, kind in layout.kinds.items():
            try:
                _require(name in node, "is missing")
                values[name] = self.read(node[name], kind, sizes)
            except ValueError as error:
                raise ValueError(
                    f"{name.strip('_')}{'' if str(error).startswith(' ') else '.'}{error}"
                ) from None
        made = layout.load_class()
        own = {each.name for each in dataclasses.fields(made) if each.init}
        part = made(**{name: value for name, value in values.items() if name in own}, **layout.unsaved)
        vars(part).update({name: value for name, value in values.items() if name not in own})
        _require(layout.check is None or layout.check(part, sizes), "does not fit together")
        for letter, size in (layout.gives(part) if layout.gives else {}).items():
            _bind(letter, size, outer)
        return part


def _require(condition: Any, fault: str) -> None:
    """The fault starts with a space, and each part that it passes through puts its field's name in front."""
    if not condition:
        raise ValueError(f" {fault}")


def _bind(size: str, length: int, sizes: Sizes) -> None:
    """Hold a length to a size, whose letter takes its value from the length if it has none yet."""
    if size == "_":
        return
    anew, letter, shift = _SIZE.findall(size)[0]
    if letter and (anew or letter not in sizes):
        sizes[letter] = length - int(shift or 0)
    expected = sizes.get(letter, 0) + int(shift or 0)
    _require(length == expected, f"has length {length}, not {expected}")


def _limit(bound: str | None, sizes: Sizes) -> int:
    """The value of a bound; without one, the largest count that a kernel's integers hold."""
    _, letter, shift = _SIZE.findall(bound or "")[0]
    return sizes[letter] + int(shift or 0) if letter in sizes else 2**62

"""How to read a user's table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from hdda.conditions import warn


@dataclass(frozen=True)
class ReadOptions:
    """What the user says about a file. What is None is found from the file.

    Attributes
    ----------
    sep : the separator; ``""`` is white space.
    decimal : the decimal mark.
    dates : the order of day, month and year in dates such as 01/02/2024.
    skip : the number of lines above the header.
    header : whether there is a header.
    transpose : whether the samples are in columns.
    encoding : of the text; by default UTF-8, or the one that the file states.
    sheet : the sheet of a workbook, or the object of a workspace.
    cls : the file that holds the classes of a GCT file's samples.
    na : words that mean missing.
    text : columns that are categories, whatever they look like.
    target, id, drop, keep : the classes, the identifiers, columns to leave out, and columns that are features
        although they look like identifiers.
    bundled : by name, functions that give a data set as ``(x, y)``.
    note : tells the user of a choice made for them.
    as_flags : whether messages spell an option as the command does, rather than as a keyword.
    """

    sep: str | None = None
    decimal: str | None = None
    dates: str | None = None
    skip: int | None = None
    header: bool = True
    transpose: bool = False
    encoding: str | None = None
    sheet: str | None = None
    cls: str | None = None
    na: Sequence[str] = ()
    text: Sequence[str] = ()
    target: str | None = None
    id: Sequence[str] = ()
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    bundled: Mapping[str, Callable[[], tuple[Any, Any]]] = field(default_factory=dict)
    note: Callable[[str], None] = warn
    as_flags: bool = False

    def spell(self, option: str, value: object = None) -> str:
        """An option as this user would type it, for a message."""
        if self.as_flags:
            return f"--{option}" if value is None else f"--{option} '{value}'"
        return f"{option}=" if value is None else f"{option}='{value}'"


def separator(text: str) -> str:
    """The separator that the user names."""
    mark = {"tab": "\t", "\\t": "\t", "space": "", " ": ""}.get(text, text)
    if not isinstance(mark, str) or len(mark.encode()) > 1 or mark in ("\n", "\r", '"'):
        raise ValueError(f"sep must be one character, 'tab' or 'space', not '{text}'")
    return mark

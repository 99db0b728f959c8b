"""The command's arguments about a file, as the options that the readers take."""

import argparse
from typing import Any

from hdda.cli.notes import note
from hdda.datasets import BUNDLED, singh2002
from hdda.io.options import ReadOptions

_SAME_NAMES = (
    "sep",
    "decimal",
    "dates",
    "skip",
    "transpose",
    "encoding",
    "sheet",
    "cls",
    "na",
    "text",
    "drop",
    "keep",
)


def _singh_with_note() -> tuple[Any, Any]:
    note("singh2002 is a garbled matrix whose rows are not patients; the study's real one is named prostate")
    return singh2002()


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    """How to read the files of a command."""
    return ReadOptions(
        **{name: getattr(arguments, name) for name in _SAME_NAMES},
        id=list(dict.fromkeys([*arguments.id, *filter(None, [getattr(arguments, "group", None)])])),
        header=not arguments.no_header,
        target=getattr(arguments, "target", None),
        bundled=BUNDLED | {"singh2002": _singh_with_note},
        note=note,
        as_flags=True,
    )

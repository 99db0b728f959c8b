"""The command's arguments about a file, as the options that the readers take."""

import argparse

from hdda.cli.notes import note
from hdda.datasets import BUNDLED
from hdda.io.options import ReadOptions

_SAME_NAMES = ("sep", "decimal", "skip", "transpose", "encoding", "sheet", "na", "text", "id", "drop", "keep")


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    """How to read the files of a command."""
    return ReadOptions(
        **{name: getattr(arguments, name) for name in _SAME_NAMES},
        header=not arguments.no_header,
        target=getattr(arguments, "target", None),
        bundled=BUNDLED,
        note=note,
        as_flags=True,
    )

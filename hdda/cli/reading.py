"""The command's arguments about a file, as the options that the readers take."""

import argparse
from typing import Any

import numpy as np
import pandas as pd

from hdda.cli.notes import note
from hdda.datasets import BUNDLED, singh2002
from hdda.io.options import ReadOptions
from hdda.io.samples import Samples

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


def read_prior_option(training: Samples, options: argparse.Namespace) -> Any:
    if options.prior != "equal":
        return options.prior
    n_classes = pd.Series(training.y).nunique()
    return np.full(n_classes, 1 / n_classes)

"""Columns of text given a type, by the rules of R's ``type.convert`` and ``colClasses``."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from hdda.frames.columns import factorize
from hdda.io.text.spelling import read_number

CLASSES = ("character", "factor", "numeric", "double", "integer", "logical", "Date", "POSIXct", "NULL")
_LOGICAL = {"T": True, "TRUE": True, "F": False, "FALSE": False}
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")


def is_word(text: str, na_strings: Collection[str], dec: str) -> bool:
    """Whether a field makes its column text."""
    word = text.strip()
    return bool(word) and word not in na_strings and word not in _LOGICAL and read_number(word, dec) is None


def convert_text(
    column: pd.Series, name: str, kind: str | None, *, na_strings: Collection[str], dec: str, strip: bool
) -> Any:
    """The column as the R class ``kind``, or else as logical, integer, numeric or text: the first that fits.

    A blank field is missing, except in text.
    """
    codes, distinct = pd.factorize(column)
    texts = [str(text) for text in distinct.tolist()]
    words = [text.strip() for text in texts]
    if kind not in ("character", "factor", "Date", "POSIXct"):
        typed = _typed([None if not word or word in na_strings else word for word in words], kind, dec)
        if typed is not None:
            values = pd.api.extensions.take(typed, codes, allow_fill=True)
            return values.to_numpy(bool) if values.dtype == "boolean" and not values.isna().any() else values
        if kind is not None:
            bad = next(
                word
                for word in words
                if word and word not in na_strings and _typed([word], kind, dec) is None
            )
            raise ValueError(f"column '{name}' should be {kind}, but holds '{bad}'")
    if strip and words != texts:
        column = column.str.strip()
        column = column.mask(column.isin(na_strings))
    if kind in ("Date", "POSIXct"):
        return pd.to_datetime(column, format="ISO8601").array
    return as_factor(column, name) if kind == "factor" else column.array


def as_factor(column: Any, name: str) -> pd.Categorical:
    """The column with its levels in R's order."""
    return factorize(column, name).to_pandas()


def _typed(words: list[str | None], kind: str | None, dec: str) -> Any:
    complete = None not in words
    if kind == "logical":  # Asked for by name, it may be in any letter case.
        words = [word and word.upper() for word in words]
    if kind in (None, "logical") and all(word is None or word in _LOGICAL for word in words):
        return pd.array([_LOGICAL.get(word or "") for word in words], dtype="boolean")
    if kind == "logical":
        return None
    if kind in (None, "integer"):
        whole = all(word is None or _INTEGER.fullmatch(word) for word in words)
        if whole and complete:
            return np.array(words, dtype=np.int64)
        if kind == "integer" and not whole:
            return None
    numbers = []
    for word in words:
        numbers.append(np.nan if word is None else read_number(word, dec))
        if numbers[-1] is None:
            return None
    return np.array(numbers, dtype=float)

"""From the bytes of an R file to its tree of items: the header, text encodings and compact vectors."""

import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from hdda._core.unserialize import NA, Node, Reader
from hdda.printing.numbers import format_numbers

_HEADER = re.compile(
    rb"(?P<workspace>RD[XAB][23]\r?\n)?(?=[XB]\n(\0\0\0[^\0]|[^\0]\0\0\0)|A\r?\n\d\r?\n\d{6}\r?\n)"
)
_FIRST_VERSION = re.compile(rb"RD[XAB]1\r?\n")
_STRING_BYTES = 64
# R reads latin1 as Windows does, with characters such as the euro sign in place of the control codes.
_LATIN1_TO_CP1252 = {code: bytes([code]).decode("cp1252", "ignore") or chr(code) for code in range(128, 160)}


def is_r_file(content: bytes) -> bool:
    """Whether ``save`` or ``saveRDS`` wrote these decompressed bytes."""
    return bool(_HEADER.match(content) or _FIRST_VERSION.match(content))


def parse(content: bytes, allowance: int, encoding: str | None, option: str) -> tuple[bool, Any]:
    """Whether the file is a workspace, and its items by name or its one item.

    ``option`` is how the user gives ``encoding``.
    """
    if _FIRST_VERSION.match(content):
        raise ValueError("it is in the format of R before 1.4: load it in R and save it again")
    if not (header := _HEADER.match(content)):
        raise ValueError("it is not a file that R's save or saveRDS wrote")
    if encoding is not None and not _is_known(encoding):
        raise ValueError(f"{option} '{encoding}' is not known")
    decode = functools.partial(_decode, given=encoding)
    try:
        reader = Reader(content, header.end(), decode, _expand, allowance, encoding is None)
        return (True, reader.read_named()) if header["workspace"] else (False, reader.read())
    except UnicodeDecodeError as error:
        raise ValueError(
            f"the text {error.object[:40]!r} is not {error.encoding}: give its encoding with {option}, "
            "such as 'latin1'"
        ) from None
    except (ValueError, TypeError, OverflowError, AttributeError) as error:
        raise ValueError(f"it is damaged, or too large to read: {error}") from None


def _is_known(encoding: str) -> bool:
    try:
        b" ".decode(encoding, "ignore")
    except (LookupError, ValueError):
        return False
    return True


def _decode(data: bytes, is_latin1: bool, native: str, given: str | None) -> str:
    # R under the C locale calls its text ASCII, and leaves UTF-8 bytes as they came.
    stated = native if _is_known(native) and not re.match("ANSI_X3|(US-)?ASCII", native) else "utf-8"
    encoding = given or stated
    if is_latin1 or re.fullmatch(r"(?i)latin-?1|iso-?8859-1|(cp|windows-)1252", encoding):
        return data.decode("latin-1").translate(_LATIN1_TO_CP1252)
    return data.decode(encoding)


def _expand(name: str, state: Any, charge: Callable[[int], None]) -> Any:
    """The values of a compact vector; None for one that only its own package can read."""
    if name in ("compact_intseq", "compact_realseq"):
        length, first, step = map(int, state)
        charge(8 * abs(length))
        return first + step * np.arange(length, dtype=np.int64 if name == "compact_intseq" else float)
    if name.startswith("arrow::array_"):  # The package arrow saves the plain vector.
        return state
    if name != "deferred_string" and not name.startswith("wrap_"):
        return None
    values, settings = state.value if isinstance(state, Node) else state
    if name != "deferred_string":
        return values
    numbers = np.asarray(values.value if isinstance(values, Node) else values)
    charge(_STRING_BYTES * numbers.size)
    if numbers.dtype.kind == "i":
        return numbers.astype(str).astype(object)
    whole = isinstance(values, Node) and values.kind == "integer"
    codes, distinct = pd.factorize(numbers)
    texts = [str(int(x)) for x in distinct.tolist()] if whole else _as_text(distinct.tolist(), settings)
    strings = np.array([*texts, "NaN"], dtype=object)[codes]
    strings[numbers.view(np.uint64) << 1 == np.float64(NA).view(np.uint64) << 1] = None
    return strings


def _as_text(numbers: list[float], settings: Any) -> list[str]:
    """``as.character`` of doubles, under the ``scipen`` and ``OutDec`` that were set when it was called."""
    [scipen] = map(int, settings.value if isinstance(settings, Node) else settings)
    [mark] = settings.attributes.get("OutDec", ".") if isinstance(settings, Node) else "."
    return [format_numbers([number], 15, scipen=scipen)[0].replace(".", mark) for number in numbers]

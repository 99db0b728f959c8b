"""Columns of codes with value labels, as SPSS, Stata, SAS and R's haven keep them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from hdda.io.options import ReadOptions
from hdda.io.text.spelling import read_number
from hdda.printing.numbers import as_character

Range = tuple[Any, Any]


def declared_missing(codes: pd.Series, ranges: Iterable[Range]) -> pd.Series:
    """Mark the codes that lie in one of the closed ranges."""
    missing = pd.Series(False, codes.index)
    for low, high in ranges:
        missing |= codes == low if low == high else codes.between(low, high)
    return missing


def with_labels(
    codes: pd.Series, labels: Mapping[Any, str], ranges: Iterable[Range], options: ReadOptions
) -> pd.Series:
    """A factor, with its levels in the order of the codes, if every code in use has a label.

    Otherwise the column is a measurement with a few special values, and stays as it is. Codes in ``ranges``
    are missing, and so are those that ``options.na`` names by code or by label.
    """
    is_text = codes.dtype.kind == "O"
    # Stata and SAS also label their lettered missing values.
    labels = {
        code: label for code, label in labels.items() if isinstance(code, str) == is_text and code == code
    }
    named = [code for code, label in labels.items() if label in options.na]
    named += [code for code in (options.na if is_text else map(read_number, options.na)) if code is not None]
    ranges = [*ranges, *((code, code) for code in named)]
    known = pd.Series(sorted(labels), dtype=object if is_text else float)
    if ranges:
        codes, known = codes.mask(declared_missing(codes, ranges)), known[~declared_missing(known, ranges)]
    positions = pd.Index(known).get_indexer(codes)
    if (positions < 0).all():
        return codes
    if (codes.notna() & (positions < 0)).any():
        code = known.iloc[positions.max()]
        options.note(
            f"column '{codes.name}' keeps its codes, since only some have labels, as {as_character(code)} "
            f"has '{labels[code]}'; pass {options.spell('na', labels[code])} if that means missing"
        )
        return codes
    uses = Counter(labels[code] for code in known)
    levels = [labels[c] if uses[labels[c]] == 1 else f"{labels[c]} ({as_character(c)})" for c in known]
    return pd.Series(pd.Categorical.from_codes(positions, levels), codes.index, name=codes.name)

"""The order in which R sorts text in an English locale, whatever the machine's locale."""

import functools
import unicodedata
from collections.abc import Iterable

# Unicode's default collation: these marks, then other symbols, then digits, then letters.
_MARKS = "\t\n\v\f\r _-‐‑‒–—,;:!¡?¿.'‘’\"“”«»()[]{}§¶@*/\\&#%‰`´^°©®+±÷×<=>¬|~−≤≥¤¢$£¥€"
# Acute, grave, breve, circumflex, caron, ring, diaeresis, double acute, tilde, dot, stroke, cedilla, ...
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304"
# Letters that sort with others but that Unicode does not decompose.
_EXPANSIONS = str.maketrans(
    {"æ": "ae\u0338", "œ": "oe\u0338", "ø": "o\u0338", "đ": "d\u0338", "ð": "d\u0338", "ł": "l\u0338"}
)
# Offsets added to code points, so that symbols follow the marks, and digits and letters follow the symbols.
_SYMBOL_OFFSET, _ALPHANUMERIC_OFFSET = 1 << 8, 1 << 22


def sort_text(texts: Iterable[str]) -> list[str]:
    """Sort as ``a A b B``: by letters first, then by accents, then lower case before upper."""
    return sorted(texts, key=collation_key)


def collation_key(text: str) -> tuple[list[int], list[int], list[bool], str]:
    """Give the three levels of the Unicode Collation Algorithm, then the text itself to break ties."""
    letters: list[int] = []
    accents: list[int] = []
    capitals: list[bool] = []
    for character in text:
        own_letters, own_accents, own_capitals = _weights(character)
        letters += own_letters
        accents += own_accents
        capitals += own_capitals
    return letters, accents, capitals, text


@functools.lru_cache(maxsize=4096)
def _weights(character: str) -> tuple[list[int], list[int], list[bool]]:
    letters, accents = [], []
    for part in unicodedata.normalize("NFKD", character).casefold().translate(_EXPANSIONS):
        if unicodedata.combining(part):
            accents.append(1 + _ACCENTS.index(part) if part in _ACCENTS else ord(part))
            continue
        accents.append(0)
        if part in _MARKS:
            letters.append(_MARKS.index(part))
        else:
            letters.append(ord(part) + (_ALPHANUMERIC_OFFSET if part.isalnum() else _SYMBOL_OFFSET))
    return letters, accents, [character.isupper()] * len(letters)

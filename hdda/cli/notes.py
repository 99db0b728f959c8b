"""What the command says beside its results: one line each, on standard error."""

import re
import sys

# A formula with a caret under its mistake, which one line has no room for.
_CARET = re.compile(r"\n(.*)\n( *)\^$")


def say(kind: str, message: object) -> None:
    """Write a note, a warning or an error."""
    text = _CARET.sub(lambda m: f": {m[1][: len(m[2])]}<HERE>{m[1][len(m[2]) :]}", str(message))
    print(f"hdda: {kind}: {' '.join(text.split())}", file=sys.stderr)


def note(message: str) -> None:
    """Tell the user of a choice made for them."""
    say("note", message)

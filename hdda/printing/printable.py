"""What all results share: they show as R prints them."""

import html


class Printable:
    """Base of a result that defines ``__str__``; the prompt and Jupyter then show the same text.

    A dataclass built on it needs ``repr=False``.
    """

    def __str__(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"

"""``confusionMatrix`` of a result of `train`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda.inputs.arguments import match_arg
from hdda.printing.numbers import format_number
from hdda.printing.printable import Printable
from hdda.r.base.table import Table, make_table
from hdda.r.caret.confusion import labelled_lines

_ENTRIES = {
    "overall": "percentual average cell counts across resamples",
    "average": "average cell counts across resamples",
    "none": "un-normalized aggregated counts",
}


@dataclass(frozen=True, eq=False, repr=False)
class ResampledConfusion(Printable):
    """The chosen setting's held-out classes.

    Attributes
    ----------
    table : DataFrame
        Predictions in rows, the truth in columns.
    norm, text : str
        How the counts were divided, and the title.
    B : int
        The number of resamples.
    """

    table: Table
    norm: str
    B: int
    text: str

    @classmethod
    def _of(
        cls, counts: np.ndarray, levels: list[str], resampling: str, norm: Any, dnn: Any
    ) -> "ResampledConfusion":
        """From the (resamples, predicted, true) counts."""
        norm, total = match_arg(norm, list(_ENTRIES), "norm"), counts.sum(axis=0)
        values = {"overall": 100 * total / total.sum(), "average": total / len(counts), "none": total}[norm]
        table = make_table(values, [levels, levels], dnn or ("Prediction", "Reference"))
        return cls(table, norm, len(counts), f"{resampling} Confusion Matrix")

    def __str__(self) -> str:
        values = self.table.to_numpy()
        accuracy = labelled_lines([("Accuracy (average)", format_number(np.trace(values) / values.sum(), 4))])
        return f"{self.text} \n\n(entries are {_ENTRIES[self.norm]})\n \n{self.table.round(1)}\n{accuracy}\n"

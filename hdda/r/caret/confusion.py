"""caret's ``confusionMatrix``."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Mask, Matrix, Vector
from hdda.conditions import quoted
from hdda.frames.tables import text_index
from hdda.hypotheses.binomial import binomial_tail, clopper_pearson
from hdda.hypotheses.contingency import symmetry_test
from hdda.inputs.arguments import check_number, match_arg
from hdda.inputs.predictions import find_level
from hdda.metrics import ConfusionCounts
from hdda.printing.layout import format_matrix
from hdda.printing.numbers import as_character, format_numbers, format_pvalues, round_decimals
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedMatrix, NamedVector
from hdda.printing.text import justify
from hdda.r.base.table import Table, make_table
from hdda.r.caret.cross_table import check_several_classes, cross_table

_OVERALL = ("Accuracy", "Kappa", "AccuracyLower", "AccuracyUpper", "AccuracyNull", "AccuracyPValue")
_SENS_SPEC = ("Sensitivity", "Specificity", "Pos Pred Value", "Neg Pred Value")
_PREC_RECALL = ("Precision", "Recall", "F1")
_RATES = ("Prevalence", "Detection Rate", "Detection Prevalence", "Balanced Accuracy")
_MODES = {
    "sens_spec": _SENS_SPEC + _RATES,
    "prec_recall": _PREC_RECALL + _RATES,
    "everything": _SENS_SPEC + _PREC_RECALL + _RATES,
}
_DIGITS = 4


@dataclass(frozen=True, eq=False, repr=False)
class ConfusionMatrix(Printable):
    """The result of `confusionMatrix`.

    Attributes
    ----------
    positive : str or None
    table : DataFrame
        The counts: predictions in rows, the truth in columns.
    overall : Series
        The accuracy with its exact 95% interval, kappa, the largest class's share with the one-sided p-value
        of beating it, and McNemar's p-value.
    byClass : Series, or with more than two classes a DataFrame with a row for each
    mode : str
    """

    positive: str | None
    table: Table
    overall: NamedVector
    byClass: NamedVector | NamedMatrix
    mode: str

    def __str__(self) -> str:
        parts = ["Confusion Matrix and Statistics", "", str(self.table)]
        shown, lines = list(_MODES[self.mode]), self._overall_lines()
        if isinstance(self.byClass, pd.Series):
            lines += [("", ""), *zip(shown, _class_cells(self.byClass, shown), strict=True)]
            lines += [("", ""), ("'Positive' Class", str(self.positive)), ("", "")]
            return "\n".join([*parts, labelled_lines(lines)])
        cells = np.array([_class_cells(row, shown) for _, row in self.byClass.iterrows()], dtype=object)
        parts += ["", "Overall Statistics", labelled_lines(lines), "", "Statistics by Class:", ""]
        return "\n".join([*parts, format_matrix(cells.T, shown, self.byClass.index)])

    def _overall_lines(self) -> list[tuple[str, str]]:
        values = self.overall.to_numpy()
        rounded = ["NA" if np.isnan(v) else as_character(v) for v in round_decimals(values[:5], _DIGITS)]
        accuracy, kappa, lower, upper, null = rounded
        p_accuracy, p_mcnemar = format_pvalues(values[5:], _DIGITS)
        return [
            ("Accuracy", accuracy),
            ("95% CI", f"({lower}, {upper})"),
            ("No Information Rate", null),
            ("P-Value [Acc > NIR]", p_accuracy),
            ("", ""),
            ("Kappa", kappa.replace("NA", "NaN")),
            ("", ""),
            ("Mcnemar's Test P-Value", p_mcnemar),
        ]


def confusionMatrix(
    data: Any,
    reference: Any = None,
    positive: Any = None,
    dnn: Sequence[str] | None = None,
    prevalence: float | Mapping[Any, float] | pd.Series | None = None,
    mode: str = "sens_spec",
    *,
    norm: str | None = None,
) -> Any:
    """Cross-tabulate predicted and true classes, with the usual statistics, as caret does.

    Parameters
    ----------
    data : vector, two-way table, or result of `train`
        The predicted classes; or counts, with the predictions in rows and the truth in columns.
    reference : vector, optional
        The true classes, whose levels set the order. Incomplete pairs are left out.
    positive : level, optional
        With two classes, the one that sensitivity is of. By default the first.
    dnn : pair of str, optional
        The titles of the table, by default ``"Prediction"`` and ``"Reference"``.
    prevalence : float or dict, optional
        The share of the positive class, or of each class by name, for the predictive values.
    mode : {"sens_spec", "prec_recall", "everything"}
        Which statistics are printed.
    norm : {"overall", "average", "none"}, optional
        For a result of `train`, how its held-out rows are counted: as percentages, per resample, or in all.

    Returns
    -------
    ConfusionMatrix
        With ``table``, ``overall``, ``byClass``, ``positive`` and ``mode``; for a result of `train`, only
        with ``table``.

    Examples
    --------
    >>> result = confusionMatrix(["no", "yes", "yes", "no"], ["no", "yes", "no", "no"], positive="yes")
    >>> result.table
              Reference
    Prediction no yes
           no   2   0
           yes  1   1
    >>> float(result.overall["Accuracy"]), float(result.byClass["Sensitivity"])
    (0.75, 1.0)
    """
    if dnn is not None and (isinstance(dnn, str) or len(dnn) != 2):
        raise ValueError(f"dnn must be two titles, not {dnn!r}")
    if hasattr(type(data), "_confusion"):
        if positive is not None or prevalence is not None or not isinstance(reference, str | None):
            raise TypeError(
                "confusionMatrix() of a fit takes only norm and dnn: for more, give it predictions"
            )
        return data._confusion(norm or reference or "overall", dnn)
    if norm is not None:
        raise TypeError("norm is for a result of train")
    mode = match_arg(mode, list(_MODES), "mode")
    if positive is None and np.isscalar(reference) and np.ndim(data) == 2:  # R's table method has it second
        reference, positive = None, reference
    crossed = cross_table(data, reference)
    check_several_classes(crossed)
    counts, levels = crossed.counts, crossed.levels
    table = make_table(counts.counts, [levels, levels], crossed.titles if dnn is None else dnn)
    chosen = 0 if positive is None else find_level(positive, levels, "positive")
    statistics = _class_statistics(counts, _read_prevalence(prevalence, levels, chosen))
    names = text_index(_MODES["everything"])
    overall = NamedVector(_overall_statistics(counts), text_index([*_OVERALL, "McnemarPValue"]))
    if len(levels) == 2:
        return ConfusionMatrix(levels[chosen], table, overall, NamedVector(statistics[chosen], names), mode)
    by_class = NamedMatrix(statistics, [f"Class: {level}" for level in levels], names)
    return ConfusionMatrix(None if positive is None else levels[chosen], table, overall, by_class, mode)


def _read_prevalence(given: Any, levels: tuple[str, ...], positive: int) -> Vector | None:
    if given is None:
        return None
    shares = np.full(len(levels), np.nan)
    if isinstance(given, Mapping | pd.Series):
        for level, share in given.items():
            position = find_level(level, levels, "each name of prevalence")
            shares[position] = check_number(share, "prevalence", 0, 1)
    elif len(levels) == 2:
        shares[positive] = check_number(given, "prevalence", 0, 1)
    if np.isnan(shares[positive] if len(levels) == 2 else shares).any():
        raise ValueError(f"prevalence must give a share for each of the classes {quoted(levels)}, by name")
    return shares


def _overall_statistics(counts: ConfusionCounts) -> Vector:
    """A table of proportions or of weights has no sample size, and so no tests."""
    if (counts.counts % 1).any():
        return np.array([counts.accuracy, counts.kappa, *[np.nan] * 5])
    right, total, null = counts.true_positives.sum(), counts.total, counts.prevalence.max()
    interval, p_value = clopper_pearson(right, total, 0.025), binomial_tail(right - 1, total, null, False)
    return np.array(
        [counts.accuracy, counts.kappa, *interval, null, p_value, symmetry_test(counts.counts)[2]]
    )


def _class_statistics(counts: ConfusionCounts, prevalence: Vector | None) -> Matrix:
    prevalence = counts.prevalence if prevalence is None else prevalence
    sensitivity, specificity = counts.sensitivity, counts.specificity
    columns = [sensitivity, specificity, *counts.predictive_values(prevalence)]
    columns += [counts.precision, sensitivity, counts.f_measure(), prevalence]
    columns += [counts.true_positives / counts.total, counts.predicted_totals / counts.total]
    return np.column_stack([*columns, (sensitivity + specificity) / 2])


def _class_cells(statistics: pd.Series, shown: list[str]) -> list[str]:
    """R writes NA for a rate with nothing to count, and NaN for 0/0 from rates that do exist."""
    exists = statistics.notna()
    from_rates = dict.fromkeys(_SENS_SPEC[2:], exists["Sensitivity"] and exists["Specificity"])
    from_rates["F1"] = exists["Precision"] and exists["Recall"]
    is_nan: Mask = np.array([from_rates.get(name, False) and not exists[name] for name in shown])
    cells = format_numbers(statistics[shown].to_numpy(), _DIGITS)
    return justify(np.where(is_nan, "NaN", cells).tolist(), right=True)


def labelled_lines(lines: list[tuple[str, str]]) -> str:
    """Lines of ``label : value``, aligned on the colon."""
    labels = justify([f"{label} :" if label else "" for label, _ in lines], right=True)
    cells = np.array([labels, [value for _, value in lines]], dtype=object).T
    return format_matrix(cells, [""] * len(lines), ["", ""], right=False)

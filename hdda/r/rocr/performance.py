"""ROCR's ``performance``."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._typing import Vector
from hdda.conditions import quoted
from hdda.inputs.arguments import match_arg
from hdda.inputs.vectors import read_numbers
from hdda.printing.printable import Printable
from hdda.r.rocr.measures import MEASURES, Cuts, Measure
from hdda.r.rocr.prediction import Prediction

_UNNAMED_AXES = {
    MEASURES["rch"].title: MEASURES["fpr"].title,
    MEASURES["ecost"].title: "Probability cost",
    MEASURES["prbe"].title: "Cutoff",
}


@dataclass(frozen=True, eq=False, repr=False)
class Performance(Printable):
    """The result of `performance`.

    Attributes
    ----------
    x_name, y_name, alpha_name : str
    x_values, y_values, alpha_values : list
        An entry for each run; ``alpha_values`` are the cutoffs of a curve of two measures. A measure of the
        whole run, such as the AUC, has a float in ``y_values`` and nothing else.
    """

    x_name: str
    y_name: str
    alpha_name: str
    x_values: list[Vector]
    y_values: list[Any]
    alpha_values: list[Vector]

    def __str__(self) -> str:
        is_curve = np.size(self.y_values[0]) > 1
        title = f"'{self.x_name}' vs. '{self.y_name}' (alpha: '{self.alpha_name}')"
        lines = ["A performance instance", f"  {title}" if is_curve else f"  '{self.y_name}'"]
        if len(self.y_values) > 1:
            lines.append(f"  for {len(self.y_values)} cross validation runs ")
        elif is_curve:
            lines.append(f"  with {len(self.y_values[0])} data points")
        return "\n".join(lines)

    def plot(
        self,
        *,
        avg: str = "none",
        spread_estimate: str = "none",
        spread_scale: float = 1,
        colorize: bool = False,
        print_cutoffs_at: Any = None,
        text_adj: Any = (-0.2, 1.4),
        add: bool = False,
        ax: Any = None,
        label: str | None = None,
        col: Any = None,
        lty: int | str | None = None,
        lwd: float | None = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        xlim: Any = None,
        ylim: Any = None,
    ) -> Any:
        """Draw the curve of each run, or their mean, and return the axes.

        Parameters
        ----------
        avg : {"none", "vertical", "horizontal", "threshold"}
            Average the runs at each x, at each y or at each cutoff.
        spread_estimate : {"none", "stddev", "stderror"}
            Add bars to the mean, of ``spread_scale`` times this.
        colorize : bool
            Colour the curve by its cutoff.
        print_cutoffs_at, text_adj
            Mark these cutoffs; and R's ``adj`` of their labels.
        add, ax
            Draw on the current axes, or on these.
        label : str, optional
            The curve's name in the legend.
        col, lty, lwd, main, xlab, ylab, xlim, ylim
            As in R.
        """
        from hdda.plots import tradeoffs
        from hdda.plots.axes import add_legend, one_axes
        from hdda.plots.style import annotate_axes, axes_to_add_to, line_style

        avg = match_arg(avg, ("none", "vertical", "horizontal", "threshold"), "avg")
        spread = match_arg(spread_estimate, ("none", "stddev", "stderror"), "spread_estimate")
        if not self.x_values:
            raise ValueError(f"'{self.y_name}' is a single number, in y_values, and cannot be drawn")
        if not self.alpha_values and (colorize or print_cutoffs_at is not None or avg == "threshold"):
            raise ValueError("cutoffs can be shown, or averaged at, only on a curve of two measures")
        if spread != "none" and (avg == "none" or len(self.x_values) < 2):
            raise ValueError("spread_estimate needs several runs, and avg=")
        style, given = line_style(col, lty, lwd), axes_to_add_to(ax, add)
        is_new = given is None or not given.has_data()
        ax = one_axes(given, (5.6, 5.0))
        cutoffs = self.alpha_values or self.x_values
        curves = [
            tradeoffs.Tradeoff.of(*run) for run in zip(self.x_values, self.y_values, cutoffs, strict=True)
        ]
        if (self.x_name, self.y_name) == (MEASURES["fpr"].title, MEASURES["tpr"].title) and not is_new:
            curves = [curve.on_roc_axes(ax) for curve in curves]
        shown = curves if avg == "none" else [tradeoffs.mean_curve(curves, avg)]
        colour = tradeoffs.draw_curves(ax, shown, colorize, label, style)
        if spread != "none":
            scale = spread_scale / (np.sqrt(len(curves)) if spread == "stderror" else 1)
            tradeoffs.draw_spread(ax, curves, avg, scale, colour)
        if print_cutoffs_at is not None:
            for curve in shown:
                tradeoffs.mark_cutoffs(
                    ax, curve, read_numbers(print_cutoffs_at, "print_cutoffs_at"), text_adj
                )
        if is_new:
            xlabel = f"Average {self.x_name.lower()}" if avg in ("horizontal", "threshold") else self.x_name
            ylabel = f"Average {self.y_name.lower()}" if avg in ("vertical", "threshold") else self.y_name
            ax.set(xlabel=_UNNAMED_AXES.get(self.y_name, xlabel), ylabel=ylabel)
        if label:
            add_legend(ax)
        annotate_axes(ax, title=main, xlabel=xlab, ylabel=ylab, xlim=xlim, ylim=ylim)
        return ax


def performance(
    prediction_obj: Prediction, measure: str, x_measure: str = "cutoff", **options: Any
) -> Performance:
    """A measure of a score at every cutoff, against the cutoff or against another measure, as ROCR gives.

    Parameters
    ----------
    prediction_obj : Prediction
    measure, x_measure : str
        At each cutoff: ``acc err fpr fall tpr rec sens fnr miss tnr spec ppv prec npv pcfall pcmiss rpp rnp
        phi mat mi chisq odds lift f sar cost``. As ``measure`` alone: the numbers ``auc aucpr mxe rmse``, and
        the curves ``cal rch ecost prbe``.
    **options
        ``fpr_stop`` for ``auc``, ``alpha`` for ``f``, ``cost_fp`` and ``cost_fn`` for ``cost``, and
        ``window_size`` for ``cal``.

    Returns
    -------
    Performance
        With ``x_values`` and ``y_values``, a list entry for each run. ``plot`` draws it.

    Examples
    --------
    >>> from hdda import prediction
    >>> counted = prediction([0.1, 0.4, 0.35, 0.8], [0, 0, 1, 1])
    >>> performance(counted, "auc").y_values
    [0.75]
    >>> performance(counted, "tpr", "fpr").x_values[0].tolist()
    [0.0, 0.0, 0.5, 0.5, 1.0]
    """
    if not isinstance(prediction_obj, Prediction):
        raise TypeError(
            f"performance() takes the result of prediction(), not {type(prediction_obj).__name__}"
        )
    y, x = _find(measure, "measure"), _find(x_measure, "x_measure")
    if unused := [name for name in options if name not in y.options + x.options]:
        raise TypeError(
            f"the measures '{measure}' and '{x_measure}' do not use the argument {quoted(unused)}"
        )
    if x.kind != "cuts" or (y.kind in ("curve", "windows") and x_measure != "cutoff"):
        raise ValueError(
            f"'{measure if x.kind == 'cuts' else x_measure}' can only be the one measure, without x_measure"
        )
    runs = [Cuts(run) for run in prediction_obj._runs]
    values = _compute(y, runs, options)
    if y.kind == "number":
        return Performance("None", y.title, "none", [], [float(value) for value in values], [])
    if y.kind != "cuts":
        across, up = map(list, zip(*values, strict=True))
        return Performance("Cutoff" if y.kind == "windows" else "None", y.title, "none", across, up, [])
    if x_measure == "cutoff":
        return Performance(x.title, y.title, "none", prediction_obj.cutoffs, values, [])
    return Performance(x.title, y.title, "Cutoff", _compute(x, runs, options), values, prediction_obj.cutoffs)


def _find(name: Any, argument: str) -> Measure:
    if not isinstance(name, str) or name not in MEASURES:
        raise ValueError(f"{argument} should be one of {quoted(MEASURES, len(MEASURES))}, not {name!r}")
    return MEASURES[name]


def _compute(measure: Measure, runs: list[Cuts], options: dict[str, Any]) -> list[Any]:
    own = {name: options[name] for name in measure.options if name in options}
    with np.errstate(divide="ignore", invalid="ignore"):
        values = [measure.compute(run, **own) for run in runs]
    return [value[::-1].copy() for value in values] if measure.kind == "cuts" else values

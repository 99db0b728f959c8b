"""What `tune` returns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdda.conditions import quoted
from hdda.frames.columns import level_name
from hdda.frames.rows import RowPositions
from hdda.inputs.arguments import check_count, check_flag, check_number, match_arg
from hdda.printing.layout import format_frame
from hdda.printing.numbers import format_number
from hdda.printing.printable import Printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Transform = Callable[[Any], Any]


@dataclass(frozen=True, eq=False, repr=False)
class Tune(Printable):
    """The result of `tune`.

    Attributes
    ----------
    best_parameters : DataFrame
        One row: the first setting of least error.
    best_performance : float
        Its error. Being the least of several, it flatters the model; test that on other rows.
    performances : DataFrame or None
        Each setting with its ``error`` and ``dispersion``, which are NaN if it failed.
    best_model : object or None
        The best setting, fitted to all rows.
    method, sampling : str
    nparcomb : int
        The number of settings.
    train_ind : list of arrays
        The training rows of each resample.
    failures : dict
        The reason why a setting failed, by its label in ``performances``.
    """

    best_parameters: pd.DataFrame
    best_performance: float
    performances: pd.DataFrame | None
    best_model: Any
    method: str
    sampling: str
    nparcomb: int
    train_ind: list[RowPositions]
    failures: dict[int, str]

    def summary(self) -> TuneSummary:
        """Add every setting's error to the printout."""
        return TuneSummary(**vars(self))

    def plot(
        self,
        type: str = "contour",
        theta: float = 60,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        swapxy: bool = False,
        transform_x: Transform | None = None,
        transform_y: Transform | None = None,
        transform_z: Transform | None = None,
        nlevels: int = 20,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the error against the one or two parameters that vary, with the best setting marked.

        Parameters
        ----------
        type : {"contour", "perspective"}
            For two numeric parameters. If one is not numeric, each of its values gets a line.
        theta : float
            The angle of the perspective.
        main, xlab, ylab : str, optional
        swapxy : bool
            Exchange the two parameters.
        transform_x, transform_y, transform_z : callable, optional
            Of the parameters and the error. Without one, values that span a factor of 50 get a log axis.
        nlevels : int
            The number of contours.
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from hdda.plots.profiles import Axis, plot_lines, plot_surface

        if self.performances is None:
            raise ValueError("there is nothing to draw, because tune_control had performances=False")
        perspective = match_arg(type, ("contour", "perspective"), "type") == "perspective"
        settings = _as_text(self.performances.iloc[:, :-2])
        names = [name for name in settings if settings[name].nunique() > 1]
        if not 1 <= len(names) <= 2:
            raise ValueError(f"the plot needs one or two parameters that vary, not {quoted(names) or 'none'}")
        names = names[::-1] if check_flag(swapxy, "swapxy") else names
        axes = [
            Axis.of(name, settings[name].to_numpy(), transform)
            for name, transform in zip(names, (transform_x, transform_y), strict=False)
        ]
        errors = np.asarray((transform_z or np.asarray)(self.performances.iloc[:, -2].to_numpy()))
        best = list(settings.index).index(self.best_parameters.index[0])
        if len(axes) == 2 and all(axis.is_numeric for axis in axes):
            angle = check_number(theta, "theta") if perspective else None
            ax = plot_surface(axes[0], axes[1], errors, best, check_count(nlevels, "nlevels", 2), angle, ax)
        else:
            ax = plot_lines(sorted(axes, key=lambda axis: not axis.is_numeric), errors, best, ax)
        title = f"Performance of {self.method}" if main is None else main
        ax.set(title=title, xlabel=xlab or ax.get_xlabel(), ylabel=ylab or ax.get_ylabel())
        return ax

    def __str__(self) -> str:
        error = format_number(self.best_performance)
        if self.nparcomb == 1:
            return f"\nError estimation of ‘{self.method}’ using {self.sampling}: {error}\n"
        return (
            f"\nParameter tuning of ‘{self.method}’:\n\n- sampling method: {self.sampling} \n\n"
            f"- best parameters:\n{format_frame(_as_text(self.best_parameters), row_names=False)}\n\n"
            f"- best performance: {error} \n"
        )


@dataclass(frozen=True, eq=False, repr=False)
class TuneSummary(Tune):
    """The printout of ``summary``. It has the fields of the result."""

    def __str__(self) -> str:
        if self.performances is None or self.nparcomb == 1:
            return super().__str__()
        table = _as_text(self.performances).set_axis(list(self.performances.index + 1))
        lines = [super().__str__(), "- Detailed performance results:", format_frame(table)]
        lines += [f"Setting {label + 1} failed: {reason}" for label, reason in self.failures.items()]
        return "\n".join([*lines, ""])


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    """With values such as lists of class weights written out."""
    return table.apply(lambda column: column.map(_cell) if column.dtype == object else column)


def _cell(value: Any) -> str:
    if isinstance(value, Mapping):
        value = list(value.values())
    if pd.api.types.is_list_like(value):
        return ", ".join(map(level_name, value))
    return getattr(value, "__name__", None) or level_name(value)

"""Principal component analysis: ``prcomp``, ``screeplot`` and ``biplot``."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._core.threads import single_blas_thread
from hdda._typing import Matrix, Vector
from hdda.conditions import quoted
from hdda.frames.rows import RowLabels
from hdda.inputs.arguments import check_count, check_flag, check_number, match_arg
from hdda.inputs.model_data import ModelData, Takes, model_data
from hdda.inputs.vectors import read_numbers
from hdda.model import Call, Model
from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.numbers import round_decimals
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedMatrix, NamedVector
from hdda.r.base.scale import read_column_setting
from hdda.regression.components import prepared, root_mean_squares
from hdda.regression.principal import principal_components


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """The training rows' labels and scores."""

    labels: RowLabels
    scores: Matrix


@dataclass(frozen=True, eq=False, repr=False)
class PrincipalComponentsFit(Model[ScoredRows]):
    """The result of `prcomp`.

    Attributes
    ----------
    sdev : array, the standard deviation of every component, kept or not.
    rotation : DataFrame, features by components.
    center, scale : Series, or False.
    x : DataFrame of the rows' scores; None with ``retx=False``.
    """

    sdev: Vector
    _axes: Matrix
    _centre: Vector | None
    _scale: Vector | None

    @cached_property
    def rotation(self) -> pd.DataFrame:
        return NamedMatrix(self._axes, self._blueprint.columns, self._components, copy=True)

    @property
    def center(self) -> pd.Series | bool:
        return self._centre is not None and NamedVector(self._centre, self._blueprint.columns, copy=True)

    @property
    def scale(self) -> pd.Series | bool:
        return self._scale is not None and NamedVector(self._scale, self._blueprint.columns, copy=True)

    @cached_property
    def x(self) -> pd.DataFrame | None:
        return None if self._training is None else self.predict()

    def predict(self, newdata: Any = None) -> pd.DataFrame:
        """The scores of new rows, or of the training rows.

        Parameters
        ----------
        newdata : table or matrix, optional
            Named columns are matched by name.
        """
        if newdata is None:
            return NamedMatrix(*self._rows.labels.pad(self._rows.scores), self._components, copy=True)
        rows = self._blueprint.encode(newdata)
        x = rows.x if self._centre is None else rows.x - self._centre
        with single_blas_thread(len(x) * self._axes.size):
            scores = (x if self._scale is None else x / self._scale) @ self._axes
        return NamedMatrix(scores, rows.index, self._components, copy=False)

    def summary(self) -> "PrincipalComponentsSummary":
        """Each component's standard deviation and share of the variance."""
        with np.errstate(invalid="ignore"):
            shares = self.sdev**2 / np.sum(self.sdev**2)
        table = NamedMatrix(
            np.array([self.sdev, round_decimals(shares, 5), round_decimals(np.cumsum(shares), 5)]),
            ["Standard deviation", "Proportion of Variance", "Cumulative Proportion"],
            _component_names(len(self.sdev)),
        )
        return PrincipalComponentsSummary(table, self.sdev, self.rotation, self.center, self.scale, self.x)

    def plot(self, **options: Any) -> Any:
        """Draw the `screeplot`, whose options these are."""
        return screeplot(self, **options)

    def __str__(self) -> str:
        p, k = self._axes.shape
        return (
            f"Standard deviations (1, .., p={len(self.sdev)}):\n{format_vector(self.sdev)}\n\n"
            f"Rotation (n x k) = ({p} x {k}):\n{self.rotation}"
        )

    @property
    def _components(self) -> list[str]:
        return _component_names(self._axes.shape[1])

    @property
    def _rows(self) -> ScoredRows:
        if self._training is None:
            raise ValueError(
                "this needs the training rows' scores, which a saved fit or retx=False leaves out"
            )
        return self._training


@dataclass(frozen=True, eq=False, repr=False)
class PrincipalComponentsSummary(Printable):
    """The fields of a `prcomp` fit, and ``importance``, whose proportions are rounded to five decimals."""

    importance: pd.DataFrame
    sdev: Vector
    rotation: pd.DataFrame
    center: pd.Series | bool
    scale: pd.Series | bool
    x: pd.DataFrame | None

    def __str__(self) -> str:
        kept, total = self.rotation.shape[1], len(self.sdev)
        which = "" if kept == total else f"first k={kept} (out of {total}) "
        table = self.importance.iloc[:, :kept]
        body = format_matrix(table.to_numpy(), table.index, table.columns, digits=4)
        return f"Importance of {which}components:\n{body}"


def prcomp(
    x: Any = None,
    data: Any = None,
    *,
    formula: str | None = None,
    retx: bool = True,
    center: Any = True,
    scale_: Any = False,
    scale: Any = None,
    tol: float | None = None,
    rank_: int | None = None,
    rank: int | None = None,
    subset: Any = None,
    na_action: str = "na.omit",
) -> PrincipalComponentsFit:
    """Principal component analysis, as R's ``prcomp``.

    Parameters
    ----------
    x : table, matrix or formula
        Numbers, with samples in rows; or a formula without a response, such as ``"~ a + b"``.
    data : table, optional
        The formula's variables.
    formula : str, optional
        The formula, by name.
    retx : bool
        Keep the rows' scores.
    center : bool or array-like
        Subtract the columns' means, or these numbers.
    scale_, scale : bool or array-like
        Two names for one argument: divide by the columns' standard deviations, or by these numbers.
    tol : float, optional
        Keep the components whose standard deviation is above this fraction of the first's.
    rank_, rank : int, optional
        Keep this many components at most.
    subset, na_action : as in `lm`

    Returns
    -------
    PrincipalComponentsFit
        With ``sdev``, ``rotation``, ``center``, ``scale`` and ``x``; for `summary`, `predict`, `screeplot`
        and `biplot`.

    Examples
    --------
    >>> prcomp({"a": [1, 2, 3], "b": [1, 3, 2]}, scale_=True).sdev.round(3).tolist()
    [1.225, 0.707]
    """
    if scale is not None and scale_ is not False:
        raise TypeError("give scale_ or scale, not both")
    takes = Takes(no_response=True)
    read = model_data(x, formula=formula, data=data, subset=subset, na_action=na_action, takes=takes)
    _check_numeric(read)
    rank_ = rank if rank_ is None else rank_
    count = None if rank_ is None else check_count(rank_, "rank_")
    z, centre, divisors = _standardized(read, center, scale_ if scale is None else scale)
    found = principal_components(z, count, centred=center is True)
    sdev = found.singular_values / np.sqrt(max(len(z) - 1, 1))
    if tol is not None:
        count = int(np.count_nonzero(sdev > check_number(tol, "tol", 0) * sdev[0]))
    rows = ScoredRows(read.row_labels, found.scores[:, :count]) if check_flag(retx, "retx") else None
    call = Call.of(prcomp, locals(), read)
    return PrincipalComponentsFit(call, read.blueprint, rows, sdev, found.axes[:, :count], centre, divisors)


def screeplot(
    x: PrincipalComponentsFit, npcs: int = 10, type: str = "barplot", main: str | None = None, ax: Any = None
) -> Any:
    """Draw the variances of the leading principal components.

    Parameters
    ----------
    x : a `prcomp` fit
    npcs : int
        How many components, at most.
    type : {"barplot", "lines"}
    main : str, optional
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> screeplot(prcomp({"a": [1, 2, 3], "b": [1, 3, 2]}), type="lines").get_ylabel()
    'Variances'
    """
    from hdda.plots.components import plot_variances

    _check_fit(x, "screeplot")
    as_bars = match_arg(type, ("barplot", "lines"), "type") == "barplot"
    ax = plot_variances(x.sdev[: check_count(npcs, "npcs")] ** 2, as_bars, ax)
    ax.set_title(main or "")
    return ax


def biplot(
    x: PrincipalComponentsFit,
    choices: Any = (1, 2),
    scale: float = 1,
    pc_biplot: bool = False,
    *,
    main: str | None = None,
    ax: Any = None,
) -> Any:
    """Draw the rows and the features on two principal components.

    Up to 100 rows are named, and the 40 longest arrows are drawn.

    Parameters
    ----------
    x : a `prcomp` fit
    choices : pair of int
        The components, which count from 1 as their names do.
    scale : float
        The arrows are multiplied, and the rows divided, by the singular values to this power, from 0 to 1.
    pc_biplot : bool
        Gabriel's scaling, with standard deviations in place of the singular values.
    main : str, optional
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> biplot(prcomp({"a": [1, 2, 3], "b": [1, 3, 2]}), scale=0).get_xlabel()
    'PC1'
    """
    from hdda.plots.components import plot_biplot

    _check_fit(x, "biplot")
    chosen = read_numbers(choices, "choices", 1, x.rotation.shape[1]).astype(int) - 1
    if len(chosen) != 2:
        raise ValueError("choices must be two components")
    rows = x.predict().iloc[:, chosen].dropna()
    root_n = np.sqrt(len(rows))
    factors = (x.sdev[chosen] * root_n) ** check_number(scale, "scale", 0, 1)
    factors = np.where(factors > 0, factors, 1) / (root_n if check_flag(pc_biplot, "pc_biplot") else 1)
    ax = plot_biplot(rows / factors, x.rotation.iloc[:, chosen] * factors, ax)
    ax.set_title(main or "")
    return ax


def _component_names(count: int) -> list[str]:
    return [f"PC{a + 1}" for a in range(count)]


def _check_fit(fit: Any, function: str) -> None:
    if not isinstance(fit, PrincipalComponentsFit):
        raise TypeError(f"{function}() needs a prcomp fit, not a {type(fit).__name__}")


def _check_numeric(read: ModelData) -> None:
    if read.response is not None:
        raise ValueError("the formula of prcomp has no response: write it as ~ a + b")
    if (encoding := read.blueprint.encoding) is not None:
        used = {encoding.terms.texts[i] for members in encoding.terms.members for i in members}
        if factors := sorted(used.intersection(encoding.factors)):
            raise TypeError(f"prcomp takes only numerical variables, not {quoted(factors)}")


def _standardized(read: ModelData, center: Any, scale: Any) -> tuple[Matrix, Vector | None, Vector | None]:
    """The centred and scaled features, with the centre and the divisors if there are any."""
    center = read_column_setting(center, "center", read.blueprint)
    scale = read_column_setting(scale, "scale", read.blueprint, positive=True)
    centre: Vector | None
    if center is True:
        z, centre, _ = prepared(read.x, False, True)
    else:
        z, centre = read.x - center, None if center is False else center
    if scale is False:
        return z, centre, None
    if scale is True:
        scale = root_mean_squares(z)
        if not scale.all():
            flat = np.array(read.blueprint.names_or("column "))[scale == 0]
            raise ValueError(f"the constant columns {quoted(flat)} cannot be scaled to unit variance")
    z /= scale
    return z, centre, scale

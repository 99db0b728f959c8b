"""What `glmnet` returns."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdda._typing import Array, Positions, Vector
from hdda.conditions import warn
from hdda.inputs.arguments import check_flag, check_number, match_arg
from hdda.inputs.features import check_paired, is_sparse
from hdda.inputs.labels import Classes
from hdda.model import ON_RESPONSE_SCALE, Call, Model
from hdda.printing.coefficients import format_anova
from hdda.printing.numbers import round_decimals, signif
from hdda.printing.tables import NamedMatrix, NamedVector
from hdda.r.glmnet.results import (
    ByClass,
    class_table,
    coefficient_table,
    nonzero_positions,
    read_s,
    value_table,
)
from hdda.r.glmnet.sample import Sample, read_class_offsets, read_sample
from hdda.regression.lasso.families import Categorical, Family, Multinomial
from hdda.regression.lasso.fit import fit_path
from hdda.regression.lasso.path import Path, Solutions
from hdda.regression.lasso.problem import PathOptions
from hdda.regression.lasso.validation import HeldOut

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TYPES = ("link", "response", "coefficients", "nonzero", "class")


@dataclass(frozen=True, repr=False, eq=False)
class GlmnetFit(Model[None]):
    """A path of penalised fits.

    Attributes
    ----------
    lambda_, dev_ratio, df : array
        Each fit's penalty, share of the null deviance explained, and number of coefficients other than zero.
    a0 : Series
        The intercepts; for the multinomial family, a DataFrame of classes by penalties.
    beta : DataFrame
        A row for each feature and a column for each penalty; for the multinomial family, a dict of them by
        class. It is sparse if ``x`` was.
    dfmat : DataFrame or None
        For the multinomial family, each class's ``df``; ``df`` then counts the features that any class uses.
    nulldev : float
    npasses : int
        The solver's steps, which are not comparable with R's.
    jerr : int
        0; or -k if the k-th penalty reached ``maxit``, and -10000 - k if it passed ``pmax``.
    nobs : int
    offset : bool
        Whether the fit had one.
    classnames : list of str or None
    grouped : bool
    """

    _on_response_scale = ON_RESPONSE_SCALE
    _path: Path
    _family: Family
    _options: PathOptions
    _classes: Classes | None
    _intercept: bool
    _weighted: bool
    _sparse: bool
    nobs: int
    offset: bool

    @classmethod
    def _of(cls, call: Call, sample: Sample, options: PathOptions, path: Path) -> GlmnetFit:
        report_shortfall(path, options)
        return cls(
            _call=call,
            _blueprint=sample.data.blueprint,
            _training=None,
            _path=path,
            _family=sample.family,
            _options=options,
            _classes=sample.classes,
            _intercept=sample.intercept,
            _weighted=bool((sample.weights != 1).any()),
            _sparse=is_sparse(sample.data.x),
            nobs=len(sample.data),
            offset=sample.offset is not None,
        )

    @property
    def lambda_(self) -> Vector:
        return self._path.lambdas.copy()

    @property
    def dev_ratio(self) -> Vector:
        return self._path.explained.copy()

    @property
    def df(self) -> Positions:
        return self._path.solutions.sizes()

    @property
    def dfmat(self) -> pd.DataFrame | None:
        counts = [np.count_nonzero(each.coefficients, axis=0) for each in self._path.solutions.responses]
        return NamedMatrix(counts, self._responses, self._steps) if len(counts) > 1 else None

    @property
    def nulldev(self) -> float:
        return self._path.null_deviance

    @property
    def npasses(self) -> int:
        return self._path.passes

    @property
    def jerr(self) -> int:
        place = len(self._path.lambdas) + 1
        return {None: 0, "max_passes": -place, "max_used": -10000 - place}[self._path.cut_short]

    @property
    def dim(self) -> tuple[int, int]:
        return self._blueprint.width, len(self._path.lambdas)

    @property
    def classnames(self) -> list[str] | None:
        return None if self._classes is None else list(self._classes.levels)

    @property
    def grouped(self) -> bool:
        return self._options.grouped

    @property
    def a0(self) -> pd.Series | pd.DataFrame:
        values = np.array([each.intercepts for each in self._path.solutions.responses])
        if len(values) == 1:
            return NamedVector(values[0], self._steps)
        return NamedMatrix(values, self._responses, self._steps)

    @cached_property
    def beta(self) -> Any:
        responses = self._path.solutions.responses
        tables = [coefficient_table(each, self._terms, self._steps, self._sparse) for each in responses]
        return self._by_response(
            [(table.to_frame() if table.ndim == 1 else table).iloc[1:] for table in tables]
        )

    @cached_property
    def _steps(self) -> pd.Index:
        """R's labels for the fits along the path."""
        return pd.Index([f"s{k}" for k in range(len(self._path.lambdas))])

    @cached_property
    def _terms(self) -> pd.Index:
        return pd.Index(["(Intercept)", *self._blueprint.names_or("V")])

    @property
    def _responses(self) -> pd.Index | None:
        """The classes, if each has coefficients of its own."""
        return self._classes.headings if self._classes and isinstance(self._family, Multinomial) else None

    def _by_response(self, results: list[Any]) -> Any:
        return results[0] if self._responses is None else ByClass(zip(self._responses, results, strict=True))

    def deviance(self) -> Vector:
        """The deviance of each fit."""
        return (1 - self._path.explained) * self.nulldev

    def coef(self, s: Any = None, exact: bool = False, **data: Any) -> Any:
        """The intercept and coefficients at each ``s``. The arguments and shapes are those of `predict`."""
        return self.predict(None, s, "coefficients", exact, **data)

    def predict(
        self,
        newx: Any = None,
        s: Any = None,
        type: str = "link",
        exact: bool = False,
        newoffset: Any = None,
        *,
        x: Any = None,
        y: Any = None,
        weights: Any = None,
        offset: Any = None,
    ) -> Any:
        """Predict at any penalties.

        Parameters
        ----------
        newx : DataFrame or array
            Not needed for ``"coefficients"`` and ``"nonzero"``.
        s : float, sequence or dict, optional
            Penalties, by default those of the path. Between two of those the fits are interpolated.
        type : {"link", "response", "coefficients", "nonzero", "class"}
        exact : bool
            Refit at ``s`` in place of interpolating.
        newoffset : array
            Needed if the fit was given an array as its offset, and shaped like that.
        x, y, weights, offset
            For ``exact``, the data of the fit again; for a formula, ``x`` is the formula and ``y`` the table.

        Returns
        -------
        Series, DataFrame, dict or array
            A Series at a single penalty, and otherwise a column for each. For ``"nonzero"``, a dict of
            positions, from 0. The multinomial family gives a dict of its classes' coefficients, or of their
            ``"nonzero"`` unless grouped; its links and probabilities are rows by classes, and at several
            penalties an array of rows by classes by penalties.
        """
        kind = match_arg(type, _TYPES, "type")
        solutions, names = self._solutions_at(s, exact, x=x, y=y, weights=weights, offset=offset)
        if kind == "coefficients":
            tables = [
                coefficient_table(each, self._terms, names, self._sparse) for each in solutions.responses
            ]
            return self._by_response(tables)
        if kind == "nonzero":
            width = self._blueprint.width
            if self.grouped:
                return nonzero_positions(*solutions.norms(), names, width)
            return self._by_response(
                [
                    nonzero_positions(each.features, each.coefficients, names, width)
                    for each in solutions.responses
                ]
            )
        link, index = self._link(solutions, newx, newoffset)
        if kind != "class":
            values = self._family.mean(link) if kind == "response" else link
            return value_table(values, self._classes, index, names)
        if self._classes is None or not isinstance(self._family, Categorical):
            raise ValueError('type="class" needs family="binomial" or "multinomial"')
        return class_table(link, self._family, self._classes, index, names)

    def _prediction_table(self, newdata: Any) -> pd.DataFrame:
        if self._responses is not None and len(self.lambda_) == 1:
            return self._class_table(newdata, None)
        return super()._prediction_table(newdata)

    def _class_table(self, newx: Any, s: Any) -> pd.DataFrame:
        """What the command writes for several classes at one penalty, as for any other classifier."""
        classes = self.predict(newx, s, "class").astype(object).to_frame("predicted")
        table: pd.DataFrame = classes.join(self.predict(newx, s, "response").add_prefix("p_"))
        return table

    def _solutions_at(self, s: Any, exact: Any = False, **data: Any) -> tuple[Solutions, pd.Index]:
        refit = check_flag(exact, "exact")
        if not refit and any(given is not None for given in data.values()):
            raise TypeError("x, y, weights and offset are for exact=True; new rows go in newx")
        if s is None:
            return self._path.solutions, self._steps
        lambdas, names = read_s(s)
        is_new = refit and not np.isin(lambdas, self._path.lambdas).all()
        return (self._refit(lambdas, **data) if is_new else self._path).at(lambdas), names

    def _link(self, solutions: Solutions, newx: Any, newoffset: Any) -> tuple[Array, pd.Index | None]:
        """The linear predictors of new rows, as (rows, solutions, responses), and the rows' labels."""
        if newx is None:
            raise TypeError("You need to supply a value for 'newx'")
        if newoffset is not None and not self.offset:
            raise TypeError("newoffset was given, but the fit has no offset")
        classes = None if self._responses is None else self._classes
        rows = self._blueprint.encode(newx, "newx", None if classes else newoffset)
        link = solutions.link(rows.x)
        if classes and newoffset is not None:
            check_paired((len(rows),), rows.index, newoffset, ("newx", "newoffset"))
            link += read_class_offsets(newoffset, classes, "newoffset")[:, None]
        elif rows.offset is not None:
            link += rows.offset[:, None, None]
        elif self.offset:
            raise TypeError("No newoffset provided for prediction, yet offset used in fit of glmnet")
        return link, rows.index

    def _refit(self, lambdas: Vector, x: Any = None, y: Any = None, **rows: Any) -> Path:
        if x is None or y is None:
            raise TypeError("exact=True needs x and y again, and any weights and offset")
        sample = read_sample(x, y, self._family, self._intercept, **rows)
        if (sample.weights != 1).any() != self._weighted or (sample.offset is not None) != self.offset:
            raise TypeError("exact=True needs the weights and offset of the fit")
        same_names = sample.data.blueprint.names == self._blueprint.names
        if sample.data.x.shape != (self.nobs, self._blueprint.width) or not same_names:
            raise ValueError("exact=True needs the x of the fit, with its columns in the same order")
        if sample.classes and list(sample.classes.levels) != self.classnames:
            raise ValueError("exact=True needs the y of the fit, with its classes in the same order")
        options = replace(self._options, lambdas=np.union1d(self._path.lambdas, lambdas)[::-1])
        path = fit_path(sample.problem(), self._family, options)
        report_shortfall(path, options)
        return path

    def plot(
        self,
        xvar: str = "lambda",
        label: bool = False,
        sign_lambda: int = -1,
        ax: Any = None,
        type_coef: str = "coef",
    ) -> Axes | list[Axes]:
        """Draw the coefficients along the path.

        Parameters
        ----------
        xvar : {"lambda", "norm", "dev"}
            Against the logarithm of the penalty, the L1 norm, or the share of deviance explained.
        label : bool
            Name the curves: those that end furthest from zero, as many as fit.
        sign_lambda : {-1, 1}
            The sign of the logarithm.
        ax : Axes, or one for each class, optional
        type_coef : {"coef", "2norm"}
            For the multinomial family, a panel for each class, or one of each feature's Euclidean norm.

        Returns
        -------
        Axes, or a list with one for each class
        """
        from hdda.plots.paths import plot_coefficient_paths

        path, responses = self._path, self._path.solutions.responses
        grid, xlabel = {
            "lambda": log_axis(path.lambdas, sign_lambda),
            "norm": (
                np.sum([np.abs(each.coefficients).sum(axis=0) for each in responses], axis=0),
                "L1 Norm",
            ),
            "dev": (path.explained, "Fraction Deviance Explained"),
        }[match_arg(xvar, ("lambda", "norm", "dev"), "xvar")]
        shown = np.isfinite(grid)
        if not shown.any():
            raise ValueError('a path with only lambda = 0 has no logarithm to plot; use xvar="norm"')
        if match_arg(type_coef, ("coef", "2norm"), "type_coef") == "2norm":
            curves = {"Coefficient 2Norms": path.solutions.norms()}
        else:
            suffixes = (
                [""] if len(responses) == 1 else [f": Response {name}" for name in self.classnames or ()]
            )
            curves = {
                f"Coefficients{suffix}": (each.features, each.coefficients)
                for suffix, each in zip(suffixes, responses, strict=True)
            }
        panels = {title: (features, values[:, shown]) for title, (features, values) in curves.items()}
        names = self._terms[1:] if check_flag(label, "label") else None
        axes = plot_coefficient_paths(grid[shown], panels, xlabel=xlabel, names=names, axes=ax)
        return axes[0] if len(axes) == 1 else axes

    def __str__(self) -> str:
        columns = [self.df, round_decimals(100 * self._path.explained, 2), signif(self._path.lambdas, 4)]
        table = format_anova(
            np.transpose(columns),
            range(1, len(self.df) + 1),
            ["Df", "%Dev", "Lambda"],
            ["count", "measure", "measure"],
        )
        return f"\nCall:  {self.call} \n\n{table}"


def report_shortfall(path: Path | HeldOut, options: PathOptions) -> None:
    """Warn of a path that a limit cut short, and refuse one that it left empty."""
    if path.cut_short is None:
        return
    place = f"{len(path.lambdas) + 1}th lambda value"
    reason = {
        "max_used": "Number of nonzero coefficients along the path exceeds "
        f"pmax={options.max_used:g} at {place}",
        "max_passes": f"Convergence for {place} not reached after maxit={options.max_passes} iterations",
    }[path.cut_short]
    if not len(path.lambdas):
        raise ValueError(reason)
    warn(f"{reason}; solutions for larger lambdas returned")


def log_axis(lambdas: Vector, sign: Any) -> tuple[Vector, str]:
    """The signed logarithms of penalties, and their label."""
    is_negative = check_number(sign, "sign_lambda") < 0
    with np.errstate(divide="ignore"):
        return (-np.log(lambdas), "−Log(λ)") if is_negative else (np.log(lambdas), "Log(λ)")

"""caret's ``preProcess``."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Vector
from hdda.conditions import nearest_name, quoted, warn
from hdda.evaluation.preprocessing import STEPS, Preprocessor, Recipe, learn_preprocessor
from hdda.frames.columns import factorize
from hdda.frames.tables import as_frame, column_names, is_table
from hdda.inputs.arguments import check_count, check_number
from hdda.inputs.features import check_width, find_columns, read_features
from hdda.inputs.variables import Variables, as_table, holds_only_numbers, read_columns
from hdda.printing.numbers import as_character, round_decimals
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedMatrix, NamedVector
from hdda.r.base.summary import summarise_data

_OPTIONS = {
    "thresh": 0.95,
    "pcaComp": None,
    "k": 5,
    "fudge": 0.2,
    "numUnique": 3,
    "freqCut": 95 / 5,
    "uniqueCut": 10,
    "cutoff": 0.9,
    "rangeBounds": (0, 1),
}
_FILTERS = ("zv", "nzv", "corr")
_UNSUPPORTED = {
    "bagImpute": '"knnImpute", or scikit-learn\'s IterativeImputer in a pipeline',
    "ica": '"pca", or scikit-learn\'s FastICA in a pipeline',
    "expoTrans": '"YeoJohnson"',
    "conditionalX": '"nzv"',
}
_TITLES = {
    "BoxCox": "Box-Cox transformation",
    "YeoJohnson": "Yeo-Johnson transformation",
    "center": "centered",
    "scale": "scaled",
    "medianImpute": "median imputation",
    "knnImpute": "nearest neighbor imputation",
    "pca": "principal component signal extraction",
    "spatialSign": "spatial sign transformation",
}
_MAX_POWERS_LISTED = 10


@dataclass(frozen=True, eq=False, repr=False)
class PreProcess(Printable):
    """What `preProcess` learnt. A field is None if its step was not taken.

    Attributes
    ----------
    method : dict
        The columns of each step, and those under ``"ignore"`` and ``"remove"``.
    mean, std, median : Series
    bc, yj : Series
        The Box-Cox and Yeo-Johnson powers.
    ranges, rotation : DataFrame
    numComp : int
    dim : pair of int
        The numbers of complete rows and of columns.
    """

    _learnt: Preprocessor
    _variables: Variables
    _n_complete: int

    @cached_property
    def _numeric_names(self) -> np.ndarray:
        return np.array(self._variables.names, dtype=object)[self._variables.is_numeric]

    @property
    def _kept_names(self) -> np.ndarray:
        names: np.ndarray = self._numeric_names[self._learnt.kept]
        return names

    @property
    def method(self) -> dict[str, list[str]]:
        learnt, kept = self._learnt, self._kept_names
        columns = {step: kept for step in learnt.recipe.steps if step not in _FILTERS}
        for step, powers in (("BoxCox", learnt.box_cox), ("YeoJohnson", learnt.yeo_johnson)):
            if powers is not None:
                columns[step] = kept[~np.isnan(powers)]
        if learnt.ranges is not None:
            columns["range"] = kept[learnt.ranges[0] < learnt.ranges[1]]
        columns["remove"] = np.delete(self._numeric_names, learnt.kept)
        ignored = [self._variables.names[j] for j in self._variables.factors]
        return {step: names.tolist() for step, names in columns.items() if len(names)} | {"ignore": ignored}

    def _by_column(self, values: Vector | None) -> pd.Series | None:
        return None if values is None else NamedVector(values, self._kept_names, copy=True).dropna()

    @property
    def mean(self) -> pd.Series | None:
        return self._by_column(self._learnt.means)

    @property
    def std(self) -> pd.Series | None:
        deviations = self._learnt.deviations
        return None if deviations is None else self._by_column(np.where(deviations > 0, deviations, 1))

    @property
    def median(self) -> pd.Series | None:
        return self._by_column(self._learnt.medians)

    @property
    def bc(self) -> pd.Series | None:
        return self._by_column(self._learnt.box_cox)

    @property
    def yj(self) -> pd.Series | None:
        return self._by_column(self._learnt.yeo_johnson)

    @property
    def ranges(self) -> pd.DataFrame | None:
        ranges = self._learnt.ranges
        return None if ranges is None else NamedMatrix(ranges, columns=self._kept_names, copy=True)

    @property
    def rotation(self) -> pd.DataFrame | None:
        rotation = self._learnt.rotation
        if rotation is None:
            return None
        return NamedMatrix(rotation, self._kept_names, _component_names(rotation), copy=True)

    @property
    def numComp(self) -> int | None:
        return None if self._learnt.rotation is None else self._learnt.rotation.shape[1]

    @property
    def dim(self) -> tuple[int, int]:
        return self._n_complete, len({name for names in self.method.values() for name in names})

    def predict(self, newdata: Any) -> Any:
        """Transform rows with the training rows' constants.

        Parameters
        ----------
        newdata : DataFrame or array
            Columns that were not transformed, such as factors and a response, pass through.

        Returns
        -------
        DataFrame, or an array for an array
            Principal components come last, in place of their columns.
        """
        variables, learnt = self._variables, self._learnt
        if not is_table(newdata):
            if variables.factors:
                raise TypeError("newdata must be a data frame, as x was")
            values = read_features(newdata, "newdata", allow_nan=True).values
            check_width(values.shape, variables.count, "newdata")
            return learnt.apply(values)
        table = as_frame(newdata, "newdata")
        labels = None if variables.labels is None else variables.labels[variables.is_numeric]
        positions = find_columns(labels, table, "newdata")
        if positions is None:
            check_width(table.shape, len(self._numeric_names), "newdata")
            positions = np.arange(table.shape[1])
        values = learnt.apply(read_features(table.iloc[:, positions], "newdata", allow_nan=True).values)
        others, kept = np.delete(np.arange(table.shape[1]), positions), positions[learnt.kept]
        names = table.columns[kept] if learnt.rotation is None else _component_names(learnt.rotation)
        changed = pd.DataFrame(values, table.index, names, copy=False)
        joined = pd.concat([table.iloc[:, others], changed], axis=1) if len(others) else changed
        return joined if learnt.rotation is not None else joined.iloc[:, np.argsort(np.append(others, kept))]

    def __str__(self) -> str:
        recipe, method = self._learnt.recipe, self.method
        titles = step_titles(recipe) | {"ignore": "ignored", "remove": "removed"}
        titles["knnImpute"] = f"{recipe.n_neighbours} {titles['knnImpute']}"
        lines = ["Created from {} samples and {} variables".format(*self.dim), "", "Pre-processing:"]
        lines += [f"  - {titles[step]} ({len(method[step])})" for step in sorted(method, key=str.lower)]
        lines.append("")
        for step, powers in (("BoxCox", self.bc), ("YeoJohnson", self.yj)):
            if powers is not None and len(powers):
                lines += [f"Lambda estimates for {titles[step]}:", _format_powers(powers.to_numpy())]
        if self.numComp is not None:
            components = f"{self.numComp} component{'s' if self.numComp > 1 else ''}"
            share = f"{100 * recipe.variance_share:g} percent of the variance"
            lines.append(
                f"PCA used {components} as specified"
                if recipe.n_components
                else f"PCA needed {components} to capture {share}"
            )
        return "\n".join(lines)


def preProcess(
    x: Any,
    method: Any = ("center", "scale"),
    thresh: float = 0.95,
    pcaComp: int | None = None,
    *,
    k: int = 5,
    fudge: float = 0.2,
    numUnique: int = 3,
    freqCut: float = 95 / 5,
    uniqueCut: float = 10,
    cutoff: float = 0.9,
    rangeBounds: Any = (0, 1),
) -> PreProcess:
    """Learn filters, transformations and imputation from training rows, for ``predict`` to apply to any.

    To estimate a model's error, give the steps to `train` instead, which learns them within each resample.

    Parameters
    ----------
    x : DataFrame or array
        Columns that are not numbers are ignored.
    method : str or list of str
        Any of these, which are taken in this order: ``zv``, ``nzv``, ``corr``, ``BoxCox``, ``YeoJohnson``,
        ``center``, ``scale``, ``range``, ``medianImpute``, ``knnImpute``, ``pca``, ``spatialSign``. The last
        three imply centring and scaling, unless ``range`` is among them.
    thresh : float
        The share of the variance that the principal components must exceed.
    pcaComp : int, optional
        Their number, in place of ``thresh``.
    k : int
        The number of complete rows whose mean fills a gap.
    fudge : float
        A Box-Cox power this near to 0 is the logarithm, and one this near to 1 changes nothing.
    numUnique : int
        The fewest distinct values from which a power is estimated.
    freqCut, uniqueCut : float
        As in `nearZeroVar`.
    cutoff : float
        As in `findCorrelation`.
    rangeBounds : pair of float
        Where ``range`` puts the least and the greatest value.

    Returns
    -------
    PreProcess

    Examples
    --------
    >>> steps = preProcess({"dose": [1, 2, None, 5]}, ["range", "medianImpute"])
    >>> steps.predict({"dose": [3, None]})["dose"].tolist()
    [0.5, 0.25]
    """
    given = locals()
    recipe = read_recipe(method, {name: given[name] for name in _OPTIONS}, "method")
    table = as_frame(x, "x") if is_table(x) else as_table(x)
    labels, factors, complete = table.columns if is_table(x) else None, {}, np.ones(len(table), dtype=bool)
    if not holds_only_numbers(table):
        for j, column in enumerate(read_columns(table, column_names(table))):
            if not isinstance(column, np.ndarray):
                factors[j] = factorize(table.iloc[:, j], "x").without_rows()
        complete = table.iloc[:, list(factors)].notna().all(axis=1).to_numpy()
    variables = Variables(table.shape[1], labels, factors)
    if not variables.is_numeric.any():
        raise ValueError("x has no numeric column")
    numbers = read_features(table.iloc[:, variables.is_numeric], "x", allow_nan=True).values
    return learn_steps(numbers, variables, recipe, complete)[0]


def learn_steps(
    numbers: Matrix, variables: Variables, recipe: Recipe, complete: Any = True, *, quiet: bool = False
) -> tuple[PreProcess, Matrix]:
    """Learn from the numeric ``variables``, and transform them. ``complete`` marks rows with every factor."""
    learnt, transformed = learn_preprocessor(numbers, recipe)
    gaps = np.isnan(numbers)
    steps = PreProcess(learnt, variables, int(np.count_nonzero(complete & ~gaps.any(axis=1))))
    if (empty := np.take(gaps.all(axis=0), learnt.kept)).any():
        raise ValueError(f'{quoted(steps._kept_names[empty])} has only missing values: drop it, as "zv" does')
    spreads = learnt.deviations if learnt.ranges is None else learnt.ranges[1] - learnt.ranges[0]
    if not quiet and spreads is not None and not spreads.all():
        warn(f"These variables have zero variances: {quoted(steps._kept_names[spreads == 0])}")
    return steps, transformed


def read_recipe(method: Any, options: Mapping[str, Any], name: str) -> Recipe:
    """Check the steps, which the argument ``name`` lists, and the other arguments of `preProcess`."""
    steps = list(dict.fromkeys([method] if isinstance(method, str) else method))
    for step in steps:
        if step in _UNSUPPORTED:
            raise ValueError(f"{name} '{step}' is not supported: use {_UNSUPPORTED[step]}")
        if step not in STEPS:
            hint = nearest_name(str(step), STEPS) or f"; the steps are {', '.join(STEPS)}"
            raise ValueError(f"{name} has the unknown step {step!r}{hint}")
    if "medianImpute" in steps and "knnImpute" in steps:
        raise ValueError(f"{name} must hold a single imputation method")
    if "range" in steps and {"center", "scale", "BoxCox"} & set(steps):
        raise ValueError(f"{name} cannot hold range together with center, scale or BoxCox")
    needs_scaling = "range" not in steps and {"pca", "knnImpute", "spatialSign"} & set(steps)
    implied = tuple(step for step in ("center", "scale") if needs_scaling and step not in steps)
    if unknown := [option for option in options if option not in _OPTIONS]:
        raise ValueError(f"preProcOptions takes {', '.join(_OPTIONS)}, but not {quoted(unknown)}")
    given: dict[str, Any] = {**_OPTIONS, **options}
    bounds = [check_number(bound, "rangeBounds") for bound in np.ravel(given["rangeBounds"])]
    if len(bounds) != 2 or bounds[0] >= bounds[1]:
        raise ValueError("rangeBounds must be a lower and a higher number")
    return Recipe(
        steps=(*steps, *implied),
        implied=implied,
        variance_share=check_number(given["thresh"], "thresh", 0, 1),
        n_components=None if given["pcaComp"] is None else check_count(given["pcaComp"], "pcaComp"),
        n_neighbours=check_count(given["k"], "k"),
        max_ratio=check_number(given["freqCut"], "freqCut", 0),
        min_percent=check_number(given["uniqueCut"], "uniqueCut", 0, 100),
        max_correlation=check_number(given["cutoff"], "cutoff", 0, 1),
        bounds=(bounds[0], bounds[1]),
        fudge=check_number(given["fudge"], "fudge", 0, 0.5),
        least_distinct=check_count(given["numUnique"], "numUnique"),
    )


def step_titles(recipe: Recipe) -> dict[str, str]:
    """What a printout calls each step."""
    return _TITLES | {"range": "re-scaling to [{}, {}]".format(*map(as_character, recipe.bounds))}


def transformed_variables(steps: PreProcess) -> Variables:
    """The columns that the steps leave, in the order of their ``predict``."""
    variables, learnt = steps._variables, steps._learnt
    kept = list(variables.factors)
    if learnt.rotation is None:
        kept = sorted(kept + np.flatnonzero(variables.is_numeric)[learnt.kept].tolist())
        if len(kept) == variables.count:
            return variables
    names = [variables.names[j] for j in kept]
    names += [] if learnt.rotation is None else _component_names(learnt.rotation)
    factors = {place: variables.factors[j] for place, j in enumerate(kept) if j in variables.factors}
    return Variables(len(names), pd.Index(names), factors)


def _component_names(rotation: Matrix) -> list[str]:
    return [f"PC{j + 1}" for j in range(rotation.shape[1])]


def _format_powers(powers: Vector) -> str:
    if len(powers) > _MAX_POWERS_LISTED:
        return f"{summarise_data(powers)}\n"
    return ", ".join(map(as_character, round_decimals(powers, 2)))

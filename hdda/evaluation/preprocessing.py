"""Filters, transformations and imputation, learnt from training rows and replayed on any others."""

from dataclasses import dataclass, replace

import numpy as np

from hdda._typing import Matrix, Positions, Vector
from hdda.classification.neighbours import neighbour_blocks
from hdda.classification.scaling import means_and_deviations, standardized
from hdda.evaluation import power_transforms
from hdda.evaluation.column_filters import Variety, constant_columns, pairwise_correlations, redundant_columns
from hdda.regression.principal import principal_components

# In the order that they are applied.
STEPS = (
    "zv",
    "nzv",
    "corr",
    "BoxCox",
    "YeoJohnson",
    "center",
    "scale",
    "range",
    "medianImpute",
    "knnImpute",
    "pca",
    "spatialSign",
)
MAX_COLUMNS_WITHOUT_SHORTCUT = 99


@dataclass(frozen=True)
class Recipe:
    """Some of `STEPS`, and their settings.

    Attributes
    ----------
    implied : those of the steps that were added for the sake of others.
    variance_share, n_components : the components kept: enough for that share, unless their number is given.
    max_ratio, min_percent : as in `Variety.is_nearly_constant`.
    fudge, least_distinct : as in `power_transforms`.
    """

    steps: tuple[str, ...]
    implied: tuple[str, ...]
    variance_share: float
    n_components: int | None
    n_neighbours: int
    max_ratio: float
    min_percent: float
    max_correlation: float
    bounds: tuple[float, float]
    fudge: float
    least_distinct: int

    @property
    def imputes(self) -> bool:
        return "medianImpute" in self.steps or "knnImpute" in self.steps


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """What a recipe learnt. Each array is for the ``kept`` columns, and None if its step is not taken.

    Attributes
    ----------
    deviations : 0 for a constant column, which is not divided.
    ranges : the least and greatest values, as two rows.
    donors : the complete training rows, from which neighbours fill gaps.
    rotation : (columns, components)
    """

    recipe: Recipe
    kept: Positions
    box_cox: Vector | None = None
    yeo_johnson: Vector | None = None
    means: Vector | None = None
    deviations: Vector | None = None
    ranges: Matrix | None = None
    medians: Vector | None = None
    donors: Matrix | None = None
    rotation: Matrix | None = None

    def apply(self, x: Matrix) -> Matrix:
        """A transformed copy of some rows."""
        x = x[:, self.kept]
        if self.box_cox is not None:
            x = power_transforms.box_cox(x, self.box_cox, self.recipe.fudge)
        if self.yeo_johnson is not None:
            x = power_transforms.yeo_johnson(x, self.yeo_johnson)
        return self._project(self._impute(self._rescale(x)))

    def _rescale(self, x: Matrix) -> Matrix:
        if self.means is not None:
            x -= self.means
        if self.deviations is not None:
            x /= np.where(self.deviations > 0, self.deviations, 1)
        if self.ranges is not None:
            (least, greatest), (low, high) = self.ranges, self.recipe.bounds
            varies = greatest > least
            x[:, varies] = (x - least)[:, varies] / (greatest - least)[varies] * (high - low) + low
        return x

    def _impute(self, x: Matrix) -> Matrix:
        if self.medians is not None:
            return np.where(np.isnan(x), self.medians, x)
        return x if self.donors is None else _fill_from_neighbours(x, self.donors, self.recipe.n_neighbours)

    def _project(self, x: Matrix) -> Matrix:
        if self.rotation is not None:
            x = x @ self.rotation
        if "spatialSign" in self.recipe.steps:
            lengths = np.sqrt(np.nansum(x**2, axis=1, keepdims=True))
            x = x / np.where(lengths > 0, lengths, 1)
        return x


def learn_preprocessor(x: Matrix, recipe: Recipe) -> tuple[Preprocessor, Matrix]:
    """Learn each step from the result of those before it. Returns the transformed rows too."""
    steps, learnt = recipe.steps, Preprocessor(recipe, _unfiltered(x, recipe))
    x = x[:, learnt.kept]
    if not len(learnt.kept):
        return learnt, x
    if "BoxCox" in steps:
        powers = power_transforms.box_cox_powers(x, recipe.least_distinct)
        learnt, x = replace(learnt, box_cox=powers), power_transforms.box_cox(x, powers, recipe.fudge)
    if "YeoJohnson" in steps:
        powers = power_transforms.yeo_johnson_powers(x, recipe.least_distinct)
        learnt, x = replace(learnt, yeo_johnson=powers), power_transforms.yeo_johnson(x, powers)
    if "center" in steps or "scale" in steps:
        means, deviations = means_and_deviations(x)
        learnt = replace(
            learnt,
            means=means if "center" in steps else None,
            deviations=deviations if "scale" in steps else None,
        )
    if "range" in steps:
        learnt = replace(learnt, ranges=np.array([np.fmin.reduce(x, axis=0), np.fmax.reduce(x, axis=0)]))
    x = learnt._rescale(x)
    if "medianImpute" in steps:
        learnt = replace(learnt, medians=_medians(x))
    if "knnImpute" in steps:
        learnt = replace(learnt, donors=_complete_rows(x, recipe.n_neighbours, "knnImpute"))
    if "pca" in steps:
        learnt = replace(learnt, rotation=_rotation(_complete_rows(x, 2, "pca"), recipe))
    return learnt, learnt._project(learnt._impute(x))


def _unfiltered(x: Matrix, recipe: Recipe) -> Positions:
    kept = np.arange(x.shape[1])
    if "nzv" in recipe.steps and len(kept):
        kept = kept[~Variety.of(x).is_nearly_constant(recipe.max_ratio, recipe.min_percent)]
    elif "zv" in recipe.steps:
        kept = kept[~constant_columns(x)]
    if "corr" in recipe.steps:
        varying = kept[~constant_columns(x)[kept]]
        stepwise = len(varying) <= MAX_COLUMNS_WITHOUT_SHORTCUT
        redundant = redundant_columns(pairwise_correlations(x[:, varying]), recipe.max_correlation, stepwise)
        kept = np.setdiff1d(kept, varying[redundant])
    return kept


def _medians(x: Matrix) -> Vector:
    ordered, counts = np.sort(x, axis=0), np.count_nonzero(~np.isnan(x), axis=0)
    middle = np.take_along_axis(ordered, np.array([(counts - 1) // 2, counts // 2]), axis=0)
    medians: Vector = middle.mean(axis=0)
    return medians


def _complete_rows(x: Matrix, least: int, step: str) -> Matrix:
    complete: Matrix = x[~np.isnan(x).any(axis=1)]
    if len(complete) < least:
        raise ValueError(f"{step} needs {least} rows without missing values, but has {len(complete)}")
    return complete


def _rotation(x: Matrix, recipe: Recipe) -> Matrix:
    """The leading eigenvectors of the correlation matrix; at least two, unless a number is asked for."""
    found = principal_components(standardized(x)[0], recipe.n_components, centred=True)
    explained = np.cumsum(found.singular_values**2)
    enough = max(int(np.count_nonzero(explained <= recipe.variance_share * explained[-1])) + 1, 2)
    return np.ascontiguousarray(found.axes[:, : recipe.n_components or enough])


def _fill_from_neighbours(x: Matrix, donors: Matrix, k: int) -> Matrix:
    """Fill each gap with the mean of the k donors nearest in the row's other columns (Troyanskaya 2001)."""
    gaps = np.isnan(x)
    incomplete = np.flatnonzero(gaps.any(axis=1) & ~gaps.all(axis=1))
    patterns, pattern_of_row = np.unique(gaps[incomplete], axis=0, return_inverse=True)
    for number, missing in enumerate(patterns):
        rows, wanted = incomplete[pattern_of_row.ravel() == number], donors[:, missing]
        for block, (found,) in neighbour_blocks(donors[:, ~missing], x[rows][:, ~missing], [k]):
            nearest = found.rows[found.starts[:-1, None] + np.arange(k)]
            x[np.ix_(rows[block], missing)] = wanted[nearest].mean(axis=1)
    return x

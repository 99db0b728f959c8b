"""What pamr's functions share: the chosen genes and samples, and the settings of a fit."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.moments import class_moments
from hdda.classification.shrunken_centroids import Centroids, fit_centroids
from hdda.conditions import quoted
from hdda.frames.columns import factorize
from hdda.frames.rows import RowLabels
from hdda.frames.tables import check_same_index
from hdda.inputs.blueprint import Blueprint, ColumnBlueprint
from hdda.inputs.features import Features, check_paired, check_values
from hdda.inputs.labels import Classes, Labels, read_by_class, read_labels
from hdda.inputs.model_data import ModelData
from hdda.inputs.variables import Variables
from hdda.inputs.vectors import read_numbers

SIGNS = {"both": 0, "positive": 1, "negative": -1}


@dataclass(frozen=True, eq=False)
class PamrOptions:
    """pamr's options, which every refit keeps. ``normal`` is the class that ``hetero`` names."""

    threshold_scale: Vector
    se_scale: Vector
    prior: Vector
    offset_percent: float
    scale_sd: bool
    sign_contrast: str
    normal: int | None

    @property
    def scales(self) -> Vector:
        """The unit of each class's contrasts."""
        return self.threshold_scale * self.se_scale

    def origin(self, x: Matrix, labels: Positions) -> Vector | None:
        """The centroid of the normal class, if there is one; a label of -1 is left out."""
        if self.normal is None:
            return None
        if self.normal not in labels:
            raise ValueError("a fold holds every row of the class that hetero names")
        return class_moments(x, np.where(labels == self.normal, 0, -1), 1).means[0]

    def centroids(
        self, training: ClassStatistics, present: Positions | None = None, offset: float | None = None
    ) -> Centroids:
        """Fit a training set that has the classes ``present``; any other gets the overall centroid."""
        found = fit_centroids(
            training,
            self.scales if present is None else self.scales[present],
            offset_quantile=self.offset_percent / 100,
            offset=offset,
            standardize=self.scale_sd,
            sign=SIGNS[self.sign_contrast],
        )
        if present is None or len(present) == len(self.prior):
            return found
        contrasts = np.zeros((len(self.prior), training.n_features))
        contrasts[present] = found.contrasts
        return replace(found, scales=self.scales, contrasts=contrasts)


def distances_from(origin: Vector | None, x: Matrix) -> Matrix:
    """pamr's heterogeneity transform ``|x - origin|``; ``x`` itself without an origin."""
    if origin is None:
        return x
    distances = x - origin
    return np.abs(distances, out=distances)


@dataclass(frozen=True, eq=False)
class Genes:
    """The user's columns, of which a fit uses those at ``positions``; None stands for all."""

    blueprint: Blueprint
    positions: Positions | None

    @property
    def columns(self) -> pd.Index | None:
        """The labels of the genes in use, if they have any."""
        columns = self.blueprint.columns
        return columns if columns is None or self.positions is None else columns[self.positions]

    def encode(self, x: Any, name: str) -> Features:
        """The genes in use, from rows that hold all the genes or just those."""
        blueprint, positions = self.blueprint, self.positions
        is_cut = positions is not None and np.shape(x)[-1:] == positions.shape != (blueprint.width,)
        if is_cut and blueprint.encoding is None:
            blueprint, positions = ColumnBlueprint(Variables(np.shape(x)[-1], self.columns)), None
        rows = blueprint.encode(x, name)
        return Features(rows.x if positions is None else rows.x[:, positions], None, rows.index)


@dataclass(frozen=True, eq=False)
class Samples:
    """The training rows of the genes in use, and their ``positions`` among the ``n_given`` (None for all)."""

    x: Matrix
    labels: Labels
    rows: RowLabels
    positions: Positions | None
    n_given: int

    def reread(self, given: Features, y: Any, columns: pd.Index | None) -> tuple[Matrix, Labels]:
        """The training data when they are given again. Without ``y`` the classes are the fit's."""
        if len(given.values) != self.n_given:
            raise ValueError(f"x has {len(given.values)} rows, but the fit was given {self.n_given}")
        kept = slice(None) if self.positions is None else self.positions
        values, fitted = given.values[kept], self.labels
        check_values(values, columns, "x")
        if y is None:
            return values, fitted
        check_paired(given.values.shape, given.index, y, ("x", "y"))
        codes, unseen = factorize(y, "y")[kept].recode(fitted.levels)
        labels = Labels(replace(fitted.factor, codes=codes))
        if unseen or (codes < 0).any() or not labels.counts.all():
            raise ValueError(f"y must hold the classes of the fit, {quoted(fitted.levels)}, and nothing else")
        return values, labels


def take_subsets(
    data: ModelData, n_given: int, gene_subset: Any, sample_subset: Any
) -> tuple[Genes, Samples]:
    """Keep the chosen genes and samples, and drop the classes that this leaves empty."""
    n, p = data.x.shape
    genes = None if gene_subset is None else _read_subset(gene_subset, p, "gene_subset")
    samples = Samples(
        data.x if genes is None else data.x[:, genes], data.labels, data.row_labels, data.kept, n_given
    )
    if sample_subset is not None:
        if data.frame is not None or data.kept is not None:
            raise TypeError(
                "sample_subset goes with x and y, and in place of subset; with a formula, use subset"
            )
        check_same_index(data.index, sample_subset if _is_mask(sample_subset) else None, "x", "sample_subset")
        chosen = _read_subset(sample_subset, n, "sample_subset")
        labels = read_labels(data.labels.factor[chosen].drop_unused(), "y within sample_subset")
        rows = RowLabels(None if data.index is None else data.index[chosen])
        samples = Samples(samples.x[chosen], labels, rows, chosen, n)
    return Genes(data.blueprint, genes), samples


def _read_subset(chosen: Any, length: int, name: str) -> Positions:
    """Positions, which may repeat, or a logical vector."""
    if np.shape(chosen) == (length,) and np.asarray(chosen).dtype == bool:
        chosen = np.flatnonzero(chosen)
    numbers = read_numbers(chosen, f"{name}, which counts from 0,", 0, length - 1)
    if (numbers % 1).any():
        raise ValueError(f"{name} must be whole numbers, or {length} logical values")
    return numbers.astype(np.intp)


def read_scales(values: Any, labels: Classes, name: str) -> Vector:
    """One positive number for each class."""
    scales = read_by_class(values, labels, name)
    if scales.min() < 1e-100 or scales.max() > 1e100:
        raise ValueError(f"{name} must be from 1e-100 to 1e100, not {scales.tolist()}")
    return scales


def read_weights(values: Any, labels: Classes) -> Vector:
    """A prior. As in R only the ratios matter, so the sum need not be 1."""
    prior = read_by_class(values, labels, "prior")
    if (prior < 0).any() or not prior.any():
        raise ValueError(f"prior must be probabilities, not {prior.tolist()}")
    return prior


def _is_mask(chosen: Any) -> bool:
    return isinstance(chosen, pd.Series) and chosen.dtype == bool

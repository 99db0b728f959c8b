"""The result of ``pamr_train``: its fields, predictions and plots."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Positions, Vector
from hdda.classification.moments import class_moments
from hdda.classification.shrunken_centroids import Centroids
from hdda.frames.rows import RowPositions
from hdda.inputs.arguments import check_number, match_arg
from hdda.inputs.labels import Labels
from hdda.model import Classifier
from hdda.r.pamr.path import PathPredictions, PathResult
from hdda.r.pamr.settings import Genes, PamrOptions, Samples, distances_from, read_scales, read_weights

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class PamrRows:
    """The training samples, kept for refitting, and their classes along the path."""

    samples: Samples
    path: PathPredictions


@dataclass(frozen=True, repr=False, eq=False)
class PamrFit(Classifier[PamrRows, Centroids], PathResult):
    """Nearest shrunken centroids along a path of thresholds.

    Attributes
    ----------
    threshold, nonzero, errors : (thresholds,) arrays
        The path, and the numbers of surviving genes and of training errors along it.
    y : Series
    yhat : DataFrame of shape (samples, thresholds)
    prob : (samples, classes, thresholds) array
    centroids : DataFrame of shape (genes, classes)
    centroid_overall, sd, norm_cent : Series by gene
    prior, se_scale, threshold_scale : Series by class
    offset : float
    scale_sd : bool
    sign_contrast, hetero, call : str
    gene_subset, sample_subset : arrays of positions
    """

    threshold: Vector
    errors: Positions
    _sizes: Positions
    _means: Matrix
    _origin: Vector | None
    _options: PamrOptions
    _gene_subset: Positions | None

    @property
    def nonzero(self) -> Positions:
        """The number of genes that survive each threshold."""
        return self._sizes

    @cached_property
    def centroids(self) -> pd.DataFrame:
        """The class means, before shrinkage."""
        return self._classes.columns_by_class(self._means.T.copy(), self._genes.columns)

    @cached_property
    def centroid_overall(self) -> pd.Series:
        """The mean of each gene."""
        return self._by_gene(self._rule.center)

    @cached_property
    def sd(self) -> pd.Series:
        """Each gene's pooled standard deviation, plus the offset."""
        return self._by_gene(self._rule.deviations)

    @property
    def offset(self) -> float:
        """What is added to each standard deviation."""
        return self._rule.offset

    @property
    def prior(self) -> pd.Series:
        """The prior probabilities."""
        return self._classes.by_class(self._options.prior.copy())

    @property
    def se_scale(self) -> pd.Series:
        """The standard error of each class's contrast, for a gene of variance 1."""
        return self._classes.by_class(self._options.se_scale.copy())

    @property
    def threshold_scale(self) -> pd.Series:
        """What the threshold is multiplied by in each class."""
        return self._classes.by_class(self._options.threshold_scale.copy())

    @property
    def scale_sd(self) -> bool:
        """Whether the genes are standardised."""
        return self._options.scale_sd

    @property
    def sign_contrast(self) -> str:
        """The signs that a contrast may have."""
        return self._options.sign_contrast

    @property
    def hetero(self) -> str | None:
        """The class from whose centroid distances are taken, if any."""
        return None if self._options.normal is None else self._classes.levels[self._options.normal]

    @property
    def norm_cent(self) -> pd.Series | None:
        """The centroid of the class ``hetero``."""
        return None if self._origin is None else self._by_gene(self._origin)

    @property
    def gene_subset(self) -> Positions:
        """The positions of the genes in use."""
        width = self._blueprint.width
        return RowPositions(
            np.arange(width) if self._gene_subset is None else self._gene_subset.copy(), width
        )

    @property
    def sample_subset(self) -> Positions:
        """The positions of the samples in use."""
        samples = self._kept.samples
        used = np.arange(len(samples.x)) if samples.positions is None else samples.positions.copy()
        return RowPositions(used, samples.n_given)

    def predict(
        self,
        newx: Any = None,
        threshold: float | None = None,
        type: str = "class",
        prior: Any = None,
        threshold_scale: Any = None,
    ) -> Any:
        """The same as `pamr_predict`."""
        kind = match_arg(type, ("class", "posterior", "centroid", "nonzero"), "type")
        threshold = check_number(threshold, "threshold", 0)
        centroids = self._rule
        if threshold_scale is not None:
            scales = read_scales(threshold_scale, self._classes, "threshold_scale")
            centroids = centroids.rescaled(scales * self._options.se_scale)
        if kind == "nonzero":
            return RowPositions(centroids.surviving(threshold), centroids.center.size)
        if kind == "centroid":
            shrunk = centroids.center + centroids.deviations * centroids.shrunk(threshold)
            return self._classes.columns_by_class(shrunk.T, self._genes.columns)
        rule = centroids.rule(
            threshold, self._options.prior if prior is None else read_weights(prior, self._classes)
        )
        rows = self._genes.encode(newx, "newx")
        scores = rule.scores(distances_from(self._origin, rows.values))
        if self._blueprint.encoding is not None:  # the rule may read no gene of an incomplete row
            scores[np.isnan(rows.values[:, 0])] = np.nan
        return self._answer(scores, rows.index, kind)

    def plot(self, threshold: float | None = None, ax: Any = None) -> "Axes | list[Axes]":
        """Draw the shrunken centroids at a threshold, or without one the training errors along the path.

        Parameters
        ----------
        threshold : float, optional
        ax : Axes, optional
            With a threshold, one for each class.

        Returns
        -------
        Axes, or a list of them with one for each class
        """
        from hdda.plots.centroids import plot_centroids
        from hdda.plots.curves import plot_cv_curves

        if threshold is None:
            curves = self._error_curves()
            return plot_cv_curves(
                self.threshold, curves, xlabel="Threshold", ylabel="Training error", sizes=self._sizes, ax=ax
            )
        genes, shrunk = self._ranked_genes(threshold)
        if not len(genes):
            raise ValueError(f"no gene survives the threshold {threshold}")
        return plot_centroids(shrunk, [str(name) for name in self._gene_ids(genes)], self._classes.levels, ax)

    def __str__(self) -> str:
        return self._format(self.call)

    @property
    def _scored(self) -> PathPredictions:
        return self._kept.path

    @property
    def _genes(self) -> Genes:
        return Genes(self._blueprint, self._gene_subset)

    def _by_gene(self, values: Vector) -> pd.Series:
        return pd.Series(values, self._genes.columns, copy=True)

    def _ranked_genes(self, threshold: float) -> tuple[Positions, Matrix]:
        """The surviving genes, the largest shrunken contrast first, and their (K, genes) contrasts."""
        threshold = check_number(threshold, "threshold", 0)
        genes = self._rule.surviving(threshold)
        shrunk = self._rule.shrunk(threshold, genes)
        order = np.argsort(-np.abs(shrunk).max(axis=0), kind="stable")
        return genes[order], shrunk[:, order]

    def _gene_ids(self, genes: Positions) -> Any:
        """The genes' column names, or their positions in the user's matrix if it had none."""
        columns = self._genes.columns
        return self.gene_subset[genes] if columns is None else columns[genes]

    def _data(self, x: Any = None, y: Any = None) -> tuple[Matrix, Labels]:
        """The data to refit: those given, or else the training data, which may be the user's own."""
        samples = self._kept.samples
        if x is not None:
            return samples.reread(self._genes.encode(x, "x"), y, self._genes.columns)
        if y is not None:
            raise TypeError("y was given without x")
        values = distances_from(self._origin, samples.x)
        if not np.array_equal(
            class_moments(values, samples.labels.codes, len(self._means)).means, self._means
        ):
            raise ValueError("x has been changed since pamr_train was given it; train again")
        return samples.x, samples.labels


def check_fit(fit: Any) -> PamrFit:
    """Refuse anything but a result of `pamr_train`."""
    if not isinstance(fit, PamrFit):
        raise TypeError(f"the fit must come from pamr_train, not be a {type(fit).__name__}")
    return fit

"""``rda`` and its ``predict``: Guo, Hastie and Tibshirani's rule over a grid of alpha and delta."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hdda._core.threads import single_blas_thread
from hdda._typing import Array, Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.posterior import best_class
from hdda.classification.rda import RdaGrid, fit_rda_grid
from hdda.conditions import quoted
from hdda.frames.columns import factorize
from hdda.inputs.arguments import check_flag, match_arg
from hdda.inputs.features import Features
from hdda.inputs.labels import Labels, read_prior
from hdda.inputs.training import Encoder, check_paired, read_training
from hdda.printing.printable import Printable
from hdda.r.rda.grids import Grid, decode_array, format_grids
from hdda.r.result import classifier_call

# Beyond this total variance, rounding error in b'Cb outweighs the identity's part of b'Sigma b.
_LARGEST_VARIANCE = 1e26


@dataclass(frozen=True, eq=False, repr=False)
class Rda(Printable):
    """The result of `rda`. Arrays run over alpha, delta, then samples or features, then classes.

    Attributes
    ----------
    alpha, delta : array
    prior : Series
    error, ngene : DataFrame
        How many training samples are misclassified, and how many features are used.
    yhat : array
        The classes given to the training samples.
    centroids : DataFrame
        The class means less the overall mean, a column for each class.
    centroid_overall : Series
    yhat_new, posterior : array or None
        The classes and class probabilities of ``xnew``.
    testerror : DataFrame or None
        How many of ``ynew`` are missed.
    gene_list : array or None
        With ``genelist``, 1 for each feature that is used.
    reg, call : str
    """

    call: str
    reg: str
    _grid: Grid
    _rules: RdaGrid
    _prior: Vector
    _contrasts: Matrix
    _labels: Labels
    _encoder: Encoder
    _formula: str | None
    _genelist: bool
    posterior: Array | None = None
    _new_classes: Positions | None = None
    testerror: pd.DataFrame | None = None

    @property
    def alpha(self) -> Vector:
        return self._grid.alpha.copy()

    @property
    def delta(self) -> Vector:
        return self._grid.delta.copy()

    @cached_property
    def prior(self) -> pd.Series:
        return self._labels.by_class(self._prior)

    @cached_property
    def error(self) -> pd.DataFrame:
        return self._grid.frame(np.count_nonzero(self._rules.fitted != self._labels.codes, axis=2))

    @cached_property
    def ngene(self) -> pd.DataFrame:
        return self._grid.frame(self._rules.path.sizes)

    @cached_property
    def yhat(self) -> NDArray[Any]:
        return decode_array(self._rules.fitted, self._labels)

    @cached_property
    def yhat_new(self) -> NDArray[Any] | None:
        return None if self._new_classes is None else decode_array(self._new_classes, self._labels)

    @cached_property
    def centroids(self) -> pd.DataFrame:
        return self._labels.columns_by_class(self._contrasts.T, self._encoder.columns)

    @cached_property
    def centroid_overall(self) -> pd.Series:
        return pd.Series(self._rules.path.center, self._encoder.columns)

    @cached_property
    def gene_list(self) -> NDArray[np.int8] | None:
        return self._rules.path.kept.view(np.int8) if self._genelist else None

    def predict(
        self,
        x: Any = None,
        y: Any = None,
        xnew: Any = None,
        prior: Any = None,
        alpha: Any = None,
        delta: Any = None,
        type: str = "class",
    ) -> Any:
        """Classify new samples, or say which features a rule uses.

        Parameters
        ----------
        x, y : matrix and vector, optional
            The training data; after a formula, its table as ``x``. They are needed only for an
            ``alpha`` or ``delta`` that is not on the fit's grid.
        xnew : matrix or DataFrame
            The new samples, in rows. ``predict(fit, xnew)`` will do.
        prior : vector or dict, optional
        alpha, delta : number or vector, optional
            The fit's by default.
        type : {"class", "posterior", "nonzero"}

        Returns
        -------
        array, Series or DataFrame
            Over alpha, delta, samples (features for ``"nonzero"``) and, for ``"posterior"``,
            classes. A single alpha or delta has no axis; with both single, the result is labelled.
        """
        kind = match_arg(type, ["class", "posterior", "nonzero"], "type")
        if xnew is None and y is None and kind != "nonzero":
            x, xnew = None, x
        grid = self._grid.changed(alpha, delta)
        weights = self._read_prior(prior)
        rules = self._rules_on(grid) if x is None else self._refit(self._training(x, y), grid, weights)
        single = tuple(0 if len(values) == 1 else slice(None) for values in (grid.alpha, grid.delta))
        if kind == "nonzero":
            kept = rules.path.kept[single].astype(int)
            return pd.Series(kept, self._encoder.columns) if kept.ndim == 1 else kept
        if xnew is None:
            raise TypeError("xnew must hold the samples to classify")
        new = self._encoder.encode(xnew, "xnew")
        if kind == "posterior":
            posterior = rules.posterior(new.values, weights)[single]
            return self._labels.columns_by_class(posterior, new.index) if posterior.ndim == 2 else posterior
        codes = rules.classify(new.values, weights)[single]
        return self._labels.decode(codes, new.index) if codes.ndim == 1 else decode_array(codes, self._labels)

    def _read_prior(self, prior: Any) -> Vector:
        """Check a user's class probabilities; None gives the fit's."""
        return self._prior if prior is None else read_prior(prior, self._labels)

    def _training(self, x: Any, y: Any) -> ClassStatistics:
        """Check training data that are passed again, and put their columns and classes in the fit's order."""
        given = read_training(x, y) if self._formula is None else read_training(self._formula, x)
        values = given.x if self._formula is not None else self._encoder.encode(x, "x").values
        if self._formula is not None and given.encoder.names != self._encoder.names:
            raise ValueError(f"x does not give {self._formula} the columns that the fit has")
        if set(given.labels.levels) != set(self._labels.levels):
            found, wanted = quoted(given.labels.levels), quoted(self._labels.levels)
            raise ValueError(f"y has the classes {found}, but the fit has {wanted}")
        return ClassStatistics(
            values, given.labels.factor.recode(self._labels.levels)[0], self._labels.n_classes
        )

    def _refit(self, training: ClassStatistics, grid: Grid, prior: Vector) -> RdaGrid:
        """Fit the same kind of rule to other rows or on another grid."""
        return _fit_rules(training, grid, prior, self.reg)

    def _rules_on(self, grid: Grid) -> RdaGrid:
        """Pick the rules at points of the fit's own grid."""
        positions = []
        for name in ("alpha", "delta"):
            wanted, own = getattr(grid, name), getattr(self._grid, name)
            found = np.isclose(wanted[:, None], own, rtol=1e-12, atol=0)
            if not found.any(axis=1).all():
                absent = wanted[found.any(axis=1).argmin()]
                raise ValueError(
                    f"{name} = {absent:g} is not on the fit's grid: pass the training x and y too"
                )
            positions.append(found.argmax(axis=1))
        return self._rules.take(*positions)

    def __str__(self) -> str:
        return format_grids(self.call, {"nonzero": self.ngene, "errors": self.error})


def rda(
    x: Any,
    y: Any = None,
    xnew: Any = None,
    ynew: Any = None,
    prior: Any = None,
    alpha: Any = None,
    delta: Any = None,
    regularization: str = "S",
    genelist: bool = False,
    *,
    data: Any = None,
) -> Rda:
    """Fit shrunken-centroids regularised discriminant analysis (Guo, Hastie and Tibshirani 2007).

    Parameters
    ----------
    x, y : matrix and vector
        Samples in rows, and labels of any kind. Or a formula and its table.
    xnew, ynew : matrix and vector, optional
        Test samples to classify, and their labels.
    prior : vector or dict, optional
        The class proportions by default.
    alpha : number or vector, optional
        The weights of the pooled covariance against its target; ten from 0 to 0.99 by default.
    delta : number or vector, optional
        The soft thresholds of the coefficients; ten from 0 to 3 by default.
    regularization : {"S", "R"}
        The target: the identity, or the pooled variances.
    genelist : bool
        Whether to report which features each rule uses.
    data : DataFrame, optional
        The table of a formula.

    Returns
    -------
    Rda

    Examples
    --------
    >>> from hdda import datasets
    >>> x, y = datasets.alon()
    >>> fit = rda(x, y, alpha=[0.1, 0.5], delta=[0, 0.3])
    >>> fit.ngene.iloc[0, 0].item(), len(fit.predict(x, alpha=0.5, delta=0.3))
    (2000, 62)
    """
    reg = match_arg(regularization, ["S", "R"], "regularization")
    grid = Grid(np.linspace(0, 0.99, 10), np.linspace(0, 3, 10)).changed(alpha, delta)
    given = read_training(x, y, data=data)
    labels, weights = given.labels, read_prior(prior, given.labels)
    training = ClassStatistics(given.x, labels.codes, labels.n_classes)
    rules = _fit_rules(training, grid, weights, reg)
    contrasts = training.centred_means(training.proportions)[1]
    call = classifier_call("rda", x, "y", xnew=xnew, ynew=ynew, prior=prior, alpha=alpha, delta=delta)
    formula = None if given.frame is None else x
    genelist = check_flag(genelist, "genelist")
    fit = Rda(call, reg, grid, rules, weights, contrasts, labels, given.encoder, formula, genelist)
    if xnew is None and ynew is not None:
        raise TypeError("ynew needs xnew")
    return fit if xnew is None else _tested(fit, given.encoder.encode(xnew, "xnew"), ynew)


def _fit_rules(training: ClassStatistics, grid: Grid, prior: Vector, reg: str) -> RdaGrid:
    n, p = training.n_samples, training.n_features
    if reg == "S" and training.variances.sum() > _LARGEST_VARIANCE:
        raise ValueError('x varies so widely that the identity is lost beside it: use regularization="R"')
    with single_blas_thread(n * p * (min(n, p) + len(grid.alpha) * len(grid.delta) * training.n_classes)):
        return fit_rda_grid(training, grid.alpha, grid.delta, prior, correlation=reg == "R")


def _tested(fit: Rda, new: Features, ynew: Any) -> Rda:
    """Add the predictions for test samples, and count their errors."""
    posterior = fit._rules.posterior(new.values, fit._prior)
    classes = best_class(posterior)
    errors = None
    if ynew is not None:
        check_paired(new.values.shape, new.index, ynew, ("xnew", "ynew"))
        truth = factorize(ynew, "ynew").recode(fit._labels.levels)[0]
        if (truth < 0).any():
            raise ValueError(f"ynew must hold only the training classes {quoted(fit._labels.levels)}")
        errors = fit._grid.frame(np.count_nonzero(classes != truth, axis=2))
    return replace(fit, posterior=posterior, _new_classes=classes, testerror=errors)

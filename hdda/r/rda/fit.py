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
from hdda.inputs.blueprint import Rows
from hdda.inputs.features import check_paired
from hdda.inputs.labels import read_prior
from hdda.inputs.model_data import model_data
from hdda.model import Call, Classifier
from hdda.r.rda.grids import Grid, decode_array, format_grids

# Beyond this total variance, rounding error in b'Cb outweighs the identity's part of b'Sigma b.
_LARGEST_VARIANCE = 1e26


@dataclass(frozen=True, eq=False)
class RdaRows:
    """The training samples' true and fitted classes, and the results for any test samples."""

    codes: Positions
    fitted: Positions
    new_posterior: Array | None = None
    new_errors: Positions | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Rda(Classifier[RdaRows, RdaGrid]):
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

    reg: str
    _grid: Grid
    _prior: Vector
    _contrasts: Matrix
    _genelist: bool

    @property
    def alpha(self) -> Vector:
        return self._grid.alpha.copy()

    @property
    def delta(self) -> Vector:
        return self._grid.delta.copy()

    @cached_property
    def prior(self) -> pd.Series:
        return self._classes.by_class(self._prior)

    @cached_property
    def error(self) -> pd.DataFrame:
        return self._grid.frame(self._errors.copy())

    @cached_property
    def _errors(self) -> Positions:
        return np.count_nonzero(self._kept.fitted != self._kept.codes, axis=2)

    @cached_property
    def ngene(self) -> pd.DataFrame:
        return self._grid.frame(self._rule.path.sizes)

    @cached_property
    def yhat(self) -> NDArray[Any]:
        return decode_array(self._kept.fitted, self._classes)

    @cached_property
    def yhat_new(self) -> NDArray[Any] | None:
        return None if self.posterior is None else decode_array(best_class(self.posterior), self._classes)

    @property
    def posterior(self) -> Array | None:
        return self._kept.new_posterior

    @cached_property
    def testerror(self) -> pd.DataFrame | None:
        return None if self._kept.new_errors is None else self._grid.frame(self._kept.new_errors)

    @cached_property
    def centroids(self) -> pd.DataFrame:
        return self._classes.columns_by_class(self._contrasts.T, self._blueprint.columns)

    @cached_property
    def centroid_overall(self) -> pd.Series:
        return pd.Series(self._rule.path.center, self._blueprint.columns)

    @cached_property
    def gene_list(self) -> NDArray[np.int8] | None:
        return self._rule.path.kept.view(np.int8) if self._genelist else None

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
        weights = read_prior(prior, self._classes, self._prior)
        rules = self._rules_on(grid) if x is None else self._refit(self._reread(x, y), grid, weights)
        single = tuple(0 if len(values) == 1 else slice(None) for values in (grid.alpha, grid.delta))
        if kind == "nonzero":
            kept = rules.path.kept[single].astype(int)
            return pd.Series(kept, self._blueprint.columns) if kept.ndim == 1 else kept
        if xnew is None:
            raise TypeError("xnew must hold the samples to classify")
        new = self._blueprint.encode(xnew, "xnew")
        if kind == "posterior":
            posterior = rules.posterior(new.x, weights)[single]
            return self._classes.columns_by_class(posterior, new.index) if posterior.ndim == 2 else posterior
        codes = rules.classify(new.x, weights)[single]
        return (
            self._classes.decode(codes, new.index) if codes.ndim == 1 else decode_array(codes, self._classes)
        )

    def _reread(self, x: Any, y: Any) -> ClassStatistics:
        """Check training data that are passed again, and put their columns and classes in the fit's order."""
        called = self._call.arguments
        rows = {name: called[name] for name in ("subset", "na_action") if name in called}
        if "formula" not in called:
            given = model_data(x, y, **rows)
            values = self._blueprint.encode(x, "x").x[slice(None) if given.kept is None else given.kept]
        else:
            given = model_data(called["formula"], x, **rows)
            values = given.x
            if given.blueprint.names != self._blueprint.names:
                raise ValueError(f"x does not give {called['formula']} the columns that the fit has")
        if set(given.labels.levels) != set(self._classes.levels):
            found, wanted = quoted(given.labels.levels), quoted(self._classes.levels)
            raise ValueError(f"y has the classes {found}, but the fit has {wanted}")
        return ClassStatistics(
            values, given.labels.factor.recode(self._classes.levels)[0], self._classes.n_classes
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
        return self._rule.take(*positions)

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
    subset: Any = None,
    na_action: str = "na.omit",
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
    subset : str or logical array, optional
        The rows to use.
    na_action : {"na.omit", "na.exclude", "na.fail"}
        With a formula, what to do about incomplete rows.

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
    given = model_data(x, y, data=data, subset=subset, na_action=na_action)
    labels, weights = given.labels, read_prior(prior, given.labels)
    training = given.class_statistics(pooled=False)
    rules = _fit_rules(training, grid, weights, reg)
    fit = Rda(
        Call.of(rda, locals(), given),
        given.blueprint,
        RdaRows(labels.codes, rules.fitted),
        labels.without_rows(),
        replace(rules, fitted=rules.fitted[:, :, :0]),
        reg=reg,
        _grid=grid,
        _prior=weights,
        _contrasts=training.centred_means(training.proportions)[1],
        _genelist=check_flag(genelist, "genelist"),
    )
    if xnew is None and ynew is not None:
        raise TypeError("ynew needs xnew")
    return fit if xnew is None else _tested(fit, given.blueprint.encode(xnew, "xnew"), ynew)


def _fit_rules(training: ClassStatistics, grid: Grid, prior: Vector, reg: str) -> RdaGrid:
    n, p = training.n_samples, training.n_features
    if reg == "S" and training.variances.sum() > _LARGEST_VARIANCE:
        raise ValueError('x varies so widely that the identity is lost beside it: use regularization="R"')
    with single_blas_thread(n * p * (min(n, p) + len(grid.alpha) * len(grid.delta) * training.n_classes)):
        return fit_rda_grid(training, grid.alpha, grid.delta, prior, correlation=reg == "R")


def _tested(fit: Rda, new: Rows, ynew: Any) -> Rda:
    """Add the predictions for test samples, and count their errors."""
    posterior = fit._rule.posterior(new.x, fit._prior)
    errors = None
    if ynew is not None:
        check_paired(new.x.shape, new.index, ynew, ("xnew", "ynew"))
        truth = factorize(ynew, "ynew").recode(fit._classes.levels)[0]
        if (truth < 0).any():
            raise ValueError(f"ynew must hold only the training classes {quoted(fit._classes.levels)}")
        errors = np.count_nonzero(best_class(posterior) != truth, axis=2)
    return replace(fit, _training=replace(fit._kept, new_posterior=posterior, new_errors=errors))

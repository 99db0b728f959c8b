"""MASS's ``lda``: linear discriminant analysis."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Vector
from hdda.classification.canonical import Discriminants, fit_discriminants, leave_one_out_scores
from hdda.conditions import warn
from hdda.inputs.arguments import check_count, check_flag, check_number, match_arg
from hdda.inputs.blueprint import Rows
from hdda.inputs.features import describe_columns
from hdda.inputs.labels import read_prior
from hdda.inputs.model_data import model_data
from hdda.model import Call, TrainingRows
from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.numbers import round_decimals
from hdda.printing.tables import NamedMatrix
from hdda.r.mass.groups import GroupFit, Prediction, discriminant_names, is_unbiased

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class LdaFit(GroupFit[Discriminants]):
    """Linear discriminants.

    Attributes
    ----------
    prior, counts : Series by class
    means : DataFrame of shape (classes, features)
    scaling : DataFrame of shape (features, discriminants)
        The coefficients. The sign of a discriminant is arbitrary, and may not be R's.
    svd : (discriminants,) array
        The ratios of the standard deviations between and within classes.
    lev : list of str
    N : int
    call : str
    """

    @cached_property
    def scaling(self) -> pd.DataFrame:
        """The coefficients of the discriminants."""
        return pd.DataFrame(self._rule.axes.T, self._blueprint.columns, self._names, copy=True)

    @property
    def svd(self) -> Vector:
        """Each discriminant's ratio of the standard deviations between and within classes."""
        return self._rule.singular_values.copy()

    def coef(self) -> pd.DataFrame:
        """The same as ``scaling``."""
        return NamedMatrix(self.scaling)

    def predict(
        self, newdata: Any = None, prior: Any = None, dimen: int | None = None, method: str = "plug-in"
    ) -> Prediction:
        """Classify rows, and give their discriminants.

        Parameters
        ----------
        newdata : data frame or array, optional
            By default the training rows. Named columns are matched by name.
        prior : array-like or dict by class, optional
            The fit's by default. The discriminants are centred at its mean of the classes.
        dimen : int, optional
            Use only this many discriminants. As in R, the predictive rule uses all.
        method : {"plug-in", "predictive", "debiased"}
            Take the estimates as exact, average over their uncertainty, or correct the distances' bias.

        Returns
        -------
        Prediction
        """
        method = match_arg(method, ("plug-in", "predictive", "debiased"), "method")
        weights, found = read_prior(prior, self._classes, self._prior), self._rule
        kept = slice(None if dimen is None else check_count(dimen, "dimen"))
        if newdata is None:
            points, index = self._kept.values, self._kept.rows.index
        else:
            rows = self._blueprint.encode(newdata)
            points, index = found.project(rows.x), rows.index
        if prior is not None:
            shift = weights @ found.class_points
            points, found = points - shift, found.shifted(shift)
        if method == "predictive":
            scores = found.predictive_scores(points, weights)
        elif method == "debiased":
            scores = found.debiased_scores(points[:, kept], weights)
        else:
            scores = found.plug_in_scores(points[:, kept], weights)
        return Prediction(scores, self._classes, index, points[:, kept])

    def plot(self, dimen: int = 2, ax: "Axes | None" = None) -> "Axes":
        """Draw the training rows on the first two discriminants, or histograms of the first.

        Parameters
        ----------
        dimen : {1, 2}
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from hdda.plots.scores import plot_scores

        points = self._kept.values[:, : check_count(dimen, "dimen", 1, 2)]
        return plot_scores(points, self._kept.labels.codes, self.lev, self._names, ax)

    def __str__(self) -> str:
        scaling = format_matrix(self._rule.axes.T, self._blueprint.names, self._names)
        text = f"{super().__str__()}\n\nCoefficients of linear discriminants:\n{scaling}"
        if len(self._names) == 1:
            return text
        shares = round_decimals(self.svd**2 / np.sum(self.svd**2), 4)
        return f"{text}\n\nProportion of trace:\n{format_vector(shares, self._names)}"

    def _scores(self, rows: Rows) -> Matrix:
        return self._rule.plug_in_scores(self._rule.project(rows.x), self._prior)

    @property
    def _names(self) -> list[str]:
        return discriminant_names(len(self._rule.axes))


def lda(
    x: Any = None,
    grouping: Any = None,
    prior: Any = None,
    tol: float = 1e-4,
    method: str = "moment",
    CV: bool = False,
    *,
    formula: str | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
) -> LdaFit | Prediction:
    """Fit linear discriminants, as MASS's ``lda`` does.

    The classes are taken as normal with one covariance. Collinear features, as when there are more
    features than rows, give a warning, and the directions without variance are left out.

    Parameters
    ----------
    x : data frame or array of shape (n, p), or str
        The features, or a formula.
    grouping : array-like of shape (n,)
        The classes, or the table of a formula.
    prior : array-like or dict by class, optional
        The class proportions by default.
    tol : float
        A combination of the standardised features is left out if its standard deviation is below this.
    method : {"moment", "mle"}
        Divide the sums of squares by ``n - K``, or by ``n``.
    CV : bool
        Return each row's prediction from the fit to the others, with the same prior. With more features
        than rows that takes ``n`` fits.
    formula : str, optional
        Another name for ``x``.
    data : data frame, optional
        The table of a formula.
    subset : str or logical array, optional
        The rows to use.
    na_action : {"na.omit", "na.exclude", "na.fail"}
        With a formula, what to do about incomplete rows.

    Returns
    -------
    LdaFit, or Prediction with ``CV``

    Examples
    --------
    >>> from hdda import datasets
    >>> x, y = datasets.spam()
    >>> round(float((lda(x, y).predict(x).class_ != y).mean()), 3)
    0.111
    >>> round(float((lda(x, y, CV=True).class_ != y).mean()), 3)
    0.113
    """
    unbiased, tol = is_unbiased(method), check_number(tol, "tol", 0, 1)
    given = model_data(
        x, grouping, formula=formula, data=data, subset=subset, na_action=na_action, names=("x", "grouping")
    )
    training, weights = given.class_statistics(), read_prior(prior, given.labels)
    flat = np.flatnonzero(training.variances == 0)
    if len(flat):
        raise ValueError(f"no variation within groups in {describe_columns(flat, given.blueprint.columns)}")
    found = fit_discriminants(training, weights, tol, unbiased)
    if found.rank < training.n_features:
        warn("variables are collinear")
    if not len(found.axes):
        raise ValueError("the group means, weighted by the prior, are numerically identical")
    if check_flag(CV, "CV"):
        return Prediction(leave_one_out_scores(training, weights, tol, unbiased), given.labels, given.index)
    return LdaFit(
        Call.of(lda, locals(), given),
        given.blueprint,
        TrainingRows.of(given, found.project(given.x)),
        given.labels.without_rows(),
        found,
        _prior=weights,
        _means=training.means,
    )

"""``discriminant``: a linear rule from any covariance, score and selector."""

import textwrap
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Positions, Vector
from hdda.classification.auto.ensemble import LinearEnsemble
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.covariance.classical import diagonal
from hdda.classification.discriminant import Discriminant
from hdda.classification.linear import LinearRule, discriminant_axes
from hdda.classification.ranking import adjusted_scores, feature_scores
from hdda.evaluation.registry import by_covariance
from hdda.inputs.arguments import check_count, match_arg
from hdda.inputs.labels import read_prior
from hdda.inputs.model_data import model_data
from hdda.model import Call, Classifier, TrainingRows
from hdda.printing.layout import WIDTH, format_vector
from hdda.selection.selectors import rank_features

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NAMES_PRINTED = 8
_MAX_FACTORS = 1000


@dataclass(frozen=True)
class DiscriminantOptions:
    """The checked options of `discriminant`."""

    covariance: str
    score: Any
    select: Any
    q: Any
    seed: int

    @classmethod
    def read(cls, covariance: Any, score: Any, select: Any, q: Any, seed: Any) -> "DiscriminantOptions":
        """Check the user's options."""
        covariance = match_arg(covariance, tuple(by_covariance()), "covariance")
        if isinstance(select, str):
            select = match_arg(select, ("auto", "hc", "fndr", "fdr"), "select")
        elif select is not None:
            select = check_count(select, "select")
        if q is not None and "q" not in by_covariance()[covariance].grids:
            raise ValueError(f"q is the number of factors, which covariance='{covariance}' does not have")
        if q is not None:
            q = match_arg(q, ("auto",), "q") if isinstance(q, str) else check_count(q, "q", 0, _MAX_FACTORS)
        return cls(
            covariance,
            match_arg(score, ("auto", "t", "cat"), "score"),
            select,
            q,
            check_count(seed, "seed", 0),
        )

    def fit(self, training: ClassStatistics, prior: Vector | None) -> Discriminant | LinearEnsemble:
        """Fit the rule that these options name."""
        options = {"score": self.score, "select": self.select} | ({} if self.q is None else {"q": self.q})
        fit = by_covariance()[self.covariance].fit
        return fit(training, prior=prior, rng=np.random.default_rng(self.seed), **options)

    def __str__(self) -> str:
        covariance = self.covariance if self.q is None else f"{self.covariance} (q = {self.q})"
        selection = "none" if self.select is None else f"score = {self.score}, select = {self.select}"
        return f"Covariance: {covariance}\nSelection:  {selection}"


@dataclass(frozen=True, repr=False, eq=False)
class DiscriminantFit(Classifier[TrainingRows, LinearRule]):
    """A fitted linear discriminant rule.

    Attributes
    ----------
    selected : array of int
        The positions of the features kept, from 0, the best first. If all are kept, their
        order may be that of the columns.
    prior : Series
    notes : tuple of str
        What was chosen from the data, and why.
    settings : DiscriminantOptions
        The options as given.
    """

    selected: Positions
    notes: tuple[str, ...]
    settings: DiscriminantOptions
    _prior: Vector
    _score_name: str
    _feature_scores: Matrix

    @cached_property
    def prior(self) -> pd.Series:
        """The classes' prior probabilities."""
        return self._classes.by_class(self._prior.copy())

    def coef(self) -> pd.DataFrame:
        """Return each class's linear score: the intercept, then a row for each feature it reads."""
        rule = self._rule
        read = np.arange(rule.n_features) if rule.features is None else rule.features
        values = np.vstack([rule.intercepts_at_zero, rule.weights.T])
        return self._classes.columns_by_class(values, ["(Intercept)", *self._names(read)])

    def predict(self, newdata: Any = None, type: str = "class") -> pd.Series | pd.DataFrame:
        """Classify rows.

        Parameters
        ----------
        newdata : array or data frame, optional
            All the training columns, not only those selected. By default, the training rows.
        type : {"class", "posterior", "scores"}
            The most probable class, each class's probability, or its linear score.

        Returns
        -------
        Series or DataFrame
            One row for each input row.
        """
        return self._predict(newdata, type)

    def plot(self, type: str = "scores", *, top: int = 40, ax: Any = None) -> "Axes | list[Axes]":
        """Draw the training rows on the discriminant axes, or the leading features.

        Parameters
        ----------
        type : {"scores", "ranking"}
            The rows were used in the fit, so their scores overstate the separation of new ones.
        top : int
            How many features the ranking shows.
        ax : Axes, optional
            For the ranking, one for each class.

        Returns
        -------
        Axes, or a list with one for each class
        """
        from hdda.plots.ranking import plot_ranking
        from hdda.plots.scores import plot_scores

        levels = self._classes.levels
        if match_arg(type, ("scores", "ranking"), "type") == "scores":
            points = discriminant_axes(self._kept.values, self._kept.labels.codes)
            return plot_scores(points, self._kept.labels.codes, levels, ["LD1", "LD2"], ax)
        leading = self._ranked[: check_count(top, "top")]
        return plot_ranking(
            self._feature_scores[:, leading], self._names(leading), levels, self._score_name, axes=ax
        )

    def __str__(self) -> str:
        n, p, kept = self._classes.counts.sum(), self._blueprint.width, len(self.selected)
        names = [str(name) for name in self._names(self._ranked[:_NAMES_PRINTED])]
        where = "" if self._blueprint.columns is not None else " (columns from 0)"
        features = f"Features:   {kept} of {p}; leading{where}: {', '.join(names)}"
        return "\n".join(
            [
                f"Linear discriminant rule for {self._classes.n_classes} classes, from {n} samples\n",
                str(self.settings),
                textwrap.fill(features, WIDTH, subsequent_indent=" " * 12),
                *(f"\n{textwrap.fill(note, WIDTH)}" for note in self.notes),
                "\nPrior probabilities:",
                format_vector(self._prior, self._classes.levels, digits=4),
            ]
        )

    def _training_scores(self) -> tuple[Matrix, pd.Index | None]:
        return self._kept.rows.pad(self._kept.values + self._rule.intercepts)

    @cached_property
    def _ranked(self) -> Positions:
        """The selected features, best first."""
        if np.array_equal(self.selected, np.arange(self._blueprint.width)):
            return rank_features(
                self._feature_scores, self._classes.counts / self._classes.counts.sum()
            ).order
        return self.selected

    def _names(self, features: Positions) -> list[Any]:
        columns = self._blueprint.columns
        return list((features if columns is None else columns[features]).tolist())


def discriminant(
    x: Any,
    y: Any = None,
    covariance: str = "auto",
    score: str = "auto",
    select: str | int | None = "auto",
    *,
    q: int | str | None = None,
    prior: Any = None,
    seed: int = 0,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
) -> DiscriminantFit:
    """Fit a linear discriminant rule, for any number of features and classes.

    The features are scored, some are kept, and their common covariance is estimated. Whatever is
    left ``"auto"`` is settled by cross-validation within the training data, and the printout
    says how.

    Parameters
    ----------
    x : array or data frame of shape (n, p), or str
        The features, or a formula.
    y : array-like of shape (n,)
        The classes, or the table of a formula.
    covariance : str
        ``"auto"`` blends several rules. ``"diagonal"`` ignores correlations. ``"full"`` is
        Fisher's rule, by pseudo-inverse. ``"thomaz"`` raises the small eigenvalues to the mean.
        ``"ridge"``, ``"ledoit_wolf"``, ``"fisher_sun"`` and ``"shrinkage"`` (that of `sda`) shrink
        towards a diagonal. ``"factor"`` fits a factor model, and ``"sparse"`` a sparse inverse.
    score : {"auto", "t", "cat"}
        Rank the features by t-scores, or by correlation-adjusted t-scores.
    select : {"auto", "hc", "fndr", "fdr"}, int or None
        Keep features by Higher Criticism, while their local false discovery rate is under 0.8
        (``"fndr"``) or 0.2 (``"fdr"``), or by number. None keeps all. At least one is kept.
    q : int or "auto", optional
        The number of factors of ``"factor"``: by default 1, and for ``"auto"`` the best of 1 to 3.
    prior : sequence, dict or Series, optional
        The classes' probabilities; by default their proportions.
    seed : int
        Deals the folds of the cross-validation. R's random stream is not touched.
    data, subset, na_action
        As in R, for a formula.

    Returns
    -------
    DiscriminantFit

    Examples
    --------
    >>> from hdda import datasets
    >>> x, y = datasets.singh2002()
    >>> fit = discriminant(x, y, covariance="shrinkage", score="cat", select="hc")
    >>> len(fit.selected)
    116
    >>> fit.predict(x[:2]).tolist()
    ['healthy', 'healthy']
    """
    arguments = dict(locals())
    settings = DiscriminantOptions.read(covariance, score, select, q, seed)
    read = model_data(x, y, data=data, subset=subset, na_action=na_action)
    training, probabilities = read.class_statistics(), read_prior(prior, read.labels)
    model = settings.fit(training, probabilities)
    screen = model.screen if isinstance(model, Discriminant) else None
    if screen is None:
        name, scores = "t", adjusted_scores(training, diagonal(training), training.proportions)
    else:
        name, scores = screen[0], feature_scores(training, screen[0])
    projections = replace(model.rule, intercepts=np.zeros(training.n_classes)).scores(read.x)
    return DiscriminantFit(
        Call.of(discriminant, arguments, read),
        read.blueprint,
        TrainingRows.of(read, projections),
        read.labels.without_rows(),
        model.rule,
        selected=model.selected.copy(),
        notes=model.notes,
        settings=settings,
        _prior=probabilities,
        _score_name=name,
        _feature_scores=scores,
    )

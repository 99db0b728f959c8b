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
from hdda.classification.discriminant import Discriminant, list_screens
from hdda.classification.linear import discriminant_axes
from hdda.classification.ranking import adjusted_scores, feature_scores
from hdda.classification.transforms import TRANSFORMS, NormalScores, TransformedRule, transformed
from hdda.evaluation.registry import by_covariance
from hdda.frames.rows import RowPositions
from hdda.inputs.arguments import check_count, match_arg
from hdda.inputs.labels import read_prior
from hdda.inputs.subjects import read_by_subject
from hdda.model import Call, Classifier, Model, TrainingRows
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
    transform: Any

    @classmethod
    def read(
        cls, covariance: Any, score: Any, select: Any, q: Any, seed: Any, transform: Any
    ) -> "DiscriminantOptions":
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
        if transform is not None:
            transform = match_arg(transform, ("auto", *TRANSFORMS), "transform")
        return cls(
            covariance,
            match_arg(score, ("auto", "t", "cat"), "score"),
            select,
            q,
            check_count(seed, "seed", 0),
            transform,
        )

    @property
    def cross_validates(self) -> bool:
        """Whether anything is left for inner folds to choose."""
        tuned = self.covariance in ("auto", "sparse", "ridge") or self.q == "auto"
        return tuned or len(list_screens(self.score, self.select)) > 1

    def fit(
        self, training: ClassStatistics, prior: Vector | None
    ) -> tuple[Discriminant | LinearEnsemble, NormalScores | None]:
        """Fit the rule that these options name; also return the transform that comes before its ``rule``."""
        options = {"score": self.score, "select": self.select, "prior": prior}
        options |= {"rng": np.random.default_rng(self.seed)} | ({} if self.q is None else {"q": self.q})
        method = by_covariance()[self.covariance]
        if "transform" in method.parameters:
            ensemble = method.fit(training, transform=self.transform, **options)
            return ensemble, ensemble.transform
        training, transform = transformed(training, None if self.transform == "auto" else self.transform)
        return method.fit(training, **options), transform

    def __str__(self) -> str:
        covariance = self.covariance if self.q is None else f"{self.covariance} (q = {self.q})"
        selection = "none" if self.select is None else f"score = {self.score}, select = {self.select}"
        return f"Covariance: {covariance}\nSelection:  {selection}"


@dataclass(frozen=True, repr=False, eq=False)
class DiscriminantFit(Classifier[TrainingRows, TransformedRule]):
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

    def __post_init__(self) -> None:
        object.__setattr__(self, "selected", RowPositions(self.selected, self._blueprint.width))

    @cached_property
    def prior(self) -> pd.Series:
        """The classes' prior probabilities."""
        return self._classes.by_class(self._prior.copy())

    def coef(self) -> pd.DataFrame:
        """Return each class's linear score: the intercept, then a row for each feature it reads.

        If the printout names a transform, the coefficients are those of the features that `transform` gives.
        """
        rule = self._rule.linear
        read = np.arange(rule.n_features) if rule.features is None else rule.features
        values = np.vstack([rule.intercepts_at_zero, rule.weights.T])
        return self._classes.columns_by_class(values, ["(Intercept)", *self._names(read)])

    def transform(self, newdata: Any) -> pd.DataFrame:
        """Return the features in which the rule is linear: the raw ones, if it has no transform.

        Parameters
        ----------
        newdata : array or data frame
            As for `predict`.

        Returns
        -------
        DataFrame
            A column for each feature, named as in `coef`.

        Examples
        --------
        >>> from hdda import datasets
        >>> x, y = datasets.spam()
        >>> fit = discriminant(x, y)
        >>> coef = fit.coef()
        >>> scores = fit.transform(x)[coef.index[1:]] @ coef.iloc[1:] + coef.iloc[0]
        >>> np.allclose(scores, fit.predict(x, type="scores"))
        True
        """
        rows, transform = self._blueprint.encode(newdata, "newdata"), self._rule.transform
        values = rows.x.copy() if transform is None else transform.apply(rows.x)
        return pd.DataFrame(values, rows.index, self._names(np.arange(self._blueprint.width)), copy=False)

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

    def update(self, formula_: str | None = None, **changes: Any) -> Any:
        """Fit again, with a revised formula or other arguments.

        Parameters
        ----------
        formula_ : str, optional
            On each side of its ``~``, a dot stands for that side of the fit's formula.
        **changes
            Arguments of `discriminant`. None removes one, but for ``select`` and ``transform`` it means what
            it does there. A fit from ``x`` and ``y`` does not keep them, so give them again.

        Returns
        -------
        DiscriminantFit
        """
        nones = {name: changes.pop(name) for name in ("select", "transform") if changes.get(name, "") is None}
        call = Call(discriminant, self._call.arguments | nones)
        return Model.update(replace(self, _call=call), formula_, **changes)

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
                *self._transform_lines(),
                textwrap.fill(features, WIDTH, subsequent_indent=" " * 12),
                *(f"\n{textwrap.fill(note, WIDTH)}" for note in self.notes),
                "\nPrior probabilities:",
                format_vector(self._prior, self._classes.levels, digits=4),
            ]
        )

    def _transform_lines(self) -> list[str]:
        if self._rule.transform is None:
            return []
        name = TRANSFORMS[self._rule.transform.name]
        text = f"Transform:  {name}; coef() refers to these, and transform(x) gives them"
        return textwrap.wrap(text, WIDTH, subsequent_indent=" " * 12)

    def _training_scores(self) -> tuple[Matrix, pd.Index | None]:
        return self._kept.rows.pad(self._kept.values + self._rule.linear.intercepts)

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
    transform: str | None = "auto",
    prior: Any = None,
    groups: Any = None,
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
        ``"auto"`` combines several rules. ``"diagonal"`` ignores correlations. ``"full"`` is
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
    transform : {"auto", "normal", "counts"} or None
        ``"normal"`` replaces each feature by its normal scores, and ``"counts"`` first divides each row by
        its total. None keeps the rule linear in the raw features. ``"auto"`` is None for a named covariance;
        the automatic rule cross-validates the choice if the features are not normal.
    prior : sequence, dict or Series, optional
        The classes' probabilities; by default their proportions.
    groups : array-like, str or False, optional
        Each row's subject, or the name of the column that gives it, which is then no feature. The
        cross-validation holds a subject's rows out together. Without it, a column that may name the subjects
        is an error; False says that the rows are independent.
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
    settings = DiscriminantOptions.read(covariance, score, select, q, seed, transform)
    if groups is None and not settings.cross_validates:
        groups = False
    read = read_by_subject(x, y, data=data, groups=groups, subset=subset, na_action=na_action)
    training, probabilities = read.class_statistics(), read_prior(prior, read.labels)
    model, learnt = settings.fit(training, probabilities)
    if learnt is not None:
        training = transformed(training, learnt.name)[0]
    screen = model.screen if isinstance(model, Discriminant) else None
    if screen is None:
        name, scores = "t", adjusted_scores(training, diagonal(training), training.proportions)
    else:
        name, scores = screen[0], feature_scores(training, screen[0])
    projections = replace(model.rule, intercepts=np.zeros(training.n_classes)).scores(training.x)
    return DiscriminantFit(
        Call.of(discriminant, arguments, read),
        read.blueprint,
        TrainingRows.of(read, projections),
        read.labels.without_rows(),
        TransformedRule(learnt, model.rule),
        selected=model.selected.copy(),
        notes=model.notes,
        settings=settings,
        _prior=probabilities,
        _score_name=name,
        _feature_scores=scores,
    )

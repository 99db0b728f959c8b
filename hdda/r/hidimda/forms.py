"""The two forms in which HiDimDA reports a linear rule, and their predictions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Positions, Vector
from hdda.classification.linear import LinearRule
from hdda.classification.posterior import best_class, log_prior
from hdda.frames.columns import factorize
from hdda.frames.rows import RowPositions
from hdda.inputs.arguments import check_count
from hdda.inputs.blueprint import Rows
from hdda.inputs.labels import read_prior
from hdda.model import Classifier
from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.lists import format_factor, format_list
from hdda.printing.numbers import round_decimals
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedMatrix


@dataclass(frozen=True, eq=False)
class ShrunkenMatrix:
    """A shrunken covariance: the intensity ``Intst``, and the sample one's non-zero eigenvalues ``D``."""

    Intst: float
    D: Vector


@dataclass(frozen=True, eq=False)
class FactorMatrix:
    """A factor model ``B B' + diag(D)``, with ``B`` lower triangular."""

    B: Matrix
    D: Vector


@dataclass(frozen=True, eq=False, repr=False)
class ClassificationPrediction(Printable):
    """The classes ``class_``, and the log odds ``x`` of each later class against the first."""

    class_: pd.Series
    x: pd.DataFrame

    def __str__(self) -> str:
        return _format_fields(self)


@dataclass(frozen=True, eq=False, repr=False)
class CanonicalPrediction(Printable):
    """The classes ``class_``: those of least ``ZsqDistances`` plus ``ZsqDprioradj``.

    The distances are from the canonical variates ``Z`` to the classes' means ``Zmeans``, and the
    adjustment is ``-2 log(prior)``.
    """

    class_: pd.Series
    ZsqDistances: pd.DataFrame
    prior: pd.Series
    ZsqDprioradj: pd.Series
    Z: pd.DataFrame
    Zmeans: pd.DataFrame

    def __str__(self) -> str:
        return _format_fields(self)


@dataclass(frozen=True, eq=False, repr=False)
class HiDimFit(Classifier[None, LinearRule]):
    """What both forms hold.

    Attributes
    ----------
    prior : Series
    means : DataFrame
        The class means of the features kept.
    vkpt : array
        Those features' positions, from 0.
    nvkpt, N : int
        The numbers of features kept and of samples.
    SSig : ShrunkenMatrix or None
        The covariance of `Slda`, on the standardised scale if that was used.
    SigFq : FactorMatrix or None
        Likewise for `RFlda`.
    q : int or None
        The number of factors of `RFlda`.
    call : str
    """

    _means: Matrix
    _prior: Vector
    SSig: ShrunkenMatrix | None = None
    SigFq: FactorMatrix | None = None

    @cached_property
    def prior(self) -> pd.Series:
        return self._classes.by_class(self._prior)

    @cached_property
    def means(self) -> pd.DataFrame:
        return pd.DataFrame(self._means, self._classes.classes, self._names)

    @property
    def vkpt(self) -> Positions:
        kept = np.arange(self.nvkpt) if self._rule.features is None else self._rule.features.copy()
        return RowPositions(kept, self._blueprint.width)

    @property
    def nvkpt(self) -> int:
        return self._rule.n_features

    @property
    def N(self) -> int:
        return int(self._classes.counts.sum())

    @property
    def q(self) -> int | None:
        return None if self.SigFq is None else self.SigFq.B.shape[1]

    @cached_property
    def _names(self) -> pd.Index:
        columns = self._blueprint.columns
        return pd.Index([f"X{j + 1}" for j in self.vkpt]) if columns is None else columns[self.vkpt]

    def _scores(self, rows: Rows) -> Matrix:
        # The rule was fitted at the sample's proportions.
        counts = self._classes.counts
        return self._rule.scores(rows.x) + log_prior(self._prior) - log_prior(counts / counts.sum())

    def _decode(self, scores: Matrix, grpcodes: Any, index: pd.Index | None) -> pd.Series:
        if grpcodes is None:
            return self._classes.decode(best_class(scores), index)
        codes = factorize(grpcodes, "grpcodes")
        if sorted(codes.codes) != sorted(set(codes.codes) - {-1}) or len(codes) != self._classes.n_classes:
            raise ValueError(
                f"grpcodes must be {self._classes.n_classes} different labels, one for each class"
            )
        return pd.Series(pd.Categorical.from_codes(best_class(scores), pd.Index(list(grpcodes))), index)

    def _format(self, sections: dict[str, str], lists_all: bool = False) -> str:
        parts = {
            "Call": self.call,
            "Prior probabilities of groups": format_vector(self._prior, self._classes.levels),
            "Group means": format_matrix(self._means, self._classes.levels, list(self._names)),
            **sections,
        }
        if lists_all or self.nvkpt < self._blueprint.width:
            names = format_vector([str(name) for name in self._names], quote=True)
            parts["Variables kept in discriminant rule"] = f"{names}\nNumber of variables kept: {self.nvkpt} "
        return "\n\n".join(f"{title}:\n{text}" for title, text in parts.items())


class ClassificationFit(HiDimFit):
    """A rule in classification form: each later class against the first.

    Attributes
    ----------
    coef : DataFrame
        ``Sigma^-1 (m_k - m_1)``.
    cnst : Series
        ``coef_k'(m_k + m_1) / 2``.
    """

    @cached_property
    def coef(self) -> pd.DataFrame:
        return NamedMatrix(self._against_first.weights.T, self._names, self._functions)

    @cached_property
    def cnst(self) -> pd.Series:
        rule = self._against_first
        return pd.Series(rule.weights @ rule.center - rule.intercepts, self._functions)

    def predict(self, newdata: Any, prior: Any = None, grpcodes: Any = None) -> ClassificationPrediction:
        """Classify new samples.

        Parameters
        ----------
        newdata : matrix or DataFrame
            With all the training columns.
        prior : vector or dict, optional
            The fit's by default.
        grpcodes : vector, optional
            The labels to report for the classes; by default their own.

        Returns
        -------
        ClassificationPrediction
        """
        new = self._blueprint.encode(newdata)
        scores = np.zeros((len(new), self._classes.n_classes))
        scores[:, 1:] = self._against_first.scores(new.x)
        scores += log_prior(read_prior(prior, self._classes, self._prior))
        with np.errstate(invalid="ignore"):
            odds = pd.DataFrame(scores[:, 1:] - scores[:, :1], new.index, self._functions, copy=False)
        return ClassificationPrediction(self._decode(scores, grpcodes, new.index), odds)

    @cached_property
    def _against_first(self) -> LinearRule:
        """The log odds at equal priors."""
        weights = self._rule.weights[1:] - self._rule.weights[0]
        contrasts = self._means - self._rule.center
        intercepts = -np.einsum("kj,kj->k", weights, contrasts[1:] + contrasts[0]) / 2
        return replace(self._rule, weights=weights, intercepts=intercepts)

    @cached_property
    def _functions(self) -> pd.Index:
        return pd.Index([f"CF{k}" for k in range(1, self._classes.n_classes)])

    def __str__(self) -> str:
        sections = {"Coefficients of classification functions": _format_field(self.coef)}
        return self._format(sections, lists_all=self._blueprint.columns is not None)


class CanonicalFit(HiDimFit):
    """A rule in canonical form, from the eigenpairs ``(e, u)`` of ``G Sigma^-1 G' / (n - K)``.

    The rows of ``G`` are the class means less the grand mean, not weighted by the classes' sizes.

    Attributes
    ----------
    scaling, coef : DataFrame
        ``Sigma^-1 G' u / sqrt((n - K) e)``, each column of arbitrary sign.
    svd : Series
        ``sqrt(e)``.
    """

    @cached_property
    def scaling(self) -> pd.DataFrame:
        return NamedMatrix(self._axes[1].weights.T, self._names, self._variates)

    @property
    def coef(self) -> pd.DataFrame:
        return self.scaling

    @cached_property
    def svd(self) -> pd.Series:
        return pd.Series(self._axes[0], self._variates)

    def predict(
        self, newdata: Any, prior: Any = None, grpcodes: Any = None, nbvrs: int | None = None
    ) -> CanonicalPrediction:
        """Classify new samples by their distances in the canonical space.

        Parameters
        ----------
        newdata : matrix or DataFrame
            With all the training columns.
        prior : vector or dict, optional
            The fit's by default.
        grpcodes : vector, optional
            The labels to report for the classes; by default their own.
        nbvrs : int, optional
            How many canonical variates to use; by default all.

        Returns
        -------
        CanonicalPrediction
        """
        rule, labels, weights = self._axes[1], self._classes, read_prior(prior, self._classes, self._prior)
        used = slice(None if nbvrs is None else check_count(nbvrs, "nbvrs", 1, len(self._variates)))
        new = self._blueprint.encode(newdata)
        z, means = rule.scores(new.x)[:, used], self._centroids[:, used]
        distances = np.column_stack([np.einsum("ir,ir->i", gap := z - mean, gap) for mean in means])
        adjustment, origin = -2 * log_prior(weights), rule.weights[used] @ rule.center
        return CanonicalPrediction(
            self._decode(-distances - adjustment, grpcodes, new.index),
            labels.columns_by_class(distances, new.index),
            labels.by_class(weights),
            labels.by_class(adjustment),
            pd.DataFrame(z + origin, new.index, self._variates[used], copy=False),
            pd.DataFrame(means + origin, labels.classes, self._variates[used], copy=False),
        )

    @cached_property
    def _axes(self) -> tuple[Vector, LinearRule]:
        """``svd``, and the rule whose scores are the centred variates. An axis without spread is zero."""
        rule, count = self._rule, len(self._variates)
        values, vectors = np.linalg.eigh(rule.weights @ (self._means - rule.center).T)
        values, vectors = values[::-1][:count], vectors.T[::-1][:count]
        values = np.where(values > 1e-14 * abs(values[0]), values, 0)
        vectors = vectors * np.where(vectors[:, :1] > 0, -1, 1)
        weights = vectors @ rule.weights / np.sqrt(np.where(values > 0, values, np.inf))[:, None]
        degrees = max(self.N - self._classes.n_classes, 1)
        return np.sqrt(values / degrees), replace(rule, weights=weights, intercepts=np.zeros(count))

    @cached_property
    def _centroids(self) -> Matrix:
        return (self._means - self._rule.center) @ self._axes[1].weights.T

    @cached_property
    def _variates(self) -> pd.Index:
        return pd.Index([f"LD{k + 1}" for k in range(min(self.nvkpt, self._classes.n_classes - 1))])

    def __str__(self) -> str:
        sections = {"Coefficients of linear discriminants": _format_field(self.scaling)}
        if len(self.svd) > 1 and self.svd.any():
            shares = round_decimals(self.svd**2 / np.sum(self.svd**2), 4)
            sections["Proportion of trace"] = format_vector(shares, list(self._variates))
        return self._format(sections)


def _format_fields(prediction: object) -> str:
    return format_list({name.rstrip("_"): _format_field(value) for name, value in vars(prediction).items()})


def _format_field(value: pd.Series | pd.DataFrame) -> str:
    rows = None if isinstance(value.index, pd.RangeIndex) else list(value.index)
    if isinstance(value, pd.DataFrame):
        return format_matrix(value, rows, list(value.columns))
    if isinstance(value.dtype, pd.CategoricalDtype):
        return format_factor(value.cat.codes.tolist(), [str(level) for level in value.cat.categories])
    return format_vector(value, rows)

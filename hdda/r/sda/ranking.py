"""``catscore`` and ``sda_ranking``: how well each feature separates the classes."""

from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd
from scipy import special

from hdda._typing import Matrix, Positions, Vector
from hdda.classification.ranking import adjusted_scores
from hdda.conditions import warn
from hdda.frames.rows import RowPositions
from hdda.inputs.arguments import check_count, check_flag, match_arg
from hdda.printing.tables import PrintedFrame, PrintedNumbers, matrix_layout
from hdda.r.fdrtool import fdrtool, warn_of_few_statistics
from hdda.r.sda.estimates import Estimates, estimate
from hdda.selection.empirical_null import NullFitError
from hdda.selection.grenander import fit_pvalue_groups
from hdda.selection.order_statistics import unsort
from hdda.selection.selectors import Ranking, Summary, rank_features
from hdda.selection.thresholds import absolute_higher_criticism

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class _RankedColumn(pd.Series):
    """A column of a ranking. The negative of ``idx`` is the other features, as in R."""

    _metadata = ["_name", "_n_features"]  # noqa: RUF012

    @property
    def _constructor(self) -> type:
        return _RankedColumn

    def to_numpy(self, *args: Any, **options: Any) -> Any:
        """The values; for ``idx``, positions that take the minus sign."""
        values, width = super().to_numpy(*args, **options), getattr(self, "_n_features", None)
        are_positions = width is not None and self.name == "idx" and values.dtype == np.intp
        return RowPositions(values, cast(int, width)) if are_positions else values

    def __neg__(self) -> Any:
        values = self.to_numpy()
        return -values if isinstance(values, RowPositions) else super().__neg__()


class _RankedRows(pd.DataFrame):
    """Rows of a ranking, which remember how many features there are in all."""

    _metadata = ["_n_features"]  # noqa: RUF012

    @property
    def _constructor(self) -> type:
        return _RankedRows

    @property
    def _constructor_sliced(self) -> type:
        return _RankedColumn


class SdaRanking(PrintedNumbers, PrintedFrame, _RankedRows):
    """The data frame that `sda_ranking` returns; ``plot`` draws the leading features."""

    def _layout(self) -> str:
        return matrix_layout(self)

    def plot(
        self,
        top: int = 40,
        arrow_col: str = "blue",
        zeroaxis_col: str = "red",
        ylab: str = "Features",
        main: str | None = None,
        *,
        ax: Any = None,
    ) -> "list[Axes]":
        """Draw the scores of the leading features, in a panel for each class.

        Parameters
        ----------
        top : int
            How many features.
        arrow_col, zeroaxis_col : str
            The colours of the scores and of the line at zero.
        ylab, main : str
            The label of the features' axis, and the title.
        ax : sequence of Axes, optional
            One for each class.

        Returns
        -------
        list of Axes
        """
        from hdda.plots.ranking import plot_ranking

        leading = self.head(check_count(top, "top"))
        scores = leading.iloc[:, 2 : 2 + self.attrs["cl.count"]]
        kind = "t" if self.attrs["diagonal"] else "cat"
        return plot_ranking(
            scores.to_numpy().T,
            leading["idx"] if isinstance(self.index, pd.RangeIndex) else leading.index,
            [name.removeprefix(f"{kind}.") for name in scores.columns],
            kind,
            colors=(arrow_col, zeroaxis_col),
            ylabel=ylab,
            title=main,
            axes=ax,
        )


def catscore(
    Xtrain: Any,
    L: Any = None,
    lambda_: float | None = None,
    lambda_var: float | None = None,
    lambda_freqs: float | None = None,
    diagonal: bool = False,
    verbose: bool = False,
    *,
    data: Any = None,
) -> pd.DataFrame:
    """Score each class against the pooled mean in each feature, as R's ``catscore`` does.

    Parameters
    ----------
    Xtrain, L, lambda_, lambda_var, lambda_freqs, verbose, data
        As in `sda`.
    diagonal : bool
        Give shrinkage t-scores in place of correlation-adjusted ones.

    Returns
    -------
    DataFrame of shape (features, classes)
        With the intensities and ``"freqs"`` in its ``attrs``.

    Examples
    --------
    >>> from hdda import datasets
    >>> list(catscore(*datasets.prostate()).columns)
    ['cat.normal', 'cat.tumor']
    """
    found = estimate(Xtrain, L, {"data": data}, lambda_, lambda_var, lambda_freqs, diagonal, verbose)
    scores = adjusted_scores(found.training, found.covariance, found.prior)
    out = pd.DataFrame(scores.T, found.data.blueprint.columns, _score_names(found, diagonal), copy=False)
    out.attrs = {
        **found.attributes,
        "freqs": dict(zip(found.data.labels.levels, found.prior.tolist(), strict=True)),
    }
    return out


def sda_ranking(
    Xtrain: Any,
    L: Any = None,
    lambda_: float | None = None,
    lambda_var: float | None = None,
    lambda_freqs: float | None = None,
    ranking_score: str = "entropy",
    diagonal: bool = False,
    fdr: bool = True,
    plot_fdr: bool = False,
    verbose: bool = False,
    *,
    data: Any = None,
) -> SdaRanking:
    """Rank the features by their CAT scores or t-scores, as R's ``sda.ranking`` does.

    Keep those with ``lfdr < 0.8`` to control false non-discoveries, or those up to the greatest
    ``HC`` in the top tenth for Higher Criticism.

    Parameters
    ----------
    Xtrain, L, lambda_, lambda_var, lambda_freqs, verbose, data
        As in `sda`.
    ranking_score : {"entropy", "avg", "max"}
        How a feature's squared scores become one: weighted by ``1 - freqs`` and summed,
        averaged, or by their maximum.
    diagonal : bool
        Rank by t-scores.
    fdr : bool
        Add local false discovery rates and Higher Criticism scores. If the features determine
        no empirical null, the theoretical one is used, with a warning.
    plot_fdr : bool
        Draw the fit of the null.

    Returns
    -------
    SdaRanking
        A data frame, best feature first: its position ``idx`` (from 0), ``score``, a column for
        each class, ``lfdr`` and ``HC``.

    Examples
    --------
    >>> from hdda import datasets
    >>> ranking = sda_ranking(*datasets.prostate())
    >>> int((ranking["lfdr"] < 0.8).sum())
    548
    """
    summary = cast(Summary, match_arg(ranking_score, ("entropy", "avg", "max"), "ranking_score"))
    fdr, plot_fdr = check_flag(fdr, "fdr"), check_flag(plot_fdr, "plot_fdr")
    found = estimate(Xtrain, L, {"data": data}, lambda_, lambda_var, lambda_freqs, diagonal, verbose)
    scores = adjusted_scores(found.training, found.covariance, found.prior)
    ranking = rank_features(scores, found.prior, summary)
    columns: dict[str, Vector | Positions] = {"idx": ranking.order, "score": ranking.score}
    columns.update(zip(_score_names(found, diagonal), scores.take(ranking.order, axis=1), strict=True))
    if fdr:
        columns["lfdr"], columns["HC"] = _rates(ranking, scores, found.prior, plot_fdr)
    labels = found.data.blueprint.columns
    out = SdaRanking(columns, index=None if labels is None else labels[ranking.order], copy=False)
    out.attrs = {"diagonal": bool(diagonal), "cl.count": len(scores)}
    out._n_features = len(out)
    return out


def _score_names(found: Estimates, diagonal: bool) -> list[str]:
    return [f"{'t' if diagonal else 'cat'}.{level}" for level in found.data.labels.levels]


def _rates(ranking: Ranking, scores: Matrix, prior: Vector, plot: bool) -> tuple[Vector, Vector]:
    """Return the local false discovery rates and Higher Criticism scores, in rank order."""
    if not _has_empirical_null(ranking):
        warn("the features do not determine an empirical null: lfdr and HC use the theoretical one")
        p = special.chdtrc(ranking.degrees, (1 - prior) @ scores[:, ranking.order] ** 2)
        groups = fit_pvalue_groups(np.maximum(p, np.finfo(float).eps))
        return groups.lfdr, unsort(absolute_higher_criticism(groups.sorted_p), groups.order)
    warn_of_few_statistics(ranking.groups)
    if plot:
        fdrtool(ranking.statistic, plot=True)
    return ranking.lfdr, ranking.hc


def _has_empirical_null(ranking: Ranking) -> bool:
    try:
        return ranking.groups.null.n_inside > 1
    except NullFitError:
        return False

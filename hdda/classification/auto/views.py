"""The plain and the whitened views of one training set."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from hdda._typing import Matrix, Positions
from hdda.classification.auto.view import View, standardized_view
from hdda.classification.auto.whitening import N_NEIGHBOURS, Neighbours, remove_factors, whiten
from hdda.classification.class_statistics import ClassStatistics
from hdda.selection.order_statistics import stable_order
from hdda.selection.selectors import Selection, Selector, rank_features

# Of more features than this, only the best by their F statistics are kept, with some neighbours.
MAX_FEATURES = 20_000
# Neighbours are then sought only for the leading features: MAX_PAIRS / p of them, at least MIN_SEARCHED.
MAX_PAIRS = 10**8
MIN_SEARCHED = 500


class Views:
    """Ranked views by name; what the views share is computed once.

    ``"plain"``
        The standardised features, by their F statistics.
    ``"marginal"``
        The same order, each feature less its regression on better neighbours. The first m then
        span the best m features, whitened.
    ``"innovated"``
        Each feature less the common factors and its regression on worse neighbours, by the F
        statistic of what is left. Neighbours without an effect cancel the noise of those with one.
    ``"selected"``
        The innovated features that ``selector`` keeps.

    Parameters
    ----------
    training : ClassStatistics
    held_out : (r, p) array
    neighbours : Neighbours, optional
        Of the same columns; by default they are sought in ``training``.
    selector : {"hc", "fndr", "fdr"} or int
    """

    def __init__(
        self,
        training: ClassStatistics,
        held_out: Matrix,
        neighbours: Neighbours | None = None,
        selector: Selector = "hc",
    ) -> None:
        self.training = training
        self._held_out = held_out
        self._neighbours = neighbours or Neighbours(training)
        self._selector = selector

    def __getitem__(self, name: str) -> View:
        plain = self._plain
        if name == "plain":
            return plain.ranked()
        if name == "marginal":
            view, n_links = whiten(plain, self._neighbour_rows, plain.between_ss)
            view = _with_note(view, f"The sparse covariance on t-scores has {_count(n_links, 'link')}.")
            return view.take(stable_order(-plain.between_ss))
        view = self._innovated
        if name == "innovated":
            return view.ranked()
        return view.take(self._selection.kept)

    def selection(self) -> Selection:
        """Return the original features whose innovations the selector keeps."""
        kept = self._selection.kept
        return replace(self._selection, kept=kept if self._columns is None else self._columns[kept])

    @cached_property
    def _plain(self) -> View:
        view = standardized_view(self.training, self._columns, self._held_out)
        if self._columns is None:
            return view
        return _with_note(view, f"Only the best {MAX_FEATURES} features and some neighbours were considered.")

    @cached_property
    def _innovated(self) -> View:
        view, n_factors = remove_factors(self._plain)
        view, n_links = whiten(view, self._neighbour_rows, -view.f_statistics)
        parts = f"{_count(n_links, 'link')} and {_count(n_factors, 'common factor')}"
        return _with_note(view, f"The sparse covariance on innovated scores has {parts}.")

    @cached_property
    def _selection(self) -> Selection:
        view, n = self._innovated, self.training.n_samples
        scores = view.centred_means.T * view.inverse_deviations / np.sqrt(1 / view.counts - 1 / n)[:, None]
        return rank_features(scores, view.counts / n).select(self._selector)

    @cached_property
    def _screened(self) -> tuple[Positions, Positions]:
        """The best of very many features, and the leaders among them whose neighbours are sought."""
        training = self.training
        _, centred_means = training.centred_means(training.proportions)
        centred_means /= training.deviations
        between_ss = np.einsum("k,kj,kj->j", training.counts, centred_means, centred_means)
        best = np.argpartition(-between_ss, MAX_FEATURES)[:MAX_FEATURES]
        n_leaders = max(MAX_PAIRS // training.n_features, MIN_SEARCHED)
        return best, best[stable_order(-between_ss[best])[:n_leaders]]

    @cached_property
    def _columns(self) -> Positions | None:
        """The features in the views, in increasing order; None for all."""
        if self.training.n_features <= MAX_FEATURES:
            return None
        best, leaders = self._screened
        neighbours = self._neighbours.of(leaders)
        return np.union1d(best, neighbours[neighbours >= 0])

    @cached_property
    def _neighbour_rows(self) -> Positions:
        """Each feature's neighbours, as rows of the views."""
        if self._columns is None:
            return self._neighbours.of(np.arange(self.training.n_features))
        _, leaders = self._screened
        neighbours = self._neighbours.of(leaders)
        lists = np.full((len(self._columns), N_NEIGHBOURS), -1)
        rows = np.where(neighbours >= 0, np.searchsorted(self._columns, neighbours), -1)
        lists[np.searchsorted(self._columns, leaders)] = rows
        return lists


def _with_note(view: View, note: str) -> View:
    return replace(view, notes=(*view.notes, note))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"

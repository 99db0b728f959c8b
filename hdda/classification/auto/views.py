"""The plain and the whitened views of one training set."""

from dataclasses import replace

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
        self._columns, self._leaders = self._screen()
        self._plain = standardized_view(training, self._columns, held_out)
        if self._columns is not None:
            note = f"Only the best {MAX_FEATURES} features and some neighbours were considered."
            self._plain = _with_note(self._plain, note)

    def __getitem__(self, name: str) -> View:
        plain = self._plain
        if name == "plain":
            return plain.ranked()
        if name == "marginal":
            view, n_links = whiten(plain, self._neighbour_rows(), plain.between_ss)
            view = _with_note(view, f"The sparse covariance on t-scores has {_count(n_links, 'link')}.")
            return view.take(stable_order(-plain.between_ss))
        view = self._innovated()
        return view.ranked() if name == "innovated" else view.take(self._select(view).kept)

    def selection(self) -> Selection:
        """Return the original features whose innovations the selector keeps."""
        selection = self._select(self._innovated())
        return selection if self._columns is None else replace(selection, kept=self._columns[selection.kept])

    def _innovated(self) -> View:
        view, n_factors = remove_factors(self._plain)
        view, n_links = whiten(view, self._neighbour_rows(), -view.f_statistics)
        parts = f"{_count(n_links, 'link')} and {_count(n_factors, 'common factor')}"
        return _with_note(view, f"The sparse covariance on innovated scores has {parts}.")

    def _select(self, view: View) -> Selection:
        n = self.training.n_samples
        scores = view.centred_means.T * view.inverse_deviations / np.sqrt(1 / view.counts - 1 / n)[:, None]
        return rank_features(scores, view.counts / n).select(self._selector)

    def _screen(self) -> tuple[Positions | None, Positions]:
        """The views' features in increasing order (None for all), and those whose neighbours are sought."""
        training = self.training
        if training.n_features <= MAX_FEATURES:
            return None, np.arange(training.n_features)
        _, centred_means = training.centred_means(training.proportions)
        centred_means /= training.deviations
        between_ss = np.einsum("k,kj,kj->j", training.counts, centred_means, centred_means)
        best = np.argpartition(-between_ss, MAX_FEATURES)[:MAX_FEATURES]
        n_leaders = max(MAX_PAIRS // training.n_features, MIN_SEARCHED)
        leaders = best[stable_order(-between_ss[best])[:n_leaders]]
        neighbours = self._neighbours.of(leaders)
        return np.union1d(best, neighbours[neighbours >= 0]), leaders

    def _neighbour_rows(self) -> Positions:
        """Each feature's neighbours, as rows of the views."""
        neighbours = self._neighbours.of(self._leaders)
        if self._columns is None:
            return neighbours
        lists = np.full((len(self._columns), N_NEIGHBOURS), -1)
        rows = np.where(neighbours >= 0, np.searchsorted(self._columns, neighbours), -1)
        lists[np.searchsorted(self._columns, self._leaders)] = rows
        return lists


def _with_note(view: View, note: str) -> View:
    return replace(view, notes=(*view.notes, note))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"

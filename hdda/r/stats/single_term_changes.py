"""The models that add or drop a single term of a fit, which ``drop1``, ``add1`` and ``step`` compare."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from hdda._typing import Vector
from hdda.conditions import warn
from hdda.formulas.frame import ModelFrame, build_frame
from hdda.formulas.syntax import Node
from hdda.formulas.terms import Terms
from hdda.frames.rows import RowPositions
from hdda.r.stats.regression_fit import AnyFit
from hdda.r.stats.term_fit import LikelihoodFit
from hdda.regression.design import Block, Design, FactorBlock
from hdda.regression.families import GAUSSIAN
from hdda.regression.submodels import add_sums_of_squares, drop_sums_of_squares, fit_warm, score_statistic

DevianceBounds: TypeAlias = dict[frozenset[str], float]

_COLUMNS_PER_BATCH = 256


@dataclass(frozen=True, eq=False)
class TermChanges:
    """A model, first, and those that lack or add one term.

    Attributes
    ----------
    ranks, deviances
        Of each model.
    scores
        Rao's statistic between each model and the first, if it was asked for.
    n_rows
        The number of rows that they were fitted to.
    """

    ranks: Vector
    deviances: Vector
    scores: Vector
    n_rows: int

    @classmethod
    def starting_with(cls, fit: AnyFit, count: int) -> TermChanges:
        """Start with the fit's own row filled in."""
        ranks, deviances, scores = np.full((3, count + 1), np.nan)
        ranks[0], deviances[0] = fit.rank, fit.deviance()
        return cls(ranks, deviances, scores, fit._linear.n_rows)


def refit(fit: AnyFit, design: Design, warm: bool) -> Any:
    """Fit another design. If ``warm``, start from the fit wherever that gives the same deviance."""
    if warm and fit.family._core.is_convex:
        return fit_warm(fit._kept.estimate, design)
    return fit._refit(design)


def _is_linear(fit: AnyFit) -> bool:
    return fit._kept.estimate.problem.family == GAUSSIAN


def drop_each(fit: AnyFit, terms: Sequence[int], *, rao: bool = False, warm: bool = False) -> TermChanges:
    """Leave out the columns of each of these terms in turn."""
    found, design = TermChanges.starting_with(fit, len(terms)), fit._kept.design
    if terms and _is_linear(fit) and not rao and fit.rank == design.n_columns:
        spans = [fit._encoding.term_blocks[term] for term in terms]
        groups = [np.arange(design.starts[span.start], design.starts[span.stop]) for span in spans]
        found.ranks[1:] = [fit.rank - len(group) for group in groups]
        found.deviances[1:] = fit.deviance() + drop_sums_of_squares(fit._kept.estimate, groups)
        return found
    for row, term in enumerate(terms, 1):
        estimate = refit(fit, _design_without(fit, term), warm and not rao)
        found.ranks[row], found.deviances[row] = estimate.rank, estimate.deviance
        found.scores[row] = score_statistic(estimate, design) if rao else np.nan
    return found


def drop1_pruned(
    fit: AnyFit, terms: Sequence[int], bounds_by_term: DevianceBounds, penalty: float
) -> TermChanges:
    """Fit only those deletions from a full-rank model that could have the least penalised deviance.

    This is branch and bound: a model's deviance without a term is at least that of any larger model
    without it. ``bounds_by_term`` holds such bounds from earlier steps, and gets the new ones. A deletion
    that its bound rules out is given an infinite deviance.
    """
    found, encoding = TermChanges.starting_with(fit, len(terms)), fit._encoding
    keys = [encoding.terms.keys[term] for term in terms]
    found.ranks[1:], found.deviances[1:] = fit.rank - np.bincount(encoding.assign)[1:][terms], np.inf
    bounds = (
        np.maximum([bounds_by_term.get(key, 0.0) for key in keys], fit.deviance()) + penalty * found.ranks[1:]
    )
    best = fit.deviance() + penalty * fit.rank
    for j in np.argsort(bounds).tolist():
        if bounds[j] > best + 1e-6 * abs(best):
            break
        estimate = refit(fit, _design_without(fit, terms[j]), warm=True)
        found.deviances[j + 1] = estimate.deviance
        if estimate.converged and estimate.descended:
            bounds_by_term[keys[j]] = estimate.deviance
        best = min(best, estimate.deviance + penalty * estimate.rank)
    return found


def _design_without(fit: AnyFit, term: int) -> Design:
    design, span = fit._kept.design, fit._encoding.term_blocks[term]
    return Design(design.n_rows, design.intercept, design.blocks[: span.start] + design.blocks[span.stop :])


def frame_for_terms(fit: LikelihoodFit[Any], terms: Terms) -> ModelFrame:
    """Evaluate other terms with the arguments of a fit."""
    options = {
        name: fit._call.arguments[name]
        for name in ("subset", "weights", "offset")
        if name in fit._call.arguments
    }
    return build_frame(terms.written_out(), fit._frame.table, contrasts=_contrasts(fit, terms), **options)


def _contrasts(fit: LikelihoodFit[Any], terms: Terms) -> dict[str, Any] | None:
    given = fit._call.arguments.get("contrasts", {})
    return {name: contrast for name, contrast in given.items() if name in terms.names} or None


def fit_terms(fit: LikelihoodFit[Any], terms: Terms, **changes: Any) -> Any:
    """Fit other terms from the data up, as `update` does."""
    return fit.update(
        terms.written_out(),
        data=fit._frame.table,
        start=None,
        contrasts=_contrasts(fit, terms),
        **changes,
    )


def without_term(terms: Terms, position: int) -> Terms:
    """All the other terms."""
    return terms.revised(keep=[j for j in range(len(terms.members)) if j != position])


def fit_on_same_rows(fit: LikelihoodFit[Any], terms: Terms) -> Any:
    """As `fit_terms`, but missing values may not give the new model other rows."""
    other = fit_terms(fit, terms)
    if not np.array_equal(other._frame.omitted, fit._frame.omitted):
        raise ValueError("number of rows in use has changed: remove missing values?")
    return other


def add_each(
    fit: AnyFit,
    additions: Sequence[tuple[Node, ...]],
    source: ModelFrame | None = None,
    *,
    rao: bool = False,
    warm: bool = False,
) -> TermChanges:
    """Add each term in turn, coded as in the model that has them all.

    ``source`` has their variables on the fit's rows. Without it they are read from the data, and
    all the models lose the rows where any of them is missing.
    """
    own = fit._terms
    combined = own.revised(add=additions)
    frame = frame_for_terms(fit, combined) if source is None else source.with_terms(combined)
    if frame.n_rows != fit._linear.n_rows:
        warn(f"using the {frame.n_rows}/{fit._linear.n_rows} rows from a combined fit")
        fit = fit_terms(fit, own, subset=RowPositions(frame.kept, len(frame.data)))
    blocks, spans = frame.design().blocks, frame.encoding.term_blocks
    span_of = dict(zip(frame.encoding.terms.keys, spans, strict=True))
    added = [span_of[frozenset(node.text for node in term)] for term in additions]
    return _with_blocks(fit, [blocks[span.start : span.stop] for span in added], rao, warm)


def _with_blocks(fit: AnyFit, additions: list[tuple[Block, ...]], rao: bool, warm: bool) -> TermChanges:
    found, design = TermChanges.starting_with(fit, len(additions)), fit._kept.design
    if _is_linear(fit) and not rao and "tol" not in fit._call.arguments:
        single = [row for row, blocks in enumerate(additions, 1) if _is_one_column(blocks)]
        for start in range(0, len(single), _COLUMNS_PER_BATCH):
            rows = single[start : start + _COLUMNS_PER_BATCH]
            candidates = replace(design, blocks=tuple(additions[row - 1][0] for row in rows))
            found.deviances[rows] = fit.deviance() - add_sums_of_squares(fit._kept.estimate, candidates)
            found.ranks[rows] = fit.rank + 1
    for row in np.flatnonzero(np.isnan(found.deviances)):
        larger = replace(design, blocks=design.blocks + additions[row - 1])
        estimate = refit(fit, larger, warm)
        found.ranks[row], found.deviances[row] = estimate.rank, estimate.deviance
        found.scores[row] = score_statistic(fit._kept.estimate, larger) if rao else np.nan
    return found


def _is_one_column(blocks: tuple[Block, ...]) -> bool:
    return len(blocks) == 1 and (not isinstance(blocks[0], FactorBlock) or blocks[0].n_columns == 1)

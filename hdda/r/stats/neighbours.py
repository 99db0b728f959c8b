"""The models one term away from a fit, which ``drop1``, ``add1`` and ``step`` compare."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hdda._typing import Vector
from hdda.conditions import warn
from hdda.formulas.frame import ModelFrame, build_frame
from hdda.formulas.syntax import Node
from hdda.formulas.terms import Terms
from hdda.r.stats.glm_fit import GlmFit
from hdda.r.stats.regression_fit import AnyFit
from hdda.r.stats.update import update
from hdda.regression.design import Block, Design, FactorBlock
from hdda.regression.submodels import fit_nearby, score_statistic, squares_gained, squares_lost

_LINEAR = ("gaussian", "identity")
# Here Newton's method is exact to many more digits than are asked for, wherever it starts.
_QUICKLY_CONVERGING = {("binomial", "logit"), ("poisson", "log")}
_COLUMNS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Neighbours:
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
    def around(cls, fit: AnyFit, count: int) -> Neighbours:
        """Start with the fit's own row filled in."""
        ranks, deviances, scores = np.full((3, count + 1), np.nan)
        ranks[0], deviances[0] = fit.rank, fit.deviance()
        return cls(ranks, deviances, scores, fit.frame.n_rows)


def refit(fit: AnyFit, design: Design, warm: bool) -> Any:
    """Fit another design. If ``warm``, start from the fit wherever that gives the same deviance."""
    if warm and isinstance(fit, GlmFit) and (fit.family.family, fit.family.link) in _QUICKLY_CONVERGING:
        return fit_nearby(fit.estimate, design, fit.stopping_rule)
    return fit.refit(design)


def _is_linear(fit: AnyFit) -> bool:
    return (fit.family.family, fit.family.link) == _LINEAR


def without_each(fit: AnyFit, terms: Sequence[int], *, rao: bool = False, warm: bool = False) -> Neighbours:
    """Leave out the columns of each of these terms in turn."""
    found, design = Neighbours.around(fit, len(terms)), fit.estimate.problem.columns.design
    spans = [fit.frame.encoding.term_blocks[term] for term in terms]
    if terms and _is_linear(fit) and not rao and fit.rank == design.n_columns:
        groups = [np.arange(design.starts[span.start], design.starts[span.stop]) for span in spans]
        found.ranks[1:] = [fit.rank - len(group) for group in groups]
        found.deviances[1:] = fit.deviance() + squares_lost(fit.estimate, groups)
        return found
    for row, span in enumerate(spans, 1):
        rest = replace(design, blocks=design.blocks[: span.start] + design.blocks[span.stop :])
        estimate = refit(fit, rest, warm and not rao)
        found.ranks[row], found.deviances[row] = estimate.rank, estimate.deviance
        found.scores[row] = score_statistic(estimate, design) if rao else np.nan
    return found


def frame_of(fit: AnyFit, terms: Terms) -> ModelFrame:
    """Evaluate other terms with the arguments of a fit."""
    options = {name: fit.arguments[name] for name in ("subset", "weights", "offset") if name in fit.arguments}
    return build_frame(terms.written_out(), fit.frame.data, contrasts=_contrasts(fit, terms), **options)


def _contrasts(fit: AnyFit, terms: Terms) -> dict[str, Any] | None:
    given = fit.arguments.get("contrasts", {})
    return {name: contrast for name, contrast in given.items() if name in terms.names} or None


def fit_terms(fit: AnyFit, terms: Terms, **changes: Any) -> AnyFit:
    """Fit other terms from the data up, as `update` does."""
    return update(fit, terms.written_out(), start=None, contrasts=_contrasts(fit, terms), **changes)


def with_each(
    fit: AnyFit,
    additions: Sequence[tuple[Node, ...]],
    source: ModelFrame | None = None,
    *,
    rao: bool = False,
    warm: bool = False,
) -> Neighbours:
    """Add each term in turn, coded as in the model that has them all.

    ``source`` has their variables on the fit's rows. Without it they are read from the data, and
    all the models lose the rows where any of them is missing.
    """
    own = fit.frame.encoding.terms
    combined = own.revised(add=additions)
    frame = frame_of(fit, combined) if source is None else source.with_terms(combined)
    if frame.n_rows != fit.frame.n_rows:
        warn(f"using the {frame.n_rows}/{fit.frame.n_rows} rows from a combined fit")
        kept = np.zeros(len(frame.data), dtype=bool)
        kept[slice(None) if frame.rows is None else frame.rows] = True
        fit = fit_terms(fit, own, subset=kept)
    blocks, spans = frame.design().blocks, frame.encoding.term_blocks
    span_of = dict(zip(frame.encoding.terms.keys, spans, strict=True))
    added = [span_of[frozenset(node.text for node in term)] for term in additions]
    return _with_blocks(fit, [blocks[span.start : span.stop] for span in added], rao, warm)


def _with_blocks(fit: AnyFit, additions: list[tuple[Block, ...]], rao: bool, warm: bool) -> Neighbours:
    found, design = Neighbours.around(fit, len(additions)), fit.estimate.problem.columns.design
    if _is_linear(fit) and not rao and "tol" not in fit.arguments:
        single = [row for row, blocks in enumerate(additions, 1) if _is_one_column(blocks)]
        for start in range(0, len(single), _COLUMNS_AT_ONCE):
            rows = single[start : start + _COLUMNS_AT_ONCE]
            candidates = replace(design, blocks=tuple(additions[row - 1][0] for row in rows))
            found.deviances[rows] = fit.deviance() - squares_gained(fit.estimate, candidates)
            found.ranks[rows] = fit.rank + 1
    for row in np.flatnonzero(np.isnan(found.deviances)):
        larger = replace(design, blocks=design.blocks + additions[row - 1])
        estimate = refit(fit, larger, warm)
        found.ranks[row], found.deviances[row] = estimate.rank, estimate.deviance
        found.scores[row] = score_statistic(fit.estimate, larger) if rao else np.nan
    return found


def _is_one_column(blocks: tuple[Block, ...]) -> bool:
    return len(blocks) == 1 and (not isinstance(blocks[0], FactorBlock) or blocks[0].n_columns == 1)

"""A fit without the columns of some of its terms. The rows and the other columns stay the same."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hdda._typing import Mask, Matrix
from hdda.conditions import quoted, warn
from hdda.r.mass.polr_fit import PolrFit
from hdda.r.nnet.fit import Multinom
from hdda.r.stats.coefficient_sets import TermColumns
from hdda.r.stats.single_term_changes import refit
from hdda.regression.design import Design
from hdda.regression.multinomial import empty_objective, fit_multinomial
from hdda.regression.ordinal import fit_ordinal


class Submodel(NamedTuple):
    """A model's number of free coefficients, and its deviance."""

    size: int
    deviance: float
    converged: bool = True


@dataclass(frozen=True, eq=False)
class Submodels:
    """The submodels of a fit from lm, glm, glm_nb, multinom or polr. Each is fitted once."""

    fit: Any
    terms: TermColumns
    _found: dict[frozenset[int], Submodel] = field(default_factory=dict)

    def without(self, terms: Iterable[int]) -> Submodel:
        """The model that lacks the terms at these positions."""
        dropped, fit = frozenset(terms), self.fit
        if not dropped:
            return Submodel(fit.edf if isinstance(fit, Multinom | PolrFit) else fit.rank, fit.deviance())
        if dropped not in self._found:
            self._found[dropped] = self._refit(~np.isin(self.terms.assign, list(dropped)))
            if not self._found[dropped].converged:
                warn(f"the model without {quoted(self.terms.labels[j] for j in dropped)} did not converge")
        return self._found[dropped]

    def change(self, term: int, absent: list[int]) -> tuple[int, float]:
        """The coefficients and deviance that a term accounts for, in the model without those ``absent``."""
        larger, smaller = self.without(absent), self.without([*absent, term])
        return larger.size - smaller.size, max(smaller.deviance - larger.deviance, 0.0)

    def _refit(self, columns: Mask) -> Submodel:
        fit = self.fit
        if isinstance(fit, Multinom):
            return self._refit_multinom(columns)
        if isinstance(fit, PolrFit):
            problem = fit._kept.problem
            ordinal = fit_ordinal(replace(problem, design=_with_columns(problem.design, columns)))
            return Submodel(len(ordinal.x), ordinal.deviance, ordinal.converged or ordinal.separated)
        design = _with_columns(fit._kept.design, columns)
        if not fit._is_glm:
            linear = fit._refit(design)
            return Submodel(linear.rank, linear.deviance)
        estimate = refit(fit, design, warm=True)
        return Submodel(estimate.rank, estimate.deviance, estimate.converged)

    @cached_property
    def _multinom_design(self) -> Matrix:
        kept = self.fit._kept
        x: Matrix = kept.x if kept.frame is None else kept.frame.matrix()
        return x

    def _refit_multinom(self, columns: Mask) -> Submodel:
        kept, intercept = self.fit._kept, self.fit._blueprint.intercept
        x = self._multinom_design[:, np.append(True, columns) if intercept else columns]
        offset = 0.0 if kept.frame is None or kept.frame.offset is None else kept.frame.offset
        if not x.any():
            return Submodel(0, 2 * empty_objective(kept.observed, kept.weights, offset))
        decay = self.fit._call.arguments.get("decay", 0.0)
        found = fit_multinomial(
            x, kept.observed, kept.weights, intercept=intercept, offset=offset, decay=decay
        )
        return Submodel(len(found.information), 2 * found.objective, found.converged)


def _with_columns(design: Design, columns: Mask) -> Design:
    """Keep the intercept, and the blocks whose columns are marked. No block spans two terms."""
    starts = np.array(design.starts, dtype=np.intp) - design.intercept
    return design.take_blocks(
        j for j in range(len(design.blocks)) if columns[starts[j] : starts[j + 1]].any()
    )

"""The coefficients of each kind of fit, grouped by term."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._typing import Matrix, Positions, Vector
from hdda.r.logistf.fit import LogistfFit
from hdda.r.mass.polr_fit import PolrFit
from hdda.r.nnet.fit import Multinom
from hdda.r.stats.coefficient_sets import TermColumns, flat_coefficients, read_covariance
from hdda.r.stats.regression_fit import RegressionFit
from hdda.regression.hypotheses import covariance_root

INTERCEPT = -1
"""Stands for the intercept among the positions of terms."""


@dataclass(frozen=True, eq=False)
class TermEstimates:
    """The coefficients that are not aliased, each one's term, and a root of their covariance.

    The covariance of ``lm`` and ``glm`` is for a dispersion of one.
    """

    values: Vector
    assign: Positions
    root: Matrix

    @classmethod
    def of(cls, fit: Any, terms: TermColumns, vcov: Any = None) -> TermEstimates:
        """Read them from a fit, with its own covariance unless one is given."""
        estimates = flat_coefficients(fit)
        known = np.flatnonzero(estimates.notna())
        assign = np.append(INTERCEPT, terms.assign) if fit._blueprint.intercept else terms.assign
        if isinstance(fit, PolrFit):
            assign = terms.assign[fit._rule.basis.factorization.kept[1:] - 1]
        elif isinstance(fit, Multinom):
            assign = np.tile(assign, len(fit.lev) - 1)
        if vcov is None and isinstance(fit, RegressionFit):
            root = fit._linear.factorization.inverse_root()
        else:
            covered, matrix = read_covariance(fit, vcov, estimates)
            wanted = np.isin(covered, known)
            matrix = matrix[np.ix_(wanted, wanted)]
            if len(matrix) < len(known) or not np.isfinite(matrix).all():
                raise ValueError("vcov_ must hold a finite covariance for every coefficient")
            root = covariance_root(matrix)
        return cls(estimates.to_numpy()[known], assign[known], root)

    def of_terms(self, terms: Sequence[int]) -> Positions:
        """The positions of these terms' coefficients."""
        return np.flatnonzero(np.isin(self.assign, terms))


def is_aliased(fit: Any) -> bool:
    """Whether some column of the design depends on the others."""
    if isinstance(fit, PolrFit):
        return bool(fit._rule.n_slopes < fit._blueprint.width)
    if isinstance(fit, LogistfFit):
        return False
    return bool(fit.rank < fit._blueprint.width + fit._blueprint.intercept)

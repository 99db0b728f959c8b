"""A sparse Cholesky factor of the inverse covariance, from regressions on neighbours."""

import numpy as np
from scipy import sparse

from hdda._core.neighbours import regress_forwards
from hdda._core.threads import thread_count
from hdda._typing import Positions, Vector
from hdda.classification.auto.view import NEGLIGIBLE, View

_MOST_PARENTS = 8
_SAMPLES_PER_PARENT = 5
_EXTRA_PENALTY = 6


def whiten(view: View, neighbours: Positions, precedence: Vector) -> tuple[View, int]:
    """Replace each feature by its residual on neighbours of higher precedence; count the links.

    If L holds the regressions and D the residual variances, the inverse covariance is
    ``L'D^-1 L`` (Vecchia 1988). L is triangular in the order of precedence, so the estimate is
    positive definite and no information is lost, even among near copies of a feature.

    Neighbours enter forwards while their likelihood ratio exceeds ``2 log p + 6``, which the
    best of p unrelated features does about one time in a hundred.
    """
    m, df = len(neighbours), view.degrees_of_freedom
    candidates = np.where(precedence[neighbours] > precedence[:, None], neighbours, -1)
    share = -np.expm1(-(2 * np.log(view.n_source) + _EXTRA_PENALTY) / df)
    most = min(_MOST_PARENTS, df // _SAMPLES_PER_PARENT)
    slopes = np.empty(candidates.shape)
    threads = thread_count(view.residuals.size / 8)
    regress_forwards(view.residuals, view.variances, candidates, most, share, NEGLIGIBLE, slopes, threads)
    children, places = np.nonzero(slopes)
    if len(children) == 0:
        return view, 0
    links = sparse.csr_array((slopes[children, places], (children, candidates[children, places])), (m, m))
    factor = sparse.eye_array(m, format="csr") - links
    return view.mapped(lambda rows: factor @ rows, lambda weights: factor.T @ weights), len(children)

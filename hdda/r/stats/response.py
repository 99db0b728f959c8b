"""The response of ``lm`` and ``glm``: from a model frame's column to checked numbers."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from hdda._core.links import Distribution
from hdda._typing import Array, Matrix, Vector
from hdda.conditions import quoted, warn
from hdda.formulas.frame import ModelFrame
from hdda.frames.columns import Factor
from hdda.r.stats.families import GlmFamily


class Response(NamedTuple):
    """The response, the prior weights, and the trials of a two-column binomial response."""

    y: Vector
    weights: Vector | None
    trials: Vector | None = None


def numeric_response(frame: ModelFrame) -> Array:
    """The response as a vector or a matrix of several columns. Logical values count as 0 and 1."""
    response = frame.response
    assert response is not None
    if not isinstance(response, Factor):
        return response
    if response.kind != "logical":
        raise TypeError(
            f"the response '{frame.response_name}' must be numeric, but it is text or a factor, "
            f"with levels {quoted(response.levels)}; for classes, use glm(family=binomial)"
        )
    return response.codes.astype(float)


def glm_response(frame: ModelFrame, family: GlmFamily) -> Response:
    """The response in the form that the family needs, checked against its range."""
    distribution, name = family._core.distribution, frame.response_name
    response = frame.response
    if distribution == Distribution.BINOMIAL and isinstance(response, Factor):
        return _checked_counts(Response(_classes(frame, response), frame.weights), family, True)
    y = numeric_response(frame)
    if distribution == Distribution.BINOMIAL:
        read = _proportions(y, frame.weights, name) if y.ndim == 1 else _counts(y, frame)
        return _checked_counts(read, family, False)
    if y.ndim != 1:
        raise ValueError(f"the response '{name}' must be one column for the {family.family} family")
    if distribution == Distribution.POISSON and y.min() < 0:
        raise ValueError(f"negative values not allowed for the 'Poisson' family, in '{name}'")
    if distribution == Distribution.NEGATIVE_BINOMIAL and y.min() < 0:
        raise ValueError(f"negative values not allowed for the negative binomial family, in '{name}'")
    if distribution == Distribution.NEGATIVE_BINOMIAL and _is_fractional(y, 1e-7 * max(y.max(), 1)):
        warn(f"non-integer values in the negative binomial response '{name}'")
    if distribution in (Distribution.GAMMA, Distribution.INVERSE_GAUSSIAN) and y.min() <= 0:
        raise ValueError(f"non-positive values not allowed for the '{family.family}' family, in '{name}'")
    if family.family == "poisson" and _is_fractional(y, 1e-7 * max(y.max(), 1)):
        warn(f"non-integer values in the Poisson response '{name}': the AIC is infinite")
    return Response(y, frame.weights)


def _classes(frame: ModelFrame, response: Factor) -> Vector:
    """The first level in use is failure. If only one is in use, the factor's own first level is."""
    if response.kind == "logical":
        return numeric_response(frame)
    used = np.flatnonzero(response.counts)
    if len(used) > 2:
        first, *others = (response.levels[k] for k in used)
        warn(
            f"the response '{frame.response_name}' has {len(used)} levels: '{first}' counts "
            f"as failure, and {quoted(others)} all as success; multinom() keeps them apart"
        )
    elif len(response.levels) == 1:
        warn(
            f"the response '{frame.response_name}' is always '{response.levels[0]}', which counts as failure"
        )
    successes: Vector = (response.codes != (used[0] if len(used) > 1 else 0)).astype(float)
    return successes


def _proportions(y: Vector, weights: Vector | None, name: str) -> Response:
    y = y if weights is None else np.where(weights == 0, 0.0, y)
    if y.min() < 0 or y.max() > 1:
        raise ValueError(f"y values must be 0 <= y <= 1, but '{name}' has others")
    return Response(y, weights)


def _counts(counts: Matrix, frame: ModelFrame) -> Response:
    if counts.shape[1] != 2 or counts.min() < 0:
        raise ValueError(
            f"the response '{frame.response_name}' must be two columns of counts, "
            "successes and failures, and none negative"
        )
    trials = counts[:, 0] + counts[:, 1]
    if not trials.any():
        raise ValueError(f"the response '{frame.response_name}' has no successes and no failures")
    y = np.divide(counts[:, 0], trials, out=np.zeros(len(trials)), where=trials > 0)
    return Response(y, trials if frame.weights is None else frame.weights * trials, trials)


def _checked_counts(response: Response, family: GlmFamily, zero_or_one: bool) -> Response:
    y, weights, trials = response
    if not family._has_likelihood or (zero_or_one and weights is None):
        return response
    if trials is not None:
        if _is_fractional(trials * y, 1e-3) or _is_fractional(trials * (1 - y), 1e-3):
            warn("non-integer counts in a binomial glm!")
    elif _is_fractional(y if weights is None else weights * y, 1e-3):
        warn("non-integer #successes in a binomial glm!")
    return response


def _is_fractional(values: Vector, tolerance: float) -> bool:
    fractions = np.rint(values)
    fractions -= values
    return bool(np.abs(fractions, out=fractions).max() > tolerance)

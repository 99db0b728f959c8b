"""R's random numbers: after the same ``set_seed``, the same draws as in R."""

import math
from collections.abc import Callable, Mapping, Set
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from hdda import rng
from hdda._typing import Positions, Vector
from hdda.conditions import warn
from hdda.frames.foreign import unmasked
from hdda.frames.rows import RowPositions
from hdda.frames.tables import check_same_index, index_of, is_table
from hdda.inputs.arguments import check_count, check_flag, check_number, match_arg

_LARGEST_INTEGER = 2**31 - 1


def set_seed(
    seed: float | None,
    kind: str | None = None,
    normal_kind: str | None = None,
    sample_kind: str | None = None,
) -> None:
    """Start the stream of random numbers where R's ``set.seed`` starts it.

    The stream is hdda's own: NumPy's and Python's generators are not touched.

    Parameters
    ----------
    seed : int or None
        None starts from the system's entropy.
    kind, normal_kind : str, optional
        Only R's defaults, ``"Mersenne-Twister"`` and ``"Inversion"``.
    sample_kind : {"Rejection", "Rounding", "default"}, optional
        ``"Rounding"`` is the sampler of R before 3.6. As in R, the choice holds until it is given again.

    Examples
    --------
    >>> set_seed(1)
    >>> sample(10)
    array([ 9,  4,  7,  1,  2,  5,  3, 10,  6,  8])
    """
    if seed is not None:
        seed = int(check_number(seed, "seed", -_LARGEST_INTEGER, _LARGEST_INTEGER))
    if kind is not None:
        match_arg(kind, ["Mersenne-Twister", "default"], "kind")
    if normal_kind is not None:
        match_arg(normal_kind, ["Inversion", "default"], "normal_kind")
    rounding = None
    if sample_kind is not None:
        rounding = match_arg(sample_kind, ["Rejection", "Rounding", "default"], "sample_kind") == "Rounding"
    rng.seed_stream(seed, rounding)
    if rounding:
        warn("non-uniform 'Rounding' sampler used")


def sample(x: Any, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None) -> Any:
    """Draw a sample or a permutation, as R's ``sample`` does.

    Parameters
    ----------
    x : int or vector
        A number n stands for 1, ..., n. A vector stands for its items, even if it has only one.
    size : int, optional
        By default, as many as there are. A fraction is cut off, as in ``sample(n, 0.7 * n)``.
    replace : bool
    prob : array_like, optional
        A weight for each item.

    Returns
    -------
    ndarray
        Or a Series, Index or Categorical, if ``x`` is one. Up to n draws from 0, ..., n - 1, such as
        ``range(n)``, are positions, as from `sample_rows`.

    See Also
    --------
    sample_rows : the same draw as positions, which count from 0.

    Examples
    --------
    >>> set_seed(1)
    >>> sample(["heads", "tails"], 3, replace=True).tolist()
    ['heads', 'tails', 'heads']
    """
    if isinstance(x, int | Real) or (isinstance(x, np.ndarray) and x.ndim == 0):
        positions = _positions(check_count(x, "x", 0), size, replace, prob)
        positions += 1
        return positions
    if _counts_from_zero(x):
        positions = _positions(len(x), size, replace, prob)
        # A longer draw is of values, such as 0 and 1, and not of rows.
        return RowPositions(positions, len(x)) if len(positions) <= len(x) else positions
    if isinstance(x, range):
        return x.start + x.step * _positions(len(x), size, replace, prob)
    check_same_index(index_of(x), prob, "x", "prob")
    items = _population(x)
    return items.take(_positions(len(items), size, replace, prob))


def sample_rows(
    n: int, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None
) -> RowPositions:
    """Draw the rows that R's ``sample(n, ...)`` draws, as positions for ``iloc``.

    Parameters
    ----------
    n : int
        The number of rows.
    size, replace, prob
        As in `sample`.

    Returns
    -------
    ndarray of int
        From 0 to n - 1. As in R, its negative is the other rows, in order.

    Examples
    --------
    >>> set_seed(1)
    >>> train = sample_rows(10, 3)
    >>> train, -train
    (array([8, 3, 6]), array([0, 1, 2, 4, 5, 7, 9]))
    """
    n = check_count(n, "n", 0)
    return RowPositions(_positions(n, size, replace, prob), n)


def runif(n: Any, min: ArrayLike = 0.0, max: ArrayLike = 1.0) -> Vector:
    """Draw uniform numbers, as R's ``runif`` does.

    Parameters
    ----------
    n : int
        How many. A vector stands for its length.
    min, max : float or array_like
        Recycled to that length.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> set_seed(1)
    >>> runif(2).round(7)
    array([0.2655087, 0.3721239])
    """
    count = _how_many(n)
    low, high = _recycled(min, count, "min"), _recycled(max, count, "max")
    if isinstance(low, float) and isinstance(high, float):
        return _location_scale(rng.uniform, count, low, high - low)
    with np.errstate(invalid="ignore"):
        return _location_scale(rng.uniform, count, low, high - low)


def rnorm(n: Any, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0) -> Vector:
    """Draw normal numbers, as R's ``rnorm`` does.

    Parameters
    ----------
    n : int
        How many. A vector stands for its length.
    mean, sd : float or array_like
        Recycled to that length.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> set_seed(1)
    >>> rnorm(2).round(7)
    array([-0.6264538,  0.1836433])
    """
    count = _how_many(n)
    return _location_scale(rng.normal, count, _recycled(mean, count, "mean"), _recycled(sd, count, "sd"))


def rbinom(n: Any, size: ArrayLike, prob: ArrayLike) -> NDArray[Any]:
    """Draw binomial counts, as R's ``rbinom`` does.

    Parameters
    ----------
    n : int
        How many. A vector stands for its length.
    size : int or array_like
        Numbers of trials, below 2^31 - 1. Recycled, as ``prob`` is.
    prob : float or array_like

    Returns
    -------
    ndarray of int
        Of float, with NaN and a warning, if some parameters are invalid.

    Examples
    --------
    >>> set_seed(1)
    >>> rbinom(5, 10, 0.5)
    array([4, 4, 5, 7, 4])
    """
    count = _how_many(n)
    trials, probability = _recycled(size, count, "size"), _recycled(prob, count, "prob")
    if np.count_nonzero(trials >= _LARGEST_INTEGER):
        raise ValueError(f"size must be below {_LARGEST_INTEGER}")
    valid = (trials >= 0) & (probability >= 0) & (probability <= 1) & (np.floor(trials) == trials)
    n_invalid = np.count_nonzero(~valid)
    sizes = np.where(valid, trials, 0) if n_invalid else trials
    counts = rng.binomial(_broadcast(sizes, count, np.int64), _broadcast(probability, count, float))
    return _mark_invalid(counts, valid) if n_invalid else counts


def _positions(n: int, size: float | None, replace: bool, prob: ArrayLike | None) -> Positions:
    size = n if size is None else _count(size, "size")
    return rng.sample_positions(n, size, check_flag(replace, "replace"), unmasked(prob))


def _counts_from_zero(x: Any) -> bool:
    if isinstance(x, range):
        return x.start == 0 and x.step == 1
    if isinstance(x, list):
        return bool(x) and all(type(item) is int and item == place for place, item in enumerate(x))
    is_vector = type(x) is np.ndarray and x.ndim == 1 and x.dtype == np.intp and len(x) > 0
    return bool(is_vector and x[-1] == len(x) - 1 and np.array_equal(x, np.arange(len(x))))


def _population(x: Any) -> Any:
    if isinstance(x, pd.Series | pd.Index | pd.api.extensions.ExtensionArray | RowPositions):
        return x
    if is_table(x) or isinstance(x, Set | Mapping):
        raise TypeError(f"x must be a number or a vector, not {type(x).__name__}; for rows, use sample_rows")
    items = np.asarray(unmasked(x))
    if items.dtype.kind == "U" and not isinstance(x, np.ndarray):
        items = np.asarray(x, dtype=object)  # Or NumPy would turn a NaN among strings into "nan".
    return items.ravel(order="F")


def _count(value: Any, name: str) -> int:
    return int(check_number(value, name, 0, rng.LARGEST_POPULATION))


def _how_many(n: Any) -> int:
    if isinstance(n, int | float) or np.ndim(n) == 0:
        return _count(n, "n")
    return _count(np.asarray(n), "n") if np.size(n) == 1 else np.size(n)


def _recycled(values: ArrayLike, count: int, name: str) -> Any:
    """One float, or an array of ``count``."""
    if isinstance(values, int | float):
        return float(values)
    try:
        array = np.asarray(unmasked(values), dtype=float).ravel(order="F")
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be numeric") from None
    if array.size == 0 < count:
        raise ValueError(f"{name} is empty")
    if array.size == 1:
        return array.item()
    return array if array.size == count else np.resize(array, count)


def _broadcast(values: Any, count: int, dtype: type) -> NDArray[Any]:
    """A vector of ``count`` from `_recycled`'s result. A scalar is repeated by a stride of zero."""
    array: NDArray[Any] = np.asarray(values, dtype)
    return array if array.ndim else np.ndarray(count, dtype, array, strides=(0,))


def _location_scale(draw: Callable[[int], Vector], count: int, shift: Any, scale: Any) -> Vector:
    """``shift + scale * draw``, where a result that is certain or undefined uses no draw."""
    finite = scale < math.inf
    random = finite & (scale > 0) & (abs(shift) < math.inf)
    if random is True or np.all(random):
        out = draw(count)
        if random is not True or (shift, scale) != (0, 1):
            out *= scale
            out += shift
        return out
    out, random = np.zeros(count), np.broadcast_to(random, count)
    out[random] = draw(int(random.sum()))
    return _mark_invalid(shift + np.where(random, scale, 0) * out, finite & (scale >= 0) & ~np.isnan(shift))


def _mark_invalid(draws: NDArray[Any], valid: Any) -> NDArray[Any]:
    if np.all(valid) or not draws.size:
        return draws
    warn("NAs produced")
    return np.where(valid, draws, np.nan)

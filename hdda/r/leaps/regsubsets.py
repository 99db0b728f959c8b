"""``regsubsets``."""

import math
from typing import Any

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Matrix, Vector
from hdda.conditions import nearest_name, quoted, warn
from hdda.frames.columns import Factor, read_column
from hdda.inputs.arguments import check_count, check_flag, match_arg
from hdda.inputs.memory import check_fits
from hdda.inputs.model_data import ModelData, Takes, model_data
from hdda.inputs.vectors import read_positions
from hdda.model import Call
from hdda.parallel import checkpoint
from hdda.r.leaps.fit import Subsets, column_names
from hdda.regression import subsets
from hdda.regression.subsets import Leaders, LeastSquaresSummary, independent_columns, project_out

MAX_USUAL_COLUMNS, MAX_USUAL_NBEST, MAX_NBEST = 50, 40, 100_000
# Branch and bound cuts nearly all the subsets of this many columns, if there are more rows than columns.
MAX_PRUNED_COLUMNS = 70
QUICK_SUBSETS, MAX_SUBSETS, MAX_UNPRUNED_SUBSETS = 1e7, 1e13, 1e11


def regsubsets(
    x: Any = None,
    y: Any = None,
    *,
    formula: str | None = None,
    data: Any = None,
    weights: Any = None,
    nbest: int = 1,
    nvmax: int | None = 8,
    force_in: Any = None,
    force_out: Any = None,
    intercept: bool = True,
    method: str = "exhaustive",
    really_big: bool = False,
    nested: bool | None = None,
    subset: Any = None,
    na_action: str = "na.omit",
) -> Subsets:
    """The subsets of the columns that fit best by least squares, for each size, as leaps' ``regsubsets``.

    Parameters
    ----------
    x, y : a formula and its table, or features and a response
        Each indicator of a factor is a column of its own. A factor response stands for 1, 2, ...
    formula, data : the same, by name
    weights, subset, na_action : as in `lm`
    nbest : int
        How many subsets of each size to keep.
    nvmax : int or None
        The largest size, counting the columns forced in; None for all.
    force_in, force_out : names, positions from 0, or a truth value for each column
        The columns that every model has, and that none has.
    intercept : bool
    method : {"exhaustive", "backward", "forward", "seqrep"}
        The last is sequential replacement. Ctrl-C ends a search.
    really_big : bool
        Allow a long exhaustive search, of over 50 columns or with ``nbest`` over 40. One that could not
        finish is still refused.
    nested : bool, optional
        Keep only the models on the forward or backward path; by default, if ``nbest`` is 1.

    Returns
    -------
    Subsets
        For `summary`, `plot`, and with a model's ``id`` for `coef`, `vcov` and `predict`.

    Examples
    --------
    >>> d = {"y": [1, 3, 2, 5, 4], "a": [1, 2, 3, 4, 5], "b": [2, 5, 1, 6, 3], "c": [1, 0, 0, 1, 1]}
    >>> regsubsets("y ~ .", d).coef(2).index.tolist()
    ['(Intercept)', 'a', 'b']
    """
    rows = {"subset": subset, "weights": weights, "na_action": na_action}
    read = model_data(x, y, formula=formula, data=data, takes=Takes(unused_levels=True), **rows)
    call = Call.of(regsubsets, locals(), read)
    method = match_arg(method, ("exhaustive", "backward", "forward", "seqrep"), "method")
    nbest, names = check_count(nbest, "nbest", 1, MAX_NBEST), column_names(read.blueprint)
    intercept = check_flag(intercept, "intercept") and read.blueprint.intercept
    nested = nbest == 1 if nested is None else check_flag(nested, "nested")
    fixed, barred = _read_columns(force_in, "force_in", names), _read_columns(force_out, "force_out", names)
    if both := sorted(set(fixed) & set(barred)):
        raise ValueError(f"force_in and force_out both hold {quoted(names[j] for j in both)}")
    free = sorted(set(range(len(names))).difference(fixed, barred))
    largest = len(free) if nvmax is None else min(check_count(nvmax, "nvmax") - len(fixed), len(free))
    if largest < 1:
        raise ValueError("nothing is left to choose: nvmax must exceed force_in, and some column be free")
    n = len(read) if read.weights is None else int(np.count_nonzero(read.weights))
    if method == "exhaustive":
        _check_size(
            len(free), largest, n - len(fixed) - intercept, nbest, check_flag(really_big, "really_big")
        )
    order = np.array([*fixed, *free, *barred])
    with single_blas_thread():
        problem = LeastSquaresSummary.of(read.x, _response(read), read.weights, intercept)
        root = problem.root[:, np.append(order, -1)]
        if not root[:, -1].any():
            raise ValueError(f"{read.response_name} is constant")
        kept = _check_aliasing(root, [names[j] for j in order], len(fixed))
        usable = [j - len(fixed) for j in kept if len(fixed) <= j < len(fixed) + len(free)]
        if not usable:
            raise ValueError("every column to choose from is constant, or depends on those in force_in")
        z = project_out(root, range(len(fixed)))[:, np.append(np.arange(len(free)) + len(fixed), -1)]
        found = _search(z, Leaders(min(largest, len(usable)), nbest), method, usable, nested)
        full_rss = np.sum(project_out(root[:, [*kept, -1]], range(len(kept)))[:, -1] ** 2)
    members = np.zeros((len(found), len(names)), bool)
    members[:, : len(fixed)] = True
    for row, (columns, _) in zip(members, found, strict=True):
        row[np.add(columns, len(fixed))] = True
    return Subsets(
        call,
        read.blueprint,
        None,
        _problem=problem,
        _order=order,
        _members=members,
        _rss=np.array([rss for _, rss in found]) * problem.lengths[-1] ** 2,
        _forced=(len(fixed), len(barred)),
        _rank=len(kept),
        sserr=float(full_rss * problem.lengths[-1] ** 2),
        nn=n,
        nbest=nbest,
        method="'sequential replacement'" if method == "seqrep" else method,
        intercept=intercept,
    )


def _search(
    z: Matrix, leaders: Leaders, method: str, independent: list[int], nested: bool
) -> list[tuple[tuple[int, ...], float]]:
    if method == "exhaustive":
        subsets.search_exhaustive(z, leaders, checkpoint)
    elif method == "seqrep":
        subsets.search_replacing(z, leaders)
    else:
        search = subsets.search_forward if method == "forward" else subsets.search_backward
        search(z, leaders, independent, nested)
    return leaders.ranked()


def _response(read: ModelData) -> Vector:
    column = read.response
    column = column if isinstance(column, Factor) else read_column(column, read.response_name)
    if not isinstance(column, Factor) or column.kind == "logical":
        return read.numbers()
    if column.codes.min() < 0:
        raise ValueError(f"{read.response_name} has missing values")
    if np.count_nonzero(column.counts) > 2:
        warn(f"{read.response_name} is not numbers, so its levels {quoted(column.levels)} count as 1, 2, ...")
    return column.codes.astype(float) + 1


def _read_columns(given: Any, argument: str, names: list[str]) -> list[int]:
    values = np.atleast_1d([] if given is None else given)
    if not values.size:
        return []
    if values.dtype.kind == "b":
        if len(values) != len(names):
            raise ValueError(f"{argument} needs a truth value for each of the {len(names)} columns")
        return np.flatnonzero(values).tolist()
    if values.dtype.kind in "iuf":
        return sorted(read_positions(values, argument, len(names)).tolist())
    for name in map(str, values):
        if name not in names:
            raise ValueError(f"{argument} names '{name}', which is not a column{nearest_name(name, names)}")
    return sorted({names.index(str(name)) for name in values})


def _check_aliasing(root: Matrix, names: list[str], n_fixed: int) -> list[int]:
    """The positions of the columns that do not depend on earlier ones."""
    kept = independent_columns(root)
    aliased = sorted(set(range(len(names))).difference(kept))
    if forced := [names[j] for j in aliased if j < n_fixed]:
        raise ValueError(f"in force_in, {quoted(forced)} is constant or depends on the other columns")
    if aliased:
        warn(f"{len(aliased)} linear dependencies found: {quoted(names[j] for j in aliased)}")
    return kept


def _check_size(p: int, largest: int, rank: int, nbest: int, really_big: bool) -> None:
    """Refuse an exhaustive search that is long and was not asked for as such, or that could not finish."""
    largest = max(min(largest, rank), 1)
    count = sum(math.comb(p, size) for size in range(1, largest + 1))
    exponent = math.floor(math.log10(count))
    size = f"{count:,}" if exponent < 9 else f"{count / 10**exponent:.1f}e{exponent}"
    search = f"an exhaustive search of {p:,} columns, {largest} at a time at most, has {size} subsets"
    advice = "lower nvmax, or use method='forward', 'seqrep' or glmnet"
    # With no more rows than columns, large subsets fit exactly, and their RSS bounds nothing.
    limit = MAX_UNPRUNED_SUBSETS if p >= rank else MAX_SUBSETS if p > MAX_PRUNED_COLUMNS else math.inf
    if count > limit:
        raise ValueError(f"{search}, and could not finish: {advice}")
    if count > QUICK_SUBSETS and (p > MAX_USUAL_COLUMNS or nbest > MAX_USUAL_NBEST) and not really_big:
        raise ValueError(f"{search}, and may be slow: give really_big=True, {advice}")
    check_fits((largest + 1) * p, p, "the exhaustive search", advice)

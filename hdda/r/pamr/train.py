"""``pamr_train`` and ``pamr_predict``: nearest shrunken centroids."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.shrunken_centroids import PATH_LENGTH, standard_errors
from hdda.conditions import quoted
from hdda.frames.columns import level_name
from hdda.inputs.arguments import check_count, check_flag, check_number, match_arg
from hdda.inputs.labels import Labels
from hdda.inputs.model_data import check_poolable, model_data
from hdda.inputs.vectors import read_numbers
from hdda.model import Call
from hdda.r.pamr.fit import PamrFit, PamrRows, check_fit
from hdda.r.pamr.path import predict_path
from hdda.r.pamr.settings import (
    SIGNS,
    PamrOptions,
    distances_from,
    read_scales,
    read_weights,
    take_subsets,
)

MAX_THRESHOLDS = 100_000
# A fit keeps its data for refitting. Larger data are only referred to, and checked for edits when used.
MAX_BYTES_COPIED = 2**23


def pamr_train(
    x: Any,
    y: Any = None,
    gene_subset: Any = None,
    sample_subset: Any = None,
    threshold: Any = None,
    n_threshold: int = PATH_LENGTH,
    scale_sd: bool = True,
    threshold_scale: Any = None,
    se_scale: Any = None,
    offset_percent: float = 50,
    hetero: Any = None,
    prior: Any = None,
    remove_zeros: bool = True,
    sign_contrast: str = "both",
    *,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
) -> PamrFit:
    """Fit nearest shrunken centroids (Tibshirani and others, 2002), as R's ``pamr.train`` does.

    Each class's centroid is moved towards the overall centroid by soft thresholding, which leaves most
    genes out. The whole path of thresholds takes one pass over ``x``.

    Parameters
    ----------
    x : array or data frame of shape (samples, genes), or str
        Samples in rows, unlike in R; or a formula.
    y : array-like of shape (samples,)
        The classes, or the table of a formula.
    gene_subset, sample_subset : logical array or positions from 0, optional
        The genes and samples to use.
    threshold : float or array-like, optional
        By default ``n_threshold`` equal steps from 0 to the first that leaves no gene.
    n_threshold : int
    scale_sd : bool
        Divide each gene by its pooled standard deviation plus an offset.
    threshold_scale : array-like or dict by class, optional
        What the threshold is multiplied by in each class; 1 by default.
    se_scale : array-like or dict by class, optional
        The standard error of each class's contrast; ``sqrt(1 / n_k - 1 / n)`` by default.
    offset_percent : float
        The offset is this percentile of the standard deviations.
    hetero : class label, optional
        Replace each value by its distance from this class's centroid.
    prior : array-like or dict by class, optional
        The class proportions by default.
    remove_zeros : bool
        End the path at its first threshold that leaves no gene.
    sign_contrast : {"both", "positive", "negative"}
        The directions in which a class's centroid may differ from the overall one.
    data : data frame, optional
        The table of a formula.
    subset : str or logical array, optional
        The rows to use.
    na_action : {"na.omit", "na.exclude", "na.fail"}
        With a formula, what to do about incomplete rows.

    Returns
    -------
    PamrFit

    Examples
    --------
    >>> from hdda import datasets
    >>> x, y = datasets.khan2001()
    >>> fit = pamr_train(x, y, n_threshold=4)
    >>> fit.nonzero.tolist(), fit.errors.tolist()
    ([2308, 291, 24, 0], [0, 2, 5, 59])
    """
    if isinstance(x, dict) and y is None and {"x", "y"} <= x.keys():
        raise TypeError("in place of R's list of data, pass x and y apart, with the samples in rows")
    given = model_data(x, y, data=data, subset=subset, na_action=na_action)
    n_given = len(y if given.frame is None else given.frame.data)
    genes, samples = take_subsets(given, n_given, gene_subset, sample_subset)
    labels = samples.labels
    check_poolable(labels)
    ones = np.ones(labels.n_classes)
    options = PamrOptions(
        ones if threshold_scale is None else read_scales(threshold_scale, labels, "threshold_scale"),
        standard_errors(labels.counts) if se_scale is None else read_scales(se_scale, labels, "se_scale"),
        labels.counts / len(samples.x) if prior is None else read_weights(prior, labels),
        check_number(offset_percent, "offset_percent", 0, 100),
        check_flag(scale_sd, "scale_sd"),
        match_arg(sign_contrast, tuple(SIGNS), "sign_contrast"),
        None if hetero is None else _read_class(hetero, labels),
    )
    origin = options.origin(samples.x, labels.codes)
    training = ClassStatistics(distances_from(origin, samples.x), labels.codes, labels.n_classes)
    centroids = options.centroids(training)
    if threshold is None:
        path = centroids.default_path(check_count(n_threshold, "n_threshold", 1, MAX_THRESHOLDS))
    else:
        path = read_numbers(threshold, "threshold", 0, 1e300)
    sizes = centroids.path_sizes(path)
    if check_flag(remove_zeros, "remove_zeros") and not sizes.all():
        path, sizes = path[: sizes.argmin() + 1], sizes[: sizes.argmin() + 1]
    score = partial(centroids.path_blocks, thresholds=path.copy(), prior=options.prior)
    predictions = predict_path(score, training.x, samples.rows, labels, len(path))
    if samples.x.nbytes <= MAX_BYTES_COPIED:
        samples = replace(samples, x=samples.x.copy(order="K"))
    return PamrFit(
        Call.of(pamr_train, locals(), given),
        given.blueprint,
        PamrRows(samples, predictions),
        labels.without_rows(),
        centroids,
        threshold=path,
        errors=predictions.misses.sum(axis=0),
        _sizes=sizes,
        _means=training.means,
        _origin=origin,
        _options=options,
        _gene_subset=genes.positions,
    )


def pamr_predict(
    fit: PamrFit,
    newx: Any = None,
    threshold: float | None = None,
    type: str = "class",
    prior: Any = None,
    threshold_scale: Any = None,
) -> Any:
    """Predict from shrunken centroids at one threshold, as R's ``pamr.predict`` does.

    Parameters
    ----------
    fit : PamrFit
    newx : array or data frame of shape (samples, genes)
        Named columns are matched by name. The centroids and the surviving genes do not need it.
    threshold : float
        Any value; it need not be on the fit's path.
    type : {"class", "posterior", "centroid", "nonzero"}
    prior, threshold_scale : array-like or dict by class, optional
        The fit's by default.

    Returns
    -------
    Series, DataFrame or array
        The classes; the (samples, classes) probabilities; the (genes, classes) shrunken centroids; or the
        positions, from 0, of the surviving genes among those in use.

    Examples
    --------
    >>> from hdda import datasets
    >>> x, y = datasets.khan2001()
    >>> fit = pamr_train(x, y)
    >>> len(pamr_predict(fit, x, threshold=4, type="nonzero"))
    83
    """
    return check_fit(fit).predict(newx, threshold, type, prior, threshold_scale)


def _read_class(label: Any, labels: Labels) -> int:
    if level_name(label) not in labels.levels:
        raise ValueError(f"hetero must be one of the classes {quoted(labels.levels)}, not {label!r}")
    return labels.levels.index(level_name(label))

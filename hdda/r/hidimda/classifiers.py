"""HiDimDA's four classifiers: select features, estimate their covariance, and solve."""

from typing import Any

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.covariance.classical import diagonal, fisher, thomaz
from hdda.classification.covariance.factor import fit_factor_model
from hdda.classification.covariance.targets import Target, fisher_sun_intensity, towards_target
from hdda.classification.linear import fit_linear
from hdda.classification.posterior import best_class
from hdda.classification.tuning import split_off
from hdda.folds import Folds, sliced_folds, tuning_folds
from hdda.inputs.arguments import check_count, check_flag, match_arg
from hdda.inputs.vectors import read_numbers
from hdda.r.hidimda.forms import FactorMatrix, ShrunkenMatrix
from hdda.r.hidimda.pipeline import Estimate, Fit, Pipeline, Selector
from hdda.r.hidimda.select import SelectV

_TARGETS: dict[str, Target] = {"CnstDiag": "constant", "Idntty": "identity", "VarDiag": "variances"}


def Dlda(
    x: Any = None,
    grouping: Any = None,
    prior: Any = "proportions",
    VSelfunct: Selector = SelectV,
    ldafun: str = "canonical",
    *,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
    **selection: Any,
) -> Fit:
    """Fit diagonal linear discriminant analysis to selected features.

    Parameters
    ----------
    x, grouping : matrix and vector
        Samples in rows, and their classes. Or a formula and its table.
    prior : "proportions", vector or dict
    VSelfunct : function or "none"
        Takes the data and the grouping, and returns the positions to keep as ``vkptInd``.
    ldafun : {"canonical", "classification"}
        The form of the result. Both classify alike.
    data : matrix or DataFrame, optional
        R's name for ``x``, or the table of a formula.
    subset : str or logical array, optional
        The rows to use.
    na_action : {"na.omit", "na.exclude", "na.fail"}
        With a formula, what to do about incomplete rows.
    **selection
        Arguments of ``VSelfunct``, such as `SelectV`'s ``Selmethod`` and ``maxp``.

    Returns
    -------
    CanonicalFit or ClassificationFit

    Examples
    --------
    >>> from hdda import datasets
    >>> x, y = datasets.prostate()
    >>> fit = Dlda(x, y, Selmethod="fixedp", maxp=50)
    >>> fit.nvkpt, len(fit.predict(x).class_)
    (50, 102)
    """
    pipeline = Pipeline.read(Dlda, locals())
    return pipeline.fit(lambda part: (diagonal(part), {}))


def Mlda(
    x: Any = None,
    grouping: Any = None,
    prior: Any = "proportions",
    StddzData: bool = True,
    VSelfunct: Selector = SelectV,
    ldafun: str = "canonical",
    PCAstep: bool = False,
    *,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
    **selection: Any,
) -> Fit:
    """Fit maximum uncertainty discriminant analysis (Thomaz, Kitani and Gillies 2006).

    The covariance's eigenvalues that lie below their mean are raised to it.

    Parameters
    ----------
    x, grouping, prior, VSelfunct, ldafun, data, subset, na_action, **selection
        As for `Dlda`.
    StddzData : bool
        Whether to work on the correlations.
    PCAstep : bool
        Must be False: no projection is needed to save memory.

    Returns
    -------
    CanonicalFit or ClassificationFit

    Examples
    --------
    >>> from hdda import datasets
    >>> Mlda(*datasets.khan2001(), Selmethod="fixedp", maxp=100).scaling.shape
    (100, 4)
    """
    if check_flag(PCAstep, "PCAstep"):
        raise ValueError("PCAstep=True is not supported: Mlda fits any number of features without it")
    pipeline = Pipeline.read(Mlda, locals())
    return pipeline.fit(lambda part: (thomaz(part, check_flag(StddzData, "StddzData")), {}))


def Slda(
    x: Any = None,
    grouping: Any = None,
    prior: Any = "proportions",
    StddzData: bool = True,
    VSelfunct: Selector = SelectV,
    Trgt: str = "CnstDiag",
    minp: int = 20,
    ldafun: str = "canonical",
    *,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
    **selection: Any,
) -> Fit:
    """Fit discriminant analysis with Fisher and Sun's (2011) shrunken covariance.

    Parameters
    ----------
    x, grouping, prior, VSelfunct, ldafun, data, subset, na_action, **selection
        As for `Dlda`.
    StddzData : bool
        Whether to work on the correlations.
    Trgt : {"CnstDiag", "Idntty", "VarDiag"}
        The target: the mean variance times the identity, the identity, or the variances.
    minp : int
        With fewer features than this, the covariance is not shrunk.

    Returns
    -------
    CanonicalFit or ClassificationFit
        With the field ``SSig``.

    Examples
    --------
    >>> from hdda import datasets
    >>> 0 < Slda(*datasets.alon(), Selmethod="fixedp", maxp=100).SSig.Intst < 1
    True
    """
    target = _TARGETS[match_arg(Trgt, list(_TARGETS), "Trgt")]
    standardize, fewest = check_flag(StddzData, "StddzData"), check_count(minp, "minp", 0)
    pipeline = Pipeline.read(Slda, locals())
    return pipeline.fit(lambda part: _shrunken(part, target, standardize, fewest))


def RFlda(
    x: Any = None,
    grouping: Any = None,
    q: int | str = 1,
    prior: Any = "proportions",
    CorrAp: bool = True,
    maxq: int = 5,
    VSelfunct: Selector = SelectV,
    ldafun: str = "canonical",
    nstarts: int = 1,
    CVqtrials: Any = (1, 2, 3),
    CVqfolds: int = 3,
    CVqrep: int = 1,
    CVqStrt: bool = True,
    *,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
    **selection: Any,
) -> Fit:
    """Fit discriminant analysis with the nearest q-factor covariance (Duarte Silva 2011).

    Parameters
    ----------
    x, grouping, prior, VSelfunct, ldafun, data, subset, na_action, **selection
        As for `Dlda`.
    q : int or "CVq"
        The number of factors, or ``"CVq"`` to choose it by cross-validation, with the features
        selected anew in each fold. Zero gives `Dlda`.
    CorrAp : bool
        Whether to approximate the correlations, and not the covariances.
    maxq : int
        The largest ``q`` allowed.
    nstarts : int
        Must be 1: the search starts from the principal components.
    CVqtrials : vector
        The numbers of factors to try. The first with the least error wins.
    CVqfolds, CVqrep : int
        The numbers of folds and of repetitions, which are drawn from R's random stream.
    CVqStrt : bool
        Whether to stratify the folds.

    Returns
    -------
    CanonicalFit or ClassificationFit
        With the fields ``q`` and ``SigFq``.

    Examples
    --------
    >>> from hdda import datasets
    >>> RFlda(*datasets.alon(), q=2, Selmethod="fixedp", maxp=50).SigFq.B.shape
    (50, 2)
    """
    if check_count(nstarts, "nstarts") > 1:
        raise ValueError("nstarts above 1 is not supported: the factors start from the principal components")
    standardize, most = check_flag(CorrAp, "CorrAp"), check_count(maxq, "maxq", 0, 1000)
    pipeline = Pipeline.read(RFlda, locals())
    if isinstance(q, str):
        match_arg(q, ["CVq"], "q, if not a number,")
        trials = [check_count(each, "CVqtrials", 0) for each in read_numbers(CVqtrials, "CVqtrials", 0, most)]
        n_folds = check_count(CVqfolds, "CVqfolds", 2, pipeline.training.n_samples)
        dealing = pipeline.training.labels, n_folds, check_flag(CVqStrt, "CVqStrt")
        folds = [fold for _ in range(check_count(CVqrep, "CVqrep")) for fold in sliced_folds(*dealing)]
        q = trials[int(_factor_risks(pipeline, trials, folds, standardize).argmin())]
    n_factors = check_count(q, "q, which maxq limits,", 0, most)
    return pipeline.fit(lambda part: _factors(part, n_factors, standardize))


def _shrunken(part: ClassStatistics, target: Target, standardize: bool, fewest: int) -> Estimate:
    enough = part.n_features >= fewest
    intensity = fisher_sun_intensity(part, target, standardize) if enough else 0.0
    covariance = towards_target(part, intensity, target, standardize) if enough else fisher(part)
    residuals = part.residuals(standardize)
    eigenvalues = residuals.spectrum.values[: residuals.spectrum.rank]
    unit = 1 if standardize else residuals.scale[0] ** 2
    return covariance, {"SSig": ShrunkenMatrix(intensity, eigenvalues * unit)}


def _factors(part: ClassStatistics, q: int, standardize: bool) -> Estimate:
    """Fit the model, and rotate its loadings to be lower triangular with a positive diagonal."""
    model = fit_factor_model(part, q, standardize)
    upper = np.linalg.qr(model.loadings.T).R
    loadings = np.zeros_like(model.loadings)
    loadings[:, : len(upper)] = upper.T * np.where(np.diagonal(upper) < 0, -1, 1)
    return model.covariance, {"SigFq": FactorMatrix(loadings, model.specific)}


@single_blas_thread()
def _factor_risks(pipeline: Pipeline, trials: list[int], folds: Folds, standardize: bool) -> Vector:
    """Cross-validate each number of factors, weighting the classes' error rates by their priors."""
    training = pipeline.training
    misses, tests = np.zeros((len(trials), training.n_classes)), np.zeros(training.n_classes)
    for rest, rows, truth in split_off(training, tuning_folds(folds, training.labels)):
        kept, part = pipeline.select(rest)
        tests += np.bincount(truth, minlength=training.n_classes)
        for counts, q in zip(misses, trials, strict=True):
            rule = fit_linear(part, fit_factor_model(part, q, standardize).covariance, pipeline.prior)
            wrong = best_class(rule.on_features(kept).scores(rows)) != truth
            counts += np.bincount(truth[wrong], minlength=training.n_classes)
    return misses / np.maximum(tests, 1) @ pipeline.prior

"""The three shrinkage estimates from which ``sda``, ``catscore`` and ``sda_ranking`` all start."""

from dataclasses import dataclass
from typing import Any

from hdda._typing import Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.covariance.shrinkage import shrink_frequencies, shrinkage
from hdda.classification.covariance.woodbury import Covariance
from hdda.inputs.arguments import check_flag
from hdda.inputs.model_data import ModelData, model_data
from hdda.r.intensities import Intensity, warn_if_singular, warn_of_zero_scales


@dataclass(frozen=True)
class Estimates:
    """The input, the shrunken priors and covariance, and R's attributes for the intensities."""

    data: ModelData
    training: ClassStatistics
    prior: Vector
    covariance: Covariance
    attributes: dict[str, Any]


def estimate(
    x: Any,
    y: Any,
    rows: dict[str, Any],
    lambda_: Any,
    lambda_var: Any,
    lambda_freqs: Any,
    diagonal: Any,
    verbose: Any,
) -> Estimates:
    """Check sda's arguments and shrink the frequencies, variances and correlations.

    ``rows`` holds the further arguments of `model_data`.
    """
    correlations = Intensity.read("lambda", lambda_, verbose)
    variances = Intensity.read("lambda.var", lambda_var, verbose)
    frequencies = Intensity.read("lambda.freqs", lambda_freqs, verbose)
    diagonal = check_flag(diagonal, "diagonal")
    read = model_data(x, y, names=("Xtrain", "L"), **rows)
    training = read.class_statistics()

    prior = shrink_frequencies(training.counts, frequencies.given)
    shrunk = shrinkage(training, 1.0 if diagonal else correlations.given, variances.given)
    attributes = frequencies.report(prior.intensity) | variances.report(shrunk.variance_intensity)
    if not diagonal:
        attributes |= correlations.report(shrunk.correlation_intensity)
        warn_of_zero_scales(len(training.residuals().flat))
        warn_if_singular(shrunk.covariance)
    return Estimates(read, training, prior.values, shrunk.covariance, attributes)

"""From a checked input to the training set of a rule with a pooled covariance."""

from hdda.classification.training import Training
from hdda.inputs.training import TrainingData


def pooled_training(data: TrainingData) -> Training:
    """Return the training set, refusing one from which no variance can be pooled."""
    n, n_classes = len(data.x), data.labels.n_classes
    if n <= n_classes:
        raise ValueError(f"each of the {n} rows is a class of its own, so no variance can be estimated")
    return Training(data.x, data.labels.codes, n_classes)

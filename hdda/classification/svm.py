"""Support vector machines: libsvm finds the dual weights, and matrix products do the rest."""

import itertools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.scaling import standardized

C_CLASSIFICATION = "C-classification"
NU_CLASSIFICATION = "nu-classification"
ONE_CLASS = "one-classification"
EPS_REGRESSION = "eps-regression"
NU_REGRESSION = "nu-regression"
CLASSIFICATION_TYPES = (C_CLASSIFICATION, NU_CLASSIFICATION)
REGRESSION_TYPES = (EPS_REGRESSION, NU_REGRESSION)
# Both are in the order of libsvm's numeric codes.
TYPES = (*CLASSIFICATION_TYPES, ONE_CLASS, *REGRESSION_TYPES)
KERNELS = ("linear", "polynomial", "radial", "sigmoid")

_BLOCK_ENTRIES = 1 << 18
# The kernel matrix is precomputed up to this many rows, and beyond if it is no larger than the data.
_MAX_PRECOMPUTED_ROWS = 2500
# In multiply-adds: a kernel value costs one for each feature, and a fixed amount besides.
_KERNEL_VALUE_OVERHEAD = 60
_WORK_FOR_SUBPROCESS = 5e10
_SEEDS = np.random.RandomState(0)  # shared, since seeding one takes as long as a small fit


@dataclass(frozen=True)
class Kernel:
    """u'v, (gamma u'v + coef0)^degree, exp(-gamma |u - v|^2) or tanh(gamma u'v + coef0)."""

    name: str = "linear"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def between(self, u: Matrix, v: Matrix) -> Matrix:
        """The kernel of each row of ``u`` with each row of ``v``."""
        values = u @ v.T
        if self.name == "linear":
            return values
        if self.name == "radial":
            values -= np.einsum("ij,ij->i", u, u)[:, None] / 2
            values -= np.einsum("ij,ij->i", v, v) / 2
            values *= 2 * self.gamma
            return np.exp(np.minimum(values, 0, out=values), out=values)
        values *= self.gamma
        values += self.coef0
        if self.name == "sigmoid":
            return np.tanh(values, out=values)
        power = np.ones_like(values)
        for bit in f"{self.degree:b}":  # repeated squaring is many times quicker than pow
            power *= power
            if bit == "1":
                power *= values
        return power


@dataclass(frozen=True)
class SvmParameters:
    """libsvm's parameters. ``class_weights`` multiply the cost."""

    type: str = C_CLASSIFICATION
    kernel: Kernel = Kernel()
    cost: float = 1.0
    nu: float = 0.5
    epsilon: float = 0.1
    class_weights: Vector | None = None
    tolerance: float = 1e-3
    shrinking: bool = True
    cache_size: float = 200.0

    @property
    def has_classes(self) -> bool:
        """Whether the response holds classes."""
        return self.type in CLASSIFICATION_TYPES

    @property
    def has_nu(self) -> bool:
        """Whether ``nu`` bounds the share of support vectors."""
        return self.type in (NU_CLASSIFICATION, ONE_CLASS, NU_REGRESSION)


@dataclass(frozen=True)
class Machine:
    """Decision functions sum_s weight_s K(x, x_s) - rho: one for each pair of classes, or one in all."""

    kernel: Kernel
    classes: Positions  # in the order of their first rows; empty if there are none
    support: Positions  # rows of the training data, class by class
    n_support: Positions  # in each class
    dual: Matrix  # libsvm's layout: a vector's weights against each of the other classes
    rho: Vector
    origin: Vector  # subtracted from each row for accuracy, if the kernel is invariant to shifts
    vectors: Matrix  # the support vectors less the origin
    hyperplanes: Matrix | None = None  # (p, pairs) for the linear kernel

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """Places in ``classes``. A positive decision is for the first."""
        return list(itertools.combinations(range(len(self.classes)), 2))

    def decisions(self, x: Matrix) -> Matrix:
        """The value of each decision function for each row."""
        out = np.empty((len(x), len(self.rho)))
        height = max(64, _BLOCK_ENTRIES // max(self.vectors.shape))
        for start in range(0, len(x), height):
            rows = x[start : start + height] - self.origin
            if self.hyperplanes is None:
                out[start : start + height] = self.combine(self.kernel.between(rows, self.vectors))
            else:
                with single_blas_thread(rows.size * len(self.rho)):
                    out[start : start + height] = rows @ self.hyperplanes
        out -= self.rho
        return out

    def combine(self, values: Matrix) -> Matrix:
        """Each decision function's weighted sum of ``values``, which has a column for each support vector."""
        if len(self.classes) <= 2:
            return values @ self.dual
        ends = np.cumsum(self.n_support)
        parts = [slice(end - count, end) for end, count in zip(ends, self.n_support, strict=True)]
        sums = np.array([self.dual[part].T @ values[:, part].T for part in parts])
        first, second = np.transpose(self.pairs)
        combined: Matrix = (sums[first, second - 1] + sums[second, first]).T
        return combined

    def votes(self, decisions: Matrix) -> Matrix:
        """How many of its contests each of ``classes`` wins."""
        first, second = np.eye(len(self.classes))[np.transpose(self.pairs)]
        votes: Matrix = (decisions > 0) @ (first - second) + second.sum(axis=0)
        return votes

    def classify(self, decisions: Matrix) -> Positions:
        """The class with most votes; of tied ones, the first in ``classes``."""
        return self.classes[self.votes(decisions).argmax(axis=1)]


def fit_machine(x: Matrix, y: Vector | Positions | None, parameters: SvmParameters) -> Machine:
    """Fit finite features to class numbers, to a numeric response, or to none."""
    kernel, (n, p) = parameters.kernel, x.shape
    classes, class_weight = np.empty(0, np.intp), None
    if parameters.has_classes:
        assert y is not None
        present, first_rows, y = np.unique(y, return_index=True, return_inverse=True)
        order = np.argsort(first_rows)
        classes, y = present[order].astype(np.intp), np.argsort(order)[y]
        if parameters.class_weights is not None:
            class_weight = dict(enumerate(parameters.class_weights[classes]))
    shift_invariant = kernel.name == "radial" or (kernel.name == "linear" and parameters.type != ONE_CLASS)
    origin = x.mean(axis=0) if shift_invariant else np.zeros(p)
    x = np.subtract(x, origin, order="C")
    precomputed = n <= max(_MAX_PRECOMPUTED_ROWS, p)
    with np.errstate(over="ignore", invalid="ignore"), single_blas_thread(n * n * p):
        data = kernel.between(x, x) if precomputed else x
        diagonal = data.diagonal() if precomputed else np.einsum("ij,ij->i", x, x)
    if not (np.abs(diagonal) < np.finfo(np.float32).max).all():  # libsvm caches in single precision
        raise ValueError("the kernel overflows; scale x")
    model = _estimator(parameters, precomputed, n, class_weight)
    if not precomputed and n * n * (p + _KERNEL_VALUE_OVERHEAD) > _WORK_FOR_SUBPROCESS:
        from joblib import Parallel, delayed

        # libsvm never checks for signals, so Ctrl-C can stop a long fit only by ending its process.
        (model,) = Parallel(n_jobs=2, backend="loky", max_nbytes=None)([delayed(_fit)(model, data, y)])
    else:
        _fit(model, data, y)
    sign = -1 if len(classes) == 2 else 1  # scikit-learn flips libsvm's signs for two classes
    support = model.support_.astype(np.intp)
    n_support = model.n_support_.astype(np.intp)
    dual, rho = sign * model.dual_coef_.T + 0.0, -sign * model.intercept_
    machine = Machine(
        kernel=kernel,
        classes=classes,
        support=support,
        n_support=n_support,
        dual=dual,
        rho=rho,
        origin=origin,
        vectors=x[support],
    )
    if kernel.name == "linear":
        with single_blas_thread(machine.vectors.size * len(rho)):
            return replace(machine, hyperplanes=machine.combine(machine.vectors.T))
    return machine


def _estimator(
    parameters: SvmParameters, precomputed: bool, n: int, class_weight: dict[int, float] | None
) -> Any:
    from sklearn import svm

    kernel = parameters.kernel
    kinds: dict[str, tuple[Any, dict[str, Any]]] = {
        C_CLASSIFICATION: (svm.SVC, {"C": parameters.cost, "class_weight": class_weight}),
        NU_CLASSIFICATION: (svm.NuSVC, {"nu": parameters.nu}),
        ONE_CLASS: (svm.OneClassSVM, {"nu": parameters.nu}),
        EPS_REGRESSION: (svm.SVR, {"C": parameters.cost, "epsilon": parameters.epsilon}),
        NU_REGRESSION: (svm.NuSVR, {"C": parameters.cost, "nu": parameters.nu}),
    }
    kind, arguments = kinds[parameters.type]
    name = {"polynomial": "poly", "radial": "rbf"}.get(kernel.name, kernel.name)
    model = kind(
        kernel="precomputed" if precomputed else name,
        gamma=kernel.gamma,
        degree=kernel.degree,
        coef0=kernel.coef0,
        tol=parameters.tolerance,
        shrinking=parameters.shrinking,
        cache_size=parameters.cache_size,
        max_iter=min(max(10**7, 100 * n), 2**31 - 1),
        **arguments,
    )
    # No fit here is random, but without a seed each draws from NumPy's global stream. The regressions and
    # the one-class machine take none as an argument.
    model.random_state = _SEEDS
    return model


def _fit(model: Any, data: Matrix, y: Vector | Positions | None) -> Any:
    """Run libsvm, which releases the GIL, without repeating the checks of the input."""
    import sklearn

    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        return model.fit(data, y)


@dataclass(frozen=True)
class SupportVectorRule:
    """A machine on standardised features. Its scores rank the classes, but are no log posteriors."""

    machine: Machine
    centre: Vector
    inverse_scale: Vector
    n_features: int

    def scores(self, x: Matrix) -> Matrix:
        """Each class's votes. Ties are broken by its summed decision values, mapped into (-1/2, 1/2)."""
        decisions = self.machine.decisions((x - self.centre) * self.inverse_scale)
        first, second = np.eye(len(self.machine.classes))[np.transpose(self.machine.pairs)]
        scores = self.machine.votes(decisions) + np.arctan(decisions @ (first - second)) / 4
        return scores[:, np.argsort(self.machine.classes)]


def fit_svm(
    training: ClassStatistics,
    kernel: str = "linear",
    cost: float = 1.0,
    gamma: float | None = None,
    prior: Vector | None = None,
) -> SupportVectorRule:
    """A machine on standardised features, one class against another. ``gamma`` is 1 / p by default.

    A ``prior`` weights each class's cost by its ratio to the class's share of the rows.
    """
    standard, centre, inverse_scale = standardized(training.x)
    gamma = 1 / training.n_features if gamma is None else gamma
    weights = None if prior is None else prior / training.proportions
    parameters = SvmParameters(kernel=Kernel(kernel, gamma), cost=cost, class_weights=weights)
    machine = fit_machine(standard, training.labels, parameters)
    return SupportVectorRule(machine, centre, inverse_scale, training.n_features)

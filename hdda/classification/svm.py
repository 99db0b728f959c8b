"""Support vector machines: libsvm finds the dual weights, and matrix products do the rest."""

import itertools
import threading
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hdda._typing import Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.scaling import standardized

TYPES = ("C-classification", "nu-classification", "one-classification", "eps-regression", "nu-regression")
KERNELS = ("linear", "polynomial", "radial", "sigmoid")
_BLOCK = 1 << 18
_GRAM_ROWS = 2500  # up to here the kernel matrix is formed whole, and beyond if the data are no smaller
_SMALL_FIT = 300
_LONG_START = 1e10  # multiply-adds; a kernel value costs p of them, and about 60 more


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
class Settings:
    """libsvm's parameters. ``class_weights`` multiply the cost."""

    type: str = TYPES[0]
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
        return self.type in TYPES[:2]

    @property
    def has_nu(self) -> bool:
        """Whether ``nu`` bounds the share of support vectors."""
        return self.type in (*TYPES[1:3], TYPES[4])


@dataclass(frozen=True)
class Machine:
    """Decision functions sum_s weight_s K(x, x_s) - rho: one for each pair of classes, or one in all."""

    kernel: Kernel
    classes: Positions  # in the order of their first rows; empty if there are none
    support: Positions  # rows of the training data, class by class
    n_support: Positions  # in each class
    dual: Matrix  # libsvm's layout: a vector's weights against each of the other classes
    rho: Vector
    origin: Vector  # taken from each row, where that leaves the decisions as they are
    vectors: Matrix  # the support vectors less the origin
    hyperplanes: Matrix | None  # (p, pairs) for the linear kernel

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """Places in ``classes``. A positive decision is for the first."""
        return list(itertools.combinations(range(len(self.classes)), 2))

    def decisions(self, x: Matrix) -> Matrix:
        """The value of each decision function for each row."""
        out = np.empty((len(x), len(self.rho)))
        height = max(64, _BLOCK // max(self.vectors.shape))
        for start in range(0, len(x), height):
            rows = x[start : start + height] - self.origin
            if self.hyperplanes is None:
                out[start : start + height] = self.combine(self.kernel.between(rows, self.vectors))
            else:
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


def fit_machine(x: Matrix, y: Vector | Positions | None, settings: Settings) -> Machine:
    """Fit finite features to class numbers, to a numeric response, or to none."""
    kernel, (n, p) = settings.kernel, x.shape
    classes, class_weight = np.empty(0, np.intp), None
    if settings.has_classes:
        assert y is not None
        present, first_rows, y = np.unique(y, return_index=True, return_inverse=True)
        order = np.argsort(first_rows)
        classes, y = present[order].astype(np.intp), np.argsort(order)[y]
        if settings.class_weights is not None:
            class_weight = dict(enumerate(settings.class_weights[classes]))
    shift_free = kernel.name == "radial" or (kernel.name == "linear" and settings.type != TYPES[2])
    origin = x.mean(axis=0) if shift_free else np.zeros(p)
    x = np.subtract(x, origin, order="C")
    whole = n <= max(_GRAM_ROWS, p)
    with np.errstate(over="ignore", invalid="ignore"):
        data = kernel.between(x, x) if whole else x
        own = data.diagonal() if whole else np.einsum("ij,ij->i", x, x)
    if not (np.abs(own) < np.finfo(np.float32).max).all():
        raise ValueError("the kernel overflows; scale x")
    model = _estimator(settings, whole, n, class_weight)
    if settings.has_nu and not whole and settings.nu * n * n * (p + 60) > _LONG_START:
        model = _fit_in_process(model, data, y)
    else:
        _fit_in_thread(model, data, y)
    sign = -1 if len(classes) == 2 else 1  # scikit-learn turns libsvm's signs round for two classes
    support = model.support_.astype(np.intp)
    n_support = model.n_support_.astype(np.intp)
    dual, rho = sign * model.dual_coef_.T + 0.0, -sign * model.intercept_
    machine = Machine(kernel, classes, support, n_support, dual, rho, origin, x[support], None)
    return (
        replace(machine, hyperplanes=machine.combine(machine.vectors.T))
        if kernel.name == "linear"
        else machine
    )


def _estimator(settings: Settings, precomputed: bool, n: int, class_weight: dict[int, float] | None) -> Any:
    from sklearn import svm

    kernel = settings.kernel
    kinds: dict[str, tuple[Any, dict[str, Any]]] = {
        "C-classification": (svm.SVC, {"C": settings.cost, "class_weight": class_weight}),
        "nu-classification": (svm.NuSVC, {"nu": settings.nu}),
        "one-classification": (svm.OneClassSVM, {"nu": settings.nu}),
        "eps-regression": (svm.SVR, {"C": settings.cost, "epsilon": settings.epsilon}),
        "nu-regression": (svm.NuSVR, {"C": settings.cost, "nu": settings.nu}),
    }
    kind, own = kinds[settings.type]
    name = {"polynomial": "poly", "radial": "rbf"}.get(kernel.name, kernel.name)
    return kind(
        kernel="precomputed" if precomputed else name,
        gamma=kernel.gamma,
        degree=kernel.degree,
        coef0=kernel.coef0,
        tol=settings.tolerance,
        shrinking=settings.shrinking,
        cache_size=settings.cache_size,
        max_iter=min(max(10**7, 100 * n), 2**31 - 1),
        **own,
    )


def _fit_in_process(model: Any, data: Matrix, y: Vector | Positions | None) -> Any:
    """A nu machine starts by summing nu n^2 kernel values, which only the end of its process can stop."""
    from joblib import Parallel, delayed

    return Parallel(n_jobs=2, backend="loky", max_nbytes=None)([delayed(model.fit)(data, y)])[0]


def _fit_in_thread(model: Any, data: Matrix, y: Vector | Positions | None) -> None:
    """libsvm never looks for signals, so a long fit runs on a thread of its own.

    On Ctrl-C ``data`` is overwritten with NaN, which ends the solver at the next kernel value it reads.
    """
    import sklearn

    outcome: Future[None] = Future()

    def fit() -> None:
        try:
            with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
                model.fit(data, y)
        except Exception as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(None)

    if len(data) <= _SMALL_FIT:
        fit()
    else:
        # A solver that calls BLAS must end before the interpreter does, which unloads BLAS.
        threading.Thread(target=fit, daemon=model.kernel == "precomputed").start()
    try:
        outcome.result()
    except KeyboardInterrupt:
        data.fill(np.nan)
        raise


@dataclass(frozen=True)
class SupportVectorRule:
    """A linear machine on standardised features. Its scores rank the classes, but are no log posteriors."""

    machine: Machine
    centre: Vector
    inverse_scale: Vector
    n_features: int

    def scores(self, x: Matrix) -> Matrix:
        """Each class's votes; its summed decisions, squeezed to less than a vote, break ties."""
        decisions = self.machine.decisions((x - self.centre) * self.inverse_scale)
        first, second = np.eye(len(self.machine.classes))[np.transpose(self.machine.pairs)]
        scores = self.machine.votes(decisions) + np.arctan(decisions @ (first - second)) / 4
        return scores[:, np.argsort(self.machine.classes)]


def fit_svm(training: ClassStatistics) -> SupportVectorRule:
    """The linear machine of cost 1 on standardised features, one class against another."""
    standard, centre, inverse_scale = standardized(training.x)
    machine = fit_machine(standard, training.labels, Settings())
    return SupportVectorRule(machine, centre, inverse_scale, training.n_features)

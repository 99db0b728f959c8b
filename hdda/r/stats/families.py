"""R's family objects: ``binomial``, ``poisson(link="sqrt")`` and the rest."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hdda._core.links import Distribution, Link
from hdda._typing import Array
from hdda.conditions import quoted
from hdda.printing.numbers import format_number
from hdda.printing.printable import Printable
from hdda.regression.families import Family

_LINKS = {
    "identity": Link.IDENTITY,
    "log": Link.LOG,
    "logit": Link.LOGIT,
    "probit": Link.PROBIT,
    "cauchit": Link.CAUCHIT,
    "cloglog": Link.CLOGLOG,
    "inverse": Link.INVERSE,
    "sqrt": Link.SQRT,
    "1/mu^2": Link.INVERSE_SQUARE,
}


class _Kind(NamedTuple):
    distribution: Distribution
    default_link: str
    estimates_dispersion: bool = True
    has_likelihood: bool = True


_FAMILIES = {
    "gaussian": _Kind(Distribution.GAUSSIAN, "identity"),
    "binomial": _Kind(Distribution.BINOMIAL, "logit", estimates_dispersion=False),
    "quasibinomial": _Kind(Distribution.BINOMIAL, "logit", has_likelihood=False),
    "poisson": _Kind(Distribution.POISSON, "log", estimates_dispersion=False),
    "quasipoisson": _Kind(Distribution.POISSON, "log", has_likelihood=False),
    "Gamma": _Kind(Distribution.GAMMA, "inverse"),
    "inverse.gaussian": _Kind(Distribution.INVERSE_GAUSSIAN, "1/mu^2"),
}
_NEGATIVE_BINOMIAL = _Kind(Distribution.NEGATIVE_BINOMIAL, "log")
# The names of statsmodels' classes.
STATSMODELS_FAMILIES = {
    Distribution.GAUSSIAN: "Gaussian",
    Distribution.BINOMIAL: "Binomial",
    Distribution.POISSON: "Poisson",
    Distribution.GAMMA: "Gamma",
    Distribution.INVERSE_GAUSSIAN: "InverseGaussian",
    Distribution.NEGATIVE_BINOMIAL: "NegativeBinomial",
}
STATSMODELS_LINKS = {
    "identity": "Identity",
    "log": "Log",
    "logit": "Logit",
    "probit": "Probit",
    "cauchit": "Cauchy",
    "cloglog": "CLogLog",
    "inverse": "InversePower",
    "sqrt": "Sqrt",
    "1/mu^2": "InverseSquared",
}


@dataclass(frozen=True, repr=False)
class GlmFamily(Printable):
    """A family for `glm`, with R's fields.

    Attributes
    ----------
    family, link : str
        R's names.
    """

    family: str
    link: str
    _theta: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.link, str) or self.link not in _LINKS:
            raise ValueError(f"link {self.link!r} not recognised: use {quoted(_LINKS, most=9)}")

    @property
    def _kind(self) -> _Kind:
        return _FAMILIES[self.family] if self._theta is None else _NEGATIVE_BINOMIAL

    @property
    def __name__(self) -> str:
        """The family as a call echoes it."""
        if self._theta is not None:
            link = "" if self.link == "log" else f', link = "{self.link}"'
            return f"negative_binomial({self._theta:g}{link})"
        usual = self.link == self._kind.default_link
        return self.family if usual else f'{self.family}(link = "{self.link}")'

    @property
    def _core(self) -> Family:
        """The distribution and link, for fits on arrays."""
        return Family(self._kind.distribution, _LINKS[self.link], self._theta)

    @property
    def _estimates_dispersion(self) -> bool:
        """Whether the dispersion is estimated; otherwise it is 1."""
        return self._kind.estimates_dispersion

    @property
    def _has_likelihood(self) -> bool:
        """False for the quasi families."""
        return self._kind.has_likelihood

    def linkfun(self, mu: ArrayLike) -> Array:
        """The linear predictor that gives the means ``mu``."""
        return self._core.link_function(np.array(mu, dtype=float))

    def linkinv(self, eta: ArrayLike) -> Array:
        """The means at the linear predictor ``eta``."""
        return self._core.means(_flat(eta))[0].reshape(np.shape(eta))

    def mu_eta(self, eta: ArrayLike) -> Array:
        """The derivative of the means in the linear predictor."""
        return self._core.means(_flat(eta))[1].reshape(np.shape(eta))

    def variance(self, mu: ArrayLike) -> Array:
        """The variance function."""
        return self._core.variances(_flat(mu)).reshape(np.shape(mu))

    def dev_resids(self, y: ArrayLike, mu: ArrayLike, wt: ArrayLike) -> Array:
        """Each row's term of the deviance."""
        y, mu = np.broadcast_arrays(_flat(y), _flat(mu))
        return _flat(wt) * self._core.deviances(y.copy(), mu.copy())

    def __str__(self) -> str:
        return f"\nFamily: {self.family} \nLink function: {self.link} \n"


def _flat(values: ArrayLike) -> Array:
    return np.asarray(values, dtype=float).ravel()


def shaped_family(theta: float, link: str) -> GlmFamily:
    """The negative binomial family, under R's name for it."""
    return GlmFamily(f"Negative Binomial({format_number(round(theta, 4))})", link, theta)


def as_family(family: Any) -> GlmFamily:
    """Read a family given as an object, a function, a name, or a statsmodels family."""
    if isinstance(family, str):
        name = family.replace("_", ".")
        if name not in _FAMILIES:
            raise ValueError(f"family must be one of {quoted(_FAMILIES, most=7)}, not {family!r}")
        return GlmFamily(name, _FAMILIES[name].default_link)
    family = family() if callable(family) else family
    if isinstance(family, GlmFamily):
        return family
    if not type(family).__module__.startswith("statsmodels."):
        raise TypeError(f"family must be a family such as binomial, not a {type(family).__name__}")
    kind, link_kind = type(family).__name__, type(family.link).__name__
    names = [name for name, each in _FAMILIES.items() if STATSMODELS_FAMILIES[each.distribution] == kind]
    links = [link for link, known in STATSMODELS_LINKS.items() if known == link_kind]
    if links and kind == "NegativeBinomial":
        return shaped_family(1 / family.alpha, links[0])
    if not (names and links):
        raise ValueError(f"statsmodels' family {kind} with link {link_kind} is not supported")
    return GlmFamily(names[0], links[0])


def gaussian(link: str = "identity") -> GlmFamily:
    """Normal errors of constant variance.

    Parameters
    ----------
    link : str
        ``"identity"``, ``"log"`` or ``"inverse"``.

    Returns
    -------
    GlmFamily

    Examples
    --------
    >>> gaussian().link
    'identity'
    """
    return GlmFamily("gaussian", link)


def binomial(link: str = "logit") -> GlmFamily:
    """Successes out of trials: the variance is ``mu (1 - mu)``.

    Parameters
    ----------
    link : str
        ``"logit"``, ``"probit"``, ``"cauchit"``, ``"cloglog"`` or ``"log"``.

    Returns
    -------
    GlmFamily

    Examples
    --------
    >>> binomial().link
    'logit'
    """
    return GlmFamily("binomial", link)


def quasibinomial(link: str = "logit") -> GlmFamily:
    """The binomial variance, times an estimated dispersion.

    Parameters
    ----------
    link : str
        As for `binomial`.

    Returns
    -------
    GlmFamily

    Examples
    --------
    >>> quasibinomial().link
    'logit'
    """
    return GlmFamily("quasibinomial", link)


def poisson(link: str = "log") -> GlmFamily:
    """Counts: the variance equals the mean.

    Parameters
    ----------
    link : str
        ``"log"``, ``"identity"`` or ``"sqrt"``.

    Returns
    -------
    GlmFamily

    Examples
    --------
    >>> poisson().link
    'log'
    """
    return GlmFamily("poisson", link)


def quasipoisson(link: str = "log") -> GlmFamily:
    """The Poisson variance, times an estimated dispersion.

    Parameters
    ----------
    link : str
        As for `poisson`.

    Returns
    -------
    GlmFamily

    Examples
    --------
    >>> quasipoisson().link
    'log'
    """
    return GlmFamily("quasipoisson", link)


def Gamma(link: str = "inverse") -> GlmFamily:
    """Positive values whose variance grows as the square of the mean.

    Parameters
    ----------
    link : str
        ``"inverse"``, ``"identity"`` or ``"log"``.

    Returns
    -------
    GlmFamily

    Examples
    --------
    >>> Gamma().link
    'inverse'
    """
    return GlmFamily("Gamma", link)


def inverse_gaussian(link: str = "1/mu^2") -> GlmFamily:
    """Positive values whose variance grows as the cube of the mean.

    Parameters
    ----------
    link : str
        ``"1/mu^2"``, ``"inverse"``, ``"identity"`` or ``"log"``.

    Returns
    -------
    GlmFamily

    Examples
    --------
    >>> inverse_gaussian().link
    '1/mu^2'
    """
    return GlmFamily("inverse.gaussian", link)

"""Powers that make a feature nearly normal, by maximum likelihood. NaN stands for no transformation."""

import numpy as np
from scipy import special

from hdda._typing import Matrix, Vector

_BOX_COX_POWERS = -2 + 0.1 * np.arange(41)
_YEO_JOHNSON_LIMIT = 3.0
# Brent's search gives caret's digits if it stops here.
_TOLERANCE = 1e-4


def box_cox_powers(x: Matrix, least_distinct: int) -> Vector:
    """Box and Cox's (1964) power of each positive column, in tenths from -2 to 2."""
    powers = np.full(x.shape[1], np.nan)
    for j, values in enumerate(_known_values(x)):
        if len(np.unique(values)) >= max(least_distinct, 2) and values.min() > 0:
            # Divided by their geometric mean, the values have the same Jacobian under every power.
            logs = np.log(values)
            logs -= logs.mean()
            spreads = [np.var(np.expm1(power * logs) / power if power else logs) for power in _BOX_COX_POWERS]
            powers[j] = _BOX_COX_POWERS[np.nanargmin(spreads)]
    return powers


def box_cox(x: Matrix, powers: Vector, fudge: float) -> Matrix:
    """A power within ``fudge`` of 0 is the logarithm, and one as near 1 leaves its column alone."""
    changed = np.abs(powers - 1) >= fudge
    transformed = x.copy(order="K")
    positive = np.where(x[:, changed] > 0, x[:, changed], np.nan)
    transformed[:, changed] = special.boxcox(positive, np.where(np.abs(powers) < fudge, 0, powers)[changed])
    return transformed


def yeo_johnson_powers(x: Matrix, least_distinct: int) -> Vector:
    """Yeo and Johnson's (2000) power of each column, if it lies between -3 and 3."""
    from scipy.optimize import fminbound

    powers = np.full(x.shape[1], np.nan)
    for j, values in enumerate(_known_values(x)):
        if len(np.unique(values)) >= max(least_distinct, 2):
            signs, logs = np.where(values < 0, -1.0, 1.0), np.log1p(np.abs(values))
            arguments = (signs, logs, float(np.mean(signs * logs)))
            power = fminbound(_deviance, -_YEO_JOHNSON_LIMIT, _YEO_JOHNSON_LIMIT, arguments, _TOLERANCE)
            powers[j] = power if abs(power) < _YEO_JOHNSON_LIMIT - 1e-3 else np.nan
    return powers


def yeo_johnson(x: Matrix, powers: Vector) -> Matrix:
    """Each column under its power."""
    signs = np.where(x < 0, -1.0, 1.0)
    return np.where(np.isnan(powers), x, _from_logs(signs, np.log1p(np.abs(x)), powers))


def _from_logs(signs: np.ndarray, logs: np.ndarray, powers: Vector | float) -> np.ndarray:
    """Negative values take the power 2 - p."""
    transformed: np.ndarray = signs * logs * special.exprel((1 + signs * (powers - 1)) * logs)
    return transformed


def _deviance(power: float, signs: Vector, logs: Vector, mean_log: float) -> float:
    """Minus the profile log-likelihood of one row."""
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        return float(np.log(np.var(_from_logs(signs, logs, power))) / 2 - (power - 1) * mean_log)


def _known_values(x: Matrix) -> list[Vector]:
    return [column[~np.isnan(column)] for column in x.T]

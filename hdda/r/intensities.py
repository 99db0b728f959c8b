"""The shrinkage intensities as sda and corpcor take them in and report them."""

from dataclasses import dataclass
from typing import Any

from hdda.classification.covariance.woodbury import Covariance
from hdda.conditions import warn
from hdda.inputs.arguments import check_flag, check_number
from hdda.printing.numbers import format_number

_SHRUNKEN_QUANTITY = {
    "lambda": "correlation matrix",
    "lambda.var": "variance vector",
    "lambda.freqs": "frequencies",
}


@dataclass(frozen=True)
class Intensity:
    """One intensity, under its name in R: ``given`` is None if it is to be estimated."""

    name: str
    given: float | None
    verbose: bool

    @classmethod
    def read(cls, name: str, value: Any, verbose: Any) -> "Intensity":
        """Check the user's argument."""
        argument = "lambda_" if name == "lambda" else name.replace(".", "_")
        given = None if value is None else check_number(value, argument, 0, 1)
        return cls(name, given, check_flag(verbose, "verbose"))

    def check_size(self, n: int, argument: str) -> None:
        """Require three rows: with two, the squared residuals are equal and their variance is zero."""
        if self.given is None and n < 3:
            raise ValueError(f"estimating {self.name} takes at least 3 rows, but {argument} has {n}")

    def report(self, value: float) -> dict[str, Any]:
        """Print the intensity if that was asked for, and return R's two attributes for it."""
        estimated = self.given is None
        if self.verbose:
            how = "Estimating optimal" if estimated else "Specified"
            shown = format_number(round(value, 4))
            print(f"{how} shrinkage intensity {self.name} ({_SHRUNKEN_QUANTITY[self.name]}): {shown}")
        return {self.name: value, f"{self.name}.estimated": estimated}


def warn_of_zero_scales(count: int) -> None:
    """Warn that some features do not vary, and so are taken as uncorrelated."""
    if count:
        warn(f"{count} instances of variables with zero scale detected!")


def warn_if_singular(covariance: Covariance) -> None:
    """Warn that an unshrunken correlation matrix has no inverse."""
    if covariance.singular:
        warn("Estimated correlation matrix doesn't have full rank - pseudoinverse used for inversion.")

"""NIST's Statistical Reference Datasets for linear regression, which are certified to 15 digits."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hdda import lm

LONGLEY = (
    [-3482258.63459582, 15.0618722713733, -0.358191792925910e-01, -2.02022980381683, -1.03322686717359,
     -0.511041056535807e-01, 1829.15146461355],
    [890420.383607373, 84.9149257747669, 0.334910077722432e-01, 0.488399681651699, 0.214274163161675,
     0.226073200069370, 455.478499142212],
)  # fmt: skip
FILIP = (
    [-1467.48961422980, -2772.17959193342, -2316.37108160893, -1127.97394098372, -354.478233703349,
     -75.1242017393757, -10.8753180355343, -1.06221498588947, -0.670191154593408e-01,
     -0.246781078275479e-02, -0.402962525080404e-04],
    [298.084530995537, 559.779865474950, 466.477572127796, 227.204274477751, 71.6478660875927,
     15.2897178747400, 2.23691159816033, 0.221624321934227, 0.142363763154724e-01,
     0.535617408889821e-03, 0.896632837373868e-05],
)  # fmt: skip
# Wampler 3 adds these to Wampler 1. Wampler 4 and 5 add 100 and 10,000 times as much.
WAMPLER_ERRORS = [759, -2048, 2048, -2048, 2523, -2048, 2048, -2048, 1838, -2048, 2048,
                  -2048, 1838, -2048, 2048, -2048, 2523, -2048, 2048, -2048, 759]  # fmt: skip


def digits(values, certified):
    """The fewest correct significant digits among the values."""
    return -np.log10(np.abs(np.asarray(values) / certified - 1).max() + 1e-16)


def longley(dataset):
    return (dataset("longley") * [1, 1000, 10, 10, 1000, 1, 1000]).round(1)


def filip():
    return pd.read_csv(Path(__file__).with_name("filip.csv"))


def wampler(coefficients, noise):
    x = np.arange(21.0)
    y = (np.vander(x, 6, increasing=True) @ coefficients).round(5) + noise * np.array(WAMPLER_ERRORS)
    return pd.DataFrame({"x": x, "y": y})


def test_longley(dataset):
    """R 4.5 gets 12.9 and 14.1 digits."""
    table = lm("Employed ~ .", longley(dataset)).summary().coefficients
    assert digits(table["Estimate"], LONGLEY[0]) > 14.5
    assert digits(table["Std. Error"], LONGLEY[1]) > 14.2


def test_filip():
    """Rounding the powers to doubles leaves 7.9 digits, even in exact arithmetic."""
    table = lm("y ~ poly(x, 10, raw = TRUE)", filip(), tol=1e-10).summary().coefficients
    assert digits(table["Estimate"], FILIP[0]) > 7.3
    assert digits(table["Std. Error"], FILIP[1]) > 7.1


def test_filip_loses_its_last_column_at_the_default_tolerance_as_in_r():
    assert lm("y ~ poly(x, 10, raw = TRUE)", filip()).coef().isna().tolist() == [False] * 10 + [True]


@pytest.mark.parametrize(("noise", "least"), [(0, 14), (1, 12), (100, 10), (10_000, 8)])
def test_wampler_with_whole_numbers(noise, least):
    """R 4.5 gets 9.3, 9.5, 8.1 and 6.1 digits."""
    assert digits(lm("y ~ poly(x, 5, raw = TRUE)", wampler(np.ones(6), noise)).coef(), 1.0) > least


def test_wampler_2():
    """Rounding the responses to doubles leaves 13.2 digits."""
    certified = 0.1 ** np.arange(6)
    assert digits(lm("y ~ poly(x, 5, raw = TRUE)", wampler(certified, 0)).coef(), certified) > 13.1

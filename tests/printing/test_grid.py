"""The rules of printing give the text that grid.R recorded from R."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest

from hdda.printing.coefficients import format_anova, format_coefficients
from hdda.printing.numbers import format_numbers, format_pvalues, round_decimals

GRID = json.loads(gzip.decompress(Path(__file__).with_name("grid.json.gz").read_bytes()))


def numbers(texts):
    return np.array([np.nan if text == "NA" else float.fromhex(text) for text in texts])


def pvalues(x, digits, eps):
    return format_pvalues(x, digits, eps=numbers(eps)[0])


def coefficients(x, digits):
    names = ["Estimate", "Std. Error", "z value", "Pr(>|z|)"]
    return format_coefficients(x.reshape(-1, 4), "abcd", names, digits=digits).split("\n")


def anova(x, digits):
    names = ["Df", "Sum Sq", "AIC", "F value", "Pr(>F)"]
    kinds = ["count", "measure", "measure", "statistic", "p-value"]
    return format_anova(x.reshape(-1, 5), "abcd", names, kinds, digits=digits).split("\n")


WRITERS = {"format": format_numbers, "pvalues": pvalues, "coefficients": coefficients, "anova": anova}


@pytest.mark.parametrize("name", WRITERS)
def test_the_text_is_rs(name):
    for case in GRID[name]:
        assert WRITERS[name](numbers(case["x"]), **case["options"]) == case["answer"], case


def test_rounding_gives_rs_numbers():
    for case in GRID["round"]:
        rounded = round_decimals(numbers(case["x"]), **case["options"])
        np.testing.assert_array_equal(rounded, numbers(case["answer"]), err_msg=str(case["options"]))


def test_column_names_decide_nothing():
    assert format_anova([[1e-20]], "a", ["Pr(>F)"], ["measure"]).split() == ["Pr(>F)", "a", "1e-20"]


@pytest.mark.parametrize(("kinds", "message"), [(["count"] * 2, "2 kinds"), (["size"], "'size'")])
def test_wrong_kinds_are_refused(kinds, message):
    with pytest.raises(ValueError, match=message):
        format_anova([[1.0]], "a", ["n"], kinds)

"""Each case in cases/ pairs a few lines of R with Python that must give R's answer, kept in expected/."""

import functools
import json
import re
import tomllib
import warnings

import numpy as np
import pandas as pd
import pytest

import hdda
from tests.parity.answers import HERE, dataset, run_check

CASES = [
    pytest.param(path.stem, case, id=f"{path.stem}/{case['id']}")
    for path in sorted((HERE / "cases").glob("*.toml"))
    for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]
]


@functools.cache
def answers(stem):
    return json.loads((HERE / "expected" / f"{stem}.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("stem", "case"), CASES)
def test_matches_r(stem, case):
    code = "\n".join([case.get("py", ""), *(check["py"] for check in case["checks"])])
    used = set(re.findall(r"(?<![.\w])\w+", code)) & set(hdda.__all__)
    scope = {name: getattr(hdda, name) for name in used} | {"np": np, "pd": pd, "dataset": dataset}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(case.get("py", ""), scope)
    for check, want in zip(case["checks"], answers(stem)[case["id"]], strict=True):
        try:
            run_check(check, want, scope)
        except Exception as error:
            error.add_note(f"in the check: {check['py']}")
            raise

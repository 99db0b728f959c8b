"""Compare hdda's answer to one check with R's recorded answer."""

import difflib
import functools
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import rdata

HERE = Path(__file__).resolve().parent


@functools.cache
def read_dataset(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        value = rdata.read_rds(HERE / "data" / f"{name}.rds")
    if isinstance(value, pd.DataFrame):
        return value.rename(columns=str)
    return np.asarray(value["x"]), value["y"]


def dataset(name):
    value = read_dataset(name)
    return value.copy() if isinstance(value, pd.DataFrame) else tuple(part.copy() for part in value)


def printed_lines(text: str) -> list[str]:
    """The lines of printed output, less the echoed call, trailing blanks and empty lines."""
    kept, call = [], None
    for line in text.splitlines():
        if call is None and not line.startswith("Call:"):
            kept.append(line.rstrip())
            continue
        call = (call or "") + line
        if 0 < call.count("(") <= call.count(")"):
            call = None
    return [line for line in kept if line]


def compare_text(got, want: dict) -> None:
    ours, theirs = printed_lines(str(got)), printed_lines("\n".join(want["text"]))
    if not theirs:
        raise AssertionError("R's recorded output is empty")
    if ours != theirs:
        diff = difflib.unified_diff(theirs, ours, "R", "hdda", lineterm="", n=0)
        raise AssertionError("printed output differs\n" + "\n".join(list(diff)[:12]))


def compare_labels(got, want: dict) -> None:
    if isinstance(got, pd.Series) and len(want.get("columns") or ()) == 1:
        got = got.to_frame()  # a named Series stands for R's one-column matrix
    for axis in ("index", "columns"):
        theirs = want.get(axis)
        if theirs and not (axis == "index" and all(label.isdigit() for label in theirs)):
            ours = [str(label) for label in getattr(got, axis, [])]
            if ours != theirs:
                raise AssertionError(f"{axis}: R {theirs[:8]}, hdda {ours[:8]}")


def compare_values(got, want: dict, tol: float) -> None:
    compare_labels(got, want)
    ours = np.asarray(got, dtype=object).squeeze()
    theirs = np.asarray(want["values"], dtype=object).reshape(want["shape"], order="F").squeeze()
    if ours.shape != theirs.shape:
        raise AssertionError(f"shape: R {theirs.shape}, hdda {ours.shape}")
    if want["type"] == "string":
        a, b = ([None if pd.isna(v) else str(v) for v in side.ravel()] for side in (ours, theirs))
        wrong = np.array([x != y for x, y in zip(a, b, strict=True)], dtype=bool)
    else:
        a, b = (
            np.array([np.nan if pd.isna(v) else float(v) for v in side.ravel()]) for side in (ours, theirs)
        )
        scale = np.abs(b[np.isfinite(b)]).max(initial=0)
        wrong = ~np.isclose(a, b, rtol=tol, atol=tol * 1e-3 * scale, equal_nan=True)
    if wrong.any():
        i = int(wrong.argmax())
        raise AssertionError(
            f"{wrong.sum()} of {wrong.size} values differ, first at {i}: R {b[i]!r}, hdda {a[i]!r}"
        )


def run_check(check: dict, want: dict | None, scope: dict) -> None:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            got = eval(check["py"], scope)
        except (ValueError, TypeError) as error:
            if "error" in check and re.search(check["error"], str(error)):
                return
            raise
    if "error" in check:
        raise AssertionError(f"no error matching {check['error']!r}")
    if "warns" in check and not any(re.search(check["warns"], str(w.message)) for w in caught):
        raise AssertionError(f"no warning matching {check['warns']!r}")
    if want is None:
        return
    if check.get("printed"):
        compare_text(got, want)
    else:
        compare_values(got, want, check.get("tol", 1e-8))

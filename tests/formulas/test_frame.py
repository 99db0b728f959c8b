import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal

from hdda import HddaWarning
from hdda.formulas.frame import build_frame, replay_frame
from tests.formulas.strategies import expressions

DATA = pd.DataFrame(
    {
        "y": [1.0, 0, 2, 5, 3, 4, 8, 6],
        "x": [3, 1, 4, 1, 5, 9, 2, 6],
        "m": [2.0, np.nan, 1, 8, 2, 8, 1, 7],
        "g": list("abcabcab"),
        "o": pd.Categorical(list("llhhmmlh"), list("lmh"), ordered=True),
        "flag": [True, False] * 4,
    },
    index=list("stuvwxyz"),
)


@pytest.mark.parametrize(
    "right",
    [
        "I(x - mean(x)) + I(x - x[1]) + I(x > median(x[flag])) + scale(x) + I(x %in% y)",
        "poly(x, 2) * g + ns(x, 2) + bs(x, 4) + poly(x, y, degree = 2)",
        "cut(x, 3) + cut(x, quantile(x), include.lowest = TRUE)",
        'factor(g, labels = c("A", "B", "C")) + relevel(factor(g), "c") + reorder(g, x)',
        'as.numeric(o) + as.numeric(factor(x)) + I(o > "l") + C(o, sum) + o:flag',
        'interaction(g, flag) + ifelse(x > 3, "high", "low") + factor(m, exclude = NULL)',
    ],
)
def test_each_row_alone_is_coded_as_in_training(right):
    frame = build_frame(f"~ {right}", DATA)
    encoding, as_text = pickle.loads(pickle.dumps(frame.encoding)), DATA.astype({"o": str})
    rows = [replay_frame(encoding, as_text.iloc[[i]]).design().dense() for i in range(len(DATA))]
    assert_allclose(np.vstack(rows), frame.matrix(), atol=1e-12)
    assert replay_frame(encoding, DATA.iloc[:0]).matrix().shape == (0, len(encoding.column_names))


def replay_outcome(right):
    try:
        frame = build_frame(f"y ~ {right}", DATA)
        matrix = frame.matrix()
    except ValueError:
        return "refused"
    assert matrix.shape == (frame.n_rows, len(frame.encoding.column_names))
    assert_array_equal(frame.design().dense(), matrix)
    try:
        replayed = replay_frame(frame.encoding, DATA.iloc[frame.kept]).matrix()
    except ValueError as error:
        assert "other rows" in str(error) or "lengths" in str(error)
        return "not replayable"
    assert_allclose(replayed, matrix, atol=1e-9)
    return "replayed" if matrix.shape[1] > 1 else "no predictors"


@pytest.mark.filterwarnings("ignore::hdda.HddaWarning")
def test_any_formula_is_refused_or_replays_its_own_rows():
    outcomes = {}

    @settings(max_examples=500, derandomize=True)
    @given(expressions)
    def check(right):
        outcomes[right] = replay_outcome(right)

    check()
    # Most random formulas are nonsense, but refusing them all would leave the property untested.
    counts = Counter(outcomes.values())
    assert counts["replayed"] >= 20, counts


def test_a_missing_value_gives_its_row_nan():
    encoding = build_frame("y ~ poly(x, 2) + ns(x, 2) + x:g", DATA).encoding
    matrix = replay_frame(encoding, {"x": [None, 2, 2], "g": ["a", None, "a"]}).matrix()
    assert np.isnan(matrix).any(axis=1).tolist() == [True, True, False]


def test_a_numeric_term_stays_numeric_for_one_incomplete_row():
    encoding = build_frame("~ 0 + ifelse(flag, m, TRUE)", DATA).encoding
    assert replay_frame(encoding, {"flag": [False], "m": [None]}).matrix().item() == 1


def test_a_removed_column_costs_its_incomplete_rows_and_nothing_else():
    when = pd.to_datetime(["2020-01-01"] * 7 + [None])
    frame = build_frame("y ~ . - when - m", DATA[["y", "x", "m"]].assign(when=when))
    assert frame.omitted.tolist() == [1, 7]
    assert frame.to_pandas().columns.tolist() == ["y", "x", "m", "when"]
    assert replay_frame(frame.encoding, {"x": [2]}).matrix().tolist() == [[1, 2]]


def test_exclusion_pads_the_incomplete_rows_of_the_subset():
    frame = build_frame("y ~ m", DATA, subset="x < 5", na_action="na.exclude")
    values, index = frame.pad(frame.response)
    assert_array_equal(values, [1, np.nan, 2, 5, 8])
    assert "".join(index) == "stuvy"


def test_lenient_replay_counts_the_unknown_as_missing():
    encoding = build_frame("y ~ x + g + o", DATA).encoding
    with pytest.warns(HddaWarning) as caught:
        found = replay_frame(encoding, {"g": ["b", "new"], "o": ["other", "m"]}, lenient=True).predictors()
    assert len(caught) == 3
    assert np.isnan(found["x"]).all()
    assert (found["g"].codes.tolist(), found["o"].codes.tolist()) == ([1, -1], [-1, 1])


def test_a_new_level_matters_only_where_it_needs_a_column():
    assert replay_frame(build_frame('~ I(g == "a")', DATA).encoding, {"g": ["new"]}).matrix().tolist() == [
        [1, 0]
    ]
    for right in ["g", "factor(g)", "as.numeric(factor(g))", "factor(g, labels = 1:3)", "relevel(g, 2)"]:
        with pytest.raises(ValueError, match=r"new level.*'new'"):
            replay_frame(build_frame(f"~ {right}", DATA).encoding, {"g": ["new"]})


def test_a_column_hides_a_constant_only_if_it_did_in_training():
    encoding = build_frame("~ 0 + I(x * pi)", DATA).encoding
    assert replay_frame(encoding, {"x": [1], "pi": [7]}).matrix().item() == np.pi
    assert build_frame("~ 0 + I(x * T)", {"x": [2], "T": [7]}).matrix().item() == 14


def test_large_whole_numbers_match_whatever_their_type():
    data = {"code": pd.Categorical([100_000, 200_000])}
    frame = build_frame("~ code + I(code == 100000)", data)
    assert frame.matrix().tolist() == [[1, 0, 1], [1, 1, 0]]
    assert build_frame("~ factor(n)", {"n": [1, 100_000]}).encoding.column_names[1] == "factor(n)100000"
    assert replay_frame(frame.encoding, {"code": [200_000]}).matrix().tolist() == [[1, 1, 0]]


def test_later_edits_do_not_reach_the_frame():
    data, weights = DATA.copy(), np.ones(8)
    frame = build_frame("y ~ y:x", data, weights=weights)
    data.loc["s", "y"] = weights[0] = 99
    assert (frame.response[0], frame.weights[0]) == (1, 1)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ Flag", {}, "did you mean 'flag'"),
        ("y ~ lgo(x)", {}, "did you mean 'log'"),
        ("y ~ np.log(x)", {}, "did you mean 'log'"),
        ("y ~ poly(x, 2, raw = True)", {}, "did you mean 'TRUE'"),
        ("y ~ poly(x, 2, coefs = 1)", {}, "'coefs' is not supported"),
        ("y ~ poly(m, 2)", {}, "missing values are not allowed in 'poly'"),
        ("y ~ poly(x, 7)", {}, "less than number of unique points"),
        ("y ~ log(g)", {}, r"in log\(g\): numbers are needed"),
        ("y ~ I(x == c(1, 2))", {}, "%in%"),
        ("y ~ I(g > 1)", {}, r"as\.numeric"),
        ("y ~ mean(x)", {}, "1 values for 8 rows"),
        ("y ~ I(1:1e9)", {}, "fewer than"),
        ("y ~ I(1/(x - 1))", {}, "infinite values"),
        ("y ~ m", {"na_action": "na.fail"}, "missing values in 'm'"),
        ("y ~ x", {"na_action": "drop"}, "na_action"),
        ("y ~ x", {"subset": "x > 100"}, "subset keeps no rows"),
        ("y ~ x", {"subset": "1:8"}, "subset must be logical"),
        ("y ~ x", {"weights": "g"}, "'weights' must be a numeric vector"),
        ("y ~ x", {"weights": DATA["x"][::-1]}, "indexes of data and weights"),
        ("y ~ x", {"offset": [1, 2]}, "offset has 2 values"),
        ("y ~ x", {"contrasts": {"x": "contr.sum"}}, "only to factors"),
        ("y ~ g", {"contrasts": {"g": "sum"}}, "contr.sum"),
        ("y ~ g", {"contrasts": {"g": np.eye(2)}}, "2 for 3 levels"),
    ],
)
def test_a_mistake_is_named(formula, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        build_frame(formula, DATA, **options)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [("y ~ rank(x)", {}, "other rows"), ("y ~ x", {"offset": np.ones(8)}, "offset was given as an array")],
)
def test_what_cannot_be_replayed_is_refused(formula, options, message):
    with pytest.raises(ValueError, match=message):
        replay_frame(build_frame(formula, DATA, **options).encoding, DATA)


def test_a_design_past_the_limits_is_refused():
    labels = np.arange(5_000).astype(str)
    with pytest.raises(ValueError, match="a:b: the factors have more than"):
        build_frame("~ a:b", {"a": labels, "b": labels}).design()
    with pytest.raises(ValueError, match="the limit is"):
        build_frame("~ a:x", {"a": np.tile(labels, 50), "x": np.ones(250_000)}).design()


def test_polynomials_are_orthonormal_far_from_zero():
    basis = build_frame("~ 0 + poly(x, 12)", {"x": 1e9 + np.arange(40.0)}).matrix()
    assert_allclose(basis.T @ basis, np.eye(12), atol=1e-12)

"""No door changes a value, lets a missing one through, or takes levels in their order of appearance."""

import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hdda
from hdda.sklearn import Discriminant, HigherCriticismSelector, NaiveBayes
from tests.doors import DOORS, answer, by_formula, doors, numbers

BIG = 2**53
X = np.random.default_rng(0).normal(size=(40, 2)) + np.arange(40)[:, None] % 2
Y = np.array(["no", "yes"] * 20)
TABLE = pd.DataFrame(X, columns=["age", "glucose"])
DAYS = np.random.default_rng(1).integers(18_000, 18_050, 40)


def seeded(function, *arguments):
    hdda.set_seed(1)
    return function(*arguments)


@pytest.mark.parametrize("name", doors(takes_rows=True, takes_missing=False))
def test_na_pass_lets_no_missing_value_in(name):
    table = TABLE.assign(y=Y)
    table.loc[3, "glucose"] = np.nan
    with pytest.raises(ValueError, match="glucose"):
        by_formula(name, table, na_action="na.pass")


@pytest.mark.parametrize("name", doors(takes_arrays=True, takes_missing=False))
def test_a_masked_feature_or_label_is_missing(name):
    with pytest.raises(ValueError, match="missing"):
        DOORS[name].fit(np.ma.masked_equal(X, X[3, 1]), Y)
    with pytest.raises(ValueError, match="missing"):
        DOORS[name].fit(X, np.ma.array(Y, mask=np.arange(40) == 3))


def outcome(call, values):
    try:
        return str(seeded(call, values))
    except (ValueError, TypeError) as error:
        return repr(error)


P = np.random.default_rng(2).random(300)
LONG = np.resize(Y, 300)


@pytest.mark.filterwarnings("ignore::hdda.HddaWarning")
@pytest.mark.parametrize(
    "call",
    [
        hdda.scale,
        hdda.p_adjust,
        hdda.prop_table,
        hdda.summary,
        hdda.factor,
        hdda.hc_thresh,
        hdda.hc_score,
        hdda.locfdr,
        lambda p: hdda.fdrtool(p, statistic="pvalue").qval,
        lambda p: hdda.cut(p, 3),
        lambda p: hdda.table(p),
        lambda p: hdda.expand_grid(p),
        lambda p: hdda.sample(p[:3]),
        lambda p: hdda.sample(300, 3, prob=p),
        lambda p: hdda.rnorm(3, p[:3]),
        lambda p: hdda.rbinom(3, 5, p[:3]),
        lambda p: hdda.cov_shrink(p.reshape(-1, 3)),
        lambda p: hdda.scale(X, center=p[:2]),
        lambda p: hdda.lda(X, Y, prior=p[:2] / P[:2].sum()),
        lambda p: hdda.lm("y ~ p", {"y": P[::-1], "p": p}).coef(),
        lambda p: hdda.lm("y ~ p", {"y": P[:150], "p": p.reshape(-1, 2)}).coef(),
        lambda p: hdda.lm("y ~ 1", {"y": P}, weights=p).coef(),
        lambda p: hdda.glm("y ~ age", "binomial", TABLE.assign(y=Y), start=p[:2]).coef(),
        lambda p: hdda.lm("age ~ 1", TABLE).predict(TABLE, interval="prediction", weights=p[:40]),
        lambda p: hdda.roc(LONG, p).auc,
        lambda p: hdda.prediction(p.reshape(-1, 2), LONG.reshape(2, -1).T),
        lambda p: hdda.confusionMatrix(p[:4].reshape(2, 2) * 100 // 1),
        lambda p: hdda.naiveBayes(p, LONG).predict(p, type="raw"),
        lambda p: NaiveBayes().fit(p[:, None], LONG).predict_proba(p[:, None]),
        lambda p: Discriminant().fit(p[:, None], LONG),
        lambda p: HigherCriticismSelector().fit(X, Y).transform(p.reshape(-1, 2)),
    ],
)
def test_masked_is_the_same_as_nan(call):
    masked = np.ma.array(P, mask=np.arange(300) == 1)
    assert outcome(call, masked) == outcome(call, masked.filled(np.nan))


@pytest.mark.parametrize("name", doors())
def test_a_date_is_days_whatever_its_resolution(name):
    def with_visit(visit):
        return TABLE.assign(visit=visit)

    dates = DAYS.astype("datetime64[D]")
    expected = seeded(answer, name, with_visit(DAYS), Y)
    for new in (dates.astype("datetime64[ns]"), dates.astype(object), dates.astype(str)):
        assert_allclose(seeded(answer, name, with_visit(dates), Y, with_visit(new)), expected, atol=1e-8)
    with pytest.raises((TypeError, ValueError), match=r"visit.* held dates"):
        answer(name, with_visit(dates), Y, with_visit(DAYS))
    with pytest.raises((TypeError, ValueError), match=r"visit.* holds dates"):
        answer(name, with_visit(DAYS), Y, with_visit(dates))


def test_an_estimator_counts_days_too():
    table = TABLE.assign(visit=DAYS.astype("datetime64[D]"))
    expected = NaiveBayes().fit(TABLE.assign(visit=DAYS), Y).predict_proba(TABLE.assign(visit=DAYS))
    new = table.astype({"visit": "datetime64[ns]"})
    assert_allclose(NaiveBayes().fit(table, Y).predict_proba(new), expected)


def test_new_rows_are_counted_in_the_training_unit():
    start = pd.Timestamp("2021-01-01")
    hours = np.array([1, 5, 30, 70])
    table = pd.DataFrame(
        {"t": start + pd.to_timedelta(hours, "h"), "t0": start + pd.Timedelta("1min"), "y": hours}
    )
    midnight = {"t": [datetime.date(2021, 1, 11)], "t0": table["t0"][0]}
    for formula in ("y ~ t", "y ~ I(t - t0)", "y ~ as.numeric(difftime(t, t0))"):
        assert_allclose(hdda.predict(hdda.lm(formula, table), midnight), [240])
    by_day = hdda.lm("y ~ t", table.assign(t=start + pd.to_timedelta(hours, "D")))
    assert_allclose(hdda.predict(by_day, {"t": [pd.Timestamp("2021-01-02 12:00", tz="Asia/Tokyo")]}), [1.5])
    in_rome = hdda.lm("y ~ t", table.assign(t=table["t"].dt.tz_localize("Europe/Rome")))
    for new in (pd.Timestamp("2021-01-01 03:00"), pd.Timestamp("2021-01-01 02:00", tz="UTC")):
        assert_allclose(hdda.predict(in_rome, {"t": [new]}), [3])


@pytest.mark.parametrize("kind", [list, np.array, lambda ids: pd.array(ids, dtype="UInt64"), pd.Categorical])
@pytest.mark.parametrize("gap", [[], [None]])
def test_integers_past_2_to_the_53_stay_apart(kind, gap):
    ids = [BIG + k % 3 for k in range(30)]
    column = kind(np.array(ids + gap, dtype=object) if gap and kind is not list else ids + gap)
    data = {"id": column, "x": np.resize(np.arange(30) % 3 + X[:30, 0] / 100, len(column))}
    assert list(hdda.factor(column).categories) == ids[:3]
    assert hdda.predict(hdda.lda("id ~ x", data), {"x": [2, 0, 1]}).class_.tolist() == [BIG + 2, BIG, BIG + 1]
    for term in ("factor(id)", "as.character(id)", "interaction(id)"):
        assert_allclose(hdda.predict(hdda.lm(f"x ~ {term}", data), {"id": ids[:3]}), [0, 1, 2], atol=0.05)
    assert hdda.nobs(hdda.lm("x ~ 1", data, subset=f'id == "{BIG + 1}"')) == 10


def test_large_integers_match_their_levels_in_new_rows():
    table = pd.DataFrame({"id": pd.Categorical([BIG, BIG + 1] * 20)})
    new = pd.DataFrame({"id": [BIG + 1, BIG]})
    for fit in (hdda.naiveBayes(table, Y), hdda.naiveBayes("y ~ id", table.assign(y=Y))):
        assert hdda.predict(fit, new).tolist() == ["yes", "no"]
    assert NaiveBayes().fit(X, table["id"].astype(int)).classes_.tolist() == [BIG, BIG + 1]
    with pytest.raises(ValueError, match="in quotes"):
        hdda.lm("y ~ 1", new.assign(y=1), subset=f"id == {BIG + 1}")


DOSE = [0.1, 0.2, 0.3, 0.7] * 5


@pytest.mark.parametrize("kind", ["float32", "Float32", "float16"])
@pytest.mark.parametrize(
    "term",
    [
        "I(dose <= 0.3)",
        "I(0.7 == dose)",
        "I(dose * 10 > 3)",
        "I(dose %in% c(0.1, 0.7))",
        "I(dose - max(dose) < -1) + I(dose == max(dose))",
        "cut(dose, c(0, 0.1, 0.3, 0.7))",
        "findInterval(dose, c(0.3, 0.7))",
        "floor(dose * 10)",
        "factor(dose)",
        "factor(dose, levels = c(0.7, 0.3, 0.2, 0.1))",
        "paste(dose)",
    ],
)
def test_a_float32_is_the_decimal_that_was_typed(kind, term):
    narrow = hdda.model_matrix(f"~ {term}", pd.DataFrame({"dose": DOSE}, dtype=kind))
    pd.testing.assert_frame_equal(narrow, hdda.model_matrix(f"~ {term}", {"dose": DOSE}))


def test_float32_keeps_the_rows_that_pandas_keeps_and_its_labels():
    table = pd.DataFrame({"dose": np.float32([0.1, 1 / 3, 0.3, 0.7] * 10), "x": X[:, 0]})
    for condition in ("dose <= 0.3", "dose <= 1/3", f"dose >= {float(np.float32(0.3))}"):
        assert hdda.nobs(hdda.lm("x ~ 1", table, subset=condition)) == eval(condition, dict(table)).sum()
    dose = np.float32(DOSE)
    assert hdda.cut(dose, [0, 0.3, 0.7]).codes[:4].tolist() == [0, 0, 0, 1]
    assert list(hdda.table(pd.Categorical(dose)).index) == ["0.1", "0.2", "0.3", "0.7"]
    x = (dose + X[:20, 0] / 1000)[:, None]
    assert (hdda.lda(x, dose).predict(x).class_.to_numpy() == dose).all()


def test_a_factor_of_numbers_shows_no_added_zero():
    assert str(hdda.factor([0.5, 10])).startswith("[0.5, 10]")
    assert list(hdda.table(hdda.factor([0.5, 10])).index) == ["0.5", "10"]


def encodings():
    pl, pa = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    return [
        (lambda text: pl.Series(text, dtype=pl.Categorical), pl.DataFrame),
        (lambda text: pa.array(text).dictionary_encode(), pa.table),
        (lambda text: pa.chunked_array([pa.array(text).dictionary_encode()]), dict),
        (lambda text: pd.arrays.ArrowExtensionArray(pa.array(text).dictionary_encode()), pd.DataFrame),
    ]


@pytest.mark.parametrize("name", doors(refuses_factors=False))
def test_a_dictionary_s_levels_are_sorted(name):
    columns = {"age": X[::-1, 0].copy(), "arm": list("cBa" * 14)[:40], "y": Y[::-1].tolist()}
    expected = numbers(name, seeded(by_formula, name, pd.DataFrame(columns)), columns)
    for encode, make_table in encodings():
        table = make_table(columns | {"arm": encode(columns["arm"]), "y": encode(columns["y"])})
        assert_allclose(numbers(name, seeded(by_formula, name, table), table), expected, atol=1e-8)


def test_a_chosen_order_of_levels_is_kept():
    pl, pa = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    levels, text = ["low", "mid", "high"], ["mid", "high", "low"]
    enum = pl.DataFrame({"f": pl.Series(text, dtype=pl.Enum(levels))})
    from_pandas = pa.table(pd.DataFrame({"f": pd.Categorical(text, levels)}))
    for table in (enum, enum.to_arrow(), {"f": enum["f"]}, from_pandas):
        assert list(hdda.model_matrix("~ f", table))[1:] == ["fmid", "fhigh"]
    ranked = pa.DictionaryArray.from_arrays([1, 2, 0], levels, ordered=True)
    assert list(hdda.model_matrix("~ f", pa.table({"f": ranked})))[1:] == ["f.L", "f.Q"]
    for encode, _ in encodings():
        assert list(hdda.factor(encode(text)).categories) == sorted(text)
        assert hdda.lda(X, encode(Y[::-1].tolist())).prior.index.tolist() == ["no", "yes"]


def test_a_parquet_file_from_polars_has_sorted_levels(tmp_path):
    pl = pytest.importorskip("polars")
    table = pl.DataFrame(
        {"y": ["yes", "no"], "f": ["b", "a"]}, {"y": pl.Categorical, "f": pl.Enum(["b", "a"])}
    )
    table.write_parquet(tmp_path / "a.parquet")
    assert list(hdda.model_matrix("~ y + f", hdda.read_data(tmp_path / "a.parquet")))[1:] == ["yyes", "fa"]


def test_a_null_costs_polars_and_arrow_integers_no_digit():
    pl, pa = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    ids = {"id": [BIG, BIG + 1, None]}
    for table in (pl.DataFrame(ids), pa.table(ids)):
        assert list(hdda.model_matrix("~ factor(id)", table))[1:] == [f"factor(id){BIG + 1}"]
        assert len(hdda.table(table["id"])) == 2

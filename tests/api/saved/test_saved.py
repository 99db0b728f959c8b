"""Saved models come back whole, keep no training row, and are checked on loading."""

import dataclasses
import datetime
import functools
import io
import json
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import hdda
from hdda import load_model, save_model
from hdda.api.saved.files import LAYOUTS
from tests.api.saved import FILES, KINDS, NEW, PLAIN, SECRET, D, X, as_lists, fitted, results, tuned
from tests.doors import DOORS, by_formula, numbers

pytestmark = pytest.mark.filterwarnings("ignore::hdda.HddaWarning")
each_kind = pytest.mark.parametrize("kind", KINDS)
fit_of = functools.cache(fitted)
KEPT = sorted(FILES.glob("*/*.hdda"))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "model.hdda"


def reloaded(fit, file):
    save_model(fit, file)
    return load_model(file)


def members(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(file, content):
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in content.items():
            archive.writestr(name, data)


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


@each_kind
def test_a_loaded_model_gives_the_same_bits(kind, file):
    fit = fit_of(kind)
    loaded = reloaded(fit, file)
    for ours, theirs in zip(results(kind, loaded), results(kind, fit), strict=True):
        assert type(ours) is type(theirs) and ours.equals(theirs)
    assert type(loaded) is type(fit) and str(loaded) == str(fit)
    if (
        hasattr(fit, "coef")
        and kind not in ("svm", "svm-novelty", "regsubsets")
        and not kind.startswith("rule")
    ):
        assert str(hdda.coef(loaded)) == str(hdda.coef(fit))
    first = file.read_bytes()
    save_model(loaded, file)
    assert file.read_bytes() == first


@pytest.mark.parametrize("door", DOORS)
def test_every_door_can_be_saved(door, file):
    fit = by_formula(door, X.assign(y=D["y"]))
    np.testing.assert_array_equal(numbers(door, reloaded(fit, file), X), numbers(door, fit, X))


@each_kind
def test_no_training_row_is_kept(kind, file):
    save_model(fit_of(kind), file)
    content = members(file)
    assert content.pop("model.json").count(SECRET.encode()) == (kind == "lm")  # which its call spells out
    shapes = [np.load(io.BytesIO(data)).shape for data in content.values()]
    assert any(len(D) in shape for shape in shapes) == ("knn" in kind) or "svm" in kind


@pytest.mark.parametrize("path", KEPT, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_the_files_of_every_format_open(path):
    fit = load_model(path)
    expected = json.loads(path.with_suffix(".json").read_text())
    for ours, theirs in zip(as_lists(results(path.stem, fit)), expected, strict=True):
        if np.asarray(theirs).dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol=1e-9, atol=1e-12)
        else:
            assert ours == theirs
    assert str(fit)


def test_each_kind_and_each_part_has_a_kept_file():
    assert {path.stem for path in KEPT} == set(KINDS)
    text = b"".join(members(path)["model.json"] for path in KEPT)
    assert [name for name in LAYOUTS if f'"part":"{name}"'.encode() not in text] == []


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_accounts_for_every_field(name):
    layout = LAYOUTS[name]
    fields = {each.name for each in dataclasses.fields(layout.load_class()) if each.init}
    assert fields <= {*layout.kinds, *layout.unsaved}


@pytest.mark.parametrize("kind", ["lm", "glm", "multinom", "lda", "svm", "discriminant", "polr"])
def test_what_needs_the_rows_says_so(kind, file):
    loaded = reloaded(fit_of(kind), file)
    for needs_rows in (hdda.predict, hdda.update):
        with pytest.raises(ValueError, match="training rows"):
            needs_rows(loaded)


@pytest.mark.parametrize(
    "labels",
    [
        [True, False],
        [2**60, 2**60 + 1],
        [0.5, np.inf],
        np.float32([0.1, 0.3]),
        ["grün", "=1+1\n"],
        pd.Categorical([(1, "a"), (2, "b")]),
        pd.Categorical([Decimal("0.1"), Decimal(2)]),
        pd.Categorical([datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)]),
        pd.Categorical(pd.date_range("2020", periods=2, tz="Europe/Lisbon")),
        pd.Categorical(pd.period_range("2020", periods=2, freq="Q")),
        pd.cut([1, 9], 2),
    ],
    ids=lambda labels: type(labels[0]).__name__,
)
def test_labels_of_any_type_come_back(labels, file):
    columns = pd.MultiIndex.from_product([["left", "right"], [1, 2]], names=["side", None])
    x = X.set_axis(columns, axis=1)
    fit = hdda.lda(x, pd.Series(labels).take(np.arange(len(X)) % 2).array)
    pd.testing.assert_series_equal(reloaded(fit, file).predict(x).class_, fit.predict(x).class_)
    pd.testing.assert_frame_equal(load_model(file).means, fit.means)


def test_what_is_not_hddas_is_refused_by_name_and_the_old_file_stays(file):
    save_model(fit_of("lda"), file)
    before = file.read_bytes()
    odd = hdda.lda(X.set_axis([frozenset({k}) for k in range(4)], axis=1), D["y"])
    for fit, name in (
        (RandomForestClassifier(), "scikit-learn's RandomForestClassifier"),
        (odd, "frozenset"),
    ):
        with pytest.raises(TypeError, match=name):
            save_model(fit, file)
    assert file.read_bytes() == before and list(file.parent.iterdir()) == [file]


def test_an_interrupted_save_leaves_the_old_file(file, monkeypatch):
    save_model(fit_of("lda"), file)
    before = file.read_bytes()

    def fail(*arguments, **options):
        raise OSError("the disk is full")

    monkeypatch.setattr(np.lib.format, "write_array", fail)
    with pytest.raises(OSError, match="full"):
        save_model(fit_of("qda"), file)
    assert file.read_bytes() == before and list(file.parent.iterdir()) == [file]


def test_a_later_format_is_named(file):
    rewrite(file, {"model.json": '{"format": 7, "model": {}}'})
    with pytest.raises(ValueError, match=r"format 7.*upgrade"):
        load_model(file)


def test_damaged_bytes_get_a_clear_error(file):
    save_model(fit_of("glm"), file)
    whole, rng, expected = file.read_bytes(), np.random.default_rng(0), results("glm", fit_of("glm"))[0]
    for content in [b"", b"a,b\n1,2\n", *(whole[:end] for end in range(1, len(whole), 97))]:
        file.write_bytes(content)
        with pytest.raises(ValueError, match="damaged"):
            load_model(file)
    for place in rng.integers(len(whole), size=300):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            assert results("glm", load_model(file))[0].equals(expected)  # a byte that no reader needs
        except ValueError as error:
            assert "damaged" in str(error)


def test_pickles_false_headers_and_deep_nesting_are_refused(file):
    save_model(fit_of("lda"), file)
    content = members(file)
    false_header = npy(np.zeros(2)).replace(b"(2,), }" + b" " * 12, b"(2000000000000,), }")
    for change in (
        {"arrays/1.npy": npy(np.array([print], dtype=object))},
        {"arrays/1.npy": false_header},
        {"model.json": "[" * 100_000},
        {"model.json": content["model.json"].replace(b'"part":"Discriminants"', b'"part":"os.system"')},
    ):
        rewrite(file, content | change)
        with pytest.raises(ValueError, match="damaged"):
            load_model(file)


@each_kind
def test_every_shape_and_index_is_checked(kind, file):
    """An altered array is refused, unless nothing depends on its size: then the model must still work."""
    save_model(fit_of(kind), file)
    content, document = members(file), json.loads(members(file)["model.json"])
    for name in content.keys() - {"model.json"}:
        array = np.load(io.BytesIO(content[name]))
        changes = [np.delete(array, -1, axis) for axis in range(array.ndim) if array.shape[axis]]
        changes += [array[None], *([array + 10**6, array - 10**6] if array.dtype.kind == "i" else [])]
        for changed in (each for each in changes if array.size):
            rewrite(file, content | {name: npy(changed)})
            try:
                loaded = load_model(file)
            except ValueError as error:
                assert "damaged" in str(error)
            else:
                field = _field_of(document, int(name[7:-4]))
                assert field in FREE | IN_A_FORMULA, name
                if field in FREE:
                    results(kind, loaded)


# Counts of any size, and lists of any length.
FREE = {
    "sdev",
    "_axes",
    "counts",
    "divisors",
    "support",
    "selected",
    "_sizes",
    "errors",
    "_errors",
    "by_fold",
    "donors",
    "D",
    "B",
    "root",
    "n_support",
}

# A formula's constants, whose lengths its own arithmetic checks.
IN_A_FORMULA = {"results", "constants", "values"}


def _field_of(node, number, field=None):
    if node == {"array": number}:
        return field
    children = node.items() if isinstance(node, dict) else ((field, each) for each in node)
    found = (_field_of(each, number, key) for key, each in children if isinstance(each, dict | list))
    return next(filter(None, found), None)


@pytest.mark.parametrize("steps", [None, ["nzv", "range", "medianImpute", "pca"]])
@pytest.mark.parametrize(
    ("method", "formula"),
    [
        *((name, PLAIN) for name in ["glm", "multinom", "lda", "qda", "sda", "pam", "naive_bayes", "pls"]),
        *((name, PLAIN) for name in ["svmRadial", "svmLinear2", "lasso", "sda+cat+2"]),
        *((name, "n ~ a + b + g") for name in ["lm", "glmnet", "knn", "pls", "svmLinear"]),
    ],
)
def test_every_method_of_train_can_be_saved(method, formula, steps, file):
    hdda.set_seed(1)
    fit = tuned(method, formula, preProcess=steps)
    loaded, kind = reloaded(fit, file), "prob" if formula == PLAIN else "raw"
    assert loaded.predict(NEW, kind).equals(fit.predict(NEW, kind))
    assert str(loaded) == str(fit) and loaded.results.equals(fit.results)


def test_an_estimator_inside_train_is_refused_by_name(file):
    from sklearn.tree import DecisionTreeClassifier

    with pytest.raises(TypeError, match="scikit-learn's DecisionTreeClassifier"):
        save_model(tuned(DecisionTreeClassifier()), file)

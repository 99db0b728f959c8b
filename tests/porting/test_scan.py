"""``hdda scan``, and the table that feeds it, the porting guide and the error for a name that hdda lacks."""

from pathlib import Path

import pytest
from hypothesis import given, strategies as st

import hdda
from hdda.cli.main import main
from hdda.porting.scan import scan_script
from hdda.porting.table import (
    OTHER_SPELLINGS,
    SUBSTITUTES,
    TRAIN_METHODS,
    TRAPS,
    guide,
    python_name,
)
from hdda.porting.tokens import r_chunks

ROOT = Path(__file__).resolve().parents[2]


def scan(script):
    return scan_script(script, hdda.__all__, lambda name: getattr(hdda, name))


def lines(found):
    return {name: sorted(where) for (name, _), where in found.items()}


def test_calls_are_listed_by_line_under_their_python_names():
    found = scan(
        "set.seed(1)\nfit <- glmnet::cv.glmnet(x,\n  y)\nforest <- randomForest(y ~ ., d)\n"
        "fit %>% coef\ncontrasts(d$f) <- contr.sum(3)\nmutate(d, z = 1); set.seed(2)"
    )
    assert {key: sorted(where) for key, where in found.available.items()} == {
        ("set.seed", "set_seed"): [1, 7],
        ("cv.glmnet", "cv_glmnet"): [2],
        ("coef", "coef"): [5],
        ("contrasts<-", "set_contrasts"): [6],
        ("contr.sum", "contr_sum"): [6],
    }
    assert lines(found.lacking) == {"randomForest": [4]}
    assert "RandomForestClassifier  (line 4)" in str(found)
    assert found.others == {"mutate"}


def test_comments_text_fields_and_the_scripts_own_functions_are_not_calls():
    script = """# glm(y ~ x)
s <- "lda(x) # \\" rpart(z)"; r <- r"-(svm(x)" )-"; t <- 'a
qda(x)'
model$predict(x); knn <- function(x) x; knn(3); class::knn(a, b, c)
`lm`(y ~ poly(x, 2)^2 + factor(g)[-1])"""
    found = scan(script)
    assert lines(found.available) == {"knn": [4], "lm": [5]}
    assert not found.lacking and not found.traps


def test_an_argument_or_a_method_that_hdda_lacks_is_named():
    found = scan('glm(y ~ x, fam = binomial, na.action = na.omit)\ntrain(y ~ ., d, method = "rf")')
    assert lines(found.lacking) == {"glm(fam=)": [1], 'train(method="rf")': [2]}


TRAPPED = {
    "negative index": ("d[-train, ]; d[, -1]", "d[a - b, ]; f(-1)"),
    "position": ("x[2:4]", 'x[rows, "a"]'),
    "sample": ("sample(n, 5)", "sample_n"),
    "matrix": ("matrix(c(1, 2, 3, 4), 2)", "matrix(v, 2, byrow = TRUE); matrix(0, 2, 2); matrix(NA, 3)"),
    "which": ("which.max(p)", "d$which(p)"),
    "factor codes": ("as.numeric(f)", "lm(y ~ as.numeric(f), d)"),
    "sd": ("sd(x)", "rnorm(3, sd = 2)"),
    "power": ("f <- y ~ x\nmean(e^2)", "lm(y ~ x +\n I(x^2), d)"),
    "logic": ("d[a > 1 & b < 2, ]", "a & b"),
    "ifelse": ("ifelse(p > 0.5, 1, 0)", "if (p) 1 else 0"),
    "apply": ("apply(x, 1, mean)", "sapply(x, mean)"),
    "attach": ("attach(d)", "attached"),
    "genes in rows": ("pamr.train(genes)", "sda(x, y)"),
}


@pytest.mark.parametrize("trap", TRAPS)
def test_each_trap_is_found_and_its_harmless_twin_is_not(trap):
    trapped, harmless = TRAPPED[trap]
    assert trap in lines(scan(trapped).traps)
    assert trap not in lines(scan(harmless).traps)


def test_only_the_r_chunks_of_a_document_count():
    document = "It's glm(x).\n```{r fit, echo=FALSE}\nlda(x)\n```\n"
    document += "```{python}\nqda(x)\n```\n  ```{r}\n  svm(x)\n  ```\nsda(x)"
    assert lines(scan(r_chunks(document)).available) == {"lda": [3], "svm": [9]}


@given(
    st.lists(
        st.sampled_from([*"()[]{},~-=^\n\"'`#%\\", "glm", "train", "method", "<-", "matrix", "r", " ", "1"])
    )
)
def test_any_text_gets_a_report(pieces):
    assert str(scan("".join(pieces)))


def test_the_command_reads_windows_files_and_refuses_others(tmp_path, capsys):
    script = tmp_path / "analysis.Rmd"
    script.write_bytes("```{r}\r\n# café\r\nglm(y ~ x)\r\n```\r\n".encode("cp1252"))
    assert main(["scan", str(script)]) == 0
    assert "glm  (line 3)" in capsys.readouterr().out
    script.write_text("glm(y ~ x)", encoding="utf-16")
    assert main(["scan", str(script)]) == 1
    assert "UTF-16" in capsys.readouterr().err


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.R")), ids=lambda path: path.name)
def test_the_examples_use_no_model_that_hdda_lacks(script):
    found = scan(script.read_text(encoding="utf-8"))
    assert found.available and set(lines(found.lacking)) <= {"cor", "quantile"}


def test_a_name_that_hdda_lacks_gets_its_substitute():
    with pytest.raises(AttributeError, match="RandomForestClassifier"):
        _ = hdda.randomForest
    with pytest.raises(AttributeError, match=r"plot\(cv\)"):
        _ = hdda.pamr_plotcv
    assert not hasattr(hdda, "nonsense")


def test_the_table_lists_each_call_once_and_none_that_hdda_has():
    calls = [name for entry in SUBSTITUTES for name in entry.calls.split()] + list(OTHER_SPELLINGS)
    assert len(calls) == len(set(calls)) and set(map(python_name, calls)).isdisjoint(hdda.__all__)


def test_train_refuses_each_method_in_the_table_with_its_substitute():
    for method, instead in TRAIN_METHODS.items():
        with pytest.raises(ValueError) as refusal:
            hdda.train("y ~ x", {"x": range(6), "y": list("ababab")}, method)
        assert instead in str(refusal.value)


def test_the_guide_holds_the_table():
    assert guide() in (ROOT / "docs" / "substitutes.md").read_text(encoding="utf-8"), "run docs/refresh.py"

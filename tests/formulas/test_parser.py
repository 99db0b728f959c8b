import pickle

import pytest
from hypothesis import given, settings, strategies as st

from hdda.formulas.parser import MAX_DEPTH, parse, parse_formula
from hdda.formulas.syntax import BINARY_PRECEDENCE, FormulaError, Name, quote, quote_name
from hdda.formulas.wrapping import wrap_formula
from tests.formulas.strategies import expressions, token_soup


@pytest.mark.parametrize(
    ("source", "printed"),
    [
        ("a%%b+a%/%b+a%in%b", "a%%b + a%/%b + a %in% b"),
        ("a**b/c:d", "a^b/c:d"),
        ("1e5+.50+0x10+1e-4+0.1234567890123456789", "1e+05 + 0.5 + 16 + 1e-04 + 0.123456789012346"),
        ("f('a'=1,`b c`='x\\'\"\\n')", 'f(a = 1, `b c` = "x\'\\"\\n")'),
        ("`a`+`if`+`_a`+`.1a`", "a + `if` + `_a` + `.1a`"),
        ("x[,1] # a note\n+ y", "x[, 1] + y"),
    ],
)
def test_text_is_what_r_prints(source, printed):
    assert parse(source).text == printed


@pytest.mark.parametrize(
    ("source", "culprit", "hint"),
    [
        ("y ~ a + * b", "* b", "expected a name"),
        ("y ~ body mass", "mass", "backticks"),
        ("y ~ log(d)$x", "$x", "from a named table"),
        ("y ~ I(0 < x < 5)", "< 5)", "join them with &"),
        ("y ~ I(x<-1)", "<-1)", "put a space"),
        ("y ~ (x = 1)", "= 1)", "=="),
        ("y ~ `x", "`x", "never closed"),
        ("y ~ log(x", "", r"expected '\)'"),
        ("y + x", "y + x", "exactly one '~'"),
    ],
)
def test_an_error_points_at_its_place(source, culprit, hint):
    with pytest.raises(FormulaError, match=hint) as caught:
        parse_formula(source)
    line, caret = str(caught.value).splitlines()[-2:]
    assert line[caret.index("^") :] == culprit


@pytest.mark.parametrize(
    "source",
    ["(" * 10_000 + "x" + ")" * 10_000, "-" * 10_000 + "x", "x" + "^x" * 10_000, "x" + "[1]" * 10_000],
)
def test_deep_nesting_is_refused(source):
    with pytest.raises(FormulaError, match=f"{MAX_DEPTH} levels"):
        parse(source)


def test_a_long_sum_is_not_deep():
    source = " + ".join(f"x{j}" for j in range(5_000))
    assert pickle.loads(pickle.dumps(parse(source))).text == source


@settings(max_examples=400)
@given(st.one_of(st.text(), token_soup))
def test_any_text_parses_or_is_a_formula_error(source):
    try:
        node = parse(source)
    except FormulaError as error:
        assert str(error).endswith("^")
    else:
        assert parse(node.text) == node


@given(expressions)
def test_wrapping_changes_only_the_spaces(source):
    node = parse(f"y ~ {source} + {source}")
    assert parse(wrap_formula(node.text)) == node


@given(st.text(min_size=1))
def test_any_name_or_string_survives_quoting(text):
    assert parse(quote_name(text)) == Name(text)
    assert parse(quote(text, '"')).value == text


@given(st.sampled_from(sorted(BINARY_PRECEDENCE)), st.sampled_from(sorted(BINARY_PRECEDENCE)))
def test_the_looser_operator_is_at_the_root(first, second):
    if BINARY_PRECEDENCE[first] != BINARY_PRECEDENCE[second]:
        assert parse(f"a {first} b {second} c").operators == (min(first, second, key=BINARY_PRECEDENCE.get),)

import pytest
from hypothesis import given, strategies as st

from hdda.formulas.marginality import addable, droppable
from hdda.formulas.terms import expand_formula, update_formula

NAMES = [f"x{j}" for j in range(20_000)]
terms = st.lists(st.sampled_from("abcd"), min_size=1, max_size=3, unique=True).map(":".join)


def test_a_dot_over_many_columns_keeps_their_order():
    assert expand_formula("x7 ~ . - x0", NAMES).labels == (*NAMES[1:7], *NAMES[8:])


def test_a_dot_without_columns_is_the_intercept():
    assert expand_formula("y ~ .", ["y"]).formula == "y ~ 1"


@pytest.mark.parametrize(
    "right", [".^2", ".:.", "*".join(NAMES[:40]), f"({'+'.join(NAMES[:30])})^30", ":".join(NAMES[:40])]
)
def test_an_explosion_is_refused(right):
    with pytest.raises(ValueError, match="more than"):
        expand_formula(f"y ~ {right}", NAMES)


def test_a_huge_power_stops_at_the_highest_interaction():
    assert expand_formula("y ~ (a + b)^1e9").labels == ("a", "b", "a:b")


@pytest.mark.parametrize(("right", "hint"), [("2 * x", r"I\(\)"), ("x^z", r"I\(\)"), ("'x'", "backticks")])
def test_what_cannot_be_a_term_is_explained(right, hint):
    with pytest.raises(ValueError, match=hint):
        expand_formula(f"y ~ {right}")


def test_an_updated_comparison_keeps_its_parentheses():
    assert update_formula("y ~ a:(x > 2)", "~ . + b") == "y ~ b + a:(x > 2)"


@given(st.lists(terms, min_size=1, max_size=5), terms)
def test_revising_terms_is_updating_their_text(present, new):
    model = expand_formula("y ~ offset(w) + " + " + ".join(present))
    added = expand_formula(f"~ {new}")
    if added.keys[0] not in model.keys:
        updated = expand_formula(update_formula(model.formula, f"~ . + {new}"))
        assert model.revised(add=[added.nodes(0)]).written_out() == updated.written_out()


def test_scopes_respect_margins():
    model, upper = expand_formula("y ~ a * b + c"), expand_formula("y ~ a * b * c + d")
    assert [model.labels[j] for j in droppable(model)] == ["c", "a:b"]
    assert [model.labels[j] for j in droppable(model, expand_formula("~ c"))] == ["a:b"]
    assert [upper.labels[j] for j in addable(model, upper)] == ["d", "a:c", "b:c"]

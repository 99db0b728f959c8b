"""Hypothesis strategies for the text of expressions over the columns x, m, g, o and flag."""

from hypothesis import strategies as st

from hdda.formulas.evaluation import FUNCTIONS

_ATOMS = ["x", "m", "g", "o", "flag", "0", "1", "2", "2.5", "1e9", "Inf", "NA", "NULL", "TRUE", '"a"', "c()"]
_OPERATORS = ["+", "-", "*", "/", "^", ":", "%%", "%in%", "%*%", "&", "|"]
_KEYWORDS = ["", "", "", "", "", "levels = ", "labels = ", "degree = ", "knots = ", "na.rm = "]


def _grow(inner):
    arguments = st.lists(st.tuples(st.sampled_from(_KEYWORDS), inner).map("".join), max_size=3).map(", ".join)
    return st.one_of(
        st.builds("{}({})".format, st.sampled_from(sorted(set(FUNCTIONS) - {"(", "["})), arguments),
        st.builds("{} {} {}".format, inner, st.sampled_from(_OPERATORS), inner),
        st.builds("(({}) {} ({}))".format, inner, st.sampled_from(["<", "=="]), inner),
        st.builds(
            str.format, st.sampled_from(["-{}", "(!{})", "I({})", "x[{}]", "cbind(x, m)[, {}]"]), inner
        ),
    )


expressions = st.recursive(st.sampled_from(_ATOMS), _grow, max_leaves=6)
token_soup = st.lists(st.sampled_from([*_ATOMS, *_OPERATORS, *"()[],~=!<.`'\\ ", "f("])).map("".join)

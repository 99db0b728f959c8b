"""The layouts of what encodes new rows, and what is left out of it.

P is the number of features, C that of a formula's columns with the intercept, V that of the variables before
their factors are coded, and K that of the classes.
"""

import re
from dataclasses import replace
from typing import Any

from hdda.formulas.encoding import Encoding
from hdda.formulas.functions.transforms import SplineBasis
from hdda.formulas.syntax import Call, Chain, Node, Unary, name_nodes
from hdda.io.models.layouts import Layout, Sizes

GROUPS = {
    "Blueprint": "ColumnBlueprint|FormulaBlueprint",
    "Node": "Name|Member|Literal|Unary|Chain|FunctionCall",
    "AnyFactor": "Factor|ContrastedFactor",
    "Learnt": "f[_]|Factor|ContrastedFactor|Columns|Times|Coding|Intervals|Numbering|Relabelling|"
    "PolynomialBasis|SplineBasis|Standardised",
}
# What evaluation adds to an expression's text to make a key of `Memory`.
_KEY_SUFFIX = re.compile(r" (as written|\d+)$")
_FORMULA = "encoding Encoding; lenient bool; empty_levels {i[_]}"
_FACTOR = "levels (str)[l]; codes c[_]<l; kind str; ordered bool; originals ?(label)[l]"


def _widths(blueprint: Any) -> Sizes:
    width, variables = blueprint.width, blueprint.variables
    return {"P": width, "C": width + blueprint.intercept, "V": variables.count, "F": len(variables.factors)}


def _variables_fit(variables: Any, sizes: Sizes) -> bool:
    named = variables.labels is None or len(variables.labels) == variables.count
    return named and all(0 <= j < variables.count for j in (*variables.factors, *variables.clocks))


def _levels_exist(blueprint: Any, sizes: Sizes) -> bool:
    factors = blueprint.encoding.factors
    return all((codes < len(factors[text].levels)).all() for text, codes in blueprint.empty_levels.items())


def _terms_fit(terms: Any, sizes: Sizes) -> bool:
    return all(terms.members) and len(terms.variables) >= terms.has_response


def _splines_fit(splines: Any, sizes: Sizes) -> bool:
    ascending = (splines.knots[1:] >= splines.knots[:-1]).all()
    return bool(
        ascending and splines.degree < len(splines.combinations) == len(splines.knots) - splines.degree - 1
    )


def _encoding_fits(encoding: Encoding, sizes: Sizes) -> bool:
    """A coding has a row for each level, and a spline basis a column for each name."""
    codings = {text: coding for text, coding in encoding.chosen.items() if not isinstance(coding, str)}
    bases = {text: encoding.memory.results.get(text) for text in encoding.matrices}
    return all(
        len(coding.table) == len(encoding.factors[text].levels) for text, coding in codings.items()
    ) and all(
        basis.splines.combinations.shape[1] == len(encoding.matrices[text])
        for text, basis in bases.items()
        if isinstance(basis, SplineBasis)
    )


LAYOUTS = {
    "Call": Layout("model:SavedCall", "text str"),
    "Classes": Layout(
        "inputs.labels:Classes",
        "factor AnyFactor; counts i[k]",
        check=lambda classes, sizes: len(classes.levels) == sizes["k"],
        gives=lambda classes: {"K": classes.n_classes},
    ),
    "Factor": Layout("frames.columns:Factor", _FACTOR),
    "ContrastedFactor": Layout("formulas.values:ContrastedFactor", f"{_FACTOR}; contrast ?str|Coding|f[l,_]"),
    "Clock": Layout("frames.dates:Clock", "unit num; is_duration bool; zone ?str"),
    "Variables": Layout(
        "inputs.variables:Variables",
        "count int; labels ?index[_]; factors {AnyFactor}; clocks {Clock}",
        check=_variables_fit,
    ),
    "ColumnBlueprint": Layout(
        "inputs.blueprint:ColumnBlueprint", "variables Variables; lenient bool; sparse bool", gives=_widths
    ),
    "FormulaBlueprint": Layout("inputs.blueprint:FormulaBlueprint", _FORMULA, _levels_exist, _widths),
    "ArrayBlueprint": Layout(
        "r.mass.glm_nb_fit:ArrayBlueprint",
        f"{_FORMULA}; source ColumnBlueprint; labels (str)[P]",
        _levels_exist,
        _widths,
    ),
    "Encoding": Layout(
        "formulas.encoding:Encoding",
        "terms Terms; memory Memory; factors {AnyFactor}; matrices {(str)}; chosen {str|Coding}; "
        "offset label",
        check=_encoding_fits,
    ),
    "Terms": Layout(
        "formulas.terms:Terms",
        "source str; variables (Node)[v]; members ((int<v)); has_response bool; intercept bool; "
        "offsets (int<v); dot ?(Node); repeats_response bool",
        check=_terms_fit,
    ),
    "Name": Layout("formulas.syntax:Name", "name str; at ?int"),
    "Member": Layout("formulas.syntax:Member", "name str; at ?int; parent Node; key label; spelling str"),
    "Literal": Layout("formulas.syntax:Literal", "value ?label; text str; at ?int"),
    "Unary": Layout("formulas.syntax:Unary", "operator str; operand Node; at ?int"),
    "Chain": Layout("formulas.syntax:Chain", "operators (str)[n]; operands (Node)[n+1]; at ?int"),
    "FunctionCall": Layout(
        "formulas.syntax:Call", "function str; operands (Node)[n]; keywords (str)[n]; at ?int"
    ),
    "Memory": Layout(
        "formulas.environment:Memory",
        "factors {AnyFactor}; results {?Learnt}; constants {?Learnt}; clocks {Clock}; matrices {(label)}",
        check=lambda memory, sizes: all(getattr(value, "size", 1) for value in memory.results.values()),
    ),
    "Columns": Layout("formulas.values:Columns", "names (str)[m]; values f[_,m]"),
    "Times": Layout("frames.dates:Times", "values f[_]; clock Clock"),
    "Coding": Layout("formulas.contrasts:Coding", "names (str)[m]; table c[_]<m|f[_,m]"),
    "Intervals": Layout(
        "formulas.functions.cut:Intervals",
        "breaks f[b]; right bool; include_lowest bool; result ?AnyFactor",
        check=lambda cut, sizes: sizes["b"] > 1 and (cut.result is None or len(cut.result) == sizes["b"] - 1),
    ),
    "Numbering": Layout("formulas.functions.factors:Numbering", "levels ?(str); truncate bool; clock ?Clock"),
    "Relabelling": Layout(
        "formulas.functions.factors:Relabelling",
        "values (str)[n]; result AnyFactor; fixed_levels bool; keeps_missing bool",
        check=lambda relabelling, sizes: len(relabelling.result) == sizes["n"],
    ),
    "PolynomialBasis": Layout(
        "formulas.functions.transforms:PolynomialBasis", "families (?Polynomials)[v]; exponents ((int)[v])"
    ),
    "Polynomials": Layout("formulas.bases:Polynomials", "centre num; constant num; h f[d+1,d]"),
    "SplineBasis": Layout("formulas.functions.transforms:SplineBasis", "splines Splines"),
    "Splines": Layout(
        "formulas.bases:Splines", "knots f[_]; degree int; combinations f[_,_]; natural bool", _splines_fit
    ),
    "Standardised": Layout("formulas.functions.transforms:Standardised", "scaling ColumnScaling"),
    "ColumnScaling": Layout("formulas.bases:Scaling", "center ?f[m]; scale ?f[m]"),
}


def for_prediction(encoding: Encoding) -> Encoding:
    """Forget what was learnt only for the response, ``subset`` or ``weights``, such as patients' names."""
    needed, memory = encoding.inputs, encoding.memory
    known = {text for node in needed for text in _texts(node)}
    known |= {name.name for node in needed for name in name_nodes(node)}
    known |= {f"unique({text})" for text in known}
    kept = {
        name: {
            key: value for key, value in learnt.items() if _KEY_SUFFIX.sub("", key) in known or key in known
        }
        for name, learnt in vars(memory).items()
    }
    return replace(encoding, memory=replace(memory, **kept))


def _texts(node: Node) -> list[str]:
    """The text of an expression and of each of its parts."""
    parts = (
        (node.operand,)
        if isinstance(node, Unary)
        else node.operands
        if isinstance(node, Chain | Call)
        else ()
    )
    return [node.text, *(text for part in parts for text in _texts(part))]

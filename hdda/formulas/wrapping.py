"""Breaking a long formula over lines where R's ``deparse`` does."""

from __future__ import annotations

from hdda.formulas.parser import parse
from hdda.formulas.syntax import UNSPACED, Call, Chain, Node, Unary, quote_name

_WIDTH_CUTOFF = 60


class _Writer:
    """Lines of text. A break may follow a comma or a spaced operator, once a line passes the cutoff."""

    def __init__(self) -> None:
        self.lines = [""]

    def break_if_full(self, depth: int) -> bool:
        full = len(self.lines[-1]) > _WIDTH_CUTOFF
        if full:
            self.lines.append("    " * min(depth, 4) + "  " * (depth - 4))
        return full

    def write(self, node: Node, depth: int) -> None:
        if isinstance(node, Chain):
            self.write(node.operands[0], depth)
            for operator, operand in node.links():
                self.lines[-1] += operator if operator in UNSPACED else f" {operator} "
                breakable = operator not in UNSPACED and not operator.startswith("%")
                broken = breakable and self.break_if_full(depth + 1)
                self.write(operand, depth + 1 if broken else depth)
        elif isinstance(node, Unary):
            self.lines[-1] += node.operator
            self.write(node.operand, depth)
        elif isinstance(node, Call) and node.function != "[":
            self.call(node, depth)
        else:
            self.lines[-1] += node.text

    def call(self, node: Call, depth: int) -> None:
        self.lines[-1] += node.function.removesuffix("(") + "("
        broken = False
        for position, (keyword, operand) in enumerate(zip(node.keywords, node.operands, strict=True)):
            if position:
                self.lines[-1] += ", "
                broken |= self.break_if_full(depth + 1)
            self.lines[-1] += f"{quote_name(keyword)} = " if keyword else ""
            self.write(operand, depth + 1 if broken else depth)
        self.lines[-1] += ")"


def wrap_formula(formula: str) -> str:
    """Write a formula on as many lines as R uses in the heading of a table."""
    writer = _Writer()
    writer.write(parse(formula), 0)
    return "\n".join(writer.lines)

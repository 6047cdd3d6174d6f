"""How each operation is printed: one entry each. An operation with no entry is a function called by its name."""

from enum import IntEnum, auto
from typing import Literal, NamedTuple

from claims.core.errors import InternalError
from claims.core.operations import OPERATIONS


class Level(IntEnum):
    """How tightly a written term holds together, loosest first."""

    CONDITIONAL = auto()
    QUANTIFIED = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    UNION = auto()
    INTERSECTION = auto()
    SUM = auto()
    BY_COORDINATES = auto()  # u ⊙ v
    QUOTIENT = auto()  # it ends in a denominator, which a further factor would join
    PRODUCT = auto()
    UNARY = auto()
    POWER = auto()
    ATOM = auto()


# Each shape is a method of `Printer`.
Shape = Literal[
    "leaf",
    "listed",
    "application",
    "function",
    "infix",
    "rate",
    "connective",
    "negative",
    "product",
    "inner_product",
    "quotient",
    "power",
    "root",
    "postfix",
    "subscript",
    "reduction",
    "quantifier",
    "selection",
]


class Notation(NamedTuple):
    """A function's sign is its name, or the marks around its arguments with {} in their place."""

    unicode: str
    latex: str
    shape: Shape = "function"
    level: Level = Level.ATOM


NOTATION = {
    "name": Notation("", "", "leaf"),
    "number": Notation("", "", "leaf"),
    "index": Notation("", "", "leaf"),
    "listed": Notation("", "", "listed"),
    "apply": Notation("", "", "application"),
    "verbatim": Notation("", "", "leaf"),
    "identity": Notation("I", "I", "leaf"),
    "ones": Notation("𝟏", r"\mathbf 1", "leaf"),
    # Numbers
    "+": Notation("+", "+", "infix", Level.SUM),
    "-": Notation("−", "-", "infix", Level.SUM),
    "neg": Notation("−", "-", "negative"),
    "*": Notation("⊙", r"\odot", "product", Level.PRODUCT),
    "/": Notation("/", r"\frac", "quotient", Level.PRODUCT),
    "**": Notation("^", "^", "power"),
    "sqrt": Notation("√", r"\sqrt", "root"),
    "log": Notation("log", r"\log"),
    "exp": Notation("exp", r"\exp"),
    "abs": Notation("|{}|", r"\lvert {} \rvert"),
    "max": Notation("max", r"\max"),
    "min": Notation("min", r"\min"),
    # Vectors
    "norm0": Notation("‖{}‖₀", r"\lVert {} \rVert_0"),
    "norm1": Notation("‖{}‖₁", r"\lVert {} \rVert_1"),
    "norm2": Notation("‖{}‖₂", r"\lVert {} \rVert_2"),
    "norminf": Notation("‖{}‖∞", r"\lVert {} \rVert_\infty"),
    "dot": Notation("⟨{}⟩", r"\top", "inner_product"),
    "sum": Notation("sum", r"\mathrm{sum}"),
    "[]": Notation("", "", "subscript"),
    # Matrices
    "@": Notation("", "", "product", Level.PRODUCT),
    "T": Notation("ᵀ", r"\top", "postfix"),
    "inv": Notation("⁻¹", "-1", "postfix"),
    "pinv": Notation("⁺", "+", "postfix"),
    "trace": Notation("tr", r"\mathrm{tr}"),
    "eigmin": Notation("λmin", r"\lambda_{\min}"),
    "eigmax": Notation("λmax", r"\lambda_{\max}"),
    "opnorm1": Notation("‖{}‖₁", r"\lVert {} \rVert_1"),
    "opnorm2": Notation("‖{}‖₂", r"\lVert {} \rVert_2"),
    "opnorminf": Notation("‖{}‖∞", r"\lVert {} \rVert_\infty"),
    "re": Notation("re", r"\kappa"),
    "compat": Notation("compat", r"\phi^2"),
    # Sets
    "~": Notation("ᶜ", "c", "postfix"),
    "|": Notation("∪", r"\cup", "infix", Level.UNION),
    "&": Notation("∩", r"\cap", "infix", Level.INTERSECTION),
    "len": Notation("|{}|", r"\lvert {} \rvert"),
    "range": Notation("range", "[{}]"),
    "select": Notation("{{}}", r"\lbrace {} \rbrace"),
    "where": Notation("{{}}", r"\lbrace {} \rbrace", "selection"),
    # Statements
    "in": Notation("∈", r"\in", "infix", Level.COMPARISON),
    "not in": Notation("∉", r"\notin", "infix", Level.COMPARISON),
    "<=": Notation("≤", r"\le", "infix", Level.COMPARISON),
    "<": Notation("<", r"\lt", "infix", Level.COMPARISON),
    ">=": Notation("≥", r"\ge", "infix", Level.COMPARISON),
    ">": Notation(">", r"\gt", "infix", Level.COMPARISON),
    "==": Notation("=", "=", "infix", Level.COMPARISON),
    "!=": Notation("≠", r"\ne", "infix", Level.COMPARISON),
    "lesssim": Notation("≲", r"\lesssim", "rate", Level.COMPARISON),
    "and": Notation("and", r"\text{ and }", "connective", Level.AND),
    "or": Notation("or", r"\text{ or }", "connective", Level.OR),
    "not": Notation("not ", r"\text{not } ", "function", Level.NOT),
    # Loops and the noise
    "all": Notation("for all", r"\text{ for all }", "quantifier"),
    "any": Notation("for some", r"\text{ for some }", "quantifier"),
    "some": Notation("for some minimiser", r"\text{ for some minimiser}", "quantifier"),
    "sum over": Notation("∑", r"\sum", "reduction"),
    "max over": Notation("max", r"\max", "reduction"),
    "min over": Notation("min", r"\min", "reduction"),
    "prob": Notation("P", r"\mathbb P"),
    "expectation": Notation("E[{}]", r"\mathbb E"),
}
BETWEEN_SETS = {
    "<=": Notation("⊆", r"\subseteq", "infix", Level.COMPARISON),
    "<": Notation("⊊", r"\subsetneq", "infix", Level.COMPARISON),
}


def notation(op: str) -> Notation:
    if op in NOTATION:
        return NOTATION[op]
    if op not in OPERATIONS:
        raise InternalError(f"the operation {op!r} is unknown")
    return Notation(op, rf"\mathrm{{{op}}}")

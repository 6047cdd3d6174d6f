"""Every operation of the language, one record each: its types, value, degree, LaTeX and domain."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import product
from types import MappingProxyType
from typing import cast

from flint import fmpq

from claims.kernel import chance, choices, degrees, domains, numbers, values
from claims.kernel.degrees import Degree, Mixed, pure, same, unitless
from claims.kernel.errors import InternalError
from claims.kernel.matrices import Matrix
from claims.kernel.terms import BINDERS, Expr, Kind, name
from claims.kernel.truth import FALSE, TRUE, negation
from claims.kernel.values import Rule, by_coordinates, on_block, plain, summed


@dataclass(frozen=True)
class Operation:
    # Such as "PQ Q -> P; ...". P, Q and R are each d or n, and [P] is an index into a vector of length P.
    signatures: str
    value: Rule
    degree: Callable[[Expr, Degree], Fraction]
    latex: str  # its sign or its name, or a template for its arguments
    needs: Callable[[Expr], domains.Needs] = domains.always
    lazy: bool = False  # `value` is not given the values of the arguments, and asks for those that it needs

    @property
    def types(self) -> Mapping[tuple[Kind, ...], Kind]:
        """From the kinds of the arguments to the kind of the value."""
        return _types(self.signatures)


@cache
def _types(signatures: str) -> Mapping[tuple[Kind, ...], Kind]:
    table = {}
    for pattern, sizes in product(filter(None, signatures.split(";")), product("dn", repeat=3)):
        sized = pattern.translate(str.maketrans("PQR", "".join(sizes))).replace("[d]", "column").replace("[n]", "row")
        *args, _, result = cast(list[Kind], sized.split())
        table[tuple(args)] = result
    return table


_NUMBER, _NUMBERS = "number -> number", "number number -> number"
_SUM = f"{_NUMBERS}; P P -> P; PQ PQ -> PQ"
_QUOTIENT = f"{_NUMBERS}; P number -> P; PQ number -> PQ"
_PRODUCT = f"{_QUOTIENT}; number P -> P; number PQ -> PQ; P P -> P"
_OF_BLOCK, _OF_CONE = "PP -> number; dd set -> number", "number set -> number"
_ORDER, _CONNECTIVE = "number number -> statement", "statement statement -> statement"
# The domain of a binder is a set, or the number n or d.
_REDUCTION = "set number -> number; number number -> number"
_QUANTIFIER = "set statement -> statement; number statement -> statement"

_LEAVES = {
    "name": Operation("", lambda world, expr: world.named(expr.label), unitless, "", domains.word),
    "number": Operation("", lambda world, expr: values.literal(expr), unitless, ""),
    "index": Operation("", lambda world, expr: int(expr.label), unitless, ""),
    "identity": Operation("", values.identity, unitless, "I"),
    "ones": Operation("", values.ones, unitless, r"\mathbf 1"),
}
_ARITHMETIC = {
    "+": Operation(_SUM, by_coordinates(operator.add), same, "+"),
    "-": Operation(_SUM, by_coordinates(operator.sub), same, "-"),
    "neg": Operation(f"{_NUMBER}; P -> P; PQ -> PQ", by_coordinates(operator.neg), same, "-"),
    "*": Operation(_PRODUCT, by_coordinates(values.product), degrees.product, r"\cdot"),
    "/": Operation(_QUOTIENT, by_coordinates(values.quotient), degrees.quotient, r"\frac", domains.quotient),
    "**": Operation(_NUMBERS, values.power, degrees.power, "^", domains.power, lazy=True),
    "sqrt": Operation(_NUMBER, plain(numbers.sqrt), degrees.root, r"\sqrt", domains.root),
    "log": Operation(_NUMBER, plain(numbers.log), pure, r"\log", domains.logarithm),
    "exp": Operation(_NUMBER, plain(numbers.exp), pure, r"\exp"),
    "abs": Operation(f"{_NUMBER}; P -> P", by_coordinates(abs), same, r"\lvert {0} \rvert"),
    "sign": Operation(f"{_NUMBER}; P -> P", by_coordinates(numbers.sign), unitless, r"\mathrm{sign}"),
    "max": Operation(_NUMBERS, plain(lambda *args: numbers.greatest(args)), same, r"\max"),
    "min": Operation(_NUMBERS, plain(lambda *args: numbers.least(args)), same, r"\min"),
}
_VECTORS = {
    "norm0": Operation("P -> number", summed(lambda x: abs(numbers.sign(x))), unitless, r"\lVert {0} \rVert_0"),
    "norm1": Operation("P -> number", summed(abs), same, r"\lVert {0} \rVert_1"),
    "norm2": Operation("P -> number", values.length, same, r"\lVert {0} \rVert_2"),
    "norminf": Operation(
        "P -> number", plain(lambda v: numbers.greatest(map(abs, v))), same, r"\lVert {0} \rVert_\infty"
    ),
    "dot": Operation("P P -> number", summed(operator.mul), degrees.product, r"\top"),
    "at": Operation("P [P] -> number", plain(operator.getitem), same, "_"),
    "on": Operation("d set -> d", plain(values.restricted), same, "_"),
}
_MATRICES = {
    "@": Operation("PQ Q -> P; PQ QR -> PR", plain(values.matrix_product), degrees.product, " "),
    "T": Operation("PQ -> QP", plain(lambda matrix: matrix.T), same, r"\top"),
    "column": Operation("PQ [Q] -> P", plain(Matrix.column), same, "_"),
    "columns": Operation("Pd set -> Pd", plain(Matrix.keeping), same, "_"),
    "inv": Operation("PP -> PP; dd set -> dd", on_block(Matrix.inverse), degrees.inverse, "-1", domains.inverse),
    "pinv": Operation("PQ -> QP", plain(Matrix.pseudoinverse), degrees.inverse, "+"),
    "rank": Operation("PQ -> number", plain(lambda matrix: fmpq(matrix.rank())), unitless, r"\mathrm{rank}"),
    "trace": Operation("PP -> number", plain(Matrix.trace), same, r"\mathrm{tr}"),
    "eigmin": Operation(_OF_BLOCK, on_block(Matrix.least_eigenvalue), same, r"\lambda_{\min}", domains.eigenvalue),
    "eigmax": Operation(_OF_BLOCK, on_block(Matrix.greatest_eigenvalue), same, r"\lambda_{\max}", domains.eigenvalue),
    "opnorm1": Operation("PQ -> number", plain(Matrix.greatest_column_sum), same, r"\lVert {0} \rVert_1"),
    "opnorm2": Operation(
        "PQ -> number", plain(lambda matrix: numbers.sqrt(matrix.squared_norm())), same, r"\lVert {0} \rVert_2"
    ),
    "opnorminf": Operation(
        "PQ -> number", plain(lambda matrix: matrix.T.greatest_column_sum()), same, r"\lVert {0} \rVert_\infty"
    ),
    "re": Operation(_OF_CONE, values.cone_constant, degrees.curvature, r"\kappa", domains.cone),
    "compat": Operation(_OF_CONE, values.cone_constant, degrees.curvature, r"\phi^2", domains.cone),
}
_SETS = {
    "~": Operation("set -> set", values.complement, unitless, "c"),
    "|": Operation("set set -> set", plain(operator.or_), unitless, r"\cup"),
    "&": Operation("set set -> set", plain(operator.and_), unitless, r"\cap"),
    "supp": Operation("d -> set", plain(values.support), unitless, r"\mathrm{supp}"),
    "len": Operation("set -> number", values.cardinality, unitless, r"\lvert {0} \rvert"),
    "in": Operation("column set -> statement", plain(lambda k, kept: TRUE if k in kept else FALSE), unitless, r"\in"),
}
_LOGIC = {
    "<=": Operation(_ORDER, values.comparison, same, r"\le"),
    "<": Operation(_ORDER, values.comparison, same, r"\lt"),
    ">=": Operation(_ORDER, values.comparison, same, r"\ge"),
    ">": Operation(_ORDER, values.comparison, same, r"\gt"),
    "==": Operation(f"{_ORDER}; [P] [P] -> statement", values.comparison, same, "="),
    "!=": Operation(f"{_ORDER}; [P] [P] -> statement", values.comparison, same, r"\ne"),
    "and": Operation(_CONNECTIVE, values.joined(FALSE), unitless, r"\text{ and }", lazy=True),
    "or": Operation(_CONNECTIVE, values.joined(TRUE), unitless, r"\text{ or }", lazy=True),
    "not": Operation("statement -> statement", plain(negation), unitless, r"\text{not } "),
}
_BINDERS = {
    "all": Operation(_QUANTIFIER, values.quantified(FALSE), unitless, r"{1} \text{{ for all }} {0}", lazy=True),
    "any": Operation(_QUANTIFIER, values.quantified(TRUE), unitless, r"{1} \text{{ for some }} {0}", lazy=True),
    "sum over": Operation(_REDUCTION, values.loop_sum, same, r"\sum", lazy=True),
    "max over": Operation(_REDUCTION, values.reduced(numbers.greatest), same, r"\max", domains.extreme, lazy=True),
    "min over": Operation(_REDUCTION, values.reduced(numbers.least), same, r"\min", domains.extreme, lazy=True),
    "where": Operation("number statement -> set", values.selection, unitless, r"\lbrace {0} : {1} \rbrace", lazy=True),
}
_CHOICES = {
    "some": Operation(
        "statement -> statement", choices.for_some_minimiser, unitless, r"\text{ for some minimiser}", lazy=True
    ),
    "prob": Operation("statement -> number", chance.probability, unitless, r"\mathbb P", lazy=True),
    "expectation": Operation(_NUMBER, chance.expectation, same, r"\mathbb E", lazy=True),
}
OPERATIONS = MappingProxyType(_LEAVES | _ARITHMETIC | _VECTORS | _MATRICES | _SETS | _LOGIC | _BINDERS | _CHOICES)


def operation(op: str) -> Operation:
    try:
        return OPERATIONS[op]
    except KeyError:
        raise InternalError(f"the operation {op!r} is unknown") from None


def needs(expr: Expr) -> domains.Needs:
    """The statements that must hold for this node to be defined, given that its arguments are."""
    return operation(expr.op).needs(expr)


def kind_of(op: str, *args: Expr) -> Kind | None:
    """The kind of the operation's value on these arguments, or None if it does not take them."""
    kinds = tuple(arg.kind for arg in args)
    if op in ("and", "or", "max", "min") and len(set(kinds)) == 1:
        kinds = kinds[:2]
    if op in BINDERS and kinds[0] == "number" and args[0] not in (name("d"), name("n")):
        return None
    return operation(op).types.get(kinds)


def degree(expr: Expr, known: Mapping[str, Fraction]) -> Fraction:
    """The degree of a term, from those of its names, X among them. Raises Mixed if it has none."""
    if expr.op != "name" or expr.kind in ("set", "column", "row"):
        return operation(expr.op).degree(expr, lambda arg: degree(arg, known))
    if expr.label not in known:
        raise Mixed
    return known[expr.label]

"""Every operation of the language, one record each."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product
from types import MappingProxyType
from typing import cast

from claims.kernel.blocks import everything, principal, symmetric
from claims.kernel.coordinates import in_each_entry
from claims.kernel.errors import InternalError
from claims.kernel.terms import BINDERS, Expr, Kind, S, call, constant, logic, name, number

Signatures = Mapping[tuple[Kind, ...], Kind]
_ZERO = number(0)


def _types(*patterns: str) -> Signatures:
    """Patterns such as "PQ Q -> P". P, Q and R are each d or n, and [P] is an index into a vector of length P."""
    table = {}
    for pattern, sizes in product(patterns, product("dn", repeat=3)):
        sized = pattern.translate(str.maketrans("PQR", "".join(sizes))).replace("[d]", "column").replace("[n]", "row")
        *args, _, result = cast(list[Kind], sized.split())
        table[tuple(args)] = result
    return table


@dataclass(frozen=True)
class Operation:
    types: Signatures  # from the kinds of the arguments to the kind of the value
    latex: str  # its sign or its name; with {0}, the brackets around its argument
    needs: Callable[[Expr], tuple[Expr, ...]] = lambda expr: ()


def _occupied(domain: Expr) -> tuple[Expr, ...]:
    return (logic(">", name("s") if domain is S else call("len", domain), _ZERO),) if domain.kind == "set" else ()


def _power_needs(expr: Expr) -> tuple[Expr, ...]:
    base, exponent = expr.args[0], constant(expr.args[1])
    if exponent is None or exponent.denominator > 2:
        return (logic(">", base, _ZERO),)
    if exponent.denominator == 2:
        return (logic(">=" if exponent > 0 else ">", base, _ZERO),)
    return (logic("!=", base, _ZERO),) if exponent < 0 else ()


def _inverse_needs(expr: Expr) -> tuple[Expr, ...]:
    if len(expr.args) == 1:
        return (logic("==", call("rank", *expr.args), everything(expr)),)
    return (logic("==", call("rank", principal(*expr.args)), call("len", expr.args[1])),)


def _eigenvalue_needs(expr: Expr) -> tuple[Expr, ...]:
    matrix = principal(*expr.args) if len(expr.args) == 2 else expr.args[0]
    return _occupied(expr.args[-1]) + (() if symmetric(matrix) else (in_each_entry("==", matrix, matrix.T),))


def _cone_needs(expr: Expr) -> tuple[Expr, ...]:
    alpha = constant(expr.args[0])
    return _occupied(expr.args[1]) + (() if alpha is not None and alpha >= 0 else (logic(">=", expr.args[0], _ZERO),))


_OF_NUMBER, _OF_VECTOR, _OF_MATRIX = (_types(f"{kind} -> number") for kind in ("number", "P", "PQ"))
_SUM = _types("number number -> number", "P P -> P", "PQ PQ -> PQ")
_SCALED = ("number number -> number", "P number -> P", "PQ number -> PQ")
_OF_BLOCK = _types("PP -> number", "dd set -> number")
_NUMBERS, _STATEMENTS = _types("number number -> number"), _types("statement statement -> statement")
_REDUCTION = _types("set number -> number", "number number -> number")
_QUANTIFIER = _types("set statement -> statement", "number statement -> statement")

_SETS, _OF_STATEMENT = _types("set set -> set"), _types("statement -> statement")
_ORDER = _types("number number -> statement")
_EQUALITY = _types("number number -> statement", "[P] [P] -> statement")

OPERATIONS: Mapping[str, Operation] = MappingProxyType(
    {
        "name": Operation({}, "", lambda expr: _occupied(S) if expr.label in ("kappa", "irrepresentable") else ()),
        "number": Operation({}, ""),
        "index": Operation({}, ""),
        "identity": Operation({}, "I"),
        "ones": Operation({}, r"\mathbf 1"),
        "+": Operation(_SUM, "+"),
        "-": Operation(_SUM, "-"),
        "neg": Operation(_types("number -> number", "P -> P", "PQ -> PQ"), "-"),
        "*": Operation(_types(*_SCALED, "number P -> P", "number PQ -> PQ", "P P -> P"), r"\cdot"),
        "/": Operation(_types(*_SCALED), r"\frac", lambda expr: (logic("!=", expr.args[1], _ZERO),)),
        "**": Operation(_NUMBERS, "^", _power_needs),
        "sqrt": Operation(_OF_NUMBER, r"\sqrt", lambda expr: (logic(">=", *expr.args, _ZERO),)),
        "log": Operation(_OF_NUMBER, r"\log", lambda expr: (logic(">", *expr.args, _ZERO),)),
        "exp": Operation(_OF_NUMBER, r"\exp"),
        "abs": Operation(_types("number -> number", "P -> P"), r"\lvert {0} \rvert"),
        "sign": Operation(_types("number -> number", "P -> P"), r"\mathrm{sign}"),
        "max": Operation(_NUMBERS, r"\max"),
        "min": Operation(_NUMBERS, r"\min"),
        "norm0": Operation(_OF_VECTOR, r"\lVert {0} \rVert_0"),
        "norm1": Operation(_OF_VECTOR, r"\lVert {0} \rVert_1"),
        "norm2": Operation(_OF_VECTOR, r"\lVert {0} \rVert_2"),
        "norminf": Operation(_OF_VECTOR, r"\lVert {0} \rVert_\infty"),
        "dot": Operation(_types("P P -> number"), r"\top"),
        "at": Operation(_types("P [P] -> number"), "_"),
        "on": Operation(_types("d set -> d"), "_"),
        "@": Operation(_types("PQ Q -> P", "PQ QR -> PR"), " "),
        "T": Operation(_types("PQ -> QP"), r"\top"),
        "column": Operation(_types("PQ [Q] -> P"), "_"),
        "columns": Operation(_types("Pd set -> Pd"), "_"),
        "inv": Operation(_types("PP -> PP", "dd set -> dd"), "-1", _inverse_needs),
        "pinv": Operation(_types("PQ -> QP"), "+"),
        "trace": Operation(_types("PP -> number"), r"\mathrm{tr}"),
        "rank": Operation(_OF_MATRIX, r"\mathrm{rank}"),
        "opnorm1": Operation(_OF_MATRIX, r"\lVert {0} \rVert_1"),
        "opnorm2": Operation(_OF_MATRIX, r"\lVert {0} \rVert_2"),
        "opnorminf": Operation(_OF_MATRIX, r"\lVert {0} \rVert_\infty"),
        "eigmin": Operation(_OF_BLOCK, r"\lambda_{\min}", _eigenvalue_needs),
        "eigmax": Operation(_OF_BLOCK, r"\lambda_{\max}", _eigenvalue_needs),
        "re": Operation(_types("number set -> number"), r"\kappa", _cone_needs),
        "compat": Operation(_types("number set -> number"), r"\phi^2", _cone_needs),
        "~": Operation(_types("set -> set"), "c"),
        "|": Operation(_SETS, r"\cup"),
        "&": Operation(_SETS, r"\cap"),
        "supp": Operation(_types("d -> set"), r"\mathrm{supp}"),
        "len": Operation(_types("set -> number"), r"\lvert {0} \rvert"),
        "in": Operation(_types("column set -> statement"), r"\in"),
        "<=": Operation(_ORDER, r"\le"),
        "<": Operation(_ORDER, r"\lt"),
        ">=": Operation(_ORDER, r"\ge"),
        ">": Operation(_ORDER, r"\gt"),
        "==": Operation(_EQUALITY, "="),
        "!=": Operation(_EQUALITY, r"\ne"),
        "and": Operation(_STATEMENTS, r"\text{ and }"),
        "or": Operation(_STATEMENTS, r"\text{ or }"),
        "not": Operation(_OF_STATEMENT, r"\text{not } "),
        "some": Operation(_OF_STATEMENT, r"\text{ for some minimiser}"),
        "all": Operation(_QUANTIFIER, r"{1} \text{{ for all }} {0}"),
        "any": Operation(_QUANTIFIER, r"{1} \text{{ for some }} {0}"),
        "sum over": Operation(_REDUCTION, r"\sum"),
        "max over": Operation(_REDUCTION, r"\max", lambda expr: _occupied(expr.domain)),
        "min over": Operation(_REDUCTION, r"\min", lambda expr: _occupied(expr.domain)),
        "where": Operation(_types("number statement -> set"), r"\lbrace {0} : {1} \rbrace"),
        "prob": Operation(_types("statement -> number"), r"\mathbb P"),
        "expectation": Operation(_OF_NUMBER, r"\mathbb E"),
    }
)


def operation(op: str) -> Operation:
    if op not in OPERATIONS:
        raise InternalError(f"the operation {op!r} is unknown")
    return OPERATIONS[op]


def needs(expr: Expr) -> tuple[Expr, ...]:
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

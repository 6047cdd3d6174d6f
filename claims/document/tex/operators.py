"""What needs no entry in the table: numerals, brackets, fractions, norms, functions, sets and events."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from claims.core.model import COLUMNS, ROW, D, N, S, X
from claims.core.sorts import STATEMENT
from claims.core.terms import Expr, logic, number, numeral
from claims.document.tex import calculus, loops, optimum, parts, scripts, values
from claims.document.tex.bars import TRIPLE
from claims.document.tex.nodes import BLOCKS, PROSE, Node, Nodes, key, script_key, split
from claims.document.tex.norms import norm
from claims.document.tex.notation import TRANSPOSES
from claims.document.tex.ranges import differentiates
from claims.document.tex.symbols import BARS, is_relation
from claims.document.tex.unread import FreeRow, Unknown, Unread, span
from claims.document.tex.values import Filled, Row, Value
from claims.syntax import kinds
from claims.syntax.kinds import IDENTITY

if TYPE_CHECKING:
    from claims.document.tex.grammar import Reader

MAX_DIGITS = 60
_FUNCTIONS = {rf"\{word}": word for word in ("log", "exp", "sign", "supp", "rank", "trace")} | {r"\card": "len"}
EIGENVALUES = {
    f"{letter}_{{{end}}}": f"eig{end}" for letter in (r"\lambda", r"\Lambda", r"\gamma") for end in ("min", "max")
}
_PROBABILITY = ("bb P", r"\Pr", "P", "bold P", r"\P", r"bb \Pr", r"bold \Pr")
_EXPECTATION = ("bb E", "E", "bold E", r"\E")
_BRACKETS = ("(", "[", r"\{")
NAMES = {
    *_FUNCTIONS,
    *_PROBABILITY,
    *_EXPECTATION,
    *loops.LOOPS,
    r"\null",
    r"\nabla",
    r"\partial",
    r"\Var",
    r"\var",
    r"\Cov",
}
_INFIX = {r"\cup": "|", r"\cap": "&", r"\setminus": "-", r"\wedge": "min", r"\vee": "max"}


def operator(reader: Reader, nodes: Nodes, at: int) -> tuple[Value, int]:
    """The factor that starts with something other than a symbol of the notation, and where it ends."""
    node, rest = nodes[at], nodes[at + 1 :]
    bracket = rest[0] if rest and rest[0].text in _BRACKETS and rest[0].args else None
    if node.text in (*BARS, TRIPLE) and node.args:
        return norm(reader, node), at + 1
    if node.text == "0" and (node.sub or key(node.sup) in TRANSPOSES):  # a vector, with its length
        return number(0), at + 1
    if rest and (variable := differentiates(node)) and not (rest[0].is_symbol and node.text == r"\nabla"):
        return calculus.derivative(reader, variable, rest), len(nodes)
    if node.args or node.is_number:
        return scripts.scripted(reader, _enclosed(reader, node), node.sub, node.sup, node), at + 1
    if node.base == r"\nabla" and len(rest) > 1 and rest[0].is_symbol and not node.sup:
        slope = calculus.gradient(reader, (rest[0], rest[1].bare), node.sub)
        return scripts.scripted(reader, slope, rest[1].sub, rest[1].sup, rest[1]), at + 3
    if node.base in _FUNCTIONS:
        return _function(reader, node, rest, at)
    if node.base in (r"\min", r"\max") and bracket and not node.sub and len(split(bracket.args[0], ",")) > 1:
        extreme = kinds.apply(node.text[1:], [reader.number(part) for part in split(bracket.args[0], ",")])
        return scripts.scripted(reader, extreme, bracket.sub, bracket.sup, bracket), at + 2
    if stated := optimum.extreme(reader, node, rest):
        return optimum.named(reader, node, stated), len(nodes)
    if node.base in loops.LOOPS:
        return loops.loop(reader, node, rest), len(nodes)
    if node.base in _PROBABILITY and bracket and not (node.sup or bracket.sub or bracket.sup):
        return kinds.apply("prob", [reader.statement(_given_design(reader, bracket.args[0]))]), at + 2
    over_noise = node.base in _EXPECTATION and not node.sup and _is_about_noise(reader, node.sub)
    if over_noise and rest and (node.base != "E" or rest[0].text in ("[", *BARS)):
        return _expectation(reader, node, rest, at)
    if node.base in ("x", "bold x") and node.sub and (row := reader.bound.get(node.sub[0].key)) and row.sort is ROW:
        return scripts.scripted(reader, X, node.sub, node.sup, node), at + 1  # a row or an entry of the design
    if node.base in ("x", "bold x") and key(node.sub) == "i":
        raise FreeRow("this index may be a row's or a column's", span([node]))
    if node.base in ("e", "bold e") and len(node.sub) == 1 and scripts.is_index(reader, node.sub[0]):
        if node.sub[0].key == "i" and "i" not in reader.bound and key(node.sup) not in TRANSPOSES:
            raise Unknown(span([node]), node.key)  # as likely the error of one observation
        basis = kinds.subscript(kinds.apply("eye", [D]), kinds.EVERY, scripts.index(reader, node.sub[0]))
        reader.trace.doubts.append("e with an index is read as a column of the identity")
        return scripts.scripted(reader, basis, (), node.sup, node), at + 1
    if node.base in (r"\Var", r"\var") and bracket and not (node.sub or node.sup or bracket.sup):
        return _variance(reader.value(_given_design(reader, bracket.args[0])), node), at + 2
    if node.base == "e" and node.sup and not node.sub:
        return kinds.apply("exp", [reader.number(node.sup)]), at + 1
    return _constant(reader, node, is_called=bool(bracket)), at + 1


def eigenvalue(reader: Reader, nodes: Nodes, at: int) -> Value | None:
    function = EIGENVALUES.get(replace(nodes[at], sup=()).key)
    if not function or at + 1 == len(nodes) or nodes[at + 1].text not in _BRACKETS or not nodes[at + 1].args:
        return None
    value = kinds.apply(function, [reader.term(nodes[at + 1].args[0])])
    return scripts.scripted(reader, value, (), nodes[at].sup + nodes[at + 1].sup, nodes[at + 1])


def _constant(reader: Reader, node: Node, is_called: bool) -> Value:
    size = reader.notation.exactly(node.sub[0]) if len(node.sub) == 1 else None
    sizes = [size.value] if size and size.value in (N, D) else []
    if node.base in ("I", "bold I", "bb I", r"\Id") and not node.sup and (sizes or not node.sub):
        return kinds.apply("eye", sizes) if sizes else IDENTITY
    if node.base in ("I", "bold I") and not node.sup and key(node.sub) in ("s", "| S |", "S"):
        return kinds.subscript(IDENTITY, kinds.EVERY, S)
    if node.base in ("bold 1", "bb 1") and sizes:
        return scripts.scripted(reader, kinds.apply("ones", sizes), (), node.sup, node)
    if node.base in ("bold 1", "bb 1") and not node.sub and key(node.sup) in ("", *TRANSPOSES):
        return Filled(number(1), is_row=bool(node.sup))
    if node.base == "bold 0" and key(node.sup) in ("", *TRANSPOSES):
        return number(0)
    if node.key == r"\emptyset":
        return ~loops.ALL_COLUMNS
    if node.base in ("O", "o", "cal O", r"\Omega", r"\Theta") and is_called:
        raise Unread("an order of magnitude makes no exact claim", span([node]))
    if node.is_symbol and node.text not in (
        r"\dots",
        r"\infty",
        r"\partial",
        r"\nabla",
        r"\argmin",
        r"\pm",
        r"\int",
        r"\lim",
    ):
        known_script = node.sup and (node.sup[0].key in ("2", "T", r"\top", "'", "-", "c"))
        raise Unknown(span([node]), replace(node, sup=() if known_script else node.sup).key)
    raise Unread(
        "prose interrupts the formula" if node.text == PROSE else "this is outside the vocabulary", span([node])
    )


def _enclosed(reader: Reader, node: Node) -> Value:
    if node.is_number:
        if len(node.text) > MAX_DIGITS:
            raise Unread(f"a number has more than {MAX_DIGITS} digits", span([node]))
        if node.sub:
            raise Unknown(span([node]), node.key)
        return numeral(node.text.lstrip("0") or "0" if "." not in node.text else node.text)
    inside = node.args[0]
    if node.text == r"\frac":
        return values.divide(reader.value(inside), reader.value(node.args[1]))
    if node.text == r"\sqrt":
        root = reader.number(inside)
        return kinds.apply("sqrt", [root]) if len(node.args) == 1 else root ** (number(1) / reader.number(node.args[1]))
    if node.text == BLOCKS:
        return _blocks(reader, [split(row, "&") for row in split(inside, r"\\") if row])
    listed = split(inside, ",", ";", r"\mid")
    if node.text == r"\langle" and len(listed) == 2:
        return kinds.checked("dot", *map(reader.term, listed))
    if node.text in ("(", "[") and len(inside) == 2 and inside[0].base == inside[1].base and not inside[0].sup:
        with suppress(Unread):
            if all(reader.term((part,)).sort is X.sort for part in inside):
                return _blocks(reader, [[(part,) for part in inside]])
    if node.text in ("(", "[") and len(listed) == 2 and not any(inner.text == r"\mid" for inner in inside):
        return _blocks(reader, [listed])
    if node.text in (r"\{", "[") and (columns := loops.index_set(reader, node)) is not None:
        return columns
    if node.text == r"\{" and any(is_relation(inner.text) for inner in inside):
        return reader.statement(inside)
    if node.text not in _BRACKETS or len(listed) > 1:
        raise Unread("this is outside the vocabulary", span([node]))
    return reader.value(inside)


def _blocks(reader: Reader, rows: list[list[Nodes]]) -> Value:
    blocks = [[reader.value(cell) for cell in row] for row in rows]
    if [len(row) for row in blocks] == [1]:
        return blocks[0][0]
    is_row = any(isinstance(block, Row) for row in blocks for block in row)
    terms = [[values.entries(block) for block in row] for row in blocks]
    if len(terms) == 1 and any(block.is_vector for block in terms[0]):  # a vector that is written in a line
        terms = [[block] for block in terms[0]]
    whole = parts.joined(terms, reader.trace.leading)
    return Row(whole) if is_row else whole


def _function(reader: Reader, node: Node, rest: Nodes, at: int) -> tuple[Value, int]:
    if not rest or node.sub or (node.sup and script_key(node.sup) == "-1"):
        raise Unread("this use of a function is outside the vocabulary", span([node]))
    first, function = rest[0], _FUNCTIONS[node.text]
    if first.text in _BRACKETS and first.args:
        argument, end, sub, sup = reader.value(first.args[0]), 1, first.sub, first.sup
        if (sup and (function == "log" or first.sup[0].is_number)) or (function == "trace" and _goes_on(rest[1:])):
            raise Unread("it is not clear how far the function's argument reaches", span([node, first]))
    else:
        (argument, end), sub, sup = reader.factor(rest, 0), (), ()
        if _goes_on(rest[end:]) or (end < len(rest) and rest[end].text == "/"):
            raise Unread("it is not clear how far the function's argument reaches", span([node, *rest]))
    result: Value = kinds.apply(function, [values.entries(argument)])
    result = Row(values.term(result)) if isinstance(argument, Row) and function == "sign" else result
    return scripts.scripted(reader, result, sub, node.sup + sup, first), at + 1 + end


def _goes_on(rest: Nodes) -> bool:
    """Whether what follows a function's first factor could be more of its argument."""
    return bool(rest) and rest[0].text not in ("/", r"\cdot", r"\times", r"\|", r"\sqrt", *_FUNCTIONS, *loops.LOOPS)


def _is_about_noise(reader: Reader, sub: Nodes) -> bool:
    known = reader.notation.exactly(sub[0]) if len(sub) == 1 else None
    return not sub or bool(known and known.value and known.value.label in ("eps", "Y", "theta_star"))


def _given_design(reader: Reader, nodes: Nodes) -> Nodes:
    """The design is fixed, so conditioning on it changes nothing."""
    known = reader.notation.exactly(nodes[-1]) if len(nodes) > 2 and nodes[-2].key in ("|", r"\mid") else None
    return nodes[:-2] if known and known.value is X else nodes


def _variance(inner: Value, node: Node) -> Expr:
    if not values.is_number(inner):
        raise Unread("the variance of a vector is outside the vocabulary", span([node]))
    mean, square = (
        kinds.apply("expectation", [term]) for term in (values.term(inner), values.term(inner) ** number(2))
    )
    return square - mean ** number(2)


def _expectation(reader: Reader, node: Node, rest: Nodes, at: int) -> tuple[Value, int]:
    first = rest[0]
    enclosed = first.text in _BRACKETS and bool(first.args)
    if enclosed and first.sup and first.sup[0].is_number:
        raise Unread("the power may be inside the expectation or outside it", span([node, first]))
    end = 1 if enclosed and not first.sup and not first.sub else len(rest)
    if end > 1 and any(inner.base in (*_EXPECTATION, *_PROBABILITY) for inner in rest):
        raise Unread("it is not clear how far the expectation reaches", span([node, *rest]))
    inner = reader.value(_given_design(reader, first.args[0])) if enclosed and end == 1 else reader.product(rest[:end])
    if not values.is_number(inner):
        raise Unread("the expectation of a vector or a matrix is outside the vocabulary", span([node, *rest[:end]]))
    return kinds.apply("expectation", [values.term(inner)]), at + 1 + end


def infix(reader: Reader, nodes: Nodes) -> Expr | None:
    """Unions, intersections and the like. No order is taken for granted among them, or against a sum."""
    signs = {node.text for node in nodes if node.text in _INFIX}
    if not signs:
        return None
    operands, op = split(nodes, *signs), _INFIX[min(signs)]
    if len(signs) > 1 or (op in ("min", "max") and any(len(part) != 1 for part in operands)):
        raise Unread("the order of these operations is not clear", span(nodes))
    result, *others = map(reader.term, operands)
    for other in others:
        if op in ("min", "max"):
            result = kinds.apply(op, [result, other])
        elif result.sort == other.sort == STATEMENT and op != "-":
            result = logic("or" if op == "|" else "and", result, other)
        elif op == "-":
            removed = ~kinds.require(other, COLUMNS)
            result = removed if result is loops.ALL_COLUMNS else kinds.checked("&", result, removed)
        else:
            result = kinds.checked(op, result, other)
    return result


def event(reader: Reader, nodes: Nodes) -> Expr:
    value = reader.term(nodes)
    if not value.is_statement or any(known.member for known in reader.trace.meanings[-1:]):
        raise Unread("this is not an event", span(nodes))
    return value


def orthogonal(reader: Reader, left: Nodes, right: Nodes) -> Expr:
    first, second = reader.term(left), reader.term(right)
    if not first.is_vector or second.sort is not first.sort or min(len(left), len(right)) == 1:
        raise Unread("this may say that they are independent", span((*left, *right)))
    return logic("==", kinds.checked("dot", first, second), number(0))

"""What needs no entry in the table: numerals, brackets, fractions, norms, functions, sets and events."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from claims.kernel.terms import MATRICES, VECTORS, Expr, Kind, S, X, logic, name, number
from claims.syntax import kinds
from claims.syntax.kinds import IDENTITY, KindError
from claims.tex import loops, scripts, values
from claims.tex.bars import TRIPLE
from claims.tex.nodes import PROSE, Node, Nodes, key, script_key, split
from claims.tex.symbols import BARS, is_relation
from claims.tex.unread import FreeRow, IllTyped, Unknown, Unread, span
from claims.tex.values import Row, Value

if TYPE_CHECKING:
    from claims.tex.grammar import Reader

MAX_DIGITS = 60
_NORMS = {"0": "norm0", "1": "norm1", "2": "norm2", "infty": "norminf"}
_OPERATOR_NORMS = {"2": "opnorm2", "op": "opnorm2", "2to2": "opnorm2", "1to1": "opnorm1", "inftytoinfty": "opnorminf"}
_FUNCTIONS = {rf"\{word}": word for word in ("log", "exp", "sign", "supp", "rank", "trace")} | {r"\card": "len"}
_EIGENVALUES = {
    f"{letter}_{{{end}}}": f"eig{end}" for letter in (r"\lambda", r"\Lambda", r"\gamma") for end in ("min", "max")
}
_PROBABILITY = ("bb P", r"\Pr", "P", "bold P", r"\P", r"bb \Pr", r"bold \Pr")
_EXPECTATION = ("bb E", "E", "bold E", r"\E")
_BRACKETS = ("(", "[", r"\{")
NAMES = {*_FUNCTIONS, *_PROBABILITY, *_EXPECTATION, *loops.LOOPS, r"\Var", r"\var", r"\Cov"}
_INFIX = {r"\cup": "|", r"\cap": "&", r"\setminus": "-", r"\wedge": "min", r"\vee": "max"}


def operator(reader: Reader, nodes: Nodes, at: int) -> tuple[Value, int]:
    """The factor that starts with something other than a symbol of the notation, and where it ends."""
    node, rest = nodes[at], nodes[at + 1 :]
    bracket = rest[0] if rest and rest[0].text in _BRACKETS and rest[0].args else None
    if node.text in (*BARS, TRIPLE) and node.args:
        return _norm(reader, node), at + 1
    if node.args or node.is_number:
        return scripts.scripted(reader, _enclosed(reader, node), node.sub, node.sup, node), at + 1
    if node.base in _FUNCTIONS:
        return _function(reader, node, rest, at)
    if node.base in (r"\min", r"\max") and bracket and not node.sub and len(split(bracket.args[0], ",")) > 1:
        extreme = kinds.apply(node.text[1:], [reader.number(part) for part in split(bracket.args[0], ",")])
        return scripts.scripted(reader, extreme, bracket.sub, bracket.sup, bracket), at + 2
    if node.base in loops.LOOPS:
        return loops.loop(reader, node, rest), len(nodes)
    if node.base in _PROBABILITY and bracket and not (node.sup or bracket.sub or bracket.sup):
        return kinds.apply("prob", [reader.statement(_given_design(reader, bracket.args[0]))]), at + 2
    over_noise = node.base in _EXPECTATION and not node.sup and script_key(node.sub) in ("", "epsilon", "varepsilon")
    if over_noise and rest and (node.base != "E" or rest[0].text in ("[", *BARS)):
        return _expectation(reader, node, rest, at)
    if node.base in ("x", "bold x") and node.sub and (row := reader.bound.get(node.sub[0].key)) and row.kind == "row":
        return scripts.scripted(reader, X, node.sub, node.sup, node), at + 1  # a row or an entry of the design
    if node.base in ("x", "bold x") and key(node.sub) == "i":
        raise FreeRow("this index may be a row's or a column's", span([node]))
    if node.base == "e" and node.sup and not node.sub:
        return kinds.apply("exp", [reader.number(node.sup)]), at + 1
    return _constant(reader, node), at + 1


def eigenvalue(reader: Reader, nodes: Nodes, at: int) -> Value | None:
    function = _EIGENVALUES.get(replace(nodes[at], sup=()).key)
    if not function or at + 1 == len(nodes) or nodes[at + 1].text not in _BRACKETS or not nodes[at + 1].args:
        return None
    value = kinds.apply(function, [reader.term(nodes[at + 1].args[0])])
    return scripts.scripted(reader, value, (), nodes[at].sup + nodes[at + 1].sup, nodes[at + 1])


def _constant(reader: Reader, node: Node) -> Value:
    size = reader.notation.exactly(node.sub[0]) if len(node.sub) == 1 else None
    sizes = [size.value] if size and size.value in (name("n"), name("d")) else []
    if node.base in ("I", "bold I", "bb I", r"\Id") and not node.sup and (sizes or not node.sub):
        return kinds.apply("eye", sizes) if sizes else IDENTITY
    if node.base in ("I", "bold I") and not node.sup and key(node.sub) in ("s", "| S |", "S"):
        return kinds.subscript(IDENTITY, kinds.EVERY, S)
    if node.base in ("bold 1", "bb 1") and sizes:
        return scripts.scripted(reader, kinds.apply("ones", sizes), (), node.sup, node)
    if node.key == "bold 0":
        return number(0)
    if node.key == r"\emptyset":
        return ~loops.ALL_COLUMNS
    if node.is_symbol and node.text not in (r"\dots", r"\infty", r"\partial", r"\nabla", r"\argmin", r"\pm", r"\int"):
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
        return Expr("number", "number", (), node.text.lstrip("0") or "0" if "." not in node.text else node.text)
    inside = node.args[0]
    if node.text == r"\frac":
        return values.divide(reader.value(inside), reader.value(node.args[1]))
    if node.text == r"\sqrt":
        root = reader.number(inside)
        return kinds.apply("sqrt", [root]) if len(node.args) == 1 else root ** (number(1) / reader.number(node.args[1]))
    parts = split(inside, ",", r"\mid")
    if node.text == r"\langle" and len(parts) == 2:
        return kinds.checked("dot", *map(reader.term, parts))
    if node.text in (r"\{", "[") and (columns := loops.index_set(reader, node)) is not None:
        return columns
    if node.text == r"\{" and any(is_relation(inner.text) for inner in inside):
        return reader.statement(inside)
    if node.text not in _BRACKETS or len(parts) > 1:
        raise Unread("this is outside the vocabulary", span([node]))
    return reader.value(inside)


def _norm(reader: Reader, node: Node) -> Value:
    inner, label = values.entries(reader.value(node.args[0])), script_key(node.sub)
    label = label.removeprefix("ell_{").removeprefix("ell^{").removesuffix("}")
    if node.text == TRIPLE:  # an operator norm, which the subscript names by the vector norm
        kinds.require(inner, *MATRICES)
        label = f"{label}to{label}" if label in ("1", "infty") else label
    if node.text == "|" and not node.sub and not (node.sup and inner.kind in VECTORS):
        result = kinds.apply("len" if inner.kind == "set" else "abs", [inner])
    elif inner.kind in MATRICES:
        if label not in _OPERATOR_NORMS:
            raise Unread("authors mean different things by this norm of a matrix", span([node]))
        result = kinds.apply(_OPERATOR_NORMS[label], [inner])
    elif inner.kind not in VECTORS:
        raise KindError(f"a norm is taken of {values.describe(inner)}")
    elif label in _NORMS:
        result = kinds.apply(_NORMS[label], [inner.args[0] if inner.op == "abs" else inner])
    elif label == "n" and inner.kind == "n":  # the empirical norm
        result = kinds.apply("norm2", [inner]) / kinds.apply("sqrt", [name("n")])
    elif node.sub:
        is_set = (known := reader.notation.exactly(node.sub[0])) and known.value and known.value.kind == "set"
        raise (IllTyped if is_set else Unread)("this subscript names no norm of the vocabulary", span([node]))
    elif reader.notation.bare_norm:
        reader.trace.bare_norm = True
        result = kinds.apply(reader.notation.bare_norm, [inner])
    else:
        raise IllTyped("this norm has no subscript, and the table has no bare_norm", span([node]))
    return scripts.scripted(reader, result, (), node.sup, node)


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


def _given_design(reader: Reader, nodes: Nodes) -> Nodes:
    """The design is fixed, so conditioning on it changes nothing."""
    known = reader.notation.exactly(nodes[-1]) if len(nodes) > 2 and nodes[-2].key in ("|", r"\mid") else None
    return nodes[:-2] if known and known.value is X else nodes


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
    parts, op = split(nodes, *signs), _INFIX[min(signs)]
    if len(signs) > 1 or (op in ("min", "max") and any(len(part) != 1 for part in parts)):
        raise Unread("the order of these operations is not clear", span(nodes))
    result, *others = map(reader.term, parts)
    for other in others:
        if op in ("min", "max"):
            result = kinds.apply(op, [result, other])
        elif result.kind == other.kind == "statement" and op != "-":
            result = logic("or" if op == "|" else "and", result, other)
        elif op == "-":
            removed = ~kinds.require(other, "set")
            result = removed if result is loops.ALL_COLUMNS else kinds.checked("&", result, removed)
        else:
            result = kinds.checked(op, result, other)
    return result


def event(reader: Reader, nodes: Nodes) -> Expr:
    value = reader.term(nodes)
    if value.kind != "statement" or any(known.member for known in reader.trace.meanings[-1:]):
        raise Unread("this is not an event", span(nodes))
    return value


def membership(reader: Reader, left: Nodes, right: Nodes) -> Expr:
    """An index in a set, a vector in a cone or a subdifferential, or a number in an interval."""
    if len(left) == 1 and scripts.is_index(reader, left[0]):
        return kinds.checked("in", scripts.index(reader, left[0]), reader.term(right))
    if (match := reader.notation.find(right)) and match.meaning.member is not None:
        member: Expr = match.meaning.member
        return reader.term(right).replace({member: kinds.require(reader.term(left), member.kind)})
    if (
        len(parts := split(right, r"\partial")) == 2
        and len(split(parts[0], "+", "-")) == 1
        and (norm := reader.term(parts[1])).op == "norm1"
    ):
        slope, point = reader.term(left), norm.args[0]
        slope = kinds.arithmetic("/", slope, reader.number(parts[0])) if parts[0] else slope
        bounded = logic("<=", kinds.apply("norminf", [slope]), number(1))
        return logic("and", bounded, logic("==", kinds.checked("dot", slope, point), norm))
    if len(right) == 1 and right[0].text == r"\{" and right[0].args and not loops.builder(right[0])[1]:
        options = [
            values.compare("==", reader.value(left), reader.value(part)) for part in split(right[0].args[0], ",")
        ]
        return options[0] if len(options) == 1 else logic("or", *options)
    ends = split(right[0].args[0], ",") if len(right) == 1 and right[0].args and not right[0].sup else []
    if len(ends) != 2 or right[0].text[0] not in "([":
        raise Unread("membership of this set is outside the vocabulary", span(right))
    value, brackets = reader.number(left), {"(": "()", "[": "[]"}.get(right[0].text, right[0].text)
    above = logic("<" if brackets[0] == "(" else "<=", reader.number(ends[0]), value)
    if key(ends[1]) in (r"\infty", r"+ \infty"):
        return above
    return logic("and", above, logic("<" if brackets[1] == ")" else "<=", value, reader.number(ends[1])))


def space(reader: Reader, nodes: Nodes) -> Kind | None:
    """The kind of the members of R, R^d or R^n."""
    if len(nodes) != 1 or nodes[0].base not in ("bb R", "bold R", "R", r"\R", r"\Re", "cal R"):
        return None
    if not nodes[0].sup:
        return "number"
    size = reader.notation.exactly(nodes[0].sup[0]) if len(nodes[0].sup) == 1 else None
    return next((kind for kind in VECTORS if size and size.value is name(kind)), None)

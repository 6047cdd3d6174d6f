"""Sums, maxima, unions and set-builders over columns or rows."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import TYPE_CHECKING

from claims.core.model import COLUMN, COLUMNS, ROW, D, N, S, X
from claims.core.sorts import NUMBER, STATEMENT
from claims.core.terms import Expr, constant, logic, number
from claims.document.tex import parts, scripts, values
from claims.document.tex.clauses import Clause, chain_of
from claims.document.tex.nodes import PROSE, Node, Nodes, key, split, walk
from claims.document.tex.notation import INDEX_LETTERS
from claims.document.tex.ranges import differentiates, range_of
from claims.document.tex.unread import IllTyped, Unread, span
from claims.syntax import kinds
from claims.syntax.kinds import KindError

if TYPE_CHECKING:
    from claims.document.tex.grammar import Reader

ALL_COLUMNS = S | ~S
LOOPS = {
    r"\sum": "sum over",
    r"\max": "max over",
    r"\sup": "max over",
    r"\min": "min over",
    r"\inf": "min over",
    r"\bigcup": "any",
    r"\bigcap": "all",
}


def _size(reader: Reader, nodes: Nodes) -> Expr:
    size = reader.number(nodes)
    if size not in (D, N):
        raise Unread("an index runs to neither n nor d", span(nodes))
    return size


def _counted(reader: Reader, nodes: Nodes) -> Expr | None:
    """The d of `1, ..., d` or `1:d`."""
    items = [node for node in nodes if node.text != ","]
    if len(items) > 2 and key(items[:-1]) in (r"1 \dots", r"1 2 \dots", r"1 2 3 \dots", "1 :"):
        return _size(reader, (items[-1],))
    return None


def _whole(reader: Reader, node: Node) -> Expr | None:
    """The d of `[d]` or `{1, ..., d}`."""
    if node.text not in ("[", r"\{") or not node.args or node.sub or node.sup:
        return None
    known = reader.notation.exactly(node.args[0][0]) if node.text == "[" and len(node.args[0]) == 1 else None
    return known.value if known and known.value in (D, N) else _counted(reader, node.args[0])


def index_range(reader: Reader, chain: Clause, top: Nodes = ()) -> tuple[Node, Expr | None] | None:
    """The index and its domain in `j`, `j \\in S`, `j = 1, ..., d` or `1 \\le j \\le d`, if it is one of them."""
    signs, terms = [sign.text for sign in chain.signs], chain.terms
    if signs == [r"\le", r"\le"] and key(terms[0]) == "1":
        signs, terms = signs[1:], terms[1:]
    if len(terms[0]) != 1 or not (letter := terms[0][0]).is_symbol or len(signs) > 1 or not terms[-1]:
        return None
    if not (scripts.is_index(reader, letter) or (letter.key.islower() and signs in (["="], [r"\in"], [r"\notin"]))):
        return None
    if not signs or signs == [r"\le"]:
        return letter, _size(reader, top or terms[1]) if signs or top else None
    if signs == ["="]:
        domain = _size(reader, top) if top and key(terms[1]) == "1" else _counted(reader, terms[1])
        return None if domain is None else (letter, domain)
    if signs[0] not in (r"\in", r"\notin"):
        return None
    whole = _whole(reader, terms[1][0]) if len(terms[1]) == 1 and signs == [r"\in"] else None
    domain = whole or kinds.require(reader.term(terms[1]), COLUMNS)
    return letter, ~domain if signs == [r"\notin"] else domain


def is_over_indices(reader: Reader, node: Node) -> bool:
    """Whether its variable is an index, or counts from 1, or is in a set of columns."""
    if node.sub and (scripts.is_index(reader, node.sub[0]) or key(node.sub[1:3]) == "= 1"):
        return True
    with suppress(Unread, KindError):
        return index_range(replace(reader, trace=type(reader.trace)()), chain_of(node.sub)) is not None
    return False


def _free_letters(reader: Reader, nodes: Nodes) -> dict[str, Node]:
    below = (part for node in walk(nodes) for part in node.sub)
    return {part.key: part for part in below if part.key not in reader.bound and scripts.is_index(reader, part)}


def _pair(reader: Reader, node: Node, body: Nodes) -> tuple[Node, Node] | None:
    """An operator over two indices, as in `j, k \\in S` or `j \\ne k`, as one inside the other."""
    sub = node.sub
    ranges = split(sub, ",")
    if len(ranges) == 2 and all(len(each) > 2 and each[1].text in (r"\in", r"\notin") for each in ranges):
        return replace(node, sub=ranges[0]), replace(node, sub=ranges[1])
    for at in range(len(sub) - 2):
        first, sign, second = sub[at : at + 3]
        if not (scripts.is_index(reader, first) and scripts.is_index(reader, second)) or second.key in reader.bound:
            continue
        if sign.text == ",":
            return replace(node, sub=(*sub[: at + 1], *sub[at + 3 :])), replace(node, sub=(*sub[:at], *sub[at + 2 :]))
        if sign.text == r"\ne" and len(sub) == 3 and reader.trace.free_index != second.key:
            subscripted = [(part.base, key(part.sub)) for part in walk(body)]
            is_form = any((base, first.key) in subscripted for base, letter in subscripted if letter == second.key)
            if node.text == r"\sum" and not is_form:
                return None
            reader.trace.paired.add(second.key)
            return replace(node, sub=(second,)), node
    return None


def loop(reader: Reader, node: Node, body: Nodes) -> Expr:
    """The operator with all of the product that follows it."""
    op, (head, *tests) = LOOPS[node.text], split(node.sub, ":", r"\mid")
    if not node.sub and len(letters := _free_letters(reader, body)) == 1:
        head = tuple(letters.values())
    if not tests and (pair := _pair(reader, node, body)):
        return loop(reader, pair[0], (pair[1], *body))
    ranged = index_range(reader, chain_of(head), node.sup)
    if ranged is None and len(head) > 1 and head[1].text == r"\ne" and scripts.is_index(reader, head[0]):
        ranged, tests = (head[0], D), [head]
        if head[-1].key not in (*reader.bound, reader.trace.free_index):
            reader.trace.doubts.append(f"the sum may run over {head[-1].key} too")
    if ranged is None or not body:
        raise Unread("only sums and extremes over columns or rows are in the vocabulary", span([node]))
    letter, given = ranged
    if op == "sum over" and given in (N, None) and _is_gram(reader, letter, body):
        return X.T @ X
    if op == "sum over" and (test := _indicated(body)) and given is not N:
        variable = reader.fresh("k", COLUMN)
        holds = reader.binding(letter, variable).statement(test)
        return kinds.apply("len", [_passing(variable, given or D, holds)])
    readings, problems = [], []
    for domain in [given] if given is not None else [D, N] if letter.key == "i" else [D]:
        variable = reader.fresh(letter.key.lower() if domain is not N else "i", ROW if domain is N else COLUMN)
        inner = reader.binding(letter, variable)
        try:
            value = values.term(inner.product(body))
        except Unread as problem:
            problems.append(problem)
            continue
        if variable.label not in value.names and _free_letters(inner, body):
            raise IllTyped("the index of the sum or the extreme is not the one under it", span([node, *body]))
        if op == "sum over" and value.is_vector:
            passing = kinds.loop("sum over", variable.label, domain, [*map(inner.statement, tests)], number(0)).domain
            readings.append(parts.combination(value, variable, passing))
            continue
        if op == "sum over" and domain is D and not tests and (product := _fitted(value, variable)):
            readings.append(product)
            continue
        if value.sort != (STATEMENT if op in ("any", "all") else NUMBER):
            raise Unread(
                f"this sum or extreme of {kinds.describe(value.sort)} is outside the vocabulary", span([node, *body])
            )
        readings.append(kinds.loop(op, variable.label, domain, [inner.statement(test) for test in tests], value))
    if len(readings) != 1:
        raise problems[0] if not readings else Unread("the index may run over rows or columns", span([node]))
    return readings[0]


def _is_gram(reader: Reader, letter: Node, body: Nodes) -> bool:
    """Whether the body is a row of the design times its own transpose."""
    inner = reader.binding(letter, row := reader.fresh("i", ROW))
    with suppress(Unread):
        vector = kinds.subscript(X, row, kinds.EVERY)
        return len(body) == 2 and inner.value(body[:1]) is vector and values.transpose(inner.value(body[1:])) is vector
    return False


def quantified(reader: Reader, nodes: Nodes) -> Expr:
    """`\\exists j \\in S: ...` or `\\forall j, ...`."""
    cut = next((at for at, node in enumerate(nodes) if node.text in (":", ",", PROSE)), 0)
    if (ranged := index_range(reader, chain_of(nodes[1:cut]))) is None or ranged[1] is N:
        raise Unread("only quantifiers over columns are read", span(nodes))
    variable = reader.fresh("k", COLUMN)
    body = reader.binding(ranged[0], variable).statement(nodes[cut + 1 :])
    return kinds.loop("any" if nodes[0].text == r"\exists" else "all", variable.label, ranged[1] or D, [], body)


def _indicated(body: Nodes) -> Nodes:
    """The event of `1{event}`."""
    if body[0].base not in ("bb 1", "bold 1", "bb I", "I", "1"):
        return ()
    if len(body) == 1 and len(sub := body[0].sub) > 0:
        return sub[0].args[0] if len(sub) == 1 and sub[0].args else sub
    return body[1].args[0] if len(body) == 2 and body[1].text in ("(", "[", r"\{") and body[1].args else ()


def check_reach(product: Nodes, following: Nodes) -> None:
    """A sum ends with its product, unless what follows may be meant to be inside it."""
    for node in product:
        letters = {part.key for part in node.sub if part.key in INDEX_LETTERS}
        if ((by := differentiates(node)) or node.base in LOOPS) and following:
            letters |= {variable.base for variable in ([by] if by else range_of(node.sub).variables)}
            for part in split(following, "+", "-"):
                outside = next((part[:at] for at, other in enumerate(part) if other.base in LOOPS), part)
                rebound = any(other.base in LOOPS for other in walk(outside))
                mentions = not rebound and letters & {other.base for other in walk(outside)}
                if mentions or (
                    node.text == r"\sum" and len(part) == 1 and not part[0].args and not part[0].text == r"\|"
                ):
                    raise Unread("it is not clear how far the sum or the extreme reaches", span([node, *following]))


def index_set(reader: Reader, node: Node) -> Expr | None:
    """All the columns, or those that pass a test."""
    if _whole(reader, node.bare) is D:
        return ALL_COLUMNS
    head, test = builder(node)
    if node.text == r"\{" and not test and len(head) == 1 and scripts.is_index(reader, head[0]):
        variable = reader.fresh("l", COLUMN)
        return kinds.loop("where", variable.label, D, [], logic("==", variable, scripts.index(reader, head[0])))
    if not test or node.text != r"\{":
        return None
    letter, domain = index_range(reader, chain_of(head)) or (None, N)
    if letter is None or domain is N:
        raise Unread("only sets of columns are in the vocabulary", span([node]))
    variable = reader.fresh("k", COLUMN)
    return _passing(variable, domain or D, reader.binding(letter, variable).statement(test))


def _passing(index: Expr, domain: Expr, test: Expr) -> Expr:
    """Proofs know more of a support than of the loop that spells it out."""
    if domain is D and test.op in ("!=", "==") and test.args[0].op == "at" and constant(test.args[1]) == 0:
        vector, place = test.args[0].args
        if place is index and index.label not in vector.names:
            return kinds.apply("supp", [vector]) if test.op == "!=" else ~kinds.apply("supp", [vector])
    return kinds.loop("where", index.label, domain, [], test)


def _fitted(summand: Expr, index: Expr) -> Expr | None:
    """The sum of `X[i, j] * b[j]` over j, as the product with a row."""
    for entry, weight in permutations(summand.args if summand.op == "*" else (), 2):
        if entry.op == "at" and entry.args[0] is kinds.subscript(X, kinds.EVERY, index) and weight.op == "at":
            with suppress(KindError):
                return kinds.product(kinds.subscript(X, entry.args[1], kinds.EVERY), parts.gathered(weight, index))
    return None


def builder(node: Node) -> tuple[Nodes, Nodes]:
    """The two halves of `{head : test}`. The second is empty if there is no such divide."""
    inside = node.args[0] if node.args else ()
    for at, part in enumerate(inside):
        plain_head = at and not any(other.text in ("|", r"\|") for other in inside[:at])
        is_bar = part.text == "|" and plain_head and (at == 1 or inside[1].text == r"\in") and inside[0].is_symbol
        if part.text in (":", r"\mid", ";") or part.words in ("such that", "s.t.") or is_bar:
            return inside[:at], inside[at + 1 :]
    return inside, ()

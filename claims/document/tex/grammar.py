"""The one well-typed reading of a formula, or the reason why there is none."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from claims.core.blocks import extent
from claims.core.coordinates import coordinate, hidden_index
from claims.core.model import COLUMNS, ROW, J
from claims.core.sorts import NUMBER, Sort
from claims.core.terms import Expr, connected, constant, fresh, logic, name, number
from claims.document.tex import loops, membership, operators, parts, scripts, values
from claims.document.tex.bars import pairings
from claims.document.tex.clauses import chain_of
from claims.document.tex.nodes import CASES, OPAQUE, PROSE, UNCLOSED, Node, Nodes, key, split, walk
from claims.document.tex.notation import ANY_ROW, Match, Meaning, Notation, arguments_of
from claims.document.tex.symbols import CLOSERS, COMPARISONS, MEMBERSHIPS, ORDERS, STOPS
from claims.document.tex.unread import FreeRow, IllTyped, Unknown, Unread, span
from claims.document.tex.values import Filled, Value
from claims.syntax import kinds
from claims.syntax.kinds import KindError

MAX_STEPS, MAX_DEPTH = 20_000, 40
_TIMES = (r"\cdot", r"\times", "*")


@dataclass
class Trace:
    """What a reading rests on."""

    meanings: list[Meaning] = field(default_factory=list)
    spans: list[tuple[Expr, int, int]] = field(default_factory=list)  # where each term stands in the source
    free_index: str = ""  # the letter that is read as j
    leading: set[Expr] = field(default_factory=set)  # the set that its blocks start with
    paired: set[str] = field(default_factory=set)  # letters that are taken to be bound, as j is in a sum over i != j
    doubts: list[str] = field(default_factory=list)
    steps: int = 0


def _trimmed(nodes: Nodes) -> Nodes:
    return nodes[:-1] if nodes and nodes[-1].text in STOPS else nodes


@contextmanager
def typed(*nodes: Node) -> Iterator[None]:
    try:
        yield
    except KindError as problem:
        reason = re.sub(r";[^?]*$", "", str(problem))  # advice on how to type a formula is none for a document
        raise (Unread if "outside the vocabulary" in reason else IllTyped)(reason, span(nodes)) from None


def _called(value: Expr, arguments: dict[Expr, Expr], nodes: Nodes) -> Expr:
    """A function of a number takes a vector in each coordinate."""
    for parameter in (each for each, given in arguments.items() if each.is_vector and constant(given) == 0):
        arguments = arguments | {parameter: number(0) * kinds.apply("ones", [name(parameter.sort)])}
    misfits = [parameter for parameter, argument in arguments.items() if parameter.sort is not argument.sort]
    if not misfits:
        return value.replace(arguments)
    vector = arguments[misfits[0]]
    if len(misfits) > 1 or not misfits[0].is_number or not value.is_number or not vector.is_vector:
        raise Unread("the arguments do not fit the definition", span(nodes))
    index = hidden_index(name(vector.sort), value, *arguments.values())
    whole = parts.gathered(value.replace(arguments | {misfits[0]: coordinate(vector, index)}), index)
    domain = extent(vector)
    return kinds.subscript(whole, domain) if domain and domain.is_set else whole


@dataclass(frozen=True)
class Reader:
    notation: Notation
    trace: Trace = field(default_factory=Trace)
    bound: Mapping[str, Expr] = field(default_factory=dict)  # by the key of their symbol
    depth: int = 0

    def binding(self, symbol: Node, variable: Expr) -> Reader:
        return replace(self, bound={**self.bound, symbol.key: variable})

    def relation(self, left: Nodes, sign: Node, right: Nodes) -> Expr:
        if sign.text not in (*COMPARISONS, *MEMBERSHIPS, *ORDERS, r"\perp"):
            raise Unread("this relation makes no exact claim that the vocabulary has", span([sign]))
        if sign.sub and sign.sub[0].text != "(":
            raise Unread("a subscript makes this another relation", span([sign]))
        if not left or not right:
            raise Unread("a side of the relation is missing", span([sign]))
        pairs = [
            split(side[0].args[0], ",") for side in (left, right) if len(side) == 1 and side[0].key.startswith("({")
        ]
        if (
            sign.text == "="
            and len(pairs) == 2
            and len(pairs[0]) == len(pairs[1]) > 1
            and not left[0].sup + right[0].sup
        ):
            return logic("and", *(self.relation(first, sign, second) for first, second in zip(*pairs, strict=True)))
        if len(right) == 1 and right[0].text == CASES:
            return self._by_cases(left, sign, right[0])
        if len(left) == 1 and left[0].text == CASES and COMPARISONS.get(sign.text) == "==":
            return self._by_cases(right, sign, left[0])
        with typed(*left, *right):
            if sign.text in (r"\in", r"\notin"):
                inside = membership.membership(self, left, right)
                return inside if sign.text == r"\in" else logic("not", inside)
            if sign.text in MEMBERSHIPS:
                sets = (kinds.require(self.term(side), COLUMNS) for side in (left, right))
                return kinds.compare("<=" if sign.text == r"\subseteq" else ">=", *sets)
            if sign.text == r"\perp":
                return operators.orthogonal(self, left, right)
            if sign.text in ORDERS:
                return values.order(ORDERS[sign.text], self.value(left), self.value(right))
            if sign.text in ("=", r"\ne") and (injective := membership.is_injective(self, left, right)):
                return injective if sign.text == "=" else logic("not", injective)
            if indices := scripts.compared_indices(self, left, right):
                return kinds.compare(COMPARISONS[sign.text], *indices)
            return values.compare(COMPARISONS[sign.text], self.value(left), self.value(right))

    def _by_cases(self, left: Nodes, sign: Node, cases: Node) -> Expr:
        tests: list[Expr] = []
        found = []
        for row in filter(None, split(cases.args[0], r"\\")):
            cut = next((at for at, node in enumerate(row) if node.text in ("&", PROSE, r"\quad")), len(row))
            words = " ".join(node.words for node in row[cut:]).strip(" ,.").lower()
            value, test = (
                _trimmed(row[:cut]),
                _trimmed(tuple(n for n in row[cut:] if n.text not in ("&", PROSE, r"\quad"))),
            )
            if not test and words in ("otherwise", "else", "o.w", "o/w") and tests:
                excused = list(tests)
            elif test and words in ("", "if", "for", "when"):
                tests.append(self.statement(test))
                excused = [logic("not", tests[-1])]
            else:
                raise Unread("a case has no condition that is read", span(row))
            is_own = bool(value) and value[0].text == r"\in" and sign.text == "="  # as in `= ... \in [-1, 1]`
            holds = self.relation(left, *((value[0], value[1:]) if is_own else (sign, value)))
            found.append(logic("or", *excused, holds))
        if len(found) < 2:
            raise Unread("this is outside the vocabulary", span([cases]))
        return logic("and", *found)

    def statement(self, nodes: Nodes) -> Expr:
        """An event, or what defines a set: relations joined by commas or by words."""
        if nodes and nodes[0].text in (r"\exists", r"\forall"):
            return loops.quantified(self, nodes)
        nodes = tuple(replace(node, text=",") if (node.text, node.words) == (PROSE, "and") else node for node in nodes)
        if len(listed := split(nodes, ",")) > 1:
            return logic("and", *map(self.statement, listed))
        chain = chain_of(nodes)
        if chain.signs and nodes[0].text in (r"\bigcup", r"\bigcap"):  # an event without its braces
            return loops.loop(self, nodes[0], (Node(r"\{", *span(nodes[1:]), (nodes[1:],)),))
        if not chain.signs:
            return operators.event(self, nodes)
        links = [self.relation(chain.terms[k], sign, chain.terms[k + 1]) for k, sign in enumerate(chain.signs)]
        return connected("and", links)

    def term(self, nodes: Nodes) -> Expr:
        with typed(*nodes):
            return values.term(self.value(nodes))

    def number(self, nodes: Nodes) -> Expr:
        with typed(*nodes):
            return kinds.require(self.term(nodes), NUMBER)

    def value(self, nodes: Nodes) -> Value:
        if not nodes:
            raise Unread("an operand is missing")
        for node in nodes:
            if node.text == OPAQUE:
                raise Unread(node.words, span([node]))
            if node.text in (UNCLOSED, *CLOSERS.values()):
                raise IllTyped("this bracket has no partner", span([node]))
        readings: dict[Value, None] = {}
        problems: list[Unread] = []
        for paired in pairings(nodes):
            try:
                readings[self._sum(paired)] = None
            except Unread as problem:
                problems.append(problem)
        # A pairing that fails only for want of a meaning might be the one that is meant.
        if doubts := [problem for problem in problems if isinstance(problem, Unknown)] or (not readings and problems):
            raise doubts[0]
        if len(readings) > 1:
            raise Unread("the bars pair up in more than one way", span(nodes))
        return next(iter(readings))

    def noted(self, value: Value, nodes: Nodes) -> Value:
        self.trace.steps += 1
        if self.trace.steps > MAX_STEPS:
            raise Unread(f"trying its readings takes more than the limit of {MAX_STEPS} steps")
        if isinstance(value, Expr):
            self.trace.spans.append((value, *span(nodes)))
        return value

    def _sum(self, nodes: Nodes) -> Value:
        if (match := self.notation.find(nodes)) and match.length == len(nodes) > 1:
            return self.noted(self.factor(nodes, 0)[0], nodes)
        if (joined := operators.infix(self, nodes)) is not None:
            return self.noted(joined, nodes)
        signs = [at for at, node in enumerate(nodes) if node.text in "+-" and at and nodes[at - 1].text not in _TIMES]
        total: Value | None = None
        for start, end in zip([0, *signs], [*signs, len(nodes)], strict=True):
            sign = nodes[start].text if nodes[start].text in "+-" else ""
            part = nodes[start + len(sign) : end]
            if not part or (sign and (nodes[start].sub or nodes[start].sup)):
                raise Unread("this sign has no operand", span(nodes[start : start + 1]))
            loops.check_reach(part, nodes[end:])
            value = self.product(part)
            with typed(*nodes[:end]):
                total = values.add(sign, total, value) if total else values.negate(value) if sign == "-" else value
        assert total is not None
        return self.noted(total, nodes)

    def product(self, nodes: Nodes) -> Value:
        factors: list[Value] = []
        at = 0
        while at < len(nodes):
            sign = nodes[at].text if factors and nodes[at].text in ("/", *_TIMES) else ""
            at += bool(sign)
            if sign in _TIMES and key(nodes[at : at + 1]) == "/":
                sign, at = "/", at + 1
            negative = bool(sign) and at < len(nodes) and nodes[at].text == "-"
            if at + negative == len(nodes):
                raise Unread("this sign has no operand", span(nodes[-1:]))
            if factors and not sign:
                self._check_adjacent(factors[-1], nodes[at - 1], nodes[at])
            value, end = self.factor(nodes, at + negative)
            if factors and not sign and nodes[at:] == nodes[-1:] and nodes[at].key == "1":
                value = Filled(values.term(value))  # no one ends a product with the number 1
            with typed(*nodes[:end]):
                value = values.negate(value) if negative else self.noted(value, nodes[at:end])
                if sign == "/":
                    if end < len(nodes) and nodes[end].text not in ("/", *_TIMES):
                        raise Unread("it is not clear how much is under the slash", span(nodes[at - 1 :]))
                    factors = [values.divide(values.multiply(factors), value)]
                elif sign == r"\cdot" and all(isinstance(v, Expr) and v.is_vector for v in (factors[-1], value)):
                    factors[-1] = kinds.product(values.term(factors[-1]), values.term(value))
                else:
                    factors.append(value)
            at = end
        with typed(*nodes):
            return self.noted(values.multiply(factors), nodes)

    def _check_adjacent(self, factor: Value, before: Node, after: Node) -> None:
        """Refuse what only looks like a product."""
        if before.is_number and not before.sup:
            numeric = after.text == r"\frac" and all(len(arg) == 1 and arg[0].is_number for arg in after.args)
            if after.is_number or numeric:
                raise Unread("these numerals may be one number or a product", span([before, after]))
        if after.text == "(" and after.args and before.is_symbol and isinstance(factor, Expr):
            inside = after.args[0]
            is_call = factor.is_number and len(inside) == 1 and not inside[0].args and not after.sup
            if factor.is_vector or (is_call and constant(factor) is None) or len(split(inside, ",")) > 1:
                raise Unread("this may be a function's value or a product", span([before, after]))

    def factor(self, nodes: Nodes, at: int) -> tuple[Value, int]:
        """The factor that starts here, and where it ends."""
        if self.depth > MAX_DEPTH:
            raise Unread(f"the formula is nested deeper than the limit of {MAX_DEPTH}")
        return Reader(self.notation, self.trace, self.bound, self.depth + 1)._factor(nodes, at)

    def _factor(self, nodes: Nodes, at: int) -> tuple[Value, int]:
        node = nodes[at]
        match = self.notation.find(nodes, at)
        if match and match.meaning.index and not scripts.is_column(self, match.sub[0], match.meaning.index):
            match = None
        is_labelled = match and (match.length > 1 or match.meaning.nodes[0].sub or match.meaning.nodes[0].sup)
        with typed(node):
            if match and is_labelled and (variable := self.bound.get(key(match.meaning.nodes))) is not None:
                return scripts.scripted(self, variable, match.sub, match.sup, node), at + 1
            entry = [replace(node, sub=(), sup=(), marks=node.marks ^ {"bold"})] if self.bound and node.sub else []
            for symbol in (node, node.bare, replace(node, sup=()), replace(node, sub=()), *entry) if self.bound else ():
                if symbol.key in self.bound and (not is_labelled or symbol is node):
                    sub, sup = () if symbol.sub else node.sub, () if symbol.sup else node.sup
                    return scripts.scripted(self, self.bound[symbol.key], sub, sup, node), at + 1
            if not (match and match.length > 1) and (value := operators.eigenvalue(self, nodes, at)):
                return value, at + 2
            if match:
                return self._known(match, nodes, at)
            return operators.operator(self, nodes, at)

    def _known(self, match: Match, nodes: Nodes, at: int) -> tuple[Value, int]:
        known, end, sub, sup = match.meaning, at + match.length, match.sub, match.sup
        if (
            (value := known.value) is None
            or (sub and value.is_number and not known.parameters and not known.index)
            or (known.member and sup)
        ):
            raise Unknown(span(nodes[at:end]), nodes[at].key)
        self.trace.meanings.append(known)
        value = value.replace(self._captured(known)) if value.args and self.bound else value
        if known.index:
            value, sub = value.replace({J: scripts.index(self, sub[0])}), ()
        elif "j" in value.names:
            value = value.replace({J: scripts.index(self, Node("j", nodes[at].start, nodes[at].end))})
        if ANY_ROW.label in value.names:
            if (row := self.bound.get("i")) is None or row.sort is not ROW:
                raise FreeRow("this is written for a row i", span(nodes[at:end]))
            value = value.replace({ANY_ROW: row})
        if known.parameters:
            arguments = map(self.term, arguments_of(sub, nodes[end]))
            value = _called(value, dict(zip(known.parameters, arguments, strict=True)), nodes[at : end + 1])
            sub, sup, end = nodes[end].sub, sup + nodes[end].sup, end + 1
        return scripts.scripted(self, value, sub, sup, nodes[at]), end

    def _captured(self, known: Meaning) -> dict[Expr, Expr]:
        """In a key such as `L(b)` or `\\bar S`, a letter that is bound here stands for the variable."""
        letters = (each for node in walk(known.nodes) for each in (node, replace(node, marks=node.marks - {"bar"})))
        pairs = ((self.notation.exactly(each), self.bound[each.key]) for each in letters if each.key in self.bound)
        return {usual.value: new for usual, new in pairs if usual and usual.value and usual.value.sort is new.sort}

    def fresh(self, wanted: str, kind: Sort) -> Expr:
        """A name for a bound variable that hides no other."""
        taken = {variable.label for variable in self.bound.values()}
        taken |= {known.value.label for known in self.notation if known.value and known.value.op == "name"} - {"j"}
        return name(wanted if wanted in ("j", "k", "i", "l") and wanted not in taken else fresh(taken), kind)

"""The symbols that a document defines: terms, functions, events, cones and estimators."""

from contextlib import suppress
from dataclasses import dataclass, replace

from claims.kernel.errors import BadInput
from claims.kernel.terms import INDICES, Expr, X, call, logic, name, number
from claims.syntax.kinds import UNSIZED
from claims.syntax.statement import Statement
from claims.syntax.text import text
from claims.tex import loops, operators
from claims.tex.clauses import Clause, chain_of
from claims.tex.declarations import is_declaration, is_new, is_unknown, yields_to
from claims.tex.document import Formula
from claims.tex.draft import latex_of
from claims.tex.glossary import THETA_HAT, Displayed, Glossary, Place, chapter
from claims.tex.grammar import Reader
from claims.tex.nodes import Node, Nodes, key, split, walk
from claims.tex.notation import Meaning, meaning
from claims.tex.objective import Problem, lasso_scales, penalised, problem, scaled
from claims.tex.prose import Cue, Role
from claims.tex.unread import Unread, span

_READ = Statement("0 == 0").read
_WORDS = {  # terms that the vocabulary has a name for
    _READ(spelling, None): _READ(word, None)
    for word, spellings in {
        "s": ("len(S)", "norm0(theta_star)"),
        "S": ("supp(theta_star)", "where(theta_star[k] != 0 for k in range(d))"),
        "Delta": ("theta_hat - theta_star",),
    }.items()
    for spelling in spellings
}


@dataclass(frozen=True)
class Defined:
    """What the link that makes a definition says."""

    at: int
    reading: Expr | None = None  # a statement, or the term that is given the `label`
    unread: Unread | None = None
    label: str = ""
    role: Role = Role.DEFINITION
    conditions: tuple[Expr, ...] = ()


def define(glossary: Glossary, formula: Formula, clause: Clause, cue: Cue) -> Defined | None:
    """Take note of what the clause defines, if it defines anything."""
    if stated := problem(clause):
        return _estimator(glossary, formula, stated)
    if not clause.signs or clause.lead in ("chance", "some") or is_declaration(clause):
        return None
    at = len(clause.signs) - 1 if clause.signs[-1].text == "=:" else 0
    sign, (left, right), reader = clause.signs[at].text, clause.terms[at : at + 2], glossary.reader(formula)
    if sign == "=:" or (
        sign == "=" and not is_new(reader, left) and is_new(reader, right) and cue.role is Role.HYPOTHESIS
    ):
        left, right = right, left
    is_slope = sign == r"\in" and bool(right) and right[0].text == r"\partial"
    if not (sign in ("=", ":=", "=:") or is_slope) or not left or not left[0].is_symbol:
        return None
    if len(left) == 2 and _is_new_function(reader, *left):
        return _function(glossary, formula, reader, left, right)
    if len(left) != 1:
        return None
    symbol, known = left[0], reader.notation.exactly(left[0])
    is_open = _is_open(glossary, reader, symbol, cue, marked=":" in sign)
    if not is_open and (known is None or known.origin == "table"):
        return None
    try:
        if sign != "=:" and [each.text for each in clause.signs[1:2]] == ["="] and not _reads(glossary, reader, right):
            right = clause.terms[2]  # as in S = supp(b) = {j : ...}, where the middle term is the author's own
        value, member = (_slope(glossary, formula, right), None) if is_slope else _value(glossary, reader, right)
    except Unread as why:
        if is_open and known and not any(node.text in (r"\dots", r"\inf", r"\min") for node in walk(right)):
            glossary.add(formula.sentence.scope, Meaning(left, None, latex_of(left), "document"))
            known = None
        return Defined(at, unread=why, role=Role.HYPOTHESIS if known else Role.DEFINITION) if is_open else None
    other_kind = bool(known and yields_to(known, value.kind))
    if (
        not (is_open or other_kind)
        or value is loops.ALL_COLUMNS
        or (other_kind and value in _WORDS and symbol.key in "sS")
    ):
        return None  # the last two are more likely slips, for a subset and for the other letter
    defined = replace(meaning(left, _WORDS.get(value, value), latex_of(left), "document"), member=member)
    is_generic = member is None and glossary.free_vector.label in value.names
    for_good = value in _WORDS or value.kind not in ("number", "d", "n")
    glossary.add(formula.sentence.scope if is_generic else _place(formula, for_good), defined)
    if value.kind == "statement":
        return Defined(at, value, role=Role.DEFINITION if member else Role.HYPOTHESIS)
    label = glossary.abbreviations.get(value) or glossary.label(symbol)
    if value.size > 3 and value not in _WORDS and "j" not in value.names:
        glossary.abbreviations[value] = label
    return Defined(at, value, label=label)


def _place(formula: Formula, for_good: bool) -> Place:
    scope = formula.sentence.scope
    if scope.kind not in ("definition", "assumption", "section"):
        return scope
    return None if for_good else chapter(formula)


def _is_open(glossary: Glossary, reader: Reader, symbol: Node, cue: Cue, marked: bool) -> bool:
    """Whether an equation for the symbol defines it, rather than says something of what it already means."""
    if is_unknown(reader, symbol):
        estimate = reader.notation.exactly(symbol.bare)
        return cue.role is Role.HYPOTHESIS or not (estimate and estimate.value is THETA_HAT)
    known = reader.notation.exactly(symbol)
    if known is None or known.origin not in ("guess", "document") or known.index:
        return False
    if known.value is glossary.free_vector or (known.value and known.value.label in glossary.estimators):
        return False
    is_stated = cue.role is Role.HYPOTHESIS and cue.lasting
    return marked or is_stated or (known.origin == "guess" and cue.role is not Role.CLAIM)


def _value(glossary: Glossary, reader: Reader, nodes: Nodes) -> tuple[Expr, Expr | None]:
    """The term, or for a set of vectors the test that its member passes."""
    head, test = loops.builder(nodes[0]) if len(nodes) == 1 and nodes[0].text == r"\{" else ((), ())
    over = chain_of(head)
    if test and len(over.terms[0]) == 1:
        known = reader.notation.exactly(over.terms[0][0])
        is_vector = not over.signs and known and known.value and known.value.kind == "d"
        if is_vector or operators.space(reader, over.terms[-1]) == "d":
            member = glossary.variable(over.terms[0][0], "d")
            return reader.binding(over.terms[0][0], member).statement(test), member
    value = reader.term(nodes)
    if value.kind in (*INDICES, UNSIZED):
        raise Unread("this is outside the vocabulary", span(nodes))
    return value, None


def _reads(glossary: Glossary, reader: Reader, nodes: Nodes) -> bool:
    with suppress(Unread):
        return bool(_value(glossary, reader, nodes))
    return False


def _slope(glossary: Glossary, formula: Formula, nodes: Nodes) -> Expr:
    """A named subgradient of the l1 norm at the estimate is the one of the optimality condition."""
    if glossary.reader(formula).term(nodes[1:]) is not call("norm1", THETA_HAT):
        raise Unread("this subdifferential is outside the vocabulary", span(nodes))
    loss, penalty = glossary.setting(formula).scales
    return scaled(X.T @ (name("Y", "n") - X @ THETA_HAT), number(2) * loss / penalty) / name("lam")


def _is_new_function(reader: Reader, symbol: Node, bracket: Node) -> bool:
    if bracket.text != "(" or not bracket.args or bracket.sup or symbol.base in operators.NAMES:
        return False
    match = reader.notation.find((symbol, bracket))
    is_spare = match and match.length == 1 and match.meaning.value is name("C") and match.meaning.origin == "usual"
    return bool(is_spare) or (
        is_unknown(reader, symbol) and (not match or (bool(match.sub) and not match.meaning.parameters))
    )


def _function(glossary: Glossary, formula: Formula, reader: Reader, left: Nodes, right: Nodes) -> Defined | None:
    """`Q(b) = ...`. An argument has the kind that its letter has elsewhere, or is a number."""
    symbol, parts = left[0], split(left[1].args[0], ",", ";")
    if len(symbol.sub) == 1 and symbol.sub[0].text == r"\alpha":  # the width of a cone
        symbol, parts = replace(symbol, sub=()), [symbol.sub, *parts]
    letters = [part[0] for part in parts if len(part) == 1 and part[0].is_symbol]
    parameters = {}
    for letter in letters:
        known = reader.notation.exactly(letter)
        kind = known.value.kind if known and known.value else "set" if letter.text.isupper() else "number"
        if kind in ("number", "d", "n", "set"):
            parameters[letter.key] = glossary.variable(letter, kind)
    try:
        value, member = _value(glossary, replace(reader, bound=parameters), right)
    except Unread as why:
        return Defined(0, unread=Unread(str(why), why.span) if why.warning else why)  # our kinds may be at fault
    if len(parameters) < len(parts):  # then the whole of it is one symbol
        if value.names & {variable.label for variable in parameters.values()}:
            return None
        glossary.add(_place(formula, True), Meaning(left, value, latex_of(left), "document", member=member))
    else:
        defined = Meaning((symbol,), value, latex_of(left), "document", tuple(parameters.values()), member)
        glossary.add(_place(formula, True), defined)
        if symbol.sub and is_unknown(reader, symbol.bare):
            glossary.add(_place(formula, True), replace(defined, nodes=(symbol.bare,)))
    usual = {variable: name("lam") for letter, variable in parameters.items() if letter.startswith(r"\lambda")}
    for vector in (variable for variable in parameters.values() if variable.kind == "d"):
        if scales := lasso_scales(value.replace(usual), vector):
            glossary.displayed.append(Displayed(formula, scales, True))
    return Defined(0, value, label="" if value.kind == "statement" else glossary.label(symbol))


def _estimator(glossary: Glossary, formula: Formula, stated: Problem) -> Defined:
    reader, free = glossary.reader(formula), glossary.free_vector
    symbol = stated.solution or _implied(glossary, formula, stated)
    match = reader.notation.find(symbol) if symbol else None
    known = match.meaning if match and match.length == len(symbol) and not match.sub + match.sup else None
    was_estimate = known is not None and (
        known.value is THETA_HAT or (known.origin != "table" and key(symbol) == key(glossary.estimate))
    )
    is_open = len(symbol) == 1 and symbol[0].is_symbol and not (known and known.origin == "table")
    has_lam = any(node.text == r"\lambda" for node in walk(stated.objective))
    try:
        # A squared norm of the residual is the Euclidean one, at least for finding the scales.
        lenient = Reader(replace(reader.notation, bare_norm=reader.notation.bare_norm or "norm2"))
        objective, constraints = stated.read(lenient, free)
        scales = None if constraints else lasso_scales(objective, free)
        is_open &= bool(stated.solution or scales) or _is_only_problem(glossary, formula, objective, constraints)
        solution = THETA_HAT if is_open or not known else known.value
        if is_open and not scales:
            solution = _minimiser(glossary, formula, symbol[0], objective, constraints)
        if scales or (was_estimate and not is_open):
            glossary.displayed.append(Displayed(formula, scales, has_lam))
        if is_open and not (known and known.value is solution):
            place = formula.sentence.scope if known else None
            glossary.add(place, Meaning(symbol, solution, latex_of(symbol), "document"))
        stated.read(reader, free)
    except Unread as why:
        is_like_lasso = has_lam and (
            penalised(stated.objective) or any(node.text == r"\sum" for node in walk(stated.objective))
        )
        if is_open and stated.solution and not (was_estimate and is_like_lasso):
            glossary.add(formula.sentence.scope, Meaning(symbol, None, latex_of(symbol), "document"))
        elif (
            was_estimate
            and not (is_like_lasso and glossary.settings(formula).loss_scale)
            and not any(each.formula is formula for each in glossary.displayed)
        ):
            glossary.displayed.append(Displayed(formula, None, has_lam))
        return Defined(0, unread=why)
    if not solution or solution.kind != "d" or not (is_open or known):
        return Defined(0, unread=Unread("it is not clear what solves this problem", span(symbol)))
    return Defined(0, logic("<=", objective.replace({free: solution}), objective), conditions=tuple(constraints))


def _implied(glossary: Glossary, formula: Formula, stated: Problem) -> Nodes:
    """A problem over the coefficients that names no solution is solved by the estimate."""
    is_ours = stated.variable and glossary.reader(formula).notation.exactly(stated.variable) and not formula.inline
    return glossary.estimate if is_ours else ()


def _is_only_problem(glossary: Glossary, formula: Formula, objective: Expr, constraints: list[Expr]) -> bool:
    """Whether the section has shown no other, and this one is not merely something that the estimate solves too."""
    shown = any(each.formula.sentence.scope is formula.sentence.scope for each in glossary.displayed)
    is_section = formula.sentence.scope.level > 0 and bool(formula.sentence.scope.name)
    return is_section and not shown and not any("theta_hat" in part.names for part in (objective, *constraints))


def _minimiser(glossary: Glossary, formula: Formula, symbol: Node, objective: Expr, constraints: list[Expr]) -> Expr:
    variable = name(glossary.label(symbol), "d")
    parts = (text(part.replace({glossary.free_vector: variable})) for part in (objective, *constraints))
    glossary.estimators[variable.label] = f"{variable.label} = argmin({', '.join(parts)})"
    try:
        _ = glossary.declaring(glossary.setting(formula), [variable]).scope
    except BadInput as why:
        raise Unread(str(why)) from None
    return variable

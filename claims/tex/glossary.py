"""What each symbol means at each place: by the table, by the document's own definitions, or by the draft."""

from __future__ import annotations

import keyword
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from claims.kernel.errors import BadInput
from claims.kernel.terms import Expr, Kind, X, logic, name, number
from claims.kernel.vocabulary import FUNCTIONS, INSTANCE_KEYS, RESERVED
from claims.syntax.definitions import MAX_DEFINITIONS
from claims.syntax.kinds import KindError
from claims.syntax.statement import GAUSSIAN, Statement
from claims.syntax.text import text
from claims.tex import loops, operators, prose, scripts
from claims.tex.bars import pairings
from claims.tex.clauses import Clause, chain_of
from claims.tex.document import Document, Formula, Scope, Sentence
from claims.tex.draft import FREE_VECTOR, LEAST_SQUARES, latex_of
from claims.tex.grammar import Reader
from claims.tex.macros import Expander
from claims.tex.nodes import Node, Nodes, build, key, split, walk
from claims.tex.notation import Meaning, Notation, meaning
from claims.tex.objective import Problem, lasso_scales, problem, scaled
from claims.tex.prose import Cue, Role
from claims.tex.table import Settings, Table, setting
from claims.tex.tokens import tokens_of
from claims.tex.unread import Unknown, Unread, span

THETA_HAT = name("theta_hat", "d")
_ONE_SYMBOL = ("theta_star", "eps", "d", "S", "s")  # once the table names one, no other symbol is taken for it
_WORDS = {
    Statement("0 == 0").read(spelling, None): Statement("0 == 0").read(word, None)
    for word, spellings in {
        "s": ("len(S)", "norm0(theta_star)"),
        "S": ("supp(theta_star)", "where(theta_star[k] != 0 for k in range(d))"),
        "Delta": ("theta_hat - theta_star",),
    }.items()
    for spelling in spellings
}


@dataclass(frozen=True)
class Defined:
    """What a link that defines a symbol says."""

    at: int
    reading: Expr | None
    unread: Unread | None = None
    label: str = ""
    role: Role = Role.DEFINITION
    conditions: tuple[Expr, ...] = ()


@dataclass(frozen=True)
class Displayed:
    """An optimisation problem over the coefficients."""

    formula: Formula
    scales: tuple[str, str] | None  # None if it is not the Lasso's
    has_lam: bool

    @property
    def line(self) -> int:
        return self.formula.main_line


def is_declaration(reader: Reader, clause: Clause) -> bool:
    """Whether it gives a type, a law or the range of an index, and so is no link."""
    signs, last = [sign.text for sign in clause.signs], clause.terms[-1]
    if set(signs) <= {r"\sim", r"\to"} and signs:
        return True
    if signs in ([r"\in"], [r"\subseteq"]) and last:
        is_space = (
            "bb" in last[0].marks or last[0].text in ("R", r"\R", r"\Re") or re.search(r"^S ?G|sub ?G", key(last))
        )
        if is_space or (last[0].text in ("[", r"\{") and _is_range(last[0].args[0] if last[0].args else ())):
            return True
    return (
        bool(signs)
        and len(clause.terms[0]) == 1
        and (
            (signs == ["="] and _is_range(last) and len(last) > 1)
            or (
                signs == [r"\le", r"\le"]
                and key(clause.terms[0]) == "1"
                and key(clause.terms[1]) in scripts.INDEX_LETTERS
            )
        )
    )


def _is_range(nodes: Nodes) -> bool:
    return len(nodes) == 1 or (bool(nodes) and nodes[0].text == "1" and any(node.text == r"\dots" for node in nodes))


def _chapter(formula: Formula) -> Scope:
    """The outermost section."""
    return [scope for scope in formula.scopes if scope.kind == "section"][:2][-1]


def reaching(formula: Formula) -> set[Scope | Sentence | None]:
    """The places whose words hold for the formula. None is the whole document."""
    return {None, formula.sentence, *formula.scopes, *(scope.proves for scope in formula.scopes)}


class Glossary:
    def __init__(self, document: Document, table: Table, draft: Sequence[Meaning], bare_norm: str | None) -> None:
        self.document, self.table, self.draft = document, table, draft
        self.bare_norm = None if table.path else bare_norm
        self.entries: list[
            tuple[Scope | Sentence | None, Meaning]
        ] = []  # the document's own, each with how long it lasts
        self.kinds: dict[str, Kind] = {}  # of the free names that the document declares
        self.universal: set[str] = set()  # those of them that it declares with "for all"
        self.estimators: dict[str, str] = {}
        self.abbreviations: dict[Expr, str] = {}
        self.displayed: list[Displayed] = []
        self.gaussian = False
        directives = {formula.directives: formula for formula in document.formulas}.values()
        parts = (*table.parts, *(table.at(formula.main_line, formula.directives) for formula in directives))
        declared = (entry for part in parts for entry in (*part.scalars, *part.vectors, *part.sets, *part.let))
        self.taken = {word for entry in declared for word in re.findall(r"\w+", entry.partition("=")[0])}
        self.free_vector = self._declare(FREE_VECTOR, "d")
        fitted = name(self._label(LEAST_SQUARES), "d")
        self.estimators[fitted.label] = f"{fitted.label} = argmin(norm2(Y - X @ {fitted.label})**2)"
        rename = {name(FREE_VECTOR, "d"): self.free_vector, name(LEAST_SQUARES, "d"): fitted}
        self.draft = [replace(each, value=each.value and each.value.replace(rename)) for each in draft]
        self._latest: tuple[Formula | None, int, Notation] = None, 0, Notation()
        self._notation = lru_cache(maxsize=8)(self._build_notation)
        self._from_table = lru_cache(maxsize=None)(self._read_notation)

    def _declare(self, wanted: str, kind: Kind) -> Expr:
        label = self._label(wanted)
        self.kinds[label] = kind
        return name(label, kind)

    def _label(self, wanted: str) -> str:
        stem = "_".join(re.findall(r"[A-Za-z0-9]+", wanted.replace("*", "star"))) or "a"
        taken = {*RESERVED, *FUNCTIONS, *INSTANCE_KEYS, *self.taken, *"Iikle", *keyword.kwlist, "epsilon"}
        label = next(label for k in range(len(taken) + 2) if (label := stem + (f"_{k}" if k else "")) not in taken)
        self.taken.add(label)
        return label

    def _read_notation(self, settings: Settings) -> list[Meaning]:
        found = []
        for latex, formula in settings.notation:
            try:
                nodes = build(list(Expander(macros=self.document.macros).expand(tokens_of(latex.strip("$ ")))))
                if not nodes:
                    raise BadInput("it prints nothing")
                found.append(meaning(pairings(nodes)[0], setting(settings).read(formula, None), latex, "table"))
            except (BadInput, Unread) as why:
                raise BadInput(f"{self.table.path or self.document.source.path}: notation for {latex}: {why}") from None
        return found

    def _build_notation(self, settings: Settings, active: tuple[int, ...]) -> Notation:
        given = self._from_table(settings)
        # Where the table gives the estimate's symbol another meaning, its drafted variants are not the Lasso either.
        others = {key(each.nodes) for each in given if each.value is not THETA_HAT}
        draft = [each for each in self.draft if each.value is not THETA_HAT or each.nodes[0].base not in others]
        named = {each.value for each in given if each.value and each.value.label in _ONE_SYMBOL}
        draft = [each for each in draft if each.value not in named]
        own = (self.entries[k][1] for k in active)
        return Notation(bare_norm=settings.bare_norm or self.bare_norm).adding(*draft, *own, *given)

    def reader(self, formula: Formula) -> Reader:
        if self._latest[:2] != (formula, len(self.entries)):
            here = reaching(formula)
            active = tuple(k for k, (scope, _) in enumerate(self.entries) if scope in here)
            notation = self._notation(self.table.at(formula.main_line, formula.directives), active)
            self._latest = formula, len(self.entries), notation
        return Reader(self._latest[2])

    def setting(self, formula: Formula) -> Statement:
        """The table's declarations. Where it is silent, the scales are those of the last objective displayed."""
        settings = self.table.at(formula.main_line, formula.directives)
        base, changes = setting(settings), {}
        shown = next((each.scales for each in reversed(self.displayed) if each.scales), None)
        if shown and not settings.loss_scale and not settings.penalty_scale:
            changes = {"loss_scale": shown[0], "penalty_scale": shown[1]}
        if self.gaussian and not settings.noise:
            changes["noise"] = GAUSSIAN
        return _changed(base, tuple(changes.items()))

    def _add(self, formula: Formula, known: Meaning, for_good: bool = False) -> None:
        scope = formula.sentence.scope
        if scope.kind in ("definition", "assumption", "section") and known.value is not None:
            self.entries.append((None if for_good else _chapter(formula), known))
        else:
            self.entries.append((scope, known))

    def declare(self, formula: Formula, clauses: Sequence[Clause]) -> None:
        """Take note of the free names that a formula introduces, as in `v \\in R^d`, `u > 0` or "for some $A$"."""
        for clause in (part for each in clauses for part in (each, *each.conditions)):
            reader = self.reader(formula)
            symbols, kind = _declared(reader, clause, formula)
            universal = clause.lead == "condition" or prose.is_universal(formula)
            for symbol in symbols:
                known = reader.notation.exactly(symbol)
                value = known and known.value
                redeclared = (
                    known
                    and value
                    and known.origin in ("guess", "document")
                    and kind != "number"
                    and (value.kind != kind or (universal and value.label not in self.kinds))
                )
                if kind and (redeclared or (_is_unknown(reader, symbol) and symbol.key not in ("i", "j"))):
                    variable = self._declare(_stem(symbol), kind)
                    declared = Meaning((symbol,), variable, latex_of([symbol]), "document")
                    if value and value.kind == kind:  # the symbol is borrowed for a dummy
                        self.entries.append((formula.sentence, declared))
                    elif symbol.text.islower() and symbol.key not in scripts.INDEX_LETTERS:
                        self.entries.append((None, declared))
                    else:
                        self.entries.append((_chapter(formula), declared))
                    self.universal |= {variable.label} if universal else set()
            if [sign.text for sign in clause.signs] == [r"\sim"] and clause.terms[0] and clause.terms[1]:
                noise = reader.notation.exactly(replace(clause.terms[0][0], sub=()))
                if noise and noise.value is name("eps", "n"):
                    self.gaussian = clause.terms[1][0].text == "N"

    def define(self, formula: Formula, clause: Clause, cue: Cue) -> Defined | None:
        """Take note of what the clause defines, if it defines anything."""
        if stated := problem(clause):
            return self._estimator(formula, stated, len(clause.signs))
        if not clause.signs or clause.lead in ("chance", "some") or is_declaration(self.reader(formula), clause):
            return None
        at = len(clause.signs) - 1 if clause.signs[-1].text == "=:" else 0
        sign, (left, right) = clause.signs[at].text, clause.terms[at : at + 2]
        reader = self.reader(formula)
        if sign == "=:" or (sign == "=" and len(left) > 1 and _is_new(reader, right) and cue.role is Role.HYPOTHESIS):
            left, right = right, left
        slope = sign == r"\in" and bool(right) and right[0].text == r"\partial"
        if (sign not in ("=", ":=", "=:") and not slope) or not _is_definable(
            reader, left, cue, sign != "=" and not slope
        ):
            return None
        parameters = self._parameters(reader, left[1], right) if len(left) == 2 else {}
        if parameters is None:
            return None
        try:
            inner = replace(reader, bound=parameters)
            value, member = self._slope(formula, inner, right) if slope else self._value(inner, right)
        except Unread as why:
            if not _is_unknown(reader, left[0]) and not any(node.text == r"\dots" for node in walk(right)):
                self._add(formula, Meaning(left[:1], None, latex_of(left[:1]), "document"))
            return Defined(at, None, why, role=Role.DEFINITION if _is_unknown(reader, left[0]) else Role.HYPOTHESIS)
        earlier = reader.notation.exactly(left[0])
        if value is loops.ALL_COLUMNS or (
            value in _WORDS and earlier and earlier.value and earlier.value.kind != value.kind
        ):
            return None  # more likely a slip for a subset, or for the other letter
        known = meaning(left[:1], _WORDS.get(value, value), latex_of(left[:1]), "document")
        known = replace(known, parameters=tuple(parameters.values()), member=member)
        self._add(
            formula, known, for_good=value in _WORDS or value.kind not in ("number", "d", "n") or bool(parameters)
        )
        if parameters and left[0].sub and _is_unknown(reader, left[0].bare):
            self._add(formula, replace(known, nodes=(left[0].bare,)), for_good=True)
        for vector in (variable for variable in parameters.values() if variable.kind == "d"):
            if scales := lasso_scales(value, vector):
                self.displayed.append(Displayed(formula, scales, True))
        if value.kind == "statement":
            return Defined(at, value, role=Role.DEFINITION if member or parameters else Role.HYPOTHESIS)
        label = self._label(_stem(left[0]))
        if value.size > 3 and value not in _WORDS and not parameters and "j" not in value.names:
            label = self.abbreviations.setdefault(value, label)
        return Defined(at, value, label=label)

    def _parameters(self, reader: Reader, bracket: Node, body: Nodes) -> dict[str, Expr] | None:
        """The arguments of `Q(b) = ...`. Each has the kind that its letter has elsewhere, or is a number."""
        parts = split(bracket.args[0], ",")
        if not all(len(part) == 1 and part[0].is_symbol for part in parts):
            return None
        found = {}
        for (symbol,) in parts:
            known = reader.notation.exactly(symbol)
            kind = known.value.kind if known and known.value else "set" if symbol.text.isupper() else "number"
            if kind not in ("number", "d", "n", "set"):
                return None
            found[symbol.key] = self._declare(_stem(symbol), kind)
        return found

    def _value(self, reader: Reader, nodes: Nodes) -> tuple[Expr, Expr | None]:
        """The term, or for a set of vectors the test that its member passes."""
        head, test = loops.builder(nodes[0]) if len(nodes) == 1 and nodes[0].text == r"\{" else ((), ())
        over = chain_of(head)
        if test and len(over.terms[0]) == 1 and operators.space(reader, over.terms[-1]) == "d":
            member = self._declare(_stem(over.terms[0][0]), "d")
            return reader.binding(over.terms[0][0], member).statement(test), member
        value = reader.term(nodes)
        if value.kind not in ("number", "d", "n", "dd", "nd", "dn", "nn", "set", "statement"):
            raise Unread("this is outside the vocabulary", span(nodes))
        return value, None

    def _slope(self, formula: Formula, reader: Reader, nodes: Nodes) -> tuple[Expr, None]:
        """A named subgradient of the l1 norm at the estimate is the one of the optimality condition."""
        if reader.term(nodes[1:]) is not Expr("norm1", "number", (THETA_HAT,)):
            raise Unread("this subdifferential is outside the vocabulary", span(nodes))
        loss, penalty = self.setting(formula).scales
        return scaled(X.T @ (name("Y", "n") - X @ THETA_HAT), number(2) * loss / penalty) / name("lam"), None

    def _estimator(self, formula: Formula, stated: Problem, signs: int) -> Defined | None:
        reader = self.reader(formula)
        match = reader.notation.find(stated.solution) if stated.solution else None
        known = match.meaning if match and match.length == len(stated.solution) and not match.sub + match.sup else None
        variable = stated.variable and reader.notation.exactly(stated.variable)
        is_estimate = (
            known.value is THETA_HAT if known else not stated.solution and bool(variable) and not formula.inline
        )
        named = len(stated.solution) == 1 and stated.solution[0].is_symbol and not (known and known.origin == "table")
        has_lam = any(node.text == r"\lambda" for node in walk(stated.objective))
        try:
            objective, constraints = stated.read(reader, self.free_vector)
            scales = None if constraints else lasso_scales(objective, self.free_vector)
            solution = known.value if known and (not named or (scales and is_estimate)) else THETA_HAT
            if named and not scales:
                solution = self._minimiser(formula, stated.solution[0], objective, constraints)
        except Unread as why:
            if named:
                self.entries.append(
                    (formula.sentence.scope, Meaning(stated.solution, None, latex_of(stated.solution), "document"))
                )
            elif is_estimate:
                self.displayed.append(Displayed(formula, None, has_lam))
            return Defined(0, None, why)
        if scales or (is_estimate and not named):
            self.displayed.append(Displayed(formula, scales, has_lam))
        if named and not (known and known.value is solution):
            scope = None if solution is THETA_HAT or not known else formula.sentence.scope
            self.entries.append((scope, Meaning(stated.solution, solution, latex_of(stated.solution), "document")))
        if not solution or solution.kind != "d" or not (named or known):
            return Defined(0, None, Unread("it is not clear what solves this problem", span(stated.solution)))
        least = logic("<=", objective.replace({self.free_vector: solution}), objective)
        return Defined(0, least, conditions=tuple(constraints))

    def _minimiser(self, formula: Formula, symbol: Node, objective: Expr, constraints: list[Expr]) -> Expr:
        variable = name(self._label(_stem(symbol)), "d")
        problem = ", ".join(text(part.replace({self.free_vector: variable})) for part in (objective, *constraints))
        self.estimators[variable.label] = f"{variable.label} = argmin({problem})"
        try:
            self.statement(self.setting(formula), logic("==", Expr("norm1", "number", (variable,)), name("n")))
        except BadInput as why:
            raise Unread(str(why)) from None
        return variable

    def statement(self, base: Statement, conclusion: Expr, *others: Expr) -> Statement:
        """The conclusion in that setting, with the document's names that it and the other terms need declared."""
        return self.declaring(base, conclusion, *others).concluding(conclusion)

    def declaring(self, base: Statement, *terms: Expr) -> Statement:
        names = set().union(*(term.names for term in terms))
        for label, definition in reversed(self.estimators.items()):
            names |= set(re.findall(r"\w+", definition)) if label in names else set()
        kinds = {label: kind for label, kind in self.kinds.items() if label in names}
        lets = [definition for label, definition in self.estimators.items() if label in names]
        present, folded = {node for term in terms for node in term.walk()}, dict(base.abbreviations)
        for value, label in self.abbreviations.items():
            if value in present and value not in folded.values() and len(folded) < MAX_DEFINITIONS // 2:
                lets.append(f"{label} = {text(value, folded)}")
                folded[label] = value
        return replace(
            base,
            scalars=(*base.scalars, *(label for label, kind in kinds.items() if kind == "number")),
            vectors=(
                *base.vectors,
                *(label + ":n" * (kind == "n") for label, kind in kinds.items() if kind in ("d", "n")),
            ),
            sets=(*base.sets, *(label for label, kind in kinds.items() if kind == "set")),
            let=(*base.let, *lets),
        )


@lru_cache(maxsize=256)
def _changed(base: Statement, changes: tuple[tuple[str, str], ...]) -> Statement:
    return replace(base, **dict(changes))  # type: ignore[arg-type]


def _stem(symbol: Node) -> str:
    scripts = (node.text for node in walk((*symbol.sub, *symbol.sup)))
    return " ".join([symbol.text, *sorted(symbol.marks - {"bold", "cal", "bb"}), *scripts])


def _is_unknown(reader: Reader, symbol: Node) -> bool:
    """Whether nothing gives the symbol a meaning, with its scripts or through them."""
    try:
        Reader(reader.notation).value((symbol,))
    except Unknown as unknown:
        return unknown.span == span([symbol])
    except Unread:
        return False
    return False


def _is_indexed(reader: Reader, symbol: Node) -> bool:
    return any(scripts.is_index(reader, part) for part in symbol.sub)


def _is_new(reader: Reader, nodes: Nodes) -> bool:
    return len(nodes) == 1 and nodes[0].is_symbol and _is_unknown(reader, nodes[0])


def _is_definable(reader: Reader, left: Nodes, cue: Cue, marked: bool) -> bool:
    if (
        not left
        or not left[0].is_symbol
        or len(left) > 2
        or (len(left) == 2 and not (left[1].text == "(" and left[1].args))
    ):
        return False
    symbol = left[0]
    if len(left) == 2:
        match = reader.notation.find(left)
        is_new = not match or (match.length == 1 and not match.meaning.parameters and match.meaning.value is name("C"))
        return (
            is_new and _is_unknown(reader, symbol) != bool(match) and symbol.base not in operators.NAMES
        ) and not left[1].sup
    if _is_unknown(reader, symbol):
        estimate = reader.notation.exactly(symbol.bare)
        is_estimate = bool(estimate and estimate.value is THETA_HAT)
        return symbol.key not in ("i", "j") and not (is_estimate and cue.role is not Role.HYPOTHESIS)
    known = reader.notation.exactly(symbol)
    if known is None or known.origin not in ("guess", "document") or known.index:
        return False
    if (
        known.value is not None
        and known.value.op == "name"
        and known.value.label.startswith(FREE_VECTOR)
        and known.origin == "guess"
    ):
        return False
    return (
        marked
        or (cue.role is Role.HYPOTHESIS and cue.lasting)
        or (known.origin == "guess" and cue.role is not Role.CLAIM)
    )


def _declared(reader: Reader, clause: Clause, formula: Formula) -> tuple[list[Node], Kind | None]:
    signs = [sign.text for sign in clause.signs]
    lists = [split(term, ",") for term in clause.terms]
    listed = [
        [part[0] for part in parts] for parts in lists if all(len(part) == 1 and part[0].is_symbol for part in parts)
    ]
    if not listed:
        return [], None
    if not signs:
        plain = reader.notation.exactly(replace(listed[0][0].bare, marks=listed[0][0].marks & {"bold"}))
        if plain and plain.value and plain.value.kind == "d" and prose.is_universal(formula):
            return listed[0], "d"
        introduced = re.search(r"\b(for some|constants?|scalars?|numbers?)\s*$", formula.before)
        return (listed[0], "number") if introduced and formula.inline else ([], None)
    last = clause.terms[-1]
    if signs == [r"\in"] and (kind := operators.space(reader, last)):
        return [symbol for symbol in listed[0] if not _is_indexed(reader, symbol)], kind
    if signs == [r"\subseteq"]:
        with suppress(Unread, KindError):
            return (listed[0], "set") if reader.term(last) is loops.ALL_COLUMNS else ([], None)
    is_interval = (
        signs == [r"\in"]
        and len(last) == 1
        and last[0].text[0] in "(["
        and bool(last[0].args)
        and len(split(last[0].args[0], ",")) == 2
    )
    numerals = [term for term in clause.terms if len(term) == 1 and term[0].is_number]
    if any(_is_indexed(reader, symbol) for symbol in listed[0]):
        return [], None
    if is_interval or (set(signs) <= {"<", ">", r"\le", r"\ge"} and len(numerals) == len(signs)):
        return listed[0], "number"
    if len(signs) == 1 and signs[0] in ("<", ">", r"\le", r"\ge") and prose.cue(formula).role is Role.HYPOTHESIS:
        for bound, other in (clause.terms, clause.terms[::-1]):
            with suppress(Unread):
                if (
                    _is_new(reader, bound)
                    and not _is_indexed(reader, bound[0])
                    and Reader(reader.notation).number(other)
                ):
                    return [bound[0]], "number"
    return [], None

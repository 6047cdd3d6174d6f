"""The functions that a document defines: objectives, cones and thresholds."""

from dataclasses import replace

from claims.core.model import COLUMNS, LAM, PARAMETER, RESPONSE, WORDS
from claims.core.sorts import NUMBER
from claims.core.terms import Expr, name
from claims.document.tex import loops, membership, operators, scripts
from claims.document.tex.clauses import chain_of
from claims.document.tex.declarations import is_unknown
from claims.document.tex.document import Formula
from claims.document.tex.draft import latex_of
from claims.document.tex.glossary import Defined, Displayed, Glossary, Place, chapter
from claims.document.tex.grammar import Reader
from claims.document.tex.nodes import CASES, Node, Nodes, script_key, split
from claims.document.tex.notation import Meaning
from claims.document.tex.objective import lasso_scales
from claims.document.tex.ranges import listed
from claims.document.tex.unread import Unread, span
from claims.syntax.kinds import UNSIZED

_LEVELS = (r"\alpha", r"\lambda", r"\tau", r"\gamma", "t")  # subscripts that are arguments: a threshold, a cone's width


def reach(formula: Formula, for_good: bool) -> Place:
    """Where a definition holds: in its theorem or proof, or else in its chapter, or everywhere if `for_good`."""
    scope = formula.sentence.scope
    if scope.kind not in ("definition", "assumption", "section"):
        return scope
    return None if for_good else chapter(formula)


def defined_value(glossary: Glossary, reader: Reader, nodes: Nodes) -> tuple[Expr, Expr | None]:
    """The term, or for a set of vectors the test that its member passes."""
    head, test = loops.builder(nodes[0]) if len(nodes) == 1 and nodes[0].text == r"\{" else ((), ())
    over = chain_of(head)
    if test and len(over.terms[0]) == 1:
        known = reader.notation.exactly(over.terms[0][0])
        is_vector = not over.signs and known and known.value and known.value.sort is PARAMETER
        if is_vector or membership.space(reader, over.terms[-1]) == PARAMETER:
            member = glossary.variable(over.terms[0][0], PARAMETER)
            return reader.binding(over.terms[0][0], member).statement(test), member
    value = reader.term(nodes)
    if value.is_index or value.sort is UNSIZED:
        raise Unread("this is outside the vocabulary", span(nodes))
    return value, None


def takes_letters(reader: Reader, bracket: Node) -> bool:
    """Whether the bracket lists plain symbols, none of which is a coordinate."""
    letters = listed((bracket,))
    return bool(letters) and not any(scripts.is_index(reader, part) for letter in letters for part in letter.sub)


def _takes_a_word(reader: Reader, bracket: Node) -> bool:
    """Whether an argument is a particular vector, such as the estimate."""
    values = (known.value for letter in listed((bracket,)) if (known := reader.notation.exactly(letter)))
    return any(value and value.sort in (PARAMETER, RESPONSE) and value.names & {*WORDS} for value in values)


def is_new_function(reader: Reader, symbol: Node, bracket: Node, marked: bool = False) -> bool:
    """A `marked` definition replaces one that the document has made."""
    if bracket.text != "(" or not bracket.args or bracket.sup or symbol.base in operators.NAMES:
        return False
    if symbol.key in operators.EIGENVALUES:
        return False
    match = reader.notation.find((symbol, bracket))
    plain = match.meaning if match and match.length == 1 and not match.meaning.parameters else None
    is_spare = (
        plain and plain.value and plain.origin != "table" and (plain.value is name("C") or plain.value.is_statement)
    )
    if match and match.meaning.value is None and match.meaning.parameters:
        return True
    old = match.meaning if match and match.meaning.parameters else None
    is_generic = takes_letters(reader, bracket) and not _takes_a_word(reader, bracket)
    is_guessed = old and (old.origin == "guess" or (marked and old.origin == "document")) and (old.member or is_generic)
    return bool(is_spare or is_guessed) or (
        is_unknown(reader, symbol) and (not match or (bool(match.sub) and not match.meaning.parameters))
    )


def _is_objective(reader: Reader, argument: Nodes) -> bool:
    """The subscript of a function of the coefficients is a label, which is often left out later."""
    known = reader.notation.exactly(argument[0]) if len(argument) == 1 else None
    return bool(known and known.value and known.value.sort is PARAMETER)


def _add(glossary: Glossary, formula: Formula, defined: Meaning) -> None:
    """In another section, the letter of an objective may well be that of another one."""
    if (place := reach(formula, True)) is None and defined.member is None and chapter(formula).level >= 0:
        glossary.add(None, replace(defined, origin="guess"))
        place = chapter(formula)
    glossary.add(place, defined)


def define_function(glossary: Glossary, formula: Formula, left: Nodes, right: Nodes, origin: str) -> Defined | None:
    """`Q(b) = ...`. An argument has the kind that its letter has elsewhere, or is a number."""
    reader, symbol, parts = glossary.reader(formula), left[0], split(left[1].args[0], ",", ";")
    if len(symbol.sub) == 1 and symbol.sub[0].key in _LEVELS and not _is_objective(reader, parts[0]):
        symbol, parts = replace(symbol, sub=()), [symbol.sub, *parts]
    letters = [part[0] for part in parts if len(part) == 1 and part[0].is_symbol]
    parameters = {}
    for letter in letters if len(letters) == len(parts) else ():
        known = reader.notation.exactly(letter)
        kind = known.value.sort if known and known.value else COLUMNS if letter.text.isupper() else NUMBER
        if kind in (NUMBER, PARAMETER, RESPONSE, COLUMNS):
            parameters[letter.key] = glossary.variable(letter, kind)
    try:
        if len(right) == 1 and right[0].text == CASES:  # it is checked against the draft's guess, if there is one
            if "soft" not in (formula.sentence.text + (formula.sentence.previous or formula.sentence).text).lower():
                raise Unread("a function that is defined by cases is outside the vocabulary", span(right))
            sign = Node("=", left[0].start, left[0].start)
            return Defined(0, replace(reader, bound=parameters).relation(left, sign, right))
        value, member = defined_value(glossary, replace(reader, bound=parameters), right)
    except Unread as why:
        glossary.add(reach(formula, True), Meaning((symbol,), None, latex_of(left), origin, tuple(parameters.values())))
        return Defined(0, unread=Unread(str(why), why.span) if why.warning else why)  # our kinds may be at fault
    if len(parameters) < len(parts):  # then the whole of it is one symbol
        if value.names & {variable.label for variable in parameters.values()}:
            return None
        _add(glossary, formula, Meaning(left, value, latex_of(left), origin, member=member))
    else:
        defined = Meaning((symbol,), value, latex_of(left), origin, tuple(parameters.values()), member)
        _add(glossary, formula, defined)
        if script_key(symbol.sub) in ("lambda", "n", "lambda_{n}") and is_unknown(reader, symbol.bare):
            _add(glossary, formula, replace(defined, nodes=(symbol.bare,)))
    usual = {variable: LAM for letter, variable in parameters.items() if letter.startswith(r"\lambda")}
    for vector in (variable for variable in parameters.values() if variable.sort is PARAMETER):
        if scales := lasso_scales(value.replace(usual), vector):
            glossary.displayed.append(Displayed(formula, scales, True))
    return Defined(0, value, label="" if value.is_statement else glossary.label(symbol))

"""The small edits that make typos and mend them. Repairs and mutants are both made of these."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain
from math import floor

from claims.audit.edits.edit import COEFFICIENTS, RARE, Change, Edit
from claims.core.blocks import complement, transposed
from claims.core.model import LAM, PARAMETER, RESPONSE, SIGMA, SPARSITY, WORDS, N, S, X
from claims.core.terms import (
    BINDERS,
    COMPARISONS,
    NORMS,
    OVER_NOISE,
    Expr,
    call,
    constant,
    logic,
    name,
    number,
    restrict,
    sides,
)
from claims.syntax.write.text import text

Edits = Iterator[tuple[Edit, Expr]]

_ALIKE = (
    COEFFICIENTS,
    ("n", "d", "s"),
    ("kappa", "c_min", "c_max"),
    ("col_min", "col_max"),
    ("eps", "Y"),
)
_RELAXED = {"<": "<=", ">": ">="}
_OTHER_RELATIONS = {"==": ("<=", ">="), "<=": (">=",), ">=": ("<=",)}
MAX_EDITS = 3  # in one repair


def _changed(change: Change, old: Expr, *options: Expr) -> Edits:
    return ((Edit(change, text(new), text(old)), new) for new in dict.fromkeys(options) if new is not old)


def _here(expr: Expr, parent: Expr | None) -> Edits:
    op, args, within = expr.op, expr.args, parent.op if parent else ""
    if op == "number":
        value = Fraction(expr.label)
        yield from _changed(Change.CONSTANT, expr, *map(number, (2 * value, value / 2, Fraction(floor(value) + 1))))
    if op == "**" and (k := constant(args[1])) is not None:
        yield from _changed(
            Change.EXPONENT, expr, *(args[0] if m == 1 else args[0] ** number(m) for m in (k - 1, k + 1) if m)
        )
    if op == "sqrt":
        yield from _changed(Change.EXPONENT, expr, args[0])
    if expr.is_number and (op == "name" or op in NORMS) and within not in ("**", "sqrt"):
        yield from _changed(Change.EXPONENT, expr, expr ** number(2), call("sqrt", expr))
    if op == "*" and args[1].is_number:
        yield Edit(Change.DIVIDE, old=text(args[1])), args[0] / args[1]
    if op == "/":
        yield Edit(Change.MULTIPLY, old=text(args[1])), args[0] * args[1]
        for up, down in (args[1].args, args[1].args[::-1]) if args[1].op == "*" else ():
            yield Edit(Change.MULTIPLY, old=text(up)), args[0] * up / down
    if op in NORMS[1:]:
        yield from _changed(Change.NORM, expr, *(call(other, *args) for other in NORMS[1:]))
    if op == "name":
        group = next((group for group in _ALIKE if expr.label in group), ())
        yield from _changed(Change.SYMBOL, expr, *(name(other, expr.sort) for other in group))
    if op == "on":
        yield from _changed(Change.SYMBOL, expr, restrict(args[0], complement(args[1])))
    if op in ("+", "-"):
        yield from _changed(Change.SIGN, expr, call("-" if op == "+" else "+", *args))
    if op in _RELAXED:
        yield Edit(Change.ALLOW_EQUALITY, _RELAXED[op], op), logic(_RELAXED[op], *args)
    if parent and (pair := sides(parent)) and expr is pair[1] and "prob" not in expr.ops:
        yield from _factors(expr, number(2), number(4))


def _scaled(term: Expr, factor: Expr) -> Expr:
    """The term with the factor at its front, after any numeral."""
    if term.op in ("*", "/") and term.args[0].is_number:
        return term.with_args(_scaled(term.args[0], factor), term.args[1])
    if term.op != "number":
        return factor * term
    product = constant(term * factor)
    return number(product) if product is not None else factor if constant(term) == 1 else term * factor


def _factors(term: Expr, *factors: Expr) -> Edits:
    for factor in factors if constant(term) != 0 else ():
        change = Change.CONSTANT_FACTOR if constant(factor) is not None else Change.FACTOR
        yield Edit(change, text(factor)), _scaled(term, factor)


def _halved(term: Expr) -> Expr:
    if term.op == "*" and term.args[0].is_number:
        return term.args[1] if constant(term.args[0]) == 2 else _halved(term.args[0]) * term.args[1]
    if term.op == "number":
        return number(Fraction(term.label) / 2)
    return term.args[0] / _scaled(term.args[1], number(2)) if term.op == "/" else term / number(2)


def _lost_here(vectors: Sequence[Expr], expr: Expr, parent: Expr | None) -> Edits:
    """What an author may have left out, or left in. As typos these would be implausible, so no mutant has them."""
    op, args, within = expr.op, expr.args, parent.op if parent else ""
    n, s, lam = N, SPARSITY, LAM
    is_summand = within in ("+", "-") and (op not in ("+", "-") or (parent and expr is parent.args[1]))
    if expr.is_number and (is_summand or within in COMPARISONS) and constant(expr) != 0 and op not in OVER_NOISE:
        whole = (number(2), number(3), number(4), lam, number(2) * lam, n, s, call("sqrt", s), call("sqrt", n))
        yield from _factors(expr, *whole, SIGMA)
        yield Edit(Change.CONSTANT_FACTOR, "1/2"), _halved(expr)
        yield from ((Edit(Change.FACTOR, f"1/{text(size)}"), expr / size) for size in (n, call("sqrt", n)))
    if expr.is_number and within in ("log", "sqrt", "exp"):
        yield from _factors(expr, number(2), n)
        yield Edit(Change.CONSTANT_FACTOR, "1/2"), _halved(expr)
        yield Edit(Change.FACTOR, "1/n"), expr / n
    if op == "@" and args[0].op == "T":
        yield Edit(Change.FACTOR, "1/n"), number(1) / n * expr
    if op == "*" and args[0].names <= {"n"} and constant(args[0]) != 1 and "/" not in args[0].ops:
        yield Edit(Change.DIVIDE, old=text(args[0])), number(1) / args[0] * args[1]
    if op in ("*", "/", "log") and expr.is_number and within == "*" and parent and expr is parent.args[1]:
        yield from _changed(Change.EXPONENT, expr, call("sqrt", expr))
    if op == "number" and (value := Fraction(expr.label)) > 1:
        yield from _changed(Change.CONSTANT, expr, *map(number, (value - 1, value + 2, 3 * value, 4 * value, value**2)))
    if op in ("*", "/"):
        for kept, dropped in (args, args[::-1]) if op == "*" else (args,):
            if dropped.op in ("name", "number", "sqrt") and dropped.is_number:
                change = Change.NO_CONSTANT_FACTOR if dropped.op == "number" else Change.NO_FACTOR
                yield Edit(change, old=text(dropped)), kept
    if op == "name" and expr.sort is PARAMETER:
        yield from _changed(
            Change.SYMBOL, expr, *(each for each in vectors if not {expr.label, each.label} <= {*WORDS})
        )
    if op == "norm2" and args[0].sort is PARAMETER:
        yield from _changed(Change.SYMBOL, expr, call(op, X @ args[0]))
    if op in NORMS and args[0].sort is PARAMETER:
        whole_vector = args[0].args[0] if args[0].op == "on" else None
        yield from _changed(Change.SYMBOL, expr, call(op, whole_vector or restrict(args[0], S)))
    if op == "norminf" and args[0].sort is RESPONSE:
        yield from _changed(Change.SYMBOL, expr, call(op, X.T @ args[0]))
    for other in _OTHER_RELATIONS.get(op, ()) if parent is None else ():
        yield Edit(Change.RELATION, other, op), logic(other, *args)


def _in_own_letters(own: Sequence[Expr], expr: Expr, parent: Expr | None) -> Edits:
    """Another name of the same sort, a lost or a stray transpose, and matrices in the wrong order."""
    op, args = expr.op, expr.args
    if own.count(expr) > 1 and expr.sort is not PARAMETER:  # or the claim would lose the name
        yield from _changed(Change.SYMBOL, expr, *(each for each in own if each.sort is expr.sort))
    if expr.is_matrix and expr.length == expr.width and op in ("name", "T") and not (parent and parent.op == "T"):
        yield from _changed(Change.SYMBOL, expr, transposed(expr))
    if op == "@" and args[0].sort is args[1].sort:
        yield from _changed(Change.SYMBOL, expr, args[1] @ args[0])
    if op == "@" and args[1].op == "@" and args[0].sort is args[1].args[0].sort:
        yield from _changed(Change.SYMBOL, expr, args[1].args[0] @ (args[0] @ args[1].args[1]))


def _everywhere(here: Callable[[Expr, Expr | None], Edits], expr: Expr, parent: Expr | None) -> Edits:
    yield from here(expr, parent)
    for k, arg in enumerate(expr.args):
        if not (expr.op == "**" and k == 1 and constant(arg) is not None) and (expr.op not in BINDERS or k == 1):
            for edit, new in _everywhere(here, arg, expr):
                yield edit, expr.with_args(*expr.args[:k], new, *expr.args[k + 1 :])


def slips(expr: Expr) -> Edits:
    """Each expression that is one typo away, with its edit."""
    return _everywhere(_here, expr, None)


def corrections(expr: Expr) -> Edits:
    """Each expression that is one edit away, of those that may undo a slip."""
    own = [node for node in expr.walk() if node.op == "name" and node.sort is PARAMETER and node.label not in WORDS]
    # A vector that has lost its hat is most likely the one that the formula is about.
    usual = [
        name(label, PARAMETER) for label in sorted(COEFFICIENTS, key=lambda label: (label not in expr.names, label))
    ]
    free = (node for node in expr.walk() if node.op == "name" and node.label in expr.names - WORDS.keys())
    others = partial(_in_own_letters, [node for node in free if not node.is_number])
    lost = partial(_lost_here, [*usual, *own])
    return chain(slips(expr), _everywhere(lost, expr, None), _everywhere(others, expr, None))


def changes(old: Expr, new: Expr) -> list[tuple[Expr, Expr]]:
    """The subterms that an edit changed, from the whole down to the place of the edit."""
    differing = [pair for pair in zip(old.args, new.args, strict=False) if pair[0] is not pair[1]]
    is_deeper = old.op == new.op and len(old.args) == len(new.args) and len(differing) == 1
    return [(old, new), *(changes(*differing[0]) if is_deeper else ())]


def _outline(edit: Edit) -> tuple[object, ...]:
    """Without the spaces and parentheses, which a later printer may set otherwise."""
    return edit.change, *("".join(c for c in words if c not in " ()") for words in (edit.new, edit.old))


def edited(expr: Expr, stored: Sequence[str]) -> set[Expr]:
    """Each expression that a repair's edits may give, one after the other."""
    found = {expr}
    for edit in map(Edit.read, stored):
        if edit is None:
            return set()
        if edit.change is not Change.CARRIED:
            pairs = [(old, new) for old in found for made, new in corrections(old) if _outline(made) == _outline(edit)]
            found = {old.replace(dict(changes(old, new)[-1:])) if edit.throughout else new for old, new in pairs}
    return found


def is_far_fetched(stored: Iterable[str]) -> bool:
    """Whether a repair's edits would make a true statement out of much that is no slip, such as a hypothesis."""
    return any(edit.rarity == RARE or edit.change is Change.RELATION for edit in filter(None, map(Edit.read, stored)))


def restores_a_vector(stored: str) -> bool:
    return bool((edit := Edit.read(stored)) and edit.restores_a_vector)

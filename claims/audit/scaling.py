"""Dimensional analysis. Multiplying X by a and Y by b gives the same problem, so a true bound must not notice."""

from fractions import Fraction

from claims.audit.records import Mismatch
from claims.kernel.terms import COMPARISONS, Expr, against_zero, constant, isolate, name
from claims.kernel.vocabulary import WORDS
from claims.syntax.statement import Statement

_UNITLESS = ("number", "index", "norm0", "sign", "prob")


class _Mixed(Exception):
    """The term has no single degree, or depends on a name whose degree is not known."""


def _degree(expr: Expr, axis: int, known: dict[str, Fraction]) -> Fraction:
    op = expr.op
    if op in _UNITLESS or expr.kind in ("column", "row", "set"):
        return Fraction(0)
    if op == "name":
        if expr.label not in known:
            raise _Mixed
        return known[expr.label]
    parts = [_degree(arg, axis, known) for arg in expr.args]
    if op in ("*", "dot", "at", "/", "@", "column"):
        return parts[0] - parts[1] if op == "/" else parts[0] + parts[1]
    if op in ("re", "compat"):
        return Fraction(2 * (axis == 0))
    if op == "on" or op.endswith(" over"):
        return parts[op != "on"]
    if op == "sqrt" or (op == "**" and constant(expr.args[1]) is not None):
        return parts[0] * (constant(expr.args[-1]) or 0 if op == "**" else Fraction(1, 2))
    degrees = {part for part, arg in zip(parts, expr.args, strict=True) if constant(arg) != 0}
    if len(degrees) > 1 or (op in ("log", "exp", "**") and any(parts)):
        raise _Mixed
    return degrees.pop() if degrees else Fraction(0)


def _comparisons(statement: Expr) -> list[Expr]:
    return [node for node in statement.walk() if node.op in COMPARISONS]


def _known_degrees(statement: Statement, axis: int) -> dict[str, Fraction]:
    """Raises _Mixed if the hypotheses themselves notice the scaling."""
    known = {
        label: Fraction(k) for label, word in WORDS.items() if word.scaling and (k := word.scaling[axis]) is not None
    }
    known |= {label: known["eps" if kind == "n" else "Delta"] for label, kind in statement.free_vectors}
    comparisons = [comparison for hypothesis in statement.hypotheses for comparison in _comparisons(hypothesis)]
    for comparison in comparisons:
        for label in sorted(comparison.names & set(statement.free_scalars) - known.keys()):
            value = isolate(name(label), comparison)
            if (
                value is not None
                and constant(value) != 0
                and not value.names & set(statement.free_scalars) - known.keys()
            ):
                known[label] = _degree(value, axis, known)
    for comparison in comparisons:
        _degree(comparison, axis, known)
    return known


def mismatches(statement: Statement) -> tuple[Mismatch, ...]:
    """For X and for Y: the powers of the factor that the two sides take, where they differ."""
    found = []
    for axis, scaled in enumerate("XY"):
        for comparison in _comparisons(statement.conclusion):
            try:
                known = _known_degrees(statement, axis)
                left, right = (_degree(side, axis, known) for side in comparison.args)
            except _Mixed:
                continue
            if left != right and not against_zero(comparison):
                found.append(Mismatch(scaled, str(left), str(right)))
                break
    return tuple(found)

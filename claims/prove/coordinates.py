"""Evidence for a statement about all vectors on one instance, which the evaluator has written out in coordinates."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, reduce
from operator import add, eq, ge, gt, le, lt, mul, ne, neg, sub, truediv
from typing import Any

import z3
from flint import fmpq

from claims.core.errors import BadInput
from claims.core.terms import Expr, constant
from claims.kernel.proof.certificate import Certificate
from claims.kernel.proof.checker import NO_LEMMAS
from claims.kernel.proof.goal import Goal
from claims.kernel.proof.normal.polynomial import TooLarge
from claims.prove.finder import BARE, Finder
from claims.syntax.stored.certificates import NamedGoal
from claims.syntax.write.text import text

_STEPS = 200_000  # of z3
_DIGITS = 6  # of a point that is not rational

_Z3: Mapping[str, Callable[..., Any]] = {
    **{"+": add, "-": sub, "*": mul, "/": truediv, "neg": neg},
    **{"<=": le, "<": lt, "==": eq, "!=": ne, ">=": ge, ">": gt, "and": z3.And, "or": z3.Or, "not": z3.Not},
    "abs": lambda x: z3.If(x >= 0, x, -x),
    "sign": lambda x: z3.If(x > 0, 1.0, z3.If(x < 0, -1.0, 0.0)),
    "max": lambda *args: reduce(lambda x, y: z3.If(x >= y, x, y), args),
    "min": lambda *args: reduce(lambda x, y: z3.If(x <= y, x, y), args),
}


def _translated(term: Expr, solver: Any) -> Any:
    """A root is a new unknown with its equation, and so is anything else that z3 lacks, with none."""
    if (value := constant(term)) is not None:
        return z3.RealVal(str(value), solver.ctx)
    args = [_translated(arg, solver) for arg in term.args]
    if term.op in _Z3:
        return _Z3[term.op](*args)
    if term.op == "**" and (power := constant(term.args[1])) and power in range(1, 9):
        return reduce(mul, [args[0]] * int(power))
    unknown = z3.Real(repr(term), solver.ctx)
    if term.op == "sqrt":
        solver.add(unknown >= 0, z3.Implies(args[0] >= 0, unknown * unknown == args[0]))
    return unknown


@lru_cache(maxsize=256)
def _failure(statement: Expr) -> tuple[bool, Mapping[str, Fraction] | None]:
    """Whether z3 finds that the statement always holds, and else values at which it seems to fail."""
    solver = z3.SolverFor("QF_NRA", ctx=z3.Context())
    solver.set(rlimit=_STEPS)
    solver.add(z3.Not(_translated(statement, solver)))
    if (answer := solver.check()) != z3.sat:
        return answer == z3.unsat, None
    values = {label: solver.model().eval(z3.Real(label, solver.ctx), True) for label in statement.names}
    near = {label: x.approx(_DIGITS) if z3.is_algebraic_value(x) else x for label, x in values.items()}
    return False, {label: x.as_fraction() for label, x in near.items()}


def point(goal: Goal, unknowns: Sequence[Expr]) -> list[fmpq] | None:
    values = _failure(goal.conclusion)[1]
    return None if values is None else [fmpq(*values.get(x.label, Fraction()).as_integer_ratio()) for x in unknowns]


@lru_cache(maxsize=256)
def proof(goal: Goal) -> Certificate[Expr] | None:
    if not _failure(goal.conclusion)[0]:
        return None
    named = NamedGoal.like(goal)
    with suppress(BadInput, TooLarge, RecursionError):
        for certificate, _ in Finder(named, NO_LEMMAS, BARE).certificates(text(goal.conclusion), BARE.levels):
            return named.terms_of(certificate)
    return None

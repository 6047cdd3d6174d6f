"""Recognises the objectives and constraints that `argmin` takes, and refuses the others with the reason."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from claims.core.errors import BadInput
from claims.core.estimators import Estimator
from claims.core.sorts import Indices
from claims.core.terms import NORMS, Expr, binder, call, constant, logic, name, number, sides

Atom = Literal["linear", "square", "norm0", "norm1", "norm2", "norminf", "max", "sum"]
Variables = frozenset[str]

CLASS = (
    "An objective is a weighted sum of norm2(...)**2, norm2, norm1, norminf and norm0 of linear expressions, and of "
    "linear terms; a constraint is a linear equation, or bounds from above one square, or such a sum without squares"
)
_ELEMENTWISE = ("+", "-", "*", "/", "**", "neg", "abs")


class OutsideClass(BadInput):
    """One part of an `argmin` that no exact check here can certify."""

    def __init__(self, part: Expr, reason: str) -> None:
        super().__init__(reason)
        self.part, self.reason = part, reason


@dataclass(frozen=True)
class Term:
    """weight * atom(arg), where the weight names no variable.

    `arg` is affine in the variables; a "square" is the sum of its squared entries. For "max" it is a maximum of
    affine numbers, their absolute values and Euclidean norms, and for "sum" a loop whose body is made of terms again.
    """

    weight: Expr
    atom: Atom
    arg: Expr


@dataclass(frozen=True)
class Program:
    objective: tuple[Term, ...]
    linear: bool  # only squares, linear terms and equations, so the minimisers solve a linear system
    convex: bool  # there is no norm0, so each atom is convex
    conic: bool  # it has a Euclidean norm that is not squared, or bounds one, so its minimisers are seldom rational
    conditions: tuple[Expr, ...]  # with no norm0, the feasible set is convex wherever these statements hold


def is_affine(expr: Expr, variables: Variables) -> bool:
    """True only if the value is an affine function of the variables."""
    moving = [arg for arg in expr.args if arg.names & variables]
    if not expr.names & variables or expr.op == "name":
        return True
    if not (expr.is_number or expr.is_vector) or not all(is_affine(arg, variables) for arg in moving):
        return False
    if expr.op == "/":
        return not expr.args[1].names & variables
    return expr.op in ("+", "-", "neg") or (expr.op in ("*", "@", "dot", "at", "on", "sum over") and len(moving) == 1)


def _entry(expr: Expr) -> Expr:
    """`(w * abs(b))[k]` as `w[k] * abs(b[k])`."""
    if expr.op != "at" or expr.args[0].op not in _ELEMENTWISE:
        return expr
    vector, index = expr.args
    entries = (arg if arg.is_number else _entry(expr.with_args(arg, index)) for arg in vector.args)
    return call(vector.op, *entries)


def pieces(expr: Expr, variables: Variables) -> list[Expr]:
    """Affine numbers, Euclidean norms, and loops over more of them, whose greatest value is that of `expr`."""
    if is_affine(expr.args[0] if expr.op == "norm2" else expr, variables):
        return [expr]
    expr = _entry(expr)
    if expr.op == "abs" and is_affine(expr.args[0], variables):
        return [expr.args[0], -expr.args[0]]
    if expr.op == "max":
        return [piece for arg in expr.args for piece in pieces(arg, variables)]
    if expr.op == "max over" and not expr.domain.names & variables:
        pieces(expr.body, variables)
        return [expr]
    raise OutsideClass(expr, "is not linear, and it stands in a maximum")


def _atom(expr: Expr, variables: Variables) -> tuple[Atom, Expr]:
    op, args = expr.op, expr.args
    found: tuple[Atom, Expr]
    if op in ("max", "max over"):
        pieces(expr, variables)
        return "max", expr
    if op == "sum over" and not expr.domain.names & variables:
        terms(expr.body, variables)
        return "sum", expr
    if op == "**" and constant(args[1]) == 2:
        found = "square", args[0].args[0] if args[0].op in ("norm2", "abs") else args[0]
    elif op in ("dot", "*") and args[0] is args[1]:
        found = "square", args[0].args[0] if args[0].op == "norm2" else args[0]
    elif op in ("norm1", "abs"):
        found = "norm1", args[0]
    elif op == "norminf":
        found = "norminf", args[0]
    elif op == "norm0" or (op == "len" and args[0].op == "supp"):
        found = "norm0", args[0] if op == "norm0" else args[0].args[0]
    elif op == "norm2":
        found = "norm2", args[0]
    else:
        raise OutsideClass(expr, "is neither linear nor one of these norms")
    if not is_affine(found[1], variables):
        raise OutsideClass(found[1], "is not linear, and it stands in a norm or a square")
    return found


def _terms(expr: Expr, weight: Expr, variables: Variables) -> Iterator[Term]:
    if is_affine(expr, variables):
        yield Term(weight, "linear", expr)
        return
    expr = _entry(expr)
    op, args = expr.op, expr.args
    fixed = [arg for arg in args if not arg.names & variables]
    if op in ("+", "-", "neg"):
        for arg in args[:-1]:
            yield from _terms(arg, weight, variables)
        yield from _terms(args[-1], weight if op == "+" else -weight, variables)
    elif op == "*" and fixed:
        yield from _terms(args[args[0] is fixed[0]], weight * fixed[0], variables)
    elif op == "/" and args[1] in fixed:
        yield from _terms(args[0], weight / args[1], variables)
    elif op == "dot" and fixed:
        yield from _terms(_as_loop(expr), weight, variables)
    elif _is_negative(weight):
        raise OutsideClass(expr, "counts negatively, so the problem is not convex")
    else:
        yield Term(weight, *_atom(expr, variables))


def _as_loop(product: Expr) -> Expr:
    length = product.args[0].length
    index = name(f"{length}'", Indices(length))  # no formula can hold this name
    u, v = (call("at", arg, index) for arg in product.args)
    return binder("sum over", index.label, name(length), u * v)


def _is_negative(weight: Expr) -> bool:
    """Whether it is written with a minus sign. Other weights are looked at on each instance."""
    if weight.op == "neg":
        return not _is_negative(weight.args[0])
    if weight.op in ("*", "/"):
        return _is_negative(weight.args[0]) != _is_negative(weight.args[1])
    return False


@lru_cache(maxsize=4096)
def terms(expr: Expr, variables: Variables) -> tuple[Term, ...]:
    """Terms whose sum is `expr`."""
    return tuple(_terms(expr, number(1), variables))


def _atoms(expr: Expr, variables: Variables) -> set[Atom]:
    found: set[Atom] = set()
    for term in terms(expr, variables):
        found |= _atoms(term.arg.body, variables) if term.atom == "sum" else {term.atom}
        if term.atom == "max" and any(x.op == "norm2" and x.names & variables for x in term.arg.walk()):
            found.add("norm2")
    return found


def excess(comparison: Expr) -> Expr:
    """The number that a constraint holds at zero, or at most at zero."""
    lesser, greater = sides(comparison) or comparison.args
    return lesser - greater


def is_equation(comparison: Expr, variables: Variables) -> bool:
    """`norm1(b[Sc]) == 0` is none: it says that a norm is at most zero."""
    return comparison.op == "==" and is_affine(excess(comparison), variables)


def ball(comparison: Expr, variables: Variables) -> Term | None:
    """The one term of a constraint that moves, if that is a Euclidean norm or a square."""
    moving = [term for term in terms(excess(comparison), variables) if term.arg.names & variables]
    return moving[0] if len(moving) == 1 and moving[0].atom in ("norm2", "square") else None


def _comparisons(constraint: Expr, variables: Variables) -> Iterator[Expr]:
    """Those that the constraint is made of, with the indices of its loops left free."""
    if constraint.op == "and":
        for part in constraint.args:
            yield from _comparisons(part, variables)
    elif constraint.op == "all" and constraint.index.is_index and not constraint.domain.names & variables:
        yield from _comparisons(constraint.body, variables)
    else:
        yield constraint


def _require_constraint(comparison: Expr, variables: Variables) -> None:
    if comparison.op in ("<", ">"):
        raise OutsideClass(comparison, "is strict, so the minimum need not be attained; write <= or >=")
    if comparison.op not in ("<=", ">=", "==") or not comparison.args[0].is_number:
        raise OutsideClass(comparison, "is not a comparison of numbers or vectors by <=, >= or ==")
    left, right = comparison.args
    vanishing = left.op in (*NORMS, "abs") and constant(right) == 0
    if comparison.op == "==" and not vanishing and not is_equation(comparison, variables):
        raise OutsideClass(comparison, "is an equation that is not linear")
    if "square" in _atoms(excess(comparison), variables) and not ball(comparison, variables):
        raise OutsideClass(comparison, "bounds a square together with other terms; make it a penalty")


def conditions(expr: Expr, variables: Variables) -> Iterator[Expr]:
    """Statements that say that no norm or square counts negatively in an objective or a constraint."""
    if expr.op == "and":
        yield from (condition for part in expr.args for condition in conditions(part, variables))
    elif expr.op == "all":
        yield from (binder("all", expr.label, expr.domain, each) for each in conditions(expr.body, variables))
    else:
        for term in terms(excess(expr) if expr.is_statement else expr, variables):
            if term.atom != "linear" and not (constant(term.weight) or -1) > 0:
                yield logic(">=", term.weight, number(0))
            for each in conditions(term.arg.body, variables) if term.atom == "sum" else ():
                yield binder("all", term.arg.label, term.arg.domain, each)


@lru_cache(maxsize=1024)
def recognise(estimator: Estimator) -> Program:
    """Raises OutsideClass, with the part that is outside."""
    variables = estimator.labels
    comparisons = [each for constraint in estimator.constraints for each in _comparisons(constraint, variables)]
    atoms = _atoms(estimator.objective, variables)
    for comparison in comparisons:
        _require_constraint(comparison, variables)
        atoms |= {"norm2"} if ball(comparison, variables) else _atoms(excess(comparison), variables)
    if {"norm0", "norm2"} <= atoms:
        raise OutsideClass(estimator.objective, "cannot be minimised with both norm0 and a norm2 that is not squared")
    return Program(
        terms(estimator.objective, variables),
        linear=atoms <= {"linear", "square"} and all(is_equation(each, variables) for each in comparisons),
        convex="norm0" not in atoms,
        conic="norm2" in atoms,
        conditions=tuple(each for constraint in estimator.constraints for each in conditions(constraint, variables)),
    )

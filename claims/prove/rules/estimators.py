"""Optimality: with which points to compare a minimiser."""

from collections.abc import Iterator
from functools import reduce
from operator import add

from claims.kernel import convex
from claims.kernel.blocks import columns
from claims.kernel.estimators import Estimator
from claims.kernel.proof import words
from claims.kernel.proof.normal import Normaliser, unit
from claims.kernel.proof.polynomial import ONE, Polynomial
from claims.kernel.terms import VECTORS, Expr, S, X, call, name, number, restrict
from claims.prove.theory import Theory

_STEP = "_step"
_ZERO, _ONE, _TWO = map(number, range(3))


def estimators_in_play(theory: Theory) -> list[Estimator]:
    names = frozenset().union(*(term.names for term in theory.stock.written))
    names |= {"theta_hat"} if "Delta" in names else set()
    found = []
    for estimator in reversed(theory.goal.estimators):
        if estimator.labels & names:
            found.append(estimator)
            names |= estimator.names | ({"theta_hat"} if "Delta" in estimator.names else set())
    return found[::-1]


def matrix_of(normal: Normaliser, affine: Expr, variable: Expr) -> words.Linear:
    """The matrix M for which an affine vector is M @ variable plus a constant."""
    step = name(_STEP, variable.kind)
    change = normal.linear(affine.replace({variable: step}) - affine.replace({variable: _ZERO * step}))
    return {word[:-1]: coefficient for word, coefficient in change.items() if word[-1].term is step}


def _pull(normal: Normaliser, estimator: Estimator, variable: Expr) -> Expr | None:
    """Minus the gradient of the squares and linear terms."""
    parts = []
    for term in convex.recognise(estimator).objective:
        if variable.label not in term.arg.names:
            continue
        if term.atom == "square" and term.arg.kind in VECTORS:
            matrix = words.transpose(matrix_of(normal, term.arg, variable))
            weight = normal.number(-_TWO * term.weight)
            transposed = words.word_sum(words.scaled(matrix, weight), _kind(variable, term.arg))
            parts.append(transposed @ term.arg)
        elif term.atom == "linear" and term.arg.op == "dot":
            fixed, moving = sorted(term.arg.args, key=lambda arg: variable.label in arg.names)
            matrix = words.transpose(matrix_of(normal, moving, variable))
            parts.append(-term.weight * (words.word_sum(matrix, _kind(variable, moving)) @ fixed))
    return reduce(add, parts) if parts else None


def _kind(rows: Expr, across: Expr):  # type: ignore[no-untyped-def]
    return rows.kind + across.kind


def closed_form(normal: Normaliser, estimator: Estimator) -> Expr | None:
    """A minimiser of a sum of squares with no constraint: the pseudoinverse solves the normal equations."""
    variable = estimator.variables[0]
    if len(estimator.variables) > 1 or estimator.constraints or variable.kind not in VECTORS:
        return None
    if not convex.recognise(estimator).linear or (pull := _pull(normal, estimator, variable)) is None:
        return None
    scale, matrix = words.scale_of(words.scaled(matrix_of(normal, pull, variable), -ONE) or words.IDENTITY)
    square = words.word_sum(matrix, _kind(variable, variable))
    return Expr("pinv", square.kind, (square,)) @ (
        pull.replace({variable: _ZERO * Expr("ones", variable.kind)}) / scale.term()
    )


def _others(theory: Theory, variable: Expr) -> Iterator[Expr]:
    """The other named vectors, and the points from which the claim measures the variable."""
    stock, normal = theory.stock, theory.normal
    names = theory.goal.names | frozenset().union(*(term.names for term in stock.written))
    if variable.kind == "d" and names & {"theta_star", "Delta", "eps", "S", "s"}:
        yield name("theta_star", "d")
    for term in list(stock.written):
        if term.op == "name" and term.kind == variable.kind and term is not variable and term.label != "Delta":
            yield term
    if variable.label != "theta_hat" and variable.kind == "d" and "Delta" in names:
        yield name("theta_hat", "d")
    own = max(normal.linear(variable), key=lambda word: word[-1].term.label != "theta_star")
    for vector in stock.vectors(variable.kind):
        weight = normal.linear(vector).get(own)
        if weight and len(weight.terms) == 1 and 0 not in weight.signs():
            other = normal.linear(variable - vector / weight.term())
            if other and (theory.level > 1 or not any(word[-1] == own[-1] for word in other)):
                yield words.word_sum(other, variable.kind)


def _nearby(theory: Theory, estimator: Estimator, variable: Expr, has_kkt: bool) -> Iterator[Expr]:
    stock, level = theory.stock, theory.level
    if (
        level >= 3
        or (level == 2 and "kappa" not in theory.goal.names)
        or not theory.goal.names & {"theta_star", "Delta"}
    ):
        yield _ZERO * variable
    if level >= 2 and (solution := closed_form(theory.normal, estimator)):
        yield solution
    if level >= 2 and variable.kind == "d":
        projected = [S] if name("irrepresentable") in stock.terms["name"] else []
        for kept in projected:  # the same fit, as nearly as the columns in the set allow
            yield restrict(variable, kept) + Expr("pinv", "dn", (columns(X, kept),)) @ (X @ restrict(variable, ~kept))
    if level >= 2 and not has_kkt:
        yield _TWO * variable
        for index in stock.places(variable.kind, 0):
            for size in (_ONE, -_ONE, -call("at", variable, index)):
                if variable.kind == "d":
                    theory.use("changing one coordinate", {"u": variable, "a": size, "i": index})
                yield variable + size * unit(index)
    if level >= 3:
        for vector in stock.vectors(variable.kind)[:4]:
            yield from (variable + vector, variable - vector)
        for kept in list(stock.sets.values()) if variable.kind == "d" else ():
            yield restrict(variable, kept)


def _compare(theory: Theory, estimator: Estimator, variable: Expr, other: Expr, age: int) -> None:
    terms = {each.label: other if each is variable else each for each in estimator.variables}
    program = convex.recognise(estimator)
    theory.use("optimality/minimum", terms, age, brings=0 if program.convex else 99)
    if not program.convex:
        return
    theory.use("optimality/first order", terms, age + 1)
    if variable.kind == "d" and age == 0 and any(term.atom == "norm1" for term in program.objective):
        for kept in list(theory.stock.sets.values()):
            outside = theory.normal.linear(restrict(other, ~kept))
            supports = theory.normal.linear(kept) == theory.normal.linear(Expr("supp", "set", (other,)))
            if theory.normal.linear(other) and (supports or not outside or (theory.level >= 2 and kept.op == "name")):
                theory.use("decomposability of the l1 norm", {"u": variable, "v": other, "T": kept})
                theory.use("definition of the support", {"u": other}, brings=0)
    if variable.kind in VECTORS and age == 0:
        theory.stock.attend(variable - other)
    for term in program.objective if theory.level >= 2 and age == 0 else ():
        if term.atom == "square" and term.arg.kind in VECTORS:
            theory.equations.setdefault(term.arg.replace({variable: other}) - term.arg, False)


def _kkt(theory: Theory, estimator: Estimator, variable: Expr) -> bool:
    """Whether the variable has such conditions."""
    terms = [term for term in convex.recognise(estimator).objective if variable.label in term.arg.names]
    penalties = [term for term in terms if term.atom not in ("square", "linear")]
    if estimator.constraints or any(term.atom != "norm1" or term.arg is not variable for term in penalties):
        return False
    if (pull := _pull(theory.normal, estimator, variable)) is None:
        return False
    stock = theory.stock
    weight = Polynomial.sum(theory.normal.number(term.weight) for term in penalties).term()
    wanted = theory.level >= 2 or bool(stock.places(variable.kind, 0))
    theory.use("KKT conditions", {"b": variable, "u": pull}, brings=99 if wanted else 0)
    if wanted and not penalties:
        theory.use("only zero has norm zero/norminf", {"u": pull})
        theory.equations[pull] = False
    for index in stock.places(variable.kind, theory.level - 1) if wanted and penalties else ():
        theory.use("KKT conditions/in one coordinate", {"u": pull, "v": variable, "a": weight, "i": index})
    if wanted and stock.age(call("norm0", variable)) == 0:
        theory.use("KKT conditions/on the support", {"u": pull, "v": variable, "a": weight}, 0)
    return True


def optimality(theory: Theory) -> None:
    if not theory.level:
        return
    for estimator in estimators_in_play(theory):
        theory.use("feasibility", {variable.label: variable for variable in estimator.variables}, 0)
        for variable in estimator.variables:
            if variable.kind == "number":
                for other in (variable + _ONE, variable - _ONE, _ZERO, _TWO * variable):
                    _compare(theory, estimator, variable, other, 1)
                continue
            for other in list(_others(theory, variable)):
                _compare(theory, estimator, variable, other, 0)
            has_kkt = _kkt(theory, estimator, variable)
            for count, other in enumerate(list(_nearby(theory, estimator, variable, has_kkt))):
                _compare(
                    theory,
                    estimator,
                    variable,
                    other,
                    int((other.op in ("+", "-") and "pinv" not in other.ops) or count > 3),
                )

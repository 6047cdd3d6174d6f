"""Tail bounds from moments, and bounds that are compared through their logarithms."""

from collections.abc import Iterator

from claims.core.terms import Expr, call, logic, number, sides
from claims.kernel.proof.normal.formulas import Literal
from claims.kernel.proof.normal.polynomial import POSITIVE, Polynomial
from claims.prove.arguments.plan import Plan, by
from claims.prove.find.given import Instance, atoms_of, ends
from claims.prove.rules import tails
from claims.prove.rules.noise import linear_part, solved, variances

_MONOTONE = "probability is monotone"


def _at_the_level(plan: Plan, variable: Expr, event: Expr) -> Expr | None:
    """The value of a variable where the event begins, if it is a function of what the event tests."""
    normal = plan.normal
    lesser, greater = sides(event) or (None, None)
    if lesser is None or greater is None:
        return None
    tested, level = (greater, lesser) if normal.is_noisy(greater) else (lesser, greater)
    inner = tested.args[0] if tested.op == "abs" else tested
    values = [variable.replace({tested: level}), variable.replace({inner: level})]
    for literal in (x for x in ends(normal.formula(event)) if isinstance(x, Literal)):
        for atom in (x for x in atoms_of(literal) if normal.is_noisy(x.term)):
            if root := solved(literal.polynomial, atom):
                own = atom.term.args[0] if atom.term.op == "abs" else atom.term
                values.append(plan.tidy(variable).replace({atom.term: root.term(), own: root.term()}))
    return next((value for value in values if not normal.is_noisy(value)), None)


def _as_its_size(plan: Plan, variable: Expr) -> list[Instance]:
    """A variable that is never negative has the mean of its absolute value, even if its form does not show that."""
    same = plan.normal.number(variable) == plan.normal.number(size := call("abs", variable))
    return [] if same else [by("expectation is monotone", a=variable, b=size, c=variable)]


def _exponentials(plan: Plan, event: Expr) -> Iterator[Expr]:
    """exp(a * z), if the event is z >= t and the claim has exp(-a * t + ...)."""
    level, tested = sides(event) or (None, None)
    if not (level and tested and level.op == "name"):
        return
    for exponent in (plan.normal.number(x.args[0]) for x in plan.concluded() if x.op == "exp"):
        own = Polynomial(term for term in exponent.terms.items() if any(x.term is level for x, _ in term[0]))
        if own and level.label not in (rate := plan.tidy(-own.term() / level)).names:
            yield call("exp", rate * tested)


def markov(plan: Plan) -> None:
    """For any variable that is large on the event: the tested one, its square (Chebyshev) or its exp (Chernoff)."""
    for chance in plan.written("prob"):
        event = chance.args[0]
        for variable in [mean.args[0] for mean in plan.written("expectation")] or _exponentials(plan, event):
            if (level := _at_the_level(plan, variable, event)) is None:
                continue
            key = "Markov's inequality" + "/of minimisers" * bool(variable.names & plan.goal.minimisers)
            large = logic(">=", call("abs", variable), level)
            plan.offer([by(key, a=variable, b=level), by("probability of the complement", A=event)])
            plan.offer([by(_MONOTONE, A=event, B=large)])
            plan.offer([by("probability of the complement", A=large), by(_MONOTONE, A=logic("not", large), B=event)])
            plan.offer(_as_its_size(plan, variable))
            plan.offer([by("definition of sub-Gaussian noise", p=p) for p in _exponents(plan, variable)])


def by_moments(plan: Plan) -> None:
    """Where a tail is claimed to fall like a power: Markov's and Chebyshev's steps, for the search to go on from."""
    conclusion = plan.goal.conclusion
    if conclusion.ops & {"expectation", "exp", "log"} or conclusion.names & {"delta", *plan.goal.minimisers}:
        return
    for chance in (x for x in plan.concluded() if x.op == "prob"):
        tested = [x for x in sides(chance.args[0]) or () if plan.normal.is_noisy(x)]
        inner = [x.args[0] if x.op == "abs" else x for x in tested]
        for variable in (each for x in inner for each in (call("abs", x), x ** number(2))):
            if level := _at_the_level(plan, variable, chance.args[0]):
                large, mean = logic(">=", call("abs", variable), level), call("expectation", variable)
                markov = by("Markov's inequality", a=variable, b=level)
                for event in (chance.args[0], logic("not", chance.args[0])):
                    bound = logic("<=", level * call("prob", event), mean)
                    if plan.conclude(bound, markov, by(_MONOTONE, A=event, B=large), *_as_its_size(plan, variable)):
                        break


def _exponents(plan: Plan, variable: Expr) -> list[Expr]:
    linear = "exp" in variable.ops and linear_part(plan.normal, plan.normal.number(call("log", variable)))
    return [linear[0]] if linear else []


def _logarithm(plan: Plan, value: Polynomial) -> Expr | None:
    return plan.tidy(call("log", value.term())) if len(value.terms) == 1 and value.signs() == POSITIVE else None


def by_logarithms(plan: Plan) -> None:
    """A tail bound at the event's own level need be below the claimed one only where that is below 1."""
    chance, claimed = sides(plan.goal.conclusion) or (None, None)
    if not (chance and claimed and chance.op == "prob" and "exp" in claimed.ops):
        return
    if not (allowed := _logarithm(plan, plan.normal.number(claimed))):
        return
    theory, event = plan.theory, chance.args[0]
    for form in (form for form in tails.forms(theory, event) if form.level):
        key = "sub-Gaussian tail" + ("" if form.key == "one side" else f"/{form.key}")
        for variance in [number(1)] if form.key.startswith("noise") else list(variances(theory)):
            terms = {**form.terms, "a": form.level.term(), "b": variance} if form.level else {}
            for clause in theory.use(key, terms):
                rare, bound = clause.says.args
                own = rare.op == "prob" and _logarithm(plan, plan.normal.number(bound))
                if not own:
                    continue
                below = logic("or", logic("<=", own, allowed), logic(">=", allowed, number(0)))
                if plan.conclude(below) and plan.conclude(clause.says, by(key, **terms)):
                    plan.offer([by("exp is increasing", a=allowed, b=x) for x in (own, number(0))])
                    plan.offer([by(_MONOTONE, A=event, B=rare.args[0]), by("probability of the complement", A=event)])

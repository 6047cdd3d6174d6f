"""Axioms that take a loop, an event or an estimator, and so are built in code."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from operator import add
from types import MappingProxyType

from claims.core import convex
from claims.core.errors import BadCertificate
from claims.core.estimators import Estimator
from claims.core.model import THETA_ALT, THETA_HAT, X
from claims.core.sorts import NUMBER, STATEMENT, Sort
from claims.core.terms import Expr, binder, call, logic, name, number
from claims.kernel.constants import certainly_true
from claims.kernel.proof.definedness import conjunction
from claims.kernel.proof.euclidean import cauchy_schwarz, subgradient
from claims.kernel.proof.fact import ALWAYS
from claims.kernel.proof.goal import OVER_CHOICES, Goal

Terms = Mapping[str, Expr]
Implication = tuple[Expr, Expr]
ZERO, ONE, TWO = map(number, range(3))


@dataclass(frozen=True)
class Schema:
    build: Callable[[Goal, Terms], Implication]
    exists: str = ""  # a placeholder for which it holds at some value
    # A statement that an earlier line must have shown, for every noise and every minimiser.
    rests_on: Callable[[Goal, Terms], Expr] | None = None


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise BadCertificate(otherwise)


def _term(terms: Terms, label: str, sort: Sort) -> Expr:
    """The term for a placeholder, which must have this sort."""
    _require(label in terms and terms[label].sort is sort, f"gives no fitting term for {label}")
    return terms[label]


def _headed(terms: Terms, label: str, *ops: str) -> Expr:
    """The term for a placeholder, whose outermost operation must be one of these."""
    _require(label in terms and terms[label].op in ops, f"gives no fitting term for {label}")
    return terms[label]


def _inside(loop: Expr, terms: Terms, label: str = "i") -> tuple[Expr, Expr]:
    """That an index, a vector or a set lies in the loop's domain, and the loop's body there."""
    index = _term(terms, label, loop.index.sort)
    return (logic("in", index, loop.domain) if loop.domain.is_set else ALWAYS), loop.body_at(index)


def _size(loop: Expr) -> Expr:
    return call("len", loop.domain) if loop.domain.is_set else loop.domain


def _instance(goal: Goal, terms: Terms) -> Implication:
    loop = _headed(terms, "A", "all")
    member, body = _inside(loop, terms)
    return conjunction(loop, member), body


def _witness(goal: Goal, terms: Terms) -> Implication:
    loop = _headed(terms, "A", "all")
    member, body = _inside(loop, terms)
    return logic("or", logic("not", member), body), loop


def _extreme_bounds(goal: Goal, terms: Terms) -> Implication:
    loop = _headed(terms, "a", "max over", "min over")
    member, body = _inside(loop, terms)
    return member, logic("<=" if loop.op == "max over" else ">=", body, loop)


def _extreme_attained(goal: Goal, terms: Terms) -> Implication:
    loop = _headed(terms, "a", "max over", "min over")
    member, body = _inside(loop, terms)
    return logic(">", _size(loop), ZERO), conjunction(member, logic("==", loop, body))


def _mean(goal: Goal, terms: Terms) -> Implication:
    """Some term is at least the mean. An empty sum is 0."""
    loop = _headed(terms, "a", "sum over")
    member, body = _inside(loop, terms)
    empty = conjunction(logic("==", _size(loop), ZERO), logic("==", loop, ZERO))
    return ALWAYS, logic("or", empty, conjunction(member, logic("<=", loop, _size(loop) * body)))


def _one_term(goal: Goal, terms: Terms) -> Implication:
    """A term is at most the sum, unless some term is negative."""
    loop = _headed(terms, "a", "sum over")
    (member, body), (other, negative) = _inside(loop, terms, "k"), _inside(loop, terms)
    return conjunction(member, logic("or", logic("not", other), logic(">=", negative, ZERO))), logic("<=", body, loop)


def _whole(goal: Goal, terms: Terms) -> Implication:
    value = goal.normal.number(whole := _term(terms, "a", NUMBER))
    counts = all(x.term.op in ("norm0", "len", "rank") or x.term in goal.normal.sizes for x in value.atoms())
    powers = (k for monomial in value.terms for _, k in monomial)
    _require(counts and all(c.q == 1 for c in value.terms.values()), "takes a number to be whole")
    _require(all(k >= 0 and k.denominator == 1 for k in powers), "takes a quotient or a root to be whole")
    return logic(">", whole, ZERO), logic(">=", whole, ONE)


def _computed(goal: Goal, terms: Terms) -> Implication:
    claim = _term(terms, "A", STATEMENT)
    _require(certainly_true(claim), "states a wrong value for a constant")
    return ALWAYS, claim


def equal(left: Expr, right: Expr) -> Expr:
    if left.is_vector:
        return logic("==", call("norm2", left - right), ZERO)
    if left.is_matrix:
        return logic("==", call("trace", (left - right).T @ (left - right)), ZERO)
    if left.is_set:
        return logic("==", call("len", left & ~right) + call("len", right & ~left), ZERO)
    return logic("==", left, right)


def _substitution(goal: Goal, terms: Terms) -> Implication:
    """Equals for equals: a takes one value whether u or v stands for the name x."""
    hole, term = _headed(terms, "x", "name"), _term(terms, "a", NUMBER)
    first, second = _term(terms, "u", hole.sort), _term(terms, "v", hole.sort)
    # A power of a negative number exists only if its exponent is written as a whole number.
    _require(not any(x.op == "**" and hole.label in x.args[1].names for x in term.walk()), "substitutes in an exponent")
    if any(node.op in OVER_CHOICES and hole.label in node.names for node in term.walk()):
        _require(not any(map(goal.normal.is_noisy, (first, second))), "uses at every noise what holds at one")
    return equal(first, second), logic("==", term.replace({hole: first}), term.replace({hole: second}))


def _estimator(goal: Goal, terms: Terms) -> tuple[Estimator, dict[Expr, Expr]]:
    """The estimator whose variables are the placeholders, and the point that it is compared with."""
    found = [each for each in goal.estimators if each.labels == terms.keys()]
    _require(found, "names no estimator")
    return found[0], {variable: _term(terms, variable.label, variable.sort) for variable in found[0].variables}


def _feasible(goal: Goal, terms: Terms) -> Implication:
    return ALWAYS, conjunction(ALWAYS, *_estimator(goal, terms)[0].constraints)


def _minimum(goal: Goal, terms: Terms) -> Implication:
    estimator, other = _estimator(goal, terms)
    feasible = conjunction(ALWAYS, *(constraint.replace(other) for constraint in estimator.constraints))
    return feasible, logic("<=", estimator.objective, estimator.objective.replace(other))


def _product(left: Expr, right: Expr) -> Expr:
    return left * right if left.is_number else call("dot", left, right)


def _change(term: convex.Term, other: Mapping[Expr, Expr]) -> Expr:
    """By how much a term rises from the minimiser to the other point. A square counts to first order only."""
    here, there = term.arg, term.arg.replace(other)
    if term.atom == "square":
        return term.weight * TWO * _product(here, there - here)
    if term.atom in ("norm1", "norm2", "norminf"):
        here, there = (call("abs" if x.is_number else term.atom, x) for x in (here, there))
    return term.weight * (there - here)


def _convexity(estimator: Estimator) -> list[Expr]:
    program = convex.recognise(estimator)
    _require(program.convex, "treats a problem with norm0 as convex")
    return [*program.conditions, *convex.conditions(estimator.objective, estimator.labels)]


def _first_order(goal: Goal, terms: Terms) -> Implication:
    """The objective of a convex problem does not fall on the way from a minimiser to a feasible point."""
    estimator, other = _estimator(goal, terms)
    rise = reduce(add, (_change(term, other) for term in convex.recognise(estimator).objective))
    return conjunction(_minimum(goal, terms)[0], *_convexity(estimator)), logic(">=", rise, ZERO)


def _kkt(goal: Goal, terms: Terms) -> Implication:
    """For a variable b with no constraint and an l1 penalty at most, where u is minus the gradient of the rest."""
    variable = _headed(terms, "b", "name")
    pull = _term(terms, "u", variable.sort)
    found = [each for each in goal.estimators if variable in each.variables and variable.is_vector]
    _require(found and not any(variable.label in each.names for each in found[0].constraints), "names no estimator")
    step, weight, slope = name("#step", variable.sort), ZERO, ZERO
    for term in convex.recognise(found[0]).objective:
        if term.atom == "norm1" and term.arg is variable:
            weight += term.weight
        elif variable.label in term.arg.names:
            _require(term.atom in ("square", "linear"), "states the KKT conditions of another problem")
            slope += _change(term, {variable: variable + step})
    _require(not goal.normal.number(slope + call("dot", pull, step)), "states a wrong gradient")
    aligned = logic("==", call("dot", pull, variable), weight * call("norm1", variable))
    return conjunction(ALWAYS, *_convexity(found[0])), conjunction(logic("<=", call("norminf", pull), weight), aligned)


def _events(terms: Terms) -> tuple[Expr, Expr]:
    return _term(terms, "A", STATEMENT), _term(terms, "B", STATEMENT)


def _one_minimiser(goal: Goal, event: Expr) -> None:
    _require(not event.names & goal.minimisers, "counts an event as if every minimiser agreed on it")


def _implied(goal: Goal, terms: Terms) -> Expr:
    first, second = _events(terms)
    return logic("or", logic("not", _given(goal, terms)), logic("not", first), second)


def _given(goal: Goal, terms: Terms) -> Expr:
    """A further hypothesis H, which does not move with the noise."""
    given = _term(terms, "H", STATEMENT) if "H" in terms else ALWAYS
    _require(not goal.normal.is_noisy(given), "assumes something of the noise")
    return given


def _monotone(goal: Goal, terms: Terms) -> Implication:
    return _given(goal, terms), logic("<=", *(call("prob", event) for event in _events(terms)))


def _additive(goal: Goal, terms: Terms) -> Implication:
    """An event must hold for every minimiser, so A or B may hold where neither does, unless one is the same for all."""
    events = _events(terms)
    apart = add(*(call("prob", event) for event in events))
    together = add(*(call("prob", logic(op, *events)) for op in ("or", "and")))
    return ALWAYS, logic("<=" if all(event.names & goal.minimisers for event in events) else "==", apart, together)


def _complement(goal: Goal, terms: Terms) -> Implication:
    event = _term(terms, "A", STATEMENT)
    total = call("prob", event) + call("prob", logic("not", event))
    return ALWAYS, logic("<=" if event.names & goal.minimisers else "==", total, ONE)


def _union(goal: Goal, terms: Terms) -> Implication:
    loop = _headed(terms, "A", "any")
    _one_minimiser(goal, loop)
    _require(loop.index.is_index, "sums over what is no set of indices")
    _require(not goal.normal.is_noisy(loop.domain), "sums over a set that moves with the noise")
    each = binder("sum over", loop.label, loop.domain, call("prob", loop.body))
    return ALWAYS, logic("<=", call("prob", loop), each)


def _certain(goal: Goal, terms: Terms) -> Implication:
    event = _given(goal, terms)
    return ALWAYS, logic(
        "or", *(conjunction(x, logic("==", call("prob", x), ONE)) for x in (event, logic("not", event)))
    )


def _between(goal: Goal, terms: Terms) -> Expr:
    low, middle, high = (_term(terms, label, NUMBER) for label in "abc")
    return conjunction(logic("<=", low, middle), logic("<=", middle, high))


def _dominated(goal: Goal, terms: Terms) -> Implication:
    means = {label: call("expectation", _term(terms, label, NUMBER)) for label in "abc"}
    ends = conjunction(*(logic("integrable", terms[label]) for label in "ac"))
    return ends, conjunction(logic("integrable", terms["b"]), _between(goal, means))


def _some(goal: Goal, terms: Terms) -> Implication:
    first, second = _events(terms)
    return conjunction(_given(goal, terms), logic("some", first)), logic("some", second)


def _as_good(goal: Goal, terms: Terms) -> Implication:
    """A point v with the fit of theta_hat and no greater l1 norm has no greater objective, so it is a minimiser too."""
    event, hat = _event(goal, terms), THETA_HAT
    point = _term(terms, "v", hat.sort)
    _require(event.ops.isdisjoint(OVER_CHOICES) and "Delta" not in event.names, "hides the minimiser that it replaces")
    no_worse = conjunction(equal(X @ point, X @ hat), logic("<=", call("norm1", point), call("norm1", hat)))
    return conjunction(no_worse, event.replace({hat: point})), logic("some", event)


def _no_greater_objective(goal: Goal, terms: Terms) -> Implication:
    """A feasible point v whose objective is at most that of the minimiser b is a minimiser too."""
    event, variable = _event(goal, terms), _headed(terms, "b", "name")
    other = {variable: _term(terms, "v", variable.sort)}
    found = [each for each in goal.estimators if variable in each.variables and variable is not THETA_ALT]
    _require(found, "names no estimator that `some` varies")
    _require(event.ops.isdisjoint(OVER_CHOICES) and "Delta" not in event.names, "hides the minimiser that it replaces")
    feasible = (constraint.replace(other) for constraint in found[0].constraints)
    no_worse = logic("<=", found[0].objective.replace(other), found[0].objective)
    return conjunction(*feasible, no_worse, event.replace(other)), logic("some", event)


def _markov(goal: Goal, terms: Terms) -> Implication:
    """An event holds for every minimiser, and so for those that the expectation is taken with."""
    size, level = call("abs", _term(terms, "a", NUMBER)), _term(terms, "b", NUMBER)
    _require(not goal.normal.is_noisy(level), "takes a level that moves with the noise")
    tail = call("prob", logic(">=", size, level))
    return logic("integrable", size), logic("<=", level * tail, call("expectation", size))


def _event(goal: Goal, terms: Terms) -> Expr:
    return _term(terms, "A", STATEMENT)


SCHEMAS: Mapping[str, Schema] = MappingProxyType(
    {
        "for all": Schema(_instance),
        "choice of an index": Schema(_witness, exists="i"),
        "definition of an extreme": Schema(_extreme_bounds),
        "an extreme is attained": Schema(_extreme_attained, exists="i"),
        "some term is at least the mean": Schema(_mean, exists="i"),
        "a sum of terms that are not negative": Schema(_one_term, exists="i"),
        "Cauchy-Schwarz/for sums": Schema(cauchy_schwarz),
        "KKT conditions/of any norm": Schema(subgradient),
        "counting": Schema(_whole),
        "value of a constant": Schema(_computed),
        "equals for equals": Schema(_substitution),
        "feasibility": Schema(_feasible),
        "optimality/minimum": Schema(_minimum),
        "optimality/first order": Schema(_first_order),
        "KKT conditions": Schema(_kkt),
        "a minimiser exists": Schema(lambda goal, terms: (_event(goal, terms), logic("some", terms["A"]))),
        "a point that is as good is a minimiser": Schema(_as_good),
        "a point that is as good is a minimiser/any estimator": Schema(_no_greater_objective),
        "the same minimiser": Schema(_some, rests_on=_implied),
        "probability is monotone": Schema(_monotone, rests_on=_implied),
        "probability is additive": Schema(_additive),
        "probability of the complement": Schema(_complement),
        "an event that is not random": Schema(_certain),
        "union bound": Schema(_union),
        "Markov's inequality/of minimisers": Schema(_markov),
        "for every noise": Schema(lambda goal, terms: (ALWAYS, logic("always", _event(goal, terms))), rests_on=_event),
        "expectation is monotone": Schema(_dominated, rests_on=_between),
    }
)

"""Estimators with a Euclidean norm that is not squared: their KKT conditions, and the steps of an error bound."""

from collections.abc import Iterator
from itertools import combinations

from claims.core import convex
from claims.core.estimators import Estimator
from claims.core.partitions import part
from claims.core.terms import Expr, call, logic, name, restrict, sides
from claims.kernel.proof.euclidean import is_norm_of
from claims.prove.find.theory import Theory
from claims.prove.rules import estimators, steps
from claims.prove.rules.groups import block_norm, groups_at_hand, has_groups, loops_over, partitions

KKT = "KKT conditions/of any norm"


def _variables(theory: Theory) -> list[tuple[Estimator, Expr]]:
    return [(each, x) for each, x in estimators.vector_variables(theory) if convex.recognise(each).conic]


def has_euclidean_norms(theory: Theory) -> bool:
    return any(convex.recognise(each).conic for each in theory.goal.own_estimators)


def _roots(theory: Theory, estimator: Estimator, variable: Expr) -> list[convex.Term]:
    """The Euclidean norms in its loss."""
    moving = (term for term in convex.recognise(estimator).objective if variable.label in term.arg.names)
    return [term for term in moving if term.atom == "norm2" and not is_norm_of(theory.goal, term, variable)]


def _pull(theory: Theory, estimator: Estimator, variable: Expr) -> Expr | None:
    """Minus the gradient of the loss, times its Euclidean norm if it has one."""
    smooth = estimators.negative_gradient(theory.normal, estimator, variable)
    for root in _roots(theory, estimator, variable):
        own = -root.weight * (estimators.slope(theory.normal, root.arg, variable).T @ root.arg)
        return own + call("norm2", root.arg) * smooth if smooth else own
    return smooth


def _rivals(theory: Theory, variable: Expr) -> list[Expr]:
    return [other for _, own, other in theory.rivals if own is variable and theory.normal.linear(other)]


def _aligned(theory: Theory, pull: Expr, block: Expr, bound: Expr) -> None:
    """A bound on the dual norm that is attained says much more."""
    norm, weight = bound.args
    terms = {"u": pull, "v": block, "a": weight}
    places = theory.at_hand.places(block.length, 0)
    if norm.op == "norm2":
        theory.use("equality in Cauchy-Schwarz", terms, 0)
        for index in places:
            gap = call("norm2", block) * pull - weight * block
            theory.use("a coordinate is at most the norm/l2", {"u": gap, "i": index})
    for index in places if norm.op == "norminf" else ():
        theory.use("KKT conditions/in one coordinate", {**terms, "i": index})


def kkt(theory: Theory) -> None:
    """For the whole vector against each rival, and in each group at hand along the gradient itself."""
    for estimator, variable in _variables(theory):
        if estimator.constraints or not (pull := _pull(theory, estimator, variable)):
            continue
        groups = [group for group in groups_at_hand(theory) if group.length == variable.length]
        uses: list[dict[str, Expr]] = [{"v": other} for other in _rivals(theory, variable) or [variable]]
        for terms in (*uses, *({"v": pull, "T": group} for group in groups)):
            blocks = [restrict(x, terms["T"]) if "T" in terms else x for x in (pull, variable)]
            for clause in theory.use(KKT, {"b": variable, "u": pull, **terms}, 0 if "T" in terms else 1):
                if clause.says.args[0].op != "dot":
                    _aligned(theory, blocks[0], blocks[1], clause.says)


def tangents(theory: Theory) -> None:
    """A norm lies above its tangent at a rival, which is Cauchy-Schwarz."""
    for estimator, variable in _variables(theory):
        for root in _roots(theory, estimator, variable):
            for other in _rivals(theory, variable):
                theory.use("Cauchy-Schwarz", {"u": root.arg.replace({variable: other}), "v": root.arg})


def _dual_bounds(theory: Theory, partition: Expr, index: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Each u and c for which the claim has a bound norm2(u[g]) <= c, where g has this index."""
    for loop in loops_over(partition, *theory.goal.hypotheses, theory.goal.conclusion):
        body = loop.body_at(index)
        pair = (body, loop) if loop.op == "max over" else sides(body) if loop.op == "all" else None
        if pair and not loop.domain.is_set and (found := block_norm(theory, pair[0], part(partition, index))):
            yield found[1], theory.normal.number(pair[1] / found[0]).term()


def _sets_of_groups(theory: Theory, partition: Expr) -> list[Expr]:
    written = (term for term in theory.at_hand.written if term.is_set and term.length == partition.width)
    return list({theory.normal.set(kept): kept for kept in written if kept.op != "~"}.values())[:2]


def _of_a_penalty(theory: Theory, partition: Expr, penalty: Expr, variable: Expr, other: Expr | None) -> Iterator[Expr]:
    """Hölder's inequality, the triangle inequality and decomposability, each to be shown group by group."""
    error, every = variable - other if other else variable, name(partition.width)

    def size(vector: Expr, domain: Expr = every) -> Expr:
        return penalty.with_args(domain, penalty.body.replace({variable: vector}))

    block = call("norm2", restrict(error, part(partition, penalty.index)))
    for vector, bound in _dual_bounds(theory, partition, penalty.index):
        yield logic("<=", call("dot", vector, error), penalty.with_args(every, bound * block))
    sets = _sets_of_groups(theory, partition)
    weighted = block_norm(theory, penalty.body, part(partition, penalty.index))
    if weighted and "len" in weighted[0].ops and not other:
        yield logic("<=", penalty.with_args(every, block), size(error))
    if weighted and (length := call("norm2", error)) in theory.at_hand.written:
        for kept in sets:
            yield logic("<=", size(error, kept) ** 2, penalty.with_args(kept, weighted[0] ** 2) * length**2)
    if not other:
        return
    if not sets:
        yield logic("<=", size(error), size(variable) + size(other))
        yield logic("<=", size(other), size(variable) + size(error))
    for first, second in combinations(sets, 2):
        yield logic("==", size(error, ~first), size(error, second))
    bound = (sides(theory.goal.conclusion) or theory.goal.conclusion.args)[-1]  # it counts the active groups
    for kept in [each for each in sets if each in bound.walk()] or sets:
        yield logic("<=", size(other, ~kept), 0)
        gain = size(error, kept) - size(error, ~kept) + 2 * size(other, ~kept)
        yield logic("<=", size(other) - size(variable), gain)


def _basic_inequality(estimator: Estimator, variable: Expr, other: Expr) -> Expr:
    """Against the other point, with what each square of a vector gains by its curvature."""
    least = estimator.objective
    for term in convex.recognise(estimator).objective:
        if term.atom == "square" and term.arg.is_vector:
            least += term.weight * call("norm2", term.arg.replace({variable: other}) - term.arg) ** 2
    return logic("<=", least, estimator.objective.replace({variable: other}))


def group_steps(theory: Theory) -> Iterator[Expr]:
    if not has_groups(theory):
        return
    for statement in theory.goal.hypotheses:
        theory.at_hand.read(statement)
    estimators.against_others(theory)
    for estimator, variable in _variables(theory):
        for partition in partitions(theory):
            penalties = (term.arg for term in convex.recognise(estimator).objective if term.atom == "sum")
            for penalty in (each for each in penalties if each.domain is name(partition.width)):
                rival = next(iter(_rivals(theory, variable)), None)
                yield _basic_inequality(estimator, variable, rival or 0 * variable)
                yield from _of_a_penalty(theory, partition, penalty, variable, rival)
    yield from steps.equations(theory)

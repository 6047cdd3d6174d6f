"""Probabilities are compared through their events: a deterministic proof shows that one event lies in another."""

from collections.abc import Callable, Iterator, Sequence

from claims.kernel.terms import COMPARISONS, Expr, call, isolate, logic, name, number, times_design
from claims.kernel.vocabulary import NOISY, noisy_names
from claims.prove.algebra import lowered, scalar
from claims.prove.schemas import ALWAYS
from claims.prove.theory import Theory

MONOTONE, COMPLEMENT = "probability is monotone", "probability of the complement"

# Whether a premise, with the claim's hypotheses, gives a conclusion; and under which label to assert what follows.
Implies = Callable[[Expr, Expr], str | None]

_EPS, _N, _ONE = name("eps", "n"), name("n"), number(1)
_LARGEST = call("norminf", times_design(_EPS))


def _indices(expr: Expr) -> set[str]:
    return {label for label in expr.names if label.startswith("#")}


def _closed(term: Expr) -> bool:
    """False for a part of a loop's body that names the loop's index, which a fact could capture."""
    return all(
        node.label[0] == "#" for node in term.walk() if node.kind in ("column", "row") and node.label in term.names
    )


def _tail_events(event: Expr, mu: Expr) -> Iterator[Expr]:
    """Events that the tail facts bound, at the levels that the claim suggests, highest first."""
    levels, hole = [], name("#level")
    projections = [_LARGEST] if not _indices(event) else []
    for comparison in (node for node in event.walk(("all", "any")) if node.op in COMPARISONS):
        for node in comparison.walk(("abs", "norminf", "max over")):
            if node.op in ("abs", "norminf", "max over") and noisy_names(node) == {"eps"}:
                level = isolate(hole, comparison.replace({node: hole}))
                levels += [_N * level, level] if level is not None and not level.names & NOISY else []
                dots = [x for x in node.walk(("max over",)) if x.op == "dot" and _EPS in x.args]
                projections += [call("abs", call("dot", x.args[x.args[0] is _EPS], _EPS)) for x in dots[:1]]
    levels = levels or [mu / number(k) for k in (1, 2, 3, 4)]
    return filter(_closed, (logic(">=", projection, lowered(level)) for projection in projections for level in levels))


def variances(hypotheses: Sequence[Expr], conclusion: Expr, implies: Implies) -> list[Expr]:
    """Terms of the claim that bound the squared length of every column, or else the lengths that it names."""
    column = call("norm2", Expr("column", "n", (name("#any", "column"),))) ** number(2)
    about_columns = [h for h in hypotheses if h.names & {"X", "col_max"} and "prob" not in h.ops]
    ends = [side for h in about_columns for node in h.walk() if node.op in COMPARISONS for side in node.args]
    ends = [end for end in ends if not end.names & {"X", "col_max", "col_min"}]
    named = [node for node in conclusion.walk(("prob", "max over", "sum over")) if node.op == "max over"]
    named += [_N * name("col_max") ** number(2)] * ("col_max" in conclusion.names)
    candidates = [x for end in ends for x in (_N * end ** number(2), end ** number(2), _N * end, end)] + named
    distinct = {scalar(x).key: x for x in candidates if _closed(x)}.values()
    lengths = [node ** number(2) for node in conclusion.walk(("prob", "max over", "sum over")) if node.op == "norm2"]
    return [x for x in distinct if implies(ALWAYS, logic("<=", column, x)) is not None][:3] or list(
        filter(_closed, lengths)
    )


def relate(implies: Implies) -> Callable[[Theory, Expr], None]:
    """What a theory learns about each probability that it meets."""
    stated: list[Expr] = []

    def learn(theory: Theory, term: Expr) -> None:
        def conclude(rule: str, premise: Expr, conclusion: Expr, lemma: Expr) -> bool:
            if (label := implies(premise, conclusion)) is not None:
                theory.add(f"{rule}{label}", ALWAYS, lemma)
            return label is not None

        event = term.args[0]
        theory.add(MONOTONE, ALWAYS, logic("<=", term, _ONE))
        tails = list(dict.fromkeys(_tail_events(event, theory.mu)))
        if event in tails and event.args[0].op == "abs":
            for b in theory.variances:
                one_column = number(2) * call(
                    "exp", -(event.args[1] ** number(2)) / (number(2) * name("sigma") ** number(2) * b)
                )
                theory.seed(call("log", name("d") * one_column if _indices(event) else one_column))
        if event not in tails:
            for tail in tails:
                likely = logic(">=", term, _ONE - call("prob", tail))
                rare = logic("<=", term, call("prob", tail))
                if conclude(MONOTONE, event, tail, rare) or conclude(COMPLEMENT, logic("not", tail), event, likely):
                    break
            else:
                conclude(MONOTONE, ALWAYS, event, logic("==", term, _ONE))
        for other in (other for other in stated if _indices(other) == _indices(term)):
            conclude(MONOTONE, event, other.args[0], logic("<=", term, other))
            conclude(MONOTONE, other.args[0], event, logic("<=", other, term))
        stated.append(term)

    return learn

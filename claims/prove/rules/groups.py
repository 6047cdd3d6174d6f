"""Partitions: compare sums group by group, and say what is known of a single group."""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations, product
from operator import add, and_

from claims.core.partitions import is_partition, part
from claims.core.terms import BINDERS, Expr, binder, call, index_over, name, number, ones, restrict
from claims.kernel.proof.normal.formulas import Literal
from claims.kernel.proof.normal.polynomial import Atom, Exponent, Polynomial
from claims.kernel.proof.normal.words import word_sum
from claims.prove.find.given import atoms_in, ends, in_order
from claims.prove.find.term_index import closed_terms
from claims.prove.find.theory import Theory
from claims.prove.rules.loops import may_choose
from claims.prove.rules.norms import triangles

MAX_SETS = 2  # of groups in one comparison; each doubles the cases
_ONE = number(1)


def partitions(theory: Theory) -> list[Expr]:
    declared = (name(label, sort) for label, sort in theory.goal.declared)
    return [x for x in declared if is_partition(x) and {x.label, x.width} & theory.goal.names]


def has_groups(theory: Theory) -> bool:
    return bool(partitions(theory))


def loops_over(partition: Expr, *terms: Expr) -> list[Expr]:
    """The outermost loops over its groups, or over some of them."""
    nodes = (node for term in terms for node in closed_terms(term) if node.op in BINDERS and node.op != "where")
    return [loop for loop in dict.fromkeys(nodes) if loop.index.is_index and loop.index.length == partition.width]


def block_norm(theory: Theory, term: Expr, group: Expr) -> tuple[Expr, Expr] | None:
    """The w and the u for which a term is w * norm2(u[group])."""
    normal = theory.normal
    for norm in (node for node in term.walk(BINDERS) if node.op == "norm2" and node.args[0].length == group.length):
        weight = term.replace({norm: _ONE})
        vector = word_sum(normal.linear(norm.args[0].replace({group: group | ~group})), norm.args[0].sort)
        is_block = normal.linear(restrict(vector, group)) == normal.linear(norm.args[0])
        if is_block and group.args[1].label not in vector.names and normal.number(weight * norm) == normal.number(term):
            return weight, vector
    return None


def _summand(theory: Theory, atom: Atom, exponent: Exponent, group: Expr) -> tuple[Expr, Expr | None] | None:
    """The terms of which a power of an atom is the sum, and the set of groups if that is not all of them."""
    term, (partition, index) = atom.term, group.args
    if exponent == 2 and term.op == "norm2" and term.args[0].length == partition.length:
        terms = {"G": partition, "u": term.args[0]}
        if not theory.use("summing group by group/squares", terms):  # this is the proof of that lemma
            theory.use("summing group by group", {**terms, "v": term.args[0]})
        return call("norm2", restrict(term.args[0], group)) ** 2, None
    if exponent != 1:
        return None
    if term.op == "sum over" and term.index.sort is index.sort:
        return term.body_at(index), term.domain if term.domain.is_set else None
    if term is name(partition.width) or (term.op == "len" and term.args[0].length == partition.width):
        return _ONE, term.args[0] if term.args else None
    every = ones(partition.length)
    if term is name(partition.length):
        u, v = every, every
    elif term.op == "dot":
        u, v = term.args
        while v.length != partition.length and v.op == "@":
            u, v = v.args[0].T @ u, v.args[1]
    elif term.op in ("norm1", "len") and term.args[0].length == partition.length:
        u, v = call("abs", *term.args) if term.op == "norm1" else restrict(every, *term.args), every
    else:
        return None
    if u.length != partition.length:
        return None
    theory.use("summing group by group", {"G": partition, "u": u, "v": v})
    return theory.normal.number(call("dot", restrict(u, group), restrict(v, group))).term(), None


def _as_sums(theory: Theory, value: Polynomial, partition: Expr) -> Iterator[Expr]:
    """The polynomial as sums over disjoint sets of groups. There are none unless each of its terms is a sum."""
    label = "_" if "g" in {*dict(theory.goal.declared), *dict(theory.goal.abbreviations), *theory.goal.sizes} else "g"
    index, parts = index_over(name(partition.width), label), []
    for monomial, coefficient in value.ordered():
        factors = sorted(in_order(monomial), key=lambda pair: (pair[0].term.op != "sum over", not pair[0].term.args))
        for factor in factors:
            if found := _summand(theory, *factor, part(partition, index)):
                parts.append((Polynomial([(monomial - {factor}, coefficient)]).term() * found[0], found[1]))
                break
        else:
            return
    sets = list(dict.fromkeys(kept for _, kept in parts if kept))
    for cell in product(*((kept, ~kept) for kept in sets)) if len(sets) <= MAX_SETS else ():
        terms = [term for term, kept in parts if kept is None or kept in cell]
        if terms and theory.normal.number(reduce(add, terms)):
            yield binder(
                "sum over", index.label, reduce(and_, cell) if cell else name(index.length), reduce(add, terms)
            )


def _without_bars(theory: Theory, value: Polynomial) -> list[Polynomial]:
    """With each sign in place of an absolute value, if it has one."""
    for bars in (atom.term for atom in atoms_in([value]) if atom.term.op == "abs"):
        return [theory.normal.number(value.term().replace({bars: x})) for x in (bars.args[0], -bars.args[0])]
    return [value]


def group_by_group(theory: Theory) -> None:
    """If the comparison to be shown fails, it fails in some group."""
    for partition, literal in product(partitions(theory), ends(theory.denial)):
        if not isinstance(literal, Literal) or not theory.first_time(partition, literal):
            continue
        if not any({partition.label, partition.width} & atom.term.names for atom in literal.polynomial.atoms()):
            continue
        values = _without_bars(theory, literal.polynomial)
        for loop in (loop for value in values for loop in _as_sums(theory, value, partition)):
            if loop.domain.is_set:
                theory.use("a set has no negative size", {"T": loop.domain})
            for sign in sorted(literal.signs - {0}):
                signed = loop if sign > 0 else loop.with_args(loop.domain, -loop.body)
                group = part(partition, theory.choose("some term is at least the mean", {"a": signed}, 0))
                theory.at_hand.read(loop.body_at(group.args[1]))


def groups_at_hand(theory: Theory) -> Iterator[Expr]:
    for partition in partitions(theory):
        yield from (part(partition, index) for index in theory.at_hand.places(partition.width, theory.limits.age))


def single_groups(theory: Theory) -> None:
    """A group is not empty. A vector that is given is zero on it if the hypotheses keep it from that one's support."""
    at_hand, goal = theory.at_hand, theory.goal
    for group in list(groups_at_hand(theory)):
        partition, index = group.args
        at_hand.attend_set(group)
        theory.use("definition of a partition/no group is empty", {"G": partition, "k": index})
        counted = [size.args[0] for size in at_hand.of("len", age=0) if group in size.args[0].args]
        for norm in at_hand.of("norm2", age=0):
            if not norm.names & goal.minimisers and (found := block_norm(theory, norm, group)):
                if any("in" in each.ops for each in (*goal.hypotheses, goal.conclusion)):
                    theory.use("only zero has norm zero/on a set", {"u": found[1], "T": group}, 0)
                for kept in counted:
                    theory.use("an empty set holds nothing", {"u": found[1], "T": kept})


def products_in_groups(theory: Theory) -> None:
    """The triangle inequality for blocks, and Cauchy-Schwarz even where their inner product is multiplied out.

    What is offered first is preferred, and z3 would otherwise derive the former from the latter.
    """
    at_hand = theory.at_hand
    blocks = [norm.args[0] for norm in at_hand.of("norm2", age=0) if "part" in norm.ops]
    if len(blocks) > 2:
        triangles(theory)
    for u, v in combinations(blocks, 2):
        if u.sort is v.sort and at_hand.age(call("dot", u, v)) == 0:
            theory.use("Cauchy-Schwarz", {"u": u, "v": v})


def groups_of_coordinates(theory: Theory) -> None:
    """Each coordinate at hand lies in exactly one group."""
    at_hand = theory.at_hand
    for partition in partitions(theory):
        others = at_hand.places(partition.width, 0)
        for index in at_hand.places(partition.length, 0):
            if may_choose(theory, 0) and theory.first_time(partition, index):
                terms = {"G": partition, "i": index}
                own = theory.choose("definition of a partition/each index is in a group", terms, 1)
                for vector in at_hand.vectors(partition.length):
                    block = restrict(vector, part(partition, own))
                    theory.use("a coordinate is at most the norm/l2", {"u": block, "i": index})
        for index, first, second in product(at_hand.places(partition.length, 1), others, others):
            if first.label < second.label:
                terms = {"G": partition, "i": index, "k": first, "l": second}
                theory.use("definition of a partition/groups are disjoint", terms)


def group_norms(theory: Theory) -> Iterator[tuple[Expr, Expr, Expr, Expr]]:
    """The sums of w * norm2(u[g]) at hand, each with its partition, w and u."""
    for partition in partitions(theory):
        for loop in loops_over(partition, *theory.at_hand.of("sum over", age=0)):
            if loop.op == "sum over" and (found := block_norm(theory, loop.body, part(partition, loop.index))):
                yield loop, partition, *found


def against_the_euclidean_norm(theory: Theory) -> None:
    """A group norm lies above it, and by Cauchy-Schwarz below a multiple of it."""
    for loop, partition, weight, vector in list(group_norms(theory)):
        if theory.at_hand.age(call("norm2", vector)) is None:
            continue
        terms = {"G": partition, "u": vector}
        theory.use("order of the norms/l2 below the group norm", terms)
        if name(partition.length) in theory.at_hand.written:
            theory.use("counting/groups", {"G": partition})
        norm = call("norm2", restrict(vector, part(partition, loop.index)))
        factors = {"a": loop.with_args(loop.domain, weight), "b": loop.with_args(loop.domain, norm)}
        theory.use("Cauchy-Schwarz/for sums", factors)
        if loop.domain.is_set:
            theory.use("a part is at most the whole/some groups", {**terms, "U": loop.domain})
        else:
            theory.use("summing group by group/squares", terms)

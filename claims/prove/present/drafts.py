"""The lines of a proof before they are numbered. Each is made only if the tableau shows it from its sources."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from claims.core.terms import Expr, sides
from claims.kernel.proof.definedness import holds
from claims.kernel.proof.normal.formulas import Formula, negation
from claims.kernel.proof.normal.normaliser import Normaliser
from claims.kernel.proof.refutation import extended
from claims.prove.connectives import implication
from claims.prove.find import relevance
from claims.prove.find.given import Given
from claims.prove.find.tableau import Tree, refute


class NoCertificate(Exception):
    """z3 found a proof, and the tableau did not."""


@dataclass(frozen=True, eq=False)
class Draft:
    """A line. Without sources it is a supposition, and is not written: the lines that rest on it say so."""

    says: Expr
    formula: Formula
    sources: tuple[Source, ...] | None
    supposing: tuple[Expr, ...] = ()
    title: str = ""
    tree: Tree | None = None  # refutes its denial, given what its sources say under their suppositions

    @property
    def whole(self) -> Expr:
        return implication(self.supposing, self.says)


Source = Draft | Given


def shown(formula: Formula, sources: Iterable[Source]) -> Tree:
    if (tree := refute([negation(formula), *(source.formula for source in sources)])) is None:
        raise NoCertificate
    return tree


def used_in(tree: Tree, sources: Iterable[Source]) -> tuple[Source, ...]:
    wanted, used = set(tree.used), []
    for source in sources:
        if wanted & (own := set(extended((), [source.formula]))):
            used.append(source)
            wanted -= own
    return tuple(used)


def suppositions_of(sources: Iterable[Source]) -> tuple[Expr, ...]:
    return tuple(dict.fromkeys(x for source in sources if isinstance(source, Draft) for x in source.supposing))


def behind(line: Draft) -> dict[Source, None]:
    """All that it rests on, however indirectly."""
    earlier = (x for source in line.sources or () if isinstance(source, Draft) for x in behind(source))
    return dict.fromkeys([*earlier, *(line.sources or ())])


def enough(formula: Formula, sources: Sequence[Source]) -> list[Source] | None:
    """A few of the sources from which the formula follows, late lines by preference."""
    ordered = sources[::-1]
    for source in ordered:
        if formula in extended((), [source.formula]):
            return [source]
    places = relevance.contradiction([negation(formula), *(source.formula for source in ordered)])
    return None if places is None else [ordered[k - 1] for k in sorted(places, reverse=True) if k]


def _is_cone(statement: Expr) -> bool:
    """Whether it bounds the l1 norm of a vector off a set by that on the set."""
    lesser, greater = sides(statement) or (statement, statement)
    inside = (x.args[0] for x in greater.walk() if x.op == "norm1" and x.args[0].op == "on")
    off = (x.with_args(x.args[0], ~x.args[1]) for x in inside)
    return lesser.op == "norm1" and lesser.args[0] in off


class Drafts:
    def __init__(self, normal: Normaliser) -> None:
        self.normal = normal
        self.made: dict[tuple[Formula, tuple[Expr, ...]], Draft] = {}

    def supposition(self, says: Expr) -> Draft:
        return Draft(says, self.normal.formula(says), None, (says,))

    def line(self, says: Expr, sources: Sequence[Source], tree: Tree | None = None) -> Draft:
        """A line with the sources that it needs, or an earlier one that says the same."""
        formula = self.normal.formula(says)
        for source in sources:
            if isinstance(source, Draft) and source.formula == formula and source.sources is not None:
                return source
        tree = tree or shown(formula, sources)
        used = used_in(tree, sources)
        supposing = suppositions_of(used)
        title = "the cone condition" if _is_cone(says) and any(isinstance(x, Draft) for x in used) else ""
        return self.made.setdefault((formula, supposing), Draft(says, formula, used, supposing, title, tree))

    def folded(self, line: Draft) -> Draft:
        """The line straight from its facts and suppositions, without the lines between, if the tableau can do that."""
        facts = [x for x in behind(line) if isinstance(x, Given) or (x.sources is None and x.says in line.supposing)]
        if (tree := refute([negation(line.formula), *(source.formula for source in facts)])) is None:
            return line
        return replace(line, sources=used_in(tree, facts), tree=tree)

    def discharged(self, line: Draft, supposed: Sequence[Expr]) -> Draft:
        """The line with these suppositions written into it."""
        says = implication(supposed, line.says)
        left = tuple(x for x in line.supposing if x not in supposed)
        return Draft(says, self.normal.formula(says), line.sources, left, line.title, line.tree)

    def last(self, claim: Expr, line: Draft, pool: Sequence[Source]) -> Draft:
        """The line as the claim is written. It also has to show that the claim is defined."""
        formula, sources = self.normal.formula(holds(claim)), list(line.sources or ())
        if formula == line.formula:
            return Draft(claim, formula, tuple(sources), (), line.title, line.tree)
        parts, trees = extended((), [formula])[1:], []
        if line.tree is None or line.formula not in parts:
            sources = enough(formula, [*pool, line]) or [*pool, line]
            return Draft(claim, formula, used_in(tree := shown(formula, sources), sources), tree=tree)
        for part in parts:
            why = [] if part == line.formula else enough(part, pool) or pool
            trees.append(line.tree if part == line.formula else shown(part, why))
            sources += used_in(trees[-1], why)
        used = frozenset[Formula]().union(*(tree.used - {negation(x)} for x, tree in zip(parts, trees, strict=True)))
        tree = Tree(used | {negation(formula)}, on=negation(formula), cases=tuple(trees))
        return Draft(claim, formula, tuple(dict.fromkeys(sources)), (), line.title, tree)

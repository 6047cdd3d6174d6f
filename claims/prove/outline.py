"""Cuts a proof into lines that a student can follow: one for each fact, each premise and each partial sum."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from claims.kernel.proof.definedness import holds
from claims.kernel.proof.formulas import Formula, Literal, Proposition, negation
from claims.kernel.proof.polynomial import NOUGHT, ONE, Polynomial, factored
from claims.kernel.proof.refutation import extended, known_signs
from claims.kernel.terms import Expr, conjuncts, sides
from claims.prove import relevance
from claims.prove.elimination import Product
from claims.prove.given import STEP, Given, Result, ends, optimistic
from claims.prove.notation import Notation, comparison, denied, disjuncts, either
from claims.prove.tableau import Tree, powers_of, refute

# Facts that a line names but does not spell out.
_ROUTINE = (
    *("definition of division", "definition of the square root", "definition of the Euclidean norm", "counting"),
    *("definition of the absolute value", "definition of the sign", "definition of the maximum"),
    *(
        "definition of the minimum",
        "definition of a restriction",
        "definition of the identity",
        "only zero has norm zero",
    ),
    *("definition of the inner product", "definition of a sum over a set", "definition of the l1 norm"),
    *("definition of norm0", "a set has no negative size", "for every noise", "log is increasing", "exp is increasing"),
)
UNWRITTEN = {"always", "integrable"}
_MAX_SUMMANDS = 4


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

    @property
    def whole(self) -> Expr:
        return either([*map(denied, self.supposing), self.says])


Source = Draft | Given


def _is_routine(given: Given) -> bool:
    hidden = any(end.term.ops & UNWRITTEN for end in ends(given.formula) if isinstance(end, Proposition))
    return hidden or (given.fact.partition("/")[0] in _ROUTINE and given.fact != "counting/on a set")


def _is_cone(statement: Expr) -> bool:
    """Whether it bounds the l1 norm of a vector off a set by that on the set."""
    lesser, greater = sides(statement) or (statement, statement)
    inside = (x.args[0] for x in greater.walk() if x.op == "norm1" and x.args[0].op == "on")
    off = (x.with_args(x.args[0], ~x.args[1]) for x in inside)
    return lesser.op == "norm1" and lesser.args[0] in off


class Outline:
    def __init__(self, notation: Notation) -> None:
        self.notation, self.normal = notation, notation.normal
        self.steps: dict[Expr, Draft] = {}  # the statements that were proved on the way
        self.lines: dict[tuple[Formula, tuple[Expr, ...]], Draft] = {}

    def line(self, says: Expr, sources: Sequence[Source], title: str = "", last: bool = False) -> Draft:
        """A line that follows from the sources, with those that it needs."""
        formula = self.normal.formula(holds(says) if last else says)
        used = self._used(self._tree(formula, sources), sources)
        supposing = tuple(dict.fromkeys(x for each in used if isinstance(each, Draft) for x in each.supposing))
        title = title or ("the cone condition" if _is_cone(says) and len(used) > 1 else "")
        made = Draft(says, formula, used, supposing, title)
        return made if last else self.lines.setdefault((formula, supposing), made)

    def _tree(self, formula: Formula, sources: Sequence[Source]) -> Tree:
        if (tree := refute([negation(formula), *(source.formula for source in sources)])) is None:
            raise NoCertificate
        return tree

    def _used(self, tree: Tree, sources: Iterable[Source]) -> tuple[Source, ...]:
        wanted, used = set(tree.used), []
        for source in sources:
            if wanted & (own := set(extended((), [source.formula]))):
                used.append(source)
                wanted -= own
        return tuple(used)

    def _enough(self, formula: Formula, sources: Sequence[Source]) -> list[Source] | None:
        """A few of the sources from which the formula follows, late lines by preference."""
        for source in reversed(sources):
            if formula in extended((), [source.formula]):
                return [source]
        ordered = sources[::-1]
        places = relevance.contradiction([negation(formula), *(source.formula for source in ordered)])
        return None if places is None else [ordered[k - 1] for k in sorted(places, reverse=True) if k]

    def conclude(
        self, says: Expr, sources: list[Source], pool: list[Source], title: str = "", last: bool = False
    ) -> Draft:
        """A line, after lines for the partial sums of its reason, which join the pool."""
        formula = self.normal.formula(holds(says) if last else says)
        for _ in range(4):
            tree = self._tree(formula, sources)
            main = max(tree.leaves(), key=lambda leaf: len(leaf.products), default=tree)
            sources = list(self._used(tree, sources))
            if not (partial := self._partial(main.products, sources, formula)):
                break
            shorter = self._enough(formula, [*sources, partial])
            if not shorter or partial not in shorter or not refute([negation(formula), *(x.formula for x in shorter)]):
                break
            pool.append(partial)
            sources = shorter
        return self.line(says, sources, title, last)

    def _partial(self, products: Sequence[Product], sources: Sequence[Source], goal: Formula) -> Draft | None:
        stated = {source.formula: source for source in sources if isinstance(source.formula, Literal)}
        factors = {factor for product in products for factor in product.factors}
        for literal, source in stated.items():
            assert isinstance(literal, Literal)
            for raised in powers_of(literal) if isinstance(source, Draft) else ():
                if raised in factors and raised not in stated and raised != goal:
                    return self._from_sum(raised.polynomial, raised.signs, [source])
        plain = [x for x in products if len(x.factors) == 1 and x.factors[0] in stated]
        lines = {x.factors[0] for x in plain if isinstance(stated[x.factors[0]], Draft)}
        scaled = any(
            x.weight.atoms() - {y for y in x.weight.atoms() if 0 not in y.signs} for x in products if x not in plain
        )
        if len(lines) < (2 if scaled else 3):
            return None
        first = max(plain, key=lambda x: (len(x.factors[0].polynomial.terms), isinstance(stated[x.factors[0]], Draft)))
        chosen, total = [first], first.weight * first.factors[0].polynomial
        while rest := [x for x in plain if x not in chosen]:
            if len(chosen) >= _MAX_SUMMANDS and len(rest) > 1:
                break
            sums = {x: optimistic(total + x.weight * x.factors[0].polynomial) for x in rest}
            chosen.append(best := min(rest, key=lambda x: len(sums[x].terms)))
            total = sums[best]
        if not 1 < len(total.terms) <= 6:
            return None
        own = stated[first.factors[0]].says.args
        written = self.normal.number(own[0] - own[1]) if len(own) == 2 and own[0].kind == "number" else None
        scale = (
            factored([written], True)[0] * first.weight.power(-1) if written and len(first.weight.terms) == 1 else ONE
        )
        total = optimistic(total * (scale if all(c > 0 for c in scale.terms.values()) else -scale))
        equal = all(x.factors[0].signs == NOUGHT for x in chosen)
        used = [stated[x.factors[0]] for x in chosen] + [x for x in sources if known_signs([x.formula])]
        partial = self._from_sum(total, NOUGHT if equal else frozenset({0, 1}), list(dict.fromkeys(used)))
        return (
            partial
            if partial and partial.formula not in (goal, *stated) and partial.formula not in extended((), [goal])
            else None
        )

    def _from_sum(self, value: Polynomial, signs: frozenset[int], sources: Sequence[Source]) -> Draft | None:
        op = "==" if signs == NOUGHT else ">=" if 0 in signs else ">"
        try:
            return self.line(self.notation.tidy(comparison(-value if -1 in signs else value, op)), sources)
        except NoCertificate:
            return None

    def _state(self, given: Given, pool: list[Source], patient: bool) -> Draft | None:
        """The fact as a line, without the alternatives that the pool rules out. If `patient`, None while two are left."""
        tidy = self.notation.tidy
        options = [denied(tidy(premise)) for premise in given.assume] + disjuncts(tidy(given.says))
        options = [x for x in options if self.normal.formula(x) != self.normal.formula(either([]))]
        ruled_out = {}
        for option in options if len(options) > 1 else ():
            if len(ruled_out) + 1 < len(options) and (why := self._enough(negation(self.normal.formula(option)), pool)):
                ruled_out[option] = why
        left = [option for option in options if option not in ruled_out]
        if patient and len(left) > 1 and any(option in left for option in options[: len(given.assume)]):
            return None
        sources: list[Source] = []
        for option, why in ruled_out.items():
            if sum(isinstance(source, Draft) for source in why) > 1:
                why = [self.conclude(tidy(denied(option)), why, pool)]
                pool += why
            sources += why
        return self.line(either(left), [*dict.fromkeys(sources), given])

    def write(self, result: Result, last: bool = False) -> Draft:
        *unless, says = [result.statement] if last else disjuncts(self.notation.tidy(result.statement))
        supposed = [x for option in unless for x in conjuncts(denied(option))]
        pool: list[Source] = [given for given in result.core if _is_routine(given) and given.fact != STEP]
        pool += [Draft(x, self.normal.formula(x), None, (x,)) for x in supposed]
        pending = [given for given in result.core if given not in pool]
        for given in sorted(pending, key=lambda given: given.fact != "hypothesis"):
            if given.fact in (STEP, "hypothesis"):
                pool.append(
                    self.steps[given.owes or given.says] if given.fact == STEP else self.line(given.says, [given])
                )
                pending.remove(given)
        pending.sort(key=lambda given: len(given.assume))
        while pending:
            given, line = next(
                (given, line)
                for patient in (True, False)
                for given in pending
                if (line := self._state(given, pool, patient))
            )
            pending.remove(given)
            pool.append(line)
        formula = self.normal.formula(holds(says) if last else says)
        line = self.conclude(says, self._enough(formula, pool) or pool, pool, result.title, last)
        if last:
            return line
        whole = either([*unless, says])  # a rule may need just this statement, even where less was supposed
        step = Draft(whole, self.normal.formula(whole), line.sources, (), line.title or result.title)
        return self.steps.setdefault(result.statement, step if unless else line)

    def write_plainly(self, result: Result, last: bool = False) -> Draft:
        """One line, from all its facts at once."""
        sources = [self.steps[x.owes or x.says] if x.fact == STEP else x for x in result.core]
        says = result.statement if last else self.notation.tidy(result.statement)
        line = Draft(says, self.normal.formula(says), tuple(sources), (), result.title)
        return line if last else self.steps.setdefault(result.statement, line)

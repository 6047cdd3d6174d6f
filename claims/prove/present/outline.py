"""Cuts a proof into lines that a student can follow: one for each fact, premise, case and partial sum."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from claims.core.terms import Expr, conjuncts, logic, name
from claims.kernel.proof.checker import HYPOTHESIS
from claims.kernel.proof.definedness import holds
from claims.kernel.proof.normal.formulas import FALSE, TRUE, Junction, Literal, Proposition, negation
from claims.kernel.proof.refutation import known_signs
from claims.prove.connectives import denied, disjuncts, either, implication, is_conditional
from claims.prove.find.given import STEP, Given, Result, atoms_of, ends, is_a_size
from claims.prove.find.tableau import Tree
from claims.prove.present.arithmetic import Arithmetic
from claims.prove.present.chains import Chains
from claims.prove.present.drafts import Draft, Drafts, NoCertificate, Source, behind, enough, shown, used_in
from claims.prove.present.explain import ARBITRARY, fact_name
from claims.prove.present.notation import UNWRITTEN, Notation
from claims.syntax.stored.certificates import NamedGoal

_ZERO_NORM = "only zero has norm zero"
# Facts that a line names but does not spell out.
_ROUTINE = (
    *("definition of division", "definition of the square root", "definition of the Euclidean norm"),
    *("definition of a restriction", "definition of the identity", _ZERO_NORM),
    *("a set has no negative size", "for every noise"),
)
# Facts with several cases. They are spelled out where only one case is possible.
_BY_CASES = (
    *("definition of the absolute value", "definition of the sign", "definition of the maximum"),
    *("definition of the minimum", "log is increasing", "exp is increasing"),
)
# A side condition that rests on these and on routine facts alone takes one line.
_BOOKKEEPING = (
    *(HYPOTHESIS, ARBITRARY, "counting", "probability of the complement"),
    *("definition of an extreme", "definition of col_max", "definition of col_min", "column norms"),
)
_MAX_CASES, _MAX_FOLDED = 3, 6  # the cases, and the lines, that one line may hide


def _is_routine(given: Given) -> bool:
    hidden = any(end.term.ops & UNWRITTEN for end in ends(given.formula) if isinstance(end, Proposition))
    is_sign = given.fact == HYPOTHESIS and bool(known_signs([given.formula]))
    is_size = given.fact == "counting" and is_a_size(dict(given.terms)["a"])
    return given.fact != STEP and (hidden or is_sign or is_size or fact_name(given.fact) in _ROUTINE)


def _is_bookkeeping(given: Given) -> bool:
    at_an_index = fact_name(given.fact) == "for all" and dict(given.terms)["i"].is_index
    return at_an_index or fact_name(given.fact) in (*_BOOKKEEPING, *_ROUTINE)


def _weakened(statement: Expr) -> Expr:
    return logic({"<": "<=", ">": ">="}.get(statement.op, statement.op), *statement.args)


def _lines(sources: Sequence[Source]) -> list[Draft]:
    return [source for source in sources if isinstance(source, Draft)]


def _is_hypothesis(line: Draft) -> bool:
    return all(isinstance(x, Given) and x.fact == HYPOTHESIS for x in line.sources or ())


def _is_long(line: Draft) -> bool:
    return isinstance(line.formula, Literal) and len(line.formula.polynomial.terms) > 2


class Outline:
    def __init__(self, goal: NamedGoal, notation: Notation) -> None:
        self.goal, self.hypotheses = goal, goal.hypotheses
        self.notation, self.normal = notation, notation.normal
        self.drafts = Drafts(self.normal)
        # That a size is at least 1 may go without saying, even where the search did not ask for it.
        at_least_one = {size: logic(">=", size, 1) for size in map(name, goal.sizes)}
        self.sizes = [Given(self.normal.formula(x), x, (), "counting", (("a", a),)) for a, x in at_least_one.items()]
        self.steps: dict[Expr, Draft] = {}  # the statements that were proved on the way

    def _conclude(self, says: Expr, sources: Sequence[Source], pool: list[Source], split: bool = True) -> Draft:
        """A line, after those that lead to it, which join the pool."""
        formula = self.normal.formula(says)
        if len(sources) == 1 and sources[0].formula == formula:
            return self.drafts.line(says, sources)
        if says.op == "and" and len(_lines(sources)) > 1:
            parts = [self._conclude(x, enough(self.normal.formula(x), sources) or sources, pool) for x in says.args]
            return self.drafts.line(says, parts)
        with suppress(NoCertificate):
            if split and len(_lines(sources)) > 1 and (norm := self._zero_norm(says, sources, pool)):
                pool.append(norm)
                return self._conclude(says, enough(formula, [*sources, norm]) or sources, pool, split=False)
        reached = Arithmetic(self.notation, self.drafts, sources, pool).reach(says)
        if isinstance(reached, Draft):
            return reached
        tree = shown(formula, reached)
        with suppress(NoCertificate):
            if split and (line := self._split(says, tree, used_in(tree, reached), pool)):
                return line
        return self.drafts.line(says, reached, tree)

    def _zero_norm(self, says: Expr, sources: Sequence[Source], pool: list[Source]) -> Draft | None:
        """The line that a norm is zero, which stands between an equation of vectors and the arithmetic."""
        bridges = [x for x in sources if isinstance(x, Given) and fact_name(x.fact) == _ZERO_NORM]
        said = {self.normal.formula(says), *(source.formula for source in sources)}
        for atom in (atom for given in bridges for atom in atoms_of(given.formula)):
            formula = self.normal.formula(zero := logic("==", self.notation.tidy(atom.term), 0))
            if formula not in said and (why := enough(formula, sources)):
                return self._conclude(zero, why, pool, split=False)
        return None

    def _side_condition(self, line: Draft) -> Draft:
        """In one line, if it is routine."""
        sources = list(behind(line))
        routine = all(_is_bookkeeping(x) for x in sources if isinstance(x, Given))
        worked = [x for x in _lines(sources) if x.sources and not _is_hypothesis(x)]
        return self.drafts.folded(line) if routine and 0 < len(worked) <= _MAX_FOLDED else line

    def _split(self, says: Expr, tree: Tree, sources: Sequence[Source], pool: list[Source]) -> Draft | None:
        """The line after one for each case, if it would otherwise hide them."""
        choices = [line for line in _lines(sources) if line.says.op == "or"]
        conditionals = [line for line in choices if is_conditional(line.says)]
        if conditionals and len(_lines(sources)) > 1:
            return self._by_premise(says, conditionals[0], sources, pool)
        if choices and sum(len(leaf.products) > 1 for leaf in tree.leaves()) > _MAX_CASES:
            return self._by_cases(says, choices[0], sources, pool)
        return None

    def _case(self, says: Expr, supposed: Sequence[Expr], sources: Sequence[Source], pool: list[Source]) -> Draft:
        suppositions = list(map(self.drafts.supposition, supposed))
        why = enough(self.normal.formula(says), [*sources, *suppositions]) or [*sources, *suppositions]
        line = self._side_condition(self._conclude(says, why, [*pool, *suppositions], split=False))
        return self.drafts.discharged(line, [x for x in supposed if x in line.supposing])

    def _by_cases(self, says: Expr, choice: Draft, sources: Sequence[Source], pool: list[Source]) -> Draft:
        """A line for each alternative of an earlier line."""
        others = [source for source in sources if source is not choice]
        cases = [self._case(says, conjuncts(option), others, pool) for option in disjuncts(choice.says)]
        return self.drafts.line(says, [choice, *cases])

    def _by_premise(self, says: Expr, conditional: Draft, sources: Sequence[Source], pool: list[Source]) -> Draft:
        """A line for the case that the premises of an earlier line hold, and one for each that may fail."""
        *unless, then = conditional.says.args
        premises = tuple(map(denied, unless))
        others = [source for source in sources if source is not conditional]
        opened = Draft(then, self.normal.formula(then), conditional.sources, (*conditional.supposing, *premises))
        cases = [self._case(says, premises, [*others, opened], pool)]
        cases += [self._case(says, [denied(premise)], [*others, *self.sizes], pool) for premise in premises]
        return self.drafts.line(says, cases)

    def _ruled_out(self, options: Sequence[Expr], pool: Sequence[Source]) -> dict[Expr, list[Source]]:
        """The alternatives that the pool denies, with the reasons."""
        found = {}
        for option in options:
            sources = self.sizes if option.names <= {*self.goal.sizes} else pool
            if (why := enough(negation(self.normal.formula(option)), sources)) is not None:
                found[option] = why
        return found

    def _grounds(self, given: Given, ruled_out: Mapping[Expr, list[Source]], pool: list[Source]) -> list[Source]:
        """The sources of a fact's line. A premise that takes an argument gets a line of its own."""
        sources: list[Source] = []
        for option, why in ruled_out.items():
            is_instance = given.fact == ARBITRARY and len(why) > len(_lines(why))  # what is shown of any index
            if is_instance or len(_lines(why)) > 1 or any(map(_is_long, _lines(why))):
                why = [self._side_condition(self._conclude(self.notation.event(denied(option)), why, pool))]
                pool += [line for line in why if line not in pool]
            sources += why
        return [*dict.fromkeys(sources), given]

    def _one_case(self, given: Given, pool: list[Source]) -> Draft | None:
        """Of a fact whose alternatives are "a case and its result": the result, if the pool decides it."""
        cases = [(conjuncts(x)[0], conjuncts(x)[-1]) for x in disjuncts(given.says)]
        for case, result in dict.fromkeys([*cases, *((_weakened(a), _weakened(b)) for a, b in cases)]):
            unless = [denied(need) for need in (case, *given.assume)]
            if self.normal.formula(result) != TRUE and len(ruled_out := self._ruled_out(unless, pool)) == len(unless):
                with suppress(NoCertificate):
                    return self.drafts.line(self.notation.form(result), self._grounds(given, ruled_out, pool))
        return None

    def _state(self, given: Given, pool: list[Source], patient: bool) -> Draft | None:
        """The fact without the alternatives that the pool rules out. If `patient`, None while it has a premise."""
        if given.fact in _BY_CASES:
            return self._one_case(given, pool)
        premises = list(map(self.notation.tidy, given.assume))
        options = [x for x in disjuncts(self.notation.tidy(given.says)) if self.normal.formula(x) != FALSE]
        ruled_out = self._ruled_out([*map(denied, premises), *options], pool) if premises or options[1:] else {}
        if len(ruled_out) == len({*map(denied, premises), *options}) > 0:  # the pool is absurd, and one has to be left
            ruled_out.popitem()
        premises = [x for x in premises if denied(x) not in ruled_out]
        options = [x for x in options if x not in ruled_out]
        if patient and options and premises:
            return None
        says = implication(premises, either(options)) if options else either(map(denied, premises))
        line = self.drafts.line(says, self._grounds(given, ruled_out, pool))
        return self._side_condition(line) if given.fact == ARBITRARY else line

    def _as_assumed(self, given: Given) -> Expr:
        """A hypothesis as the user wrote it, where saying that it is defined adds nothing."""
        parts = conjuncts(self.hypotheses[given.number - 1])
        return next((part for part in parts if self.normal.formula(part) == given.formula), given.says)

    def _signs(self, core: Sequence[Given]) -> Iterator[Given]:
        """What the hypotheses in use say of signs, as one that divides by s says s > 0."""
        for k in sorted({given.number for given in core if given.fact == HYPOTHESIS}):
            for part in conjuncts(holds(self.hypotheses[k - 1])):
                if known_signs([formula := self.normal.formula(part)]):
                    yield Given(formula, part, fact=HYPOTHESIS, number=k)

    def _pool(self, core: Sequence[Given], supposed: Sequence[Expr]) -> list[Source]:
        """The core as lines. A fact waits until its premises are shown, as far as they can be."""
        pool: list[Source] = [given for given in core if _is_routine(given)]
        pending = [given for given in core if given not in pool and given.fact not in (STEP, HYPOTHESIS)]
        pool += [self.drafts.line(self._as_assumed(x), [x]) for x in core if x.fact == HYPOTHESIS and x not in pool]
        pool += [self.steps[given.side_goal or given.says] for given in core if given.fact == STEP]
        pool += [sign for sign in self._signs(core) if all(sign.formula != x.formula for x in core)]
        pool += map(self.drafts.supposition, supposed)
        pending.sort(key=lambda given: len(given.assume) + isinstance(given.formula, Junction))
        chains = Chains(self.goal, self.notation, core)
        while pending:
            ready = ((given, line) for given in pending if (line := self._state(given, pool, patient=True)))
            given, line = next(ready, (pending[0], None))
            pending.remove(given)
            with suppress(NoCertificate):
                line = chains.line(given, pool) if line and chains.starts_at(given) else line
            pool += filter(None, [line or self._state(given, pool, patient=False)])
            if given.fact in _BY_CASES:  # it may also be needed the other way round
                pool.insert(0, given)
        return pool

    def write(self, result: Result, last: bool = False) -> Draft:
        statement = result.statement if last else self.notation.event(result.statement)
        *unless, says = [x for x in disjuncts(statement) if self.normal.formula(x) != FALSE] or [statement]
        supposed = [x for option in unless for x in conjuncts(denied(option))]
        pool = self._pool(result.core, supposed)
        line = self._conclude(says, enough(self.normal.formula(says), pool) or pool, pool)
        if supposed:  # a rule may need just this statement, even where less was supposed
            line = self.drafts.discharged(line, supposed)
        if last:
            return self.drafts.last(statement, line, [x for x in pool if not (isinstance(x, Draft) and x.supposing)])
        if result.title and not line.title:
            line = replace(line, title=result.title)
        return self.steps.setdefault(result.statement, line)

    def write_plainly(self, result: Result, last: bool = False) -> Draft:
        """One line, from all its facts at once."""
        sources = [self.steps[x.side_goal or x.says] if x.fact == STEP else x for x in result.core]
        says = result.statement if last else self.notation.tidy(result.statement)
        line = Draft(says, self.normal.formula(says), tuple(sources), (), result.title)
        return line if last else self.steps.setdefault(result.statement, line)

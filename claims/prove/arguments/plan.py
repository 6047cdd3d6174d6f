"""The steps of an argument so far. A step that does not follow from its reasons is left out."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from claims.core.terms import Expr, call, logic, number
from claims.kernel.proof.definedness import holds
from claims.kernel.proof.normal.words import word_sum
from claims.prove.find.given import Instance, Reason
from claims.prove.find.term_index import closed_terms
from claims.prove.find.theory import Context, Theory


def by(fact: str, **terms: Expr) -> Instance:
    return Instance(fact, tuple(terms.items()))


def is_zero(vector: Expr) -> Expr:
    return logic("==", call("norm2", vector), number(0))


class Plan:
    def __init__(self, context: Context, follows: Callable[[Expr, Sequence[Reason], str], bool], rule: str) -> None:
        self.goal, self.normal, self._follows = context.goal, context.goal.normal, follows
        self.theory = Theory(context, self.goal.conclusion, False)  # only to read the claim
        for hypothesis in self.goal.hypotheses:
            self.theory.at_hand.read(hypothesis)
            self.theory.at_hand.add(self.normal.formula(hypothesis), 0)
        self.at_hand = self.theory.at_hand
        self.rule = rule  # the name of the argument
        self.reasons: dict[Reason, None] = {}  # for the conclusion
        self._tried: dict[tuple[Expr, tuple[Reason, ...]], bool] = {}

    def written(self, *ops: str) -> list[Expr]:
        """The terms of the claim with one of these outermost operations, outside loops."""
        return [term for term in self.at_hand.written if term.op in ops]

    def anywhere(self, *ops: str) -> list[Expr]:
        """The same, inside loops and probabilities too."""
        parts = (self.goal.conclusion, *self.goal.hypotheses)
        return list(dict.fromkeys(term for part in parts for term in part.walk() if term.op in ops))

    def concluded(self) -> Iterator[Expr]:
        return closed_terms(self.goal.conclusion)

    def named(self, like: Expr) -> list[Expr]:
        """The claim's other vectors of this sort that have a name."""
        return [x for x in self.written("name") if x.sort is like.sort and x is not like and x.label != "Delta"]

    def tidy(self, term: Expr) -> Expr:
        """In normal form, which is short enough to print."""
        return self.normal.number(term).term() if term.is_number else word_sum(self.normal.linear(term), term.sort)

    def witness(self, fact: str, **terms: Expr) -> tuple[Expr, Instance]:
        """What a fact that says "there is" gives, and the instance that says so."""
        context = self.theory.context
        chosen = context.witness(fact, terms)
        return chosen, by(fact, **terms, **{context.exists(fact): chosen})

    def indices(self, vector: Expr) -> list[Expr]:
        """The coordinates that the claim is about: those that it names, or an arbitrary one if it is about all."""
        found, conclusion = self.at_hand.places(vector.length, 0), self.goal.conclusion
        if conclusion.op == "all" and conclusion.index.is_index and conclusion.index.length == vector.length:
            index, reason = self.witness("choice of an index", A=holds(conclusion))
            self.offer([reason])
            found.append(index)
        return found

    def show(self, statement: Expr, *reasons: Reason) -> bool:
        """Prove a step from the hypotheses, these instances and those of these earlier steps that were proved."""
        if (statement, reasons) not in self._tried:
            self._tried[statement, reasons] = self._follows(statement, reasons, self.rule)
        return self._tried[statement, reasons]

    def offer(self, reasons: Iterable[Reason]) -> None:
        """For the last step, which is the claim."""
        self.reasons.update(dict.fromkeys(reasons))

    def conclude(self, statement: Expr, *reasons: Reason) -> bool:
        """Show a step, and offer it."""
        if shown := self.show(statement, *reasons):
            self.offer([statement])
        return shown

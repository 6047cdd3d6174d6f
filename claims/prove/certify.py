"""Turns an outline into a certificate: terms become text, and formulas their places in the checker's branch."""

from dataclasses import dataclass, field
from itertools import chain, count

from msgspec.structs import replace

from claims.kernel.proof.certificate import Cases, Certificate, Clash, Line, Product, Refutation, Sum, Use
from claims.kernel.proof.checker import Checker, Library
from claims.kernel.proof.formulas import written
from claims.kernel.proof.polynomial import ONE, Polynomial
from claims.kernel.proof.refutation import Branch, extended
from claims.kernel.terms import BINDERS, Expr, name
from claims.prove.given import Arguments, Given
from claims.prove.outline import UNWRITTEN, Draft, NoCertificate, Outline
from claims.prove.tableau import Tree, refute
from claims.prove.theory import Context
from claims.syntax.text import text

_LETTERS = {"column": "j", "row": "r", "d": "w", "n": "z", "number": "x"}


@dataclass
class _Writer:
    context: Context
    outline: Outline
    order: dict[Draft, int] = field(default_factory=dict)
    renamed: dict[Expr, Expr] = field(default_factory=dict)
    chosen: dict[Expr, Use] = field(default_factory=dict)

    def visit(self, draft: Draft) -> None:
        if draft in self.order or draft.sources is None:
            return
        for source in draft.sources:
            if isinstance(source, Draft):
                self.visit(source)
            elif source.owes:
                self.visit(self.outline.steps[source.owes])
        self.order[draft] = len(self.order) + 1

    def _name(self, own: Expr) -> None:
        """Give one of the prover's names a readable one. A witness needs those that it was chosen from."""
        goal, letter = self.context.goal, _LETTERS.get(own.kind, "W")
        taken = {*goal.names, *self.outline.notation.taken, *(new.label for new in self.renamed.values())}
        labels = chain([letter], (f"{letter}{k}" for k in count(1)))
        bound = {x.label for part in (*goal.hypotheses, goal.conclusion) for x in part.walk()} - {"j"}
        self.renamed[own] = name(next(label for label in labels if label not in taken | bound), own.kind)
        for (key, terms), witness in self.context.witnesses.items():
            if witness is own:
                self.chosen[own] = Use(key, self.terms(key, (*terms, (self.context.exists(key), own))))

    def text(self, term: Expr, tidy: bool = True) -> str:
        term = self.outline.notation.tidy(term) if tidy else term
        if term.ops & UNWRITTEN:
            raise NoCertificate
        for own in term.walk():
            if own.op == "name" and own.label[0] == "_" and own.label in term.names and own not in self.renamed:
                self._name(own)
        return text(term.replace(self.renamed), dict(self.context.goal.abbreviations))

    def terms(self, key: str, terms: Arguments) -> dict[str, str]:
        notation = self.outline.notation
        tidied = ((label, notation.form(term) if term.op in BINDERS else notation.tidy(term)) for label, term in terms)
        return {label: self.text(term, tidy=False) for label, term in tidied}

    def use(self, given: Given) -> Use:
        number = self.order[self.outline.steps[given.owes]] if given.owes else given.number
        return Use(given.fact, self.terms(given.fact, given.terms), number)

    def line(self, draft: Draft, says: str) -> Line:
        sources = draft.sources or ()
        after = sorted({self.order[x] for x in sources if isinstance(x, Draft) and x.sources is not None})
        using = [self.use(x) for x in sources if isinstance(x, Given)]
        return Line(
            says, Clash((0, 0)), tuple(after), tuple(x for k, x in enumerate(using) if x not in using[:k]), draft.title
        )

    def number(self, value: Polynomial) -> str:
        return "1" if value == ONE else self.text(value.term())

    def refutation(self, branch: Branch, tree: Tree) -> Refutation:
        if tree.on is not None:
            cases = (self.refutation(extended(branch, [x]), y) for x, y in zip(tree.options, tree.cases, strict=True))
            return Cases(self.text(written(tree.on)) if tree.cut else branch.index(tree.on), tuple(cases))
        if tree.clash:
            return Clash((branch.index(tree.clash[0]), branch.index(tree.clash[1])))
        products = (Product(tuple(map(branch.index, x.factors)), *map(self.number, x[:2])) for x in tree.products)
        return Sum(tuple(products))


def certify(context: Context, outline: Outline, last: Draft, claim: str, library: Library) -> Certificate:
    """`claim` is the text of the last line."""
    writer = _Writer(context, outline)
    writer.visit(last)
    lines = [writer.line(x, claim if x is last else writer.text(x.whole, tidy=False)) for x in writer.order]
    names = {new.label: new.kind for new in writer.renamed.values() if new.label != "j"}
    witnesses = tuple(writer.chosen[own] for own in context.witnesses.values() if own in writer.chosen)
    certificate = Certificate(tuple(lines), names, witnesses)
    checker = Checker(context.goal, certificate, library)
    for k, line in enumerate(lines):
        says = checker.says(line)
        premises = checker.premises(line, says)
        if (tree := refute(premises)) is None:
            raise NoCertificate
        lines[k] = replace(line, absurd=writer.refutation(extended((), premises), tree))
        checker.lines.append(says)
    return replace(certificate, lines=tuple(lines))

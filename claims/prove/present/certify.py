"""Turns an outline into a certificate: terms become text, and formulas their places in the checker's branch."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, count
from typing import NamedTuple

from msgspec.structs import replace

from claims.core.model import COLUMN, RESERVED, RESPONSE, ROW
from claims.core.sorts import NUMBER, Indices, Matrices, Sets, Vectors
from claims.core.terms import BINDERS, Expr, name
from claims.kernel.proof.certificate import Cases, Certificate, Clash, Line, Product, Refutation, Sum, Use
from claims.kernel.proof.checker import Checker, Library
from claims.kernel.proof.normal.formulas import Formula, Junction, Literal, negation, written
from claims.kernel.proof.normal.normaliser import Normaliser
from claims.kernel.proof.normal.polynomial import ONE, Polynomial
from claims.kernel.proof.refutation import Branch, extended
from claims.prove.connectives import with_lettered_indices
from claims.prove.find import rows
from claims.prove.find.gaps import multiple
from claims.prove.find.given import Arguments, Given
from claims.prove.find.tableau import Tree, refute
from claims.prove.find.theory import Context
from claims.prove.present.drafts import Draft, NoCertificate
from claims.prove.present.explain import ARBITRARY, CHAIN
from claims.prove.present.notation import UNWRITTEN
from claims.prove.present.outline import Outline
from claims.syntax.stored.certificates import spelled
from claims.syntax.write.text import text

# For the proof's own names: by sort, or else by the class of the sort.
_LETTERS: Mapping[object, str] = {
    **{COLUMN: "jk", ROW: "r", RESPONSE: "zpq", NUMBER: "xy"},
    **{Indices: "ikl", Vectors: "wvu", Sets: "UVW", Matrices: "W"},
}


@dataclass
class _Writer:
    context: Context
    outline: Outline
    lines: list[Draft] = field(default_factory=list)
    order: dict[Expr, int] = field(default_factory=dict)  # the number of the line that says each statement
    ancestry: dict[Draft, dict[Draft, None]] = field(default_factory=dict)
    choosers: dict[str, Draft] = field(default_factory=dict)  # the line that brings in each witness
    renamed: dict[Expr, Expr] = field(default_factory=dict)
    chosen: dict[Expr, Use[str]] = field(default_factory=dict)

    def number_lines(self, last: Draft) -> None:
        """A fact stands just before the line that needs it, and a witness is chosen before it is spoken of."""
        for draft in self._rests_on(last):
            for given in (x for x in draft.sources or () if isinstance(x, Given) and x.fact != ARBITRARY):
                if label := self.context.exists(given.fact):
                    self.choosers.setdefault(dict(given.terms)[label].label, draft)
        self._visit(last)
        self.lines += [last] if self.lines[-1] is not last else []

    def _cited(self, draft: Draft) -> list[Draft]:
        cited = (
            x if isinstance(x, Draft) else x.side_goal and self.outline.steps[x.side_goal] for x in draft.sources or ()
        )
        return [x for x in cited if x and x.sources is not None]

    def _rests_on(self, draft: Draft) -> dict[Draft, None]:
        """The line, and all that it cites, however indirectly."""
        if draft not in self.ancestry:
            self.ancestry[draft] = {x: None for cited in self._cited(draft) for x in self._rests_on(cited)}
            self.ancestry[draft][draft] = None
        return self.ancestry[draft]

    def _visit(self, draft: Draft, above: frozenset[Draft] = frozenset()) -> None:
        if draft.whole in self.order:
            return
        above |= {draft}
        choosers = [x for label, x in self.choosers.items() if label in draft.whole.names]
        first = [x for x in choosers if above.isdisjoint(self._rests_on(x))]
        cited = self._cited(draft)
        if draft.title == CHAIN:  # its links stand together, and in their order
            cited = [*(x for link in cited for x in self._cited(link)), *cited]
        else:
            cited.sort(key=lambda x: -len(self._rests_on(x)))
        for earlier in (*first, *cited):
            self._visit(earlier, above)
        if draft.whole not in self.order:
            self.lines.append(draft)
            self.order[draft.whole] = len(self.lines)

    def _name(self, own: Expr) -> None:
        """Give one of the prover's names a readable one. A witness needs those that it was chosen from."""
        goal, letters = self.context.goal, _LETTERS.get(own.sort) or _LETTERS[type(own.sort)]
        taken = {
            *(RESERVED - {"j"}),
            *goal.names,
            *goal.sizes,
            *dict(goal.declared),
            *self.outline.notation.taken,
            *(new.label for new in self.renamed.values()),
        }
        labels = chain(letters, (f"{letters[0]}{k}" for k in count(1)))
        bound = {x.label for part in (*goal.hypotheses, goal.conclusion) for x in part.walk()}
        self.renamed[own] = name(next(label for label in labels if label not in taken | bound), own.sort)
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
        readable = with_lettered_indices(term.replace(self.renamed), self.outline.notation.taken)
        return text(readable, dict(self.context.goal.abbreviations), dict(self.context.goal.declared))

    def terms(self, key: str, terms: Arguments) -> dict[str, str]:
        notation = self.outline.notation
        tidied = ((label, notation.form(term) if term.op in BINDERS else notation.tidy(term)) for label, term in terms)
        return {label: self.text(term, tidy=False) for label, term in tidied}

    def use(self, given: Given) -> Use[str]:
        number = self.order[self.outline.steps[given.side_goal].whole] if given.side_goal else given.number
        return Use(given.fact, self.terms(given.fact, given.terms), number)

    def line(self, draft: Draft, says: str) -> Line[str]:
        sources = draft.sources or ()
        after = sorted({self.order[x.whole] for x in sources if isinstance(x, Draft) and x.sources is not None})
        using = [self.use(x) for x in sources if isinstance(x, Given)]
        return Line(
            says, Clash((0, 0)), tuple(after), tuple(x for k, x in enumerate(using) if x not in using[:k]), draft.title
        )

    def number(self, value: Polynomial) -> str | None:
        return None if value == ONE else self.text(self.outline.notation.number(value), tidy=False)

    def refutation(self, branch: Branch, tree: Tree) -> Refutation[str]:
        if tree.on is not None:
            cases = (self.refutation(extended(branch, [x]), y) for x, y in zip(tree.options, tree.cases, strict=True))
            return Cases(self.text(written(tree.on)) if tree.cut else branch.index(tree.on), tuple(cases))
        if tree.clash:
            return Clash((branch.index(tree.clash[0]), branch.index(tree.clash[1])))
        products = (Product(tuple(map(branch.index, x.factors)), *map(self.number, x[:2])) for x in tree.products)
        return Sum(tuple(products))


class _Renaming(NamedTuple):
    """Takes a tree to the readable names. They sort otherwise, so comparisons may turn round and cases swap."""

    normal: Normaliser
    names: Mapping[Expr, Expr]

    def formula(self, formula: Formula) -> Formula:
        return self.normal.formula(written(formula).replace(self.names))

    def number(self, value: Polynomial) -> Polynomial:
        return self.normal.number(value.term().replace(self.names))

    def product(self, product: rows.Product) -> rows.Product:
        weight, factors = self.number(product.weight), []
        for old in product.factors:
            new = self.formula(old)
            if not isinstance(new, Literal) or not (turn := multiple(self.number(old.polynomial), new)):
                raise NoCertificate
            weight *= turn
            factors.append(new)
        return rows.Product(weight, self.number(product.root), tuple(factors))

    def tree(self, old: Tree) -> Tree:
        used, clash = frozenset(map(self.formula, old.used)), tuple(map(self.formula, old.clash))
        if old.on is None:
            return Tree(used, tuple(map(self.product, old.products)), clash)
        cases = dict(zip(map(self.formula, old.options), map(self.tree, old.cases), strict=True))
        options = Tree(used, on=(on := self.formula(old.on)), cut=old.cut).options
        if cases.keys() != {*options}:
            raise NoCertificate
        return Tree(used, on=on, cut=old.cut, cases=tuple(cases[option] for option in options))


def _fitted(branch: Branch, tree: Tree | None) -> Tree | None:
    """A line's own tree, after what its sources say has been taken out from under their suppositions."""
    if tree is None or tree.used <= {*branch}:
        return tree
    for formula in (x for x in branch if isinstance(x, Junction) and x.op == "or"):
        left = [x for x in formula.parts if negation(x) not in branch]
        if len(left) == 1 and left[0] not in branch:
            if (inner := _fitted(extended(branch, left), tree)) is None:
                return None
            cases = (inner if x in left else Tree(frozenset(), clash=(x, negation(x))) for x in formula.parts)
            return Tree(frozenset(), on=formula, cases=tuple(cases))
    return None


def certify(context: Context, outline: Outline, last: Draft, claim: str, library: Library) -> Certificate[str]:
    """`claim` is the text of the last line."""
    writer = _Writer(context, outline)
    writer.number_lines(last)
    lines = [writer.line(x, claim if x is last else writer.text(x.whole, tidy=False)) for x in writer.lines]
    names = {new.label: spelled(new.sort) for new in writer.renamed.values() if new.label != "j"}
    witnesses = tuple(writer.chosen[own] for own in context.witnesses.values() if own in writer.chosen)
    certificate = Certificate(tuple(lines), names, witnesses)
    read = context.goal.terms_of(certificate)
    checker = Checker(context.goal, read, library)
    for k, (draft, line) in enumerate(zip(writer.lines, read.lines, strict=True)):
        says = checker.says(line)
        premises = checker.premises(line, says)
        start = extended((), premises)
        tree = _fitted(start, draft.tree)
        if tree is None and draft.tree and writer.renamed:
            with suppress(NoCertificate):
                tree = _fitted(start, _Renaming(outline.normal, writer.renamed).tree(draft.tree))
        if (tree := tree or refute(premises)) is None:
            raise NoCertificate
        lines[k] = replace(lines[k], absurd=writer.refutation(start, tree))
        checker.lines.append(says)
    return replace(certificate, lines=tuple(lines))

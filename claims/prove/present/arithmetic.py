"""Writes out the arithmetic between some lines and a comparison that follows from them."""

from collections.abc import Sequence
from contextlib import suppress

from claims.core.terms import Expr
from claims.kernel.proof.normal.formulas import Literal, negation
from claims.kernel.proof.normal.polynomial import NONNEGATIVE, NOUGHT, ONE, POSITIVE, ZERO
from claims.kernel.proof.refutation import known_signs
from claims.prove.find.gaps import gap_of, may_vanish, multiple, never_negative
from claims.prove.find.given import cancel_assuming_nonzero
from claims.prove.find.rows import Product, Row
from claims.prove.find.tableau import Tree, sum_leaf
from claims.prove.present.derive import Derivation
from claims.prove.present.drafts import Draft, Drafts, NoCertificate, Source, shown
from claims.prove.present.notation import Notation

_OPS = {NONNEGATIVE: "<=", POSITIVE: "<", NOUGHT: "=="}
_SIGNS = {"<=": NONNEGATIVE, ">=": NONNEGATIVE, "<": POSITIVE, ">": POSITIVE, "==": NOUGHT}


class Arithmetic:
    def __init__(self, notation: Notation, drafts: Drafts, sources: Sequence[Source], pool: list[Source]) -> None:
        """Its lines join the pool, which also tells the signs of terms."""
        self.notation, self.drafts, self.sources, self.pool = notation, drafts, sources, pool
        self.normal = drafts.normal
        self.signs = [source for source in dict.fromkeys([*sources, *pool]) if known_signs([source.formula])]
        self.known = known_signs(source.formula for source in self.signs)
        self.written = {row: source for source in sources if (row := self._row(source))}
        self.given = list(self.written)
        self.unwritten = {row for row, x in self.written.items() if row.signs == NOUGHT and not isinstance(x, Draft)}

    def _row(self, source: Source) -> Row | None:
        """Scaled as the source is written."""
        literal = source.formula
        if not isinstance(literal, Literal) or literal.signs == {-1, 1}:
            return None
        if known_signs([literal]) and literal.signs != NOUGHT:
            return None
        row, gap = Row.of(literal), gap_of(source.says, self.normal)
        return Row(gap if gap and multiple(gap, literal) else cancel_assuming_nonzero(row.value), row.signs)

    def _derivation(self, says: Expr) -> Derivation | None:
        if not (gap := gap_of(says, self.normal)) or not self.given:
            return None
        for side in (gap, -gap) if says.op == "==" else ():
            if never_negative(side, self.known):  # it is zero if it is at most zero
                return Derivation(self.given, self.unwritten, -side, NONNEGATIVE, self.known)
        return Derivation(self.given, self.unwritten, gap, _SIGNS[says.op], self.known)

    def _sum(self, row: Row, says: Expr, parts: Sequence[Source]) -> Tree | None:
        """The refutation with just the row's weights, so that the reader is told these."""
        summands = [(weight, part.value, x.formula) for (weight, part), x in zip(row.parts, parts, strict=True)]
        products = []
        for weight, value, formula in (*summands, (ONE, -row.value, negation(self.normal.formula(says)))):
            if not (factor := multiple(value, formula)) or not isinstance(formula, Literal):
                return None
            products.append(Product(weight * factor, ONE, (formula,)))
        signs = [x.formula for x in self.signs if isinstance(x.formula, Literal)]
        return sum_leaf(signs, Row(ZERO, POSITIVE, own=(*products, *row.own)).products)

    def _write(self, row: Row, says: Expr | None = None) -> Source:
        if row not in self.written:
            parts = [self._write(part) for part in row.before]
            says = says or self.notation.comparison(row.value, _OPS[row.signs])
            tree = None if row.base else self._sum(row, says, parts)
            self.written[row] = line = self.drafts.line(says, list(dict.fromkeys([*parts, *self.signs])), tree)
            if line not in self.pool:
                self.pool.append(line)
        return self.written[row]

    def _by_division(self, says: Expr) -> Draft | None:
        """Shows it first with both sides multiplied by a positive difference, such as t - lam."""
        for row in (row for row in self.given if row.signs == POSITIVE and says.op in _SIGNS):
            if not any(may_vanish(atom, self.known) for atom in row.value.atoms()):
                scaled = says.with_args(*(self.notation.number(row.value) * side for side in says.args))
                others = [source for source in self.sources if source is not self.written[row]]
                line = Arithmetic(self.notation, self.drafts, others, self.pool).reach(scaled)
                return self.drafts.line(says, [line, self.written[row]]) if isinstance(line, Draft) else None
        return None

    def reach(self, says: Expr) -> Draft | list[Source]:
        """The line, or else sources for it, among which may be partial sums."""
        if (derivation := self._derivation(says)) is None:
            return list(self.sources)
        # The sources are all needed, so one with cases leaves no hope for arithmetic alone.
        enough = all(x in self.signs or isinstance(x.formula, Literal) or x.says.op == "and" for x in self.sources)
        with suppress(NoCertificate):
            if enough and (row := derivation.search()) and isinstance(line := self._write(row, says), Draft):
                return line
        with suppress(NoCertificate):
            if enough and (divided := self._by_division(says)):
                return divided
        for row in derivation.partial_sums():
            with suppress(NoCertificate):
                summed = {self.written[given] for given in row.uses}
                left = [source for source in self.sources if source not in summed]
                fewer = list(dict.fromkeys([self._write(row), *left, *self.signs]))
                reached = Arithmetic(self.notation, self.drafts, fewer, self.pool).reach(says)
                if not isinstance(reached, Draft):
                    shown(self.normal.formula(says), reached)  # or else the sum has lost something
                return reached
        return list(self.sources)

"""Writes out the arithmetic between some lines and a comparison that follows from them."""

from collections.abc import Sequence
from contextlib import suppress

from claims.core.terms import Expr
from claims.kernel.proof.normal.formulas import Literal, negation
from claims.kernel.proof.normal.polynomial import NOUGHT, ONE, Polynomial
from claims.kernel.proof.refutation import known_signs
from claims.prove.find.elimination import Product
from claims.prove.find.given import cancel_assuming_nonzero
from claims.prove.find.tableau import Tree, sum_leaf
from claims.prove.present.derive import Derivation
from claims.prove.present.drafts import Draft, Drafts, NoCertificate, Source, shown
from claims.prove.present.gaps import gap_of, may_vanish, multiple, never_negative
from claims.prove.present.moves import Comparison
from claims.prove.present.notation import Notation

_OPS = {"<=": "<=", ">=": "<=", "<": "<", ">": "<", "==": "=="}


class Arithmetic:
    def __init__(self, notation: Notation, drafts: Drafts, sources: Sequence[Source], pool: list[Source]) -> None:
        """Its lines join the pool, which also tells the signs of terms."""
        self.notation, self.normal, self.drafts, self.sources, self.pool = (
            notation,
            drafts.normal,
            drafts,
            sources,
            pool,
        )
        self.signs = [source for source in dict.fromkeys([*sources, *pool]) if known_signs([source.formula])]
        self.known = known_signs(source.formula for source in self.signs)
        self.written: dict[Comparison, Source] = {}
        for place, source in enumerate(sources):
            if row := self._row(place, source):
                self.written[row] = source
        self.given = list(self.written)

    def _row(self, place: int, source: Source) -> Comparison | None:
        literal = source.formula
        if not isinstance(literal, Literal) or literal.signs == {-1, 1}:
            return None
        if known_signs([literal]) and literal.signs != NOUGHT:
            return None
        op = "==" if literal.signs == NOUGHT else "<=" if 0 in literal.signs else "<"
        gap = gap_of(source.says, self.normal)
        if gap is None or not multiple(gap, literal):
            gap = cancel_assuming_nonzero(-literal.polynomial if -1 in literal.signs else literal.polynomial)
        return Comparison(gap, op, frozenset({place}), unwritten=op == "==" and not isinstance(source, Draft))

    def _derivation(self, says: Expr) -> Derivation | None:
        if not (gap := gap_of(says, self.normal)) or not self.given:
            return None
        op = _OPS[says.op]
        for side in (gap, -gap) if op == "==" else ():
            if never_negative(side, self.known):  # it is zero if it is at most zero
                return Derivation(self.given, -side, "<=", self.known)
        return Derivation(self.given, gap, op, self.known)

    def _sum(self, row: Comparison, says: Expr, parts: Sequence[Source]) -> Tree | None:
        """The refutation with just the row's weights, so that the reader is told these."""
        weights: dict[Literal, Polynomial] = {}
        for (weight, part), source in zip(row.parts, parts, strict=True):
            if not (factor := multiple(part.gap, source.formula)) or not isinstance(source.formula, Literal):
                return None
            weights[source.formula] = weights.get(source.formula, Polynomial()) + weight * factor
        denial = negation(self.normal.formula(says))
        if not (factor := multiple(-row.gap, denial)) or not isinstance(denial, Literal):
            return None
        products = [
            Product(cancel_assuming_nonzero(weight), ONE, (x,)) for x, weight in (*weights.items(), (denial, factor))
        ]
        products += [Product(*row.square, ())] if row.square else []
        return sum_leaf([x.formula for x in self.signs if isinstance(x.formula, Literal)], products)

    def _write(self, row: Comparison, says: Expr | None = None) -> Source:
        if row not in self.written:
            parts = [self._write(part) for part in ([row.base] if row.base else [part for _, part in row.parts])]
            says = says or self.notation.comparison(row.gap, row.op)
            tree = None if row.base else self._sum(row, says, parts)
            self.written[row] = line = self.drafts.line(says, list(dict.fromkeys([*parts, *self.signs])), tree)
            if line not in self.pool:
                self.pool.append(line)
        return self.written[row]

    def _by_division(self, says: Expr) -> Draft | None:
        """Shows it first with both sides multiplied by a positive difference, such as t - lam."""
        for row in (row for row in self.given if row.op == "<" and says.op in _OPS):
            if not any(may_vanish(atom, self.known) for atom in row.gap.atoms()):
                scaled = says.with_args(*(self.notation.number(row.gap) * side for side in says.args))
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
        with suppress(NoCertificate):
            if row := derivation.partial_sum():
                left = [source for place, source in enumerate(self.sources) if place not in row.uses]
                fewer = list(dict.fromkeys([self._write(row), *left, *self.signs]))
                reached = Arithmetic(self.notation, self.drafts, fewer, self.pool).reach(says)
                if not isinstance(reached, Draft):
                    shown(self.normal.formula(says), reached)  # or else the sum has lost something
                return reached
        return list(self.sources)

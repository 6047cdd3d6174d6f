"""Asks z3 which formulas contradict each other. Its word only guides the search for a certificate."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property, lru_cache
from math import lcm, prod
from typing import Any, NamedTuple, cast

from flint import fmpq

from claims.kernel.proof.normal.formulas import Formula, Junction, Literal
from claims.kernel.proof.normal.polynomial import (
    NONNEGATIVE,
    POSITIVE,
    Atom,
    Monomial,
    Polynomial,
    monomial_signs,
)
from claims.prove.find.given import atoms_of, ends, in_order

MAX_DEGREE = 12
_RELATIONS = {(0,): "=", (1,): ">", (-1,): "<", (0, 1): ">=", (-1, 0): "<=", (-1, 1): "distinct"}
_TIMEOUT = 20_000  # milliseconds; a last resort against the few loops of z3 that count no step

Values = dict[object, float]  # of atoms, and of the terms of propositions

# glibc keeps free memory up to twice the largest block that was freed. Without this block it gives the tables of each
# context back to the system, and to get them again takes longer than most problems do.
bytes(30 << 20)


class Engine(Enum):
    LINEAR = auto()  # each product of atoms is an unknown of its own
    UNSCALED = auto()  # the same, as if each positive parameter were 1; so its core is only a guess
    PLAIN_CELLS = auto()  # nlsat on the formulas as they stand, which answers most questions, and soonest
    CELLS = auto()  # nlsat after z3 has solved equations and factored, with Brown's order of the unknowns
    CELLS_BY_DEGREE = auto()
    LINEARISING = auto()


class Method(NamedTuple):
    engine: Engine
    steps: int  # z3's own, so that the answer does not depend on the machine's load


class Answer(NamedTuple):
    """If z3 cannot tell, there is no core and the formulas are not known to be consistent."""

    core: list[int] | None = None  # the places of formulas that contradict each other
    consistent: bool = False


class _Script:
    """Formulas in SMT-LIB."""

    def __init__(self, formulas: Sequence[Formula], engine: Engine) -> None:
        self.linear, self.unscaled = engine in (Engine.LINEAR, Engine.UNSCALED), engine is Engine.UNSCALED
        self.unknowns: dict[object, str] = {}
        self.lines: list[str] = []
        self.texts: dict[Formula, str] = {}
        self.products: dict[Monomial, str] = {}
        self.roots: dict[Atom, int] = {}
        for atom, root in () if self.linear else frozenset().union(*map(_roots, formulas)):
            self.roots[atom] = lcm(self.roots.get(atom, 1), root)
        for k, formula in enumerate(formulas):
            self.lines.append(f"(declare-const f{k} Bool)(assert (=> f{k} {self._text(formula)}))")

    def _unknown(self, key: object, signs: frozenset[int] | None) -> str:
        if key not in self.unknowns:
            label = self.unknowns[key] = f"x{len(self.unknowns)}"
            self.lines.append(f"(declare-const {label} {'Bool' if signs is None else 'Real'})")
            if signs is not None and signs <= NONNEGATIVE:
                self.lines.append(f"(assert ({'>' if signs == POSITIVE else '>='} {label} 0.0))")
        return self.unknowns[key]

    def _root(self, atom: Atom) -> str:
        """The unknown of which every power of the atom is a whole power."""
        new = atom not in self.unknowns
        label = self._unknown(atom, atom.signs)
        if new and atom.term.op == "number" and self.roots[atom] <= MAX_DEGREE:
            self.lines.append(f"(assert (= (* 1.0 {f'{label} ' * self.roots[atom]}) {atom.term.label}.0))")
        return label

    def _factors(self, monomial: Monomial) -> list[str]:
        if self.unscaled:
            monomial = frozenset(pair for pair in monomial if pair[0].signs != POSITIVE or pair[0].term.op != "name")
        if not monomial:
            return ["1.0"]
        if self.linear:
            return [self._abstract(monomial)]
        factors = []
        for atom, exponent in in_order(monomial):
            degree = int(exponent * self.roots[atom])
            if degree > MAX_DEGREE:
                factors.append(self._unknown((atom, exponent), monomial_signs(frozenset({(atom, exponent)}), {})))
            else:
                factors += [self._root(atom)] * degree
        return factors

    def _product(self, monomial: Monomial) -> str:
        if monomial not in self.products:
            self.products[monomial] = " ".join(self._factors(monomial))
        return self.products[monomial]

    def _abstract(self, monomial: Monomial) -> str:
        """An unknown with the signs of the product, which is zero just where a factor is."""
        if monomial in self.unknowns:
            return self.unknowns[monomial]
        label = self._unknown(monomial, monomial_signs(monomial, {}))
        factors = [frozenset({(atom, 1)}) for atom, _ in in_order(monomial) if 0 in atom.signs]
        if factors and factors != [monomial]:
            zero = " ".join(f"(= {self._abstract(factor)} 0.0)" for factor in factors)
            self.lines.append(f"(assert (= (= {label} 0.0) (or false {zero})))")
        return label

    def _compare(self, value: Polynomial, relation: str) -> str:
        """Where an atom divides, it is zero and so are its terms, or it is not and may be multiplied away."""
        divisors = None if self.linear else frozenset(x for monomial in value.terms for x in monomial if x[1] <= 0)
        if not divisors:
            terms = [f"(* {c} {self._product(monomial)})" for monomial, c in _written_terms(value)]
            return f"({relation} (+ 0.0 0.0 {' '.join(terms)}) 0.0)"
        atom, exponent = min(in_order(divisors), key=lambda pair: pair[1])
        power = -exponent if atom.signs <= NONNEGATIVE else -exponent + exponent % 2
        cleared = (value * Polynomial.product({atom: power})).cancelled({atom: POSITIVE})
        without = Polynomial(term for term in value.terms.items() if atom not in dict(term[0]))
        return f"(ite (= {self._root(atom)} 0.0) {self._compare(without, relation)} {self._compare(cleared, relation)})"

    def _text(self, formula: Formula) -> str:
        if formula not in self.texts:
            if isinstance(formula, Literal):
                written = self._compare(formula.polynomial, _RELATIONS[tuple(sorted(formula.signs))])
            elif isinstance(formula, Junction):
                neutral = "true" if formula.op == "and" else "false"
                written = f"({formula.op} {neutral} {' '.join(map(self._text, formula.parts))})"
            else:
                label = self._unknown(formula.term, None)
                written = label if formula.holds else f"(not {label})"
            self.texts[formula] = written
        return self.texts[formula]


@lru_cache(maxsize=1 << 14)
def _roots(formula: Formula) -> frozenset[tuple[Atom, int]]:
    """Each atom, with the denominators of its exponents."""
    monomials = (x for end in ends(formula) if isinstance(end, Literal) for x in end.polynomial.terms)
    return frozenset((atom, exponent.denominator) for monomial in monomials for atom, exponent in monomial)


@lru_cache(maxsize=1 << 14)
def _written_terms(value: Polynomial) -> list[tuple[Monomial, str]]:
    return [(monomial, _rational(coefficient)) for monomial, coefficient in value.ordered()]


def _rational(value: fmpq) -> str:
    size = f"{abs(value.p)}.0" if value.q == 1 else f"(/ {abs(value.p)}.0 {value.q}.0)"
    return size if value >= 0 else f"(- {size})"


class _Loaded(NamedTuple):
    """A solver that has read some formulas. Each counts only while its flag is assumed."""

    method: Method
    flags: dict[int, Any]  # by the place of the formula
    script: _Script
    solver: Any

    def serves(self, places: Sequence[int], method: Method) -> bool:
        """Not for a small part of its formulas, since the others slow it."""
        return method == self.method and 2 * len(places) >= len(self.flags) and self.flags.keys() >= set(places)


class Oracle:
    """Answers for any part of some formulas. It has a context of its own, since what z3 has seen before sways it."""

    def __init__(self, formulas: Sequence[Formula]) -> None:
        import z3

        self.formulas, self.z3, self.context = formulas, z3, z3.Context()
        self.flags: list[Any] = []
        self.last: _Loaded | None = None

    def _tactic(self, engine: Engine) -> Any:
        if engine is Engine.PLAIN_CELLS:
            return self.z3.Then("simplify", "elim-term-ite", "tseitin-cnf", "nlsat", ctx=self.context)
        return self.z3.With("qfnra-nlsat", variable_ordering_strategy=int(engine is Engine.CELLS), ctx=self.context)

    def _solver(self, method: Method) -> Any:
        z3 = self.z3
        if method.engine in (Engine.PLAIN_CELLS, Engine.CELLS, Engine.CELLS_BY_DEGREE):
            solver = self._tactic(method.engine).solver()
            solver.set(unsat_core=True)
        else:
            solver = z3.SimpleSolver(self.context)
            solver.set("arith.nl.optimize_bounds", False)
        solver.set(rlimit=method.steps, timeout=_TIMEOUT, ctrl_c=False)
        return solver

    def _load(self, places: Sequence[int], method: Method) -> _Loaded:
        script = _Script([self.formulas[k] for k in places], method.engine)
        solver = self._solver(method)
        solver.from_string("\n".join(script.lines))
        self.flags += [self.z3.Bool(f"f{k}", self.context) for k in range(len(self.flags), len(places))]
        return _Loaded(method, dict(zip(places, self.flags, strict=False)), script, solver)

    def ask(self, places: Sequence[int], method: Method, among: Sequence[int] = ()) -> Answer:
        """`among` are a few more formulas than these, if other parts of those are to follow."""
        if not (self.last and self.last.serves(places, method)):
            self.last = self._load(among or places, method)
        _, flags, _, solver = self.last
        # The flags go in as they are: the wrapper's casts would cost more than a small problem does.
        assumed = (self.z3.Ast * len(places))(*(flags[place].ast for place in places))
        found = self.z3.Z3_solver_check_assumptions(self.context.ref(), solver.solver, len(places), assumed)
        if found != self.z3.Z3_L_FALSE:
            return Answer(consistent=found == self.z3.Z3_L_TRUE)
        loaded = list(flags)
        return Answer(sorted(loaded[int(flag.decl().name()[1:])] for flag in solver.unsat_core()))

    def broken(self, places: Sequence[int]) -> Iterator[int]:
        """The formulas that fail on the example behind the last answer; first those that it says most about."""
        values = self._values()
        ordered = sorted(places, key=lambda k: len(self._atoms[k].difference(values)))
        return (k for k in ordered if not _holds(self.formulas[k], values))

    @cached_property
    def _atoms(self) -> list[frozenset[Atom]]:
        return [frozenset(atoms_of(formula)) for formula in self.formulas]

    def _values(self) -> Values:
        z3, (_, _, script, solver) = self.z3, cast(_Loaded, self.last)
        model = solver.model()
        found = {each.name(): model[each] for each in model.decls()}
        values: Values = {}
        for key, label in script.unknowns.items():
            if z3.is_bool(value := found.get(label)):
                values[key] = z3.is_true(value)
            elif value is not None and isinstance(key, Atom):
                rational = value.approx(20) if z3.is_algebraic_value(value) else value
                with suppress(OverflowError, ValueError):  # too many digits for a float, or for an int
                    values[key] = float(Fraction(rational.as_string())) ** script.roots[key]
        return values


def _holds(formula: Formula, values: Values) -> bool:
    """Roughly. An atom that has no value yet counts as 1."""
    if isinstance(formula, Junction):
        return (all if formula.op == "and" else any)(_holds(part, values) for part in formula.parts)
    if not isinstance(formula, Literal):
        return values.get(formula.term) == formula.holds
    try:
        terms = [c * prod(_power(*each, values) for each in powers) for c, powers in _in_floats(formula.polynomial)]
    except OverflowError:
        return False
    total, noise = sum(terms), 1e-9 * sum(map(abs, terms))
    return (total > noise) - (total < -noise) in formula.signs


@lru_cache(maxsize=1 << 12)
def _in_floats(value: Polynomial) -> list[tuple[float, list[tuple[Atom, float]]]]:
    """Its coefficients and exponents. Each polynomial is evaluated on many examples."""
    return [(float(c), [(atom, float(k)) for atom, k in monomial]) for monomial, c in value.ordered()]


def _power(atom: Atom, exponent: float, values: Values) -> float:
    base = float(atom.term.label) if atom.term.op == "number" else values.get(atom, 1.0)
    return float(base**exponent) if base else 0.0

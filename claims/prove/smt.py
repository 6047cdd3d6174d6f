"""Asks z3 which formulas contradict each other. Its word only guides the search for a certificate."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from math import lcm, prod

import z3

from claims.kernel.proof.formulas import Formula, Junction, Literal
from claims.kernel.proof.polynomial import NONNEGATIVE, POSITIVE, Atom, Monomial, Polynomial, monomial_signs
from claims.kernel.terms import Expr
from claims.prove.given import atoms_of, ends

MAX_DEGREE = 12
_RELATIONS = {(0,): "=", (1,): ">", (-1,): "<", (0, 1): ">=", (-1, 0): "<=", (-1, 1): "distinct"}
# Effort is counted in z3's own steps, so that a verdict does not depend on the machine's load. The timeout is a last
# resort against the few loops of z3 that count no step.
_TIMEOUT = 20_000  # milliseconds


class _Script:
    """Formulas in SMT-LIB. If `linear`, each product of atoms is an unknown of its own."""

    def __init__(self, formulas: Sequence[Formula], linear: bool) -> None:
        self.linear = linear
        self.unknowns: dict[object, str] = {}
        self.preamble: list[str] = []
        self.roots: dict[Atom, int] = {}
        self.texts: dict[Formula, str] = {}
        literals = {end for formula in formulas for end in ends(formula) if isinstance(end, Literal)}
        for atom, exponent in {pair for each in literals for monomial in each.polynomial.terms for pair in monomial}:
            self.roots[atom] = lcm(self.roots.get(atom, 1), exponent.denominator)

    def _unknown(self, key: object, signs: frozenset[int] | None) -> str:
        if key not in self.unknowns:
            label = self.unknowns[key] = f"x{len(self.unknowns)}"
            self.preamble.append(f"(declare-const {label} {'Bool' if signs is None else 'Real'})")
            if signs is not None and signs <= NONNEGATIVE:
                self.preamble.append(f"(assert ({'>' if signs == POSITIVE else '>='} {label} 0.0))")
        return self.unknowns[key]

    def _root(self, atom: Atom) -> str:
        """The unknown of which every power of the atom is a whole power."""
        new = atom not in self.unknowns
        label = self._unknown(atom, atom.signs)
        if new and atom.term.op == "number" and self.roots[atom] <= MAX_DEGREE:
            self.preamble.append(f"(assert (= (* 1.0 {f'{label} ' * self.roots[atom]}) {atom.term.label}.0))")
        return label

    def _product(self, monomial: Monomial) -> list[str]:
        if not monomial:
            return []
        if self.linear:
            return [self._abstract(monomial)]
        factors = []
        for atom, exponent in sorted(monomial, key=_pair_order):
            degree = int(exponent * self.roots[atom])
            if degree > MAX_DEGREE:
                factors.append(self._unknown((atom, exponent), monomial_signs(frozenset({(atom, exponent)}), {})))
            else:
                factors += [self._root(atom)] * degree
        return factors

    def _abstract(self, monomial: Monomial) -> str:
        new = monomial not in self.unknowns
        label = self._unknown(monomial, monomial_signs(monomial, {}))
        factors = [atom for atom, _ in sorted(monomial, key=_pair_order) if 0 in atom.signs]
        if new and factors and monomial != frozenset({(factors[0], 1)}):
            zero = " ".join(f"(= {self._abstract(frozenset({(atom, 1)}))} 0.0)" for atom in factors)
            self.preamble.append(f"(assert (= (= {label} 0.0) (or false {zero})))")
        return label

    def _compare(self, value: Polynomial, relation: str) -> str:
        """Where an atom divides, it is zero and so are its terms, or it is not and may be multiplied away."""
        lowest = [pair for monomial in value.terms for pair in monomial if pair[1] <= 0 and not self.linear]
        if lowest:
            atom, exponent = min(lowest, key=lambda pair: (pair[1], _pair_order(pair)))
            power = -exponent if atom.signs <= NONNEGATIVE else -exponent + exponent % 2
            cleared = (value * Polynomial.product({atom: power})).cancelled({atom: POSITIVE})
            without = Polynomial(term for term in value.terms.items() if atom not in dict(term[0]))
            return f"(ite (= {self._root(atom)} 0.0) {self._compare(without, relation)} {self._compare(cleared, relation)})"
        terms = (
            f"(* {_rational(Fraction(int(c.p), int(c.q)))} {' '.join(self._product(m)) or '1.0'})"
            for m, c in value.ordered()
        )
        return f"({relation} (+ 0.0 0.0 {' '.join(terms)}) 0.0)"

    def text(self, formula: Formula) -> str:
        if formula not in self.texts:
            if isinstance(formula, Literal):
                written = self._compare(formula.polynomial, _RELATIONS[tuple(sorted(formula.signs))])
            elif isinstance(formula, Junction):
                neutral = "true" if formula.op == "and" else "false"
                written = f"({formula.op} {neutral} {' '.join(map(self.text, formula.parts))})"
            else:
                label = self._unknown(formula.term, None)
                written = label if formula.holds else f"(not {label})"
            self.texts[formula] = written
        return self.texts[formula]


@lru_cache(maxsize=1 << 14)
def _name(term: Expr) -> str:
    return repr(term)


def _pair_order(pair: tuple[Atom, object]) -> str:
    return _name(pair[0].term)


def _rational(value: Fraction) -> str:
    size = (
        f"{abs(value.numerator)}.0" if value.denominator == 1 else f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    )
    return size if value >= 0 else f"(- {size})"


def _solve(
    script: _Script, formulas: Sequence[Formula], method: str, effort: int
) -> tuple[z3.Solver, z3.CheckSatResult]:
    lines = [f"(declare-const f{k} Bool)(assert (=> f{k} {script.text(each)}))" for k, each in enumerate(formulas)]
    context = _context()
    if method.startswith("nlsat"):
        options = {"variable_ordering_strategy": int(method[5:] or 0)}
        solver = z3.With(z3.Tactic("qfnra-nlsat", context), **options).solver()
        solver.set(unsat_core=True)
    else:
        solver = z3.SimpleSolver(context)
        solver.set("arith.nl.optimize_bounds", False)
    solver.set(rlimit=effort, timeout=_TIMEOUT, ctrl_c=False)
    solver.from_string("\n".join(script.preamble + lines))
    return solver, solver.check(*(_flag(k) for k in range(len(formulas))))


def _core(solver: z3.Solver) -> list[int]:
    return sorted(int(each.decl().name()[1:]) for each in solver.unsat_core())


def ask(formulas: Sequence[Formula], method: str, effort: int) -> list[int] | bool:
    """The places of formulas that contradict each other; or False if they do not, and True if z3 cannot tell."""
    solver, answer = _solve(_Script(formulas, method == "linear"), formulas, method, effort)
    return _core(solver) if answer == z3.unsat else bool(answer == z3.unknown)


def step(
    formulas: Sequence[Formula], chosen: Sequence[int], methods: Sequence[tuple[str, int]]
) -> tuple[list[int] | None, list[int]]:
    """A contradiction among the chosen; or else others that an example of the chosen breaks, the nearest first."""
    some = [formulas[k] for k in chosen]
    for method, effort in methods:
        script = _Script(some, linear=False)
        solver, answer = _solve(script, some, method, effort)
        if answer == z3.unsat:
            return [chosen[k] for k in _core(solver)], []
        if answer == z3.sat:
            values = _values(script, solver.model())
            others = [k for k in range(len(formulas)) if k not in chosen and not _holds(formulas[k], values)]
            return None, sorted(others, key=lambda k: sum(atom not in values for atom in atoms_of(formulas[k])))
    return None, []


def _values(script: _Script, model: z3.ModelRef) -> dict[object, float]:
    found = {each.name(): model[each] for each in model.decls()}
    values: dict[object, float] = {}
    for key, label in script.unknowns.items():
        if z3.is_bool(value := found.get(label)):
            values[key] = z3.is_true(value)
        elif value is not None and isinstance(key, Atom):
            rational = value.approx(20) if z3.is_algebraic_value(value) else value
            with suppress(OverflowError):
                values[key] = float(rational.as_fraction()) ** script.roots[key]
    return values


def _holds(formula: Formula, values: dict[object, float]) -> bool:
    """Roughly. An atom that has no value yet counts as 1."""
    if isinstance(formula, Junction):
        return (all if formula.op == "and" else any)(_holds(part, values) for part in formula.parts)
    if not isinstance(formula, Literal):
        return values.get(formula.term) == formula.holds
    try:
        terms = [float(c) * prod(_power(*pair, values) for pair in m) for m, c in formula.polynomial.terms.items()]
    except OverflowError:
        return False
    total, noise = sum(terms), 1e-9 * sum(map(abs, terms))
    return (total > noise) - (total < -noise) in formula.signs


def _power(atom: Atom, exponent: Fraction | int, values: dict[object, float]) -> float:
    base = float(atom.term.label) if atom.term.op == "number" else values.get(atom, 1.0)
    return float(base ** float(exponent)) if base else 0.0


@lru_cache(maxsize=4096)
def _flag(place: int) -> z3.BoolRef:
    return z3.Bool(f"f{place}", _context())


@lru_cache(maxsize=1)
def _context() -> z3.Context:
    return z3.Context()

"""Equations between vectors, however they are spelled, and what follows from them."""

from collections.abc import Iterator
from itertools import permutations

from claims.kernel.proof import words
from claims.kernel.proof.formulas import Junction, Literal, Proposition
from claims.kernel.proof.normal import unit
from claims.kernel.proof.polynomial import NONNEGATIVE, NOUGHT, POSITIVE, Atom, Polynomial
from claims.kernel.terms import MATRICES, NORMS, Expr, Kind, X, binder, call, logic, name, number
from claims.prove.given import ends
from claims.prove.rules.loops import vectorised
from claims.prove.theory import Theory

MAX_REWRITES = 60
_ZERO = number(0)


def hole(kind: Kind) -> Expr:
    return name(f"_{kind}", kind)


def _vector_equation(theory: Theory, proposition: Proposition, age: int) -> None:
    """A statement about every index may say that a vector is zero, on a set or everywhere."""
    loop, normal = proposition.term, theory.normal
    index = name("_", loop.index.kind)
    body = normal.formula(loop.body_at(index))
    for part in body.parts if isinstance(body, Junction) and body.op == "or" else [body]:
        if isinstance(part, Literal) and part.signs == NOUGHT and (u := vectorised(part.polynomial.term(), index)):
            if part is body:
                theory.use("only zero has norm zero/vector", {"u": u}, age)
            for kept in list(theory.stock.sets.values()) if u.kind == "d" else ():
                same = binder("all", "_", kept, logic("==", call("at", u, index), _ZERO))
                if normal.formula(same) == Proposition(loop, True):
                    theory.use("only zero has norm zero/on a set", {"u": u, "T": kept}, age)
    for inner, outer in permutations(theory.stock.sets.values(), 2):
        if normal.formula(binder("all", "_", inner, logic("in", name("_", "column"), outer))) == Proposition(
            loop, True
        ):
            theory.use("inclusion", {"T": inner, "U": outer}, age + 1)


def _matrix_equations(theory: Theory) -> Iterator[Expr]:
    for term in list(theory.stock.written):
        if term.op == "all" and term.body.op == "all" and (test := term.body.body).op == "==":
            sides = [x.args[0].args[0] for x in test.args if x.op == "at" and x.args[0].op == "column"]
            if sides and all(
                side.kind in MATRICES and not side.names & {term.label, term.body.label} for side in sides
            ):
                yield sides[0] - sides[-1] if len(sides) == 2 else sides[0]


def _is_tested(theory: Theory, norm: Expr, age: int) -> bool:
    atom = Atom(norm, NONNEGATIVE)
    found = [*ends(theory.denial), *(end for end in theory.stock.literals(age) if end.signs == NOUGHT)]
    settled = Literal(Polynomial.of(*atom), POSITIVE) in theory.givens
    return not settled and any(isinstance(end, Literal) and end.polynomial == Polynomial.of(*atom) for end in found)


def recognise(theory: Theory) -> None:
    """Tie every way to say that a vector is zero to its Euclidean norm."""
    stock = theory.stock
    for proposition in stock.propositions("all", theory.level + 1):
        if theory.first_time("equation", proposition.term, len(stock.sets)):
            _vector_equation(theory, proposition, stock.ends[proposition])
    for matrix in _matrix_equations(theory):
        for vector in (
            stock.vectors("n" if matrix.kind[1] == "n" else "d") if theory.first_time(matrix, theory.level) else ()
        ):
            theory.use("the zero matrix", {"M": matrix, "u": vector})
            theory.equations[matrix @ vector] = True
    by_vector: dict[Expr, list[Expr]] = {}
    for norm in stock.of(*NORMS):
        by_vector.setdefault(norm.args[0], []).append(norm)
    for vector, norms in by_vector.items():
        tested = [norm for norm in norms if _is_tested(theory, norm, 0)]
        central = sum(stock.terms[norm.op][norm] == 0 for norm in norms)
        if tested or (central and theory.level >= 3) or (central > 1 and theory.level >= 2):
            assumed = any(Literal(theory.normal.number(norm), NOUGHT) in stock.ends for norm in tested)
            for norm in norms if len(norms) > 1 or (assumed and theory.level) or theory.level >= 3 else ():
                theory.use(f"only zero has norm zero/{norm.op}", {"u": vector}, 1)
            if tested and assumed:
                theory.equations[vector] = True
            elif theory.level >= 3:
                theory.equations.setdefault(vector, theory.level > 3)
    for size in stock.literals():
        if size.signs == NOUGHT and any(atom.term.op == "len" for atom in size.polynomial.atoms()):
            for kept in list(stock.sets.values()):
                if theory.normal.formula(logic("==", call("len", kept), _ZERO)) == size:
                    _empty(theory, kept)


def _empty(theory: Theory, kept: Expr) -> None:
    for vector in theory.stock.vectors("d"):
        theory.use("an empty set holds nothing", {"u": vector, "T": kept})
        theory.equations[Expr("on", "d", (vector, kept))] = True


def _partners(theory: Theory, kind: Kind) -> list[Expr]:
    """Vectors to take the inner product with."""
    stock, other = theory.stock, ("n" if kind == "d" else "d")
    own = stock.vectors(kind) + [unit(index) for index in stock.places(kind)]
    across = stock.vectors(other) + [unit(index) for index in stock.places(other)]
    return own + [(X if kind == "n" else X.T) @ vector for vector in across]


def _leading(theory: Theory, linear: words.Linear) -> words.Word | None:
    """The word to rewrite: rather one that ends in a minimiser or a free vector, and rather a long one."""

    def rank(word: words.Word) -> tuple[bool, bool, int, object]:
        base = word[-1].term
        own = base.op == "name" and base.label not in ("theta_star", "eps", "Y")
        return any(factor.term.op == "pinv" for factor in word), own, len(word), words.word_order(word)

    solvable = [word for word, c in linear.items() if len(c.terms) == 1 and POSITIVE in (c.signs(), (-c).signs())]
    return max(solvable, key=rank, default=None)


def _rewrite(theory: Theory, vector: Expr, term: Expr, age: int) -> None:
    linear = theory.normal.linear(vector)
    if not linear or (word := _leading(theory, linear)) is None:
        return
    old = words.word_term(word, vector.kind)
    moved = term.replace({old: old + (hole(vector.kind) - vector) / linear[word].term()})
    if moved is not term:
        terms = {"a": moved, "x": hole(vector.kind), "u": vector, "v": _ZERO * vector}
        theory.use("equals for equals", terms, age)


def consequences(theory: Theory) -> None:
    if not theory.level:
        return
    stock, budget = theory.stock, len(theory.givens) + MAX_REWRITES * theory.level
    for _ in range(min(theory.level + 1, 3)):
        for vector in [vector for vector, rewrites in theory.equations.items() if rewrites]:
            for term in stock.of(*NORMS, "dot", "at", "sum over", "max over", "min over", age=theory.level + 1):
                if len(theory.givens) < budget and stock.direction(vector) != _direction(theory, term):
                    _rewrite(theory, vector, term, stock.terms[term.op][term])
    for vector in list(theory.equations):
        for other in _partners(theory, vector.kind):
            products = theory.normal.number(call("dot", vector, other)).atoms()
            new = sum(atom not in stock.ages and 0 in atom.signs for atom in products)
            if products and new <= (theory.level - 1) * len(products) // 4:
                theory.use("zero is orthogonal to everything", {"u": vector, "v": other})
    if theory.level >= 2:
        _other_equalities(theory)


def _direction(theory: Theory, term: Expr) -> object:
    return theory.stock.direction(term.args[0]) if term.op == "norm2" else None


def _other_equalities(theory: Theory) -> None:
    """Equal indices, and a number that a hypothesis gives a value, inside atoms that hide them."""
    stock = theory.stock
    pairs = [end.term.args for end in stock.propositions("==") if end.holds]
    for given in list(theory.givens.values()):
        if given.fact == "hypothesis" and given.says.op == "==" and list(ends(given.formula)):
            pairs += [pair for pair in permutations(given.says.args) if pair[0].op == "name"]
    for old, new in pairs:
        for atom, age in list(stock.ages.items()):
            if atom.term is not old and old.label in atom.term.names and age <= 1:
                moved = atom.term.replace({old: hole(old.kind)})
                theory.use("equals for equals", {"a": moved, "x": hole(old.kind), "u": old, "v": new}, age)

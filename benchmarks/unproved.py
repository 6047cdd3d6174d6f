"""How many random, apparently true formulas the prover leaves: python benchmarks/unproved.py [COUNT [SEED [FAMILY...]]]

A formula is apparently true if some instance meets its hypotheses, and the search finds none on which it is false or
undefined. Every family gives its share of the COUNT formulas. One that is false only where the search does not look,
as at irrational points, counts against the prover; so those that are left are printed.
"""

import sys
from collections import Counter
from contextlib import suppress
from random import Random

from claims.audit.run import in_parallel
from claims.core.errors import BadInput
from claims.prove.proof import QUICK, prove
from claims.search.refute import refute
from claims.syntax.statement import Statement

TARGET = 0.03
VECTORS = ["Delta", "theta_star", "theta_hat", "v", "(X.T @ eps)"]
OF_VECTORS = ["({0} + {1})", "({0} - {1})", "{0}[S]", "{0}[Sc]", "(a * {0})", "({0} / n)", "(X.T @ X @ {0})"]
NUMBERS = ["a", "lam", "s", "1", "2", "norm1({0})", "norm2({0})", "norminf({0})", "norm0({0})", "dot({0}, {1})"]
NUMBERS += ["{0}[j]", "max({0})", "sum({0})", "min(abs({0}[k]) for k in S)", "sum({0}[k] * max({1}) for k in Sc)"]
OF_NUMBERS = ["({0} + {1})", "({0} - {1})", "({0} * {1})", "({0} / {1})", "abs({0})", "sqrt({0})", "log({0})"]
OF_NUMBERS += ["exp({0})", "({0})**2", "max({0}, {1})", "({0})**-1"]
DOMAINS = ["S", "Sc", "range(d)"]


def vector(random):
    return random.choice(VECTORS + OF_VECTORS).format(*random.choices(VECTORS, k=2))


def number(random, depth):
    if depth and random.random() < 0.7:
        return random.choice(OF_NUMBERS).format(number(random, depth - 1), number(random, depth - 1))
    return random.choice(NUMBERS).format(vector(random), vector(random))


def mixed(random):
    """Any comparisons of three terms, under connectives and quantifiers."""
    first, second, third = (number(random, random.randint(0, 2)) for _ in range(3))

    def comparison():
        left, right = random.sample([first, second, third, "0", f"{first} * {second}", f"{second} + {third}"], 2)
        return f"{left} {random.choice(['<=', '<', '>=', '!=', '=='])} {right}"

    def sentence():
        plain = comparison()
        loop = f"{random.choice(['all', 'any'])}({plain} for j in {random.choice(DOMAINS)})"
        return random.choice([plain, plain, loop, f"{plain} or {comparison()}", f"not ({plain} and {comparison()})"])

    return sentence(), [sentence() for _ in range(random.randint(0, 2))]


def norms(random):
    """Inequalities between sizes of two vectors, of their parts and of their sums."""
    u, w = random.sample(VECTORS, 2)
    parts = [u, u, w, f"{u}[S]", f"{u}[Sc]", f"({u} + {w})", f"({u} - {w})"]

    def size():
        norm = f"{random.choice(['norm1', 'norm2', 'norminf'])}({random.choice(parts)})"
        return random.choice(["", "", "", "2 * ", "sqrt(d) * ", "sqrt(s) * ", "d * "]) + norm

    def inequality():
        squares = [f"abs(dot({u}, {w}))", f"dot({u}, {w})", f"norm2({random.choice(parts)})**2"]
        sides = [(size(), size()), (size(), f"{size()} + {size()}"), (random.choice(squares), f"{size()} * {size()}")]
        return " <= ".join(random.choice(sides))

    return inequality(), [inequality() for _ in range(random.randint(0, 2))]


def loops(random):
    """Sums, extremes and quantifiers over coordinates, against each other and against norms."""
    u, w = random.sample(VECTORS, 2)
    domain = random.choice(DOMAINS)
    bodies = [f"{u}[k]", f"abs({u}[k])", f"{u}[k]**2", f"abs({w}[k])", f"{u}[k] * {w}[k]", f"abs({u}[k] + {w}[k])"]

    def term():
        over = random.choice([domain, domain, "range(d)"])
        loop = f"{random.choice(['sum', 'sum', 'max', 'min'])}({random.choice(bodies)} for k in {over})"
        return random.choice([loop, loop, loop, f"norm1({u})", f"norminf({u})", f"norm2({u})**2", "a", "d * a", "0"])

    def sentence():
        relation = random.choice(["<=", ">=", "<", "=="])
        each = f"{random.choice(bodies)} {relation} {random.choice([term(), random.choice(bodies)])}"
        return random.choice(
            [f"{term()} {relation} {term()}", f"{random.choice(['all', 'any'])}({each} for k in {domain})"]
        )

    return sentence(), [sentence() for _ in range(random.randint(0, 1))]


def probabilities(random):
    """Probabilities of events about the noise, against each other and against tail bounds."""
    forms = ["norminf(X.T @ eps)", "abs((X.T @ eps)[j])", "(X.T @ eps)[j]", "max(X.T @ eps)", "norminf(eps)"]
    forms = random.sample([*forms, "dot(X @ v, eps)", "abs(dot(X @ v, eps))", "norm1(X.T @ eps)"], 2)

    def simple():
        return f"{random.choice(forms)} {random.choice(['>=', '>', '<='])} {random.choice(['t', 't', '2 * t'])}"

    first, second = simple(), simple()
    events = [first, second, f"{first} and {second}", f"{first} or {second}", f"not {first}"]
    left, right, third = (f"prob({event})" for event in random.sample(events, 3))
    variance = random.choice(["n", "2 * n", "n * (1 + norm1(v))**2"])
    tail = f"{random.choice(['1', '2', '2 * d', '2 * n'])} * exp(-t**2 / (2 * sigma**2 * {variance}))"
    bound = random.choice([right, right, f"{right} + {third}", f"1 - {right}", tail])
    return f"{left} <= {bound}", ["col_max <= 1"] if bound == tail else []


FAMILIES = {family.__name__: family for family in (mixed, norms, loops, probabilities)}
SHARES = {"mixed": 5, "norms": 2, "loops": 2, "probabilities": 1}


def seems_true(tally):
    return bool(tally.counts["holds"]) and not tally.counterexamples and not tally.counts["undefined"]


def outcome(statement):
    """Whether it is proved, or None unless it is apparently true. A proof spares the longer search."""
    if not seems_true(tally := refute(statement, rounds=0)):
        return None
    if prove(statement, effort=QUICK):
        return True
    if not seems_true(refute(statement, rounds=0.3, tally=tally)):
        return None
    if prove(statement):
        return True
    return False if seems_true(refute(statement, 1, tally=tally)) else None


def sample(family, seed):
    """The first apparently true formula of a seeded stream, and whether it is proved."""
    random = Random(f"{family} {seed}")
    while True:
        formula, assume = FAMILIES[family](random)
        with suppress(BadInput):  # vectors that are restricted differently cannot be compared
            statement = Statement(formula, tuple(assume), ("a",), ("v",))
            if formula not in assume and (proved := outcome(statement)) is not None:
                return family, statement, proved


def main(count=600, seed=0, *families):
    shares = {family: SHARES[family] for family in families or FAMILIES}
    counts = {family: int(count) * share // sum(shares.values()) for family, share in shares.items()}
    results = in_parallel(sample, [(family, f"{seed} {k}") for family in counts for k in range(counts[family])])
    left = [(family, statement) for family, statement, proved in results if not proved]
    by_family = Counter(family for family, _ in left)
    print(f"seed {seed}: {len(left)} of {len(results)} unproved, {len(left) / len(results):.1%}\n")
    for family, drawn in counts.items():
        print(f"{family}: {by_family[family]} of {drawn}")
    print("\n| Unproved | Given |\n|---|---|")
    for _, statement in left:
        print(f"| `{statement.formula}` | {', '.join(f'`{each}`' for each in statement.assume)} |")
    return int(len(left) >= TARGET * len(results))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

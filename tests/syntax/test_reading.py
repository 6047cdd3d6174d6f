"""Formula text, in names that clash with each other and with the notation, has the value that NumPy gives it."""

import random
from fractions import Fraction
from string import Formatter

import numpy as np
import numpy_reading
import pytest
from numpy_reading import Columns

from claims.core.errors import BadInput
from claims.kernel.evaluate.truth import FALSE, TRUE
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import Undefined
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement
from claims.syntax.stored.instances import read_instance

NAMES = [
    "T",
    "T",
    "T",
    "c",
    "e",
    "e1",
    "i",
    "k",
    "l",
    "i1",
    "I",
    "E",
    "theta",
    "b",
    "b_star",
    "sum",
    "re",
    "x_1",
    "top",
]
ROLES = ("scalar", "scalar", "whole", "vector", "vector", "set", "let set", "let number", "let vector", "let statement")
# For each kind: its leaves, and the forms that hold more terms. {i} is an index in sight, and {k} a new one.
GRAMMAR = {
    "number": (
        "{scalar}; {scalar}; {let number}; 2; 0; 1e1; 0.5; d; {vector}[{i}]; {vector}[{i}]; 2**{whole}",
        """{number} + {number}; {number}-{number}; {number}*{number}; {number}*-{number}; ({number}) / ({number});
        -{number}; ({number}); ({number})**{whole}; {scalar}**{whole}*{number}; {vector}[{i}]**{whole}; abs({number});
        2**-{whole} * {number}; {scalar}**2; norm1({d}); dot({d}, {d}); max({d}); sum({d}); len({columns});
        sum({number} for {k} in {domain}); max({number} for {k} in {domain} if {statement});
        min({number} for {k} in {domain} for {m} in {inner} if {k} != {m});
        max({number} for {k} in {domain} for {m} in {inner} if {statement});
        sum({number} for {k} in {domain} if {statement} for {m} in {inner})""",
    ),
    "d": (
        "{vector}; {vector}; {let vector}; theta_star",
        "{d} + {d}; ({number}) * ({d}); ({d})*({d}); -({d}); abs({d}); X.T @ X @ ({d}); eye(d) @ ({d})",
    ),
    "columns": (
        "{set}; {let set}; {let set}; S; where({vector} >= {vector}[{i}])",
        """~{columns}; ({columns} | {columns}); ({columns} & {columns}); supp({d}); where({test});
        where({statement} for {k} in {domain}); where({statement} for {k} in {domain} if {statement})""",
    ),
    "domain": ("range(d); {columns}", "{columns}; range(d)"),
    "test": (
        "{d} {relation} {number}; {d} {relation} {d}; {number} {relation} {d} {relation} {number}",
        """({test}) and ({test}); {test} and {test}; {test} or {test}; not {test}; ({test}) & ({test}); ~({test});
        ({test}) | ({test}); {test} and {statement}; {d} {relation} {number}""",
    ),
    "statement": (
        "{number} {relation} {number}; {i} in {columns}; {i} != {i}; {let statement}",
        """({statement} and {statement}); ({statement} or {statement}); (not {statement}); all({test}); any({test});
        all({statement} for {k} in {domain}); any({statement} for {k} in {domain} if {statement});
        {number} {relation} {number} {relation} {number}; {columns} <= {columns}""",
    ),
    "relation": ("<=; <; ==; !=; !=; >=; >",) * 2,
}
LET = {"let set": "columns", "let number": "number", "let vector": "d", "let statement": "statement"}
PLAIN = {"let set": "S", "let number": "n", "let vector": "theta_star", "let statement": "n > 1"}


def source(draw, names, kind, depth, indices=("j",)):
    """An index may take any name, and so hide a declared one or an outer index."""
    form = draw.choice(GRAMMAR[kind][depth > 0].split(";")).strip()
    k, m = draw.sample(["j", "j", "i", "k", "l", "r", "I", "e"], 2)
    m = "m" if m == k else m
    first = (*indices, k, k) if "{k}" in form else indices
    inside = (*first, m) if "{m}" in form else first
    text = ""
    for before, field, _, _ in Formatter().parse(form):
        text += before
        if field in ("domain", "inner"):
            text += source(draw, names, "domain", depth - 1, indices if field == "domain" else first)
        elif field in GRAMMAR:
            text += source(draw, names, field, depth - 1, inside)
        elif field in ROLES:
            text += draw.choice(names.get(field) or [PLAIN[field]])
        else:
            text += {"i": draw.choice(indices), "k": k, "m": m, None: ""}[field]
    return text


def claim(draw):
    """A setting, the same names for NumPy, and an instance."""
    labels = list(dict.fromkeys(draw.sample(NAMES, len(NAMES))))
    names, let = {}, []
    for role, label in zip(ROLES, draw.sample(labels[: len(ROLES)], len(ROLES)), strict=True):
        if role in LET:
            let.append(f"{label} = {source(draw, names, LET[role], 1)}")
        names.setdefault(role, []).append(label)
    n, d = draw.randint(1, 2), draw.randint(2, 3)

    def entries(*shape):
        return np.array([Fraction(draw.choice([0, 0, 1, -1, 2, 3])) for _ in range(np.prod(shape))]).reshape(shape)

    values = {"X": entries(n, d), "theta_star": entries(d), "eps": entries(n), "lam": Fraction(1)}
    values |= {label: entries(1)[0] for label in names["scalar"] + names["whole"]}
    values |= {label: entries(d) for label in names["vector"]}
    data = {label: np.asarray(x).astype(str).tolist() for label, x in values.items()}
    data |= {names["set"][0]: [k for k in range(d) if draw.random() < 0.6], "j": draw.randrange(d)}
    values |= {label: Columns(data[label], d) for label in names["set"]} | {"j": data["j"]}
    values |= {"n": Fraction(n), "d": Fraction(d), "S": Columns(map(int, np.flatnonzero(values["theta_star"])), d)}
    for definition in let:
        label, _, body = definition.partition(" = ")
        values[label] = numpy_reading.value(body, values)
    scalars, vectors = (*names["scalar"], *names["whole"]), tuple(names["vector"])
    every = " + ".join([*scalars, *(f"{label}[j]" for label in vectors), f"len({names['set'][0]})"])
    setting = Statement(f"{every} == 0", scalars=scalars, vectors=vectors, sets=tuple(names["set"]), let=tuple(let))
    return names, values, World(setting, read_instance(data, setting), Solver())


def computed(world, term):
    """None where the evaluator gives no rational value or no truth."""
    if term.is_statement:
        return {TRUE: True, FALSE: False}.get(world.truth(term))
    found = world.value(term)
    if term.is_set:
        return frozenset(found)
    return Fraction(int(found.p), int(found.q)) if hasattr(found, "q") else None


def compare_with_numpy(seed):
    draw, compared = random.Random(seed), 0
    for _ in range(60):
        try:
            names, values, world = claim(draw)
        except (BadInput, ZeroDivisionError, ValueError, TypeError, IndexError, UnboundLocalError):
            continue
        setting = world.setting
        for kind in ("number", "statement", "columns") * 5:
            text = source(draw, names, kind, draw.choice([1, 2, 2]))
            try:
                term = setting.read(text, None)
            except BadInput:  # as when an index hides a name that is then used
                continue
            assert setting.read(setting.write(term), None) is term, (text, setting)
            try:
                expected = numpy_reading.value(text, values)
                found = computed(world, term)
            except (ZeroDivisionError, ValueError, UnboundLocalError, Undefined):
                continue
            assert found is None or found == expected, (text, setting, values)
            compared += found is not None
    return compared


@pytest.mark.parametrize("seed", range(3))
def test_a_formula_has_the_value_that_numpy_gives_it_and_its_text_reads_back(seed):
    assert compare_with_numpy(seed) > 200

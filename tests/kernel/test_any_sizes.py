"""Random terms in sizes, matrices, sets and functions of the user's: each reading of them agrees with the others."""

import json
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
from flint import fmpq
from fuzzing import TotalWorld
from numpy_reading import Arrays
from sized_terms import ENTRIES, SIZE_PAIRS, Language

from claims.core.sorts import NUMBER, STATEMENT, Vectors
from claims.core.terms import every, listed
from claims.kernel.evaluate.expansion import UNKNOWNS, Expansion
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.truth import FALSE, TRUE, UNDECIDED, connective
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import Undefined, bounds
from claims.kernel.proof.definedness import fails, holds
from claims.kernel.proof.goal import ABSURD, Goal
from claims.kernel.proof.normal.formulas import written
from claims.kernel.proof.normal.polynomial import TooLarge
from claims.kernel.proof.normal.words import word_sum
from claims.kernel.proof.schemas import equal
from claims.syntax.statement import Statement
from claims.syntax.stored.instance_writer import instance_json
from claims.syntax.stored.instances import read_instance
from claims.syntax.write.latex import latex
from claims.syntax.write.pretty import pretty

pytestmark = pytest.mark.parametrize("sizes", SIZE_PAIRS, ids="".join)
counts = pytest.mark.parametrize("count", [100, pytest.param(1500, marks=pytest.mark.thorough)])


class FewVectors(World):
    """Takes three vectors for all of them. The laws of logic hold on any domain that is not empty."""

    def value(self, expr):
        if expr.op not in ("all", "any") or not expr.index.is_vector:
            return super().value(expr)
        length = len(self.instance.counts[expr.index.length])
        points = (listed(point[:length], expr.index.sort) for point in ([0, 0, 0], [1, -2, 0], [-1, 1, 3]))
        return connective((self.truth(expr.body_at(x)) for x in points), FALSE if expr.op == "all" else TRUE)


class Total(TotalWorld, FewVectors):
    pass


def exact_value(world, term):
    if term.is_statement:
        return {TRUE: True, FALSE: False}.get(world.truth(term))
    with suppress(Undefined):
        return Fraction(str(world.value(term)))
    return None


@counts
@pytest.mark.parametrize("repeats", [False, True])
def test_a_term_has_the_value_that_numpy_gives_it(sizes, repeats, count):
    language, compared = Language(Random(f"{sizes} {repeats}"), sizes), 0
    for _ in range(count // 10):
        short, whole = language.data(repeats)
        world, arrays = (
            language.world(short),
            Arrays(whole, dict(zip(sizes, map(len, (whole["w"], whole["e"])), strict=True))),
        )
        for term in language.terms([NUMBER, STATEMENT], 25):
            try:
                expected = arrays.value(term, {})
            except (KeyError, ZeroDivisionError, ValueError):
                continue
            if (found := exact_value(world, term)) is not None or not repeats:
                assert found == expected, (language.setting.write(term), short)
                compared += 1
    assert compared > count / 2


@counts
def test_counts_give_the_value_of_the_copies_or_none(sizes, count):
    language, compared = Language(Random(str(sizes)), sizes), 0
    for _ in range(count // 10):
        short, whole = map(language.world, language.data(repeats=True))
        for term in language.terms([NUMBER], 20):
            try:
                low, high = bounds(short.value(term))
            except Undefined:
                continue
            least, most = bounds(whole.value(term))
            assert max(low, least) <= min(high, most), language.setting.write(term)
            compared += 1
    assert compared > count


def is_normal(normal, term):
    """The statement that the term is its normal form."""
    if term.is_statement:
        return written(normal.formula(term))
    if term.is_number:
        return equal(term, normal.number(term).term())
    return equal(term, normal.set(term) if term.is_set else word_sum(normal.linear(term), term.sort))


@counts
def test_a_term_has_the_value_of_its_normal_form(sizes, count):
    language, seen = Language(Random(str(sizes)), sizes, with_vectors=True), Counter()
    normal = Goal((), ABSURD, language.setting.declared).normal
    worlds = [language.world(language.data()[0], Total) for _ in range(20)]
    for term in language.terms([NUMBER, NUMBER, NUMBER, STATEMENT, *language.sorts], 3 * count):
        with suppress(TooLarge):
            same = is_normal(normal, term)
            for world in language.draw.sample(worlds, 2):
                truths = {world.truth(same), world.truth(term) if term.is_statement else TRUE}
                assert truths != {TRUE, FALSE}, (language.setting.write(term), world.instance)
                seen[truths <= {TRUE, FALSE}] += 1
    assert seen[True] > 4 * count


@counts
def test_two_values_say_where_a_statement_is_true_and_where_it_is_false(sizes, count):
    language, seen = Language(Random(str(sizes)), sizes, with_vectors=True), Counter()
    for term in language.terms([STATEMENT], count):
        data = language.data()[0]
        total, truth = language.world(data, Total), language.world(data, FewVectors).truth(term)
        if {*(said := (total.truth(holds(term)), total.truth(fails(term))))} <= {
            TRUE,
            FALSE,
        } and truth is not UNDECIDED:
            assert said == (TRUE if truth is TRUE else FALSE, TRUE if truth is FALSE else FALSE), repr(term)
            seen[truth] += 1
    assert min(seen[TRUE], seen[FALSE]) > count / 5


@counts
def test_an_expansion_is_true_at_the_points_where_its_statement_is(sizes, count):
    language, seen = Language(Random(str(sizes)), sizes), Counter()
    coordinates = Statement("0 == 0", scalars=tuple(x.label for x in UNKNOWNS))
    for _ in range(6 * count):
        loop = language.loop("all", every(Vectors(language.draw.choice(sizes))), STATEMENT, 3, language.leaves)
        if not loop or loop.label not in loop.body.names:
            continue
        world = language.world(language.data()[0])
        expansion = Expansion(world)
        with suppress(Undefined):
            expanded = expansion.statement(holds(loop))
            for _ in range(4):
                point = {x.label: fmpq(language.draw.choice(ENTRIES)) for x in expansion.unknowns}
                truth = world.truth(loop.body_at(listed(point.values(), loop.index.sort)))
                found = World(coordinates, Instance(scalars=point)).truth(expanded)
                assert UNDECIDED in (truth, found) or (found is TRUE) == (truth is TRUE), (repr(loop), point)
                seen[truth] += 1
    assert min(seen[TRUE], seen[FALSE]) > count / 5


@counts
def test_every_style_prints_a_term_and_text_reads_back(sizes, count):
    language = Language(Random(str(sizes)), sizes, with_vectors=True)
    for term in language.terms([STATEMENT, NUMBER, *language.sorts], 2 * count):
        assert language.setting.read(source := language.setting.write(term), None) is term, source
        assert latex(term).count("{") == latex(term).count("}")
        assert pretty(term).count("(") == pretty(term).count(")")


@pytest.mark.parametrize("repeats", [False, True])
def test_an_instance_reads_back_from_json(sizes, repeats):
    language = Language(Random(str(sizes)), sizes)
    for _ in range(10):
        instance = read_instance(language.data(repeats)[0], language.setting)
        stored = json.loads(json.dumps(instance_json(instance, language.setting)))
        assert read_instance(stored, language.setting) == instance

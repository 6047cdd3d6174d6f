"""The normal form and the conditions of definedness, against the exact evaluator on random terms."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest
from fuzzing import SETTING, TotalWorld, instance, term, world

from claims.core.sorts import NUMBER
from claims.core.terms import logic, number
from claims.kernel.evaluate.truth import FALSE, TRUE, UNDEFINED
from claims.kernel.numbers import Undefined, signs
from claims.kernel.proof.definedness import fails, holds
from claims.kernel.proof.goal import Goal
from claims.kernel.proof.normal.formulas import written
from claims.kernel.proof.normal.polynomial import TooLarge
from claims.kernel.proof.normal.words import word_sum
from claims.kernel.proof.schemas import equal
from claims.solve.lasso import Solver

COUNTS = [150, pytest.param(5000, marks=pytest.mark.thorough)]


def normaliser(random):
    """It writes theta_hat by Delta and Y by eps, or the other way round."""
    return Goal((), SETTING.read(random.choice(["norm1(Delta) > 0", "norm1(eps) > 0", "0 == 0"]))).normal


def normal_term(normal, expr):
    if expr.is_number:
        return normal.number(expr).term()
    return normal.set(expr) if expr.is_set else word_sum(normal.linear(expr), expr.sort)


def cases(kind, count):
    """Each random term with a normaliser, and a few instances on which it has a value even where it is undefined."""
    random = Random(f"{kind} {count}")
    worlds = [TotalWorld(SETTING, instance(random), Solver()) for _ in range(count // 5)]
    for _ in range(count):
        yield term(random, kind, random.randint(2, 4)), normaliser(random), random.sample(worlds, 4)


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("kind", ["number", "d", "n", "nd", "dd", "nn", "set"])
def test_a_term_has_the_value_of_its_normal_form(kind, count):
    seen = Counter()
    for expr, normal, worlds in cases(kind, count):
        with suppress(TooLarge):
            same = equal(expr, normal_term(normal, expr))
            for each in worlds:
                seen[each.truth(same)] += 1
                assert not seen[FALSE], (SETTING.write(expr), each.instance)
    assert seen[TRUE] > 3 * count


@pytest.mark.parametrize("count", COUNTS)
def test_a_number_and_its_atoms_have_the_signs_that_the_normal_form_gives_them(count):
    seen = 0
    for expr, normal, worlds in cases("number", 2 * count):
        with suppress(TooLarge, Undefined):
            value = normal.number(expr)
            for part, allowed in [(expr, value.signs()), *value.atoms()]:
                for each in worlds:
                    least, greatest = signs(each.value(part))
                    assert allowed & {*range(least, greatest + 1)}, (SETTING.write(expr), each.instance)
                    seen += len(allowed) < 3
    assert seen > 4 * count


@pytest.mark.parametrize("count", COUNTS)
def test_a_statement_has_the_truth_of_its_normal_form(count):
    seen = Counter()
    for expr, normal, worlds in cases("statement", 2 * count):
        with suppress(TooLarge):
            other = written(normal.formula(expr))
            for each in worlds:
                seen[each.truth(expr), each.truth(other)] += 1
                assert not seen[TRUE, FALSE] + seen[FALSE, TRUE], (SETTING.write(expr), each.instance)
    assert min(seen[TRUE, TRUE], seen[FALSE, FALSE]) > 2 * count


@pytest.mark.parametrize("count", COUNTS)
def test_two_values_say_where_a_statement_is_true_and_where_it_is_false(count):
    random, seen = Random(count), Counter()
    for _ in range(2 * count):
        expr, plain = term(random, "statement", 3), world(random)
        total, truth = TotalWorld(SETTING, plain.instance, Solver()), plain.truth(expr)
        said = total.truth(holds(expr)), total.truth(fails(expr))
        if {*said} <= {TRUE, FALSE}:
            assert said == (TRUE if truth is TRUE else FALSE, TRUE if truth is FALSE else FALSE), SETTING.write(expr)
            seen[truth] += 1
    assert min(seen[TRUE], seen[FALSE], seen[UNDEFINED]) > count / 15


@pytest.mark.parametrize("count", COUNTS)
def test_a_probability_and_an_expectation_have_the_value_of_their_normal_form(count):
    random, seen = Random(count), Counter()
    for _ in range(count):
        op, kind = random.choice([("prob", "statement"), ("expectation", "number")])
        while not (inner := term(random, kind, 3)).names & SETTING.noisy:
            pass
        expr = SETTING.read(f"{op}({SETTING.write(inner)})", NUMBER)
        with suppress(TooLarge):
            same = logic("==", expr - normaliser(random).number(expr).term(), number(0))
            seen[world(random).truth(same)] += 1
            assert not seen[FALSE], SETTING.write(expr)
    assert seen[TRUE] > count / 2

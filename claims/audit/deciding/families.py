"""Looks for a family that refutes a rate. For each first member and shape, the factors solve a linear program."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import product

import z3
from flint import fmpq

from claims.core.model import SIZES
from claims.core.terms import Expr
from claims.kernel.evaluate.world import World
from claims.kernel.families.check import Conditions, certify, conditions
from claims.kernel.families.family import Factor, Family, Growth, K, NoLaw, Shape
from claims.kernel.numbers import Undefined
from claims.syntax.statement import Statement

_GROWTHS = (Growth(1, 1), Growth(0, 1), Growth(2, 2), Growth(1, 2), Growth(3, 3))
_MOST_SIZES = 4  # that grow in different ways; any further ones grow as the last of these
_MOST_SHAPES = 60
_MOST_MEMBERS = 12
_SLOWEST = Fraction(1, 12)  # the least power of a ratio
_STEPS = 200_000  # of z3, on one program


def shapes(statement: Statement) -> list[Shape]:
    """The simplest first."""
    sizes, found = statement.sizes, list[Shape]()
    partitions = [statement.free[label].sizes for label in statement.free_groups]
    matrices = [statement.free[label].sizes for label in statement.free_matrices] + [SIZES] * statement.uses_model
    for chosen in product((Growth(), *_GROWTHS), repeat=min(len(sizes), _MOST_SIZES)):
        growths = {size: chosen[min(k, len(chosen) - 1)] for k, size in enumerate(sizes)}
        grown = {size: growth for size, growth in growths.items() if growth.length}
        split = {count: Growth(1, 1) for whole, count in partitions if growths[whole].copies}
        in_blocks = any(all(size in grown and grown[size].copies for size in pair) for pair in matrices)
        for each in [grown | split, grown] if split else [grown]:
            found += [Shape(each, blocks=True), Shape(each)] if in_blocks else [Shape(each)]

    def cost(shape: Shape) -> tuple[int, int, int]:
        lengths = list(map(shape.length, sizes))
        return max(lengths, default=0), sum(map(shape.idles, shape.sizes)), sum(lengths)

    return sorted(found, key=cost)[:_MOST_SHAPES]


def _conditions(world: World, rate: Expr, shape: Shape) -> Conditions | None:
    try:
        return conditions(world, rate, shape)
    except (NoLaw, Undefined):
        return None


def distinct(statement: Statement, worlds: Iterable[World]) -> list[World]:
    """The first of those that have the same laws, with no growth and with blocks."""
    probes = Shape(), Shape(dict.fromkeys(statement.sizes, Growth(1, 1)), blocks=True)
    found: dict[object, World] = {}
    for world in worlds:
        if (plain := _conditions(world, statement.conclusion, probes[0])) is not None:
            found.setdefault((plain, _conditions(world, statement.conclusion, probes[1])), world)
    return list(found.values())[:_MOST_MEMBERS]


@lru_cache(maxsize=1)
def _context() -> z3.Context:
    """Apart from the prover's, whose answers depend on the terms that its context has seen."""
    return z3.Context()


@lru_cache(maxsize=4096)
def _factors(needed: Conditions) -> Mapping[Expr, Factor] | None:
    """Whole powers and square roots, which are easiest to read, or else any."""
    finest = _least_factors(needed, z3.Real)
    return finest and (_least_factors(needed, z3.Int) or finest)


def _least_factors(needed: Conditions, halves: Callable[[str, z3.Context], z3.ArithRef]) -> dict[Expr, Factor] | None:
    """Those with the least powers that meet the conditions. `halves` makes the unknown for twice a power."""
    names, slopes = sorted(needed.names, key=repr), dict(sorted(needed.logarithms, key=repr))
    context, bases = _context(), [K, *slopes]

    def exactly(x: Fraction | fmpq | int) -> z3.ArithRef:
        return z3.RealVal(str(x), context)

    unknown = {pair: halves(repr(pair), context) * exactly(Fraction(1, 2)) for pair in product(names, bases)}

    def power(factor: Factor, base: Expr) -> z3.ArithRef:
        own = (exactly(p) * unknown[label, base] for label in names if (p := factor.power_of(label)))
        return sum(own, exactly(factor.power_of(base)))

    def ordered(factors: Iterable[Factor]) -> list[Factor]:
        return sorted(factors, key=lambda factor: sorted(map(repr, factor.powers)))

    def unbounded(ratio: Factor) -> z3.BoolRef:
        logarithmic = sum((power(ratio, base) for base in slopes), exactly(0)) >= exactly(_SLOWEST)
        return z3.Or(power(ratio, K) >= exactly(_SLOWEST), z3.And(power(ratio, K) == 0, logarithmic))

    program = z3.Optimize(ctx=context)
    program.set(rlimit=_STEPS)
    program.add([power(unit, base) == 0 for unit in ordered(needed.units) for base in bases])
    for margin in ordered(needed.margins):
        losses = (z3.If(power(margin, base) < 0, power(margin, base) * exactly(p), 0) for base, p in slopes.items())
        program.add(sum(losses, power(margin, K)) >= 0)
    choices = sorted(map(ordered, needed.ratios), key=lambda ratios: [sorted(map(repr, r.powers)) for r in ratios])
    program.add(z3.Or(*(z3.And(*map(unbounded, ratios), context) for ratios in choices), context))
    sizes = {pair: z3.Real(f"size of {pair}", context) for pair in unknown}
    program.add([size >= sign * unknown[pair] for pair, size in sizes.items() for sign in (1, -1)])
    program.minimize(sum(sizes.values(), exactly(0)))
    if program.check() != z3.sat:
        return None
    solution = {pair: program.model().eval(x, model_completion=True).as_fraction() for pair, x in unknown.items()}
    found = {label: Factor.of((base, solution[label, base]) for base in bases) for label in names}
    return {label: factor for label, factor in found.items() if factor}


def refuting(rate: Expr, worlds: Sequence[World], tried: Iterable[Shape]) -> Iterator[tuple[World, Family]]:
    """First members with families that the kernel accepts."""
    for shape, world in product(tried, worlds):
        needed = _conditions(world, rate, shape)
        if needed and (factors := _factors(needed)) is not None:
            certify(world, rate, family := Family(shape, factors))
            yield world, family

"""Random terms made from the operations' signatures, over two sizes whose names clash with those that we use inside."""

from fractions import Fraction
from itertools import product

import numpy as np

from claims.core.operations import OPERATIONS
from claims.core.sorts import FUNCTION, NUMBER, SIZE_VARIABLES, STATEMENT, Indices, Matrices, Sets, Vectors, matched
from claims.core.terms import binder, call, every, identity, index_over, name, number, ones
from claims.kernel.evaluate.world import World
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement
from claims.syntax.stored.instances import read_instance

SIZE_PAIRS = [("m", "k"), ("i", "l"), ("r", "m"), ("h", "d"), ("d", "n"), ("k", "i")]
OF_THE_MODEL = ("re", "compat", "some", "prob", "expectation", "always", "integrable")  # these need its data
EXPONENTS = [2, 2, -1, Fraction(1, 2), Fraction(-1, 2), Fraction(1, 3)]
ENTRIES = (0, 0, 1, 1, -1, 2)
LISTED_AT = {"f": "a, x1", "g": "T", "u": "B"}  # where each function has a value of its own


class Language:
    """Without `with_vectors`, nothing ranges over all vectors."""

    def __init__(self, draw, sizes, with_vectors=False):
        self.draw, self.sizes, self.with_vectors = draw, sizes, with_vectors
        p, q = sizes
        self.setting = Statement(
            "a + f(a, x1) + g(T) + dot(e, I) + rank(A) + rank(B) + len(U) + norm1(w) + u(B) > 0",
            scalars=("a",),
            vectors=(f"x1:{p}", f"w:{p}", f"e:{q}", f"I:{q}"),
            sets=(f"T:{p}", f"U:{q}"),
            matrices=(f"A:{p},{q}", f"B:{p},{p}"),
            functions=("f", "g", "u"),
        )
        self.leaves = [name(label, sort) for label, sort in self.setting.declared]
        self.leaves += [*map(number, range(3)), *(make(size) for make in (name, ones, identity) for size in sizes)]
        self.leaves += [name("A", Matrices(p, q)).T, self.setting.read("a > 0")]
        self.arrays = [*map(Vectors, sizes), *(Matrices(*pair) for pair in product(sizes, repeat=2))]
        self.sorts = [NUMBER, STATEMENT, *map(Sets, sizes), *self.arrays]

    def terms(self, sorts, count, depth=3):
        return filter(None, (self.term(self.draw.choice(sorts), depth, self.leaves) for _ in range(count)))

    def term(self, sort, depth, leaves):
        """None if the draw needs an index outside every loop."""
        draw = self.draw
        if depth <= 0 or isinstance(sort, Indices) or draw.random() < 0.1:
            return draw.choice([leaf for leaf in leaves if leaf.sort is sort] or [None])
        for _ in range(4):
            looped = sort not in self.arrays and draw.random() < 0.25
            if found := (self.any_loop if looped else self.operation)(sort, depth, leaves):
                return found
        return None

    def operation(self, sort, depth, leaves):
        draw, fitting = self.draw, {}
        for op, signatures in OPERATIONS.items():
            for takes, gives in signatures if op not in (*OF_THE_MODEL, "part") else ():
                if (sizes := matched([(gives, sort)])) is not None:
                    sizes = {size: draw.choice(self.sizes) for size in SIZE_VARIABLES} | sizes
                    fitting.setdefault(op, []).append([each.resized(sizes) for each in takes])
        if sort is NUMBER and self.setting.functions and draw.random() < 0.15:
            label, takes = draw.choice(list(self.setting.free_functions.items()))
            op, args = "apply", [name(label, FUNCTION)]
        else:
            op, args = draw.choice(sorted(fitting)), []
            takes = draw.choice(fitting[op])
        args += [self.term(each, depth - 1, leaves) for each in takes]
        if op == "**":
            args[1] = number(draw.choice(EXPONENTS))
        return None if None in args else args[0] @ args[1] if op == "@" else call(op, *args)

    def any_loop(self, sort, depth, leaves):
        draw, size = self.draw, self.draw.choice(sort.sizes or self.sizes)
        if isinstance(sort, Sets):
            return self.loop("where", name(size), STATEMENT, depth, leaves)
        domains = [name(size), self.term(Sets(size), depth - 1, leaves) or name(size)]
        if sort is NUMBER:
            return self.loop(
                draw.choice(["sum over", "max over", "min over"]), draw.choice(domains), sort, depth, leaves
            )
        domains += [every(Sets(size)), *[every(Vectors(size))] * self.with_vectors]
        return self.loop(draw.choice(["all", "any"]), draw.choice(domains), sort, depth, leaves)

    def loop(self, op, domain, sort, depth, leaves):
        """Its index may hide a declared name or an outer index."""
        label = self.draw.choice([label for label in ("i", "k", "l", "x1", "x2", "T") if label not in self.sizes])
        inside = [leaf for leaf in leaves if label not in leaf.names] + [index_over(domain, label)] * 4
        body = self.term(sort, depth - (sort is NUMBER or domain.op != "every"), inside)
        return body and binder(op, label, domain, body)

    def data(self, repeats=False):
        """An instance as a file holds it, and the same with its copies written out."""
        draw, (p, q) = self.draw, self.sizes
        counts = {size: [draw.randint(1, 1 + repeats) for _ in range(draw.randint(1, 3 - repeats))] for size in (p, q)}
        short = {"a": draw.choice(ENTRIES)}
        whole = dict(short)
        for label, sort in self.setting.free.items():
            stored = array = self._entries([len(counts[size]) for size in sort.sizes])
            for axis, size in enumerate(sort.sizes):
                array = np.repeat(array, counts[size], axis)
            for data, value in ((short, stored), (whole, array)):
                data[label] = (np.flatnonzero(value) if isinstance(sort, Sets) else value).tolist()
        for label, arguments in LISTED_AT.items():
            for data in (short, whole):
                at = [data[argument] for argument in arguments.split(", ")]
                data[label] = [{"at": at, "value": 5}, {"at": "elsewhere", "value": -1}]
        return short | {"other counts": counts}, whole

    def _entries(self, shape):
        return np.array(self.draw.choices(ENTRIES, k=int(np.prod(shape)))).reshape(shape)

    def world(self, data, cls=World):
        return cls(self.setting, read_instance(data, self.setting), Solver())

"""The shape of every term: its kind, and its sizes by unification over the document."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from claims.core.sorts import Indices, Matrices, Sets, Sort, Vectors
from claims.document.expressions.syntax import ATOM, SYMBOL, Term
from claims.document.symbols.kinds import Costs, Typing, inferred, may_be_matrices, name_of

_AXES = {"V": 1, "R": 1, "M": 2, "S": 1, "I": 1}
_KINDS: dict[type[Sort], str] = {Vectors: "V", Matrices: "M", Sets: "S", Indices: "I"}


class Shape(NamedTuple):
    kind: str
    sizes: tuple[Hashable, ...] = ()
    may_be_matrix: bool = False  # of a symbol that only custom makes a vector


class Letter(NamedTuple):
    """A size that the document writes."""

    key: str


class Sizes:
    """Classes of equal sizes. Two different letters are never equal, and nor are two sizes of the table."""

    def __init__(self) -> None:
        self.parent: dict[Hashable, Hashable] = {}
        self.letters: dict[Hashable, str] = {}
        self.declared: dict[Hashable, str] = {}  # the table's name for a class
        self.apart: list[tuple[Hashable, ...]] = []  # the rows and the columns of a matrix that is not square

    def find(self, size: Hashable) -> Hashable:
        if size not in self.parent:
            self.parent[size] = size
            if isinstance(size, Letter):
                self.letters[size] = size.key
            elif isinstance(size, str):
                self.declared[size] = size
        while self.parent[size] != size:
            size = self.parent[size]
        return size

    def unify(self, first: Hashable, second: Hashable) -> None:
        a, b = self.find(first), self.find(second)
        if a == b or any(a in names and b in names for names in (self.letters, self.declared)):
            return
        if any({a, b} == {*map(self.find, pair)} for pair in self.apart):
            return
        self.parent[a] = b
        for names in (self.letters, self.declared):
            if a in names:
                names[b] = names.pop(a)


@dataclass
class Stretch:
    """Formulas in which each symbol keeps its shape."""

    roots: list[Term] = field(default_factory=list)
    declared: dict[str, Shape] = field(default_factory=dict)  # here or before
    tabled: dict[str, Shape] = field(default_factory=dict)
    indexed: dict[str, tuple[str, Shape]] = field(default_factory=dict)  # the index in a key of the table


def shape_of(sort: Sort) -> Shape:
    return Shape(_KINDS.get(type(sort), "N"), sort.sizes)


def declarations(root: Term) -> Iterator[tuple[str, Shape]]:
    """What `v \\in R^d` says, in a relation or under an optimum."""
    for term in root.walk():
        is_member = term.op in ("optimum", "vectors") or (term.op == "relation" and term.text == r"\in")
        if is_member and term.args[0].op == SYMBOL and term.args[1].op == "space":
            sizes = tuple(Letter(size.key) for size in term.args[1].args if size.key != "1")
            if len(sizes) <= 2:
                yield term.args[0].text, Shape("NVM"[len(sizes)], sizes)


class Shapes:
    def __init__(self, stretches: Sequence[Stretch]) -> None:
        self.sizes, self.fresh = Sizes(), count()
        self.of: dict[Term, Shape] = {}
        self.named: dict[tuple[str, str], Shape] = {}  # in the stretch at hand, by name and kind
        self.indices: dict[str, Shape] = {}  # in the formula at hand
        self.indexed: Mapping[str, tuple[str, Shape]] = {}
        self.undecided: set[str] = set()  # the names, in the stretch at hand, that fit a matrix as well as a vector
        roots = [root for stretch in stretches for root in stretch.roots]
        everywhere = {name: shape.kind for each in reversed(stretches) for name, shape in each.tabled.items()}
        wider = inferred(roots, everywhere, {}) if len(stretches) > 1 else {}
        earlier: dict[tuple[str, str], Shape] = {}
        products = (term.args for root in roots for term in root.walk() if term.op == "*")
        # A matrix that is multiplied by its own transpose is data: one matrix throughout, and not square.
        grams = {b.key for a, b in products if b.op == SYMBOL and a.op == "T" and a.args[0].key == b.key}
        self.data = {(key, "M"): self._new("M") for key in sorted(grams)}
        self.sizes.apart += [shape.sizes for shape in self.data.values()]
        for stretch in stretches:
            self._stretch(stretch, wider)
            for key in sorted(self.named.keys() & earlier.keys()):
                self._same(self.named[key], earlier[key])
            earlier |= self.named

    def _stretch(self, stretch: Stretch, wider: Mapping[str, Costs]) -> None:
        own = dict(each for root in stretch.roots for each in declarations(root))
        given = {**stretch.declared, **own, **stretch.tabled}
        # An earlier declaration holds unless the formulas here speak against it.
        wider = {**wider, **{name: dict.fromkeys("NVMS", 1.0) | {s.kind: 0} for name, s in stretch.declared.items()}}
        known = {name: shape.kind for name, shape in (own | stretch.tabled).items()}
        beliefs = inferred(stretch.roots, known, wider)
        decided = {name: {min(costs, key=costs.__getitem__): 0.0} for name, costs in beliefs.items()}
        vectors = [name for name, kind in decided.items() if "V" in kind and name not in given]
        self.undecided = may_be_matrices(vectors, stretch.roots, known, wider)
        self.named = self.data | {(name, shape.kind): shape for name, shape in given.items()}
        for key in sorted(self.data):
            self._same(self.data[key], self.named[key])
        for name in own.keys() & stretch.tabled.keys():
            self._same(own[name], stretch.tabled[name])
        for root in stretch.roots:
            self.indices = defaultdict(lambda: self._new("I"))
            self.indexed = stretch.indexed
            typing = Typing(decided)
            typing.up(root)
            self._assign(root, typing.likeliest(root), typing)

    def _new(self, kind: str) -> Shape:
        return Shape(kind, tuple(next(self.fresh) for _ in range(_AXES.get(kind, 0))))

    def _same(self, first: Shape, second: Shape) -> None:
        for a, b in zip(first.sizes, second.sizes, strict=True) if len(first.sizes) == len(second.sizes) else ():
            self.sizes.unify(a, b)

    def _assign(self, term: Term, kind: str, typing: Typing) -> Shape:
        kind = kind if kind in typing.inside[term] else typing.likeliest(term)
        if term.op == "index":
            shape = self.indices[term.text]
        elif rule := typing.best(term, kind):
            outer = self.indices.pop(term.args[0].text, None) if term.op == "loop" else None
            sizes: dict[str, Hashable] = defaultdict(lambda: next(self.fresh))
            for arg, wanted in zip(term.args, rule.takes, strict=True):
                found = self._assign(arg, wanted[0], typing)
                if found.kind == wanted[0]:
                    self._same(found, Shape(found.kind, tuple(sizes[letter] for letter in wanted[1:])))
            shape = Shape(kind, tuple(sizes[letter] for letter in rule.gives[1:]))
            if term.op == "range":
                self.sizes.unify(shape.sizes[0], Letter(term.args[0].key))
            if term.op == "loop":
                self.indices[term.args[0].text] = outer or self._new("I")
        else:
            for arg in term.args if term.op != ATOM else ():
                self._assign(arg, typing.likeliest(arg), typing)
            shape = self.named.setdefault((name_of(term), kind), self._new(kind))
            shape = shape._replace(may_be_matrix=kind == "V" and name_of(term) in self.undecided)
            if term.op == SYMBOL and term.text in self.indexed:
                letter, index = self.indexed[term.text]
                self._same(self.indices[letter], index)
            if term.op == "optimum" and term.text.startswith("arg"):
                self._same(shape, self.of[term.args[0]])
        self.of[term] = shape
        return shape

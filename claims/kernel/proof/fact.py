"""A textbook fact, written as a formula so that it can be tested like any claim."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from re import findall
from types import MappingProxyType

from claims.kernel.errors import BadCertificate
from claims.kernel.terms import INDICES, MATRICES, VECTORS, Expr, Kind, name
from claims.syntax.parse import Declared, parse

# What each letter may stand for. The first kind is the usual one; any that the formula can be read with will do.
PLACEHOLDERS: Mapping[str, tuple[Kind, ...]] = MappingProxyType(
    {
        **dict.fromkeys("abc", ("number",)),
        **dict.fromkeys("uvw", VECTORS),
        **dict.fromkeys("pq", VECTORS[::-1]),
        **dict.fromkeys("MN", MATRICES),
        "Z": ("nd",),
        **dict.fromkeys("TU", ("set",)),
        **dict.fromkeys("ik", INDICES),
    }
)


@dataclass(frozen=True)
class Fact:
    """`formula` is defined and true wherever `assume` is, whatever stands for its placeholders. m is the length of u.

    In a fact about the law of the noise, only the placeholders in `random` may move with it, and none with the choice
    of minimiser. `on`, `level` and `brings` only say when to try the fact, and cannot make a proof wrong.
    """

    key: str  # its name, and after a slash what tells it from others of that name
    formula: str
    assume: str = "0 == 0"
    exists: str = ""  # a placeholder for which it holds at some value, not at every one
    gaussian: bool = False  # it needs that law
    random: str = ""
    on: str = ""  # patterns, parted by semicolons, each of which must match an atom at hand
    level: int = 0  # the prover tries the low levels first
    brings: int = 0  # how many new atoms an instance may bring in

    @cached_property
    def placeholders(self) -> tuple[str, ...]:
        written = findall(r"(?<![\w.])\w+", f"{self.formula} {self.assume}")
        return tuple(label for label in PLACEHOLDERS if label in written)

    def declared(self, terms: Mapping[str, Expr]) -> Declared:
        if terms.keys() != set(self.placeholders) or any(x.kind not in PLACEHOLDERS[k] for k, x in terms.items()):
            raise BadCertificate(f"gives {self.key} the wrong terms")
        return tuple((label, terms[label].kind) for label in self.placeholders)

    def read(self, declared: Declared) -> tuple[Expr, Expr]:
        """What it assumes and what it says, with placeholders of these kinds."""
        return _read(self.assume, declared), _read(self.formula, declared)


@lru_cache(maxsize=4096)
def _read(source: str, declared: Declared) -> Expr:
    length = dict(declared).get("u", "d")
    return parse(source, declared, "statement", (("m", name(length)),))

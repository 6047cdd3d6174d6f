"""Sets of columns, counted from 0."""

from collections.abc import Callable, Collection

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from strategies.entries import Choose, kinds, pick, require_size

Columns = frozenset[int]

# Each kind, from any set and the support.
_BUILDERS: dict[str, Callable[[Columns, Columns], Columns]] = {
    "any": lambda drawn, support: drawn,
    "support": lambda drawn, support: support,
    "subset": lambda drawn, support: drawn & support,
    "superset": lambda drawn, support: drawn | support,
    "disjoint": lambda drawn, support: drawn - support,
}
SETS = tuple(_BUILDERS)


def build_set(choose: Choose, d: int, support: Columns) -> Columns:
    return _BUILDERS[pick(choose, SETS)](frozenset(j for j in range(d) if choose(2)), support)


def index_sets(
    d: int, kind: str | Collection[str] | None = None, *, support: Collection[int] = ()
) -> st.SearchStrategy[Columns]:
    """Subsets of range(d), of kinds in SETS, which say how a set lies to `support`."""
    require_size("d", d, most=2000)
    if not set(support) <= set(range(d)):
        raise InvalidArgument(f"support={support!r} must hold columns from 0 to {d - 1}")
    builders = st.sampled_from([_BUILDERS[name] for name in kinds("kind", kind, SETS)])
    return st.builds(
        lambda build, drawn: build(drawn, frozenset(support)), builders, st.frozensets(st.integers(0, d - 1))
    )

"""The partitions of a document. Each is known by the letter of its groups, and by the size that it divides."""

from collections.abc import Iterable, Mapping

from claims.core.partitions import count_of
from claims.core.sorts import Partitions, Sort
from claims.core.terms import name
from claims.document.expressions.syntax import BLOCK, GROUPS, Term
from claims.document.symbols.names import Names
from claims.document.symbols.sizes import Shape

# The loop over the groups that a norm with this subscript is, unless the document defines it.
GROUP_NORMS = {"2,1": "sum", "1,2": "sum", "2,infty": "max", "infty,2": "max"}


def is_block(term: Term, shapes: Mapping[Term, Shape]) -> bool:
    """And no entry or column."""
    return term.op == BLOCK and shapes[term].kind == shapes[term.args[0]].kind and shapes[term].kind in "VM"


def add_partitions(names: Names, shapes: Mapping[Term, Shape], declared: Iterable[tuple[str, Sort]]) -> None:
    """Before anything is read, since the size that a loop over groups has is from then on the number of groups."""
    sizes, tabled = names.sizes, {sort.sizes[0]: label for label, sort in declared if isinstance(sort, Partitions)}
    taken = {sizes.find(size) for shape in shapes.values() if shape.kind == "M" for size in shape.sizes}
    letters: dict[str, str] = {}  # that count each partition's groups

    def add(family: str, whole: str) -> str:
        if (family, whole) not in names.partitions:
            label = tabled.pop(whole, None) or names.name(family, version=(BLOCK, whole)).label
            names.partitions[family, whole] = name(label, Partitions(whole, count_of(label)))
        return names.partitions[family, whole].width

    for term in (each for each in shapes if is_block(each, shapes)):
        whole, count = (sizes.find(shapes[arg].sizes[-1]) for arg in term.args)
        if count not in (whole, *taken, *sizes.declared):
            counted, letter = add(term.text or GROUPS, names.size(whole)), sizes.letters.get(count)
            if letter is None or letters.setdefault(counted, letter) == letter:
                sizes.declared[count] = counted
    insides = (shapes[each.args[0]] for each in shapes if each.op == "norm" and each.text in GROUP_NORMS)
    for length in (names.size(each.sizes[0]) for each in insides if each.kind == "V"):
        if not names.partition_of(length):
            add(GROUPS, length)

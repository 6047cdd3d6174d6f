"""The normal form of loops. A maximum or a minimum over no index is 0 here."""

from functools import lru_cache

from claims.core.errors import InternalError
from claims.core.terms import BINDERS, Expr, binder, call, index_over, logic, name
from claims.kernel.proof.normal import scalars
from claims.kernel.proof.normal.forms import Forms
from claims.kernel.proof.normal.formulas import Formula, Junction, Proposition, joined, negation, written
from claims.kernel.proof.normal.polynomial import ANY, NONNEGATIVE, ONE, ZERO, Polynomial, Signs, factored
from claims.kernel.proof.normal.words import IDENTITY


@lru_cache(maxsize=1 << 14)
def _height(term: Expr) -> int:
    return (term.op in BINDERS) + max(map(_height, term.args), default=0)


def opened(loop: Expr) -> tuple[Expr, Expr]:
    """A loop's index and body. The index is named by how deep the loops nest, so no other one in sight has its name."""
    index = index_over(loop.domain, f"#{_height(loop)}")
    if index.label in loop.names:
        raise InternalError("an index would be captured")
    return index, loop.body_at(index)


def closed(op: str, index: Expr, domain: Expr, body: Expr) -> Expr:
    """The loop over this body, with its index named as `opened` names it."""
    loop = binder(op, index.label, domain, body)
    index, body = opened(loop)
    return binder(op, index.label, domain, body)


def _never_negative_if(value: Polynomial) -> Signs:
    return NONNEGATIVE if value.signs() <= NONNEGATIVE else ANY


def total(normal: Forms, loop: Expr) -> Polynomial:
    """A sum is linear in its body, and in the diagonal matrix of its domain."""
    index, body = opened(loop)
    ranges = normal.linear(loop.domain) if loop.domain.is_set else IDENTITY
    everything = name(index.length) if loop.domain.is_set else loop.domain
    parts = []
    for word, count in ranges.items():
        domain = word[0].term.args[1] if word else everything
        size = normal.number(call("len", domain) if word else domain)
        for fixed, moving in normal.number(body).parted(lambda term: index.label in term.names):
            kept = Polynomial.of(closed(loop.op, index, domain, moving.term()), _never_negative_if(moving))
            parts.append(count * fixed * (size if moving == ONE else kept))
    return Polynomial.sum(parts)


def extreme(normal: Forms, loop: Expr) -> Polynomial:
    """A positive factor that does not name the index moves out."""
    index, body = opened(loop)
    if not (value := normal.number(body)):
        return ZERO
    common = factored([value], only_positive=True)[0]
    scale = scalars.absolute(common.parted(lambda term: index.label in term.names)[0][0])
    domain = normal.set(loop.domain) if loop.domain.is_set else loop.domain
    atom = closed(loop.op, index, domain, (value * scale.power(-1)).term())
    return scale * Polynomial.of(atom, _never_negative_if(value))


def _for_every(index: Expr, domain: Expr, body: Formula) -> Formula:
    """The quantifier moves inwards: through `and`, and past the alternatives that do not name the index."""
    if index.label not in written(body).names:
        return body
    if isinstance(body, Junction) and body.op == "and":
        return joined("and", (_for_every(index, domain, part) for part in body.parts))
    if isinstance(body, Junction):
        fixed = [part for part in body.parts if index.label not in written(part).names]
        moving = [part for part in body.parts if part not in fixed]
        if fixed:
            return joined("or", [*fixed, _for_every(index, domain, joined("or", moving))])
        if len(compound := [part for part in moving if isinstance(part, Junction)]) == 1:  # it is an `and`
            others = [part for part in moving if part not in compound]
            return joined("and", (_for_every(index, domain, joined("or", [*others, x])) for x in compound[0].parts))
    return Proposition(closed("all", index, domain, written(body)), True)


def quantified(normal: Forms, loop: Expr) -> Formula:
    """As "for every index", "for every vector" or "for every set", or the negation of that. There is one of each."""
    index, body = opened(loop)
    inner = normal.formula(body if loop.op == "all" else logic("not", body))
    domain = loop.domain
    if domain.is_set:
        inner, domain = joined("or", [negation(normal.formula(logic("in", index, domain))), inner]), name(index.length)
    every = _for_every(index, domain, inner)
    return every if loop.op == "all" else negation(every)

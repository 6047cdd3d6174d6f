"""The letters that custom lets stand for another constant on each line."""

import re

from claims.core.terms import Expr, sizes_in
from claims.document.expressions.syntax import SYMBOL, Term
from claims.document.follow.translation import free_names

_GENERIC = re.compile(r"[cCK](_\{(\d|sigma|delta)\})?(\^\{'+\})?")  # what these can absorb is no alarm
_MAYBE_GENERIC = "ABCKLMc"  # first letters. What these can absorb is at most suspect


def generic_constants(relation: Term) -> set[str]:
    """Its factors such as C, which custom lets absorb any number. In an equation, a small c is just a letter."""
    factors = (arg for term in relation.walk() if term.op == "*" for arg in term.args if arg.op == SYMBOL)
    found = {each.text for each in factors if _GENERIC.fullmatch(each.text)}
    return {key for key in found if relation.text != "=" or key[0].isupper()}


def may_have_generic_constant(goal: Expr) -> bool:
    letters = {each.label for each in free_names(goal) if each.is_number and each.label[0] in _MAYBE_GENERIC}
    return bool(letters - sizes_in(goal))

"""Whether a link is asserted or assumed, by the words around it and by its shape."""

from functools import lru_cache

from claims.core.terms import OVER_NOISE
from claims.document.tex.links import Link
from claims.document.tex.objective import problem
from claims.document.tex.prose import Role

DESIGN = {"X", "kappa", "c_min", "c_max", "col_min", "col_max", "rank", "incoherence", "irrepresentable"}
_DATA = {"lam", "eps", "Y", "sigma"}


def is_derived(link: Link) -> bool:
    """Whether it is about what hypotheses lead to: a minimiser, or the noise together with the truth."""
    names = link.reading.names if link.reading is not None else frozenset()
    return bool(names & link.setting.minimisers) or {"eps", "theta_star", "lam"} <= names


def is_step(link: Link) -> bool:
    """Whether it has the shape of a step of a derivation. A cone or an eigenvalue condition on the error has not."""
    if link.reading is None or link.defines:
        return False
    is_worked = len(link.clause.signs) > 1 or link.sign.text == "="
    return "prob" in link.reading.ops or (is_derived(link) and (is_worked or bool(link.reading.names & _DATA)))


def _is_choice(link: Link) -> bool:
    """What fixes a parameter, the design or the model looks like a choice, whatever the words before it."""
    reading = link.reading
    if reading is None or link.chance or (link.clause.lead == "reason" and "C" in reading.names):
        return False  # a reason that has the constant of a hypothesis cites it
    restricts = not reading.names & link.setting.minimisers and not reading.ops & {*OVER_NOISE}
    one_sided = reading.args[0].names ^ reading.args[-1].names
    left = link.clause.terms[0]
    names_a_symbol = link.at == 0 and len(left) == 1 and left[0].is_symbol and (link.sign.text == "=" or restricts)
    vectors = {node.label for node in reading.walk() if node.op == "name" and node.is_vector}
    if restricts and vectors <= {"theta_star"} and one_sided & DESIGN and not reading.names & _DATA:
        return True
    is_lone = len(link.clause.signs) == 1 and restricts and vectors <= {"theta_star", "eps", "Y"}
    return names_a_symbol or (is_lone and bool(one_sided & {"lam", "t", "delta", "sigma"}))


@lru_cache(maxsize=8192)
def role(link: Link) -> Role:
    stated = link.cue.role
    if link.cue.tentative and not link.formula.inline:
        if stated is Role.UNCLEAR:  # only the start of a chain can be a hypothesis
            stated = Role.CLAIM if is_step(link) or link.at else stated
        elif is_derived(link) and not link.defines:
            stated = Role.CLAIM if len(link.clause.signs) > 1 else Role.UNCLEAR
    elif stated is Role.HYPOTHESIS and not link.formula.inline and is_derived(link) and len(link.clause.signs) > 1:
        stated = Role.UNCLEAR if link.sign.text != ":=" and not problem(link.clause) and not link.defines else stated
    return Role.UNCLEAR if stated is Role.CLAIM and _is_choice(link) else stated

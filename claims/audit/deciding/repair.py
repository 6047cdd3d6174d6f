"""What the author of a refuted statement meant: a small edit that is proved, and that does its chain no harm."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import NamedTuple

from claims.audit.checks.questions import assuming
from claims.audit.checks.scaling import mismatches
from claims.audit.deciding.trials import Trials
from claims.audit.edits.edit import RARE, Change, Edit
from claims.audit.edits.likeness import phrases, points, shape
from claims.audit.edits.slips import MAX_EDITS, changes, corrections
from claims.audit.records import Repair, Stated
from claims.core.errors import BadInput
from claims.core.terms import COMPARISONS, NORMS, Expr, conjuncts, constant, logic, number, sides
from claims.kernel.evaluate.instance import Instance
from claims.kernel.evaluate.truth import TRUE
from claims.prove.proof import BARE, QUICK, prove
from claims.syntax.statement import Statement

MAX_PROPOSALS, MAX_FAILURES, MAX_SEARCHES, MAX_FIRST_EDITS = 3, 3, 8, 4
MAX_CHANCES = 4  # probabilities in a statement that are tried at 0 and at 1
MAX_POINTS = 3  # an edit that is less likely than this is not what was meant, even if it is true
_LOOSER = {Edit(Change.CONSTANT_FACTOR, str(k)): number(k) for k in (2, 4)}
_OF_THE_MODEL = ("X", "Y", "eps", "theta_star", "theta_hat", "Delta", "n", "d", "s", "S", "lam", "c_min", "c_max")
_DIRECTIONS = {"<=": "<=", "<": "<=", ">=": ">=", ">": ">="}

Lines = tuple[Expr, ...]  # the links of a chain, in order
Candidates = dict[Expr, tuple[Edit, ...]]  # each with the edits that give it


@dataclass(frozen=True)
class Mend:
    repair: Repair  # of the refuted link
    neighbours: tuple[Stated, ...]  # the other links of its chain afterwards, with a proof of those that changed


@dataclass(frozen=True)
class Surroundings:
    before: Sequence[Statement] = ()  # the other links of the chain
    after: Sequence[Statement] = ()
    theorem: Statement | None = None  # what the chain proves
    familiar: Collection[str] = ()  # the phrases of the true lines around it
    refused: Collection[Expr] = ()  # repairs that the notation cannot say; only one as likely may take their place
    extended: Callable[[Mend], Mend | None] = lambda mend: mend  # adds further neighbours; None if it harms one


class _Option(NamedTuple):
    broken: int  # the links that stay false
    points: int  # the fewer, the likelier
    lines: Lines
    edits: tuple[Edit, ...]


def _without_constant(term: Expr) -> Expr:
    rest = [arg for arg in term.args if constant(arg) is None]
    return _without_constant(rest[0]) if term.op in ("*", "/") and len(rest) == 1 else term


def _is_part_of(small: Expr, large: Expr) -> bool:
    """Whether they are the same norm, of some coordinates of a vector and of all."""
    small, large = _without_constant(small), _without_constant(large)
    return small.op in NORMS and small.args[0].op == "on" and small.with_args(small.args[0].args[0]) is large


def _vanishes(term: Expr, tests: Trials, familiar: Collection[str]) -> bool:
    """A term of the author's own may be zero on small instances only, so there it takes a proof."""
    zero = logic("==", term, number(0))
    if not tests.always(zero):
        return False
    return shape(term) not in familiar or prove(tests.statement.concluding(zero), (), QUICK) is not None


def _holds_for_any_probability(statement: Expr, tests: Trials) -> bool:
    """Whether it would hold as well with 0 or 1 for each probability, as prob(A) <= 2 does."""
    chances = list(dict.fromkeys(node for node in statement.walk(("prob",)) if node.op == "prob"))[:MAX_CHANCES]
    for ends in product(map(number, (0, 1)), repeat=len(chances)) if chances else ():
        if not tests.always(statement.replace(dict(zip(chances, ends, strict=True)))):
            return False
    return bool(chances)


def _is_empty(original: Expr, edited: Expr, tests: Trials, familiar: Collection[str]) -> bool:
    """Whether the edit makes the statement true by making it say nothing, or speak of something else."""
    before, after = (tests.statement.estimators_of(form.names) for form in (original, edited))
    new_parts = (part for part in conjuncts(edited) if part not in conjuncts(original))
    if (before and before != after) or any(_holds_for_any_probability(part, tests) for part in new_parts):
        return True
    pair, was = sides(edited), sides(original)
    if pair and pair[0] is number(0) and pair[1].op in NORMS and "=" in edited.op:
        return True
    if original.op in COMPARISONS and original.args == edited.args:  # only the sign is new
        return False
    known = set(original.walk())
    if any(x.op == "-" and x.args[0] is x.args[1] and not x.is_number for x in edited.walk() if x not in known):
        return True
    for node in (node for node in edited.walk(("prob", "expectation")) if node not in known):
        if node.op in COMPARISONS and len(set(map(_without_constant, node.args))) == 1:
            # A line may well repeat the one before it, but not be compared with a multiple of itself.
            return node.args[0] is not node.args[1] or len(known) < 12
        if node.op in (*NORMS, "dot") and node.names <= edited.names and _vanishes(node, tests, familiar):
            return True
    if pair and was and _is_part_of(*pair) and not _is_part_of(*was) and tests.statement.assume:
        return True
    return bool(pair and was and pair[0] is not was[0] and tests.always(logic("<=", pair[0], number(0))))


def _carried(lines: Lines, mended: list[Expr], at: int, step: int, tests: Trials) -> bool:
    """Give the neighbours on one side the edited term. Where that breaks one, the slip was copied from further on."""
    near, far = (1, 0) if step < 0 else (0, 1)
    while 0 <= (k := at + step) < len(lines) and len(lines[k].args) == len(mended[at].args) == 2:
        old, new = lines[at].args[far], mended[at].args[far]
        if old is new or lines[k].args[near] is not old:
            break
        others = [lines[k].args[far].replace({part: edited}) for part, edited in changes(old, new) if part.args]
        options = (lines[k].with_args(*(other, new)[::-step]) for other in (lines[k].args[far], *others))
        passing = next((option for option in options if tests.passed_by(option)), None)
        if passing is None:
            mended[k] = lines[k].with_args(*(lines[k].args[far], new)[::-step])
            return not tests.passed_by(lines[k])
        mended[k], at = passing, k
    return True


def _ends(lines: Sequence[Expr]) -> Expr | None:
    directions = {_DIRECTIONS.get(line.op, line.op) for line in lines} - {"=="}
    if len(directions) > 1 or any(line.op not in COMPARISONS for line in lines):
        return None
    return logic(min(directions, default="=="), lines[0].args[0], lines[-1].args[1])


def _loses(theorem: Statement, old: Expr | None, new: Expr | None, setting: Statement) -> bool:
    """Whether the chain's two ends gave the theorem, and no longer do."""

    def gives(ends: Expr | None) -> bool:
        with suppress(BadInput):
            return ends is not None and prove(assuming(theorem, setting.write(ends)), (), BARE) is not None
        return False

    return old is not new and gives(old) and not gives(new)


def _single_edits(statement: Statement, part: Expr) -> Candidates:
    found: Candidates = {}
    for edit, new in corrections(part):
        if (
            new.names <= {*statement.names, *part.names, *(_OF_THE_MODEL if statement.uses_model else statement.sizes)}
            and new is not part
        ):
            found.setdefault(new, (edit,))
    return found


def _loosened(candidates: Candidates) -> Candidates:
    """With a constant before the greater side of the inequality."""
    found = {}
    for old, edits in candidates.items():
        for edit, new in corrections(old):
            compared = [(a, b) for pair in changes(old, new) if (a := sides(pair[0])) and (b := sides(pair[1]))]
            if edit in _LOOSER and any(shape(_LOOSER[edit] * a[1]) == shape(b[1]) for a, b in compared[-1:]):
                found[new] = (*edits, edit)
    return found


def _candidates(statement: Statement, part: Expr, familiar: Collection[str]) -> Iterator[Candidates]:
    """With one edit of the part, with two, and with three.

    Different edits are made together only in a link whose units are wrong: one that mends the units, perhaps one that
    gives a phrase of the author's, and a constant.
    """
    yield (single := _single_edits(statement, part))
    double: Candidates = {}
    for once, (edit,) in single.items():
        old, new = changes(part, once)[-1]
        if old.sort is new.sort and not new.is_statement and old.label not in dict(statement.declared):
            double.setdefault(part.replace({old: new}), (replace(edit, throughout=True),))
    usual = [new for new, (edit,) in single.items() if edit.rarity < RARE] if mismatches(statement) else []
    usual.sort(key=lambda new: points(part, new, single[new], familiar))
    units = (new for new in usual if _is_consistent(statement, statement.conclusion.replace({part: new})))
    firsts = {new: single[new] for new in islice(units, MAX_FIRST_EDITS)}
    yield double | _loosened(firsts)
    seconds = {
        new: (*edits, edit)
        for once, edits in firsts.items()
        for new, (edit,) in _single_edits(statement, once).items()
        if points(once, new, [edit], familiar) < 0
    }
    yield seconds | _loosened(seconds)


def _is_consistent(statement: Statement, conclusion: Expr) -> bool:
    try:
        return not mismatches(statement.concluding(conclusion))
    except BadInput:  # an edit may move a noisy name out of prob(...), or pass a limit
        return False


def _ranked(candidates: Candidates, lines: Lines, at: int, tests: Trials, familiar: Collection[str]) -> list[_Option]:
    """The edits that pass the tests: first by the links left broken, then the likeliest, and then the tightest."""
    found = []
    for conclusion, edits in candidates.items():
        mended = [*lines[:at], conclusion, *lines[at + 1 :]]
        if not (tests.passed_by(conclusion) and _is_consistent(tests.statement, conclusion)):
            continue
        if not all(_carried(lines, mended, at, step, tests) for step in (-1, 1)):
            continue
        if (_ends(lines) and not _ends(mended)) or _is_empty(lines[at], conclusion, tests, familiar):
            continue
        if len(lines) == 1 and (pair := sides(conclusion)) and pair[0] is pair[1]:
            continue
        if (score := points(lines[at], conclusion, edits, familiar)) > MAX_POINTS:
            continue
        moves_an_end = len(lines) > 1 and _outer(mended) != _outer(lines)
        runs_one_way_again = bool(_ends(mended) and not _ends(lines))
        score += RARE * (moves_an_end - runs_one_way_again)
        broken = sum(not tests.passed_by(line) for line in mended[max(at - 1, 0) : at + 2])
        moves_the_left = conclusion.args[0] is not lines[at].args[0]
        order = (broken, score, round(tests.slack(conclusion), 6), moves_an_end, moves_the_left, conclusion.nodes)
        found.append((order, _Option(broken, score, tuple(mended), edits)))
    return [option for _, option in sorted(found, key=lambda item: item[0])]


def _outer(lines: Sequence[Expr]) -> tuple[Expr, Expr]:
    return lines[0].args[0], lines[-1].args[-1]


def _proved(chain: Sequence[Statement], option: _Option, at: int) -> Mend | None:
    """Provided that the mended link has a proof, and that every neighbour which had one still has."""
    statement = chain[at].concluding(option.lines[at])
    if (proof := prove(statement, (), QUICK)) is None:  # most fail, and a failure at full effort is slow
        return None
    neighbours = []
    for link, line in ((chain[k], line) for k, line in enumerate(option.lines) if k != at):
        own = None if line is link.conclusion else prove(link.concluding(line), (), QUICK)
        if line is not link.conclusion and not own and prove(link, (), QUICK):
            return None
        neighbours.append(Stated.of(link.concluding(line), own))
    further = sum(link.conclusion is not line for link, line in zip(chain, option.lines, strict=True)) > 2
    edits = (*option.edits, *[Edit(Change.CARRIED)] * further)
    return Mend(Repair.of(statement, proof, edits=tuple(map(str, edits))), tuple(neighbours))


def mends(
    statement: Statement,
    counterexamples: Sequence[Instance],
    seed: int,
    around: Surroundings,
    part: Expr | None = None,
    only: Sequence[str] = (),
    most: int = MAX_EDITS,
) -> Iterator[Mend]:
    """The best first, with at most `most` edits each.

    `part` is what may be edited, if not all of the formula may, and `only` are the edits to try, if not all are.
    """
    chain, at, part = (*around.before, statement, *around.after), len(around.before), part or statement.conclusion
    lines = tuple(link.conclusion for link in chain)
    tests = Trials(statement, lines, counterexamples, seed)
    others = [*statement.hypotheses, *(side for line in lines for side in line.args if side not in lines[at].args)]
    familiar = {*around.familiar, *(phrase for term in others for phrase in phrases(term))}
    attempts = MAX_FAILURES - 1 if statement.probabilistic else MAX_FAILURES  # as if one had failed: these are slow
    searches, best, subjects, tried = MAX_SEARCHES, None, set(), set()
    unproved: list[int] = []  # the points of edits that seem to be true. One that is far less likely is not offered.
    for candidates in islice(_candidates(statement, part, familiar), most):
        allowed = {
            statement.conclusion.replace({part: new}): edits
            for new, edits in candidates.items()
            if new is not part and (not only or {*map(str, edits)} <= {*only})
        }
        for option in _ranked(allowed, lines, at, tests, familiar):
            line = option.lines[at]
            subject = option.edits[-1].change.subject
            if not attempts or best not in (None, option[:2]):
                return
            if line in around.refused:
                best = option[:2]
                continue
            if (subject == Change.CONSTANT.subject and subject in subjects) or not tests.passed_by(line):
                continue  # a looser constant is no second repair
            if shape(line) in tried or any(option.points > other + 1 for other in unproved):
                continue
            if around.theorem and _loses(around.theorem, _ends(lines), _ends(option.lines), statement):
                continue
            tried.add(shape(line))
            if searches and attempts < MAX_FAILURES and not tests.survived_by(line):
                searches -= 1  # a failed proof costs ten searches
                continue
            mend = _proved(chain, option, at)
            if mend is None:
                attempts -= option.edits[1:][-1:] != (next(iter(_LOOSER)),)  # the larger constant is still to come
                unproved += [option.points] if tests.survived_by(line) else []
            elif any(world.truth(line) is TRUE for world in tests.worlds) and (mend := around.extended(mend)):
                best = option[:2]
                subjects.add(subject)
                yield mend
        if best is not None or not attempts:
            return


def repairs(
    statement: Statement,
    counterexamples: Sequence[Instance],
    seed: int = 0,
    before: Sequence[Statement] = (),
    after: Sequence[Statement] = (),
    theorem: Statement | None = None,
) -> tuple[Repair, ...]:
    found = mends(statement, counterexamples, seed, Surroundings(before, after, theorem))
    return tuple(mend.repair for mend in islice(found, 1 if statement.probabilistic else MAX_PROPOSALS))

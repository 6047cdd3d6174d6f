"""What the Unicode and LaTeX styles write reads back as the same term, up to the grouping of products."""

import random
import re
from contextlib import suppress
from string import Formatter

import pytest

from claims.core.errors import BadInput
from claims.kernel.evaluate.world import World
from claims.kernel.numbers import Undefined, bounds
from claims.solve.lasso import Solver
from claims.syntax.statement import Statement
from claims.syntax.stored.instances import read_instance
from claims.syntax.write.latex import latex
from claims.syntax.write.pretty import pretty

# Greek letters stay apart when they stand side by side, so the formula reader can take their products.
GREEK = Statement("alpha + beta1 + gamma_star + mu[j] + nu[j] > s", (), ("alpha", "beta1", "gamma_star"), ("mu", "nu"))
ARITHMETIC = {
    "number": (
        "alpha; beta1; gamma_star; lam; 2; 3; 0.5; mu[j]",
        """{number} + {number}; {number} - {number}; {number} * {number}; {number} * {number}; {number} / {number};
        -{number}; -{number}; {number}**2; {number}**-1; alpha**{number}; sqrt({number}); exp({number}); norm1({d});
        norm2({d})**2; dot({d}, {d}); {d}[j]; max({number}, {number})""",
    ),
    "d": (
        "mu; nu; theta_star",
        "{d} - {d}; {number} * {d}; {d} * {number}; {d} / {number}; {d} * {d}; -{d}; {dd} @ {d}",
    ),
    "dd": ("X.T @ X", "{dd} + {dd}; {number} * {dd}; {dd} * {number}; {dd} / {number}; -{dd}; {dd} @ {dd}; {dd}.T"),
}
LATIN = ("a", "b", "ab", "a1", "a_1", "a_star", "e", "I")
CLASHING = Statement(" + ".join(LATIN) + " > len(T) + v[j]", (), LATIN, ("v",), sets=("T",))
EVERYTHING = {
    "number": (
        f"{'; '.join(LATIN)}; 2; v[j]",
        """{number} * {number}; {number} * {number}; {number} - {number}; {number} / {number}; -{number}; abs({number});
        {number}**{number}; sqrt({number}); sum({number} for j in range(d)); sum({number} for j in range(n));
        max({number} for j in {set}); len({set})""",
    ),
    "set": ("S; T", "~{set}; {set} | {set}; {set} & {set}; where({statement} for j in range(d))"),
    "statement": (
        "v[j] > 0; a > 1; j in T; v != 0",
        """{statement} and {statement}; {statement} or {statement}; not {statement}; {number} > 1;
        all({statement} for j in range(d)); any({statement} for j in range(d))""",
    ),
}


def source(draw, grammar, kind, depth):
    form = draw.choice(grammar[kind][depth > 0 and draw.random() < 0.8].split(";")).strip()
    parts = Formatter().parse(form)
    return "".join(
        text + (f"({source(draw, grammar, field, depth - 1)})" if field else "") for text, field, *_ in parts
    )


def world(setting, draw):
    def entries(length):
        return [f"{draw.choice([-7, -2, 3, 5, 11, 13])}/{draw.randint(4, 9)}" for _ in range(length)]

    data = {"X": [entries(3), entries(3)], "theta_star": [*entries(2), 0], "eps": entries(2), "lam": "5/7", "j": 1}
    data |= {label: f"{draw.randint(5, 40)}/17" for label in setting.scalars} | ({"T": [1, 2]} if setting.sets else {})
    return World(setting, read_instance(data | {label: entries(3) for label in setting.vectors}, setting), Solver())


def agree(world, first, second):
    if first.is_statement:
        return world.truth(first) is world.truth(second)
    ends = []
    for term in (first, second):
        try:
            ends.append(bounds(world.value(term)))
        except Undefined:
            ends.append(None)
    if None in ends:
        return ends[0] is ends[1]
    return max(low for low, _ in ends) <= min(high for _, high in ends)


def from_unicode(written):
    """The reader wants a subscript on each norm, and would take λ(a + b) for a function and XX for a name."""
    written = re.sub(r"(?<![√^])[α-ωX][₁*]?", r"(\g<0>)", written.replace("‖²", "‖₂²"))
    return re.sub(r"(?<=\^)[α-ω][₁*]?(?= )", r"(\g<0>)", written)


_SPELLINGS = {
    **{r"\left": "", r"\right": "", r"\lVert": "‖", r"\odot": "⊙", r"\cdot": "·", "{": "(", "}": ")", r"^\top": "ᵀ"},
    **{r"\alpha": "(α)", r"\beta_1": "(β₁)", r"\gamma^\ast": "(γ*)", r"\lambda": "(λ)", r"\theta^\ast": "(θ*)"},
    **{r"\mu": "(μ)", r"\nu": "(ν)", r"\rVert_1": "‖₁", r"\rVert_2": "‖₂", "_j": "[j]", r"\exp": "exp", r"\max": "max"},
}
_LATEX_TOKEN = re.compile("|".join(map(re.escape, sorted(_SPELLINGS, key=len, reverse=True))) + r"|\\[a-z]+|.")


def from_latex(written):
    """As formula text, with brackets only where the page shows a grouping: a fraction, a root or an exponent."""
    tokens = _LATEX_TOKEN.findall(written)[::-1]

    def argument():
        while tokens[-1] == " ":
            tokens.pop()
        return f"({piece()})"

    def piece():
        token = tokens.pop()
        if token == "{":
            inside = ""
            while tokens[-1] != "}":
                inside += piece()
            tokens.pop()
            return f"({inside})"
        if token == r"\frac":
            return f"({argument()}/{argument()})"
        if token in (r"\sqrt", "^"):
            return {r"\sqrt": " sqrt", "^": "^"}[token] + argument()
        return _SPELLINGS.get(token, token)

    text = ""
    while tokens:
        text += piece()
    return text


def read_back(seed, write, as_text):
    draw = random.Random(seed)
    at = world(GREEK, draw)
    for _ in range(400):
        try:
            term = GREEK.read(typed := source(draw, ARITHMETIC, "number", 4), None)
        except BadInput:  # a tower of powers
            continue
        assert agree(at, term, GREEK.read(as_text(write(term)), None)), (typed, write(term))


@pytest.mark.parametrize(("write", "as_text"), [(pretty, from_unicode), (latex, from_latex)])
def test_what_is_printed_reads_back(write, as_text):
    read_back(0, write, as_text)


def regrouped(typed):
    """The text without one pair of its brackets, in each way."""
    opened = []
    for end, character in enumerate(typed):
        if character == "(":
            opened.append(end)
        elif character == ")":
            start = opened.pop()
            yield f"{typed[:start]} {typed[start + 1 : end]} {typed[end + 1 :]}"


def look_alikes(seed, write):
    """How many terms are printed as one that is grouped otherwise."""
    draw = random.Random(seed)
    worlds, alike = [world(CLASHING, draw) for _ in range(2)], 0
    for _ in range(150):
        typed, terms, seen = source(draw, EVERYTHING, draw.choice(["number", "number", "statement"]), 3), {}, {}
        for variant in (typed, *regrouped(typed)):
            with suppress(BadInput):
                terms[CLASHING.read(variant, None)] = variant
        for term, variant in terms.items():
            first = seen.setdefault(write(term), term)
            alike += first is not term
            assert first is term or all(agree(at, first, term) for at in worlds), (variant, terms[first])
    return alike


@pytest.mark.parametrize("write", [pretty, latex])
def test_terms_that_are_printed_alike_have_one_value(write):
    assert look_alikes(0, write) > 3


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("lam * (-2 * t) < 0", "λ(−2t) < 0"),
        ("lam * (-2 / t) < 0", "λ(−2/t) < 0"),
        ("lam * (n / d) * t < -(n / d) * t", "(λn/d)t < −(n/d)t"),
        ("lam**t * n < sqrt(0.5) * n", "λ^t n < √0.5 n"),
        ("a * b < ab + a1 - a_1", "a b < ab + a1 − a_1"),
        ("a_star * b < abs(a * abs(b) * e)", "a*·b < |(a|b|e)|"),
        ("norm1(X @ (v * v / 2)) < sum(1 for k in range(n))", "‖X(v ⊙ v)/2‖₁ < ∑[k ∈ [n]] 1"),
        ("eye(d) @ v == I * v", "eye(d)v = Iv"),
    ],
)
def test_no_grouping_is_lost(typed, written):
    assert pretty(CLASHING.read(typed)) == written

"""A notation drafted from the document's model, its objective and the usual symbols."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

from claims.core.model import COLUMNS, PARAMETER, RESPONSE
from claims.core.sorts import NUMBER, Declared
from claims.core.terms import Expr, name
from claims.document.source.tokens import tokens_of
from claims.document.tex.bars import pairings
from claims.document.tex.clauses import Clause
from claims.document.tex.nodes import Node, Nodes, key, split, walk
from claims.document.tex.notation import TRANSPOSES, Meaning, arguments_of, meaning
from claims.document.tex.objective import penalised, problem
from claims.document.tex.symbols import BARS
from claims.document.tex.tree import build
from claims.document.tex.unread import Unread
from claims.syntax.statement import Statement

FREE_VECTOR = "b"  # the bare letter of the estimate. It is any vector, and never the estimate
LEAST_SQUARES = "ols"
_SETTING = Statement("0 == 0", vectors=(FREE_VECTOR, LEAST_SQUARES))
_PARAMETERS: Declared = (("x", NUMBER), ("level", NUMBER), ("T", COLUMNS), ("member", PARAMETER), ("fit", RESPONSE))
_COMMANDS = {"bold": "boldsymbol", "cal": "mathcal", "bb": "mathbb", "frak": "mathfrak"}

GREEK = re.findall(
    r"\w+",
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho varrho sigma "
    "tau upsilon phi varphi chi psi omega",
)
_NAMED = (*GREEK, "ell", "min", "max", "infty", "top", "dagger")

_WEIGHTS = (r"\lambda", r"\tau", r"\mu", r"\rho", r"\gamma", r"\alpha")
_LASSO_LABELS = (
    r"_\lambda _{\lambda_n} _L ^L ^L_\lambda ^{lasso} ^{Lasso} ^{LASSO} _{lasso} _{Lasso} _{LASSO} (\lambda)"
)
_LEAST_SQUARES_LABELS = "^{OLS} ^{ols} ^{LS} ^{ls} _{OLS} _{ols} _{LS} ^{MLE} _{MLE}"
_USUAL = {
    "X": "X",
    "Y": "Y",
    "y": "Y",
    "n": "n",
    "j": "j",
    r"\lambda": "lam",
    r"\lambda_n": "lam",
    r"\lambda_N": "lam",
    r"\sigma": "sigma",
    "t": "t",
    r"\delta": "delta",
    "C": "C",
}
_GUESSES = {
    "S": "S",
    "S_0": "S",
    "S^*": "S",
    "S_*": "S",
    r"\mathcal S": "S",
    "s": "s",
    "s_0": "s",
    "s^*": "s",
    "s_*": "s",
    r"\Delta": "Delta",
    r"\hat\Delta": "Delta",
    r"\hat\Sigma": "X.T @ X / n",
    r"c_{\min}": "c_min",
    r"C_{\min}": "c_min",
    r"c_{\max}": "c_max",
    r"\mathbb X": "X",
    r"\hat S": "supp(theta_hat)",
}


def latex_of(nodes: Sequence[Node]) -> str:
    """Plain LaTeX for a symbol, free of the author's macros."""
    parts = []
    for node in nodes:
        source = node.text
        if node.text in ("(", "[") and node.args:
            source += latex_of(node.args[0]) + {"(": ")", "[": "]"}[node.text]
        elif len(source) > 2 and source[1:].isalpha() and source[1:].lower() not in _NAMED:
            source = rf"\mathrm{{{source[1:]}}}"
        for mark in sorted(node.marks, key=lambda mark: mark not in _COMMANDS):
            source = f"\\{_COMMANDS.get(mark, mark)}{{{source}}}"
        for sign, script in (("_", node.sub), ("^", node.sup)):
            inside = latex_of(script)
            source += "" if not script else sign + (inside if len(inside) == 1 else f"{{{inside}}}")
        parts.append(source)
    return "".join(part + " " * bool(re.search(r"\\[A-Za-z]+$", part)) for part in parts).strip()


def _entry(symbol: str | Node, formula: str, origin: str) -> Meaning:
    nodes = build(tokens_of(symbol)) if isinstance(symbol, str) else (symbol,)
    return meaning(nodes, _SETTING.read(formula, None), latex_of(nodes), origin)


def _models(clauses: Sequence[Clause]) -> Iterator[tuple[Node, ...]]:
    """Each `Y = X theta + noise`, as its four symbols."""
    for clause in clauses:
        if clause.signs and clause.signs[0].text == "=" and len(clause.terms[0]) == 1:
            response, right = clause.terms[0][0], clause.terms[1]
            if len(right) >= 4 and right[2].text == "+" and (len(right) == 4 or right[4].text == "-"):
                found = (response, right[0], right[1], right[3])
                plain = not any(node.sup or key(node.sub) in ("i", "t") for node in (response, right[0], right[3]))
                if plain and all(node.is_symbol for node in found) and right[0].text.lstrip("\\")[0].isupper():
                    yield found


@dataclass(frozen=True)
class _Objective:
    """The symbols of `|Y - X b|^2 + lam |b|_1`."""

    response: Node
    design: Node
    vector: Node
    has_bare_norm: bool
    weight: Node | None


def _objectives(nodes: Nodes) -> Iterator[_Objective]:
    variable = penalised(nodes)
    weights = [replace(node, sup=()) for node in walk(nodes) if node.text in _WEIGHTS] if variable else []
    for run in (nodes, *(arg for node in walk(nodes) for arg in node.args)) if variable else ():
        with suppress(Unread):
            for node in pairings(run)[0]:
                parts = sorted(split(node.args[0], "-"), key=len) if node.text in BARS and node.args else []
                is_fit = [len(part) for part in parts] == [1, 2] and key(node.sup) == "2"
                if (
                    is_fit
                    and variable
                    and parts[1][1].key == variable.key
                    and all(n.is_symbol and not n.sub for n in parts[0] + parts[1])
                ):
                    yield _Objective(
                        parts[0][0], parts[1][0], variable, not node.sub, weights[0] if len(weights) == 1 else None
                    )


def _displayed(clauses: Sequence[Clause]) -> Iterator[_Objective]:
    """Those that are minimised or named."""
    for clause in clauses:
        is_named = [sign.text for sign in clause.signs] in (["="], [":="]) and len(clause.terms[0]) <= 2
        stated = problem(clause)
        found = _objectives(stated.objective if stated else clause.terms[-1] if is_named else ())
        yield from (each for each in found if "hat" not in each.vector.marks)


def _compared(clauses: Sequence[Clause]) -> Iterator[_Objective]:
    """Those on the lesser side of an inequality, where the vector is the estimate."""
    for clause in clauses:
        if clause.signs and clause.signs[0].text == r"\le":
            yield from (each for each in _objectives(clause.terms[0]) if each.vector.marks - {"bold"})


def _sizes(clauses: Sequence[Clause], design: str, vector: str) -> list[Meaning]:
    """From `X \\in R^{n \\times p}`, or else from `b \\in R^p`."""
    runs = [run for clause in clauses for run in (clause.nodes, *(node.sub for node in clause.nodes if node.sub))]
    members = [
        (run[at - 1], run[at + 1].sup) for run in runs for at in range(1, len(run) - 1) if run[at].text == r"\in"
    ]
    for member, size in members:
        if member.key == design and len(size) == 3 and size[1].text == r"\times" and size[0].key != size[2].key:
            return [_entry(size[0], "n", "usual"), _entry(size[2], "d", "usual")]
    lengths = Counter(size[0].key for member, size in members if member.text == vector and len(size) == 1)
    letters = [letter for letter, _ in lengths.most_common(1) if letter in ("p", "d")] or ["p", "d"]
    return [_entry(letter, "d", "usual") for letter in letters]


def _constants(letter: Node, symbols: set[str], prose: str) -> Iterator[Meaning]:
    yield _entry(r"\kappa", "sqrt(kappa)" if r"\kappa^{2}" in symbols else "kappa", "guess")
    if letter.text != "x" and any(re.match(r"(bold )?x_\{j\}", symbol) for symbol in symbols):
        yield _entry("x_j", "X[:, j]", "guess")
    for phi in (r"\phi", r"\phi_0") if "compatib" in prose.lower() else ():
        if build(tokens_of(phi + "^2"))[0].key in symbols:
            yield _entry(phi, "sqrt(compat(3))", "guess")


def _function(latex: str, formula: str, *parameters: str, member: Expr | None = None) -> Meaning:
    nodes, named = build(tokens_of(latex)), tuple(_SETTING.read(each, None, _PARAMETERS) for each in parameters)
    return Meaning(nodes, _SETTING.read(formula, None, _PARAMETERS), latex, "guess", named, member)


def _functions(clauses: Sequence[Clause], prose: str) -> Iterator[Meaning]:
    """Those that notes use with no definition, or with one by cases."""
    yield _function(r"\mathrm{MSE}", "norm2(fit - X @ theta_star)**2 / n", "fit")
    for last in (clause.terms[-1] for clause in clauses if [sign.text for sign in clause.signs] == [r"\in"]):
        if len(last) == 2 and last[0].text == "C" and last[1].text == "(" and last[1].args:
            order = ["T" if part and part[0].text == "S" else "level" for part in arguments_of(last[0].sub, last[1])]
            if sorted(order) == ["T", "level"]:
                cone = "norm1(member[~T]) <= level * norm1(member[T])"
                yield _function(latex_of([last[0].bare]), cone, *order, member=name("member", PARAMETER))
                break
    weighted = {
        node.base for clause in clauses for node in walk(clause.nodes) if node.sub and node.sub[0].text in _WEIGHTS
    }
    is_mentioned = re.search(r"soft.?thresh", prose.lower())
    for letter in ("S", r"\mathcal S", r"\mathbb S", r"\eta", r"\mathrm{soft}", r"\mathrm{ST}"):
        is_below = build(tokens_of(letter))[0].base in weighted
        if is_mentioned or (is_below and letter != r"\eta"):
            order = ["level", "x"] if is_below else ["x", "level"]
            yield _function(letter, "sign(x) * max(abs(x) - level, 0)", *order)


def _means(clauses: Sequence[Clause], vectors: Sequence[Meaning]) -> Iterator[Meaning]:
    """A vector with a bar is its mean, if it multiplies the vector of ones."""
    pairs = (pair for clause in clauses for pair in pairwise(clause.nodes))
    barred = {first.key for first, second in pairs if second.text == "1"}
    for known in vectors:
        symbol = replace(known.nodes[0], marks=known.nodes[0].marks | {"bar"})
        if symbol.key in barred and known.value:
            yield _entry(symbol, f"sum({known.value.label}) / n", "guess")


def _is_marked(node: Node) -> bool:
    return "hat" in node.marks or key(node.sup) in ("*", "0")


def _by_their_place(clauses: Sequence[Clause], letter: Node, symbols: Counter[str]) -> Iterator[Meaning]:
    """Letters that show what they are by where they stand, unless the document defines them."""
    nodes = [node for clause in clauses for node in walk(clause.nodes)]
    runs = [*(clause.nodes for clause in clauses), *(run for node in nodes for run in node.args)]
    divisors = Counter(key(node.args[1]).removeprefix("2 ") for node in nodes if node.text == r"\frac")
    if divisors["N"] > divisors["n"] or symbols[r"\lambda_{N}"]:
        yield _entry("N", "n", "guess")
    if not symbols["s"] and any(node.text == r"\sqrt" and key(node.args[0]) == "k" for node in nodes):
        yield _entry("k", "s", "guess")
    pairs = Counter((first.text, key(first.sup), second.text) for run in runs for first, second in pairwise(run))
    for noise in "we":
        if any(pairs[noise, sign, "X"] or pairs["X", sign, noise] for sign in TRANSPOSES):
            yield _entry(noise, "eps", "guess")
    triples = (each for run in runs for each in zip(run, run[1:], run[2:], strict=False))
    added = Counter(
        third.text
        for first, sign, third in triples
        if first.text == letter.text and key(first.sup) in ("*", "0") and sign.text == "+" and "hat" in third.marks
    )
    for error, _ in added.most_common(1):
        if error not in (letter.text, r"\Delta"):
            yield from (_entry(rf"\hat{{{error}}}", "Delta", "guess"), _entry(error, FREE_VECTOR, "guess"))


def _plain(symbol: Node) -> Node:
    return replace(symbol.bare, marks=symbol.marks & {"bold"})


def drafted(clauses: Sequence[Clause], prose: str) -> tuple[list[Meaning], str | None]:
    """The meanings, of which later ones outrank earlier ones, and what a norm with no subscript is."""
    symbols = Counter(node.key for clause in clauses for node in walk(clause.nodes) if node.is_symbol)
    models = list(_models(clauses))
    # A long document has other problems too. Theory is about the letter that has a hat or a star.
    marked = Counter(node.text for clause in clauses for node in walk(clause.nodes) if _is_marked(node))
    usual = max(
        (r"\theta", r"\beta"), key=lambda greek: (marked[greek], sum(greek in seen for seen in symbols.elements()))
    )
    lesser = list(_compared(clauses))
    shown = [each for each in (*_displayed(clauses), *lesser) if 3 * marked[each.vector.text] >= marked[usual]]
    votes = Counter((each.design.key, each.vector.text) for each in shown)
    objective = max(shown, key=lambda each: votes[each.design.key, each.vector.text], default=None)
    models = [each for each in models if objective or 3 * marked[each[2].text] >= marked[usual]]
    compared = next((each for each in lesser if objective and each.vector.text == objective.vector.text), None)
    letter = _plain(objective.vector if objective else models[0][2] if models else Node(usual, 0, 0))
    models = sorted(
        (each for each in models if each[2].text == letter.text), key=lambda each: each[2].key == letter.key
    )
    named: list[tuple[Node | str, str]] = [*_USUAL.items()]
    if models:
        named += [(models[0][0], "Y"), (models[0][1], "X"), (models[0][3], "eps")]
    if objective:
        named += [(objective.response, "Y"), (objective.design, "X"), (objective.weight or r"\lambda", "lam")]
    found = [_entry(latex, formula, "guess") for latex, formula in _GUESSES.items()]
    found += _by_their_place(clauses, letter, symbols)
    found += [_entry(noise, "eps", "guess" if models else "usual") for noise in (r"\epsilon", r"\varepsilon")]
    found += [
        *_constants(letter, set(symbols), prose),
        *(_entry(symbol, formula, "usual") for symbol, formula in named),
    ]
    found += _sizes(clauses, objective.design.key if objective else models[0][1].key if models else "X", letter.text)
    found += _coefficients(letter, models[0][2] if models else None, symbols)
    found += [_entry(compared.vector, "theta_hat", "guess")] if compared else []
    found += _functions(clauses, prose)
    found += _means(clauses, [each for each in found if each.value and each.value.label in ("Y", "eps")])
    found += _estimates(rf"\hat{{{latex_of([letter])}}}", prose)
    return found, "norm2" if objective and objective.has_bare_norm else None


def _coefficients(letter: Node, truth: Node | None, symbols: Counter[str]) -> Iterator[Meaning]:
    yield _entry(letter, FREE_VECTOR, "guess")
    for mark in ("", "^*", "^0"):
        yield _entry(rf"{latex_of([letter])}{mark}_{{\min}}", "min(abs(theta_star[S]))", "guess")
    marked = [_entry(latex_of([letter]) + mark, "theta_star", "usual") for mark in ("^*", "^0", "_0", "_*")]
    # A model may be written for any coefficients, while the true ones have a mark.
    if truth is None or (
        truth.text == letter.text and truth == _plain(truth) and any(key(each.nodes) in symbols for each in marked)
    ):
        yield from marked
    else:
        yield from (replace(each, origin="guess") for each in marked if key(each.nodes).endswith("{*}"))
        yield _entry(truth, "theta_star", "usual")


def _estimates(hat: str, prose: str) -> Iterator[Meaning]:
    yield from (_entry(hat + label, "theta_hat", "usual") for label in ("", *_LASSO_LABELS.split()))
    yield from (_entry(hat + label, LEAST_SQUARES, "guess") for label in _LEAST_SQUARES_LABELS.split())
    if re.search(r"\btwo (\w+ )?(solutions|minimi[sz]ers)", prose):
        yield from (_entry(hat + "^{(1)}", "theta_hat", "guess"), _entry(hat + "^{(2)}", "theta_alt", "guess"))

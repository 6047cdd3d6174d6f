"""A notation drafted from the document's model, its objective and the usual symbols."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from claims.syntax.statement import Statement
from claims.tex.bars import pairings
from claims.tex.clauses import Clause
from claims.tex.nodes import Node, Nodes, key, split, walk
from claims.tex.notation import Meaning, meaning
from claims.tex.objective import penalised, problem
from claims.tex.symbols import BARS
from claims.tex.tokens import tokens_of
from claims.tex.tree import build
from claims.tex.unread import Unread

FREE_VECTOR = "b"  # the bare letter of the estimate. It is any vector, and never the estimate
LEAST_SQUARES = "ols"
_SETTING = Statement("0 == 0", vectors=(FREE_VECTOR, LEAST_SQUARES))
_COMMANDS = {"bold": "boldsymbol", "cal": "mathcal", "bb": "mathbb", "frak": "mathfrak"}

_USUAL = {
    "X": "X",
    "Y": "Y",
    "y": "Y",
    "n": "n",
    "j": "j",
    r"\lambda": "lam",
    r"\lambda_n": "lam",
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


_NAMED = re.findall(
    r"\w+",
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho varrho sigma "
    "tau upsilon phi varphi chi psi omega ell min max infty top dagger",
)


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


def _fits(nodes: Nodes) -> Iterator[tuple[Node, Node, Node, bool]]:
    """Each squared norm of `Y - X b`, as its three symbols and whether it has no subscript."""
    for run in (nodes, *(arg for node in walk(nodes) for arg in node.args)):
        with suppress(Unread):
            for node in pairings(run)[0]:
                parts = sorted(split(node.args[0], "-"), key=len) if node.text in BARS and node.args else []
                if [len(part) for part in parts] == [1, 2] and key(node.sup) == "2":
                    yield parts[0][0], parts[1][0], parts[1][1], not node.sub


def _objectives(clauses: Sequence[Clause]) -> Iterator[tuple[Node, Node, Node, bool, Node | None, Nodes]]:
    """Each Lasso objective: its fit, the penalty's symbol, and what is said to solve it."""
    for clause in clauses:
        stated = problem(clause)
        defined = len(clause.signs) == 1 and clause.signs[0].text in ("=", ":=") and len(clause.terms[0]) <= 2
        nodes = stated.objective if stated else clause.terms[-1] if defined else ()
        variable = penalised(nodes) if nodes else None
        for response, design, vector, bare in _fits(nodes) if variable else ():
            if variable and vector.key == variable.key and "hat" not in vector.marks:
                weights = [
                    node
                    for node in walk(nodes)
                    if node.text in (r"\lambda", r"\tau", r"\mu", r"\rho", r"\gamma", r"\alpha")
                ]
                weight = replace(weights[0], sup=()) if len(weights) == 1 else None
                yield response, design, vector, bare, weight, stated.solution if stated else ()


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


def _constants(symbols: set[str], prose: str) -> Iterator[Meaning]:
    yield _entry(r"\kappa", "sqrt(kappa)" if r"\kappa^{2}" in symbols else "kappa", "guess")
    for letter in (r"\phi", r"\phi_0") if "compatib" in prose.lower() else ():
        if build(tokens_of(letter + "^2"))[0].key in symbols:
            yield _entry(letter, "sqrt(compat(3))", "guess")


def drafted(clauses: Sequence[Clause], prose: str) -> tuple[list[Meaning], str | None]:
    """The meanings, of which later ones outrank earlier ones, and what a norm with no subscript is."""
    symbols = Counter(node.key for clause in clauses for node in walk(clause.nodes) if node.is_symbol)
    objectives, models = list(_objectives(clauses)), list(_models(clauses))
    greek = Node(
        max((r"\theta", r"\beta"), key=lambda letter: sum(n for seen, n in symbols.items() if letter in seen)), 0, 0
    )
    letter = (
        objectives[0][2]
        if objectives
        else replace(models[0][2].bare, marks=models[0][2].marks & {"bold"})
        if models
        else greek
    )
    models = [model for model in models if model[2].text == letter.text]
    models.sort(key=lambda model: model[2].key == letter.key)
    found = [_entry(latex, formula, "guess") for latex, formula in _GUESSES.items()]
    found += [*_constants(set(symbols), prose), *(_entry(latex, formula, "usual") for latex, formula in _USUAL.items())]
    found += _sizes(clauses, objectives[0][1].key if objectives else models[0][1].key if models else "X", letter.text)
    found += [_entry(noise, "eps", "guess" if models else "usual") for noise in (r"\epsilon", r"\varepsilon")]
    found += _coefficients(letter, models[0][2] if models else None, symbols, prose)
    for response, design, _, noise in models[:1]:
        found += [_entry(response, "Y", "usual"), _entry(design, "X", "usual"), _entry(noise, "eps", "usual")]
    for response, design, _, _, weight, _ in objectives[:1]:
        found += [_entry(response, "Y", "usual"), _entry(design, "X", "usual")]
        found += [_entry(weight, "lam", "usual")] if weight else []
    return found, "norm2" if objectives and objectives[0][3] else None


def _coefficients(letter: Node, truth: Node | None, symbols: Counter[str], prose: str) -> list[Meaning]:
    plain = latex_of([letter])
    starred = [plain + mark for mark in ("^*", "^0", "_0", "_*")]
    if truth and truth.key == letter.key and any(build(tokens_of(latex))[0].key in symbols for latex in starred):
        truth = None  # the model is written for any coefficients, and the true ones have a mark
    found = [_entry(letter, FREE_VECTOR, "guess")]
    found += (
        [_entry(truth, "theta_star", "usual")] if truth else [_entry(mark, "theta_star", "usual") for mark in starred]
    )
    labels = (
        "",
        r"_\lambda",
        r"_{\lambda_n}",
        "^L",
        r"^L_\lambda",
        "^{lasso}",
        "^{Lasso}",
        "^{LASSO}",
        "_{lasso}",
        r"(\lambda)",
    )
    found += [
        _entry(rf"\hat{{{plain}}}{label}", LEAST_SQUARES, "guess")
        for label in ("^{OLS}", "^{ols}", "^{LS}", "^{ls}", "_{OLS}", "_{LS}")
    ]
    if re.search(r"\btwo (\w+ )?(solutions|minimi[sz]ers)", prose):
        found += [
            _entry(rf"\hat{{{plain}}}^{{({k})}}", word, "guess") for k, word in ((1, "theta_hat"), (2, "theta_alt"))
        ]
    return found + [_entry(rf"\hat{{{plain}}}{label}", "theta_hat", "usual") for label in labels]

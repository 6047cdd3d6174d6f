"""From a formula as people type or paste it to Python syntax, remembering where each character came from.

Two operators that formulas lack carry what * would lose: % is a centred dot, and // a cross or no sign at all.
"""

import keyword
import re
from dataclasses import dataclass
from functools import lru_cache

from claims.kernel.errors import BadInput

MAX_LENGTH = 2000
RANDOM_DESIGN = "X is fixed and only the noise eps is random; random designs are not supported"

GREEK = {
    **{"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ζ": "zeta", "η": "eta", "θ": "theta", "κ": "kappa"},
    **{"μ": "mu", "ν": "nu", "ξ": "xi", "ρ": "rho", "σ": "sigma", "τ": "tau", "φ": "phi", "ψ": "psi", "ω": "omega"},
    **{"Γ": "Gamma", "Θ": "Theta", "Λ": "Lambda", "Π": "Pi", "Σ": "Sigma", "Φ": "Phi", "Ψ": "Psi", "Ω": "Omega"},
}
_LETTERS = GREEK | {"λ": "lam", "ε": "eps", "ϵ": "eps", "Δ": "Delta", "∆": "Delta", "ϕ": "phi", "µ": "mu"}
_SYMBOLS = {
    **dict.fromkeys("≤⩽≦⊆", "<="),
    **dict.fromkeys("≥⩾≧⊇", ">="),
    **dict.fromkeys("−–—‐‑∖", "-"),
    **dict.fromkeys("·⋅∙•", "%"),
    **dict.fromkeys("∗⊙", "*"),
    **dict.fromkeys("\u200b\ufeff", ""),
    **dict(zip("₀₁₂₃₄₅₆₇₈₉", "0123456789", strict=True)),
    **{"≠": "!=", "÷": "/", "^": "**", "×": "//", "√": " sqrt ", "⟨": " dot(", "⟩": ")"},
    **{"∪": "|", "∩": "&", "⊊": "<", "∈": " in ", "∉": " not in ", "ᶜ": "**c ", "ᵢ": "[i]", "ⱼ": "[j]", "ₖ": "[k]"},
}
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_ACCENTS = {"θ\u0302": "theta_hat", "θ\u0303": "theta_alt"}
_LETTER = f"[{''.join(_LETTERS)}]"
_RULES = re.compile(
    "|".join(
        f"(?P<{rule}>{pattern})"
        for rule, pattern in {
            "lam": r"(?:λ|\blambda)_n\b|\blambda\b",
            # Where no factor follows, the star is no product.
            "star": r"(?:θ|\btheta)(?:\^?[*∗](?=\s*(?:$|[-+*/@^<>=!,.)\[\]≤≥≠−‖|⟩ᵀᵢⱼₖ]|(?:and|or|for)\b))|\^[*∗]|\^?⋆)",
            "accent": rf"(?:{_LETTER}|\b[A-Za-z])\u0302|θ\u0303",
            "letter": _LETTER,
            "transpose": r"(?:\^|\*\*)\s*(?:T\b|⊤|\\top\b|\{T\})|[ᵀ⊤]|(?<=[X)\]])['′’]|['′’](?=\s*[*@·]?\s*[^\W\d])",
            "power": "⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+",
            "root": r"√\s*(?:[A-Za-z_]\w*|[0-9]+(?:\.[0-9]+)?)(?![\w.(\[])",
            "closing": r"(?:‖|\|\|)(?:[₀₁₂∞]|_(?:[012∞]|inf(?:ty)?)|_\{(?:[012∞]|inf(?:ty)?)\})",
            "opening": r"‖|\|\|",
            "split": r"[<>=!]\s+=|\*\s+\*",
            "space": r"\s",
            "other": ".",
        }.items()
    ),
    re.DOTALL,
)
_FIXED = {"lam": "lam", "star": "theta_star ", "transpose": ".T ", "space": " ", "closing": ")"}
_TOKEN = re.compile(r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(?P<name>[A-Za-z_]\w*)|\.\s*T\b|\*\*|//|\S")
_REFUSED = {
    r"=>|->|[⇒→⟹]": "for an implication, give its premise with --assume; for at least, write >=",
    r"\bX\s*~|∼": RANDOM_DESIGN,
    r"\beps\s*~": "give the law of the noise with --noise gaussian; by default it is any sub-Gaussian one",
    r"(?<![<>=!])=(?!=)": "write == for equality, and <= or >= for an inequality",
    "⊂": "write <= for a subset, or < for a proper one",
    r"\\[A-Za-z]*": "this looks like LaTeX; write a plain formula, or let `lasso-audit lint` read the document",
    r"[^A-Za-z0-9_ .,:()\[\]<>=!+\-*/@%~|&]": "the character {!r} has no meaning in a formula",
}

Piece = tuple[str, int]  # some text, and where in the typed formula it came from


@dataclass(frozen=True)
class Source:
    typed: str
    text: str
    origins: tuple[int, ...]  # for each character of `text`, its place in `typed`

    @classmethod
    def of(cls, typed: str, pieces: list[Piece]) -> "Source":
        text, origins = "".join(piece for piece, _ in pieces), [place for piece, place in pieces for _ in piece]
        indent = len(text) - len(text.lstrip())
        return cls(typed, text[indent:], tuple(origins[indent:]))

    def error(self, start: int, end: int, message: str) -> BadInput:
        """An error that underlines what became text[start:end]."""
        places = (*self.origins, len(self.typed))
        first, last = (places[max(0, min(k, len(self.origins)))] for k in (start, max(start, end - 1)))
        return _error(self.typed, first, next((place for place in places if place > last), last), message)


def _error(typed: str, first: int, last: int, message: str) -> BadInput:
    shown = "".join(c if c.isprintable() else " " for c in typed)
    return BadInput(f"{message}\n    {shown}\n    {' ' * first}{'^' * max(1, last - first)}")


def _word(match: re.Match[str], word: str) -> str:
    """A symbol's name, kept apart from the letters beside it: λs is a product."""
    before, after = match.string[match.start() - 1 : match.start()], match.string[match.end() : match.end() + 1]
    return " " * before.isalpha() + word + " " * (after.isascii() and after.isalpha())


def _plain(match: re.Match[str]) -> str:
    typed = match[0]
    match match.lastgroup:
        case "letter":
            return _word(match, _LETTERS[typed])
        case "accent":
            return _word(match, _ACCENTS.get(typed) or _LETTERS.get(typed[0], typed[0]) + "_hat")
        case "star":
            return _word(match, "theta_star")
        case "power":
            return f"**{typed.translate(_RAISED)} "
        case "root":
            return f" sqrt({typed[1:]})"
        case "split":
            return typed[0] + typed[-1]
    return _FIXED.get(match.lastgroup or "", _SYMBOLS.get(typed, typed))


def _pieces(typed: str, own_theta: bool) -> list[Piece]:
    pieces: list[Piece] = []
    opened: list[int] = []
    for match in _RULES.finditer(typed):
        if match.lastgroup == "opening":
            opened.append(len(pieces))
        elif match.lastgroup == "closing" and opened:
            order = "inf" if "∞" in match[0] or "inf" in match[0] else match[0].strip("}")[-1]
            start = opened.pop()
            pieces[start] = f" norm{_SYMBOLS.get(order, order)}(", pieces[start][1]
        elif match.lastgroup == "star" and own_theta and match[0][-2] != "^":
            pieces.append(("theta*", match.start()))
            continue
        pieces.append((_plain(match), match.start()))
    if opened:
        place = pieces[opened[-1]][1]
        raise _error(typed, place, place + 1, "say which norm is meant: norm1(v), norm2(v) or norminf(v), or ‖v‖₂")
    return pieces


def _with_products(source: Source) -> Source:
    """A sign between factors that stand side by side, as in 2(lam + 1). Where that could be misread, a refusal."""
    pieces = list(zip(source.text, source.origins, strict=True))
    divided = [False]  # for each open bracket: whether the factor at hand stands under a division
    before, previous, ended = "", None, False
    for token in _TOKEN.finditer(source.text):
        word = bool(token["name"]) and not keyword.iskeyword(token[0])
        called = token[0] == "(" and previous is not None and previous["name"] not in (None, "X")
        if previous and ended and (word or token[0] == "(") and not called and previous[0] != ".":
            touching = previous.end() == token.start()
            if divided[-1] or (before == "**" and touching):
                sign = "/" if divided[-1] else "^"
                message = f"it is unclear where the {sign} ends; write a{sign}(b*c) or (a{sign}b)*c"
                raise source.error(previous.start(), token.end(), message)
            pieces[token.start()] = "//" + token[0][0], source.origins[token.start()]
        if token[0] in "([":
            divided.append(False)
        elif token[0] in ")]" and len(divided) > 1:
            divided.pop()
        elif ended and not (word or token["number"] or token[0] == "**" or token[0][0] == "."):
            divided[-1] = token[0] == "/"
        before, previous = previous[0] if previous else "", token
        ended = word or bool(token["number"]) or token[0] in ")]" or token[0].endswith("T")
    return Source.of(source.typed, pieces)


@lru_cache(maxsize=4096)
def respell(typed: str, own_theta: bool = False) -> Source:
    """`own_theta` says that the user has a name theta, so that theta* starts a product."""
    if len(typed) > MAX_LENGTH:
        raise BadInput(f"the formula has {len(typed)} characters; the limit is {MAX_LENGTH}")
    if stray := re.search(r"%|//", typed):
        raise _error(typed, *stray.span(), f"{stray[0]} has no meaning in a formula")
    source = Source.of(typed, _pieces(typed, own_theta))
    if not source.text:
        raise BadInput("the formula is empty")
    for pattern, message in _REFUSED.items():
        if stray := re.search(pattern, source.text):
            raise source.error(*stray.span(), message.format(stray[0]))
    return _with_products(source)


def words(typed: str) -> set[str]:
    """The names that a formula spells."""
    return {token["name"] for token in _TOKEN.finditer(respell(typed).text) if token["name"]}

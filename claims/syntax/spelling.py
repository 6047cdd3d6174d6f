"""From a formula as people type or paste it to Python syntax, remembering where each character came from."""

import re
from dataclasses import dataclass

from claims.kernel.errors import BadInput

MAX_LENGTH = 2000

GREEK = {
    **{"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ζ": "zeta", "η": "eta", "θ": "theta", "κ": "kappa"},
    **{"μ": "mu", "ν": "nu", "ξ": "xi", "ρ": "rho", "σ": "sigma", "τ": "tau", "φ": "phi", "ψ": "psi", "ω": "omega"},
    **{"Γ": "Gamma", "Θ": "Theta", "Λ": "Lambda", "Π": "Pi", "Σ": "Sigma", "Φ": "Phi", "Ψ": "Psi", "Ω": "Omega"},
}
_SYMBOLS = {
    **dict.fromkeys("≤⩽≦", "<="),
    **dict.fromkeys("≥⩾≧", ">="),
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys("·⋅∙•", "%"),
    **dict.fromkeys("∗⊙", "*"),
    **{"×": "//", "∪": "|", "∩": "&", "⊆": "<=", "⊇": ">=", "∈": " in ", "∉": " not in ", "∖": "-"},
    **dict.fromkeys("εϵ", "eps"),
    **dict.fromkeys("Δ∆", "Delta"),
    **dict.fromkeys("\u200b\ufeff", ""),
    **{"≠": "!=", "÷": "/", "^": "**", "√": "sqrt"},
    **GREEK,
}
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RULES = re.compile(
    r"(?P<lam>(?:λ|\blambda)(?:_n)?\b|λ)|(?P<hat>θ\u0302)|(?P<transpose>\^\s*T\b|ᵀ|(?<=X)['′’])"
    rf"|(?P<power>[{_SUPERSCRIPTS}]+)|(?P<split>[<>=!]\s+=|\*\s+\*)|(?P<space>\s)|.",
    re.DOTALL,
)
_FIXED = {"lam": "lam", "hat": "theta_hat", "transpose": ".T", "space": " "}


@dataclass(frozen=True)
class Source:
    typed: str
    text: str
    origins: tuple[int, ...]  # for each character of `text`, its place in `typed`

    def error(self, start: int, end: int, message: str) -> BadInput:
        """An error that underlines what became text[start:end]."""
        places = (*self.origins, len(self.typed))
        first = places[max(0, min(start, len(self.origins)))]
        last = places[max(0, min(end, len(self.origins)))]
        shown = "".join(c if c.isprintable() else " " for c in self.typed)
        return BadInput(f"{message}\n    {shown}\n    {' ' * first}{'^' * max(1, last - first)}")


def _plain(match: re.Match[str]) -> str:
    if match.lastgroup == "power":
        return "**" + "".join(str(_SUPERSCRIPTS.index(digit)) for digit in match[0]) + " "
    if match.lastgroup == "split":
        return match[0][0] + match[0][-1]
    return _FIXED.get(match.lastgroup or "", _SYMBOLS.get(match[0], match[0]))


def respell(typed: str) -> Source:
    if len(typed) > MAX_LENGTH:
        raise BadInput(f"the formula has {len(typed)} characters; the limit is {MAX_LENGTH}")
    pieces = [(c, match.start()) for match in _RULES.finditer(typed) for c in _plain(match)]
    text = "".join(c for c, _ in pieces)
    indent = len(text) - len(text.lstrip())
    source = Source(typed, text[indent:], tuple(place for _, place in pieces[indent:]))
    if not source.text:
        raise BadInput("the formula is empty")
    if stray := re.search(r"=>|->|[⇒→⟹]", source.text):
        raise source.error(*stray.span(), "for an implication, give its premise with --assume; for at least, write >=")
    if stray := re.search(r"(?<![<>=!])=(?!=)", source.text):
        raise source.error(*stray.span(), "write == for equality, and <= or >= for an inequality")
    if stray := re.search(r"%|//", typed):
        raise Source(typed, typed, tuple(range(len(typed)))).error(*stray.span(), f"{stray[0]} has no meaning here")
    if stray := re.search(r"‖+", source.text):
        raise source.error(*stray.span(), "write abs(x), norm1(v), norm2(v) or norminf(v) in place of bars")
    if stray := re.search(r"[^A-Za-z0-9_ .,:()\[\]<>=!+\-*/@%~|&]", source.text):
        raise source.error(*stray.span(), f"the character {stray[0]!r} has no meaning in a formula")
    return source


def words(typed: str) -> set[str]:
    """The names that a formula spells."""
    return set(re.findall(r"(?<![\w.])[A-Za-z_]\w*", respell(typed).text))

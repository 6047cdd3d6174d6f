"""LaTeX as MathML that today's browsers draw well.

The library's own string is never used, since it holds `\\text` and `\\href` unescaped. Its tree is written out here,
with only the listed elements and attributes and with all text escaped. So no formula can bring markup of its own.
"""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol
from markupsafe import Markup

from claims.report.visible import visible

_TOKENS = ("mi", "mn", "mo", "mtext")
_ROWS = ("mrow", "mstyle", "mtd", "msqrt", "mpadded", "mphantom", "menclose", "mtable", "mtr", "mspace")
_ARITY = {
    **dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2),
    **dict.fromkeys(("msubsup", "munderover"), 3),
}
_ATTRIBUTES = re.compile(
    r"accent(under)?|columnalign|displaystyle|fence|form|largeop|linethickness|[lr]space|mathvariant|(min|max)size"
    r"|movablelimits|notation|scriptlevel|stretchy|width"
)
_VALUE = re.compile(r"[a-z -]+|[+-]?\d?(\.\d+)?[a-z]{0,2}")  # a word, or a length that cannot cover the page
_ENTITY = re.compile(r"&#x[0-9A-Fa-f]{1,6};")

_BARS, _OPENING, _CLOSING = set("|‖∥"), set("([{⟨⌊⌈"), set(")]}⟩⌋⌉")
_SIGNS, _RELATIONS = set("+−±"), set("=<>≤≥≠⩽⩾≲≳≈⟹⟺∧∨")
_ORDINARY = set("⊤⊥∞∂∇∅/.")  # TeX puts no space around these
_TIGHT = {"lspace": "0", "rspace": "0"}
_NOT = "⧸"  # what the library puts before a sign for \not
# Each accent over one symbol, and the form of it that stretches over more.
_ACCENTS = {"^": ("ˆ", "\u0302"), "~": ("˜", "\u0303"), "¯": ("ˉ", "‾")}


def _styled(letter: str, variant: str) -> str:
    """Browsers know no `mathvariant` but "normal", so a bold or a script letter must be its own character."""
    name = re.sub(r"^(LATIN|GREEK) | ?LETTER", "", unicodedata.name(letter, ""))
    style = variant.upper().replace("BOLD-", "BOLD ")
    for spelling in (f"MATHEMATICAL {style} {name}", f"{style} {name}"):
        try:
            return unicodedata.lookup(spelling)
        except KeyError:
            continue
    return letter


def _base(element: Element) -> Element:
    return _base(element[0]) if element.tag in _ARITY and element.tag != "mfrac" else element


def _is_operand(element: Element) -> bool:
    base = _base(element)
    return base.tag != "mo" or base.text in _BARS | _CLOSING | _ORDINARY | {"!"}


def _mend_token(token: Element) -> None:
    text = _ENTITY.sub(lambda found: html.unescape(found[0]), token.text or "")
    if text.startswith("\\") and (code := convert_symbol(text)):  # it leaves the delimiter of a \bigl as it is
        text = chr(int(code, 16))
    if re.search(r"\\[A-Za-z]", text):
        raise ValueError(f"{text} is not known")
    if (variant := token.get("mathvariant", "normal")) != "normal":
        text = "".join(_styled(letter, variant) for letter in text)
    token.text = text = "∗" if text == "*" and token.tag != "mtext" else text
    if text in _BARS | _OPENING | _CLOSING | _ORDINARY:
        token.tag = "mo"
        is_sized = token.get("fence") == "true" or "minsize" in token.attrib
        token.attrib |= _TIGHT | {"stretchy": "true" if is_sized else "false"}
    elif token.tag == "mi" and len(text) == 1 and re.match("GREEK CAPITAL", unicodedata.name(text, "")):
        token.set("mathvariant", "normal")
    elif len(text) > 1 and text.isalpha() and text.isascii() and token.tag in ("mi", "mo"):
        token.tag = "mo"  # the name of a function, such as log
        token.attrib |= {"lspace": "0.17em", "rspace": "0.17em"}
    elif token.tag == "mi" and len(text) == 1 and unicodedata.category(text) in ("Sm", "Po") and text != "′":
        token.tag = "mo"


def _mend_accent(element: Element) -> None:
    base, accent = element
    if accent.text in _ACCENTS:
        narrow, wide = _ACCENTS[accent.text]
        element.set("accent", "true")
        accent.text, accent.attrib = (wide, {"stretchy": "true"}) if len(base) > 1 else (narrow, {"stretchy": "false"})


def _mend_scripts(element: Element, display: bool) -> None:
    base, *scripts = element
    if display and element.tag == "msub" and base.tag == "mo" and _has_limits(base):
        element.tag = "munder"
    if "minsize" in base.attrib:  # a \big delimiter keeps its size only in a row of its own
        element[0] = Element("mrow")
        element[0].extend([base, Element("mi")])
    for operator in (each for script in scripts for each in script.iter("mo") if not (each.text or "").isalpha()):
        operator.attrib |= _TIGHT


def _has_limits(operator: Element) -> bool:
    return "movablelimits" in operator.attrib or operator.text in ("min", "max", "inf", "sup", "lim")


def _mend_row(row: Element) -> None:
    for before, child in list(zip([None, *row], row, strict=False)):
        if child.tag == "mo" and child.text == "~":
            child.text = "∼"
        if child.text in _SIGNS and (before is None or not _is_operand(before)):
            child.attrib |= _TIGHT | {"form": "prefix"}
        elif before is not None and child.tag == "mo" and "".join(before.itertext()) == _NOT:
            child.text = unicodedata.normalize("NFC", f"{child.text}\u0338")
            row.remove(before)
        elif before is not None and (before.text, child.text) == (":", "="):
            child.text = ":="
            row.remove(before)


def _mend(element: Element, display: bool) -> None:
    """Give it TeX's accents and spacing. Raises ValueError if it is no formula that can be drawn."""
    if element.tag not in (*_TOKENS, *_ROWS) and len(element) != _ARITY.get(element.tag):
        raise ValueError(f"{element.tag} lacks an argument")
    if element.tag in _TOKENS and len(element):  # as that of \href
        element.tag = "mrow"
    for child in element:
        _mend(child, display)
    if element.tag in _TOKENS:
        _mend_token(element)
    elif element.tag in _ROWS:
        _mend_row(element)
    elif element.tag == "mover":
        _mend_accent(element)
    elif element.tag not in ("mfrac", "mroot"):
        _mend_scripts(element, display)


def _written(element: Element) -> Markup:
    kept = ((key, value) for key, value in element.items() if _ATTRIBUTES.fullmatch(key) and _VALUE.fullmatch(value))
    attributes = Markup().join(Markup(' {}="{}"').format(*pair) for pair in kept)
    content = Markup().join([visible(element.text or ""), *map(_written, element)])
    return Markup("<{0}{1}>{2}</{0}>").format(element.tag, attributes, content)


def _pieces(row: Element) -> Iterator[list[Element]]:
    """Cut before each relation and each sign outside brackets, since one `math` element cannot wrap."""
    piece: list[Element] = []
    depth = 0
    for child in row:
        depth += (_base(child).text in _OPENING) - (_base(child).text in _CLOSING)
        if piece and depth <= 0 and child.text in _SIGNS | _RELATIONS and _is_operand(piece[-1]):
            child.set("form", "infix")
            yield piece
            piece = []
        piece.append(child)
    yield piece


@lru_cache(maxsize=4096)
def mathml(latex: str, display: bool = False) -> Markup | None:
    """None if it cannot be typeset."""
    if not latex.strip():
        return Markup()
    try:
        (row,) = convert_to_element(latex, display="block" if display else "inline")
        _mend(row, display)
        pieces = [Markup().join(map(_written, piece)) for piece in _pieces(row)]
    except Exception:  # the library's errors share no base, and bad input also gives IndexError and the like
        return None
    element = Markup('<math displaystyle="true">{}</math>' if display else "<math>{}</math>")
    return Markup().join(element.format(piece) for piece in pieces)


def as_source(text: str) -> Markup:
    return Markup('<code class="source">{}</code>').format(visible(text))


def formula(latex: str, display: bool = False) -> Markup:
    """Typeset, or else as its source."""
    typeset = mathml(latex, display)
    return as_source(latex) if typeset is None else typeset

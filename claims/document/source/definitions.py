"""The commands that define a macro or an environment."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto

from claims.document.source.macros import ABSENT, OPTIONAL, REQUIRED, STAR, Macro, Parameter, unknown
from claims.document.source.tokens import COMMAND, Stream, spelled, texts

Definitions = dict[str, Macro]


class Existing(Enum):
    """What becomes of a meaning that the name already has."""

    REPLACED = auto()
    KEPT = auto()
    KEPT_IN_LATEX = auto()  # LaTeX reports an error and keeps it, and MathJax replaces it


@dataclass(frozen=True)
class Definer:
    parse: Callable[[Stream], Definitions]
    existing: Existing = Existing.REPLACED
    is_global: bool = False
    expands: bool = False


def _name(stream: Stream) -> str:
    stream.accept("*")
    return spelled(stream.argument()).strip()


def _latex_parameters(stream: Stream) -> tuple[Parameter, ...]:
    count = spelled(stream.optional() or []).strip()
    parameters = [REQUIRED] * (int(count) if count in list("123456789") else 0)
    if parameters and (default := stream.optional()) is not None:
        parameters[0] = Parameter("optional", texts(default))
    return tuple(parameters)


def _newcommand(stream: Stream) -> Definitions:
    is_short = stream.accept("*")
    name, parameters = _name(stream), _latex_parameters(stream)
    looks_ahead = bool(parameters) and parameters[0] != REQUIRED
    return {name: Macro(texts(stream.argument()), parameters, is_protected=looks_ahead, is_long=not is_short)}


def _robust(stream: Stream) -> Definitions:
    return {name: replace(macro, is_protected=True) for name, macro in _newcommand(stream).items()}


def _environment(name: str, opening: Macro, closing: tuple[str, ...] = ()) -> Definitions:
    return {rf"\begin{{{name}}}": opening, rf"\end{{{name}}}": Macro(closing)}


def collected(name: str, code: tuple[str, ...] = (), parameters: tuple[Parameter, ...] = ()) -> Definitions:
    """An environment whose body is the last argument of its code. With no code, it hides its body."""
    end = (r"\end", "{", name, "}")
    return _environment(name, Macro((*code, *end), (*parameters, Parameter("until", end))))


def _newenvironment(stream: Stream) -> Definitions:
    name, parameters = _name(stream), _latex_parameters(stream)
    return _environment(name, Macro(texts(stream.argument()), parameters), texts(stream.argument()))


def _environ(stream: Stream) -> Definitions:
    name, parameters = _name(stream), _latex_parameters(stream)
    code = (f"#{len(parameters) + 1}" if text == r"\BODY" else text for text in texts(stream.argument()))
    return collected(name, tuple(code), parameters)


def _verbatim(stream: Stream) -> Definitions:
    name, *_ = _name(stream), _latex_parameters(stream), stream.argument(), stream.argument()
    return collected(name)


def _def(stream: Stream) -> Definitions:
    name = spelled(stream.single())
    stream.peek()
    parameters: list[Parameter] = []
    pattern = texts(stream.until("{")[:-1])
    for before, text in zip(("", *pattern), pattern, strict=False):
        if text.startswith("#"):
            parameters.append(REQUIRED)
        elif not parameters:
            parameters.append(Parameter("literal", (text,)))
        elif not (text == " " and COMMAND.fullmatch(before)):
            last = parameters[-1]
            parameters[-1] = Parameter("until" if last == REQUIRED else last.kind, (*last.text, text))
    body = texts(stream.until("}")[:-1])
    return {name: _unfollowed(name) if "#" in pattern else Macro(body, tuple(parameters))}


def _unfollowed(name: str) -> Macro:
    return unknown(f"{name} takes its arguments in a way that is not followed")


def _operator(stream: Stream) -> Definitions:
    name = _name(stream)
    return {name: Macro((r"\operatorname", "{", *texts(stream.argument()), "}"), is_protected=True)}


def _delimiter(stream: Stream) -> Definitions:
    name, parameters = _name(stream), _latex_parameters(stream)
    left, right = texts(stream.argument()), texts(stream.argument())
    inner = texts(stream.argument()) if parameters else ("#1",)
    shifted = (f"#{int(text[1]) + 2}" if text[0] == "#" and text[1:].isdigit() else text for text in inner)
    sized = (STAR, OPTIONAL, *(parameters or [REQUIRED]))
    return {name: Macro((r"\left", *left, *shifted, r"\right", *right), sized, is_protected=True)}


def _xparse_parameters(stream: Stream) -> tuple[Parameter, ...] | None:
    specification, parameters = Stream(stream.argument()), []
    while letter := spelled(specification.single()):
        if letter in ("m", "s"):
            parameters.append(REQUIRED if letter == "m" else STAR)
        elif letter == "t":
            parameters.append(Parameter("flag", texts(specification.single())))
        elif letter in ("o", "O", "g", "G"):
            default = texts(specification.argument()) if letter.isupper() else (ABSENT,)
            parameters.append(Parameter("optional" if letter in "oO" else "braced", default))
        elif letter not in "+!":
            return None
    return tuple(parameters)


def _document_command(stream: Stream) -> Definitions:
    name, parameters, body = _name(stream), _xparse_parameters(stream), texts(stream.argument())
    return {name: _unfollowed(name) if parameters is None else Macro(body, parameters, is_protected=True)}


def _document_environment(stream: Stream) -> Definitions:
    name, parameters = _name(stream), _xparse_parameters(stream)
    opening, closing = texts(stream.argument()), texts(stream.argument())
    if parameters is None or any(text.startswith("#") for text in closing):
        return {rf"\begin{{{name}}}": _unfollowed(name)}
    return _environment(name, Macro(opening, parameters), closing)


def _switch(name: str) -> Definitions:
    setters = {f"\\{name}{value}": Macro((r"\let", rf"\if{name}", rf"\if{value}")) for value in ("true", "false")}
    return {rf"\if{name}": truth(False), **setters}


def truth(value: bool) -> Macro:
    return Macro((r"\iftrue" if value else r"\iffalse",), primitive=True)


def _setter(prefix: str, value: str = "") -> Definer:
    """Of a boolean or a toggle, to `value` or else to its second argument."""

    def parse(stream: Stream) -> Definitions:
        name, given = prefix + _name(stream), value or _name(stream).lower()
        return {name: truth(given == "true") if given in ("true", "false") else unknown("its value is not followed")}

    return Definer(parse)


def _family(parse: Callable[[Stream], Definitions], new: str, renew: str, provide: str = "") -> dict[str, Definer]:
    kinds = ((new, Existing.KEPT_IN_LATEX), (renew, Existing.REPLACED), (provide, Existing.KEPT))
    return {"\\" + name: Definer(parse, existing) for names, existing in kinds for name in names.split()}


TOGGLE = r"\toggle "  # then its name
DEFINERS: dict[str, Definer] = {
    r"\def": Definer(_def),
    r"\gdef": Definer(_def, is_global=True),
    r"\edef": Definer(_def, expands=True),
    r"\xdef": Definer(_def, is_global=True, expands=True),
    r"\protected@edef": Definer(_def, expands=True),
    **_family(_newcommand, "newcommand", "renewcommand", "providecommand"),
    **_family(_robust, "newrobustcmd", "renewrobustcmd DeclareRobustCommand", "providerobustcmd"),
    **_family(_operator, "DeclareMathOperator", ""),
    **_family(_delimiter, "DeclarePairedDelimiter DeclarePairedDelimiterX", ""),
    **_family(
        _document_command, "NewDocumentCommand", "RenewDocumentCommand DeclareDocumentCommand", "ProvideDocumentCommand"
    ),
    **_family(_newenvironment, "", "newenvironment renewenvironment"),
    **_family(_document_environment, "", "NewDocumentEnvironment RenewDocumentEnvironment DeclareDocumentEnvironment"),
    **_family(_environ, "", "NewEnviron RenewEnviron"),
    **_family(_verbatim, "", "lstnewenvironment DefineVerbatimEnvironment"),
    **_family(lambda stream: collected(_name(stream)), "", "excludecomment excludeversion"),
    **_family(lambda stream: _environment(_name(stream), Macro(())), "", "includecomment includeversion"),
    r"\newif": Definer(lambda stream: _switch(_name(stream)[3:])),
    **_family(lambda stream: _switch(_name(stream)), "newbool newboolean", ""),
    **dict.fromkeys((r"\setbool", r"\setboolean"), _setter(r"\if")),
    r"\booltrue": _setter(r"\if", "true"),
    r"\boolfalse": _setter(r"\if", "false"),
    r"\settoggle": _setter(TOGGLE),
    r"\toggletrue": _setter(TOGGLE, "true"),
    **dict.fromkeys((r"\newtoggle", r"\togglefalse"), _setter(TOGGLE, "false")),
}

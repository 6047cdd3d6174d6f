"""A macro, and how a call takes its arguments."""

from dataclasses import dataclass, field
from typing import Literal

from claims.document.source.tokens import UNREAD, Stream, Token, nesting, spelled, unbraced

ABSENT, PRESENT = r"\NoValue", r"\BooleanTrue"


@dataclass(frozen=True)
class Parameter:
    kind: Literal["required", "optional", "braced", "flag", "until", "literal"] = "required"
    text: tuple[str, ...] = ()  # an optional argument's default, a flag, or a delimiter


REQUIRED, OPTIONAL, STAR = Parameter(), Parameter("optional"), Parameter("flag", ("*",))


@dataclass(frozen=True)
class Macro:
    body: tuple[str, ...]
    parameters: tuple[Parameter, ...] = ()
    primitive: bool = False  # \let gave it the meaning of a command that is no macro, so the body is final
    is_protected: bool = field(default=False, compare=False)  # \edef leaves it as it is
    is_long: bool = field(default=False, compare=False)  # only \ifx can tell
    is_default: bool = field(default=False, compare=False)  # it is taken on trust, and yields to any definition

    @property
    def is_unknown(self) -> bool:
        return self.primitive and self.body[0].startswith(UNREAD)

    def call(self, name: Token, stream: Stream) -> list[Token]:
        """The body with the arguments that follow in `stream`."""
        arguments: list[list[Token]] = []
        taken: list[Token] = []
        for parameter in self.parameters:
            if (found := _argument(parameter, name, stream)) is None:
                return [name.saying(f"{UNREAD}this use of {name.text} does not match its definition"), *taken]
            taken += found[0]
            arguments += [] if parameter.kind == "literal" else [found[1]]
        end = max([name.end, *(token.end for token in taken if token.source is name.source)])
        result = []
        for text in self.body:
            if len(text) == 2 and text[0] == "#" and int(text[1]) <= len(arguments):
                result += arguments[int(text[1]) - 1]
            else:
                result.append(Token(text.removeprefix("#") or text, name.source, name.start, end))
        return result


def unknown(reason: str) -> Macro:
    """The meaning of a name whose definition is not followed."""
    return Macro((UNREAD + reason,), primitive=True)


def _argument(parameter: Parameter, name: Token, stream: Stream) -> tuple[list[Token], list[Token]] | None:
    """The tokens that the parameter takes, and its value. None if its delimiter does not come."""
    kind = parameter.kind
    if kind == "flag":
        return [], [name.saying(PRESENT if stream.accept(parameter.text[0]) else ABSENT)]
    if kind in ("until", "literal"):
        found = _delimited(stream, "".join(parameter.text))
        if found and kind == "literal" and spelled(found[1]).strip():
            stream.push(found[0])
            return None
        return found
    if kind == "required" or (kind == "braced" and stream.upcoming() == "{"):
        taken = stream.braced()
        return taken, unbraced(taken)
    if kind == "optional" and (taken := stream.bracketed()):
        return taken, _stripped(taken[1:-1])
    return [], [name.saying(text) for text in parameter.text]


def _delimited(stream: Stream, delimiter: str) -> tuple[list[Token], list[Token]] | None:
    taken: list[Token] = []
    depth, is_environment = 0, delimiter.startswith(r"\end{")
    while (depth >= 0 or is_environment) and (token := stream.take()):
        if not is_environment and token.text.isalpha() and set(token.text) & set(delimiter):
            token, *others = token.letters()
            stream.push(others)
        taken.append(token)
        depth += nesting(token)
        tail, count = "", 0
        while (depth == 0 or is_environment) and count < len(taken) and delimiter.endswith(tail):
            count += 1
            tail = taken[-count].text + tail
            if tail == delimiter:
                return taken, _stripped(taken[:-count])
    stream.push(taken)
    return None


def _stripped(tokens: list[Token]) -> list[Token]:
    """TeX takes the braces off a delimited argument that is one group."""
    is_group = tokens and tokens[0].text == "{" and len(Stream(tokens).braced()) == len(tokens)
    return unbraced(tokens) if is_group else tokens

"""Relations in running text. Each shows a formula whose opening was not recognised, and is listed as unread."""

from claims.document.expressions.spellings import canonical, is_relation
from claims.document.source.standard import TEXT_COMMANDS
from claims.document.source.tokens import COMMAND, LITERAL, PARAGRAPH, UNCLOSED, UNREAD, Token

KEY = 3  # letters in a word that is more likely an option's name than a product


class Strays:
    def __init__(self) -> None:
        self.cause = ""  # what may have opened a formula in this paragraph
        self.previous = self.opener = ""

    def formula(self, token: Token, environment: str) -> list[Token] | None:
        """Give it each token of the text. `environment` is the innermost one that is unknown."""
        text, previous = token.text.removeprefix(LITERAL), self.previous
        self.previous = previous if text == " " else text
        if is_relation(canonical(text)):
            is_option = (previous.isalpha() and len(previous) >= KEY) or previous in ("-", "<", "=")
            is_assignment = text == "=" and (previous in TEXT_COMMANDS or previous == self.opener)
            if len(text) > 1 or ((self.cause or environment) and not is_option and not is_assignment):
                return self._around(token.saying(text), environment)
        elif text == PARAGRAPH:
            self.cause = ""
        elif text.startswith(UNCLOSED):
            self.cause = f"the {text.removeprefix(UNCLOSED)} at line {token.source.line(token.start)} is not closed"
        elif text.startswith(UNREAD) and not self.cause:
            self.cause = text.removeprefix(UNREAD)
        elif COMMAND.fullmatch(text) and text not in TEXT_COMMANDS and not self.cause:
            self.cause, self.opener = f"{text} is not known", text
        return None

    def _around(self, sign: Token, environment: str) -> list[Token]:
        cause = f"the environment {environment} is not known" if environment else self.cause
        reason = UNREAD + "; ".join(filter(None, ("no delimiter of a formula was found around it", cause)))
        start, end = sign.source.line_span(sign.start)
        return [Token(reason, sign.source, start, sign.start), sign, Token(reason, sign.source, sign.end, end)]

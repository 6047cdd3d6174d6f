"""Markdown and its dialects, as the tokens that the same document would have in LaTeX."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from claims.document.source.blocks import Block, blocks
from claims.document.source.files import Source
from claims.document.source.tokens import (
    BLOCKS,
    DIRECTIVE,
    DISPLAY,
    LITERAL,
    LOST,
    OPENS_BLOCK,
    PARAGRAPH,
    UNCLOSED,
    Token,
    tokenize,
)

MAX_PROSE = 5000  # characters

_IN_PARAGRAPH = r"(?:\\.|(?!\n[ \t>]*\n)[^\\])"
# A display holds no fence and no paragraph of words. So one lost $$ does not swap the text and the mathematics.
_IN_DISPLAY = r"(?:(?!\n[ \t>]*(?:```|\n[ \t>]*(?:\#+[ ]|[*_]*[^\W\d_]{2,}[,:]?[ ][^\W\d_]{2}))).)"
_PART = re.compile(
    rf"""<!--\s*lasso-audit\s*:(?P<directive>.*?)-->
    | ^[ \t>]*(?P<colons>(?P<mark>:::+)[ \t]*(?P<info>[^`\n]*))$
    | \$`(?P<quoted>[^`]+)`\$ | \{{math\}}`(?P<role>[^`]+)`
    | (?:\{{(?:prf:|num)?ref\}}`|\\(?:eq|[cC])?ref\{{|\\@ref\(\w+:|@(?=[a-z]{{3}}-))(?P<ref>[\w:-]+)[`}})]?
    | (?:\{{\{{<[ ]*include[ ]+|\{{%[ ]*include(?:_relative)?[ ]+(?=\S+\.md)|--8<--[ ]+(?=")|^\\(?:input|include)\{{)
        (?P<include>"[^"\n]+"|[^\s{{}}>]+)[ ]*(?:[>%]?\}}+)?
    | (?P<endless><!--(?!.*?-->).*)
    | (?P<skip><!--.*?--> | (?:\{{[\w:]+\}})?(?P<ticks>`+)(?!`)(?:(?!\n[ \t>]*\n).)+?(?<!`)(?P=ticks)(?!`)
        | ~~{_IN_PARAGRAPH}+?~~(?<!\s~~)
        | <(?P<tag>pre|code|script(?![^>]*math/tex)|style|del|s)(?:\s[^>]*)?>.*?</(?P=tag)> | \\\$
        | (?<=\])\([^\s()$]*[/\#.][^\s()$]*\) | &nbsp; )
    | \$\$(?P<display>{_IN_DISPLAY}+?)\$\$ | <script[^>]*math/tex[^>]*>(?P<script>.*?)</script>
    | \\\\?\[(?P<bracketed>{_IN_PARAGRAPH}+?)\\\\?\]
    | \\\\?\((?P<round>{_IN_PARAGRAPH}+?)\\\\?\)
    | (?P<unclosed>\$\$)
    | \$(?P<inline>(?:\\.|(?!\n[ \t]*\n)[^\\$`])+)\$(?!\d)
    | (?P<latex>\\begin\{{(?P<name>[A-Za-z]+\*?)\}}.*?\\end\{{(?P=name)\}})
    | (?P<definition>\\(?:(?:re)?newcommand|providecommand|g?def|let|Declare[A-Za-z]+)\b[^\n]*)
    | (?P<command>\\[A-Za-z]+)
    | (?P<element>(?:<|\{{\{{[<%][ ]*|\{{%[ ]*)(?P<closing>/|end)?(?P<element_name>[A-Za-z]+)
        (?P<attributes>(?:\s(?:"[^"]*"|[^<>$"%])*)?)(?:/?>(?:\}}\}})?|%\}}\}}?))
    | ^(?P<callout>(?P<indent>[ \t]*)(?:(?:!!!|\?\?\?\+?)[ ]|>[ ]?\[!)(?P<title>[^\n]*))
    | ^(?:[ \t>]*|\#+[ ])(?:[*_]+|<(?:b|strong|em)>)?(?P<block>{BLOCKS})\b
        (?=[ ]?[A-Z]?[\d.]*[*_]*[ ]?(?:[.:(*<\n]|of\b|sketch))
    | ^(?P<heading>\#+(?=[ ])|\d+(?:\.\d+)+(?=[ ][A-Z])|(?<=\n\n)(?=\w[^\n$]*\n(?:===+|---+)\n)\w+)
    | ^[ \t>]*(?P<item>[-*+]|\d+\.)[ ]
    | (?P<paragraph>\n(?:[ \t>]*\n)+)
    | (?P<quotation>^[ \t]*>[ \t>]*)
    | (?P<word>[^\W\d_]+|[^\s{{}}\\$%*_\#]) | (?P<space>\s)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_DISPLAYED, _INLINE = ("display", "script", "bracketed"), ("quoted", "role", "round", "inline")
_CODE = re.compile(
    r"\{(?:[=.]|(?:r|python\d?|julia|bash|sh|sql|o?js|css|stan|r?cpp|c|octave|matlab|mermaid|dot|tikz|code[\w-]*"
    r"|literalinclude|raw|eval-rst|bibliography)[\s,}])",
    re.IGNORECASE,
)
_KIND = re.compile(rf"\b({BLOCKS}|solution|thm|lem|cor|prp|def|exm|exr)\b", re.IGNORECASE)
_OPTIONS = re.compile(r"(?:[ \t]*:[\w-]+:.*\n|[ \t]*---\n(?:[\w-]+:.*\n)+---\n)*")
_LABEL = re.compile(r"(?:#|label\s*[:=]\s*['\"]?|id=['\"]|^\{\w+, *(?=[\w-]+[,}]))([\w:-]+)")
_CHILD = re.compile(r"""\bchild\s*[=:]\s*(c\([^)]*\)|\[[^]]*\]|"[^"]*"|'[^']*'|[^\s,}]+)""")
# What may lie between a price and the next formula: words or an amount, and no sign of mathematics.
_PROSE = re.compile(r"(?=.*\s)(?:\\\$|[^\\=<>^])*?(?:[^\W\d_]{2}|^\d[\d.,]*[\s;:])(?:\\\$|[^\\=<>^])*", re.DOTALL)
_DOLLARS = re.compile(r"\\.|`[^`\n]*`|\$\$|(?P<single>\$)|(?P<end>\n[ \t>]*\n)")
_CONDITIONAL = re.compile(r"\\(if(?!f$)\w+|else|fi)")
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}


@dataclass(frozen=True)
class _Container:
    closer: str  # a fence, or an element's name
    kind: str
    end: int | None = None  # if indentation or a fence bounds it


def children(here: Token, options: str) -> Iterator[Token]:
    """The documents that a chunk of knitr includes."""
    if child := _CHILD.search(options):
        for name in re.findall(r"""["']([^"']+)["']""", child[1]) or [child[1]]:
            yield from here.command(r"\input", name)


class Page:
    """A file, or one cell of a notebook. CommonMark gives its blocks of code, and a scanner reads what is between."""

    def __init__(self, source: Source, start: int, end: int) -> None:
        self.source, self.text, self.at = source, source.text[:end], start
        self.lines = [start, *(found.end() for found in re.compile("\n").finditer(self.text, start)), end, end]
        self.has_indented_code = source.path.suffix.lower() not in (".mdx", ".txt")
        self.blocks = self._blocks(self.text[start:], 0)  # the next one is last
        self.open: list[_Container] = []
        self.heading_end: int | None = None
        # In kramdown, $$ is the only delimiter, and so it stands around single symbols too.
        page = self.text[start:]
        single, double = (re.findall(rf"(?<!\$)\${{{k}}}[^$\s=<>]{{1,14}}\${{{k}}}(?!\$)", page) for k in (1, 2))
        self.is_kramdown = len(double) > len(single)

    def _blocks(self, text: str, line: int) -> list[Block]:
        return list(blocks(text, line, self.has_indented_code))[::-1]

    def _next_block(self) -> Block | None:
        """A fence that the scanner has passed was in a formula or a comment, so those after it are found anew."""
        while self.blocks and self.lines[self.blocks[-1].first] < self.at:
            passed = self.blocks.pop()
            if passed.info is not None and self.lines[passed.end] > self.at:
                line = bisect_right(self.lines, self.at - 1)
                self.blocks = self._blocks(self.text[self.lines[line] :], line)
        return self.blocks[-1] if self.blocks else None

    def tokens(self) -> Iterator[Token]:
        while True:
            match, block = _PART.search(self.text, self.at), self._next_block()
            if block and (match is None or match.start() >= self.lines[block.first]):
                here = Token("", self.source, self.lines[block.first], self.lines[block.first + 1])
                parts = self._block(here, self.blocks.pop())
            elif match:
                here, self.at = Token(match[0], self.source, *match.span()), match.end()
                if block and match.lastgroup in ("paragraph", "space", "quotation"):
                    self.at = min(self.at, self.lines[block.first])
                parts = self._part(match, match.lastgroup or "", here)
            else:
                break
            yield from self._ended(here)
            yield from parts
        yield from self._ended(Token("", self.source, len(self.text), len(self.text)))

    def _ended(self, here: Token) -> Iterator[Token]:
        """The heading and the containers that do not reach this far."""
        if self.heading_end is not None and here.start >= self.heading_end:
            self.heading_end = None
            yield here.saying("}")
        while any(each.end is not None and here.start >= each.end for each in self.open):
            yield here.saying(rf"\end{{{self.open.pop().kind}}}")

    def _part(self, match: re.Match[str], kind: str, here: Token) -> Iterator[Token]:
        if kind == "inline" and self._is_price(match):
            self.at = match.start() + 1
        elif kind in _DISPLAYED or kind in _INLINE:
            inline = kind in _INLINE or (self.is_kramdown and kind == "display" and self._is_amid_words(match))
            yield from self._formula(here, *match.span(kind), inline)
        elif kind == "latex":
            is_display = DISPLAY.match(match[0])
            yield from self._mathematics(*match.span()) if is_display else tokenize(self.source, *match.span())
        elif kind == "definition":
            _, self.at = self.source.balanced(*match.span())
            yield from tokenize(self.source, match.start(), self.at)
        elif kind == "colons":
            yield from self._colons(here, match["mark"], match["info"].strip())
        elif kind == "element":
            yield from self._element(here, match["element_name"], match["attributes"], bool(match["closing"]))
        elif kind == "callout":
            held = "[ \t]*>" if "[!" in match[0] else f"{match['indent']}[ \t]|[ \t]*\n"
            after = re.compile(rf"^(?!{held})", re.MULTILINE).search(self.text, self.at + 1)
            yield from self._opened(here, "", match["title"], after.start() if after else len(self.text))
        elif kind == "heading":
            yield from self._heading(here)
        elif kind in ("ref", "include"):
            yield from here.command(r"\ref" if kind == "ref" else r"\input", match[kind])
        elif kind == "directive":
            yield here.saying(DIRECTIVE + match[kind])
        elif kind == "block":
            yield here.saying(OPENS_BLOCK + match[kind].lower())
        elif kind == "unclosed":
            yield here.saying(UNCLOSED + "$$")
        elif kind == "command":
            yield here if _CONDITIONAL.fullmatch(match[0]) else here.saying(LITERAL + match[0])
        elif kind == "endless":
            yield here.saying(LOST + "this comment is not closed, so the rest of the file is not read")
        elif kind not in ("skip", "quotation"):
            yield here.saying({"item": r"\item", "paragraph": PARAGRAPH, "space": " "}.get(kind, match[0]))

    def _is_price(self, match: re.Match[str]) -> bool:
        """Whether its first dollar sign is text: what follows is prose, and the second one opens a formula."""
        if len(match["inline"]) > MAX_PROSE or not _PROSE.fullmatch(match["inline"]):
            return False
        marks = takewhile(lambda mark: not mark["end"], _DOLLARS.finditer(self.text, match.start()))
        opens = re.match(r"[\s(]\$[^\s.,;:)]", self.text[match.end() - 2 : match.end() + 1])
        return bool(opens) or sum(bool(mark["single"]) for mark in marks) % 2 == 1

    def _rest_of_line(self, start: int) -> str:
        end = self.text.find("\n", start)
        return self.text[start : end if end >= 0 else None]

    def _is_amid_words(self, match: re.Match[str]) -> bool:
        before = self.text[self.text.rfind("\n", 0, match.start()) + 1 : match.start()]
        return "\n" not in match[0] and bool(re.search(r"[^\W\d_]{2}", before + self._rest_of_line(match.end())))

    def _heading(self, here: Token) -> Iterator[Token]:
        """Inside a theorem, it is only the theorem's name."""
        mark, is_section = here.text, all(each.kind == "div" for each in self.open)
        depth = min(len(mark) - 1 if "#" in mark else mark.count("."), 2)
        self.heading_end = here.end + len(self._rest_of_line(here.end))
        yield from map(here.saying, ("\\" + "sub" * depth + "section" if is_section else r"\paragraph", "{"))
        yield here.saying(mark if mark.isalpha() else " ")

    def _opened(self, here: Token, closer: str, description: str, end: int | None = None) -> Iterator[Token]:
        named = _KIND.search(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", description))
        kind = {"prp": "proposition"}.get(named[0].lower(), named[0].lower()) if named else "div"
        kind = "content-hidden" if "content-hidden" in description else kind  # Quarto shows it in some formats only
        self.open.append(_Container(closer, kind, end))
        yield here.saying(rf"\begin{{{kind}}}")
        if label := _LABEL.search(description):
            yield from here.command(r"\label", label[1])

    def _closed(self, here: Token, closer: str) -> Iterator[Token]:
        while any(each.closer == closer for each in self.open):
            last = self.open.pop()
            yield here.saying(rf"\end{{{last.kind}}}")
            if last.closer == closer:
                return

    def _element(self, here: Token, name: str, attributes: str, closing: bool) -> Iterator[Token]:
        """HTML, JSX, and the tags of Liquid and Hugo."""
        if closing:
            yield from self._closed(here, name)
        elif (name == "div" or _KIND.search(name) or name[0].isupper()) and not attributes.endswith("/"):
            classes = re.findall(r"\b(?:type|class(?:Name)?|kind|variant)=(\S+)", attributes)
            yield from self._opened(here, name, " ".join([*classes, name]))
        yield here.saying(" ")

    def _body(self, start: int) -> int:
        """Where a directive's text begins, after its options."""
        options = _OPTIONS.match(self.text, min(start, len(self.text)))
        return options.end() if options else start

    def _colons(self, here: Token, mark: str, info: str) -> Iterator[Token]:
        closer = next((each.closer for each in reversed(self.open) if each.closer.startswith(":")), None)
        body = self._body(self.at + 1)
        if re.match(r"\{?math\b", info):
            last = re.compile(rf"^[ \t>]*{mark}+[ \t]*$|\Z", re.MULTILINE).search(self.text, self.at)
            end, self.at = last.span() if last else (body, body)
            yield from self._formula(here, min(body, end), end, inline=False, gap=r"\\")
        elif info:
            yield from self._opened(here, mark, f"{info} {self.text[self.at : body]}")
            self.at = body - 1
        elif closer and len(mark) >= len(closer):
            yield from self._closed(here, closer)

    def _block(self, here: Token, block: Block) -> Iterator[Token]:
        self.at = self.lines[block.end] - (self.text[self.lines[block.end] - 1] == "\n")
        if (info := block.info) is None:
            return
        end = self.lines[block.content_end]
        body = min(self._body(here.end), end)
        if re.match(r"\{?math\b", info):
            yield from self._formula(here, body, end, inline=False, gap=r"\\" if "{" in info else " ")
        elif re.fullmatch(r"\{=(la)?tex\}|\{raw\} +latex", info):
            yield from tokenize(self.source, body, end)
        elif info.startswith("{include}"):
            yield from here.command(r"\input", info.removeprefix("{include}"))
        elif info.startswith(("{", "ad-")) and not _CODE.match(info):
            yield from self._opened(here, "", f"{info} {self.text[here.end : body]}", end)
            closing = [Block(block.content_end, block.end, "")] if block.is_closed else []
            self.blocks += closing + self._blocks(block.content, block.first + 1)
            self.at = body
        elif not block.is_closed and re.search(r"\$\$|\$.*\$|\\[\[(]|\\begin", block.content):
            yield here.saying(LOST + "this fence is not closed, so the formulas after it are not read")
        elif info.startswith("{"):
            yield from children(here, " ".join([info, *re.findall(r"(?m)^#\|.*", block.content)]))

    def _formula(self, here: Token, start: int, end: int, inline: bool, gap: str = " ") -> Iterator[Token]:
        yield here.saying(r"\(" if inline else r"\[")
        yield from self._mathematics(start, end, gap)
        yield here.saying(r"\)" if inline else r"\]")

    def _mathematics(self, start: int, end: int, gap: str = " ") -> Iterator[Token]:
        """A formula's tokens, without the > of a block quotation and the escapes that are there for Markdown."""
        text, skip = self.text, start
        depth = self.source.quotation(start - (text[start - 1] == "\n"))
        has_plain_rows = re.search(r"&|\\begin", text[start:end]) and "\\" * 3 not in text[start:end]
        for token in tokenize(self.source, start, end):
            line = text[text.rfind("\n", 0, token.start) + 1 : token.end] if depth and token.text == ">" else "-"
            if token.start < skip or (not line.strip("> \t") and line.count(">") <= depth):
                continue
            if token.text == r"\\" and not has_plain_rows and text[token.end : token.end + 1] in list("{}|,;!"):
                skip = token.end + 1
                yield Token("\\" + text[token.end], self.source, token.start, skip)
            elif entity := next((each for each in _ENTITIES if text.startswith(each, token.start)), None):
                skip = token.start + len(entity)
                yield Token(_ENTITIES[entity], self.source, token.start, skip)
            else:
                yield token.saying({PARAGRAPH: gap, r"\_": "_", r"\*": "*"}.get(token.text, token.text))

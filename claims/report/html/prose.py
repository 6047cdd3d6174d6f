"""The report's own Markdown as HTML, so that each of its sentences is written once.

Only the few tags that the report uses pass, a link can only lead within the page, and a picture is only one of ours.
"""

import html
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup, escape

from claims.report.html.mathml import formula

_FORMULA = re.compile(r"\$`([^`]*)`\$")
# A font for text may lack Greek, or hide the hat that tells the estimate from the parameter.
_GREEK = re.compile("([α-ωΔ])([\\u0302\\u0303*]?)(\u00a0?)")
_DECORATED = {"": "%s", "\u0302": r"\hat{%s}", "\u0303": r"\tilde{%s}", "*": "%s^*"}
_OUR_TAGS = re.compile(r"(</?(?:sub|span|details|summary)>)")


def page_anchor(name: str) -> str:
    """Of a page of the report, by its path. A claim's own anchor has no colon."""
    return "page:" + name.rpartition("/")[2].removesuffix(".md").lower()


def _greek(found: re.Match[str]) -> str:
    letter = formula(_DECORATED[found[2]] % found[1])
    return f'<span class="unbroken">{letter}{found[3]}</span>' if found[3] else letter


def _inline_formula(state: StateInline, silent: bool) -> bool:
    found = _FORMULA.match(state.src, state.pos, state.posMax)
    if found:
        if not silent:
            state.push("formula", "", 0).content = found[1]
        state.pos = found.end()
    return bool(found)


class _Renderer(RendererHTML):
    """Each method is the rule for the tokens of its name."""

    def text(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        words = _GREEK.sub(_greek, str(escape(tokens[idx].content)))
        is_reason = words.startswith(" — ")  # of a line of a proof
        return f'<span class="note">{words}</span>' if is_reason else words

    def formula(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return str(formula(tokens[idx].content))

    def fence(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return f'<div class="display">{formula(tokens[idx].content, display=True)}</div>'

    def html_inline(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        parts = _OUR_TAGS.split(tokens[idx].content)
        return "".join(part if k % 2 else escape(html.unescape(part)) for k, part in enumerate(parts))

    html_block = html_inline

    def link_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        page, _, fragment = str(tokens[idx].attrs["href"]).partition("#")
        return f'<a href="#{escape(fragment or page_anchor(page))}">'

    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        drawing = env["figures"].get(str(tokens[idx].attrs["src"]).rpartition("/")[2], "")
        data = b64encode(drawing.encode()).decode()
        return f'<img alt="{escape(tokens[idx].content)}" src="data:image/svg+xml;base64,{data}">'

    def table_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return '<div class="wide"><table>'

    def table_close(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return "</table></div>"

    def heading_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        tag, title = tokens[idx].tag, tokens[idx + 1].content
        return f'<h2 id="{section_anchor(title)}">' if tag == "h2" else f"<{tag}>"


def section_anchor(title: str) -> str:
    return "section:" + re.sub(r"[^a-z0-9]+", "-", title.lower())


_PARSER = MarkdownIt("commonmark", renderer_cls=_Renderer).enable("table")
_PARSER.inline.ruler.before("backticks", "formula", _inline_formula)


def blocks(markdown: str, figures: Mapping[str, str] | None = None) -> Markup:
    return Markup(_PARSER.render(markdown, {"figures": figures or {}}))


def inline(markdown: str) -> Markup:
    return Markup(_PARSER.renderInline(markdown, {"figures": {}}))

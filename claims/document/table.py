"""The user's table, `lasso-audit.toml`, and the comments in a document that take the same keys."""

from __future__ import annotations

import os
import re
import tomllib
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec.structs import asdict, replace

from claims.core.errors import BadInput
from claims.document.source.files import load, repository
from claims.document.source.includes import Project
from claims.document.source.tokens import Token
from claims.syntax.statement import Statement

TABLE = "lasso-audit.toml"
ASSERT, GIVEN = "assert", "given"
_LISTS = ("scalars", "vectors", "sets", "matrices", "functions", "groups", "let", "assume", "macros", "inputs")


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    lines: tuple[tuple[int, int], ...] = ()
    macros: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    loss_scale: str | None = None
    penalty_scale: str | None = None
    scalars: tuple[str, ...] = ()
    vectors: tuple[str, ...] = ()
    sets: tuple[str, ...] = ()
    matrices: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    let: tuple[str, ...] = ()
    noise: str | None = None
    assume: tuple[str, ...] = ()
    bare_norm: Literal["norm1", "norm2", "norminf"] | None = None
    notation: tuple[tuple[str, str], ...] = ()
    skip: bool = False
    context: tuple[Settings, ...] = ()

    def covers(self, line: int) -> bool:
        return not self.lines or any(first <= line <= last for first, last in self.lines)

    @lru_cache(maxsize=256)  # noqa: B019 (it is frozen, and small)
    def updated(self, other: Settings) -> Settings:
        """Lists grow, and a later value or definition replaces an earlier one."""
        given = {key: value for key, value in asdict(other).items() if value and key not in ("lines", "context")}
        for key in (*_LISTS, "notation"):
            given[key] = tuple(
                dict.fromkeys((*(x for x in getattr(self, key) if x not in getattr(other, key)), *getattr(other, key)))
            )
        given["let"] = tuple({definition.partition("=")[0].strip(): definition for definition in given["let"]}.values())
        return replace(self, **given)


@lru_cache(maxsize=256)
def setting(settings: Settings) -> Statement:
    """What the table declares, as a statement with an empty conclusion."""
    fields = {key: value for key, value in asdict(settings).items() if key in Statement.__dataclass_fields__ and value}
    statement = Statement("0 == 0", **fields)
    _ = statement.parts
    return statement


@dataclass(frozen=True)
class Table:
    path: Path | None = None
    settings: Settings = Settings()  # noqa: RUF009 (it is frozen)

    @property
    def preambles(self) -> list[Path]:
        return [self.path.parent / file for part in self.parts for file in part.macros] if self.path else []

    def project(self, document: Path) -> Project:
        """Only the table itself can allow a file, and no comment in a document."""
        named = [self.path.parent / file for part in self.parts for file in part.inputs] if self.path else []
        return Project.of(document, self.path, [*named, *self.preambles])

    @property
    def parts(self) -> tuple[Settings, ...]:
        return (self.settings, *self.settings.context)

    def at(self, line: int, comments: tuple[Token, ...]) -> Settings:
        contexts = tuple(context for context in self.settings.context if context.covers(line))
        return _merged(self.settings, contexts, comments, str(self.path))


@lru_cache(maxsize=256)
def _merged(settings: Settings, contexts: tuple[Settings, ...], comments: tuple[Token, ...], path: str) -> Settings:
    for context in contexts:
        settings = settings.updated(context)
    for comment in (each for each in comments if not remark(each)):
        settings = settings.updated(_comment(comment))
    try:
        setting(settings)
    except BadInput as problem:
        raise BadInput(f"{comments[-1].place if comments else path}: {problem}") from None
    return settings


def _normalised(data: dict[str, Any]) -> dict[str, Any]:
    """The shapes that people write, as the one shape of Settings."""
    for key in data.keys() - Settings.__struct_fields__:
        near = get_close_matches(key, Settings.__struct_fields__, n=1)
        advice = f"did you mean {near[0]}?" if near else f"the keys are {', '.join(Settings.__struct_fields__)}"
        raise BadInput(f"there is no key {key!r}; {advice}")
    data = data | {key: [data[key]] for key in _LISTS if isinstance(data.get(key), str)}
    data |= {key: str(data[key]) for key in ("loss_scale", "penalty_scale") if type(data.get(key)) in (int, float)}
    if isinstance(lines := data.get("lines"), list) and lines and type(lines[0]) is int:
        data["lines"] = [lines]
    if isinstance(notation := data.get("notation"), dict):
        for latex, value in notation.items():
            if re.search(r"[\x00-\x1f]", latex):
                raise BadInput(f"the key {latex!r} has lost a backslash; put LaTeX in single quotes")
            if latex in Settings.__struct_fields__:
                raise BadInput(f"{latex} stands under [notation]; move it above that line")
            if type(value) not in (str, int, float):
                raise BadInput(f"the meaning of {latex} must be a formula in quotes")
        data["notation"] = [(latex, str(value)) for latex, value in notation.items()]
    if isinstance(contexts := data.get("context"), list | dict):
        listed = contexts if isinstance(contexts, list) else [contexts]
        data["context"] = [_normalised(each) if isinstance(each, dict) else each for each in listed]
    return data


def _settings(data: dict[str, Any]) -> Settings:
    try:
        settings = msgspec.convert(_normalised(data), Settings)
    except msgspec.ValidationError as problem:
        raise BadInput(str(problem).replace("`$.", "`")) from None
    for part in (settings, *settings.context):
        if any(not 1 <= first <= last for first, last in part.lines):
            raise BadInput("lines are given as [first, last], counted from 1")
    return settings


def remark(comment: Token) -> str:
    """The word of a comment that is about the next line alone, and sets no key."""
    word = comment.text[1:].strip()
    return word if word in (ASSERT, GIVEN) else ""


def _comment(comment: Token) -> Settings:
    """`KEY VALUE`, or a line of TOML."""
    line = comment.text[1:].strip()
    try:
        try:
            return _settings(tomllib.loads(line))
        except tomllib.TOMLDecodeError:
            key, value = re.findall(r"(\w*)\s*[=:]?\s*(.*)", line, re.DOTALL)[0]
        if key == "notation":
            latex, _, meaning = re.split(r"(\s=\s|=|->|$)", value, maxsplit=1)
            return _settings({key: {latex.strip().strip("'"): meaning.strip().strip("\"'")}})
        listed = (
            re.split(r"[,\s]+", value)
            if key in ("scalars", "vectors", "sets", "functions", "groups")
            else value.strip('"')
        )
        listed = value.split() if key == "matrices" else listed
        return _settings({key: (value or "true") == "true" if key == "skip" else listed})
    except BadInput as problem:
        raise BadInput(f"{comment.place}: {problem}") from None


def folders_above(document: Path) -> list[Path]:
    """The document's own, and those above it up to the root of its repository. They are relative if it is."""
    root, above = repository(document), Path(os.path.abspath(document)).parents
    inside = [folder for folder in above if root is None or folder.resolve().is_relative_to(root)] or above[:1]
    return [folder if document.is_absolute() else Path(os.path.relpath(folder)) for folder in inside]


def read_table(document: Path, config: Path | None = None) -> Table:
    nearest = (folder / TABLE for folder in folders_above(document) if os.path.exists(folder / TABLE))
    if (path := config or next(nearest, None)) is None:
        return Table()
    text = load(path).text
    try:
        table = Table(path, _settings(tomllib.loads(text)))
        for context in table.parts:
            setting(table.settings.updated(context))
    except tomllib.TOMLDecodeError as problem:
        raise BadInput(f"{path} is not TOML: {problem}. LaTeX goes in single quotes, as in '\\beta' = \"b\"") from None
    except BadInput as problem:
        raise BadInput(f"{path}: {problem}") from None
    return table

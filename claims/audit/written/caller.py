"""The place in a user's file where a claim is being made."""

import ast
import inspect
import linecache
from collections import defaultdict
from functools import lru_cache
from types import FrameType

REGISTERED = "claim number "


def caller() -> FrameType:
    """The nearest frame outside this package."""
    frame = inspect.currentframe()
    assert frame is not None
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return frame


def register(claim: object, frame: FrameType) -> None:
    """Give the claim a name in the module being run, so that it is found, and `import *` brings it, if it has none."""
    while frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    frame.f_globals[f"{REGISTERED}{id(claim)}"] = claim


def argument_lines(frame: FrameType, count: int) -> list[int]:
    """The line of each positional argument of the running call, or the call's own where they are not written out."""
    file, line = frame.f_code.co_filename, frame.f_lineno
    linecache.checkcache(file)
    calls = _calls("".join(linecache.getlines(file))).get(line, [])
    return next((lines for lines in calls if len(lines) == count), [line] * count)


@lru_cache(maxsize=4)
def _calls(source: str) -> dict[int, list[list[int]]]:
    found = defaultdict(list)
    try:
        nodes = ast.walk(ast.parse(source))
    except SyntaxError:  # a notebook's cell, say
        return {}
    for node in nodes:
        if isinstance(node, ast.Call) and not any(isinstance(argument, ast.Starred) for argument in node.args):
            found[node.lineno].append([argument.lineno for argument in node.args])
    return found

import ast
import re

import pytest
from support import LECTURE, ROOT

# Each layer may import those before it. The kernel and the reader, which are both trusted, make up the first.
TRUSTED = ["kernel", "syntax"]
LAYERS = [*TRUSTED, "solve", "search", "prove", "audit", "report"]
SOURCES = [path for package in ("claims", "strategies") for path in (ROOT / package).rglob("*.py")]


def imports(folder):
    nodes = [node for path in folder.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    named = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    return named | {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    used = {module.split(".")[1] for module in imports(ROOT / "claims" / layer) if module.startswith("claims.")}
    assert used <= {*TRUSTED, *LAYERS[: LAYERS.index(layer) + 1]}


@pytest.mark.parametrize("layer", TRUSTED)
def test_what_is_trusted_imports_no_solver(layer):
    used = {module.split(".")[0] for module in imports(ROOT / "claims" / layer)}
    assert not used & {"scipy", "cvxpy", "z3", "hypothesis", "math"}


def test_the_strategies_stand_alone_and_the_lecture_uses_only_public_names():
    assert not any(module.startswith("claims") for module in imports(ROOT / "strategies"))
    assert imports(ROOT / "claims/lecture9") == {"claims", "claims.lecture9"}


def test_no_code_outside_the_lecture_knows_a_claim():
    ids = "|".join(re.escape(id) for id in LECTURE if "-" in id)
    assert not [path for path in SOURCES if "lecture9" not in path.parts and re.search(ids, path.read_text("utf-8"))]

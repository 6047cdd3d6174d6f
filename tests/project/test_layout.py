import ast
import json
import re
import subprocess
import sys
from collections.abc import MutableMapping, MutableSequence, MutableSet
from importlib import import_module

import pytest
from support import LECTURE, ROOT

from claims.prove.proof import prove

SOURCES = [path for package in ("claims", "strategies") for path in (ROOT / package).rglob("*.py")]
SOLVERS = {"z3", "cvxpy", "clarabel", "scipy", "highspy", "hypothesis"}
KERNEL = sorted(path for package in ("core", "kernel") for path in (ROOT / "claims" / package).rglob("*.py"))


def nodes(paths):
    return [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]


def imports(folder):
    found = nodes(folder.rglob("*.py"))
    named = {node.module for node in found if isinstance(node, ast.ImportFrom)}
    return named | {alias.name for node in found if isinstance(node, ast.Import) for alias in node.names}


@pytest.mark.parametrize("layer", ["core", "kernel", "syntax"])
def test_what_is_trusted_imports_no_solver(layer):
    used = {module.split(".")[0] for module in imports(ROOT / "claims" / layer)}
    assert used - sys.stdlib_module_names <= {"claims", "flint", "msgspec", "numpy"}
    assert not used & {"random", "time"}


def test_the_kernel_takes_from_math_only_what_is_exact():
    found = nodes(KERNEL)
    assert not [x for node in found if isinstance(node, ast.Import) for x in node.names if x.name == "math"]
    taken = {x.name for node in found if isinstance(node, ast.ImportFrom) and node.module == "math" for x in node.names}
    assert taken <= {"floor", "comb", "prod", "gcd", "lcm", "isqrt"}


@pytest.mark.parametrize("path", KERNEL, ids=lambda path: path.stem)
def test_the_kernel_keeps_no_mutable_global(path):
    """A table is read-only, or else private and never written. Caches, and the interning of terms, do not count."""
    module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"))
    mutable = (MutableMapping, MutableSequence, MutableSet)
    found = {key for key, value in vars(module).items() if isinstance(value, mutable) and not key.startswith("__")}
    assert all(key.startswith("_") for key in found)
    for node in nodes([path]):
        assert not isinstance(node, ast.Global)
        if isinstance(node, ast.Subscript | ast.Attribute) and ast.unparse(node.value) in found - {"_INTERNED"}:
            assert isinstance(node.ctx, ast.Load)
            assert getattr(node, "attr", "get") in ("get", "items", "keys", "values")


def test_a_proof_is_checked_and_printed_with_no_solver_imported():
    claim = LECTURE["theorem-9.2/corrected"].statement
    script = (
        "import json, msgspec, sys; from claims.prove.accept import accept; from claims.audit.records import Stated;"
        "claim, proof = json.load(sys.stdin); assert accept(msgspec.convert(claim, Stated).statement, proof).steps;"
        "print(*sys.modules)"
    )
    given = json.dumps([claim.to_json(), prove(claim).certificate])
    loaded = subprocess.check_output([sys.executable, "-c", script], input=given, cwd=ROOT, text=True).split()
    assert not SOLVERS & {*loaded}


def test_importing_the_checker_loads_only_the_core_and_the_proof_side_of_the_kernel():
    script = "import sys, claims.kernel.proof.checker; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    ours = {module for module in loaded if module.startswith("claims.")}
    others = {module for module in ours if not module.startswith(("claims.core", "claims.kernel.proof"))}
    assert others == {"claims.kernel", "claims.kernel.numbers", "claims.kernel.constants"}


def test_no_file_passes_400_lines():
    assert not [path for path in SOURCES if len(path.read_bytes().splitlines()) > 400]


def test_the_strategies_stand_alone_and_the_lecture_uses_only_public_names():
    assert not any(module.startswith("claims") for module in imports(ROOT / "strategies"))
    assert imports(ROOT / "claims/lecture9") == {"claims", "claims.lecture9"}


def test_no_code_outside_the_lecture_knows_a_claim():
    ids = "|".join(re.escape(id) for id in LECTURE if "-" in id)
    assert not [path for path in SOURCES if "lecture9" not in path.parts and re.search(ids, path.read_text("utf-8"))]

"""Prove claims about the Lasso, or refute them with an exact instance."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from claims.api.claim import Chain, Claim
    from claims.api.functions import check, sharpen
    from claims.api.minimisers import certified_minimiser, certified_solution
    from claims.core.errors import BadInput
    from claims.document.api import lint

__all__ = ["BadInput", "Chain", "Claim", "certified_minimiser", "certified_solution", "check", "lint", "sharpen"]

# Each is imported when it is first used, so that importing the kernel loads nothing but the kernel and the core.
_MODULES = {
    **dict.fromkeys(("Chain", "Claim"), "claims.api.claim"),
    **dict.fromkeys(("check", "sharpen"), "claims.api.functions"),
    **dict.fromkeys(("certified_minimiser", "certified_solution"), "claims.api.minimisers"),
    "BadInput": "claims.core.errors",
    "lint": "claims.document.api",
}

if not TYPE_CHECKING:  # or a type checker would take any name for one of these

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]

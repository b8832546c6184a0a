"""Check learning bounds against exact enumeration.

The names here are the whole public interface. They load on first use, so that importing the package is quick.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from transbound.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        # `from transbound import cli` asks here before it tries the submodule.
        if name == "__all__" or not (name.startswith("_") or find_spec(f"{__name__}.{name}")):
            public = import_module("transbound.public")
            if name == "__all__" or name in public.__all__:
                return getattr(public, name)
        raise AttributeError(f"module 'transbound' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(__getattr__("__all__"))

"""Packages that import their parts on first use, so that a command pays only for what it calls."""

import re
import sys
from collections.abc import Callable
from importlib import import_module

_IMPORT = re.compile(r"(?m)^    from (kb\S+) import (\([^)]*|.*)")


def exports(package_name: str) -> Callable[[str], object]:
    """A package's `__getattr__`, for the names that it imports under `if TYPE_CHECKING:`."""
    package = vars(sys.modules[package_name])
    imports = _IMPORT.findall(package["__loader__"].get_data(package["__file__"]).decode())
    homes = {name: module for module, names in imports for name in re.findall(r"\w+", names)}

    def find(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package_name!r} has no attribute {name!r}")
        package[name] = getattr(import_module(homes[name]), name)
        return package[name]

    return find

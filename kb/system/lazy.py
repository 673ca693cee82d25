"""Packages that import their parts on first use, so that a command pays only for what it calls."""

import sys
from collections.abc import Callable
from importlib import import_module


def exports(package: str, **names_by_module: str) -> Callable[[str], object]:
    """A package's `__getattr__`. Each keyword is a module, with its names parted by spaces."""
    homes = {name: module for module, names in names_by_module.items() for name in names.split()}

    def find(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        found = getattr(import_module(f"{package}.{homes[name]}"), name)
        setattr(sys.modules[package], name, found)
        return found

    return find

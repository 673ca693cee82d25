"""Checks: what a card's `forbid` list says must never be in the code again."""

from typing import TYPE_CHECKING

from kb.system import lazy

if TYPE_CHECKING:
    from kb.checks.cards import Check, invalid_checks
    from kb.checks.checker import Breach, Checker
    from kb.checks.scanning import scan
else:
    __getattr__ = lazy.exports(__name__)

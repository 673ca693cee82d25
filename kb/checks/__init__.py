"""Matching paths, regular expressions and patterns: for `forbid` lists and triggers alike."""

from typing import TYPE_CHECKING

from kb.system import lazy

if TYPE_CHECKING:
    from kb.checks.cards import Check, invalid_checks
    from kb.checks.checker import Breach, Checker
    from kb.checks.firing import CHANGE_KINDS, TriggerFailure, Triggers
    from kb.checks.path_filter import PathFilter, from_top, with_slashes
    from kb.checks.scanning import scan
    from kb.checks.trial import COMMITS, NOISY_SHARE, Tried, fires_on_own_fix, try_on_history
    from kb.checks.trigger import Trigger
    from kb.checks.trigger_faults import RepositoryFiles, invalid_triggers
    from kb.checks.wording import any_of, in_words
else:
    __getattr__ = lazy.exports(__name__)

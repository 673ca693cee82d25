"""The only package that changes users' files."""

from typing import TYPE_CHECKING

from kb.system import lazy

if TYPE_CHECKING:
    from kb.write.accepting import accept
    from kb.write.triggering import add_trigger, dismiss
else:
    __getattr__ = lazy.exports(__name__)

__all__ = ["accept", "add_trigger", "dismiss"]

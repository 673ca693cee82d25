"""One file's text to its notes, with their lessons and open work. It knows no other file."""

from typing import TYPE_CHECKING

from kb.system import lazy

if TYPE_CHECKING:
    from kb.extract.lessons.prose import leans, prescribes
    from kb.extract.note_file import parse
    from kb.extract.review import COPIED, UNREVIEWED
else:
    __getattr__ = lazy.exports(__name__)

"""Finding notes by what they mean. Its libraries are an extra, and are imported on first use."""

import math
import os
from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kb.errors import KbError, how_to_install, warn
from kb.resolve.workspace import Workspace
from kb.store.memos import Memos

if TYPE_CHECKING:
    from kb.search.meaning.vectors import NoteVectors

_CHUNKS_WITHOUT_INDEX = 150  # about a second's work; more is left to `kb index`
_CANDIDATES = 100
_LEAST_SIMILARITY = 0.3


class Near(NamedTuple):
    """`similarity` is a cosine. `line` is where the nearest part of the note starts."""

    id: str
    similarity: float
    line: int


class Meaning:
    """Finds nothing unless the settings name a model, and nothing for a caller that cannot wait.

    If the extra, the model or the vectors are missing, it warns once and finds nothing.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._name = workspace.settings.meaning.get("model", "") if workspace.wait else ""

    def near(
        self,
        text: str,
        limit: int,
        *,
        admits: Callable[[str], bool] = lambda _: True,
        also: Collection[str] = (),
    ) -> list[Near]:
        """The nearest notes whose ids `admits` lets through, best first.

        The notes in `also` are in the answer however far they are.
        """
        vectors = self._vectors
        if not vectors or vectors.model.is_gibberish(text):
            return []
        asked = vectors.model.vector(text)
        ids = {*vectors.likely(asked, max(limit, _CANDIDATES), admits), *also}
        found = sorted(
            map(Near._make, vectors.compared(asked, ids)), key=lambda n: (-n.similarity, n.id)
        )
        return [
            near
            for rank, near in enumerate(found)
            if near.id in also or (rank < limit and near.similarity >= _LEAST_SIMILARITY)
        ]

    def index(self) -> int | None:
        """Fetch the model and embed all that is new. Returns the number of chunks embedded."""
        vectors = self._open(download=True, most=math.inf)
        if vectors:
            vectors.prune()
        return vectors.embedded if vectors else None

    @cached_property
    def _vectors(self) -> "NoteVectors | None":
        return self._open(download=False, most=_CHUNKS_WITHOUT_INDEX)

    def _open(self, *, download: bool, most: float) -> "NoteVectors | None":
        if not self._name:
            return None
        try:
            from kb.search.meaning.embedder import Embedder
            from kb.search.meaning.vectors import NoteVectors

            vectors = NoteVectors(self._workspace, Embedder(self._folder(download)))
            vectors.update(most)
            return vectors
        except ImportError:
            cause = f"the extra is not installed. {how_to_install('meaning')}"
        except KbError as error:
            cause = str(error)
        warn(f"using words alone, without the model {self._name}: {cause}")
        return None

    def _folder(self, download: bool) -> Path:
        from kb.search.meaning import embedder

        own = self._workspace.settings.root / os.path.expanduser(self._name)
        if own.is_dir():
            return own
        # Importing Hugging Face's client takes as long as a whole search, so its answer is kept.
        folders = Memos(self._workspace.store.catalogue, "models", "1")
        kept = folders.get(self._name)
        if kept and not download and embedder.weights_in(Path(os.fsdecode(kept))):
            return Path(os.fsdecode(kept))
        folder = embedder.from_hub(self._name, download=download)
        folders.put({self._name: os.fsencode(folder)})
        return folder

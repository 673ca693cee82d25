"""The notes' vectors in the catalogue, and finding those that are near a question.

A vector is kept under the hash of its chunk, so only text that changed is embedded again. Each
note also has a sketch: its chunks' hashes and lines, and the signs of their vectors. A search
reads every sketch, and then only the vectors of the notes that the signs pick out.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from kb.errors import NotReadyError
from kb.resolve.workspace import Workspace
from kb.search import content
from kb.search.meaning import chunks
from kb.search.meaning.embedder import Embedder, Vectors, unit
from kb.store import caches
from kb.store.memos import Memos
from kb.system import workers
from kb.text.lines import digest_of

# An interrupted run keeps the steps that it has finished.
_NOTES_IN_A_STEP = 20
_CHUNKS_IN_A_STEP = 200
_LABEL = "Embedding notes"


class NoteVectors:
    def __init__(self, workspace: Workspace, model: Embedder) -> None:
        self._workspace, self.model = workspace, model
        store = workspace.store
        code = caches.code_version(Path(__file__).parent, Path(content.__file__))
        self._vectors = Memos(store.catalogue, "vectors", f"int8-{model.fingerprint}")
        self._kept = Memos(
            store.catalogue, "sketches", f"{model.fingerprint}-{store.version}-{code}"
        )
        # Lines count from the note's first, because an entry moves when another is put above it.
        signs = (model.dimensions + 7) // 8
        self._layout = np.dtype([("hash", "S24"), ("line", "<i4"), ("signs", "u1", signs)])
        self.embedded = 0  # how many chunks the model has been given
        self._keys = content.keys(workspace)
        kept = self._kept.get_all(self._keys.values())
        self._sketches = {i: kept[key] for i, key in self._keys.items() if key in kept}

    def update(self, most: float) -> None:
        """Embed what is new, or raise `NotReadyError` if that is more than `most` chunks."""
        missing = [note_id for note_id in self._keys if note_id not in self._sketches]
        try:
            for start in range(0, len(missing), _NOTES_IN_A_STEP):
                workers.report(_LABEL, start, len(missing))
                self._add(missing[start : start + _NOTES_IN_A_STEP], most)
        finally:
            workers.report(_LABEL, len(missing), len(missing))

    def prune(self) -> None:
        """Forget the text that no note has any longer."""
        self._kept.keep_only(self._keys.values())
        self._vectors.keep_only(digest for i in self._sketches for digest in self._hashes(i))

    def likely(self, asked: Vectors, count: int, admits: Callable[[str], bool]) -> list[str]:
        """The notes with a chunk whose signs differ least from those of `asked`."""
        if not (ids := sorted(self._sketches)):
            return []
        sketches = [self._sketches[note_id] for note_id in ids]
        signs = np.frombuffer(b"".join(sketches), self._layout)["signs"]
        distances = np.bitwise_count(signs ^ np.packbits(asked > 0)).sum(axis=1)
        starts = np.cumsum([0, *map(len, sketches[:-1])]) // self._layout.itemsize
        order = np.minimum.reduceat(distances, starts).argsort(kind="stable")
        return list(islice(filter(admits, (ids[at] for at in order)), count))

    def compared(self, asked: Vectors, ids: Iterable[str]) -> Iterator[tuple[str, float, int]]:
        """Each note's id, its similarity, and the line of its nearest chunk.

        Half of the similarity is that of the chunk, and half that of all that belongs with it: the
        scope of its lesson, or else the note.
        """
        store = self._workspace.store
        for note in map(store.__getitem__, ids):
            vectors = self._vectors_of(note.id)
            lines = np.frombuffer(self._sketches[note.id], self._layout)["line"] + note.line
            each = vectors @ asked
            line = int(lines[each.argmax()])
            lessons = [lesson for lesson in store.detail(note).lessons if lesson.holds(line)]
            if spans := {(first, last) for lesson in lessons for first, last in lesson.stretches}:
                firsts, lasts = np.array(list(spans)).T[:, :, None]
                vectors = vectors[((firsts <= lines) & (lines <= lasts)).any(axis=0)]
            yield note.id, float(each.max() + unit(vectors.mean(axis=0)) @ asked) / 2, line

    def _vectors_of(self, note_id: str) -> Vectors:
        hashes = self._hashes(note_id)
        kept = self._vectors.get_all(hashes)
        if len(kept) < len(set(hashes)):  # damaged, or pruned by another process
            self._add([note_id], math.inf)
            hashes = self._hashes(note_id)
            kept = self._vectors.get_all(hashes)
        numbers = np.frombuffer(b"".join(kept[digest] for digest in hashes), np.int8)
        return unit(numbers.reshape(len(hashes), -1).astype(np.float32))

    def _hashes(self, note_id: str) -> list[str]:
        sketch = np.frombuffer(self._sketches[note_id], self._layout)
        return [digest.decode() for digest in sketch["hash"]]

    def _add(self, ids: list[str], most: float) -> None:
        workspace = self._workspace
        texts: dict[str, str] = {}
        by_note, settled = {}, []
        for note in map(workspace.store.__getitem__, ids):
            found = [(_hash(c.text), c) for c in chunks.of(workspace, note)]
            by_note[note.id] = [(digest, chunk.line - note.line) for digest, chunk in found]
            texts |= {digest: chunk.text for digest, chunk in found}
            # A file that was saved again a moment ago must not be kept under its old key.
            if workspace.masked_texts.is_unchanged(note.path):
                settled.append(note.id)
        vectors = self._vectors.get_all(texts)
        new = [digest for digest in texts if digest not in vectors]
        if self.embedded + len(new) > most:
            raise NotReadyError("some notes have not been embedded. Run: kb index")
        for start in range(0, len(new), _CHUNKS_IN_A_STEP):
            step = new[start : start + _CHUNKS_IN_A_STEP]
            made = self.model.vectors([texts[digest] for digest in step])
            packed = dict(zip(step, map(_packed, made), strict=True))
            self._vectors.put(packed)
            vectors |= packed
        for note_id, listed in by_note.items():
            rows = [
                (d, line, np.packbits(np.frombuffer(vectors[d], np.int8) > 0)) for d, line in listed
            ]
            self._sketches[note_id] = np.array(rows, self._layout).tobytes()
        self._kept.put({self._keys[note_id]: self._sketches[note_id] for note_id in settled})
        self.embedded += len(new)


def _hash(text: str) -> str:
    return digest_of(text.encode(errors="replace"))


def _packed(vector: Vectors) -> bytes:
    """A byte for each number is exact enough, since only the direction counts."""
    return bytes(np.round(vector / np.abs(vector).max() * 127).astype(np.int8).data)

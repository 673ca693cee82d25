"""A sentence-embedding model in ONNX form: fetching it, and turning text into vectors."""

import logging
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from kb.errors import KbError
from kb.parse import sentences
from kb.store import caches
from kb.system import workers

Vectors = NDArray[np.float32]

_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_MOST_TOKENS = 256
_LETTERS_IN_A_TOKEN = 2.6  # a word that the model does not know falls into shorter pieces


def weights_in(folder: Path) -> Path | None:
    """None unless the folder holds a whole model."""
    found = [folder / name for name in _WEIGHTS if (folder / name).is_file()]
    return found[0] if found and (folder / _TOKENIZER).is_file() else None


def from_hub(name: str, *, download: bool) -> Path:
    """The model's folder in Hugging Face's cache. A model that is there is not fetched again."""
    import huggingface_hub as hub
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        cached = hub.try_to_load_from_cache(name, _TOKENIZER)
    except ValueError:
        raise KbError("it is neither a folder nor a name on Hugging Face") from None
    if isinstance(cached, str) and weights_in(Path(cached).parent):
        return Path(cached).parent
    if not download:
        raise KbError("it has not been downloaded. Run: kb index")
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # it would log each retry
    try:
        # Without a network this fails at once, where a download would retry for half a minute.
        hub.get_hf_file_metadata(hub.hf_hub_url(name, _TOKENIZER))
        folder = Path(hub.hf_hub_download(name, _TOKENIZER)).parent
        for weights in _WEIGHTS:
            try:
                hub.hf_hub_download(name, weights, revision=folder.name)
                break
            except RemoteEntryNotFoundError:
                continue
    except Exception as error:  # the errors of its HTTP client come through as they are
        raise KbError(f"it could not be downloaded ({_first_sentence(error)})") from None
    return folder


class Embedder:
    def __init__(self, folder: Path) -> None:
        if not (weights := weights_in(folder)):
            raise KbError(f"it needs {_TOKENIZER} and one of {', '.join(_WEIGHTS)}")
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # each core takes a text of its own
        options.log_severity_level = 4
        try:
            with ThreadPoolExecutor() as pool:  # every search waits for these three
                tokenizer = pool.submit(_tokenizer, folder / _TOKENIZER)
                checksum = pool.submit(lambda: caches.checksum(weights.read_bytes()))
                self._session = onnxruntime.InferenceSession(
                    weights, options, ["CPUExecutionProvider"]
                )
            self._tokenizer, self.fingerprint = tokenizer.result(), checksum.result()
            self.dimensions = len(self.vector("trial"))
        except Exception as error:  # ONNX Runtime's errors have no base class of their own
            raise KbError(f"{folder} cannot be loaded ({_first_sentence(error)})") from None

    def vector(self, text: str) -> Vectors:
        """The mean of the text's tokens, of length 1."""
        ids = np.array([self._tokenizer.encode(text.encode(errors="replace").decode()).ids])
        known = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        given = {wanted.name: known[wanted.name] for wanted in self._session.get_inputs()}
        return unit(self._session.run(None, given)[0][0].mean(axis=0))

    def vectors(self, texts: Sequence[str]) -> list[Vectors]:
        """Not as one batch, in which a quantised model lets each text sway the others."""
        with ThreadPoolExecutor(workers.cores()) as pool:
            return list(pool.map(self.vector, texts))

    def is_gibberish(self, text: str) -> bool:
        """Whether the model would have to spell out most words. Its vector then means nothing."""
        words = re.findall(r"\w+", text)[:_MOST_TOKENS]
        unknown = [
            word
            for word in filter(str.isascii, words)
            if len(self._tokenizer.encode(word, add_special_tokens=False))
            > max(1, len(word) / _LETTERS_IN_A_TOKEN)
        ]
        return not words or 2 * len(unknown) > len(words)


def _tokenizer(file: Path) -> CompiledTokenizer:
    tokenizer = Tokenizer.from_file(str(file))
    tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
    return tokenizer.compile()


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def _first_sentence(error: Exception) -> str:
    return sentences.first(str(error)).partition("\n")[0][:200].rstrip(".") or type(error).__name__

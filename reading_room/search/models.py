"""The search models: one places a text by its meaning, and two judge it beside a question."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

# A thread for each core of a large machine would use up the jail's address space.
os.environ |= {"OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from handoff.records.room import EMBEDDER, READER, RERANKER, TOKENIZER

Floats = NDArray[np.float32]

MAX_TOKENS = 192
WIDTH = 384
"""Of the embedder's vectors."""
HEADS = 12


def _tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


class Embedder:
    def __init__(self, folder: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(folder / EMBEDDER, options, ["CPUExecutionProvider"])
        self.tokenizer = _tokenizer(folder)

    def stored(self, text: str) -> bytes:
        """Its vector, at a byte a dimension. A unit vector of this width has no part near a half."""
        return bytes(np.round(self._vector(text) * 254).clip(-127, 127).astype(np.int8))

    def nearest(self, text: str, stored: Sequence[bytes], count: int) -> list[int]:
        """The positions in `stored` of those closest in meaning, closest first."""
        vectors = np.frombuffer(b"".join(stored), np.int8).reshape(-1, WIDTH)
        closeness = np.einsum("ij,j->i", vectors, self._vector(text))
        return [int(position) for position in np.argsort(-closeness)[:count]]

    def cosines(self, text: str, others: Sequence[str]) -> list[float]:
        vector = self._vector(text)
        return [float(vector @ self._vector(other)) for other in others]

    def _vector(self, text: str) -> Floats:
        ids = np.array([self.tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: Floats = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


class CrossEncoder(ABC):
    """BERT's forward pass with a one-number head (Devlin et al., 2018), on the publisher's own weights."""

    file: str
    prefix: str
    layers: int
    most_tokens = MAX_TOKENS

    def __init__(self, folder: Path, tokenizer: Tokenizer) -> None:
        self._file: Any = safe_open(folder / self.file, "np")
        self._tokenizer = tokenizer

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        """The log odds for each text."""
        self._tokenizer.enable_truncation(self.most_tokens)
        pairs = [self._tokenizer.encode(question, text) for text in texts]
        self._tokenizer.enable_truncation(MAX_TOKENS)
        if not pairs:
            return []
        # All the pairs lie end to end, so nothing is padded. Only attention must keep them apart.
        edges, embeddings = np.cumsum([0, *map(len, pairs)]), f"{self.prefix}.embeddings"
        vocabulary = self._file.get_slice(f"{embeddings}.word_embeddings.weight")
        x = np.concatenate([vocabulary[token : token + 1] for pair in pairs for token in pair.ids])
        x += self._weight(f"{embeddings}.position_embeddings")[[n for p in pairs for n in range(len(p))]]
        x += self._weight(f"{embeddings}.token_type_embeddings")[[n for p in pairs for n in p.type_ids]]
        x = self._normalized(embeddings, x)
        for number in range(self.layers):
            layer = f"{self.prefix}.encoder.layer.{number}"
            parts = (self._dense(f"{layer}.attention.self.{name}", x) for name in ("query", "key", "value"))
            each_pair = zip(*(np.split(part, edges[1:-1]) for part in parts), strict=True)
            attended = np.concatenate([_attention(*pair) for pair in each_pair])
            if number == self.layers - 1:  # The head reads only the first token of each pair.
                x, attended = x[edges[:-1]], attended[edges[:-1]]
            x += self._dense(f"{layer}.attention.output.dense", attended)
            x = self._normalized(f"{layer}.attention.output", x)
            x += self._dense(f"{layer}.output.dense", _gelu(self._dense(f"{layer}.intermediate.dense", x)))
            x = self._normalized(f"{layer}.output", x)
        return list(map(float, self._head(x)[:, 0]))

    @abstractmethod
    def _head(self, x: Floats) -> Floats: ...

    def _weight(self, name: str, part: str = "weight") -> Floats:
        weight: Floats = self._file.get_tensor(f"{name}.{part}")
        return weight

    def _dense(self, name: str, x: Floats) -> Floats:
        y = x @ self._weight(name).T
        y += self._weight(name, "bias")
        return y

    def _normalized(self, name: str, x: Floats) -> Floats:
        x = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-12)
        y: Floats = x * self._weight(f"{name}.LayerNorm") + self._weight(f"{name}.LayerNorm", "bias")
        return y


class Reranker(CrossEncoder):
    """Whether a text is what the question is searching for."""

    file, prefix, layers = RERANKER, "bert", 6

    def _head(self, x: Floats) -> Floats:
        return self._dense("classifier", np.tanh(self._dense("bert.pooler.dense", x)))


class Reader(CrossEncoder):
    """Whether a text has an answer to the question. It is eight times as slow."""

    file, prefix, layers = READER, "electra", 12
    most_tokens = 128

    def _head(self, x: Floats) -> Floats:
        return self._dense("classifier.out_proj", _gelu(self._dense("classifier.dense", x)))


def _attention(*parts: Floats) -> Floats:
    query, key, value = (part.reshape(len(part), HEADS, -1).swapaxes(0, 1) for part in parts)
    weights = query @ key.swapaxes(1, 2) * key.shape[2] ** -0.5
    weights = np.exp(weights - weights.max(axis=2, keepdims=True))
    attended: Floats = weights @ value / weights.sum(axis=2, keepdims=True)
    return attended.swapaxes(0, 1).reshape(parts[0].shape)


def _gelu(x: Floats) -> Floats:
    """The usual approximation by tanh, since numpy has no erf."""
    y: Floats = 0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.0356774 * x * x)))
    return y

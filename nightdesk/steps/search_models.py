"""The three models by which the room is searched. They live in the home, and jails see them read-only."""

import hashlib
import tempfile
from pathlib import Path
from typing import NamedTuple

from handoff.errors import Later
from handoff.records.room import EMBEDDER, READER, RERANKER, TOKENIZER
from nightdesk.core.home import Home

MEGABYTES = 550


class Pinned(NamedTuple):
    repository: str
    revision: str
    path: str
    sha256: str


_EMBEDDING = ("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9")
_RERANKING = ("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a")
_READING = ("cross-encoder/qnli-electra-base", "c7dea87c98b2269a935686c31336e97e837cbbeb")
FILES = {
    # All three have BERT's uncased vocabulary.
    TOKENIZER: Pinned(
        *_RERANKING, "tokenizer.json", "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"
    ),
    EMBEDDER: Pinned(
        *_EMBEDDING,
        "onnx/model_quantized.onnx",
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ),
    RERANKER: Pinned(
        *_RERANKING, "model.safetensors", "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"
    ),
    READER: Pinned(
        *_READING, "model.safetensors", "40ad4b33060068ccbcf22706e43a50df4d4f3e669b676a1caab51de0a15c0085"
    ),
}


def mounts(home: Home) -> dict[str, Path]:
    """Empty until every file has been fetched."""
    folder = home.root / "models"
    return {"models": folder} if all((folder / name).is_file() for name in FILES) else {}


def fetch(home: Home) -> None:
    """Download whatever is missing or damaged. No file takes its place before its hash is checked."""
    folder = home.folder("models")
    for name, pinned in FILES.items():
        if (folder / name).is_file() and _sha256(folder / name) == pinned.sha256:
            continue
        (folder / name).unlink(missing_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            file = _download(pinned, scratch)
            if _sha256(file) != pinned.sha256:
                raise Later(f"{pinned.path} of {pinned.repository} is not the file that Nightdesk pins")
            file.replace(folder / name)


def _download(pinned: Pinned, folder: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(
            hf_hub_download(
                pinned.repository, pinned.path, revision=pinned.revision, local_dir=folder, token=False
            )
        )
    except Exception as error:  # It lets through the errors of whichever HTTP library it uses.
        raise Later(f"huggingface.co did not give {pinned.repository} ({type(error).__name__})") from None


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

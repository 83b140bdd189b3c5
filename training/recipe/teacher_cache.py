"""Keeps the teacher's sentence vectors on disk, since they take longer than the rest of the recipe."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from paracade.training.teacher import DIMENSIONS, MiniLM

_SHARD = 8192


def teacher_vectors(teacher: MiniLM, texts: Sequence[str], folder: Path) -> NDArray[np.float16]:
    """The teacher's vector for each text. Only texts that `folder` has not seen are encoded."""
    folder.mkdir(parents=True, exist_ok=True)
    known: dict[bytes, NDArray[np.float16]] = {}
    for path in folder.glob("*.npz"):
        with np.load(path) as shard:
            known.update(zip(shard["keys"].tolist(), shard["vectors"], strict=True))
    missing = [text for text in dict.fromkeys(texts) if _key(text) not in known]
    for start in tqdm(range(0, len(missing), _SHARD), desc="teacher", disable=None):
        batch = missing[start : start + _SHARD]
        keys, vectors = [_key(text) for text in batch], teacher.encode(batch).astype(np.float16)
        with (folder / "partial").open("wb") as file:
            np.savez(file, keys=np.array(keys), vectors=vectors)
        (folder / "partial").replace(folder / f"{keys[0].decode()}.npz")
        known.update(zip(keys, vectors, strict=True))
    return np.array([known[_key(text)] for text in texts], np.float16).reshape(-1, DIMENSIONS)


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest().encode()

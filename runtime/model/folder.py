"""A model folder: read with every checksum verified, and written whole or not at all."""

import hashlib
import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from paracade.embedders import EMBEDDERS
from paracade.errors import InputError, ModelError
from paracade.features import Featurizer
from paracade.model.manifest import RESTORE, Manifest

BUNDLED = Path(__file__).parent.parent / "bundled"
MANIFEST = "manifest.json"
GRAPH = "model.onnx"


@dataclass(frozen=True)
class Model:
    manifest: Manifest
    files: dict[str, bytes]
    #: For messages.
    where: str = "The model"

    @classmethod
    def load(cls, folder: str | Path | None = None) -> Self:
        folder = BUNDLED if folder is None else Path(folder)
        if not (folder / MANIFEST).is_file():
            fault = (
                f"has no {MANIFEST}"
                if folder.is_dir()
                else "is a file"
                if folder.exists()
                else "does not exist"
            )
            raise ModelError(f"{folder} {fault}. A model is a folder that `paracade train` wrote.")
        where = f"The model {folder}"
        manifest = Manifest.parse(_read(folder, MANIFEST), where)
        files = {name: _read(folder, name) for name in manifest.checksums}
        for name, content in files.items():
            if _checksum(content) != manifest.checksums[name]:
                raise ModelError(f"{where} is damaged: {name} does not match its checksum. {RESTORE}")
        return cls(manifest, files, where)

    def featurizer(self) -> Featurizer:
        try:
            embedder = EMBEDDERS[self.manifest.embedder["name"]].from_files(self.files)
        except (KeyError, TypeError, ValueError) as error:
            raise ModelError(
                f"{self.where} is damaged: its table cannot be read ({error}). {RESTORE}"
            ) from None
        return Featurizer(embedder, [group["name"] for group in self.manifest.feature_groups])

    def save(self, folder: str | Path) -> None:
        folder = Path(folder).resolve()
        check_replaceable(folder)
        checksums = {name: _checksum(content) for name, content in sorted(self.files.items())}
        files = self.files | {MANIFEST: replace(self.manifest, checksums=checksums).to_json()}
        new, old = (folder.with_name(f".{folder.name}-{os.urandom(4).hex()}") for _ in range(2))
        try:
            new.mkdir(parents=True)
            for name, content in files.items():
                (new / name).write_bytes(content)
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
        except OSError as error:
            raise InputError(f"Cannot write {folder}: {error.strerror}. Choose another folder.") from None
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)
            for leftover in (new, old):
                shutil.rmtree(leftover, ignore_errors=True)


def check_replaceable(folder: Path) -> None:
    """Saving replaces the folder, so it may hold a model's own files and nothing else."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the model.")
    present = {path.name for path in folder.iterdir()}
    if MANIFEST in present:
        present -= {MANIFEST, *Manifest.parse(_read(folder, MANIFEST), f"The model {folder}").checksums}
    if present:
        raise InputError(
            f"{folder} holds {min(present)!r}, which is no part of a model. Name a new or empty folder."
        )


def _read(folder: Path, name: str) -> bytes:
    if Path(name).name != name:
        raise ModelError(f"The model {folder} is damaged: it lists {name!r}, which is outside it. {RESTORE}")
    try:
        return (folder / name).read_bytes()
    except OSError as error:
        raise ModelError(
            f"The model {folder} is damaged: cannot read {name} ({error.strerror}). {RESTORE}"
        ) from None


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

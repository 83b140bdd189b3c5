"""Files as partitions: which are read, in what order, and the folder that their results become."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from paracade.errors import InputError
from paracade.tables import format_of_name, is_stream, open_table
from paracade.tables.formats import EXTENSIONS

_EXTENSION_OF = {format: extension for extension, format in reversed(EXTENSIONS.items())}


class Partition(NamedTuple):
    path: Path
    #: Where it lies within the folder that was named. Names such as year=2020 hold a column's value.
    within: Path


def find_partitions(names: Sequence[str]) -> list[Partition]:
    partitions = []
    for name in names:
        if name == "-" or is_stream(name) or "://" in name:
            raise InputError(f"Workers cannot read {name}. Name files or folders that every machine has.")
        path = Path(name).absolute()
        if not path.is_dir():
            partitions.append(Partition(path, Path()))
            continue
        # Spark and Dask keep their own records under names that start with _ or a dot, and leave empty parts.
        files = [file.relative_to(path) for file in path.rglob("*") if file.is_file() and file.stat().st_size]
        files = [file for file in files if not any(part.startswith((".", "_")) for part in _names(file))]
        if not files:
            raise InputError(f"The folder {name} has no files to read.")
        partitions += [Partition(path / file, file.parent) for file in sorted(files, key=_natural)]
    return partitions


def output_names(partitions: list[Partition], output: Path, reading: dict[str, Any]) -> list[Path]:
    """They are in the format of the folder's own extension, or else in that of the first input."""
    if not (format := format_of_name(output)):
        with open_table(partitions[0].path, **reading) as table:
            format = "jsonl" if table.format == "text" else table.format
    digits = max(len(str(len(partitions))), 5)
    return [part.within / f"part-{at:0{digits}}{_EXTENSION_OF[format]}" for at, part in enumerate(partitions)]


def check_output(output: str | None, inputs: Sequence[str]) -> Path:
    if output is None or output == "-":
        raise InputError("With --scheduler, the workers write a folder. Name it with -o.")
    folder = Path(output).resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir()) or folder.samefile(".")):
        raise InputError(f"{output} is in use. With --scheduler, -o names a new or empty folder.")
    if any(folder.is_relative_to(Path(name).resolve()) for name in inputs):
        raise InputError(f"{output} is inside an input, so the next run would read it. Put it elsewhere.")
    return folder


@contextmanager
def staging(output: Path, names: list[Path]) -> Iterator[Path]:
    """A hidden folder, which takes the output's name once every file is in it."""
    folder = output.with_name(f".{output.name}-{os.urandom(4).hex()}.partial")
    try:
        try:
            for parent in {name.parent for name in names}:
                (folder / parent).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot write {output}: {error.strerror}. Choose another folder.") from None
        yield folder
        # A worker that was killed leaves the file that it was writing.
        for leftover in folder.rglob(".paracade-*"):
            leftover.unlink()
        folder.replace(output)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _names(file: Path) -> list[str]:
    """A folder such as _year=2020 is a column's, not a record."""
    return [part for part in file.parts[:-1] if "=" not in part] + [file.name]


def _natural(file: Path) -> list[list[str | int]]:
    """part.2 comes before part.10."""
    return [
        [int(run) if at % 2 else run for at, run in enumerate(re.split(r"(\d+)", part))]
        for part in file.parts
    ]

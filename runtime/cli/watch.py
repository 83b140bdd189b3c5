"""The `watch` command: a line in, a line out."""

import codecs
import json
import re
import sys
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import click

from paracade.cli import evidence, options
from paracade.cli.output import reporting_warnings
from paracade.detector import Detector
from paracade.errors import InputError, ParacadeError
from paracade.index import Index, IndexMatch
from paracade.index.posts import as_name
from paracade.tables import open_table

_MAX_LINE = 1_000_000
_BLANK: dict[str, Any] = {"id": None, "is_duplicate": False, "total": 0, "matches": []}
_OPTIONS = {
    "check_and_add": ("id", "scope", "metadata", "timestamp", "permanent", "limit"),
    "check": ("scope", "timestamp", "limit"),
    "add": ("id", "scope", "metadata", "timestamp", "permanent"),
    "remove": (),
}


@click.command()
@click.option("--index", "path", metavar="PATH", help="The index's file.  [default: in memory]")
@click.option(
    "--max-age", type=options.Number(0, min_open=True), metavar="SECONDS", help="When entries expire."
)
@click.option("--min-length", type=click.IntRange(0), default=0, help="Shorter texts match nothing.")
@click.option("--allow", metavar="TEXT", multiple=True, help="A text that matches nothing.")
@click.option("--allow-file", metavar="FILE", help="The same, with a text on each line.")
@click.option(
    "--limit", type=click.IntRange(1), default=5, show_default=True, help="The most matches to list."
)
@click.option(
    "--input-format",
    type=click.Choice(("jsonl", "text")),
    help="[default: a line that starts with { is JSON, and any other is a text]",
)
@options.with_detector
def watch(
    detector: Detector,
    path: str | None,
    allow: tuple[str, ...],
    allow_file: str | None,
    limit: int,
    input_format: str | None,
    **settings: Any,
) -> None:
    """Check each line of stdin against the earlier ones, store it, and answer with a line of JSON.

    \b
    Example:
      echo '{"id": "1", "text": "Win a free phone", "scope": "general"}' | paracade watch --index posts.db
    """
    if allow_file is not None:
        with open_table(allow_file, format="text") as table:
            allow += tuple(row.source for row in table)
    with Index(path, detector=detector, allow=allow, **settings) as index:
        for number, line in enumerate(_lines(), 1):
            request: dict[str, Any] = {}
            try:
                # A blank line must not reach the index, where its time would end a replay.
                is_blank = line is not None and not line.removeprefix(codecs.BOM_UTF8).strip()
                request = {} if is_blank else _parse(line, input_format)
                with reporting_warnings():
                    answer = _BLANK if is_blank else _answer(index, {"limit": limit} | request)
            except ParacadeError as error:
                id = request.get("id")
                answer = {
                    "id": str(id) if type(id) in (str, int) else None,
                    "line": number,
                    "error": str(error),
                }
            click.echo(json.dumps(answer))


def _lines() -> Iterator[bytes | None]:
    """None for a line that is too long, which is skipped without being held."""
    while line := sys.stdin.buffer.readline(_MAX_LINE + 1):
        is_long = len(line.removesuffix(b"\n")) > _MAX_LINE
        while is_long and line and not line.endswith(b"\n"):
            line = sys.stdin.buffer.readline(_MAX_LINE)
        yield None if is_long else line


def _parse(line: bytes | None, format: str | None) -> dict[str, Any]:
    if line is None:
        raise InputError(f"The line has over {_MAX_LINE:,} bytes. Send a shorter one.")
    try:
        text = line.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError as error:
        raise InputError(f"The line is not UTF-8, at byte {error.start + 1}. Send UTF-8.") from None
    if format == "text" or (format is None and not text.lstrip().startswith("{")):
        return {"text": text}
    try:
        request = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"The line is not JSON ({error}). For plain lines, give --input-format text."
        ) from None
    if not isinstance(request, dict):
        raise InputError('The line is not a JSON object. Send one such as {"text": "Hello"}.')
    return request


def _answer(index: Index, request: dict[str, Any]) -> dict[str, Any]:
    op = request.get("op") or "check_and_add"
    if not isinstance(op, str) or op not in _OPTIONS:
        raise InputError(f"There is no op {op!r}. Choose from {', '.join(_OPTIONS)}.")
    needed = "id" if op == "remove" else "text"
    if needed not in request:
        raise InputError(f"The line has no key {needed!r}, which {op} needs. Add it.")
    if op == "remove":
        return {"id": as_name(request["id"], "id"), "removed": index.remove(request["id"])}
    given = {name: request[name] for name in _OPTIONS[op] if request.get(name) is not None}
    if isinstance(given.get("timestamp"), str):
        given["timestamp"] = _seconds(given["timestamp"])
    if op == "add":
        return {"id": index.add(request["text"], **given)}
    matches = (index.check if op == "check" else index.check_and_add)(request["text"], **given)
    id = as_name(request.get("id"), "id") if op == "check" else matches.id
    return {
        "id": id,
        "is_duplicate": bool(matches),
        "total": matches.total,
        "matches": list(map(_fields, matches)),
    }


def _seconds(text: str) -> float:
    try:
        return float(text) if re.fullmatch(r"\d+(\.\d*)?", text) else datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        raise InputError(
            f"timestamp is {text[:40]!r}. Give seconds since 1970, or a time such as 2026-01-31T09:30:00Z."
        ) from None


def _fields(match: IndexMatch) -> dict[str, Any]:
    fields = {name: value for name, value in vars(match).items() if not name.startswith("_")}
    return fields | {"score": round(match.score, 4)} | evidence.as_fields(match.explain())

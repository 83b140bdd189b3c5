"""Puts users' text into an HTML document in such a way that it stays text."""

import html
import json
import re

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False)
# Without "<", nothing can end a script element or open a comment in it. UTF-8 cannot hold a surrogate.
_UNSAFE_IN_SCRIPT = re.compile(r"[<\u2028\u2029\ud800-\udfff]")
# Control characters, and those that reverse the text after them.
_UNSAFE_IN_TITLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_TITLE_CHARACTERS = 300


def script_json(value: object) -> str:
    """JSON for the inside of a script element."""
    return _UNSAFE_IN_SCRIPT.sub(lambda found: f"\\u{ord(found[0]):04x}", _ENCODER.encode(value))


def title_html(title: str) -> str:
    if len(title) > _TITLE_CHARACTERS:
        title = title[:_TITLE_CHARACTERS] + "…"
    return html.escape(_UNSAFE_IN_TITLE.sub("\ufffd", title))

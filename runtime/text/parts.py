"""The parts of a text that `ignore` can leave out: links, mentions and numbers."""

import re
import unicodedata

# A bare domain is a link only with a path, since "amazon.com" is as often a name; "asp.net/c#" is neither.
_BARE_LINK = (
    r"(?<![\w@.-])(?!(?:asp|vb|ado)\.net/)(?:[a-z0-9-]{1,63}+\.){1,4}"
    r"(?:com|org|net|edu|gov|info|biz|io|co|me|ly|be|gl|gd|gg|tk|tv|to|ru|uk|cc|xyz|app|link|site)/"
)
# Full stops and brackets at the end belong to the sentence.
_REST_OF_LINK = r"""(?:[^\s<>"]*[^\s<>".,;:!?)\]}'])?"""

PATTERNS = {
    "links": re.compile(rf"(?:(?:https?|ftp)://|\bwww\.(?=\w)|{_BARE_LINK}){_REST_OF_LINK}", re.IGNORECASE),
    "mentions": re.compile(r"(?<![\w@])@[A-Za-z0-9_]+(?:[.-][A-Za-z0-9_]+)*(?::(?=\s|$))?"),
    "numbers": re.compile(r"\d+(?:[.,:]\d+)*"),
}
_CONTENT = re.compile(r"[^\W_]")


def remove_parts(text: str, kinds: tuple[str, ...]) -> tuple[str, dict[str, list[str]]]:
    """The text without the parts of these kinds, and the parts found, by kind."""
    found = {}
    for kind, pattern in PATTERNS.items():
        if kind in kinds and (parts := pattern.findall(text)):
            found[kind] = parts
            text = pattern.sub("" if kind == "numbers" else " ", text)
    return text, found


def has_content(text: str) -> bool:
    """Whether there is a letter, a digit or a symbol such as an emoji."""
    return bool(_CONTENT.search(text)) or any(unicodedata.category(char) == "So" for char in text)

"""A few lines that say what a run found."""

import re
from typing import get_args

import numpy as np

from paracade.comparison import Match
from paracade.dedup.result import Deduplication
from paracade.search.screen import are_near_copies

_NUMBER = re.compile(r"\d+")
_SAMPLE = 5000
# Fewer than this, or than this share of the kept rows, are not worth a hint.
_LEAST_ROWS, _LEAST_SHARE = 5, 0.01


def summarise(
    result: Deduplication, texts: list[str], reference: list[str] | None, ignore: tuple[str, ...]
) -> str:
    kept = int(result.keep.sum())
    kinds = ", ".join(f"{int((result.match == kind).sum()):,} {kind}" for kind in get_args(Match))
    if reference is None:
        where = f"Clusters of two or more: {int((result.keep & (result.cluster_size > 1)).sum()):,}."
    else:
        where = f"Reference rows: {len(reference):,}."
    lines = [
        f"Duplicates at the threshold {result.threshold:g}: {len(result) - kept:,} ({kinds}).",
        f"Kept: {kept:,}. {where}",
    ]
    renumbered = _renumbered(result, texts, texts if reference is None else reference)
    if "numbers" not in ignore and renumbered >= max(_LEAST_ROWS, _LEAST_SHARE * kept):
        lines.append(
            f"About {renumbered:,} kept rows are near copies with other numbers, as spam often is. "
            "--ignore links,mentions,numbers leaves numbers out."
        )
    return "\n".join(lines)


def _renumbered(result: Deduplication, texts: list[str], others: list[str]) -> int:
    """Estimated from evenly spaced rows."""
    rows = np.flatnonzero(result.nearest >= 0)
    step = len(rows) // _SAMPLE + 1
    pairs = ((texts[row], others[result.nearest[row]]) for row in rows[::step])
    changed = [(a, b) for a, b in pairs if _NUMBER.findall(a) != _NUMBER.findall(b)]
    return step * int(are_near_copies([a for a, _ in changed], [b for _, b in changed]).sum())

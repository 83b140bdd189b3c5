"""Replays a stream of comments, and flags campaigns and blocked texts: python examples/campaigns.py"""

import asyncio
import csv
from collections.abc import AsyncIterator
from datetime import datetime
from pathlib import Path

from paracade import Index

COMMENTS = Path(__file__).with_name("comments.csv")
BLOCKED = ["Earn money from home, no experience needed"]
#: This many earlier posts that say the same make a campaign.
CAMPAIGN = 3


async def stream() -> AsyncIterator[dict[str, str]]:
    """A bot would get these from its chat service."""
    for comment in csv.DictReader(COMMENTS.read_text(encoding="utf-8").splitlines(keepends=True)):
        yield comment


def moderate(index: Index, comment: dict[str, str]) -> str | None:
    text, posted = comment["text"], datetime.fromisoformat(comment["posted"])
    if blocked := index.check(text, scope="blocklist", timestamp=posted):
        return f"blocked, as it says {blocked[0].text!r}"
    seen = index.check_and_add(text, id=comment["id"], scope="comments", timestamp=posted)
    if seen.total >= CAMPAIGN:
        best = seen[0]
        evidence = ", ".join([best.match, *best.signals])
        return f"a campaign of {seen.total + 1} posts, most like {best.id} ({evidence})"
    return None


async def main() -> None:
    with Index(max_age=24 * 3600, min_length=12, allow=["thank you so much"]) as index:
        index.add_many(BLOCKED, scope="blocklist", permanent=True)
        async for comment in stream():
            # A call can wait for the disk or for another process, so it runs off the event loop.
            if verdict := await asyncio.to_thread(moderate, index, comment):
                print(f"{comment['id']}: {verdict}")


if __name__ == "__main__":
    asyncio.run(main())

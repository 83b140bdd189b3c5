import os
import shutil

import numpy as np
import pytest
from reports import outcome

from paracade.report import render_report


@pytest.fixture(scope="session")
def huge_page():
    """500,000 rows: a cluster of 200,000 different texts, 100,000 pairs, and 100,000 near misses."""
    texts = [f"Your code is {row} and it is valid for one hour" for row in range(200_000)]
    texts += [f"Where is order {row // 2}{', please' * (row % 2)}?" for row in range(200_000)]
    texts += [f"Nothing about {row}" for row in range(100_000)]
    random = np.random.default_rng(0)
    seconds, kept = np.arange(200_001, 400_000, 2), np.arange(400_000, 500_000)
    merges = [
        (np.arange(1, 200_000), 0, random.uniform(0.7, 1, 199_999), "near_copy"),
        (seconds, seconds - 1, random.uniform(0.7, 1, 100_000), "paraphrase"),
    ]
    result = outcome(len(texts), merges, [(kept, kept - 1, random.uniform(0, 0.7, 100_000))])
    return render_report(texts, result, title="huge")


@pytest.fixture(scope="module")
def browser():
    missing = pytest.fail if os.environ.get("PARACADE_REQUIRE_BROWSER") == "1" else pytest.skip
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("playwright is not installed. Install it with pip install '.[dev]'.")
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        missing("There is no chromium, chromium-browser or google-chrome on PATH.")
    # Chromium would otherwise look up its maker's hosts at every start.
    flags = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def problems():
    """Script errors, breaches of the policy, and requests for anything but the page."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def show(browser, problems, tmp_path):
    def open_page(html, **options):
        path = tmp_path / "report.html"
        path.write_text(html, encoding="utf-8")
        page = browser.new_page(**options)
        page.on("pageerror", problems.append)
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()

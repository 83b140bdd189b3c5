"""The report as Chromium shows it."""

import re

import numpy as np
import pytest
from reports import MARKUP, UNSEEN, awkward_page, contents, outcome, small_page

from paracade.report import listings, render_report


def test_the_browser_shows_figures_clusters_and_marks(show):
    page = show(small_page())
    assert contents(page, "#figures dd") == ["10", "6", "4", "2", "0.7"]
    assert contents(page, "#matches dd") == ["3", "0", "1"]
    assert contents(page, ".entry h3") == ["4 rows", "2 rows"]
    assert contents(page, ".entry .rows") == ["Row 2", "×2 Rows 4, 6", "Row 5", "Row 1", "Row 3"]
    assert contents(page, ".entry .verdict")[-1] == "paraphrase 0.8100"
    assert contents(page, ".entry mark") == ["frее", "can"]
    page.get_by_role("tab", name="Nearest misses").click()
    assert contents(page, ".entry:first-child mark") == ["not"]
    assert page.locator(".entry:first-child .original .gap").is_visible()


def test_the_page_says_what_it_left_out_and_what_its_marks_mean(show):
    page = show(small_page())
    assert contents(page, "#undrawn") == [
        "Not drawn: 4 kept rows with no candidate (40% of the rows) and 3 exact copies (30%)."
    ]
    assert contents(page, ".ignored") == ["Ignored: look-alike letters"]
    assert page.locator("#key").bounding_box()["y"] < page.locator(".entry").first.bounding_box()["y"]
    assert page.locator("#against").is_hidden()


def test_the_threshold_is_shown_with_all_its_digits(show):
    result = outcome(2, [(1, 0, 0.7625, "paraphrase")], threshold=0.7625)
    page = show(render_report(["a", "b"], result, title="t"))
    assert contents(page, "#figures dd")[-1] == "0.7625"
    assert contents(page, ".threshold") == ["threshold 0.7625"]
    assert contents(page, ".entry b") == ["0.7625"]


def test_a_cluster_has_the_direction_of_most_of_its_letters(show):
    arabic = "صباح الخير يا أصدقاء"
    retweet = f"RT @somebody_with_a_long_name: {arabic} https://example.com/a/very/long/address"
    texts = [retweet, f"{retweet} ok", "سلام is how she greets us", "سلام is how he greets us"]
    page = show(render_report(texts, outcome(4, [([1, 3], [0, 2], 0.9, "near_copy")]), title="t"))
    for tab in ("Clusters", "Weakest merges"):
        page.get_by_role("tab", name=tab).click()
        found = page.locator(".text").evaluate_all("nodes => nodes.map(n => getComputedStyle(n).direction)")
        assert found == ["rtl", "rtl", "ltr", "ltr"]


def test_the_search_marks_its_hits_however_they_are_typed(show):
    texts = ["I can't  log in 😀 at the cafe\u0301", "I can’t sign in", "أَين الإجابة ٤٢", "اين الاجابه"]
    page = show(render_report(texts, outcome(4, [([1, 3], [0, 2], 0.9, "paraphrase")]), title="t"))
    expected = {
        "can’t": ["can't", "can’t"],
        "can't log": ["can't  log"],
        "CAFÉ": ["cafe\u0301"],
        "t sign i": ["t sign", " i"],
        "اين الاجابة": ["أَين الإجابة", "اين الاجابه"],
        "42": ["٤٢"],
    }
    for query, hits in expected.items():
        page.get_by_role("searchbox").fill(query)
        assert contents(page, ".hit") == hits
        assert contents(page, ".text") in (texts[:2], texts[2:])


def test_every_copy_can_be_listed_and_found_by_its_row(show, monkeypatch):
    monkeypatch.setattr(listings, "ROW_NUMBERS", 9)
    texts = ["a", *"b" * 10, *["room 9"] * 20]
    merges = [(np.arange(1, 11), 0, 0.9, "paraphrase"), (np.arange(12, 31), 11, 1, "exact")]
    page = show(render_report(texts, outcome(len(texts), merges), title="t"))
    page.get_by_role("button", name="and 6 more").click()
    assert contents(page, ".all-rows") == [
        "Rows 2, 3, 4, 5, 6, 7, 8, 9, 10, and 1 more that this page leaves out"
    ]
    page.get_by_role("searchbox").fill("row 9")
    assert contents(page, ".rows") == ["Row 1", "×10 Rows 2, 3, 4, 5, 9 and 5 more"]
    page.get_by_role("searchbox").fill("9")
    assert contents(page, ".original .text") == ["a", "room 9"]
    assert contents(page, ".rows .hit") == contents(page, ".text .hit") == ["9"]


def test_bars_stand_on_their_side_of_the_threshold(show):
    page = show(small_page())
    threshold = page.locator(".threshold").bounding_box()["x"]
    merge, miss = page.locator(".bar.merge").bounding_box(), page.locator(".bar.miss").last.bounding_box()
    assert miss["x"] + miss["width"] <= threshold <= merge["x"]
    assert merge["height"] == miss["height"] > 20


@pytest.mark.parametrize(
    ("query", "counts"),
    [
        ("  CAN i  reset ", ["1", "1", "0"]),
        ("frее phone", ["1", "0", "0"]),
        ("cafe", ["0", "0", "2"]),
        (".*", ["0", "0", "0"]),
        ("", ["2", "1", "2"]),
    ],
)
def test_the_search_filters_every_list(show, query, counts):
    page = show(small_page())
    page.get_by_role("searchbox").fill(query)
    assert contents(page, "#tabs span") == counts
    assert page.locator(".entry").count() == int(counts[0])


def test_the_page_works_by_keyboard(show):
    page = show(small_page())
    page.keyboard.press("/")
    page.keyboard.type("not log")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowLeft")
    assert contents(page, "[aria-selected=true]:focus") == ["Nearest misses 1"]
    assert contents(page, ".entry mark") == ["not"]


def test_a_huge_run_is_drawn_gradually_and_says_what_it_leaves_out(show, huge_page):
    page = show(huge_page)
    assert page.locator("*").count() < 2000
    assert re.search(r"the largest [\d,]+ of 100,001 clusters", page.get_by_role("status").inner_text())
    assert "leaves out 199,974 more texts" in page.locator(".note").inner_text()
    assert "log scale" in page.locator("summary").inner_text()
    page.locator(".entry .more").click()
    assert page.locator(".entry:first-child .line").count() == 1 + listings.FIRST_TEXTS
    page.locator("#entries > .more").press("Enter")
    assert page.locator(".entry").count() == 100
    assert page.locator(".entry:nth-child(51):focus").count() == 1

    page.get_by_role("searchbox").fill("order 9999,")
    assert contents(page, ".entry .text") == ["Where is order 9999?", "Where is order 9999, please?"]
    assert "not the whole input" in page.get_by_role("status").inner_text()
    page.get_by_role("searchbox").fill("code is 20 and")
    assert contents(page, ".entry mark") == ["20"]
    assert contents(page, ".note")[0] == "The search hides 24 rows of this cluster."


@pytest.mark.parametrize("text", MARKUP)
def test_markup_is_shown_as_it_was_written(show, text):
    page = show(awkward_page(text))
    assert (page.title(), contents(page, "h1")) == (f"{text} · Paracade", [text])
    assert contents(page, ".text") == [text, f"{text} x"]
    page.get_by_role("tab", name="Nearest misses").click()
    assert contents(page, ".text") == ["y", text]


def test_unseen_characters_are_named_and_have_no_effect(show):
    page = show(awkward_page(" ".join(UNSEEN) + " \u200b\u200b 😀"))
    labels = page.locator(".original .invisible").evaluate_all("nodes => nodes.map(n => n.dataset.label)")
    assert labels == ["U+0000", "U+D800", "U+DFFF", "U+2028", "U+2029", "U+202E", "U+001B", "U+200B ×2"]
    assert "😀" in page.locator(".original").inner_text()
    assert "\u202e" not in page.title() + page.locator("body").inner_text()


def test_a_text_full_of_unseen_characters_makes_few_elements(show):
    page = show(awkward_page("\u202ea\nb" * 200))
    assert page.locator(".original .text *").count() == 10
    assert "\u202e" not in page.locator("body").inner_text()


def test_the_policy_stops_a_script_that_was_added_to_the_page(show, problems):
    page = show(small_page().replace("<main>", "<script>document.title = 'ran'</script><main>"))
    assert page.title() == "comments.csv · Paracade"
    assert "Content Security Policy" in problems.pop()


@pytest.mark.parametrize("texts", [[], ["only", "different"]])
def test_a_run_without_duplicates_says_so(show, texts):
    page = show(render_report(texts, outcome(len(texts)), title=""))
    assert page.get_by_role("status").inner_text() == "No duplicates were found."
    assert page.get_by_text("No pair was scored").is_visible()


def test_reference_rows_are_named_as_such(show):
    result = outcome(1, [(0, 1, 1, "exact")], against=True)
    page = show(render_report(["b"], result, title="t", reference=["a", "b"], reference_title="train.csv"))
    assert page.get_by_text("Checked against train.csv").is_visible()
    assert contents(page, ".entry .rows") == ["Reference row 2", "Row 1"]
    assert contents(page, ".entry h3") == ["1 row"]


def test_nothing_overflows_a_narrow_screen(show, huge_page):
    for html in (awkward_page("x" * 30_000), huge_page):
        page = show(html, viewport={"width": 320, "height": 640})
        page.get_by_role("button", name="Label pairs").click()
        assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_colours_follow_the_system(show):
    def brightness(scheme):
        page = show(small_page(), color_scheme=scheme)
        return int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])

    assert brightness("dark") < 50 < 200 < brightness("light")

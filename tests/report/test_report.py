import os
import re
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reports import MARKUP, UNSEEN, awkward_page, data_of, outcome, report_data, small_page
from samples import ROOT, write_csv

from paracade.errors import InputError
from paracade.report import listings, render_report
from paracade.report.passages import SHOWN_CHARACTERS, Words, marked


def written(passage):
    return "".join(
        f"[{piece[0]}]" if isinstance(piece, list) else f"<{piece}>" if isinstance(piece, int) else piece
        for piece in passage
    )


@pytest.mark.parametrize(
    ("text", "other", "expected"),
    [
        ("How can I log in?", "How do I log in?", "How [can] I log in?"),
        ("HOW  do i\tlog in", "how do I log in", "HOW  do i\tlog in"),
        ("STRASSE", "straße", "STRASSE"),
        ("a big red bag", "a bag", "a [big red] bag"),
        ("I can log in", "I can not log in", "I can []log in"),
        ("I can't pay 3.5", "I can pay 3.6", "I [can't] pay [3.5]"),
        ("Hello, you!", "hello you", "Hello[,] you[!]"),
        ("a frее ph\u200bone", "a free phone", "a [frее ph\u200bone]"),
        ("see https://example.com/a", "see https://example.com/b", "see [https://example.com/a]"),
        ("我喜欢猫。", "我喜欢狗。", "我喜欢[猫]。"),
        ("यह अच्छा है", "यह अच्छी है", "यह [अच्छा] है"),
        ("ok 👩‍💻", "ok 👩‍🔬", "ok [👩‍💻]"),
        ("a song too\ufeff", "a song\ufeff", "a song [too]\ufeff"),
        ("see<br>this", "see this", "see[<br>]this"),
        ("word", "", "[word]"),
        ("", "word", "[]"),
    ],
)
def test_differing_words_are_marked_on_the_raw_text(text, other, expected):
    assert written(marked(Words(text), Words(other))) == expected


TEXTS = st.lists(st.sampled_from(["a ", "B ", "b ", "c,", "\n", "猫", "long " * 90]), max_size=12).map(
    "".join
)


@given(TEXTS | st.text(), TEXTS | st.text())
def test_a_passage_accounts_for_every_character(text, other):
    position = shown = 0
    for piece in marked(Words(text), Words(other)):
        if isinstance(piece, int):
            assert piece > 0
            assert len(text) > SHOWN_CHARACTERS
            position += piece
        else:
            part = "".join(piece)
            assert text.startswith(part, position)
            position, shown = position + len(part), shown + len(part)
    assert position == len(text)
    assert shown <= SHOWN_CHARACTERS


@given(*[st.lists(st.sampled_from("abcd")).map(" ".join)] * 2)
def test_the_two_sides_of_a_pair_leave_the_same_words_plain(a, b):
    def plain(text, other):
        return re.sub(r"\[.*?\]", " ", written(marked(Words(text), Words(other)))).split()

    assert plain(a, b) == plain(b, a)


def test_a_long_text_is_shown_around_its_differences():
    text = " ".join(f"w{number}" for number in range(6000))
    passage = written(marked(Words(text.replace("w3000 ", "changed ")), Words(text)))
    assert re.fullmatch(r"<\d+>[w\d ]+ w2999 \[changed\] w3001 [w\d ]+<\d+>", passage)


def test_clusters_come_largest_first_with_identical_texts_collapsed():
    data = data_of(small_page())
    spam, question = data["clusters"]["entries"]
    assert (spam["row"], spam["duplicates"], question["row"]) == (2, 3, 1)
    assert spam["members"] == [
        {
            "rows": [4, 6],
            "count": 2,
            "score": 1,
            "match": "exact",
            "text": ["Win a ", ["frее"], " phone today"],
            "ignored": ["look-alike letters"],
        },
        {"rows": [5], "count": 1, "score": 1, "match": "exact"},
    ]
    assert data["summary"] == {
        "rows": 10,
        "kept": 6,
        "duplicates": 4,
        "matches": {"exact": 3, "near_copy": 0, "paraphrase": 1},
        "threshold": 0.7,
    }


def test_pairs_come_nearest_to_the_threshold_first():
    merges = [([1, 2], 0, [0.9, 0.75], "paraphrase"), (3, 0, 1, "exact")]
    data = report_data(list("abcadef"), merges, [([4, 5, 6], 0, [0.2, 0.6, 0.4])])
    assert [pair["rows"] for pair in data["merges"]["entries"]] == [[3], [2]]
    assert [pair["rows"] for pair in data["misses"]["entries"]] == [[6], [7], [5]]


def test_copies_of_one_pair_are_counted_and_do_not_fill_the_list(monkeypatch):
    monkeypatch.setattr(listings, "PAIRS", 2)
    texts = ["a", *"b" * 300, "c", "d", "c", "e"]
    merges = [(np.arange(1, 305), 0, [0.7] * 300 + [0.8, 0.8, 0.8, 0.9], "paraphrase")]
    pairs = report_data(texts, merges)["merges"]
    assert ([pair["count"] for pair in pairs["entries"]], pairs["total"]) == ([300, 2], 304)


@pytest.mark.parametrize("threshold", [0.001, 0.3, 0.7, 0.613, 0.999])
def test_the_histogram_splits_at_the_threshold_and_leaves_out_exact_copies(threshold):
    merges = [([1, 2], 0, [threshold, 1], "paraphrase"), (np.arange(5, 1000), 0, 1, "exact")]
    misses = [([3, 4], 0, [0, threshold - 1e-6])]
    histogram = report_data(["a"] * 1000, merges, misses, threshold=threshold)["histogram"]
    split = histogram["edges"].index(threshold)
    assert sum(histogram["merges"]) == sum(histogram["merges"][split:]) == 2
    assert sum(histogram["misses"]) == sum(histogram["misses"][:split]) == 2


@pytest.mark.parametrize("threshold", [0, 1])
def test_the_threshold_may_be_at_either_end(threshold):
    histogram = report_data(["a", "b"], [(1, 0, threshold, "paraphrase")], threshold=threshold)["histogram"]
    assert sum(histogram["merges"]) == 1


def test_a_miss_that_scores_0_is_counted_but_not_listed():
    data = report_data(list("abcd"), [], [([1, 2, 3], 0, [0, 0.00001, 0.2])])
    assert ([pair["rows"] for pair in data["misses"]["entries"]], data["misses"]["total"]) == ([[4]], 1)
    assert sum(data["histogram"]["misses"]) == 3


@pytest.mark.parametrize(
    ("threshold", "merge", "miss", "shown"),
    [(0.7625, 0.7625, 0.76249, (0.7625, 0.7624)), (0.76253, 0.76254, 0.76252, (0.7626, 0.7625))],
)
def test_no_score_is_rounded_across_the_threshold(threshold, merge, miss, shown):
    data = report_data(list("abc"), [(1, 0, merge, "paraphrase")], [(2, 0, miss)], threshold=threshold)
    assert (data["merges"]["entries"][0]["score"], data["misses"]["entries"][0]["score"]) == shown
    assert threshold in data["histogram"]["edges"]


def test_the_command_tells_the_report_its_reference_and_what_it_ignores(run, tmp_path):
    test = write_csv(tmp_path / "test.csv", ["text"], [["Your code is 12"]])
    train = write_csv(tmp_path / "train&dev.csv", ["text"], [["Your code is 34"]])
    run("dedup", test, "--against", train, "--ignore", "numbers", "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<bdi>train&amp;dev.csv</bdi>" in page
    assert data_of(page)["clusters"]["entries"][0]["members"][0]["ignored"] == ["numbers"]


def test_with_a_reference_rows_are_shown_beside_its_texts():
    reference = ["unused", "red hat", "blue bag", "green cup"]
    merges = [([0, 2], 2, 0.8, "paraphrase")]
    data = report_data(["blue sack", "green mug", "a blue bag"], merges, [(1, 3, 0.6)], reference=reference)
    (cluster,), (miss,) = data["clusters"]["entries"], data["misses"]["entries"]
    assert (cluster["row"], cluster["text"]) == (3, ["blue bag"])
    assert [written(member["text"]) for member in cluster["members"]] == ["blue [sack]", "[a] blue bag"]
    assert miss["original"] == {"row": 4, "text": ["green ", ["cup"]]}


def test_texts_that_do_not_belong_to_the_result_are_refused():
    with pytest.raises(InputError, match="2 rows, but there are 1 texts"):
        render_report(["a"], outcome(2), title="t")
    with pytest.raises(InputError, match="reference="):
        render_report(["a"], outcome(1, [(0, 0, 1, "exact")], against=True), title="t")


def test_room_that_is_left_goes_to_the_largest_clusters():
    texts = [f"code {row}" for row in range(1500)]
    (cluster,) = report_data(texts, [(np.arange(1, 1500), 0, 0.9, "near_copy")])["clusters"]["entries"]
    assert (len(cluster["members"]), cluster["different"]) == (listings.MOST_TEXTS, 1499)


def test_a_huge_run_gives_a_small_page_with_whole_counts(huge_page):
    data = data_of(huge_page)
    assert len(huge_page.encode()) < 6_000_000
    assert data["clusters"]["total"] == 100_001
    assert len(data["clusters"]["entries"]) > 10_000
    assert (
        data["clusters"]["entries"][0]["duplicates"] == sum(data["histogram"]["merges"]) - 100_000 == 199_999
    )


@pytest.mark.parametrize("filler", ["<\0", "😀😀😀😀 ", "word "])
def test_long_texts_cannot_make_the_page_large(filler):
    rows = np.arange(0, 3000, 3)
    texts = [f"{letter} {filler * 10_001}{letter}" for letter in "abc"] * len(rows)
    result = outcome(len(texts), [(rows + 1, rows, 0.9, "near_copy")], [(rows + 2, rows, 0.5)])
    assert len(render_report(texts, result, title="t" * 10**6).encode()) < 7_200_000


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


@pytest.mark.parametrize("text", MARKUP + UNSEEN, ids=ascii)
def test_no_text_or_title_changes_the_markup(text):
    page = awkward_page(text).encode().decode()
    assert Tags(page).found == Tags(awkward_page("plain")).found
    assert not re.search("<!--|[\0\r\u2028\u2029]", page)
    assert data_of(page)["clusters"]["entries"][0]["text"] == [text]


def test_the_page_names_nothing_outside_itself():
    page = small_page()
    assert not re.search(r"\b(src|href|action)=|url\(|@import|://", page)
    (policy,) = (tag["content"] for _, tag in Tags(page).found if "http-equiv" in tag)
    assert policy.startswith("default-src 'none';")
    assert "unsafe" not in policy


def test_the_page_is_the_same_in_every_process():
    program = "import sys, reports; sys.stdout.buffer.write(reports.small_page().encode())"
    environment = os.environ | {"PYTHONHASHSEED": "1", "PYTHONPATH": str(ROOT / "tests")}
    other = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, check=True)
    assert other.stdout.decode() == small_page()

"""Reports of hand-built results, and ways to read them."""

import json
import re

import numpy as np

from paracade.dedup.result import Deduplication
from paracade.report import render_report

MARKUP = [
    "</script><script>document.title='ran'</script>",
    "<!--<script>",
    "</title></style></bdi><img src=x onerror=\"document.title='ran'\">",
    "\"quoted\" 'twice' \\ \\u003c &amp; &lt;b&gt; ]]> -->",
    "$data ${script} $$ {title} %s",
]
UNSEEN = ["nul\0byte", "lone \ud800 and \udfff", "line\u2028end\u2029", "file\u202egnp.exe", "a\r\nb\x1b[0m"]


def outcome(rows, merges=(), misses=(), *, threshold=0.7, against=False):
    """Merges are (rows, repeated, score, match) and misses (rows, nearest, score). Any may be arrays."""
    keep, representative, match = np.ones(rows, bool), np.arange(rows), np.full(rows, None, object)
    reference, nearest = np.full((2, rows), -1)
    score, nearest_score = np.full((2, rows), np.nan, np.float32)
    for where, repeated, value, kind in merges:
        keep[where], score[where], match[where] = False, value, kind
        (reference if against else representative)[where] = repeated
    for where, other, value in misses:
        nearest[where], nearest_score[where] = other, value
    return Deduplication(keep, representative, reference, score, match, nearest, nearest_score, threshold)


def small_page(title="comments.csv"):
    texts = [
        "How do I reset my password?",
        "Win a free phone today",
        "How can I reset my PASSWORD?",
        "Win a frее phone today",
        "Win a free phone today",
        "Win a frее phone today",
        "I can log in at the café",
        "I can not log in at the café",
        "",
        "Nothing like the others",
    ]
    merges = [(2, 0, 0.81, "paraphrase"), ([3, 4, 5], 1, 1, "exact")]
    result = outcome(len(texts), merges, [(7, 6, 0.62), (6, 0, 0.05)])
    return render_report(texts, result, title=title)


def awkward_page(text):
    """The text as a title, a representative, a member and a near miss, both marked and plain."""
    texts = [text, f"{text} x", "y", text]
    result = outcome(4, [(1, 0, 0.9, "near_copy")], [(3, 2, 0.5)])
    return render_report(texts, result, title=text, reference_title=text)


def data_of(page):
    return json.loads(re.search(r'<script id="data" type="application/json">(.*?)</script>', page)[1])


def report_data(texts, *arguments, reference=None, **options):
    result = outcome(len(texts), *arguments, against=reference is not None, **options)
    return data_of(render_report(texts, result, title="t", reference=reference))


def contents(page, selector):
    return page.locator(selector).all_text_contents()

"""A large index, which opens from its packs and searches by signs. Here a few thousand entries are many."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from samples import DATA, sentence

from paracade import Detector, Index, IndexFileError
from paracade.index import mirror, packs, store

CLOSE = "How do I close my account?"
ODD = ['a "quoted"\\ line\n\ud83d \U0001f600', "https://example.com/a", "", CLOSE, CLOSE.upper()]
CHANCE = random.Random(0)
TEXTS = [*ODD, *(f"{sentence(CHANCE)} secret{number}x" for number in range(2200))]


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def answers(index):
    asked = [(text, scope) for text in (*ODD, TEXTS[700], TEXTS[-1] + "!") for scope in (None, "odd")]
    return [
        [(match.id, match.score, match.timestamp) for match in index.check(text, scope=scope)]
        for text, scope in asked
    ]


@pytest.fixture(autouse=True)
def few_are_many(monkeypatch):
    monkeypatch.setattr(packs, "_FEWEST_ENTRIES", 1500)


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory, detector):
    path = tmp_path_factory.mktemp("index") / "index.db"
    with Index(path, detector=detector) as index:
        scopes = ["odd" if number % 4 == 3 else None for number in range(len(TEXTS))]
        index.add_many(
            TEXTS, ids=list(map(str, range(len(TEXTS)))), scope=scopes, timestamp=list(range(len(TEXTS)))
        )
        return path, answers(index)


@pytest.fixture
def path(unpacked, tmp_path, detector):
    path = shutil.copyfile(unpacked[0], tmp_path / "index.db")
    Index(path, detector=detector).close()
    assert sql(path, "SELECT start FROM packs") == [(0,), (1024,)]
    return path


def test_packs_give_the_same_answers_and_only_the_later_entries_are_read(
    path, unpacked, detector, monkeypatch
):
    starts, added_after = [], store.added_after
    monkeypatch.setattr(store, "added_after", lambda *given: starts.append(given[1]) or added_after(*given))
    with Index(path, detector=detector) as index:
        assert answers(index) == unpacked[1]
        monkeypatch.setattr(mirror, "_MOST_SEARCHED_EXACTLY", 0)
        monkeypatch.setattr(mirror, "_SHORTLIST", 1)
        assert [found[:1] for found in answers(index)] == [found[:1] for found in unpacked[1]]
    assert min(starts) == 2048


def test_a_search_by_signs_passes_over_expired_entries(path, detector, monkeypatch):
    monkeypatch.setattr(mirror, "_MOST_SEARCHED_EXACTLY", 0)
    with Index(path, detector=detector, max_age=100) as index:
        found = [len(index.check(CLOSE + "!", timestamp=time)) for time in (50, 200)]
    assert found == [1, 0]


def test_a_search_by_signs_of_one_scope_finds_nothing_removed_and_nothing_for_another(detector, monkeypatch):
    monkeypatch.setattr(mirror, "_MOST_SEARCHED_EXACTLY", 0)
    monkeypatch.setattr(mirror, "_SHORTLIST", 1)
    with Index(detector=detector) as index:
        copies = [CLOSE + "!" * (number + 2) for number in range(300)]
        index.add_many([*copies, CLOSE], ids=[*copies, "kept"])
        assert index.check(CLOSE + "!")
        for copy in copies:
            index.remove(copy)
        assert [match.id for match in index.check(CLOSE + "!")] == ["kept"]
        assert not index.check(CLOSE + "!", scope="other")


def test_texts_whose_hashes_end_alike_stay_apart(detector, monkeypatch):
    monkeypatch.setattr(mirror, "hash", lambda value: hash(value) & ~0xFFFF, raising=False)
    with Index(detector=detector) as index:
        for text in TEXTS[5:25]:
            index.add(text, id=text)
        for text in TEXTS[5:25]:
            assert [match.id for match in index.check(text) if match.score == 1] == [text]


def test_a_removed_text_leaves_its_pack_which_is_made_again(path, detector):
    with Index(path, detector=detector) as index:
        assert index.remove("700")
        assert b"secret695x" not in path.read_bytes()
        assert sql(path, "SELECT start FROM packs") == [(1024,)]
        with Index(path, detector=detector) as other:
            assert "700" not in [match.id for match in other.check(TEXTS[700])]
            assert other.check(TEXTS[701])[0].id == "701"
        index.remove("1500")
    assert sql(path, "SELECT entries FROM packs") == [(1023,), (1023,)]


def test_adding_makes_a_pack_once_its_numbers_are_taken(path, detector):
    with Index(path, detector=detector) as index:
        index.add_many([""] * (3071 - len(TEXTS)))
        assert len(sql(path, "SELECT start FROM packs")) == 2
        index.add("")
        assert len(sql(path, "SELECT start FROM packs")) == 3


def test_another_model_makes_its_own_packs(path):
    makers = sql(path, "SELECT maker FROM packs")
    with Index(path, detector=Detector(DATA / "format_v1")) as index:
        assert index.check(TEXTS[700])[0].id == "700"
    assert (
        sql(path, "SELECT maker FROM packs") == 2 * sql(path, "SELECT DISTINCT maker FROM entries") != makers
    )


def test_damage_shows_when_a_pack_is_opened_or_its_entry_is_found(path, detector):
    content = path.read_bytes()
    path.write_bytes(content.replace(b"close my account", b"cl0se my account"))
    with pytest.raises(IndexFileError, match="pack of entries does not match"):
        Index(path, detector=detector)
    path.write_bytes(content.replace(b"CLOSE MY", b"CL0SE MY"))
    with Index(path, detector=detector) as index, pytest.raises(IndexFileError, match="checksum"):
        index.check(CLOSE)

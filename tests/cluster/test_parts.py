import numpy as np
import pandas as pd
import pytest

from paracade import InputError
from paracade.cluster import components, linking
from paracade.cluster.layout import Layout, task_count
from paracade.jobs.partitions import find_partitions, staging


def vectors(count, seed=0):
    found = np.random.default_rng(seed).normal(size=(count, 128))
    return np.rint(127 * found / np.linalg.norm(found, axis=1, keepdims=True)).astype(np.int8)


def test_a_flood_of_one_vector_is_spread_over_the_tasks():
    points = np.concatenate([vectors(1000), np.repeat(vectors(1, seed=1), 9000, axis=0)])
    rows = np.arange(len(points))
    found = Layout.fit(points, rows, 400_000)
    tasks = found.tasks[found.probes(points, rows).cells]
    assert np.bincount(tasks.ravel()).max() < 3 * tasks.size / task_count(400_000)


def test_near_vectors_meet_wherever_their_rows_are():
    points, rows = vectors(4000), np.arange(4000)
    moved = np.rint(0.95 * points + 0.3 * vectors(4000, seed=1)).astype(np.int8)
    layout = Layout.fit(points, rows, 4000)
    homes, visits = layout.probes(points, rows).cells[:, :1], layout.probes(moved, rows + 2**40).cells
    assert (homes == visits[:, :1]).mean() < 0.98 < (homes == visits).any(axis=1).mean()


def members_of(links, tasks=1, is_flood=False):
    """From rows, earlier rows and scores."""
    frame = pd.DataFrame(links, columns=["row", "earlier", "score"])
    is_match = frame["score"] >= 0.7
    return components.find_components([frame.assign(is_match=is_match, is_flood=is_match & is_flood)], tasks)


def parts_of(members):
    return sorted(pd.Series(members.rows).groupby(members.components).agg(sorted))


def test_a_near_miss_joins_a_component_only_through_a_duplicate():
    assert members_of([(1, 0, 0.9), (2, 1, 0.5), (3, 0, 0.5), (5, 4, 0.5)]).rows.tolist() == [0, 1, 2]


def test_a_component_that_is_too_large_is_cut_at_its_weakest_links_and_not_by_row(monkeypatch):
    monkeypatch.setattr(components, "LARGEST", 6)
    trees = [(row, row - 3, 0.9) for row in range(3, 9)]
    members = members_of([(7, 0, 0.75), (8, 1, 0.8), *trees, (10, 9, 0.9)], tasks=2)
    assert parts_of(members) == [[0, 3, 6], [1, 2, 4, 5, 7, 8], [9, 10]]
    assert members.matching == 7
    assert members.tasks[members.rows.searchsorted([1, 0, 9])].tolist() == [0, 1, 0]


def test_each_part_of_a_flood_has_a_text_of_that_flood_and_no_earlier_look_alike(monkeypatch):
    monkeypatch.setattr(components, "FLOOD_PART", 10)
    floods = [(row, row - 1, 1) for row in [*range(3, 17), *range(21, 35)]]
    spares_and_misses = [(3, 0, -1), (2, 1, 0.5), (21, 5, -1), (17, 9, 0.5)]
    members = members_of([(1, 0, 0.9), *floods, *spares_and_misses], is_flood=True)
    assert parts_of(members) == [
        [0, 1],
        [*range(2, 12)],
        [2, *range(12, 18)],
        [*range(20, 30)],
        [20, *range(30, 35)],
    ]


def test_a_row_is_linked_to_its_matches_and_a_few_spares_or_else_to_its_nearest_miss():
    matched = [(20, 0, 1.5, 0.9), (20, 1, 1.4, 0.3), *((20, at, 1 + at / 20, -1) for at in range(3, 8))]
    missed = [(21, 0, 1.5, 0.3), (21, 1, 1.4, 0.5), (21, 2, 1.4, -1), (22, 0, 1.5, 0.01)]
    pairs = pd.DataFrame(matched + missed, columns=["row", "earlier", "similarity", "score"])
    links = linking._likely_links(pairs.astype({"score": "f"}), 0.7, 1.1)
    assert links.groupby(["row", "is_match"])["earlier"].agg(sorted).to_dict() == {
        (20, True): [0],
        (20, False): [5, 6, 7],
        (21, False): [1],
    }


def test_a_huge_tree_is_divided_and_each_part_has_its_earliest_text(monkeypatch):
    monkeypatch.setattr(components, "LARGEST", 3)
    members = members_of([(7, 3, 0.9), *((row, row - 2, 0.9) for row in range(2, 14, 2))], tasks=3)
    found = components.with_components(
        pd.DataFrame({"row": np.arange(14)[::-1], "text": "", "cased": ""}), members
    )
    assert sorted(found.groupby("component")["row"].agg(sorted)) == [
        [0, 2, 4],
        [0, 6, 8, 10],
        [0, 12],
        [3, 7],
    ]


def test_a_folders_files_are_read_in_the_order_of_their_numbers(tmp_path):
    for name in (
        "part.10.jsonl",
        "part.2.jsonl",
        ".part.2.crc",
        "_temporary/part.1.jsonl",
        "_y=1/part.0.jsonl",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("{}")
    names = [partition.path.name for partition in find_partitions([str(tmp_path)])]
    assert names == ["part.0.jsonl", "part.2.jsonl", "part.10.jsonl"]


def test_an_interrupted_output_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), staging(tmp_path / "out") as folder:
        (folder.path / "a").write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


def test_linked_folders_are_read(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "disk").mkdir()
    (tmp_path / "disk" / "0.jsonl").write_text("{}")
    (tmp_path / "in" / "day=2").symlink_to(tmp_path / "disk")
    assert [str(partition.within) for partition in find_partitions([str(tmp_path / "in")])] == ["day=2"]


def test_a_finished_output_is_kept_if_its_name_was_taken_meanwhile(tmp_path):
    with pytest.raises(InputError, match="The result is whole in"), staging(tmp_path / "out") as folder:
        (folder.path / "a").write_text("whole")
        (tmp_path / "out").write_text("someone else's")
    assert (folder.path / "a").read_text() == "whole"

import json

import pytest
from samples import ROOT

from benchmarks.multicascade import plan, report
from paracade.model.folder import GRAPH, Model

RESULTS = ROOT / "benchmarks" / "results"


@pytest.mark.parametrize("name", ["scoring.json", "behaviours.json"])
def test_the_published_figures_are_those_of_the_bundled_model(name):
    measured = json.loads((RESULTS / name).read_text())["graph_sha256"]
    assert measured == Model.load().manifest.checksums[GRAPH]


def test_the_reproduction_page_has_every_table_and_plot_once_all_runs_are_in(tmp_path):
    half = {"test": {"accuracy": 12.34, "f1": 56.78}}
    history = [{key: {"discriminator": 0.5} for key in ("dev_accuracy", "dev_f1")}]
    figures = {"epochs": 1, "seconds": 1, "learned": half, "with_features": half, "history": history}
    results = json.loads((RESULTS / "multicascade.json").read_text())
    report.write(results | {"runs": {run.name: figures for run in plan.runs()}}, tmp_path / "page.md")
    page = (tmp_path / "page.md").read_text(encoding="utf-8")
    assert "| `narrow P2,P3,P1,NP1` | 1 | 12.3 (77.0) | 56.8 (84.3) | 12.3 (78.3) | 56.8 (84.8) |" in page
    assert sorted(path.name for path in (tmp_path / "images").iterdir()) == ["cascades.png", "orders.png"]

"""Reruns Table 2 and section 4.4 of Dey, Shrivastava and Kaushik (2016)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from benchmarks.multicascade.plan import splits
from benchmarks.record import RESULTS, machine, save, target
from paracade import Detector
from paracade.cache import Cache
from paracade.embedders.none import NoEmbedder
from paracade.features import Featurizer
from paracade.features.linguistic.dictionary import Dictionary
from paracade.features.pairwise.words import Tagger, Word
from paracade.model.folder import Model
from paracade.model.scorer import Scorer
from paracade.tables import open_source
from paracade.text import Normaliser
from paracade.training import svm
from paracade.training.config import InputConfig
from paracade.training.corpora import read_pairs, training_file
from paracade.training.evaluation import assess
from paracade.training.examples import analyse_pairs
from paracade.training.pair_groups import GROUPS, STEPS, pair_groups
from paracade.training.pairs import Pairs
from paracade.training.presets import PRESETS

#: What each row adds, of steps and groups. The paper has no row for its word overlap or its normalising.
_ABLATION = {
    "Baseline": ("slang", "han_baldwin", "word_grams", "jaro_winkler"),
    "+Trigrams": ("trigrams",),
    "+Topic removal": ("topic",),
    "+Synonym replacement": ("synonyms",),
    "+POS features": ("pos_agreement",),
    "+Phrase overlap": ("word_overlap", "phrase_overlap"),
    "+NE features": ("entity_tags", "entity_boundaries", "entity_overlap"),
}
_FINAL = "+NE features"
_FIGURES = ("accuracy", "precision", "recall", "f1", "best_f1", "pearson")


class PitTags(Tagger):
    """The tags in PIT's own files. A word that the dictionary expands passes its tags on."""

    def __init__(self, files: list[Path]) -> None:
        super().__init__("PIT-2015", "")
        self._tags, normaliser = {"": ""}, Normaliser()
        for file in files:
            with open_source(file) as source:
                for cells in (line.rstrip("\r\n").split("\t") for line in source.lines):
                    self._tags |= {normaliser.cased(cells[at]).text: cells[at + 3] for at in (2, 3)}

    def words(self, texts: Sequence[str], dictionary: Dictionary, cache: Cache) -> Iterator[list[Word]]:
        for text in texts:
            tagged = (token.rsplit("/", 4) for token in self._tags[text].split())
            yield [
                Word(part.casefold(), tag, _inside(entity[0], at), _inside(chunk, at))
                for word, entity, tag, chunk, _ in tagged
                for at, part in enumerate(dictionary.correct(word).split())
            ]


def _inside(mark: str, place: int) -> str:
    return "I" + mark[1:] if place and mark != "O" else mark


@click.command()
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True)
@click.option("--work", type=Path, default="build/svm", help="For the cache and the final models.")
@click.option("-o", "--output", type=Path, default=RESULTS / "svm.json")
def main(data: Path, work: Path, output: Path) -> None:
    """Rerun the SVM paper, and write JSON. Each corpus's headline is the paper's final model, with spaCy."""
    lexicons, folder = data / "lexicons", data / "pit2015"
    config = InputConfig(
        slang=str(lexicons / "noslang.tsv"),
        han_baldwin=str(lexicons / "emnlp_dict.txt"),
        mpqa=str(lexicons / "subjclueslen1-HLTEMNLP05.tff"),
    )
    tests = {
        "pit": read_pairs(folder / "test.data", format="pit", graded=True),
        "msrp": splits(data, "msrp").test,
    }
    own_tags = PitTags([training_file(folder, ".data"), folder / "dev.data", folder / "test.data"])
    results: dict[str, Any] = {"machine": machine("scikit-learn", "spacy"), "predictions": {}}

    def run(corpus: str, parts: Sequence[str], tagger: Tagger | None, is_headline: bool) -> dict[str, Any]:
        click.echo(f"{corpus}: {' '.join(parts)}", err=True)
        inputs = replace(config, preprocess=tuple(step for step in STEPS if step in parts))
        featurizer = Featurizer(NoEmbedder(), pair_groups(parts, inputs, tagger), cache=Cache(work / "cache"))
        model = svm.fit(*splits(data, corpus)[:2], featurizer, PRESETS["svm"], name=corpus)
        test, manifest = tests[corpus], model.manifest
        scores = Scorer(model, "cpu", featurizer).score(*analyse_pairs(test, featurizer))
        found, speed = assess(scores, test, manifest.threshold), {}
        if is_headline:
            calls = (scores >= np.float32(manifest.threshold))[~np.isnan(test.labels)]
            results["predictions"][corpus] = "".join("01"[call] for call in calls.tolist())
            speed = {"pairs_per_second": _speed(model, work / corpus, test, scores)}
        chosen = manifest.training["svm"] | {
            "threshold": manifest.threshold,
            "dev_f1": manifest.metrics["dev"]["f1"],
        }
        return chosen | {name: found[name] for name in _FIGURES} | speed

    for name, tagger in {"pit": None, "pit_own_tags": own_tags}.items():
        results[name], parts = {}, list[str]()
        for row, added in _ABLATION.items():
            parts += added
            results[name][row] = run("pit", parts, tagger, tagger is None and row == _FINAL)
    results["msrp"] = {
        _FINAL: run("msrp", [*STEPS, *GROUPS[:-1]], None, False),
        "+Subjectivity": run("msrp", [*STEPS, *GROUPS], None, True),
    }
    results["targets"] = {
        "pit_f1": target(results["pit"][_FINAL]["f1"], "at_least", 0.68),
        "msrp_f1": target(results["msrp"]["+Subjectivity"]["f1"], "at_least", 0.82),
        "msrp_accuracy": target(results["msrp"]["+Subjectivity"]["accuracy"], "at_least", 0.74),
    }
    save(results, output)


def _speed(model: Model, folder: Path, test: Pairs, expected: NDArray[np.float32]) -> int:
    """Of the saved model on one thread, from raw strings, with no tags cached and WordNet's lookups warm."""
    model.save(folder)
    detector, start = Detector(folder, device="cpu", threads=1), perf_counter()
    scores = detector.score(test.texts_a, test.texts_b, topics=test.topics)
    seconds = perf_counter() - start
    np.testing.assert_allclose(scores, expected, atol=1e-4)
    return round(len(test) / seconds)


if __name__ == "__main__":
    main()

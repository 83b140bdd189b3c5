"""The steps that make the bundled model, from the corpora to its folder."""

import random
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from paracade.cache import Cache
from paracade.embedders import StaticEmbedder
from paracade.errors import InputError
from paracade.features import Featurizer
from paracade.model.manifest import Manifest
from paracade.text import Normaliser
from paracade.training.cascades import train
from paracade.training.config import FitConfig, NetworkConfig, Preset
from paracade.training.distil import distil_table
from paracade.training.pairs import Pairs
from paracade.training.recipe.editor import Editor
from paracade.training.recipe.edits import edited_copies, edited_pairs
from paracade.training.recipe.lexicon import Lexicon
from paracade.training.recipe.mining import mine_pairs
from paracade.training.recipe.sources import SOURCES
from paracade.training.teacher import REPOSITORY, MiniLM


@dataclass(frozen=True, kw_only=True)
class Recipe:
    #: From each corpus that is mined.
    mined_pairs: int = 14_000
    edited_copies: int = 90_000
    edited_pairs: int = 20_000
    network: NetworkConfig = NetworkConfig()
    fitting: FitConfig = FitConfig(epochs=9, batch_size=256, learning_rate=6e-3, weight_decay=0.05)


@dataclass(frozen=True)
class TrainingSet:
    embedder: StaticEmbedder
    #: The pairs from each corpus and each way of making them.
    parts: dict[str, Pairs]
    dev: dict[str, Pairs]


def build(
    data: Path, work: Path, output: Path, *, without: Collection[str] = (), recipe: Recipe = Recipe()
) -> Manifest:
    prepared = prepare(data, work, without, recipe)
    corpora = {
        name: {"credit": s.credit, "terms": s.terms} for name, s in SOURCES.items() if name not in without
    }
    return train(
        _differing(Pairs.join(list(prepared.parts.values()))),
        output,
        Preset(network=recipe.network, fitting=recipe.fitting),
        dev=Pairs.join(list(prepared.dev.values())),
        featurizer=Featurizer(prepared.embedder),
        checkpoint=work / "checkpoint.npz",
        data={
            "teacher": REPOSITORY,
            "corpora": corpora,
            "pairs": {k: len(v) for k, v in prepared.parts.items()},
        },
        name="edge",
        show_progress=True,
    )


def prepare(data: Path, work: Path, without: Collection[str], recipe: Recipe) -> TrainingSet:
    materials = {name: source.read(data) for name, source in SOURCES.items() if name not in without}
    dev = {name: material.dev for name, material in materials.items() if len(material.dev)}
    if not dev:
        raise InputError(
            "Every corpus with development pairs was left out. Keep quora, pit, multipit or paws."
        )
    texts = {name: _distinct_normalised(material.texts()) for name, material in materials.items()}
    rows = {
        text: row for row, text in enumerate(dict.fromkeys(t for corpus in texts.values() for t in corpus))
    }
    seed = recipe.fitting.seed

    teacher = MiniLM()
    vectors, pieces = teacher.encode_once(list(rows), Cache(work, show_progress=True)), teacher.pieces()
    piece_vectors = teacher.encode_pieces(pieces.values())
    embedder = distil_table(list(pieces), piece_vectors, list(rows), vectors, seed=seed, show_progress=True)

    parts = {name: material.train for name, material in materials.items() if len(material.train)}
    labelled = _normalised(Pairs.join(list(parts.values())))
    for name, corpus in texts.items():
        # Where people gave labels, the teacher's would contradict them.
        if name not in parts:
            count = min(recipe.mined_pairs, len(corpus) // 2)
            parts[f"{name} (mined)"] = mine_pairs(
                corpus, vectors[[rows[t] for t in corpus]], embedder, count, seed
            )
    editor = _editor(data, texts, embedder, seed)
    parts["edited copies"] = edited_copies(editor, recipe.edited_copies)
    parts["edited pairs"] = edited_pairs(editor, labelled, recipe.edited_pairs)
    return TrainingSet(embedder, parts, dev)


def _editor(data: Path, texts: dict[str, list[str]], embedder: StaticEmbedder, seed: int) -> Editor:
    """Large corpora are thinned, so that the edits are learnt on every kind of text."""
    chance = random.Random(seed)
    pool = [text for corpus in texts.values() for text in chance.sample(corpus, min(len(corpus), 40_000))]
    pool = [text for text in pool if 3 <= len(text.split()) <= 24]
    return Editor(chance, Lexicon(data / "nltk_data", pool, embedder), pool)


def _distinct_normalised(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(text for text, literal, *_ in map(Normaliser(), texts) if text and not literal))


def _normalised(pairs: Pairs) -> Pairs:
    normaliser = Normaliser()
    return Pairs.from_rows((normaliser(a).text, normaliser(b).text, label) for a, b, label in pairs.rows())


def _differing(pairs: Pairs) -> Pairs:
    """Scoring never shows the network a text beside itself."""
    return pairs.take(np.flatnonzero([a != b for a, b, _ in _normalised(pairs).rows()]))

"""The corpora that the bundled model may learn from, with their terms. No test split is read here."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from paracade.tables import open_source, open_table
from paracade.training.corpora import detokenise, read_pairs, read_pit_for_training, training_file
from paracade.training.pairs import Pairs

_NONE = Pairs.from_rows([])


@dataclass(frozen=True)
class Material:
    train: Pairs = _NONE
    #: For early stopping and thresholds only.
    dev: Pairs = _NONE
    unlabelled: list[str] = field(default_factory=list)

    def texts(self) -> list[str]:
        return list(dict.fromkeys(self.train.texts_a + self.train.texts_b + self.unlabelled))


@dataclass(frozen=True)
class Source:
    credit: str
    terms: str
    read: Callable[[Path], Material]


def _quora(data: Path) -> Material:
    files = training_file(data / "quora", ".tsv"), data / "quora" / "dev.tsv"
    train, dev = (read_pairs(file, format="quora") for file in files)
    return Material(train, dev)


def _pit(data: Path) -> Material:
    return Material(*read_pit_for_training(data / "pit2015"))


def _multipit(data: Path) -> Material:
    train, dev = (read_pairs(data / "multipit" / f"expert_{split}.csv") for split in ("train", "val"))
    return Material(train, dev)


def _multipit_auto(data: Path) -> Material:
    """Its texts only. Its pairs are all loose positives, which teach a network to match any two tweets."""
    path = data / "multipit" / "auto_train.csv"
    return Material(unlabelled=_column(path, "sentence1")[::3] + _column(path, "sentence2")[::3])


def _paws(data: Path) -> Material:
    rows = [
        (detokenise(a), detokenise(b), y) for a, b, y in read_pairs(data / "paws" / "wiki_dev.tsv").rows()
    ]
    # PAWS makes several pairs from one sentence by moving its words, so its longest word names the family.
    families = [max(sorted((a + " " + b).lower().split()), key=len) for a, b, _ in rows]
    train, dev = Pairs.from_rows(rows, families).hold_out(0.1, seed=0)
    # It is small, and the only corpus that teaches word order, so each epoch sees it twice.
    return Material(Pairs.join([train, train]), dev)


def _banking(data: Path) -> Material:
    return Material(unlabelled=_column(data / "intents" / "banking77_train.csv", "text"))


def _clinc(data: Path) -> Material:
    splits = json.loads((data / "intents" / "clinc150.json").read_bytes())
    return Material(unlabelled=[text for name in splits if "test" not in name for text, _ in splits[name]])


def _plain(*names: str) -> Callable[[Path], Material]:
    def read(data: Path) -> Material:
        texts: list[str] = []
        for name in names:
            with open_source(data / "texts" / name) as source:
                texts += map(str.strip, source.lines)
        return Material(unlabelled=texts)

    return read


def _column(path: Path, name: str) -> list[str]:
    with open_table(path) as table:
        column = table.column(name, flag="--data")
        return [table.text(row, column) or "" for row in table]


SOURCES = {
    "quora": Source("Iyer, Dandekar, Csernai 2017", "Quora's terms, non-commercial (unconfirmed)", _quora),
    "pit": Source("Xu, Callison-Burch, Dolan 2015", "none stated", _pit),
    "multipit": Source("Dou, Jiang, Xu 2022", "none stated", _multipit),
    "multipit_auto": Source("Dou, Jiang, Xu 2022", "none stated", _multipit_auto),
    "paws": Source("Zhang, Baldridge, He 2019", "free use", _paws),
    "banking77": Source("Casanueva et al. 2020", "CC BY 4.0", _banking),
    "clinc150": Source("Larson et al. 2019", "CC BY 3.0", _clinc),
    "tweets": Source(
        "Barbieri et al. 2020", "Twitter's terms", _plain("tweets_100k.txt", "tweets_topical.txt")
    ),
    "headlines": Source("Chakraborty et al. 2016", "MIT", _plain("headlines.txt")),
    "stackoverflow": Source("Xu et al. 2015", "CC BY-SA (unconfirmed)", _plain("stackoverflow_titles.txt")),
}

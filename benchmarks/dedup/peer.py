"""Runs a peer in its own environment: peer.py NAME MODEL TEXTS OUT THRESHOLD...

It writes, for each threshold, the position of each line's representative.
"""

import json
import re
import sys
from importlib.metadata import version
from pathlib import Path

_PERMUTATIONS = 128


def semhash(texts: list[str], model: str, thresholds: list[float]) -> list[list[int]]:
    import numpy as np
    from model2vec import StaticModel
    from semhash import SemHash
    from tokenizers import Tokenizer

    if Path(model, "table.npy").exists():
        tokenizer = Tokenizer.from_file(str(Path(model, "tokenizer.json")))
        tokenizer.no_padding()
        encoder = StaticModel(np.load(Path(model, "table.npy")), tokenizer, normalize=True)
    else:
        encoder = StaticModel.from_pretrained(model)
    index, first = SemHash.from_records(texts, model=encoder), dict[str, int]()
    rows = [first.setdefault(text, row) for row, text in enumerate(texts)]
    found = []
    for threshold in thresholds:
        filtered = index.self_deduplicate(threshold).filtered
        joins = {first[entry.record]: first[entry.duplicates[0][0]] for entry in filtered}
        found.append([joins.get(row, row) for row in rows])
    return found


def minhash(texts: list[str], model: str, thresholds: list[float]) -> list[list[int]]:
    """Of each text's words. A text joins the kept candidate with the highest estimate."""
    from datasketch import MinHash, MinHashLSH

    words = [[word.encode() for word in re.findall(r"\w+", text.lower())] for text in texts]
    hashes, found = MinHash.bulk(words, num_perm=_PERMUTATIONS), []
    for threshold in thresholds:
        index, representatives = MinHashLSH(threshold, _PERMUTATIONS), []
        for row, own in enumerate(hashes):
            best, other = max(((own.jaccard(hashes[at]), -at) for at in index.query(own)), default=(0, 0))
            representatives.append(-other if best >= threshold else row)
            if best < threshold:
                index.insert(row, own)
        found.append(representatives)
    return found


if __name__ == "__main__":
    name, model, source, target, *cuts = sys.argv[1:]
    lines = Path(source).read_text(encoding="utf-8").removesuffix("\n").split("\n")
    package, peer = {"semhash": ("semhash", semhash), "minhash": ("datasketch", minhash)}[name]
    result = {"version": version(package), "representatives": peer(lines, model, list(map(float, cuts)))}
    Path(target).write_text(json.dumps(result))

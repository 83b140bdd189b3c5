"""The tier that runs `model.onnx`."""

from collections.abc import Iterator
from itertools import starmap

import numpy as np
from numpy.typing import NDArray

from paracade.scoring.batch import BELOW_ONE, PairBatch, Scores
from paracade.scoring.tiers.base import LaterTiers, Tier
from paracade.text.analysed import Inputs, Positions

# Padded tokens on each side of a batch. On a CPU, small batches keep the activations in the L2 cache.
_BATCH_TOKENS = {"cpu": 1024, "cuda": 32768}


class Cascades(Tier):
    """The network's cascades and discriminator, or the SVM in their place. It passes every pair on."""

    name, version = "cascades", 1

    def score(self, later: LaterTiers, pairs: PairBatch, earlier: Scores) -> Scores:
        analysed, left, right, features = pairs
        graph = self.setup.graph
        lengths = analysed.lengths(left, right)

        def inputs(rows: Positions | slice, length: int) -> Inputs:
            tokens = analysed.embedding.graph_inputs(left[rows], right[rows], length)
            return tokens | {"features": features[rows]} if features.shape[1] else tokens

        if len(left) == 1:
            scores = graph.run(inputs(slice(None), int(lengths[0])))
        else:
            scores = np.empty(len(left), np.float32)
            batches = list(batches_by_length(lengths, _BATCH_TOKENS[graph.device]))
            for found, (rows, _) in zip(graph.run_each(starmap(inputs, batches)), batches, strict=True):
                scores[rows] = found
        return later(pairs, np.minimum(scores, BELOW_ONE))


def batches_by_length(lengths: NDArray[np.int32], budget: int) -> Iterator[tuple[Positions, int]]:
    """Positions of like length, longest first, with at most `budget` tokens once padded to that length."""
    order = lengths.argsort(kind="stable")
    end = len(order)
    while end:
        length = int(lengths[order[end - 1]])
        start = max(end - max(budget // length, 1), 0)
        yield order[start:end], length
        end = start

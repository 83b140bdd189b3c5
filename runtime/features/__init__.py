"""One featurizer for training and inference: work for each text, then features for each pair."""

from paracade.analysed import Analysed, Positions
from paracade.features.featurizer import Featurizer

__all__ = ["Analysed", "Featurizer", "Positions"]

"""One featurizer for training and inference: work for each text, then features for each pair."""

from paracade.features.analysed import Analysed, Positions
from paracade.features.featurizer import Featurizer
from paracade.features.groups import GROUPS

__all__ = ["GROUPS", "Analysed", "Featurizer", "Positions"]

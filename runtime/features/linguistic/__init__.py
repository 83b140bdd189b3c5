"""The multi-cascade paper's preprocessing (section 5.2) and its 26 features (section 5.3)."""

from paracade.features.linguistic.annotator import Annotator
from paracade.features.linguistic.noisy import NoisyText
from paracade.features.linguistic.numbering import paper_groups

__all__ = ["Annotator", "NoisyText", "paper_groups"]

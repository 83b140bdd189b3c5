"""More labelled pairs from those at hand, and the labels that contradict each other (section 3)."""

from paracade.training.augment.config import STEPS, AugmentConfig
from paracade.training.augment.steps import Augmented, Conflict, StepCount, augment

__all__ = ["STEPS", "AugmentConfig", "Augmented", "Conflict", "StepCount", "augment"]

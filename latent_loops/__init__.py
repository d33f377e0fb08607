"""Notice when an agent is stuck, and free it. This package needs only torch, NumPy and Gymnasium."""

from latent_loops.detector import LoopDetector, Reading
from latent_loops.guard import LoopGuard
from latent_loops.recorder import Recorder
from latent_loops.rule import Rule

__all__ = ["LoopDetector", "LoopGuard", "Reading", "Recorder", "Rule"]

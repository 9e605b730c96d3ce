"""What produces checkpoints."""

from counterplay.training.result import DivergedRunError, Interrupted, Progress, Result
from counterplay.training.start import train

__all__ = ["DivergedRunError", "Interrupted", "Progress", "Result", "train"]

"""Trained agents on disk: a JSON manifest, and the safetensors file that it names."""

from counterplay.agents.checkpoint.agent import CheckpointAgent, load_checkpoint_agent
from counterplay.agents.checkpoint.storage import Checkpoint, read_checkpoint, write_checkpoint

__all__ = [
    "Checkpoint",
    "CheckpointAgent",
    "load_checkpoint_agent",
    "read_checkpoint",
    "write_checkpoint",
]

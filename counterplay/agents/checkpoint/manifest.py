"""What `checkpoint.json` holds."""

from typing import Any

from pydantic import BaseModel, Field

from counterplay.agents.checkpoint.identity import GameIdentity

FORMAT_VERSION = 1
MANIFEST_FILE = "checkpoint.json"
_WEIGHTS_FILE, _DIGITS = "weights-{}.safetensors", 12
# Saves delete these, so a file that the user has named must not match.
WEIGHTS_FILES = _WEIGHTS_FILE.format("[0-9a-f]" * _DIGITS)


class Limits(BaseModel):
    """Totals for a whole run. The first one reached ends it."""

    seconds: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    steps: int | None = Field(default=None, gt=0)


class Training(BaseModel):
    """All that stays the same from one save of a run to the next."""

    game: GameIdentity
    algorithm: str
    config: dict[str, Any]  # the algorithm's settings
    run: dict[str, Any]  # the settings of evaluation and metrics
    seed: int = Field(ge=0, lt=2**63)
    limits: Limits


class Manifest(Training):
    format: int
    architecture: dict[str, Any]
    steps: int = Field(ge=0)
    seconds: float = Field(ge=0, allow_inf_nan=False)
    weights_sha256: str = Field(pattern="^[0-9a-f]{64}$")

    @property
    def weights_file(self) -> str:
        """Named after its contents, so that a save never touches the last manifest's weights."""
        return _WEIGHTS_FILE.format(self.weights_sha256[:_DIGITS])

"""What `checkpoint.json` holds."""

from typing import Any

from pydantic import BaseModel, Field

from counterplay.agents.checkpoint.identity import GameIdentity

FORMAT_VERSION = 1
MANIFEST_FILE = "checkpoint.json"
WEIGHTS_FILES = "weights-*.safetensors"


class Limits(BaseModel):
    """Totals for a whole run. The first one reached ends it."""

    seconds: float | None = None
    steps: int | None = None


class Training(BaseModel):
    """All that stays the same from one save of a run to the next."""

    game: GameIdentity
    algorithm: str
    config: dict[str, Any]  # the algorithm's settings
    run: dict[str, Any]  # the settings of evaluation and metrics
    seed: int
    limits: Limits


class Manifest(Training):
    format: int
    architecture: dict[str, Any]
    steps: int = Field(ge=0)
    seconds: float = Field(ge=0)
    weights_sha256: str = Field(pattern="^[0-9a-f]{64}$")

    @property
    def weights_file(self) -> str:
        """Named after its contents, so that a save never touches the last manifest's weights."""
        return WEIGHTS_FILES.replace("*", self.weights_sha256[:12])

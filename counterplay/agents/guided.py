"""Search that a checkpoint guides."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from counterplay.agents.checkpoint import load_checkpoint_agent
from counterplay.agents.search.agent import SearchAgent

# A network that learned from search is a better judge than a playout, and has met the heuristic.
_FOR_AN_EXPERT = {"mix": 0.0, "heuristic": 0.0, "curiosity": 0.75, "trust": 0.5}


class GuidedAgent(SearchAgent):
    def __init__(self, spec: str, improved: bool, options: Mapping[str, Any], device: str) -> None:
        own = dict(options)
        self.source = load_checkpoint_agent(own.pop("guide"), device)
        is_expert = self.source.checkpoint.architecture.get("head") == "expert"
        usual = _FOR_AN_EXPERT if is_expert else {}
        super().__init__(spec, improved, usual | own, self.source.as_guide())
        self.device = self.source.device

    @cached_property
    def revision(self) -> str:
        both = f"{super().revision} {self.source.revision}"
        return hashlib.sha256(both.encode()).hexdigest()[:12]

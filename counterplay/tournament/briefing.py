"""What a worker needs in order to play with the very entrants that the plan was made with."""

import pickle
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from counterplay.agents import Agent, load_agent
from counterplay.errors import InvalidInputError
from counterplay.games import load_game
from counterplay.specs import format_spec, split_options, split_spec
from counterplay.tournament.plan import Entrant, Plan
from counterplay.tournament.planning import revision_of
from counterplay.tournament.referee import Referee

if TYPE_CHECKING:
    from counterplay.agents.checkpoint.manifest import Manifest


class _Save(NamedTuple):
    path: Path
    manifest: "Manifest"
    tensors: dict[str, Any]


# By the spec of the entrant that plays from it. A copy of a run has the same revision.
_Saves = Mapping[str, _Save]


class ChangedError(InvalidInputError):
    """A file is no longer what it was when the tournament was planned."""


def _saves_of(agents: Sequence[Agent]) -> _Saves:
    """A run that is still training replaces its save, perhaps before a worker has read it."""
    from counterplay.agents.checkpoint.agent import checkpoint_behind

    saves = {}
    for agent in agents:
        if source := checkpoint_behind(agent):
            save = source.checkpoint
            saves[agent.spec] = _Save(save.path, save.manifest, save.tensors)
    return saves


def write_brief(plan: Plan, agents: Sequence[Agent] = ()) -> bytes:
    """The plan, and the saves that `agents` play from. Bytes cost nothing to a briefed worker."""
    return pickle.dumps((plan, _saves_of(agents) if agents else {}))


def brief_referee(brief: bytes) -> Referee:
    plan, saves = pickle.loads(brief)
    game = load_game(plan.game)
    if revision_of(game) != plan.game_revision:
        raise _changed(plan.game)
    return Referee(plan, game, [_load_as_entered(entrant, saves) for entrant in plan.entrants])


def _load_as_entered(entrant: Entrant, saves: _Saves) -> Agent:
    if entrant.spec in saves:
        return _load_from_save(entrant.spec, saves[entrant.spec])
    agent = load_agent(entrant.spec)
    if agent.revision != entrant.revision:
        raise _changed(entrant.spec)
    return agent


def _load_from_save(spec: str, save: _Save) -> Agent:
    from counterplay.agents.checkpoint import write_checkpoint

    with tempfile.TemporaryDirectory() as folder:
        manifest = save.manifest
        write_checkpoint(Path(folder), manifest, manifest.architecture, save.tensors, 0, 0)
        if spec == str(save.path):
            return load_agent(folder)
        name, options = split_spec(spec)
        return load_agent(format_spec(name, split_options(name, options) | {"guide": folder}))


def _changed(spec: str) -> ChangedError:
    return ChangedError(
        "CHANGED_IN_PLAY",
        f"a worker found {spec} other than it was when the tournament began; its file was edited, "
        "or the worker has another copy of it or of Counterplay",
    )

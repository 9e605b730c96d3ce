"""How one agent searches one game, and the start of each search."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

from counterplay.agents.search.guide import NO_ADVICE, Advice
from counterplay.agents.search.settings import (
    IMPROVEMENTS,
    WITH_A_GUIDE,
    Settings,
    Traits,
    settings_for,
)
from counterplay.agents.search.tree import NO_LEAVES, SLOTS, Arena, Leaves, Search
from counterplay.games import Game, Position
from counterplay.games.cards import View
from counterplay.games.cards.dealer import NO_DEAL
from counterplay.games.linking import linked
from counterplay.games.random_play import is_zero_sum_for_two


class Plan(NamedTuple):
    settings: Settings
    traits: Traits
    advice: Advice
    unseen: str

    @classmethod
    def of(
        cls, game: Game[Any], improved: bool, options: Mapping[str, Any], advice: Advice = NO_ADVICE
    ) -> Self:
        chosen = {**IMPROVEMENTS, **game.search_defaults} if improved else {}
        if guided := advice != NO_ADVICE:
            chosen |= WITH_A_GUIDE
            if not game.hidden_information:  # where the other seats' nodes get no advice
                chosen["expand"] = 1
        chosen |= options
        if guided and not advice.unit:
            chosen |= {"mix": 1, "trust": 0}
        elif guided and advice.q_at < 0:
            chosen["trust"] = 0  # its starting values say nothing about any one move
        unseen = chosen.pop("unseen", usual_unseen(improved))
        settings = settings_for(game, chosen)
        traits = Traits.of(game, settings, guided, guided and is_zero_sum_for_two(game))
        return cls(settings, traits, advice, unseen)

    def make_leaves(self, game: Game[Any]) -> Leaves:
        if not self.traits.guided:
            return NO_LEAVES
        moves = game.most_moves if self.settings.rave else 0
        return Leaves.make(self.advice, self.settings.batch, self.traits.seats, moves)

    @contextmanager
    def begin(
        self,
        position: Position,
        seed: int,
        arena: Arena,
        leaves: Leaves,
        must_stop: Callable[[], object] = bool,
        states: list[Any] | None = None,
    ) -> Iterator[Search]:
        """`states`, an empty list, comes to hold the link's states for a guide that reads them."""
        deal = NO_DEAL
        if isinstance(position, View):
            deal = position.game.dealer(position.sight, self.unseen).table
        slots = SLOTS + (0 if states is None else len(leaves.records))
        tracks, width = bool(self.settings.rave), self.advice.observation_size
        with linked(position, slots, seed, tracks, must_stop, width=width, shown=states) as link:
            # An observation widens both buffers, and search takes this one's length for the moves'.
            link = link._replace(moves=link.moves[: position.game.most_moves])
            yield arena.carve(link, self.settings, self.traits, deal, leaves)


def usual_unseen(improved: bool) -> str:
    return "weigh" if improved else "track"

"""The options of the search, and the facts about a game that it needs."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from counterplay.games.cards import CardGame
from counterplay.games.game import Game
from counterplay.games.rules import WHOLE_PLAYOUT
from counterplay.specs import bad_option, require_between


class Settings(NamedTuple):
    """These defaults are textbook UCT. Amounts of value are shares of the range of returns."""

    # Weight of sqrt(ln N / n). On returns from -1 to 1, this 1.0 is the usual constant of 2.
    exploration: float = 1.0
    # Prove wins, draws and losses in the tree.
    solve: bool = False
    # Let equal states share one node.
    transpositions: bool = False
    # Play out with the game's informed moves.
    informed: bool = False
    # Decisions after which a playout stops and the game's estimate scores it.
    playout: int = WHOLE_PLAYOUT
    # Try the best-rated moves first.
    order: bool = False
    # Leave the moves that the game calls useless until all others are proved.
    skip: bool = False
    # Consider only this many of the best-rated moves at first; 0 considers all.
    width: int = 0
    # Add one more each time that a node's visits grow by this factor.
    widening: float = 1.3
    # Weight of a move's rating, which fades as 1 / visits.
    bias: float = 0.0
    # The visits at which a move's own mean starts to outweigh its RAVE mean; 0 turns RAVE off.
    rave: float = 0.0
    # How much of the value passed up comes from the best move, not the move tried.
    minimax: float = 0.0
    # Visits that a leaf needs before it gets children.
    expand: int = 1
    # Megabytes for the tree. A full tree stops growing and the search goes on.
    memory: int = 256
    # The rest apply with a guide. The share of a leaf's value that comes from its playout.
    mix: float = 0.5
    # Weight of prior * sqrt(N) / (n + 1), which takes the place of `exploration`.
    curiosity: float = 0.5
    # A move's starting value, from the guide's Q, counts as this many visits.
    trust: float = 0.0
    # For a guide with no policy: the logits of the prior are Q times this.
    sharpness: float = 8.0
    # Weight of the game's rating of a move, from -1 to 1, among those logits.
    heuristic: float = 1.5
    # A move with less than this share of the best one's prior starts halfway to the worst.
    prune: float = 0.01
    # The most leaves that go to the guide at once.
    batch: int = 32


OPTION_KINDS: Mapping[str, Any] = {**Settings.__annotations__, "unseen": str.lower, "guide": str}
_GUIDE_OPTIONS = Settings._fields[Settings._fields.index("mix") :]

# What `mcts` changes in every game. A game's `search_defaults` come on top.
IMPROVEMENTS: Mapping[str, Any] = {
    "exploration": 0.5,
    "solve": True,
    "transpositions": True,
    "informed": True,
    "order": True,
    "skip": True,
    "bias": 0.5,
}
# What a guide changes after that: its priors do the work of these.
WITH_A_GUIDE: Mapping[str, Any] = {"order": False, "width": 0, "rave": 0.0}

_LIMITS = {
    "exploration": (0, 100),
    "playout": (0, WHOLE_PLAYOUT),
    "width": (0, 1_000_000),
    "widening": (1, 100),
    "bias": (0, 1_000_000),
    "rave": (0, 1_000_000_000),
    "minimax": (0, 1),
    "expand": (1, 1_000_000),
    "memory": (1, 32_768),
    "mix": (0, 1),
    "curiosity": (0, 100),
    "trust": (0, 1_000_000),
    "sharpness": (0, 1000),
    "heuristic": (0, 100),
    "prune": (0, 1),
    "batch": (1, 1024),
}


def check_options(owner: str, options: Mapping[str, Any]) -> None:
    if options.get("unseen", "track") not in ("ignore", "track", "weigh"):
        raise bad_option(f"{owner}: unseen must be ignore, track or weigh")
    for key, value in options.items():
        if key in _GUIDE_OPTIONS and "guide" not in options and owner != "best":
            raise bad_option(f"{owner}: {key} applies only with guide=PATH")
        if key in _LIMITS:
            require_between(owner, key, value, *_LIMITS[key])


def settings_for(game: Game[Any], options: Mapping[str, Any]) -> Settings:
    """`options`, less those that need something that the game does not offer."""
    # Exact types, or Numba would compile the search again for an integer in a float's place.
    settings = Settings(**{key: OPTION_KINDS[key](value) for key, value in options.items()})
    if isinstance(game, CardGame):
        # Each of these would treat what holds in one sampled deal as true of all.
        settings = settings._replace(solve=False, transpositions=False, rave=0.0, minimax=0.0)
    if game.seat_count > 2:
        settings = settings._replace(minimax=0.0)  # an edge keeps only its mover's mean
    if not game.offers("key"):
        settings = settings._replace(transpositions=False)
    if not game.offers("informed_move"):
        settings = settings._replace(informed=False)
    if not game.offers("rate_moves") and not game.offers("estimate"):
        settings = settings._replace(order=False, skip=False, width=0, bias=0.0, heuristic=0.0)
    return settings


class Traits(NamedTuple):
    seats: int
    # The bounds of a value, if `bounded`. If not, search goes by the values that it has met.
    worst: float
    best: float
    bounded: bool
    running_rewards: bool
    discount: float
    can_repeat: bool
    uses_ratings: bool  # some setting needs the moves rated
    rates_moves: bool
    rates_tactics: bool
    estimates: bool
    deck_size: int  # 0 unless the game has secrets
    guided: bool
    is_duel: bool  # the guide's value for one seat is minus the other's
    plays_out: bool  # a leaf that the guide values needs a playout too

    @classmethod
    def of(cls, game: Game[Any], settings: Settings, guided: bool, is_zero_sum: bool) -> "Traits":
        running = bool(game.running_rewards or game.discount != 1)
        # What is still to come has other bounds than the total has.
        bounds = None if running else game.return_range
        worst, best = bounds or (0, 0)
        is_duel = is_zero_sum and bounds is not None and worst == -best
        is_rated = settings.order or settings.skip or settings.width or settings.bias
        return cls(
            seats=int(game.seat_count),
            worst=float(worst),
            best=float(best),
            bounded=bounds is not None,
            running_rewards=running,
            discount=float(game.discount),
            can_repeat=bool(game.can_repeat and game.offers("key") and not game.hidden_information),
            uses_ratings=bool(is_rated or (guided and settings.heuristic)),
            rates_moves=game.offers("rate_moves"),
            rates_tactics=getattr(game, "rates_tactics", False),
            estimates=game.offers("estimate"),
            deck_size=len(game.deck) if isinstance(game, CardGame) else 0,
            guided=guided,
            is_duel=bool(is_duel),
            plays_out=bool(settings.mix or not (is_duel or game.seat_count == 1)),
        )

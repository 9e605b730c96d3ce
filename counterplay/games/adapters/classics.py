"""What is known of PettingZoo's classic games: their secrets, notation and diagrams."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay.games.adapters.episode import Episode, Facts
from counterplay.games.adapters.pettingzoo_go import GO_ID
from counterplay.specs import bad_option, require_between

SIMULTANEOUS = "its seats move at the same time, and a copy would reveal a move already chosen"
_HIDDEN_CARDS = "it has hidden cards, which a copy would reveal"
_GO_COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"
_BOARD_GAME = Facts("", False, random_start=False, public_moves=True, return_range=(-1.0, 1.0))
_CARD_GAME = Facts(_HIDDEN_CARDS, random_steps=True, public_moves=True)


def _grid(header: str, labels: Sequence[object], stones: NDArray[Any]) -> str:
    """`stones` holds 1 for seat 0 and -1 for seat 1."""
    from counterplay.games.board import render_grid  # imports Numba

    rows = ["".join(".xo"[stone] for stone in row) for row in stones.tolist()]
    return render_grid(header, [str(label) for label in labels], rows)


def _stones(episode: Episode) -> NDArray[Any]:
    planes = episode.observation(0)["observation"]
    stones: NDArray[Any] = planes[..., 0] - planes[..., 1]
    return stones


def _tic_tac_toe(env: Any) -> Facts:
    return _BOARD_GAME._replace(
        move_names=[column + row for column in "abc" for row in "123"],
        notation_help="A column letter and a row number, with a1 at the top left.",
        picture=lambda episode, seat: _grid("abc", "123", _stones(episode).T),
    )


def _connect_four(env: Any) -> Facts:
    return _BOARD_GAME._replace(
        move_names=list("1234567"),
        notation_help="A column, from 1 to 7.",
        picture=lambda episode, seat: _grid("1234567", [""] * 6, _stones(episode)),
    )


def _go(env: Any) -> Facts:
    require_between(GO_ID, "board_size", env._N, 2, len(_GO_COLUMNS))
    if isinstance(env._komi, str | None) or not np.isfinite(env._komi):
        raise bad_option(f"{GO_ID}: komi must be a finite number")
    columns, rows = _GO_COLUMNS[: env._N], range(env._N, 0, -1)
    return _BOARD_GAME._replace(
        move_names=[*(f"{column}{row}" for row in rows for column in columns), "pass"],
        notation_help="A point such as D4, with no column I and row 1 at the bottom, or pass.",
        picture=lambda episode, seat: _grid(columns, rows, episode.env._go.board),
    )


def _poker(*move_names: str) -> Callable[[Any], Facts]:
    return lambda env: _CARD_GAME._replace(move_names=move_names, picture=_picture_of_poker)


def _picture_of_poker(episode: Episode, seat: int) -> str:
    view = episode.env.env.get_state(seat)["raw_obs"]
    table = view.get("public_cards") or view.get("public_card")
    chips = " ".join(map(str, view["all_chips"]))
    return f"hand: {_cards(view['hand'])}\ntable: {_cards(table)}\nchips put in: {chips}"


def _cards(cards: str | Sequence[str] | None) -> str:
    """RLCard writes the suit first."""
    return " ".join(card[::-1] for card in ([cards] if isinstance(cards, str) else cards or "-"))


def _hanabi(env: Any) -> Facts:
    if env._config["random_start_player"]:
        raise bad_option(
            "classic/hanabi: random_start_player cannot be true, since the environment then gives "
            "the first move to a seat that has none"
        )
    env.reset(seed=0)
    state, moves = env.hanabi_env.game_state, env.all_moves
    return _CARD_GAME._replace(
        move_names=[state.action_to_string(0, move).strip("()") for move in moves],
        notation_help="Such as Play 0, Discard 4 or Reveal player +1 color R.",
        picture=lambda episode, seat: episode.env.hanabi_env.game_state.observation_string(seat),
    )


def _rock_paper_scissors(env: Any) -> Facts:
    *names, _ = (name.lower() for name in env._moves)

    def picture(episode: Episode, seat: int) -> str:
        last = [*names, "none yet"][episode.observation(seat)]
        return f"the other seat's last move: {last}\nscore: {episode.turn.returns[seat]:zg}"

    return Facts(SIMULTANEOUS, False, random_start=False, move_names=names, picture=picture)


_limit_poker = _poker("call", "raise", "fold", "check")

# Each is given the unwrapped environment.
CLASSICS: Mapping[str, Callable[[Any], Facts]] = {
    "classic/tictactoe-v3": _tic_tac_toe,
    "classic/connect_four-v3": _connect_four,
    GO_ID: _go,
    "classic/leduc_holdem-v4": _limit_poker,
    "classic/texas_holdem-v4": _limit_poker,
    "classic/texas_holdem_no_limit-v6": _poker("fold", "call", "half-pot", "pot", "all-in"),
    "classic/hanabi-v5": _hanabi,
    "classic/rps-v2": _rock_paper_scissors,
}

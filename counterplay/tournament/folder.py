"""A tournament on disk: its plan, and a line for each game."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from pathlib import Path
from typing import BinaryIO

from counterplay.folders import bad_folder, claimed, replace_file, require_unused, writing_to
from counterplay.tournament.plan import Entrant, Plan
from counterplay.tournament.record import GameRecord
from counterplay.tournament.sprt import Sprt

FORMAT_VERSION = 1
PLAN_FILE, GAMES_FILE = "tournament.json", "games.jsonl"
# A resumed run may change these. The games already played stand either way.
_CHANGEABLE = {"rounds", "margin", "timeout"}


def read_plan(folder: Path) -> Plan:
    path = folder / PLAN_FILE
    try:
        stored = json.loads(path.read_bytes())
        if (version := stored.pop("format")) != FORMAT_VERSION:
            raise bad_folder(f"{path} has format {version}, which needs a newer Counterplay")
        stored["entrants"] = tuple(Entrant(**entrant) for entrant in stored["entrants"])
        stored["openings"] = tuple(map(tuple, stored["openings"]))
        return Plan(**{**stored, "sprt": stored["sprt"] and Sprt(**stored["sprt"])})
    except OSError as error:
        raise bad_folder(f"{folder} holds no tournament: {PLAN_FILE}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise bad_folder(f"{path} is damaged: {error!r}") from None


def read_games(folder: str | Path) -> Iterator[GameRecord]:
    """The games, in the order that they ended. A last line cut short by a kill is no game."""
    path = Path(folder, GAMES_FILE)
    read_plan(path.parent)
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield GameRecord.from_json(line)
            except (ValueError, KeyError, TypeError) as error:
                if line.endswith(b"\n"):
                    raise bad_folder(f"{path}: line {number} is damaged: {error}") from None


def has_plan(folder: Path) -> bool:
    return (folder / PLAN_FILE).exists()


@contextmanager
def writing(folder: Path, plan: Plan, resume: bool) -> Iterator[BinaryIO]:
    """Claims the folder for this process, and opens its games for `append_games`."""
    with claimed(folder):
        if resume and has_plan(folder):
            _require_continuation(folder, read_plan(folder), plan)
        else:
            require_unused(folder, PLAN_FILE)
        _save_plan(folder, plan)
        with (folder / GAMES_FILE).open("a+b") as games:
            _mend_last_line(games)
            yield games
            os.fsync(games.fileno())


def append_games(games: BinaryIO, records: Iterable[GameRecord]) -> None:
    with writing_to(Path(games.name).parent):
        games.write("".join(record.to_json() + "\n" for record in records).encode())
        games.flush()


def _save_plan(folder: Path, plan: Plan) -> None:
    entrants = [entrant._asdict() for entrant in plan.entrants]
    stored = {"format": FORMAT_VERSION, **asdict(plan), "entrants": entrants}
    replace_file(folder / PLAN_FILE, json.dumps(stored, indent=2).encode())


def _require_continuation(folder: Path, stored: Plan, plan: Plan) -> None:
    if plan.rounds < stored.rounds:
        games = stored.rounds * stored.seat_count
        raise bad_folder(f"cannot resume {folder} with fewer games than its {games} a pairing")
    for name in (field.name for field in fields(Plan) if field.name not in _CHANGEABLE):
        was, now = getattr(stored, name), getattr(plan, name)
        if name == "entrants" and len(was) == len(now):
            was, now = next(
                (pair for pair in zip(was, now, strict=True) if pair[0] != pair[1]), (0, 0)
            )
        if name == "game_revision":
            if now and was != now:
                raise bad_folder(f"cannot resume {folder}: the game's file or map has been edited")
        elif was != now:
            raise bad_folder(
                f"cannot resume {folder}: its {name} was {was!s:.200}, not {now!s:.200}"
            )


def _mend_last_line(games: BinaryIO) -> None:
    """Ends a whole record that lacks its newline, and drops a part of one."""
    games.seek(0)
    line = b"\n"
    for line in games:  # noqa: B007 (only the last is wanted)
        pass
    if not line.endswith(b"\n"):
        try:
            GameRecord.from_json(line)
        except ValueError:
            games.truncate(games.tell() - len(line))
        else:
            games.write(b"\n")
            games.flush()

"""One game as a GIF: in colour where its environment renders, and else from its diagrams."""

import math
import tempfile
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import matplotlib
from gymnasium.error import DependencyNotInstalled
from PIL import Image, ImageDraw, ImageFont

from counterplay.errors import InvalidInputError
from counterplay.folders import replace_file
from counterplay.games import Game
from counterplay.games.adapters.adapted import AdaptedGame, read_seed
from counterplay.tournament.record import GameRecord
from counterplay.tournament.report.gif_file import MOST_SECONDS, encode_gif
from counterplay.tournament.report.replay import diagrams

_LONGEST_SIDE = 640
_MOST_ENLARGEMENT = 2
# Diagrams a second. A long game goes faster, so that all of it fits.
_SLOWEST, _FASTEST = 2, 10
_MOST_COLUMNS, _MOST_ROWS = 120, 60
_FONT_FILE = "fonts/ttf/DejaVuSansMono.ttf"
_FONT_SIZE, _LINE_HEIGHT, _MARGIN = 16, 20, 12


def require_gif_path(path: Path, folder_to_come: Path) -> None:
    """`folder_to_come` is the run's, which need not exist yet."""
    try:
        if path.suffix.lower() != ".gif":
            raise _bad_path(path, "its name must end in .gif")
        if path.exists() and not path.is_file():
            raise _bad_path(path, "it is a folder or a special file")
        if path.parent.resolve() != folder_to_come.resolve():
            tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise _bad_path(path, f"{path.parent}: {error.strerror}") from None


def _bad_path(path: Path, cause: str) -> InvalidInputError:
    return InvalidInputError("BAD_GIF_PATH", f"cannot save a GIF as {path}: {cause}")


def best_game(records: Iterable[GameRecord], entrant: str) -> GameRecord:
    """The one that paid `entrant` most; of equals, the first in the schedule."""
    return max(
        (record for record in records if entrant in record.seats),
        key=lambda record: (record.returns[record.seats.index(entrant)], -record.number),
    )


def write_gif(path: str | Path, game: Game[Any], record: GameRecord) -> None:
    pictures, rate = _rendered(game, record) or _drawn(game, record)
    replace_file(Path(path), encode_gif(pictures, rate), "gif")


def _rendered(game: Game[Any], record: GameRecord) -> tuple[Iterator[Image.Image], float] | None:
    if not (isinstance(game, AdaptedGame) and game.camera):
        return None
    seed = read_seed(record.setup) if record.setup else 0
    film = map(Image.fromarray, game.camera.film(seed, record.replay(game).moves))
    try:
        first = next(film)
    except (ImportError, DependencyNotInstalled):  # most environments draw with pygame
        return None
    scale = min(_LONGEST_SIDE / max(first.size), _MOST_ENLARGEMENT)
    # Whole multiples keep an enlarged picture's pixels square and its colours few.
    scale, resampling = (
        (scale, Image.Resampling.BOX) if scale < 1 else (int(scale), Image.Resampling.NEAREST)
    )
    size = round(first.width * scale), round(first.height * scale)
    pictures = (each.convert("RGB").resize(size, resampling) for each in chain([first], film))
    return pictures, game.camera.rate


def _drawn(game: Game[Any], record: GameRecord) -> tuple[Iterator[Image.Image], float]:
    rate = min(max(_SLOWEST, math.ceil((len(record.moves) + 1) / MOST_SECONDS)), _FASTEST)
    pages = [
        [line[:_MOST_COLUMNS] for line in [*lines[:_MOST_ROWS], "", move]]
        for move, _, lines in islice(diagrams(game, record), MOST_SECONDS * rate)
    ]
    font = ImageFont.truetype(f"{matplotlib.get_data_path()}/{_FONT_FILE}", _FONT_SIZE)
    width = math.ceil(font.getlength("x") * max(len(line) for page in pages for line in page))
    size = width + 2 * _MARGIN, _LINE_HEIGHT * max(map(len, pages)) + 2 * _MARGIN

    @lru_cache(2 * _MOST_ROWS)  # a move changes few lines, and text is slow to draw
    def ink(line: str) -> Image.Image:
        mask = Image.new("L", (size[0], 2 * _LINE_HEIGHT))
        ImageDraw.Draw(mask).text((_MARGIN, 0), line, 255, font)
        return mask

    def draw(page: list[str]) -> Image.Image:
        picture = Image.new("L", size, "white")
        for row, line in enumerate(page):
            picture.paste("black", (0, _MARGIN + row * _LINE_HEIGHT), ink(line))
        return picture

    return map(draw, pages), rate

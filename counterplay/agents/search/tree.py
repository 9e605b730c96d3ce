"""The search's memory. A node's record is followed at once by those of its edges."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.agents.search.settings import Settings, Traits
from counterplay.games.cards.dealer import DealTable
from counterplay.games.link import Link
from counterplay.jit import Floats

Records = NDArray[Any]

# The index of the root. No edge leads to it, so as a child it means "none".
ROOT = 0
MAX_DEPTH = 512
# The link's slots: the position searched, the state of this simulation, and one for trying moves.
ROOT_STATE, STATE, SPARE_STATE = range(3)
SLOTS = 3
# An appeal that no selection will pick.
NEVER = -1e30
ROOT_OF_LOG = np.sqrt(np.log(np.arange(4096).clip(1))).astype(np.float32)


def _record(size: int, **fields: str) -> np.dtype[Any]:
    layout: Any = {"names": list(fields), "formats": list(fields.values()), "itemsize": size}
    dtype: np.dtype[Any] = np.dtype(layout, align=True)
    return dtype


NODE = _record(
    32,
    seat="i2",
    proof="i2",  # 0 while unproved, else one more than the plies to the end
    visits="i4",
    count="i2",  # edges, best-rated first
    useful="i2",  # leading edges that are neither useless nor rated as lost
    width="i2",  # leading edges that selection considers
    tried="i2",  # leading edges that have had their first visit
    unproved="i2",
    best_proved="i4",  # an edge, or 0
    doubt="f4",  # the weight of `spread` in selection: exploration * sqrt(ln visits)
    widen_at="f4",  # visits at which `width` next grows
)
EDGE = _record(
    32,
    move="i4",
    child="i4",
    visits="i4",
    proof="i4",  # 0 while unproved, else the plies to the end, this move included
    mean="f4",  # for the seat that makes the move
    # Selection waits on these two, so backing up works them out in advance.
    appeal="f4",  # the mean and the bias, or NEVER once proved
    spread="f4",  # 1 / sqrt(visits)
    prior="f4",  # the rating, from -1 to 1, or the odds of a chance outcome
)
RAVE = _record(8, mean="f4", visits="f4")
STEP = _record(32, node="i8", edge="i8", seat="i8", key="i8")
ENTRY = _record(16, key="i8", node="i4", stamp="i4")
TALLY = _record(
    56,
    seed="i8",
    used="i8",  # records
    simulations="i8",
    solved_at="i8",  # the simulations that it took to prove the root, or -1
    looped_to="i8",  # the node that this simulation came round to again, or -1
    lowest="f8",  # the bounds of values, given or met so far
    highest="f8",
)


class Search(NamedTuple):
    link: Link
    settings: Settings
    traits: Traits
    nodes: Records  # (capacity,)
    edges: Records  # the same memory as `nodes`
    rave: Records  # (capacity,) or empty
    available: NDArray[np.int32]  # the same; in a game with secrets, how often each move was legal
    deal: DealTable
    # (capacity * seats,): a proved node's or edge's values. In a game that can repeat, also an
    # unproved node's means.
    known: NDArray[np.float32]
    table: Records  # (a power of two,): the nodes by key
    stamp: int  # marks this search's entries, so the table is never cleared
    path: Records  # (MAX_DEPTH + 1,)
    rewards: Floats  # (MAX_DEPTH * seats,): paid at each step of the path
    values: Floats  # (seats,): what is being passed up
    paid: Floats  # (seats,): the returns when rewards were last collected
    ratings: Floats  # like `link.moves`
    tally: Records  # (1,)


_PAGE, _TOUCHED = 4096, 16 << 20


class _Arena:
    """Kept between searches, since the first touch of a page costs more than a simulation."""

    def __init__(self, megabytes: int) -> None:
        size = megabytes << 20
        entries = 1 << (size // 32 // ENTRY.itemsize).bit_length() - 1
        self.table = np.zeros(entries, ENTRY)
        self.bytes = np.empty(size - self.table.nbytes, np.uint8)
        self.path = np.empty(MAX_DEPTH + 1, STEP)
        self.stamp = 0
        # Touched now, while warming up, so that the first real search does not wait for pages.
        self.table["stamp"][:: _PAGE // ENTRY.itemsize] = self.bytes[:_TOUCHED:_PAGE] = 0

    def carve(self, link: Link, settings: Settings, traits: Traits, deal: DealTable) -> Search:
        self.stamp += 1
        # RAVE and availability are never both in use, so they share their memory.
        seats, rave_size = traits.seats, RAVE.itemsize if settings.rave or traits.deck_size else 0
        aligned = self.bytes[-self.bytes.ctypes.data % 64 :]
        capacity = (len(self.bytes) - 64) // (NODE.itemsize + rave_size + 4 * seats)
        rave_start = capacity * NODE.itemsize
        known_start = rave_start + capacity * rave_size
        return Search(
            link,
            settings,
            traits,
            nodes=np.frombuffer(aligned, NODE, capacity),
            edges=np.frombuffer(aligned, EDGE, capacity),
            rave=np.frombuffer(aligned, RAVE, capacity if rave_size else 0, rave_start),
            available=np.frombuffer(aligned, np.int32, capacity if rave_size else 0, rave_start),
            deal=deal,
            known=np.frombuffer(aligned, np.float32, capacity * seats, known_start),
            table=self.table,
            stamp=self.stamp,
            path=self.path,
            rewards=np.empty(MAX_DEPTH * seats),
            values=np.zeros(seats),
            paid=np.zeros(seats),
            ratings=np.empty(len(link.moves)),
            tally=np.array([(link.rng[0], 0, 0, -1, -1, traits.worst, traits.best)], TALLY),
        )


_idle_arenas: defaultdict[int, list[_Arena]] = defaultdict(list)
_LAST_STAMP = 2**31 - 1


@contextmanager
def borrow_arena(megabytes: int) -> Iterator[_Arena]:
    idle = _idle_arenas[megabytes]
    try:
        arena = idle.pop()
    except IndexError:
        arena = _Arena(megabytes)
    try:
        yield arena
    finally:
        if arena.stamp < _LAST_STAMP:
            idle.append(arena)
